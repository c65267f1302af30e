import type { JSX, TargetedSubmitEvent } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

import { EngineError, LastingEngine } from "../engine/client";
import { failureOf } from "../engine/protocol";
import type { Move } from "../engine/protocol";
import { useWork } from "../engine/useWork";
import { Picture, Sentence, Waiting } from "../parts";
import type { Source } from "../program/drafts";
import { Problems } from "../results/Problems";
import { Moves, clipped } from "./Moves";
import { after, afterMachine, awaitsMachine, begin, isSum, nameOf, verdict, withHint, withMoreMoves } from "./match";
import type { Match, Order } from "./match";

const MAX_POSITION = 600;
const MAX_LISTED_MOVES = 1000;
const ORDERS: Record<Order, string> = {
  "user first": "You start",
  "machine first": "The machine starts",
  alone: "You play alone",
};

export interface Challenge {
  rules: Source;
  start: string;
  /** Whether the page has chosen the start, and not the user. */
  isSuggested: boolean;
}

/** Each new `challenge` starts a game. */
export function PlayView({ challenge }: { challenge: Challenge }): JSX.Element {
  const [start, setStart] = useState(challenge.start);
  const [order, setOrder] = useState<Order>("user first");
  const [match, setMatch] = useState<Match | null>(null);
  /** The moves that a typed text may mean. */
  const [candidates, setCandidates] = useState<Move[] | null>(null);
  const engine = useRef<LastingEngine | null>(null);
  const status = useRef<HTMLParagraphElement>(null);
  const work = useWork();

  function advance(step: (engine: LastingEngine) => Promise<Match> | Match): void {
    const own = engine.current;
    if (!own) return;
    work.start(async () => {
      const next = await step(own);
      setCandidates(null);
      setMatch(next);
      if (awaitsMachine(next)) setMatch(await afterMachine(next));
    });
  }

  function restart(position: string, order: Order): void {
    const begun = (): void => advance((engine) => begin(engine, position, order));
    setMatch(null);
    if (!work.isBusy) return begun();
    // The stop fails the task under way, which drops any task that was queued before it failed.
    engine.current?.stop();
    setTimeout(begun);
  }

  useEffect(() => {
    engine.current?.stop();
    engine.current = new LastingEngine(challenge.rules);
    setStart(challenge.start);
    restart(challenge.start, order);
  }, [challenge]);

  function choose(move: Move): void {
    if (!match || work.isBusy) return;
    // The button is about to go, and the keyboard's place must not go with it.
    status.current?.focus({ preventScroll: true });
    advance(() => after(match, move));
  }

  function typeMove(event: TargetedSubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const form = event.currentTarget;
    if (!match || work.isBusy) return;
    work.start(async () => {
      const found = await match.engine.call("movesNamed", match.turn.text, new FormData(form).get("move") as string);
      const [first] = found;
      if (!first)
        throw new EngineError(failureOf("invalid", "that is no legal move here", "type it as on the buttons"));
      if (found.some((move) => move.after !== first.after)) return setCandidates(found);
      form.reset();
      advance(() => after(match, first));
    });
  }

  const isUsersTurn = match?.toMove === "user" && match.turn.ending === null;
  const [someMove] = match?.turn.moves ?? [];
  return (
    <div class="play" aria-busy={work.isBusy}>
      <form
        class="row setup"
        onSubmit={(event) => {
          event.preventDefault();
          restart(start, order);
        }}
      >
        <label class="start">
          Position
          <input
            value={start}
            onInput={(event) => setStart(event.currentTarget.value)}
            spellcheck={false}
            autocapitalize="off"
          />
        </label>
        <select
          aria-label="Who moves"
          value={order}
          onChange={(event) => {
            setOrder(event.currentTarget.value as Order);
            restart(start, event.currentTarget.value as Order);
          }}
        >
          {Object.entries(ORDERS).map(([value, words]) => (
            <option value={value}>{words}</option>
          ))}
        </select>
        <button class="primary">New game</button>
      </form>
      {work.failure && work.failure.kind !== "stopped" && <Problems failure={work.failure} />}
      <section class="card stage" aria-label="Position">
        {match?.turn.picture ? (
          <Picture svg={match.turn.picture} description="The position" />
        ) : (
          <code class="position">{match && clipped(match.turn.text, MAX_POSITION)}</code>
        )}
        <p class="verdict" role="status" tabIndex={-1} ref={status}>
          {match && <Sentence text={lastReply(match) + (match.hint?.words ?? verdict(match))} />}
        </p>
        <Waiting isBusy={work.isBusy} onStop={() => engine.current?.stop()}>
          {match && awaitsMachine(match) && `If this is a puzzle for one, choose “${ORDERS.alone}”.`}
        </Waiting>
        {match && (
          <div class="row">
            <button
              aria-disabled={!isUsersTurn}
              onClick={() => isUsersTurn && !work.isBusy && advance(() => withHint(match))}
            >
              Hint
            </button>
            <button aria-disabled={!match.earlier} onClick={() => work.isBusy || advance(() => match.earlier ?? match)}>
              Undo
            </button>
            {awaitsMachine(match) && !work.isBusy && (
              <button onClick={() => advance(() => match)}>Let it think again</button>
            )}
          </div>
        )}
        {match && match.order !== "alone" && (
          <p class="remark">{match.turn.isMisere ? "Misère play: the last move loses." : "The last move wins."}</p>
        )}
      </section>
      {match && isUsersTurn && (
        <section class="options" aria-label="Your moves">
          <h2>{candidates ? "Which one?" : "Choose a move"}</h2>
          <Moves
            moves={candidates ?? match.turn.moves}
            isInSum={isSum(match.turn)}
            hinted={match.hint?.move ?? null}
            onChoose={choose}
          />
          {match.turn.hasMore && someMove && (
            <form class="row" onSubmit={typeMove}>
              {match.turn.moves.length < MAX_LISTED_MOVES && (
                <button type="button" onClick={() => work.isBusy || advance(() => withMoreMoves(match))}>
                  More moves
                </button>
              )}
              <input name="move" aria-label="Type a move" placeholder={nameOf(someMove, isSum(match.turn))} required />
              <button>Play it</button>
            </form>
          )}
        </section>
      )}
      {match && match.played.length > 0 && (
        <section class="log" aria-label="The moves so far">
          <h2>So far</h2>
          <ol>
            {match.played.map(({ player, move, isInSum }) => (
              <li>
                {player === "user" ? "You" : "Machine"}: <code>{nameOf(move, isInSum)}</code>
              </li>
            ))}
          </ol>
        </section>
      )}
    </div>
  );
}

function lastReply({ played, hint }: Match): string {
  const last = played.at(-1);
  return last?.player === "machine" && !hint ? `The machine played \`${nameOf(last.move, last.isInSum)}\`. ` : "";
}
