//! Finding laws in tables, and proving them with automata. It knows nothing of the language.

mod automaton;
pub mod decide;
pub mod induction;
pub mod patterns;
pub mod solutions;
mod synthesis;
pub mod term;
