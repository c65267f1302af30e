//! Memory, time, depth, interruption and progress, in one handle that every long loop polls.
//!
//! A watching thread measures the clock and the process, and raises one flag. So a poll is a single load, which
//! generated code can afford too.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};
use std::time::{Duration, Instant};

use crate::problem::{Cause, Fallible, Problem};

pub const MAX_CALL_DEPTH: usize = 1_500_000;

/// Allocations below this are left to the watcher.
const SMALL_BYTES: u128 = 1 << 20;
const WATCH_INTERVAL: Duration = Duration::from_millis(5);
/// How long work that cannot poll, such as a large sort or waiting for input, may outlast a stop.
pub const GRACE: Duration = Duration::from_millis(300);

const RUNNING: u8 = 0;
const INTERRUPTED: u8 = 1;
const TRIAL_OVER: u8 = 2;
const OUT_OF_TIME: u8 = 3;
const OUT_OF_MEMORY: u8 = 4;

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
    last_resort: OnceLock<Box<dyn Fn(Problem) + Send + Sync>>,
    max_memory: OnceLock<u64>,
    /// The cap of `ulimit -v`, which counts untouched pages too.
    max_address_space: Option<u64>,
    timeout: Option<Duration>,
    started: Mutex<Instant>,
    peak_memory: AtomicUsize,
    done: AtomicU64,
    total: AtomicU64,
    positions: AtomicU64,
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
    /// Without `max_memory`, three quarters of what the machine or its cgroup has.
    pub fn new(max_memory: Option<u64>, timeout: Option<Duration>) -> Self {
        let shared = Arc::new(Shared::new(max_memory, timeout));
        let watched = Arc::downgrade(&shared);
        // Without a watcher, `reserve` still guards every large allocation.
        let _ = std::thread::Builder::new().stack_size(256 << 10).spawn(move || watch(&watched));
        Self(shared)
    }

    /// The same memory, and a flag of its own, which only `interrupt` raises.
    pub fn for_helpers(&self) -> Self {
        Self(Arc::new(Shared::new(Some(self.0.memory_cap()), None)))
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

    /// Runs the user's code on something that no one has asked about, where it may never end. After a fifth of a second
    /// the flag is raised for `work` alone, and this gives `None`. Trials do not nest.
    #[inline]
    pub fn on_trial<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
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

    /// The watcher calls `end` if time or memory has run out, and the work has not polled within the grace.
    pub fn set_last_resort(&self, end: impl Fn(Problem) + Send + Sync + 'static) {
        self.0.last_resort.get_or_init(|| Box::new(end));
    }

    /// Holds the last resort back until `restart`.
    pub fn stand_by(&self) {
        self.0.is_heeded.store(true, Relaxed);
    }

    /// Whether `ulimit -v` is in force.
    pub fn caps_address_space() -> bool {
        address_space().is_some()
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

    /// Refuses `count` items of `size` bytes before they are allocated, if they would not fit.
    #[inline]
    pub fn reserve(&self, count: impl TryInto<u64>, size: usize) -> Fallible<()> {
        let bytes = u128::from(count.try_into().unwrap_or(u64::MAX)) * size as u128;
        if bytes < SMALL_BYTES || self.0.fits(bytes) {
            return Ok(());
        }
        let (needed, limit) = (show_bytes(bytes), show_bytes(self.0.memory_cap().into()));
        Err(self.out_of_memory(format!("out of memory: this needs {needed} more, and the limit is {limit}")))
    }

    /// Makes room for one more item, asking before the vector doubles.
    #[inline]
    pub fn grow<T>(&self, items: &mut Vec<T>) -> Fallible<()> {
        if items.len() == items.capacity() {
            self.reserve(items.len(), size_of::<T>())?;
            items.reserve(1);
        }
        Ok(())
    }

    /// A writer that fails once the work must stop, since one value may print for ever.
    pub fn guard<W: io::Write>(&self, writer: W) -> Guarded<'_, W> {
        // What is written after a limit was met is a last word on it, and is let through.
        Guarded { writer, limits: Some(self).filter(|limits| limits.poll().is_ok()) }
    }

    /// Whether over half of the memory is in use.
    pub fn is_short_of_memory(&self) -> bool {
        !self.0.fits((self.0.memory_cap() / 2).into())
    }

    pub fn peak_memory(&self) -> usize {
        self.0.fits(0);
        self.0.peak_memory.load(Relaxed)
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
        self.0.is_heeded.fetch_or(stop != TRIAL_OVER, Relaxed);
        match stop {
            TRIAL_OVER => Problem::limit("a trial takes too long"),
            OUT_OF_TIME => {
                let seconds = self.0.timeout.unwrap_or_default().as_secs_f64();
                Problem::limit(format!("out of time: stopped after {seconds} s{}", self.how_far()))
                    .help("give a larger `--timeout`, or ask about a smaller position")
            }
            OUT_OF_MEMORY => {
                self.out_of_memory(format!("out of memory: the limit is {}", show_bytes(self.0.memory_cap().into())))
            }
            _ => Problem::new(Cause::Interrupted, format!("interrupted{}", self.how_far())),
        }
    }

    fn out_of_memory(&self, message: String) -> Problem {
        Problem::limit(message + &self.how_far())
            .help("ask for something smaller, or raise the limit with `--max-memory`, as in `--max-memory 8G`")
    }

    fn how_far(&self) -> String {
        match self.0.positions.load(Relaxed) {
            0 => String::new(),
            positions => format!(", with {} solved", crate::problem::counted(positions, "position")),
        }
    }
}

