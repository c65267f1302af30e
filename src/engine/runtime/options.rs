//! Runs a game's rules, compiled or not, and packs the options that they give for the solver.

use std::ops::ControlFlow::{Break, Continue};

use smallvec::SmallVec;

use super::{deeper, interpret};
use crate::base::{Fallible, Halt, Haltable, Unwind, overflow};
use crate::engine::memo::codec::SmallHeaps;
use crate::engine::results::Technique;
use crate::engine::state::{Engine, Reductions, Routine, UnitKey};
use crate::language::builtins::games;
use crate::language::eval::{Flow, Interpreter, Move};
use crate::language::value::{GameId, List, Part, Position, Value};
use crate::math::solve::Options;
use crate::math::solve::search::without_unwinding;

/// A count that overflows becomes this or the next number. Normal play needs only its parity.
const COUNTLESS_COPIES: u64 = u64::MAX - 1;

/// Refuses counts that have overflowed, since a misère sum may depend on more than their parity.
pub fn require_exact_copies(options: &Options) -> Fallible<()> {
    let mut parts = (0..options.len()).flat_map(|option| options.parts(option));
    if parts.any(|part| part.copies >= COUNTLESS_COPIES) { Err(overflow("the number of copies")) } else { Ok(()) }
}

/// Has `work` add to `options`. Adding an option breaks if it is on record with the value `witness`.
#[inline]
pub fn build<T>(
    engine: &mut Engine,
    options: &mut Options,
    reductions: Reductions,
    witness: Option<u64>,
    work: impl FnOnce(&mut Engine) -> Haltable<T>,
) -> Haltable<T> {
    let reductions = if engine.settings().applies_reduces { reductions } else { Reductions::None };
    let outer = engine.builder.begin(options, reductions, witness);
    let result = work(engine);
    engine.builder.end(options, outer);
    result
}

#[inline(always)]
pub fn push_part(engine: &mut Engine, game: GameId, arguments: &[&Value], copies: u64) -> Haltable<()> {
    if engine.world.game(game).reduces.is_empty() || !try_reducing(engine, game, arguments, copies)? {
        engine.builder.options().add_part(copies, |key| engine.memo.pack(game, arguments, key));
    }
    Ok(())
}

/// Adds the result of a rule.
pub fn push_position(engine: &mut Engine, position: &Position, copies: u64) -> Haltable<()> {
    position.refuse_misere("a rule cannot lead to")?;
    engine.builder.options().wins |= position.is_win();
    push_runs(engine, position, copies)
}

pub fn push_runs(engine: &mut Engine, position: &Position, copies: u64) -> Haltable<()> {
    for run in position.runs() {
        let product = run.copies.checked_mul(copies).unwrap_or(COUNTLESS_COPIES + (run.copies & copies & 1));
        push_part(engine, run.part.game.id, &run.part.borrowed(), product)?;
    }
    Ok(())
}

#[inline(always)]
pub fn end_option(engine: &mut Engine) -> Flow {
    Ok(engine.builder.end_option(&engine.memo, &engine.limits)?)
}

/// Adds an option of one part.
#[inline(always)]
pub fn push_option(engine: &mut Engine, game: GameId, arguments: &[&Value]) -> Flow {
    // A short list of heaps is the commonest position that has no table.
    match (engine.memo.key_start(game), arguments) {
        (Some(family), [Value::List(List::Ints(heaps))]) if let Some(packed) = SmallHeaps::of(heaps) => {
            engine.builder.options().add_part(1, |key| {
                key.push(family);
                packed.write(key)
            });
        }
        _ => push_part(engine, game, arguments, 1)?,
    }
    end_option(engine)
}

/// Returns true if it has added the parts of a reduction.
fn try_reducing(engine: &mut Engine, game: GameId, arguments: &[&Value], copies: u64) -> Haltable<bool> {
    if engine.settings().verify && !engine.builder.is_reducing() {
        sample_for_verifying(engine, game, arguments)?;
    }
    let Some(reductions) = engine.builder.begin_reduction(game) else { return Ok(false) };
    let exact_only = reductions == Reductions::Exact;
    let reduced =
        guard_self_query(engine, game, arguments, |engine| push_reduction(engine, game, arguments, copies, exact_only));
    engine.builder.end_reduction();
    reduced
}

#[cold]
fn sample_for_verifying(engine: &mut Engine, game: GameId, arguments: &[&Value]) -> Fallible<()> {
    let game = engine.world.game(game);
    let written = game.stands_in_for.as_ref().unwrap_or(&game.signature);
    if !engine.reduce_samples.has_game(written.id) || engine.search.open_count() == 0 {
        engine.reduce_samples.add(Part::new(written, arguments)?);
    }
    Ok(())
}

