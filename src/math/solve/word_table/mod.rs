//! Tables from keys of a few words to one small *cell*, which generated code reads and writes in place.
//!
//! A key is a row of *limbs*, each a natural up to a known top. A dense table has a cell for every key, with the last
//! limb running fastest. A hashed one packs the limbs above the cell into a slot of a few words, and probes linearly. A
//! cell of 0 means that nothing is known, so fresh memory needs no filling.

mod eviction;
mod records;

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashSet;
use smallvec::SmallVec;

use super::cost::Cost;
use super::memory::{Memory, SharedWords};
use crate::base::{Fallible, Limits};
pub use records::SavedWords;

pub const MAX_LIMBS: usize = 12;
pub const HASH_FACTOR: u64 = 0x9e37_79b9_7f4a_7c15;
/// A dense table may have this many bytes before it has shown any use.
const FREE_BYTES: u128 = 1 << 25;
/// It may have this many more for each entry, which is about what a general hash table would take.
const BYTES_PER_ENTRY: u128 = 64;
/// It may have this many if its entries lie close together, since the pages between them take no room.
const CLUSTERED_BYTES: u128 = 1 << 30;
/// Up to this size it gets huge pages at once: little can be wasted, and small pages would take longer than the
/// solving.
const SMALL_BYTES: u128 = 1 << 24;
const PAGE: usize = 4096;
const MOVED_AT_ONCE: usize = 1 << 18;
const FIRST_CAPACITY: usize = 1 << 12;
/// A probe runs on into these slots after the last home, and so need not wrap round. The very last stays empty.
const SPARE_SLOTS: usize = 256;

pub type Limbs = SmallVec<[u64; 4]>;

/// What a table holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Geometry {
    /// The largest value of each limb.
    pub tops: Vec<u64>,
    /// 8, 16, 32 or 64.
    pub cell_bits: u32,
}

impl Geometry {
    /// The number of entries from which a dense table is worth its memory.
    fn dense_from(&self) -> u64 {
        let bytes = self.dense_bytes().saturating_sub(FREE_BYTES);
        u64::try_from(bytes.div_ceil(BYTES_PER_ENTRY)).unwrap_or(u64::MAX)
    }

    /// Whether a table should be dense that is to take over so many entries, perhaps from an `old` one.
    pub fn suits_dense(&self, entries: u64, old: Option<&WordTable>) -> bool {
        // A table that was dense before its use had earned that has been found to be clustered.
        let is_clustered =
            |old: &WordTable| if old.is_dense() { old.geometry.dense_from() > entries } else { old.is_clustered() };
        entries >= self.dense_from() || (self.may_be_clustered() && old.is_some_and(is_clustered))
    }

    fn may_be_clustered(&self) -> bool {
        self.dense_bytes() <= CLUSTERED_BYTES
    }

    fn dense_bytes(&self) -> u128 {
        self.tops
            .iter()
            .fold((self.cell_bits / 8).into(), |bytes: u128, &top| bytes.saturating_mul(u128::from(top) + 1))
    }

    /// The bytes of a slot and its mark, in memory and in a cache alike.
    fn marked_slot_bytes(&self) -> u64 {
        8 * self.slot().1 as u64 + 1
    }

    /// The word and the shift of each limb in a slot, and the number of words.
    pub fn slot(&self) -> (Vec<(usize, u32)>, usize) {
        let mut used = vec![self.cell_bits];
        let mut place = |top: &u64| {
            let bits = 64 - top.leading_zeros();
            let word = used.iter().position(|&used| used + bits <= 64).unwrap_or(used.len());
            used.resize(used.len().max(word + 1), 0);
            used[word] += bits;
            (word, used[word] - bits)
        };
        (self.tops.iter().map(&mut place).collect(), used.len())
    }
}

/// Where the cells or slots are. Those of a hashed table move when it grows.
#[repr(C)]
pub struct Extent {
    pub address: usize,
    /// The number of slots that can be a key's home.
    pub capacity: usize,
    /// The number of keys that may be added before the table grows.
    pub room: Cell<u64>,
}

