import { readFileSync } from "node:fs";
import { join } from "node:path";

import { expect } from "@playwright/test";

import { PROJECT, finished, show, test } from "./page";

const PAGES = readFileSync(join(PROJECT, "docs/SUMMARY.md"), "utf8").match(/[\w-]+(?=\.md\))/g) ?? [];

test("the playground leads to the manual, whose search finds a student's words", async ({ page }) => {
  await page.goto("/");
  await show(page, "Help");
  await page.getByRole("link", { name: "manual", exact: true }).click();
  await page.getByRole("button", { name: "Toggle Searchbar" }).click();
  await page.getByRole("searchbox").pressSequentially("Sprague");
  await expect(page.getByRole("link", { name: /Tutorial.*Sprague/ }).first()).toBeVisible();
});

for (const name of PAGES.filter((name) => readFileSync(join(PROJECT, `docs/${name}.md`), "utf8").includes("```game"))) {
  test(`the examples of ${name} run in the playground`, async ({ page }) => {
    await page.goto(`/manual/${name}.html`);
    await expect(page.locator("code.language-game .hljs-keyword").first()).toBeVisible();
    const examples = await page.locator("a.open-in-playground").evaluateAll((links: HTMLAnchorElement[]) =>
      links.map((link) => ({
        href: link.href,
        fails: link.nextElementSibling?.querySelector(".language-error") != null,
        // The next link runs this program too.
        isContinued: links[links.indexOf(link) + 1]?.previousElementSibling?.querySelector(".continued") != null,
      })),
    );
    expect(examples.length).toBeGreaterThan(0);
    for (const { href, fails } of examples.filter(({ isContinued }) => !isContinued)) {
      await page.goto("about:blank");
      await page.goto(href);
      await finished(page);
      expect((await page.locator(".status").innerText()).includes("Done"), href).toBe(!fails);
    }
  });
}
