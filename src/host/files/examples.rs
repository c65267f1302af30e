//! The example programs, bundled into the binary.

use std::path::Path;

use crate::base::{Fallible, Problem, closest};

pub struct Example {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! examples {
    ($($name:literal),* $(,)?) => {
        &[$(Example { name: $name, text: include_str!(concat!("../../../examples/", $name, ".game")) }),*]
    };
}

pub const ALL: &[Example] = examples![
    "splitnim",
    "nim",
    "bash",
    "wythoff",
    "kayles",
    "grundy",
    "chomp",
    "fibonacci_nim",
    "mock_turtles",
    "contest",
    "sweep",
    "cram",
    "node_kayles",
    "queens",
    "green_hackenbush",
    "tokens",
    "lights_2x2",
    "lights_classic",
    "lights_three_states",
    "lights_cube",
    "lights_sphere",
    "lights_merlin",
    "lights_nullity",
    "lights_all_on",
    "lights_levels",
    "hysteria",
    "pebbles_row",
    "pebbles_grid",
    "pebbles_three_colours",
    "pebbles_v_type",
    "pebbles_capacities",
    "pebbles_variant",
    "misere_nim",
    "misere_kayles",
    "notakto",
    "treblecross",
    "epstein",
    "lit_only",
    "domineering",
];

/// The files that examples read.
pub const DATA: &[(&str, &str)] = &[("tokens.txt", include_str!("../../../examples/tokens.txt"))];

impl Example {
    /// The first line of its opening comment.
    pub fn summary(&self) -> &'static str {
        self.text.lines().next().unwrap_or("").trim_start_matches(['#', ' '])
    }
}

/// The example that `nim` or `nim.game` names.
pub fn named_by(path: &Path) -> Option<&'static Example> {
    let name = path.to_str()?;
    ALL.iter().find(|example| example.name == name.strip_suffix(".game").unwrap_or(name))
}

pub fn find(name: &str) -> Fallible<&'static Example> {
    named_by(name.as_ref()).ok_or_else(|| {
        let guess = closest(name, ALL.iter().map(|example| example.name));
        let help =
            guess.map_or("`gamelang examples` lists them".to_owned(), |guess| format!("did you mean `{guess}`?"));
        Problem::mistake(format!("there is no example `{name}`")).help(help)
    })
}
