//! The platform of a build without the feature `host`: one thread and a clock. Memory is measured only on wasm32.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use web_time::Instant;

use crate::base::{MemoryUse, Platform, RepeatedTask, ThreadPool};

/// Reading the clock at every poll would slow the interpreter down.
const POLLS_PER_READING: u32 = 16;

pub struct BarePlatform {
    start: Instant,
    polls: AtomicU32,
    scheduled: Mutex<Vec<ScheduledTask>>,
}

struct ScheduledTask {
    task: RepeatedTask,
    interval: Duration,
    due: Duration,
}

impl Default for BarePlatform {
    fn default() -> Self {
        Self { start: Instant::now(), polls: AtomicU32::new(0), scheduled: Mutex::default() }
    }
}

impl Platform for BarePlatform {
    fn now(&self) -> Duration {
        self.start.elapsed()
    }

    fn memory_in_use(&self) -> MemoryUse {
        #[cfg(target_arch = "wasm32")]
        let bytes = std::arch::wasm32::memory_size::<0>().saturating_mul(64 << 10);
        #[cfg(not(target_arch = "wasm32"))]
        let bytes = 0;
        MemoryUse { resident: bytes, mapped: bytes }
    }

    /// A run takes three quarters of this, which is just under the largest allocation that 32 bits allow.
    fn available_memory(&self) -> u64 {
        if cfg!(target_pointer_width = "32") { 2700 << 20 } else { 4 << 30 }
    }

    fn address_space(&self) -> Option<u64> {
        None
    }

    fn repeat(&self, interval: Duration, task: RepeatedTask) {
        let due = self.now() + interval;
        self.scheduled.lock().unwrap_or_else(PoisonError::into_inner).push(ScheduledTask { task, interval, due });
    }

    fn start_helpers(&self, _: Option<usize>) -> Option<Box<dyn ThreadPool>> {
        None
    }

    fn on_poll(&self) {
        let polls = (self.polls.load(Relaxed) + 1) % POLLS_PER_READING;
        self.polls.store(polls, Relaxed);
        if polls != 0 {
            return;
        }
        let (now, mut scheduled) = (self.now(), self.scheduled.lock().unwrap_or_else(PoisonError::into_inner));
        scheduled.retain_mut(|ScheduledTask { task, interval, due }| {
            if now < *due {
                return true;
            }
            *due = now + *interval;
            task()
        });
    }
}
