//! Standard output for results, and standard error for everything else.

use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};

use crate::engine::Sink;
use crate::engine::results::Report;
use crate::limits::Limits;
use crate::problem::{Cause, Fallible, Problem};
use crate::report::{self, Style, diagnostic};
use crate::source::Sources;

pub struct Console {
    out: BufWriter<Guarded>,
    pub style: Style,
    /// Whether the last report was a block of lines, once there has been one.
    last_was_block: Option<bool>,
}

/// Standard output that heeds the limits, since one value may print for ever.
struct Guarded {
    limits: Limits,
    polling: bool,
}

impl Write for Guarded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.polling && self.limits.poll().is_err() {
            return Err(ErrorKind::TimedOut.into());
        }
        io::stdout().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}

pub fn style_of(stream: &impl IsTerminal) -> Style {
    let terminal = stream.is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
    Style { terminal, colour: terminal && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()) }
}

/// Standard error may be closed too, and then there is no one to tell.
pub fn tell(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

pub fn note(text: &str) {
    tell(&format!("{} {text}\n", style_of(&io::stderr()).dim("note:")));
}

impl Console {
    pub fn new(limits: &Limits) -> Self {
        let out = BufWriter::with_capacity(1 << 16, Guarded { limits: limits.clone(), polling: false });
        Self { out, style: style_of(&io::stdout()), last_was_block: None }
    }

    /// Writes one result, which is out before anything else is worked on.
    pub fn write(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Fallible<()> {
        let guard = self.out.get_mut();
        guard.polling = guard.limits.poll().is_ok();
        let written = write(&mut self.out);
        self.out.get_mut().polling = false;
        written.and(self.out.flush()).or_else(|error| match error.kind() {
            ErrorKind::BrokenPipe => Err(Problem::new(Cause::OutputClosed, "the output was closed")),
            ErrorKind::TimedOut => self.out.get_ref().limits.poll(),
            kind => {
                Err(Problem::mistake(format!("cannot write the output: {kind}")).help("check that the disk has room"))
            }
        })
    }

    pub fn show_problems(&mut self, problems: &[Problem], sources: &Sources) {
        for problem in problems.iter().filter(|problem| problem.cause != Cause::OutputClosed) {
            tell(&diagnostic::render(problem, sources, style_of(&io::stderr())));
        }
    }
}

impl Sink for Console {
    fn report(&mut self, report: Report) -> Fallible<()> {
        if matches!(report, Report::Asserted { .. }) {
            return Ok(());
        }
        let (style, is_block) = (self.style, !matches!(report, Report::Print(_)));
        let gap = self.last_was_block.replace(is_block).is_some_and(|was_block| was_block || is_block);
        self.write(|out| {
            out.write_all(if gap { b"\n" } else { b"" })?;
            report::write_text(&report, style, out)
        })
    }
}
