import { useEffect, useRef, useState } from "preact/hooks";

import type { Source } from "./drafts";
import { Run } from "./run";

/** Results may come by the thousand, so the page is drawn at most this often. */
const REDRAW_MS = 50;
const CLOCK_MS = 250;

/** The latest run, and the way to start the next. */
export function useRun(): [Run | null, (source: Source) => void] {
  const latest = useRef<Run | null>(null);
  const pending = useRef<number | null>(null);
  const [, setDrawings] = useState(0);
  const redraw = (): void => setDrawings((count) => count + 1);

  function redrawSoon(): void {
    pending.current ??= window.setTimeout(() => {
      pending.current = null;
      redraw();
    }, REDRAW_MS);
  }

  function start(source: Source): void {
    latest.current?.stop();
    latest.current = new Run(source, redrawSoon);
    redraw();
  }

  const isRunning = latest.current?.ending === null;
  useEffect(() => {
    const clock = isRunning ? window.setInterval(redraw, CLOCK_MS) : undefined;
    return () => clearInterval(clock);
  }, [isRunning]);

  return [latest.current, start];
}
