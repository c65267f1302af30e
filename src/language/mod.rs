//! The language itself: its syntax, values, built-ins and checker, and the interpreter that defines its meaning.

pub mod builtins;
pub mod check;
pub mod eval;
pub mod syntax;
pub mod value;
