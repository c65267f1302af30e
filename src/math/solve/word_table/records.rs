//! Writes a word table to the cache, and reads one back. Its geometry must follow from its key.

use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::eviction::{fullest, slots_in};
use super::{FIRST_CAPACITY, Geometry, Limbs, SlotMark, WordTable, slots_for};
use crate::base::{Cache, CacheKey, Fallible, Limits};
use crate::math::solve::cost::{Cost, CostCounts, CostSieve};
use crate::math::solve::saving::{SavedBlocks, Stretch, TableFiles};

/// The rules are compiled after their table has been read, which may take this much memory.
const COMPILER_BYTES: u64 = 12 << 20;

/// Some entries of a hashed table: the words of their slots, and a byte for the cost of each.
#[derive(Default, Serialize, Deserialize)]
struct SlotsRecord {
    slots: ByteBuf,
    costs: ByteBuf,
    /// The number of entries that the whole table had.
    table_len: u64,
}

/// What the cache has of one word table.
pub struct SavedWords {
    key: CacheKey,
    files: TableFiles,
    blocks: SavedBlocks,
}

impl SavedWords {
    /// Begins with nothing saved. The files of an `earlier` table, whose entries this one has taken over, will go.
    pub fn new(key: CacheKey, earlier: Option<SavedWords>) -> Self {
        let mut files = earlier.map(|earlier| earlier.files).unwrap_or_default();
        files.start_afresh();
        Self { key, files, blocks: SavedBlocks::default() }
    }

    pub fn key(&self) -> CacheKey {
        self.key
    }

    pub fn save(&mut self, table: &mut WordTable, cache: &Cache, limits: &Limits) {
        let (key, files, batch_bytes) = (self.key, &mut self.files, limits.record_bytes());
        let outcome = if table.is_dense() {
            if files.begin_save(self.blocks.filled_bytes()) {
                self.blocks = SavedBlocks::default();
            }
            self.blocks.take_changes(table.dense_memory(), batch_bytes, |batch| files.write(cache, key, &batch))
        } else {
            let is_fresh_copy = files.begin_save(table.len() * table.geometry.marked_slot_bytes());
            table.take_unsaved(is_fresh_copy, batch_bytes, |record| files.write(cache, key, record))
        };
        files.end_save(cache, outcome);
    }

    /// Gives a dense table, and its number of entries.
    pub fn read_dense(
        key: CacheKey,
        geometry: Geometry,
        cache: &Cache,
        limits: &Limits,
    ) -> Fallible<(Self, WordTable, u64)> {
        let cell_bytes = geometry.cell_bits as usize / 8;
        let table = WordTable::dense(geometry, cache.bytes_under(key) / cell_bytes as u64, limits)?;
        let (cell_count, mut entries) = ((table.dense_memory().len() / cell_bytes) as u64, 0);
        let holdings = cache.read(key, |batch: Vec<Stretch>| {
            for (index, cell) in batch.iter().flat_map(|stretch| stretch.cells(cell_bytes)) {
                if cell != 0 && index < cell_count && table.dense_cell(index as usize) == 0 {
                    table.fill_dense_cell(index as usize, cell);
                    entries += 1;
                }
            }
            limits.poll()
        })?;
        let saved = Self { key, files: TableFiles::holding(holdings), blocks: SavedBlocks::of(table.dense_memory()) };
        Ok((saved, table, entries))
    }

