//! Proofs and laws must rest on the moves, and a `reduce` is only the user's word. Its values spread into every table, so
//! they are worked out on a second machine, whose games have no `reduce` and whose records no `reduce` has touched.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;

use super::{Machine, Settings};
use crate::base::{Cause, Fallible, Place};
use crate::language::check::program::{Definition, Expr, Game, GlobalId, Kind};
use crate::language::value::GameId;

/// The moves alone are given this many times as long as the `reduce` took.
const PATIENCE_FACTOR: u32 = 4;

#[derive(Default)]
pub(super) struct Unreduced {
    /// It is made when it is first needed.
    machine: Option<Box<Machine>>,
    /// A `let` that asked the solver is worked out again there.
    definitions: HashMap<GlobalId, Arc<Definition>>,
}

/// All that some code can come to use.
#[derive(Default)]
pub(super) struct Footprint {
    games: BTreeSet<GameId>,
    globals: BTreeSet<GlobalId>,
    pub asks_solver: bool,
    /// Empty if the machine applies none of them anyway.
    pub reduces: Vec<Place>,
}

impl Unreduced {
    pub fn define(&mut self, global: GlobalId, definition: Arc<Definition>) {
        self.definitions.insert(global, definition);
    }

    pub fn forget(&mut self) {
        self.machine = None;
    }
}

impl Machine {
    pub(super) fn footprint<'a>(&'a self, code: impl IntoIterator<Item = &'a Expr>) -> Footprint {
        self.footprint_from(code.into_iter().collect(), &[])
    }

    /// A game that is given a position can come to use any other.
    pub(super) fn footprint_of_game(&self, game: GameId) -> Footprint {
        let all = self.program.games.iter().map(|game| game.signature.id);
        let is_given_position = self.program.game(game).signature.parameters.iter().any(|own| own.ty.holds_position());
        self.footprint_from(Vec::new(), &all.filter(|&other| other == game || is_given_position).collect::<Vec<_>>())
    }

    /// Whether every `let` that the code can come to use has its value.
    pub(super) fn has_values_for(&self, code: &Expr) -> bool {
        self.footprint([code]).globals.iter().all(|global| self.globals[global.0].is_some())
    }

    fn footprint_from<'a>(&'a self, mut pending: Vec<&'a Expr>, games: &[GameId]) -> Footprint {
        let (mut found, mut functions) = (Footprint::default(), HashSet::new());
        let rules = |game: GameId| self.program.game(game).expressions();
        found.games.extend(games);
        pending.extend(games.iter().copied().flat_map(rules));
        while let Some(code) = pending.pop() {
            code.visit(&mut |expr| match &*expr.kind {
                Kind::Part(game, _) if found.games.insert(game.id) => pending.extend(rules(game.id)),
                Kind::Call(id, _) if functions.insert(*id) => pending.push(&self.program.function(*id).body),
                Kind::Global(id) if found.globals.insert(*id) => {
                    pending.extend(self.unreduced.definitions.get(id).map(|definition| &definition.value));
                }
                Kind::Builtin(builtin, _) => found.asks_solver |= builtin.role.calls_solver(),
                _ => {}
            });
        }
        let reduces = found.games.iter().flat_map(|&game| &self.program.game(game).reduces);
        found.reduces = reduces.filter(|_| !self.settings.plain).map(|rule| self.sources.place(rule.span)).collect();
        found
    }

    /// Runs `work`, which must keep within the footprint, by the moves alone. `None` if that takes longer than `patience`.
    pub(super) fn by_moves_alone<T>(
        &mut self,
        footprint: &Footprint,
        patience: Duration,
        work: impl FnOnce(&mut Machine) -> Fallible<T>,
    ) -> Fallible<Option<T>> {
        let limits = self.limits.clone();
        // What is left of `--timeout` must also do for the answer that rests on a `reduce`.
        let patience =
            limits.time_left().filter(|_| patience < Duration::MAX).map_or(patience, |left| patience.min(left / 2));
        limits.attempt(patience, || {
            let mut machine = self.unreduced_machine();
            let result = self.copy_globals(footprint, &mut machine).and_then(|()| work(&mut machine));
            machine.release_frames();
            let holds_memory =
                result.as_ref().is_err_and(|problem| problem.cause == Cause::Limit) && limits.is_short_of_memory();
            self.unreduced.machine = (!holds_memory).then_some(machine);
            result
        })
    }

    /// Gives the moves alone their turn at a command that has taken `with_reduces`, and at least `least`. `None` if they
    /// reach no verdict, so that the one with the `reduce` rules stands.
    pub(super) fn verdict_of_moves<T>(
        &mut self,
        footprint: &Footprint,
        least: Duration,
        with_reduces: Duration,
        command: impl FnOnce(&mut Machine) -> Fallible<T>,
    ) -> Fallible<Option<Fallible<T>>> {
        let verdict = self.by_moves_alone(footprint, least.max(with_reduces * PATIENCE_FACTOR), command).transpose();
        self.limits.poll()?;
        Ok(match verdict {
            Some(Err(problem)) if problem.cause == Cause::Mistake => {
                self.notes.push(format!("without any `reduce`, this meets a mistake: {}", problem.message));
                None
            }
            Some(Err(problem)) if problem.cause != Cause::Refuted => None,
            verdict => verdict,
        })
    }

    /// Takes the machine out, with the program as it is now.
    fn unreduced_machine(&mut self) -> Box<Machine> {
        let settings = Settings { verify: false, ..self.settings };
        let mut machine = self.unreduced.machine.take().unwrap_or_else(|| Box::new(self.sibling(settings)));
        let mut program = self.program.clone();
        for (index, game) in program.games.iter_mut().enumerate().filter(|(_, game)| !game.reduces.is_empty()) {
            let without_reduces = || Arc::new(Game { reduces: Vec::new(), ..Game::clone(game) });
            *game = machine.program.games.get(index).cloned().unwrap_or_else(without_reduces);
        }
        machine.extend(program);
        machine.sources = self.sources.clone();
        machine
    }

    /// A `let` uses only earlier ones, which have lower ids.
    fn copy_globals(&mut self, footprint: &Footprint, machine: &mut Machine) -> Fallible<()> {
        for &global in &footprint.globals {
            let Some(definition) = self.unreduced.definitions.get(&global) else { continue };
            if machine.globals[global.0].is_some() {
                continue;
            }
            let (own, trusted) = (self.footprint([&definition.value]), &self.globals[global.0]);
            if !own.asks_solver || own.reduces.is_empty() {
                machine.globals[global.0] = trusted.clone();
                continue;
            }
            let by_moves = machine.interpreter(&[], definition.slots).eval(&definition.value)?;
            if trusted.as_ref().is_some_and(|trusted| *trusted != by_moves) {
                self.notes.push(format!(
                    "the `reduce` at {} is wrong: the moves give the `let` at {} another value, so searched results \
                     and proved ones may disagree",
                    own.reduces.iter().format(" or "),
                    self.sources.place(definition.value.span)
                ));
            }
            machine.globals[global.0] = Some(by_moves);
        }
        Ok(())
    }
}
