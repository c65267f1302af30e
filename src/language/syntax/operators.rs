//! Groups a flat run of operands and operators by precedence.

use std::iter::Peekable;
use std::vec::IntoIter;

use super::ast::{ExprKind, ExprSyntax, Operator};
use super::expression::node;
use crate::base::{Fallible, Problem, Span, with_stack};

pub(super) enum Token {
    Operand(ExprSyntax),
    Prefix(Operator, Span),
    Infix(Operator, Span),
}

/// The infix operators by precedence, loosest first. The two empty levels belong to `not` and unary minus.
const LEVELS: [&[Operator]; 14] = [
    &["or"],
    &["and"],
    &[],
    &["==", "!=", "<", "<=", ">", ">=", "in", "not in"],
    &["by"],
    &["..", "..<"],
    &["|"],
    &["xor"],
    &["&"],
    &["<<", ">>"],
    &["+", "-", "++"],
    &["*", "/", "%"],
    &[],
    &["**"],
];
const NOT: usize = 2;
const COMPARISON: usize = 3;
const NEGATION: usize = 12;

pub(super) fn spelling(written: &str) -> Operator {
    let ascii = match written {
        "≤" => "<=",
        "≥" => ">=",
        "≠" => "!=",
        "⊕" => "xor",
        "×" => "*",
        "−" => "-",
        "not" => return "not",
        other => other,
    };
    LEVELS.into_iter().flatten().find(|&&operator| operator == ascii).unwrap_or(&"not in")
}

fn level(operator: Operator) -> usize {
    LEVELS.iter().position(|level| level.contains(&operator)).expect("every infix operator has a level")
}

pub(super) fn group(tokens: Vec<Token>) -> Fallible<ExprSyntax> {
    OperatorParser(tokens.into_iter().peekable()).climb(0)
}

struct OperatorParser(Peekable<IntoIter<Token>>);

impl OperatorParser {
    fn climb(&mut self, loosest: usize) -> Fallible<ExprSyntax> {
        with_stack(|| {
            let mut left = self.operand(loosest)?;
            while let Some((operator, place)) = self.infix_if(|found| found >= loosest) {
                left = match level(operator) {
                    COMPARISON => self.chain(left, operator)?,
                    found => {
                        let right = self.climb(if operator == "**" { NEGATION } else { found + 1 })?;
                        binary(operator, place, left, right)?
                    }
                };
            }
            Ok(left)
        })
    }

    fn infix_if(&mut self, accept: impl Fn(usize) -> bool) -> Option<(Operator, Span)> {
        match self.0.next_if(|token| matches!(token, Token::Infix(operator, _) if accept(level(operator)))) {
            Some(Token::Infix(operator, place)) => Some((operator, place)),
            _ => None,
        }
    }

    fn operand(&mut self, loosest: usize) -> Fallible<ExprSyntax> {
        match self.0.next() {
            Some(Token::Operand(operand)) => Ok(operand),
            Some(Token::Prefix("not", place)) if loosest > NOT => {
                Err(Problem::mistake("`not` needs parentheses here").at(place).help("write `(not …)`"))
            }
            Some(Token::Prefix(operator, place)) => {
                let operand = self.climb(if operator == "not" { NOT } else { NEGATION })?;
                let span = place.to(operand.span);
                node(if operator == "not" { ExprKind::Not(operand) } else { ExprKind::Negate(operand) }, span)
            }
            _ => unreachable!("the grammar puts an operand after every operator"),
        }
    }

    fn chain(&mut self, first: ExprSyntax, operator: Operator) -> Fallible<ExprSyntax> {
        let mut rest = vec![(operator, self.climb(COMPARISON + 1)?)];
        while let Some((next, place)) = self.infix_if(|found| found == COMPARISON) {
            let (_, inner) = &rest[rest.len() - 1];
            if let (ExprKind::Binary(bitwise @ ("|" | "xor" | "&"), ..), false) = (&*inner.kind, inner.parenthesised) {
                return Err(Problem::mistake(format!("`{bitwise}` stands between two comparisons"))
                    .label(inner.span, "this would be worked out first")
                    .help(
                        "join conditions with `and` or `or`; otherwise add parentheses, as in `(a > 0) xor (b > 0)`",
                    ));
            }
            let families: [&[Operator]; 3] = [&["<", "<="], &[">", ">="], &["=="]];
            if !families.iter().any(|family| family.contains(&operator) && family.contains(&next)) {
                return Err(Problem::mistake(format!("`{operator}` and `{next}` cannot be chained")).at(place).help(
                    "a chain is all `<` and `<=`, all `>` and `>=`, or all `==`: use `and`, or add parentheses",
                ));
            }
            rest.push((next, self.climb(COMPARISON + 1)?));
        }
        let span = first.span.to(rest[rest.len() - 1].1.span);
        match operator {
            "in" | "not in" => {
                let member = node(ExprKind::Binary("in", first, rest.remove(0).1), span)?;
                if operator == "in" { Ok(member) } else { node(ExprKind::Not(member), span) }
            }
            _ => node(ExprKind::Chain(first, rest), span),
        }
    }
}

fn binary(operator: Operator, place: Span, left: ExprSyntax, right: ExprSyntax) -> Fallible<ExprSyntax> {
    let span = left.span.to(right.span);
    let kind = match operator {
        ".." | "..<" => ExprKind::Range { start: left, end: right, inclusive: operator == "..", step: None },
        "by" => match *left.kind {
            ExprKind::Range { start, end, inclusive, step: None } => {
                ExprKind::Range { start, end, inclusive, step: Some(right) }
            }
            _ => return Err(Problem::mistake("`by` must follow a range").at(place).help("write `a..b by step`")),
        },
        _ => ExprKind::Binary(operator, left, right),
    };
    node(kind, span)
}
