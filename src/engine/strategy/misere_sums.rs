//! Answers questions about misère sums, by a quotient or by a search of merged games.
//!
//! A quotient may be infinite, and no one can tell beforehand. So it has only the steps that search has earned for it,
//! and the two take turns that grow. Search stops at each sum that the quotient covers so far.

use smallvec::SmallVec;

use super::misere_goals::{MisereGoal, Searching};
use crate::base::{Cause, Fallible, Fault, Problem, overflow};
use crate::engine::memo::{KeptQuotient, MergedGames, MisereCache};
use crate::engine::results::QuotientUsed;
use crate::engine::runtime::merging::merge_part;
use crate::engine::state::Engine;
use crate::engine::theory::misere::{
    QuotientGrowth, Wanted, announce, describe, element_of, heap_of, take_and_break, with_cache,
};
use crate::engine::theory::unless_it_fails;
use crate::language::builtins::games;
use crate::language::value::{Part, Position, brief};
use crate::math::misere::{Marking, StepBudget, Sum, SumSearch};

/// Search takes this many steps for each that the quotient may.
const SEARCH_STEPS_PER_CREDIT: u64 = 2;
/// Where search cannot reach, a quotient gets this many steps for each stone of a huge heap: ten seconds or so.
const LAST_STEPS_PER_STONE: u64 = 15_000;
/// An optional answer gets this many steps for each stone of a huge heap, and this many more for each merged move.
const OPTIONAL_STEPS_PER_STONE: u64 = 1500;
const OPTIONAL_STEPS_PER_MOVE: u64 = 200;
/// No memory holds a play that is this many times as long as a huge heap has stones.
const HOPELESS_PLAY: usize = 1000;

/// How much work an answer is worth.
#[derive(Clone, Copy)]
pub enum Effort {
    /// Only a limit stops it.
    Full,
    /// It is given up after about a second, or after some times the work that merging has taken.
    Optional,
}

/// Answers a question about a position whose play must end.
pub fn ask<G: MisereGoal>(engine: &mut Engine, position: &Position, effort: Effort) -> Fallible<G::Answer> {
    let wanted = wanted_for::<G>(engine, position)?;
    with_cache(engine, |engine, cache| {
        if let Some((kept, answer)) = covering::<G>(engine, cache, &wanted) {
            announce(engine, kept);
            return Ok(answer);
        }
        let most_steps = match effort {
            Effort::Full => u64::MAX,
            Effort::Optional => {
                OPTIONAL_STEPS_PER_STONE * engine.settings().huge as u64
                    + OPTIONAL_STEPS_PER_MOVE * cache.merged.moves()
            }
        };
        let mut kept = cache.take(wanted.topic(engine, G::MARKING));
        let answer = Turns { engine, cache, kept: &mut kept, wanted: &wanted }.take::<G>(position, most_steps);
        cache.keep(kept);
        answer
    })
}

/// The quotient that already answers this question, if there is one.
pub fn quotient_for<G: MisereGoal>(engine: &mut Engine, position: &Position) -> Fallible<Option<QuotientUsed>> {
    let wanted = wanted_for::<G>(engine, position)?;
    with_cache(
        engine,
        |engine, cache| Ok(covering::<G>(engine, cache, &wanted).map(|(kept, _)| describe(engine, kept))),
    )
}

/// The position comes first, and then the Nim heaps that the goal needs.
fn wanted_for<G: MisereGoal>(engine: &mut Engine, position: &Position) -> Fallible<Wanted> {
    let nim = &engine.world.game(games::NIM).signature;
    let heaps = G::NIM_HEAPS.iter().map(|&size| Part { game: nim.clone(), arguments: [size.into()].into() }.into());
    let positions: SmallVec<[Position; 2]> = [position.clone()].into_iter().chain(heaps).collect();
    Wanted::positions(engine, &positions)
}

fn covering<'a, G: MisereGoal>(
    engine: &Engine,
    MisereCache { merged, quotients, .. }: &'a mut MisereCache,
    wanted: &Wanted,
) -> Option<(&'a mut KeptQuotient, G::Answer)> {
    // A quotient of order 1 has nothing in it yet.
    let is_of_use = |kept: &&mut KeptQuotient| kept.topic.marking == G::MARKING && kept.quotient.monoid().order() > 1;
    let mut useful = quotients.iter_mut().rev().filter(is_of_use);
    useful.find_map(|kept| read::<G>(engine, merged, kept, wanted).map(|answer| (kept, answer)))
}

