//! Pictures, `show` rules, and tables for papers.

use std::fs::{read, read_to_string};

use crate::{folder_with, gamelang, gamelang_in};

const STICKS: &str = r#"game Sticks(n) {
    move take for k in 1..2 if k <= n -> Sticks(n - k)
    show if n == 0 -> "<none>"
    show -> join(repeat("|", n))
}
"#;

/// Runs a program, and returns the files of these names.
fn written<const N: usize>(program: &str, names: [&str; N]) -> [String; N] {
    let folder = folder_with(&[]);
    let run = gamelang_in(folder.path(), &["run", "-"], program);
    assert_eq!(run.status, 0, "{}", run.err);
    names.map(|name| read_to_string(folder.path().join(name)).unwrap())
}

fn texts(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    document
        .descendants()
        .filter(|node| node.has_tag_name("text"))
        .filter_map(|node| Some(node.text()?.to_owned()))
        .collect()
}

#[test]
fn a_sheet_marks_each_press_and_says_what_it_shows() {
    let program = r#"plot "<&>", level = k, scramble(lights(4, 4), 1, presses = k) for k in 2..3 to "a.svg"
        plot lights("10"), lights(2, 2, shape = hex, goal = "10/00", locked = [0]), lights(path(3)) to "b.svg""#;
    let [levels, kinds] = written(program, ["a.svg", "b.svg"]);
    assert_eq!(texts(&levels), ["<&>, level = 2", "2 presses", "<&>, level = 3", "3 presses", "on", "press"]);
    assert_eq!(levels.matches("<circle").count(), 2 + 3 + 1);
    assert!(["no solution", "goal", "locked"].iter().all(|word| texts(&kinds).contains(&word.to_string())));
    assert_eq!(kinds.matches("<polygon").count(), 2 * 4);
}

#[test]
fn figures_of_every_size_are_drawn_or_refused() {
    let figures = [
        "board(0, 0)",
        "board(1, 300)",
        "graph(0, [])",
        "graph(3, [(0, 0)])",
        "cycle(120) - {7}",
        "complete(9)",
        "pebbles(digraph(0, []))",
        "pebbles(\"2.1\", capacity = 2)",
        "lights(0, 3)",
        "lights(140, 3, shape = hex)",
        "lights([1, 0], buttons = [[0], [], [0, 1]])",
        "lights(2, 2, states = 1000)",
        "zero",
        "20 * Nim(1) + draw",
    ];
    for figure in figures {
        let folder = folder_with(&[]);
        let program = format!("plot {figure} to \"f.png\"  plot {figure}");
        let run = gamelang_in(folder.path(), &["eval", &program], "");
        assert_eq!(run.status, 0, "{figure}\n{}", run.err);
        let png = png::Decoder::new(std::io::Cursor::new(read(folder.path().join("f.png")).unwrap())).read_info();
        assert!(png.unwrap().info().width > 32, "{figure}");
    }
    let [named] = written("game B(b: board) { } dag B(board(1, 5000)) to \"d.svg\"", ["d.svg"]);
    assert!(texts(&named)[0].starts_with("B(board("));
    for figure in ["board(5000, 2)", "path(10 ** 5)", "board(1, 1) for n in 0..1000"] {
        let run = gamelang(&["eval", &format!("plot {figure} to \"f.svg\"")], "");
        assert!(run.status == 3 && run.err.contains("room for"), "{}", run.err);
    }
}

#[test]
fn a_heat_map_has_a_legend_and_a_scatter_names_its_series() {
    let program = r#"plot Nim(a % 2) + Nim(2 * (b % 2)) for a in 0..99 for b in 0..99 to "few.svg"
        plot a * b - 7 for a in 1..99 for b in 1..99 to "many.svg"
        plot heap = n, one = Nim(n), "the other" = n % 3 for n in 0..9 for xs in [[n]] to "two.svg""#;
    let [few, many, two] = written(program, ["few.svg", "many.svg", "two.svg"]).map(|svg| texts(&svg).join("|"));
    assert!(few.ends_with("lost (value 0)|1|2|3") && many.ends_with("|-6|9794"), "{few}\n{many}");
    assert!(two.ends_with("|heap|one|the other"), "{two}");
}

#[test]
fn a_show_rule_stands_for_its_position_everywhere() {
    let [svg, dot] =
        written(&format!("{STICKS}dag Sticks(2) to \"d.svg\" dag Sticks(2) to \"d.dot\""), ["d.svg", "d.dot"]);
    assert_eq!(texts(&svg)[..6], ["||", "value 2", "|", "value 1", "<none>", "value 0, lost"]);
    assert!(dot.contains("label=\"||\\nvalue 2\""), "{dot}");
    let commands =
        "solve Sticks(4) + Nim(3)  solve Sticks(10 ** 18)  plot P for P in options(Sticks(2))  play Sticks(3)";
    let folder = folder_with(&[("g.game", format!("{STICKS}{commands}").as_bytes())]);
    let run = gamelang_in(folder.path(), &["run", "g.game"], "1\n");
    insta::assert_snapshot!(run.out);
}

#[test]
fn tables_for_papers_keep_text_as_text() {
    let table = r#"table "n_1 | n" = n, text = "\\input{x} <b>$&#%^~ [a](b) --\"\n", misere(Nim(-n)) for n in -1..0"#;
    let program = format!(
        "let name = \"t\" {table} to name ++ \".tex\" {table} to name ++ \".md\"
        table a * b for a in 1..2 for b in a..3 to \"m.md\""
    );
    insta::assert_snapshot!(written(&program, ["t.tex", "t.md", "m.md"]).join("\n"));
}

#[test]
fn named_columns_leave_out_only_what_they_replace_or_what_is_drawn() {
    let header = |table: &str| gamelang(&["eval", table, "--format", "csv"], "").out.lines().next().unwrap().to_owned();
    assert_eq!(header("table level = i, presses = fewest(l) for i in 1..2 for l in [lights(i, i)]"), "level,presses");
    assert_eq!(header("table g = Nim(a + b), a = a + 1 for a in 0..1 for b in 0..1"), "b,g,a");
    assert_eq!(header("table len(b) for b in [board(1, 1)]"), "b,len(b)");
    assert_eq!(header("plot n for n in 0..1"), "n,n");
}