#[repr(C)]
pub struct WordTable {
    /// Generated code reads this first field.
    extent: Extent,
    words: SharedWords,
    geometry: Geometry,
    /// A dense table has no slots.
    places: Option<Vec<(usize, u32)>>,
    slot_words: usize,
    /// The number of entries at which a hashed table is full.
    most_entries: u64,
    /// A table that is saved, or that may drop entries, has a `SlotMark` for each slot.
    marks: Option<Memory>,
}

/// The cost of a slot's entry, and whether that entry is in the cache as it is.
#[derive(Clone, Copy, Default)]
pub struct SlotMark(u8);

impl SlotMark {
    const SAVED: u8 = 1 << 7;

    #[inline]
    pub fn unsaved(cost: Cost) -> Self {
        Self(cost.bits())
    }

    fn saved(cost: Cost) -> Self {
        Self(cost.bits() | Self::SAVED)
    }

    #[inline]
    fn cost(self) -> Cost {
        Cost::from_bits(self.0.into())
    }
}

/// The size at which a table that doubles has room for more than so many entries.
fn slots_for(entries: u64) -> usize {
    let mut sizes = std::iter::successors(Some(FIRST_CAPACITY), |slots| slots.checked_mul(2));
    sizes.find(|&slots| most_entries(slots) > entries).unwrap_or(usize::MAX)
}

/// A fuller table has longer probes, which cause branch misses, so only a large one is filled far.
fn most_entries(slots: usize) -> u64 {
    let eighths = match slots {
        ..0x8_0000 => 2,
        0x8_0000..0x100_0000 => 4,
        _ => 6,
    };
    (slots / 8 * eighths) as u64
}

/// Generated code works out the same function.
#[inline(always)]
pub fn hash(key: &[u64]) -> u64 {
    let mix = |hash: u64, word: &u64| {
        let product = (hash ^ word).wrapping_mul(HASH_FACTOR);
        product ^ product >> 32
    };
    key.iter().fold(0, mix).wrapping_mul(HASH_FACTOR)
}

impl WordTable {
    /// Only a table that its `entries` will use well gets huge pages, each of which takes its room as a whole.
    pub fn dense(geometry: Geometry, entries: u64, limits: &Limits) -> Fallible<Self> {
        // Code that does not know the cells' width loads four bytes at any cell.
        let count = geometry.dense_bytes().div_ceil(8) + 1;
        limits.reserve(count, 8)?;
        let is_well_used = SMALL_BYTES.max(u128::from(entries) * BYTES_PER_ENTRY) >= geometry.dense_bytes();
        let words = if is_well_used { SharedWords::new(count as usize) } else { SharedWords::sparse(count as usize) };
        Ok(Self::new(geometry, None, 0, 0, words))
    }

    pub fn hashed(geometry: Geometry, entries: u64, limits: &Limits) -> Fallible<Self> {
        let slots = slots_for(entries);
        limits.reserve(slots, 8 * geometry.slot().1)?;
        Ok(Self::with_slots(geometry, slots))
    }

    fn with_slots(geometry: Geometry, slots: usize) -> Self {
        let (places, slot_words) = geometry.slot();
        Self::new(geometry, Some(places), slot_words, slots, SharedWords::new(slots * slot_words))
    }

    /// Lets a hashed table take so many entries in all before it is full.
    fn fill_up_to(&mut self, entries: u64) {
        self.extent.room.set(entries - self.len());
        self.most_entries = entries;
    }

    fn new(
        geometry: Geometry,
        places: Option<Vec<(usize, u32)>>,
        slot_words: usize,
        slots: usize,
        words: SharedWords,
    ) -> Self {
        let (address, capacity, most_entries) =
            (words.get().as_ptr() as usize, slots.saturating_sub(SPARE_SLOTS), most_entries(slots));
        let extent = Extent { address, capacity, room: most_entries.into() };
        Self { extent, words, geometry, places, slot_words, most_entries, marks: None }
    }

