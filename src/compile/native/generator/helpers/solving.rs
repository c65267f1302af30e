//! The helpers that hand options to the search, and ask the engine for values.

use std::ops::ControlFlow;
use std::slice::from_raw_parts;
use std::sync::Arc;

use super::super::Activation;
use super::{Flag, QuerySite};
use crate::base::{Cause, Halt};
use crate::language::check::program::{Expr, Kind};
use crate::language::eval::Flow;
use crate::language::value::{GameSignature, Part, Value};
use crate::math::solve::PartValue;

/// What the helpers that look for a value give in its place.
pub const MISSED: i64 = -1;
pub const SUDDEN_WIN: i64 = -2;
const STOPPED: i64 = -3;

impl Activation<'_> {
    /// Ends the call too if the runtime needs no more options.
    #[inline]
    fn option_added(&mut self, flow: Flow, expr: &Expr) -> Flag {
        if let Ok(ControlFlow::Break(())) = flow {
            self.has_enough_options = true;
            return Flag::No;
        }
        self.done(flow.map(drop), expr)
    }

    /// Notes the part as the one to solve next, if it is not on record and its game admits it.
    fn peek(&mut self, game: &Arc<GameSignature>, arguments: &[&Value]) -> Option<PartValue> {
        let part_value = self.runtime.peek(game.id, arguments);
        if part_value.is_none() {
            self.missing = Part::new(game, arguments).ok();
        }
        part_value
    }
}

#[inline]
unsafe fn part_of<'a>(expr: &'a Expr, arguments: *const &'a Value) -> (&'a Arc<GameSignature>, &'a [&'a Value]) {
    let Kind::Part(game, written) = &*expr.kind else { unreachable!("only a part has a game") };
    (game, from_raw_parts(arguments, written.len()))
}

pub unsafe extern "C" fn add_part<'a>(
    active: &mut Activation,
    expr: &'a Expr,
    arguments: *const &'a Value,
    copies: u64,
) -> Flag {
    let (game, arguments) = part_of(expr, arguments);
    let result =
        game.admit(arguments).map_err(Halt::from).and_then(|()| active.runtime.add_part(game.id, arguments, copies));
    active.done(result, expr)
}

/// Adds a whole option.
pub unsafe extern "C" fn add_option<'a>(active: &mut Activation, expr: &'a Expr, arguments: *const &'a Value) -> Flag {
    let (game, arguments) = part_of(expr, arguments);
    let result = game.admit(arguments).map_err(Halt::from).and_then(|()| active.runtime.add_option(game.id, arguments));
    active.option_added(result, expr)
}

pub extern "C" fn add_position(active: &mut Activation, expr: &Expr, position: &Value, copies: u64) -> Flag {
    let result = active.runtime.add_position(position.position(), copies);
    active.done(result, expr)
}

pub extern "C" fn end_option(active: &mut Activation, expr: &Expr) -> Flag {
    let result = active.runtime.end_option();
    active.option_added(result, expr)
}

fn peeked(part_value: Option<PartValue>) -> i64 {
    match part_value {
        Some(PartValue::Grundy(value)) => value as i64,
        Some(PartValue::SuddenWin) => SUDDEN_WIN,
        None => MISSED,
    }
}

/// Arguments that the game refuses count as a miss with no part noted, after which the caller looks again in full.
pub unsafe extern "C" fn peek_part<'a>(active: &mut Activation, expr: &'a Expr, arguments: *const &'a Value) -> i64 {
    let (game, arguments) = part_of(expr, arguments);
    peeked(game.admit(arguments).ok().and_then(|()| active.peek(game, arguments)))
}

pub extern "C" fn peek_position(active: &mut Activation, position: &Value) -> i64 {
    let position = position.position();
    if position.is_win() || position.is_misere() {
        return MISSED;
    }
    peeked(position.runs().iter().try_fold(PartValue::ZERO, |sum, run| {
        Some(sum.plus(active.peek(&run.part.game, &run.part.borrowed())?, run.copies))
    }))
}

pub unsafe extern "C" fn visit_case(active: &mut Activation, locals: *const &Value, len: usize) -> Flag {
    let visit = active.visit_case.as_mut().expect("cases are run with a visitor");
    visit(active.runtime, from_raw_parts(locals, len)).map_or_else(|problem| active.fail(problem), |()| Flag::Yes)
}

/// The value of a part, for the query `expr`. A mistake is left for the general path to meet again, in its own order.
/// A `site` learns where the answers for such parts are kept.
pub unsafe extern "C" fn ask(
    active: &mut Activation,
    expr: &Expr,
    game: &GameSignature,
    arguments: *const &Value,
    site: Option<&mut QuerySite>,
    only_zero: usize,
) -> i64 {
    let (arguments, only_zero) = (from_raw_parts(arguments, game.parameters.len()), only_zero != 0);
    active.forget_solver_halt();
    let admitted = game.admit(arguments).map_err(Halt::from);
    match admitted.and_then(|()| active.runtime.value_of_part(game.id, arguments, only_zero)) {
        Ok(answer) => {
            site.into_iter().for_each(|site| site.follow(active.runtime.game_views(game.id, arguments, only_zero)));
            answer.map_or(1, |value| peeked(Some(value)))
        }
        Err(Halt::Problem(problem)) if problem.cause == Cause::Mistake => MISSED,
        Err(halt) => {
            active.fail(halt.at(expr.span));
            STOPPED
        }
    }
}
