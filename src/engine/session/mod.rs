//! Loads sources with their imports, checks them, and runs their statements in order.

mod evaluation;
mod given;
mod redefinition;
mod stats;

use std::path::PathBuf;
use std::time::Duration;

use hashbrown::HashSet;

use super::command::{Sink, run_command};
use super::memo::Stale;
use super::query::{Player, verify_reduces};
use super::results::Verified;
use super::saving::{self, Answers};
use super::settings::Settings;
use super::state::{Engine, FileCache, Files, World};
use crate::base::{
    Cache, Cause, Fallible, Halt, Limits, MAX_SOURCE_BYTES, Problem, Source, SourceId, Sources, Span, closest,
    source_too_large,
};
use crate::language::builtins::games;
use crate::language::check::program::{Program, ProgramStep};
use crate::language::check::uses::Symbol;
use crate::language::check::{self, Scope};
use crate::language::eval::Interpreter;
use crate::language::syntax::ast::{
    CommandSyntax, Declaration, DeclarationKind, ExprKind, ExprSyntax, Statement, Verb,
};
use crate::language::syntax::{self, MAX_NESTING};
use crate::language::value::Type;
use evaluation::CheckedExpressions;
pub use evaluation::Names;
pub use given::GivenValue;

/// A caller may make a million shorter entries than this, which are saved together.
const LONG_ENTRY: Duration = Duration::from_millis(100);
/// The cache's folder is listed at most this often, to see what other processes have added.
const REFRESH_INTERVAL: Duration = Duration::from_secs(1);

pub type Checked<T> = Result<T, Vec<Problem>>;

/// `--set NAME=EXPR`.
#[derive(Clone, Debug)]
pub struct Override {
    pub name: String,
    pub value: String,
}

pub struct Session {
    engine: Engine,
    scope: Scope,
    /// The names that a session starts with.
    builtin_scope: Scope,
    expressions: CheckedExpressions,
    /// What the REPL has defined, in an order that would do for a file.
    declarations: Vec<Declaration>,
    /// The declarations that rest on an old reading of a file. They are worked out anew before their next use.
    outdated: HashSet<Symbol>,
    imported: HashSet<PathBuf>,
    cache_listed_at: Duration,
}

/// A program that has passed the checker.
pub struct CheckedProgram {
    program: Program,
    scope: Scope,
    steps: Vec<ProgramStep>,
}

impl CheckedProgram {
    fn last_subject_type(&self) -> Option<Type> {
        match self.steps.last()? {
            ProgramStep::Command(command) if command.verb == Verb::Show => Some(command.subjects[0].ty.clone()),
            _ => None,
        }
    }
}

impl Session {
    pub fn new(settings: Settings, limits: Limits, files: Option<Box<dyn Files>>) -> Self {
        let mut session = Self {
            cache_listed_at: limits.now(),
            engine: Engine::new(World::new(FileCache::new(files)), settings, limits),
            scope: Scope::default(),
            builtin_scope: Scope::default(),
            expressions: CheckedExpressions::default(),
            declarations: Vec::new(),
            outdated: HashSet::new(),
            imported: HashSet::new(),
        };
        let rules = session.parse_file(Source::inline("built-in games", games::RULES));
        let plan = rules.and_then(|rules| session.check(&rules)).expect("the built-in games are right");
        session.engine.extend(plan.program);
        session.scope = plan.scope;
        session.scope.callables.retain(|name, _| !name.starts_with('_'));
        session.builtin_scope = session.scope.clone();
        session
    }

    pub fn sources(&self) -> &Sources {
        self.engine.world.sources()
    }

    pub fn program(&self) -> &Program {
        self.engine.world.program()
    }

    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    pub fn declarations(&self) -> &[Declaration] {
        &self.declarations
    }

    /// Asks the perfect player outside any `play`.
    pub fn ask_player<T>(&mut self, sink: &mut dyn Sink, ask: impl FnOnce(&mut Player) -> Fallible<T>) -> Fallible<T> {
        let answer = ask(&mut Player::new(&mut self.engine));
        end_step(&mut self.engine, sink);
        answer.map_err(|problem| problem.outside(games::SOURCE))
    }

    /// Whether `verify` has anything to check.
    pub fn has_reduced(&self) -> bool {
        !self.engine.reduce_samples.is_empty()
    }

    /// Checks the `reduce` rules of the games that have been asked about since the last time.
    pub fn verify(&mut self) -> Fallible<Vec<Verified>> {
        verify_reduces(&mut self.engine).map_err(Halt::into_problem)
    }

    /// Forgets all values if memory is short.
    pub fn shed_memory(&mut self) {
        if self.engine.limits.is_short_of_memory() {
            self.engine.forget(Stale::AllValues);
        }
    }

