//! Writes the elements of a quotient as words, and the quotient as generators and relations.

use itertools::Itertools;

use super::{Element, Monoid};

/// After `a` to `z` and `A` to `Z`, a letter is its number in brackets.
fn letter_name(letter: usize) -> String {
    ('a'..='z').chain('A'..='Z').nth(letter).map_or_else(|| format!("[{}]", letter + 1), String::from)
}

/// `letters` has the last first.
fn written(letters: &[usize]) -> String {
    let power = |(exponent, &letter): (usize, &usize)| match exponent {
        1 => letter_name(letter),
        _ => format!("{}{exponent}", letter_name(letter)),
    };
    if letters.is_empty() { "1".to_owned() } else { letters.iter().rev().dedup_with_count().map(power).collect() }
}

impl Monoid {
    /// The least word for an element, such as `a2b`, or `1`.
    pub fn word(&self, element: Element) -> String {
        written(&self.spelling(element).collect_vec())
    }

    /// As in `<a, b | a2 = 1, b3 = b>`. Putting right sides for left ones turns any word into the least of its element.
    pub fn presentation(&self) -> String {
        let letters = 0..self.letters().len();
        let relations = letters.clone().cartesian_product(self.elements()).filter_map(|(letter, rest)| {
            self.spelling(rest).next().is_none_or(|last| last <= letter).then_some(())?;
            let word = [letter].into_iter().chain(self.spelling(rest)).collect_vec();
            let without = |place: usize| [&word[..place], &word[place + 1..]].concat();
            let is_needed = !self.is_least(&word) && (1..word.len()).all(|place| self.is_least(&without(place)));
            is_needed.then(|| format!("{} = {}", written(&word), self.word(self.times_letter(rest, letter))))
        });
        format!("<{} | {}>", letters.map(letter_name).format(", "), relations.format(", "))
    }

    fn is_least(&self, word: &[usize]) -> bool {
        let element = word.iter().fold(Self::IDENTITY, |product, &letter| self.times_letter(product, letter));
        self.spelling(element).eq(word.iter().copied())
    }
}
