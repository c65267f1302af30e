//! Programs with known answers. `NAME.game` must print `NAME.out`, where there is one. Comment lines in it may add:
//!
//! - `# exit: 0 3`, the statuses that are right;
//! - `# says: word`, something that its messages contain;
//! - `# ulimit: 300`, the megabytes of address space that it gets;
//! - `# law: proved`, that its `pattern` proves a law;
//! - `# pasted: CLAIM`, an `assert` that holds with its printed law pasted in, if there is one.

use std::fs::read_to_string;
use std::path::Path;

use crate::{Finished, capped, command, files_in, finish, gamelang};

const DIRECTIVES: [&str; 5] = ["# exit: ", "# says: ", "# ulimit: ", "# law: ", "# pasted: "];

fn check_folder(topic: &str) {
    files_in(&format!("tests/cases/{topic}"), "game").iter().for_each(|path| check_case(path));
}

fn check_case(path: &Path) {
    let text = read_to_string(path).unwrap();
    let directives = |name: &'static str| text.lines().filter_map(move |line| line.strip_prefix(name));
    // A message that quotes the source must not pass by quoting a directive.
    let lines = text.lines().filter(|line| !DIRECTIVES.iter().any(|name| line.starts_with(name)));
    let program = lines.collect::<Vec<_>>().join("\n");
    let run_with = |program: &str, options: &[&str]| -> Finished {
        let command = command(path.parent().unwrap(), &[&["run", "-"], options].concat());
        match directives("# ulimit: ").next() {
            Some(megabytes) => finish(capped(&command, megabytes.parse().unwrap()), program),
            None => finish(command, program),
        }
    };
    let run = run_with(&program, &[]);
    let statuses = directives("# exit: ").next().unwrap_or("0");
    assert!(statuses.split(' ').any(|status| status == run.status.to_string()), "{path:?}\n{}", run.err);
    if let Ok(expected) = read_to_string(path.with_extension("out")) {
        let may_stop_short = run.status == 3 && statuses.contains('0');
        assert!(run.out == expected || (may_stop_short && expected.starts_with(&run.out)), "{path:?}\n{}", run.out);
    }
    for word in directives("# says: ") {
        assert!(run.out.contains(word) || run.err.contains(word), "{path:?} does not say {word}:\n{}", run.err);
    }
    if directives("# law: ").chain(directives("# pasted: ")).next().is_none() {
        return;
    }
    let found: serde_json::Value = serde_json::from_str(&run_with(&program, &["--format", "json"]).out).unwrap();
    let law = found["laws"].as_array().unwrap().iter().find(|law| law["code"].is_string());
    for evidence in directives("# law: ") {
        assert_eq!(law.unwrap()["proved"], evidence == "proved", "{path:?}");
    }
    for (claim, law) in directives("# pasted: ").zip(law) {
        let rules = program.split("pattern ").next().unwrap();
        let pasted = run_with(&format!("{rules}{}\nassert {claim}", law["code"].as_str().unwrap()), &[]);
        assert_eq!(pasted.status, 0, "{path:?}\n{}", pasted.err);
    }
}

#[test]
fn heaps_and_expressions() {
    check_folder("core");
}

#[test]
fn boards_graphs_lights_and_pebbles() {
    ["shapes", "lights", "pebbles"].into_iter().for_each(check_folder);
}

#[test]
fn tasks_from_contests_and_papers() {
    check_folder("tasks");
}

#[test]
fn levels_and_their_seeds() {
    check_folder("puzzles");
}

#[test]
fn other_endings_and_laws() {
    ["endings", "laws"].into_iter().for_each(check_folder);
}

#[test]
fn misere_sums_and_quotients() {
    check_folder("misere");
}

#[test]
fn published_theorems_and_their_near_misses() {
    check_folder("automata");
}

#[test]
fn programs_that_tempt_a_wrong_answer_or_an_abort() {
    check_folder("faults");
}

#[test]
fn files_as_other_tools_write_them() {
    check_folder("files");
}

#[test]
fn every_example_is_bundled_and_holds_its_assertions() {
    for path in files_in("examples", "game") {
        let (name, text) = (path.file_name().unwrap().to_str().unwrap(), read_to_string(&path).unwrap());
        assert!(text.contains("\nassert "), "{name} asserts nothing");
        assert_eq!(gamelang(&["examples", name], "").out, text);
        let run = gamelang(&["run", name], "1\n1 2 3\n");
        assert_eq!(run.status, 0, "{name}\n{}", run.err);
    }
}
