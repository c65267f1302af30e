//! The built-in games. Their rules are written in gamelang, so they run on every path that a user's rules do.

use super::{Builtin, Role, streamed};
use crate::problem::{Fallible, Problem, SourceId};
use crate::value::{GameId, List, Validate, Value, brief, stream};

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
        help: "a heap of an octal game, such as `\"0.137\"`, `\"4.07\"` or, with digits that repeat, `\"4.[3]\"`",
        validate: Some(|arguments| OctalCode::parse(arguments[0].text().as_str()).map(drop)),
    },
    BuiltinGame {
        name: "DropOrHop",
        signature: "DropOrHop(p: pebbles)",
        help: "drop a pebble on a vertex with room, or hop one along an edge; valued by the board's structure",
        validate: None,
    },
];

/// Only the rules above can call these.
pub const HELPERS: &[Builtin] = &[streamed(
    "_amounts(code: str, bit: int, n: int) -> [int]",
    "the amounts up to n whose digit in the code has this bit",
    |c| {
        let (code, bit) = (c.value(0).text().clone(), c.int(1) as u8);
        let parsed = OctalCode::parse(code.as_str())?;
        let last = if parsed.repeating.is_empty() { c.int(2).min(parsed.digits.len() as i64) } else { c.int(2) };
        let (fixed, repeating) = (parsed.fixed(), parsed.repeating.to_vec());
        let digit =
            move |k: usize| fixed.get(k).copied().unwrap_or_else(|| repeating[(k - fixed.len()) % repeating.len()]);
        Ok(stream((0..=last as usize).filter(move |&k| digit(k) & bit != 0).map(Value::from)))
    },
)
.role(Role::OctalAmounts)];

/// The amounts whose digits have one bit.
pub struct Amounts {
    pub once: Vec<i64>,
    /// Each of these comes again after every `period`.
    pub repeating: Vec<i64>,
    pub period: i64,
}

pub fn amounts(code: &str, bit: i64) -> Option<Amounts> {
    let parsed = OctalCode::parse(code).ok()?;
    let with_bit = |digits: &[u8], first: usize| {
        digits
            .iter()
            .zip(first as i64..)
            .filter(|&(&digit, _)| i64::from(digit) & bit != 0)
            .map(|(_, amount)| amount)
            .collect()
    };
    let (fixed, period) = (parsed.fixed(), parsed.repeating.len() as i64);
    Some(Amounts { once: with_bit(&fixed, 0), repeating: with_bit(parsed.repeating, fixed.len()), period })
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

/// The digits are ASCII, whose low three bits are their values.
struct OctalCode<'a> {
    whole: u8,
    digits: &'a [u8],
    repeating: &'a [u8],
}

impl<'a> OctalCode<'a> {
    fn parse(code: &'a str) -> Fallible<Self> {
        let is_octal = |digits: &str| digits.bytes().all(|digit| (b'0'..=b'7').contains(&digit));
        let parsed = code.split_once('.').and_then(|(whole, rest)| {
            let (digits, repeating) = match rest.split_once('[') {
                Some((digits, bracketed)) => (digits, bracketed.strip_suffix(']').filter(|inner| !inner.is_empty())?),
                None => (rest, ""),
            };
            let valid = ["", "0", "4"].contains(&whole) && is_octal(digits) && is_octal(repeating) && code != ".";
            let whole = if whole == "4" { b'4' } else { b'0' };
            valid.then_some(OctalCode { whole, digits: digits.as_bytes(), repeating: repeating.as_bytes() })
        });
        parsed.ok_or_else(|| {
            Problem::mistake(format!("{} is not an octal code", brief(&Value::from(code)))).help(
                "write 0 or 4, a point, and digits from 0 to 7, as in \"0.137\"; digits in brackets repeat, as in \"4.[3]\"",
            )
        })
    }

    /// The digit for each amount from 0, up to where they start to repeat.
    fn fixed(&self) -> Vec<u8> {
        [&[self.whole], self.digits].concat()
    }
}
