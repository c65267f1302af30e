/** Small pieces that several views show. */

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";

import { svgUrl } from "./results/downloads";

const PATIENCE_MS = 400;

export function counted(count: number | bigint, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString("en")} ${Number(count) === 1 ? noun : plural}`;
}

/** A sentence of the engine's, with what stands between backticks set as code. */
export function Sentence({ text }: { text: string }): JSX.Element {
  return <>{text.split(/`([^`]+)`/).map((piece, index) => (index % 2 === 1 ? <code>{piece}</code> : piece))}</>;
}

/** Inside an image, nothing in a picture can act on the page. */
export function Picture({ svg, description }: { svg: string; description: string }): JSX.Element {
  return <img class="picture" src={useMemo(() => svgUrl(svg), [svg])} alt={description} />;
}

interface WaitingProps {
  isBusy: boolean;
  onStop: () => void;
  /** Advice for a long wait. */
  children?: ComponentChildren;
}

/** Offers to stop work, once it has gone on for long enough to notice. */
export function Waiting({ isBusy, onStop, children }: WaitingProps): JSX.Element | null {
  const [isLong, setIsLong] = useState(false);
  useEffect(() => {
    setIsLong(false);
    const timer = isBusy ? window.setTimeout(() => setIsLong(true), PATIENCE_MS) : undefined;
    return () => clearTimeout(timer);
  }, [isBusy]);
  if (!isBusy || !isLong) return null;
  return (
    <p class="waiting">
      <progress aria-label="Thinking" /> Thinking… <button onClick={onStop}>Stop</button> {children}
    </p>
  );
}
