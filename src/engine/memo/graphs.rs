//! The move graphs that have been explored, with the labels that have been worked out on them.

use crate::base::{Fallible, Limits};
use crate::math::solve::Store;
use crate::math::solve::measures::{GenusLabels, Remoteness};
use crate::math::solve::move_graph::MoveGraph;
use crate::math::solve::smith::Labels;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GraphMode {
    /// A node is a part, or a sum that leads to its parts.
    Parts,
    /// A node is a whole position.
    Whole,
    /// A node is a whole position in misère play.
    Misere,
}

#[derive(Default)]
pub struct LabelledGraph {
    pub graph: MoveGraph,
    pub smith: Labels,
    pub remoteness: Remoteness,
    pub genus: GenusLabels,
}

#[derive(Default)]
pub struct GraphCache {
    by_mode: [Option<Box<LabelledGraph>>; 3],
    /// This holds 1 for each part that is known to have no move, and 0 for one that has.
    finished: Store,
}

impl GraphCache {
    /// Lends a graph out. Rules that ask about the same mode while it is being explored get a new graph of their own.
    pub fn take(&mut self, mode: GraphMode) -> Box<LabelledGraph> {
        self.by_mode[mode as usize].take().unwrap_or_else(|| {
            let smith = if mode == GraphMode::Misere { Labels::misere() } else { Labels::default() };
            Box::new(LabelledGraph { smith, ..LabelledGraph::default() })
        })
    }

    pub fn put_back(&mut self, mode: GraphMode, graph: Box<LabelledGraph>) {
        self.by_mode[mode as usize] = Some(graph);
    }

    pub fn is_finished(&self, part: &[u8]) -> Option<bool> {
        self.finished.word(part).map(|word| word == 1)
    }

    pub fn set_finished(&mut self, part: &[u8], is_finished: bool, limits: &Limits) -> Fallible<()> {
        self.finished.make_room(limits).map(|()| self.finished.set_word(part, is_finished.into()))
    }
}
