//! The threads that a run may use. They start when they are first needed.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::{Platform, ThreadPool};

#[derive(Clone)]
pub struct Threads {
    platform: Arc<dyn Platform>,
    most: Option<NonZero<usize>>,
    /// These are all threads but the calling one. There is no pool if the platform gives no others.
    helpers: Arc<OnceLock<Option<Box<dyn ThreadPool>>>>,
    /// How many of the helpers are on a job of unknown length.
    lent: Arc<AtomicUsize>,
}

impl Threads {
    /// Allows a thread for each core, but no more than `most`.
    pub fn new(platform: Arc<dyn Platform>, most: Option<NonZero<usize>>) -> Self {
        Self { platform, most, helpers: Arc::default(), lent: Arc::default() }
    }

    fn helpers(&self) -> Option<&dyn ThreadPool> {
        self.helpers.get_or_init(|| self.platform.start_helpers(self.most.map(NonZero::get))).as_deref()
    }

    pub fn has_helpers(&self) -> bool {
        self.helpers().is_some()
    }

    /// Gives each helper a job, and does not wait for it.
    pub fn lend<J: FnOnce() + Send + 'static>(&self, mut job: impl FnMut() -> J) {
        let Some(pool) = self.helpers() else { return };
        for _ in 0..pool.size() {
            let (job, lent) = (job(), self.lent.clone());
            lent.fetch_add(1, Relaxed);
            pool.spawn(Box::new(move || {
                job();
                lent.fetch_sub(1, Relaxed);
            }));
        }
    }

    /// Does every job. The calling thread works too, so a helper that is slow to wake holds nothing up.
    pub fn share<J>(&self, jobs: impl ExactSizeIterator<Item = J> + Send, work: impl Fn(J) + Sync) {
        let count = jobs.len();
        let Some(pool) = (count > 1 && self.lent.load(Relaxed) == 0).then(|| self.helpers()).flatten() else {
            return jobs.for_each(work);
        };
        let jobs = Mutex::new(jobs);
        let next = || jobs.lock().unwrap_or_else(PoisonError::into_inner).next();
        pool.run_together(pool.size().min(count - 1), &|| std::iter::from_fn(next).for_each(&work));
    }
}
