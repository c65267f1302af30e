//! The threads that a run may use. They start when they are first needed.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

#[derive(Clone)]
pub struct Threads {
    wanted: Option<NonZero<usize>>,
    /// All but the calling thread; `None` if there are no others, or the system refuses them.
    helpers: Arc<OnceLock<Option<ThreadPool>>>,
    /// How many of them are on a job of unknown length.
    lent: Arc<AtomicUsize>,
}

impl Threads {
    /// One for each core, but no more than `wanted`.
    pub fn new(wanted: Option<NonZero<usize>>) -> Self {
        Self { wanted, helpers: Arc::default(), lent: Arc::default() }
    }

    fn helpers(&self) -> Option<&ThreadPool> {
        let start = || {
            let cores = std::thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN);
            // Tests ask for more threads than a small machine has.
            let count = self.wanted.map_or(cores, |wanted| if cfg!(test) { wanted } else { wanted.min(cores) });
            let helpers = NonZero::new(count.get() - 1)?;
            ThreadPoolBuilder::new().num_threads(helpers.get()).stack_size(2 << 20).build().ok()
        };
        self.helpers.get_or_init(start).as_ref()
    }

    pub fn has_helpers(&self) -> bool {
        self.helpers().is_some()
    }

    /// Gives each helper a job, and does not wait for it.
    pub fn lend<J: FnOnce() + Send + 'static>(&self, mut job: impl FnMut() -> J) {
        let Some(pool) = self.helpers() else { return };
        for _ in 0..pool.current_num_threads() {
            let (job, lent) = (job(), self.lent.clone());
            lent.fetch_add(1, Relaxed);
            pool.spawn(move || {
                job();
                lent.fetch_sub(1, Relaxed);
            });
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
        let drain = || std::iter::from_fn(next).for_each(&work);
        pool.in_place_scope(|scope| {
            (0..pool.current_num_threads().min(count - 1)).for_each(|_| scope.spawn(|_| drain()));
            drain();
        });
    }
}
