//! Builds the automaton of a first-order formula.

use hashbrown::HashMap;
use itertools::Itertools;

use super::automaton::{Automaton, DfaBuilder};
use super::formula::{FirstOrder, Relation};
use crate::base::{Fallible, with_stack};

/// Renumbering one node of a formula takes about as long as this many transitions.
const TRANSITIONS_PER_NODE: usize = 4;

/// The automata so far in one reading, by their renumbered formulas. A law stands in a proof once for each move, and
/// is built only once.
pub(super) type AutomatonCache = HashMap<FirstOrder, Automaton>;

pub(super) struct AutomatonCompiler<'a> {
    pub builder: DfaBuilder<'a>,
    pub cache: &'a mut AutomatonCache,
}

impl AutomatonCompiler<'_> {
    /// The automaton may lack the track of a variable that makes no difference.
    pub fn compile(&mut self, formula: &FirstOrder) -> Fallible<Automaton> {
        let (mut vars, mut nodes) = (Vec::new(), 0);
        let key = formula.renumbered(&mut vars, &mut nodes);
        self.builder.spend(nodes * TRANSITIONS_PER_NODE)?;
        if let Some(known) = self.cache.get(&key) {
            self.builder.most_states = self.builder.most_states.max(known.states());
            return self.builder.renamed(known, |track| vars[track as usize]);
        }
        let automaton = with_stack(|| self.compile_node(&key))?;
        self.builder.renamed(self.cache.entry(key).or_insert(automaton), |track| vars[track as usize])
    }

    fn compile_node(&mut self, formula: &FirstOrder) -> Fallible<Automaton> {
        match formula {
            // Renumbering has put the variables of an atom in order.
            FirstOrder::Linear { sum, is_equation } => {
                let factors = sum.atoms.iter().map(|&(_, factor)| factor).collect_vec();
                self.builder.linear(&factors, -sum.constant, *is_equation)
            }
            FirstOrder::Holds(relation, vars) => {
                let automaton = self.relation(relation)?;
                self.builder.renamed(&automaton, |track| vars[track as usize])
            }
            FirstOrder::Not(inner) => self.compile(inner).and_then(|inner| self.builder.negated(&inner)),
            FirstOrder::All(parts) => self.fold(parts, true),
            FirstOrder::Any(parts) => self.fold(parts, false),
            FirstOrder::Same(a, b) => {
                let (a, b) = (self.compile(a)?, self.compile(b)?);
                self.builder.combine(&a, &b, |a, b| a == b)
            }
            FirstOrder::Exists(var, inner) => self.compile(inner).and_then(|inner| self.builder.project(&inner, *var)),
        }
    }

    pub fn relation(&mut self, relation: &Relation) -> Fallible<Automaton> {
        match relation {
            Relation::Output(machine, output) => self.builder.output_is(machine, *output),
            Relation::Entry(list) => self.builder.table(list),
        }
    }

    fn fold(&mut self, parts: &[FirstOrder], is_all: bool) -> Fallible<Automaton> {
        let Some((first, rest)) = parts.split_first() else { return Ok(Automaton::constant(is_all)) };
        let mut so_far = self.compile(first)?;
        for part in rest {
            if is_all && so_far.is_empty() {
                return Ok(Automaton::constant(false));
            }
            let next = self.compile(part)?;
            so_far = self.builder.combine(&so_far, &next, if is_all { |a, b| a && b } else { |a, b| a || b })?;
        }
        Ok(so_far)
    }
}
