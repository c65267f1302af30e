/** Lays out a solution, a law or a proof from its JSON. Whatever has more to say than fits here is shown as text. */

import { parse } from "lossless-json";
import type { JSX } from "preact";

import type { Cell, WordsBody } from "../engine/protocol";
import { Grid } from "../lights/Grid";
import { Picture, Sentence, counted } from "../parts";

/** A line with three words in a row may wrap. A drawing must not. */
const PROSE = /\p{L}+ \p{L}+ \p{L}+/u;
const MAX_TERMS = 12;
const MAX_DRAWN_LIGHTS = 900;

interface Solution {
  command: "solve";
  kind: "position";
  position: string;
  convention: string;
  outcome: "win" | "loss" | "draw";
  value: unknown;
  parts: { copies: bigint; value: unknown }[];
  winning_moves: { part: string; move: { text: string }; after: string }[];
  unlisted_winning_moves: bigint;
  some_moves_only: boolean;
  laws: string[];
}

interface LightsSolution {
  command: "solve";
  kind: "lights";
  rows: bigint | null;
  cols: bigint | null;
  gaps: [bigint, bigint][];
  locked: bigint[];
  states: bigint;
  values: bigint[];
  fewest?: bigint | null;
  solutions?: string;
  presses?: bigint[];
}

interface Pattern {
  command: "pattern";
  subject: string;
  range: string;
  laws: { of: "values" | "lost"; description: string; code: string | null; proved: boolean; evidence: string }[];
  assumes: unknown[];
  quotient: unknown;
}

interface Proof {
  command: "prove";
  claim: string;
  checked: string[];
  assumes: unknown[];
}

type Found = Solution | LightsSolution | Pattern | Proof | { command: "assert"; claim: string } | { command: "other" };

export function Findings({ words }: { words: WordsBody }): JSX.Element {
  // JavaScript's numbers would round an int of 64 bits.
  const found = words.json === null ? null : (parse(words.json, null, BigInt) as Found);
  return (
    (found && laidOut(found, words.pictures)) ?? (
      <>
        <pre tabIndex={0}>
          {words.text.split(/(?<=\n)/).map((line) => (PROSE.test(line) ? <span class="prose">{line}</span> : line))}
        </pre>
        {words.isCut && <p class="remark">This is only the start. The download has it all.</p>}
      </>
    )
  );
}

function laidOut(found: Found, pictures: WordsBody["pictures"]): JSX.Element | null {
  switch (found.command) {
    case "solve":
      return found.kind === "position" ? solution(found, pictures) : lightsSolution(found);
    case "pattern":
      return pattern(found);
    case "prove":
      return proof(found);
    case "assert":
      return (
        <p>
          <span class="badge good">Holds</span> <code>{found.claim.replace(/^assert\s*/, "")}</code>
        </p>
      );
    default:
      return null;
  }
}

function solution(found: Solution, [picture, ...picturesAfter]: WordsBody["pictures"]): JSX.Element | null {
  const { value, parts, winning_moves: moves, unlisted_winning_moves: unlisted } = found;
  if (found.convention !== "normal" || typeof value !== "bigint") return null;
  const size = parts.reduce((count, { copies }) => count + copies, 0n);
  const terms =
    size > 1 && size <= MAX_TERMS
      ? parts.flatMap((part) => Array(Number(part.copies)).fill(part.value) as bigint[])
      : [];
  const count = found.some_moves_only ? "Some winning moves" : counted(BigInt(moves.length) + unlisted, "winning move");
  return (
    <>
      <code class="subject">{found.position}</code>
      {picture && <Picture svg={picture} description="The position" />}
      <p>
        {found.outcome === "win" ? (
          <span class="badge good">The player to move wins</span>
        ) : (
          <span class="badge bad">The player to move loses</span>
        )}{" "}
        Grundy value <strong>{String(value)}</strong>
        {terms.length > 0 && ` = ${terms.join(" xor ")}`}
      </p>
      {found.laws.map((law) => (
        <p class="remark">{law}</p>
      ))}
      {moves.length > 0 && (
        <div class="scrolling" tabIndex={0}>
          <table class="moves">
            <caption>
              {count}
              {unlisted > 0 && `, of which these are the first ${moves.length}`}
            </caption>
            <thead>
              <tr>
                {size > 1 && <th scope="col">in</th>}
                <th scope="col">move</th>
                <th scope="col">leaves</th>
              </tr>
            </thead>
            <tbody>
              {moves.map(({ part, move, after }, index) => (
                <tr>
                  {size > 1 && <td>{part}</td>}
                  <td>{move.text}</td>
                  <td>{picturesAfter[index] ? <Picture svg={picturesAfter[index]} description={after} /> : after}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </>
  );
}

function lightsSolution(found: LightsSolution): JSX.Element | null {
  const { fewest, presses, values } = found;
  if (found.rows === null || fewest == null || !presses || values.length > MAX_DRAWN_LIGHTS) return null;
  const [rows, cols] = [Number(found.rows), Number(found.cols)];
  const gaps = new Set(found.gaps.map(String));
  const places = Array.from({ length: rows * cols }, (_, place): Cell => [Math.floor(place / cols), place % cols]);
  const cells = places.filter((cell) => !gaps.has(String(cell)));
  return (
    <>
      <p>
        <span class="badge good">Solvable</span> in <strong>{counted(fewest, "press", "presses")}</strong>, which are
        marked. {found.solutions === "1" ? "It is the only solution." : `There are ${found.solutions} solutions.`}
      </p>
      <Grid
        size={[rows, cols]}
        cells={cells}
        states={Number(found.states)}
        values={values.map(Number)}
        marks={presses.map(Number)}
        locked={new Set(found.locked.map(Number))}
      />
    </>
  );
}

function pattern(found: Pattern): JSX.Element | null {
  if (found.laws.length === 0 || found.quotient !== null || found.assumes.length > 0) return null;
  return (
    <>
      <code class="subject">{found.subject}</code>
      {found.laws.map(({ of, description, code, proved, evidence }) => (
        <div class="law">
          <p>
            {proved ? <span class="badge good">Proved</span> : <span class="badge doubt">Only observed</span>}{" "}
            <strong>{of === "lost" ? "Lost positions" : "Law"}:</strong> {description}
          </p>
          {code !== null && (
            <pre class="formula" tabIndex={0}>
              {code}
            </pre>
          )}
          <p class="remark">
            <Sentence text={proved ? `Proof: by ${evidence}.` : `It fits ${found.range}: ${evidence}.`} />
          </p>
        </div>
      ))}
    </>
  );
}

function proof(found: Proof): JSX.Element | null {
  if (found.assumes.length > 0) return null;
  return (
    <>
      <p>
        <span class="badge good">Proved</span> <code>{found.claim}</code>
      </p>
      <ol class="steps">
        {found.checked.map((step) => (
          <li>
            <Sentence text={step} />
          </li>
        ))}
      </ol>
    </>
  );
}
