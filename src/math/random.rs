//! Random choices that a seed fixes for good: on every platform, and in every release.
//!
//! Users keep seeds in place of levels, so the generator is spelled out here, where no dependency can change it.

/// The SplitMix64 generator of Steele, Lea and Flood.
pub struct SplitMix(u64);

impl SplitMix {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// A number in `0..count`, where `count` is not 0.
    pub fn below(&mut self, count: u64) -> u64 {
        // The lowest words are drawn again, so that each remainder is left with equally many.
        let surplus = count.wrapping_neg() % count;
        loop {
            let word = self.word();
            if word >= surplus {
                return word % count;
            }
        }
    }

    /// Moves a random choice of `count` items to the front, in a random order.
    pub fn choose<T>(&mut self, items: &mut [T], count: usize) {
        for place in 0..count {
            items.swap(place, place + self.below((items.len() - place) as u64) as usize);
        }
    }
}

/// The draws that searches and layouts take from `fastrand`, whose own depend on the width of a `usize`.
pub trait PortableDraws {
    /// A number in `0..len`.
    fn index(&mut self, len: usize) -> usize;

    fn permute<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|place| items.swap(place, self.index(place + 1)));
    }

    /// Chooses `count` of the items, or all if there are no more, by reservoir sampling.
    fn sample<T>(&mut self, items: impl IntoIterator<Item = T>, count: usize) -> Vec<T> {
        let mut chosen = Vec::new();
        for (place, item) in items.into_iter().enumerate() {
            if place < count {
                chosen.push(item);
            } else if let Some(slot) = chosen.get_mut(self.index(place + 1)) {
                *slot = item;
            }
        }
        chosen
    }
}

impl PortableDraws for fastrand::Rng {
    fn index(&mut self, len: usize) -> usize {
        self.u64(..len as u64) as usize
    }
}
