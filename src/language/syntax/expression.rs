//! Builds the operands of expressions: literals, brackets, calls and indexes.

use pest::iterators::Pair;

use super::ast::{Argument, ClauseSyntax, ExprKind, ExprSyntax, Name};
use super::operators::{self, Token};
use super::{Builder, Children, MAX_HEIGHT, Rule};
use crate::base::{Fallible, Problem, Span, with_stack};

/// Every node is made here, so that no tree grows too tall to walk.
pub(super) fn node(kind: ExprKind, span: Span) -> Fallible<ExprSyntax> {
    let loops = if let ExprKind::Comprehension(_, clauses) = &kind { clauses.len() as u32 } else { 0 };
    let height = 1 + loops + kind.children().iter().map(|child| child.height).max().unwrap_or(0);
    if height > MAX_HEIGHT {
        return Err(Problem::limit(format!("this expression chains more than {MAX_HEIGHT} operators"))
            .at(Span { start: span.end - 1, ..span })
            .help("put the operands in a list, as in `sum([a, b, c])`"));
    }
    Ok(ExprSyntax { kind: Box::new(kind), span, height, parenthesised: false })
}

impl Builder {
    pub(super) fn expression(self, pair: Pair<Rule>) -> Fallible<ExprSyntax> {
        with_stack(|| {
            let mut tokens = Vec::new();
            let mut children = Children::of(pair);
            while let Some(pair) = children.next() {
                tokens.push(match pair.as_rule() {
                    Rule::prefix => Token::Prefix(operators::spelling(pair.as_str()), self.span(&pair)),
                    Rule::infix => Token::Infix(operators::spelling(pair.as_str()), self.span(&pair)),
                    _ => Token::Operand(self.operand(pair, &mut children)?),
                });
            }
            operators::group(tokens)
        })
    }

    fn operand(self, primary: Pair<Rule>, following: &mut Children) -> Fallible<ExprSyntax> {
        let mut operand = self.primary(primary)?;
        while let Some(pair) = following.optional(Rule::call).or_else(|| following.optional(Rule::index)) {
            let span = operand.span.to(self.span(&pair));
            let kind =
                if pair.as_rule() == Rule::call { self.call(operand, pair)? } else { self.index(operand, pair)? };
            operand = node(kind, span)?;
        }
        Ok(operand)
    }

    fn primary(self, pair: Pair<Rule>) -> Fallible<ExprSyntax> {
        let kind = match pair.as_rule() {
            Rule::conditional => return self.conditional(pair),
            Rule::let_in => return self.let_in(pair),
            Rule::parentheses | Rule::list | Rule::set => return self.brackets(pair),
            Rule::integer => ExprKind::Int(self.integer(&pair)?),
            Rule::boolean => ExprKind::Bool(pair.as_str() == "true"),
            Rule::string => ExprKind::Str(self.string(&pair)?),
            _ => ExprKind::Name(pair.as_str().into()),
        };
        node(kind, self.span(&pair))
    }

    fn conditional(self, pair: Pair<Rule>) -> Fallible<ExprSyntax> {
        let start = pair.as_span().start() as u32;
        let mut parts = Children::of(pair).map(|part| self.expression(part)).collect::<Fallible<Vec<_>>>()?;
        let mut otherwise = parts.pop().expect("an `if` has an `else`");
        while let (Some(then), Some(condition)) = (parts.pop(), parts.pop()) {
            let start = if parts.is_empty() { start } else { condition.span.start };
            let span = Span { start, ..otherwise.span };
            otherwise = node(ExprKind::If(condition, then, otherwise), span)?;
        }
        Ok(otherwise)
    }

    fn let_in(self, pair: Pair<Rule>) -> Fallible<ExprSyntax> {
        let mut parts: Vec<_> = Children::of(pair).collect();
        let mut body = self.expression(parts.pop().expect("a `let` has a body"))?;
        for binding in parts.into_iter().rev() {
            let span = Span { start: binding.as_span().start() as u32, ..body.span };
            if let ClauseSyntax::Let(pattern, value) = self.clause(binding)? {
                body = node(ExprKind::Let(pattern, value, body), span)?;
            }
        }
        Ok(body)
    }

    fn brackets(self, pair: Pair<Rule>) -> Fallible<ExprSyntax> {
        let (rule, span) = (pair.as_rule(), self.span(&pair));
        let mut children = Children::of(pair);
        let mut items = std::iter::from_fn(|| children.optional(Rule::expression))
            .map(|item| self.expression(item))
            .collect::<Fallible<Vec<_>>>()?;
        let list = match (children.next(), &items[..]) {
            (Some(clauses), _) => self.comprehension(items.remove(0), clauses, span)?,
            (None, [_]) if rule == Rule::parentheses => {
                return Ok(ExprSyntax { span, parenthesised: true, ..items.remove(0) });
            }
            (None, _) if rule == Rule::parentheses => node(ExprKind::Tuple(items), span)?,
            (None, [only]) if matches!(*only.kind, ExprKind::Range { .. }) && !only.parenthesised => {
                let mend = if rule == Rule::set { "for a set, write `set(a..b)`" } else { "drop the brackets" };
                return Err(Problem::mistake("a range stands alone in brackets")
                    .at(span)
                    .help(format!("a range is already a list: {mend}; for a list of one range, write `[(a..b)]`")));
            }
            (None, _) => node(ExprKind::List(items), span)?,
        };
        if rule == Rule::set { node(ExprKind::Set(list), span) } else { Ok(list) }
    }

