//! Writes the results of `solve` and `explain` as text.

use std::collections::BTreeSet;
use std::fmt;
use std::io::{self, Write};

use itertools::Itertools;

use super::laws::describe_law;
use super::layout::{pad_left, write_columns};
use super::{Style, drawings};
use crate::base::counted;
use crate::engine::results::*;
use crate::language::value::{Part, Position, Run, Value, brief};

const MAX_TERMS: u64 = 12;
const MAX_VALUES_SHOWN: usize = 40;

impl fmt::Display for Valuation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Valuation::Grundy(value) => write!(f, "{value}"),
            Valuation::SuddenWin => f.write_str("win"),
            Valuation::Infinite(options) => write!(f, "inf({})", options.iter().format(",")),
        }
    }
}

impl fmt::Display for Convention {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if self.misere { "misère play: the last move loses" } else { "normal play: the last move wins" })?;
        f.write_str(if self.draws { ", and endless play is a draw" } else { "" })
    }
}

fn verdict(outcome: Outcome, style: Style) -> String {
    match outcome {
        Outcome::Win => format!("The player to move {}", style.good("wins")),
        Outcome::Loss => format!("The player to move {}", style.bad("loses")),
        Outcome::Draw => format!("Best play is a {}", style.bold("draw")),
    }
}

pub(super) fn write_solution(solution: &Solution, style: Style, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}", style.bold(&brief(&solution.position)))?;
    if let Some(drawing) = drawings::as_shown(&solution.position, &solution.shown) {
        write_columns(&[vec![drawing]], "    ", out)?;
    }
    writeln!(out, "  {} ({}).", verdict(solution.outcome, style), solution.convention)?;
    let terms = solution.parts.iter().flat_map(|(run, value)| std::iter::repeat_n(value, run.copies as usize));
    match &solution.valuation {
        None if solution.laws.is_empty() => writeln!(out, "  Its value is unknown: only the winner is within reach.")?,
        None => {
            writeln!(out, "  Its value is unknown: it is too large to search, and only the lost positions have a law.")?
        }
        Some(Valuation::SuddenWin) => writeln!(out, "  It has no Grundy value: a move wins at once.")?,
        Some(value @ Valuation::Infinite(_)) => {
            writeln!(out, "  Value {value}: infinite, with the finite values of its options.")?
        }
        Some(value) if solution.convention.misere => {
            writeln!(
                out,
                "  Misère value {value}{}",
                solution.genus.as_ref().map_or_else(String::new, |genus| format!(", genus {genus}"))
            )?;
        }
        Some(value) if (2..=MAX_TERMS).contains(&solution.position.part_count()) => {
            writeln!(out, "  Grundy value {value} = {}", terms.format(" xor "))?;
        }
        Some(value) => writeln!(out, "  Grundy value {value}")?,
    }
    solution.laws.iter().try_for_each(|law| writeln!(out, "  {law}"))?;
    solution.quotients.iter().try_for_each(|used| writeln!(out, "  This rests on {used}."))?;
    write_winning_moves(solution, out)
}

fn write_winning_moves(solution: &Solution, out: &mut dyn Write) -> io::Result<()> {
    let listed = solution.winning_moves.len() as u64;
    if listed == 0 {
        return Ok(());
    }
    let which = if solution.convention.draws { " that cannot lead round in a circle" } else { "" };
    let count = if solution.some_moves_only {
        "Some winning moves".to_owned()
    } else {
        counted(listed + solution.more_moves, "winning move")
    };
    writeln!(out, "  {count}{which}:")?;
    let is_sum = solution.position.part_count() > 1;
    let row = |Played { part, action, after, .. }: &Played| {
        let place = if is_sum { format!("in {}:", brief(part)) } else { String::new() };
        let draw = || {
            marked_board(part, &action.result, &solution.shown)
                .or_else(|| drawings::as_shown(&action.result, &solution.shown))
        };
        let result = match (solution.winning_moves.len() <= Solution::MAX_DRAWN_MOVES).then(draw).flatten() {
            Some(drawing) if drawing.contains('\n') => drawing + "\n ",
            Some(drawing) if !drawing.is_empty() => drawing,
            _ => brief(after),
        };
        vec![place, action.to_string(), "->".to_owned(), result]
    };
    write_columns(&solution.winning_moves.iter().map(row).collect::<Vec<_>>(), "    ", out)?;
    if solution.more_moves > 0 {
        writeln!(out, "    … and {} more; `winning_moves(P)` lists them all", solution.more_moves)?;
    }
    Ok(())
}

