//! Runs `pattern` and `prove`, and writes what they have found to the file after `to`.

use super::destination::Destination;
use super::sink::Sink;
use crate::base::{Fallible, Problem};
use crate::engine::results::{Finding, Report, WalnutExport};
use crate::engine::state::Engine;
use crate::language::check::Scope;
use crate::language::check::program::Command;
use crate::math::laws::automata::Prover;
use crate::math::laws::automata::walnut::WalnutProof;

pub(super) fn pattern(
    engine: &mut Engine,
    command: &Command,
    scope: &Scope,
    destination: Option<&Destination>,
    sink: &mut dyn Sink,
) -> Fallible<()> {
    let found = super::pattern::pattern(engine, command, scope)?;
    let Some(file) = destination else { return sink.report(Report::Pattern(found)) };
    sink.report(Report::Pattern(found.clone()))?;
    if !found.findings.iter().any(Finding::is_exportable) {
        let problem = Problem::limit("there is no law to write").at(file.place);
        return Err(problem.help("the file is left as it was. A larger range may show a law; a formula from `prove` serves only if its `if` holds on the whole range"));
    }
    file.write(&Report::Pattern(found), sink)
}

pub(super) fn prove(
    engine: &mut Engine,
    command: &Command,
    destination: Option<&Destination>,
    sink: &mut dyn Sink,
) -> Fallible<()> {
    let proof = super::prove::prove(engine, command)?;
    let (claim, assumes, obligations) = (proof.claim.clone(), proof.assumes.clone(), proof.obligations.clone());
    sink.report(Report::Proof(proof))?;
    let Some(file) = destination else { return Ok(()) };
    if obligations.is_empty() {
        let problem = Problem::mistake("this claim was only worked out, so there is no proof to write").at(file.place);
        return Err(problem.help("leave out the `to`, or make it a claim `for all n`"));
    }
    let title = file.path.file_stem().unwrap_or_default().to_string_lossy();
    let proof =
        WalnutProof::new(&obligations, &title, &mut Prover::new(&engine.limits)).map_err(|reason| {
            match engine.limits.poll() {
                Ok(()) => Problem::limit(format!("the proof cannot be written: {}", reason.message))
                    .at(file.place)
                    .help("leave out the `to`"),
                Err(stop) => stop,
            }
        })?;
    let export = WalnutExport { claim, rules: engine.world.rules_of(command.expressions()), assumes, proof };
    file.write(&Report::Walnut(export), sink)
}
