//! Finds the quotient of just the positions that a program lists, as a value.

use hashbrown::HashMap;

use crate::base::{Cause, Fallible, Fault, Problem};
use crate::engine::memo::MergedGames;
use crate::engine::results::Technique;
use crate::engine::runtime::merging::merge_and_tell;
use crate::engine::runtime::options::packed_exactly;
use crate::engine::state::Engine;
use crate::language::value::{MisereQuotient, Part, Position, Run, brief};
use crate::math::misere::{Element, Quotient, StepBudget, SumId};

/// Takes one position after another, so that a stop leaves the quotient of those before it.
#[derive(Default)]
struct ListedQuotient {
    /// These are merged afresh, so that the forms are just those of the positions and their followers.
    games: MergedGames,
    quotient: Quotient,
    covered_forms: usize,
    followers: Vec<(Box<[u8]>, SumId)>,
    /// The positions that are finished, their followers, and the order of their quotient.
    finished: usize,
    finished_followers: usize,
    order: usize,
}

impl ListedQuotient {
    fn add_all(&mut self, engine: &mut Engine, positions: &[Position], budget: &mut StepBudget) -> Fallible<()> {
        let added = positions.iter().try_for_each(|position| {
            self.add(engine, position, budget).map(|()| {
                engine.limits.set_activity(Some(self.reach(positions)));
            })
        });
        engine.limits.set_activity(None);
        added
    }

    fn add(&mut self, engine: &mut Engine, position: &Position, budget: &mut StepBudget) -> Fallible<()> {
        position.refuse_win_under_misere()?;
        let limits = engine.limits.clone();
        for key in packed_exactly(engine, std::slice::from_ref(position))?.keys() {
            let keep = &mut |key: &[u8], sum| limits.push(&mut self.followers, (key.into(), sum));
            merge_and_tell(engine, &mut self.games, key, budget, keep)?;
        }
        // Every game that has a move leads to the first form.
        if self.followers.iter().rev().any(|&(_, sum)| sum != SumId::ZERO) {
            for form in self.games.forms.after_first(self.covered_forms) {
                self.quotient.cover([form], &self.games.forms, budget)?;
            }
            self.covered_forms = self.games.forms.len();
        }
        position.runs().iter().for_each(|run| engine.counters.note(run.part.game.id, Technique::MisereQuotient));
        self.finished_followers = self.followers.len();
        (self.finished, self.order) = (self.finished + 1, self.quotient.monoid().order());
        Ok(())
    }

    fn reach(&self, positions: &[Position]) -> String {
        format!("up to {} the quotient has order {}", brief(&positions[self.finished - 1]), self.order)
    }

    /// Adds how far the work has got to the reason why it has stopped.
    fn stopped(&self, mut problem: Problem, positions: &[Position]) -> Problem {
        if problem.fault == Some(Fault::Cycle) && problem.help.is_none() {
            return problem.help("a quotient is only for games that end; ask `wins(misere(P))` instead");
        }
        if !matches!(problem.cause, Cause::Limit | Cause::Interrupted) {
            return problem;
        }
        if self.finished > 0 {
            problem = problem.with_remark(self.reach(positions));
        }
        match (self.quotient.unfinished_order(), brief(&positions[self.finished])) {
            (Some(order), next) => {
                problem.with_remark(format!("for {next} it may be infinite: the latest candidate has order {order}"))
            }
            _ if problem.help.is_some() => problem,
            _ => problem
                .help("list smaller positions; `pattern misere(G(n)) for n in …` gives the quotient of all heaps"),
        }
    }

    fn finish(self, engine: &mut Engine, positions: &[Position]) -> Fallible<MisereQuotient> {
        let (monoid, numbers) =
            self.quotient.monoid().with_fewest_letters(&mut StepBudget::unlimited(&engine.limits))?;
        let mut followers = HashMap::new();
        engine.limits.grow(&mut followers, self.followers.len())?;
        for (key, sum) in &self.followers[..self.finished_followers] {
            engine.limits.poll()?;
            let element = self.quotient.element_of(self.games.forms.sum(*sum)).expect("every form is covered");
            followers.insert(engine.part_of(key), numbers[element as usize]);
        }
        let mut quotient = MisereQuotient { monoid, followers, listed: Vec::new() };
        for position in positions {
            let element = element_in(engine, &quotient, position)?;
            quotient.listed.push((position.in_normal_play(), element));
        }
        Ok(quotient)
    }
}

/// The quotient of all sums of these positions and their followers. Only a limit stops it.
pub fn quotient_of(engine: &mut Engine, positions: &[Position]) -> Fallible<MisereQuotient> {
    let (mut builder, mut budget) = (ListedQuotient::default(), StepBudget::unlimited(&engine.limits));
    builder.add_all(engine, positions, &mut budget).map_err(|problem| builder.stopped(problem, positions))?;
    builder.finish(engine, positions)
}

/// The quotient of as many of the first positions as so many steps allow, if that is any.
pub fn quotient_within_reach(
    engine: &mut Engine,
    positions: &[Position],
    steps: u64,
) -> Fallible<Option<MisereQuotient>> {
    let (mut builder, mut budget) = (ListedQuotient::default(), StepBudget::of_steps(steps, &engine.limits));
    if builder.add_all(engine, positions, &mut budget).is_ok() {
        return builder.finish(engine, positions).map(Some);
    }
    engine.limits.poll()?;
    match &positions[..builder.finished] {
        [] => Ok(None),
        // The work on the next position has made the quotient larger already.
        finished if builder.quotient.monoid().order() > builder.order => quotient_of(engine, finished).map(Some),
        finished => builder.finish(engine, finished).map(Some),
    }
}

pub fn element_in(engine: &mut Engine, quotient: &MisereQuotient, position: &Position) -> Fallible<Element> {
    position.refuse_win_under_misere()?;
    let packed = packed_exactly(engine, std::slice::from_ref(position))?;
    let runs = packed.parts(0).map(|part| Run { part: engine.part_of(part.key), copies: part.copies });
    quotient.element_of(runs).map_err(|stranger: Part| {
        Problem::mistake(format!("{} has no element in this quotient", brief(&stranger))).help(
            "only the positions given to `misere_quotient`, and those that can follow them, have one; add it there",
        )
    })
}
