//! The operating system's clock, memory and threads.

use std::num::NonZero;
use std::time::{Duration, Instant};

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate};

use crate::base::{MemoryUse, Platform, RepeatedTask, ThreadPool};

pub struct SystemPlatform {
    epoch: Instant,
}

impl Default for SystemPlatform {
    fn default() -> Self {
        Self { epoch: Instant::now() }
    }
}

impl Platform for SystemPlatform {
    fn now(&self) -> Duration {
        self.epoch.elapsed()
    }

    fn memory_in_use(&self) -> MemoryUse {
        let stats = memory_stats::memory_stats();
        stats.map(|stats| MemoryUse { resident: stats.physical_mem, mapped: stats.virtual_mem }).unwrap_or_default()
    }

    /// Slurm and systemd give each job a cgroup of its own, which may have less memory than the machine.
    fn available_memory(&self) -> u64 {
        const GUESS: u64 = 4 << 30;
        let (Ok(mut system), Ok(pid)) = (sysinfo::System::new(), sysinfo::get_current_pid()) else { return GUESS };
        system.refresh_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
        let total = if system.total_memory() == 0 { GUESS } else { system.total_memory() };
        let cgroups = [system.process(pid).and_then(sysinfo::Process::cgroup_limits), system.cgroup_limits()];
        cgroups.into_iter().flatten().fold(total, |least, cgroup| least.min(cgroup.total_memory))
    }

    fn address_space(&self) -> Option<u64> {
        #[cfg(unix)]
        return rlimit::Resource::AS.get_soft().ok().filter(|&cap| cap != rlimit::INFINITY);
        #[cfg(not(unix))]
        None
    }

    fn repeat(&self, interval: Duration, mut task: RepeatedTask) {
        // If the system refuses the thread, `Limits::reserve` still guards every large allocation.
        let _ = std::thread::Builder::new().stack_size(256 << 10).spawn(move || {
            std::thread::sleep(interval);
            while task() {
                std::thread::sleep(interval);
            }
        });
    }

    fn start_helpers(&self, most: Option<usize>) -> Option<Box<dyn ThreadPool>> {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        // Tests ask for more threads than a small machine has.
        let count = most.map_or(cores, |most| if cfg!(test) { most } else { most.min(cores) });
        let pool = rayon::ThreadPoolBuilder::new().num_threads(NonZero::new(count - 1)?.get()).stack_size(2 << 20);
        Some(Box::new(pool.build().ok()?))
    }
}

impl ThreadPool for rayon::ThreadPool {
    fn size(&self) -> usize {
        self.current_num_threads()
    }

    fn spawn(&self, job: Box<dyn FnOnce() + Send>) {
        rayon::ThreadPool::spawn(self, job);
    }

    fn run_together(&self, helpers: usize, work: &(dyn Fn() + Sync)) {
        self.in_place_scope(|scope| {
            (0..helpers).for_each(|_| scope.spawn(|_| work()));
            work();
        });
    }
}

/// Runs `work` on a thread with room for the parser, which cannot grow its stack as the later stages do.
pub fn on_parser_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let mut work = Some(work);
    let mut run = || work.take().map(|work| work());
    let on_thread = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(crate::base::PARSER_STACK).spawn_scoped(scope, &mut run);
        thread.ok()?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    // Where the system refuses the thread, the parser's own guard refuses deep nesting sooner.
    on_thread.or_else(run).expect("the work has run on one thread or the other")
}
