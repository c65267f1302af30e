//! Tests of the library without its default features: `cargo test --no-default-features --test core`.
#![cfg(not(feature = "host"))]

use std::time::Duration;

use gamelang::{ErrorKind, Output, Runner, Session};

const TAKE: &str = "game Take(n) { move for k in [1, 3, 4] if k <= n -> Take(n - k) }";

#[test]
fn games_are_solved_as_plain_search_solves_them() {
    let program = format!(
        "{TAKE}
        game Wythoff(a, b) {{
          move for k in 1..a -> Wythoff(a - k, b)
          move for k in 1..b -> Wythoff(a, b - k)
          move for k in 1..min(a, b) -> Wythoff(a - k, b - k)
        }}
        print [grundy(Take(n)) for n in 0..7]
        solve Wythoff(70, 90) + Take(5000)
        solve misere(Take(9) + Take(4))"
    );
    let output = Runner::new().run(&program).unwrap();
    assert!(output.starts_with("[0, 1, 0, 1, 2, 3, 2, 0]\n"), "{output}");
    assert_eq!(output, Runner::new().plain(true).run(&program).unwrap());
}

#[test]
fn a_huge_heap_is_valued_by_its_law() {
    let output = Runner::new().run(&format!("{TAKE} print grundy(Take(7 * 10 ** 17 + 5))")).unwrap();
    assert!(output.starts_with("3\n"), "{output}");
}

#[test]
fn endless_work_meets_its_timeout() {
    let endless = "game Up(n) { move -> Up(n + 1) } solve Up(0)";
    let error = Runner::new().timeout(Duration::from_millis(20)).run(endless).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
}

#[test]
fn files_are_refused_with_a_reason() {
    for program in ["print read(\"Cargo.toml\")", "import \"examples/splitnim.game\"", "dag Nim(2) to \"nim.svg\""] {
        let error = Runner::new().run(program).unwrap_err().to_string();
        assert!(error.contains("no files here") || error.contains("files cannot be written here"), "{error}");
    }
}

#[test]
fn a_function_that_grows_hot_finishes_with_no_compiler_to_take_it_over() {
    let program =
        format!("{TAKE} print count(loses(Take(n)) for n in 0..<7000) assert count(true for n in 1..9000) == 0");
    let error = Runner::new().run(&program).unwrap_err();
    assert_eq!((error.kind(), error.output()), (ErrorKind::Refuted, "2000\n"));
}

#[test]
fn a_session_reads_the_texts_that_it_is_given_and_hands_files_back() {
    let mut session = Session::new();
    session.set_file("rules.game", TAKE);
    session.set_file("-", "4 5");
    let outputs = session.run(r#"import "rules.game" table Take(n) for n in ints(read("-")) to "out.csv""#).unwrap();
    let [Output::File(file)] = &outputs[..] else { panic!("{outputs:?}") };
    assert_eq!((file.path.to_str(), file.contents.as_deref()), (Some("out.csv"), Some("n,Take(n)\n4,2\n5,3\n")));
}
