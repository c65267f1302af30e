import { useEffect, useRef, useState } from "preact/hooks";

import { LastingEngine } from "../engine/client";
import type { Puzzle, PuzzleSolution } from "../engine/protocol";
import { useWork } from "../engine/useWork";
import type { Work } from "../engine/useWork";
import { keep, recall } from "../storage";

const MAX_EARLIER = 200;
const FIRST_PUZZLE = "scramble(lights(5, 5), 1, 6)";

export interface PuzzleState {
  /** The puzzle as it was drawn, and then after each press. It is empty until the engine has answered. */
  history: Puzzle[];
  /** The puzzles that were drawn or opened before this one. */
  earlier: Puzzle[];
  help: "none" | "hint" | "solution";
  /** The solution of the latest puzzle, if there is help. */
  solution: PuzzleSolution | null;
}

export interface PuzzleControls extends PuzzleState {
  work: Work;
  stop: () => void;
  open: (expression: string) => void;
  paste: (text: string, states: number) => void;
  /** Starts anew from other values on the same wiring. */
  draw: (values: (old: Puzzle) => number[]) => void;
  scramble: () => void;
  press: (button: number) => void;
  /** Takes back a press, or if there is none the last change of the puzzle. */
  undo: () => void;
  restart: () => void;
  setHelp: (help: PuzzleState["help"]) => void;
}

/** The earlier puzzles, once `next` is the start. */
function earlierThan(next: Puzzle | undefined, { history: [start], earlier }: PuzzleState): Puzzle[] {
  if (!start || next === start) return earlier;
  return next === earlier.at(-1) ? earlier.slice(0, -1) : [...earlier, start].slice(-MAX_EARLIER);
}

export function usePuzzle(): PuzzleControls {
  const [engine] = useState(() => new LastingEngine());
  const work = useWork();
  const [state, setState] = useState<PuzzleState>({ history: [], earlier: [], help: "none", solution: null });
  // A click that has waited its turn must see what the clicks before it have done.
  const latest = useRef(state);

  async function show(history: Puzzle[], help: PuzzleState["help"]): Promise<void> {
    const puzzle = history.at(-1);
    if (!puzzle) return;
    const earlier = earlierThan(history[0], latest.current);
    setState((latest.current = { history, earlier, help: "none", solution: null }));
    keep("localStorage", "puzzle", history[0]?.text);
    if (help === "none") return;
    setState((latest.current = { history, earlier, help, solution: await engine.call("solvePuzzle", puzzle.text) }));
  }

  function change(next: (puzzle: Puzzle, history: Puzzle[]) => Promise<Puzzle[]> | Puzzle[]): void {
    work.start(async () => {
      const { history, help } = latest.current;
      const puzzle = history.at(-1);
      if (puzzle) await show(await next(puzzle, history), help === "solution" ? help : "none");
    });
  }

  function open(expression: string): void {
    work.start(async () => show([await engine.call("puzzle", expression)], "none"));
  }

  useEffect(() => open(recall<string>("localStorage", "puzzle") ?? FIRST_PUZZLE), []);

  return {
    ...state,
    work,
    open,
    stop: () => engine.stop(),
    paste: (text, states) => work.start(async () => show([await engine.call("readPuzzle", text, states)], "none")),
    draw: (values) => change(async (puzzle) => [await engine.call("withValues", puzzle.text, values(puzzle))]),
    scramble: () => {
      const seed = Math.floor(Math.random() * 2 ** 31);
      change(async ({ text }) => [await engine.call("puzzle", `scramble(${text}, ${seed})`)]);
    },
    press: (button) =>
      change(async ({ text }, past) => [...past, await engine.call("puzzle", `press(${text}, ${button})`)]),
    undo: () => change((_, past) => (past.length > 1 ? past.slice(0, -1) : latest.current.earlier.slice(-1))),
    restart: () => change((_, past) => past.slice(0, 1)),
    setHelp: (help) => work.start(() => show(latest.current.history, help)),
  };
}
