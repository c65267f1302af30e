/** Keeps what the user has written. No example, link or other tab ever overwrites it. */

import { keep, recall } from "../storage";

export interface Source {
  program: string;
  /** What `read("-")` gives. */
  input: string;
}

export interface Draft extends Source {
  id: string;
}

const MAX_DRAFTS = 30;

/** The newest comes first. */
export function drafts(): Draft[] {
  return recall<Draft[]>("localStorage", "drafts") ?? [];
}

/** What this tab showed before a reload, or else what any tab showed last. */
export function lastShown(): Source | null {
  return recall<Source>("sessionStorage", "shown") ?? recall<Source>("localStorage", "shown");
}

/** Notes a source that has taken the place of the last. The first edit will make a new draft of it. */
export function keepOpened(source: Source): boolean {
  keep("sessionStorage", "draft", null);
  return keepShown(source);
}

export function keepEdited(source: Source): boolean {
  const id = recall<string>("sessionStorage", "draft") ?? `${Date.now()}-${Math.random()}`;
  const others = drafts().filter((draft) => draft.id !== id);
  keep("sessionStorage", "draft", id);
  const isListed = keep("localStorage", "drafts", [{ ...source, id }, ...others].slice(0, MAX_DRAFTS));
  return keepShown(source) && isListed;
}

function keepShown(source: Source): boolean {
  keep("localStorage", "shown", source);
  return keep("sessionStorage", "shown", source);
}
