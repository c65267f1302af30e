//! Each diagnostic is a tiny program in `tests/diagnostics`, and a snapshot of what it shows.

use crate::files_in;

#[test]
fn every_mistake_is_shown_with_its_place_and_its_mend() {
    for path in files_in("tests/diagnostics", "txt") {
        let mut shown = String::new();
        for program in std::fs::read_to_string(&path).unwrap().split("\n\n") {
            let error = gamelang::Runner::new().run(program.trim_end()).expect_err(program);
            shown += &format!("{}\n{:?}\n{error}\n", program.trim_end(), error.kind());
        }
        insta::assert_snapshot!(path.file_stem().unwrap().to_str().unwrap(), shown);
    }
}

#[test]
fn huge_sources_get_short_messages() {
    let far = format!("print [{}nope]", "1, ".repeat(30_000));
    let deep = format!("print {}1{}", "(".repeat(300), ")".repeat(300));
    let long = format!("print 1{}", " + 1".repeat(20_000));
    let conditions = format!("print {}true", "if ".repeat(100_000));
    for (program, words) in [(far, ":1:90008"), (deep, "256"), (long, "10000"), (conditions, "too deep")] {
        let message = gamelang::Runner::new().run(&program).unwrap_err().to_string();
        assert!(message.contains(words) && message.len() < 2000, "{message}");
    }
    let allowed = format!("fn f(n) = n{}\nprint {}f(1){}", " + n".repeat(9000), "(".repeat(250), ")".repeat(250));
    assert_eq!(gamelang::Runner::new().run(&allowed).unwrap(), "9001\n");
}
