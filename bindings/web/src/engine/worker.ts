/** Runs the engine off the page's thread. It answers each call in turn. */

import { Engine, help_entries, initSync, use_fresh_stacks } from "../../generated/engine.js";
import type { InitOutput } from "../../generated/engine.js";
import { failureOf } from "./protocol";
import type { Failure, FromWorker, Methods, Output, Progress, ToWorker } from "./protocol";

let panic: string | undefined;
/** The first trap on a fresh stack, which the engine itself only sees as work that did not end. */
let innerTrap: unknown;
let methods: Methods | undefined;

function post(message: FromWorker): void {
  self.postMessage(message);
}

const host = {
  output: (json: string) => post({ kind: "output", output: JSON.parse(json) as Output }),
  progress: (json: string) => post({ kind: "progress", progress: JSON.parse(json) as Progress }),
  panicked: (message: string) => (panic = message),
};
Object.assign(self, { gamelangHost: host });

/**
 * A browser with JavaScript Promise Integration runs a `promising` function at once, on a new stack. That gives a
 * recursion room beyond the few hundred calls that fit on one.
 */
function offerFreshStacks(exports: InitOutput): void {
  const { promising } = WebAssembly as { promising?: (own: unknown) => (address: number) => Promise<void> };
  if (!promising) return;
  const run = promising(exports.run_work);
  const runOnFreshStack = (address: number): void => void run(address).catch((trap: unknown) => (innerTrap ??= trap));
  Object.assign(host, { runOnFreshStack });
  use_fresh_stacks();
}

function methodsOf(engine: Engine): Methods {
  const parsed = (json: string): never => JSON.parse(json) as never;
  return {
    helpEntries: () => parsed(help_entries()),
    setFile: (path, text) => engine.set_file(path, text),
    check: (program) => engine.check(program),
    load: (program) => engine.load(program),
    run: (program) => engine.run(program),
    runUpTo: (program, report) => engine.run_up_to(program, report),
    render: (report, extension) => engine.render(report, extension) as Uint8Array<ArrayBuffer> | undefined,
    turn: (position, most) => parsed(engine.turn(position, most)),
    movesNamed: (position, typed) => parsed(engine.moves_named(position, typed)),
    bestMove: (position) => parsed(engine.best_move(position)),
    shortestPlay: (position) => parsed(engine.shortest_play(position)),
    puzzle: (expression) => parsed(engine.puzzle(expression)),
    readPuzzle: (pasted, states) => parsed(engine.read_puzzle(pasted, states)),
    withValues: (puzzle, values) => parsed(engine.with_values(puzzle, Int32Array.from(values))),
    solvePuzzle: (puzzle) => parsed(engine.solve_puzzle(puzzle)),
  };
}

/** After a trap the engine cannot be used, and a limit makes the page end it. */
function explained(trap: unknown): Failure {
  if (panic !== undefined) {
    return failureOf("limit", `the engine cannot do this in a browser: ${panic}`, "run it with the `gamelang` command");
  }
  if (trap instanceof WebAssembly.RuntimeError) {
    return failureOf("limit", "out of memory: the browser gives no more", "ask for something smaller");
  }
  return failureOf(
    "limit",
    `calls are nested too deep for a browser (${String(trap)})`,
    "check that the recursion reaches a case that stops; the `gamelang` command has room for over a million calls",
  );
}

self.onmessage = ({ data }: MessageEvent<ToWorker>) => {
  if (data.kind === "start") {
    offerFreshStacks(initSync({ module: data.module }));
    methods = methodsOf(new Engine(data.maxMemory));
    return;
  }
  try {
    const method = methods?.[data.method] as (...parameters: unknown[]) => unknown;
    post({ kind: "done", value: method(...data.parameters) });
  } catch (thrown) {
    // The engine throws its own errors as JSON.
    if (typeof thrown === "string") return post({ kind: "failed", failure: JSON.parse(thrown) as Failure });
    self.onmessage = null;
    setTimeout(() => post({ kind: "failed", failure: explained(innerTrap ?? thrown) }));
  }
};
