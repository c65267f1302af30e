//! How many steps a quotient or a search gets for each purpose. Each is so many for each stone of a huge heap, so that
//! tests can scale all of them down. With the default settings, a thousand take about half a second.

use crate::engine::state::Engine;

#[derive(Clone, Copy)]
pub enum Purpose {
    /// `pattern` looks for a period, beside a law that needs none.
    PeriodInPattern,
    /// `pattern` gives the quotient of its cases.
    CasesInPattern,
    /// A law or a claim needs the quotient.
    Proof,
    /// The same for a quotient of values. That is often infinite, and is tried even where the winner would do.
    ValuesInProof,
    /// `solve` searches for a value or a genus, which it can do without.
    OptionalAnswer,
    /// A question is beyond search.
    LastResort,
}

pub fn steps_for(purpose: Purpose, engine: &Engine) -> u64 {
    let per_stone = match purpose {
        Purpose::PeriodInPattern => 200,
        Purpose::ValuesInProof => 300,
        Purpose::CasesInPattern => 800,
        Purpose::OptionalAnswer => 1500,
        Purpose::Proof => 2000,
        Purpose::LastResort => 15_000,
    };
    per_stone * engine.settings().huge as u64
}
