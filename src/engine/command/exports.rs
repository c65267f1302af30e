//! Runs `pattern` and `prove`, and writes what they have found to the file after `to`.

use std::path::PathBuf;

use super::sink::{Sink, destination};
use crate::base::{Fallible, Problem, Span};
use crate::engine::results::{Finding, Report, WalnutExport};
use crate::engine::state::Engine;
use crate::language::check::Scope;
use crate::language::check::program::Command;
use crate::math::laws::automata::Prover;
use crate::math::laws::automata::walnut::WalnutProof;

fn checked_destination(engine: &Engine, command: &Command, sink: &mut dyn Sink) -> Fallible<Option<(PathBuf, Span)>> {
    let destination = destination(engine.world.sources(), command);
    destination
        .iter()
        .try_for_each(|(path, place)| sink.check_destination(path).map_err(|problem| problem.at(*place)))?;
    Ok(destination)
}

pub(super) fn pattern(engine: &mut Engine, command: &Command, scope: &Scope, sink: &mut dyn Sink) -> Fallible<()> {
    let destination = checked_destination(engine, command, sink)?;
    let found = super::pattern::pattern(engine, command, scope)?;
    let Some((path, place)) = destination else { return sink.report(Report::Pattern(found)) };
    sink.report(Report::Pattern(found.clone()))?;
    if !found.findings.iter().any(Finding::is_exportable) {
        let problem = Problem::limit("there is no law to write").at(place);
        return Err(problem.help("the file is left as it was; a larger range may show one"));
    }
    sink.export(&Report::Pattern(found), &path).map_err(|problem| problem.at(place))
}

pub(super) fn prove(engine: &mut Engine, command: &Command, sink: &mut dyn Sink) -> Fallible<()> {
    let destination = checked_destination(engine, command, sink)?;
    let proof = super::prove::prove(engine, command)?;
    let (claim, assumes, obligations) = (proof.claim.clone(), proof.assumes.clone(), proof.obligations.clone());
    sink.report(Report::Proof(proof))?;
    let Some((path, place)) = destination else { return Ok(()) };
    if obligations.is_empty() {
        let problem = Problem::mistake("this claim was only worked out, so there is no proof to write").at(place);
        return Err(problem.help("leave out the `to`, or make it a claim `for all n`"));
    }
    let title = path.file_stem().unwrap_or_default().to_string_lossy();
    let proof =
        WalnutProof::new(&obligations, &title, &mut Prover::new(&engine.limits)).map_err(|reason| {
            match engine.limits.poll() {
                Ok(()) => Problem::limit(format!("the proof cannot be written: {}", reason.message))
                    .at(place)
                    .help("leave out the `to`"),
                Err(stop) => stop,
            }
        })?;
    let export = WalnutExport { claim, rules: engine.world.rules_of(command.expressions()), assumes, proof };
    sink.export(&Report::Walnut(export), &path).map_err(|problem| problem.at(place))
}
