/** Highlighting. */

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import type { StringStream } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";

import { repository } from "../../../../grammar/gamelang.tmLanguage.json";
import { WORDS } from "./words";

const NUMBER = new RegExp(repository.number.match);
const TYPE = new RegExp(repository.type.match);

export const KEYWORDS = [...WORDS.keys()];
export const NAME = /[\p{XID_Start}_]\p{XID_Continue}*/u;

interface State {
  isInLongString: boolean;
}

function token(stream: StringStream, state: State): string | null {
  if (state.isInLongString || stream.match('"""')) {
    state.isInLongString = !stream.match(/^.*?"""/);
    if (state.isInLongString) stream.skipToEnd();
    return "string";
  }
  if (stream.match(/^#.*/)) return "comment";
  if (stream.match(/^"(\\.|[^"\\])*"?/)) return "string";
  if (stream.match(NAME)) {
    const word = stream.current();
    if (stream.peek() === "(" && !(WORDS.has(word) && word !== "all")) return "labelName";
    return WORDS.get(word) ?? (TYPE.test(word) ? "typeName" : null);
  }
  if (stream.match(NUMBER)) return "number";
  if (stream.match(/^(->|→)/)) return "keyword";
  stream.next();
  return null;
}

const style = HighlightStyle.define([
  { tag: tags.comment, class: "token-comment" },
  { tag: tags.string, class: "token-string" },
  { tag: [tags.number, tags.bool], class: "token-number" },
  { tag: tags.keyword, class: "token-keyword" },
  { tag: tags.macroName, class: "token-command" },
  { tag: [tags.labelName, tags.typeName], class: "token-call" },
]);

export const gamelang: Extension = [
  StreamLanguage.define<State>({
    startState: () => ({ isInLongString: false }),
    token,
    // A brace is not closed for the user, who would type it again at the end of the rules.
    languageData: { commentTokens: { line: "#" }, closeBrackets: { brackets: ["(", "["] } },
  }),
  syntaxHighlighting(style),
];
