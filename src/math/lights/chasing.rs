//! Light chasing as a person does it on a plain rectangle, with the table that finishes it.

use itertools::Itertools;

use super::echelon::Echelon;
use super::{Digits, Lights};
use crate::base::{Fallible, Limits};

const MAX_SIDE: usize = 64;
const MAX_TRIED: u64 = 1 << 12;
const MAX_WHOLE_TABLE: usize = 32;

#[derive(Debug)]
pub struct Chasing {
    /// The presses that the last row's lights still need after one chase.
    pub left_over: Digits,
    /// Pairs of what the last row still needs and the first-row presses that supply it.
    pub table: Vec<(Digits, Digits)>,
    /// Whether the table lists every case. If not, it is in echelon form, and its rows must be added together.
    pub is_whole: bool,
}

/// Presses `first_row`, then each later button as the light above it needs. Returns what the last row still needs.
fn chase(lights: &Lights, cols: usize, mut needed: Digits, first_row: &Digits) -> Digits {
    for button in 0..needed.len() {
        let count = if button < cols { first_row.get(button) } else { needed.get(button - cols) };
        lights.wiring.reach(button).into_iter().for_each(|light| needed.add_at(light, lights.wiring.states - count));
    }
    needed.select(needed.len() - cols..needed.len())
}

pub fn chasing(lights: &Lights, limits: &Limits) -> Fallible<Option<Chasing>> {
    let layout = lights
        .wiring
        .layout()
        .filter(|layout| layout.is_plain() && layout.rows > 1 && layout.rows.max(layout.cols) <= MAX_SIDE);
    let Some(cols) = layout.filter(|_| lights.wiring.locked.is_empty()).map(|layout| layout.cols) else {
        return Ok(None);
    };
    let states = lights.wiring.states;
    let (nothing, no_presses) = (Digits::filled(lights.wiring.lights, states, 0), Digits::filled(cols, states, 0));
    let supplied = |first_row: &Digits| chase(lights, cols, nothing.clone(), first_row).times(states - 1);
    let left_over = chase(lights, cols, lights.change(), &no_presses);
    if u64::from(states).checked_pow(cols as u32).is_some_and(|rows| rows <= MAX_TRIED) {
        let rows = (0..cols)
            .map(|_| 0..states)
            .multi_cartesian_product()
            .map(|row| Digits::new(states, row))
            .sorted_by_key(Digits::total);
        let table = rows
            .map(|row| (supplied(&row), row))
            .unique_by(|(last, _)| last.clone())
            .skip(1)
            .take(MAX_WHOLE_TABLE)
            .collect_vec();
        if table.len() < MAX_WHOLE_TABLE {
            let table = table.into_iter().sorted_by_key(|(last, _)| last.iter().collect_vec()).collect();
            return Ok(Some(Chasing { left_over, table, is_whole: true }));
        }
    }
    let columns =
        (0..cols).map(|col| supplied(&Digits::new(states, (0..cols).map(|at| (at == col).into())))).collect_vec();
    let echelon = Echelon::augmented(&columns, cols, limits)?;
    let rows = echelon.rows_from(0).take_while(|(column, _)| *column < cols);
    let table = rows.map(|(_, row)| (row.select(0..cols), row.select(cols..2 * cols))).collect();
    Ok(Some(Chasing { left_over, table, is_whole: false }))
}
