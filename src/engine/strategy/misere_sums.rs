//! Answers questions about misère sums, by a quotient or by a search of merged games.
//!
//! A quotient may be infinite, and no one can tell beforehand. So it has only the steps that search has earned for it,
//! and the two take turns that grow. Search stops at each sum that the quotient covers so far.

use crate::base::{Cause, Fallible, Fault, Problem, overflow};
use crate::engine::memo::{KeptQuotient, MergedGames, MisereCache};
use crate::engine::results::QuotientUsed;
use crate::engine::runtime::merging::merge_part;
use crate::engine::state::Engine;
use crate::engine::theory::misere::{
    Growth, Wanted, announce, describe, element_of, heap_of, take_and_break, with_cache,
};
use crate::engine::theory::unless_it_fails;
use crate::language::value::{Position, brief};
use crate::math::misere::{Budget, Element, Forms, Sum, SumSearch};
use crate::math::solve::measures::{Exponents, shortened};

/// Search takes this many steps for each that the quotient may.
const SEARCH_STEPS_PER_CREDIT: u64 = 2;
/// Where search cannot reach, a quotient gets this many steps for each stone of a huge heap: ten seconds or so.
const LAST_STEPS_PER_STONE: u64 = 15_000;
/// No memory holds a play that is this many times as long as a huge heap has stones.
const HOPELESS_PLAY: usize = 1000;

/// Something that can be asked about a sum.
pub trait Goal {
    type Answer;
    const NEEDS_NIM_HEAPS: bool;
    /// Gives `None` if the quotient needs more Nim heaps.
    fn by_quotient(element: Element, kept: &KeptQuotient, forms: &Forms) -> Option<Self::Answer>;
    fn by_search(search: Searching, sum: &Sum, budget: &mut Budget) -> Fallible<Self::Answer>;
}

pub struct Searching<'a> {
    search: &'a mut SumSearch,
    forms: &'a Forms,
    kept: &'a KeptQuotient,
}

pub struct IsLost;
pub struct MisereValue;
pub struct GenusExponents;

impl Goal for IsLost {
    type Answer = bool;
    const NEEDS_NIM_HEAPS: bool = false;

    fn by_quotient(element: Element, kept: &KeptQuotient, _: &Forms) -> Option<bool> {
        Some(kept.quotient.monoid().is_lost(element))
    }

    fn by_search(Searching { search, forms, kept }: Searching, sum: &Sum, budget: &mut Budget) -> Fallible<bool> {
        search.is_lost(sum, forms, &kept.quotient, budget)
    }
}

impl Goal for MisereValue {
    type Answer = u64;
    const NEEDS_NIM_HEAPS: bool = true;

    fn by_quotient(element: Element, kept: &KeptQuotient, forms: &Forms) -> Option<u64> {
        kept.value_of(element, forms)
    }

    fn by_search(Searching { search, forms, .. }: Searching, sum: &Sum, budget: &mut Budget) -> Fallible<u64> {
        search.value(sum, forms, budget)
    }
}

impl Goal for GenusExponents {
    type Answer = Exponents;
    const NEEDS_NIM_HEAPS: bool = true;

    /// Adds heaps of 2 until the element is that of two heaps before, and so alternates for ever.
    fn by_quotient(element: Element, kept: &KeptQuotient, forms: &Forms) -> Option<Exponents> {
        let (monoid, two) = (kept.quotient.monoid(), kept.quotient.element_of(forms.sum(*kept.nim_heaps.get(2)?))?);
        let mut elements = vec![element, monoid.times(element, two)];
        loop {
            let next = monoid.times(elements[elements.len() - 1], two);
            let has_repeated = elements.contains(&next);
            elements.push(next);
            if has_repeated {
                return elements.iter().map(|&sum| kept.value_of(sum, forms)).collect::<Option<_>>().map(shortened);
            }
        }
    }

    fn by_search(Searching { search, forms, .. }: Searching, sum: &Sum, budget: &mut Budget) -> Fallible<Exponents> {
        search.exponents(sum, forms, budget)
    }
}

/// Answers a question about a position whose play must end. It fails with `Fault::OverBudget` if search has taken
/// `most_steps`.
pub fn ask<G: Goal>(engine: &mut Engine, position: &Position, most_steps: u64) -> Fallible<G::Answer> {
    let wanted = Wanted::position(engine, position)?;
    with_cache(engine, |engine, cache| {
        if let Some((kept, answer)) = covering::<G>(engine, cache, &wanted) {
            announce(engine, kept);
            return Ok(answer);
        }
        let mut kept = cache.take(wanted.topic(engine, G::NEEDS_NIM_HEAPS));
        let answer = Turns { engine, cache, kept: &mut kept, wanted: &wanted }.take::<G>(position, most_steps);
        cache.keep(kept);
        answer
    })
}

/// The quotient that already answers this question, if there is one.
pub fn quotient_for<G: Goal>(engine: &mut Engine, position: &Position) -> Fallible<Option<QuotientUsed>> {
    let wanted = Wanted::position(engine, position)?;
    with_cache(
        engine,
        |engine, cache| Ok(covering::<G>(engine, cache, &wanted).map(|(kept, _)| describe(engine, kept))),
    )
}

