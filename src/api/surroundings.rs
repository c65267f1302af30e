//! What the library gives a run from outside: the operating system with the feature `host`, and only a clock without it.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use hashbrown::HashMap;

#[cfg(not(feature = "host"))]
use super::bare_platform::BarePlatform as DefaultPlatform;
#[cfg(not(feature = "host"))]
pub use crate::base::with_parser_stack as on_parser_stack;
use crate::base::{Fallible, Limits, Problem, Source};
use crate::engine::Files;
#[cfg(feature = "host")]
pub use crate::host::{SystemPlatform as DefaultPlatform, on_parser_stack};

pub fn limits(max_memory: Option<u64>, timeout: Option<Duration>) -> Limits {
    Limits::new(Arc::new(DefaultPlatform::default()), max_memory, timeout)
}

/// Limits for short work outside any run. They refuse what memory cannot hold, and cost nothing to make.
pub fn unwatched_limits() -> Limits {
    static LIMITS: LazyLock<Limits> = LazyLock::new(|| Limits::default().for_helpers());
    LIMITS.clone()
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

/// Texts that stand in for files, in front of the files that there are. A clone shares them.
#[derive(Clone)]
pub struct GivenFiles(Rc<RefCell<Layers>>);

struct Layers {
    texts: HashMap<PathBuf, Arc<str>>,
    behind: Option<Box<dyn Files>>,
}

impl GivenFiles {
    pub fn over(behind: Option<Box<dyn Files>>) -> Self {
        Self(Rc::new(RefCell::new(Layers { texts: HashMap::new(), behind })))
    }

    pub fn set(&self, path: &str, text: &str) {
        self.0.borrow_mut().texts.insert(path.into(), Source::inline(path, text).text);
    }

    /// Asks the files behind about a path that has no text here.
    fn ask_behind<T>(&self, path: &Path, ask: impl FnOnce(&dyn Files) -> T) -> Option<T> {
        let layers = self.0.borrow();
        layers.behind.as_deref().filter(|_| !layers.texts.contains_key(path)).map(ask)
    }
}

impl Files for GivenFiles {
    fn read(&mut self, path: &Path) -> Fallible<String> {
        let Layers { texts, behind } = &mut *self.0.borrow_mut();
        match (texts.get(path), behind) {
            (Some(text), _) => Ok(text.to_string()),
            (None, Some(files)) => files.read(path),
            (None, None) => {
                let problem = Problem::mistake(format!("there is no file `{}` here", path.display()));
                Err(problem.help("put its text into the program, or give it as the input and write `read(\"-\")`"))
            }
        }
    }

    fn identify(&self, path: &Path) -> PathBuf {
        self.ask_behind(path, |files| files.identify(path)).unwrap_or_else(|| path.to_owned())
    }

    fn is_stream(&self, path: &Path) -> bool {
        self.ask_behind(path, |files| files.is_stream(path)).unwrap_or(false)
    }
}
