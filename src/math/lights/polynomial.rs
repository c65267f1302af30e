//! Full rectangles with the usual presses and two states, by polynomials over GF(2).
//!
//! Let T add to each place of a row its two neighbours, and let f[0] = 1, f[1] = x, f[n + 1] = x f[n] + f[n - 1]. Then
//! place i is f[i](T) applied to place 0. So rows of width w are polynomials modulo f[w], with T as x, and chasing the
//! first row's presses through h rows multiplies them by f[h](x + 1). Solving is one extended gcd.

use super::{Digits, LinearSolver, Solvability};
use crate::base::{Bits, Fallible, Limits, SetOp};

/// A row of lights or presses, or a polynomial. Each has room for `width + 1` bits.
type BitRow = Bits;

#[derive(Debug)]
pub(super) struct Polynomials {
    height: usize,
    width: usize,
    /// Whether rows and columns are swapped, which is done for a board that is far wider than tall.
    transposed: bool,
    modulus: BitRow,
    gcd: BitRow,
    /// The Bézout coefficient: multiplied by `f[height](x + 1)`, it gives `gcd` modulo `modulus`.
    cofactor: BitRow,
}

fn degree(polynomial: &BitRow) -> Option<usize> {
    polynomial
        .words
        .iter()
        .rposition(|&word| word != 0)
        .map(|index| 64 * index + polynomial.words[index].ilog2() as usize)
}

fn add_shifted(target: &mut Bits, source: &[u64], by: usize) {
    target.combine_shifted(SetOp::Symmetric, source, by);
}

/// Adds T applied to `row`, which is the sum of each place's two neighbours, to `target`.
fn add_neighbours(target: &mut BitRow, row: &BitRow, width: usize) {
    add_shifted(target, &row.words, 1);
    target.words.iter_mut().zip(&row.words).for_each(|(word, own)| *word ^= own >> 1);
    target.words.iter_mut().zip(&row.words[1..]).for_each(|(word, next)| *word ^= next << 63);
    target.set(width, false);
}

/// Adds row `index` of `board` to `target`.
fn add_row(target: &mut BitRow, board: &Bits, index: usize, width: usize) {
    let (source, bits) = (&board.words[index * width / 64..], index * width % 64);
    target.words.iter_mut().zip(source).for_each(|(word, low)| *word ^= low >> bits);
    if bits > 0 {
        target.words.iter_mut().zip(&source[1..]).for_each(|(word, high)| *word ^= high << (64 - bits));
    }
    target.words[width / 64] &= (1 << (width % 64)) - 1;
}

/// Divides polynomials. Returns the quotient, and leaves the remainder in `dividend`.
fn divide(dividend: &mut BitRow, divisor: &BitRow) -> BitRow {
    let (mut quotient, size) =
        (Bits { words: vec![0; dividend.words.len()] }, degree(divisor).expect("the divisor is not 0"));
    for place in (size..64 * dividend.words.len()).rev() {
        if dividend.get(place) {
            add_shifted(dividend, &divisor.words[..=size / 64], place - size);
            quotient.set(place - size, true);
        }
    }
    quotient
}

/// The change that `presses` make to the lights of a rectangle, computed a row at a time.
pub(super) fn effect(height: usize, width: usize, presses: &Digits) -> Digits {
    let mut bits = Bits::zeros(height * width);
    let [mut above, mut own, mut below] = [(); 3].map(|()| Bits::zeros(width + 1));
    add_row(&mut own, presses.bits(), 0, width);
    for index in 0..height {
        below.words.fill(0);
        if index + 1 < height {
            add_row(&mut below, presses.bits(), index + 1, width);
        }
        add_neighbours(&mut above, &own, width);
        above.combine(SetOp::Symmetric, &own);
        above.combine(SetOp::Symmetric, &below);
        add_shifted(&mut bits, &above.words, index * width);
        (above, own, below) = (own, below, above);
    }
    Digits::Binary { len: height * width, bits }
}

fn transpose(board: &Bits, height: usize, width: usize) -> Bits {
    Bits::of(height * width, board.ones().map(|place| place % width * height + place / width))
}

impl Polynomials {
    pub fn new(rows: usize, cols: usize, limits: &Limits) -> Fallible<Self> {
        let transposed = cols > 16 * rows;
        let (height, width) = if transposed { (cols, rows) } else { (rows, cols) };
        let start = || (Bits::zeros(width + 1), Bits::of(width + 1, [0]));
        let (mut earlier, mut modulus) = start();
        for _ in 0..width {
            limits.poll()?;
            add_shifted(&mut earlier, &modulus.words, 1);
            std::mem::swap(&mut earlier, &mut modulus);
        }
        let (mut earlier, mut chased) = start();
        for _ in 0..height {
            limits.poll()?;
            add_shifted(&mut earlier, &chased.words, 1);
            earlier.combine(SetOp::Symmetric, &chased);
            if earlier.get(width) {
                earlier.combine(SetOp::Symmetric, &modulus);
            }
            std::mem::swap(&mut earlier, &mut chased);
        }
        let (zero, one) = start();
        let (mut larger, mut smaller) = ((modulus.clone(), zero), (chased, one));
        while let Some(size) = degree(&smaller.0) {
            limits.poll()?;
            while let Some(by) = degree(&larger.0).and_then(|larger| larger.checked_sub(size)) {
                add_shifted(&mut larger.0, &smaller.0.words[..=size / 64], by);
                add_shifted(&mut larger.1, &smaller.1.words, by);
            }
            std::mem::swap(&mut larger, &mut smaller);
        }
        Ok(Self { height, width, transposed, modulus, gcd: larger.0, cofactor: larger.1 })
    }

