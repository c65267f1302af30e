//! Runs a game's rules, compiled or not, and packs the options that they give for the solver.

use std::ops::ControlFlow::Continue;

use super::Machine;
use super::codec::{SmallHeaps, write_natural};
use super::families::Path;
use super::tiers::Tiers;
use crate::base::{Cause, Fallible, Problem};
use crate::compile::native::{CallArgs, Exit, Unit};
use crate::language::builtins::games;
use crate::language::eval::{Flow, Move};
use crate::language::value::{GameId, Part, Position, Value, brief};
use crate::math::solve::search::SearchSpace;
use crate::math::solve::{MemoEntry, Options, PartValue};

/// The indexes of a game's units among its tiers.
const MOVES_UNIT: usize = 0;
const REDUCE_UNITS: usize = 1;
pub(super) const MEX_UNITS: usize = 3;
pub(super) const WINDOWED_UNITS: usize = 6;

/// Which `reduce` rules apply.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Reductions {
    #[default]
    None,
    Exact,
    All,
}

/// The options that are being put together.
#[derive(Default)]
pub(super) struct Building {
    options: Options,
    reductions: Reductions,
    /// The games that have been reduced on the way to the present part.
    chain: Vec<GameId>,
    /// An option that is on record with this value ends the listing, and is then taken from here.
    witness: Option<u64>,
}

pub(super) fn tiers_of(game: GameId) -> impl Fn(&mut Machine) -> &mut Tiers {
    move |machine| &mut machine.games[game.index()].tiers
}

