//! The plain meaning of a game's rules.

use std::fmt;
use std::ops::ControlFlow::{Break, Continue};
use std::sync::Arc;

use itertools::Itertools;

use super::{Flow, Host, Interpreter};
use crate::base::{Halt, Haltable};
use crate::language::check::program::{Game, Rule, Variable};
use crate::language::value::{Position, Value, brief};

/// A move in the user's own terms.
#[derive(Clone, Debug)]
pub struct Move {
    pub label: Option<Arc<str>>,
    pub variables: Vec<(Arc<str>, Value)>,
    /// What the part that was moved in has become.
    pub result: Position,
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.label.as_deref().unwrap_or("move"))?;
        self.variables.iter().try_for_each(|(name, value)| write!(f, " {name}={}", brief(value)))
    }
}

/// Shows variables with their values, as in `k=3 a=1`.
pub fn describe_variables(variables: &[Variable], locals: &[Value]) -> String {
    variables.iter().map(|variable| format!("{}={}", variable.name, brief(&locals[variable.slot]))).join(" ")
}

impl<H: Host> Interpreter<'_, H> {
    /// Visits each move of the position whose arguments are the first locals, in rule order.
    pub fn moves(&mut self, game: &Game, visit: &mut dyn FnMut(&mut Self, &Rule, Position) -> Flow) -> Flow {
        let outcome = (|| {
            if self.has_ended(game)? {
                return Ok(Continue(()));
            }
            for rule in &game.moves {
                let mut each = |this: &mut Self| {
                    let result = this.result(game, rule, rule.label.as_deref().unwrap_or("move"))?;
                    visit(this, rule, result)
                };
                if self.for_each(&rule.clauses, &mut each)?.is_break() {
                    return Ok(Break(()));
                }
            }
            Ok(Continue(()))
        })();
        outcome.map_err(|halt: Halt| halt.during(|| format!("while listing the moves of {}", self.position(game))))
    }

    /// Whether an `end if` holds.
    pub fn has_ended(&mut self, game: &Game) -> Haltable<bool> {
        for condition in &game.ends {
            if self.holds(condition)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The first `reduce` that applies, with its result.
    pub fn reduction<'g>(&mut self, game: &'g Game, exact_only: bool) -> Haltable<Option<(&'g Rule, Position)>> {
        let rules = game.reduces.iter().filter(|rule| rule.exact || !exact_only);
        let reduced = self.first_that_applies(rules, |this, rule| Ok((rule, this.result(game, rule, "reduce")?)));
        reduced.map_err(|halt| halt.during(|| format!("while reducing {}", self.position(game))))
    }

    /// What the first `show` that applies gives.
    pub fn shown(&mut self, game: &Game) -> Haltable<Option<Value>> {
        let shown = self.first_that_applies(&game.shows, |this, rule| this.eval(&rule.result));
        shown.map_err(|halt| halt.during(|| format!("while showing {}", self.position(game))))
    }

    /// Calls `take` at the first way through the clauses of any of the rules.
    fn first_that_applies<'g, T>(
        &mut self,
        rules: impl IntoIterator<Item = &'g Rule>,
        take: impl Fn(&mut Self, &'g Rule) -> Haltable<T>,
    ) -> Haltable<Option<T>> {
        let mut taken = None;
        for rule in rules {
            let flow = self.for_each(&rule.clauses, &mut |this: &mut Self| {
                taken = Some(take(this, rule)?);
                Ok(Break(()))
            });
            if flow?.is_break() {
                break;
            }
        }
        Ok(taken)
    }

    /// Describes the move that `moves` is visiting.
    pub fn current_move(&self, rule: &Rule, result: Position) -> Move {
        let variables = rule.variables.iter().map(|v| (v.name.clone(), self.locals[v.slot].clone())).collect();
        Move { label: rule.label.clone(), variables, result }
    }

    fn result(&mut self, game: &Game, rule: &Rule, label: &str) -> Haltable<Position> {
        self.eval(&rule.result).map(|result| result.position().clone()).map_err(|halt| {
            halt.during(|| {
                let name = format!("{label} {}", describe_variables(&rule.variables, &self.locals));
                format!("in `{}` from {}", name.trim_end(), self.position(game))
            })
        })
    }

    fn position(&self, game: &Game) -> String {
        let arguments = self.locals[..game.signature.parameters.len()].iter().map(brief).join(", ");
        format!("{}({arguments})", game.signature.name)
    }
}
