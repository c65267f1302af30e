//! The ints along one side of a plot.

use itertools::Itertools;

use crate::math::numbers::gcd;

#[derive(Clone, Copy)]
pub struct Axis {
    pub low: i64,
    pub high: i64,
    /// The greatest common divisor of the distances between the coordinates.
    step: u64,
}

impl Axis {
    pub fn of(values: impl Iterator<Item = i64> + Clone) -> Axis {
        let (low, high) = values.clone().minmax().into_option().unwrap_or((0, 0));
        Axis { low, high, step: values.fold(0, |step, value| gcd(value.abs_diff(low), step)).max(1) }
    }

    /// Starts at 0 if that is near, since readers expect it of an axis of values.
    pub fn reaching_zero(self) -> Axis {
        let is_near = 0 < self.low && self.low <= self.high / 4;
        if is_near { Axis { low: 0, step: gcd(self.step, self.low as u64), ..self } } else { self }
    }

    pub fn len(self) -> u128 {
        u128::from(self.high.abs_diff(self.low) / self.step) + 1
    }

    pub fn bins(self, most: usize) -> usize {
        self.len().min(most as u128) as usize
    }

    pub fn bin(self, value: i64, bins: usize) -> usize {
        (u128::from(value.abs_diff(self.low) / self.step) * bins as u128 / self.len()) as usize
    }

    /// How far along the axis a value is, from 0 to 1, if each coordinate has an equal share of it.
    pub fn share(self, value: i64) -> f64 {
        (value.abs_diff(self.low) as f64 / self.step as f64 + 0.5) / self.len() as f64
    }

    /// How far a value is from the lowest to the highest, from 0 to 1.
    pub fn depth(self, value: i64) -> f64 {
        value.abs_diff(self.low) as f64 / self.high.abs_diff(self.low).max(1) as f64
    }

    /// Returns up to `most` round values along the axis, or its ends if it has no two.
    pub fn ticks(self, most: u64) -> Vec<i64> {
        let mut gaps = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10i128.pow(power)));
        let gap = gaps
            .find(|&gap| i128::from(self.high.abs_diff(self.low)) / gap < most.into())
            .unwrap_or(i128::from(i64::MAX));
        let ticks =
            (i128::from(self.low).div_euclid(gap)..=i128::from(self.high).div_euclid(gap)).map(|index| index * gap);
        let ticks = ticks.filter_map(|tick| i64::try_from(tick).ok()).filter(|&tick| tick >= self.low).collect_vec();
        if ticks.len() < 2 { [self.low, self.high].into_iter().dedup().collect() } else { ticks }
    }

    /// The most characters in a coordinate.
    pub fn digits(self) -> usize {
        self.low.to_string().len().max(self.high.to_string().len())
    }
}
