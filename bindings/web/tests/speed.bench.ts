/** Prints the page's size and speed beside the command's. It asserts only that their answers are the same. */

import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, gzipSync } from "node:zlib";

import { expect } from "@playwright/test";

import { COMMAND, PROJECT, link, test } from "./page";

const ROUNDS = 5;
const PATIENCE_SECONDS = 60;
const PROGRAMS = [
  ...["splitnim", "squares", "wythoff", "chomp", "cram", "node_kayles", "law_wythoff", "lights_39"],
  ...["ordinary/cards", "ordinary/digits", "ordinary/euclid", "ordinary/heaps"],
];

const median = (numbers: number[]) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1] ?? NaN;

test("the download and the first result", async ({ browser }) => {
  // The manual is in `dist` too, but the page does not load it.
  const names = ["index.html", ...readdirSync("dist/assets").map((name) => join("assets", name))];
  const files = names.map((name) => readFileSync(join("dist", name)));
  const megabytes = (pack: (file: Buffer) => Buffer) => files.reduce((sum, file) => sum + pack(file).length, 0) / 1e6;
  console.log({ plain: megabytes((file) => file), gzip: megabytes(gzipSync), brotli: megabytes(brotliCompressSync) });
  const [first, last] = [[] as number[], [] as number[]];
  for (let round = 0; round < ROUNDS; round++) {
    const page = await browser.newPage();
    await page.goto("/", { waitUntil: "commit" });
    const shownAt = async (selector: string) =>
      (await page.waitForFunction((own) => document.querySelector(own) && performance.now(), selector)).jsonValue();
    first.push((await shownAt("article")) as number);
    last.push((await shownAt(".results[aria-busy=false]")) as number);
    await expect(page.locator(".status")).toContainText("Done");
    await page.close();
  }
  console.log({ firstResultMs: Math.round(median(first)), allResultsMs: Math.round(median(last)) });
});

for (const name of PROGRAMS) {
  test(name, async ({ page }) => {
    const path = join(PROJECT, `benches/programs/${name}.game`);
    const started = performance.now();
    const printed = execFileSync(COMMAND, ["run", path], { encoding: "utf8", stdio: "pipe" });
    const native = (performance.now() - started) / 1000;
    await page.goto(link(readFileSync(path, "utf8")));
    const status = page.locator(".results[aria-busy=false] .status");
    const text = await status.innerText({ timeout: 1000 * PATIENCE_SECONDS }).catch(() => null);
    const seconds = text === null ? PATIENCE_SECONDS : Number(/after ([\d.]+)/.exec(text)?.[1]);
    for (const pre of await page.locator("[data-command=print] pre").all())
      expect(printed).toContain(await pre.innerText());
    const remark = text === null ? "or more" : text.startsWith("Done") ? "" : "to a limit";
    console.log(`command ${native.toFixed(3)} s, page ${seconds} s, ratio ${(seconds / native).toFixed(1)} ${remark}`);
  });
}
