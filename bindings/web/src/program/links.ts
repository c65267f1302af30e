/** A link carries the whole program after its `#`, which a browser sends to no server. */

import lz from "lz-string";

import type { Source } from "./drafts";
import { exampleNamed } from "./examples";

export function linkTo({ program, input }: Source, playground: string = location.href): string {
  const url = new URL(playground, location.href);
  url.hash = `code=${lz.compressToEncodedURIComponent(JSON.stringify({ program, input }))}`;
  return url.href;
}

/** Takes the program out of the address, so that a reload keeps later edits. */
export function takeLinked(): Source | { warning: string } | null {
  const fields = new URLSearchParams(location.hash.slice(1));
  const [code, name] = [fields.get("code"), fields.get("example")];
  if (code === null && name === null) return null;
  history.replaceState(null, "", location.pathname + location.search);
  if (code !== null) {
    return decoded(code) ?? { warning: "This link is damaged, perhaps cut short on its way. Ask for it again." };
  }
  const example = exampleNamed(name ?? "");
  if (example) return { program: example.program, input: "" };
  return { warning: `There is no example “${name}”. Choose one from the list.` };
}

function decoded(code: string): Source | null {
  try {
    const { program, input } = JSON.parse(lz.decompressFromEncodedURIComponent(code)) as Record<string, unknown>;
    return typeof program === "string" && typeof input === "string" ? { program, input } : null;
  } catch {
    return null;
  }
}
