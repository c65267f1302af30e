//! Programs with known answers. `NAME.game` must print `NAME.out`, where there is one; a comment `# exit: 2` gives its
//! status, and `# says: word` something that its messages contain.

use std::fs::read_to_string;

use crate::{files_in, gamelang};

fn check_folder(topic: &str) {
    for path in files_in(&format!("tests/cases/{topic}"), "game") {
        let text = read_to_string(&path).unwrap();
        let directives = |name: &'static str| text.lines().filter_map(move |line| line.strip_prefix(name));
        let is_directive = |line: &&str| line.starts_with("# exit: ") || line.starts_with("# says: ");
        let program = text.lines().filter(|line| !is_directive(line)).collect::<Vec<_>>().join("\n");
        let run = gamelang(&["run", "-"], &program);
        assert_eq!(run.status.to_string(), directives("# exit: ").next().unwrap_or("0"), "{path:?}\n{}", run.err);
        if let Ok(expected) = read_to_string(path.with_extension("out")) {
            assert_eq!(run.out, expected, "{path:?}");
        }
        for word in directives("# says: ") {
            assert!(run.out.contains(word) || run.err.contains(word), "{path:?} does not say {word}:\n{}", run.err);
        }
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
fn other_endings_and_laws() {
    ["endings", "laws"].into_iter().for_each(check_folder);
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
