import { AxeBuilder } from "@axe-core/playwright";
import { expect } from "@playwright/test";

import { TAKE, button, run, show, test } from "./page";

const PROGRAM = `${TAKE}# A comment
solve G(5) + G(10 ** 18)
table G(a) + G(b) for a in 0..3 for b in 0..40
dag G(4)
prove loses(G(7 * n)) for all n
explain G(5)
solve lights(3, 3)
assert "a" == "b"`;

for (const colorScheme of ["light", "dark"] as const) {
  for (const width of [320, 1280]) {
    test(`each view is readable and fits, ${colorScheme} and ${width} wide`, async ({ page }) => {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 700 });
      await run(page, PROGRAM);
      for (const [view, content] of [
        ["Program", ".problem"],
        ["Play", ".choice"],
        ["Lights Out", "button.light"],
        ["Help", ".about"],
      ] as const) {
        await show(page, view);
        await page.locator(content).first().waitFor();
        const { violations } = await new AxeBuilder({ page }).withTags(["wcag2a", "wcag2aa"]).analyze();
        expect(violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))).toEqual([]);
        expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
      }
    });
  }
}

test("the keyboard runs a program and leaves the editor", async ({ page }) => {
  await page.goto("/");
  await page.getByRole("textbox", { name: "Program" }).fill("print 6 * 7");
  await page.keyboard.press("Control+Enter");
  await expect(page.locator("[data-command=print] pre")).toHaveText("42");
  await expect(page.locator(".cm-line")).toHaveCount(1);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Tab");
  await expect(button(page, "Download print.txt")).toBeFocused();
});

test("the choice of light or dark is kept", async ({ page }) => {
  await page.goto("/");
  await button(page, "Switch between light and dark").click();
  await page.reload();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(20, 23, 28)");
});
