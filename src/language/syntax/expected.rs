//! Turns a failed parse into an error message. pest says where it stopped and which rules it tried; the text around
//! that place says what the user most likely meant.

use pest::Parser;
use pest::error::{Error, ErrorVariant, InputLocation};

use super::ast::Verb;
use super::habits::{scan, word_length};
use super::{Grammar, Rule};
use crate::base::{Problem, SourceId, Span, clip, closest};

const MAX_PROBLEMS: usize = 5;
const DECLARATION_WORDS: [&str; 6] = ["let", "fn", "game", "position", "import", "loopy"];
const RESERVED: [&str; 15] =
    ["and", "or", "not", "xor", "in", "for", "if", "then", "else", "let", "fn", "game", "move", "true", "false"];

fn statement_words() -> impl Iterator<Item = &'static str> {
    DECLARATION_WORDS.into_iter().chain(Verb::WORDS.map(|(word, _)| word))
}

/// Every word with a meaning in the grammar, each once.
pub fn keywords() -> impl Iterator<Item = &'static str> {
    itertools::Itertools::unique(
        statement_words().chain(RESERVED).chain(["end", "reduce", "show", "exact", "by", "to"]),
    )
}

/// Describes `error`, then parses again from the next unindented statement, to find independent mistakes too.
pub(super) fn describe_all(rule: Rule, source: SourceId, text: &str, mut error: Error<Rule>) -> Vec<Problem> {
    let (mut problems, mut base) = (Vec::new(), 0);
    loop {
        let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
        let at = base + offset;
        problems.push(match &error.variant {
            ErrorVariant::ParsingError { positives, .. } => Failure { source, text, base, at, tried: positives }.word(),
            ErrorVariant::CustomError { .. } => Problem::limit("this expression is nested too deep")
                .at(Span::new(source, at, at))
                .help("name the inner part with `let`"),
        });
        let starts_statement = |&start: &usize| {
            let word = &text[start..start + word_length(&text[start..])];
            statement_words().any(|known| known == word)
        };
        let next = text[at..].match_indices('\n').map(|(line_end, _)| at + line_end + 1).find(starts_statement);
        match next.filter(|_| problems.len() < MAX_PROBLEMS).map(|next| (next, Grammar::parse(rule, &text[next..]))) {
            Some((next, Err(later))) => (base, error) = (next, later),
            _ => return problems,
        }
    }
}

struct Failure<'a> {
    source: SourceId,
    text: &'a str,
    /// Where this attempt at parsing began.
    base: usize,
    at: usize,
    tried: &'a [Rule],
}

