//! Strings, which are indexed by character.

use std::sync::Arc;

use arrayvec::ArrayString;

use super::{Stream, Value, stream};

#[derive(Clone, Debug)]
pub enum Text {
    Short(ArrayString<16>),
    /// `ascii` makes indexing take constant time in the usual case.
    Long {
        text: Arc<str>,
        ascii: bool,
    },
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        ArrayString::from(text).map_or_else(|_| Text::Long { text: text.into(), ascii: text.is_ascii() }, Text::Short)
    }
}

impl Text {
    pub fn as_str(&self) -> &str {
        match self {
            Text::Short(text) => text,
            Text::Long { text, .. } => text,
        }
    }

    fn is_ascii(&self) -> bool {
        match self {
            Text::Short(text) => text.is_ascii(),
            Text::Long { ascii, .. } => *ascii,
        }
    }

    pub fn len(&self) -> usize {
        if self.is_ascii() { self.as_str().len() } else { self.as_str().chars().count() }
    }

    /// Returns the byte offset of the character at `index`, or the length in bytes if there is no such character.
    fn offset(&self, index: usize) -> usize {
        let text = self.as_str();
        if self.is_ascii() {
            index.min(text.len())
        } else {
            text.char_indices().nth(index).map_or(text.len(), |(offset, _)| offset)
        }
    }

    /// Returns the characters `start..end`, with both bounds clamped to the string.
    pub fn slice(&self, start: usize, end: usize) -> &str {
        &self.as_str()[self.offset(start.min(end))..self.offset(end)]
    }

    pub fn into_stream(self) -> Stream {
        let mut offset = 0;
        stream(std::iter::from_fn(move || {
            let rest = &self.as_str()[offset..];
            let length = rest.chars().next()?.len_utf8();
            offset += length;
            Some(Value::from(&rest[..length]))
        }))
    }
}
