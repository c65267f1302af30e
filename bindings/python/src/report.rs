//! The result of one command.

use gamelang::{Cell, Error, Format, Table, TableExcerpt, Value};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::limits::Limits;
use crate::values::to_python;
use crate::waiting::in_background_within;

type TableFields<'py> = (Vec<String>, Bound<'py, PyAny>, usize);
type ExcerptFields = (Vec<String>, Vec<Vec<String>>, usize, Vec<bool>, Option<String>, Vec<String>);

#[pyclass(frozen, module = "gamelang._engine")]
pub struct Report {
    inner: gamelang::Report,
    limits: Limits,
}

impl Report {
    pub fn new(inner: gamelang::Report, limits: &Limits) -> Self {
        Self { inner, limits: limits.clone() }
    }

    /// A reading is limited as a call of the session is.
    fn read<T: Send + 'static>(
        &self,
        py: Python<'_>,
        read: impl FnOnce(&gamelang::Report) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        let (report, monitor) = self.inner.monitored(self.limits.max_memory());
        in_background_within(py, self.limits.duration(), &|| monitor.interrupt(), move || read(&report))
    }
}

#[pymethods]
impl Report {
    #[getter]
    fn command(&self) -> &'static str {
        self.inner.command()
    }

    #[getter]
    fn is_partial(&self) -> bool {
        self.inner.is_partial()
    }

    #[getter]
    fn extensions(&self) -> Vec<&'static str> {
        self.inner.formats().into_iter().map(Format::extension).collect()
    }

    fn render<'py>(&self, py: Python<'py>, extension: &str) -> PyResult<Bound<'py, PyBytes>> {
        let Some(format) = Format::of_extension(extension) else {
            return Err(PyValueError::new_err(format!(
                "choose one of these formats: {}",
                self.extensions().join(", ")
            )));
        };
        let contents = self.read(py, move |report| report.render(format))?;
        // This constructor raises `MemoryError` where the plain one would panic.
        PyBytes::new_with(py, contents.len(), |bytes| {
            bytes.copy_from_slice(&contents);
            Ok(())
        })
    }

    fn values<'py>(&self, wrap: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        to_python(Value::List(self.read(wrap.py(), gamelang::Report::values)?), wrap)
    }

    fn table<'py>(&self, wrap: &Bound<'py, PyAny>) -> PyResult<Option<TableFields<'py>>> {
        let fields = |Table { headings, columns, variable_columns, .. }| {
            let column = |cells: Vec<Cell>| Value::List(cells.into_iter().map(value_of).collect());
            (headings, Value::List(columns.into_iter().map(column).collect()), variable_columns)
        };
        let table = self.read(wrap.py(), move |report| Ok(report.table()?.map(fields)))?;
        table
            .map(|(headings, columns, variable_columns)| Ok((headings, to_python(columns, wrap)?, variable_columns)))
            .transpose()
    }

    fn excerpt(&self, py: Python<'_>, most_rows: usize, most_columns: usize) -> PyResult<Option<ExcerptFields>> {
        let excerpt = self.read(py, move |report| report.excerpt(most_rows, most_columns))?;
        Ok(excerpt.map(|TableExcerpt { headings, rows, label_columns, are_numbers, caption, remarks, .. }| {
            (headings, rows, label_columns, are_numbers, caption, remarks)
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
