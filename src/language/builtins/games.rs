//! The built-in games. Their rules are written in gamelang, so they run on every path that a user's rules do.

use itertools::Itertools;

use super::{Builtin, Role, streamed};
use crate::base::{Fallible, Problem, SourceId};
use crate::language::value::{GameId, List, Validate, Value, brief, stream};

pub const RULES: &str = include_str!("games.game");
/// The rules are the first source that is loaded.
pub const SOURCE: SourceId = SourceId(0);
pub const NIM: GameId = GameId(0);
pub const DROP_OR_HOP: GameId = GameId(3);
pub const DRAW: GameId = GameId(4);

pub struct BuiltinGame {
    pub name: &'static str,
    pub signature: &'static str,
    pub help: &'static str,
    pub validate: Option<Validate>,
}

pub const GAMES: &[BuiltinGame] = &[
    BuiltinGame {
        name: "Nim",
        signature: "Nim(n)",
        help: "a heap from which any number may be taken; valued and played in constant time",
        validate: None,
    },
    BuiltinGame {
        name: "Subtraction",
        signature: "Subtraction(amounts: [int], n)",
        help: "a heap from which one of the amounts is taken",
        validate: Some(|arguments| positive_amounts(arguments[0].list())),
    },
    BuiltinGame {
        name: "Octal",
        signature: "Octal(code: str, n)",
        help: "a heap of an octal game, such as `\"0.137\"`, `\"4.07\"` or, with digits that repeat, `\"4.[3]\"`; \
               the digits 8 to F may also leave three heaps",
        validate: Some(|arguments| OctalCode::parse(arguments[0].text().as_str()).map(drop)),
    },
    BuiltinGame {
        name: "DropOrHop",
        signature: "DropOrHop(p: pebbles)",
        help: "drop a pebble on a vertex with room, or hop one along an edge; valued by the board's structure",
        validate: None,
    },
];

/// The built-ins that only the rules in `games.game` can call.
pub const HELPERS: &[Builtin] = &[streamed(
    "_amounts(code: str, bit: int, n: int) -> [int]",
    "the amounts up to n whose digit in the code has this bit",
    |c| {
        let (Amounts { once, repeating, period }, most) = (OctalCode::parse(c.str(0))?.amounts(c.int(1)), c.int(2));
        let rounds = 0..if repeating.is_empty() { 0 } else { i64::MAX };
        let later = rounds.cartesian_product(repeating).map(move |(round, first): (i64, i64)| first + round * period);
        Ok(stream(once.into_iter().chain(later).take_while(move |&amount| amount <= most).map(Value::from)))
    },
)
.role(Role::OctalAmounts)];

/// The amounts that an octal game may take in one kind of move: those whose digit in the code has a given bit set.
pub struct Amounts {
    pub once: Vec<i64>,
    /// The amounts of the code's repeating digits. Adding any multiple of `period` to one gives another amount.
    pub repeating: Vec<i64>,
    pub period: i64,
}

pub fn amounts(code: &str, bit: i64) -> Option<Amounts> {
    OctalCode::parse(code).ok().map(|code| code.amounts(bit))
}

fn positive_amounts(amounts: &List) -> Fallible<()> {
    let least = match amounts {
        List::Ints(ints) => ints.iter().copied().min(),
        range => range.iter().take(1).chain(range.iter().next_back()).map(|amount| amount.int()).min(),
    };
    match least {
        Some(amount @ ..=0) => {
            Err(Problem::mistake(format!("a subtraction game cannot take {amount}"))
                .help("every amount must be 1 or more"))
        }
        _ => Ok(()),
    }
}

/// The digits of an octal code: before the point, after it, and in brackets. They are hexadecimal, despite the name.
struct OctalCode<'a> {
    whole: &'a str,
    digits: &'a str,
    repeating: &'a str,
}

impl<'a> OctalCode<'a> {
    fn parse(code: &'a str) -> Fallible<Self> {
        let is_digits = |digits: &str| digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        let parsed = code.split_once(['.', '·']).and_then(|(whole, rest)| {
            let (digits, repeating) = match rest.split_once('[') {
                Some((digits, bracketed)) => (digits, bracketed.strip_suffix(']').filter(|inner| !inner.is_empty())?),
                None => (rest, ""),
            };
            // A move that takes nothing must split the heap.
            let has_whole = ["0", "4", "8", "C", "c"].contains(&whole) || (whole.is_empty() && !rest.is_empty());
            let whole = if whole.is_empty() { "0" } else { whole };
            (has_whole && is_digits(digits) && is_digits(repeating)).then_some(OctalCode { whole, digits, repeating })
        });
        parsed.ok_or_else(|| {
            Problem::mistake(format!("{} is not an octal code", brief(&Value::from(code)))).help(
                "write 0, 4, 8 or C, a point, and digits from 0 to F, as in \"0.137\"; digits in brackets repeat, as in \"4.[3]\"",
            )
        })
    }

    fn amounts(&self, bit: i64) -> Amounts {
        let with_bit = |digits: &mut dyn Iterator<Item = char>, first: usize| {
            let has_bit = |digit: char| digit.to_digit(16).is_some_and(|digit| i64::from(digit) & bit != 0);
            digits.zip(first as i64..).filter(|&(digit, _)| has_bit(digit)).map(|(_, amount)| amount).collect()
        };
        Amounts {
            once: with_bit(&mut self.whole.chars().chain(self.digits.chars()), 0),
            repeating: with_bit(&mut self.repeating.chars(), 1 + self.digits.len()),
            period: self.repeating.len() as i64,
        }
    }
}
