import { expect } from "@playwright/test";
import type { Page } from "@playwright/test";

import { ENDLESS, TAKE, button, downloaded, finished, link, run, show, test } from "./page";

test("it opens on split-Nim, solved, with every digit of a large value", async ({ page }) => {
  await page.goto("/");
  await finished(page);
  await expect(page.locator("[data-command=solve]")).toContainText([
    "Grundy value 9 = 4 xor 5 xor 8",
    "Grundy value 999999997852516351 = 999999999999999999 xor 2147483648",
  ]);
  await expect(page.locator("[data-command=table] td")).toHaveText(["0", "1", "2", "4", "3"]);
  await expect(page.locator("[data-command=pattern]")).toContainText("Proved Law: arithmetic period 4");
  await expect(page.locator(".token-command").first()).toHaveText("solve");
});

test("a law that is only observed is not called proved", async ({ page }) => {
  await run(page, "pattern n % 2 + n / 1000 for n in 0..100");
  await expect(page.locator(".law .badge")).toHaveText(["Only observed"]);
});

test("names are completed, and mistakes are underlined where they are", async ({ page }) => {
  await run(page, TAKE);
  await page.getByRole("textbox", { name: "Program" }).click();
  await page.keyboard.press("Control+End");
  await page.keyboard.type('print "😀", grun');
  await page.getByRole("listbox").getByRole("option", { name: "grundy" }).click();
  await page.keyboard.type("(G(heap))");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("heap");
  await run(page, "print 1\nprint 7 / (2 - 2)");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("7 / (2 - 2)");
  await expect(page.getByRole("alert")).toContainText("division by zero");
  await expect(page.locator("[data-command=print] pre")).toHaveText("1");
});

test("a program that is typed key by key comes out as it was typed", async ({ page }) => {
  await run(page, "print 0");
  await page.getByRole("textbox", { name: "Program" }).fill("");
  await page.keyboard.type("game T(n) {\nmove eat");
  await page.getByRole("listbox").waitFor();
  // The list ignores keys for a moment after it opens.
  await page.waitForTimeout(200);
  await page.keyboard.type("\nfor k in [1, 2] if k <= n -> T(n - k)\n}");
  await expect(page.locator(".cm-line")).toHaveText([
    "game T(n) {",
    "move eat",
    "for k in [1, 2] if k <= n -> T(n - k)",
    "}",
  ]);
});

test("pictures are drawn, and results are downloaded in their formats", async ({ page }) => {
  await run(page, `${TAKE}dag G(5)\ntable G(n) for n in 0..999\ntable G(n) for n in 0..1 to "g.md"`);
  expect(await page.locator(".picture").evaluate((image: HTMLImageElement) => image.naturalWidth)).toBeGreaterThan(99);
  expect((await downloaded(button(page, "Download dag.png"))).subarray(1, 4).toString()).toBe("PNG");
  expect(String(await downloaded(button(page, "Download dag.dot")))).toContain("digraph");
  await expect(page.locator("[data-command=table]")).toContainText("the first 300 of 1000 rows");
  expect(String(await downloaded(button(page, "Download table.csv")))).toMatch(/^n,G\(n\)\n0,0\n.*\n999,3\n$/s);
  expect(String(await downloaded(button(page, "Download g.md")))).toContain("| G(n) |");
});

test("a runaway program shows progress, stops, and loses nothing", async ({ page }) => {
  await page.goto(link(`${TAKE}table G(n) for n in 0..5\n${ENDLESS}`));
  await expect(page.locator(".reach")).toContainText("positions");
  await expect(page.locator(".advice")).toContainText("install the command");
  await button(page, "Stop").click();
  await expect(page.locator(".status")).toContainText("Stopped");
  expect(String(await downloaded(button(page, "Download table.csv")))).toContain("5,3");
  // This is what a tab that has crashed in a run leaves behind.
  await page.addInitScript(() => sessionStorage.setItem("gamelang.running", "true"));
  await page.reload();
  await expect(page.locator(".status")).toContainText("waits for you");
  await expect(page.locator(".cm-content")).toContainText("is_prime");
});

for (const [program, words] of [
  ["print len([repeat(n, 10 ** 6) for n in 0..10 ** 6])", "out of memory"],
  ["print len(repeat(0, 2 ** 32 + 1))", "out of memory"],
  ["fn f(n) = 1 + f(n + 1) print f(0)", "more than 20000 levels"],
  ["print n for n in 0..10 ** 12", "no room for more results"],
  ["table n for n in 0..1 solve Nim(n) for n in 0..10 ** 6", "no room for more results"],
] as const) {
  test(`${program} meets a limit, and the next program runs`, async ({ page }) => {
    await run(page, program);
    await expect(page.getByRole("alert")).toContainText(words);
    await expect(page.locator(".cm-content")).toHaveText(program);
    await page.getByRole("combobox").selectOption("nim");
    await expect(page.locator(".status")).toContainText("Done");
  });
}

