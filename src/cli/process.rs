//! Sets the process up so that it keeps to its limits, and can always be stopped.

use std::io;

use super::console::{style_of, tell};
use super::progress::Progress;
use crate::limits::{GRACE, Limits};
use crate::problem::Cause;
use crate::report::{Format, diagnostic, json};
use crate::source::Sources;

/// glibc sets aside 64 MB of addresses for each thread's allocations, which `ulimit -v` would count.
#[allow(unsafe_code)]
pub fn spare_address_space() {
    if Limits::caps_address_space() {
        // SAFETY: it only sets a number in the allocator, and no other thread runs yet.
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        unsafe {
            libc::mallopt(libc::M_ARENA_MAX, 1)
        };
    }
}

/// Ctrl-C stops the work. Unless the process `lives_on`, it then ends, even if the work does not stop.
pub fn handle_ctrl_c(limits: Limits, lives_on: bool) {
    // Without a handler, Ctrl-C still ends the process.
    let _ = ctrlc::set_handler(move || {
        limits.interrupt();
        if !lives_on {
            std::thread::sleep(GRACE);
            std::process::exit(Cause::Interrupted.exit_status().into());
        }
    });
}

/// Ends the process at a limit that the work does not heed. Every finished result has been written by then.
pub fn enforce(limits: &Limits, format: Format, progress: Progress) {
    limits.set_last_resort(move |problem| {
        let status = problem.cause.exit_status();
        progress.set_busy(false);
        tell(&diagnostic::render(&problem, &Sources::default(), style_of(&io::stderr())));
        if format == Format::Json {
            // On a thread, since a reader that takes nothing may be what holds the work up.
            let write = move || json::write_problem(&problem, &Sources::default(), &mut io::stdout());
            let _ = std::thread::Builder::new().spawn(write).inspect(|_| std::thread::sleep(GRACE / 4));
        }
        std::process::exit(status.into());
    });
}
