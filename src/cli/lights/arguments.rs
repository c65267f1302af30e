//! The options of `gamelang lights`.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::Args;
use itertools::Itertools;

use crate::base::Fallible;
use crate::language::builtins::lights::{GivenGoal, Setup, checked_states};
use crate::language::value::Value;
use crate::math::board::Cell;
use crate::math::board::text::{self, ReadOptions, Size};
use crate::math::lights::SHAPES;

#[derive(Debug, Args)]
pub struct LightsArguments {
    /// A board or a pack of boards as text, or `-` for standard input
    #[arg(value_name = "FILE", required_unless_present = "generate", conflicts_with = "generate")]
    pub files: Vec<PathBuf>,
    /// Show only the summary, and exit with 1 if a board has no solution
    #[arg(long, conflicts_with = "generate")]
    pub check: bool,
    /// Make a pack of N levels
    #[arg(long, value_name = "N")]
    pub generate: Option<u32>,
    /// The rows and columns of every board, as in 7x7 [default for --generate: 5x5]
    #[arg(long, value_name = "ROWSxCOLS", value_parser = parse_size)]
    pub size: Option<Size>,
    /// The fewest presses of each level, or a range such as 3..15 for rising difficulty [default: any]
    #[arg(long, value_name = "K", value_parser = parse_presses, conflicts_with = "files")]
    pub presses: Option<RangeInclusive<u32>>,
    /// One seed always gives the same levels
    #[arg(long, value_name = "S", default_value_t = 1, allow_negative_numbers = true, conflicts_with = "files")]
    pub seed: i64,
    /// Also draw the boards, with their solutions, in a .svg or .png file
    #[arg(long, value_name = "FILE")]
    pub to: Option<String>,
    /// How many states a light has [default: 2]
    #[arg(long, value_name = "N")]
    states: Option<i64>,
    /// Presses reach round the edges, as on a torus
    #[arg(long)]
    wrap: bool,
    /// What a press reaches: plus, diagonal, knight, king, hex, or offsets such as '[(0, 0), (0, 1)]' [default: plus]
    #[arg(long, value_parser = parse_shape, allow_hyphen_values = true)]
    shape: Option<PressShape>,
    /// One state for all lights, a list of states, or a drawn board such as 111/101/111 [default: 0]
    #[arg(long)]
    goal: Option<String>,
    /// Buttons that cannot be pressed: numbers such as 0,4 or cells such as '(0, 0), (0, 4)'
    #[arg(long, value_name = "BUTTONS", value_parser = parse_buttons)]
    locked: Option<Value>,
    /// The symbol for a light that is on, where that is not clear
    #[arg(long, value_name = "SYMBOL", allow_hyphen_values = true, conflicts_with = "generate")]
    pub on: Option<String>,
}

#[derive(Clone, Debug)]
struct PressShape(Vec<Cell>);

fn numbers(text: &str) -> Option<Vec<i64>> {
    let words = text.split(|c: char| c.is_whitespace() || "[](),;".contains(c)).filter(|word| !word.is_empty());
    words.map(|word| word.parse().ok()).collect()
}

fn parse_shape(text: &str) -> Result<PressShape, String> {
    match (SHAPES.iter().find(|(name, _)| *name == text), numbers(text)) {
        (Some((_, offsets)), _) => Ok(PressShape(offsets.to_vec())),
        (_, Some(numbers)) if !numbers.is_empty() && numbers.len() % 2 == 0 => {
            Ok(PressShape(numbers.into_iter().tuples().collect()))
        }
        _ => {
            let names = SHAPES.iter().map(|(name, _)| name).join(", ");
            Err(format!("write {names}, or (row, column) offsets such as '[(0, 0), (0, 1)]'"))
        }
    }
}

fn parse_buttons(text: &str) -> Result<Value, String> {
    let cells = text.split(['(', '[']).skip(1).filter(|inside| inside.contains([')', ']'])).count();
    let has_cells = text.contains('(') || text.matches('[').count() > 1;
    match numbers(text) {
        Some(numbers) if !has_cells => Ok(numbers.into_iter().collect()),
        Some(numbers) if numbers.len() == 2 * cells => Ok(numbers.into_iter().tuples::<Cell>().collect()),
        _ => Err("write numbers such as 0,4 or (row, column) cells such as '(0, 0), (0, 4)'".to_owned()),
    }
}

fn parse_size(text: &str) -> Result<Size, String> {
    let (rows, cols) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let side = |text: &str| Some(text.trim().parse::<u32>().ok().filter(|&side| side > 0)? as usize);
    side(rows).zip(side(cols)).ok_or("write the rows and the columns, as in 5x6".to_owned())
}

fn parse_presses(text: &str) -> Result<RangeInclusive<u32>, String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let range = first.trim().parse().ok().zip(last.trim().parse().ok()).map(|(first, last)| first..=last);
    range
        .filter(|range| !range.is_empty())
        .ok_or("write a number such as 8, or a rising range such as 3..15".to_owned())
}

impl LightsArguments {
    /// Whether the option of this name is given.
    pub fn gives(&self, rule: &str) -> bool {
        let given = [
            ("states", self.states.is_some()),
            ("wrap", self.wrap),
            ("shape", self.shape.is_some()),
            ("goal", self.goal.is_some()),
            ("locked", self.locked.is_some()),
        ];
        given.contains(&(rule, true))
    }

    pub fn setup(&self) -> Fallible<Setup> {
        let states = checked_states(self.states.unwrap_or(2))?;
        let goal = match self.goal.as_deref().unwrap_or("off").trim() {
            "on" => GivenGoal::All(1),
            "off" => GivenGoal::All(0),
            state
                if let Ok(all) = state.parse::<i64>()
                    && (state.len() == 1 || (0..states.into()).contains(&all) && !state.starts_with('0')) =>
            {
                GivenGoal::All(all)
            }
            drawn => {
                let on = self.on.as_deref().filter(|on| drawn.contains(on));
                let grid = text::read(drawn, ReadOptions { guess: false, on, states });
                GivenGoal::Drawn(grid.map_err(|problem| problem.during(|| "in `--goal`".to_owned()))?)
            }
        };
        let shape = self.shape.clone().map(|shape| shape.0);
        Ok(Setup { states, goal, locked: self.locked.clone(), wrap: self.wrap, shape })
    }
}
