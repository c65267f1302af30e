//! Saves a long search for the fewest presses, and takes it up again.

use serde::{Deserialize, Serialize};

use super::Digits;
use super::fewest::Coset;
use super::information_sets::SetProgress;
use super::transforms::Weighing;
use super::wide_split::WideProgress;
use crate::base::{CacheKey, Digest, Holdings, Limits, SaveTimer};

/// How far each method has got with a coset. Branch and bound starts again, but from the best solution so far.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct SearchProgress {
    /// The bound that the parity split has reached.
    pub split_bound: u64,
    pub wide: Option<WideProgress>,
    pub weighing: Option<Weighing>,
    pub sets: Vec<SetProgress>,
}

#[derive(Serialize, Deserialize)]
struct SearchRecord {
    best: Digits,
    lower_bound: u64,
    progress: SearchProgress,
}

impl SearchRecord {
    /// A later record of one search ranks no lower.
    fn rank(&self) -> impl Ord + use<> {
        let SearchProgress { split_bound, wide, weighing, sets } = &self.progress;
        let work = (wide.as_ref().map(WideProgress::work), weighing.as_ref().map(|weighing| weighing.next));
        (
            self.lower_bound,
            *split_bound,
            work,
            sets.iter().map(|set| set.depth).sum::<usize>(),
            std::cmp::Reverse(self.best.total()),
        )
    }
}

pub(super) struct SavedSearch {
    key: CacheKey,
    holdings: Holdings,
    pub timer: SaveTimer,
}

impl Coset {
    /// Takes on the furthest search of this coset that the cache has. `classes` are those that the search goes by.
    pub fn resume(&mut self, classes: Option<&[u8]>, limits: &Limits) {
        let Some(cache) = limits.cache() else { return };
        let Some(item) = Digest::of(&(&self.best, &self.generators, classes)) else { return };
        let key = CacheKey { topic: Digest::default().topic("fewest presses"), item };
        let (records, holdings) = cache.read_all::<SearchRecord>(key);
        if let Some(furthest) = records.iter().max_by_key(|record| record.rank()) {
            self.offer(&furthest.best);
            (self.lower_bound, self.progress) = (self.lower_bound.max(furthest.lower_bound), furthest.progress.clone());
        }
        records.iter().for_each(|record| self.offer(&record.best));
        self.saved = Some(SavedSearch { key, holdings, timer: SaveTimer::start(limits) });
    }

    pub fn save(&mut self, limits: &Limits) {
        let is_settled = self.is_settled();
        let Some(saved) = &mut self.saved else { return };
        let progress = if is_settled { SearchProgress::default() } else { self.progress.clone() };
        let record = SearchRecord { best: self.best.clone(), lower_bound: self.lower_bound, progress };
        saved.timer = SaveTimer::save(limits, |cache| cache.write_in_place_of(&mut saved.holdings, saved.key, &record));
    }
}
