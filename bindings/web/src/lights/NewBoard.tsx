import type { JSX, TargetedSubmitEvent } from "preact";

const SHAPES = { plus: "plus", diagonal: "diagonals", king: "square", knight: "knight's moves", hex: "hexagons" };
const MAX_SIDE = 50;
const MAX_STATES = 9;

interface Props {
  onMake: (expression: string) => void;
  onPaste: (text: string, states: number) => void;
  onSubmit: () => void;
}

function fieldsOf(event: TargetedSubmitEvent<HTMLFormElement>): Record<string, string> {
  event.preventDefault();
  return Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>;
}

function NumberField(props: { name: string; label: string; min: number; max: number; usual: number }): JSX.Element {
  return (
    <label>
      {props.label}
      <input type="number" name={props.name} min={props.min} max={props.max} defaultValue={props.usual} required />
    </label>
  );
}

export function NewBoard({ onMake, onPaste, onSubmit }: Props): JSX.Element {
  function make(event: TargetedSubmitEvent<HTMLFormElement>): void {
    const { rows, cols, states, shape, wrap } = fieldsOf(event);
    const sizes = `${Number(rows)}, ${Number(cols)}, states = ${Number(states)}`;
    onMake(`lights(${sizes}, shape = ${shape}, wrap = ${wrap !== undefined})`);
  }

  function paste(event: TargetedSubmitEvent<HTMLFormElement>): void {
    const { text = "", states } = fieldsOf(event);
    onPaste(text, Number(states));
  }

  const states = <NumberField name="states" label="States" min={2} max={MAX_STATES} usual={2} />;
  return (
    <aside onSubmit={onSubmit}>
      <form class="card fields" onSubmit={make} aria-label="A new board">
        <h2>A new board</h2>
        <NumberField name="rows" label="Rows" min={1} max={MAX_SIDE} usual={5} />
        <NumberField name="cols" label="Columns" min={1} max={MAX_SIDE} usual={5} />
        {states}
        <label>
          A press reaches
          <select name="shape">
            {Object.entries(SHAPES).map(([name, words]) => (
              <option value={name}>{words}</option>
            ))}
          </select>
        </label>
        <label class="check">
          <input type="checkbox" name="wrap" /> Edges wrap
        </label>
        <button>Make it</button>
      </form>
      <form class="card fields" onSubmit={paste} aria-label="Paste a board">
        <h2>Paste a board</h2>
        <label class="wide">
          Rows of 0 and 1, or a game ID of Flip
          <textarea name="text" rows={4} spellcheck={false} placeholder={"101\n010\n101"} required />
        </label>
        {states}
        <button>Read it</button>
      </form>
    </aside>
  );
}
