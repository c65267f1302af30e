import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

import { download } from "../results/downloads";
import { drafts, isSame } from "./drafts";
import type { Source } from "./drafts";
import { EXAMPLES, exampleNamed, firstLine } from "./examples";
import { linkTo } from "./links";
import type { Run } from "./run";

const MAX_TITLE = 60;

interface Props {
  source: Source;
  run: Run | null;
  onRun: () => void;
  onOpen: (source: Source) => void;
}

export function Toolbar({ source, run, onRun, onOpen }: Props): JSX.Element {
  const [shared, setShared] = useState<{ link: string; isCopied: boolean } | null>(null);
  const linkField = useRef<HTMLInputElement>(null);
  useEffect(() => setShared(null), [source]);
  useEffect(() => linkField.current?.select(), [shared]);

  async function share(): Promise<void> {
    const link = linkTo(source);
    // A page that is not served securely has no clipboard, and the link is then only shown.
    const isCopied = await Promise.resolve()
      .then(() => navigator.clipboard.writeText(link))
      .then(
        () => true,
        () => false,
      );
    setShared({ link, isCopied });
  }

  return (
    <div class="toolbar">
      <button class="primary" onClick={onRun} aria-keyshortcuts="Control+Enter Meta+Enter" title="Ctrl+Enter">
        Run
      </button>
      <button onClick={() => run?.stop()} disabled={run?.ending !== null}>
        Stop
      </button>
      <Chooser source={source} onOpen={onOpen} />
      <button onClick={() => void share()}>Share</button>
      <button onClick={() => download("program.game", new Blob([source.program]))}>Save</button>
      {shared && (
        <label class="shared">
          <span role="status">{shared.isCopied ? "Link copied" : "Copy this link"}</span>
          <input ref={linkField} readOnly value={shared.link} />
        </label>
      )}
    </div>
  );
}

function clipped(text: string): string {
  return text.length > MAX_TITLE ? `${text.slice(0, MAX_TITLE)}…` : text;
}

function Chooser({ source, onOpen }: Pick<Props, "source" | "onOpen">): JSX.Element {
  const [, setChanges] = useState(0);
  useEffect(() => {
    // This event tells of another tab's edits.
    const redraw = (): void => setChanges((count) => count + 1);
    addEventListener("storage", redraw);
    return () => removeEventListener("storage", redraw);
  }, []);
  const own = drafts();
  const example = EXAMPLES.find(({ program }) => program === source.program);
  // No example's name is a number, so the options can share one set of keys.
  const draft = own.findIndex((draft) => isSame(draft, source));
  const unlisted = source.program === "" ? "" : "unlisted";

  function choose(key: string): void {
    onOpen(own.find((_, index) => String(index) === key) ?? { program: exampleNamed(key)?.program ?? "", input: "" });
  }

  return (
    <select
      aria-label="Open an example or an earlier program"
      value={example?.name ?? (draft >= 0 ? String(draft) : unlisted)}
      onChange={(event) => choose(event.currentTarget.value)}
    >
      <option value="unlisted" hidden disabled>
        Examples…
      </option>
      <option value="">New program</option>
      {own.length > 0 && (
        <optgroup label="Your programs">
          {own.map(({ program }, index) => (
            <option value={index}>Yours: {clipped(firstLine(program))}</option>
          ))}
        </optgroup>
      )}
      <optgroup label="Examples">
        {EXAMPLES.map(({ name, summary }) => (
          <option key={name} value={name}>
            {name}: {clipped(summary)}
          </option>
        ))}
      </optgroup>
    </select>
  );
}