fn read<G: MisereGoal>(
    engine: &Engine,
    games: &MergedGames,
    kept: &KeptQuotient,
    wanted: &Wanted,
) -> Option<G::Answer> {
    let elements = (0..wanted.sums.len()).map(|sum| element_of(engine, games, kept, wanted.sums.parts(sum)));
    Some(G::by_quotient(&elements.collect::<Option<SmallVec<[_; 2]>>>()?, kept.quotient.monoid()))
}

struct Turns<'a> {
    engine: &'a mut Engine,
    cache: &'a mut MisereCache,
    kept: &'a mut KeptQuotient,
    wanted: &'a Wanted,
}

impl Turns<'_> {
    fn take<G: MisereGoal>(mut self, position: &Position, most_steps: u64) -> Fallible<G::Answer> {
        let (limits, first_turn) = (self.engine.limits.clone(), self.engine.settings().warm_up.steps_before_quotients);
        if self.has_hopeless_heap()? {
            let too_large = Problem::limit(format!("{} is too large to search", brief(position)));
            return self.by_quotient_alone::<G>(too_large, most_steps);
        }
        let (mut searched, mut search_turn) = (0u64, first_turn.max(1));
        loop {
            let account = self.kept.account;
            if account.credit >= first_turn.max(2 * account.too_few) {
                let mut budget = StepBudget::of_steps(account.credit, &limits);
                let answer = self.by_quotient::<G>(|growth, wanted| growth.cover(wanted, &mut budget));
                self.kept.account.credit = budget.left();
                // A mistake, or a lack of memory, is for search to meet if it matters.
                match answer {
                    Ok(answer) => return Ok(answer),
                    Err(_) => limits.poll().map(|()| self.kept.account.too_few = account.credit)?,
                }
            }
            let mut budget = StepBudget::of_steps(search_turn.min(most_steps - searched), &limits);
            let answer = self.by_search::<G>(&mut budget);
            self.kept.account.credit += budget.spent().div_ceil(SEARCH_STEPS_PER_CREDIT);
            (searched, search_turn) = (searched.saturating_add(budget.spent()), search_turn.saturating_mul(2));
            match answer {
                Err(problem) if problem.fault == Some(Fault::OverBudget) && searched < most_steps => {}
                Err(problem) if problem.cause == Cause::Limit && problem.fault.is_none() && limits.poll().is_ok() => {
                    self.cache.search = SumSearch::default();
                    return self.by_quotient_alone::<G>(problem, most_steps);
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

    fn by_search<G: MisereGoal>(&mut self, budget: &mut StepBudget) -> Fallible<G::Answer> {
        let (MisereCache { merged, search, .. }, mut sum) = (&mut *self.cache, Sum::default());
        for part in self.wanted.sums.parts(0) {
            let own = merge_part(self.engine, merged, part.key, budget, &mut |_, _| Ok(()))?;
            sum = sum.plus(merged.forms.sum(own), part.copies).ok_or_else(|| overflow("the number of copies"))?;
        }
        G::by_search(Searching { search, forms: &merged.forms, quotient: &self.kept.quotient }, &sum, budget)
    }

    fn by_quotient<G: MisereGoal>(
        &mut self,
        cover: impl FnOnce(&mut QuotientGrowth, &Wanted) -> Fallible<()>,
    ) -> Fallible<G::Answer> {
        cover(
            &mut QuotientGrowth { engine: self.engine, games: &mut self.cache.merged, kept: self.kept },
            self.wanted,
        )?;
        announce(self.engine, self.kept);
        Ok(read::<G>(self.engine, &self.cache.merged, self.kept, self.wanted).expect("what is wanted is covered"))
    }

    /// `why` says what has kept search from an answer.
    fn by_quotient_alone<G: MisereGoal>(&mut self, why: Problem, most_steps: u64) -> Fallible<G::Answer> {
        let huge = self.engine.settings().huge as u64;
        let steps = (LAST_STEPS_PER_STONE * huge).min(most_steps / SEARCH_STEPS_PER_CREDIT);
        match self.by_quotient::<G>(|growth, wanted| growth.cover_alone(wanted, steps)) {
            Err(reason) if reason.cause == Cause::Limit && self.engine.limits.poll().is_ok() => {
                let why = if reason.message == why.message { why } else { why.with_remark(reason.message.clone()) };
                let help = match G::MARKING {
                    Marking::Outcomes => {
                        "a huge heap needs a quotient with a period; `pattern misere(G(n)) for n in …` shows one"
                    }
                    Marking::Values => "`wins` and `winning_moves` need no value, and so may reach further",
                };
                Err(if why.help.is_some() { why } else { why.help(help) })
            }
            answer => answer,
        }
    }
}
