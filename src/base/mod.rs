//! What every other layer needs: problems, sources, checked arithmetic, and the limits of a run.

mod arithmetic;
mod bits;
mod extension;
#[cfg(target_family = "wasm")]
pub mod fresh_stacks;
mod halt;
mod limits;
mod naturals;
mod order;
mod platform;
mod problem;
mod source;
mod stack;
mod threads;
mod width;

pub(crate) use order::equal_by_order;
pub use {
    arithmetic::*, bits::*, extension::*, halt::*, limits::*, naturals::*, platform::*, problem::*, source::*,
    stack::*, threads::*, width::*,
};
