//! First-order formulas over the naturals, whose atoms each have an automaton.

use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;

use crate::base::with_stack;
use crate::math::laws::linear::LinearForm;
use crate::math::laws::machine::DigitMachine;
use crate::math::laws::term::Var;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FirstOrder {
    /// The sum is 0 or, if this is no equation, at most 0. It has a variable.
    Linear {
        sum: LinearForm<Var>,
        is_equation: bool,
    },
    /// The variables need not differ.
    Holds(Relation, Vec<Var>),
    Not(Rc<FirstOrder>),
    /// This is true if there are no formulas.
    All(Rc<[FirstOrder]>),
    Any(Rc<[FirstOrder]>),
    Same(Rc<FirstOrder>, Rc<FirstOrder>),
    Exists(Var, Rc<FirstOrder>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    /// The machine gives this output.
    Output(Arc<DigitMachine>, i64),
    /// The second variable is the list's entry at the first.
    Entry(Arc<[u64]>),
}

impl FirstOrder {
    pub(super) fn constant(holds: bool) -> Self {
        if holds { Self::All([].into()) } else { Self::Any([].into()) }
    }

    pub fn as_constant(&self) -> Option<bool> {
        match self {
            Self::All(parts) | Self::Any(parts) if parts.is_empty() => Some(matches!(self, Self::All(_))),
            _ => None,
        }
    }

    pub(super) fn linear(sum: LinearForm<Var>, is_equation: bool) -> Self {
        match sum.as_number() {
            Some(n) => Self::constant(n == 0 || (n < 0 && !is_equation)),
            None => Self::Linear { sum, is_equation },
        }
    }

    pub(super) fn negated(&self) -> Self {
        match self {
            Self::Not(inner) => (**inner).clone(),
            _ => self.as_constant().map_or_else(|| Self::Not(self.clone().into()), |holds| Self::constant(!holds)),
        }
    }

    pub(super) fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::joined(parts, true)
    }

    pub(super) fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::joined(parts, false)
    }

    fn joined(parts: impl IntoIterator<Item = Self>, is_all: bool) -> Self {
        let mut kept = Vec::new();
        for part in parts {
            match (&part, is_all) {
                (Self::All(inner), true) | (Self::Any(inner), false) => kept.extend(inner.iter().cloned()),
                _ if part.as_constant().is_some() => return part,
                _ => kept.push(part),
            }
        }
        match kept.len() {
            1 => kept.remove(0),
            _ if is_all => Self::All(kept.into()),
            _ => Self::Any(kept.into()),
        }
    }

    pub(super) fn same(a: Self, b: Self) -> Self {
        match (a.as_constant().map(|holds| (holds, &b))).or(b.as_constant().map(|holds| (holds, &a))) {
            Some((true, other)) => other.clone(),
            Some((false, other)) => other.negated(),
            None => Self::Same(a.into(), b.into()),
        }
    }

    /// The quantifier goes as far in as it can, so that the automata around it have one track fewer.
    pub(super) fn exists(var: Var, body: Self) -> Self {
        with_stack(|| match &body {
            _ if !body.mentions(var) => body,
            Self::Any(parts) => Self::any(parts.iter().map(|part| Self::exists(var, part.clone()))),
            Self::All(parts) if !parts.iter().all(|part| part.mentions(var)) => {
                let (inside, outside): (Vec<_>, Vec<_>) = parts.iter().cloned().partition(|part| part.mentions(var));
                Self::all(outside.into_iter().chain([Self::exists(var, Self::all(inside))]))
            }
            _ => Self::Exists(var, body.into()),
        })
    }

    pub fn children(&self) -> Vec<&Self> {
        match self {
            Self::Linear { .. } | Self::Holds(..) => Vec::new(),
            Self::Not(inner) | Self::Exists(_, inner) => vec![inner],
            Self::All(parts) | Self::Any(parts) => parts.iter().collect(),
            Self::Same(a, b) => vec![a, b],
        }
    }

    /// Whether the variable is free in it.
    pub fn mentions(&self, var: Var) -> bool {
        match self {
            Self::Linear { sum, .. } => sum.atoms.iter().any(|&(own, _)| own == var),
            Self::Holds(_, vars) => vars.contains(&var),
            Self::Exists(bound, _) if *bound == var => false,
            _ => with_stack(|| self.children().into_iter().any(|child| child.mentions(var))),
        }
    }

    /// Whether it has no more than `most` nodes, when those that are shared count each time.
    pub(super) fn is_within(&self, most: usize) -> bool {
        let mut pending = vec![self];
        std::iter::from_fn(|| pending.pop().map(|node| pending.extend(node.children()))).nth(most).is_none()
    }

    /// Numbers the variables from 0 in the order in which they are met, and appends their old numbers to `met`. Two
    /// formulas that differ only in their variables are then equal. `nodes` counts the work.
    pub(super) fn renumbered(&self, met: &mut Vec<Var>, nodes: &mut usize) -> Self {
        *nodes += 1;
        let mut number = |var: Var| {
            met.iter().position(|&old| old == var).unwrap_or_else(|| {
                met.push(var);
                met.len() - 1
            }) as Var
        };
        match self {
            Self::Linear { sum, is_equation } => {
                let atoms = sum.atoms.iter().map(|&(var, factor)| (number(var), factor)).collect_vec();
                Self::Linear { sum: LinearForm { atoms, constant: sum.constant }, is_equation: *is_equation }
            }
            Self::Holds(relation, vars) => Self::Holds(relation.clone(), vars.iter().map(|&var| number(var)).collect()),
            Self::Exists(var, inner) => Self::Exists(number(*var), with_stack(|| inner.renumbered(met, nodes)).into()),
            Self::Not(inner) => Self::Not(inner.renumbered(met, nodes).into()),
            Self::All(parts) => {
                Self::All(parts.iter().map(|part| with_stack(|| part.renumbered(met, nodes))).collect())
            }
            Self::Any(parts) => {
                Self::Any(parts.iter().map(|part| with_stack(|| part.renumbered(met, nodes))).collect())
            }
            Self::Same(a, b) => Self::Same(a.renumbered(met, nodes).into(), b.renumbered(met, nodes).into()),
        }
    }
}
