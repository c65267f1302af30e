import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

import type { Puzzle, Subject } from "../engine/protocol";
import { Picture, Sentence, Waiting, counted } from "../parts";
import { Problems } from "../results/Problems";
import { Grid } from "./Grid";
import { NewBoard } from "./NewBoard";
import { usePuzzle } from "./usePuzzle";
import type { PuzzleState } from "./usePuzzle";

interface Props {
  /** Each new object here is a puzzle from the program to open. */
  wanted: Subject | null;
  onProgram: (program: string) => void;
}

export function LightsView({ wanted, onProgram }: Props): JSX.Element {
  const controls = usePuzzle();
  const { history, earlier, help, work } = controls;
  const [isDrawing, setIsDrawing] = useState(false);
  const puzzle = history.at(-1);
  const stage = useRef<HTMLElement>(null);

  useEffect(() => {
    if (!wanted) return;
    controls.open(wanted.text);
    setIsDrawing(false);
  }, [wanted]);

  function cycle(light: number): void {
    controls.draw(({ values, states }) => values.map((value, own) => (own === light ? (value + 1) % states : value)));
  }

  return (
    <div class="lights">
      <section ref={stage} class="stage" aria-label="Puzzle" aria-busy={work.isBusy}>
        <div class="row">
          <span class="switch" role="group" aria-label="What a click does">
            <button aria-pressed={!isDrawing} onClick={() => setIsDrawing(false)}>
              Press
            </button>
            <button aria-pressed={isDrawing} onClick={() => setIsDrawing(true)}>
              Draw
            </button>
          </span>
          <button onClick={controls.scramble}>Random</button>
          {isDrawing ? (
            <>
              <button onClick={() => controls.draw(({ values }) => values.map(() => 0))}>All off</button>
              <button onClick={() => controls.draw(({ values }) => values.map(() => 1))}>All on</button>
            </>
          ) : (
            <button aria-disabled={history.length < 2} onClick={controls.restart}>
              Restart
            </button>
          )}
          <button aria-disabled={history.length < 2 && earlier.length === 0} onClick={controls.undo}>
            Undo
          </button>
        </div>
        {puzzle && (
          <Board
            puzzle={puzzle}
            marks={marksOf(controls)}
            isDrawing={isDrawing}
            onPress={isDrawing ? cycle : controls.press}
          />
        )}
        <p class="verdict" role="status">
          {puzzle && verdict(puzzle, controls, isDrawing)}
        </p>
        <div class="row">
          <button onClick={() => controls.setHelp("hint")}>Hint</button>
          <button
            class="primary"
            aria-pressed={help === "solution"}
            onClick={() => controls.setHelp(help === "solution" ? "none" : "solution")}
          >
            {help === "solution" ? "Hide the solution" : "Solve"}
          </button>
          <button onClick={() => puzzle && onProgram(`let puzzle = ${puzzle.text}\n\nsolve puzzle\nexplain puzzle\n`)}>
            Open as a program
          </button>
        </div>
        <Waiting isBusy={work.isBusy} onStop={controls.stop} />
        {history[0]?.notes.map((note) => (
          <p class="note">
            Note: <Sentence text={note} />
          </p>
        ))}
        {work.failure && work.failure.kind !== "stopped" && <Problems failure={work.failure} />}
      </section>
      <NewBoard
        onMake={controls.open}
        onPaste={controls.paste}
        // On a phone the forms lie below the board.
        onSubmit={() => stage.current?.scrollIntoView({ block: "nearest" })}
      />
    </div>
  );
}

function marksOf({ help, solution }: PuzzleState): number[] {
  if (!solution?.solvable) return [];
  const first = solution.presses.findIndex((count) => count > 0);
  return help === "solution" ? solution.presses : solution.presses.map((_, button) => Number(button === first));
}

function verdict(puzzle: Puzzle, { history, help, solution }: PuzzleState, isDrawing: boolean): string {
  const presses = (count: number): string => counted(count, "press", "presses");
  if (puzzle.values.every((value, light) => value === puzzle.goal[light])) {
    return history.length > 1
      ? `Solved in ${presses(history.length - 1)}!`
      : "This is the goal. Draw some lights, or try Random.";
  }
  if (solution && !solution.solvable) return "This board has no solution. Open it as a program to see why.";
  if (solution) {
    const which = solution.fewest === null ? "The best solution found" : "A shortest solution";
    return `Press ${help === "hint" ? "the marked button" : "each marked button"}. ${which} has ${presses(solution.total)}.`;
  }
  if (isDrawing) return "A click changes one light alone.";
  const aim = puzzle.goal.some((state) => state > 0) ? "Reach the goal." : "Turn all the lights off.";
  return history.length > 1 ? `${presses(history.length - 1)} so far.` : aim;
}

interface BoardProps {
  puzzle: Puzzle;
  marks: number[];
  isDrawing: boolean;
  onPress: (index: number) => void;
}

function Board({ puzzle, marks, isDrawing, onPress }: BoardProps): JSX.Element {
  const { size, cells, states, values, goal, buttons, isHexagonal, picture } = puzzle;
  const hasGoal = goal.some((state) => state > 0);
  if (!size || !cells) {
    return (
      <>
        {picture && <Picture svg={picture} description={`The lights are ${values.join(", ")}.`} />}
        <div class="row" role="group" aria-label={isDrawing ? "Lights" : "Buttons"}>
          {(isDrawing ? [...values.keys()] : buttons).map((index) => (
            <button class={!isDrawing && marks[index] ? "primary" : undefined} onClick={() => onPress(index)}>
              {index}
              {!isDrawing && marks[index] ? ` × ${marks[index]}` : ""}
            </button>
          ))}
        </div>
        {hasGoal && <p class="remark">The goal is {goal.join(", ")}.</p>}
      </>
    );
  }
  const free = new Set(buttons);
  const locked = new Set(isDrawing ? [] : [...cells.keys()].filter((light) => !free.has(light)));
  const layout = { size, cells, states, isHexagonal };
  return (
    <>
      <Grid {...layout} values={values} marks={marks} locked={locked} onPress={onPress} />
      {hasGoal && (
        <figure>
          <Grid {...layout} values={goal} />
          <figcaption>The goal</figcaption>
        </figure>
      )}
    </>
  );
}
