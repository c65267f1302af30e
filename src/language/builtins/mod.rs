//! The built-in functions, one file a topic. Each is declared once, with its signature, its line of help and its
//! implementation; the checker, the REPL and the reference page all read these tables.

mod boards;
mod choices;
pub mod folds;
pub mod games;
mod graphs;
mod ints;
pub mod lights;
mod lists;
mod nimbers;
mod operators;
mod pebbles;
mod positions;
mod quotients;
pub mod signature;
mod tally;
mod text;

use std::sync::LazyLock;

use hashbrown::HashMap;

use crate::base::{Fallible, Haltable, IntOp, Limits, Problem, SetOp, Span};
use crate::language::value::{List, Position, Stream, Value};
use folds::Fold;
pub use lists::INDEX_BY_ORDER;
pub use positions::{Outcome, Solver};
use signature::Signature;

pub const TOPICS: &[(&str, &[Builtin])] = &[
    ("Positions", positions::BUILTINS),
    ("Ints", ints::BUILTINS),
    ("Nimbers", nimbers::BUILTINS),
    ("Lists", lists::BUILTINS),
    ("Choices", choices::BUILTINS),
    ("Text", text::BUILTINS),
    ("Misère quotients", quotients::BUILTINS),
    ("Operators", operators::BUILTINS),
    ("Boards", boards::BUILTINS),
    ("Graphs", graphs::BUILTINS),
    ("Making Lights Out puzzles", lights::MAKERS),
    ("Lights Out", lights::BUILTINS),
    ("Pebbles", pebbles::BUILTINS),
];

/// What a built-in may ask of the running program.
pub trait Context: Solver {
    fn limits(&self) -> &Limits;
    /// Tells the user of a guess that the call at `place` has made.
    fn note(&mut self, place: Span, text: String);
    /// The text of a file, found from the source that `place` is in.
    fn read(&mut self, path: &Value, place: Span) -> Fallible<Value>;
}

#[derive(Debug)]
pub struct Builtin {
    /// The signature is written as the manual shows it; see [`Signature`].
    pub signature: &'static str,
    pub help: &'static str,
    pub body: Body,
    pub role: Role,
}

#[derive(Clone, Copy, Debug)]
pub enum Body {
    Value(fn(&mut Call) -> Fallible<Value>),
    /// A list that a `for` can take one member at a time.
    Stream(fn(&mut Call) -> Fallible<Stream>),
    /// Reads a list once from the left, so a comprehension need not be stored for it.
    Fold(Fold),
    /// Asks the solver, whose search may unwind through the call.
    Question(fn(&mut Call) -> Haltable<Value>),
    Int(IntOp),
}

/// What the compiler and the analyses know a built-in to mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Opaque,
    Min,
    Max,
    Abs,
    Isqrt,
    Popcount,
    BitLength,
    Primes,
    BoolXor,
    Range {
        inclusive: bool,
    },
    Len,
    Indices,
    Index,
    Member,
    SetOf,
    OctalAmounts,
    OfInts(IntFunction),
    Digits,
    Zeckendorf,
    Divisors,
    Factors,
    Mex,
    ListOf,
    Last,
    Sort,
    Reverse,
    Concat,
    Slice {
        inclusive: bool,
    },
    ReplaceAt,
    RemoveAt,
    InsertAt,
    IndexOf,
    Repeat,
    Join,
    Split,
    Enumerate,
    Zip,
    /// `subsets`, or `multisets` if members may repeat.
    Choose {
        repeats: bool,
    },
    /// An operator on sets, or on a board or a graph and some of its members.
    Combine(SetOp),
    Subset,
    /// `in`, for a string, a board or a graph.
    Contains,
    Letter,
    Rows,
    Cols,
    Neighbors,
    Degree,
    Placements,
    Pieces,
    Canonical,
    Vertices,
    Edges,
    Press,
    Toggle,
    Lit,
    /// The state of each light, or the pebbles on each vertex.
    Counts,
    Solved,
    Drops,
    Hops,
    Drop,
    Hop,
    Lift,
    Zero,
    Win,
    /// The checker makes this a part of its built-in game.
    Draw,
    Sum,
    /// `k * P`.
    Copies,
    Misere,
    Grundy,
    Wins,
    Loses,
    Read,
    /// Any other call of the solver.
    Query,
}

/// The built-ins on ints that native code calls with no `Value` in between.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntFunction {
    Gcd,
    IsPrime,
    TrailingZeros,
    MulMod,
    PowMod,
}

impl Role {
    pub fn calls_solver(self) -> bool {
        matches!(self, Role::Grundy | Role::Wins | Role::Loses | Role::Query)
    }
}

const fn builtin(signature: &'static str, help: &'static str, body: fn(&mut Call) -> Fallible<Value>) -> Builtin {
    Builtin { signature, help, body: Body::Value(body), role: Role::Opaque }
}

const fn question(signature: &'static str, help: &'static str, body: fn(&mut Call) -> Haltable<Value>) -> Builtin {
    Builtin { signature, help, body: Body::Question(body), role: Role::Query }
}