test("recursion and play go far deeper than one of the browser's stacks", async ({ page }) => {
  const ways = "fn ways(n) = if n < 2 then 1 else sum(ways(n - k) for k in 1..2) % 1000 print ways(19000)";
  const walk = "game W(xs: [int]) { move if xs[0] > 0 -> W([xs[0] - 1]) } print grundy(W([50001]))";
  await run(page, `${ways} ${walk}`);
  await expect(page.locator("[data-command=print] pre")).toHaveText("501\n1\n");
});

test("what was typed survives a reload, an example and a link, and a link carries it", async ({ page, browser }) => {
  await page.goto("/");
  const [editor, chooser] = [page.getByRole("textbox", { name: "Program" }), page.getByRole("combobox")];
  await editor.fill('# mine é\nprint sum(ints(read("-")))');
  await page.getByLabel("Input, for").fill("20 22");
  await page.reload();
  await expect(page.locator("[data-command=print] pre")).toHaveText("42");
  await button(page, "Share").click();
  const shared = await page.locator(".shared input").inputValue();
  await chooser.selectOption("kayles");
  await page.goto(link("print 5"));
  await expect(editor).toHaveText("print 5");
  await chooser.selectOption({ label: "Yours: mine é" });
  await expect(editor).toContainText("# mine é");

  const other = await browser.newPage();
  await other.goto(shared);
  await expect(other.locator("[data-command=print] pre")).toHaveText("42");
  await other.goto(shared.slice(0, -9));
  await expect(other.getByRole("alert")).toContainText("damaged");
  await other.close();
});

test("a link of the first release opens, and an unknown example is named", async ({ page }) => {
  await page.goto("/#code=N4IgDgTg9g5hCGBbEAucECWA7ALgAgB0QBLogGjwGcBXRACmx0rogFN4ATOogWiIEpBIMiGxhqOVCABMABjzTpIAL5A");
  await expect(page.locator("[data-command=print] pre")).toHaveText("é 42");
  await page.goto("/#example=nym");
  await expect(page.getByRole("alert")).toContainText("no example “nym”");
});

test("a draft is carried on, and is lost neither to another tab nor to clearing the editor", async ({
  page,
  context,
}) => {
  const write = (tab: Page, program: string) => tab.getByRole("textbox", { name: "Program" }).fill(program);
  await page.goto("/");
  await write(page, "print 1");
  await page.getByRole("combobox").selectOption("nim");
  await page.getByRole("combobox").selectOption({ label: "Yours: print 1" });
  await expect(page.locator(".cm-content")).toHaveText("print 1");
  const other = await context.newPage();
  await other.goto("/");
  await write(other, "print 2");
  await write(page, "print 3");
  await expect(page.locator("optgroup[label='Your programs'] option")).toHaveText(["Yours: print 3", "Yours: print 2"]);
  for (const program of ["print 3 + 1000", "", "solve Nim(4)"]) await write(page, program);
  await expect(page.locator("optgroup[label='Your programs'] option")).toHaveText([/Nim/, /1000/, /print 2/]);
});

test("a user's text stays text", async ({ page }) => {
  const text = "</text><img src=x onerror=alert(1)><script>alert(2)</script>";
  const program = `# ${text}
    game S(s: str) { move for x in [s] if s != "" -> S("") show -> s }
    position start = S("${text}")
    print "${text}"
    table "${text}" = "${text}" for n in 0..0
    solve start
    dag start
    assert "${text}" == ""`;
  await run(page, program);
  for (const command of ["print", "table", "solve"]) {
    await expect(page.locator(`[data-command=${command}]`)).toContainText(text);
  }
  await show(page, "Play");
  await expect(page.locator(".choice")).toContainText(text);
  await expect(page.locator("main :is(script, img[src=x])")).toHaveCount(0);
});

test("a solution is drawn as its `show` rule says", async ({ page }) => {
  await run(page, "game Row(n) { move for k in 1..min(n, 2) -> Row(n - k) show -> board(1, n) }\nsolve Row(5)");
  await expect(page.getByRole("img", { name: "The position" })).toBeVisible();
  await expect(page.getByRole("img", { name: "Row(3)" })).toBeVisible();
  await run(page, `${TAKE}solve G(5)`);
  await expect(page.locator(".results .picture")).toHaveCount(0);
});
