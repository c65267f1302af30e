//! The clock, the memory and the threads that a run is given from outside.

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