    fn comprehension(self, item: ExprSyntax, clauses: Pair<Rule>, span: Span) -> Fallible<ExprSyntax> {
        node(ExprKind::Comprehension(item, self.clauses(&mut Children::of(clauses))?), span)
    }

    fn call(self, callee: ExprSyntax, arguments: Pair<Rule>) -> Fallible<ExprKind> {
        let ExprKind::Name(text) = *callee.kind else {
            return Err(Problem::mistake("only a function or a game can be called")
                .label(callee.span, "this is a value")
                .help("to multiply, write `*`, as in `2 * (n + 1)`"));
        };
        let argument = |pair: Pair<Rule>| {
            let mut children = Children::of(pair);
            let name = children.optional(Rule::name).map(|name| self.name(&name));
            let mut value = self.expression(children.required())?;
            if let Some(clauses) = children.next() {
                let span = value.span.to(self.span(&clauses));
                value = self.comprehension(value, clauses, span)?;
            }
            Ok(Argument { name, value })
        };
        let arguments = Children::of(arguments).map(argument).collect::<Fallible<_>>()?;
        Ok(ExprKind::Call(Name { text, span: callee.span }, arguments))
    }

    fn index(self, whole: ExprSyntax, pair: Pair<Rule>) -> Fallible<ExprKind> {
        let mut children = Children::of(pair);
        let dots = children.optional(Rule::slice_dots);
        let inner = children.optional(Rule::expression).map(|inner| self.expression(inner)).transpose()?;
        let (start, end, inclusive) = match (dots, inner) {
            (Some(dots), end) => (None, end, dots.as_str() == ".."),
            (None, start) if children.next().is_some() => (start, None, true),
            (None, None) => unreachable!("the grammar has no empty index"),
            (None, Some(inner)) => match *inner.kind {
                ExprKind::Range { start, end, inclusive, step: None } => (Some(start), Some(end), inclusive),
                ExprKind::Range { .. } => {
                    return Err(Problem::mistake("a slice takes no step")
                        .at(inner.span)
                        .help("write `[xs[i] for i in a..b by step]`"));
                }
                _ => return Ok(ExprKind::Index(whole, inner)),
            },
        };
        if let Some(bound) = start.iter().chain(&end).find(|bound| starts_with_minus(bound)) {
            return Err(Problem::mistake("a slice's bound starts with a minus sign")
                .at(bound.span)
                .help("bounds never count from the end: write `xs[len(xs) - 2..]` for the last two"));
        }
        Ok(ExprKind::Slice { whole, start, end, inclusive })
    }

    fn integer(self, pair: &Pair<Rule>) -> Fallible<i64> {
        let digits = pair.as_str().replace('_', "");
        let parsed = match digits.split_at_checked(2) {
            Some(("0b", rest)) => i64::from_str_radix(rest, 2),
            Some(("0x", rest)) => i64::from_str_radix(rest, 16),
            _ => digits.parse(),
        };
        parsed.map_err(|_| {
            Problem::mistake("overflow: this number does not fit in 64 bits")
                .at(self.span(pair))
                .help(format!("the largest int is {}", i64::MAX))
        })
    }

    pub(super) fn string(self, pair: &Pair<Rule>) -> Fallible<String> {
        let quoted = pair.as_str();
        if quoted.len() >= 6 && quoted.starts_with("\"\"\"") {
            return Ok(quoted[3..quoted.len() - 3].to_owned());
        }
        let mut text = String::new();
        let mut characters = quoted[1..quoted.len() - 1].char_indices();
        while let Some((offset, character)) = characters.next() {
            text.push(match (character == '\\').then(|| characters.next()).flatten() {
                None => character,
                Some((_, 'n')) => '\n',
                Some((_, 't')) => '\t',
                Some((_, escaped @ ('"' | '\\'))) => escaped,
                Some((_, other)) => {
                    let start = pair.as_span().start() + 1 + offset;
                    return Err(Problem::mistake(format!("unknown escape `\\{other}`"))
                        .at(Span::new(self.source, start, start + 1 + other.len_utf8()))
                        .help("the escapes are `\\n`, `\\t`, `\\\"` and `\\\\`; in a path, write `/`"));
                }
            });
        }
        Ok(text)
    }
}

fn starts_with_minus(mut expr: &ExprSyntax) -> bool {
    loop {
        match &*expr.kind {
            _ if expr.parenthesised => return false,
            ExprKind::Negate(_) => return true,
            ExprKind::Binary(_, left, _) => expr = left,
            _ => return false,
        }
    }
}
