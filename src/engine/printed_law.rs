//! Runs the code of a law as a user would who pasted it into the program, before `pattern` shows it.

use super::Machine;
use crate::base::{Cause, Fallible, MAX_SOURCE_BYTES, Source};
use crate::language::check::{self, Callable, Scope};
use crate::language::eval::Host;
use crate::language::syntax;
use crate::language::value::Value;
use crate::math::laws::patterns::Sample;

/// A law as a function of the pattern's variables.
pub(super) struct PrintedLaw {
    name: &'static str,
    pub code: String,
}

impl PrintedLaw {
    pub fn new(formula: &str, variables: &[String], of_losses: bool) -> Self {
        let name = if of_losses { "lost" } else { "law" };
        Self { name, code: format!("fn {name}({}) = {formula}", variables.join(", ")) }
    }
}

impl Machine {
    /// Whether the code runs at every point, and gives its value there. The program's own names hide built-ins in it too.
    pub(super) fn runs_as_printed(&self, law: &PrintedLaw, points: &[Sample], scope: &Scope) -> Fallible<bool> {
        if law.code.len() > MAX_SOURCE_BYTES {
            return Ok(false);
        }
        self.limits.reserve(syntax::memory_needed(&law.code), 1)?;
        let (mut machine, mut program, mut scope) = (self.sibling(self.settings), self.program.clone(), scope.clone());
        machine.sources = self.sources.clone();
        let source = machine.sources.add(Source::inline("law", &law.code));
        let checked = syntax::parse_program(source, &law.code)
            .and_then(|statements| check::check(&mut program, &mut scope, &statements));
        let (Ok(_), Some(&Callable::Function { id, .. })) = (checked, scope.callables.get(law.name)) else {
            return Ok(false);
        };
        machine.extend(program);
        machine.globals.clone_from(&self.globals);
        // A function of the program's own may use a `let` that has no value yet.
        if !machine.has_values_for(&machine.program.function(id).body) {
            return Ok(false);
        }
        for (at, wanted) in points {
            let arguments: Vec<Value> = at.iter().map(|&n| Value::Int(n as i64)).collect();
            match machine.call(id, &arguments.iter().collect::<Vec<_>>()) {
                Ok(value @ (Value::Int(_) | Value::Bool(_))) if value.scalar() == *wanted => {}
                Err(problem) if problem.cause != Cause::Mistake => return Err(problem),
                _ => return Ok(false),
            }
        }
        Ok(true)
    }
}
