//! Boards and graphs as people paste and save them.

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
        "10\n01\n\n11\n00",
    ] {
        assert_eq!(solved(&["-"], board)["status"], 2, "{board}");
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
fn graphs_are_read_from_edge_lists_and_dot() {
    let read = |text: &str| gamelang(&["eval", "print graph(read(\"-\"))"], text);
    let path = [
        "0 1\n1 2",
        "0,1\r\n1,2\r\n",
        "# a path\n0\t1 % first\n\n1\t2",
        "u;v\n0;1\n1;2",
        "3 2\n0 1\n1 2",
        "Source,Target\nNew York,Rome\nRome,\"a,b\"",
        "0 1 {}\n1 2 {}\n2 1",
        "strict graph G { node [shape=\"}\"]; a -- b:n -- \"c d\" /* x */ ; rankdir = LR }",
        "graph { 1 -- {0 2} }",
        "0-1\n1 - 2",
        "0-1 1-2",
        "2 -- 1\n1 -- 0",
        "2,1\n1,0",
    ];
    for text in path {
        assert_eq!(read(text).out, "0-1 1-2\n", "{text}\n{}", read(text).err);
    }
    assert_eq!(read("4 1\n2 3").out, "2-3 1 4\n");
    let wrong = [
        "0 1\n1 2 7",
        "0 1\n1 x",
        "0 1\n0 1",
        "0 5\n2 2",
        "0 1\n1 -2",
        "graph {\na -> b }",
        "\ndigraph { a -> b }",
        "graph {\na -- \"b }",
    ];
    for text in wrong {
        assert!(read(text).status == 2 && read(text).err.contains("line 2"), "{text}\n{}", read(text).err);
    }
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
