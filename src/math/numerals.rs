//! Reads the integers in a text of data.

use std::ops::Range;

use itertools::Itertools;

use crate::base::{Fallible, Limits, Problem, clip, overflow};

const MINUS_SIGNS: [char; 2] = ['-', '−'];

/// The byte range of each run of digits.
fn digit_runs(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let start = done + text[done..].find(|c: char| c.is_ascii_digit())?;
        done = text[start..].find(|c: char| !c.is_ascii_digit()).map_or(text.len(), |length| start + length);
        Some(start..done)
    })
}

fn parse(digits: &str, is_negative: bool) -> Option<i64> {
    digits.parse::<i128>().ok().and_then(|n| i64::try_from(if is_negative { -n } else { n }).ok())
}

/// Reads every run of digits as an int. A minus sign before a run negates it, unless the sign follows a digit.
pub fn ints(text: &str, limits: &Limits) -> Fallible<Vec<i64>> {
    let mut found = Vec::new();
    for run in digit_runs(text) {
        let before_sign = text[..run.start].strip_suffix(MINUS_SIGNS);
        let is_negative = before_sign.is_some_and(|before| !before.ends_with(|c: char| c.is_ascii_digit()));
        limits
            .push(&mut found, parse(&text[run.clone()], is_negative).ok_or_else(|| overflow(&clip(&text[run], 40)))?)?;
    }
    Ok(found)
}

/// Notes on text that `ints` reads differently from a person. Only the first case of each kind gets one.
pub fn doubts(text: &str) -> impl Iterator<Item = String> {
    let note = move |find: fn(&str) -> Option<&str>, words: &str| {
        let (found, line) = text.lines().zip(1..).find_map(|(line, number)| find(line).zip(Some(number)))?;
        Some(format!("`ints` reads `{}`, on line {line}, {words}", clip(found, 40)))
    };
    [
        note(decimal, "as several ints; it knows no point and no exponent"),
        note(grouped, "as several ints; write the number without its commas"),
        note(comment, "like any other text, though it may be a comment; `bfile` reads a b-file without its comments"),
    ]
    .into_iter()
    .flatten()
}

/// Finds a number with a point or an exponent, such as `3.0` or `1e9`.
fn decimal(line: &str) -> Option<&str> {
    let is_inside_number = |between: &str| [".", "e", "e+", "e-"].iter().any(|mark| mark.eq_ignore_ascii_case(between));
    let (whole, rest) = digit_runs(line).tuple_windows().find(|(a, b)| is_inside_number(&line[a.end..b.start]))?;
    Some(&line[whole.start..rest.end])
}

/// Finds a number such as `"25,000"`, which is how a spreadsheet saves one with thousands separators.
fn grouped(line: &str) -> Option<&str> {
    line.split('"').skip(1).step_by(2).find(|quoted| {
        let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
        let whole = quoted.trim().trim_start_matches(MINUS_SIGNS).split('.').next().unwrap_or("");
        whole.split_once(',').is_some_and(|(first, rest)| {
            (1..=3).contains(&first.len())
                && is_digits(first)
                && rest.split(',').all(|group| group.len() == 3 && is_digits(group))
        })
    })
}

fn comment(line: &str) -> Option<&str> {
    let start = line
        .match_indices('#')
        .map(|(at, _)| at)
        .find(|&at| line[..at].chars().next_back().is_none_or(char::is_whitespace))?;
    Some(&line[start..]).filter(|comment| digit_runs(comment).next().is_some())
}

/// The index and the term on each line of a b-file, as the OEIS has them.
pub fn bfile(text: &str, limits: &Limits) -> Fallible<Vec<(i64, i64)>> {
    let mut terms = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let int = |word: &str| {
            let digits = word.strip_prefix(MINUS_SIGNS).unwrap_or(word);
            if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
                return Err(Problem::mistake(format!("`{}` is not an integer", clip(word, 40)))
                    .help("a b-file has two integers on each line; start any other line with `#`"));
            }
            parse(digits, digits != word).ok_or_else(|| {
                Problem::mistake(format!("{} does not fit the 64 bits of an int", clip(word, 40))).help(format!(
                    "keep the lines before it, as in `bfile(join(lines(text)[..<{}], \"\\n\"))`",
                    number - 1
                ))
            })
        };
        let term = match line.split('#').next().unwrap_or("").split_whitespace().take(3).collect_vec()[..] {
            [] => continue,
            [index, term] => int(index).and_then(|index| Ok((index, int(term)?))),
            _ => Err(Problem::mistake("this line is not an index and a term")
                .help("a b-file has two integers on each line, with a blank between; start any other line with `#`")),
        };
        limits.push(&mut terms, term.map_err(|problem| problem.on_line(number, line))?)?;
    }
    Ok(terms)
}