pub struct Guarded<'a, W> {
    writer: W,
    limits: Option<&'a Limits>,
}

impl<W: io::Write> io::Write for Guarded<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.limits.is_some_and(|limits| limits.poll().is_err()) {
            return Err(io::ErrorKind::TimedOut.into());
        }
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
            last_resort: OnceLock::new(),
            max_memory: max_memory.map_or_else(OnceLock::new, OnceLock::from),
            max_address_space: address_space(),
            timeout,
            started: Mutex::new(Instant::now()),
            peak_memory: AtomicUsize::new(0),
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

    fn memory_cap(&self) -> u64 {
        let cap = *self.max_memory.get_or_init(|| machine_memory() / 4 * 3);
        self.max_address_space.map_or(cap, |space| cap.min(space))
    }

    fn fits(&self, more: u128) -> bool {
        let (resident, mapped) = memory_stats::memory_stats().map_or((0, 0), |m| (m.physical_mem, m.virtual_mem));
        self.peak_memory.fetch_max(resident, Relaxed);
        // A quarter of the address space is kept free for what is allocated between two looks.
        resident as u128 + more <= self.memory_cap().into()
            && self.max_address_space.is_none_or(|space| mapped as u128 + more <= (space / 4 * 3).into())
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
        let is_late = shared.timeout.is_some_and(|timeout| shared.elapsed() >= timeout);
        if is_late || !shared.fits(0) {
            let _ = shared.stop.compare_exchange(
                RUNNING,
                if is_late { OUT_OF_TIME } else { OUT_OF_MEMORY },
                Relaxed,
                Relaxed,
            );
        }
        let is_unheeded = shared.stop.load(Relaxed) >= OUT_OF_TIME && !shared.is_heeded.load(Relaxed);
        unheeded_since = is_unheeded.then(|| unheeded_since.unwrap_or_else(Instant::now));
        if let Some(end) =
            shared.last_resort.get().filter(|_| unheeded_since.is_some_and(|since| since.elapsed() > GRACE))
        {
            end(Limits(shared.clone()).reason());
        }
    }
}

fn machine_memory() -> u64 {
    const GUESS: u64 = 4 << 30;
    let Ok(mut system) = sysinfo::System::new() else { return GUESS };
    system.refresh_memory();
    let total = if system.total_memory() == 0 { GUESS } else { system.total_memory() };
    system.cgroup_limits().map_or(total, |cgroup| cgroup.total_memory.min(total))
}

fn address_space() -> Option<u64> {
    #[cfg(unix)]
    return rlimit::Resource::AS.get_soft().ok().filter(|&cap| cap != rlimit::INFINITY);
    #[cfg(not(unix))]
    None
}

pub fn show_bytes(bytes: u128) -> String {
    let units = ["bytes", "KB", "MB", "GB", "TB", "PB", "EB"];
    let scale = (bytes.max(1).ilog(1024) as usize).min(units.len() - 1);
    let amount = bytes as f64 / 1024f64.powi(scale as i32);
    format!("{amount:.*} {}", usize::from(scale > 0 && amount < 10.0), units[scale])
}

/// Runs `work` with room on the stack, taking more from the heap when it runs low.
#[inline]
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(512 << 10, 8 << 20, work)
}
