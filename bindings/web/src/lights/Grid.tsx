import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";

import type { Cell } from "../engine/protocol";
import { counted } from "../parts";

const ARROWS: Record<string, Cell> = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

interface Props {
  size: [rows: number, cols: number];
  cells: Cell[];
  states: number;
  values: number[];
  /** How often to press each button. */
  marks?: number[];
  locked?: Set<number>;
  isHexagonal?: boolean;
  /** Without this, the grid is only a picture. */
  onPress?: (light: number) => void;
}

/** Lights in rows. The grid is one stop for Tab, and the arrow keys move within it. */
export function Grid({ size, cells, states, values, marks, locked, isHexagonal, onPress }: Props): JSX.Element {
  const [rows, cols] = size;
  const element = useRef<HTMLDivElement>(null);
  const [focused, setFocused] = useState(0);
  // Each cell spans two columns of the layout, so that a row of hexagons can move by half a cell.
  const halves = 2 * cols + (isHexagonal ? rows - 1 : 0);

  function moveFocus(event: KeyboardEvent, [row, col]: Cell): void {
    const step = ARROWS[event.key];
    if (!step) return;
    event.preventDefault();
    for (let distance = 1; distance < Math.max(rows, cols); distance++) {
      const next = cells.findIndex(([r, c]) => r === row + distance * step[0] && c === col + distance * step[1]);
      if (next >= 0) return (element.current?.children[next] as HTMLElement).focus();
    }
  }

  function light(cell: Cell, index: number): JSX.Element {
    const [value, presses, isLocked] = [values[index] ?? 0, marks?.[index] ?? 0, locked?.has(index)];
    const look = {
      class: `light ${value === 0 ? "off" : `colour-${(value - 1) % 6}`}`,
      style: { gridRow: `${cell[0] + 1}`, gridColumn: `${2 * cell[1] + (isHexagonal ? cell[0] : 0) + 1} / span 2` },
    };
    const face = (
      <>
        {states > 2 && value > 0 && value}
        {presses > 0 && <span class="mark">{states > 2 && presses}</span>}
        {isLocked && <span class="lock">×</span>}
      </>
    );
    if (!onPress) return <span {...look}>{face}</span>;
    const state = states > 2 ? `state ${value}` : value === 0 ? "off" : "on";
    const remark = isLocked ? ", locked" : presses > 0 ? `, ${counted(presses, "press", "presses")} to make` : "";
    return (
      <button
        {...look}
        aria-label={`Row ${cell[0]}, column ${cell[1]}: ${state}${remark}`}
        aria-disabled={isLocked}
        tabIndex={index === Math.min(focused, cells.length - 1) ? 0 : -1}
        onFocus={() => setFocused(index)}
        onKeyDown={(event) => moveFocus(event, cell)}
        onClick={() => isLocked || onPress(index)}
      >
        {face}
      </button>
    );
  }

  return (
    <div
      ref={element}
      class={["grid", onPress ? "large" : "", isHexagonal ? "hexagonal" : "", states > 2 ? "numbered" : ""].join(" ")}
      style={{ "--halves": `${halves}`, "--rows": `${rows}` }}
      role={onPress ? "group" : "img"}
      aria-label={`Lights, ${rows} by ${cols}`}
    >
      {cells.map(light)}
    </div>
  );
}
