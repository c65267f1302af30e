//! Arguments, files and exit statuses.

use crate::{folder_with, gamelang, gamelang_in};

#[test]
fn a_missing_file_named_like_an_example_runs_it_and_says_so() {
    let run = gamelang(&["run", "splitnim.game"], "");
    assert!(run.out.contains("take k=6") && run.err.contains("bundled example"));
    let folder = folder_with(&[("splitnim.game", b"print 7")]);
    assert_eq!(gamelang_in(folder.path(), &["run", "splitnim.game"], "").out, "7\n");
}

#[test]
fn set_replaces_a_let() {
    assert_eq!(gamelang(&["eval", "let k = 1 / 0; print k * k", "--set", "k=2 + 3"], "").out, "25\n");
    let run = gamelang(&["eval", "let size = 1; print size", "--set", "sise=2"], "");
    assert!(run.status == 2 && run.err.contains("did you mean `size`"));
}

#[test]
fn imports_and_reads_are_relative_to_their_file_and_bring_no_commands() {
    let folder = folder_with(&[
        ("my games/main.game", "import \"规则/a.game\" import \"规则/b.game\"\nposition start = Nim(n + m)".as_bytes()),
        ("my games/规则/a.game", b"import \"b.game\"\nlet n = m + 1\nprint 99\nposition hidden = Nim(1)"),
        ("my games/规则/b.game", b"let m = sum(ints(read(\"data.txt\")))"),
        ("my games/规则/data.txt", b"1 2\r\n"),
        ("loop.game", b"import \"loop.game\""),
    ]);
    let run = gamelang_in(folder.path(), &["run", "my games/main.game"], "");
    assert!(run.out.starts_with("Nim(7)\n") && run.out.matches("Grundy").count() == 1, "{}{}", run.out, run.err);
    assert_eq!(gamelang_in(folder.path(), &["eval", "-f", "my games/main.game", "n"], "").out, "4\n");
    assert!(gamelang_in(folder.path(), &["check", "loop.game"], "").err.contains("loop.game -> loop.game"));
}

#[test]
fn files_that_are_no_programs_are_refused() {
    let folder =
        folder_with(&[("empty.game", b" \n"), ("binary.game", b"\x7fELF\x01\0\0\0\0\0"), ("old.game", b"# caf\xe9")]);
    let names = ["empty.game", "binary.game", "old.game", "emty.game", "."];
    let runs = names.map(|name| gamelang_in(folder.path(), &["run", name], ""));
    assert!(runs.iter().all(|run| run.status == 2));
    insta::assert_snapshot!(runs.map(|run| run.err).concat());
}

#[test]
fn check_runs_nothing() {
    let folder = folder_with(&[("good.game", b"print 1 / 0"), ("bad.game", b"print 1 + true")]);
    assert_eq!(gamelang_in(folder.path(), &["check", "good.game"], "").status, 0);
    assert_eq!(gamelang_in(folder.path(), &["check", "bad.game", "good.game"], "").status, 2);
}

#[test]
fn a_program_and_its_data_read_the_same_however_they_are_saved() {
    let program = "import \"规则 一.game\"\nlet g = graph(read(\"边 list.txt\"))\nprint twice(len(edges(g))), ints(read(\"边 list.txt\"))\n";
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    type Saving<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let ways: [Saving; 5] = [
        &|text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        &|text| utf16(&text.replace('\n', "\r\n")),
        &|text| text.replace(" = ", "\t=\t").replace("1 ", "1\t").into(),
        &|text| text.replace(" = ", "\u{a0}=\u{a0}").replace("1 ", "1\u{a0}").into(),
        &|text| text.trim_end().into(),
    ];
    for save in ways {
        let [main, rules, edges] = [program, "fn twice(n) = 2 * n\n", "1 7\n1 3\n"].map(save);
        let folder = folder_with(&[
            ("我的 游戏/a b.game", &main),
            ("我的 游戏/规则 一.game", &rules),
            ("我的 游戏/边 list.txt", &edges),
        ]);
        let run = gamelang_in(folder.path(), &["run", "我的 游戏/a b.game"], "");
        assert_eq!(run.out, "4 [1, 7, 1, 3]\n", "{}", run.err);
    }
}

#[test]
fn stats_tell_the_path() {
    let program = "game G(n) { move for k in 1..n -> G(n - k) } print grundy(G(300))";
    let fast = gamelang(&["eval", program, "--stats", "--threads", "1"], "").err;
    assert!(fast.contains("native code, dense table") && fast.contains("301") && fast.contains("45150"), "{fast}");
    assert!(gamelang(&["eval", &program.replace("300", "3000"), "--stats"], "").err.contains("ray kernel"));
    assert!(gamelang(&["eval", program, "--stats", "--plain"], "").err.contains("G: interpreter, hash table\n"));
}

#[test]
fn a_loop_over_an_empty_list_does_not_keep_a_game_from_being_compiled() {
    let program = "let extra = []
        game G(n) {
          move for j in 1..n if j % 3 != n % 5 -> G(n - j)
          move for k in extra if k <= n -> G(n - k)
        }
        print grundy(G(300))";
    let run = gamelang(&["eval", program, "--stats"], "");
    assert!(run.err.contains("native code"), "{}", run.err);
    assert_eq!(run.out, gamelang(&["eval", program, "--plain"], "").out);
}

#[test]
fn a_game_with_many_laws_gets_only_a_few_notes() {
    let notes = |command: &str| {
        let rules = "game G(n, k) { move for step in [1, k] if step <= n -> G(n - step, k) }";
        gamelang(&["eval", &format!("{rules} {command} for k in 2..9")], "").err
    };
    let printed = notes("print wins(G(10 ** 15, k))");
    assert_eq!(printed.lines().count(), 5, "{printed}");
    assert!(printed.ends_with("G has more proved laws in use, which are not listed\n"));
    // Each result of `solve` names its own law.
    assert_eq!(notes("solve G(10 ** 15, k)"), "");
}
