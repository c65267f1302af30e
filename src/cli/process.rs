//! Sets the process up so that it keeps to its limits, and can always be stopped.

use std::io;
use std::time::Instant;

use super::console::{style_of, tell};
use super::progress::ProgressLine;
use crate::base::{Cause, GRACE, Limits, Sources};
use crate::report::{Format, diagnostic, json};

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
    // This fails where the signal is ignored, as it is in a script's background job, and then it stays ignored.
    let _ = ctrlc::try_set_handler(move || {
        limits.interrupt();
        if !lives_on {
            let pressed = Instant::now();
            while pressed.elapsed() < limits.grace() {
                std::thread::sleep(GRACE);
            }
            // Results that were being saved are saved by now, and the message about them needs a moment too.
            std::thread::sleep(GRACE / 4);
            end_interrupted();
        }
    });
}

/// A shell stops its loop only if the command dies of the signal. Away from a terminal, a caller expects a status.
#[allow(unsafe_code)]
pub fn end_interrupted() -> ! {
    #[cfg(unix)]
    if is_at_terminal() {
        // SAFETY: the default action needs no handler, and it ends the process.
        unsafe {
            libc::signal(libc::SIGINT, libc::SIG_DFL);
            libc::raise(libc::SIGINT);
        }
    }
    std::process::exit(Cause::Interrupted.exit_status().into())
}

/// A command in a terminal's foreground is at it, even with all of its streams redirected.
#[cfg(unix)]
#[allow(unsafe_code)]
fn is_at_terminal() -> bool {
    use std::io::IsTerminal;
    use std::os::fd::AsRawFd;
    // SAFETY: both calls only read the state of the process, and the file is open.
    let is_in_foreground =
        |terminal: std::fs::File| unsafe { libc::tcgetpgrp(terminal.as_raw_fd()) == libc::getpgrp() };
    io::stdin().is_terminal()
        || io::stdout().is_terminal()
        || io::stderr().is_terminal()
        || std::fs::File::open("/dev/tty").is_ok_and(is_in_foreground)
}

/// Ends the process at a limit that the work does not heed. Every finished result has been written by then.
pub fn enforce(limits: &Limits, format: Format, progress: ProgressLine) {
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
