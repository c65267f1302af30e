/** Storage may be full, or forbidden in a private window. The page then works on without it. */

type Scope = "localStorage" | "sessionStorage";

export function recall<T>(scope: Scope, key: string): T | null {
  try {
    return JSON.parse(window[scope].getItem(`gamelang.${key}`) ?? "null") as T | null;
  } catch {
    return null;
  }
}

/** Gives whether the value was kept. */
export function keep(scope: Scope, key: string, value: unknown): boolean {
  try {
    window[scope].setItem(`gamelang.${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
