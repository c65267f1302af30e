//! Watching and stopping a session from outside its work.

use std::fmt;
use std::time::Duration;

use crate::base::Limits;

/// A handle on the work of a [`Session`](crate::Session) or a [`Report`](crate::Report), which any thread may hold.
#[derive(Clone)]
pub struct Monitor(pub(super) Limits);

/// How far a session's present call has got.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The time since the call began.
    pub elapsed: Duration,
    /// The share of the present step that is done, from 0 to 1, where that is known.
    pub fraction: Option<f64>,
    /// The positions that the session has solved.
    pub positions: u64,
    /// What is being done, where no count can tell.
    pub activity: Option<String>,
}

impl Monitor {
    /// Stops the call that is under way, with an error of the kind [`Interrupted`](crate::ErrorKind::Interrupted).
    /// It has no effect on a session's later calls.
    pub fn interrupt(&self) {
        self.0.interrupt();
    }

    /// How far that call has got.
    pub fn progress(&self) -> Progress {
        let counts = self.0.progress();
        let fraction = (counts.total > 0).then(|| (counts.done as f64 / counts.total as f64).min(1.0));
        Progress { elapsed: self.0.elapsed(), fraction, positions: counts.positions, activity: self.0.activity() }
    }

    /// Calls `watch` about once in every `interval`, until the session and its monitors are dropped. The calls come from
    /// another thread, or without the feature `host` from inside the work.
    pub fn every(&self, interval: Duration, mut watch: impl FnMut(&Monitor) + Send + 'static) {
        self.0.repeat(interval, move |limits| watch(&Monitor(limits.clone())));
    }
}

impl fmt::Debug for Monitor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Monitor").field(&self.progress()).finish()
    }
}
