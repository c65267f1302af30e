//! What the targets in `.fuzz` run. Each takes any bytes, and panics only at a fault in gamelang.

mod caches;
mod data;
mod programs;

use std::sync::LazyLock;

pub use caches::cache;
pub use data::{board, graph, pack};
pub use programs::{checker, parser, twins};

use crate::api::surroundings::limits;
use crate::base::{Limits, Sources, decode};
use crate::engine::Checked;
use crate::report::{Style, diagnostic};

const MAX_MEMORY: Option<u64> = Some(1 << 30);
static LIMITS: LazyLock<Limits> = LazyLock::new(|| limits(MAX_MEMORY, None));

fn with_text(bytes: &[u8], work: impl FnOnce(&str)) {
    if let Ok(text) = decode(bytes, "input") {
        stacker::maybe_grow(16 << 20, 32 << 20, || work(&text));
    }
}

/// Showing a problem cuts the source at its places, which can go wrong too.
fn show<T>(result: &Checked<T>, sources: &Sources) {
    for problem in result.as_ref().err().into_iter().flatten() {
        assert!(!diagnostic::render(problem, sources, Style::default()).is_empty());
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    /// Each input that once showed a fault is kept in `tests/found`. It, and every example, goes through every target.
    #[test]
    fn no_kept_input_shows_a_fault() {
        let folders = ["tests/found", "examples"].map(|folder| Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
        let files: Vec<_> =
            folders.iter().flat_map(|folder| folder.read_dir().unwrap()).map(|entry| entry.unwrap().path()).collect();
        assert!(files.len() > 30);
        for file in files {
            println!("{}", file.display());
            let bytes = std::fs::read(file).unwrap();
            [super::parser, super::checker, super::board, super::pack, super::graph, super::cache, super::twins]
                .iter()
                .for_each(|target| target(&bytes));
        }
    }
}
