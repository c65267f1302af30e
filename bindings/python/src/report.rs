//! The result of one command.

use gamelang::{Cell, Excerpt, Format, Table, Value};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::values::to_python;
use crate::waiting::in_background;

type TableFields<'py> = (Vec<String>, Bound<'py, PyAny>, usize, bool);
type ExcerptFields = (Vec<String>, Vec<Vec<String>>, usize, Vec<bool>, Option<String>, Vec<String>);

#[pyclass(frozen, module = "gamelang._engine")]
pub struct Report(pub gamelang::Report);

#[pymethods]
impl Report {
    #[getter]
    fn command(&self) -> &'static str {
        self.0.command()
    }

    #[getter]
    fn extensions(&self) -> Vec<&'static str> {
        self.0.formats().into_iter().map(Format::extension).collect()
    }

    fn render<'py>(&self, py: Python<'py>, extension: &str) -> PyResult<Bound<'py, PyBytes>> {
        let Some(format) = Format::of_extension(extension) else {
            return Err(PyValueError::new_err(format!(
                "choose one of these formats: {}",
                self.extensions().join(", ")
            )));
        };
        let report = self.0.clone();
        let contents = in_background(py, move || report.render(format))?;
        // This constructor raises `MemoryError` where the plain one would panic.
        PyBytes::new_with(py, contents.len(), |bytes| {
            bytes.copy_from_slice(&contents);
            Ok(())
        })
    }

    fn values<'py>(&self, wrap: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let report = self.0.clone();
        to_python(Value::List(in_background(wrap.py(), move || report.values())?), wrap)
    }

    fn table<'py>(&self, wrap: &Bound<'py, PyAny>) -> PyResult<Option<TableFields<'py>>> {
        let report = self.0.clone();
        let fields = |Table { headings, columns, variables, is_cut, .. }| {
            let column = |cells: Vec<Cell>| Value::List(cells.into_iter().map(value_of).collect());
            (headings, Value::List(columns.into_iter().map(column).collect()), variables, is_cut)
        };
        let table = in_background(wrap.py(), move || Ok(report.table()?.map(fields)))?;
        table
            .map(|(headings, columns, variables, is_cut)| Ok((headings, to_python(columns, wrap)?, variables, is_cut)))
            .transpose()
    }

    fn excerpt(&self, py: Python<'_>, most_rows: usize, most_columns: usize) -> PyResult<Option<ExcerptFields>> {
        let report = self.0.clone();
        let excerpt = in_background(py, move || report.excerpt(most_rows, most_columns))?;
        Ok(excerpt.map(|Excerpt { headings, rows, labels, are_numbers, entries, remarks, .. }| {
            (headings, rows, labels, are_numbers, entries, remarks)
        }))
    }
}

/// A position with no Grundy value becomes the text that a table shows for it.
fn value_of(cell: Cell) -> Value {
    match cell {
        Cell::Value(value) => value,
        special => Value::Str(special.to_string()),
    }
}
