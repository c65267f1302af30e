//! The command line: arguments, files and the terminal. All input and output happens here.

mod arguments;
mod console;
mod examples;
mod files;
mod lights;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;

use crate::engine::{self, Checked, Ran, Session, Settings};
use crate::limits::Limits;
use crate::problem::{Cause, Problem};
use crate::report;
use crate::source::{Source, Sources};
use arguments::{Action, Arguments, Options};
use console::{Console, note};
pub use files::Disk;

const INTERRUPTED: u8 = 130;
/// How long work that cannot poll, such as waiting for input, may outlast Ctrl-C.
const GRACE: Duration = Duration::from_millis(300);

/// Runs the `gamelang` command with the arguments of this process.
pub fn main() -> ExitCode {
    let Arguments { action, options } = Arguments::parse();
    let limits = Limits::new(options.max_memory, options.timeout);
    let interrupted = limits.clone();
    // Without a handler, Ctrl-C still ends the process.
    let _ = ctrlc::set_handler(move || {
        interrupted.interrupt();
        std::thread::sleep(GRACE);
        std::process::exit(INTERRUPTED.into());
    });
    let status = crate::on_large_stack(move || {
        let mut invocation = Invocation { console: Console::new(&limits), limits, options };
        invocation.perform(action)
    });
    ExitCode::from(status)
}

fn exit_status(problems: &[Problem]) -> u8 {
    match problems.first().map(|problem| problem.cause) {
        None | Some(Cause::OutputClosed) => 0,
        Some(Cause::Refuted) => 1,
        Some(Cause::Mistake | Cause::Suspended) => 2,
        Some(Cause::Limit) => 3,
        Some(Cause::Interrupted) => INTERRUPTED,
    }
}

struct Invocation {
    options: Options,
    limits: Limits,
    console: Console,
}

impl Invocation {
    fn perform(&mut self, action: Action) -> u8 {
        match action {
            Action::Run { file } => self.with_session(Some(&file), |this, session, source| {
                let source = source.expect("`run` has a file");
                if session.run_file(source, &this.options.overrides, &mut this.console)? == Ran::OnlyDeclarations {
                    note("the program has no command; add one such as `solve Nim(3)` or `print 1 + 2`");
                }
                Ok(())
            }),
            Action::Eval { code, file } => self.with_session(file.as_deref(), |this, session, source| {
                let loaded = source.map(|source| session.parse_file(source)).transpose()?;
                let mut statements = engine::declarations(loaded.unwrap_or_default());
                statements.extend(session.parse_entry(Source::inline("eval", &code))?);
                session.apply(&this.options.overrides, &mut statements)?;
                let plan = session.check(&statements)?;
                session.run(plan, &mut this.console)
            }),
            Action::Check { files } => self.check(&files),
            Action::Lights(arguments) => {
                let mut sources = Sources::default();
                let result = lights::solve(arguments, &self.limits, &mut sources, &mut self.console);
                self.conclude(result.map_err(Vec::from), &sources)
            }
            Action::Examples { name } => {
                let result = self.examples(name.as_deref());
                self.conclude(result, &Sources::default())
            }
        }
    }

    fn check(&mut self, files: &[PathBuf]) -> u8 {
        let check_one = |file: &PathBuf| {
            self.with_session(Some(file), |this, session, source| {
                let mut statements = session.parse_file(source.expect("`check` has a file"))?;
                session.apply(&this.options.overrides, &mut statements)?;
                session.check(&statements).map(drop)
            })
        };
        files.iter().map(check_one).max().unwrap_or(0)
    }

    fn examples(&mut self, name: Option<&str>) -> Checked<()> {
        let chosen = name.map(examples::find).transpose()?;
        let width = examples::ALL.iter().map(|example| example.name.len()).max().unwrap_or(0);
        Ok(self.console.write(|_, out| match chosen {
            Some(example) => out.write_all(example.text.as_bytes()),
            None => examples::ALL
                .iter()
                .try_for_each(|example| writeln!(out, "{:width$}  {}", example.name, example.summary())),
        })?)
    }

    /// Reads `file`, and gives the exit status of `work` on it in a new session.
    fn with_session(
        &mut self,
        file: Option<&Path>,
        work: impl FnOnce(&mut Self, &mut Session, Option<Source>) -> Checked<()>,
    ) -> u8 {
        let mut disk = Disk::new(&self.limits);
        let source = file.map(|file| disk.program(file, &mut note)).transpose();
        let settings = Settings {
            plain: self.options.plain,
            count_moves: self.options.stats,
            verify: self.options.verify,
            ..Settings::default()
        };
        let mut session = Session::new(settings, self.limits.clone(), Box::new(disk));
        let mut result = source.map_err(Vec::from).and_then(|source| work(self, &mut session, source));
        // A wrong `reduce` may be why an `assert` failed.
        if self.options.verify && result.as_ref().err().is_none_or(|problems| problems[0].cause == Cause::Refuted) {
            match session.machine.verify() {
                Ok(games) if games.is_empty() => note("no `reduce` was used, so there is nothing to verify"),
                Ok(games) => games.iter().for_each(|verified| note(&report::describe_verified(verified))),
                Err(problem) => result = Err(result.err().into_iter().flatten().chain([problem]).collect()),
            }
        }
        let status = self.conclude(result, &session.machine.sources);
        if self.options.stats {
            let _ = report::write_stats(&session.machine.stats(), &mut std::io::stderr());
        }
        // The process is about to end, which frees millions of positions faster than dropping them would.
        std::mem::forget(session);
        status
    }

    fn conclude(&mut self, result: Checked<()>, sources: &Sources) -> u8 {
        let problems = result.err().unwrap_or_default();
        self.console.show_problems(&problems, sources);
        exit_status(&problems)
    }
}
