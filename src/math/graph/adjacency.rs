//! Lists of neighbours, as graphs, wirings and move graphs keep them.

use serde::{Deserialize, Serialize};

use super::Index;

/// A list of numbers for each of `0..len()`, side by side in memory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Adjacency {
    ends: Vec<usize>,
    targets: Vec<Index>,
}

impl Adjacency {
    pub fn push(&mut self, targets: impl IntoIterator<Item = Index>) {
        self.targets.extend(targets);
        self.ends.push(self.targets.len());
    }

    /// Builds `len` lists from `(list, item)` pairs. Each list keeps the order of `pairs`.
    pub fn from_pairs(len: usize, pairs: impl Iterator<Item = (Index, Index)> + Clone) -> Adjacency {
        let mut ends = vec![0; len];
        pairs.clone().for_each(|(from, _)| ends[from as usize] += 1);
        let total = ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let mut targets = vec![0; total];
        for (from, to) in pairs {
            targets[ends[from as usize]] = to;
            ends[from as usize] += 1;
        }
        Adjacency { ends, targets }
    }

    /// Sorts each list, and removes its duplicates.
    pub(super) fn into_sets(mut self) -> Adjacency {
        let (mut start, mut kept) = (0, 0);
        for end in &mut self.ends {
            let row = std::mem::replace(&mut start, *end)..*end;
            if kept == row.start && self.targets[row.clone()].is_sorted_by(|a, b| a < b) {
                kept = row.end;
                continue;
            }
            self.targets[row.clone()].sort_unstable();
            let first = kept;
            for at in row {
                if kept == first || self.targets[kept - 1] != self.targets[at] {
                    self.targets[kept] = self.targets[at];
                    kept += 1;
                }
            }
            *end = kept;
        }
        self.targets.truncate(kept);
        self
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether the lists share out all the items, and each item is below `bound`.
    pub(super) fn has_items_below(&self, bound: usize) -> bool {
        let is_whole = self.ends.is_sorted() && self.ends.last().copied().unwrap_or(0) == self.targets.len();
        is_whole && self.targets.iter().all(|&item| (item as usize) < bound)
    }

    /// The length of all lists together.
    pub fn pair_count(&self) -> usize {
        self.targets.len()
    }

    #[inline]
    pub fn of(&self, index: Index) -> &[Index] {
        let index = index as usize;
        &self.targets[if index == 0 { 0 } else { self.ends[index - 1] }..self.ends[index]]
    }

    /// Where each list ends among the items, and the items.
    pub fn as_rows(&self) -> (&[usize], &[Index]) {
        (&self.ends, &self.targets)
    }

    pub fn pairs(&self) -> impl Iterator<Item = (Index, Index)> + Clone {
        (0..self.len() as Index).flat_map(|from| self.of(from).iter().map(move |&to| (from, to)))
    }

    /// Reverses every pair, giving `len` lists that are each in ascending order.
    pub fn reversed(&self, len: usize) -> Adjacency {
        Adjacency::from_pairs(len, self.pairs().map(|(from, to)| (to, from)))
    }
}
