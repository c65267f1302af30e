//! What a running program hands to the caller of a session.

use std::path::{Path, PathBuf};

use super::conversion::SessionId;
use super::{Report, Value};
use crate::base::{Fallible, Limits};
use crate::engine::results::{self, Note};
use crate::engine::{Player, Sink};
use crate::language::value as inner;
use crate::report::{Format, Printer, Style};

/// One thing that a program has produced.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Output {
    /// The result of a command.
    Report(Report),
    /// A remark that the command would show on standard error, such as a guess at how a board was meant.
    Note(String),
    /// A command has ended in `to`.
    File(File),
    /// A `play` leaves this position or puzzle to the caller.
    Play(Value),
}

/// The file after `to`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct File {
    /// Its path, from the working folder.
    pub path: PathBuf,
    /// With the feature `host` the file has been written, and this is `None`. Without it, these are its contents, and
    /// those of a `.png` are the picture as SVG.
    pub contents: Option<String>,
}

impl Output {
    /// The report, if this is one.
    pub fn report(&self) -> Option<&Report> {
        if let Output::Report(report) = self { Some(report) } else { None }
    }
}

pub(super) struct Forwarder<'a> {
    pub receive: &'a mut dyn FnMut(Output),
    pub session: SessionId,
    pub limits: &'a Limits,
}

impl Forwarder<'_> {
    fn printer(&self) -> Printer {
        Printer::new(Style::default(), Format::Text, self.limits)
    }

    fn file(&mut self, path: PathBuf, contents: Option<String>) {
        (self.receive)(Output::File(File { path, contents }));
    }
}

impl Sink for Forwarder<'_> {
    fn report(&mut self, report: results::Report) -> Fallible<()> {
        (self.receive)(Output::Report(Report::new(report, self.session, self.limits)));
        Ok(())
    }

    fn note(&mut self, note: &Note) {
        (self.receive)(Output::Note(note.to_string()));
    }

    fn play(&mut self, _: Player, subject: &inner::Value) -> Fallible<()> {
        (self.receive)(Output::Play(self.session.export(subject, self.limits)?));
        Ok(())
    }

    #[cfg(feature = "host")]
    fn check_destination(&mut self, path: &Path) -> Fallible<()> {
        crate::host::files::check_destination(path)
    }

    #[cfg(feature = "host")]
    fn export(&mut self, report: &results::Report, path: &Path) -> Fallible<()> {
        crate::host::files::export(report, path, &self.printer()).map(|()| self.file(path.to_owned(), None))
    }

    #[cfg(feature = "host")]
    fn export_partial(&mut self, report: &results::Report, path: &Path) -> Fallible<PathBuf> {
        crate::host::files::export_partial(report, path, &self.printer()).inspect(|kept| self.file(kept.clone(), None))
    }

    #[cfg(not(feature = "host"))]
    fn check_destination(&mut self, _: &Path) -> Fallible<()> {
        Ok(())
    }

    #[cfg(not(feature = "host"))]
    fn export(&mut self, report: &results::Report, path: &Path) -> Fallible<()> {
        use super::buffer::{Buffer, problem_of};
        use crate::base::Extension;

        let extension = Extension::of(path).filter(|&own| own != Extension::Png).unwrap_or(Extension::Svg);
        let mut buffer = Buffer::new(self.limits);
        self.printer().write_file(report, extension, &mut buffer).map_err(problem_of)?;
        self.file(path.to_owned(), Some(buffer.into_text()));
        report.companion_files().for_each(|(name, text)| self.file(path.with_file_name(name), Some(text.to_owned())));
        Ok(())
    }

    #[cfg(not(feature = "host"))]
    fn export_partial(&mut self, report: &results::Report, path: &Path) -> Fallible<PathBuf> {
        let kept = path.with_extension(format!("partial.{}", path.extension().unwrap_or_default().display()));
        self.export(report, &kept).map(|()| kept)
    }
}
