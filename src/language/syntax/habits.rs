//! One pass over the characters before parsing. It finds habits from other languages, all at once, and brackets
//! that nest too deep or are still open.

use super::MAX_NESTING;
use crate::base::{Fault, Problem, SourceId, Span, clip};

const MAX_PROBLEMS: usize = 20;

/// Each entry is a token from another language, the error message for it, and the help that says what to write.
const HABITS: [(&str, &str, &str); 17] = [
    ("^", "`^` is not an operator here", "write `xor` for exclusive or, or `**` for a power"),
    ("//", "`//` is not an operator here", "write `/`, which rounds down, or `#` to start a comment"),
    ("/*", "`/*` does not start a comment here", "start each line of a comment with `#`"),
    ("..=", "`..=` is not a range here", "write `a..b`, which includes `b`; `a..<b` does not"),
    ("...", "`...` is not a range here", "write `a..b`, which includes `b`; `a..<b` does not"),
    ("…", "`…` is not a range here", "write `a..b`, which includes `b`; `a..<b` does not"),
    ("&&", "`&&` is not an operator here", "write `and`"),
    ("||", "`||` is not an operator here", "write `or`"),
    ("!", "`!` is not an operator here", "write `not`, or `factorial(n)`"),
    ("===", "`===` is not an operator here", "write `==`"),
    ("<>", "`<>` is not an operator here", "write `!=`"),
    ("=>", "`=>` is not an arrow here", "write `->` before a move's result, or `>=` to compare"),
    ("?", "`?` is not an operator here", "write `if condition then a else b`"),
    ("÷", "`÷` is not an operator here", "write `/`"),
    ("–", "`–` is a dash, not a minus sign", "write `-`"),
    ("—", "`—` is a dash, not a minus sign", "write `-`"),
    ("~", "`~` is not an operator here", "write `not` for a bool, or `-1 - n` to flip the bits of an int"),
];

pub(super) struct Scan {
    pub problems: Vec<Problem>,
    /// The offsets of the brackets that are still open at the end.
    pub open: Vec<usize>,
    pub tokens: usize,
}

pub(super) fn scan(source: SourceId, text: &str) -> Scan {
    let mut scan = Scan { problems: Vec::new(), open: Vec::new(), tokens: 0 };
    let mut at = 0;
    while at < text.len() && scan.problems.len() < MAX_PROBLEMS {
        let rest = &text[at..];
        let (length, problem) = token(rest, &text[..at]);
        match rest.as_bytes()[0] {
            b'(' | b'[' | b'{' if scan.open.len() == MAX_NESTING => {
                let problem = Problem::limit(format!("brackets are nested more than {MAX_NESTING} deep"));
                scan.problems.push(problem.at(Span::new(source, at, at + 1)).help("name the inner part with `let`"));
                break;
            }
            b'(' | b'[' | b'{' => scan.open.push(at),
            b')' | b']' | b'}' => drop(scan.open.pop()),
            first => scan.tokens += usize::from(!first.is_ascii_whitespace()),
        }
        scan.problems.extend(problem.map(|problem| problem.at(Span::new(source, at, at + length))));
        // The rest of a line after `//` is probably meant as a comment, so it is not searched for more mistakes.
        at += if rest.starts_with("//") { line_length(rest) } else { length };
    }
    scan
}

fn line_length(text: &str) -> usize {
    text.find('\n').unwrap_or(text.len())
}

pub(super) fn word_length(text: &str) -> usize {
    text.find(|c: char| !(c.is_alphanumeric() || c == '_')).unwrap_or(text.len())
}

