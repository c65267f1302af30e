//! Arguments, files, limits and exit statuses.

use std::io::Read;
use std::process::Stdio;

use crate::{command, folder_with, gamelang, gamelang_in};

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
fn limits_end_a_run_with_status_3_and_keep_its_results() {
    let endless = [
        "print count(k % 3 == 0 for k in 0..10 ** 18)",
        "game G(n) { move for k in 1..10 ** 17 if k < 0 -> G(0) } print grundy(G(1))",
        "print any(len(p) == 0 for p in permutations(1..30))",
    ];
    for (program, mode) in endless.into_iter().flat_map(|program| [(program, "--stats"), (program, "--plain")]) {
        let run = gamelang(&["eval", &format!("print 1 {program}"), "--timeout", "0.2", mode], "");
        assert!(run.status == 3 && run.out == "1\n" && run.err.contains("out of time"), "{program}\n{}", run.err);
    }
    let run = gamelang(&["eval", "game Up(n) { move -> Up(n + 1) } print grundy(Up(0))", "--max-memory", "40M"], "");
    assert!(run.status == 3 && run.err.contains("out of memory") && run.err.contains("-> Up("), "{}", run.err);
}

#[test]
fn the_timeout_holds_in_kernels_in_threads_and_while_waiting_for_input() {
    let long = [
        "game G(n) { move for k in 1..isqrt(n) -> G(n - k * k) } print sum(grundy(G(n)) for n in 0..10 ** 9)",
        "print grundy(Octal(\"0.007\", 10 ** 7))",
        "game G(n, r) { move for k in 1..r -> G(n - k, min(2 * k, n - k)) } print grundy(G(20000, 19999))",
        "game G(b: board) { move for d in placements(b, board(\"##\")) -> G(b - d) } print wins(G(board(9, 9)))",
    ];
    for program in long {
        let run = gamelang(&["eval", program, "--timeout", "0.3"], "");
        assert!(run.status == 3 && run.err.contains("out of time"), "{program}\n{}", run.err);
    }
    let folder = folder_with(&[]);
    let mut waiting =
        crate::command(folder.path(), &["eval", "print 1 print read(\"-\")", "--timeout=0.1", "--format=json"]);
    let mut child = waiting.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let _never_closed = child.stdin.take();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert!(String::from_utf8_lossy(&output.stdout).lines().next().is_some_and(|line| line.contains("print")));
}

#[cfg(target_os = "linux")]
#[test]
fn a_cap_on_the_address_space_is_a_limit_like_any_other() {
    let capped = |program: &str| {
        let script = ["-c", "ulimit -v 300000; exec \"$0\" eval \"$1\"", env!("CARGO_BIN_EXE_gamelang"), program];
        std::process::Command::new("sh").args(script).output().unwrap()
    };
    assert_eq!(capped("print grundy(Octal(\"0.77\", 5000))").stdout, b"1\n");
    for program in ["game Up(n) { move -> Up(n + 1) } print grundy(Up(0))", "fn f(n) -> int = f(n + 1) + 1 print f(0)"]
    {
        assert_eq!(capped(program).status.code(), Some(3), "{program}");
    }
}

#[test]
fn a_source_too_large_for_memory_is_refused_before_it_is_parsed() {
    let run = gamelang(&["run", "-", "--max-memory", "100M"], &format!("print len([{}1])", "1,".repeat(1_000_000)));
    assert!(run.status == 3 && run.err.contains("this needs"), "{}", run.err);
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
fn an_edge_list_is_never_misread_in_silence() {
    let read = |text: &str| gamelang(&["eval", "len(edges(graph(read(\"-\"))))"], text);
    for text in ["sep=;\n1;2\n2;3\n", "```\n1 2\n2 3\n```\n", "1.0,2.0\n2.0,3.0\n"] {
        assert_eq!(read(text).out, "2\n", "{text}");
    }
    for (text, words) in [("1,2\n#N/A,3\n", "spreadsheet"), ("Start,End\na,b\nb,c\n", "headings"), ("", "no vertex")] {
        assert!(read(text).err.contains(words), "{text}");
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

#[cfg(unix)]
#[test]
fn a_closed_pipe_ends_a_run_quietly_and_ctrl_c_with_130() {
    for interrupt in [false, true] {
        let program = if interrupt { "print 1 print count(k < 0 for k in 0..10 ** 18)" } else { "print 1..10 ** 18" };
        let mut child =
            command(".".as_ref(), &["eval", program]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 2]).unwrap();
        if interrupt {
            std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
        }
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            (output.status.code(), output.stderr.is_empty()),
            (Some(if interrupt { 130 } else { 0 }), !interrupt)
        );
    }
}
