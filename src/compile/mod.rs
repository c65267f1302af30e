//! Lowers a checked program, and translates it: into formulas for the prover and the kernels, and into machine code.

pub mod analysis;
pub mod ir;
pub mod native;
pub mod words;
