//! Holds the grammar for editors to the parser's.

use std::collections::BTreeSet;
use std::fs::read_to_string;

use crate::in_project;

/// The literals of the pest grammar, from its rules and not its comments.
fn literals() -> Vec<String> {
    let grammar = read_to_string(in_project("grammar/gamelang.pest")).unwrap();
    let rules = grammar.lines().map(|line| line.split("// ").next().unwrap().replace("\\\\", "").replace("\\\"", ""));
    rules.flat_map(|rule| rule.split('"').skip(1).step_by(2).map(str::to_owned).collect::<Vec<_>>()).collect()
}

fn textmate() -> serde_json::Value {
    serde_json::from_str(&read_to_string(in_project("grammar/gamelang.tmLanguage.json")).unwrap()).unwrap()
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_lowercase())
}

#[test]
fn both_grammars_have_the_same_words() {
    let grammar = textmate();
    let is_of_keywords = |rule: &&serde_json::Value| {
        let scope = rule["name"].as_str().unwrap_or("");
        ["keyword.", "storage.", "constant.language"].iter().any(|start| scope.starts_with(start))
    };
    let rules = grammar["repository"].as_object().unwrap().values().filter(is_of_keywords);
    let patterns = rules.map(|rule| rule["match"].as_str().unwrap());
    let highlighted: BTreeSet<&str> =
        patterns.flat_map(|pattern| pattern.split(['(', '|', ')'])).filter(|piece| is_word(piece)).collect();
    let literals = literals();
    let parsed: BTreeSet<&str> = literals.iter().map(String::as_str).filter(|literal| is_word(literal)).collect();
    assert!(parsed.len() > 30);
    assert_eq!(highlighted, parsed);
}

#[test]
fn the_grammar_for_editors_has_every_sign_beyond_ascii() {
    let grammar = textmate();
    let operators = grammar["repository"]["operator"]["match"].as_str().unwrap();
    let signs = |text: &str| text.chars().filter(|c| !c.is_ascii()).collect::<BTreeSet<_>>();
    assert_eq!(signs(operators), signs(&literals().concat()));
}
