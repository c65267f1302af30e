import type { Subject } from "../engine/protocol";

const USUAL_HEAP = 7;

/** A position of the program's to offer: its last `position`, one that it solves, or a small one of its first game. */
export function suggestedStart(program: string, subjects: Subject[]): string {
  const named = [...program.matchAll(/^\s*position\s+(\p{XID_Continue}+)/gmu)].at(-1)?.[1];
  const solved = subjects.find(({ kind }) => kind === "position")?.text;
  const [, game, parameters = ""] = /^\s*(?:loopy\s+)?game\s+(\p{XID_Continue}+)\s*\(([^:()]*)\)/mu.exec(program) ?? [];
  const small = game && `${game}(${parameters.replace(/\p{XID_Continue}+/gu, String(USUAL_HEAP))})`;
  return named ?? solved ?? small ?? "Nim(3) + Nim(4) + Nim(5)";
}
