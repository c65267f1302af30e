//! Reads built-ins on lists of a fixed length, whose members are unknowns.

use itertools::Itertools;

use super::{FormulaReader, Symbolic};
use crate::base::Span;
use crate::language::builtins::Role;
use crate::language::value::{List, Value};
use crate::math::laws::term::{Claim, Term, any, choose, number};

/// Each round of sorting doubles the terms.
const MAX_SORTED: usize = 4;

impl Symbolic {
    /// The value that is `self` where the condition holds, and `otherwise` elsewhere.
    pub(super) fn if_else(&self, condition: &Claim, otherwise: &Symbolic) -> Option<Symbolic> {
        Some(match (self.term().zip(otherwise.term()), self.claim().zip(otherwise.claim())) {
            _ if let Some(holds) = condition.eval(&[]) => if holds { self } else { otherwise }.clone(),
            (Some((a, b)), _) => Symbolic::Int(choose(condition.clone(), a, b)),
            (_, Some((a, b))) => Symbolic::Bool(any([condition.and(&a), condition.negated().and(&b)])),
            _ => {
                let (a, b) = self.list().zip(otherwise.list()).filter(|(a, b)| a.len() == b.len())?;
                Symbolic::Several(a.iter().zip(&b).map(|(a, b)| a.if_else(condition, b)).collect::<Option<_>>()?)
            }
        })
    }

    /// The members of a tuple or a list, which a string and a set are not.
    fn list(&self) -> Option<Vec<Symbolic>> {
        self.members().filter(|_| !matches!(self, Symbolic::Known(Value::Str(_) | Value::Set(_))))
    }

    fn fixed_int(&self) -> Option<usize> {
        self.term()?.eval(&[])?.try_into().ok()
    }
}

fn sorted(mut terms: Vec<Term>) -> Vec<Symbolic> {
    for [low, high] in (0..terms.len()).array_combinations() {
        (terms[low], terms[high]) = (terms[low].min(&terms[high]), terms[low].max(&terms[high]));
    }
    terms.into_iter().map(Symbolic::Int).collect()
}

impl FormulaReader<'_> {
    /// An argument that the program leaves out is `None`.
    pub(super) fn of_lists(&mut self, role: Role, arguments: &[Option<Symbolic>], place: Span) -> Option<Symbolic> {
        let given = |index: usize| arguments.get(index)?.as_ref();
        let mut members = given(0)?.list()?;
        let len = members.len();
        match role {
            Role::ListOf => {}
            Role::Last => return members.pop(),
            Role::Indices => members = (0..len).map(|index| Symbolic::Known(index.into())).collect(),
            Role::Reverse => members.reverse(),
            Role::Concat => members.extend(given(1)?.list()?),
            Role::Sort if len <= MAX_SORTED => {
                members = sorted(members.iter().map(Symbolic::term).collect::<Option<_>>()?)
            }
            Role::Enumerate => {
                let pair =
                    |(index, member): (usize, Symbolic)| Symbolic::Several(vec![Symbolic::Known(index.into()), member]);
                members = members.into_iter().enumerate().map(pair).collect();
            }
            Role::Zip if arguments.len() == 2 => {
                members =
                    members.into_iter().zip(given(1)?.list()?).map(|(a, b)| Symbolic::Several(vec![a, b])).collect();
            }
            Role::Slice { inclusive } => {
                let end = given(2).map_or(Some(len), |end| Some(end.fixed_int()?.saturating_add(inclusive.into())))?;
                members = members.into_iter().take(end).skip(given(1).map_or(Some(0), Symbolic::fixed_int)?).collect();
            }
            Role::RemoveAt => _ = members.remove(given(1)?.fixed_int().filter(|&index| index < len)?),
            Role::ReplaceAt => {
                let (index, new) = (given(1)?.term()?, given(2)?);
                self.require_index(&index, len, place);
                let replaced = |(old, own): (&Symbolic, u64)| new.if_else(&index.equals(&number(own)), old);
                members = members.iter().zip(0..).map(replaced).collect::<Option<_>>()?;
            }
            _ => return None,
        }
        Some(Symbolic::Several(members))
    }

    pub(super) fn index(&mut self, list: &Symbolic, index: &Term, place: Span) -> Option<Symbolic> {
        match list {
            Symbolic::Known(Value::List(List::Ints(ints))) => {
                self.require_index(index, ints.len(), place);
                Some(Symbolic::Int(Term::Lookup(ints[..].into(), index.clone().into())))
            }
            _ if let Some(fixed) = index.eval(&[]) => list.members()?.get(usize::try_from(fixed).ok()?).cloned(),
            _ if self.is_lenient() => None,
            _ => {
                let mut members = list.members()?;
                self.require_index(index, members.len(), place);
                let (last, earlier) = (members.pop()?, members.iter().enumerate());
                earlier
                    .rev()
                    .try_fold(last, |rest, (own, member)| member.if_else(&index.equals(&number(own as u64)), &rest))
            }
        }
    }

    fn require_index(&mut self, index: &Term, len: usize, place: Span) {
        self.hazard(
            any([index.below(&number(0)), number(len as u64).at_most(index)]),
            "this index can be out of range",
            place,
        );
    }
}
