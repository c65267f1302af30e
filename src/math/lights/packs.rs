//! Makes the levels of a pack. Like each level, a pack is fixed by its seed for good.

use std::ops::RangeInclusive;

use hashbrown::{HashMap, HashSet};

use super::Lights;
use crate::base::{Fallible, Limits};
use crate::math::random::SplitMix;

/// The last of n levels takes about n draws to find. After this many times as many, we assume that none is left.
const DRAWS_FOR_EACH_LEVEL: usize = 16;

#[derive(Default)]
struct Made {
    levels: HashSet<Lights>,
    is_exhausted: bool,
}

pub struct PackMaker {
    blank: Lights,
    seeds: SplitMix,
    by_presses: HashMap<Option<u64>, Made>,
    /// The number of levels that had to be given a second time.
    pub repeats: usize,
}

impl PackMaker {
    pub fn new(blank: Lights, seed: u64) -> PackMaker {
        PackMaker { blank, seeds: SplitMix::new(seed), by_presses: HashMap::new(), repeats: 0 }
    }

    /// The presses of the level at `index` among `count`, which rise evenly from one end of `range` to the other.
    pub fn rising(range: &RangeInclusive<u32>, index: u32, count: u32) -> u64 {
        let [first, last, index, count] = [*range.start(), *range.end(), index, count].map(u64::from);
        match last - first {
            rise if rise < count => first + index * (rise + 1) / count,
            rise => first + index * rise / (count - 1).max(1),
        }
    }

    /// A level that is not yet in the pack, if one can be found. Without `presses`, it is any that is not solved.
    pub fn next(&mut self, presses: Option<u64>, limits: &Limits) -> Fallible<Lights> {
        let made = self.by_presses.entry(presses).or_default();
        let mut draws_left = if made.is_exhausted { 0 } else { DRAWS_FOR_EACH_LEVEL * (made.levels.len() + 2) };
        loop {
            limits.poll()?;
            let level = match presses {
                Some(presses) => self.blank.level(self.seeds.word(), presses, limits)?,
                None => self.blank.scrambled(self.seeds.word()),
            };
            limits.grow(&mut made.levels, 1)?;
            if (presses.is_some() || !level.is_solved()) && made.levels.insert(level.clone()) {
                return Ok(level);
            }
            if draws_left == 0 {
                (made.is_exhausted, self.repeats) = (true, self.repeats + 1);
                return Ok(level);
            }
            draws_left -= 1;
        }
    }
}
