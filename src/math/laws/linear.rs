//! Sums of multiples. The prover's atoms are variables, and those of the analysis of rules are terms.

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LinearForm<Atom> {
    pub constant: i128,
    /// Each atom stands once, with a factor other than 0.
    pub atoms: Vec<(Atom, i128)>,
}

impl<Atom: Clone + PartialEq> LinearForm<Atom> {
    pub const ZERO: Self = Self::number(0);

    pub const fn number(constant: i128) -> Self {
        Self { constant, atoms: Vec::new() }
    }

    pub fn atom(atom: Atom) -> Self {
        Self { constant: 0, atoms: vec![(atom, 1)] }
    }

    pub fn as_number(&self) -> Option<i128> {
        self.atoms.is_empty().then_some(self.constant)
    }

    /// Adds `times` the other form. Numbers saturate, so a caller that needs the exact sum checks `is_within`.
    pub fn plus(&self, other: &Self, times: i128) -> Self {
        let mut atoms = self.atoms.clone();
        for (atom, factor) in &other.atoms {
            match atoms.iter_mut().find(|(own, _)| own == atom) {
                Some((_, own)) => *own = own.saturating_add(factor.saturating_mul(times)),
                None => atoms.push((atom.clone(), factor.saturating_mul(times))),
            }
        }
        atoms.retain(|(_, factor)| *factor != 0);
        Self { constant: self.constant.saturating_add(other.constant.saturating_mul(times)), atoms }
    }

    /// Whether the constant and every factor are smaller in size than `bound`.
    pub fn is_within(&self, bound: i128) -> bool {
        self.atoms.iter().map(|(_, factor)| factor).chain([&self.constant]).all(|n| n.saturating_abs() < bound)
    }

    /// Returns the factor of an atom, and the rest of the sum.
    pub fn split(&self, atom: &Atom) -> (i128, Self) {
        let (found, atoms): (Vec<_>, _) = self.atoms.iter().cloned().partition(|(own, _)| own == atom);
        (found.first().map_or(0, |(_, factor)| *factor), Self { constant: self.constant, atoms })
    }
}
