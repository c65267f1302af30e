import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

import { expect, test } from "@playwright/test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

import { PROJECT } from "./page";

test("the TextMate grammar colours a program in the engine that editors use", async () => {
  await oniguruma.loadWASM(readFileSync(createRequire(import.meta.url).resolve("vscode-oniguruma/release/onig.wasm")));
  const path = join(PROJECT, "grammar/gamelang.tmLanguage.json");
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => textmate.parseRawGrammar(readFileSync(path, "utf8"), path),
  });
  const grammar = await registry.loadGrammar("source.gamelang");
  const line = 'game G(b: board) { move if all(x2 ≤ 0x1f) -> "a#\\"" } prove endless for all n # let';
  const coloured = grammar
    ?.tokenizeLine(line, textmate.INITIAL)
    .tokens.filter(({ scopes }) => scopes.length > 1)
    .map(({ startIndex, endIndex, scopes }) => `${line.slice(startIndex, endIndex)} ${scopes.at(-1)?.split(".")[0]}`);
  expect(coloured?.join(", ")).toBe(
    "game storage, G entity, board support, move keyword, if keyword, all support, ≤ keyword, 0x1f constant, " +
      '-> keyword, " string, a# string, \\" constant, " string, prove keyword, for keyword, all keyword, # let comment',
  );
});
