//! The target whose input is damage to the sample cache.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use itertools::Itertools;

use super::MAX_MEMORY;
use crate::Runner;
use crate::api::surroundings::limits;
use crate::base::{Cache, CacheFolder, name_for_contents};

/// Reading the records takes a few milliseconds. The rest of a run would only work out again what was refused. A test
/// must reach its record on a busy machine too.
const PATIENCE: Duration = Duration::from_millis(if cfg!(test) { 5000 } else { 40 });
const MAX_EDITS: usize = 8;

type Files = BTreeMap<String, Vec<u8>>;

/// A folder that takes no changes, and notes what is read from it.
struct WatchedFolder {
    files: Files,
    read: Arc<Mutex<Files>>,
}

impl CacheFolder for WatchedFolder {
    fn title(&self) -> String {
        "sample".to_owned()
    }

    fn list(&self) -> io::Result<Vec<(String, u64)>> {
        Ok(self.files.iter().map(|(name, contents)| (name.clone(), contents.len() as u64)).collect())
    }

    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        let contents = self.files.get(name).ok_or(ErrorKind::NotFound)?;
        self.read.lock().unwrap().insert(name.to_owned(), contents.clone());
        Ok(contents.clone())
    }

    fn write(&self, _: &str, _: &[u8]) -> io::Result<()> {
        Ok(())
    }

    fn remove(&self, _: &str) {}
}

/// A program of the sample, with the files that it reads and what it then prints.
struct Sample {
    program: String,
    files: Files,
    printed: String,
}

/// Gives what the program prints, unless it fails, and the files that it has read.
fn run(program: &str, files: Files, timeout: Option<Duration>) -> (Option<String>, Files) {
    let (limits, read) = (limits(MAX_MEMORY, timeout), Arc::new(Mutex::new(Files::new())));
    let cache = Cache::open(Box::new(WatchedFolder { files, read: read.clone() }), Box::new(drop));
    let printed = cache.ok().and_then(|cache| {
        limits.set_cache(cache, Duration::ZERO);
        Runner::new().threads(1).run_within(limits, program, |session| session.save()).0.ok()
    });
    (printed, std::mem::take(&mut read.lock().unwrap()))
}

static SAMPLES: LazyLock<Vec<Sample>> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/caches/1");
    let paths_in = |folder: &Path| folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).sorted();
    let file = |path: PathBuf| (path.file_name().unwrap().display().to_string(), std::fs::read(path).unwrap());
    let all_files: Files = paths_in(&folder.join("files")).map(file).collect();
    let sample = |path: PathBuf| {
        let program = std::fs::read_to_string(path).unwrap();
        let (printed, files) = run(&program, all_files.clone(), None);
        Sample { program, files, printed: printed.unwrap() }
    };
    paths_in(&folder).filter(|path| path.is_file()).map(sample).collect()
});

/// Each edit has two bytes for its place, one for its kind and one for a value.
fn damage(contents: &mut Vec<u8>, edits: &[u8]) {
    for &[high, low, kind, value] in edits.as_chunks().0.iter().take(MAX_EDITS) {
        let Some(offset) = usize::from(u16::from_be_bytes([high, low])).checked_rem(contents.len()) else { return };
        let place = if kind < 128 { offset } else { contents.len() - 1 - offset };
        match kind % 16 {
            0 => contents.truncate(place),
            1 => contents.insert(place, value),
            2 => _ = contents.remove(place),
            3..10 => contents[place] ^= 1 << (value % 8),
            _ => contents[place] = value,
        }
    }
}

/// The first three bytes choose a program, one of its files, and whether the checksum is made to fit the damage. If it
/// is not, the answer must be right. If it is, the record may say something false, and a crash shows a check that is missing.
pub fn cache(bytes: &[u8]) {
    let [program, file, keeps_checksum, edits @ ..] = bytes else { return };
    let sample = &SAMPLES[usize::from(*program) % SAMPLES.len()];
    let mut files = sample.files.clone();
    let name = files.keys().cycle().nth(usize::from(*file)).expect("each sample has a file").clone();
    let mut contents = files.remove(&name).unwrap();
    damage(&mut contents, edits);
    let is_accident = keeps_checksum % 8 == 0;
    if is_accident {
        let mut stray_name = name.clone().into_bytes();
        damage(&mut stray_name, edits);
        files.extend([String::from_utf8_lossy(&stray_name).into_owned(), name].map(|name| (name, contents.clone())));
    } else {
        files.insert(name_for_contents(&name, &contents).unwrap(), contents);
    }
    let (printed, _) = run(&sample.program, files, Some(PATIENCE));
    assert!(!is_accident || printed.is_none_or(|printed| printed == sample.printed), "a damaged file was believed");
}
