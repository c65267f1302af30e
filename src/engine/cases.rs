//! Runs through the cases of a command: in the interpreter at first, and compiled once there are many.

use std::ops::ControlFlow::Continue;

use super::Machine;
use super::commands::Run;
use crate::base::{Cause, Fallible};
use crate::compile::native::Unit;
use crate::language::check::program::{Clause, Command, Slot};
use crate::language::eval::describe_variables;
use crate::language::value::Value;

type VisitCase<'a> = &'a mut dyn FnMut(&mut Run, Vec<Value>) -> Fallible<()>;

impl Machine {
    /// Visits each case with the values of the command's subjects.
    pub(super) fn each_case(&mut self, command: &Command, visit: VisitCase) -> Fallible<()> {
        let bound: Vec<Slot> = command.cases.iter().flat_map(Clause::bound_slots).collect();
        let mut visit = |machine: &mut Machine, locals: &[&Value]| {
            let mut run = machine.interpreter(&[], command.slots);
            bound.iter().zip(locals).for_each(|(&slot, &value)| run.locals[slot] = value.clone());
            let value =
                |subject| run.eval(subject).and_then(|value| value.require_writable(&run.host.limits).map(|()| value));
            let values = command.subjects.iter().map(value).collect::<Fallible<Vec<_>>>();
            values.and_then(|values| visit(&mut run, values)).map_err(|problem| {
                if command.variables.is_empty() || problem.cause == Cause::OutputClosed {
                    return problem;
                }
                problem.during(|| format!("in the case {}", describe_variables(&command.variables, &run.locals)))
            })
        };
        let result = self.run_clauses(command, &bound, &mut visit);
        self.limits.set_progress(0, 0);
        result
    }

    fn run_clauses(
        &mut self,
        command: &Command,
        bound: &[Slot],
        visit: &mut dyn FnMut(&mut Machine, &[&Value]) -> Fallible<()>,
    ) -> Fallible<()> {
        let interpret = |this: &mut Self, fuel: u64, visit: &mut dyn FnMut(&mut Machine, &[&Value]) -> Fallible<()>| {
            let mut run = this.interpreter(&[], command.slots);
            (run.fuel, run.reports_progress) = (fuel, true);
            let result = run.for_each(&command.cases, &mut |run| {
                visit(run.host, &bound.iter().map(|&slot| &run.locals[slot]).collect::<Vec<_>>()).map(Continue)
            });
            (run.fuel > 0).then_some(result.map(drop))
        };
        let (fuel, mut visited) = (if self.settings.plain { u64::MAX } else { self.settings.warm_up + 1 }, 0u64);
        let mut counting = |machine: &mut Machine, locals: &[&Value]| {
            visited += 1;
            visit(machine, locals)
        };
        if let Some(result) = interpret(self, fuel, &mut counting) {
            return result;
        }
        // The clauses have no effects, so they start again, and pass over the cases that are done.
        let mut resuming = |machine: &mut Machine, locals: &[&Value]| match visited.checked_sub(1) {
            Some(fewer) => {
                visited = fewer;
                Ok(())
            }
            None => visit(machine, locals),
        };
        match self.compile(&Unit::Cases {
            clauses: command.cases[..].into(),
            bound: bound.to_vec(),
            slots: command.slots,
        }) {
            Some(code) => code.run_cases(self, &mut resuming),
            None => interpret(self, u64::MAX, &mut resuming).unwrap_or(Ok(())),
        }
    }
}
