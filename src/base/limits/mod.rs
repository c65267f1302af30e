//! Memory, time, depth, interruption and progress, in one handle that every long loop polls.
//!
//! A watching thread measures the clock and the process, and raises one flag. So a poll is a single load, which
//! generated code can afford too.

mod memory;

use std::io;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};
use std::time::{Duration, Instant};

use crate::base::{Cause, Fallible, Problem};
use memory::MemoryLimit;
pub use memory::{is_refusal_expected, show_bytes};

pub const MAX_CALL_DEPTH: usize = 1_500_000;

const WATCH_INTERVAL: Duration = Duration::from_millis(5);
/// How long work that cannot poll, such as a large sort or waiting for input, may outlast a stop.
pub const GRACE: Duration = Duration::from_millis(300);
/// The same while finished results are still to be saved.
const GRACE_FOR_SAVING: Duration = Duration::from_secs(30);

const RUNNING: u8 = 0;
/// These two stop one trial or one attempt, and are then lowered again.
const TRIAL_OVER: u8 = 1;
const ATTEMPT_OVER: u8 = 2;
const INTERRUPTED: u8 = 3;
const OUT_OF_TIME: u8 = 4;
const OUT_OF_MEMORY: u8 = 5;
/// `Shared::own_reason` says why.
const STOPPED: u8 = 6;

/// A trial is given up when the watcher has seen it so many times in a row.
const MAX_TRIAL_LOOKS: u32 = 40;
const GIVEN_UP: u64 = u64::MAX;

#[derive(Clone)]
pub struct Limits(Arc<Shared>);

struct Shared {
    stop: AtomicU8,
    /// The work has seen the flag, or is waiting for the user.
    is_heeded: AtomicBool,
    /// Counts the starts and ends of trials, so it is odd during one. The lock is held while one is being given up.
    trial: AtomicU64,
    giving_up: Mutex<()>,
    own_reason: Mutex<Option<Problem>>,
    attempts: Mutex<Attempts>,
    has_unsaved_results: AtomicBool,
    last_resort: OnceLock<Box<dyn Fn(Problem) + Send + Sync>>,
    memory: MemoryLimit,
    timeout: Option<Duration>,
    started: Mutex<Instant>,
    done: AtomicU64,
    total: AtomicU64,
    positions: AtomicU64,
}

/// The calls of `Limits::attempt` that are under way.
#[derive(Default)]
struct Attempts {
    /// The earliest of their deadlines.
    deadline: Option<Instant>,
    /// Memory has run out, which ends them all.
    lacks_memory: bool,
}

impl Attempts {
    fn are_over(&self) -> bool {
        self.deadline.is_some_and(|deadline| self.lacks_memory || Instant::now() >= deadline)
    }
}

/// How far the work has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub done: u64,
    /// Zero where it is not known.
    pub total: u64,
    pub positions: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self::new(None, None)
    }
}

impl Limits {
    /// Without `max_memory`, three quarters of what the machine or the process's cgroup has.
    pub fn new(max_memory: Option<u64>, timeout: Option<Duration>) -> Self {
        let shared = Arc::new(Shared::new(max_memory, timeout));
        let watched = Arc::downgrade(&shared);
        // Without a watcher, `reserve` still guards every large allocation.
        let _ = std::thread::Builder::new().stack_size(256 << 10).spawn(move || watch(&watched));
        Self(shared)
    }

    /// The same memory, and a flag of its own, which only `interrupt` raises.
    pub fn for_helpers(&self) -> Self {
        Self(Arc::new(Shared::new(Some(self.0.memory.cap()), None)))
    }

    #[inline]
    pub fn poll(&self) -> Fallible<()> {
        if self.0.stop.load(Relaxed) == RUNNING { Ok(()) } else { Err(self.reason()) }
    }

    /// Non-zero once the work must stop.
    pub fn flag(&self) -> &AtomicU8 {
        &self.0.stop
    }

    pub fn interrupt(&self) {
        self.0.stop.store(INTERRUPTED, Relaxed);
    }

    /// Stops the work at its next poll, from a place that cannot fail.
    pub fn stop_with(&self, reason: Problem) {
        *self.0.own_reason.lock().unwrap_or_else(PoisonError::into_inner) = Some(reason);
        self.0.raise(STOPPED);
    }

