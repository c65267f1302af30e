//! Standard output for results, and standard error for everything else.

use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use super::input::{Input, TypedLine};
use super::progress::ProgressLine;
use crate::base::{Cause, Fallible, Limits, Problem, Sources};
use crate::engine::results::{Note, Report};
use crate::engine::{Player, Sink};
use crate::language::value::Value;
use crate::report::{Format, Printer, Style, diagnostic, json};

/// Who moves in `play`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TurnOrder {
    UserFirst,
    MachineFirst,
    /// The user makes every move.
    Alone,
}

pub struct Console {
    out: BufWriter<io::Stdout>,
    limits: Limits,
    printer: Printer,
    pub progress: ProgressLine,
    /// The input is set up when it is first needed, since that touches the terminal.
    input: Option<Input>,
    pub turns: TurnOrder,
}

pub fn style_of(stream: &impl IsTerminal) -> Style {
    let terminal = stream.is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
    let columns = terminal_size::terminal_size()
        .filter(|_| terminal)
        .map_or(Style::default().columns, |(width, _)| width.0.into());
    Style { terminal, columns, colour: terminal && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()) }
}

/// Standard error may be closed too, and then there is no one to tell.
pub fn tell(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

pub fn note(text: &str) {
    tell(&format!("{} {text}\n", style_of(&io::stderr()).dim("note:")));
}

impl Console {
    pub fn new(limits: &Limits, format: Format) -> Self {
        let (printer, progress) = (
            Printer::new(style_of(&io::stdout()), format, limits),
            ProgressLine::start(limits, style_of(&io::stderr()).terminal),
        );
        Self {
            out: BufWriter::with_capacity(1 << 16, io::stdout()),
            limits: limits.clone(),
            printer,
            progress,
            input: None,
            turns: TurnOrder::UserFirst,
        }
    }

    pub fn input(&mut self) -> &mut Input {
        self.input.get_or_insert_with(|| Input::new(self.printer.style.colour))
    }

    /// Reads a line. The time limit does not run while a person types, and starts again afterwards.
    pub fn read_line(&mut self, prompt: &str) -> TypedLine {
        self.printer.start_afresh();
        self.limits.stand_by();
        let line = self.progress.clone().while_hidden(|| self.input().line(prompt));
        self.limits.restart();
        line
    }

    pub fn note(&self, text: &str) {
        self.progress.while_hidden(|| note(text));
    }

    /// Clears the progress line for good.
    pub fn finish(&self) {
        self.progress.set_busy(false);
    }

    /// Writes one result, which is out before anything else is worked on.
    pub fn write(&mut self, write: impl FnOnce(&mut Printer, &mut dyn Write) -> io::Result<()>) -> Fallible<()> {
        let shares_screen = self.printer.style.terminal;
        let work = || write(&mut self.printer, &mut self.limits.guard(&mut self.out)).and(self.out.flush());
        let written = if shares_screen { self.progress.while_hidden(work) } else { work() };
        written.map_err(|error| {
            error.downcast().unwrap_or_else(|error| match error.kind() {
                ErrorKind::BrokenPipe => Problem::new(Cause::OutputClosed, "the output was closed"),
                kind => {
                    Problem::mistake(format!("cannot write the output: {kind}")).help("check that the disk has room")
                }
            })
        })
    }

    pub fn format(&self) -> Format {
        self.printer.format
    }

    /// Shows a problem on standard error alone.
    pub fn tell_problem(&self, problem: &Problem, sources: &Sources) {
        self.progress.while_hidden(|| tell(&diagnostic::render(problem, sources, style_of(&io::stderr()))));
    }

    pub fn show_problems(&mut self, problems: &[Problem], sources: &Sources) {
        for problem in problems.iter().filter(|problem| problem.cause != Cause::OutputClosed) {
            self.tell_problem(problem, sources);
            if self.printer.format == Format::Json {
                // The error has been told, whether or not this can be written.
                let _ = self.write(|_, out| json::write_problem(problem, sources, out));
            }
        }
    }
}

impl Sink for Console {
    fn report(&mut self, report: Report) -> Fallible<()> {
        self.printer.admit(&report)?;
        self.write(|printer, out| printer.write(&report, out))
    }

    fn note(&mut self, note: &Note) {
        Console::note(self, &note.to_string());
    }

    fn check_destination(&mut self, path: &Path) -> Fallible<()> {
        crate::host::files::check_destination(path)
    }

    fn export(&mut self, report: &Report, path: &Path) -> Fallible<()> {
        crate::host::files::export(report, path, &self.printer)?;
        let name = path.display().to_string();
        let is_cut = matches!(report, Report::Dag(dag) if dag.is_cut());
        Console::note(self, &format!("wrote {name}{}", if is_cut { ", cut to the nearest positions" } else { "" }));
        if self.printer.format == Format::Json {
            self.write(|_, out| json::write_written(report.command(), &name, out))
        } else {
            Ok(())
        }
    }

    fn export_partial(&mut self, report: &Report, path: &Path) -> Fallible<PathBuf> {
        crate::host::files::export_partial(report, path, &self.printer)
    }

    fn play(&mut self, player: Player, subject: &Value) -> Fallible<()> {
        if !matches!(self.printer.format, Format::Text | Format::Json) {
            return Err(Problem::mistake("`play` is a conversation, and makes no table")
                .help("drop `--format`, or choose `json`"));
        }
        self.play_subject(player, subject)
    }
}
