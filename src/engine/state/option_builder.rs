//! Collects the options that a game's rules give, packed for the solver.

use std::mem::{replace, take};
use std::ops::ControlFlow::{self, Break, Continue};

use crate::base::{Fallible, Limits};
use crate::engine::memo::Memo;
use crate::language::value::GameId;
use crate::math::solve::{MemoEntry, Options, PartValue};

/// Which `reduce` rules apply.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Reductions {
    #[default]
    None,
    Exact,
    All,
}

#[derive(Default)]
pub struct OptionBuilder {
    listing: Listing,
    /// This is the empty chain of an earlier listing, kept for its memory.
    spare_chain: Vec<GameId>,
}

/// The options of one position.
#[derive(Default)]
pub struct Listing {
    options: Options,
    reductions: Reductions,
    /// The games that have been reduced on the way to the present part.
    chain: Vec<GameId>,
    /// An option that is on record with this value ends the listing.
    witness: Option<u64>,
}

impl OptionBuilder {
    /// Starts adding to `options`. Rules may call the solver, so listings nest, and this returns the outer one.
    #[inline]
    pub fn begin(&mut self, options: &mut Options, reductions: Reductions, witness: Option<u64>) -> Listing {
        replace(
            &mut self.listing,
            Listing { options: take(options), reductions, chain: take(&mut self.spare_chain), witness },
        )
    }

    #[inline]
    pub fn end(&mut self, options: &mut Options, outer: Listing) {
        Listing { options: *options, chain: self.spare_chain, .. } = replace(&mut self.listing, outer);
    }

    #[inline]
    pub fn options(&mut self) -> &mut Options {
        &mut self.listing.options
    }

    /// Breaks if the option is on record with the value of the witness.
    #[inline(always)]
    pub fn end_option(&mut self, memo: &Memo, limits: &Limits) -> Fallible<ControlFlow<()>> {
        let Listing { options, witness, .. } = &mut self.listing;
        options.end_option();
        if let Some(witness) = *witness {
            let value =
                options.parts(options.len() - 1).try_fold(PartValue::ZERO, |sum, part| match memo.recall(part.key) {
                    MemoEntry::Solved(value) => Some(sum.plus(value, part.copies)),
                    MemoEntry::Unsolved { .. } => None,
                });
            if value == Some(PartValue::Grundy(witness)) {
                return Ok(Break(()));
            }
        }
        options.make_room(limits).map(Continue)
    }

    pub fn is_reducing(&self) -> bool {
        !self.listing.chain.is_empty()
    }

    /// Returns the rules that apply, unless none does. A game is not reduced again inside its own reduction.
    pub fn begin_reduction(&mut self, game: GameId) -> Option<Reductions> {
        let Listing { reductions, chain, .. } = &mut self.listing;
        (*reductions != Reductions::None && !chain.contains(&game)).then(|| {
            chain.push(game);
            *reductions
        })
    }

    pub fn end_reduction(&mut self) {
        self.listing.chain.pop();
    }
}
