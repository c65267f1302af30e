/** What the page and a worker tell each other. The Rust in `engine` writes these shapes. */

export interface Place {
  file: string;
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
  label: string;
}

export interface Diagnostic {
  message: string;
  context: string | null;
  help: string | null;
  places: Place[];
}

export interface Failure {
  kind: "refuted" | "invalid" | "limit" | "stopped";
  diagnostics: Diagnostic[];
}

export interface Progress {
  fraction: number | null;
  positions: number;
  activity: string | null;
}

export interface HelpEntry {
  name: string;
  form: string;
  help: string;
}

/** Something to play, as a program would write it. */
export interface Subject {
  kind: "position" | "lights";
  text: string;
}

export interface TableBody {
  view: "table";
  headings: string[];
  rows: string[][];
  labelColumns: number;
  areNumbers: boolean[];
  caption: string | null;
  remarks: string[];
}

export interface WordsBody {
  view: "words";
  text: string;
  isCut: boolean;
  /** The line of `--format json`. It stays text here, since its ints may have 64 bits. */
  json: string | null;
  /** For a `solve`, the SVG of its position, and then that after each of the first winning moves. */
  pictures: (string | null)[];
}

export interface Report {
  kind: "report";
  number: number;
  command: string;
  extensions: string[];
  subject: Subject | null;
  body: TableBody | WordsBody | { view: "picture"; svg: string } | { view: "printed"; text: string };
}

export interface WrittenFile {
  kind: "file";
  path: string;
  contents: string;
}

export type Output = Report | WrittenFile | { kind: "note"; text: string } | { kind: "play"; subject: Subject };

export type Outcome = "win" | "loss" | "draw";

export interface Move {
  name: string;
  partNumber: string;
  part: string;
  result: string;
  picture: string | null;
  winsAtOnce: boolean;
  after: string;
}

export interface Turn {
  text: string;
  picture: string | null;
  isMisere: boolean;
  /** How a finished game has ended for the player to move. */
  ending: Outcome | null;
  isStuck: boolean;
  moves: Move[];
  hasMore: boolean;
}

export type ShortestPlay = { kind: "found"; move: Move; moves: number } | { kind: "impossible" | "out of reach" };

export type Cell = [row: number, col: number];

export interface Puzzle {
  text: string;
  states: number;
  values: number[];
  goal: number[];
  /** The buttons that are not locked. */
  buttons: number[];
  size: [rows: number, cols: number] | null;
  cells: Cell[] | null;
  isHexagonal: boolean;
  /** Only a puzzle that is not on a grid has one. */
  picture: string | null;
  notes: string[];
}

export type PuzzleSolution =
  | { solvable: false; certificate: number[] }
  | { solvable: true; fewest: number | null; total: number; presses: number[] };

export interface Methods {
  helpEntries: () => HelpEntry[];
  setFile: (path: string, text: string) => void;
  check: (program: string) => void;
  load: (program: string) => void;
  run: (program: string) => void;
  runUpTo: (program: string, report: number) => void;
  render: (report: number, extension: string) => Uint8Array<ArrayBuffer> | undefined;
  turn: (position: string, most: number) => Turn;
  movesNamed: (position: string, typed: string) => Move[];
  bestMove: (position: string) => { outcome: Outcome; move: Move | null };
  shortestPlay: (position: string) => ShortestPlay;
  puzzle: (expression: string) => Puzzle;
  readPuzzle: (pasted: string, states: number) => Puzzle;
  withValues: (puzzle: string, values: number[]) => Puzzle;
  solvePuzzle: (puzzle: string) => PuzzleSolution;
}

export type ToWorker =
  | { kind: "start"; module: WebAssembly.Module; maxMemory: number }
  | { kind: "call"; method: keyof Methods; parameters: unknown[] };

export type FromWorker =
  | { kind: "output"; output: Output }
  | { kind: "progress"; progress: Progress }
  | { kind: "done"; value: unknown }
  | { kind: "failed"; failure: Failure };

export function failureOf(kind: Failure["kind"], message: string, help: string | null): Failure {
  return { kind, diagnostics: [{ message, help, context: null, places: [] }] };
}
