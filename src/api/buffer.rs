//! Output that is kept in memory, within the limits.

use std::io;

use crate::base::{Limits, Problem};

pub(super) struct Buffer {
    bytes: Vec<u8>,
    limits: Limits,
}

impl Buffer {
    pub fn new(limits: &Limits) -> Self {
        Self { bytes: Vec::new(), limits: limits.clone() }
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// A limit may have cut the last character short.
    pub fn into_text(self) -> String {
        String::from_utf8(self.bytes).unwrap_or_else(|cut| String::from_utf8_lossy(cut.as_bytes()).into_owned())
    }
}

impl io::Write for Buffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.limits.grow(&mut self.bytes, bytes.len())?;
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Writing to memory can only be stopped by a limit.
pub(super) fn problem_of(error: io::Error) -> Problem {
    error.downcast().unwrap_or_else(|error| Problem::limit(error.to_string()))
}