/// Returns false if no `reduce` applies.
fn push_reduction(
    engine: &mut Engine,
    id: GameId,
    arguments: &[&Value],
    copies: u64,
    exact_only: bool,
) -> Haltable<bool> {
    if let Some(code) = engine.compiled(UnitKey::Reduce { game: id, exact_only }) {
        let before = engine.builder.options().part_count();
        match code.run_reduce(engine, arguments, copies) {
            Err(Halt::Problem(problem)) if problem.lacks_context() => engine.builder.options().truncate_parts(before),
            reduced => return reduced,
        }
    }
    let game = engine.world.game(id).clone();
    match interpret(engine, Routine::Game(id), arguments, game.slots, |run| run.reduction(&game, exact_only)) {
        Err(Halt::Unwind(Unwind::OutOfFuel)) => push_reduction(engine, id, arguments, copies, exact_only),
        reduced => reduced?.map_or(Ok(false), |(_, position)| push_position(engine, &position, copies).map(|()| true)),
    }
}

/// Adds every option of a part. A mistake in compiled rules is met again in the interpreter, which can name the move.
pub fn push_options(engine: &mut Engine, id: GameId, arguments: &[&Value]) -> Flow {
    if let Some(code) = engine.compiled(UnitKey::Moves(id)) {
        engine.counters.note(id, Technique::NativeCode);
        match code.run_moves(engine, arguments) {
            Err(Halt::Problem(problem)) if problem.lacks_context() => engine.builder.options().clear(),
            listed => return listed.map_err(|halt| halt.outside(games::SOURCE)),
        }
    }
    let game = engine.world.game(id).clone();
    let listed = interpret(engine, Routine::Game(id), arguments, game.slots, |run| {
        run.moves(&game, &mut |run, _, result| push_position(run.host, &result, 1).and_then(|()| end_option(run.host)))
    });
    if let Err(Halt::Unwind(Unwind::OutOfFuel)) = listed {
        engine.builder.options().clear();
        return push_options(engine, id, arguments);
    }
    engine.counters.note(id, Technique::Interpreter);
    listed.map_err(|halt| halt.outside(games::SOURCE))
}

/// Visits the moves of a part in the user's terms, in rule order.
pub fn each_move(engine: &mut Engine, part: &Part, visit: &mut dyn FnMut(&mut Engine, Move) -> Flow) -> Flow {
    let (game, arguments) = (engine.world.game(part.game.id).clone(), part.borrowed());
    let listed = guard_self_query(engine, part.game.id, &arguments, |engine| {
        Interpreter::new(engine, &arguments, game.slots).moves(&game, &mut |run, rule, result| {
            result.refuse_misere("a rule cannot lead to").map_err(|problem| problem.at(rule.result.span))?;
            let action = run.current_move(rule, result);
            // The visitor may ask about this part, which its rules may not.
            let was_waiting = game.calls_solver && run.host.calls.stop_waiting(part);
            let flow = visit(run.host, action);
            if was_waiting {
                run.host.calls.start_waiting(part)?;
            }
            flow
        })
    });
    listed.map_err(|halt| halt.outside(games::SOURCE))
}

/// Visits the moves of each run once, each with the index of its run.
pub fn each_move_of(
    engine: &mut Engine,
    position: &Position,
    visit: &mut dyn FnMut(&mut Engine, usize, Move) -> Flow,
) -> Flow {
    for (index, run) in position.runs().iter().enumerate() {
        if each_move(engine, &run.part, &mut |engine, action| visit(engine, index, action))?.is_break() {
            return Ok(Break(()));
        }
    }
    Ok(Continue(()))
}

/// Runs a part's rules where no search marks the part as open, and catches them asking about it.
#[inline]
pub fn guard_self_query<T>(
    engine: &mut Engine,
    id: GameId,
    arguments: &[&Value],
    work: impl FnOnce(&mut Engine) -> Haltable<T>,
) -> Haltable<T> {
    let game = engine.world.game(id);
    if !game.calls_solver {
        return work(engine);
    }
    let part = Part::new(&game.signature, arguments)?;
    engine.calls.start_waiting(&part)?;
    let result = deeper(engine, work);
    engine.calls.stop_waiting(&part);
    result
}

/// Lists the options of a part, with only the reductions that keep the game tree. Returns the game of the part.
pub fn list_exact_options(engine: &mut Engine, part: &[u8], options: &mut Options) -> Fallible<GameId> {
    let (family, arguments) = engine.memo.unpack(part, engine.world.program());
    let (game, arguments) = (engine.memo[family].game_id(), arguments.iter().collect::<SmallVec<[_; 4]>>());
    options.clear();
    let list = |engine: &mut Engine| {
        build(engine, options, Reductions::Exact, None, |engine| push_options(engine, game, &arguments))
    };
    let _ = without_unwinding(engine, |engine| guard_self_query(engine, game, &arguments, list))?;
    engine.counters.add_moves(options.len() as u64);
    Ok(game)
}

/// Packs each position as an option, with only the reductions that keep the game tree.
pub fn packed_exactly(engine: &mut Engine, positions: &[Position]) -> Fallible<Options> {
    let mut options = Options::default();
    without_unwinding(engine, |engine| {
        build(engine, &mut options, Reductions::Exact, None, |engine| {
            positions
                .iter()
                .try_for_each(|position| push_runs(engine, position, 1).and_then(|()| end_option(engine)).map(drop))
        })
    })?;
    require_exact_copies(&options).map(|()| options)
}
