import { useEffect, useState } from "preact/hooks";

import { keepEdited, keepShown, lastShown } from "./drafts";
import type { Source } from "./drafts";
import { exampleNamed } from "./examples";
import { takeLinked } from "./links";

const NOT_KEPT = "This browser does not keep the program. Save it before you leave.";

export interface SourceState {
  source: Source;
  /** Counts the times that another source has taken the place of the last. */
  openings: number;
  warning: string | null;
}

export interface SourceControls extends SourceState {
  edit: (change: Partial<Source>) => void;
  open: (source: Source) => void;
}

function first(): SourceState {
  const linked = takeLinked();
  if (linked !== null && !("warning" in linked)) {
    keepShown(linked);
    return { source: linked, openings: 0, warning: null };
  }
  const source = lastShown() ?? { program: exampleNamed("splitnim")?.program ?? "", input: "" };
  return { source, openings: 0, warning: linked?.warning ?? null };
}

/** The program in the editor, which is kept at every change. */
export function useSource(): SourceControls {
  const [state, setState] = useState(first);

  function edit(change: Partial<Source>): void {
    setState((old) => {
      const source = { ...old.source, ...change };
      return { ...old, source, warning: keepEdited(old.source, source) ? null : NOT_KEPT };
    });
  }

  function open({ program, input }: Source): void {
    keepShown({ program, input });
    setState(({ openings }) => ({ source: { program, input }, openings: openings + 1, warning: null }));
  }

  useEffect(() => {
    const follow = (): void => {
      const linked = takeLinked();
      if (linked && "warning" in linked) setState((old) => ({ ...old, ...linked }));
      else if (linked) open(linked);
    };
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);

  return { ...state, edit, open };
}
