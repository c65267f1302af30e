//! Values as they are written in a program.

use std::fmt::{self, Display, Formatter, Write};

use itertools::Itertools;

use super::{Part, Position, Run, Value};

/// More copies than this are written `k * P`.
const MAX_WRITTEN_COPIES: u64 = 16;
const BRIEF_WIDTH: usize = 200;

impl Display for Value {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Value::Int(n) => write!(f, "{n}"),
            Value::Bool(b) => write!(f, "{b}"),
            Value::Pair(a, b) => write!(f, "({a}, {b})"),
            Value::Tuple(fields) => write!(f, "({})", fields.iter().format(", ")),
            Value::Str(text) => write_quoted(f, text.as_str()),
            Value::List(list) => write!(f, "[{}]", list.iter().format(", ")),
            Value::Set(set) => write!(f, "{{{}}}", set.iter().format(", ")),
            Value::Position(position) => position.fmt(f),
        }
    }
}

fn write_quoted(f: &mut Formatter, text: &str) -> fmt::Result {
    f.write_char('"')?;
    for character in text.chars() {
        match character {
            '\n' => f.write_str("\\n")?,
            '\t' => f.write_str("\\t")?,
            '"' | '\\' => write!(f, "\\{character}")?,
            _ => f.write_char(character)?,
        }
    }
    f.write_char('"')
}

impl Display for Part {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}({})", self.game.name, self.arguments.iter().format(", "))
    }
}

impl Display for Run {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.copies > MAX_WRITTEN_COPIES {
            return write!(f, "{} * {}", self.copies, self.part);
        }
        write!(f, "{}", std::iter::repeat_n(&self.part, self.copies as usize).format(" + "))
    }
}

impl Display for Position {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.runs().is_empty() { f.write_str("zero") } else { write!(f, "{}", self.runs().iter().format(" + ")) }
    }
}

/// The start of a value's text, for a message. It takes no longer for a range of 10^18 members.
pub fn brief(value: &impl Display) -> String {
    struct Bounded(String);

    impl Write for Bounded {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0.push_str(text);
            if self.0.len() > 4 * BRIEF_WIDTH { Err(fmt::Error) } else { Ok(()) }
        }
    }

    let mut text = Bounded(String::new());
    let _ = write!(text, "{value}");
    crate::problem::clip(&text.0, BRIEF_WIDTH)
}