    /// Gives a hashed table its marks, if it has none.
    pub fn keep_marks(&mut self) {
        if !self.is_dense() && self.marks.is_none() {
            self.marks = Some(Memory::dense(self.slot_count()));
        }
    }

    #[inline]
    fn mark(&self, slot: usize) -> SlotMark {
        self.marks.as_ref().map_or(SlotMark::default(), |marks| SlotMark(marks.items()[slot]))
    }

    fn slot_count(&self) -> usize {
        self.extent.capacity + SPARE_SLOTS
    }

    pub fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    pub fn is_dense(&self) -> bool {
        self.places.is_none()
    }

    pub fn address(&self) -> usize {
        self.extent.address
    }

    pub fn slot_words(&self) -> usize {
        self.slot_words
    }

    /// The number of entries of a hashed table.
    pub fn len(&self) -> u64 {
        self.most_entries - self.extent.room.get()
    }

    #[inline(always)]
    fn cell_mask(&self) -> u64 {
        u64::MAX >> (64 - self.geometry.cell_bits)
    }

    fn index(&self, limbs: &[u64]) -> usize {
        limbs.iter().zip(&self.geometry.tops).fold(0, |index, (limb, top)| index * (top + 1) + limb) as usize
    }

    /// The words of a hashed key, with 0 in the place of the cell.
    pub fn key(&self, limbs: &[u64]) -> Limbs {
        let mut key = Limbs::from_elem(0, self.slot_words);
        self.places.iter().flatten().zip(limbs).for_each(|(&(word, shift), limb)| key[word] |= limb << shift);
        key
    }

    pub fn limbs(&self, key: &[u64]) -> Limbs {
        let limb = |(&(word, shift), top): (&(usize, u32), &u64)| key[word] >> shift & u64::MAX >> top.leading_zeros();
        self.places.iter().flatten().zip(&self.geometry.tops).map(limb).collect()
    }

    #[inline]
    fn dense_cell(&self, index: usize) -> u64 {
        let bit = index * self.geometry.cell_bits as usize;
        self.words.get()[bit / 64].load(Relaxed) >> (bit % 64) & self.cell_mask()
    }

    fn limbs_at(&self, mut index: usize) -> Limbs {
        let mut limbs = Limbs::from_slice(&self.geometry.tops);
        for limb in limbs.iter_mut().rev() {
            let extent = *limb as usize + 1;
            (*limb, index) = ((index % extent) as u64, index / extent);
        }
        limbs
    }

    /// The first cell of a dense table from `start` on that is not 0.
    fn first_filled_from(&self, start: usize) -> Option<usize> {
        let count = self.geometry.dense_bytes() as usize / (self.geometry.cell_bits as usize / 8);
        self.filled_cells(start, count - start).next().map(|(distance, _)| start + distance)
    }

    /// The cells of a stretch of a dense table that are not 0, each after its distance from the start.
    fn filled_cells(&self, start: usize, len: usize) -> impl Iterator<Item = (usize, u64)> {
        let per_word = 64 / self.geometry.cell_bits as usize;
        let words = (start / per_word..(start + len).div_ceil(per_word))
            .filter(|&word| self.words.get()[word].load(Relaxed) != 0);
        let indices =
            words.flat_map(move |word| (word * per_word).max(start)..((word + 1) * per_word).min(start + len));
        indices.map(move |index| (index - start, self.dense_cell(index))).filter(|&(_, cell)| cell != 0)
    }

    /// The cell must be 0.
    #[inline]
    fn fill_dense_cell(&self, index: usize, cell: u64) {
        let bit = index * self.geometry.cell_bits as usize;
        let word = &self.words.get()[bit / 64];
        word.store(word.load(Relaxed) | cell << (bit % 64), Relaxed);
    }

    pub fn get(&self, limbs: &[u64]) -> u64 {
        if self.is_dense() { self.dense_cell(self.index(limbs)) } else { self.find(&self.key(limbs)).1 }
    }

