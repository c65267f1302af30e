//! The help texts, and the page of built-ins, all from the tables that the checker reads.

use itertools::Itertools;

use crate::language::builtins::{self, Builtin, Overload, TOPICS, games::GAMES};

pub const INTRODUCTION: &str = "Type definitions, commands or expressions. A bare position or puzzle is solved.

  game Heap(n) { move take for k in 1..min(n, 3) -> Heap(n - k) }
  Heap(10) + Nim(2)
  table Heap(n) for n in 0..12
  play Heap(21)

Defining a name again updates all that uses it. Tab completes, and Ctrl-C stops a computation.";

const KEYWORDS: [(&str, &str, &str); 32] = [
    ("game", "game Name(n, xs: [int]) { rules }", "a game; its rules are `move`, `end if`, `reduce` and `show`"),
    ("loopy", "loopy game Name(n) { rules }", "a game whose play may go round in a cycle, which is a draw"),
    ("move", "move label for k in 1..n if condition -> position", "one move for each way through the clauses"),
    ("end", "end if condition", "then the position has no move"),
    (
        "reduce",
        "reduce [exact] clauses -> position",
        "a cheaper position with the same value, or with `exact` the same game tree",
    ),
    (
        "show",
        "show -> value",
        "a string, board, graph, lights or pebbles that stands for the position in `play`, `solve` and pictures",
    ),
    ("let", "let name = value", "a constant; `--set name=…` replaces its right side"),
    ("position", "position name = P", "a `let` that `run`, `play` and `dag` pick up by themselves"),
    ("fn", "fn name(n, xs: [int]) = value", "a function; a parameter without a type is an int"),
    ("import", "import \"rules.game\"", "the declarations of another file"),
    ("for", "for pattern in collection", "a clause of a move, a comprehension or a command; `a..b` includes b"),
    ("by", "a..b by step", "a range in steps, which may be negative"),
    ("if", "if condition", "a clause that keeps only some cases; with `then` and `else`, a choice of two values"),
    ("then", "if condition then a else b", "a if the condition holds, and otherwise b"),
    ("else", "if condition then a else b", "a if the condition holds, and otherwise b"),
    ("and", "a and b", "whether both are true; b is worked out only if a is true"),
    ("or", "a or b", "whether one is true; b is worked out only if a is false"),
    ("not", "not a", "the opposite of a bool; `x not in xs` is the opposite of `x in xs`"),
    ("true", "true", "one of the two bools"),
    ("false", "false", "one of the two bools"),
    ("exact", "reduce exact -> position", "promises the same game tree, so that misère and loopy play can use it too"),
    ("to", "table … to \"file.csv\"", "writes the result of `table`, `plot`, `dag`, `pattern` or `prove` to a file"),
    ("print", "print a, b", "the values on one line"),
    ("solve", "solve P", "the winner, the value and the winning moves; for lights, the fewest presses"),
    ("explain", "explain P", "every option with its value, and how the result follows"),
    ("table", "table a, name = b for n in … [to \"file.csv\"]", "one row a case; a position shows its value"),
    ("assert", "assert condition for n in …", "stops at the first case that fails"),
    ("pattern", "pattern P for n in … [to \"law.cpp\"]", "looks for a law in the values, and tries to prove it"),
    (
        "prove",
        "prove condition for all n [to \"proof.txt\"]",
        "a proof for all naturals, or the smallest counter-example",
    ),
    (
        "plot",
        "plot P for n in … [to \"file.svg\"]",
        "a scatter of one variable, a heat map of two, or a sheet of boards, graphs, lights or pebbles",
    ),
    ("dag", "dag P [to \"file.svg\"]", "the graph of moves"),
    ("play", "play P", "a game against the perfect player; for lights, the puzzle with hints"),
];

/// The type `position` is among the keywords.
const TYPES: [(&str, &str, &str); 8] = [
    ("int", "n: int", "the type of whole numbers of 64 bits; as a game's parameter, it may go below 0"),
    ("bool", "b: bool", "the type of `true` and `false`"),
    ("str", "s: str", "the type of strings"),
    ("board", "b: board", "the type of sets of cells in a rectangle"),
    ("graph", "g: graph", "the type of graphs, directed or not"),
    ("lights", "l: lights", "the type of Lights Out puzzles"),
    ("pebbles", "p: pebbles", "the type of Drop-or-Hop boards"),
    ("quotient", "q: quotient", "the type of what `misere_quotient` gives"),
];

/// One use of a keyword or of a built-in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HelpEntry {
    /// The keyword, or the name of the built-in.
    pub name: &'static str,
    /// How it is written, such as `isqrt(n: int) -> int`.
    pub form: &'static str,
    /// What it does, in a line.
    pub help: &'static str,
}

