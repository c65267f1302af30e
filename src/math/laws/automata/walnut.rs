//! Writes a proof as commands for Walnut, a theorem prover for automata that shares no code with ours.

use std::fmt::Write;

use itertools::Itertools;

use super::formula::{FirstOrder, Relation};
use super::prover::Prover;
use super::relations;
use crate::base::{Fallible, Problem, with_stack};
use crate::math::laws::induction::Obligation;
use crate::math::laws::linear::LinearForm;
use crate::math::laws::numbering::SPARE;
use crate::math::laws::numeration::Numeration;
use crate::math::laws::term::Var;

/// Walnut reads numbers of 32 bits.
const MAX_LITERAL: i128 = i32::MAX as i128;

#[derive(Debug)]
pub struct WalnutProof {
    pub steps: Vec<WalnutStep>,
    pub automata: Vec<WalnutAutomaton>,
}

/// A sentence that Walnut must find true.
#[derive(Debug)]
pub struct WalnutStep {
    pub name: String,
    pub sentence: String,
    /// The same in words.
    pub shows: String,
}

/// The commands load it from a file with its name and the ending `.txt`.
#[derive(Debug)]
pub struct WalnutAutomaton {
    pub name: String,
    pub text: String,
}

struct WalnutWriter<'a, 'l> {
    prover: &'a mut Prover<'l>,
    prefix: &'a str,
    numeration: Numeration,
    /// The variables of the command in hand, in the order of their names.
    vars: Vec<Var>,
    relations: Vec<(Relation, Numeration)>,
    automata: Vec<WalnutAutomaton>,
}

impl WalnutProof {
    /// Every name in it starts with the letters and digits of `title`.
    pub fn new(obligations: &[Obligation], title: &str, prover: &mut Prover) -> Fallible<Self> {
        let letters: String = title.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        let prefix =
            if letters.starts_with(|c: char| c.is_ascii_alphabetic()) { letters } else { format!("proof_{letters}") };
        let (vars, relations, automata) = (Vec::new(), Vec::new(), Vec::new());
        let mut writer =
            WalnutWriter { prover, prefix: &prefix, numeration: Numeration::BINARY, vars, relations, automata };
        let mut steps: Vec<WalnutStep> = Vec::new();
        for obligation in obligations {
            let unwritable = || Problem::limit(format!("Walnut cannot check {}", obligation.shows));
            for (formula, numeration) in
                writer.prover.refutation(obligation.exception.as_ref().ok_or_else(unwritable)?)?
            {
                let sentence = writer.denial(&formula, numeration)?;
                if steps.iter().all(|earlier| earlier.sentence != sentence) {
                    let name = format!("{prefix}_step{}", steps.len() + 1);
                    steps.push(WalnutStep { name, sentence, shows: obligation.shows.clone() });
                }
            }
        }
        Ok(Self { steps, automata: writer.automata })
    }
}

fn number_system(numeration: Numeration) -> Fallible<String> {
    match numeration {
        Numeration::Base(base) => Ok(format!("msd_{base}")),
        Numeration::FIBONACCI => Ok("msd_fib".to_owned()),
        Numeration::PELL => Ok("msd_pell".to_owned()),
        Numeration::Metallic(_) => Err(Problem::limit(format!("Walnut has no {numeration} digits"))),
    }
}

impl WalnutWriter<'_, '_> {
    /// The sentence that the formula has no solution.
    fn denial(&mut self, formula: &FirstOrder, numeration: Numeration) -> Fallible<String> {
        (self.numeration, self.vars) = (numeration, Vec::new());
        let body = self.formula(formula)?;
        let free =
            self.vars.clone().into_iter().filter(|&var| formula.mentions(var)).map(|var| self.name(var)).join(",");
        let somewhere = if free.is_empty() { body } else { format!("E {free} ({body})") };
        Ok(format!("?{} ~({somewhere})", number_system(numeration)?))
    }