    #[inline(always)]
    fn home(&self, key: &[u64]) -> usize {
        ((u128::from(hash(key)) * self.extent.capacity as u128) >> 64) as usize
    }

    /// The first word of a key's slot, or of the empty slot where it would go, and its cell.
    #[inline(always)]
    pub fn find(&self, key: &[u64]) -> (usize, u64) {
        let (words, mask) = (self.words.get(), self.cell_mask());
        let mut at = self.home(key) * key.len();
        loop {
            let first = words[at].load(Relaxed);
            let has_rest = || key[1..].iter().zip(&words[at + 1..]).all(|(word, own)| own.load(Relaxed) == *word);
            if first == 0 {
                return (at, 0);
            } else if first & !mask == key[0] && has_rest() {
                return (at, first & mask);
            }
            at += key.len();
        }
    }

    #[cold]
    pub fn is_better_dense(&self) -> bool {
        self.geometry.suits_dense(self.len(), Some(self))
    }

    /// Whether the entries of a hashed table would make good use of the pages that they would touch in a dense one.
    fn is_clustered(&self) -> bool {
        let (most_pages, cell_bytes) =
            (self.len() as usize * BYTES_PER_ENTRY as usize / PAGE, self.geometry.cell_bits as usize / 8);
        let mut pages = HashSet::new();
        self.geometry.may_be_clustered()
            && self.entries().all(|(key, _)| {
                pages.insert(self.index(&self.limbs(&key)) * cell_bytes / PAGE);
                pages.len() <= most_pages
            })
    }

    /// Sets the cell of a hashed key, which must not be 0.
    #[inline(always)]
    pub fn set(&mut self, key: &[u64], cell: u64, mark: SlotMark, limits: &Limits) -> Fallible<()> {
        loop {
            let ((at, old), words) = (self.find(key), self.words.get());
            if old != 0 || !(self.extent.room.get() == 0 || self.is_last_slot(at)) {
                key[1..].iter().zip(&words[at + 1..]).for_each(|(word, own)| own.store(*word, Relaxed));
                words[at].store(key[0] | cell, Relaxed);
                *self.extent.room.get_mut() -= u64::from(old == 0);
                if let Some(marks) = &mut self.marks {
                    let own = &mut marks.items_mut::<u8>()[at / key.len()];
                    // An entry that gains knowledge has cost its earlier work too.
                    *own = if old == 0 { mark.0 } else { mark.0.max(*own & !SlotMark::SAVED) };
                }
                return Ok(());
            }
            limits.reserve(2 * self.slot_count(), 8 * self.slot_words)?;
            self.grow_to(2 * self.slot_count(), limits)?;
        }
    }

    #[inline(always)]
    fn is_last_slot(&self, at: usize) -> bool {
        at == (self.slot_count() - 1) * self.slot_words
    }

    /// The caller has seen to it that there is memory for so many slots.
    #[cold]
    fn grow_to(&mut self, slots: usize, limits: &Limits) -> Fallible<()> {
        let mut grown = Self::with_slots(self.geometry.clone(), slots);
        if self.marks.is_some() {
            grown.keep_marks();
        }
        grown.fill_up_to(grown.most_entries.max(self.len() + 1));
        let (mask, slot_words, mut key) = (self.cell_mask(), self.slot_words, Limbs::from_elem(0, self.slot_words));
        // The new table fills from its start as the old one is given back, so the two never take their whole room at
        // once.
        for start in (0..self.slot_count()).step_by(MOVED_AT_ONCE) {
            let end = (start + MOVED_AT_ONCE).min(self.slot_count()) * slot_words;
            for (slot, place) in self.words.get()[start * slot_words..end].chunks_exact(slot_words).zip(start..) {
                match slot[0].load(Relaxed) {
                    0 => {}
                    only if slot_words == 1 => grown.set(&[only & !mask], only & mask, self.mark(place), limits)?,
                    first => {
                        key.iter_mut().zip(slot).for_each(|(word, own)| *word = own.load(Relaxed));
                        key[0] &= !mask;
                        grown.set(&key, first & mask, self.mark(place), limits)?;
                    }
                }
            }
            self.words.release_before(end);
        }
        *self = grown;
        Ok(())
    }

