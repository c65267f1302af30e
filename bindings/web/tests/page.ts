import { readFileSync } from "node:fs";
import { resolve } from "node:path";

import { test as base, expect } from "@playwright/test";
import type { Locator, Page } from "@playwright/test";
import lz from "lz-string";

export const PROJECT = resolve(import.meta.dirname, "../../..");
export const COMMAND = process.env.GAMELANG ?? resolve(PROJECT, "target/debug/gamelang");
export const TAKE = "game G(n) { move take for k in [1, 3, 4] if k <= n -> G(n - k) }\n";
export const ENDLESS = "print count(is_prime(n * n + 1) for n in 1..3 * 10 ** 9)\n";

/** Any uncaught error or dialog fails a test. */
export const test = base.extend({
  page: async ({ page }, use) => {
    const mishaps: string[] = [];
    page.on("pageerror", (error) => mishaps.push(error.message));
    page.on("dialog", (dialog) => mishaps.push(dialog.message()));
    await use(page);
    expect(mishaps).toEqual([]);
  },
});

export function link(program: string, input = "") {
  return `/#code=${lz.compressToEncodedURIComponent(JSON.stringify({ program, input }))}`;
}

export async function finished(page: Page) {
  await page.locator(".results[aria-busy=false]").waitFor();
}

export async function run(page: Page, program: string, input = "") {
  await page.goto("about:blank");
  await page.goto(link(program, input));
  await finished(page);
}

export function button(within: Page | Locator, name: string | RegExp) {
  return within.getByRole("button", { name, exact: true });
}

export async function show(page: Page, view: string) {
  await button(page.getByRole("navigation"), view).click();
}

export async function downloaded(own: Locator) {
  // Chromium drops downloads that come more than ten to the second.
  await own.page().waitForTimeout(120);
  const [download] = await Promise.all([own.page().waitForEvent("download"), own.click()]);
  return readFileSync(await download.path());
}
