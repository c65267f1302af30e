//! Words misère quotients.

use std::fmt::{self, Display, Formatter};
use std::io::{self, Write};

use itertools::Itertools;

use super::Style;
use crate::engine::results::{HeapPeriod, QuotientFinding, QuotientReach, QuotientUsed};
use crate::language::value::brief;

/// A longer presentation would bury the law.
const MAX_SHOWN_PRESENTATION: usize = 1000;
const MAX_SHOWN_WORDS: usize = 120;

/// This follows "by" or "rests on".
impl Display for QuotientUsed {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "a verified {} for {}", self.marking.name(), self.games.iter().format(" and "))?;
        // Only a quotient with a period is complete. Any other has just what its questions have needed.
        if self.periods.is_empty() {
            return Ok(());
        }
        let periods = self.periods.iter().map(|HeapPeriod { game, period, .. }| {
            let heap = if self.games.len() > 1 { format!("{game} has") } else { "the heaps have".to_owned() };
            format!("{heap} period {} from {}", period.length, period.start)
        });
        write!(f, ", of order {}, where {} by the periodicity theorem", self.order, periods.format(" and "))
    }
}

fn shown(words: &[String]) -> String {
    let rest = if words.len() > MAX_SHOWN_WORDS { ", …" } else { "" };
    if words.is_empty() { "none".to_owned() } else { words.iter().take(MAX_SHOWN_WORDS).join(", ") + rest }
}

pub(super) fn write_finding(finding: &QuotientFinding, style: Style, out: &mut dyn Write) -> io::Result<()> {
    let (quotient, words) = (&finding.quotient, finding.quotient.listed_words());
    let [first, last] = [0, words.len() - 1].map(|place| brief(&quotient.listed[place].0));
    writeln!(out, "  Misère quotient: order {}", quotient.monoid.order())?;
    match quotient.monoid.presentation() {
        long if long.len() > MAX_SHOWN_PRESENTATION => {
            writeln!(out, "    (`--format json` gives its long presentation)")
        }
        short => writeln!(out, "    {short}"),
    }?;
    writeln!(out, "    lost: {}", shown(&quotient.lost_words()))?;
    match finding.reach {
        QuotientReach::Periodic(period) => {
            let (before, cycle) = words.split_at(period.start);
            if !before.is_empty() {
                writeln!(out, "    from {first}: {}", shown(before))?;
            }
            writeln!(out, "    from {}, for ever: {}", brief(&quotient.listed[period.start].0), shown(cycle))?;
            let (length, start, proved) = (period.length, period.start, style.good("proved"));
            writeln!(
                out,
                "  It is verified, and its period {length} from {start} is {proved} by the periodicity theorem."
            )
        }
        QuotientReach::AllCases => {
            writeln!(out, "    from {first}: {}\n  It is verified for these cases.", shown(&words))
        }
        QuotientReach::FirstCases => {
            writeln!(out, "    from {first}: {}", shown(&words))?;
            writeln!(
                out,
                "  It is verified up to {last}. The next case took too long, and its quotient may be infinite."
            )
        }
    }
}