    /// Gives a hashed table with as many entries as memory holds, the costliest first. `merge` joins two cells of one key.
    pub fn read_hashed(
        key: CacheKey,
        geometry: Geometry,
        merge: fn(u64, u64) -> u64,
        cache: &Cache,
        limits: &Limits,
    ) -> Fallible<(Self, WordTable)> {
        // Keys arrive in the order of their hashes, and would pile up in a table that has to grow for them.
        let entries = cache.bytes_under(key) / geometry.marked_slot_bytes();
        let kept_free = COMPILER_BYTES + 3 * cache.largest_file_under(key);
        let most_slots = slots_in(limits.spare_memory().saturating_sub(kept_free), &geometry).max(FIRST_CAPACITY);
        let slots = slots_for(entries).min(most_slots);
        let mut table = WordTable::with_slots(geometry, slots);
        table.keep_marks();
        let mut sieve = CostSieve::KEEPS_ALL;
        if entries >= table.most_entries {
            let mut counts = CostCounts::default();
            cache.read(key, |record: SlotsRecord| {
                counts.extend(record.costs.iter().map(|&bits| Cost::from_bits(bits.into())));
                limits.poll()
            })?;
            table.fill_up_to(fullest(slots));
            sieve = counts.costliest(table.most_entries / 8 * 7);
        }
        let mut largest_table = 0;
        let holdings = cache.read(key, |record: SlotsRecord| {
            largest_table = largest_table.max(record.table_len);
            table.add_record(&record, &mut sieve, merge, limits)
        })?;
        // A run with less memory must not replace the work of one with more. Memory that is free differs a little each time.
        let has_as_much_room = fullest(slots + slots_in(kept_free, &table.geometry)) >= largest_table / 16 * 15;
        let files = if has_as_much_room { TableFiles::holding(holdings) } else { TableFiles::default() };
        Ok((Self { key, files, blocks: SavedBlocks::default() }, table))
    }
}

impl WordTable {
    fn dense_memory(&self) -> &[u8] {
        &self.words.bytes()[..self.geometry.dense_bytes() as usize]
    }

    /// Hands the entries that have changed, or all of them, to `write`, in batches of about so many bytes.
    fn take_unsaved(
        &mut self,
        takes_all: bool,
        batch_bytes: usize,
        mut write: impl FnMut(&SlotsRecord) -> Option<()>,
    ) -> Option<()> {
        self.keep_marks();
        let (slots, mut record) = (
            self.words.get().chunks_exact(self.slot_words).take(self.slot_count()),
            SlotsRecord { table_len: self.len(), ..SlotsRecord::default() },
        );
        let saved_bit = if takes_all { 0 } else { SlotMark::SAVED };
        for (slot, mark) in slots.zip(self.marks.as_mut()?.items_mut::<u8>()) {
            // One test for both keeps the branch predictable, since few of the entries are new.
            if (slot[0].load(Relaxed) != 0) & (*mark & saved_bit == 0) {
                slot.iter().for_each(|word| record.slots.extend_from_slice(&word.load(Relaxed).to_le_bytes()));
                record.costs.push(SlotMark(*mark).cost().bits());
                *mark |= SlotMark::SAVED;
                if record.slots.len() >= batch_bytes {
                    write(&record)?;
                    [&mut record.slots, &mut record.costs].into_iter().for_each(|bytes| bytes.clear());
                }
            }
        }
        if record.costs.is_empty() { Some(()) } else { write(&record) }
    }

    fn add_record(
        &mut self,
        record: &SlotsRecord,
        sieve: &mut CostSieve,
        merge: fn(u64, u64) -> u64,
        limits: &Limits,
    ) -> Fallible<()> {
        let (mask, mut key) = (self.cell_mask(), Limbs::from_elem(0, self.slot_words));
        for (slot, &cost) in record.slots.as_chunks::<8>().0.chunks_exact(self.slot_words).zip(record.costs.iter()) {
            key.iter_mut().zip(slot).for_each(|(word, bytes)| *word = u64::from_le_bytes(*bytes));
            let (cell, cost) = (key[0] & mask, Cost::from_bits(cost.into()));
            key[0] &= !mask;
            if cell != 0 && sieve.keeps(cost) {
                self.set(&key, merge(self.find(&key).1, cell), SlotMark::saved(cost), limits)?;
            }
        }
        limits.poll()
    }
}
