//! Finds laws in tables, and proves them with automata. Nothing here depends on the language.

mod automaton;
pub mod decide;
pub mod evaluation;
pub mod induction;
pub mod linear;
pub mod patterns;
pub mod solutions;
mod synthesis;
pub mod term;
