//! Turns the library's errors into the exceptions of `gamelang.errors`.

use gamelang::{Diagnostic, Error, ErrorKind, Place};
use pyo3::prelude::*;

use crate::containment::Failure;

type PlaceFields = (String, usize, usize, usize, usize, String);
type DiagnosticFields = (String, Option<String>, Option<String>, Vec<PlaceFields>, String);

pub fn exception(py: Python<'_>, error: &Error) -> PyErr {
    let class = match error.kind() {
        ErrorKind::Refuted => "RefutedError",
        ErrorKind::Invalid => "ProgramError",
        _ => "LimitError",
    };
    let place = |own: &Place| (own.file.clone(), own.line, own.column, own.end_line, own.end_column, own.label.clone());
    let fields = |Diagnostic { message, context, help, places, report, .. }: &Diagnostic| {
        (message.clone(), context.clone(), help.clone(), places.iter().map(place).collect(), report.clone())
    };
    raised(py, class, error.diagnostics().iter().map(fields).collect())
}

/// An exception for what the library does not know of, and so cannot place.
pub fn unplaced(py: Python<'_>, class: &str, message: &str, help: &str) -> PyErr {
    let report = format!("  error: {message}\n  help: {help}\n");
    raised(py, class, vec![(message.to_owned(), None, Some(help.to_owned()), Vec::new(), report)])
}

pub fn lost_session(py: Python<'_>, failure: &Failure) -> PyErr {
    match failure {
        Failure::OutOfMemory => unplaced(
            py,
            "LimitError",
            "out of memory: the system gives no more, and this session cannot go on",
            "make a new session, and ask for something smaller",
        ),
        Failure::Panic(message) => unplaced(
            py,
            "InternalError",
            &format!("the engine has failed, and this session cannot go on: {message}"),
            "make a new session, and please report this bug",
        ),
    }
}

fn raised(py: Python<'_>, class: &str, diagnostics: Vec<DiagnosticFields>) -> PyErr {
    let make = || py.import("gamelang.errors")?.getattr(class)?.call_method1("_from_engine", (diagnostics,));
    make().map_or_else(|failure| failure, PyErr::from_value)
}
