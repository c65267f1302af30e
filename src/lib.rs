//! A language for impartial games.

mod api;
mod bits;
mod board;
mod builtins;
mod check;
mod cli;
mod engine;
mod eval;
mod extension;
mod graph;
mod laws;
mod lights;
mod lights_out;
mod limits;
mod native;
mod numbers;
mod pebbles;
mod problem;
mod report;
mod shape;
mod solve;
mod source;
mod syntax;
mod threads;
#[cfg(test)]
mod twins;
mod value;

pub use api::{Error, ErrorKind, Runner};
#[doc(hidden)]
pub use cli::main;
pub use lights_out::{LightsOut, Presses};

/// Runs `work` on a thread with room for the parser, which cannot grow its stack as the later stages do.
fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(32 << 20).spawn_scoped(scope, work);
        thread
            .expect("the system has room for a thread")
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
