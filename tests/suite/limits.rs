//! Time, memory and Ctrl-C: each ends a run with a message, and what was finished is kept.

use std::fs::read_to_string;
use std::process::Stdio;

use crate::{command, folder_with, gamelang, gamelang_in};

/// It gives three rows, and then works for ever.
const STALLING_TABLE: &str = "table max(min(k, 0) for k in 0..(if n < 3 then 1 else 10 ** 18)) for n in 0..5";
const FINISHED_ROWS: &str = "0,0\n1,0\n2,0\n";

#[test]
fn limits_end_a_run_with_status_3_and_keep_its_results() {
    let endless = [
        "print count(k * k % 3 == 0 for k in 0..10 ** 18)",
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
fn each_limit_of_the_manual_is_refused_under_a_cap_with_a_way_out() {
    let squares = "game G(n) { move for k in 1..isqrt(n) -> G(n - k * k) }";
    let odd = "game G(n) { move for k in 1..n by 2 -> G(n - k) }";
    let eight_variables = "for a in 0..1 for b in 0..1 for c in 0..1 for d in 0..1 for e in 0..1 for f in 0..1 for g in 0..1 for h in 0..1";
    let cases: [(&str, &str, i32); 30] = [
        (&format!("#{}", "x".repeat(17 << 20)), "larger than 16 MB", 3),
        (&format!("print {}1{}", "(".repeat(300), ")".repeat(300)), "more than 256 deep", 3),
        (&format!("print 1 {}", "if true ".repeat(300)), "more than 256 clauses", 3),
        (&format!("print 1{}", " + 1".repeat(10_001)), "more than 10000 operators", 3),
        ("import \"0.game\"", "imports are nested", 3),
        ("print 2 ** 63", "does not fit in 64 bits", 2),
        ("print [n for n in 0..10 ** 12]", "out of memory", 3),
        ("print len(tally(n for n in 0..10 ** 12))", "out of memory", 3),
        ("game G(n) { move -> G(n + 1) } solve G(0)", "out of memory", 3),
        ("loopy game G(n) { move -> G(n + 2) move -> G(n + 1) } solve G(0)", "out of memory", 3),
        ("print len(board(10 ** 6, 10 ** 6))", "out of memory", 3),
        ("print len(complete(10 ** 6))", "out of memory", 3),
        (&format!("{squares} solve G(10 ** 18)"), "out of memory", 3),
        (&format!("{odd} print sort([str(p) for p in winning_moves(G(10 ** 18 + 1))])"), "out of time", 3),
        (&format!("pattern a {eight_variables} for i in 0..1"), "one to eight variables", 2),
        ("prove a * b == b * a for all a, b", "not linear", 3),
        ("prove a xor b >= len(zeckendorf(a)) % 2 - 5 for all a, b", "at once", 3),
        ("print count(is_prime(n) for n in 0..10 ** 18)", "out of time", 3),
        ("print misere_quotient([Octal(\"0.07\", n) for n in 0..40])", "out of time", 3),
        ("print wins(misere(Octal(\"0.07\", 10 ** 18)))", "out of time", 3),
        ("print lights(2, 2, states = 32769)", "at most 32768 states", 3),
        ("print fewest(lights(159, 159))", "out of reach", 3),
        ("print solutions(lights(79, 79))", "more solutions than fit", 3),
        ("print difficulties(lights(cube_surface(3)))", "out of memory", 3),
        ("print scramble(lights(5, 5), 1, presses = 16)", "the hardest needs 15", 2),
        ("print grundy(DropOrHop(pebbles(directed(complete(60)), capacity = 3)))", "no theorem reduces", 3),
        ("plot board(1, 1) for n in 0..1000 to \"a.svg\"", "room for 1000 figures", 3),
        ("plot board(5000, 2) to \"a.svg\"", "4096 cells each way", 3),
        ("plot path(2501) to \"a.svg\"", "2500 vertices", 3),
        ("plot n, 1, 2, 3, 4, 5, 6, 7 for n in 0..3", "6 values", 2),
    ];
    let folder = folder_with(&[]);
    for depth in 0..300 {
        std::fs::write(folder.path().join(format!("{depth}.game")), format!("import \"{}.game\"", depth + 1)).unwrap();
    }
    for (program, words, status) in cases {
        // A search for the fewest presses uses up its time before it gives up.
        let is_timed = ["out of time", "out of reach"].contains(&words);
        let timeout = if is_timed { "--timeout=4" } else { "--timeout=120" };
        let run = gamelang_in(folder.path(), &["run", "-", timeout, "--max-memory=200M"], program);
        let is_clear = run.err.contains(words) && run.err.contains("help: ");
        assert!(run.status == status && is_clear, "{program:.100}\nends with {}:\n{}", run.status, run.err);
    }
}

#[test]
fn calls_that_never_stop_end_at_their_limit() {
    let run = gamelang(&["eval", "fn spin(n) -> int = if n < 0 then 0 else spin(n xor 1) print spin(0)"], "");
    assert!(run.status == 3 && run.err.contains("more than 1000000000 in a row"), "{}", run.err);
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
    let mut waiting = command(folder.path(), &["eval", "print 1 print read(\"-\")", "--timeout=0.1", "--format=json"]);
    let mut child = waiting.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let _never_closed = child.stdin.take();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert!(String::from_utf8_lossy(&output.stdout).lines().next().is_some_and(|line| line.contains("print")));
}

#[test]
fn a_source_too_large_for_memory_is_refused_before_it_is_parsed() {
    let run = gamelang(&["run", "-", "--max-memory", "100M"], &format!("print len([{}1])", "1,".repeat(1_000_000)));
    assert!(run.status == 3 && run.err.contains("this needs"), "{}", run.err);
}

#[test]
fn a_table_that_is_cut_short_says_so() {
    let run = gamelang(&["eval", STALLING_TABLE, "--timeout", "0.5", "--format", "json"], "");
    let table: serde_json::Value = serde_json::from_str(run.out.lines().next().unwrap()).unwrap();
    assert_eq!((run.status, &table["cut"], table["rows"].as_array().unwrap().len()), (3, &true.into(), 3));
    assert!(gamelang(&["eval", "table n for n in 0..2", "--format", "json"], "").out.contains("\"cut\":false"));
}

#[test]
fn the_finished_rows_are_kept_beside_the_old_file_and_beside_each_other() {
    let folder = folder_with(&[("long.csv", b"old")]);
    for kept in ["long.partial.csv", "long.partial-2.csv"] {
        let program = format!("{STALLING_TABLE} to \"long.csv\"");
        let run = gamelang_in(folder.path(), &["eval", &program, "--timeout", "0.5"], "");
        assert!(run.status == 3 && run.err.contains(kept), "{}", run.err);
        assert!(read_to_string(folder.path().join(kept)).unwrap().ends_with(FINISHED_ROWS));
    }
    assert_eq!(read_to_string(folder.path().join("long.csv")).unwrap(), "old");
}

#[test]
fn a_missing_folder_is_met_before_the_first_row() {
    let run = gamelang(&["eval", &format!("{STALLING_TABLE} to \"nowhere/long.csv\""), "--timeout", "60"], "");
    assert!(run.status == 2 && run.err.contains("no such folder"), "{}", run.err);
}

#[test]
fn deep_nesting_overflows_no_stack() {
    let nest = "game W(p: position) { }\nfn nest(n) -> position = if n == 0 then zero else W(nest(n - 1))\n";
    let questions = "let p = nest(200_000)\nprint same(p, nest(200_000)), len({p, p}), len(str(p)), len(sort([p, p]))";
    assert_eq!(gamelang(&["run", "-"], &format!("{nest}{questions}")).out, "true 1 600004 2\n");
}

#[test]
fn the_library_gets_an_error_where_memory_cannot_be_had() {
    let runner = gamelang::Runner::new().max_memory(u64::MAX);
    for program in
        ["print len(repeat(1, 2 ** 58))", "print len(sort(0..2 ** 58))", "print len(digits(1) ++ list(0..2 ** 58))"]
    {
        assert_eq!(runner.run(program).unwrap_err().kind(), gamelang::ErrorKind::Limit, "{program}");
    }
    assert_eq!(runner.run("print 1").unwrap(), "1\n");
}

#[test]
fn the_repl_goes_on_when_the_system_refuses_what_the_limit_allows() {
    let run = gamelang(&["repl", "--max-memory", "900000000G"], "print len(repeat(0, 10 ** 16))\nprint 1");
    assert_eq!((run.out.as_str(), run.status), ("1\n", 3), "{}", run.err);
}

#[cfg(target_os = "linux")]
mod address_space {
    use crate::{capped, command, finish};

    const HUNGRY: [&str; 7] = [
        "game Up(n) { move -> Up(n + 1) } print grundy(Up(0))",
        "fn f(n) -> int = f(n + 1) + 1 print f(0)",
        "print len([[k] for k in 0..10 ** 9])",
        "print len(set(k * k for k in 0..10 ** 9))",
        "print len(join([str(k) for k in 0..10 ** 9]))",
        "game Wide(xs: [int]) { move for k in 0..10 ** 9 -> Wide([k] ++ xs) } print len(options(Wide([])))",
        "print len(flatten([1..10 ** 6 for _ in 0..10 ** 4]))",
    ];

    #[test]
    fn a_cap_is_a_limit_like_any_other() {
        let run = |program: &str| finish(capped(&command(".".as_ref(), &["eval", program]), 300), "");
        assert_eq!(run("print grundy(Octal(\"0.77\", 5000))").out, "1\n");
        for program in HUNGRY {
            assert_eq!(run(program).status, 3, "{program}");
        }
    }

    #[test]
    fn the_repl_goes_on_after_each_time_that_it_is_reached() {
        let entries = HUNGRY.map(|program| format!("{program}\nprint kept\n")).concat();
        let run = finish(capped(&command(".".as_ref(), &[]), 300), &format!("let kept = 7\n{entries}"));
        assert_eq!(run.out, "7\n".repeat(HUNGRY.len()), "{}", run.err);
    }
}

#[cfg(unix)]
mod signals {
    use std::io::Read;
    use std::os::unix::fs::FileTypeExt;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command};

    use super::*;

    const ENDLESS: &str = "print 1 print any(k < 0 for k in 0..10 ** 18)";

    /// Starts a command away from any terminal, and waits for its first line, which has one character.
    fn started(mut command: Command) -> Child {
        command.process_group(0).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 2]).unwrap();
        child
    }

    /// Gives the status and the messages.
    fn interrupted(child: Child) -> (Option<i32>, String) {
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
        let output = child.wait_with_output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    }

    #[test]
    fn a_closed_pipe_ends_a_run_quietly() {
        let output = started(command(".".as_ref(), &["eval", "print 1..10 ** 18"])).wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    }

    #[test]
    fn away_from_a_terminal_ctrl_c_gives_status_130() {
        let (status, messages) = interrupted(started(command(".".as_ref(), &["eval", ENDLESS])));
        assert!(status == Some(130) && messages.contains("interrupted"), "{messages}");
    }

    #[test]
    fn an_inherited_ignore_is_respected() {
        let mut shell = Command::new("sh");
        shell.args(["-c", "trap '' INT; exec \"$0\" eval \"$1\" --timeout 1", env!("CARGO_BIN_EXE_gamelang"), ENDLESS]);
        let (status, messages) = interrupted(started(shell));
        assert!(status == Some(3) && messages.contains("out of time"), "{messages}");
    }

    #[test]
    fn at_a_terminal_ctrl_c_ends_a_loop_over_many_runs() {
        let mut shell = Command::new("bash");
        let script = "for run in 1 2; do \"$0\" eval \"print 6 * 7 $1\" --timeout 5; done; echo went on";
        shell.args(["-c", script, env!("CARGO_BIN_EXE_gamelang"), ENDLESS]);
        let mut terminal = rexpect::session::spawn_command(shell, Some(30_000)).unwrap();
        terminal.exp_string("42").unwrap();
        terminal.send_control('c').unwrap();
        let rest = terminal.exp_eof().unwrap();
        assert!(rest.contains("interrupted") && !rest.contains("went on"), "{rest}");
    }

    #[test]
    fn ctrl_c_keeps_the_finished_rows() {
        let folder = folder_with(&[]);
        let stall = "max(min(k, 0) for k in 0..(if n < 3 then 0 else len(read(\"gate\")) * 10 ** 18))";
        let gate = folder.path().join("gate");
        Command::new("mkfifo").arg(&gate).status().unwrap();
        let child =
            started(command(folder.path(), &["eval", &format!("print 1 table {stall} for n in 0..5 to \"long.csv\"")]));
        // The FIFO opens only once the fourth row reads it.
        std::fs::write(gate, "x").unwrap();
        let (status, messages) = interrupted(child);
        assert!(status == Some(130) && messages.contains("long.partial.csv"), "{messages}");
        assert!(read_to_string(folder.path().join("long.partial.csv")).unwrap().ends_with(FINISHED_ROWS));
        assert!(!folder.path().join("long.csv").exists());
    }

    #[test]
    fn a_fifo_is_written_to_and_stays_one() {
        let folder = folder_with(&[]);
        let fifo = folder.path().join("out.csv");
        Command::new("mkfifo").arg(&fifo).status().unwrap();
        let mut writer = command(folder.path(), &["eval", "table n for n in 0..1 to \"out.csv\""])
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        assert_eq!(read_to_string(&fifo).unwrap(), "n\n0\n1\n");
        assert!(writer.wait().unwrap().success() && fifo.metadata().unwrap().file_type().is_fifo());
    }
}
