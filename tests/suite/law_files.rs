//! Laws that are taken away: C++ and Python files are compiled and run, and proofs are read as Walnut reads them.

use std::fs::read_to_string;
use std::process::Command;

use itertools::Itertools;

use crate::{Finished, finish, folder_with, gamelang, gamelang_in};

const WYTHOFF: &str = "game G(a, b) {
  move for k in 1..a -> G(a - k, b)
  move for k in 1..b -> G(a, b - k)
  move for k in 1..min(a, b) -> G(a - k, b - k)
}\n";

/// Runs another program, which must succeed and warn of nothing.
fn output_of(folder: &std::path::Path, program: &str, arguments: &[&str], input: &str) -> String {
    let mut command = Command::new(program);
    command.args(arguments).current_dir(folder);
    let Finished { status, out, err } = finish(command, input);
    assert_eq!((status, err.as_str()), (0, ""), "{program} {arguments:?}");
    out
}

/// Writes the law of `subject` in both languages, and holds each against gamelang's own `answer` at the points.
fn check_exports(rules: &str, subject: &str, (function, answer): (&str, &str), points: &[Vec<i64>]) {
    let (folder, names) = (folder_with(&[]), &["a", "b"][..points[0].len()]);
    let ranges = names.iter().map(|name| format!("for {name} in 0..{}", 1000 / names.len().pow(5))).join(" ");
    let patterns = ["cpp", "py"].map(|ending| format!("pattern {subject} {ranges} to \"law.{ending}\"\n")).concat();
    let list = names.join(", ");
    let program = format!("{rules}\n{patterns}print \"answers\"\nprint {answer} for [{list}] in {points:?}");
    let run = gamelang_in(folder.path(), &["run", "-"], &program);
    assert_eq!(run.status, 0, "{program}\n{}", run.err);
    let expected = run.out.split("answers\n").nth(1).unwrap().replace("true", "1").replace("false", "0");
    let input = points.iter().map(|at| at.iter().join(" ") + "\n").join("");

    let reads = names.join(" >> ");
    let main = format!(
        "#include <iostream>\n#include \"law.cpp\"\n
        int main() {{ for (long long {list}; std::cin >> {reads};) std::cout << {function}({list}) << '\\n'; }}"
    );
    let options = ["-std=c++11", "-Wall", "-Werror", "-ftrapv", "-I.", "-x", "c++", "-", "-o", "judge"];
    output_of(folder.path(), "c++", &options, &main);
    let judge = folder.path().join("judge");
    let code = |name: &str| read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(output_of(folder.path(), judge.to_str().unwrap(), &[], &input), expected, "{}", code("law.cpp"));

    let main = format!(
        "import sys, law\nfor line in sys.stdin: print(int(law.{function}(*map(int, line.split()))))\n\
        law.{function}(*[7 ** 700 + place for place in range({})])",
        names.len()
    );
    assert_eq!(output_of(folder.path(), "python3", &["-B", "-c", &main], &input), expected, "{}", code("law.py"));
}

fn heaps() -> Vec<Vec<i64>> {
    (0..80).chain((0..40).map(|less| 10_i64.pow(18) - less)).chain([(1 << 59) - 1, 1 << 59]).map(|n| vec![n]).collect()
}

/// Small pairs, and those around a large pair.
fn pairs_around(a: i64, b: i64) -> Vec<Vec<i64>> {
    let near = (a - 2..=a).cartesian_product(b - 2..=b).flat_map(|(a, b)| [(a, b), (b, a)]);
    (0..25).cartesian_product(0..25).chain(near).chain([(0, 10_i64.pow(18))]).map(|(a, b)| vec![a, b]).collect()
}

const LOST: (&str, &str) = ("lost", "loses(G(a, b))");

#[test]
fn wythoffs_law_runs_in_cpp_and_python() {
    check_exports(WYTHOFF, "G(a, b)", LOST, &pairs_around(161_803_398_874_989_484, 261_803_398_874_989_484));
}

#[test]
fn laws_of_fibonacci_digits_run_in_cpp_and_python() {
    let fibonacci_nim = "game G(a, b) { move for k in 1..min(a, b) -> G(a - k, 2 * k) }";
    check_exports(fibonacci_nim, "G(a, b)", LOST, &pairs_around(679_891_637_638_612_258, 679_891_637_638_612_258));
    let ending_early = WYTHOFF.replace("}\n", "end if a + b <= 2 }");
    check_exports(&ending_early, "G(a, b)", LOST, &pairs_around(161_803_398_874_989_484, 261_803_398_874_989_487));
}

