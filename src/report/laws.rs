//! Words `pattern` and `prove`.

use std::io::{self, Write};

use itertools::Itertools;

use super::Style;
use crate::engine::results::{Evidence, Finding, PatternReport, Proof, holds_if};
use crate::math::laws::patterns::shown;

const MAX_SHOWN_FORMULA: usize = 4000;

pub(super) fn write_proof(proof: &Proof, style: Style, out: &mut dyn Write) -> io::Result<()> {
    let verdict = if proof.assumes.is_empty() { style.good("proved") } else { style.bold(&holds_if(&proof.assumes)) };
    writeln!(out, "{verdict}: {}", proof.claim)?;
    proof.steps.iter().try_for_each(|step| writeln!(out, "  {step}"))
}

pub(super) fn write_pattern(pattern: &PatternReport, style: Style, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}", style.bold(&pattern.subject))?;
    let place =
        |at: &Vec<i64>| if let [only] = at[..] { only.to_string() } else { format!("({})", at.iter().format(", ")) };
    if pattern.findings.iter().all(|finding| finding.of_losses) {
        let which = if pattern.findings.is_empty() { "" } else { " of the values" };
        writeln!(out, "  No law{which} found for {}.", pattern.range)?;
        pattern
            .largest
            .iter()
            .try_for_each(|(at, value)| writeln!(out, "  The largest value is {value}, first at {}.", place(at)))?;
        if !pattern.marked.is_empty() {
            let which = if pattern.of_truths { "True" } else { "Lost" };
            writeln!(out, "  {which} ({} in all): {}", pattern.marked.len(), shown(pattern.marked.iter().map(place)))?;
        }
    }
    for finding in &pattern.findings {
        writeln!(out, "  {}: {}", if finding.of_losses { "Lost positions" } else { "Law" }, finding.description)?;
        match &finding.code {
            Some(long) if long.len() > MAX_SHOWN_FORMULA => {
                writeln!(out, "    (`--format json` gives its long formula)")?
            }
            short => short.iter().try_for_each(|definition| writeln!(out, "    {definition}"))?,
        }
        match &finding.evidence {
            Evidence::Proved(method) if !pattern.assumes.is_empty() => {
                writeln!(out, "  This {}, by {method}.", style.bold(&holds_if(&pattern.assumes)))?
            }
            Evidence::Proved(method) => writeln!(out, "  This is {} by {method}.", style.good("proved"))?,
            Evidence::Observed(why) => {
                writeln!(out, "  This is only {}, for {}: {why}.", style.bad("observed"), pattern.range)?
            }
        }
    }
    let is_observed = |finding: &Finding| matches!(finding.evidence, Evidence::Observed(_));
    if !pattern.assumes.is_empty() && pattern.findings.iter().all(is_observed) {
        writeln!(out, "  The table {}.", holds_if(&pattern.assumes))?;
    }
    Ok(())
}
