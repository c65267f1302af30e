//! Keeps records from run to run, in a folder that the host provides.
//!
//! Every record is a fact that holds under its key, and a key may have many. So any of them can be lost, and those of
//! several processes can be mixed, with no lock and no wrong answer.

mod digest;
mod encoding;
mod file;
mod index;

use std::io::{self, ErrorKind};
use std::sync::{Mutex, MutexGuard, PoisonError};

use hashbrown::HashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;

use super::{Fallible, Problem, with_grown_stack};
pub use digest::{Digest, DigestBuilder};
use encoding::{decode, encode};
#[cfg(any(fuzzing, test))]
pub use file::name_for_contents;
use file::{CACHE_FORMAT, FileName, format_of};
use index::{CacheIndex, ListedFile};

/// A smaller record shares its file with others of its topic.
const OWN_FILE_BYTES: usize = 32 << 10;
const MAX_WAITING_BYTES: usize = 1 << 20;
/// So many bytes of small records are kept for the next try if they cannot be written.
const MAX_UNWRITTEN_BYTES: usize = 16 << 20;
/// No record is larger, so a larger file is not read.
const MAX_RECORD_BYTES: usize = 1 << 28;
/// Further files that cannot be used are passed over in silence.
const MAX_REPORTED_FILES: usize = 5;

/// Where a cache has its files.
pub trait CacheFolder: Send + Sync {
    /// The folder's name, for messages.
    fn title(&self) -> String;
    /// The name and the size of each file.
    fn list(&self) -> io::Result<Vec<(String, u64)>>;
    fn read(&self, name: &str) -> io::Result<Vec<u8>>;
    /// No reader may see the file before it is whole.
    fn write(&self, name: &str, contents: &[u8]) -> io::Result<()>;
    fn remove(&self, name: &str);
}

/// The topic stands for all that the records depend on and for their kind, and the item for one case of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CacheKey {
    pub topic: Digest,
    pub item: Digest,
}

impl CacheKey {
    /// The key for one kind of record about the same thing.
    pub fn of_kind(self, kind: &str) -> Self {
        Self { topic: self.topic.topic(kind), ..self }
    }
}

/// The files from which something was read, or to which it was written, so that a fresh copy can replace them.
#[derive(Default)]
pub struct Holdings {
    files: Vec<FileName>,
    bytes: u64,
}

impl Holdings {
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn append(&mut self, other: Holdings) {
        self.files.extend(other.files);
        self.bytes += other.bytes;
    }
}

/// Small records, each after its item.
type Bundle = Vec<(Digest, ByteBuf)>;

pub type TellUser = Box<dyn Fn(String) + Send + Sync>;

pub struct Cache {
    folder: Box<dyn CacheFolder>,
    tell: TellUser,
    index: Mutex<CacheIndex>,
    waiting: Mutex<WaitingRecords>,
    troubles: Mutex<Troubles>,
}

#[derive(Default)]
struct WaitingRecords {
    by_topic: HashMap<Digest, Bundle>,
    /// The size of those that have come since the last flush.
    bytes: usize,
    /// Some could not be written, and have been given up.
    has_lost_some: bool,
}

