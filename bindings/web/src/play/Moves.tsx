import type { JSX } from "preact";

import type { Move } from "../engine/protocol";
import { Picture } from "../parts";

const MAX_RESULT = 70;

interface Props {
  moves: Move[];
  isInSum: boolean;
  hinted: Move | null;
  onChoose: (move: Move) => void;
}

export function clipped(text: string, most = MAX_RESULT): string {
  return text.length > most ? `${text.slice(0, most)}…` : text;
}

/** A button for each move, with what it leaves, under the part that it is made in. */
export function Moves({ moves, isInSum, hinted, onChoose }: Props): JSX.Element {
  const isHinted = (move: Move): boolean =>
    move.partNumber === hinted?.partNumber && move.name === hinted.name && move.after === hinted.after;
  const all = hinted && !moves.some(isHinted) ? [hinted, ...moves] : moves;
  const parts = new Map(all.map(({ partNumber, part }) => [partNumber, part]));
  return (
    <>
      {[...parts].map(([number, part]) => (
        <div key={number} role="group" aria-label={isInSum ? `Moves in part ${number}` : "Moves"}>
          {isInSum && (
            <h3>
              Part {number}: <code>{clipped(part)}</code>
            </h3>
          )}
          <div class="choices">
            {all
              .filter(({ partNumber }) => partNumber === number)
              .map((move) => (
                <button class={isHinted(move) ? "choice hinted" : "choice"} onClick={() => onChoose(move)}>
                  <strong>{move.name}</strong>
                  {move.picture ? <Picture svg={move.picture} description="" /> : <span>→ {clipped(move.result)}</span>}
                </button>
              ))}
          </div>
        </div>
      ))}
    </>
  );
}
