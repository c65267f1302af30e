//! What the operating system gives: files, a clock, memory and threads.

pub mod files;
mod system;

pub use system::{SystemPlatform, on_parser_stack};
