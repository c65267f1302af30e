import type { JSX } from "preact";
import { useMemo } from "preact/hooks";

import type { Place, Subject } from "../engine/protocol";
import { counted } from "../parts";
import type { Run, Shown } from "../program/run";
import { Card } from "./Card";
import { Problems } from "./Problems";

/** After this long, the command would save the user more time than it takes to read about it. */
const SLOW_SECONDS = 5;

interface Props {
  run: Run | null;
  isOutdated: boolean;
  onPlay: (subject: Subject) => void;
  onVisit: (place: Place) => void;
  onHelp: () => void;
}

export function Results({ run, isOutdated, onPlay, onVisit, onHelp }: Props): JSX.Element {
  const failure = run?.ending?.failure;
  const seconds = run?.seconds ?? 0;
  return (
    <section class="results" aria-label="Results" aria-busy={run?.ending === null} tabIndex={0}>
      <Status run={run} seconds={seconds} isOutdated={isOutdated} />
      {failure && failure.kind !== "stopped" && <Problems failure={failure} onVisit={onVisit} />}
      {(seconds > SLOW_SECONDS || failure?.kind === "limit") && (
        <p class="advice">
          For work of this size,{" "}
          <button class="link" onClick={onHelp}>
            install the command
          </button>
          . It is far faster than this page, and has all of your memory.
        </p>
      )}
      {run?.shown.map((shown, index) => (
        <KeptCard key={`${run.createdAt}-${index}`} shown={shown} run={run} onPlay={onPlay} />
      ))}
      {run?.ending && !failure && run.shown.length === 0 && (
        <p class="note">
          The program has no command. Add one, such as <code>solve Nim(3) + Nim(5)</code> or <code>print 1 + 2</code>.
        </p>
      )}
    </section>
  );
}

/** A card is drawn again only when it grows, so that a long page stays quick while one types. */
function KeptCard({ shown, run, onPlay }: { shown: Shown; run: Run; onPlay: Props["onPlay"] }): JSX.Element {
  const size = shown.kind === "printed" ? shown.lines.length : 0;
  return useMemo(() => <Card shown={shown} run={run} onPlay={onPlay} />, [shown, size]);
}

function Status({ run, seconds, isOutdated }: { run: Run | null; seconds: number; isOutdated: boolean }): JSX.Element {
  if (!run) {
    return <p class="status">The last run did not end, so this one waits for you to press Run.</p>;
  }
  const { ending, progress } = run;
  const reach = progress?.activity ?? (progress?.positions ? counted(progress.positions, "position") : null);
  const doing = run.startedAt === null ? "Loading the engine…" : "Running…";
  const verdict = ending?.failure ? (ending.failure.kind === "stopped" ? "Stopped" : "Ended early") : "Done";
  return (
    <p class="status">
      {!ending && <progress aria-label="Progress" {...(progress?.fraction != null && { value: progress.fraction })} />}
      <span role="status">{ending ? `${verdict} after ${seconds.toFixed(2)} s.` : doing}</span>
      {!ending && seconds >= 1 && (
        <span class="reach">{[`${Math.floor(seconds)} s`, reach].filter(Boolean).join(", ")}</span>
      )}
      {isOutdated && <span class="outdated">The program has changed since.</span>}
    </p>
  );
}
