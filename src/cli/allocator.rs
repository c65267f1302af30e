//! The command's allocator, and its last line of defence for memory. `Limits` refuses large allocations beforehand. If
//! the system refuses any other, the command ends with the exit status of a limit instead of aborting.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::base::{Cause, is_refusal_expected};

const TEXT: &str = "  error: out of memory: the system gives no more\n  help: ask for something smaller\n";
const JSON: &str = concat!(
    r#"{"command":"error","kind":"limit","status":3,"message":"out of memory: the system gives no more","#,
    r#""context":null,"data_line":null,"help":"ask for something smaller","places":[],"assumes":[]}"#,
    "\n"
);

static WRITES_JSON: AtomicBool = AtomicBool::new(false);
static ON_REFUSAL: OnceLock<fn()> = OnceLock::new();

pub(super) fn report_in_json() {
    WRITES_JSON.store(true, Relaxed);
    // Standard output allocates its buffer on first use, so that must happen before memory runs out.
    let _ = std::io::stdout().flush();
}

/// The system's allocator, except that an unexpected failure ends the process with a message instead of aborting.
pub struct Allocator;

impl Allocator {
    /// Calls `hook` at such a failure. It must not allocate or unwind, and the process ends only if it returns.
    pub fn on_refusal(hook: fn()) {
        ON_REFUSAL.get_or_init(|| hook);
    }
}

#[inline]
fn or_exit(memory: *mut u8) -> *mut u8 {
    if memory.is_null() && !is_refusal_expected() { exit() } else { memory }
}

/// A long list is filled several times as fast in huge pages. Zeroed memory is left alone, since it may stay sparse.
#[inline]
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
fn in_huge_pages(memory: *mut u8, size: usize) -> *mut u8 {
    #[cfg(target_os = "linux")]
    if size >= 4 << 20 && !memory.is_null() {
        let lead = memory.addr() % 4096;
        // SAFETY: the advice changes no contents, and is only refused if it does not apply.
        unsafe { libc::madvise(memory.wrapping_sub(lead).cast(), lead + size, libc::MADV_HUGEPAGE) };
    }
    memory
}

/// Reports that memory has run out and ends the process, without allocating.
#[cold]
fn exit() -> ! {
    ON_REFUSAL.get().inspect(|hook| hook());
    let _ = std::io::stderr().write_all(TEXT.as_bytes());
    if WRITES_JSON.load(Relaxed) {
        let _ = std::io::stdout().write_all(JSON.as_bytes());
    }
    std::process::exit(Cause::Limit.exit_status().into())
}

// SAFETY: every call is passed on to the system's allocator unchanged, and none unwinds.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        in_huge_pages(or_exit(unsafe { System.alloc(layout) }), layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        in_huge_pages(or_exit(unsafe { System.realloc(memory, layout, size) }), size)
    }

    #[inline]
    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}
