//! The clock, the memory and the threads that a run is given from outside.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

/// A task that is run again and again, until it returns false.
pub type RepeatedTask = Box<dyn FnMut() -> bool + Send>;

/// All that the core needs from an operating system, apart from files.
pub trait Platform: Send + Sync {
    /// The time since some fixed moment.
    fn now(&self) -> Duration;
    fn memory_in_use(&self) -> MemoryUse;
    /// The bytes that the machine could give to this process.
    fn available_memory(&self) -> u64;
    /// The cap of `ulimit -v`, which counts untouched pages too.
    fn address_space(&self) -> Option<u64>;
    /// Runs `task` about once in every `interval`, while the work goes on.
    fn repeat(&self, interval: Duration, task: RepeatedTask);
    /// Starts the threads that help the calling one, so that there are at most `most` in all.
    fn start_helpers(&self, most: Option<usize>) -> Option<Box<dyn ThreadPool>>;
    /// A build without the feature `host` calls this at every poll, since no other thread can run the repeated task.
    fn on_poll(&self) {}
}

/// The bytes that the process holds.
#[derive(Clone, Copy, Default)]
pub struct MemoryUse {
    pub resident: usize,
    pub mapped: usize,
}

pub trait ThreadPool: Send + Sync {
    fn size(&self) -> usize;
    /// Starts a job, and does not wait for it.
    fn spawn(&self, job: Box<dyn FnOnce() + Send>);
    /// Runs `work` on the calling thread and on `helpers` others, and waits for all of them.
    fn run_together(&self, helpers: usize, work: &(dyn Fn() + Sync));
}

/// A platform with one thread, which can measure neither time nor memory. It estimates the time from the number of
/// polls, so that work with a deadline still ends.
#[derive(Default)]
#[cfg_attr(feature = "host", allow(dead_code))]
pub struct BarePlatform {
    polls: AtomicU64,
    /// The task is due when the number of polls reaches this.
    next_turn: AtomicU64,
    task: Mutex<Option<(Duration, RepeatedTask)>>,
}

/// The interpreter polls about once in this many nanoseconds.
#[cfg_attr(feature = "host", allow(dead_code))]
const NANOS_PER_POLL: u64 = 100;

impl Platform for BarePlatform {
    fn now(&self) -> Duration {
        Duration::from_nanos(self.polls.load(Relaxed) * NANOS_PER_POLL)
    }

    fn memory_in_use(&self) -> MemoryUse {
        MemoryUse::default()
    }

    /// This is all that a 32-bit target can address.
    fn available_memory(&self) -> u64 {
        4 << 30
    }

    fn address_space(&self) -> Option<u64> {
        None
    }

    fn repeat(&self, interval: Duration, task: RepeatedTask) {
        *self.task.lock().unwrap_or_else(PoisonError::into_inner) = Some((interval, task));
    }

    fn start_helpers(&self, _: Option<usize>) -> Option<Box<dyn ThreadPool>> {
        None
    }

    fn on_poll(&self) {
        let polls = self.polls.load(Relaxed) + 1;
        self.polls.store(polls, Relaxed);
        if polls >= self.next_turn.load(Relaxed) {
            let mut task = self.task.lock().unwrap_or_else(PoisonError::into_inner);
            task.take_if(|(interval, task)| {
                self.next_turn.store(polls + interval.as_nanos() as u64 / NANOS_PER_POLL, Relaxed);
                !task()
            });
        }
    }
}
