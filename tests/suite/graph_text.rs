//! Graphs as people and their tools write them. Each text gives the right graph, or a message that names the doubt.

use crate::{Finished, gamelang};

fn read(text: &str) -> Finished {
    gamelang(&["eval", "print graph(read(\"-\"))"], text)
}

fn assert_all_give(graph: &str, texts: &[&str]) {
    for text in texts {
        let run = read(text);
        assert_eq!(run.out.trim_end(), graph, "{text}\n{}", run.err);
    }
}

#[test]
fn every_notation_gives_the_same_path() {
    let texts = [
        "0 1\n1 2",
        "0,1\r\n1,2\r\n",
        "2,1\n1,0",
        "# a path\n0\t1 % first\n\n1\t2",
        "sep=;\n0;1\n1;2\n",
        "```\n0 1\n1 2\n```\n",
        "0.0,1.0\n1.0,2.0\n",
        "3 2\n0 1\n1 2",
        "0-1\n1 - 2",
        "0-1 1-2",
        "2 -- 1\n1 -- 0",
        "a <--> b\nb <--> c",
        "graph LR\nA[Start] --- B\nB --- C",
        "(0, 1)\n(1, 2)",
        "edges = [[0, 1],\n  [1, 2]]",
        "EdgeView([('a', 'b'), ('b', 'c')])",
        "0 1 {}\n1 2 {'weight': 3, 'label': 'a # b'}\n2 1",
        "(0, 0) (0, 1) 2.5\n(0, 1) (1, 1) 1.0",
    ];
    assert_all_give("0-1 1-2", &texts);
    assert_all_give("2-3 1 4", &["4 1\n2 3", "c DIMACS counts from 1\np edge 4 1\ne 2 3"]);
}

#[test]
fn a_header_picks_the_columns() {
    let texts = [
        "u;v\n0;1\n1;2",
        "u -- v\n0 -- 1\n1 -- 2",
        "From - To\na - b\nb - c",
        "Source,Target\nNew York,Rome\nRome,\"a,b\"",
        ",source,target\n0,0,1\n1,1,2",
        "weight,from,to\n7,0,1\n8,1,2",
        "My graph, 2026\n\nsource,target\n0,1\n1,2",
        "   source  target\n0       0       1\n1       1       2",
        "   u  v\n0  1  0\n1  1  2",
        "| source | target |\n|---|---|\n| Room #1 | Room #2 |\n| Room #2 | Room #3 |",
        "source,target\n0,1\nsource,target\n1,2",
    ];
    assert_all_give("0-1 1-2", &texts);
}

#[test]
fn a_name_may_hold_anything_in_quotes() {
    let texts = ["\"a # 1\",\"a # 2\"\n\"a # 2\", \"c\"", "\"a\nb\",c\nc,\"a\nd\"", "1 01\n01 001", "from b\nb to"];
    assert_all_give("0-1 1-2", &texts);
}

#[test]
fn dot_is_read_as_graphviz_reads_it() {
    let texts = [
        "strict graph G { node [shape=\"}\"]; a -- b:n -- \"c d\" /* x */ ; rankdir = LR }",
        "graph { 1 -- {0 2} }",
        "graph { subgraph s { 0 } subgraph s { 2 } 1 -- subgraph s { } }",
        "graph { \"a\" + \"b\" -- c; c -- <<b>d</b>>; ab -- c }",
        "GRAPH { 1 -- 01 -- 001 }",
        "graph { 0, 2 -- 1 }",
    ];
    assert_all_give("0-1 1-2", &texts);
}

#[test]
fn loops_are_edges_and_a_repeated_edge_counts_once() {
    assert_all_give("0-0 0-1", &["0,0\n0,1", "graph { 0 -- 0 -- 1 }"]);
    assert_eq!(gamelang(&["eval", "neighbors(digraph([(0, 0), (0, 1)]), 0)"], "").out, "{0, 1}\n");
    let repeated = read("0 1\n0 1");
    assert!(repeated.out == "0-1\n" && repeated.err.contains("once"), "{}", repeated.err);
}

#[test]
fn each_guess_is_told() {
    let doubts = [
        ("Start,End\na,b\nb,c\n", "headings"),
        ("3 2\n0 1\n1 2", "header"),
        ("1 01\n01 2", "two vertices"),
        ("source,target,weight\n0,1,5", "`weight`"),
        ("0 1 {'weight': 3}", "attributes"),
        ("a-b b-c", "one vertex"),
        ("", "no vertex"),
    ];
    for (text, words) in doubts {
        assert!(read(text).status == 0 && read(text).err.contains(words), "{text}\n{}", read(text).err);
    }
}

#[test]
fn a_doubtful_line_is_refused_at_its_place() {
    let wrong = [
        "0 1\n1 2 7",
        "0 1\n1 x",
        "0 1\n1 -2",
        "1,2\n#N/A,3",
        "a,b\n\"b,c\nc,d",
        "a -- b\nb -> c",
        "a b\nb: c d",
        "\n0 1 1\n1 0 0\n1 0 0",
        "(0, 1)\n(1, 2",
        "\n{\n  \"nodes\": []\n}",
        "\n*Vertices 2",
        "   source  target\n0  NY - A  NY - B",
        "graph {\na -> b }",
        "\ndigraph { a -> b }",
        "graph {\na -- \"b }",
        "p edge 2 1\ne 1 3",
    ];
    for text in wrong {
        assert!(read(text).status == 2 && read(text).err.contains("line 2"), "{text}\n{}", read(text).err);
    }
}
