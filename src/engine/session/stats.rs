//! Gathers what `--stats` tells, with the names that the program has given.

use itertools::Itertools;

use super::Session;
use crate::base::Span;
use crate::compile::native::solver::{Obstacle, SolverGoal};
use crate::compile::words::WordShape;
use crate::engine::results::{Hindrance, Quoted, Representation, Stats, Technique, WordForm};
use crate::language::check::Callable;

impl Session {
    pub fn stats(&self) -> Stats {
        let (mut stats, solvers) = (self.engine.counters.stats(self.program()), self.engine.memo.solvers());
        for (goal, solver) in solvers.all() {
            let [positions, moves] = solver.unreported_work();
            (stats.positions, stats.moves) = (stats.positions + positions, stats.moves + moves);
            let boxed = solver.boxed_expression().map(|place| Hindrance::Boxed(self.quoted(place)));
            stats.hindrances.extend(self.names(goal).map(|(name, _)| name).zip(boxed));
            for (goal, layout, table) in solver.layouts() {
                let Some((name, parameters)) = self.names(goal) else { continue };
                let parameters = parameters.into_iter().zip(layout.parameters.iter().map(word_form)).collect();
                let table = table.map(|is_dense| if is_dense { Technique::DenseTable } else { Technique::HashTable });
                let representation = Representation { name, parameters, table };
                if !stats.representations.contains(&representation) {
                    stats.representations.push(representation);
                }
            }
        }
        stats.hindrances.extend(solvers.obstacles().filter_map(|(goal, obstacle)| self.hindrance(goal, obstacle)));
        stats.hindrances =
            stats.hindrances.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)).dedup_by(|a, b| a.0 == b.0).collect();
        stats.representations.sort_by(|a, b| a.name.cmp(&b.name));
        stats
    }

    /// The name of a game or a function, and those of its parameters.
    fn names(&self, goal: SolverGoal) -> Option<(String, Vec<String>)> {
        match goal {
            SolverGoal::Value(game) | SolverGoal::Outcome(game) => {
                let game = self.program().game(game);
                Some((game.title(), game.signature.parameters.iter().map(|own| own.name.to_string()).collect()))
            }
            SolverGoal::Function(wanted) => self.scope.callables.iter().find_map(|(name, callable)| match callable {
                Callable::Function { id, parameters, .. } if *id == wanted => {
                    Some((name.to_string(), parameters.iter().map(|(name, _)| name.to_string()).collect()))
                }
                _ => None,
            }),
        }
    }

    fn hindrance(&self, goal: SolverGoal, obstacle: Obstacle) -> Option<(String, Hindrance)> {
        let (name, mut parameters) = self.names(goal)?;
        let hindrance = match obstacle {
            Obstacle::Argument(place) => Hindrance::Parameter(parameters.swap_remove(place)),
            Obstacle::LongKey => Hindrance::ManyParameters,
            Obstacle::Result => Hindrance::Result,
            Obstacle::BuiltPosition(place) => Hindrance::BuiltPosition(self.quoted(place)),
            Obstacle::RareCase => Hindrance::RareCase,
            Obstacle::NoCode => Hindrance::NoCode,
        };
        Some((name, hindrance))
    }

    fn quoted(&self, span: Span) -> Quoted {
        let text = &self.sources().get(span.source).text[span.start as usize..span.end as usize];
        Quoted { text: text.to_owned(), place: self.sources().place(span) }
    }
}

fn word_form(shape: &WordShape) -> WordForm {
    match shape {
        _ if shape.bits() == 0 => WordForm::Constant,
        WordShape::Int(bounds) => WordForm::Int { low: bounds.low, high: bounds.high },
        WordShape::Tuple(fields) => WordForm::Tuple(fields.iter().map(word_form).collect()),
        WordShape::Lanes { item, len } => {
            WordForm::Lanes { count: len.high, is_most: len.constant().is_none(), bits: item.lane_width() }
        }
        WordShape::Mask { span, .. } => WordForm::Mask { bits: *span },
        WordShape::Constant(_) | WordShape::Bool | WordShape::Letter(_) => WordForm::Bit,
    }
}
