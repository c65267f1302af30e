//! Writes laws as files of code, and proofs as files for Walnut.

use std::io::{self, Write};

use itertools::Itertools;

use super::Style;
use super::laws::{heading, holds_if, verdict};
use crate::engine::results::{PatternReport, WalnutExport};
use crate::math::laws::code::{Language, commented, source_file};

pub(super) fn write_code(pattern: &PatternReport, language: Language, out: &mut dyn Write) -> io::Result<()> {
    let exportable = pattern.findings.iter().filter(|finding| finding.is_exportable());
    let functions = exportable.filter_map(|finding| {
        let evidence = verdict(pattern, finding, Style::default());
        Some((format!("{}\n{}\n{evidence}", pattern.subject, heading(finding)), finding.code.as_ref()?))
    });
    out.write_all(source_file(language, &pattern.rules, &functions.collect_vec()).as_bytes())
}

/// Walnut 6 has no comments, but ignores what follows the last `;` or `:`. So the comments come last, with the wide
/// forms of those two signs.
pub(super) fn write_walnut(export: &WalnutExport, out: &mut dyn Write) -> io::Result<()> {
    let steps = &export.proof.steps;
    steps.iter().try_for_each(|step| writeln!(out, "eval {} \"{}\";", step.name, step.sentence))?;
    let mut text =
        format!("Written by gamelang's `prove`, for Walnut. Every command must print TRUE.\n\n{}\n", export.claim);
    if !export.assumes.is_empty() {
        text += &format!("This {}.\n", holds_if(&export.assumes));
    }
    if !export.rules.is_empty() {
        text += &format!("\n{}\n", export.rules);
    }
    if !export.proof.automata.is_empty() {
        let files = export.proof.automata.iter().map(|automaton| format!("{}.txt", automaton.name)).join(", ");
        text += &format!("\nFirst copy {files} to Walnut's folder \"Automata Library\".\n");
    }
    text += &format!("\n{}", steps.iter().map(|step| format!("{}  {}", step.name, step.shows)).join("\n"));
    write!(out, "\n{}", commented(&text.replace(';', "；").replace(':', "："), "#"))
}
