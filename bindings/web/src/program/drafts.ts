/** Keeps what the user has written. No example, link or other tab ever overwrites it. */

import { keep, recall } from "../storage";

export interface Source {
  program: string;
  /** What `read("-")` gives. */
  input: string;
}

const MAX_DRAFTS = 30;

/** The newest comes first. */
export function drafts(): Source[] {
  return recall<Source[]>("localStorage", "drafts") ?? [];
}

/** What this tab showed before a reload, or else what any tab showed last. */
export function lastShown(): Source | null {
  return recall<Source>("sessionStorage", "shown") ?? recall<Source>("localStorage", "shown");
}

export function isSame(one: Source, other: Source): boolean {
  return one.program === other.program && one.input === other.input;
}

/** An edit replaces only a draft that still has the text before it. So two tabs that part ways each keep their own. */
export function keepEdited(before: Source, after: Source): boolean {
  const all = drafts();
  const own = all.findIndex((draft) => isSame(draft, before));
  const isListed = keep(
    "localStorage",
    "drafts",
    [after, ...all.filter((_, index) => index !== own)].slice(0, MAX_DRAFTS),
  );
  return keepShown(after) && isListed;
}

export function keepShown(source: Source): boolean {
  keep("localStorage", "shown", source);
  return keep("sessionStorage", "shown", source);
}
