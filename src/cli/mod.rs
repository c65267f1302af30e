//! The command line: arguments, the terminal and the REPL.

mod allocator;
mod arguments;
mod console;
mod input;
mod lights;
mod play;
mod process;
mod progress;
mod repl;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, Parser};

use crate::base::{Cause, Fallible, Limits, Source, Sources};
use crate::engine::{self, Checked, Ran, Session, Settings};
use crate::host::files::{Disk, examples, open_cache};
use crate::host::{SystemPlatform, on_parser_stack};
use crate::language::syntax::ast::Verb;
use crate::report;
pub use allocator::Allocator;
use arguments::{Action, CommandLine, Flags};
use console::{Console, TurnOrder, note};

/// Runs the `gamelang` command with the arguments of this process.
pub fn main() -> ExitCode {
    ExitCode::from(main_with(std::env::args_os()))
}

/// Runs the command, which takes over the process's signals and may end it. The first argument is the command's name.
pub fn main_with(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let CommandLine { action, options } = CommandLine::parse_from(arguments);
    process::limit_malloc_arenas();
    if options.format == report::Format::Json {
        allocator::report_in_json();
    }
    let limits = Limits::new(Arc::new(SystemPlatform::default()), options.max_memory, options.timeout);
    let action = action.unwrap_or(Action::Repl { file: None });
    let is_repl = matches!(action, Action::Repl { .. });
    process::handle_ctrl_c(limits.clone(), is_repl && std::io::IsTerminal::is_terminal(&std::io::stdin()));
    let status = on_parser_stack(move || {
        let mut invocation = Invocation { console: Console::new(&limits, options.format), limits, options };
        if !is_repl {
            process::exit_on_overrun(
                &invocation.limits,
                invocation.options.format,
                invocation.console.progress.clone(),
            );
        }
        let status = match invocation.open_cache(&action) {
            Ok(()) => invocation.perform(action),
            Err(problem) => invocation.conclude(Err(problem.into()), &Sources::default()),
        };
        invocation.console.finish();
        status
    });
    process::end_if_terminated();
    if status == Cause::Interrupted.exit_status() {
        process::end_interrupted();
    }
    status
}

struct Invocation {
    options: Flags,
    limits: Limits,
    console: Console,
}

impl Invocation {
    /// `--plain` and `--verify` are there to check, so they take nothing on trust.
    fn open_cache(&self, action: &Action) -> Fallible<()> {
        let solves = !matches!(action, Action::Check { .. } | Action::Examples { .. } | Action::Completions { .. });
        let Some(folder) = self.options.cache.as_ref().filter(|_| solves) else { return Ok(()) };
        if self.options.plain || self.options.verify {
            self.console.note("`--plain` and `--verify` work everything out anew, so the cache is not used");
            return Ok(());
        }
        let progress = self.console.progress.clone();
        open_cache(folder, &self.limits, Box::new(move |text| progress.while_hidden(|| note(&text))))?;
        process::stop_in_order_on_sigterm(self.limits.clone());
        Ok(())
    }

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
            Action::Repl { file } => repl::run(self, file),
            Action::Play { file, second, alone } => {
                self.console.turns = match (alone, second) {
                    (true, _) => TurnOrder::Alone,
                    (_, true) => TurnOrder::MachineFirst,
                    _ => TurnOrder::UserFirst,
                };
                self.on_last_position(Verb::Play, &file, None)
            }
            Action::Dag { file, to } => self.on_last_position(Verb::Dag, &file, to),
            Action::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut CommandLine::command(), "gamelang", &mut script);
                let result = self.console.write(|_, out| out.write_all(&script));
                self.conclude(result.map_err(Vec::from), &Sources::default())
            }
            Action::Check { files } => self.check(&files),
            Action::Lights(arguments) => lights::run(&arguments, &self.limits, &mut self.console)
                .unwrap_or_else(|problem| self.conclude(Err(problem.into()), &Sources::default())),
            Action::Examples { name } => {
                let result = self.examples(name.as_deref());
                self.conclude(result, &Sources::default())
            }
        }
    }

    fn on_last_position(&mut self, verb: Verb, file: &Path, destination: Option<String>) -> u8 {
        self.with_session(Some(file), |this, session, source| {
            session.run_on_last_position(
                verb,
                source.expect("there is a file"),
                &this.options.overrides,
                destination,
                &mut this.console,
            )
        })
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
        let listed = chosen.map_or(examples::ALL, std::slice::from_ref);
        Ok(self.console.write(|printer, out| {
            listed.iter().try_for_each(|example| match (printer.format, chosen) {
                (report::Format::Json, _) => {
                    report::json::write_example(example.name, example.summary(), example.text, out)
                }
                (_, Some(_)) => out.write_all(example.text.as_bytes()),
                (_, None) => writeln!(out, "{:width$}  {}", example.name, example.summary()),
            })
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
        let mut session = self.session(disk);
        let result = source.map_err(Vec::from).and_then(|source| work(self, &mut session, source));
        session.save();
        let has_run = session.stats().positions > 0;
        if self.options.verify && has_run && result.is_ok() && !session.has_reduced() {
            self.console.note("no `reduce` was used, so there is nothing to verify");
        }
        let result = self.verified(&mut session, result);
        let status = self.conclude(result, session.sources());
        self.finish(session);
        status
    }

    fn session(&self, disk: Disk) -> Session {
        let Flags { plain, stats, verify, threads, .. } = self.options;
        Session::new(
            Settings { count_moves: stats, verify, threads, ..Settings::default() }.plain(plain),
            self.limits.clone(),
            Some(Box::new(disk)),
        )
    }

    /// Under `--verify`, tests what has been reduced. A wrong `reduce` may be why an `assert` failed.
    fn verified(&mut self, session: &mut Session, result: Checked<()>) -> Checked<()> {
        if result.as_ref().is_err_and(|problems| problems[0].cause != Cause::Refuted) {
            return result;
        }
        match session.verify() {
            Ok(games) => games.iter().for_each(|verified| self.console.note(&report::describe_verified(verified))),
            Err(problem) => return Err(result.err().into_iter().flatten().chain([problem]).collect()),
        }
        result
    }

    fn finish(&mut self, session: Session) {
        if self.options.stats {
            self.console.finish();
            let _ = report::write_stats(&session.stats(), &mut std::io::stderr());
        }
        // The process is about to end, which frees millions of positions faster than dropping them would.
        std::mem::forget(session);
    }

    fn conclude(&mut self, result: Checked<()>, sources: &Sources) -> u8 {
        let problems = result.err().unwrap_or_default();
        self.console.show_problems(&problems, sources);
        let is_stopped =
            problems.first().is_some_and(|problem| matches!(problem.cause, Cause::Limit | Cause::Interrupted));
        if is_stopped
            && self.limits.cache().is_some_and(|cache| cache.flush().is_some() && !cache.has_failed_to_write())
        {
            self.console.note("the cache has the tables so far, and the next run starts from them");
        }
        problems.first().map_or(0, |problem| problem.cause.exit_status())
    }
}
