//! The mathematics of games and puzzles. Nothing here knows the language.

pub mod board;
pub mod graph;
pub mod laws;
pub mod lights;
pub mod misere;
pub mod numbers;
pub mod numerals;
pub mod pebbles;
pub mod primes;
pub mod random;
pub mod solve;
