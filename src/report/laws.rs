//! Words laws and proofs.

use std::fmt::{self, Display, Formatter};
use std::io::{self, Write};

use itertools::Itertools;

use super::Style;
use super::quotients::write_finding;
use crate::base::{Place, counted};
use crate::engine::results::{
    Evidence, Finding, LawOf, LawUsed, PatternReport, Proof, ProofMethod, ProofStep, SearchedCases,
};
use crate::math::laws::code::{self, LawFunction};
use crate::math::laws::guessing::{Feature, LawShape, PeriodTrend};
use crate::math::laws::numeration::Numeration;

const MAX_SHOWN_FORMULA: usize = 4000;
/// In the middle of a sentence, a longer formula gives way to a description.
const MAX_INLINE_FORMULA: usize = 100;
const MAX_SHOWN_NUMBERS: usize = 40;

fn shown(numbers: impl Iterator<Item = impl Display>) -> String {
    let mut texts = numbers.map(|n| n.to_string());
    texts.by_ref().take(MAX_SHOWN_NUMBERS).join(", ") + if texts.next().is_some() { ", …" } else { "" }
}

pub(super) fn holds_if(reduces: &[Place]) -> String {
    match reduces {
        [only] => format!("holds if the `reduce` at {only} does"),
        all => format!("holds if the `reduce` at each of {} does", all.iter().format(", ")),
    }
}

fn describe_period(trend: PeriodTrend, period: usize, from: i128) -> String {
    match trend {
        PeriodTrend::Repeating => format!("period {period} from {from}"),
        PeriodTrend::RisingBy(gain) => format!("arithmetic period {period}, rising by {gain}, from {from}"),
        PeriodTrend::LineForEachResidue => format!("a line for each residue modulo {period}, from {from}"),
    }
}

fn describe_feature(feature: Feature) -> &'static str {
    match feature {
        Feature::TrailingZeros => "trailing zeros",
        Feature::TrailingZerosOfNext => "the trailing zeros of one more",
        Feature::BitLength => "the bit length",
        Feature::Popcount => "the popcount",
        Feature::PrimeFactors => "the number of prime factors",
        Feature::DistinctPrimeFactors => "the number of different prime factors",
        Feature::OddFactorsAndParity => "the odd prime factors and evenness",
        Feature::SmallestPrimeFactor => "the smallest prime factor",
    }
}

impl Display for LawShape {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            LawShape::Formula => f.write_str("a formula"),
            LawShape::Stated => f.write_str("the formula given to `prove`"),
            LawShape::Periodic { trend, period, from, exceptions } => {
                let lead = if exceptions.is_empty() { "" } else { ", with exceptions at " };
                write!(f, "{}{lead}{}", describe_period(*trend, *period, *from), shown(exceptions.iter()))
            }
            LawShape::ByFeature(feature) => write!(f, "it depends only on {}", describe_feature(*feature)),
            LawShape::Halving => f.write_str("a halving recurrence"),
            LawShape::Recurrence { cases, from, step, is_fibonacci } => {
                let name = if *is_fibonacci { ", as in Fibonacci's numbers" } else { "" };
                write!(f, "{}: from {from} on, after a and b comes {step}{name}", shown(cases.iter()))
            }
            LawShape::Beatty { slopes: [low, high] } => {
                write!(f, "Beatty sequences, of slopes {low:.6}… and {high:.6}…")
            }
            LawShape::NearRays { slope } => write!(f, "within 3 of the rays of slope {slope:.3}"),
            LawShape::Automaton { numeration, states } => {
                write!(f, "an automaton of {} on {numeration} digits", counted(*states, "state"))
            }
            LawShape::RestrictedNim => f.write_str("the recurrence of restricted Nim"),
        }
    }
}

fn automata(most_states: usize, numeration: Numeration) -> String {
    let digits = if numeration == Numeration::BINARY { String::new() } else { format!(" on {numeration} digits") };
    format!("automata of up to {most_states} states{digits}")
}

impl Display for ProofMethod {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            ProofMethod::Induction { most_states, numeration } => {
                write!(f, "induction, with {}", automata(*most_states, *numeration))
            }
            ProofMethod::Periodicity(_) => f.write_str("the periodicity theorem of Guy and Smith"),
            ProofMethod::Levine(_) => f.write_str("Levine's theorem"),
            ProofMethod::Interval(_) => f.write_str("the theorem for taking from an interval"),
            ProofMethod::Quotient(used) => used.fmt(f),
            ProofMethod::Automata { domain: None } => f.write_str("automata, for all naturals"),
            ProofMethod::Automata { domain: Some(domain) } => write!(f, "automata, wherever {domain}"),
        }
    }
}