const fn streamed(signature: &'static str, help: &'static str, body: fn(&mut Call) -> Fallible<Stream>) -> Builtin {
    Builtin { signature, help, body: Body::Stream(body), role: Role::Opaque }
}

const fn folded(signature: &'static str, help: &'static str, fold: Fold) -> Builtin {
    Builtin { signature, help, body: Body::Fold(fold), role: Role::Opaque }
}

impl Builtin {
    const fn role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    #[inline]
    pub fn call(&self, call: &mut Call) -> Haltable<Value> {
        match self.body {
            Body::Value(body) => body(call),
            Body::Stream(body) => body(call).and_then(|items| call.collect(items)),
            Body::Fold(fold) => fold.over(call),
            Body::Question(body) => return body(call).map_err(|halt| halt.at(call.place)),
            Body::Int(op) => op.apply(call.int(0), call.int(1)).map(Value::Int),
        }
        .map_err(|problem| problem.at(call.place).into())
    }

    /// The members of the result, one at a time where the built-in allows it.
    #[inline]
    pub fn stream(&self, call: &mut Call) -> Haltable<Stream> {
        match self.body {
            Body::Stream(body) => body(call).map_err(|problem| problem.at(call.place).into()),
            _ => Ok(self.call(call)?.items()),
        }
    }
}

/// A built-in with its signature read.
#[derive(Debug)]
pub struct Overload {
    pub signature: Signature,
    pub builtin: &'static Builtin,
}

static BY_NAME: LazyLock<HashMap<&str, Vec<Overload>>> = LazyLock::new(|| {
    let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
    for builtin in TOPICS.iter().flat_map(|(_, builtins)| *builtins).chain(games::HELPERS) {
        let signature = Signature::parse(builtin.signature);
        by_name.entry(signature.name).or_default().push(Overload { signature, builtin });
    }
    by_name
});

/// The built-ins of this name, in the order in which they are tried.
pub fn overloads(name: &str) -> &'static [Overload] {
    BY_NAME.get(name).map_or(&[], Vec::as_slice)
}

/// The first built-in with a role, for code that is written by the compiler.
pub fn with_role(role: Role) -> &'static Builtin {
    TOPICS
        .iter()
        .flat_map(|(_, builtins)| *builtins)
        .find(|builtin| builtin.role == role)
        .expect("each role has a built-in")
}

/// The built-ins that a program can call by name.
pub fn named() -> impl Iterator<Item = &'static Overload> {
    BY_NAME.values().flatten().filter(|overload| !overload.signature.is_operator())
}

/// One call of a built-in. The arguments are in the order of the signature, with `None` for one left out.
pub struct Call<'a> {
    pub arguments: &'a [Option<&'a Value>],
    pub context: &'a mut dyn Context,
    pub place: Span,
}

impl<'a> Call<'a> {
    #[inline]
    fn value(&self, index: usize) -> &'a Value {
        self.arguments[index].expect("the checker requires this argument")
    }

    #[inline]
    fn optional(&self, index: usize) -> Option<&'a Value> {
        self.arguments.get(index).copied().flatten()
    }

    #[inline]
    fn int(&self, index: usize) -> i64 {
        self.value(index).int()
    }

    fn int_or(&self, index: usize, default: i64) -> i64 {
        self.optional(index).map_or(default, Value::int)
    }

    /// An int argument that must be `least` or more; `name` is for the message.
    fn at_least(&self, index: usize, least: i64, name: &str) -> Fallible<i64> {
        at_least(self.int(index), least, name)
    }

    fn str(&self, index: usize) -> &'a str {
        self.value(index).text().as_str()
    }

    fn position(&self, index: usize) -> &'a Position {
        self.value(index).position()
    }

    fn list(&self, index: usize) -> Fallible<List> {
        self.value(index).to_list(self.limits())
    }

    fn limits(&self) -> &Limits {
        self.context.limits()
    }

    fn note(&mut self, notes: impl IntoIterator<Item = String>) {
        notes.into_iter().for_each(|text| self.context.note(self.place, text));
    }

    fn collect(&self, items: impl Iterator<Item = Value>) -> Fallible<Value> {
        List::collect(items, self.limits()).map(Value::List)
    }
}

fn at_least(n: i64, least: i64, name: &str) -> Fallible<i64> {
    if n >= least {
        return Ok(n);
    }
    Err(Problem::mistake(format!("{name} must be {least} or more, but is {n}")).help("rule this case out with an `if`"))
}

/// The place in a collection of `len` members that `index` names.
#[inline]
fn checked_index(index: i64, len: u64) -> Fallible<u64> {
    u64::try_from(index).ok().filter(|&index| index < len).ok_or_else(|| {
        let help = match len {
            0 => "there is nothing to index: check `len(…) > 0` first".to_owned(),
            _ if index < 0 => "indexes never count from the end: write `last(xs)`, or `xs[len(xs) - 1]`".to_owned(),
            _ => format!("the indexes here run from 0 to {}", len - 1),
        };
        Problem::mistake(format!("the index {index} is out of range")).help(help)
    })
}