/// If a move only changes the board that stands for a part, draws that board with `x` for removed cells and `+` for added ones.
fn marked_board(part: &Part, result: &Position, shown: &Shown) -> Option<String> {
    let [before, after] = [part, result.only_part()?].map(|part| drawings::figure_of(part, shown));
    let (Value::Board(before), Value::Board(after)) = (before?, after?) else { return None };
    let mark = |cell| match (before.contains(cell), after.contains(cell)) {
        (true, true) => '#',
        (true, false) => 'x',
        (false, true) => '+',
        (false, false) => '.',
    };
    let (rows, cols) = before.size();
    (after.size() == (rows, cols) && rows <= 30 && cols <= 100 && result.only_part()?.game.id == part.game.id)
        .then(|| before.draw(mark).join("\n"))
}

pub(super) fn write_explanation(explanation: &Explanation, style: Style, out: &mut dyn Write) -> io::Result<()> {
    let Explanation { solution, parts } = explanation;
    let Some(valuation) = &solution.valuation else { return write_solution(solution, style, out) };
    let is_sum = solution.position.only_part().is_none() && !solution.convention.misere;
    if solution.convention.misere {
        writeln!(out, "In misère play the values of parts do not add, so a position is valued as a whole.")?;
        writeln!(out, "One with no move is won, and has the value 1.\n")?;
    }
    if is_sum {
        let size = counted(solution.position.part_count(), "part");
        writeln!(
            out,
            "{} is a sum of {size}. A move is made in just one of them.\n",
            style.bold(&brief(&solution.position))
        )?;
    }
    for part in parts {
        write_part(part, style, out)?;
        writeln!(out)?;
    }
    if let (true, Valuation::Grundy(total)) = (is_sum && !parts.is_empty(), valuation) {
        write_xor(&solution.parts, *total, style, out)?;
        writeln!(out)?;
    }
    let why = match valuation {
        Valuation::Grundy(0) => "the value is 0, so no move leads to 0, and the opponent can always move back to it",
        Valuation::Grundy(_) => "the value is not 0, so some move leads to 0, and from there the opponent loses",
        Valuation::SuddenWin => "a move wins at once",
        Valuation::Infinite(_) if solution.outcome == Outcome::Win => "the value is infinite, but some move leads to 0",
        Valuation::Infinite(_) => {
            "no move leads to 0, but some move keeps the value infinite, and the play going for ever"
        }
    };
    let why = if solution.convention.misere
        && parts.iter().all(|part| matches!(&part.reason, Reason::Options { options, .. } if options.is_empty()))
    {
        "there is no move"
    } else {
        why
    };
    writeln!(out, "{} ({}):\n{why}.", verdict(solution.outcome, style), solution.convention)?;
    solution.genus.iter().try_for_each(|genus| writeln!(out, "  Its genus is {genus}."))?;
    write_winning_moves(solution, out)
}