fn covering<'a, G: Goal>(
    engine: &Engine,
    MisereCache { merged, quotients, .. }: &'a mut MisereCache,
    wanted: &Wanted,
) -> Option<(&'a mut KeptQuotient, G::Answer)> {
    // A quotient of order 1 has nothing in it yet.
    let is_of_use =
        |kept: &&mut KeptQuotient| kept.topic.has_nim_heaps == G::NEEDS_NIM_HEAPS && kept.quotient.monoid().order() > 1;
    let mut useful = quotients.iter_mut().rev().filter(is_of_use);
    useful.find_map(|kept| read::<G>(engine, merged, kept, wanted).map(|answer| (kept, answer)))
}

fn read<G: Goal>(engine: &Engine, games: &MergedGames, kept: &KeptQuotient, wanted: &Wanted) -> Option<G::Answer> {
    G::by_quotient(element_of(engine, games, kept, wanted.sums.parts(0))?, kept, &games.forms)
}

struct Turns<'a> {
    engine: &'a mut Engine,
    cache: &'a mut MisereCache,
    kept: &'a mut KeptQuotient,
    wanted: &'a Wanted,
}

impl Turns<'_> {
    fn take<G: Goal>(mut self, position: &Position, most_steps: u64) -> Fallible<G::Answer> {
        let (limits, first_turn) = (self.engine.limits.clone(), self.engine.settings().warm_up.steps_before_quotients);
        if self.has_hopeless_heap()? {
            let too_large = Problem::limit(format!("{} is too large to search", brief(position)));
            return self.by_quotient_alone::<G>(too_large);
        }
        let (mut searched, mut search_turn) = (0u64, first_turn.max(1));
        loop {
            let account = self.kept.account;
            if account.credit >= first_turn.max(2 * account.too_few) {
                let mut budget = Budget::of_steps(account.credit, &limits);
                let answer = self.by_quotient::<G>(|growth, wanted, read| growth.until(wanted, &mut budget, read));
                self.kept.account.credit = budget.left();
                // A mistake, or a lack of memory, is for search to meet if it matters.
                match answer {
                    Ok(answer) => return Ok(answer),
                    Err(_) => limits.poll().map(|()| self.kept.account.too_few = account.credit)?,
                }
            }
            let mut budget = Budget::of_steps(search_turn.min(most_steps - searched), &limits);
            let answer = self.by_search::<G>(&mut budget);
            self.kept.account.credit += budget.spent().div_ceil(SEARCH_STEPS_PER_CREDIT);
            (searched, search_turn) = (searched.saturating_add(budget.spent()), search_turn.saturating_mul(2));
            match answer {
                Err(problem) if problem.fault == Some(Fault::OverBudget) && searched < most_steps => {}
                Err(problem) if problem.cause == Cause::Limit && problem.fault.is_none() && limits.poll().is_ok() => {
                    self.cache.search = SumSearch::default();
                    return self.by_quotient_alone::<G>(problem);
                }
                answer => return answer,
            }
        }
    }

    /// Whether some heap's play is too long for any memory, or it splits in more ways than any could hold.
    fn has_hopeless_heap(&mut self) -> Fallible<bool> {
        let huge = self.engine.settings().huge as usize;
        for key in self.wanted.sums.keys() {
            let Some((family, heap)) = heap_of(self.engine, key).filter(|&(_, heap)| heap > huge) else { continue };
            let theory = self.engine.memo.theory_of(family);
            let rules = unless_it_fails(self.engine, |engine| take_and_break(engine, theory))?;
            if rules.is_some_and(|rules| rules.splits || heap / rules.reach.max(1) / HOPELESS_PLAY > huge) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn by_search<G: Goal>(&mut self, budget: &mut Budget) -> Fallible<G::Answer> {
        let (MisereCache { merged, search, .. }, mut sum) = (&mut *self.cache, Sum::default());
        for part in self.wanted.sums.parts(0) {
            let own = merge_part(self.engine, merged, part.key, budget, &mut |_, _| Ok(()))?;
            sum = sum.plus(merged.forms.sum(own), part.copies).ok_or_else(|| overflow("the number of copies"))?;
        }
        G::by_search(Searching { search, forms: &merged.forms, kept: self.kept }, &sum, budget)
    }

    fn by_quotient<G: Goal>(
        &mut self,
        grow: impl FnOnce(&mut Growth, &Wanted, &dyn Fn(&Growth) -> Option<G::Answer>) -> Fallible<G::Answer>,
    ) -> Fallible<G::Answer> {
        let (wanted, mut growth) =
            (self.wanted, Growth { engine: self.engine, games: &mut self.cache.merged, kept: self.kept });
        let answer = grow(&mut growth, wanted, &|growth| read::<G>(growth.engine, growth.games, growth.kept, wanted))?;
        announce(self.engine, self.kept);
        Ok(answer)
    }

    /// `why` says what has kept search from an answer.
    fn by_quotient_alone<G: Goal>(&mut self, why: Problem) -> Fallible<G::Answer> {
        let steps = LAST_STEPS_PER_STONE * self.engine.settings().huge as u64;
        match self.by_quotient::<G>(|growth, wanted, read| growth.alone_until(wanted, steps, read)) {
            Err(reason) if reason.cause == Cause::Limit && self.engine.limits.poll().is_ok() => {
                let why = if reason.message == why.message { why } else { why.with_remark(reason.message.clone()) };
                let help =
                    "a huge heap needs a misère quotient with a period; `pattern misere(G(n)) for n in …` shows one";
                Err(if why.help.is_some() { why } else { why.help(help) })
            }
            answer => answer,
        }
    }
}
