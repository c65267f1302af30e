//! A language for impartial games: Grundy values, winning moves and proved laws from a few lines of rules.
//!
//! The library is small on purpose. A [`Runner`] runs a program and gives what it prints, as text or as JSON Lines;
//! [`LightsOut`] solves puzzles without a program. The manual, in the package's `docs` folder, has the language.
//!
//! ```
//! use gamelang::{ErrorKind, Runner};
//!
//! let rules = "game Take(n) { move for k in [1, 3, 4] if k <= n -> Take(n - k) }";
//! let output = Runner::new().run(&format!("{rules} print [grundy(Take(n)) for n in 0..7]"))?;
//! assert_eq!(output, "[0, 1, 0, 1, 2, 3, 2, 0]\n");
//!
//! let error = Runner::new().run(&format!("{rules} print 1 assert wins(Take(7))")).unwrap_err();
//! assert_eq!((error.kind(), error.output()), (ErrorKind::Refuted, "1\n"));
//! # Ok::<(), gamelang::Error>(())
//! ```

mod api;
mod base;
mod cli;
mod compile;
mod engine;
#[cfg(any(fuzzing, test))]
#[doc(hidden)]
pub mod fuzzing;
mod host;
mod language;
mod math;
mod report;
#[cfg(test)]
mod twins;

pub use api::{Error, ErrorKind, LightsOut, Presses, Runner};
#[doc(hidden)]
pub use cli::{Allocator, main};

/// Runs `work` on a thread with room for the parser, which cannot grow its stack as the later stages do.
fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let mut work = Some(work);
    let mut run = || work.take().map(|work| work());
    let on_thread = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(32 << 20).spawn_scoped(scope, &mut run).ok()?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    // Where the system refuses the thread, the parser's own guard refuses deep nesting sooner.
    on_thread.or_else(run).expect("the work has run on one thread or the other")
}
