//! The REPL's own commands, which start with a colon.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Instant;

use itertools::Itertools;

use super::Repl;
use crate::base::{Problem, Source, closest, counted};
use crate::cli::console::note;
use crate::engine::Checked;
use crate::host::files::{Disk, write_atomically};
use crate::language::builtins::{self, games};
use crate::language::check::Callable;
use crate::language::check::uses::Symbol;
use crate::report::{Format, json, reference};

pub const COMMANDS: [(&str, &str, &str); 9] = [
    (":help", "[NAME]", "this page; or what a name or a keyword means"),
    (":type", "EXPR", "the type of an expression"),
    (":list", "", "what has been defined"),
    (":load", "FILE", "run a file, and keep its definitions"),
    (":reload", "", "load the last file again"),
    (":save", "FILE", "write the definitions to a .game file; `:save!` may overwrite"),
    (":reset", "", "forget everything"),
    (":time", "[ENTRY]", "time one entry; alone, switch timing on or off"),
    (":quit", "", "leave, as Ctrl-D does"),
];

impl Repl<'_> {
    pub(super) fn meta(&mut self, line: &str) -> Checked<()> {
        let (command, argument) =
            line.split_once(char::is_whitespace).map_or((line, ""), |(command, rest)| (command, rest.trim()));
        let usage =
            COMMANDS.iter().find(|(name, ..)| *name == command.trim_end_matches('!')).map(|(_, usage, _)| *usage);
        if let Some(usage) = usage.filter(|usage| !usage.starts_with('[') && usage.is_empty() != argument.is_empty()) {
            return Err(Problem::mistake(format!("`{command}` is not written like that"))
                .help(format!("write `{}`", [command, usage].join(" ").trim()))
                .into());
        }
        let path = || PathBuf::from(argument.trim_matches(['"', '\'']).replace("\\ ", " "));
        match command {
            ":help" | ":h" | ":?" => self.help(argument),
            ":type" | ":t" => {
                let entry = self.session.parse_entry(Source::inline("entry", argument))?;
                let ty = self
                    .session
                    .type_of(&entry)?
                    .ok_or_else(|| Problem::mistake("only an expression has a type").help("write `:type 1 + 2`"))?;
                self.say(&ty.to_string())
            }
            ":list" => {
                let signatures = self
                    .session
                    .declarations()
                    .iter()
                    .filter_map(|declaration| self.signature(&Symbol::of(declaration)))
                    .join("\n");
                self.say(if signatures.is_empty() { "nothing has been defined yet" } else { &signatures })
            }
            ":load" => self.load(path()),
            ":reload" => self.load(
                self.last_file
                    .clone()
                    .ok_or_else(|| Problem::mistake("no file has been loaded").help("write `:load FILE`"))?,
            ),
            ":save" | ":save!" => self.save(path(), command.ends_with('!')),
            ":reset" => {
                self.session.save();
                self.session = self.invocation.session(Disk::new(&self.invocation.limits));
                Ok(())
            }
            ":time" if argument.is_empty() => {
                self.timing = !self.timing;
                self.say(if self.timing { "timing is on" } else { "timing is off" })
            }
            ":time" => self.timed(argument),
            _ => {
                let guess = closest(command, COMMANDS.map(|(name, ..)| name));
                let help = guess.map_or("`:help` lists them".to_owned(), |guess| format!("did you mean `{guess}`?"));
                Err(Problem::mistake(format!("there is no command `{command}`")).help(help).into())
            }
        }
    }

    fn say(&mut self, text: &str) -> Checked<()> {
        Ok(self.invocation.console.write(|printer, out| match printer.format {
            Format::Json => json::write_reply(text, out),
            _ => writeln!(out, "{text}"),
        })?)
    }

    pub(super) fn timed(&mut self, entry: &str) -> Checked<()> {
        let start = Instant::now();
        self.evaluate(entry).map(|()| self.invocation.console.note(&format!("{:.3} s", start.elapsed().as_secs_f64())))
    }

    pub(super) fn load(&mut self, path: PathBuf) -> Checked<()> {
        let source = Disk::new(&self.invocation.limits).program(&path, &mut note)?;
        self.last_file = Some(path);
        let mut statements = self.session.parse_file(source)?;
        // `--set` is for the file that the REPL was started with.
        let overrides = if self.first_file == self.last_file { &self.invocation.options.overrides[..] } else { &[] };
        self.session.apply(overrides, &mut statements)?;
        self.session.enter(statements, &mut self.invocation.console)
    }

    fn save(&mut self, mut path: PathBuf, overwrite: bool) -> Checked<()> {
        if path.extension().is_none() {
            path.set_extension("game");
        }
        let name = path.display().to_string();
        if path.extension().is_some_and(|extension| extension != "game") {
            return Err(Problem::mistake(format!("`{name}` is not a .game file"))
                .help("choose a name that ends in .game")
                .into());
        }
        if path.exists() && !overwrite && !self.saved_files.contains(&path) {
            return Err(Problem::mistake(format!("`{name}` already exists"))
                .help(format!("`:save! {name}` overwrites it"))
                .into());
        }
        let texts = self.session.declarations().iter().map(|declaration| self.session.sources().text(declaration.span));
        let text = texts.map(|text| format!("{text}\n")).join("\n");
        write_atomically(&path, |out| out.write_all(text.as_bytes()))?;
        self.saved_files.push(path);
        self.say(&format!("saved {} to {name}", counted(self.session.declarations().len(), "definition")))
    }

    fn signature(&self, symbol: &Symbol) -> Option<String> {
        let (scope, name) = (self.session.scope(), symbol.name());
        Some(match symbol {
            Symbol::Value(_) => {
                format!("let {name}: {}", self.session.program().global_types[scope.values.get(name)?.0])
            }
            Symbol::Callable(_) => match scope.callables.get(name)? {
                Callable::Function { parameters, result, .. } => {
                    format!(
                        "fn {name}({}) -> {result}",
                        parameters.iter().map(|(name, ty)| format!("{name}: {ty}")).join(", ")
                    )
                }
                Callable::Game(game) => {
                    let parameter = |p: &crate::language::value::Parameter| {
                        if p.natural { p.name.to_string() } else { format!("{}: {}", p.name, p.ty) }
                    };
                    format!("game {name}({})", game.parameters.iter().map(parameter).join(", "))
                }
            },
        })
    }

    /// Every name that can be typed, with a signature.
    pub(super) fn names(&self) -> BTreeMap<String, String> {
        let builtin = builtins::named()
            .map(|overload| overload.signature.name)
            .map(|name| (name, builtins::overloads(name)[0].builtin.signature));
        let builtin = builtin
            .chain(games::GAMES.iter().map(|game| (game.name, game.signature)))
            .map(|(name, text)| (name.to_owned(), text.to_owned()));
        let own = self
            .session
            .declarations()
            .iter()
            .filter_map(|own| Some((own.name.text.to_string(), self.signature(&Symbol::of(own))?)));
        builtin.chain(own).collect()
    }

    fn help(&mut self, name: &str) -> Checked<()> {
        if name.is_empty() {
            let commands = COMMANDS
                .iter()
                .map(|(name, usage, help)| format!("  {:16}{help}", format!("{name} {usage}")))
                .join("\n");
            return self.say(&format!("{}\n\n{commands}\n\n{}", reference::INTRODUCTION, reference::index()));
        }
        let own = self
            .session
            .declarations()
            .iter()
            .filter(|own| *own.name.text == *name)
            .map(|own| self.session.sources().text(own.span).to_owned());
        let command = COMMANDS
            .iter()
            .filter(|(known, ..)| known[1..] == *name.trim_start_matches(':'))
            .map(|(name, usage, help)| format!("{name} {usage}\n    {help}"));
        let entries = own.chain(reference::entries(name)).chain(command).join("\n");
        if entries.is_empty() {
            let names = self.names();
            let help = closest(name, names.keys().map(String::as_str))
                .map_or("`:help` lists all names".to_owned(), |guess| format!("did you mean `{guess}`?"));
            return Err(Problem::mistake(format!("there is no help on `{name}`")).help(help).into());
        }
        self.say(&entries)
    }
}
