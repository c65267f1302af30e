/** Completion, help under the pointer, and underlined errors. */

import { autocompletion, ifNotIn } from "@codemirror/autocomplete";
import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { linter } from "@codemirror/lint";
import type { Diagnostic } from "@codemirror/lint";
import { EditorState, StateEffect, StateField } from "@codemirror/state";
import type { Extension, Text } from "@codemirror/state";
import { hoverTooltip } from "@codemirror/view";
import type { EditorView, Tooltip } from "@codemirror/view";

import { LastingEngine, failureFrom } from "../engine/client";
import type { Failure, Place, HelpEntry } from "../engine/protocol";
import { KEYWORDS, NAME } from "./language";

/** What the engine calls a program that is not a file. */
export const PROGRAM_FILE = "program";

const checker = new LastingEngine();
let helpEntries: Promise<HelpEntry[]> | undefined;

/** Without an engine there is no help, and a run says why. */
function allHelpEntries(): Promise<HelpEntry[]> {
  return (helpEntries ??= checker.call("helpEntries").catch(() => []));
}

/** The engine counts a line's characters, and the editor their UTF-16 units. */
export function offsetOf(text: Text, line: number, column: number): number {
  const { from, text: content } = text.line(Math.min(line, text.lines));
  return from + [...content].slice(0, column - 1).join("").length;
}

function described(uses: HelpEntry[]): HTMLElement {
  const help = Object.assign(document.createElement("div"), { className: "usage" });
  for (const { form, help: meaning } of uses) {
    help.append(Object.assign(document.createElement("code"), { textContent: form }));
    help.append(Object.assign(document.createElement("p"), { textContent: meaning }));
  }
  return help;
}

async function complete(context: CompletionContext): Promise<CompletionResult | null> {
  const word = context.matchBefore(/[\p{XID_Continue}]+/u);
  if (word ? /^\d/.test(word.text) || (word.text.length < 2 && !context.explicit) : !context.explicit) return null;
  const from = word?.from ?? context.pos;
  const options = new Map<string, Completion>(KEYWORDS.map((label) => [label, { label, type: "keyword" }]));
  const known = await allHelpEntries();
  for (const { name } of known) {
    const info = (): HTMLElement => described(known.filter((entry) => entry.name === name));
    options.set(name, { label: name, type: options.get(name)?.type ?? "function", info });
  }
  const others = context.state.sliceDoc(0, from) + " " + context.state.sliceDoc(context.pos);
  for (const [label] of others.replace(/#.*|"(\\.|[^"\\\n])*"|\b\d\w*/g, " ").matchAll(new RegExp(NAME, "gu"))) {
    if (!options.has(label)) options.set(label, { label, type: "variable", boost: 1 });
  }
  return { from, options: [...options.values()], validFor: /^\p{XID_Continue}*$/u };
}

async function helpAt({ state }: EditorView, position: number): Promise<Tooltip | null> {
  const word = state.wordAt(position);
  if (!word || state.sliceDoc(state.doc.lineAt(position).from, position).includes("#")) return null;
  const uses = (await allHelpEntries()).filter((entry) => entry.name === state.sliceDoc(word.from, word.to));
  return uses.length > 0 ? { pos: word.from, end: word.to, create: () => ({ dom: described(uses) }) } : null;
}

export const setRunFailure = StateEffect.define<Failure | null>();

/** What stopped the last run, for as long as the text is the one that was run. */
const runFailure = StateField.define<Failure | null>({
  create: () => null,
  update: (old, { effects, docChanged }) =>
    effects.reduce((value, effect) => (effect.is(setRunFailure) ? effect.value : value), docChanged ? null : old),
});

function underlined(failure: Failure | null, text: Text): Diagnostic[] {
  return (failure?.diagnostics ?? []).flatMap(({ message, context, help, places }) => {
    const underline = (place: Place, index: number): Diagnostic => ({
      from: offsetOf(text, place.line, place.column),
      to: offsetOf(text, place.endLine, place.endColumn),
      severity: index === 0 ? "error" : "info",
      message: (index === 0 ? [message, place.label, context, help] : [place.label]).filter(Boolean).join("\n"),
    });
    return places.filter((place) => place.file === PROGRAM_FILE).map(underline);
  });
}

async function mistakes({ state }: EditorView): Promise<Diagnostic[]> {
  const failure = await checker.call("check", state.doc.toString()).then(() => state.field(runFailure), failureFrom);
  return underlined(failure, state.doc);
}

const completions = [{ autocomplete: ifNotIn(["comment", "string"], complete) }];

export const assistance: Extension = [
  EditorState.languageData.of(() => completions),
  // Enter must still end a line, so it takes a completion only once an arrow key has chosen one.
  autocompletion({ selectOnOpen: false }),
  hoverTooltip(helpAt),
  runFailure,
  linter(mistakes, {
    delay: 400,
    needsRefresh: ({ state, startState }) => state.field(runFailure) !== startState.field(runFailure),
  }),
];
