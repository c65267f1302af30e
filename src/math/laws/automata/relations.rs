//! The machines for relations between digits. Unless it says otherwise, each gives 1 where its relation holds.

use crate::base::IntOp;
use crate::math::laws::evaluation::apply;
use crate::math::laws::functions::DigitTally;
use crate::math::laws::machine::DigitMachine;
use crate::math::laws::numeration::Numeration;

/// How a tally is cut down to finitely many outputs.
#[derive(Clone, Copy)]
pub(super) enum Reduction {
    Modulo(i64),
    AtMost(i64),
}

/// The one track is this natural. A state is the number of its digits that have been read.
pub(super) fn constant(numeration: Numeration, n: i128) -> DigitMachine {
    let word = numeration.word(n);
    let step = |&read: &usize, digits: &[usize]| match digits[0] {
        0 if read == 0 => Some(0),
        digit => (word.get(read) == Some(&digit)).then_some(read + 1),
    };
    DigitMachine::explore(numeration, 1, 0, step, |&read| (read == word.len()).into())
}

/// The third track is the bit operation on the first two.
pub(super) fn bitwise(op: IntOp) -> DigitMachine {
    let step = |_: &(), digits: &[usize]| {
        (apply(op, digits[0] as i128, digits[1] as i128) == Some(digits[2] as i128)).then_some(())
    };
    DigitMachine::explore(Numeration::BINARY, 3, (), step, |_| 1)
}

/// The second word is the first with a 0 after it. A state is the digit that the first must have next.
pub(super) fn shifted(numeration: Numeration) -> DigitMachine {
    let step = |&wanted: &usize, digits: &[usize]| (digits[0] == wanted).then_some(digits[1]);
    DigitMachine::explore(numeration, 2, 0, step, |&wanted| (wanted == 0).into())
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum WhichTerm {
    Lowest,
    Highest,
    Any,
}

/// The second word has a single 1 where the first has a 1. The lowest and the highest term of 0 are 0.
pub(super) fn term(numeration: Numeration, which: WhichTerm) -> DigitMachine {
    let (may_precede, may_follow) = (which != WhichTerm::Highest, which != WhichTerm::Lowest);
    let or_zero = which != WhichTerm::Any;
    let step = |&(is_marked, has_ones): &(bool, bool), digits: &[usize]| match digits {
        [0, 0] => Some((is_marked, has_ones)),
        [1, 0] if [may_precede, may_follow][usize::from(is_marked)] => Some((is_marked, true)),
        [1, 1] if !is_marked => Some((true, true)),
        _ => None,
    };
    let output = |&(is_marked, has_ones): &(bool, bool)| (is_marked || (or_zero && !has_ones)).into();
    DigitMachine::explore(numeration, 2, (false, false), step, output)
}

/// Its output is the reduced tally of its one track. A state is that tally so far, once a digit other than 0 has come.
pub(super) fn reduced_tally(tally: &DigitTally, reduction: Reduction) -> DigitMachine {
    let step = |so_far: &Option<i64>, digits: &[usize]| {
        let count = match (tally, *so_far, digits[0]) {
            (_, None, 0) => return Some(None),
            (DigitTally::TrailingZeros, Some(zeros), 0) => zeros + 1,
            (DigitTally::TrailingZeros, ..) => 0,
            (DigitTally::Score(_, scores), _, digit) => so_far.unwrap_or(0) + i64::from(scores[digit]),
        };
        Some(Some(match reduction {
            Reduction::Modulo(modulus) => count % modulus,
            Reduction::AtMost(most) => count.min(most),
        }))
    };
    DigitMachine::explore(tally.numeration(), 1, None, step, |so_far| so_far.unwrap_or(0))
}
