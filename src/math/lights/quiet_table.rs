//! All quiet patterns at once, where there are few enough to list.

use super::Digits;
use crate::base::{Fallible, Limits};

/// The number of quiet patterns, if it is at most `most`.
pub(super) fn pattern_count(orders: &[u32], most: usize) -> Option<usize> {
    orders.iter().try_fold(1usize, |count, &order| count.checked_mul(order as usize).filter(|&count| count <= most))
}

/// How often each quiet pattern presses each button. The first pattern presses none.
pub(super) struct QuietTable {
    pub patterns: usize,
    counts: Vec<u16>,
}

impl QuietTable {
    pub fn new(buttons: usize, generators: &[Digits], orders: &[u32], limits: &Limits) -> Fallible<QuietTable> {
        let patterns = pattern_count(orders, usize::MAX).unwrap_or(usize::MAX);
        let mut counts: Vec<u16> = Vec::new();
        limits.grow(&mut counts, patterns.saturating_mul(buttons))?;
        for button in 0..buttons {
            limits.poll()?;
            let start = counts.len();
            counts.push(0);
            for (generator, &order) in generators.iter().zip(orders) {
                let (step, states, end) = (generator.get(button) as u16, generator.states() as u16, counts.len());
                for _ in 1..order {
                    let (length, next) = (end - start, counts.len());
                    counts.extend_from_within(next - length..);
                    for count in &mut counts[next..] {
                        *count = (*count + step).min((*count + step).wrapping_sub(states));
                    }
                }
            }
        }
        Ok(QuietTable { patterns, counts })
    }

    /// How often each pattern presses this button.
    pub fn of_button(&self, button: usize) -> &[u16] {
        &self.counts[button * self.patterns..][..self.patterns]
    }
}
