//! Weighs many solutions at once by the Walsh–Hadamard transform, for two states and a nullity of up to 64.
//!
//! A solution is a choice x of generators. A button's *column* is the set of generators that press it, so x flips it
//! when `column & x` has odd parity. Transforming the signed count of buttons by column gives the total for every x.

use super::Digits;
use super::fewest::{Budget, Coset};
use crate::base::Fallible;

const BLOCK_BITS: usize = 13;
const MAX_CLASS_BITS: usize = 24;

/// A button's column, and whether the known solution presses it.
type Button = (u64, bool);

fn buttons(coset: &Coset) -> Option<Vec<Button>> {
    let mut buttons: Vec<Button> = coset.best.iter().map(|count| (0, count == 1)).collect();
    for (bit, generator) in coset.generators.iter().enumerate() {
        let mask = 1u64.checked_shl(bit as u32)?;
        generator.support().for_each(|button| buttons[button].0 |= mask);
    }
    Some(buttons)
}

fn is_odd(bits: u64) -> bool {
    bits.count_ones() % 2 == 1
}

fn offer_choice(coset: &mut Coset, base: &Digits, choice: u64) {
    let mut solution = base.clone();
    coset
        .generators
        .iter()
        .enumerate()
        .for_each(|(bit, generator)| solution.add(generator, (choice >> bit & 1) as u32));
    coset.offer(&solution);
}

/// Applies the Walsh–Hadamard transform in place, and returns the greatest entry.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn transform(table: &mut [i32]) -> i32 {
    // Strides below a register's width are done eight entries at a time, unrolled.
    let (eights, _) = table.as_chunks_mut::<8>();
    for eight in eights.iter_mut() {
        for stride in [1, 2, 4] {
            let old = *eight;
            *eight = std::array::from_fn(|at| {
                if at & stride == 0 { old[at] + old[at ^ stride] } else { old[at ^ stride] - old[at] }
            });
        }
    }
    for level in if eights.is_empty() { 0 } else { 3 }..table.len().ilog2() {
        for block in table.chunks_exact_mut(2 << level) {
            let (low, high) = block.split_at_mut(1 << level);
            low.iter_mut().zip(high).for_each(|(a, b)| (*a, *b) = (*a + *b, *a - *b));
        }
    }
    table.iter().copied().max().unwrap_or(0)
}

/// Counts the presses of every solution, a block at a time, if the budget allows.
pub(super) fn weigh_all(coset: &mut Coset, budget: &mut Budget) -> Fallible<()> {
    let nullity = coset.generators.len();
    let low = nullity.min(BLOCK_BITS.max(coset.best.len().max(1).ilog2() as usize + 1));
    let Some(buttons) = buttons(coset).filter(|_| nullity < 60 && budget.affords(1 << nullity)) else { return Ok(()) };
    let (base, mut table) = (coset.best.clone(), vec![0; 1 << low]);
    for high in (0..1u64 << nullity).step_by(1 << low) {
        if !budget.spend((1 << low) - 1)? {
            return Ok(());
        }
        table.fill(0);
        for &(column, pressed) in &buttons {
            table[column as usize & ((1 << low) - 1)] += 1 - 2 * i32::from(pressed != is_odd(column & high));
        }
        let greatest = transform(&mut table);
        if (buttons.len() as i64 - i64::from(greatest)) / 2 < coset.total as i64 {
            offer_choice(coset, &base, high | table.iter().position(|&entry| entry == greatest).unwrap_or(0) as u64);
        }
    }
    coset.lower_bound = coset.total;
    Ok(())
}

/// Linearly independent vectors over GF(2), each with a different highest bit.
#[derive(Default)]
struct XorBasis(Vec<u128>);

impl XorBasis {
    fn reduce(&self, vector: u128) -> u128 {
        self.0.iter().fold(vector, |vector, &known| vector.min(vector ^ known))
    }

    /// Adds `vector` to the basis. Returns false if the basis already spanned it.
    fn insert(&mut self, vector: u128) -> bool {
        let rest = self.reduce(vector);
        self.0.extend((rest != 0).then_some(rest));
        rest != 0
    }
}

/// Extends `basis` with each vector of `more` that is independent of those before it.
fn extended(basis: &[u64], more: impl IntoIterator<Item = u64>) -> Vec<u64> {
    let mut span = XorBasis::default();
    basis.iter().copied().chain(more).filter(|&vector| span.insert(vector.into())).collect()
}

/// Returns a function that gives the coordinates, in `basis`, of any vector that `basis` spans.
fn coordinates(basis: &[u64]) -> impl Fn(u64) -> u64 + use<> {
    let mut span = XorBasis::default();
    basis.iter().enumerate().for_each(|(bit, &vector)| _ = span.insert(u128::from(vector) << 64 | 1 << bit));
    move |vector| span.reduce(u128::from(vector) << 64) as u64
}

/// The buttons of one parity class: their total depends only on the parities of `basis & x`.
struct Class {
    basis: Vec<u64>,
    totals: Vec<i32>,
}

impl Class {
    fn new(basis: Vec<u64>, buttons: &[Button]) -> Class {
        let (index, mut totals) = (coordinates(&basis), vec![0; 1 << basis.len()]);
        buttons.iter().for_each(|&(column, pressed)| totals[index(column) as usize] += 1 - 2 * i32::from(pressed));
        transform(&mut totals);
        totals.iter_mut().for_each(|entry| *entry = (buttons.len() as i32 - *entry) / 2);
        Class { basis, totals }
    }