impl Failure<'_> {
    fn wanted(&self, rule: Rule) -> bool {
        self.tried.contains(&rule)
    }

    /// The token at which parsing stopped; empty at the end of the text.
    fn found(&self) -> &str {
        let rest = &self.text[self.at..];
        let length = match word_length(rest) {
            0 if rest.starts_with("->") || rest.starts_with("==") => 2,
            0 => rest.chars().next().map_or(0, char::len_utf8),
            length => length,
        };
        &rest[..length]
    }

    /// The last token before the failure, skipping lines that are only comments.
    fn previous(&self) -> (&str, Span) {
        let mut before = self.text[..self.at].trim_end();
        while let Some((earlier, _)) = before.rsplit_once('\n').filter(|(_, line)| line.trim_start().starts_with('#')) {
            before = earlier.trim_end();
        }
        let start = match before.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len() {
            start if start == before.len() => before.char_indices().next_back().map_or(0, |(start, _)| start),
            start => start,
        };
        (&before[start..], Span::new(self.source, start, before.len()))
    }

    fn word(&self) -> Problem {
        let found = self.found();
        let place =
            if found.is_empty() { self.previous().1 } else { Span::new(self.source, self.at, self.at + found.len()) };
        if let Some((message, help)) = self.habit(found) {
            return Problem::mistake(message).at(place).help(help);
        }
        if let Some(problem) = self.misspelt_keyword(found, place) {
            return problem;
        }
        let shown = if found.is_empty() { "the end".to_owned() } else { format!("`{}`", clip(found, 40)) };
        let (expected, help) = self.expectation();
        let problem = Problem::mistake(format!("expected {expected}, but found {shown}")).at(place).help(help);
        let open = scan(self.source, &self.text[self.base..self.at]).open;
        match open.last().filter(|_| ["`)`", "`]`", "`}`"].contains(&expected)) {
            Some(&offset) => {
                problem.label(Span::new(self.source, self.base + offset, self.base + offset + 1), "opened here")
            }
            None => problem,
        }
    }

    fn habit(&self, found: &str) -> Option<(String, &'static str)> {
        let after_operand = self.wanted(Rule::infix);
        let in_rules = self.wanted(Rule::kw_move) || self.wanted(Rule::move_rule);
        let (message, help) = match found {
            "=" if after_operand => ("`=` does not compare", "write `==`"),
            "==" if self.wanted(Rule::equals) => ("`==` does not define", "write `=`"),
            "if" | "for" if after_operand && in_rules => {
                ("a clause stands after `->`", "put it before the arrow: `move if n > 0 -> G(n - 1)`")
            }
            "if" if after_operand && (self.wanted(Rule::close_bracket) || self.wanted(Rule::close_paren)) => {
                ("`if` follows its value", "write `if condition then a else b`; in a comprehension, `for` comes first")
            }
            "else" if after_operand && !self.wanted(Rule::kw_then) => {
                ("this `else` has no `if … then`", "write `if condition then a else b`")
            }
            "for" | "if" if self.previous().0 == "\"" && self.wanted(Rule::EOI) => (
                "a clause stands after the file's name",
                "`to \"file\"` comes last, as in `table f(n) for n in 0..9 to \"f.csv\"`",
            ),
            _ if (self.wanted(Rule::kw_then) || ["if", "for"].contains(&found)) && self.follows_let_in_command() => {
                ("a command's cases have no `let`", "write `for name in [value]` in its place")
            }
            "mod" if after_operand => ("`mod` is not an operator here", "write `%`"),
            "." if after_operand => ("there are no methods or fields", "write `len(xs)`, or `t[0]` for a tuple's part"),
            ":" if after_operand && self.wanted(Rule::close_bracket) => {
                ("`:` does not slice", "write `xs[a..<b]`, or `xs[a..b]` to include `b`")
            }
            "," if self.wanted(Rule::kw_in) => {
                ("a pattern of several names needs parentheses", "write `for (a, b) in`")
            }
            ")" if self.previous().0 == "(" && self.wanted(Rule::expression) => {
                ("there is nothing in these parentheses", "give a value, as in `print \"\"` for an empty line")
            }
            "for" if self.text[..self.at].trim_end().ends_with("..") => (
                "this range has no end",
                "give it one, as in `0..100`; only `prove` takes every natural, with `for all n`",
            ),
            _ if RESERVED.contains(&found) && self.wanted(Rule::name) && !self.wanted(Rule::arrow) => {
                return Some((format!("`{found}` is a reserved word"), "choose another name"));
            }
            _ => return None,
        };
        Some((message.to_owned(), help))
    }

    /// Whether the error follows a `let` in a command's cases, which the grammar takes for the start of a statement.
    fn follows_let_in_command(&self) -> bool {
        let line = self.text[..self.previous().1.end as usize].rsplit('\n').next().unwrap_or("");
        let is_command = Verb::WORDS.iter().any(|(word, _)| *word == &line[..word_length(line)]);
        is_command
            && line.rsplit_once(" let ").is_some_and(|(cases, rest)| cases.contains(" for ") && !rest.contains(';'))
    }

    fn misspelt_keyword(&self, found: &str, place: Span) -> Option<Problem> {
        let (kind, guess) = if self.wanted(Rule::kw_move) || self.wanted(Rule::move_rule) {
            ("rule", closest(found, ["move", "end", "reduce", "show"]))
        } else if self.wanted(Rule::EOI) || self.wanted(Rule::verb) {
            let borrowed = match found {
                "def" | "func" | "function" | "fun" => Some("fn"),
                "var" | "const" | "int" | "val" | "auto" => Some("let"),
                _ => None,
            };
            ("statement", borrowed.or_else(|| closest(found, statement_words())))
        } else {
            return None;
        };
        let guess = guess.filter(|&guess| guess != found)?;
        Some(
            Problem::mistake(format!("no {kind} starts with `{found}`"))
                .at(place)
                .help(format!("did you mean `{guess}`?")),
        )
    }

    fn expectation(&self) -> (&'static str, &'static str) {
        const CONDITIONAL: &str = "a conditional is `if condition then a else b`";
        const RULES: &str = "a game holds `move`, `end if`, `reduce` and `show` rules, and ends with `}`";
        const STATEMENTS: &str =
            "a statement starts with `game`, `fn`, `let`, `position`, `print`, `solve`, `table`, …";
        const VALUE: &str = "write a number, a name, a call, or something in brackets";
        let by_priority = [
            (Rule::kw_then, "`then`", CONDITIONAL),
            (Rule::kw_else, "`else`", CONDITIONAL),
            (Rule::kw_in, "`in`", "a loop is `for name in collection`"),
            (Rule::semicolon, "`;`", "inside an expression, write `let name = value; body`"),
            (Rule::expression, "an expression", VALUE),
            (Rule::prefix, "an expression", VALUE),
            (Rule::close_paren, "`)`", "close the bracket, or put the missing `,` or operator here"),
            (Rule::close_bracket, "`]`", "close the bracket, or put the missing `,` or operator here"),
            (Rule::equals, "`=`", "write `let name = value`, or `fn name(n) = value`"),
            (Rule::arrow, "`->`", "a move is `move label for k in 1..n if condition -> position`"),
            (Rule::kw_move, "a rule or `}`", RULES),
            (Rule::close_brace, "`}`", "close the bracket, or put the missing `,` or operator here"),
            (Rule::open_paren, "`(`", "the parameters follow the name, as in `game Heap(n)`"),
            (Rule::open_brace, "`{`", RULES),
            (Rule::EOI, "a statement", STATEMENTS),
            (Rule::argument, "an expression", VALUE),
            (Rule::pattern, "a name or a pattern", "write a name, or names in brackets, as in `(a, b)`"),
            (Rule::string, "a file name in quotes", "write it as in `\"rules.game\"`"),
            (Rule::kw_if, "`if`", "write `end if condition`"),
            (Rule::kw_game, "`game`", "write `loopy game Name(n) { … }`"),
            (Rule::name, "a name", "a name starts with a letter"),
            (Rule::type_name, "a type", "types look like `int`, `str`, `[int]`, `{int}` and `(int, bool)`"),
        ];
        let first = by_priority.into_iter().find(|(rule, ..)| self.wanted(*rule));
        first.map_or(("a statement", STATEMENTS), |(_, expected, help)| (expected, help))
    }
}
