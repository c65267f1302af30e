//! Row reduction modulo any number: the Howell form.
//!
//! Think of the rows as integer vectors, with `states` times each unit vector among them from the start. Euclid's
//! algorithm keeps that lattice's basis triangular. So whatever the rows span that is 0 before some column is spanned
//! by the rows from that column on, which is just what solving and counting need.

use super::Digits;
use crate::base::{Fallible, Limits};

#[derive(Debug)]
pub struct Echelon {
    /// For each column, the row whose pivot is there, if there is one. A pivot divides the number of states.
    rows: Vec<Option<Digits>>,
}

/// Returns `(gcd, s, t)` such that `s * a + t * b == gcd`.
fn bezout(a: i64, b: i64) -> (i64, i64, i64) {
    if b == 0 {
        return (a, 1, 0);
    }
    let (gcd, s, t) = bezout(b, a % b);
    (gcd, t, s - a / b * t)
}

impl Echelon {
    pub fn new(width: usize, rows: impl IntoIterator<Item = Digits>, limits: &Limits) -> Fallible<Echelon> {
        let mut echelon = Echelon { rows: vec![None; width] };
        for row in rows {
            limits.poll()?;
            echelon.insert(row);
        }
        Ok(echelon)
    }

    /// Reduces the rows `[column | unit vector]`. Those whose first part becomes 0 span the null space of the columns.
    pub fn augmented(columns: &[Digits], height: usize, limits: &Limits) -> Fallible<Echelon> {
        let width = height + columns.len();
        limits.reserve(columns.len(), columns.first().map_or(0, |column| Digits::bytes(width, column.states())))?;
        let row = |(index, column): (usize, &Digits)| {
            let mut row = Digits::filled(width, column.states(), 0);
            column.support().for_each(|at| row.add_at(at, column.get(at)));
            row.add_at(height + index, 1);
            row
        };
        Echelon::new(width, columns.iter().enumerate().map(row), limits)
    }

    fn insert(&mut self, mut row: Digits) {
        let (states, mut column) = (row.states(), 0);
        let residue = |n: i64| n.rem_euclid(states.into()) as u32;
        while let Some(next) = row.next_nonzero(column) {
            column = next;
            let (pivot, entry) =
                (self.rows[column].as_ref().map_or(states, |known| known.get(column)), row.get(column));
            if let Some(known) = self.rows[column].as_ref().filter(|_| entry.is_multiple_of(pivot)) {
                row.add(known, states - entry / pivot);
                continue;
            }
            let (gcd, s, t) = bezout(pivot.into(), entry.into());
            let (mut smaller, mut rest) = (row.times(residue(t)), row.times(residue(i64::from(pivot) / gcd)));
            if let Some(known) = &self.rows[column] {
                smaller.add(known, residue(s));
                rest.add(known, residue(-i64::from(entry) / gcd));
            }
            (self.rows[column], row) = (Some(smaller), rest);
        }
    }

    /// Adds rows to `target` until its first `height` entries are 0. Returns false if that is impossible.
    pub fn clear(&self, target: &mut Digits, height: usize) -> bool {
        let mut column = 0;
        while let Some(next) = target.next_nonzero(column).filter(|&next| next < height) {
            column = next;
            match &self.rows[column] {
                Some(row) if target.get(column).is_multiple_of(row.get(column)) => {
                    target.add(row, row.states() - target.get(column) / row.get(column));
                }
                _ => return false,
            }
        }
        true
    }

    /// Returns the rows, with each entry above a pivot made as small as it can be.
    pub fn into_reduced_rows(self, limits: &Limits) -> Fallible<Vec<Digits>> {
        let mut rows: Vec<Digits> = Vec::new();
        for (column, row) in self.rows.into_iter().enumerate().filter_map(|(column, row)| Some((column, row?))) {
            limits.poll()?;
            for above in rows.iter_mut().filter(|above| above.get(column) >= row.get(column)) {
                above.add(&row, row.states() - above.get(column) / row.get(column));
            }
            rows.push(row);
        }
        Ok(rows)
    }

    /// The rows whose pivots are at or after `column`, each with the column of its pivot.
    pub fn rows_from(&self, column: usize) -> impl Iterator<Item = (usize, &Digits)> {
        self.rows.iter().enumerate().skip(column).filter_map(|(column, row)| Some((column, row.as_ref()?)))
    }
}
