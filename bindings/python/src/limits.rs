//! The limits of one session, which its calls and its results follow.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;

/// A clone shares the values.
#[pyclass(frozen, from_py_object, module = "gamelang._engine")]
#[derive(Clone, Default)]
pub struct Limits(Arc<Mutex<Amounts>>);

#[derive(Default)]
struct Amounts {
    seconds: Option<f64>,
    bytes: Option<u64>,
}

#[pymethods]
impl Limits {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    #[getter]
    fn timeout(&self) -> Option<f64> {
        self.amounts().seconds
    }

    #[setter]
    fn set_timeout(&self, seconds: Option<f64>) {
        self.amounts().seconds = seconds;
    }

    #[getter]
    pub fn max_memory(&self) -> Option<u64> {
        self.amounts().bytes
    }

    #[setter]
    fn set_max_memory(&self, bytes: Option<u64>) {
        self.amounts().bytes = bytes;
    }
}

impl Limits {
    /// A timeout that no clock can count is none.
    pub fn duration(&self) -> Option<Duration> {
        self.timeout().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
    }

    fn amounts(&self) -> MutexGuard<'_, Amounts> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
