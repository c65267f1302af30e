//! Decides claims about all naturals. A claim is translated into a first-order formula over linear atoms and small
//! machines, and that formula into an automaton that accepts the digits of its solutions.

mod atoms;
mod automaton;
mod compiler;
mod formula;
mod moduli;
mod prover;
mod relations;
mod solutions;
mod tallies;
#[cfg(test)]
mod tests;
mod translation;
pub mod walnut;

pub use moduli::MAX_COUNTED_MODULUS;
pub use prover::Prover;
pub use solutions::{Solutions, Tuple};
