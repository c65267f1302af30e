//! Writes laws as code, in gamelang, C++ or Python.

mod expressions;
mod helpers;
mod machines;

use itertools::Itertools;

use super::functions::NumberFunction;
use super::term::{Claim, LawOf, Term};
use expressions::{CodeWriter, Tightness};

/// The C++ functions are right for arguments up to this.
const LARGEST_CPP_ARGUMENT: i128 = 1_000_000_000_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Gamelang,
    Cpp,
    Python,
}

/// A law as a function of the variables from 0 up.
#[derive(Clone, Debug)]
pub struct LawFunction {
    pub of: LawOf,
    pub parameters: Vec<String>,
    /// A truth is 1 or 0.
    pub body: Term,
    pub gives_truth: bool,
    /// Whether no argument is negative.
    pub takes_naturals: bool,
}

/// A term as a gamelang expression. It may call helpers, which only a `LawFunction` defines.
pub fn written(term: &Term, names: &[String]) -> String {
    CodeWriter::new(Language::Gamelang, "law", names.to_vec()).term(term, Tightness::Choice)
}

pub fn written_claim(claim: &Claim, names: &[String]) -> String {
    CodeWriter::new(Language::Gamelang, "law", names.to_vec()).claim(claim, Tightness::Choice)
}

/// The number of characters that a claim takes with variables of one letter.
pub fn length(claim: &Claim) -> usize {
    written_claim(claim, &('a'..='z').map(String::from).collect_vec()).len()
}

/// Whether the term holds an automaton, which no one would want to read in a sentence.
pub fn has_automaton(term: &Term) -> bool {
    term.parts()
        .terms()
        .any(|term| matches!(term, Term::Apply(NumberFunction::Output(_) | NumberFunction::LastTrack(_), _)))
}

/// Each line of the text as a comment that nothing in it can end or prolong.
pub fn commented(text: &str, marker: &str) -> String {
    let line = |line: &str| {
        let line = line.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), " ");
        let line = line.trim_end();
        // In C++ these would join the next line to the comment.
        let guard = if line.ends_with('\\') || line.ends_with("??/") { " ." } else { "" };
        format!("{marker}{}{line}{guard}\n", if line.is_empty() { "" } else { " " })
    };
    text.lines().map(line).collect()
}

/// A file that needs no library, with each function under its comment.
pub fn source_file(language: Language, introduction: &str, functions: &[(String, &LawFunction)]) -> String {
    let (marker, gap, range) = match language {
        Language::Cpp => ("//", "\n", "Arguments may be as large as 10^18."),
        _ => ("#", "\n\n", "Arguments may be of any size."),
    };
    // Python would look for the name of an encoding in the first two lines, so none of the user's text stands there.
    let mut blocks = vec![commented(&format!("Written by gamelang's `pattern`. {range}\n\n{introduction}"), marker)];
    if language == Language::Cpp {
        let int = if functions.iter().all(|(_, function)| function.fits_64_bits()) { "long long" } else { "__int128" };
        blocks.push(format!("typedef {int} law_int;\n"));
    }
    for (comment, function) in functions {
        let (helpers, definition) = function.definition(language);
        blocks.extend(helpers.into_iter().map(|helper| helper + "\n"));
        blocks.push(format!("{}{definition}\n", commented(comment, marker)));
    }
    blocks.into_iter().unique().join(gap)
}

/// A name that is no keyword, macro or helper in C++ or Python.
fn portable(name: &str, place: usize) -> String {
    let mut letters = name.chars();
    match letters.next() {
        Some('a'..='z') if letters.all(|c| c.is_ascii_digit()) => name.to_owned(),
        Some('a'..='z' | 'A'..='Z') if name.is_ascii() => format!("{name}_"),
        _ => format!("argument{}", place + 1),
    }
}

/// Whether the law calls itself to give its result. That becomes a loop, since such a chain of calls can be long.
fn has_tail_call(body: &Term) -> bool {
    match body {
        Term::If(_, then, otherwise) => has_tail_call(then) || has_tail_call(otherwise),
        _ => matches!(body, Term::Apply(NumberFunction::Recursion, _)),
    }
}

