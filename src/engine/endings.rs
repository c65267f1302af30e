//! Misère play, draws, and the length of play.

use std::ops::ControlFlow::{Break, Continue};

use itertools::Itertools;

use super::Machine;
use super::results::{Convention, Valuation};
use super::webs::{Weave, Weaving};
use crate::base::{Fallible, Problem};
use crate::language::builtins::{Role, Solver, games};
use crate::language::check::program::{Expr, Kind, Program};
use crate::language::value::{List, Position, Value, brief};
use crate::math::solve::measures::Exponents;
use crate::math::solve::move_graph::{GraphSource, MoveGraph, NodeId};
use crate::math::solve::search;

/// For each game, whether play from it might reach a loopy game. It errs towards yes, which only costs speed.
pub(super) fn games_that_may_draw(program: &Program) -> Vec<bool> {
    let mut games: Vec<bool> = program.games.iter().map(|game| game.loopy).collect();
    let mut functions = vec![false; program.functions.len()];
    let mut changed = program.has_endless_play;
    while std::mem::take(&mut changed) {
        let draws = |expr: &Expr, games: &[bool], functions: &[bool]| {
            let mut found = false;
            expr.visit(&mut |expr| {
                found |= match &*expr.kind {
                    Kind::Part(game, _) => games[game.id.index()],
                    Kind::Call(id, _) => functions[id.0] && expr.ty.holds_position(),
                    Kind::Global(_) => expr.ty.holds_position(),
                    Kind::Builtin(builtin, _) => builtin.role == Role::Query && expr.ty.holds_position(),
                    _ => false,
                }
            });
            found
        };
        for (index, function) in program.functions.iter().enumerate() {
            if !functions[index] && draws(&function.body, &games, &functions) {
                (functions[index], changed) = (true, true);
            }
        }
        for (index, game) in program.games.iter().enumerate() {
            let is_given_one = game.signature.parameters.iter().any(|parameter| parameter.ty.holds_position());
            if !games[index] && (is_given_one || game.expressions().any(|expr| draws(expr, &games, &functions))) {
                (games[index], changed) = (true, true);
            }
        }
    }
    games
}

/// Bouton's rule: misère Nim is Nim, except that the value is flipped when no heap is above 1.
fn misere_nim(position: &Position) -> Option<(u64, bool)> {
    position.runs().iter().try_fold((0, true), |(sum, all_small), run| {
        let heap = (run.part.game.id == games::NIM).then(|| run.part.arguments[0].int() as u64)?;
        Some((sum ^ (heap * (run.copies & 1)), all_small && heap <= 1))
    })
}

impl Machine {
    pub(super) fn may_draw(&self, position: &Position) -> bool {
        position.runs().iter().any(|run| self.games[run.part.game.id.index()].may_draw)
    }

    pub fn convention(&self, position: &Position) -> Convention {
        Convention { misere: position.is_misere(), draws: self.may_draw(position) }
    }

    pub(super) fn by_bouton(&self, position: &Position) -> Option<(u64, bool)> {
        misere_nim(position).filter(|_| position.is_misere() && !self.settings.plain)
    }

    pub fn valuation(&mut self, position: &Position) -> Fallible<Valuation> {
        if let Some((sum, all_small)) = self.by_bouton(position) {
            return Ok(Valuation::Grundy(sum ^ u64::from(all_small)));
        }
        if !position.is_misere() && !self.may_draw(position) {
            return self.worth(position).map(Valuation::from);
        }
        self.with_node(
            if position.is_misere() { Weave::Misere } else { Weave::Parts },
            position,
            |labelled, node, limits| {
                labelled.smith.catch_up(&labelled.web, limits)?;
                Ok(labelled.smith.valuation(&labelled.web, node))
            },
        )
    }

    /// A position's component in its web, and its rank there.
    pub(super) fn standing(&mut self, position: &Position) -> Fallible<(u32, i64)> {
        self.with_node(
            if position.is_misere() { Weave::Misere } else { Weave::Parts },
            position,
            |labelled, node, limits| {
                labelled.smith.catch_up(&labelled.web, limits)?;
                Ok((labelled.web.component_of(node), labelled.smith.rank(node).into()))
            },
        )
    }