    /// Runs the user's code on something that no one has asked about, where it may never end. After a fifth of a second
    /// the flag is raised for `work` alone, and this gives `None`. Trials do not nest.
    #[inline]
    pub fn speculate<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let during = self.0.trial.load(Relaxed) + 1;
        self.0.trial.store(during, Relaxed);
        let result = work();
        if self.0.trial.swap(during + 1, Relaxed) != GIVEN_UP {
            return Some(result);
        }
        let _flag_is_raised = self.0.giving_up.lock();
        let _ = self.0.stop.compare_exchange(TRIAL_OVER, RUNNING, Relaxed, Relaxed);
        None
    }

    /// Runs work that is worth only so much time, and gives `None` if that runs out first. If memory does, that is the error of
    /// this work alone. Attempts may nest. They cost more to start than a trial does, and so are for larger pieces of work.
    pub fn attempt<T>(&self, patience: Duration, work: impl FnOnce() -> Fallible<T>) -> Fallible<Option<T>> {
        let outer = self.0.attempts().deadline;
        self.0.attempts().deadline = outer.into_iter().chain(Instant::now().checked_add(patience)).min();
        let result = work();
        let mut attempts = self.0.attempts();
        attempts.deadline = outer;
        let lacked_memory = attempts.lacks_memory;
        attempts.lacks_memory &= outer.is_some();
        let was_given_up =
            !attempts.are_over() && self.0.stop.compare_exchange(ATTEMPT_OVER, RUNNING, Relaxed, Relaxed).is_ok();
        match result {
            _ if was_given_up && lacked_memory => Err(self.out_of_memory("")),
            _ if was_given_up => Ok(None),
            result => result.map(Some),
        }
    }

    /// While there are results to save, the process is not ended in a hurry.
    pub fn set_unsaved_results(&self, any: bool) {
        self.0.has_unsaved_results.store(any, Relaxed);
    }

    /// How long the work may outlast a stop.
    pub fn grace(&self) -> Duration {
        if self.0.has_unsaved_results.load(Relaxed) { GRACE_FOR_SAVING } else { GRACE }
    }

    /// The watcher calls `end` if time or memory has run out, and the work has not polled within the grace.
    pub fn set_last_resort(&self, end: impl Fn(Problem) + Send + Sync + 'static) {
        self.0.last_resort.get_or_init(|| Box::new(end));
    }

    /// Holds the last resort back until `restart`.
    pub fn stand_by(&self) {
        self.0.is_heeded.store(true, Relaxed);
    }

    /// Starts the clock again and lowers the flag, for the next entry of a REPL.
    pub fn restart(&self) {
        *self.0.started.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now();
        self.0.stop.store(RUNNING, Relaxed);
        self.0.is_heeded.store(false, Relaxed);
        self.set_progress(0, 0);
    }

    pub fn elapsed(&self) -> Duration {
        self.0.elapsed()
    }

    /// What is left of `--timeout`, if one was given.
    pub fn time_left(&self) -> Option<Duration> {
        self.0.timeout.map(|timeout| timeout.saturating_sub(self.elapsed()))
    }

    /// These limits, for writing a result. What the work writes once it has seen a stop is its last word on that stop, and is
    /// let through.
    pub fn for_writing(&self) -> Self {
        let is_last_word = self.0.stop.load(Relaxed) >= INTERRUPTED && self.0.is_heeded.load(Relaxed);
        if is_last_word { self.for_helpers() } else { self.clone() }
    }

    /// A writer that fails once the work must stop, since one value may print for ever.
    pub fn guard<W: io::Write>(&self, writer: W) -> Guarded<W> {
        Guarded { writer, limits: self.for_writing() }
    }

    pub fn set_progress(&self, done: u64, total: u64) {
        self.0.done.store(done, Relaxed);
        self.0.total.store(total, Relaxed);
    }

    /// What is done and the total, for generated code to write.
    pub fn progress_counters(&self) -> [&AtomicU64; 2] {
        [&self.0.done, &self.0.total]
    }

    pub fn set_positions(&self, positions: u64) {
        self.0.positions.store(positions, Relaxed);
    }

    pub fn progress(&self) -> Progress {
        let shared = &self.0;
        Progress {
            done: shared.done.load(Relaxed),
            total: shared.total.load(Relaxed),
            positions: shared.positions.load(Relaxed),
        }
    }

    #[cold]
    fn reason(&self) -> Problem {
        let stop = self.0.stop.load(Relaxed);
        self.0.is_heeded.fetch_or(stop >= INTERRUPTED, Relaxed);
        match stop {
            TRIAL_OVER | ATTEMPT_OVER => Problem::limit("this takes longer than it is worth"),
            OUT_OF_TIME => {
                let seconds = self.0.timeout.unwrap_or_default().as_secs_f64();
                Problem::limit(format!("out of time: stopped after {seconds} s{}", self.how_far()))
                    .help("give a larger `--timeout`, or ask about a smaller position")
            }
            OUT_OF_MEMORY => self.out_of_memory(""),
            STOPPED if let Some(reason) = &*self.0.own_reason.lock().unwrap_or_else(PoisonError::into_inner) => {
                reason.clone()
            }
            _ => Problem::new(Cause::Interrupted, format!("interrupted{}", self.how_far())),
        }
    }

    fn how_far(&self) -> String {
        match self.0.positions.load(Relaxed) {
            0 => String::new(),
            positions => format!(", with {} solved", crate::base::counted(positions, "position")),
        }
    }
}

pub struct Guarded<W> {
    writer: W,
    limits: Limits,
}

impl<W: io::Write> io::Write for Guarded<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.limits.poll()?;
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