    fn zero(&self) -> BitRow {
        Bits::zeros(self.width + 1)
    }

    /// Evaluates `polynomial` at T and applies the result to `row`, by Horner's rule.
    fn apply(&self, polynomial: &BitRow, row: &BitRow) -> BitRow {
        let (mut sum, mut next) = (self.zero(), self.zero());
        for power in (0..degree(polynomial).map_or(0, |degree| degree + 1)).rev() {
            if polynomial.get(power) {
                next.words.copy_from_slice(&row.words)
            } else {
                next.words.fill(0)
            }
            add_neighbours(&mut next, &sum, self.width);
            std::mem::swap(&mut sum, &mut next);
        }
        sum
    }

    fn to_row(&self, polynomial: &BitRow) -> BitRow {
        self.apply(polynomial, &Bits::of(self.width + 1, [0]))
    }

    /// The sum of f[i] over the row's lit places, by Clenshaw's rule.
    fn to_polynomial(&self, row: &BitRow) -> BitRow {
        let (mut later, mut sum) = (self.zero(), self.zero());
        for place in (0..self.width).rev() {
            add_shifted(&mut later, &sum.words, 1);
            later.words[0] ^= u64::from(row.get(place));
            std::mem::swap(&mut later, &mut sum);
        }
        sum
    }

    /// Chases from the first row, passing each row of presses to `visit`. Returns what the last row still lacks.
    fn chase(&self, mut presses: BitRow, change: Option<&Bits>, mut visit: impl FnMut(usize, &BitRow)) -> BitRow {
        let mut next = self.zero();
        for index in 0..self.height {
            visit(index, &presses);
            add_neighbours(&mut next, &presses, self.width);
            next.combine(SetOp::Symmetric, &presses);
            change.into_iter().for_each(|change| add_row(&mut next, change, index, self.width));
            std::mem::swap(&mut next, &mut presses);
        }
        presses
    }

    /// The whole board of presses that follows from chasing `first`, which is the bottom row if `upwards`.
    fn board(&self, first: BitRow, change: Option<&Bits>, upwards: bool) -> Digits {
        let len = self.height * self.width;
        let mut bits = Bits::zeros(len);
        let place = |index: usize| self.width * if upwards { self.height - 1 - index } else { index };
        self.chase(first, change, |index, row| add_shifted(&mut bits, &row.words, place(index)));
        Digits::Binary { len, bits: if self.transposed { transpose(&bits, self.height, self.width) } else { bits } }
    }

    /// The first rows of a basis of the quiet patterns: the multiples of `modulus / gcd`.
    fn quiet_rows(&self) -> impl Iterator<Item = BitRow> {
        let next = |row: &BitRow| {
            let mut next = self.zero();
            add_neighbours(&mut next, row, self.width);
            Some(next)
        };
        std::iter::successors(Some(self.to_row(&divide(&mut self.modulus.clone(), &self.gcd))), next)
            .take(self.orders().len())
    }
}

impl LinearSolver for Polynomials {
    fn solve(&self, change: &Digits, limits: &Limits) -> Fallible<Solvability<Digits>> {
        let turned = self.transposed.then(|| transpose(change.bits(), self.width, self.height));
        let change = turned.as_ref().unwrap_or(change.bits());
        let lacking = self.chase(self.zero(), Some(change), |_, _| {});
        let mut remainder = self.to_polynomial(&lacking);
        let quotient = divide(&mut remainder, &self.gcd);
        limits.poll()?;
        if degree(&remainder).is_none() {
            return Ok(Solvability::Solvable(self.board(
                self.apply(&self.cofactor, &self.to_row(&quotient)),
                Some(change),
                false,
            )));
        }
        // The wiring is symmetric, so the invariants are the quiet patterns. After the chase only the last row counts.
        let is_odd = |row: &BitRow| {
            row.words.iter().zip(&lacking.words).fold(0, |sum, (a, b)| sum ^ a & b).count_ones() % 2 == 1
        };
        Ok(Solvability::Unsolvable(self.board(
            self.quiet_rows().find(is_odd).unwrap_or_else(|| self.zero()),
            None,
            true,
        )))
    }

    fn orders(&self) -> Vec<u32> {
        vec![2; degree(&self.gcd).unwrap_or(0)]
    }

    fn generators(&self, limits: &Limits) -> Fallible<Vec<Digits>> {
        self.quiet_rows().map(|row| limits.poll().map(|()| self.board(row, None, false))).collect()
    }
}
