//! Seeded property tests that hold each shortcut equal to its plain twin, on random programs.

mod endings;
mod expressions;
mod generate;
mod heaps;
mod laws;
mod shapes;

use crate::{Error, Runner};

/// Every shortcut, with all code compiled before its first run.
fn eager() -> Runner {
    let mut runner = Runner::new();
    runner.settings.warm_up = 0;
    runner
}

/// Runs a program on each path, and gives the one result, errors included.
fn agreed(program: &str) -> Result<String, Error> {
    let plain = Runner::new().plain(true).run(program);
    let mut switching = Runner::new();
    switching.settings.warm_up = 25;
    for runner in [eager(), switching] {
        assert_eq!(runner.run(program), plain, "\n{program}");
    }
    plain
}

/// The same for a program that must run.
fn agreed_output(program: &str) -> String {
    agreed(program).unwrap_or_else(|error| panic!("{program}\n{error}"))
}
