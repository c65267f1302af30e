//! Words what there is to know about a run beside its results: notes, `--verify` and `--stats`.

use std::fmt::{self, Display, Formatter};
use std::io::{self, Write};

use itertools::Itertools;

use super::layout;
use crate::base::{clip, counted, show_bytes};
use crate::engine::results::{Hindrance, Note, Quoted, Representation, Stats, Technique, Verified, WordForm};

impl Display for Note {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Note::Guess(guess) => f.write_str(guess),
            Note::LawUsed(law) => law.fmt(f),
            Note::MoreLaws { game } => write!(f, "{game} has more proved laws in use, which are not listed"),
            Note::QuotientUsed(used) => write!(f, "answers rest on {used}"),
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
            Technique::WordSolver => "word solver",
            Technique::DenseTable => "dense table",
            Technique::HashTable => "hash table",
            Technique::PrunedSearch => "pruned search",
            Technique::DroppedEntries => "dropped entries",
            Technique::Cache => "cache",
            Technique::BoardTheorems => "board theorems",
            Technique::WholePositions => "whole-position search",
            Technique::MergedGames => "merged games",
            Technique::MisereQuotient => "misère quotient",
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

impl Display for WordForm {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            WordForm::Constant => f.write_str("constant"),
            WordForm::Int { low, high } => write!(f, "{low}..{high}"),
            WordForm::Bit => f.write_str("a bit"),
            WordForm::Tuple(fields) => write!(f, "({})", fields.iter().format(", ")),
            WordForm::Lanes { count, is_most, bits } => {
                write!(
                    f,
                    "{}{} of {}",
                    if *is_most { "up to " } else { "" },
                    counted(count, "lane"),
                    counted(bits, "bit")
                )
            }
            WordForm::Mask { bits } => write!(f, "a mask of {}", counted(bits, "bit")),
        }
    }
}

impl Display for Representation {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let parameters = self.parameters.iter().map(|(name, form)| format!("{name}: {form}"));
        write!(f, "{}({})", self.name, parameters.format(", "))?;
        self.table.map_or(Ok(()), |table| write!(f, " in a {table}"))
    }
}

impl Display for Quoted {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "`{}` at {}", clip(&self.text.split_whitespace().join(" "), 60), self.place)
    }
}

impl Display for Hindrance {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Hindrance::Parameter(name) => write!(f, "`{name}` has had a value that no word form holds"),
            Hindrance::ManyParameters => f.write_str("it has too many parameters for a key"),
            Hindrance::Result => f.write_str("its results do not fit one word"),
            Hindrance::Boxed(expression) => write!(f, "{expression} has no word form for the values that it meets"),
            Hindrance::BuiltPosition(position) => write!(f, "{position} is not written as games with their arguments"),
            Hindrance::RareCase => {
                f.write_str("the word solver met a mistake, a cycle, a very long loop or a very deep recursion")
            }
            Hindrance::NoCode => f.write_str("its code is too large to compile"),
        }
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
        (stats.saved_answers > 0).then(|| vec!["cache".to_owned(), counted(stats.saved_answers, "saved answer")]),
    );
    rows.extend(
        stats
            .techniques
            .iter()
            .map(|(game, used)| vec!["path".to_owned(), format!("{game}: {}", used.iter().format(", "))]),
    );
    rows.extend(
        stats.representations.iter().map(|representation| vec!["words".to_owned(), representation.to_string()]),
    );
    rows.extend(
        stats.hindrances.iter().map(|(name, hindrance)| vec!["slow".to_owned(), format!("{name}: {hindrance}")]),
    );
    layout::write_columns(&rows, "", out)
}
