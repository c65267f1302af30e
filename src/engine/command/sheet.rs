//! `plot` of boards, graphs, lights, pebbles and positions: gathers a figure for each case.

use itertools::Itertools;

use super::cases::each_case;
use super::table::{headings, no_case_to_draw};
use crate::base::Haltable;
use crate::engine::query::add_shown;
use crate::engine::results::{Figure, LightsSolution, Panel, Sheet};
use crate::engine::state::Engine;
use crate::language::check::program::Command;
use crate::language::value::Value;

pub(super) fn sheet(engine: &mut Engine, command: &Command) -> Haltable<Sheet> {
    let variables = &command.columns.variables;
    let is_figure =
        variables.iter().map(|_| false).chain(command.subjects.iter().map(|subject| subject.ty.is_figure()));
    let is_figure = is_figure.collect_vec();
    let labels = headings(engine, command).into_iter().zip(&is_figure).filter(|(_, is_figure)| !**is_figure);
    let mut sheet = Sheet { headings: labels.map(|(heading, _)| heading).collect(), ..Sheet::default() };
    let names = command.subjects.iter().zip(&command.columns.names).filter(|(subject, _)| subject.ty.is_figure());
    let names = names.map(|(_, name)| name.as_deref().map(str::to_owned)).collect_vec();
    each_case(engine, command, &mut |run, values| {
        let row = variables.iter().map(|variable| run.locals[variable.slot].clone()).chain(values).zip(&is_figure);
        let (figures, labels): (Vec<_>, Vec<_>) = row.partition(|(_, is_figure)| **is_figure);
        for ((value, _), name) in figures.into_iter().zip(&names) {
            let figure = match value {
                Value::Lights(lights) => Figure::Puzzle(LightsSolution::of(lights, &run.host.limits)?),
                Value::Position(position) => {
                    add_shown(run.host, &position, &mut sheet.shown)?;
                    Figure::Position(position)
                }
                other => Figure::Value(other),
            };
            sheet.add(Panel {
                name: name.clone(),
                labels: labels.iter().map(|(label, _)| label.clone()).collect(),
                figure,
            })?;
        }
        Ok(())
    })?;
    if sheet.panels.is_empty() { Err(no_case_to_draw().into()) } else { Ok(sheet) }
}