    fn name(&mut self, var: Var) -> String {
        let place = self.vars.iter().position(|&own| own == var).unwrap_or(self.vars.len());
        self.vars.extend((place == self.vars.len()).then_some(var));
        format!("x{place}")
    }

    fn formula(&mut self, formula: &FirstOrder) -> Fallible<String> {
        let parts = formula.children().into_iter().map(|part| Ok(format!("({})", with_stack(|| self.formula(part))?)));
        let parts = parts.collect::<Fallible<Vec<_>>>()?;
        Ok(match formula {
            _ if let Some(holds) = formula.as_constant() => if holds { "E z z=0" } else { "E z z<0" }.to_owned(),
            FirstOrder::Linear { sum, is_equation } => self.linear(sum, *is_equation)?,
            FirstOrder::Holds(relation, vars) => {
                format!("${}({})", self.automaton(relation)?, vars.iter().map(|&var| self.name(var)).join(","))
            }
            FirstOrder::Not(_) => format!("~{}", parts[0]),
            FirstOrder::All(_) => parts.join(" & "),
            FirstOrder::Any(_) => parts.join(" | "),
            FirstOrder::Same(..) => parts.join(" <=> "),
            FirstOrder::Exists(var, _) => format!("E {} {}", self.name(*var), parts[0]),
        })
    }

    /// Walnut's numbers are naturals, so what is subtracted goes to the other side.
    fn linear(&mut self, sum: &LinearForm<Var>, is_equation: bool) -> Fallible<String> {
        if sum.constant.abs() > MAX_LITERAL {
            let machine = relations::constant(self.numeration, sum.constant.abs());
            let is_constant = FirstOrder::Holds(Relation::Output(machine.into(), 1), vec![SPARE]);
            let named = LinearForm { atoms: vec![(SPARE, 1)], constant: -sum.constant.abs() };
            let compared = FirstOrder::linear(sum.plus(&named, sum.constant.signum()), is_equation);
            return self.formula(&FirstOrder::exists(SPARE, FirstOrder::all([is_constant, compared])));
        }
        if !sum.is_within(MAX_LITERAL + 1) {
            return Err(Problem::limit("a factor in the proof is too large for Walnut"));
        }
        let [left, right] = [1, -1].map(|sign| {
            let multiple = |&(var, factor): &(Var, i128)| match sign * factor {
                ..=0 => None,
                1 => Some(self.name(var)),
                factor => Some(format!("{factor}*{}", self.name(var))),
            };
            let mut terms = sum.atoms.iter().filter_map(multiple).collect_vec();
            terms.extend(
                (sign * sum.constant > 0 || terms.is_empty()).then(|| (sign * sum.constant).max(0).to_string()),
            );
            terms.join("+")
        });
        Ok(format!("{left}{}{right}", if is_equation { "=" } else { "<=" }))
    }

    fn automaton(&mut self, relation: &Relation) -> Fallible<String> {
        let key = (relation.clone(), self.numeration);
        if let Some(place) = self.relations.iter().position(|known| *known == key) {
            return Ok(self.automata[place].name.clone());
        }
        let machine = self.prover.machine_of(relation, self.numeration)?;
        let (dead, mut text) = (machine.dead_state(), vec![number_system(self.numeration)?; machine.tracks].join(" "));
        // Walnut needs states that are numbered without a gap, so the dead one stays, with no way in or out.
        for (state, row) in machine.next.chunks(machine.width()).enumerate() {
            let _ = write!(text, "\n\n{state} {}", machine.outputs[state]);
            for (column, to) in row.iter().enumerate().filter(|&(_, &to)| Some(to) != dead) {
                let digits = (0..machine.tracks).map(|track| self.numeration.digit_in(column, track));
                let _ = write!(text, "\n{} -> {to}", digits.format(" "));
            }
        }
        let name = format!("{}_automaton{}", self.prefix, self.automata.len() + 1);
        self.relations.push(key);
        self.automata.push(WalnutAutomaton { name: name.clone(), text: text + "\n" });
        Ok(name)
    }
}
