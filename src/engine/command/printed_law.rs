//! Runs the code of a law as a user would who pasted it into the program, before `pattern` shows it.

use crate::base::{Cause, Fallible, Halt, MAX_SOURCE_BYTES, Source};
use crate::engine::state::Engine;
use crate::language::check::{self, Callable, Scope};
use crate::language::eval::Host;
use crate::language::syntax;
use crate::language::value::Value;
use crate::math::laws::code::LawFunction;
use crate::math::laws::guessing::Sample;

/// Whether the code runs at every point, and gives its value there. The program's own names hide built-ins in it too.
pub(super) fn runs_as_printed<'a>(
    engine: &Engine,
    law: &LawFunction,
    points: impl IntoIterator<Item = &'a Sample>,
    scope: &Scope,
) -> Fallible<bool> {
    let code = law.pasted();
    if code.len() > MAX_SOURCE_BYTES {
        return Ok(false);
    }
    engine.limits.reserve(syntax::memory_needed(&code), 1)?;
    let (mut trial, mut program, mut scope) =
        (engine.sibling(engine.world.clone()), engine.world.program().clone(), scope.clone());
    let source = trial.world.add_source(Source::inline("law", &code));
    let checked =
        syntax::parse_program(source, &code).and_then(|statements| check::check(&mut program, &mut scope, &statements));
    let (Ok(_), Some(&Callable::Function { id, .. })) = (checked, scope.callables.get(law.name())) else {
        return Ok(false);
    };
    trial.extend(program);
    // A function of the program's own may use a `let` that has no value yet.
    let used = trial.world.footprint([&trial.world.program().function(id).body]).globals;
    if used.into_iter().any(|global| trial.world.global_if_set(global).is_none()) {
        return Ok(false);
    }
    for (at, wanted) in points {
        let arguments: Vec<Value> = at.iter().map(|&n| Value::Int(n as i64)).collect();
        match trial.call(id, &arguments.iter().collect::<Vec<_>>()).map_err(Halt::into_problem) {
            Ok(value @ (Value::Int(_) | Value::Bool(_))) if value.scalar() == *wanted => {}
            Err(problem) if problem.cause != Cause::Mistake => return Err(problem),
            _ => return Ok(false),
        }
    }
    Ok(true)
}
