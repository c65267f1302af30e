//! Plots and move graphs: in the terminal, and as SVG, PNG and DOT.

pub mod dag;
pub mod plot;
mod scene;
