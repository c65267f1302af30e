//! What the operating system gives: files, a clock, memory and threads.

pub mod files;
