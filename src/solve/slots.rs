//! A hash table from two words to one, with the keys in the slots themselves, so that a lookup is one cache miss, which
//! can be started early. The general-purpose tables cost two, and on a large search those misses are most of the time.
//!
//! Any number of threads may read it while one writes.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};

use super::memory::SharedWords;

/// The key with its first word inverted, and the value. Zeroed memory is then empty, since no key starts with all ones.
type Slot = [AtomicU64; 3];
pub(super) type Key = [u64; 2];

const FIRST_CAPACITY: usize = 1 << 8;

#[derive(Default)]
pub(super) struct Slots {
    words: SharedWords,
    capacity: usize,
    len: Alone<AtomicUsize>,
}

/// In a cache line of its own, so that writing it does not slow the readers of its neighbours.
#[derive(Default)]
#[repr(align(128))]
struct Alone<T>(T);

#[inline(always)]
pub(super) fn hash([low, high]: Key) -> u64 {
    let product = u128::from(low ^ 0x243f_6a88_85a3_08d3) * u128::from(high ^ 0x9e37_79b9_7f4a_7c15);
    ((product >> 64) as u64 ^ product as u64).wrapping_mul(0xd6e8_feb8_6659_fd93)
}

impl Slots {
    #[inline(always)]
    fn slots(&self) -> &[Slot] {
        self.words.get().as_chunks().0
    }

    #[inline(always)]
    fn home(&self, key: Key) -> usize {
        ((u128::from(hash(key)) * self.capacity as u128) >> 64) as usize
    }

    /// The key's slot and true, or the empty one where it would go.
    #[inline(always)]
    fn find(&self, key: Key) -> Option<(&Slot, bool)> {
        let (slots, mut index) = (self.slots(), self.home(key));
        loop {
            let slot = slots.get(index)?;
            let first = slot[0].load(Acquire);
            if first == 0 || (first ^ !key[0]) | (slot[1].load(Relaxed) ^ key[1]) == 0 {
                return Some((slot, first != 0));
            }
            index = if index + 1 == slots.len() { 0 } else { index + 1 };
        }
    }

    /// Brings the keys' slots into the cache. Their loads are done together, so that the misses overlap.
    #[inline]
    pub fn touch(&self, keys: impl Iterator<Item = Key>) {
        let (slots, mut homes) = (self.slots(), arrayvec::ArrayVec::<usize, 128>::new());
        homes.extend(keys.take(homes.capacity()).map(|key| self.home(key)));
        let touched = homes.iter().filter_map(|&home| slots.get(home));
        std::hint::black_box(touched.fold(0, |any, slot| any ^ slot[0].load(Relaxed) ^ slot[2].load(Relaxed)));
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> Option<u64> {
        self.find(key).filter(|(_, is_there)| *is_there).map(|(slot, _)| slot[2].load(Relaxed))
    }

    /// The bytes of the next table, once this one is so full that a few more keys will need it.
    pub fn coming_bytes(&self) -> usize {
        if self.is_full_after(64) { self.next_capacity() * size_of::<Slot>() } else { 0 }
    }

    #[inline]
    pub fn is_full_after(&self, more: usize) -> bool {
        4 * (self.len.0.load(Relaxed) + more) > 3 * self.capacity
    }

    fn next_capacity(&self) -> usize {
        (self.capacity * 8 / 5).max(FIRST_CAPACITY)
    }

    /// Sets the key's value from the one it has, and gives it. There must be room, and no other writer.
    #[inline]
    pub fn update(&self, key: Key, new: impl FnOnce(Option<u64>) -> u64) -> u64 {
        let (slot, is_there) = self.find(key).expect("a table is never full");
        let value = new(is_there.then(|| slot[2].load(Relaxed)));
        slot[2].store(value, Relaxed);
        if !is_there {
            slot[1].store(key[1], Relaxed);
            // Last, so that a reader who sees it sees the rest.
            slot[0].store(!key[0], Release);
            self.len.0.store(self.len.0.load(Relaxed) + 1, Relaxed);
        }
        value
    }

    #[cold]
    pub fn grown(&self) -> Slots {
        let words = SharedWords::new(3 * self.next_capacity());
        let grown = Slots { capacity: words.get().len() / 3, words, len: Alone::default() };
        for [low, high, value] in self.slots().iter().map(|slot| slot.each_ref().map(|word| word.load(Relaxed))) {
            if low != 0 {
                grown.update([!low, high], |_| value);
            }
        }
        grown
    }
}
