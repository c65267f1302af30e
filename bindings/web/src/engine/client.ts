/** The page's side of a worker. */

import moduleUrl from "../../generated/engine_bg.wasm?url";
import { DATA_FILES } from "../program/examples";
import { failureOf } from "./protocol";
import type { Failure, FromWorker, Methods, Output, Progress, ToWorker } from "./protocol";

const GB = 2 ** 30;
/** A phone ends a tab that takes much more than this share of its memory. Few browsers tell how much there is. */
const MAX_MEMORY = Math.min(2, ((navigator as { deviceMemory?: number }).deviceMemory ?? 2) / 4) * GB;

/** All workers share the one compiled module, so a new one starts in a few milliseconds. */
const compiled = WebAssembly.compileStreaming(fetch(moduleUrl));

export class EngineError extends Error {
  constructor(readonly failure: Failure) {
    super(failure.diagnostics[0]?.message);
  }
}

export function failureFrom(error: unknown): Failure {
  return error instanceof EngineError ? error.failure : failureOf("limit", String(error), null);
}

export interface Listeners {
  output?: (output: Output) => void;
  progress?: (progress: Progress) => void;
}

interface Waiting {
  resolve: (value: never) => void;
  reject: (error: EngineError) => void;
}

/** One engine. It ends when it is stopped, and at a limit, since a module never gives memory back. */
export class Engine {
  private readonly worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  private readonly waiting: Waiting[] = [];
  /** The module has been downloaded, or has failed to be. */
  readonly started: Promise<void>;
  private ending: Failure | undefined;

  constructor(
    input = "",
    private readonly listeners: Listeners = {},
  ) {
    const unloaded = (reason: unknown): void => {
      const help = "check the connection, and reload the page; your program is kept";
      this.end(failureOf("invalid", `the engine could not be started: ${String(reason)}`, help));
    };
    this.worker.onmessage = ({ data }: MessageEvent<FromWorker>) => this.receive(data);
    this.worker.onerror = (event) => unloaded(event.message || "its script did not load");
    this.started = compiled.then((module) => this.post({ kind: "start", module, maxMemory: MAX_MEMORY }), unloaded);
    for (const [path, text] of [...DATA_FILES, ["-", input] as const]) {
      // A failure here also meets the next call, which tells it.
      this.call("setFile", path, text).catch(() => {});
    }
  }

  get hasEnded(): boolean {
    return this.ending !== undefined;
  }

  get isIdle(): boolean {
    return !this.hasEnded && this.waiting.length === 0;
  }

  call<M extends keyof Methods>(method: M, ...parameters: Parameters<Methods[M]>): Promise<ReturnType<Methods[M]>> {
    if (this.ending) return Promise.reject(new EngineError(this.ending));
    void this.started.then(() => this.post({ kind: "call", method, parameters }));
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }));
  }

  /** A worker that is at work hears no message, so it can only be ended. */
  stop(): void {
    this.end(failureOf("stopped", "stopped", null));
  }

  private post(message: ToWorker): void {
    this.worker.postMessage(message);
  }

  private receive(message: FromWorker): void {
    if (this.ending) return;
    if (message.kind === "output") this.listeners.output?.(message.output);
    else if (message.kind === "progress") this.listeners.progress?.(message.progress);
    else if (message.kind === "done") this.waiting.shift()?.resolve(message.value as never);
    else if (message.failure.kind === "limit") this.end(message.failure);
    else this.waiting.shift()?.reject(new EngineError(message.failure));
  }

  private end(failure: Failure): void {
    this.ending ??= failure;
    this.worker.terminate();
    for (const { reject } of this.waiting.splice(0)) reject(new EngineError(failure));
  }
}

/** An engine that is started when it is needed, and again whenever it has ended. */
export class LastingEngine {
  private current: { engine: Engine; ready: Promise<unknown> } | undefined;

  /** With a program, each engine first defines its names. */
  constructor(private readonly rules?: { program: string; input: string }) {}

  async call<M extends keyof Methods>(
    method: M,
    ...parameters: Parameters<Methods[M]>
  ): Promise<ReturnType<Methods[M]>> {
    if (!this.current || this.current.engine.hasEnded) {
      const engine = new Engine(this.rules?.input);
      this.current = { engine, ready: this.rules ? engine.call("load", this.rules.program) : Promise.resolve() };
    }
    const { engine, ready } = this.current;
    await ready;
    return engine.call(method, ...parameters);
  }

  stop(): void {
    this.current?.engine.stop();
  }
}
