//! The texts that spans point into, and the decoding of files as people save them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::{Fallible, Place, Problem, SourceId, Span};

pub const MAX_SOURCE_BYTES: usize = 16 << 20;

#[derive(Clone, Debug)]
pub struct Source {
    pub name: String,
    pub text: Arc<str>,
    /// The folder that `import` and `read` start from.
    pub folder: PathBuf,
}

impl Source {
    pub fn file(path: &Path, text: String) -> Self {
        Self { name: path.display().to_string(), text: text.into(), folder: path.parent().unwrap_or(path).to_owned() }
    }

    /// A text that is not a file: its paths are relative to the working folder.
    pub fn inline(name: &str, text: &str) -> Self {
        Self { name: name.to_owned(), text: tidy(text).into(), folder: PathBuf::new() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<Source>);

impl Sources {
    pub fn add(&mut self, source: Source) -> SourceId {
        self.0.push(source);
        SourceId(self.0.len() as u32 - 1)
    }

    pub fn next_id(&self) -> SourceId {
        SourceId(self.0.len() as u32)
    }

    pub fn get(&self, id: SourceId) -> &Source {
        &self.0[id.0 as usize]
    }

    /// Adds a source, and gives the span of all of it.
    pub fn add_whole(&mut self, source: Source) -> Span {
        let length = source.text.len();
        Span::new(self.add(source), 0, length)
    }

    pub fn text(&self, span: Span) -> &str {
        &self.get(span.source).text[span.start as usize..span.end as usize]
    }

    pub fn place(&self, span: Span) -> Place {
        let Source { name, text, .. } = self.get(span.source);
        let before = &text[..span.start as usize];
        let column = before.rsplit('\n').next().unwrap_or("").chars().count() + 1;
        Place { file: name.clone(), line: before.matches('\n').count() + 1, column }
    }

    /// The text at `span` on one line, as a heading for its value.
    pub fn heading(&self, span: Span) -> String {
        self.text(span).lines().map(str::trim).collect::<Vec<_>>().join(" ")
    }
}

/// Reads UTF-8 or UTF-16, with or without a byte-order mark, and makes every line end a `\n`.
pub fn decode(bytes: &[u8], name: &str) -> Fallible<String> {
    let text = match utf16_order(bytes) {
        Some(unit) => {
            let (pairs, odd) = bytes.as_chunks::<2>();
            let units: Vec<u16> = pairs.iter().map(|&pair| unit(pair)).collect();
            String::from_utf16(&units).ok().filter(|_| odd.is_empty()).ok_or_else(|| not_text(name))?
        }
        None if bytes.contains(&0) => return Err(not_text(name)),
        None => match std::str::from_utf8(bytes) {
            Ok(text) => text.to_owned(),
            Err(error) => return Err(other_encoding(bytes, error.valid_up_to(), name)),
        },
    };
    if text.contains('\0') {
        return Err(not_text(name));
    }
    Ok(tidy(&text))
}

fn tidy(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// Without a mark, UTF-16 shows as a zero in most high bytes and next to no low byte.
fn utf16_order(bytes: &[u8]) -> Option<fn([u8; 2]) -> u16> {
    let sample = &bytes[..bytes.len().min(4096)];
    let zeros = |start: usize| sample.iter().skip(start).step_by(2).filter(|&&byte| byte == 0).count();
    let mostly = |high: usize, low: usize| high * 4 > sample.len() && low * 16 < high;
    if bytes.starts_with(&[0xff, 0xfe]) || mostly(zeros(1), zeros(0)) {
        Some(u16::from_le_bytes)
    } else if bytes.starts_with(&[0xfe, 0xff]) || mostly(zeros(0), zeros(1)) {
        Some(u16::from_be_bytes)
    } else {
        None
    }
}

pub fn source_too_large(name: &str) -> Problem {
    Problem::limit(format!("`{name}` is larger than {} MB", MAX_SOURCE_BYTES >> 20))
        .help("keep data in a file of its own, and load it with `read`")
}

fn not_text(name: &str) -> Problem {
    Problem::mistake(format!("`{name}` is not a text file"))
        .help("save it as plain text, in the UTF-8 or UTF-16 encoding")
}

fn other_encoding(bytes: &[u8], offset: usize, name: &str) -> Problem {
    let line = bytes[..offset].iter().filter(|&&byte| byte == b'\n').count() + 1;
    let byte = bytes[offset];
    Problem::mistake(format!("`{name}` is not text in the UTF-8 encoding: line {line} has the byte {byte:#04x}"))
        .help("it may be in an older encoding such as Windows-1252 or GBK; save it as UTF-8")
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn every_way_of_saving_reads_the_same() {
        let text = "print \"取\"\r\nprint 2";
        let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let marked = [[&[0xff, 0xfe], &little[..]].concat(), [&[0xef, 0xbb, 0xbf], text.as_bytes()].concat()];
        for bytes in [little, big, text.as_bytes().to_vec()].into_iter().chain(marked) {
            assert_eq!(decode(&bytes, "f").unwrap(), "print \"取\"\nprint 2");
        }
    }

    #[test]
    fn other_bytes_are_refused_with_the_cause() {
        assert!(decode(b"a\n# caf\xe9\n", "f").unwrap_err().message.contains("line 2"));
        assert!(decode(b"\x7fELF\x02\x01\0\0\0\0\0\0", "f").unwrap_err().message.contains("not a text file"));
    }
}
