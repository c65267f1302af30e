//! The file after `to`.

use std::path::PathBuf;

use super::sink::Sink;
use crate::base::{Extension, Fallible, Haltable, Span};
use crate::engine::results::Report;
use crate::engine::state::Engine;
use crate::language::check::program::Command;
use crate::language::eval::Interpreter;

pub(super) struct Destination {
    pub path: PathBuf,
    pub extension: Extension,
    pub place: Span,
}

impl Destination {
    /// Finds the file from the program's folder. One that cannot be written is refused before the work starts.
    pub fn of(engine: &mut Engine, command: &Command, sink: &mut dyn Sink) -> Haltable<Option<Destination>> {
        let Some(name) = &command.destination else { return Ok(None) };
        let (place, name) = (name.span, Interpreter::new(engine, &[], command.slots).eval(name)?);
        let extension = command.verb.extension_of(name.text().as_str()).map_err(|problem| problem.at(place))?;
        let path = engine.world.sources().get(place.source).folder.join(name.text().as_str());
        sink.check_destination(&path).map_err(|problem| problem.at(place))?;
        Ok(Some(Destination { path, extension, place }))
    }

    pub fn write(&self, report: &Report, sink: &mut dyn Sink) -> Fallible<()> {
        sink.export(report, &self.path).map_err(|problem| problem.at(self.place))
    }
}

/// Writes a result to its file, or shows it if it has none.
pub(super) fn deliver(report: Report, destination: Option<&Destination>, sink: &mut dyn Sink) -> Fallible<()> {
    match destination {
        Some(destination) => destination.write(&report, sink),
        None => sink.report(report),
    }
}
