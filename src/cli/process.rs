//! Sets the process up so that it keeps to its limits, and can always be stopped.

use std::io;
use std::time::Instant;

use super::console::{style_of, tell};
use super::progress::ProgressLine;
use crate::base::{Cause, GRACE, Limits, Platform, Sources};
use crate::host::SystemPlatform;
use crate::report::{Format, diagnostic, json};

/// Keeps glibc to one arena under `ulimit -v`, which would count the 64 MB of address space reserved for each thread.
#[allow(unsafe_code)]
pub fn limit_malloc_arenas() {
    if SystemPlatform::default().address_space().is_some() {
        // SAFETY: it only sets a number in the allocator, and no other thread runs yet.
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        unsafe {
            libc::mallopt(libc::M_ARENA_MAX, 1)
        };
    }
}

/// Makes Ctrl-C interrupt the work. Unless `survives_interrupt` is set, the process then ends even if the work does not stop.
pub fn handle_ctrl_c(limits: Limits, survives_interrupt: bool) {
    // This fails where the signal is ignored, as it is in a script's background job, and then it stays ignored.
    let _ = ctrlc::try_set_handler(move || {
        limits.interrupt();
        if !survives_interrupt {
            let pressed = Instant::now();
            while pressed.elapsed() < limits.grace() {
                std::thread::sleep(GRACE);
            }
            // Partial results have been saved by now, but the message about them needs a moment to be written.
            std::thread::sleep(GRACE / 4);
            end_interrupted();
        }
    });
}

/// Ends the process by SIGINT at a terminal, since only that stops a shell's loop, and elsewhere with an exit status.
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

/// Whether a standard stream is a terminal, or the process is in a terminal's foreground with all streams redirected.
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

/// Makes the process exit if the work overruns a limit without stopping. Finished results are already written by then.
pub fn exit_on_overrun(limits: &Limits, format: Format, progress: ProgressLine) {
    limits.set_last_resort(move |problem| {
        let status = problem.cause.exit_status();
        progress.set_busy(false);
        tell(&diagnostic::render(&problem, &Sources::default(), style_of(&io::stderr())));
        if format == Format::Json {
            // The JSON is written on another thread, since a blocked standard output may be what stalled the work.
            let write = move || json::write_problem(&problem, &Sources::default(), &mut io::stdout());
            let _ = std::thread::Builder::new().spawn(write).inspect(|_| std::thread::sleep(GRACE / 4));
        }
        std::process::exit(status.into());
    });
}