#[test]
fn laws_of_one_heap_run_in_cpp_and_python() {
    let moves = [
        "move for k in [2, 5, 7] if k <= a -> G(a - k)",
        "move for k in 1..a / 2 -> G(a - k)",
        "move for k in 1..min(a, 2) -> G(a - k)  move if a > 0 -> G(a / 3)",
    ];
    for moves in moves {
        check_exports(&format!("game G(a) {{ {moves} }}"), "G(a)", ("law", "grundy(G(a))"), &heaps());
    }
    for subject in ["popcount(a) % 2", "trailing_zeros(a + 1)", "(a - 5) / 3"] {
        check_exports("", subject, ("law", subject), &heaps());
    }
}

#[test]
fn values_of_two_heaps_run_in_cpp_and_python() {
    let moves = [
        "move for k in 1..min(a, b) -> G(a - k, b)",
        "move for k in 0..<a -> G(k, a - 1 - k)  move for k in 0..<b -> G(k, b - 1 - k)",
        "move for k in 0..<a -> G(k, b)  move for k in 0..<b -> G(a, k)  move if min(a, b) > 0 -> G(a - 1, b - 1)",
    ];
    for moves in moves {
        let points = pairs_around(10_i64.pow(18), 10_i64.pow(9) + 7);
        check_exports(&format!("game G(a, b) {{ {moves} }}"), "G(a, b)", ("law", "grundy(G(a, b))"), &points);
    }
}

#[test]
fn a_cpp_result_that_does_not_fit_is_thrown_out() {
    let folder = folder_with(&[]);
    assert_eq!(gamelang_in(folder.path(), &["run", "-"], "pattern 10 * n for n in 0..99 to \"law.cpp\"").status, 0);
    let main = "#include \"law.cpp\"\n
        int main() { try { law(1000000000000000000); } catch (const char*) { return law(7) - 70; } return 1; }";
    output_of(folder.path(), "c++", &["-I.", "-x", "c++", "-", "-o", "judge"], main);
    output_of(folder.path(), folder.path().join("judge").to_str().unwrap(), &[], "");
}

#[test]
fn the_users_text_stays_in_comments() {
    let rules = "game G(a) {\n  # coding: nonsense */ \"\"\" ??/\n  # joined \\\n  move if a > 0 -> G(a - 1)\n}";
    check_exports(rules, "G(a)", ("law", "grundy(G(a))"), &heaps());
}

#[test]
fn a_file_is_left_as_it_was_where_there_is_no_law_or_no_proof() {
    let failing = [
        ("pattern n * n * n % 1009 for n in 0..300 to \"kept.py\"", "kept.py", 3),
        ("prove n < 9 for all n to \"kept.txt\"", "kept.txt", 1),
    ];
    for (program, name, status) in failing {
        let folder = folder_with(&[(name, b"mine")]);
        assert_eq!(gamelang_in(folder.path(), &["run", "-"], program).status, status);
        assert_eq!(read_to_string(folder.path().join(name)).unwrap(), "mine");
    }
    let wrong_ending = gamelang(&["run", "-"], "pattern n for n in 0..9 to \"law.java\"");
    assert!(wrong_ending.status == 2 && wrong_ending.err.contains("cpp"), "{}", wrong_ending.err);
}

/// Walnut 6.2 prints TRUE for each command of this snapshot. Run it again when the snapshot changes.
#[test]
fn wythoffs_proof_is_written_for_walnut_with_the_automata_that_it_loads() {
    let claim = "loses(G(a, b)) == (min(a, b) == (abs(a - b) + isqrt(5 * (a - b) ** 2)) / 2)";
    let folder = folder_with(&[]);
    let run = gamelang_in(folder.path(), &["run", "-"], &format!("{WYTHOFF}prove {claim} for all a, b to \"w.txt\""));
    assert_eq!(run.status, 0, "{}", run.err);
    let names = ["w.txt", "w_automaton1.txt", "w_automaton2.txt"];
    assert_eq!(folder.path().read_dir().unwrap().count(), names.len());
    insta::assert_snapshot!(names.map(|name| read_to_string(folder.path().join(name)).unwrap()).join("\n"));
}

#[test]
fn the_users_text_ends_no_command_of_walnut() {
    let rules = "game G(n: int) { # exit; quit:\n move if n > 0 -> G(n - 1); }";
    let folder = folder_with(&[]);
    let program = format!("{rules} prove grundy(G(n)) == n % 2 for all n to \"2 b.txt\"");
    assert_eq!(gamelang_in(folder.path(), &["run", "-"], &program).status, 0);
    let file = read_to_string(folder.path().join("2 b.txt")).unwrap();
    let (commands, comments) = file.split_once("\n\n").unwrap();
    assert!(commands.lines().all(|line| line.starts_with("eval proof_2_b_step") && line.ends_with("\";")), "{file}");
    assert!(comments.lines().all(|line| line.starts_with('#') && !line.contains([';', ':'])), "{file}");
    assert!(comments.contains("move if n > 0 -> G(n - 1)"), "{file}");
}
