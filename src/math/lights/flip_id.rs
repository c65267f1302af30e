//! The game IDs of Simon Tatham's Flip, such as `3x3:d874191345d1644c17058,dd8`.
//!
//! An ID is the width and the height, then a row of bits for each button, and then a bit for each light. The bits are
//! in hexadecimal, highest first.

use itertools::Itertools;

use super::{Digits, Layout, Lights};
use crate::base::{Fallible, Problem, counted};
use crate::math::graph::{Adjacency, Index};

pub struct FlipId<'a> {
    rows: usize,
    cols: usize,
    /// The rest of the ID, from its `:` or `#` on.
    description: &'a str,
}

impl<'a> FlipId<'a> {
    /// Recognises an ID by its start, alone or at the end of a link. `puzzle` finds what is wrong with the rest.
    pub fn of(word: &'a str) -> Option<FlipId<'a>> {
        let word = word.trim().rsplit(".html#").next()?;
        let (size, description) = word.split_at(word.find([':', '#'])?);
        let (cols, rows) = size.trim_end_matches(['c', 'r']).split_once('x')?;
        // A title such as `5x5:easy` is no ID, but one with a slip in it is.
        let has_code = description.contains(',') && !description.contains('[')
            || description[1..].bytes().take_while(u8::is_ascii_hexdigit).count() > 3;
        let is_one_word = !description.contains(|c: char| c == '/' || c.is_whitespace());
        (has_code && is_one_word).then_some(FlipId { rows: rows.parse().ok()?, cols: cols.parse().ok()?, description })
    }

    /// The wiring, and the lights that are on.
    pub fn puzzle(&self) -> Fallible<(Layout, Digits)> {
        let Some((wiring, lights)) = self.description.strip_prefix(':').and_then(|rest| rest.split_once(',')) else {
            let is_seed = self.description.starts_with('#');
            let fault = if is_seed { "is a random seed, not a game ID" } else { "has no `,` before its lights" };
            return Err(Problem::mistake(format!("this Flip puzzle {fault}")).help(COPY_THE_ID));
        };
        let count = self.rows.saturating_mul(self.cols);
        if count == 0 {
            return Err(Problem::mistake("this Flip ID has no lights").help(COPY_THE_ID));
        }
        let (wiring, lights) = (bits(wiring, count.saturating_mul(count), "wiring")?, bits(lights, count, "lights")?);
        let reaches = |button: usize| (0..count).filter(|&light| wiring[button * count + light] == 1).collect_vec();
        let mut layout = Layout::rectangle(self.rows, self.cols);
        if (0..count).any(|button| layout.reach(button) != reaches(button)) {
            let mut lists = Adjacency::default();
            (0..count).for_each(|button| lists.push(reaches(button).into_iter().map(|light| light as Index)));
            layout = Layout { shape: Vec::new(), irregular: Some(lists), ..layout };
        }
        Ok((layout, Digits::new(2, lights)))
    }
}

const COPY_THE_ID: &str = "copy the whole game ID from Flip, which looks like `3x3:d874191345d1644c17058,dd8`";

fn bits(hexadecimal: &str, count: usize, part: &str) -> Fallible<Vec<u32>> {
    let refuse = |fault: String| Problem::mistake(format!("this Flip ID has {fault} for its {part}")).help(COPY_THE_ID);
    let digits: Vec<u32> = hexadecimal
        .chars()
        .map(|digit| digit.to_digit(16).ok_or_else(|| refuse(format!("a `{digit}`"))))
        .try_collect()?;
    if digits.len() != count.div_ceil(4) {
        return Err(refuse(format!("{}, not {},", counted(digits.len(), "digit"), count.div_ceil(4))));
    }
    Ok((0..count).map(|bit| digits[bit / 4] >> (3 - bit % 4) & 1).collect())
}

/// The ID of a puzzle of two states on a full rectangle.
pub fn write(lights: &Lights, layout: &Layout) -> String {
    fn hexadecimal(bits: impl Iterator<Item = u32>) -> String {
        let digit = |four: &[u32]| four.iter().zip([8, 4, 2, 1]).map(|(bit, worth)| bit * worth).sum::<u32>();
        bits.collect_vec().chunks(4).map(|four| format!("{:x}", digit(four))).collect()
    }
    let row = |button: usize| {
        let reach = layout.reach(button);
        (0..layout.len()).map(move |light| reach.binary_search(&light).is_ok().into())
    };
    let wiring = hexadecimal((0..layout.len()).flat_map(row));
    format!("{}x{}:{wiring},{}", layout.cols, layout.rows, hexadecimal(lights.values.iter()))
}
