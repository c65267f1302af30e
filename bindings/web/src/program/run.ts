/** One run of a program, in an engine of its own. */

import { Engine, EngineError, failureFrom } from "../engine/client";
import { failureOf } from "../engine/protocol";
import type { Failure, Output, Progress, Subject } from "../engine/protocol";
import { keep, recall } from "../storage";
import type { Source } from "./drafts";

/** The lines of `print`s that follow each other. */
export interface Printed {
  kind: "printed";
  lines: string[];
}

export type Shown = Output | Printed;

addEventListener("pagehide", () => keep("sessionStorage", "running", false));

/** Whether the browser has ended the page during a run, as a phone does for memory. It must not start again unasked. */
export function wasCutOff(): boolean {
  return recall<boolean>("sessionStorage", "running") === true;
}

export class Run {
  readonly shown: Shown[] = [];
  readonly createdAt = performance.now();
  /** The clock starts once the engine is there, so that a slow connection is not taken for a slow program. */
  startedAt: number | null = null;
  progress: Progress | null = null;
  ending: { failure: Failure | null; seconds: number } | null = null;
  private readonly engine: Engine;
  private readonly replays = new Set<Engine>();

  constructor(
    readonly source: Source,
    private readonly onChange: () => void,
  ) {
    this.engine = new Engine(source.input, {
      output: (output) => this.add(output),
      progress: (progress) => (this.progress = progress),
    });
    void this.engine.started.then(() => {
      this.startedAt = performance.now();
      onChange();
    });
    keep("sessionStorage", "running", true);
    this.engine.call("run", source.program).then(
      () => this.end(null),
      (error: unknown) => this.end(failureFrom(error)),
    );
  }

  get seconds(): number {
    return this.ending?.seconds ?? (this.startedAt === null ? 0 : (performance.now() - this.startedAt) / 1000);
  }

  get subjects(): Subject[] {
    return this.shown.flatMap((output) => ("subject" in output && output.subject ? [output.subject] : []));
  }

  stop(): void {
    this.end(failureOf("stopped", "stopped", null));
    for (const engine of [this.engine, ...this.replays]) engine.stop();
  }

  /** Where the run's engine has ended or is still at work, another one runs the program as far as this report. */
  async render(report: number, extension: string): Promise<Blob> {
    const replay = this.engine.isIdle ? null : new Engine(this.source.input);
    try {
      if (replay) {
        this.replays.add(replay);
        await replay.call("runUpTo", this.source.program, report);
      }
      const bytes = await (replay ?? this.engine).call("render", report, extension);
      if (!bytes) throw new EngineError(failureOf("limit", "this result could not be worked out again", null));
      return new Blob([bytes]);
    } finally {
      replay?.stop();
    }
  }

  private add(output: Output): void {
    const last = this.shown.at(-1);
    if (output.kind !== "report" || output.body.view !== "printed") this.shown.push(output);
    else if (last?.kind === "printed") last.lines.push(output.body.text);
    else this.shown.push({ kind: "printed", lines: [output.body.text] });
    this.onChange();
  }

  private end(failure: Failure | null): void {
    if (this.ending) return;
    this.ending = { failure, seconds: this.seconds };
    keep("sessionStorage", "running", false);
    this.onChange();
  }
}
