//! Writes automata as functions.

use itertools::Itertools;

use super::Language::{self, Cpp, Gamelang, Python};
use super::expressions::CodeWriter;
use super::helpers;
use crate::math::laws::machine::DigitMachine;

/// The pieces of code that the functions of one machine have in common.
struct MachineText {
    tracks: Vec<String>,
    /// A list of rows.
    next: String,
    outputs: String,
    /// The column of the digits that have the weight `w`, once the higher ones have been taken off.
    column: String,
    /// The arguments for `law_weights`.
    weights: String,
}

impl MachineText {
    fn new(machine: &DigitMachine, tracks: usize, language: Language) -> Self {
        let (open, close) = match language {
            Gamelang => ("[", "]"),
            Cpp => ("{", "}"),
            Python => ("(", ",)"),
        };
        let list = |entries: String| format!("{open}{entries}{close}");
        let tracks = (1..=tracks).map(|track| format!("x{track}")).collect_vec();
        let divide = if language == Python { "//" } else { "/" };
        let digit = |(track, name): (usize, &String)| match machine.numeration.radix().pow(track as u32) {
            1 => format!("{name} {divide} w"),
            factor => format!("{name} {divide} w * {factor}"),
        };
        let (a, b) = machine.numeration.recurrence();
        Self {
            next: list(machine.next.chunks(machine.width()).map(|row| list(row.iter().join(", "))).join(", ")),
            outputs: list(machine.outputs.iter().join(", ")),
            column: tracks.iter().enumerate().map(digit).join(" + "),
            weights: format!("{}, {a}, {b}", tracks.join(" + ")),
            tracks,
        }
    }

    /// The pattern for each track, whose name stands for `@`.
    fn each(&self, pattern: &str, separator: &str) -> String {
        self.tracks.iter().map(|name| pattern.replace('@', name)).join(separator)
    }

    /// The start of a function of C++ or Python, up to its tables.
    fn head(&self, name: &str, machine: &DigitMachine, language: Language) -> String {
        let (Self { next, outputs, .. }, width) = (self, machine.width());
        let what = format!("An automaton that reads {} digits, highest first.", machine.numeration);
        match language {
            Cpp => format!(
                "// {what}\nstatic law_int {name}({}) {{\n    static const int step[][{width}] = {next};\n    \
                 static const long long output[] = {outputs};\n    law_weights weights({});",
                self.each("law_int @", ", "),
                self.weights
            ),
            _ => format!(
                "# {what}\ndef {name}({}) -> int:\n    step = {next}\n    output = {outputs}",
                self.each("@: int", ", ")
            ),
        }
    }
}

impl CodeWriter {
    fn text_of(&mut self, machine: &DigitMachine, tracks: usize) -> MachineText {
        if self.language != Gamelang {
            self.require(&helpers::WEIGHTS);
        }
        MachineText::new(machine, tracks, self.language)
    }

    /// Defines the function that gives the machine's output, and gives its name.
    pub(super) fn machine_output(&mut self, machine: &DigitMachine) -> String {
        let (text, language) = (self.text_of(machine, machine.tracks), self.language);
        let MachineText { next, outputs, column, weights, .. } = &text;
        let (all, head) = (text.each("@", ", "), |name: &str| text.head(name, machine, language));
        let (a, b) = machine.numeration.recurrence();
        let larger =
            format!("{}up{}", if a == 1 { String::new() } else { format!("{a} * ") }, if b == 1 { " + w" } else { "" });
        self.define("automaton", |name| match language {
            Gamelang => format!(
                "fn {name}_step(state, column) = {next}[state][column]\n\
                 fn {name}_read(w, up, {all}) = if {} then (0, {all}) else \
                 let (state, {all}) = {name}_read(up, {larger}, {all}); ({name}_step(state, {column}), {})\n\
                 fn {name}({all}) = {outputs}[{name}_read(1, {}, {all})[0]]",
                text.each("@ < w", " and "),
                text.each("@ % w", ", "),
                machine.numeration.second_weight()
            ),
            Cpp => format!(
                "{}
    int state = 0;
    for (int place = weights.count - 1; place >= 0; place--) {{
        law_int w = weights.at[place];
        state = step[state][{column}];
        {}
    }}
    return output[state];
}}",
                head(name),
                text.each("@ %= w;", " ")
            ),
            Python => format!(
                "{}
    state = 0
    for w in law_weights({weights}):
        state = step[state][{column}]
        {all} = {}
    return output[state]",
                head(name),
                text.each("@ % w", ", ")
            ),
        })
    }

    /// Does the same for the number on the last track. The code follows `DigitMachine::solve_last_track`.
    pub(super) fn machine_last_track(&mut self, machine: &DigitMachine) -> String {
        let (text, language) = (self.text_of(machine, machine.tracks - 1), self.language);
        let MachineText { next, outputs, column, weights, .. } = &text;
        let (all, rests, head) =
            (text.each("@", ", "), text.each("@ % w", ", "), |name: &str| text.head(name, machine, language));
        let (one, states) = (machine.width() / 2, machine.states());
        self.define("automaton", |name| match language {
            Gamelang => format!(
                "fn {name}_step(state, column) = {next}[state][column]\n\
                 fn {name}_rest(state, w, {all}) = if w == 0 then {outputs}[state] - 1 else \
                 let low = {name}_rest({name}_step(state, {column}), w / 2, {rests}); if low >= 0 then low else \
                 let high = {name}_rest({name}_step(state, {column} + {one}), w / 2, {rests}); \
                 if high < 0 then -1 else high + w\n\
                 fn {name}({all}) = {name}_rest(0, 2 ** bit_length({}) / 2, {all})",
                text.each("@", " + ")
            ),
            Cpp => format!(
                "{}
    // Each state that can be reached holds 1 more than the digits of the result that lead there.
    law_int reached[{states}] = {{1}};
    for (int place = weights.count - 1; place >= 0; place--) {{
        law_int w = weights.at[place], onward[{states}] = {{0}};
        for (int state = 0; state < {states}; state++) {{
            for (int digit = 0; digit < 2 && reached[state] > 0; digit++) {{
                onward[step[state][{column} + digit * {one}]] = reached[state] + digit * w;
            }}
        }}
        for (int state = 0; state < {states}; state++) reached[state] = onward[state];
        {}
    }}
    int state = 0;
    while (reached[state] == 0 || output[state] == 0) state++;
    return reached[state] - 1;
}}",
                head(name),
                text.each("@ %= w;", " ")
            ),
            Python => format!(
                "{}
    # Each state that can be reached holds the digits of the result that lead there.
    reached = {{0: 0}}
    for w in law_weights({weights}):
        column = {column}
        reached = {{step[state][column + digit * {one}]: n + digit * w for state, n in reached.items() for digit in (0, 1)}}
        {all} = {rests}
    return next(n for state, n in reached.items() if output[state] == 1)",
                head(name)
            ),
        })
    }
}
