//! Standard output for results, and standard error for everything else.

use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};

use crate::engine::Sink;
use crate::engine::results::Report;
use crate::limits::Limits;
use crate::problem::{Cause, Fallible, Problem};
use crate::report::{Printer, Style, diagnostic};
use crate::source::Sources;

pub struct Console {
    out: BufWriter<io::Stdout>,
    limits: Limits,
    pub printer: Printer,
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
        let printer = Printer::new(style_of(&io::stdout()));
        Self { out: BufWriter::with_capacity(1 << 16, io::stdout()), limits: limits.clone(), printer }
    }

    /// Writes one result, which is out before anything else is worked on.
    pub fn write(&mut self, write: impl FnOnce(&mut Printer, &mut dyn Write) -> io::Result<()>) -> Fallible<()> {
        let written = write(&mut self.printer, &mut self.limits.guard(&mut self.out));
        written.and(self.out.flush()).or_else(|error| match error.kind() {
            ErrorKind::BrokenPipe => Err(Problem::new(Cause::OutputClosed, "the output was closed")),
            ErrorKind::TimedOut => self.limits.poll(),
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
        self.write(|printer, out| printer.write(&report, out))
    }
}
