//! The README and the manual: each `game` block is run, and must print the `output` block that follows it.

use std::fs::read_to_string;

use crate::{files_in, gamelang, in_project};

/// Each fenced block, with its language.
fn blocks(page: &str) -> Vec<(&str, &str)> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')).collect()
}

#[test]
fn the_examples_print_what_the_pages_show() {
    let mut checked = 0;
    for path in files_in("docs", "md").into_iter().chain([in_project("README.md")]) {
        let page = read_to_string(&path).unwrap();
        let blocks = blocks(&page);
        // A block marked `game continued` has the declarations of the one before it.
        let (mut program, mut printed_before) = (String::new(), String::new());
        for (index, &(language, code)) in blocks.iter().enumerate().filter(|(_, block)| block.0.starts_with("game")) {
            if language == "game" {
                (program, printed_before) = Default::default();
            }
            program += code;
            let run = gamelang(&["run", "-"], &program);
            let printed = run.out[printed_before.len()..].trim_start_matches('\n');
            match blocks.get(index + 1) {
                Some(&("output", expected)) => {
                    assert_eq!((printed, run.status), (expected, 0), "{path:?}\n{}", run.err)
                }
                Some(&("error", expected)) => assert_eq!(run.err, expected, "{path:?}"),
                _ => assert_eq!(run.status, 0, "{path:?}\n{code}\n{}", run.err),
            }
            printed_before = run.out;
            checked += 1;
        }
    }
    assert!(checked > 10);
}

#[test]
fn the_readme_shows_the_bundled_split_nim() {
    let readme = read_to_string(in_project("README.md")).unwrap();
    assert!(readme.contains(&read_to_string(in_project("examples/splitnim.game")).unwrap()));
}
