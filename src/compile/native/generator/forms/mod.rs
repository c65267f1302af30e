//! The word forms of collections, and of the built-ins on them.
//!
//! A function here returns `None` where it has no word form for its operands. The caller then boxes them, and calls the
//! built-in's general form. So a form may be missing, but must never differ.

mod boards;
mod counters;
mod dispatch;
mod graphs;
mod items;
mod joins;
mod letters;
mod masks;
mod numbers;
mod packing;
mod rows;
mod searching;
mod splicing;

pub(super) use items::Item;
pub(super) use masks::set_of_members;
pub(super) use packing::Misfit;
pub(super) use searching::condition_code;

use super::codegen::Word;
use super::ints::Int;
use super::operands::Operand;
use crate::compile::words::{Bounds, MaskDomain, WordShape};
use crate::language::check::program::Expr;
use crate::language::value::List;

/// A row of up to this length is kept in registers, and worked on with no loop.
pub(super) const MAX_MEMBERS: i64 = 16;

/// A list, a string, or a set in ascending order.
#[derive(Clone)]
pub(super) struct Row {
    pub kind: RowKind,
    pub store: RowStore,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RowKind {
    List,
    /// The members are the numbers of the characters.
    Text,
    Set,
}

#[derive(Clone)]
pub(super) enum RowStore {
    Members(Vec<Operand>),
    /// The codes of the members, side by side in a word. The bits after the last are 0.
    Lanes {
        word: Word,
        item: WordShape,
        len: Int,
    },
    /// The members in memory: on the stack, or in a constant, which is then `known`.
    Array {
        data: Word,
        item: Item,
        len: Int,
        known: Option<List>,
    },
    Range {
        start: Int,
        step: i64,
        len: Int,
    },
}

impl RowStore {
    /// The bits of a word for such lanes. One is spare, since a shift by a word's whole width would do nothing.
    pub fn span(len: Bounds, item: &WordShape) -> u32 {
        len.high as u32 * item.lane_width() + 1
    }
}

/// A set, a board, a subgraph, lights or pebbles.
#[derive(Clone)]
pub(super) struct WordMask {
    pub word: Word,
    /// No higher bit is set. The word is a double one if this is over 64.
    pub span: u32,
    pub domain: MaskDomain,
    /// The rows and the columns of a board.
    pub rectangle: Option<[Int; 2]>,
    /// The value is not the set, but the list of its members.
    pub is_list: bool,
}

/// A call of a built-in whose arguments have been worked out.
#[derive(Clone, Copy)]
pub(super) struct Applied<'c> {
    pub expr: &'c Expr,
    pub operands: &'c [Option<Operand>],
}

impl<'c> Applied<'c> {
    pub fn operand(self, index: usize) -> Option<&'c Operand> {
        self.operands.get(index)?.as_ref()
    }
}
