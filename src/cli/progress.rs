//! Shows on a terminal's standard error that long work is going on.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressStyle};

use crate::base::Limits;

const PATIENCE: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

#[derive(Clone, Default)]
pub struct ProgressLine(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    /// When the current work began, or `None` while waiting for the user.
    busy_since: Option<Instant>,
    bar: Option<ProgressBar>,
}

impl ProgressLine {
    pub fn start(limits: &Limits, shown: bool) -> ProgressLine {
        let progress = ProgressLine::default();
        if shown {
            let (state, limits) = (Arc::downgrade(&progress.0), limits.clone());
            // If the thread cannot start, the work simply goes on without a progress bar.
            let _ = std::thread::Builder::new().spawn(move || draw(&state, &limits));
        }
        progress.set_busy(true);
        progress
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Clears the progress line. If `busy`, the line comes back after another second.
    pub fn set_busy(&self, busy: bool) {
        let mut state = self.state();
        state.bar.take().inspect(|bar| bar.finish_and_clear());
        state.busy_since = busy.then(Instant::now);
    }

    /// Keeps the line clear while `work` writes.
    pub fn while_hidden<T>(&self, work: impl FnOnce() -> T) -> T {
        let was_busy = self.state().busy_since.is_some();
        self.set_busy(false);
        let result = work();
        self.set_busy(was_busy);
        result
    }
}

fn draw(state: &Weak<Mutex<State>>, limits: &Limits) {
    while let Some(progress) = state.upgrade().map(ProgressLine) {
        std::thread::sleep(TICK);
        let mut state = progress.state();
        if state.busy_since.is_some_and(|since| since.elapsed() > PATIENCE) {
            let (bar, now) = (state.bar.get_or_insert_with(ProgressBar::new_spinner), limits.progress());
            let template = if now.total > 0 { "[{bar:30}] {percent}%  {wide_msg}" } else { "{spinner} {wide_msg}" };
            bar.set_style(ProgressStyle::with_template(template).expect("the template is right").progress_chars("=> "));
            bar.set_length(now.total);
            bar.set_position(now.done);
            let positions = (now.positions > 0).then(|| format!("{} positions", HumanCount(now.positions)));
            let reach = limits.activity().or(positions).map_or_else(String::new, |reach| format!(", {reach}"));
            bar.set_message(format!("{} s{reach}; Ctrl-C stops", limits.elapsed().as_secs()));
            bar.tick();
        }
    }
}
