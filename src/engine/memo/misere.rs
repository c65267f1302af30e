//! What is known about misère sums: merged games, searched sums, and the quotients that are under way.

use super::FamilyId;
use crate::base::{Fallible, Limits, saturating_usize};
use crate::math::laws::periodicity::Period;
use crate::math::laws::term::TheoryId;
use crate::math::misere::{Element, Forms, Marking, Quotient, SumId, SumSearch};
use crate::math::solve::Store;

/// With more quotients than this, the one that was used longest ago is dropped.
const MAX_KEPT_QUOTIENTS: usize = 16;

#[derive(Default)]
pub struct MisereCache {
    pub merged: MergedGames,
    pub search: SumSearch,
    /// The one that was used last comes last.
    pub quotients: Vec<KeptQuotient>,
}

#[derive(Default)]
pub struct MergedGames {
    pub forms: Forms,
    /// The sum of forms that each part equals, by its key.
    sums: Store,
    /// The number of moves that those parts have in all.
    moves: u64,
}

/// Says which questions a quotient is for. Unrelated games would only make each other's quotients larger.
#[derive(Clone, PartialEq, Eq)]
pub struct Topic {
    /// The families of the parts that are asked about, in ascending order.
    pub families: Vec<FamilyId>,
    pub marking: Marking,
}

/// A quotient that grows with the questions on its topic.
pub struct KeptQuotient {
    pub topic: Topic,
    pub quotient: Quotient,
    pub rows: Vec<HeapRow>,
    pub account: Account,
    /// How many periods it had when the user was last told of it.
    pub told_periods: Option<usize>,
}

/// The heaps of a take-and-break game, from 0 up, that a quotient covers.
pub struct HeapRow {
    pub family: FamilyId,
    pub theory: TheoryId,
    pub heaps: Vec<SumId>,
    pub proved: Option<ProvedPeriod>,
}

/// A period holds for the quotient of this order. A larger one may tell more heaps apart.
#[derive(Clone, Copy)]
pub struct ProvedPeriod {
    pub period: Period,
    pub order: usize,
}

/// The steps of work that a quotient has earned and spent.
#[derive(Clone, Copy, Default)]
pub struct Account {
    /// Search earns these for it.
    pub credit: u64,
    /// The most steps that have been too few.
    pub too_few: u64,
    /// The steps that it has had in vain where no search could take its place.
    pub spent_alone: u64,
}

impl MergedGames {
    #[inline]
    pub fn sum_of(&self, key: &[u8]) -> Option<SumId> {
        self.sums.word(key).map(SumId::from_word)
    }

    pub fn moves(&self) -> u64 {
        self.moves
    }

    pub fn record(&mut self, key: &[u8], sum: SumId, moves: usize, limits: &Limits) -> Fallible<()> {
        self.moves += moves as u64;
        self.sums.make_room(limits).map(|()| self.sums.set_word(key, sum.word()))
    }
}

impl MisereCache {
    /// Lends out the quotient for a topic, which may be new. `keep` takes it back.
    pub fn take(&mut self, topic: Topic) -> KeptQuotient {
        match self.quotients.iter().rposition(|kept| kept.topic == topic) {
            Some(place) => self.quotients.remove(place),
            None => {
                let (rows, account, told_periods) = Default::default();
                KeptQuotient { quotient: Quotient::new(topic.marking), topic, rows, account, told_periods }
            }
        }
    }

    pub fn keep(&mut self, kept: KeptQuotient) {
        if self.quotients.len() == MAX_KEPT_QUOTIENTS {
            self.quotients.remove(0);
        }
        self.quotients.push(kept);
    }
}

impl KeptQuotient {
    pub fn row(&self, family: FamilyId) -> Option<&HeapRow> {
        self.rows.iter().find(|row| row.family == family)
    }

    /// The period of a row's elements, if that has been proved for the quotient as it is now.
    pub fn period_of(&self, row: &HeapRow) -> Option<Period> {
        row.proved.filter(|proved| proved.order == self.quotient.monoid().order()).map(|proved| proved.period)
    }

    /// A heap of any size has an element once its row has a period.
    pub fn element_of_heap(&self, row: &HeapRow, heap: u64, forms: &Forms) -> Option<Element> {
        let alike = || {
            let Period { start, length, .. } = self.period_of(row)?;
            Some(&row.heaps[start + ((heap - start as u64) % length as u64) as usize])
        };
        self.quotient.element_of(forms.sum(*row.heaps.get(saturating_usize(heap)).or_else(alike)?))
    }
}
