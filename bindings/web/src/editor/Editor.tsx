import { EditorState, Prec } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { basicSetup } from "codemirror";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";

import type { Failure, Place } from "../engine/protocol";
import { assistance, offsetOf, setRunFailure } from "./assistance";
import { gamelang } from "./language";

interface Props {
  program: string;
  /** When this changes, `program` is another one, with no history of edits. */
  opening: number;
  failure: Failure | null;
  /** Each new object here moves the cursor. */
  visited: Place | null;
  onEdit: (program: string) => void;
}

export function Editor({ program, opening, failure, visited, onEdit }: Props): JSX.Element {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView | null>(null);
  const latestOnEdit = useRef(onEdit);
  latestOnEdit.current = onEdit;

  useLayoutEffect(() => {
    const extensions = [
      // The page runs the program on these keys, so the editor must not also add a line.
      Prec.highest(keymap.of([{ key: "Mod-Enter", run: () => true }])),
      basicSetup,
      gamelang,
      assistance,
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Program", tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged, state }) => docChanged && latestOnEdit.current(state.doc.toString())),
    ];
    const made = new EditorView({ state: EditorState.create({ doc: program, extensions }) });
    parent.current?.append(made.dom);
    view.current = made;
    return () => made.destroy();
  }, [opening]);

  useEffect(() => view.current?.dispatch({ effects: setRunFailure.of(failure) }), [failure]);

  useEffect(() => {
    if (!view.current || !visited) return;
    const anchor = offsetOf(view.current.state.doc, visited.line, visited.column);
    view.current.dispatch({ selection: { anchor }, scrollIntoView: true });
    view.current.focus();
  }, [visited]);

  return <div class="editor" ref={parent} />;
}
