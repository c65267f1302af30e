/** Storage may be full, or forbidden in a private window. The page then works on without it. */

type Scope = "localStorage" | "sessionStorage";

const PREFIX = "gamelang.";

export function recall<T>(scope: Scope, key: string): T | null {
  try {
    return JSON.parse(window[scope].getItem(PREFIX + key) ?? "null") as T | null;
  } catch {
    return null;
  }
}

/** Gives whether the value was kept. */
export function keep(scope: Scope, key: string, value: unknown): boolean {
  try {
    window[scope].setItem(PREFIX + key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export function keysStartingWith(scope: Scope, start: string): string[] {
  try {
    const own = Object.keys(window[scope]).filter((key) => key.startsWith(PREFIX + start));
    return own.map((key) => key.slice(PREFIX.length));
  } catch {
    return [];
  }
}

/** The key must be one that was found, so the storage is known to be there. */
export function forget(scope: Scope, key: string): void {
  window[scope].removeItem(PREFIX + key);
}