/// The length of the token that `rest` starts with, and what is wrong with it.
fn token(rest: &str, before: &str) -> (usize, Option<Problem>) {
    let first = rest.chars().next().expect("the scan stops at the end");
    match first {
        ' ' | '\n' | ',' | '(' | ')' => (1, None),
        '#' => (line_length(rest), None),
        '"' => string(rest),
        '0'..='9' => number(rest, before),
        '“' | '”' | '‘' | '’' | '\'' | '「' | '`' => {
            let inside = &rest[first.len_utf8()..];
            let closer = inside.char_indices().take(200).take_while(|&(_, c)| c != '\n');
            let length = closer.filter(|&(_, c)| "“”‘’'」`\"".contains(c)).map(|(at, c)| at + c.len_utf8()).next();
            let problem = Problem::mistake(format!("`{first}` does not start a string"));
            (first.len_utf8() + length.unwrap_or(0), Some(problem.help("write straight double quotes: `\"…\"`")))
        }
        '\u{ff01}'..='\u{ff5e}' | '。' | '、' | '【' | '】' if !first.is_alphabetic() => {
            let ascii = match first {
                '。' => '.',
                '、' => ',',
                '【' => '[',
                '】' => ']',
                _ => char::from((first as u32 - 0xfee0) as u8),
            };
            let problem = Problem::mistake(format!("`{first}` is a full-width character"));
            (first.len_utf8(), Some(problem.help(format!("write `{ascii}`"))))
        }
        '\u{1b}' => {
            let problem = Problem::mistake("this is a terminal's colour code").help("copy the program as plain text");
            (rest.bytes().take(20).position(|byte| byte == b'm').map_or(1, |last| last + 1), Some(problem))
        }
        _ if first.is_alphabetic() || first == '_' => (word_length(rest), None),
        _ if rest.starts_with("!=") => (2, None),
        _ => match HABITS.iter().find(|(written, ..)| rest.starts_with(written)) {
            Some((written, message, help)) => (written.len(), Some(Problem::mistake(*message).help(*help))),
            None => (first.len_utf8(), None),
        },
    }
}

fn string(rest: &str) -> (usize, Option<Problem>) {
    if let Some(inside) = rest.strip_prefix("\"\"\"") {
        return match inside.find("\"\"\"") {
            Some(length) => (length + 6, None),
            None => {
                let problem = Problem::mistake("this string of several lines is never closed");
                (rest.len(), Some(problem.marked(Fault::UnclosedString).help("end it with `\"\"\"`")))
            }
        };
    }
    let mut escaped = false;
    for (at, character) in rest.char_indices().skip(1).take_while(|&(_, c)| c != '\n') {
        if character == '"' && !escaped {
            return (at + 1, None);
        }
        escaped = character == '\\' && !escaped;
    }
    let problem = Problem::mistake("this string is not closed on its line");
    (line_length(rest), Some(problem.help("end it with `\"`; a string of several lines stands between `\"\"\"`")))
}

fn number(rest: &str, before: &str) -> (usize, Option<Problem>) {
    let length = word_length(rest);
    let (word, after) = rest.split_at(length);
    let (radix, body) = match word.split_at_checked(2) {
        Some(("0b", body)) => (2, body),
        Some(("0x", body)) => (16, body),
        _ => (10, word),
    };
    let (digits, tail) = body.split_at(body.find(|c: char| !c.is_digit(radix) && c != '_').unwrap_or(body.len()));
    let exponent = tail.strip_prefix(['e', 'E']).filter(|e| !e.is_empty() && e.bytes().all(|b| b.is_ascii_digit()));
    let shown = clip(word, 40);
    let (message, help) = if after.strip_prefix('.').is_some_and(|f| f.starts_with(|c: char| c.is_ascii_digit())) {
        let problem = Problem::mistake("there are no fractions, only whole numbers")
            .help("multiply first and then divide, as in `3 * n / 2`; an octal code is a string, as in `\"0.137\"`");
        return (length + 1 + word_length(&after[1..]), Some(problem));
    } else if radix != 10 && (!tail.is_empty() || digits.trim_matches('_').is_empty()) {
        (format!("`{shown}` is not a number"), "write binary as `0b101`, and hexadecimal as `0xff`".to_owned())
    } else if let Some(exponent) = exponent {
        let factor = if digits == "1" { String::new() } else { format!("{digits} * ") };
        (format!("`{shown}` is not a number here"), format!("write `{factor}10 ** {exponent}`"))
    } else if !tail.is_empty() {
        (format!("`{shown}` is neither a number nor a name"), format!("to multiply, write `{digits} * {tail}`"))
    } else if radix == 10 && word.len() > 1 && word.starts_with('0') {
        let help = match before.ends_with(',') {
            true => "a comma separates values: group digits with `_`, as in `1_000`",
            false => "drop the leading zero; binary is `0b101`, and a board or a code is a string, as in `\"010\"`",
        };
        (format!("`{shown}` starts with a zero"), help.to_owned())
    } else {
        return (length, None);
    };
    (length, Some(Problem::mistake(message).help(help)))
}
