//! Seeded property tests that hold each shortcut equal to its plain twin, on random programs.

mod endings;
mod expressions;
mod generate;
mod heaps;
mod huge;
mod kernels;
mod laws;
mod shapes;

use crate::engine::WarmUp;
use crate::engine::results::Technique;
use crate::{Error, Runner};

/// Returns `count` consecutive seeds. They start at 0, unless the variable `TWINS_FROM` asks for others.
fn seeds(count: u64) -> std::ops::Range<u64> {
    let first = std::env::var("TWINS_FROM").map_or(0, |first| first.parse().expect("it is a number"));
    first..first + count
}

fn seeded(seed: u64) -> fastrand::Rng {
    fastrand::Rng::with_seed(seeds(0).start + seed)
}

/// Returns a runner that uses every shortcut at once: it compiles all code before running it, and uses threads.
fn eager() -> Runner {
    let mut runner = Runner::new().threads(3);
    runner.settings.warm_up = WarmUp::of_steps(0);
    runner
}

/// Runs a program plainly and with shortcuts, asserts that the results or errors are equal, and returns that result.
fn agreed(program: &str) -> Result<String, Error> {
    let plain = Runner::new().plain(true).run(program);
    let mut switching = Runner::new().threads(1);
    switching.settings.warm_up = WarmUp::of_steps(25);
    for runner in [eager(), switching] {
        assert_eq!(runner.run(program), plain, "\n{program}");
    }
    plain
}

/// Returns the output from `agreed`, and panics if the program fails.
fn agreed_output(program: &str) -> String {
    agreed(program).unwrap_or_else(|error| panic!("{program}\n{error}"))
}

/// Returns the techniques by which a program is solved, which `--stats` lists.
fn techniques_used(program: &str) -> Vec<Technique> {
    eager().run_with(program, |session| session.stats().techniques.into_iter().flat_map(|(_, used)| used).collect()).1
}