/// This follows the name of a game, as in "`G(n)` is …".
pub(super) fn describe_law(LawUsed { names, law, .. }: &LawUsed) -> String {
    let is_described = law.period().is_some() || law.recurrence().is_some() || code::has_automaton(&law.formula);
    let formula = (!is_described).then(|| match law.of() {
        LawOf::Values => code::written(&law.formula, names),
        LawOf::Losses => code::written_claim(&law.formula.truth(), names),
    });
    let statement = match (formula.filter(|formula| formula.len() < MAX_INLINE_FORMULA), &law.shape, law.of()) {
        (Some(formula), _, LawOf::Values) => format!("valued by the law {formula}"),
        (Some(formula), _, LawOf::Losses) => format!("lost where {formula}"),
        (_, LawShape::Periodic { trend, period, from, .. }, LawOf::Values) => {
            format!("valued by the law {}", describe_period(*trend, *period, *from))
        }
        (_, shape, LawOf::Values) => format!("valued by {shape}"),
        (_, shape, LawOf::Losses) => format!("lost or won by a law ({shape})"),
    };
    match &law.assumes[..] {
        [] => format!("{statement}, proved by {}", law.method),
        reduces => format!("{statement}, which {}, by {}", holds_if(reduces), law.method),
    }
}

impl Display for LawUsed {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.game, describe_law(self))
    }
}

impl Display for ProofStep {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            ProofStep::WorkedOut => f.write_str("it has no unknown, and was worked out"),
            ProofStep::Equation(LawOf::Values) => {
                f.write_str("no option has the formula's value, and every smaller value is some option's")
            }
            ProofStep::Equation(LawOf::Losses) => {
                f.write_str("no move joins two lost positions, and every other position has a move to one")
            }
            ProofStep::PlayEnds => f.write_str("play ends, and no move goes below 0 or out of the cases"),
            ProofStep::By(method) => write!(f, "by {method}"),
            ProofStep::Law(used) => write!(f, "{} is {}", used.game, describe_law(used)),
            ProofStep::Quotient(used) => write!(f, "it rests on {used}"),
            ProofStep::NoCounterExample { most_states, numeration } => {
                write!(f, "{} accept no counter-example of any size", automata(*most_states, *numeration))
            }
            ProofStep::Searched(cases) => cases.fmt(f),
        }
    }
}

impl Display for SearchedCases {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let verdict = if self.count == 0 { "met no case of it" } else { "confirms it" };
        write!(f, "search {verdict} for {} up to {}", self.variables.iter().format(" + "), self.largest_sum)
    }
}

impl Display for Evidence {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Evidence::Proved(method) => method.fmt(f),
            Evidence::FalseAt(case) => {
                write!(f, "it is false at {}", case.iter().map(|(name, n)| format!("{name}={n}")).format(" "))
            }
            Evidence::Undecided(reason) => write!(f, "not proved, since {reason}"),
        }
    }
}

pub(super) fn write_proof(proof: &Proof, style: Style, out: &mut dyn Write) -> io::Result<()> {
    let verdict = if proof.assumes.is_empty() { style.good("proved") } else { style.bold(&holds_if(&proof.assumes)) };
    writeln!(out, "{verdict}: {}", proof.claim)?;
    proof.steps.iter().try_for_each(|step| writeln!(out, "  {step}"))
}

pub(super) fn heading(finding: &Finding) -> String {
    format!("{}: {}", if finding.of == LawOf::Losses { "Lost positions" } else { "Law" }, finding.shape)
}

pub(super) fn verdict(pattern: &PatternReport, finding: &Finding, style: Style) -> String {
    match &finding.evidence {
        Evidence::Proved(method) if !pattern.assumes.is_empty() => {
            format!("This {}, by {method}.", style.bold(&holds_if(&pattern.assumes)))
        }
        Evidence::Proved(method) => format!("This is {} by {method}.", style.good("proved")),
        why => format!("This is only {}, for {}: {why}.", style.bad("observed"), pattern.range),
    }
}

pub(super) fn write_pattern(pattern: &PatternReport, style: Style, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}", style.bold(&pattern.subject))?;
    let place =
        |at: &Vec<i64>| if let [only] = at[..] { only.to_string() } else { format!("({})", at.iter().format(", ")) };
    if pattern.findings.iter().all(|finding| finding.of == LawOf::Losses) {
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
        writeln!(out, "  {}", heading(finding))?;
        match finding.code.as_ref().map(LawFunction::pasted) {
            Some(long) if long.len() > MAX_SHOWN_FORMULA => {
                writeln!(out, "    (`--format json` gives its long formula)")?
            }
            short => short.iter().flat_map(|code| code.lines()).try_for_each(|line| writeln!(out, "    {line}"))?,
        }
        writeln!(out, "  {}", verdict(pattern, finding, style))?;
    }
    pattern.quotient.iter().try_for_each(|finding| write_finding(finding, style, out))?;
    if !pattern.assumes.is_empty() && !pattern.findings.iter().any(|finding| finding.evidence.is_proof()) {
        writeln!(out, "  The table {}.", holds_if(&pattern.assumes))?;
    }
    Ok(())
}
