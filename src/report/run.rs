//! Words what there is to know about a run beside its results: notes, `--verify` and `--stats`.

use std::fmt::{self, Display, Formatter};
use std::io::{self, Write};

use itertools::Itertools;

use super::layout;
use crate::base::{counted, show_bytes};
use crate::engine::results::{Note, Stats, Technique, Verified};

impl Display for Note {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Note::Guess(guess) => f.write_str(guess),
            Note::LawUsed(law) => law.fmt(f),
            Note::BrokenReduce(reduces) => write!(
                f,
                "the `reduce` at {} gives another result than the moves, and was left out; `--verify` shows where it fails",
                reduces.iter().format(" or ")
            ),
            Note::MistakeWithoutReduce(mistake) => write!(f, "without any `reduce`, this meets a mistake: {mistake}"),
            Note::WrongLet { reduces, definition } => write!(
                f,
                "the `reduce` at {} is wrong: the moves give the `let` at {definition} another value, so searched results \
                 and proved ones may disagree",
                reduces.iter().format(" or ")
            ),
            Note::FileChanged(path) => {
                write!(f, "`{}` has changed, so all that rests on it will be worked out anew", path.display())
            }
        }
    }
}

impl Display for Technique {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(match self {
            Technique::Interpreter => "interpreter",
            Technique::NativeCode => "native code",
            Technique::DenseTable => "dense table",
            Technique::HashTable => "hash table",
            Technique::PrunedSearch => "pruned search",
            Technique::BoardTheorems => "board theorems",
            Technique::WholePositions => "whole-position search",
            Technique::Retrograde => "retrograde analysis",
            Technique::ProvedLaw => "proved law",
            Technique::RayKernel => "ray kernel",
            Technique::FixedAmountKernel => "fixed-amount kernel",
            Technique::SplitKernel => "split kernel",
            Technique::BoundedTakeKernel => "reach kernel",
            Technique::OutcomeBits => "one bit a position",
            Technique::Threads => "threads",
        })
    }
}

pub fn describe_verified(Verified { game, checked, budget, complete }: &Verified) -> String {
    if *checked == 0 {
        return format!(
            "`reduce` in `{game}` was not checked: it applied to no position within a budget of {budget} moves"
        );
    }
    let reach = if *complete { "every reachable one, within" } else { "the small reachable ones that fit" };
    format!(
        "`reduce` in `{game}` agrees with plain search on {}: {reach} a budget of {budget} moves",
        counted(checked, "position")
    )
}

pub fn write_stats(stats: &Stats, out: &mut dyn Write) -> io::Result<()> {
    let mut rows = vec![
        vec!["positions".to_owned(), stats.positions.to_string()],
        vec!["moves".to_owned(), stats.moves.to_string()],
        vec!["time".to_owned(), format!("{:.3} s", stats.elapsed.as_secs_f64())],
        vec!["memory".to_owned(), show_bytes(stats.peak_memory as u128)],
    ];
    rows.extend(
        stats
            .techniques
            .iter()
            .map(|(game, used)| vec!["path".to_owned(), format!("{game}: {}", used.iter().format(", "))]),
    );
    layout::write_columns(&rows, "", out)
}
