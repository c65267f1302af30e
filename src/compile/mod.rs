//! Translates a checked program: into formulas for the prover and the kernels, and into machine code.

pub mod analysis;
pub mod native;
