//! Exports with awkward names in them, read back by real parsers.

use std::fs::{read, read_to_string};

use crate::{folder_with, gamelang, gamelang_in};

const AWKWARD: &str = "=\"<b>&amp;\\,取";
const GAME: &str = r#"let odd = "=\"<b>&amp;\\,取"
    game 堆(s: str, n) { move 取 for k in 1..n for t in [s] -> 堆(s, n - k) }
"#;

#[test]
fn json_lines_hold_every_command_and_the_error() {
    let commands =
        "print odd, [1], (true, {2}) solve 堆(odd, 2) explain Nim(1) + draw table n, Nim(n) for n in 0..1 assert true
        plot Nim(n) for n in 0..1 dag Nim(1) solve lights(2, 2) explain DropOrHop(pebbles(\"..\")) print 1 / 0";
    let run = gamelang(&["run", "-", "--format", "json"], &format!("{GAME}{commands}"));
    let objects: Vec<serde_json::Value> = run.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((objects.len(), run.status), (10, 2));
    assert!(objects[0]["values"][0] == AWKWARD && objects[1]["winning_moves"][0]["move"]["variables"]["t"] == AWKWARD);
    insta::assert_snapshot!(run.out);
}

#[test]
fn json_gives_the_rows_of_a_chase_as_lists_of_digits() {
    let run = gamelang(&["eval", r#"explain lights("10/00")"#, "--format", "json"], "");
    let explained: serde_json::Value = serde_json::from_str(&run.out).unwrap();
    let table = [[[0, 1], [0, 1]], [[1, 0], [1, 0]], [[1, 1], [1, 1]]];
    assert_eq!(explained["chasing"], serde_json::json!({ "table": table, "whole": true, "left_over": [1, 1] }));
}

#[test]
fn files_keep_text_as_text() {
    let commands = r#"table odd, "a\nb", 堆(odd, n) for n in -0..1 to "t.csv"
        dag 堆(odd, 2) to "d.dot"   dag 堆(odd, 2) to "d.svg"
        plot len("<&>") * a * b for a in 0..99 for b in 0..99 to "p.svg"   plot Nim(n) for n in 0..9 to "p.png""#;
    let folder = folder_with(&[]);
    assert_eq!(gamelang_in(folder.path(), &["run", "-"], &format!("{GAME}{commands}")).status, 0);
    let text = |name: &str| read_to_string(folder.path().join(name)).unwrap();

    let rows: Vec<_> = csv::Reader::from_reader(text("t.csv").as_bytes()).into_records().map(Result::unwrap).collect();
    assert_eq!(rows[1], vec!["1", &format!("'{AWKWARD}"), "a\nb", "1"]);
    let graphviz_rust::dot_structures::Graph::DiGraph { stmts, .. } = graphviz_rust::parse(&text("d.dot")).unwrap()
    else {
        panic!("not directed")
    };
    assert_eq!(
        stmts.iter().filter(|statement| matches!(statement, graphviz_rust::dot_structures::Stmt::Edge(_))).count(),
        3
    );
    for (name, words) in [("d.svg", "<b>&amp;"), ("p.svg", "len(\"<&>\")")] {
        let svg = text(name);
        assert!(
            roxmltree::Document::parse(&svg)
                .unwrap()
                .descendants()
                .any(|node| node.text().is_some_and(|text| text.contains(words)))
        );
    }
    let png = png::Decoder::new(std::io::Cursor::new(read(folder.path().join("p.png")).unwrap())).read_info().unwrap();
    assert!(png.info().width > 300);
}

#[test]
fn a_failed_run_and_an_unknown_extension_damage_no_file() {
    let folder = folder_with(&[("t.csv", b"old"), ("mine.game", b"old")]);
    for program in ["table 1 / n for n in -1..1 to \"t.csv\"", "table 1 to \"mine.game\""] {
        assert_eq!(gamelang_in(folder.path(), &["eval", program], "").status, 2);
    }
    let contents: Vec<_> =
        folder.path().read_dir().unwrap().map(|entry| read(entry.unwrap().path()).unwrap()).collect();
    assert_eq!(contents, [b"old", b"old"]);
}

#[test]
fn rows_line_up_and_fit_b_files() {
    assert_eq!(gamelang(&["eval", "table Nim(n) for n in 4..5", "--format", "bfile"], "").out, "4 4\n5 5\n");
    assert_eq!(gamelang(&["eval", "table n, n, n for n in 4..5", "--format", "bfile"], "").status, 2);
    assert_eq!(
        gamelang(&["eval", "table 名, 1 for 名 in [\"取石\", \"a\"]"], "").out,
        "名    1\n----  -\n取石  1\na     1\n"
    );
    assert!(gamelang(&["completions", "bash"], "").out.contains("--max-memory"));
}

fn json_lines(arguments: &[&str], input: &str) -> Vec<serde_json::Value> {
    let run = gamelang(&[arguments, &["--format", "json"]].concat(), input);
    assert_eq!(run.status, 0, "{}", run.err);
    run.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_program_can_play_by_json() {
    let lines = json_lines(&["eval", "play Nim(2) + Nim(1)"], "hint\ntake 9\n1\n1\n");
    let events: Vec<&str> = lines.iter().map(|line| line["event"].as_str().unwrap()).collect();
    assert_eq!(events, ["message", "turn", "hint", "message", "move", "turn", "message", "end"]);
    assert_eq!(lines[1]["moves"][0]["after"], "Nim(1) + Nim(1)");
    assert_eq!(lines[2]["after"], "Nim(1) + Nim(1)");
    assert_eq!(lines[7]["outcome"], "win");

    let lines = json_lines(&["eval", "play lights(\"11/10\")"], "hint\n0\n");
    assert_eq!(lines[1]["values"], serde_json::json!([1, 1, 1, 0]));
    assert_eq!(lines[2]["button"], 0);
    assert_eq!(lines.last().unwrap()["event"], "end");
}

#[test]
fn the_examples_and_the_repl_have_their_json() {
    let [nim] = &json_lines(&["examples", "nim"], "")[..] else { panic!("one example is one line") };
    assert_eq!(nim["program"], gamelang(&["examples", "nim"], "").out);
    assert!(json_lines(&["examples"], "").contains(nim));
    assert_eq!(json_lines(&["repl"], ":type 1\n"), [serde_json::json!({ "command": "repl", "text": "int" })]);
}
