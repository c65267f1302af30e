/** A game in progress, and the steps from one state of it to the next. */

import type { LastingEngine } from "../engine/client";
import type { Move, Turn } from "../engine/protocol";
import { counted } from "../parts";

const FIRST_MOVES = 60;

export type Order = "user first" | "machine first" | "alone";
export type Player = "user" | "machine";

export interface Match {
  engine: LastingEngine;
  order: Order;
  turn: Turn;
  toMove: Player;
  played: { player: Player; move: Move; isInSum: boolean }[];
  /** The match at the user's last turn. */
  earlier: Match | null;
  hint: { move: Move | null; words: string } | null;
}

export async function begin(engine: LastingEngine, position: string, order: Order): Promise<Match> {
  const turn = await engine.call("turn", position, FIRST_MOVES);
  return {
    engine,
    order,
    turn,
    toMove: order === "machine first" ? "machine" : "user",
    played: [],
    earlier: null,
    hint: null,
  };
}

export async function after(match: Match, move: Move): Promise<Match> {
  const { engine, order, toMove } = match;
  // A sudden win leaves no position to ask about.
  const turn: Turn = move.winsAtOnce
    ? { ...match.turn, text: move.after, picture: null, ending: "loss", isStuck: false, moves: [], hasMore: false }
    : await engine.call("turn", move.after, FIRST_MOVES);
  return {
    ...match,
    turn,
    toMove: order === "alone" || toMove === "machine" ? "user" : "machine",
    played: [...match.played, { player: toMove, move, isInSum: isSum(match.turn) }],
    earlier: toMove === "user" ? match : match.earlier,
    hint: null,
  };
}

export function awaitsMachine({ toMove, turn }: Match): boolean {
  return toMove === "machine" && turn.ending === null;
}

export async function afterMachine(match: Match): Promise<Match> {
  const { move } = await match.engine.call("bestMove", match.turn.text);
  return move ? after(match, move) : match;
}

export async function withMoreMoves(match: Match): Promise<Match> {
  return { ...match, turn: await match.engine.call("turn", match.turn.text, 2 * match.turn.moves.length) };
}

export async function withHint(match: Match): Promise<Match> {
  const { engine, turn } = match;
  const named = (move: Move): string => `\`${nameOf(move, isSum(turn))}\``;
  if (match.order === "alone") {
    const play = await engine.call("shortestPlay", turn.text);
    if (play.kind === "found") {
      const words = `Play ${named(play.move)}. A shortest play to the end has ${counted(play.moves, "move")} from here.`;
      return { ...match, hint: { move: play.move, words } };
    }
    const words =
      play.kind === "impossible"
        ? "No play from here reaches the end."
        : "There are too many plays to find a shortest.";
    return { ...match, hint: { move: null, words } };
  }
  const { outcome, move } = await engine.call("bestMove", turn.text);
  const lead = {
    win: "You can win with",
    draw: "You can hold the draw with",
    loss: "Every move loses against best play. The hardest to answer is",
  }[outcome];
  return { ...match, hint: move && { move, words: `${lead} ${named(move)}.` } };
}

export function isSum({ text, moves, isMisere }: Turn): boolean {
  return moves.some(({ part }) => (isMisere ? `misere(${part})` : part) !== text);
}

export function nameOf(move: Move, isInSum: boolean): string {
  return isInSum ? `${move.name} in ${move.partNumber}` : move.name;
}

export function verdict({ order, turn, toMove, played }: Match): string {
  if (turn.ending === null) return toMove === "user" ? "Your move." : "The machine is to move.";
  if (order === "alone") {
    return turn.isStuck
      ? "You are stuck: no move is left."
      : `You have reached the end, in ${counted(played.length, "move")}.`;
  }
  if (turn.ending === "draw") return "The game is a draw.";
  return (turn.ending === "win") === (toMove === "user") ? "You win!" : "The machine wins.";
}
