/** Keeps what the user has written. No example, link or other tab ever overwrites it. */

import { forget, keep, keysStartingWith, recall } from "../storage";

export interface Source {
  program: string;
  /** What `read("-")` gives. */
  input: string;
}

const MAX_DRAFTS = 30;
const MIN_LENGTH_TO_RESCUE = 8;

/**
 * Each draft has a key of its own, with the time of its last edit. A tab sees another's writes a moment late, and so
 * would lose them if it rewrote one shared list.
 */
const DRAFT_KEY = "draft.";

function draftKeys(): string[] {
  return keysStartingWith("localStorage", DRAFT_KEY).sort().reverse();
}

/** The newest comes first. */
export function drafts(): Source[] {
  return draftKeys().flatMap((key) => recall<Source>("localStorage", key) ?? []);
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
  const hasTextBefore = (key: string): boolean => {
    const draft = recall<Source>("localStorage", key);
    return draft !== null && isSame(draft, before);
  };
  const outdated = isReplaced(before.program, after.program) ? undefined : draftKeys().find(hasTextBefore);
  const isListed =
    after.program.trim() === "" || keep("localStorage", `${DRAFT_KEY}${Date.now()}-${Math.random()}`, after);
  if (isListed && outdated !== undefined) forget("localStorage", outdated);
  for (const key of draftKeys().slice(MAX_DRAFTS)) forget("localStorage", key);
  return keepShown(after) && isListed;
}

export function keepShown(source: Source): boolean {
  keep("localStorage", "shown", source);
  return keep("sessionStorage", "shown", source);
}