impl HelpEntry {
    fn of(overload: &'static Overload) -> Self {
        Self { name: overload.signature.name, form: overload.builtin.signature, help: overload.builtin.help }
    }
}

fn entry((name, form, help): (&'static str, &'static str, &'static str)) -> HelpEntry {
    HelpEntry { name, form, help }
}

fn keywords_and_games() -> impl Iterator<Item = HelpEntry> {
    let games = GAMES.iter().map(|game| (game.name, game.signature, game.help));
    KEYWORDS.into_iter().chain(games).map(entry)
}

/// The arguments of a built-in that have a whole word for a name, such as `modulus`, and not one such as `xs`.
fn argument_words(overload: &Overload) -> impl Iterator<Item = &'static str> {
    overload.signature.parameters.iter().map(|parameter| parameter.name).filter(|name| name.len() > 2)
}

/// The names of the types and of the built-ins' arguments.
pub fn type_and_argument_names() -> impl Iterator<Item = &'static str> {
    let arguments = builtins::named().flat_map(argument_words);
    TYPES.into_iter().map(|(name, ..)| name).chain(arguments)
}

/// Every use of a keyword, a built-in game, a built-in function or a type, for an editor's completion and help.
pub fn help_entries() -> impl Iterator<Item = HelpEntry> {
    keywords_and_games().chain(builtins::named().map(HelpEntry::of)).chain(TYPES.map(entry))
}

/// What there is to say about a name or an operator: each use, with a line of help. For the name of an argument,
/// those are the built-ins that take it.
pub fn entries(name: &str) -> impl Iterator<Item = String> {
    let functions = builtins::overloads(name).iter().map(HelpEntry::of);
    let words = keywords_and_games().chain(TYPES.map(entry)).filter(|entry| entry.name == name);
    let mut found = words.chain(functions).collect_vec();
    if found.is_empty() {
        found.extend(builtins::named().filter(|own| argument_words(own).any(|word| word == name)).map(HelpEntry::of));
    }
    found.into_iter().map(|HelpEntry { form, help, .. }| format!("{form}\n    {help}"))
}

fn is_operator(builtin: &Builtin) -> bool {
    builtins::signature::Signature::parse(builtin.signature).is_operator()
}

/// The names of all built-ins, by topic.
pub fn index() -> String {
    let line = |topic: &str, names: Vec<&str>| {
        format!("{topic}:\n{}", names.chunks(8).map(|names| format!("  {}", names.join(" "))).join("\n"))
    };
    let names = |builtins: &[Builtin]| {
        builtins
            .iter()
            .filter(|b| !is_operator(b))
            .filter_map(|b| b.signature.split(['(', ' ']).next())
            .unique()
            .collect_vec()
    };
    let topics =
        TOPICS.iter().map(|(topic, builtins)| (*topic, names(builtins))).filter(|(_, names)| !names.is_empty());
    let fixed = [
        ("Keywords", KEYWORDS.map(|(name, ..)| name).to_vec()),
        ("Types", TYPES.map(|(name, ..)| name).to_vec()),
        ("Games", GAMES.iter().map(|game| game.name).collect()),
    ];
    fixed.into_iter().chain(topics).map(|(topic, names)| line(topic, names)).join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/builtins.md");
    const MARK: &str = "<!-- The rest is written by `UPDATE_DOCS=1 cargo test`, from src/language/builtins. -->\n";

    #[test]
    fn every_word_of_the_language_has_help() {
        let types = crate::language::value::Type::NAMED.map(|(name, _)| name);
        for word in crate::language::syntax::keywords().chain(types).chain(["modulus", "presses", "locked"]) {
            assert!(entries(word).next().is_some(), "`{word}` has no help");
        }
    }

    #[test]
    fn the_manual_lists_every_built_in() {
        let table = |topic: &str, rows: Vec<(&str, &str)>| {
            let rows = rows.iter().map(|(usage, help)| format!("| `{}` | {help} |\n", usage.replace('|', "\\|")));
            format!("\n## {topic}\n\n| Name | What it gives |\n| --- | --- |\n{}", rows.format(""))
        };
        let topics = TOPICS
            .iter()
            .map(|(topic, builtins)| table(topic, builtins.iter().map(|b| (b.signature, b.help)).collect()));
        let tables = table("Games", GAMES.iter().map(|game| (game.signature, game.help)).collect())
            + &topics.collect::<String>();
        let page = std::fs::read_to_string(PAGE).unwrap();
        let expected = format!("{}{MARK}{tables}", page.split(MARK).next().unwrap());
        if std::env::var_os("UPDATE_DOCS").is_some() {
            return std::fs::write(PAGE, expected).unwrap();
        }
        assert_eq!(page, expected);
    }
}
