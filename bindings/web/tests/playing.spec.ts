import { expect } from "@playwright/test";
import type { Page } from "@playwright/test";

import { TAKE, button, run, show, test } from "./page";

const verdict = (page: Page) => page.locator(".verdict:visible");
const idle = (page: Page) => page.locator(":is(.play, .lights .stage)[aria-busy=false]:visible").waitFor();

async function followHints(page: Page) {
  await expect(verdict(page)).toContainText("Your move");
  while ((await verdict(page).innerText()).includes("Your move")) {
    await button(page, "Hint").click();
    await page.locator(".hinted").click();
    await expect(page.locator(".hinted")).toHaveCount(0);
    await idle(page);
  }
}

for (const [rules, start, end] of [
  [TAKE, "G(5) + G(4)", "You win!"],
  [TAKE, "G(7)", "The machine wins."],
  [TAKE, "misere(G(7))", "You win!"],
  ["game S(n) { move if n == 3 -> win  move if n > 0 -> S(n - 1) }", "S(5)", "You win!"],
  ["game D(n) { move if n > 0 -> draw }", "D(1)", "The game is a draw."],
  ["game C(b: board) { move for c in b -> sum(C(p) for p in pieces(b - [c])) }", "C(board(1, 3))", "You win!"],
] as const) {
  test(`hints from ${start} lead to: ${end}`, async ({ page }) => {
    await run(page, `${rules} solve ${start}`);
    await button(page.locator(".results"), "Play").click();
    await followHints(page);
    await expect(verdict(page)).toContainText(end);
  });
}

test("a huge heap is played by typing, and a move can be taken back", async ({ page }) => {
  await run(page, "position start = Nim(10 ** 18) + Nim(5)");
  await show(page, "Play");
  await page.getByLabel("Type a move").fill("take 999999999999999991 in 1");
  await page.keyboard.press("Enter");
  await expect(page.locator(".position")).toHaveText("Nim(5) + Nim(5)");
  await button(page, "Undo").click();
  await expect(page.locator(".position")).toHaveText("Nim(1000000000000000000) + Nim(5)");
});

test("the machine can start, can be stopped, and can be left out", async ({ page }) => {
  await run(
    page,
    `${TAKE}game Slow(n) { move if n > 0 -> Slow(0)  move if n > 1 -> Up([0]) }
    game Up(xs: [int]) { move if count(is_prime(k) for k in 1..10 ** 5) > 0 -> Up([xs[0] + 1]) }`,
  );
  await show(page, "Play");
  await page.getByLabel("Who moves").selectOption("machine first");
  await expect(verdict(page)).toContainText("The machine played");
  await page.getByRole("textbox", { name: "Position" }).fill("Slow(2) + G(1)");
  await button(page, "New game").click();
  await button(page.locator(".play"), "Stop").click();
  await expect(button(page, "Let it think again")).toBeVisible();
  await page.getByRole("textbox", { name: "Position" }).fill("G(8)");
  await page.getByLabel("Who moves").selectOption("alone");
  await followHints(page);
  await expect(verdict(page)).toHaveText("You have reached the end, in 2 moves.");
});

test("a board is drawn, played with hints and solved, all by keyboard", async ({ page }) => {
  await page.goto("/");
  const press = (name: string) => button(page, name).press("Enter");
  await press("Lights Out");
  await page.getByLabel("Rows", { exact: true }).fill("3");
  await page.getByLabel("Columns").fill("3");
  await page.keyboard.press("Enter");
  await expect(page.locator("button.light")).toHaveCount(9);
  await press("Draw");
  await press("All off");
  await button(page, /^Row 0, column 0/).focus();
  for (const key of ["ArrowDown", "ArrowRight", "Space"]) await page.keyboard.press(key);
  await expect(button(page, /: on$/)).toHaveAccessibleName("Row 1, column 1: on");
  await press("All on");
  await press("Undo");
  await expect(button(page, /: on$/)).toHaveCount(1);
  await press("Press");
  await press("Hint");
  await expect(verdict(page)).toContainText("A shortest solution has 5 presses");
  await button(page, /1 press to make/).press("Space");
  await press("Solve");
  for (let left = 4; left > 0; left--) {
    await expect(button(page, /to make/)).toHaveCount(left);
    await button(page, /to make/)
      .first()
      .press("Space");
  }
  await expect(verdict(page)).toHaveText("Solved in 5 presses!");
  await page.reload();
  await show(page, "Lights Out");
  await expect(button(page, /: on$/)).toHaveAccessibleName("Row 1, column 1: on");
});

test("a pasted board may have no solution, or be no board", async ({ page }) => {
  await page.goto("/");
  await show(page, "Lights Out");
  await page.getByLabel("Rows of 0 and 1").fill("10");
  await button(page, "Read it").click();
  await button(page, "Solve").click();
  await expect(verdict(page)).toContainText("no solution");
  await page.getByLabel("Rows of 0 and 1").fill("101\n01");
  await button(page, "Read it").click();
  await expect(page.getByRole("alert")).toContainText("Help:");
  await expect(page.locator("button.light")).toHaveCount(2);
});

test("a program's puzzle on a graph is played by its buttons", async ({ page }) => {
  await run(page, "play lights(cycle(3), states = 3)");
  await button(page.locator(".results"), "Play").click();
  const first = button(page.getByRole("group", { name: "Buttons" }), "0");
  await first.click();
  await first.click();
  await expect(verdict(page)).toHaveText("Solved in 2 presses!");
});
