//! Plots, figures and move graphs. Each is a `Scene`, which is written as SVG; the host makes a PNG from that.

pub mod dag;
mod figures;
mod grids;
mod layers;
mod move_graph;
mod networks;
mod palette;
mod placement;
pub mod plot;
mod scene;
mod sheet;
mod svg;
#[cfg(test)]
mod tests;

use std::io::{self, Write};

use super::drawings::figure_of;
use crate::base::Limits;
use crate::engine::results::{Report, Shown};
use crate::language::value::Value;

const MARGIN: f64 = 16.0;
const MARGIN_OF_A_FIGURE: f64 = 4.0;

/// Writes a plot, a sheet or a move graph.
pub fn write_svg(report: &Report, limits: &Limits, out: &mut dyn Write) -> io::Result<()> {
    let scene = match report {
        Report::Plot(table) => plot::Plot::new(table).scene(),
        Report::Sheet(sheet) => sheet::scene(sheet, limits)?,
        Report::Dag(dag) => move_graph::scene(dag, limits)?,
        _ => unreachable!("the checker lets no other command write a picture"),
    };
    svg::write(&scene.padded(MARGIN), out)
}

/// Draws one value as it looks, with no caption. It gives `None` for a value that could only be named.
pub fn figure_as_svg(value: &Value, shown: &Shown, limits: &Limits) -> io::Result<Option<String>> {
    let scene = match value {
        Value::Position(position) if position.runs().iter().any(|run| figure_of(&run.part, shown).is_some()) => {
            figures::position(position, shown, 1.0, limits)?
        }
        Value::Board(_) | Value::Graph(_) | Value::Lights(_) | Value::Pebbles(_) => figures::value(value, limits)?,
        _ => return Ok(None),
    };
    let mut bytes = Vec::new();
    svg::write(&scene.padded(MARGIN_OF_A_FIGURE), &mut bytes)?;
    String::from_utf8(bytes).map(Some).map_err(io::Error::other)
}
