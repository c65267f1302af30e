//! The part that an engine plays in a search that several threads share.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::base::Limits;

pub enum ThreadRole {
    /// The present search began when this many moves had been listed.
    MayCallHelpers {
        since_moves: u64,
    },
    /// The present search cannot be shared.
    MustStayAlone,
    Leader(HelperLink),
    /// The helper's keys mean the same as the leader's while its memo has given out only this many numbers.
    Helper {
        link: HelperLink,
        numbers_given: usize,
    },
}

impl Default for ThreadRole {
    fn default() -> Self {
        ThreadRole::MayCallHelpers { since_moves: 0 }
    }
}

/// The helpers stop as soon as their leader no longer leads, even if it is dropped in the middle of a search.
impl Drop for ThreadRole {
    fn drop(&mut self) {
        if let ThreadRole::Leader(link) = self {
            link.limits.interrupt();
        }
    }
}

/// What a leader and its helpers share, beside the hash table.
#[derive(Clone)]
pub struct HelperLink {
    limits: Limits,
    positions_and_moves: Arc<[AtomicU64; 2]>,
}

impl HelperLink {
    pub fn new(leader_limits: &Limits) -> Self {
        Self { limits: leader_limits.for_helpers(), positions_and_moves: Arc::default() }
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    pub fn add_work(&self, positions_and_moves: [u64; 2]) {
        self.positions_and_moves
            .iter()
            .zip(positions_and_moves)
            .for_each(|(sum, more)| _ = sum.fetch_add(more, Relaxed));
    }

    pub fn work(&self) -> [u64; 2] {
        self.positions_and_moves.each_ref().map(|sum| sum.load(Relaxed))
    }
}
