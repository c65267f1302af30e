//! Remainders by a modulus that is unknown, or too large for an automaton to count up to.
//!
//! A free variable x gets a fresh variable r for `x % M`. A dividend that stays within a few times M of x then has the
//! remainder r plus its distance from x, plus one of a few multiples of M. Of r it is only asked that it lies below M,
//! and that x is r plus a small multiple of M or far above it. That admits more than the truth: what is impossible here
//! is impossible, but an example must be replayed.

use itertools::Itertools;

use crate::base::IntOp;
use crate::math::laws::numbering::FIRST_RESIDUE;
use crate::math::laws::term::{Claim, Term, Var, all, any, choose, number};

/// A dividend may lie this many times the modulus away from its anchors.
const REACH: i128 = 2;
/// An automaton counts up to a constant modulus of this size.
pub const MAX_COUNTED_MODULUS: i128 = 2000;
const MAX_RELAXATIONS: usize = 32;

#[derive(PartialEq)]
struct Residue {
    of: Var,
    modulus: Term,
}

pub(super) struct Relaxation {
    /// It is undefined where a dividend is out of reach.
    body: Claim,
    residues: Vec<Residue>,
}

/// The dividend and the modulus, if this is a remainder that needs relaxing.
fn as_hard_remainder(term: &Term) -> Option<(&Term, &Term)> {
    let Term::Binary(IntOp::Remainder, dividend, modulus) = term else { return None };
    let is_hard = term.eval(&[]).is_none() && modulus.eval(&[]).is_none_or(|modulus| modulus > MAX_COUNTED_MODULUS);
    is_hard.then_some((dividend, modulus))
}

pub(super) fn has_unknown_modulus(claim: &Claim) -> bool {
    claim.parts().terms().filter_map(as_hard_remainder).any(|(_, modulus)| modulus.eval(&[]).is_none())
}

/// The ways to tie the dividends to `anchors`, which must be free variables. There is none if no remainder is hard.
pub(super) fn relaxations(claim: &Claim, anchors: &[Var]) -> impl Iterator<Item = Relaxation> {
    let (free, anchors) = (claim.free_vars(), anchors.to_vec());
    let remainders = claim.parts().terms().filter_map(as_hard_remainder).collect_vec();
    let is_steady = remainders.iter().all(|(_, modulus)| modulus.parts().vars().all(|var| free.contains(&var)));
    let count = if remainders.is_empty() || !is_steady { 0 } else { MAX_RELAXATIONS };
    (0..count).map_while(move |choice| Relaxation::of(claim, &free, &anchors, choice))
}

impl Relaxation {
    /// The digits of `choice` pick a further anchor, or none, for each dividend that has a bound variable.
    fn of(claim: &Claim, free: &[Var], anchors: &[Var], mut choice: usize) -> Option<Self> {
        let (mut residues, mut done) = (Vec::new(), Vec::<(Term, Term)>::new());
        let body = claim.replaced(&mut |term| {
            let (dividend, modulus) = as_hard_remainder(term)?;
            if let Some((_, relaxed)) = done.iter().find(|(earlier, _)| earlier == term) {
                return Some(relaxed.clone());
            }
            let usable = anchors.iter().copied().filter(|var| !modulus.parts().vars().contains(var));
            let factors = usable.map(|var| (var, dividend.factor_of(var).unwrap_or(0)));
            let (mut tied, loose): (Vec<_>, Vec<_>) = factors.partition(|&(_, factor)| factor != 0);
            if dividend.parts().vars().any(|var| !free.contains(&var) && var < FIRST_RESIDUE) {
                tied.extend(loose.get((choice % (loose.len() + 1)).wrapping_sub(1)).map(|&(var, _)| (var, 1)));
                choice /= loose.len() + 1;
            }
            let near = tied.into_iter().fold(dividend.clone(), |near, (of, factor)| {
                let residue = Residue { of, modulus: modulus.clone() };
                let place = residues.iter().position(|earlier| *earlier == residue);
                let place = place.unwrap_or_else(|| {
                    residues.push(residue);
                    residues.len() - 1
                });
                near.minus(&Term::Var(of).minus(&Term::Var(FIRST_RESIDUE + place as Var)).times(factor))
            });
            done.push((term.clone(), remainder_nearby(&near, modulus)));
            done.last().map(|(_, relaxed)| relaxed.clone())
        });
        (choice == 0).then_some(Self { body, residues })
    }

    fn given_residues(&self, claim: &Claim) -> Claim {
        let fits = |(Residue { of, modulus }, var): (&Residue, Var)| {
            let (x, r) = (Term::Var(*of), Term::Var(var));
            let after = |rounds: i128| r.op(IntOp::Add, &modulus.times(rounds));
            let rounds = (0..=REACH).map(|rounds| x.equals(&after(rounds))).chain([after(REACH + 1).at_most(&x)]);
            any([modulus.at_most(&number(0)), r.below(modulus).and(&any(rounds))])
        };
        all(self.residues.iter().zip(FIRST_RESIDUE..).map(fits)).and(claim)
    }

    /// It holds, for some residues, wherever the original does, provided that `out_of_reach` is impossible.
    pub fn claim(&self) -> Claim {
        self.given_residues(&self.body)
    }

    pub fn out_of_reach(&self) -> Claim {
        self.given_residues(&self.body.undefined())
    }

    /// The original claim at these values of its free variables, with no hard remainder left.
    pub fn replayed(&self, vars: &[Var], values: &[i128]) -> Claim {
        let value = |var: Var| vars.iter().position(|&own| own == var).map(|place| number(values[place]));
        let at_point = |term: &Term| if let Term::Var(var) = term { value(*var) } else { None };
        self.body.replaced(&mut |term| match term {
            Term::Var(var) if let Some(residue) = self.residues.get(var.wrapping_sub(FIRST_RESIDUE) as usize) => {
                Some(Term::Var(residue.of).op(IntOp::Remainder, &residue.modulus).replaced(&mut { at_point }))
            }
            _ => at_point(term),
        })
    }
}

fn remainder_nearby(dividend: &Term, modulus: &Term) -> Term {
    let at_origin = dividend.replaced(&mut |term| matches!(term, Term::Var(_)).then(|| number(0)));
    let middle = at_origin.eval(&[]).zip(modulus.eval(&[])).map_or(0, |(n, modulus)| n.div_euclid(modulus));
    (middle - REACH..=middle + REACH).fold(Term::Undefined, |otherwise, rounds| {
        let rest = dividend.minus(&modulus.times(rounds));
        choose(number(0).at_most(&rest).and(&rest.below(modulus)), rest, otherwise)
    })
}
