//! What is known about how ints compare, beyond their bounds. So `n - 1 - k` needs no check inside `for k in 0..<n`.

use hashbrown::HashMap;

use super::codegen::Word;

const MAX_CEILINGS: usize = 8;

/// A word plus a constant.
type Term = (Word, i128);

#[derive(Clone, Default)]
pub(super) struct Facts {
    sums: HashMap<Word, Term>,
    /// For an int, the terms that it does not exceed.
    ceilings: HashMap<Word, Vec<Term>>,
}

impl Facts {
    pub fn term(&self, word: Word) -> Term {
        self.sums.get(&word).copied().unwrap_or((word, 0))
    }

    /// Records that `sum` is `word + constant`, with no overflow.
    pub fn note_sum(&mut self, sum: Word, word: Word, constant: i128) {
        let (base, offset) = self.term(word);
        if sum != word {
            self.sums.insert(sum, (base, offset + constant));
        }
    }

    /// Records that `a + gap <= b`. It must hold wherever `a` is used, or else be forgotten in time.
    pub fn note_below(&mut self, a: Word, gap: i64, b: Word) {
        let lowered = self.above(b).take(MAX_CEILINGS).map(|(word, more)| (word, more - i128::from(gap)));
        let ceilings: Vec<Term> = lowered.collect();
        self.ceilings.entry(a).or_default().extend(ceilings);
    }

    /// The word itself, and what it does not exceed.
    fn above(&self, word: Word) -> impl Iterator<Item = Term> {
        let (base, offset) = self.term(word);
        let ceilings = |word: Word| self.ceilings.get(&word).into_iter().flatten().copied();
        let of_base = ceilings(base).filter(move |_| base != word).map(move |(word, more)| (word, more + offset));
        [(base, offset)].into_iter().chain(ceilings(word)).chain(of_base)
    }

    /// The most by which `b` is known to exceed `a`. It may be below 0.
    pub fn gap(&self, a: Word, b: Word) -> Option<i64> {
        let (base, offset) = self.term(b);
        let gaps = self.above(a).filter(|&(word, _)| word == base).map(|(_, more)| offset - more);
        gaps.max()?.try_into().ok()
    }

    pub fn is_at_most(&self, a: Word, b: Word) -> bool {
        self.gap(a, b) >= Some(0)
    }
}
