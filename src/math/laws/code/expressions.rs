//! Writes terms and claims as expressions. Brackets stand wherever one of the three languages needs them.

use itertools::Itertools;

use super::Language::{self, Cpp, Gamelang, Python};
use super::helpers::{self, HelperFunction};
use crate::base::{Comparison, IntOp, with_stack};
use crate::math::laws::functions::{DigitTally, FactorCount, NumberFunction};
use crate::math::laws::numeration::Numeration;
use crate::math::laws::term::{Claim, Term, number};

/// How tightly an expression holds together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tightness {
    Choice,
    Connective,
    Comparison,
    Bits,
    Sum,
    Product,
    Power,
    Atom,
}

pub(super) struct CodeWriter {
    pub language: Language,
    /// The name of the function that is being written.
    pub own_name: &'static str,
    pub names: Vec<String>,
    pub takes_naturals: bool,
    /// The definitions that must stand before the function, in order.
    pub helpers: Vec<String>,
}

type Code = (Tightness, String);

fn within((own, text): Code, context: Tightness) -> String {
    if own < context { format!("({text})") } else { text }
}

impl CodeWriter {
    pub fn new(language: Language, own_name: &'static str, names: Vec<String>) -> Self {
        Self { language, own_name, names, takes_naturals: true, helpers: Vec::new() }
    }

    pub fn term(&mut self, term: &Term, context: Tightness) -> String {
        within(with_stack(|| self.term_code(term)), context)
    }

    pub fn claim(&mut self, claim: &Claim, context: Tightness) -> String {
        within(with_stack(|| self.claim_code(claim)), context)
    }