    /// `None` if play can go round in a cycle.
    pub(super) fn find_genus(&mut self, position: &Position) -> Fallible<Option<String>> {
        let (normal, misere) = (position.in_normal_play(), position.in_normal_play().misere()?);
        let exponents: Option<Exponents> = match self.by_bouton(&misere) {
            Some((sum, true)) => Some([sum ^ 1, sum ^ 2, sum].into_iter().collect()),
            Some((sum, false)) => Some([sum, sum ^ 2].into_iter().collect()),
            None => self.with_node(Weave::Misere, &misere, |labelled, node, limits| {
                Ok(labelled.genus.of(node, &labelled.web, limits)?.cloned())
            })?,
        };
        let Some(exponents) = exponents else { return Ok(None) };
        let value = self.grundy(&normal)?;
        Ok(Some(match exponents.iter().all(|&exponent| exponent < 10) {
            true => format!("{value}^{}", exponents.iter().format("")),
            false => format!("{value}^({})", exponents.iter().format(", ")),
        }))
    }

    pub(super) fn find_remoteness(&mut self, position: &Position) -> Fallible<i64> {
        let misere = position.is_misere();
        let ending =
            self.with_node(if misere { Weave::Misere } else { Weave::Whole }, position, |labelled, node, limits| {
                labelled.remoteness.of(node, &labelled.web, misere, limits)
            })?;
        ending.map(|ending| ending.moves as i64).ok_or_else(|| {
            Problem::mistake(format!("{} is a draw, so its play has no length", brief(position)))
                .help("ask `draws(P)` first")
        })
    }

    /// Breadth first on packed positions; the way that is found is then played again in the user's terms.
    pub(super) fn find_shortest(&mut self, position: &Position) -> Fallible<List> {
        let weave = if position.is_misere() { Weave::Misere } else { Weave::Whole };
        let mut web = MoveGraph::default();
        let mut way =
            search::uninterrupted(self, |this| way_to_an_end(&mut web, &mut Weaving::new(this, weave), position))?;
        let (mut play, mut current) = (Vec::new(), position.clone());
        way.pop();
        while let Some(node) = way.pop() {
            let from = current.clone();
            let _ = self.each_move_of(&from, &mut |this, run, action| {
                current = from.replacing(run, 0, &action.result)?;
                Ok(if Weaving::new(this, weave).node_of(&mut web, &current)? == node {
                    Break(())
                } else {
                    Continue(())
                })
            })?;
            self.limits.push(&mut play, Value::from(current.clone()))?;
        }
        List::collect(play.into_iter(), &self.limits)
    }
}

/// The nodes of a shortest play, from its end back to `position`.
fn way_to_an_end(web: &mut MoveGraph, weaving: &mut Weaving, position: &Position) -> Fallible<Vec<NodeId>> {
    let (root, mut key) = (weaving.node_of(web, position)?, Vec::new());
    // Nodes are numbered as they are met, which is the order in which to take them.
    let mut parents = vec![root];
    for node in 0.. {
        if node as usize == web.len() {
            break;
        }
        web.expand(node, weaving, &mut key)?;
        weaving.limits().resize(&mut parents, web.len(), node)?;
        if web.successors(node).len() == 0 {
            return Ok(
                std::iter::successors(Some(node), |&node| (node != root).then(|| parents[node as usize])).collect()
            );
        }
    }
    Err(Problem::mistake(format!("no play from {} ever ends", brief(position)))
        .help("a play ends at a position with no move; see `end if`"))
}

/// Of moves that keep a win, each with how it changes the rank, those that cannot be part of a circle. A move that leaves
/// its component has `None`, and there are only so many of those in a play. Failing one, the greatest fall in rank is safe:
/// it is at least as great as the rise that the opponent has just made.
pub(super) fn making_progress<T>(moves: Vec<(T, Option<i64>)>) -> impl Iterator<Item = T> {
    let best = moves.iter().map(|(_, change)| *change).min();
    moves.into_iter().filter(move |(_, change)| Some(*change) == best).map(|(action, _)| action)
}
