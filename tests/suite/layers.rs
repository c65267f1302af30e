//! Holds the source to the layers that `docs/architecture.md` describes.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::in_project;

/// Each folder of `src`, with the others that it may import.
const LAYERS: &[(&str, &[&str])] = &[
    ("base", &[]),
    ("math", &["base"]),
    ("language", &["base", "math"]),
    ("compile", &["base", "math", "language"]),
    ("engine", &["base", "math", "language", "compile"]),
    ("report", &["base", "math", "language", "engine"]),
    ("host", &["base", "engine", "report"]),
    ("api", &["base", "math", "language", "engine", "report", "host"]),
    ("cli", &["base", "math", "language", "engine", "report", "host"]),
];
const CORE: [&str; 6] = ["base", "math", "language", "compile", "engine", "report"];
/// A part of the engine may import only those before it.
const ENGINE: [&str; 11] =
    ["results", "settings", "memo", "state", "saving", "runtime", "theory", "strategy", "query", "command", "session"];
const SYSTEM_NAMES: &[&str] = &[
    "Instant",
    "SystemTime",
    "std::fs",
    "std::env",
    "std::net",
    "std::process",
    "std::thread",
    "stdin",
    "stdout",
    "stderr",
    "print!",
    "println!",
];

struct Module {
    /// The path from the crate's root, such as `["engine", "memo"]`.
    path: Vec<String>,
    /// The source without its comments and tests.
    code: String,
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// Relies on rustfmt, which ends a module with a brace on a line of its own.
fn without_comments_and_tests(text: &str) -> String {
    let code = match text.split_once("mod tests {\n") {
        Some((before, tests)) => [before, tests.split_once("\n}\n").unwrap().1].concat(),
        None => text.to_owned(),
    };
    code.lines().map(|line| line.split_once("//").map_or(line, |(code, _)| code)).join("\n")
}

fn modules_of(layer: &str) -> Vec<Module> {
    let src = in_project("src");
    let files = files_under(&src.join(layer)).into_iter().filter(|file| !file.ends_with("tests.rs"));
    let read = |file: PathBuf| {
        let (text, name) =
            (std::fs::read_to_string(&file).unwrap(), file.strip_prefix(&src).unwrap().with_extension(""));
        Module {
            path: name.iter().map(|part| part.to_str().unwrap().to_owned()).filter(|part| part != "mod").collect(),
            code: without_comments_and_tests(&text),
        }
    };
    files.map(read).collect()
}

impl Module {
    /// Gives each path that starts with `crate` or `super`, from the crate's root. A group in braces ends in `""`.
    fn imports(&self) -> impl Iterator<Item = Vec<&str>> {
        self.code.split(|c: char| !(c.is_alphanumeric() || "_:".contains(c))).filter_map(|written| {
            let parts = written.split("::").collect_vec();
            let (kept, skipped) = match parts.iter().take_while(|&&part| part == "super").count() {
                0 if parts[0] == "crate" => (0, 1),
                0 => return None,
                ups => (self.path.len().saturating_sub(ups), ups),
            };
            let start = self.path[..kept].iter().map(String::as_str);
            (parts.len() > 1).then(|| start.chain(parts[skipped..].iter().copied()).collect())
        })
    }
}

#[test]
fn imports_are_spelt_so_that_these_tests_can_read_them() {
    let unreadable = ["crate::{", "crate as ", "use crate::engine;", "super::{super", "self::super", "use std::{"];
    for module in LAYERS.iter().flat_map(|(layer, _)| modules_of(layer)) {
        for spelling in unreadable {
            let is_used = module.code.replace("{\n    ", "{").contains(spelling);
            assert!(
                !is_used,
                "{:?} has `{spelling}`: write one `use`, with its whole path, for each module",
                module.path
            );
        }
    }
}

#[test]
fn a_layer_imports_only_those_that_it_may_know() {
    let folders = in_project("src").read_dir().unwrap().filter(|entry| entry.as_ref().unwrap().path().is_dir());
    assert_eq!(folders.count(), LAYERS.len() + 2, "every folder but `twins` and `fuzzing` needs a row in LAYERS");
    for (layer, known) in LAYERS {
        for module in modules_of(layer) {
            for import in module.imports() {
                assert!(import[0] == *layer || known.contains(&import[0]), "{:?} imports {import:?}", module.path);
            }
        }
    }
}

#[test]
fn a_part_of_the_engine_imports_only_earlier_parts() {
    let rank = |part: &str| ENGINE.iter().position(|&listed| listed == part);
    for module in modules_of("engine").iter().filter(|module| module.path.len() > 1) {
        let own = rank(&module.path[1]).expect("every part of the engine is listed in ENGINE");
        for import in module.imports().filter(|import| import.len() > 1 && import[0] == "engine") {
            assert!(rank(import[1]).is_some_and(|other| other <= own), "{:?} imports {import:?}", module.path);
        }
    }
}

#[test]
fn the_core_reaches_the_system_only_through_the_platform() {
    for module in CORE.into_iter().flat_map(modules_of) {
        for name in SYSTEM_NAMES {
            assert!(!module.code.contains(name), "{:?} uses {name}", module.path);
        }
    }
}

#[test]
fn no_two_types_have_one_name() {
    // The public types stand for the engine's, and so have their names.
    let inner = LAYERS.iter().filter(|(layer, _)| *layer != "api");
    let modules = inner.flat_map(|(layer, _)| modules_of(layer)).collect_vec();
    let types = modules.iter().flat_map(|module| {
        let words = module.code.split(|c: char| !c.is_alphanumeric()).tuple_windows();
        let declared = words.filter(|(keyword, _)| ["struct", "enum", "trait"].contains(keyword));
        declared.map(|(_, name)| name).filter(|name| name.starts_with(char::is_uppercase))
    });
    // A build without the feature `native` has a `Compiler` of its own.
    assert_eq!(types.duplicates().collect_vec(), ["Compiler"]);
}
