//! A stack of options that wait for their turn. A long play leaves millions of them, so each takes only a few bytes.

use super::OptionPart;
use crate::base::{Fallible, Limits, read_natural, write_natural};

/// The three numbers of a part take at most this much.
const MAX_NUMBER_BYTES: usize = 30;

#[derive(Default)]
pub struct OptionStack {
    /// Each part is its copies, its size, the length of its key, and the key.
    bytes: Vec<u8>,
    starts: Vec<usize>,
}

impl OptionStack {
    pub fn len(&self) -> usize {
        self.starts.len()
    }

    pub fn push<'a>(&mut self, parts: impl Iterator<Item = OptionPart<'a>>, limits: &Limits) -> Fallible<()> {
        limits.push(&mut self.starts, self.bytes.len())?;
        for OptionPart { key, copies, size } in parts {
            limits.grow(&mut self.bytes, MAX_NUMBER_BYTES + key.len())?;
            [copies, size, key.len() as u64].into_iter().for_each(|number| write_natural(number, &mut self.bytes));
            self.bytes.extend_from_slice(key);
        }
        Ok(())
    }

    /// The parts of the option that was pushed last.
    pub fn top(&self) -> impl Iterator<Item = OptionPart<'_>> {
        let mut rest = self.starts.last().map_or(&[][..], |&start| &self.bytes[start..]);
        std::iter::from_fn(move || {
            let [copies, size, length] = (!rest.is_empty()).then(|| [(); 3].map(|()| read_natural(&mut rest)))?;
            Some(OptionPart { key: rest.split_off(..length as usize)?, copies, size })
        })
    }

    pub fn pop(&mut self) {
        self.bytes.truncate(self.starts.pop().unwrap_or(0));
    }
}
