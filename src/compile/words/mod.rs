//! Values as machine words. A [`WordShape`] says which values a word can stand for, and a [`KeyLayout`] makes the
//! arguments of a game or a function into the key of a table. Both grow when a value turns up that they cannot hold.

mod bounds;
mod domain;
mod layout;
mod shape;

pub use bounds::Bounds;
pub use domain::{MaskDomain, counter_width};
pub use layout::KeyLayout;
pub use shape::{MAX_LANE_BITS, WordShape, bits_for, ones};