#[derive(Default)]
struct Troubles {
    unusable_files: usize,
    has_failed_to_write: bool,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Cache {
    /// Refuses a folder that a newer version has written to. Later troubles never stop a run, and go to `tell`.
    pub fn open(folder: Box<dyn CacheFolder>, tell: TellUser) -> Fallible<Self> {
        let listing = folder.list().map_err(|error| {
            Problem::mistake(format!("cannot use `{}` as a cache: {}", folder.title(), error.kind()))
                .help("name a folder that you can read and write; a new one is made for you")
        })?;
        if let Some(format) = listing.iter().filter_map(|(name, _)| format_of(name)).find(|&own| own > CACHE_FORMAT) {
            return Err(Problem::mistake(format!(
                "the cache `{}` has format {format}, and this gamelang reads only format {CACHE_FORMAT}",
                folder.title()
            ))
            .help("it is left as it was: install a newer gamelang, or name another folder"));
        }
        let (mut index, waiting, troubles): (CacheIndex, _, _) = Default::default();
        index.list(&listing);
        Ok(Self { folder, tell, index: Mutex::new(index), waiting, troubles })
    }

    /// Looks for the files that have been written since the last time, by this process too.
    pub fn refresh(&self) {
        self.folder.list().iter().for_each(|listing| locked(&self.index).list(listing));
    }

    /// This is a quick way to rule out every key of a topic.
    pub fn has_topic(&self, topic: Digest) -> bool {
        locked(&self.index).has_topic(topic)
    }

    /// The size of all records under a key.
    pub fn bytes_under(&self, key: CacheKey) -> u64 {
        let (small, files) = self.look_up(key);
        small.iter().map(|record| record.len() as u64).chain(files.iter().map(|file| file.bytes)).sum()
    }

    pub fn largest_file_under(&self, key: CacheKey) -> u64 {
        self.look_up(key).1.iter().map(|file| file.bytes).max().unwrap_or(0)
    }

    /// Visits the records under a key, in no order.
    pub fn read<T: DeserializeOwned>(
        &self,
        key: CacheKey,
        mut visit: impl FnMut(T) -> Fallible<()>,
    ) -> Fallible<Holdings> {
        let ((small, files), mut holdings) = (self.look_up(key), Holdings::default());
        small.iter().filter_map(|record| decode(record)).try_for_each(&mut visit)?;
        for file in files {
            if let Some(record) = self.read_file(file) {
                visit(record)?;
                holdings.append(Holdings { files: vec![file.name], bytes: file.bytes });
            }
        }
        Ok(holdings)
    }

    pub fn read_all<T: DeserializeOwned>(&self, key: CacheKey) -> (Vec<T>, Holdings) {
        let mut records = Vec::new();
        let holdings = self.read(key, |record| {
            records.push(record);
            Ok(())
        });
        (records, holdings.unwrap_or_default())
    }

    fn look_up(&self, key: CacheKey) -> (Vec<ByteBuf>, Vec<ListedFile>) {
        let unread = locked(&self.index).take_unread_bundles(key.topic);
        let bundles: Vec<Bundle> = unread.into_iter().filter_map(|file| self.read_file(file)).collect();
        let mut index = locked(&self.index);
        bundles.into_iter().flatten().for_each(|(item, record)| index.add_small(CacheKey { item, ..key }, record));
        index.under(key)
    }

    fn read_file<T: DeserializeOwned>(&self, file: ListedFile) -> Option<T> {
        let name = file.name.to_string();
        let contents = if file.bytes <= MAX_RECORD_BYTES as u64 { self.folder.read(&name) } else { Ok(Vec::new()) };
        let trouble = match contents {
            Ok(contents) if file.name.vouches_for(&contents) => match decode(&contents) {
                None => "holds something unknown".to_owned(),
                record => return record,
            },
            Ok(_) => {
                self.folder.remove(&name);
                "is damaged, and has been removed".to_owned()
            }
            // Another process has put a fresh copy in its place.
            Err(error) if error.kind() == ErrorKind::NotFound => return None,
            Err(error) => format!("cannot be read ({})", error.kind()),
        };
        let mut troubles = locked(&self.troubles);
        troubles.unusable_files += 1;
        if troubles.unusable_files <= MAX_REPORTED_FILES {
            let folder = self.folder.title();
            (self.tell)(format!("a file of the cache `{folder}` {trouble}, so its work will be done again: {name}"));
        }
        None
    }

    /// Adds a record. It gives `None` if that has no stored form, or could not be written.
    pub fn write(&self, key: CacheKey, record: &impl Serialize) -> Option<Holdings> {
        self.write_within(key, record, MAX_RECORD_BYTES)
    }

    pub fn write_within(&self, key: CacheKey, record: &impl Serialize, most_bytes: usize) -> Option<Holdings> {
        let mut contents = Vec::new();
        with_grown_stack(|| encode(record, &mut contents, most_bytes.min(MAX_RECORD_BYTES)))?;
        let bytes = contents.len();
        if bytes >= OWN_FILE_BYTES {
            let name = self.write_file(key.topic, Some(key.item), &contents)?;
            return Some(Holdings { files: vec![name], bytes: bytes as u64 });
        }
        let mut waiting = locked(&self.waiting);
        waiting.by_topic.entry(key.topic).or_default().push((key.item, contents.into()));
        waiting.bytes += bytes + size_of::<(Digest, ByteBuf)>();
        if waiting.bytes > MAX_WAITING_BYTES {
            drop(waiting);
            self.flush();
        }
        Some(Holdings::default())
    }

    /// Writes the small records that are waiting. It gives `None` unless all so far are safely written.
    pub fn flush(&self) -> Option<()> {
        // The lock is held throughout, so that the last flush of a process waits for one on another thread.
        let WaitingRecords { by_topic, bytes, has_lost_some } = &mut *locked(&self.waiting);
        let mut unwritten = 0;
        by_topic.retain(|&topic, bundle| {
            let mut contents = Vec::new();
            if encode(bundle, &mut contents, MAX_RECORD_BYTES)
                .and_then(|()| self.write_file(topic, None, &contents))
                .is_some()
            {
                return false;
            }
            unwritten += contents.len();
            *has_lost_some |= unwritten > MAX_UNWRITTEN_BYTES;
            unwritten <= MAX_UNWRITTEN_BYTES
        });
        *bytes = 0;
        (by_topic.is_empty() && !*has_lost_some).then_some(())
    }

    #[cfg(feature = "cli")]
    pub fn has_failed_to_write(&self) -> bool {
        locked(&self.troubles).has_failed_to_write
    }

    fn write_file(&self, topic: Digest, item: Option<Digest>, contents: &[u8]) -> Option<FileName> {
        let name = FileName::of(topic, item, contents);
        let written = self.folder.write(&name.to_string(), contents);
        if let Err(error) = &written
            && !std::mem::replace(&mut locked(&self.troubles).has_failed_to_write, true)
        {
            let (folder, reason) = (self.folder.title(), error.kind());
            (self.tell)(format!("cannot save to the cache `{folder}` ({reason}); the run goes on, and will try again"));
        }
        written.ok().map(|()| name)
    }

    /// Writes a record that says all that `holdings` do. They stay as they are if it cannot be written.
    pub fn write_in_place_of(&self, holdings: &mut Holdings, key: CacheKey, record: &impl Serialize) {
        if let Some(written) = self.write(key, record) {
            self.remove_superseded(std::mem::replace(holdings, written), holdings);
        }
    }

    /// Removes the files of `old`, once all that `new` has in their place is safely written.
    pub fn remove_superseded(&self, old: Holdings, new: &Holdings) {
        if !old.files.is_empty() && self.flush().is_some() {
            let outdated = old.files.iter().filter(|name| !new.files.contains(name));
            outdated.for_each(|name| self.folder.remove(&name.to_string()));
        }
    }
}
