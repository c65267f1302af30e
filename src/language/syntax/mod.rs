//! Text to syntax tree, with spans, and the messages for syntax errors.

pub mod ast;
mod expected;
mod expression;
mod habits;
mod operators;
mod statement;

use pest::Parser;
use pest::iterators::{Pair, Pairs};

use crate::base::{Problem, SourceId, Span};
use ast::{CommandSyntax, ExprSyntax, Name, Statement, Verb};
pub use expected::keywords;
use grammar::{Grammar, Rule};

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "../grammar/gamelang.pest"]
    pub struct Grammar;
}

pub const MAX_NESTING: usize = 256;
/// The greatest height of an expression's tree. The limit bounds the recursion in walking or dropping the tree.
pub const MAX_HEIGHT: u32 = 10_000;

/// Estimates the bytes needed to parse and check `text`. pest cannot be interrupted, so callers check this first.
pub fn memory_needed(text: &str) -> usize {
    const BYTES_PER_TOKEN: usize = 300;
    habits::scan(SourceId(0), text).tokens.saturating_mul(BYTES_PER_TOKEN)
}

pub fn parse_program(source: SourceId, text: &str) -> Result<Vec<Statement>, Vec<Problem>> {
    parse_statements(Rule::program, source, text)
}

/// Parses an entry for the REPL or `eval`: a series of statements of which the last may be a bare expression.
pub fn parse_entry(source: SourceId, text: &str) -> Result<Vec<Statement>, Vec<Problem>> {
    parse_statements(Rule::entry, source, text).or_else(|problems| {
        // `let a = 2; a * a` is an expression too, and so is a variable called `table`.
        parse_expression(source, text)
            .map(|subject| vec![Statement::Command(CommandSyntax::of(Verb::Show, subject))])
            .map_err(|_| problems)
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completeness {
    Complete,
    /// The entry does not parse yet, but more text could complete it.
    Unfinished,
    Wrong,
}

pub fn completeness(entry: &str) -> Completeness {
    let scan = habits::scan(SourceId(0), entry);
    if let Some(problem) = scan.problems.first() {
        return if problem.fault == Some(crate::base::Fault::UnclosedString) {
            Completeness::Unfinished
        } else {
            Completeness::Wrong
        };
    }
    let attempts = [Rule::entry, Rule::lone_expression].map(|rule| Grammar::parse(rule, entry).err());
    let is_at_end = |error: &pest::error::Error<Rule>| matches!(error.location, pest::error::InputLocation::Pos(at) if at == entry.len());
    if attempts.iter().any(Option::is_none) {
        Completeness::Complete
    } else if attempts.iter().flatten().any(is_at_end) {
        Completeness::Unfinished
    } else {
        Completeness::Wrong
    }
}

pub fn parse_expression(source: SourceId, text: &str) -> Result<ExprSyntax, Vec<Problem>> {
    let mut pairs = parse(Rule::lone_expression, source, text)?;
    Ok(Builder { source }.expression(pairs.next().expect("the grammar has one expression here"))?)
}

fn parse_statements(rule: Rule, source: SourceId, text: &str) -> Result<Vec<Statement>, Vec<Problem>> {
    let pairs = parse(rule, source, text)?.filter(|pair| pair.as_rule() != Rule::EOI);
    let (statements, problems): (_, Vec<Problem>) =
        itertools::Itertools::partition_result(pairs.map(|pair| Builder { source }.statement(pair)));
    if problems.is_empty() { Ok(statements) } else { Err(problems) }
}

fn parse(rule: Rule, source: SourceId, text: &str) -> Result<Pairs<'_, Rule>, Vec<Problem>> {
    let scan = habits::scan(source, text);
    if !scan.problems.is_empty() {
        return Err(scan.problems);
    }
    Grammar::parse(rule, text).map_err(|error| expected::describe_all(rule, source, text, error))
}

/// Turns pest's pairs into the syntax tree.
#[derive(Clone, Copy)]
struct Builder {
    source: SourceId,
}

impl Builder {
    fn span(self, pair: &Pair<Rule>) -> Span {
        // pest's span for a rule with an optional ending includes trailing blanks and comments, so it is trimmed.
        let mut last = pair.clone();
        while let Some(inner) = last.clone().into_inner().next_back() {
            last = inner;
        }
        Span::new(self.source, pair.as_span().start(), last.as_span().end())
    }

    fn name(self, pair: &Pair<Rule>) -> Name {
        Name { text: pair.as_str().into(), span: self.span(pair) }
    }
}

/// The children of a pair, without the tokens that are only named for the sake of error messages.
struct Children<'a>(std::iter::Peekable<std::vec::IntoIter<Pair<'a, Rule>>>);

impl<'a> Children<'a> {
    fn of(pair: Pair<'a, Rule>) -> Self {
        use Rule::*;
        let is_noise = |rule: Rule| {
            matches!(rule, kw_import | kw_let | kw_fn | kw_game | kw_end | kw_move | kw_reduce | kw_for | kw_all)
                || matches!(rule, kw_in | kw_if | kw_then | kw_else | kw_to | kw_show | arrow | equals | semicolon)
                || matches!(rule, open_paren | open_brace | close_paren | close_bracket | close_brace)
        };
        let pairs: Vec<_> = pair.into_inner().filter(|pair| !is_noise(pair.as_rule())).collect();
        Self(pairs.into_iter().peekable())
    }

    fn required(&mut self) -> Pair<'a, Rule> {
        self.0.next().expect("the grammar requires this child")
    }

    fn optional(&mut self, rule: Rule) -> Option<Pair<'a, Rule>> {
        self.0.next_if(|pair| pair.as_rule() == rule)
    }
}

impl<'a> Iterator for Children<'a> {
    type Item = Pair<'a, Rule>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next()
    }
}
