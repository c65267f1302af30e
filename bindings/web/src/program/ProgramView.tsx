import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { Editor } from "../editor/Editor";
import type { Place, Subject } from "../engine/protocol";
import { Results } from "../results/Results";
import { Toolbar } from "./Toolbar";
import { isSame } from "./drafts";
import type { Run } from "./run";
import type { SourceControls } from "./useSource";

interface Props {
  controls: SourceControls;
  run: Run | null;
  onRun: () => void;
  onPlay: (subject: Subject) => void;
  onHelp: () => void;
}

export function ProgramView({ controls, run, onRun, onPlay, onHelp }: Props): JSX.Element {
  const { source, openings, warning, edit, open } = controls;
  const [visited, setVisited] = useState<Place | null>(null);
  const isOutdated = run !== null && !isSame(run.source, source);
  const readsInput = /\bread\s*\(\s*"-"/.test(source.program);

  function runOnKeys(event: KeyboardEvent): void {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) onRun();
  }

  return (
    <div class="program" onKeyDown={runOnKeys}>
      <Toolbar source={source} run={run} onRun={onRun} onOpen={open} />
      <section class="writing" aria-label="Editor">
        {warning && (
          <p class="warning" role="alert">
            {warning}
          </p>
        )}
        <Editor
          program={source.program}
          opening={openings}
          failure={isOutdated ? null : (run?.ending?.failure ?? null)}
          visited={visited}
          onEdit={(program) => edit({ program })}
        />
        {(readsInput || source.input !== "") && (
          <label class="input">
            <span>
              Input, for <code>read("-")</code>
            </span>
            <textarea
              rows={4}
              spellcheck={false}
              value={source.input}
              onInput={(event) => edit({ input: event.currentTarget.value })}
            />
          </label>
        )}
      </section>
      <Results
        run={run}
        isOutdated={isOutdated}
        onPlay={onPlay}
        onHelp={onHelp}
        onVisit={(place) => setVisited({ ...place })}
      />
    </div>
  );
}
