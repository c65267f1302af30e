//! What the library gives a run from outside: the operating system with the feature `host`, and only a clock without it.

use std::sync::Arc;
use std::time::Duration;

#[cfg(not(feature = "host"))]
use super::bare_platform::BarePlatform as DefaultPlatform;
use crate::base::Limits;
use crate::engine::Files;
#[cfg(feature = "host")]
pub use crate::host::{SystemPlatform as DefaultPlatform, on_parser_stack};

pub fn limits(max_memory: Option<u64>, timeout: Option<Duration>) -> Limits {
    Limits::new(Arc::new(DefaultPlatform::default()), max_memory, timeout)
}

impl Default for Limits {
    fn default() -> Self {
        limits(None, None)
    }
}

#[cfg(feature = "host")]
pub fn files(limits: &Limits) -> Option<Box<dyn Files>> {
    Some(Box::new(crate::host::files::Disk::new(limits)))
}

#[cfg(not(feature = "host"))]
pub fn files(_: &Limits) -> Option<Box<dyn Files>> {
    None
}

#[cfg(not(feature = "host"))]
pub fn on_parser_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::grow(crate::base::PARSER_STACK, work)
}
