//! Lets a pruned search go on in a table that has all the memory there is.

use std::sync::atomic::Ordering::Relaxed;

use super::{Geometry, Limbs, WordTable};
use crate::base::{Fallible, Limits, saturating_usize};
use crate::math::solve::cost::CostCounts;

/// Beyond three quarters, probes grow long.
pub(super) fn fullest(slots: usize) -> u64 {
    (slots / 4 * 3) as u64
}

/// The number of slots, with their marks, that so many bytes hold.
pub(super) fn slots_in(bytes: u64, geometry: &Geometry) -> usize {
    saturating_usize(bytes / geometry.marked_slot_bytes())
}

impl WordTable {
    #[inline]
    pub fn is_full(&self) -> bool {
        self.extent.room.get() == 0
    }

    /// Grows as far as memory allows, and then drops the half of the entries that are cheapest to find again. It gives
    /// true if it has dropped any. The table must have marks.
    #[cold]
    pub fn make_room(&mut self, limits: &Limits) -> Fallible<bool> {
        let slots = self.slot_count();
        // A table that grows gives its old pages back as it goes.
        let gives_back = cfg!(target_os = "linux") && !limits.caps_address_space();
        let old_bytes = if gives_back { (8 * self.slot_words * slots) as u64 } else { 0 };
        let most_slots = slots_in(limits.spare_memory() + old_bytes, &self.geometry);
        if most_slots >= 2 * slots {
            self.grow_to(2 * slots, limits)?;
        } else if self.most_entries < fullest(slots) {
            self.fill_up_to(fullest(slots));
        } else if most_slots >= slots + slots / 8 {
            self.grow_to(most_slots, limits)?;
            self.fill_up_to(fullest(most_slots));
        } else {
            self.drop_cheapest(self.len() / 2);
            return Ok(true);
        }
        Ok(false)
    }

    /// Probes never wrap round, so one pass from the start can move each entry that stays up to its first free slot.
    fn drop_cheapest(&mut self, most_kept: u64) {
        let (mask, slot_words, mut counts) = (self.cell_mask(), self.slot_words, CostCounts::default());
        let slots = || self.words.get().chunks_exact(slot_words).take(self.slot_count()).enumerate();
        counts.extend(slots().filter(|(_, slot)| slot[0].load(Relaxed) != 0).map(|(place, _)| self.mark(place).cost()));
        let (mut sieve, mut key) = (counts.costliest(most_kept), Limbs::from_elem(0, slot_words));
        let mut marks = self.marks.take().expect("a table that may drop entries has marks");
        let (words, mark_bytes) = (self.words.get(), marks.items_mut::<u8>());
        for (place, slot) in words.chunks_exact(slot_words).take(self.slot_count()).enumerate() {
            let first = slot[0].load(Relaxed);
            if first == 0 {
                continue;
            }
            key.iter_mut().zip(slot).for_each(|(word, own)| *word = own.load(Relaxed));
            key[0] &= !mask;
            slot.iter().for_each(|word| word.store(0, Relaxed));
            let mark = std::mem::take(&mut mark_bytes[place]);
            if sieve.keeps(super::SlotMark(mark).cost()) {
                let (at, _) = self.find(&key);
                key[0] = first;
                key.iter().zip(&words[at..]).for_each(|(word, own)| own.store(*word, Relaxed));
                mark_bytes[at / slot_words] = mark;
            } else {
                self.extent.room.set(self.extent.room.get() + 1);
            }
        }
        self.marks = Some(marks);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::math::solve::cost::Cost;
    use crate::math::solve::word_table::SlotMark;

    #[test]
    fn the_costliest_entries_stay_as_they_were() {
        let (mut random, limits) = (fastrand::Rng::with_seed(22), Limits::default());
        for tops in [vec![1 << 20], vec![u64::MAX, 1 << 40]] {
            let mut table = WordTable::hashed(Geometry { tops: tops.clone(), cell_bits: 16 }, 0, &limits).unwrap();
            let mut plain = HashMap::new();
            table.keep_marks();
            for _ in 0..5 {
                for _ in 0..3000 {
                    let limbs: Vec<u64> = tops.iter().map(|&top| random.u64(..=top)).collect();
                    let (cell, cost) = (random.u64(1..1 << 16), Cost::of_positions(random.u64(..99)));
                    if let std::collections::hash_map::Entry::Vacant(place) = plain.entry(limbs) {
                        table.set(&table.key(place.key()), cell, SlotMark::unsaved(cost), &limits).unwrap();
                        place.insert((cell, cost));
                    }
                }
                table.drop_cheapest(table.len() / 2);
                let (before, dropped) = (plain.len(), plain.extract_if(|limbs, _| table.get(limbs) == 0));
                let dearest_dropped = dropped.map(|(_, (_, cost))| cost).max().unwrap();
                assert_eq!([plain.len(), table.len() as usize], [before / 2; 2]);
                assert!(plain.iter().all(|(limbs, &(cell, cost))| table.get(limbs) == cell && cost >= dearest_dropped));
            }
        }
    }
}
