//! The files of a cache, as `docs/long-runs.md` describes them. A file never changes once it has its name.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;

use super::Digest;

pub const CACHE_FORMAT: u32 = 1;
const EXTENSION: &str = "gamelang";
/// This stands for the item in the name of a file that holds the small records of any items.
const BUNDLE: &str = "bundle";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct FileName {
    pub topic: Digest,
    /// A bundle has none.
    pub item: Option<Digest>,
    checksum: Digest,
}

/// The version of the format, if this is the name of a cache's file.
pub(super) fn format_of(name: &str) -> Option<u32> {
    Digest::parse(name.split_once('-')?.0)?;
    name.rsplit_once('.')?.1.strip_prefix(EXTENSION)?.parse().ok()
}

impl FileName {
    /// The checksum covers the rest of the name, so that a file cannot pass for another.
    pub fn of(topic: Digest, item: Option<Digest>, contents: &[u8]) -> Self {
        Self { topic, item, checksum: Digest::of_bytes(&[&topic.0, &item.unwrap_or_default().0, contents]) }
    }

    pub fn parse(name: &str) -> Option<Self> {
        let (topic, item, checksum) = name.split_once('.')?.0.split('-').collect_tuple()?;
        let item = if item == BUNDLE { None } else { Some(Digest::parse(item)?) };
        Some(Self { topic: Digest::parse(topic)?, item, checksum: Digest::parse(checksum)? })
            .filter(|parsed| parsed.to_string() == name)
    }

    pub fn vouches_for(&self, contents: &[u8]) -> bool {
        *self == Self::of(self.topic, self.item, contents)
    }
}

impl Display for FileName {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let item = self.item.map_or(BUNDLE.to_owned(), |item| item.to_string());
        write!(f, "{}-{item}-{}.{EXTENSION}{CACHE_FORMAT}", self.topic, self.checksum)
    }
}

/// The name that a file would have with other contents, so that a fuzzer can get past the checksum.
#[cfg(any(fuzzing, test))]
pub fn name_for_contents(name: &str, contents: &[u8]) -> Option<String> {
    FileName::parse(name).map(|old| FileName::of(old.topic, old.item, contents).to_string())
}