    /// Prepares for the next entry of the REPL.
    pub fn begin_entry(&mut self) {
        self.imported.clear();
        self.engine.notes.begin_entry();
        let limits = &self.engine.limits;
        limits.restart();
        if let Some(cache) = limits.cache().filter(|_| limits.now() - self.cache_listed_at > REFRESH_INTERVAL) {
            cache.refresh();
            self.cache_listed_at = limits.now();
        }
    }

    /// Saves the work of a long entry, since no one knows when the next will come.
    pub fn end_entry(&mut self) {
        let limits = &self.engine.limits;
        if limits.cache().is_some() && limits.elapsed() >= LONG_ENTRY {
            self.save()
        } else {
            saving::save_if_due(&mut self.engine)
        }
    }

    /// Saves all that is new, if there is a cache.
    pub fn save(&mut self) {
        saving::save(&mut self.engine);
    }

    /// The statements of a file, with its imports in their places.
    pub fn parse_file(&mut self, source: Source) -> Checked<Vec<Statement>> {
        let identity = self.engine.world.files().identify(source.name.as_ref());
        self.parse_with(source, syntax::parse_program, &mut vec![identity])
    }

    /// The statements of a text that may end in a bare expression.
    pub fn parse_entry(&mut self, source: Source) -> Checked<Vec<Statement>> {
        self.parse_with(source, syntax::parse_entry, &mut Vec::new())
    }

    /// `open` holds the files that are being imported.
    fn parse_with(
        &mut self,
        source: Source,
        parse: fn(SourceId, &str) -> Checked<Vec<Statement>>,
        open: &mut Vec<PathBuf>,
    ) -> Checked<Vec<Statement>> {
        if source.text.len() > MAX_SOURCE_BYTES {
            return Err(source_too_large(&source.name).into());
        }
        self.engine.limits.reserve(syntax::memory_needed(&source.text), 1)?;
        let (text, folder) = (source.text.clone(), source.folder.clone());
        let mut statements = Vec::new();
        for statement in parse(self.engine.world.add_source(source), &text)? {
            match statement {
                Statement::Import { path, span } => statements.extend(self.import(folder.join(path), span, open)?),
                other => statements.push(other),
            }
        }
        Ok(statements)
    }

    fn import(&mut self, path: PathBuf, place: Span, open: &mut Vec<PathBuf>) -> Checked<Vec<Statement>> {
        let identity = self.engine.world.files().identify(&path);
        if let Some(first) = open.iter().position(|file| *file == identity) {
            let names = open[first..]
                .iter()
                .chain([&identity])
                .map(|file| file.file_name().unwrap_or_default().to_string_lossy());
            let problem =
                Problem::mistake(format!("imports go round in a cycle: {}", names.collect::<Vec<_>>().join(" -> ")));
            return Err(problem.at(place).help("move what the files share into a file of its own").into());
        }
        if open.len() > MAX_NESTING {
            let problem = Problem::limit(format!("imports are nested more than {MAX_NESTING} deep"));
            return Err(problem.at(place).help("import the files side by side").into());
        }
        if !self.imported.insert(identity.clone()) {
            return Ok(Vec::new());
        }
        let text = self.engine.world.files().read_source(&path).map_err(|problem| problem.at(place))?;
        open.push(identity);
        let statements = self.parse_with(Source::file(&path, text), syntax::parse_program, open);
        open.pop();
        Ok(declarations(statements?))
    }

    /// Replaces the right sides of `let`s.
    pub fn apply(&mut self, overrides: &[Override], statements: &mut [Statement]) -> Checked<()> {
        for Override { name, value } in overrides {
            let source = self.engine.world.add_source(Source::inline(&format!("--set {name}"), value));
            let replacement = syntax::parse_expression(source, &self.sources().get(source).text)?;
            let mut lets: Vec<_> = statements
                .iter_mut()
                .filter_map(|statement| match statement {
                    Statement::Declare(Declaration { name, kind: DeclarationKind::Let { value, .. }, .. }) => {
                        Some((&*name.text, value))
                    }
                    _ => None,
                })
                .collect();
            match lets.iter_mut().find(|(known, _)| known == name) {
                Some((_, value)) => **value = replacement,
                None => {
                    let guess = closest(name, lets.iter().map(|(known, _)| *known));
                    let help = guess
                        .map_or(format!("`--set` replaces a value: add `let {name} = …` to the program"), |guess| {
                            format!("did you mean `{guess}`?")
                        });
                    return Err(Problem::mistake(format!("there is no `let {name}` to set")).help(help).into());
                }
            }
        }
        Ok(())
    }

    pub fn check(&self, statements: &[Statement]) -> Checked<CheckedProgram> {
        let (mut program, mut scope) = (self.program().clone(), self.scope.clone());
        let steps = check::check(&mut program, &mut scope, statements)?;
        Ok(CheckedProgram { program, scope, steps })
    }

