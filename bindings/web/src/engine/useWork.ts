import { useRef, useState } from "preact/hooks";

import { failureFrom } from "./client";
import type { Failure } from "./protocol";

export interface Work {
  isBusy: boolean;
  failure: Failure | null;
  /** Does a task once the earlier ones have ended, so that quick clicks keep their order. */
  start: (task: () => Promise<void>) => void;
}

/** The tasks that a view has given to its engine. A failure drops those that were waiting behind it. */
export function useWork(): Work {
  const [count, setCount] = useState(0);
  const [failure, setFailure] = useState<Failure | null>(null);
  const queue = useRef({ last: Promise.resolve(), failures: 0 }).current;

  function start(task: () => Promise<void>): void {
    const failuresBefore = queue.failures;
    setCount((count) => count + 1);
    queue.last = queue.last.then(async () => {
      try {
        if (queue.failures !== failuresBefore) return;
        setFailure(null);
        await task();
      } catch (error) {
        queue.failures += 1;
        setFailure(failureFrom(error));
      } finally {
        setCount((count) => count - 1);
      }
    });
  }

  return { isBusy: count > 0, failure, start };
}