fn write_part(explained: &PartExplanation, style: Style, out: &mut dyn Write) -> io::Result<()> {
    let (name, value) = (style.bold(&brief(&explained.part)), &explained.valuation);
    let (options, more, values) = match &explained.reason {
        Reason::NimHeap if explained.part.is_misere() => {
            return writeln!(
                out,
                "{name} has a heap above 1, so by Bouton's rule its value is the heaps' xor: {value}."
            );
        }
        Reason::Options { options, .. } if options.is_empty() && explained.part.is_misere() => {
            return writeln!(out, "{name} has no move.");
        }
        Reason::NimHeap => {
            return writeln!(
                out,
                "{name} can move to every smaller heap, and so to every smaller value: its value is {value}."
            );
        }
        Reason::Law(used) => {
            return writeln!(out, "{name} has too many options to list. It is {}: {value}.", describe_law(used));
        }
        Reason::Quotient(used) => {
            return writeln!(out, "{name} has too many options to list. Its value is {value}, by {used}.");
        }
        Reason::Board(parts) => {
            writeln!(out, "{name} has the value {value}. A hole is room for a pebble.")?;
            return super::pebbles::write_parts(parts, out);
        }
        Reason::Options { options, .. } if options.is_empty() => {
            return writeln!(out, "{name} has no move. Its value is the mex of nothing: 0.");
        }
        Reason::Options { options, more, values } => (options, *more, values),
    };
    writeln!(out, "{name} has {}:", counted(options.len() as u64 + more, "move"))?;
    let row = |ValuedMove { action, valuation, terms }: &ValuedMove| {
        let value = match valuation {
            _ if action.result.is_win() => "wins at once".to_owned(),
            Valuation::SuddenWin => "lets the opponent win at once".to_owned(),
            _ if terms.is_empty() => format!("value {valuation}"),
            _ => format!("value {valuation} = {}", terms.iter().format(" xor ")),
        };
        vec![action.to_string(), "->".to_owned(), brief(&action.result), value]
    };
    write_columns(&options.iter().map(row).collect::<Vec<_>>(), "    ", out)?;
    if more > 0 {
        writeln!(out, "    … and {more} more")?;
    }
    match value {
        Valuation::Infinite(_) => writeln!(
            out,
            "  The mex of its finite options is not forced: from an infinite one there is no way back to it.\n  So its value is {value}: infinite, with the finite values of its options."
        ),
        Valuation::SuddenWin => writeln!(out, "  One of them wins at once, so it has no Grundy value."),
        _ => writeln!(
            out,
            "  Its value is the least that no move leads to: mex {{{}}} = {}.",
            spans(values),
            style.bold(&value.to_string())
        ),
    }
}

/// Writes a set of values with its long runs as ranges, as in `0..9, 12, 14`.
fn spans(values: &BTreeSet<u64>) -> String {
    let values: Vec<u64> = values.iter().copied().collect();
    let mut shown = values.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] if run.len() > 8 => format!("{first}..{last}"),
        _ => run.iter().join(", "),
    });
    shown.by_ref().take(MAX_VALUES_SHOWN).join(", ") + if shown.next().is_some() { ", …" } else { "" }
}

fn write_xor(parts: &[(Run, Valuation)], total: u64, style: Style, out: &mut dyn Write) -> io::Result<()> {
    let values: Vec<(&Run, u64)> = parts
        .iter()
        .filter_map(|(run, value)| if let Valuation::Grundy(value) = value { Some((run, *value)) } else { None })
        .collect();
    let largest = values.iter().map(|(_, value)| *value).max().unwrap_or(0).max(total);
    let (digits, bits) = (largest.to_string().len(), format!("{largest:b}").len());
    let row = |name: String, value: u64, note: String| {
        vec![name, pad_left(&value.to_string(), digits), format!("{value:0bits$b}"), note]
    };
    let note = |value: u64| match value ^ total {
        _ if total == 0 => String::new(),
        target if target < value => format!("wins by moving to value {target}"),
        target => style.dim(&format!("would need a move to value {target}")),
    };
    let mut rows = Vec::new();
    for (run, value) in values {
        match run.copies {
            copies @ ..=4 => {
                rows.extend(std::iter::repeat_n(row(brief(&run.part), value, note(value)), copies as usize))
            }
            copies => rows.push(row(brief(run), value * (copies & 1), format!("pairs of value {value} cancel"))),
        }
    }
    rows.push(row("xor".to_owned(), total, String::new()));
    writeln!(out, "The value of a sum is the xor of its parts' values: add them in binary, without carrying.")?;
    write_columns(&rows, "    ", out)
}