impl Machine {
    /// Has `work` add to `options`. Rules may call the solver, so this nests.
    #[inline]
    pub(super) fn build<T>(
        &mut self,
        options: &mut Options,
        reductions: Reductions,
        work: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<T> {
        let reductions = if self.settings.plain { Reductions::None } else { reductions };
        let inner = Building {
            options: std::mem::take(options),
            reductions,
            chain: std::mem::take(&mut self.spare_chain),
            witness: None,
        };
        let outer = std::mem::replace(&mut self.building, inner);
        let result = work(self);
        Building { options: *options, chain: self.spare_chain, .. } = std::mem::replace(&mut self.building, outer);
        result
    }

    #[inline(always)]
    pub(super) fn push_part(&mut self, game: GameId, arguments: &[&Value], copies: u64) -> Fallible<()> {
        if self.program.game(game).reduces.is_empty() || !self.try_reducing(game, arguments, copies)? {
            self.pack_part(game, arguments, copies);
        }
        Ok(())
    }

    /// Gives true if it has added the parts of a reduction.
    fn try_reducing(&mut self, game: GameId, arguments: &[&Value], copies: u64) -> Fallible<bool> {
        if self.settings.verify && self.building.chain.is_empty() {
            self.note_root(game, arguments)?;
        }
        let Building { reductions, chain, .. } = &self.building;
        if *reductions == Reductions::None || chain.contains(&game) {
            return Ok(false);
        }
        self.building.chain.push(game);
        let reduced = self.consulting(game, arguments, |this| this.push_reduction(game, arguments, copies));
        self.building.chain.pop();
        reduced
    }

    #[inline(always)]
    fn pack_part(&mut self, game: GameId, arguments: &[&Value], copies: u64) {
        let family = self.family(game, arguments);
        let parameters = &self.program.game(game).signature.parameters;
        self.building.options.add_part(copies, |key| {
            write_natural(family as u64, key);
            let mut size: u64 = 0;
            for &slot in &self.games[game.index()].varying {
                size = size.saturating_add(self.codec.write(arguments[slot], &parameters[slot].ty, key));
            }
            size
        });
    }

    #[inline(always)]
    pub(super) fn push_small_heaps(&mut self, family: u8, heaps: SmallHeaps) {
        self.building.options.add_part(1, |key| {
            key.push(family);
            heaps.write(key)
        });
    }

    /// Adds the result of a rule.
    pub(super) fn push_position(&mut self, position: &Position, copies: u64) -> Fallible<()> {
        position.refuse_misere("a rule cannot lead to")?;
        self.building.options.wins |= position.is_win();
        self.push_runs(position, copies)
    }

    pub(super) fn push_runs(&mut self, position: &Position, copies: u64) -> Fallible<()> {
        for run in position.runs() {
            // Past this, only the parity of a count can matter.
            let product = run.copies.checked_mul(copies).unwrap_or(u64::MAX - 1 + (run.copies & copies & 1));
            self.push_part(run.part.game.id, &run.part.borrowed(), product)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn finish_option(&mut self) -> Fallible<()> {
        self.building.options.end_option();
        if let Some(witness) = self.building.witness {
            let options = &self.building.options;
            let worth =
                options.parts(options.len() - 1).try_fold(PartValue::ZERO, |sum, part| match self.recall(part.key) {
                    MemoEntry::Solved(worth) => Some(sum.plus(worth, part.copies)),
                    MemoEntry::Unsolved { .. } => None,
                });
            if worth == Some(PartValue::Grundy(witness)) {
                self.building.witness = None;
                return Err(Problem::new(Cause::Suspended, ""));
            }
        }
        self.building.options.make_room(&self.limits)
    }

    /// Gives false if it stopped at an option that is on record with the value `witness`.
    pub(super) fn push_options_until(
        &mut self,
        id: GameId,
        arguments: &[&Value],
        witness: Option<u64>,
    ) -> Fallible<bool> {
        self.building.witness = witness;
        let listed = self.push_options(id, arguments);
        if self.building.witness == witness { listed.map(|()| true) } else { Ok(false) }
    }

    /// Gives false if no `reduce` applies.
    fn push_reduction(&mut self, id: GameId, arguments: &[&Value], copies: u64) -> Fallible<bool> {
        let exact_only = self.building.reductions == Reductions::Exact;
        let unit = |program: &crate::language::check::program::Program| Unit::Reduce {
            game: program.game(id).clone(),
            exact_only,
        };
        if let Some(code) = self.code(tiers_of(id), REDUCE_UNITS + usize::from(exact_only), unit) {
            let before = self.building.options.part_count();
            match code.run(self, arguments, &mut CallArgs { copies, ..CallArgs::default() }) {
                Err(problem) if lacks_context(&problem) => self.building.options.truncate_parts(before),
                exit => return Ok(exit? == Exit::Done),
            }
        }
        let game = self.program.game(id).clone();
        match self.interpret(tiers_of(id), arguments, game.slots, |run| run.reduction(&game, exact_only)) {
            None => self.push_reduction(id, arguments, copies),
            Some(reduced) => {
                reduced?.map_or(Ok(false), |(_, position)| self.push_position(&position, copies).map(|()| true))
            }
        }
    }

    /// Adds every option of a part. A mistake in compiled rules is met again in the interpreter, which can name the move.
    pub(super) fn push_options(&mut self, id: GameId, arguments: &[&Value]) -> Fallible<()> {
        if let Some(code) = self.code(tiers_of(id), MOVES_UNIT, |program| Unit::Moves(program.game(id).clone())) {
            self.games[id.index()].paths.add(Path::Compiled);
            match code.run(self, arguments, &mut CallArgs::default()) {
                Err(problem) if lacks_context(&problem) => self.building.options.clear(),
                exit => return exit.map(drop).map_err(|problem| problem.outside(games::SOURCE)),
            }
        }
        let game = self.program.game(id).clone();
        let listed = self.interpret(tiers_of(id), arguments, game.slots, |run| {
            run.moves(&game, &mut |run, _, result| {
                run.host.push_position(&result, 1)?;
                run.host.finish_option().map(Continue)
            })
        });
        let Some(listed) = listed else {
            self.building.options.clear();
            return self.push_options(id, arguments);
        };
        self.games[id.index()].paths.add(Path::Interpreted);
        listed.map(drop).map_err(|problem| problem.outside(games::SOURCE))
    }

    /// Visits the moves of a part in the user's terms, in rule order.
    pub(super) fn each_move(&mut self, part: &Part, visit: &mut dyn FnMut(&mut Self, Move) -> Flow) -> Flow {
        let (game, arguments) = (self.program.game(part.game.id).clone(), part.borrowed());
        let listed = self.consulting(part.game.id, &arguments, |this| {
            this.interpreter(&arguments, game.slots).moves(&game, &mut |run, rule, result| {
                result.refuse_misere("a rule cannot lead to").map_err(|problem| problem.at(rule.result.span))?;
                let action = run.current_move(rule, result);
                let was_waiting = game.calls_solver && run.host.consulting.remove(part);
                let flow = visit(run.host, action);
                run.host.consulting.extend(was_waiting.then(|| part.clone()));
                flow
            })
        });
        listed.map_err(|problem| problem.outside(games::SOURCE))
    }

    /// Runs a part's rules where no search marks the part as open, and catches them asking about it.
    #[inline]
    pub(super) fn consulting<T>(
        &mut self,
        id: GameId,
        arguments: &[&Value],
        work: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<T> {
        let game = self.program.game(id);
        if !game.calls_solver {
            return work(self);
        }
        let part = Part::new(&game.signature, arguments)?;
        if !self.consulting.insert(part.clone()) {
            return Err(Problem::mistake(format!("the rules of {} need their own answer", brief(&part)))
                .help("a rule may ask the solver only about positions that are nearer to the end"));
        }
        let result = self.deeper(work);
        self.consulting.remove(&part);
        result
    }
}

fn lacks_context(problem: &Problem) -> bool {
    problem.cause == Cause::Mistake && problem.context.is_none()
}
