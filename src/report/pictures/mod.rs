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

use crate::base::Limits;
use crate::engine::results::Report;

const MARGIN: f64 = 16.0;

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