impl Shared {
    fn new(max_memory: Option<u64>, timeout: Option<Duration>) -> Self {
        Self {
            stop: AtomicU8::new(RUNNING),
            is_heeded: AtomicBool::new(false),
            trial: AtomicU64::new(0),
            giving_up: Mutex::new(()),
            own_reason: Mutex::default(),
            attempts: Mutex::default(),
            has_unsaved_results: AtomicBool::new(false),
            last_resort: OnceLock::new(),
            memory: MemoryLimit::new(max_memory),
            timeout,
            started: Mutex::new(Instant::now()),
            done: AtomicU64::new(0),
            total: AtomicU64::new(0),
            positions: AtomicU64::new(0),
        }
    }

    fn elapsed(&self) -> Duration {
        self.started.lock().unwrap_or_else(PoisonError::into_inner).elapsed()
    }

    fn give_up(&self, trial: u64) {
        let _lock = self.giving_up.lock();
        if self.trial.compare_exchange(trial, GIVEN_UP, Relaxed, Relaxed).is_ok() {
            let _ = self.stop.compare_exchange(RUNNING, TRIAL_OVER, Relaxed, Relaxed);
        }
    }

    fn attempts(&self) -> MutexGuard<'_, Attempts> {
        self.attempts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Raises the flag if time or memory has run out, for the run or for an attempt.
    fn check_time_and_memory(&self) {
        // The lock keeps an attempt from ending, and freeing its memory, between the measuring and the verdict.
        let mut attempts = self.attempts();
        let lacks_memory = !self.memory.fits(0);
        attempts.lacks_memory |= lacks_memory && attempts.deadline.is_some();
        let stop = match self.timeout {
            Some(timeout) if self.elapsed() >= timeout => OUT_OF_TIME,
            _ if attempts.are_over() => ATTEMPT_OVER,
            _ if lacks_memory => OUT_OF_MEMORY,
            _ => return,
        };
        self.raise(stop);
    }

    /// The first stop that lasts is the one that is told.
    fn raise(&self, stop: u8) {
        let _ = self.stop.fetch_update(Relaxed, Relaxed, |old| (old < INTERRUPTED).then_some(stop));
    }
}

fn watch(watched: &Weak<Shared>) {
    let (mut unheeded_since, mut trial, mut looks) = (None, 0, 0);
    loop {
        std::thread::sleep(WATCH_INTERVAL);
        let Some(shared) = watched.upgrade() else { return };
        let now = shared.trial.load(Relaxed);
        (trial, looks) = (now, if now == trial && now % 2 == 1 { looks + 1 } else { 0 });
        if looks == MAX_TRIAL_LOOKS {
            shared.give_up(trial);
        }
        shared.check_time_and_memory();
        let is_unheeded = shared.stop.load(Relaxed) >= OUT_OF_TIME && !shared.is_heeded.load(Relaxed);
        unheeded_since = is_unheeded.then(|| unheeded_since.unwrap_or_else(Instant::now));
        let limits = Limits(shared);
        let is_overdue = unheeded_since.is_some_and(|since| since.elapsed() > limits.grace());
        if let Some(end) = limits.0.last_resort.get().filter(|_| is_overdue) {
            end(limits.reason());
        }
    }
}

/// With less stack than this left, recursion goes on in a new segment.
const STACK_MARGIN: usize = 512 << 10;
pub const STACK_SEGMENT: usize = 8 << 20;

/// Runs `work` with room on the stack, taking more from the heap when it runs low.
#[inline]
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_MARGIN, STACK_SEGMENT, work)
}

#[inline]
pub fn is_stack_low() -> bool {
    stacker::remaining_stack().is_none_or(|left| left < STACK_MARGIN)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spin(limits: &Limits) -> Fallible<()> {
        loop {
            limits.poll()?;
            std::thread::yield_now();
        }
    }

    #[test]
    fn an_attempt_that_is_given_up_stops_nothing_else() {
        let (limits, short, long) = (Limits::default(), Duration::from_millis(1), Duration::from_secs(3600));
        assert_eq!(limits.attempt(long, || limits.attempt(short, || spin(&limits))), Ok(Some(None)));
        assert_eq!(limits.attempt(short, || limits.attempt(long, || spin(&limits))), Ok(None));
        assert_eq!(limits.poll(), Ok(()));
    }

    #[test]
    fn an_attempt_that_lacks_memory_is_not_one_to_try_again() {
        let limits = Limits::new(Some(1), None);
        let problem = limits.attempt(Duration::from_secs(3600), || spin(&limits)).unwrap_err();
        assert!(problem.message.starts_with("out of memory"));
    }

    #[test]
    fn a_collection_that_cannot_grow_stays_as_it_was() {
        let (limits, mut items) = (Limits::new(Some(u64::MAX), None), vec![7u64]);
        assert_eq!(limits.grow(&mut items, 1 << 59).unwrap_err().cause, Cause::Limit);
        assert_eq!(items, [7]);
    }
}
