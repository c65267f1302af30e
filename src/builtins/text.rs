//! Built-ins on strings and files.

use std::fmt::Write;

use super::{Builtin, Call, builtin};
use crate::arithmetic::overflow;
use crate::limits::Limits;
use crate::problem::{Fallible, Problem, clip};
use crate::value::{Value, drawn};

pub const BUILTINS: &[Builtin] = &[
    builtin("str(x: T) -> str", "x as `print` shows it", |c| match c.value(0) {
        text @ Value::Str(_) => Ok(text.clone()),
        other => Ok(drawn(other).map_or_else(|| written(other, c.limits()), Ok)?.as_str().into()),
    }),
    builtin("join(strs: [str], separator: str = \"\") -> str", "the strings as one, with separator between", |c| {
        let separator = c.optional(1).map_or("", |separator| separator.text().as_str());
        let parts: Vec<Value> = c.list(0)?.iter().collect();
        let parts: Vec<&str> = parts.iter().map(|part| part.text().as_str()).collect();
        c.limits().reserve(parts.iter().map(|part| part.len() + separator.len()).sum::<usize>(), 2)?;
        Ok(parts.join(separator).as_str().into())
    }),
    builtin("split(text: str, separator: str) -> [str]", "the pieces between separators", |c| match c.str(1) {
        "" => Err(Problem::mistake("the separator is empty").help("`list(text)` gives the characters")),
        separator => c.collect(c.str(0).split(separator).map(Value::from)),
    }),
    builtin("lines(text: str) -> [str]", "the lines, without their ends", |c| {
        c.collect(c.str(0).lines().map(Value::from))
    }),
    builtin(
        "ints(text: str) -> [int]",
        "every integer in the text: `\"1-2\"` has 1 and 2, and `\"1 -2\"` has -2",
        ints,
    ),
    builtin("read(path: str) -> str", "a text file, found from the program's folder; `\"-\"` is standard input", |c| {
        let path = c.str(0);
        c.context.read(path, c.place)
    }),
];

/// The text of a value, which may be far larger than the value: a range takes no memory.
fn written(value: &Value, limits: &Limits) -> Fallible<String> {
    struct Guarded<'a>(String, &'a Limits);

    impl Write for Guarded<'_> {
        fn write_str(&mut self, text: &str) -> std::fmt::Result {
            self.0.push_str(text);
            self.1.poll().map_err(|_| std::fmt::Error)
        }
    }

    if let Value::List(list) = value {
        limits.reserve(list.len(), 3)?;
    }
    let mut text = Guarded(String::new(), limits);
    let _ = write!(text, "{value}");
    limits.poll().map(|()| text.0)
}

fn ints(call: &mut Call) -> Fallible<Value> {
    let text = call.str(0);
    let (mut found, mut done) = (Vec::new(), 0);
    while let Some(start) = text[done..].find(|c: char| c.is_ascii_digit()).map(|offset| done + offset) {
        done = text[start..].find(|c: char| !c.is_ascii_digit()).map_or(text.len(), |length| start + length);
        let before_sign = text[..start].strip_suffix(['-', '−']);
        let negative = before_sign.is_some_and(|before| !before.ends_with(|c: char| c.is_ascii_digit()));
        let digits = &text[start..done];
        let number = digits.parse::<i128>().ok().and_then(|n| i64::try_from(if negative { -n } else { n }).ok());
        call.limits().grow(&mut found)?;
        found.push(number.ok_or_else(|| overflow(&clip(digits, 40)))?);
    }
    Ok(Value::List(found.into()))
}
