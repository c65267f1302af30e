/** Keeps what the user has written. No example, link or other tab ever overwrites it. */

import { keep, recall } from "../storage";

export interface Source {
  program: string;
  /** What `read("-")` gives. */
  input: string;
}

const MAX_DRAFTS = 30;
const MIN_LENGTH_TO_RESCUE = 8;

/** The newest comes first. */
export function drafts(): Source[] {
  return recall<Source[]>("localStorage", "drafts") ?? [];
}

/** What this tab showed before a reload, or else what any tab showed last. */
export function lastShown(): Source | null {
  return recall<Source>("sessionStorage", "shown") ?? recall<Source>("localStorage", "shown");
}

export function isSame(one: Source, other: Source): boolean {
  return one.program === other.program && one.input === other.input;
}

/** Whether one edit has done away with most of a program, as pasting over it does. */
function isReplaced(before: string, after: string): boolean {
  const most = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < most && before[start] === after[start]) start++;
  while (start + end < most && before.at(-1 - end) === after.at(-1 - end)) end++;
  const removed = before.length - start - end;
  return removed >= MIN_LENGTH_TO_RESCUE && removed > before.length / 2;
}

/** An edit replaces only a draft that still has the text before it. So two tabs that part ways each keep their own. */
export function keepEdited(before: Source, after: Source): boolean {
  const all = drafts();
  const own = isReplaced(before.program, after.program) ? -1 : all.findIndex((draft) => isSame(draft, before));
  const kept = [after, ...all.filter((_, index) => index !== own)].filter(({ program }) => program.trim() !== "");
  const isListed = keep("localStorage", "drafts", kept.slice(0, MAX_DRAFTS));
  return keepShown(after) && isListed;
}

export function keepShown(source: Source): boolean {
  keep("localStorage", "shown", source);
  return keep("sessionStorage", "shown", source);
}
