//! A hash table from two words to one, with the keys in the slots themselves, so that a lookup is one cache miss, which
//! can be started early. The general-purpose tables cost two, and on a large search those misses are most of the time.

use super::memory::Memory;

/// The key with its first word inverted, and the value. Zeroed memory is then empty, since no key starts with all ones.
type Slot = [u64; 3];

const FIRST_CAPACITY: usize = 1 << 8;

#[derive(Default)]
pub(super) struct Slots {
    memory: Memory,
    capacity: usize,
    len: usize,
}

impl Slots {
    #[inline]
    fn slots(&self) -> &[Slot] {
        self.memory.items()
    }

    #[inline]
    fn home(&self, [low, high]: [u64; 2]) -> usize {
        let product = u128::from(low ^ 0x243f_6a88_85a3_08d3) * u128::from(high ^ 0x9e37_79b9_7f4a_7c15);
        let hash = ((product >> 64) as u64 ^ product as u64).wrapping_mul(0xd6e8_feb8_6659_fd93);
        ((u128::from(hash) * self.capacity as u128) >> 64) as usize
    }

    /// The key's slot, or the empty one where it would go.
    #[inline]
    fn find(&self, key: [u64; 2]) -> Option<(usize, &Slot)> {
        let (slots, mut index) = (self.slots(), self.home(key));
        loop {
            let slot = slots.get(index)?;
            if slot[0] == 0 || (slot[0] ^ !key[0]) | (slot[1] ^ key[1]) == 0 {
                return Some((index, slot));
            }
            index = if index + 1 == slots.len() { 0 } else { index + 1 };
        }
    }

    /// Brings the keys' slots into the cache. Their loads are done together, so that the misses overlap.
    #[inline]
    pub fn touch(&self, keys: impl Iterator<Item = [u64; 2]>) {
        let (slots, mut homes) = (self.slots(), arrayvec::ArrayVec::<usize, 128>::new());
        homes.extend(keys.take(homes.capacity()).map(|key| self.home(key)));
        std::hint::black_box(
            homes.iter().filter_map(|&home| slots.get(home)).fold(0, |any, slot| any ^ slot[0] ^ slot[2]),
        );
    }

    #[inline]
    pub fn get(&self, key: [u64; 2]) -> Option<u64> {
        self.find(key).filter(|(_, slot)| slot[0] != 0).map(|(_, slot)| slot[2])
    }

    /// The bytes of the next table, once this one is so full that a few more keys will need it.
    pub fn coming_bytes(&self) -> usize {
        if 4 * (self.len + 64) > 3 * self.capacity { self.next_capacity() * size_of::<Slot>() } else { 0 }
    }

    fn next_capacity(&self) -> usize {
        (self.capacity * 8 / 5).max(FIRST_CAPACITY)
    }

    /// The key's value, which is `new` if it had none.
    #[inline]
    pub fn entry(&mut self, key: [u64; 2], new: u64) -> &mut u64 {
        if 4 * self.len >= 3 * self.capacity {
            self.grow();
        }
        let (index, _) = self.find(key).expect("a table is never full");
        let slot = &mut self.memory.items_mut::<Slot>()[index];
        if slot[0] == 0 {
            *slot = [!key[0], key[1], new];
            self.len += 1;
        }
        &mut slot[2]
    }

    #[cold]
    fn grow(&mut self) {
        let memory = Memory::dense(self.next_capacity() * size_of::<Slot>());
        let old = std::mem::replace(self, Slots { capacity: memory.items::<Slot>().len(), memory, len: 0 });
        old.slots().iter().filter(|slot| slot[0] != 0).for_each(|slot| _ = self.entry([!slot[0], slot[1]], slot[2]));
    }
}
