//! Waits for work on another thread. The GIL is released meanwhile, and Ctrl-C is heard.

use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use gamelang::{Error, Output};
use pyo3::prelude::*;

use crate::containment::{Alarm, Failure};
use crate::errors::{exception, lost_session, unplaced};

const TICK: Duration = Duration::from_millis(20);
/// Work that cannot poll, such as a large sort, is left to finish by itself once it has outlasted a stop by this much.
const GRACE: Duration = Duration::from_secs(1);
/// The parser needs 32 MB, and would otherwise map them anew for each call.
pub const STACK: usize = 40 << 20;

pub enum Message<T> {
    Output(Output),
    Done(Result<T, Error>),
}

pub enum Stopped {
    Raised(PyErr),
    Lost(Failure),
}

pub struct Wait<'a, T> {
    pub messages: Receiver<Message<T>>,
    pub alarm: Alarm,
    pub timeout: Option<Duration>,
    pub interrupt: &'a (dyn Fn() + Sync),
}

impl<T: Send> Wait<'_, T> {
    /// Gives the work's result, and hands each output to `receive` on the way.
    pub fn finish(mut self, py: Python<'_>, receive: &mut dyn FnMut(Output) -> PyResult<()>) -> Result<T, Stopped> {
        let started = Instant::now();
        loop {
            let messages = &mut self.messages;
            let step = match py.detach(move || messages.recv_timeout(TICK)) {
                Ok(Message::Done(result)) => return result.map_err(|error| Stopped::Raised(exception(py, &error))),
                Ok(Message::Output(output)) => receive(output),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Stopped::Lost(Failure::Panic("its thread has ended".into())));
                }
                Err(RecvTimeoutError::Timeout) => self.require_in_time(py, started),
            };
            if let Some(failure) = self.alarm.failure() {
                (self.interrupt)();
                return Err(Stopped::Lost(failure));
            }
            if let Err(reason) = step.and_then(|()| py.check_signals()) {
                py.detach(move || self.stop());
                return Err(Stopped::Raised(reason));
            }
        }
    }

    fn require_in_time(&self, py: Python<'_>, started: Instant) -> PyResult<()> {
        let Some(timeout) = self.timeout.filter(|&timeout| started.elapsed().saturating_sub(timeout) > GRACE) else {
            return Ok(());
        };
        let message = format!("out of time: stopped after {} s", timeout.as_secs_f64());
        Err(unplaced(py, "LimitError", &message, "give a larger `timeout`, or ask about a smaller position"))
    }

    fn stop(self) {
        let asked = Instant::now();
        while asked.elapsed() < GRACE {
            // The work lowers the flag as it starts, which may be after the first request.
            (self.interrupt)();
            if let Ok(Message::Done(_)) | Err(RecvTimeoutError::Disconnected) = self.messages.recv_timeout(TICK) {
                return;
            }
        }
    }
}

/// Runs short work that needs no session on a thread of its own, where a lack of memory cannot end the interpreter.
pub fn in_background<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    in_background_within(py, None, &|| (), work)
}

/// The same for work that may be long, and that `interrupt` stops.
pub fn in_background_within<T: Send + 'static>(
    py: Python<'_>,
    timeout: Option<Duration>,
    interrupt: &(dyn Fn() + Sync),
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    let ((sender, messages), alarm) = (channel(), Alarm::set());
    std::thread::Builder::new().spawn(move || sender.send(Message::Done(work())).is_ok())?;
    Wait { messages, alarm, timeout, interrupt }.finish(py, &mut |_| Ok(())).map_err(|stopped| match stopped {
        Stopped::Raised(error) => error,
        Stopped::Lost(failure) => lost_session(py, &failure),
    })
}
