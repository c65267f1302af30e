import { useEffect, useState } from "preact/hooks";

import { keepEdited, keepOpened, lastShown } from "./drafts";
import type { Source } from "./drafts";
import { exampleNamed } from "./examples";
import { takeLinked } from "./links";

const DAMAGED_LINK = "This link is damaged, perhaps cut short on its way. Ask for it again.";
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
  if (linked !== null && linked !== "damaged") {
    keepOpened(linked);
    return { source: linked, openings: 0, warning: null };
  }
  const source = lastShown() ?? { program: exampleNamed("splitnim")?.program ?? "", input: "" };
  return { source, openings: 0, warning: linked && DAMAGED_LINK };
}

/** The program in the editor, which is kept at every change. */
export function useSource(): SourceControls {
  const [state, setState] = useState(first);

  function edit(change: Partial<Source>): void {
    setState((old) => {
      const source = { ...old.source, ...change };
      return { ...old, source, warning: keepEdited(source) ? null : NOT_KEPT };
    });
  }

  function open({ program, input }: Source): void {
    keepOpened({ program, input });
    setState(({ openings }) => ({ source: { program, input }, openings: openings + 1, warning: null }));
  }

  useEffect(() => {
    const follow = (): void => {
      const linked = takeLinked();
      if (linked === "damaged") setState((old) => ({ ...old, warning: DAMAGED_LINK }));
      else if (linked) open(linked);
    };
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);

  return { ...state, edit, open };
}
