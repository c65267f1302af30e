//! Keeps a failure of the engine from ending the interpreter.
//!
//! A refused allocation cannot unwind, and neither can a panic below generated code. So a thread of the engine that
//! meets either is parked for good, and the calls that are waiting give their sessions up.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, Once, PoisonError};
use std::time::Duration;

static PARKED_THREADS: AtomicUsize = AtomicUsize::new(0);
static LAST_FAILURE: Mutex<Failure> = Mutex::new(Failure::OutOfMemory);

#[derive(Clone)]
pub enum Failure {
    OutOfMemory,
    Panic(String),
}

/// Tells whether a thread has been parked since it was made.
pub struct Alarm {
    parked_before: usize,
}

impl Alarm {
    pub fn set() -> Self {
        static HOOKS: Once = Once::new();
        HOOKS.call_once(install_hooks);
        Self { parked_before: PARKED_THREADS.load(SeqCst) }
    }

    pub fn failure(&self) -> Option<Failure> {
        let has_failed = PARKED_THREADS.load(SeqCst) != self.parked_before;
        has_failed.then(|| LAST_FAILURE.lock().unwrap_or_else(PoisonError::into_inner).clone())
    }
}

fn install_hooks() {
    gamelang::Allocator::on_refusal(|| park_unless_python(Failure::OutOfMemory));
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        park_unless_python(Failure::Panic(panic.to_string()));
        usual_hook(panic);
    }));
}

fn park_unless_python(failure: Failure) {
    // SAFETY: this only reads a thread-local pointer, and needs no attached thread.
    #[allow(unsafe_code)]
    let is_python = unsafe { !pyo3::ffi::PyGILState_GetThisThreadState().is_null() };
    if is_python {
        return;
    }
    *LAST_FAILURE.lock().unwrap_or_else(PoisonError::into_inner) = failure;
    PARKED_THREADS.fetch_add(1, SeqCst);
    loop {
        std::thread::sleep(Duration::from_secs(3600));
    }
}