    fn index(&self, choice: u64) -> usize {
        self.basis.iter().rev().fold(0, |index, &vector| index << 1 | usize::from(is_odd(vector & choice)))
    }
}

/// Two parity classes, whose bases both start with `shared` vectors that span the intersection of their spaces.
struct Pair {
    classes: [Class; 2],
    shared: usize,
    /// The dual of the joint basis, extended to the whole space: each entry flips the parity of just one basis vector.
    duals: Vec<u64>,
}

impl Pair {
    fn new(buttons: [&[Button]; 2], nullity: usize) -> Pair {
        let own = buttons.map(|buttons| extended(&[], buttons.iter().map(|button| button.0)));
        // In Zassenhaus's algorithm, the sums of (a, a) and (b, 0) with a zero left half span the intersection.
        let mut span = XorBasis::default();
        own[0].iter().for_each(|&a| _ = span.insert(u128::from(a) << 64 | u128::from(a)));
        own[1].iter().for_each(|&b| _ = span.insert(u128::from(b) << 64));
        let shared: Vec<u64> = span.0.iter().filter_map(|&vector| u64::try_from(vector).ok()).collect();
        let [first, second] = own.map(|own| extended(&shared, own));
        let whole = coordinates(&extended(&first, second.iter().copied().chain((0..nullity).map(|bit| 1 << bit))));
        let duals = (0..nullity)
            .map(|index| (0..nullity).fold(0, |dual, bit| dual | (whole(1 << bit) >> index & 1) << bit))
            .collect();
        Pair { classes: [Class::new(first, buttons[0]), Class::new(second, buttons[1])], shared: shared.len(), duals }
    }

    /// For each value of the shared bits, each class's entries that can be in a sum of at most `most`, lightest first.
    fn light_entries(&self, most: i32) -> Vec<[Vec<(i32, usize)>; 2]> {
        let of = |shared: usize| {
            let entries =
                |side: usize| self.classes[side].totals.iter().copied().zip(0..).skip(shared).step_by(1 << self.shared);
            [0, 1].map(|side| {
                let room = most - entries(1 - side).map(|(total, _)| total).min().unwrap_or(0);
                let mut light: Vec<_> = entries(side).filter(|&(total, _)| total <= room).collect();
                light.sort_unstable();
                light
            })
        };
        (0..1 << self.shared).map(of).filter(|[first, _]| !first.is_empty()).collect()
    }
}

/// On a grid with odd sides, the buttons with given parities of row and column depend on about half of the null space.
/// In a best solution one of two pairs of such classes has at most half of the presses. So each pair's combinations are
/// taken by rising total and completed in every way, and any unseen solution exceeds that total in both pairs.
pub(super) fn parity_split(coset: &mut Coset, classes: &[u8], budget: &mut Budget) -> Fallible<()> {
    let (nullity, base) = (coset.generators.len(), coset.best.clone());
    let Some(buttons) = buttons(coset) else { return Ok(()) };
    let of = [0, 1, 2, 3].map(|class| {
        buttons.iter().zip(classes).filter(|(_, own)| **own == class).map(|(b, _)| *b).collect::<Vec<_>>()
    });
    let widest = of.iter().map(|class| extended(&[], class.iter().map(|button| button.0)).len()).max().unwrap_or(0);
    if widest > MAX_CLASS_BITS || 4 * widest > 3 * nullity || budget.limits.reserve(1u64 << widest, 32).is_err() {
        return Ok(());
    }
    let pairs = [Pair::new([&of[0], &of[3]], nullity), Pair::new([&of[1], &of[2]], nullity)];
    let entries = [0, 1].map(|side| pairs[side].light_entries(coset.total as i32 / 2));
    for level in 0..=coset.total as i32 / 2 {
        for side in [0, 1] {
            let (pair, [left, right]) = (&pairs[side], &pairs[1 - side].classes);
            let steps: Vec<_> = pair.duals.iter().map(|&dual| (dual, left.index(dual), right.index(dual))).collect();
            let add = |a: (u64, usize, usize), b: (u64, usize, usize)| (a.0 ^ b.0, a.1 ^ b.1, a.2 ^ b.2);
            let [first_bits, second_bits] = [0, 1].map(|class| pair.classes[class].basis.len());
            let free = &steps[first_bits + second_bits - pair.shared..];
            for [first, second] in &entries[side] {
                for &(total, a) in first.iter().take_while(|(total, _)| total + second[0].0 <= level) {
                    let matching = second[second.partition_point(|entry| entry.0 < level - total)..].iter();
                    for &(_, b) in matching.take_while(|entry| entry.0 == level - total) {
                        if coset.is_settled() || free.len() > 30 || !budget.spend(50 + (4 << free.len()))? {
                            return Ok(());
                        }
                        let bits = a as u64 | (b as u64 >> pair.shared) << first_bits;
                        let mut at = (0..nullity)
                            .filter(|bit| bits >> bit & 1 == 1)
                            .fold((0, 0, 0), |at, bit| add(at, steps[bit]));
                        for gray in 1..=1u64 << free.len() {
                            if ((level + left.totals[at.1] + right.totals[at.2]) as u64) < coset.total {
                                offer_choice(coset, &base, at.0);
                            }
                            at = free.get(gray.trailing_zeros() as usize).map_or(at, |&step| add(at, step));
                        }
                    }
                }
            }
            coset.lower_bound = coset.lower_bound.max(coset.total.min(2 * level as u64 + side as u64 + 1));
        }
    }
    Ok(())
}
