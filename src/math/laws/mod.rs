//! Finds laws in tables, and proves them with automata. Nothing here depends on the language.

pub mod automata;
pub mod code;
pub mod evaluation;
pub mod functions;
pub mod guessing;
pub mod induction;
pub mod interval;
pub mod linear;
pub mod machine;
pub mod numbering;
pub mod numeration;
pub mod periodicity;
pub mod restricted_nim;
pub mod term;
