//! Packs of Lights Out levels: read, checked and generated.

use serde_json::{Value, json};

use crate::{Finished, folder_with, gamelang, gamelang_in, in_project};

fn objects(run: &Finished) -> Vec<Value> {
    run.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn read(pack: &str, options: &[&str]) -> Vec<Value> {
    objects(&gamelang(&[&["lights", "-", "--format", "json"], options].concat(), pack))
}

fn field(objects: &[Value], name: &str) -> Value {
    objects.iter().map(|object| object[name].clone()).collect()
}

#[test]
fn the_sample_packs_give_their_fewest_presses() {
    let three = json!([6, 6, null]);
    for (name, fewest, status) in [
        ("one-a-line.txt", &three, 1),
        ("titled.txt", &three, 1),
        ("nested.json", &three, 1),
        ("labelled.csv", &json!([6]), 0),
        ("flip-id.txt", &json!([2]), 0),
    ] {
        let path = in_project("tests/cases/packs").join(name);
        for (check, status) in [(&[][..], 0), (&["--check"], status)] {
            let run = gamelang(&[&["lights", path.to_str().unwrap(), "--format", "json"], check].concat(), "");
            assert_eq!((&field(&objects(&run), "fewest"), run.status), (fewest, status), "{name}");
        }
    }
}

#[test]
fn every_way_to_write_a_pack_gives_the_same_boards() {
    let boards = json!([[1, 0, 0, 0, 1, 1], [1, 1, 1, 0, 1, 0]]);
    let untitled = [
        "100\n011\n\n\n111\n010\n",
        "100/011\n\n111/010",
        "100\n011\n---\n111\n010",
        "100\n011\n***\n111\n010",
        r#"[{"width": 3, "height": 2, "cells": [1,0,0,0,1,1]}, {"layout": ["111", "010"]}]"#,
        "```\n#..\n.##\n```\n```\n###\n.#.\n```",
        "2\n2 3\n100\n011\n\n2 3\n111\n010",
        "[[1,0,0],[0,1,1]]\n[[1,1,1],[0,1,0]]",
        "levels = [\n  [[1, 0, 0],\n   [0, 1, 1]],\n  [[1, 1, 1], [0, 1, 0]],\n]",
        "int b[2][2][3] = {{{1,0,0},{0,1,1}},\n{{1,1,1},{0,1,0}}};",
        r#"[["100", "011"], "111/010"]"#,
        "[\n  ['100',\n   '011'],\n  ['111', '010'],\n]",
        &serde_json::to_string_pretty(&json!([[[1, 0, 0], [0, 1, 1]], [[1, 1, 1], [0, 1, 0]]])).unwrap(),
        "  0 1 2\n0 # . .\n1 . # #\n\n  A B C\n2 # # #\n1 . # .",
        "A 1 0 0\nB 0 1 1\n\n|   | a | b | c |\n|---|---|---|---|\n| 1 | 1 | 1 | 1 |\n| 2 | 0 | 1 | 0 |",
    ];
    for pack in untitled {
        let read = read(pack, &[]);
        assert_eq!((field(&read, "values"), field(&read, "title")), (boards.clone(), json!([null, null])), "{pack}");
    }
    let titled = [
        "Level 1\n100\n011\nLevel 111\n111\n010",
        "My pack\n\n# Level 1\n\n100\n011\n\n# Level 111\n\n111\n010\n\nThe end",
        "Level 1\n=======\n100\n011\n\nLevel 111\n---------\n111\n010",
        "Level 1\n100\n011\npar 3\nLevel 111\n111\n010\npar 1",
        "; Level 1\n100\n011\n\n// Level 2\n// 000\n// 111\n\n; Level 111\n111\n010",
        "## Level 1\n\nAn easy one.\n\n```\n100\n011\n```\n## Level 111\n```\n111\n010\n```",
        "const levels = [\n [[1,0,0],[0,1,1]], // Level 1\n // [[0,0,0],[1,1,1]],\n [[1,1,1],[0,1,0]], // Level 111\n];",
        "[{name: 'Level 1', grid: ['100', '011'], solution: [[0,0,0],[1,1,1]]},\n{name: 'Level 111', grid: ['111', '010']}]",
        "Level 1,,\r\n1,0,0\r\n0,1,1\r\n,,\r\nLevel 111,,\r\n1,1,1\r\n0,1,0\r\n",
        "Level 1: 1 0 0/0 1 1\nLevel 111: 111/010",
        "name,board,par\nLevel 1,100/011,3\n\"Level 111\",111/010,4",
        "// Level 1\n[[1,0,0],[0,1,1]],\n// Level 111\n[[1,1,1],[0,1,0]]",
        r#"{"levels": [{"name": "Level 1", "grid": [[1,0,0],[0,1,1]]}, {"title": "Level 111", "board": "111\n010"}]}"#,
        r#"{"Level 1": [[1,0,0],[0,1,1]], "Level 111": ["111", "010"]}"#,
    ];
    for pack in titled {
        let read = read(pack, &[]);
        assert_eq!(field(&read, "values"), boards, "{pack}");
        assert_eq!(field(&read, "title"), json!(["Level 1", "Level 111"]), "{pack}");
    }
    for pack in ["2\n1 0 0\n0 1 1\n1 1 1\n0 1 0", "100011\n111010", "[[1,0,0,0,1,1],[1,1,1,0,1,0]]"] {
        assert_eq!(field(&read(pack, &["--size", "2x3"]), "values"), boards, "{pack}");
    }
    let split_by_a_slip = gamelang(&["lights", "-", "--check"], "111\n\n111\n111\n\n111\n111\n111");
    assert!(split_by_a_slip.err.contains("boards 1 and 2 have one width"), "{}", split_by_a_slip.err);
    for pack in ["1.\n100\n011\n\n2.\n111\n010", "#10\n#..\n.##\n\n#11\n###\n.#.", "4-10\n100\n011\n\n5-10\n111\n010"] {
        assert_eq!(field(&read(pack, &[]), "values"), boards, "{pack}");
    }
}

#[test]
fn a_bad_board_is_named_by_its_place_and_the_others_are_solved() {
    let pack =
        b"One\n111\n111\n\nTwo\n111\n11\n111\n\nThree\n111\n1l1\n111\n\nRGB\nGGB\n\n2x2:ed,f\n\nFour\n10\n\nFive\n11\n";
    let folder = folder_with(&[("pack.txt", pack), ("more.txt", b"1")]);
    let arguments = ["lights", "pack.txt", "missing.txt", "more.txt", "--check"];
    let run = gamelang_in(folder.path(), &[&arguments[..], &["--format", "json"]].concat(), "");
    let line =
        |object: &Value| if object["command"] == "error" { &object["places"][0] } else { object }["line"].clone();
    assert_eq!(objects(&run).iter().map(line).collect::<Value>(), json!([1, 7, 12, 15, 18, 20, 23, null, 1]));
    assert_eq!((field(&objects(&run), "number"), run.status), (json!([1, null, null, null, null, 6, 7, null, 9]), 2));
    let run = gamelang_in(folder.path(), &arguments, "");
    insta::assert_snapshot!(run.out + &run.err);
}

#[test]
fn a_generated_pack_rises_evenly_and_is_read_back() {
    let wirings: [&[&str]; 4] =
        [&[], &["--shape", "hex", "--locked", "(0,0)"], &["--states", "12", "--goal", "1"], &["--wrap"]];
    for (size, wiring) in ["5x5", "4x9", "3x3", "1x9"].into_iter().zip(wirings) {
        for format in ["text", "json"] {
            let options = ["lights", "--generate", "12", "--size", size, "--presses", "1..3", "--format", format];
            let pack = gamelang(&[&options, wiring].concat(), "").out;
            let read = read(&pack, wiring);
            assert_eq!(field(&read, "fewest"), json!([1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3]), "{pack}");
            assert_eq!(read[10]["title"], "Level 11: 3 presses");
        }
    }
}

/// These outputs are promises to users, and must never change.
#[test]
fn a_seed_gives_the_same_pack_for_good() {
    let boards = |options: &[&str]| {
        let pack = gamelang(&[&["lights", "--size", "2x2", "--generate"], options].concat(), "").out;
        pack.lines().filter(|line| !line.starts_with('L')).collect::<String>()
    };
    assert_eq!(
        [boards(&["3"]), boards(&["9", "--presses", "1..2"])],
        ["000101111000", "101101111110110101110110001111001010"]
    );
    let pack = gamelang(&["lights", "--generate", "2", "--size", "3x4", "--presses", "4..9", "--seed", "5"], "");
    assert_eq!(pack.out, "Level 1: 4 presses\n1100\n1101\n1111\n\nLevel 2: 9 presses\n1000\n0000\n0101\n");
}

#[test]
fn levels_repeat_only_when_there_are_no_others() {
    let distinct = |count: &str| {
        let run = gamelang(&["lights", "--generate", count, "--presses", "1", "--format", "json"], "");
        let boards: std::collections::HashSet<String> =
            objects(&run).iter().map(|level| level["values"].to_string()).collect();
        (boards.len(), run.err.contains("repeats 2 levels"))
    };
    assert_eq!([distinct("25"), distinct("27")], [(25, false), (25, true)]);
    let refused = gamelang(&["lights", "--generate", "9", "--presses", "3..16"], "");
    assert!(refused.status == 2 && refused.out.is_empty() && refused.err.contains("needs 15"));
}

#[test]
fn a_broken_level_never_passes_the_check_unseen() {
    for (pack, fault) in [
        (r#"[{"board": "111/111"}, {"id": 2, "grid": null}]"#, "has no board"),
        (r#"[{"name": "A", "layout": ["11", "11"], "answer": ["11", "11"]}]"#, "several fields"),
        (r#"[{"name": "A", "states": 3, "grid": [[1, 1], [1, 1]]}]"#, "give `--states`"),
        (r#"{"size": 5, "lights": [[0, 1], [1, 1], [1, 0]]}"#, "not 5 by 5"),
        ("111/111\n1a1/111\n111/111", "`a`"),
        ("L1: 111/111\nL2: 111/l11\nL3: 111/111", "in board 2 (L2)"),
        ("L1\n111\nzzz\n111\n\nL2\n111\n111", "`z`"),
        ("L1\n111\n// hard\n111\n\nL2\n111\n111", "in board 1 (L1)"),
        ("Level 1: 111\n         111\n\nLevel 2: 111\n         111", "also words"),
        ("0x0:,", "no lights"),
        ("1x1:8,8 1x1:8,0", "error"),
    ] {
        let run = gamelang(&["lights", "-", "--check"], pack);
        assert!(run.status == 2 && run.err.contains(fault), "{pack}\n{}", run.err);
    }
}

#[test]
fn one_board_is_not_taken_for_a_pack() {
    for (board, options) in [
        ("```\nboard = [\n[1,0],\n\n[0,1],\n]\n```", &[][..]),
        ("2 2\n\n[\n[1,0],\n[0,1]\n]", &[]),
        ("a,b\n\n1,0\n0,1", &[]),
        ("- [1,0]\n- [0,1]", &[]),
        (r#"[["10", "11"], ["10", "10"]]"#, &["--states", "12"]),
        (r#"{"pack": "Starter", "board": "10/01"}"#, &[]),
        (&gamelang(&["lights", "-", "--format", "json"], "1_/11").out, &[]),
    ] {
        let read = read(board, options);
        assert_eq!((field(&read, "rows"), field(&read, "cols")), (json!([2]), json!([2])), "{board}");
    }
}