    pub fn call<'t>(&mut self, name: &str, arguments: impl IntoIterator<Item = &'t Term>) -> Code {
        let arguments = arguments.into_iter().map(|argument| self.term(argument, Tightness::Choice)).join(", ");
        (Tightness::Atom, format!("{name}({arguments})"))
    }

    /// Makes sure that a helper of C++ or Python is defined, and gives its name.
    pub fn require(&mut self, helper: &HelperFunction) -> &'static str {
        helper.needs.iter().for_each(|needed| _ = self.require(needed));
        let source = if self.language == Cpp { helper.cpp } else { helper.python };
        self.helpers.extend((!self.helpers.iter().any(|known| known == source)).then(|| source.to_owned()));
        helper.name
    }

    /// Defines a helper that belongs to this law alone, unless it has the same already, and gives its name.
    pub fn define(&mut self, kind: &str, source: impl Fn(&str) -> String) -> String {
        let name = |number: usize| {
            format!("{}_{kind}{}", self.own_name, if number == 1 { String::new() } else { number.to_string() })
        };
        let is_taken = |name: &str| self.helpers.iter().any(|known| known.contains(&format!(" {name}(")));
        let free = (1..).map(name).find(|name| self.helpers.contains(&source(name)) || !is_taken(name));
        let free = free.expect("there are more numbers than helpers");
        self.helpers.extend((!is_taken(&free)).then(|| source(&free)));
        free
    }

    fn by_helper<'t>(&mut self, helper: &HelperFunction, arguments: impl IntoIterator<Item = &'t Term>) -> Code {
        let name = self.require(helper);
        self.call(name, arguments)
    }

    fn term_code(&mut self, term: &Term) -> Code {
        match term {
            Term::Number(n) => (if *n < 0 { Tightness::Sum } else { Tightness::Atom }, n.to_string()),
            Term::Var(var) => {
                (Tightness::Atom, self.names.get(*var as usize).cloned().unwrap_or_else(|| format!("x{var}")))
            }
            Term::Binary(op, a, b) => self.operation(*op, a, b),
            _ if let Some(inner) = term.as_abs() => match self.language {
                Cpp => self.by_helper(&helpers::ABS, [inner]),
                _ => self.call("abs", [inner]),
            },
            _ if let Some((a, b, is_least)) = term.as_extreme() => match self.language {
                Cpp => self.by_helper(if is_least { &helpers::MIN } else { &helpers::MAX }, [a, b]),
                _ => self.call(if is_least { "min" } else { "max" }, [a, b]),
            },
            Term::If(condition, then, otherwise) => {
                let condition = self.claim(condition, Tightness::Connective);
                let (then, otherwise) =
                    (self.term(then, Tightness::Connective), self.term(otherwise, Tightness::Choice));
                let text = match self.language {
                    Gamelang => format!("if {condition} then {then} else {otherwise}"),
                    Cpp => format!("{condition} ? {then} : {otherwise}"),
                    Python => format!("{then} if {condition} else {otherwise}"),
                };
                (Tightness::Choice, text)
            }
            Term::Lookup(list, index) => match (self.list(list), self.language) {
                (table, Cpp) => self.call(&table, [&**index]),
                (list, _) => (Tightness::Atom, format!("{list}[{}]", self.term(index, Tightness::Choice))),
            },
            Term::Apply(function, arguments) => self.function(function, arguments),
            Term::Grundy(..) => (Tightness::Atom, "grundy(…)".to_owned()),
            Term::Opaque(..) | Term::Undefined => (Tightness::Atom, "…".to_owned()),
        }
    }

    /// In C++ a list is a function of the index.
    fn list(&mut self, list: &[i64]) -> String {
        let entries = list.iter().join(", ");
        match self.language {
            Gamelang => format!("[{entries}]"),
            Python => format!("({entries}{})", if list.len() == 1 { "," } else { "" }),
            Cpp => self.define("table", |name| {
                format!(
                    "static law_int {name}(law_int index) {{\n    static const long long entries[] = {{{entries}}};\n    \
                     if (index < 0 || index >= {}) throw \"the law does not reach this far\";\n    \
                     return entries[index];\n}}",
                    list.len()
                )
            }),
        }
    }

    /// Whether the term is plainly never negative, so that C++ divides it as gamelang does.
    fn is_natural(&self, term: &Term) -> bool {
        match term {
            Term::Number(n) => *n >= 0,
            Term::Var(_) => self.takes_naturals,
            Term::Binary(IntOp::Subtract, ..)
            | Term::Apply(NumberFunction::Recursion | NumberFunction::Output(_), _) => false,
            Term::Binary(IntOp::Remainder, _, b) => self.is_natural(b),
            Term::Binary(_, a, b) | Term::If(_, a, b) => {
                term.as_abs().is_some() || (self.is_natural(a) && self.is_natural(b))
            }
            Term::Lookup(list, _) => list.iter().all(|&entry| entry >= 0),
            _ => true,
        }
    }

    fn operation(&mut self, op: IntOp, a: &Term, b: &Term) -> Code {
        let (own, left, right) = match (op, self.language) {
            (IntOp::Power, Cpp) => return self.by_helper(&helpers::POWER, [a, b]),
            (IntOp::ShiftLeft | IntOp::ShiftRight, Cpp) => {
                let op = if op == IntOp::ShiftLeft { IntOp::Multiply } else { IntOp::Divide };
                return self.operation(op, a, &number(2).op(IntOp::Power, b));
            }
            (IntOp::Divide | IntOp::Remainder, Cpp) if !(self.is_natural(a) && self.is_natural(b)) => {
                return self
                    .by_helper(if op == IntOp::Divide { &helpers::QUOTIENT } else { &helpers::REMAINDER }, [a, b]);
            }
            (IntOp::Power, _) => (Tightness::Power, Tightness::Atom, Tightness::Atom),
            (IntOp::Multiply | IntOp::Divide | IntOp::Remainder, _) => {
                (Tightness::Product, Tightness::Product, Tightness::Power)
            }
            (IntOp::Add | IntOp::Subtract, _) => (Tightness::Sum, Tightness::Sum, Tightness::Product),
            (IntOp::Xor, _) if matches!(a, Term::Binary(IntOp::Xor, ..)) => {
                (Tightness::Bits, Tightness::Bits, Tightness::Atom)
            }
            _ => (Tightness::Bits, Tightness::Atom, Tightness::Atom),
        };
        let symbol = match (op, self.language) {
            (IntOp::Xor, Cpp | Python) => "^",
            (IntOp::Divide, Python) => "//",
            _ => op.symbol(),
        };
        (own, format!("{} {symbol} {}", self.term(a, left), self.term(b, right)))
    }

    fn function(&mut self, function: &NumberFunction, arguments: &[Term]) -> Code {
        let n = &arguments[0];
        match function {
            NumberFunction::Recursion => self.call(self.own_name, arguments),
            NumberFunction::Output(machine) => {
                let name = self.machine_output(machine);
                self.call(&name, arguments)
            }
            NumberFunction::LastTrack(machine) => {
                let name = self.machine_last_track(machine);
                self.call(&name, arguments)
            }
            NumberFunction::RootMultiple(radicand) => {
                let square = n.as_abs().unwrap_or(n).op(IntOp::Power, &number(2)).times(*radicand);
                self.function(&NumberFunction::Isqrt, &[square])
            }
            NumberFunction::LowestTerm(Numeration::BINARY) => {
                let n = self.term(n, Tightness::Atom);
                (Tightness::Bits, format!("{n} & -{n}"))
            }
            _ if self.language == Gamelang => self.built_in(function, arguments),
            _ => self.function_by_helper(function, arguments),
        }
    }

    fn built_in(&mut self, function: &NumberFunction, arguments: &[Term]) -> Code {
        let n = self.term(&arguments[0], Tightness::Choice);
        let text = match function {
            NumberFunction::HighestTerm(Numeration::BINARY) => format!("(2 ** bit_length({n}) / 2)"),
            NumberFunction::LowestTerm(_) => format!("last(zeckendorf({n}), default = 0)"),
            NumberFunction::HighestTerm(_) => format!("first(zeckendorf({n}), default = 0)"),
            NumberFunction::HasFibonacciTerm => {
                format!("(if {} in zeckendorf({n}) then 1 else 0)", self.term(&arguments[1], Tightness::Sum))
            }
            NumberFunction::Tally(DigitTally::TrailingZeros) => format!("trailing_zeros({n})"),
            NumberFunction::Tally(tally) if *tally == DigitTally::bit_length() => format!("bit_length({n})"),
            NumberFunction::Tally(tally) if *tally == DigitTally::popcount() => format!("popcount({n})"),
            NumberFunction::Tally(DigitTally::Score(Numeration::Base(base), scores)) => {
                let source =
                    |name: &str| format!("fn {name}(n) = sum({scores:?}[d] for d in digits(n, {base}) if n > 0)");
                format!("{}({n})", self.define("score", source))
            }
            // Only `len(zeckendorf(n))` is ever read or guessed as a score in metallic digits.
            NumberFunction::Tally(DigitTally::Score(Numeration::Metallic(_), _)) => format!("len(zeckendorf({n}))"),
            NumberFunction::OfFactors(FactorCount::All) => format!("len(factors({n}))"),
            NumberFunction::OfFactors(FactorCount::Distinct) => format!("len(set(factors({n})))"),
            NumberFunction::OfFactors(FactorCount::Odd) => format!("count(p > 2 for p in factors({n}))"),
            NumberFunction::OfFactors(FactorCount::RankOfSmallest) => format!("len(primes(factors({n})[0]))"),
            NumberFunction::Isqrt => format!("isqrt({n})"),
            NumberFunction::Recursion
            | NumberFunction::Output(_)
            | NumberFunction::LastTrack(_)
            | NumberFunction::RootMultiple(_) => unreachable!("`function` writes these"),
        };
        (Tightness::Atom, text)
    }

    fn function_by_helper(&mut self, function: &NumberFunction, arguments: &[Term]) -> Code {
        let (a, b) = function.numeration().unwrap_or(Numeration::BINARY).recurrence();
        let in_digits = [arguments[0].clone(), number(a), number(b)];
        let helper = match function {
            NumberFunction::LowestTerm(_) => return self.by_helper(&helpers::LOWEST_TERM, &in_digits),
            NumberFunction::HighestTerm(_) => return self.by_helper(&helpers::HIGHEST_TERM, &in_digits),
            NumberFunction::HasFibonacciTerm => &helpers::HAS_FIBONACCI_TERM,
            NumberFunction::Tally(DigitTally::TrailingZeros) => &helpers::TRAILING_ZEROS,
            NumberFunction::Tally(tally) if *tally == DigitTally::bit_length() => &helpers::BIT_LENGTH,
            NumberFunction::Tally(tally) if *tally == DigitTally::popcount() => &helpers::POPCOUNT,
            NumberFunction::Tally(DigitTally::Score(_, scores)) => {
                let (name, scores) =
                    (self.require(&helpers::SCORE), self.list(&scores.iter().map(|&score| score.into()).collect_vec()));
                let n = self.term(&arguments[0], Tightness::Choice);
                return (Tightness::Atom, format!("{name}({n}, {a}, {b}, {scores})"));
            }
            NumberFunction::OfFactors(FactorCount::All) => &helpers::FACTORS,
            NumberFunction::OfFactors(FactorCount::Distinct) => &helpers::DISTINCT_FACTORS,
            NumberFunction::OfFactors(FactorCount::Odd) => &helpers::ODD_FACTORS,
            NumberFunction::OfFactors(FactorCount::RankOfSmallest) => &helpers::RANK_OF_SMALLEST_FACTOR,
            NumberFunction::Isqrt => &helpers::ISQRT,
            NumberFunction::Recursion
            | NumberFunction::Output(_)
            | NumberFunction::LastTrack(_)
            | NumberFunction::RootMultiple(_) => unreachable!("`function` writes these"),
        };
        self.by_helper(helper, arguments)
    }

    fn claim_code(&mut self, claim: &Claim) -> Code {
        let words = match self.language {
            Gamelang => ["false", "true", " or ", " and ", "not "],
            Cpp => ["false", "true", " || ", " && ", "!"],
            Python => ["False", "True", " or ", " and ", "not "],
        };
        let is_all = usize::from(matches!(claim, Claim::All(_)));
        match claim {
            Claim::Compare(a, comparison, b) => {
                let symbol = ["==", "!=", "<", "<=", ">", ">="][*comparison as usize];
                (
                    Tightness::Comparison,
                    format!("{} {symbol} {}", self.term(a, Tightness::Sum), self.term(b, Tightness::Sum)),
                )
            }
            Claim::Not(inner) if let Claim::Compare(a, Comparison::Equal, b) = &**inner => {
                self.claim_code(&a.is(Comparison::NotEqual, b))
            }
            Claim::Not(inner) => (Tightness::Comparison, format!("{}{}", words[4], self.claim(inner, Tightness::Atom))),
            Claim::All(claims) | Claim::Any(claims) => match &claims[..] {
                [] => (Tightness::Atom, words[is_all].to_owned()),
                [only] => self.claim_code(only),
                _ => (
                    Tightness::Connective,
                    claims.iter().map(|claim| self.claim(claim, Tightness::Comparison)).join(words[2 + is_all]),
                ),
            },
            Claim::Same(a, b) => (
                Tightness::Comparison,
                format!("{} == {}", self.claim(a, Tightness::Atom), self.claim(b, Tightness::Atom)),
            ),
            Claim::Exists(var, inner) => {
                (Tightness::Atom, format!("any({} for x{var} in …)", self.claim(inner, Tightness::Choice)))
            }
        }
    }
}
