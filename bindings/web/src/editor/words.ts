/** The language's words. They come from the TextMate grammar, which a test holds to the parser's. */

import { repository } from "../../../../grammar/gamelang.tmLanguage.json";

const TOKENS = [
  [repository.boolean, "bool"],
  [repository.command, "macroName"],
  [repository.declaration, "keyword"],
  [repository.rule, "keyword"],
  [repository.control, "keyword"],
  [repository["word-operator"], "keyword"],
] as const;

/** Each word, with the kind of token that it is. */
export const WORDS = new Map<string, string>(
  TOKENS.flatMap(([{ match }, token]) => (match.match(/(?<=[(|])[a-z]+(?=[|)])/g) ?? []).map((word) => [word, token])),
);
