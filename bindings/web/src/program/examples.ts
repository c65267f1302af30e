/** The programs in the project's `examples` folder, and the files that they read. */

export interface Example {
  name: string;
  summary: string;
  program: string;
}

function byName(files: Record<string, string>): [name: string, text: string][] {
  return Object.entries(files).map(([path, text]) => [path.slice(path.lastIndexOf("/") + 1), text]);
}

export const DATA_FILES = byName(
  import.meta.glob<string>("../../../../examples/*.txt", { query: "?raw", import: "default", eager: true }),
);

export const EXAMPLES: Example[] = byName(
  import.meta.glob<string>("../../../../examples/*.game", { query: "?raw", import: "default", eager: true }),
).map(([file, program]) => ({ name: file.replace(/\.game$/, ""), summary: firstLine(program), program }));

export function exampleNamed(name: string): Example | undefined {
  return EXAMPLES.find((example) => example.name === name);
}

export function firstLine(program: string): string {
  return (program.trimStart().split("\n", 1)[0] ?? "").replace(/^#+\s*/, "");
}
