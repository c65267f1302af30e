//! Boards and numbers as people paste and save them.

use crate::{gamelang, in_project};

fn solved(arguments: &[&str], board: &str) -> serde_json::Value {
    serde_json::from_str(&gamelang(&[&["lights", "--format", "json"], arguments].concat(), board).out).unwrap()
}

#[test]
fn every_way_to_paste_one_board_gives_nine_presses() {
    for path in in_project("tests/cases/boards").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let file = path.to_str().unwrap();
        match path.file_stem().unwrap().to_str().unwrap() {
            "unsolvable" => assert_eq!(solved(&[file], "")["solvable"], false),
            "ragged" => assert_eq!(solved(&[file], "")["places"][0]["line"], 3),
            "crosses" => {
                assert!(solved(&[file], "")["help"].as_str().unwrap().contains("--on X"));
                assert_eq!(solved(&[file, "--on", "X"], "")["fewest"], 9);
            }
            _ => assert_eq!(solved(&[file], "")["fewest"], 9, "{file}"),
        }
    }
    let more = [
        "2 3\n100\n011",
        "[\"100\", \"011\"]",
        "[[1. 0. 0.]\n [0. 1. 1.]]",
        ",1,0,0\n,0,1,1",
        "```\nO..\n.OO\n```",
        "true false false\nfalse true true",
        "100 011",
        "board = np.array([[1, 0, 0],\n [0, 1, 1]])",
        "int b[2][3] = {{1,0,0},\n{0,1,1}};",
        "Level 10\n100\n011",
        "[\n\t[\n\t\t1,\n\t\t0,\n\t\t0\n\t],\n\t[0, 1,\n 1]\n]",
        "[\n 1,\n 0,\n 0,\n 0,\n 1,\n 1\n]",
        "a,b,c\n1,0,0\n0,1,1",
    ];
    for board in more {
        assert_eq!(solved(&["-"], board)["values"], serde_json::json!([1, 0, 0, 0, 1, 1]), "{board}");
    }
    for board in [
        "1,,0\n1,1,0",
        "10\nLevel 2\n01",
        "12\n01",
        "",
        "10 01\n11 00",
        "1l1\n011\n110",
        "101\n011 <- last",
        "0 1\n1 0\n2 1",
    ] {
        assert_eq!(solved(&["-"], board)["status"], 2, "{board}");
    }
}

#[test]
fn every_spelling_of_markdowns_line_under_the_header_is_read() {
    let table = |rule: &str| format!("| a | b | c |\n{rule}\n| 1 | 0 | 0 |\n| 0 | 1 | 1 |");
    for rule in ["|---|---|---|", "|:-:|:-:|:-:|", "| :- | -: | - |", "|-|-|-|", "-|-|-", ":--|--|--:"] {
        assert_eq!(solved(&["-"], &table(rule))["values"], serde_json::json!([1, 0, 0, 0, 1, 1]), "{rule}");
    }
    let run = gamelang(&["lights", "-"], "1|0|0\n-|-|-\n0|1|1");
    assert!(run.status != 2 && run.err.contains("line 2"), "{}", run.err);
}

#[test]
fn json_tells_where_the_gaps_are() {
    assert_eq!(solved(&["-"], "1_1/111")["gaps"], serde_json::json!([[0, 1]]));
    assert_eq!(solved(&["-"], "_11/111")["gaps"], serde_json::json!([[0, 0]]));
    assert_eq!(solved(&["-"], "111/111")["gaps"], serde_json::json!([]));
}

#[test]
fn ints_tells_where_it_may_not_read_what_was_meant() {
    let read = |text: &str| gamelang(&["eval", "ints(read(\"-\"))"], text);
    for (text, ints) in [("3.0", "[3, 0]\n"), ("\"25,000\"", "[25, 0]\n"), ("# A002187\n1", "[2187, 1]\n")] {
        assert!(read(text).out == ints && read(text).err.contains("note"), "{text}");
    }
    assert_eq!(read("3,0\n25 1. 4\n#\n").err, "");
}

#[test]
fn a_b_file_gives_its_pairs_and_nothing_else() {
    let read = |text: &str| gamelang(&["eval", "bfile(read(\"-\"))"], text);
    assert_eq!(read("# A002187 from 0\r\n0 0\r\n1\t-1\r\n\r\n").out, "[(0, 0), (1, -1)]\n");
    for text in ["0 0\n1", "0 0\n1 2 3", "0 0\n1 2.5", "0 0\n1 99999999999999999999"] {
        assert!(read(text).status == 2 && read(text).err.contains("line 2"), "{text}\n{}", read(text).err);
    }
}

#[test]
fn only_the_command_guesses_and_it_takes_every_variant() {
    assert_eq!(gamelang(&["eval", "rows(board(\"####\")), 1"], "").status, 2);
    assert_eq!(gamelang(&["eval", "rows(board(\"####\"))"], "").out, "1\n");
    assert_eq!(solved(&["-", "--wrap"], "1111/1111/1111/1111")["fewest"], 16);
    assert_eq!(solved(&["-", "--goal", "1"], "000/000/000")["fewest"], 5);
    assert_eq!(
        solved(&["-", "--states", "3", "--shape", "[(0, 0)]", "--goal", "12/00"], "21/00")["presses"],
        serde_json::json!([2, 1, 0, 0])
    );
}

#[test]
fn an_unproved_minimum_is_labelled_and_never_returned() {
    let run = gamelang(&["eval", "solve lights(79, 79)", "--timeout", "1"], "");
    assert!(run.status == 3 && run.out.contains("not proved") && run.out.contains("2^64"), "{}{}", run.out, run.err);
    let run = gamelang(&["eval", "fewest(lights(79, 79))", "--timeout", "1"], "");
    assert!(run.status == 3 && run.out.is_empty());
    assert_eq!(gamelang(&["eval", "let l = lights(79, 79); fewest(press(press(l xor l, 7), 3000))"], "").out, "2\n");
}

#[test]
fn verify_counts_its_checks_and_shows_the_smallest_broken_promise() {
    let with = |reduce: &str| {
        gamelang(
            &[
                "eval",
                "--verify",
                &format!("game G(n) {{ move for k in 1..min(n, 2) -> G(n - k) {reduce} }} grundy(G(500))"),
            ],
            "",
        )
    };
    let (right, wrong, inexact) =
        (with("reduce -> G(n % 3)"), with("reduce -> G(n % 4)"), with("reduce exact -> G(n % 3)"));
    assert!(right.status == 0 && right.err.contains("501 positions"), "{}", right.err);
    assert!(wrong.status == 1 && wrong.err.contains("G(4) has the value 1"), "{}", wrong.err);
    assert!(inexact.status == 1 && inexact.err.contains("G(3) reduces to G(0)"), "{}", inexact.err);
}
