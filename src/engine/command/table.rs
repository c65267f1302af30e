//! `table` and `plot`: gathers a row for each case, and saves the finished rows if the work is stopped.

use std::sync::Arc;

use hashbrown::HashMap;

use super::cases::each_case;
use super::destination::Destination;
use super::sink::Sink;
use crate::base::{Cause, Fallible, Halt, Haltable, Limits, Problem, counted};
use crate::engine::query::{convention, valuation};
use crate::engine::results::{Report, TableCell, Valuation, ValueTable};
use crate::engine::state::Engine;
use crate::language::check::program::{Clause, ColumnPlan, Command, Expr};
use crate::language::syntax::ast::Verb;
use crate::language::value::Value;

/// The heading of each column.
pub(super) fn headings(engine: &Engine, command: &Command) -> Vec<String> {
    let heading = |(subject, name): (&Expr, &Option<Arc<str>>)| {
        name.as_deref().map_or_else(|| engine.world.sources().heading(subject.span), str::to_owned)
    };
    let ColumnPlan { variables, names, .. } = &command.columns;
    let variables = variables.iter().map(|variable| variable.name.to_string());
    variables.chain(command.subjects.iter().zip(names).map(heading)).collect()
}

pub(super) fn no_case_to_draw() -> Problem {
    Problem::mistake("this `plot` has no case to draw").help("its range is empty, or its `if` lets nothing through")
}

pub(super) fn table(
    engine: &mut Engine,
    command: &Command,
    destination: Option<&Destination>,
    sink: &mut dyn Sink,
) -> Fallible<()> {
    let variables = &command.columns.variables;
    let loops = command.cases.iter().filter(|clause| matches!(clause, Clause::For(..))).count();
    let mut table = ValueTable {
        headings: headings(engine, command),
        variables: variables.len(),
        is_matrix: loops == 2 && variables.len() == 2 && command.subjects.len() == 1,
        cells: Vec::new(),
        convention: None,
        is_mixed: false,
        is_cut: false,
    };
    let mut filled = fill_table(engine, command, &mut table).map_err(Halt::into_problem);
    if command.verb == Verb::Plot && variables.len() == 2 && command.variables.len() > 2 {
        filled = filled.and_then(|()| require_one_value_a_cell(&table, &engine.limits));
    }
    let delivered = deliver_table(engine, table, filled, command.verb, destination, sink);
    engine.limits.set_unsaved_results(false);
    delivered
}

fn fill_table(engine: &mut Engine, command: &Command, table: &mut ValueTable) -> Haltable<()> {
    let variables = &command.columns.variables;
    each_case(engine, command, &mut |run, values| {
        for value in &values {
            if let Value::Position(position) = value {
                let own = convention(run.host, position);
                let all = table.convention.get_or_insert(own);
                table.is_mixed |= all.misere != own.misere;
                all.draws |= own.draws;
            }
        }
        let row = values.into_iter().map(|value| cell_for(run.host, value)).collect::<Haltable<Vec<_>>>()?;
        run.host.limits.grow(&mut table.cells, table.headings.len())?;
        table
            .cells
            .extend(variables.iter().map(|variable| TableCell::Value(run.locals[variable.slot].clone())).chain(row));
        run.host.limits.set_unsaved_results(command.destination.is_some());
        Ok(())
    })
}

/// A heat map would hide all but one of the values that a further variable gives a cell.
fn require_one_value_a_cell(table: &ValueTable, limits: &Limits) -> Fallible<()> {
    let mut values = HashMap::new();
    for row in table.rows() {
        let [TableCell::Value(across), TableCell::Value(up), value] = row else { continue };
        limits.grow(&mut values, 1)?;
        if *values.entry((across, up)).or_insert(value) != value {
            let message = format!("this heat map has two values for the cell ({across}, {up})");
            return Err(
                Problem::mistake(message).help("fix its other variables, or combine their values, as with `max`")
            );
        }
    }
    Ok(())
}

/// `filled` says how the filling ended.
fn deliver_table(
    engine: &Engine,
    mut table: ValueTable,
    filled: Fallible<()>,
    verb: Verb,
    destination: Option<&Destination>,
    sink: &mut dyn Sink,
) -> Fallible<()> {
    let rows = table.rows().len();
    if verb == Verb::Plot && rows == 0 {
        return filled.and(Err(no_case_to_draw()));
    }
    table.is_cut = filled.is_err();
    let report = if verb == Verb::Plot { Report::Plot(table) } else { Report::Table(table) };
    let Some(file @ Destination { path, .. }) = destination else {
        // Whoever presses Ctrl-C wants the output to stop, but the rows that a limit let through are worth having.
        let is_shown = filled.as_ref().err().is_none_or(|stop| stop.cause == Cause::Limit && rows > 0);
        let shown = if is_shown { sink.report(report) } else { Ok(()) };
        return filled.and(shown);
    };
    // A FIFO may keep its writer waiting for ever, and that must not hold Ctrl-C off.
    if filled.is_ok() && engine.world.files().is_stream(path) {
        engine.limits.set_unsaved_results(false);
    }
    match filled.and_then(|()| file.write(&report, sink)) {
        Err(stop) if matches!(stop.cause, Cause::Limit | Cause::Interrupted) && rows > 0 => {
            let rows = counted(rows, "finished row");
            Err(stop.with_remark(match sink.export_partial(&report, path) {
                Ok(kept) => {
                    format!("`{}` is left as it was, and `{}` has the {rows}", path.display(), kept.display())
                }
                Err(failure) => format!("the {rows} could not be kept: {failure}"),
            }))
        }
        result => result,
    }
}

pub(super) fn cell_for(engine: &mut Engine, value: Value) -> Haltable<TableCell> {
    let Value::Position(position) = &value else { return Ok(TableCell::Value(value)) };
    Ok(match valuation(engine, position)? {
        Valuation::Grundy(value) => TableCell::Value(Value::Int(value as i64)),
        special => TableCell::Special(special),
    })
}