    /// The plan's names take effect if all of it runs, or if Ctrl-C stops it when every `let` has its value.
    pub fn run(&mut self, plan: CheckedProgram, sink: &mut dyn Sink) -> Checked<()> {
        self.expressions.clear();
        let engine = &mut self.engine;
        engine.extend(plan.program);
        let last_let = plan.steps.iter().rposition(|step| matches!(step, ProgramStep::Define(..)));
        for (index, step) in plan.steps.into_iter().enumerate() {
            let result = match step {
                ProgramStep::Command(command) => run_command(engine, &command, &plan.scope, sink),
                ProgramStep::Define(global, definition) => {
                    let answers = Answers::of(engine, &definition.value, []);
                    let value = answers.eval(&mut Interpreter::new(engine, &[], definition.slots));
                    value.map(|value| engine.world.define(global, definition, value)).map_err(Halt::into_problem)
                }
            };
            end_step(engine, sink);
            if let Err(problem) = result {
                if problem.cause == Cause::Interrupted && Some(index) > last_let {
                    self.scope = plan.scope;
                }
                return Err(problem.into());
            }
        }
        self.scope = plan.scope;
        Ok(())
    }

    /// Runs a file's declarations, and then one command on its last `position`.
    pub fn run_on_last_position(
        &mut self,
        verb: Verb,
        source: Source,
        overrides: &[Override],
        destination: Option<String>,
        sink: &mut dyn Sink,
    ) -> Checked<()> {
        let name = source.name.clone();
        let mut statements = declarations(self.parse_file(source)?);
        self.apply(overrides, &mut statements)?;
        let position = positions(&statements).last().ok_or_else(|| {
            Problem::mistake(format!("`{name}` has no `position`"))
                .help("add one, as in `position start = Nim(3) + Nim(5)`")
        })?;
        let destination = destination.map(|path| {
            let span = self.engine.world.add_whole_source(Source::inline("--to", &path));
            ExprSyntax::leaf(ExprKind::Str(path), span)
        });
        statements.push(Statement::Command(CommandSyntax { destination, ..CommandSyntax::of(verb, position) }));
        let plan = self.check(&statements)?;
        self.run(plan, sink)
    }

    /// Runs a file as `gamelang run` does.
    pub fn run_file(&mut self, source: Source, overrides: &[Override], sink: &mut dyn Sink) -> Checked<Ran> {
        let own = self.sources().next_id();
        let mut statements = self.parse_file(source)?;
        self.apply(overrides, &mut statements)?;
        solve_positions_by_default(&mut statements, own);
        let plan = self.check(&statements)?;
        self.run(plan, sink)?;
        Ok(if has_command(&statements) { Ran::Commands } else { Ran::OnlyDeclarations })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ran {
    Commands,
    OnlyDeclarations,
}

fn end_step(engine: &mut Engine, sink: &mut dyn Sink) {
    engine.code.release_frames();
    // A search that has taken all the memory would leave none for the next question.
    let limits = &engine.limits;
    if limits.elapsed() >= LONG_ENTRY && limits.allows_long_search() && limits.spare_memory() < limits.memory_cap() / 32
    {
        saving::save(engine);
        engine.forget(Stale::AllValues);
        engine.limits.cache().into_iter().for_each(Cache::refresh);
    }
    engine.notes.take().iter().for_each(|note| sink.note(note));
}

fn has_command(statements: &[Statement]) -> bool {
    statements.iter().any(|statement| matches!(statement, Statement::Command(_)))
}

/// A program with no command solves each `position` that is written in its `own` source.
pub fn solve_positions_by_default(statements: &mut Vec<Statement>, own: SourceId) {
    if !has_command(statements) {
        let own_positions = positions(statements).filter(|position| position.span.source == own);
        statements.extend(own_positions.map(|position| command(Verb::Solve, position)).collect::<Vec<_>>());
    }
}

pub fn declarations(mut statements: Vec<Statement>) -> Vec<Statement> {
    statements.retain(|statement| matches!(statement, Statement::Declare(_)));
    statements
}

/// The name of each `position`, as an expression.
fn positions(statements: &[Statement]) -> impl Iterator<Item = ExprSyntax> {
    statements.iter().filter_map(|statement| match statement {
        Statement::Declare(Declaration { name, kind: DeclarationKind::Let { is_position: true, .. }, .. }) => {
            Some(ExprSyntax::leaf(ExprKind::Name(name.text.clone()), name.span))
        }
        _ => None,
    })
}

fn command(verb: Verb, subject: ExprSyntax) -> Statement {
    Statement::Command(CommandSyntax::of(verb, subject))
}
