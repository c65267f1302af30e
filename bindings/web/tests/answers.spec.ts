import { spawnSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";

import { expect } from "@playwright/test";

import { COMMAND, PROJECT, button, downloaded, run, test } from "./page";

const INPUT = "2\n1 2 3\n4 9\n";

function programs(folder: string, pattern: RegExp) {
  const names = readdirSync(join(PROJECT, folder)).filter((name) => pattern.test(name));
  return names.map((name) => join(PROJECT, folder, name));
}

/** The search that confirms a proof goes on for a set time, and downloads have no blank lines between them. */
function comparable(text: string) {
  return text.replace(/(search .* up to) \d+/g, "$1").replace(/\n+/g, "\n");
}

for (const path of [...programs("examples", /\.game$/), ...programs("tests/cases/core", /^wide_.*\.game$/)]) {
  test(`${basename(path)} gives the command's answers`, async ({ page }) => {
    const native = spawnSync(COMMAND, ["run", basename(path)], { cwd: dirname(path), input: INPUT, encoding: "utf8" });
    expect(native.status).toBe(0);
    await run(page, readFileSync(path, "utf8"), INPUT);
    await expect(page.locator(".status")).toContainText("Done");
    let text = "";
    for (const own of await button(page, /^Download \w+\.txt$/).all()) text += await downloaded(own);
    expect(comparable(text)).toBe(comparable(native.stdout));
  });
}
