//! `gamelang._engine`: the library's session and values, for the Python package to wrap.

mod containment;
mod engine;
mod errors;
mod limits;
mod report;
mod values;
mod waiting;

use std::ffi::OsString;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: gamelang::Allocator = gamelang::Allocator;

/// Runs the `gamelang` command, and gives its exit status.
#[pyfunction]
fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| gamelang::main_with(arguments))
}

#[pyfunction]
fn parse_size(text: &str) -> PyResult<u64> {
    gamelang::parse_size(text).map_err(|error| PyValueError::new_err(error.to_string().trim().to_owned()))
}

#[pymodule]
mod _engine {
    #[pymodule_export]
    use super::engine::Engine;
    #[pymodule_export]
    use super::limits::Limits;
    #[pymodule_export]
    use super::report::Report;
    #[pymodule_export]
    use super::values::{Handle, spell};
    #[pymodule_export]
    use super::{command, parse_size};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