impl LawFunction {
    pub fn name(&self) -> &'static str {
        if self.of == LawOf::Losses { "lost" } else { "law" }
    }

    /// Whether all its arithmetic does, for the arguments that C++ takes.
    fn fits_64_bits(&self) -> bool {
        self.body.magnitude(LARGEST_CPP_ARGUMENT).is_some_and(|most| most < 1 << 63)
    }

    /// The function in gamelang, after its helpers, each on a line of its own.
    pub fn pasted(&self) -> String {
        let (helpers, definition) = self.definition(Language::Gamelang);
        helpers.into_iter().chain([definition]).join("\n")
    }

    /// The helpers that the function needs, and the function.
    fn definition(&self, language: Language) -> (Vec<String>, String) {
        let renamed = self.parameters.iter().enumerate().map(|(place, name)| portable(name, place));
        let (name, names) =
            (self.name(), if language == Language::Gamelang { self.parameters.clone() } else { renamed.collect() });
        let mut writer =
            CodeWriter { takes_naturals: self.takes_naturals, ..CodeWriter::new(language, name, names.clone()) };
        let mut statements = || match has_tail_call(&self.body) {
            true if language == Language::Cpp => {
                format!("    for (;;) {{\n{}    }}\n", self.statements(&mut writer, &self.body, 2))
            }
            true => format!("    while True:\n{}", self.statements(&mut writer, &self.body, 2)),
            false => self.statements(&mut writer, &self.body, 1),
        };
        let definition = match language {
            Language::Gamelang => format!("fn {name}({}) = {}", names.join(", "), self.result(&mut writer, &self.body)),
            Language::Cpp => {
                let parameters = names.iter().map(|name| format!("law_int {name}")).join(", ");
                format!(
                    "{} {name}({parameters}) {{\n{}}}",
                    if self.gives_truth { "bool" } else { "long long" },
                    statements()
                )
            }
            Language::Python => {
                let parameters = names.iter().map(|name| format!("{name}: int")).join(", ");
                format!(
                    "def {name}({parameters}) -> {}:\n{}",
                    if self.gives_truth { "bool" } else { "int" },
                    statements().trim_end()
                )
            }
        };
        (writer.helpers, definition)
    }

    fn result(&self, writer: &mut CodeWriter, body: &Term) -> String {
        if self.gives_truth {
            writer.claim(&body.truth(), Tightness::Choice)
        } else {
            writer.term(body, Tightness::Choice)
        }
    }

    /// Lines of C++ or Python that return the result or, for a call of the law, set its one variable anew.
    fn statements(&self, writer: &mut CodeWriter, body: &Term, depth: usize) -> String {
        let (indent, is_cpp) = ("    ".repeat(depth), writer.language == Language::Cpp);
        let end = if is_cpp { ";" } else { "" };
        match body {
            Term::If(condition, then, otherwise) if has_tail_call(body) => {
                let condition = writer.claim(condition, Tightness::Choice);
                let mut first = self.statements(writer, then, depth + 1);
                if has_tail_call(then) {
                    first += &format!("{indent}    continue{end}\n");
                }
                let rest = self.statements(writer, otherwise, depth);
                match is_cpp {
                    true => format!("{indent}if ({condition}) {{\n{first}{indent}}}\n{rest}"),
                    false => format!("{indent}if {condition}:\n{first}{rest}"),
                }
            }
            Term::Apply(NumberFunction::Recursion, arguments) => {
                let [name, value] = [&Term::Var(0), &arguments[0]].map(|term| writer.term(term, Tightness::Choice));
                format!("{indent}{name} = {value}{end}\n")
            }
            _ if is_cpp && !self.gives_truth && !self.fits_64_bits() => {
                let result = self.result(writer, body);
                format!("{indent}return {}({result});\n", writer.require(&helpers::NARROWED))
            }
            _ => format!("{indent}return {}{end}\n", self.result(writer, body)),
        }
    }
}
