//! Writes files so that a failure never damages what was there.

use std::fs::OpenOptions;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{folder_of, is_fifo_or_device, png};
use crate::base::{Extension, Fallible, Problem};
use crate::engine::results::Report;
use crate::report::Printer;

/// Checks that `path` can be written, by making and dropping a temporary file in its folder.
pub fn check_destination(path: &Path) -> Fallible<()> {
    if is_fifo_or_device(path) {
        return Ok(());
    }
    empty_draft(&target_of(path)).map(drop).map_err(|error| unwritable(path, error))
}

pub fn export(report: &Report, path: &Path, printer: &Printer) -> Fallible<()> {
    for (name, text) in report.companion_files() {
        write_atomically(&path.with_file_name(name), |out| out.write_all(text.as_bytes()))?;
    }
    write_atomically(path, |out| write_contents(report, extension_of(path), printer, out))
}

pub fn write_contents(report: &Report, extension: Extension, printer: &Printer, out: &mut dyn Write) -> io::Result<()> {
    if extension != Extension::Png {
        return printer.write_file(report, extension, out);
    }
    let mut svg = Vec::new();
    printer.write_file(report, Extension::Svg, &mut svg)?;
    png::write(&svg, printer.limits(), out)
}

/// Writes a result that a limit has cut short beside the file it was meant for, and returns the new path. For
/// `long.csv` that is `long.partial.csv`, then `long.partial-2.csv` and so on, since an earlier one may hold more.
pub fn export_partial(report: &Report, path: &Path, printer: &Printer) -> Fallible<PathBuf> {
    let extension = extension_of(path);
    let attempt = || {
        let mut file = draft(path, |out| write_contents(report, extension, printer, out))?;
        let (mut name, mut number) = (path.with_extension(format!("partial.{}", extension.name())), 1);
        loop {
            match file.persist_noclobber(&name) {
                Err(refused) if refused.error.kind() == ErrorKind::AlreadyExists => file = refused.file,
                kept => return kept.map(|_| name).map_err(io::Error::from),
            }
            number += 1;
            name = path.with_extension(format!("partial-{number}.{}", extension.name()));
        }
    };
    attempt().map_err(|error| unwritable(path, error))
}

/// Replaces the file only once the new one is complete. A FIFO or a device is written to directly, not replaced.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Fallible<()> {
    let attempt = || {
        if is_fifo_or_device(path) {
            let mut out = BufWriter::new(OpenOptions::new().write(true).open(path)?);
            return write(&mut out).and_then(|()| out.flush());
        }
        let target = target_of(path);
        let file = draft(&target, write)?;
        target.metadata().map_or(Ok(()), |old| file.as_file().set_permissions(old.permissions()))?;
        file.persist(&target).map(drop).map_err(io::Error::from)
    };
    attempt().map_err(|error| unwritable(path, error))
}

/// Follows symbolic links, so that writing replaces the file that a link points to and not the link.
fn target_of(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// A temporary file in the folder of `path`, from where it can be renamed.
fn empty_draft(path: &Path) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    builder.prefix(".gamelang").tempfile_in(folder_of(path))
}

/// Writes a temporary file beside `path` and syncs it to disk, ready to be renamed.
fn draft(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<NamedTempFile> {
    let mut out = BufWriter::new(empty_draft(path)?);
    write(&mut out)?;
    let file = out.into_inner()?;
    file.as_file().sync_all().map(|()| file)
}

fn extension_of(path: &Path) -> Extension {
    Extension::of(path).expect("the checker allows only known extensions")
}

fn unwritable(path: &Path, error: io::Error) -> Problem {
    error.downcast().unwrap_or_else(|error| {
        let (cause, help) = match error.kind() {
            ErrorKind::NotFound => ("there is no such folder".to_owned(), "make its folder first"),
            ErrorKind::BrokenPipe => ("its reader has gone".to_owned(), "keep the reader open to the end"),
            kind => (kind.to_string(), "check the folder's permissions, and that the disk has room"),
        };
        Problem::mistake(format!("cannot write `{}`: {cause}", path.display())).help(help)
    })
}