    /// Every cell, in no order.
    pub fn cells(&self) -> impl Iterator<Item = u64> {
        let words = self
            .words
            .get()
            .iter()
            .step_by(self.slot_words.max(1))
            .map(|word| word.load(Relaxed))
            .filter(|&word| word != 0);
        let (bits, per_word) =
            (self.geometry.cell_bits, if self.is_dense() { 64 / self.geometry.cell_bits } else { 1 });
        words.flat_map(move |word| (0..per_word).map(move |place| word >> (place * bits) & self.cell_mask()))
    }

    /// The keys and cells of a hashed table.
    fn entries(&self) -> impl Iterator<Item = (Limbs, u64)> {
        let slots = self.words.get().chunks_exact(self.slot_words).filter(|slot| slot[0].load(Relaxed) != 0);
        slots.map(|slot| {
            let mut key: Limbs = slot.iter().map(|word| word.load(Relaxed)).collect();
            let cell = key[0] & self.cell_mask();
            key[0] -= cell;
            (key, cell)
        })
    }

    fn put(&mut self, limbs: &[u64], cell: u64, limits: &Limits) -> Fallible<()> {
        match cell {
            0 => {}
            _ if self.is_dense() => self.fill_dense_cell(self.index(limbs), cell),
            _ => self.set(&self.key(limbs), cell, SlotMark::default(), limits)?,
        }
        Ok(())
    }

    /// Copies the `entries` of `old` into this empty table. `translate` must only shift limbs and add new ones.
    /// `recode` changes the cells, and gives 0 for one that is to be dropped.
    pub fn take_over(
        &mut self,
        old: &WordTable,
        mut entries: u64,
        translate: impl Fn(&[u64]) -> Limbs,
        recode: Option<impl Fn(u64) -> u64>,
        limits: &Limits,
    ) -> Fallible<()> {
        let recoded = |cell: u64| recode.as_ref().filter(|_| cell != 0).map_or(cell, |recode| recode(cell));
        if !old.is_dense() {
            return old.entries().try_for_each(|(key, cell)| {
                limits.poll()?;
                self.put(&translate(&old.limbs(&key)), recoded(cell), limits)
            });
        }
        let (tops, mut next) = (&old.geometry.tops, 0);
        let (outer, row_len) = tops.split_last().map_or((&[][..], 1), |(last, outer)| (outer, *last as usize + 1));
        let keeps_rows = self.is_dense() && self.geometry.tops.len() == tops.len();
        let copies_bytes = keeps_rows && recode.is_none() && self.geometry.cell_bits == old.geometry.cell_bits;
        // Even reading a page that was never written takes a fault, so the walk ends with the last entry.
        while entries > 0
            && let Some(filled) = old.first_filled_from(next)
        {
            limits.poll()?;
            let start = filled - filled % row_len;
            next = start + row_len;
            entries = entries.saturating_sub(old.words.count_filled(old.geometry.cell_bits, start..next));
            let limbs = old.limbs_at(start);
            let target = if keeps_rows { self.index(&translate(&limbs)) } else { 0 };
            if copies_bytes {
                let width = old.geometry.cell_bits as usize / 8;
                self.words.copy_from(target * width, &old.words, start * width..(start + row_len) * width);
            }
            for (column, cell) in (!copies_bytes).then(|| old.filled_cells(start, row_len)).into_iter().flatten() {
                if keeps_rows {
                    self.fill_dense_cell(target + column, recoded(cell));
                } else {
                    let point: Limbs = limbs[..outer.len()].iter().copied().chain([column as u64]).collect();
                    self.put(&translate(&point), recoded(cell), limits)?;
                }
            }
        }
        Ok(())
    }
}
