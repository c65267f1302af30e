//! What every other layer needs: problems, sources, checked arithmetic, and the limits of a run.

mod arithmetic;
mod bits;
mod extension;
mod limits;
mod order;
mod problem;
mod source;
mod threads;

pub(crate) use order::equal_by_order;
pub use {arithmetic::*, bits::*, extension::*, limits::*, problem::*, source::*, threads::*};
