//! Turns Python's values into the language's, and back.

use std::hash::{DefaultHasher, Hash, Hasher};

use gamelang::{Board, Graph, LightsOut, Part, Quotient, Value};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFrozenSet, PyInt, PyList, PySet, PyString, PyTuple};

use crate::waiting::in_background;

/// A list may hold itself.
const MAX_DEPTH: usize = 100;

type Cell = (i64, i64);

/// A value that Python has no type of its own for.
#[pyclass(frozen, eq, module = "gamelang._engine")]
#[derive(PartialEq)]
pub struct Handle(Value);

#[pymethods]
impl Handle {
    #[staticmethod]
    fn board(py: Python<'_>, rows: usize, cols: usize, cells: Vec<Cell>) -> PyResult<Self> {
        in_background(py, move || Board::new(rows, cols, &cells)).map(|board| Self(board.into()))
    }

    #[staticmethod]
    fn graph(py: Python<'_>, is_directed: bool, vertices: Vec<i64>, edges: Vec<Cell>) -> PyResult<Self> {
        in_background(py, move || Graph::new(is_directed, &vertices, &edges)).map(|graph| Self(graph.into()))
    }

    /// The name of its type in the language.
    #[getter]
    fn kind(&self) -> &'static str {
        match self.0 {
            Value::Position(_) => "position",
            Value::Board(_) => "board",
            Value::Graph(_) => "graph",
            Value::Lights(_) => "lights",
            Value::Pebbles(_) => "pebbles",
            Value::Quotient(_) => "quotient",
            _ => "value",
        }
    }

    /// The game, the arguments and the copies of each part of a position. `wrap` makes an object of each handle.
    fn parts<'py>(&self, wrap: &Bound<'py, PyAny>) -> PyResult<Vec<(String, Bound<'py, PyAny>, u64)>> {
        let Value::Position(position) = self.0.clone() else { return Err(self.lacks("parts")) };
        let part = |Part { game, arguments, copies, .. }| Ok((game, to_python(Value::List(arguments), wrap)?, copies));
        in_background(wrap.py(), move || position.parts())?.into_iter().map(part).collect()
    }

    fn is_directed(&self) -> PyResult<bool> {
        if let Value::Graph(graph) = &self.0 { Ok(graph.is_directed()) } else { Err(self.lacks("edges")) }
    }

    fn states(&self) -> PyResult<u32> {
        self.lights().map(LightsOut::states)
    }

    /// The board on which lights lie, if they lie on a grid.
    fn layout(&self, py: Python<'_>) -> PyResult<Option<Self>> {
        let lights = self.lights()?.clone();
        let board = |((rows, cols), cells): (_, Vec<Cell>)| Board::new(rows, cols, &cells);
        let layout = in_background(py, move || lights.size().zip(lights.cells()).map(board).transpose())?;
        Ok(layout.map(|board| Self(board.into())))
    }

    fn with_values(&self, py: Python<'_>, values: Vec<i64>) -> PyResult<Self> {
        let lights = self.lights()?.clone();
        in_background(py, move || lights.with_values(&values)).map(|lights| Self(lights.into()))
    }

    fn counts(&self) -> PyResult<&[u32]> {
        if let Value::Pebbles(pebbles) = &self.0 { Ok(pebbles.counts()) } else { Err(self.lacks("pebbles")) }
    }

    fn order(&self) -> PyResult<usize> {
        self.quotient().map(Quotient::order)
    }

    fn presentation(&self) -> PyResult<String> {
        self.quotient().map(Quotient::presentation)
    }

    fn lost(&self) -> PyResult<Vec<String>> {
        self.quotient().map(Quotient::lost)
    }

    fn __hash__(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.0.hash(&mut hasher);
        hasher.finish()
    }
}

impl Handle {
    fn lights(&self) -> PyResult<&LightsOut> {
        if let Value::Lights(lights) = &self.0 { Ok(lights) } else { Err(self.lacks("lights")) }
    }

    fn quotient(&self) -> PyResult<&Quotient> {
        if let Value::Quotient(quotient) = &self.0 { Ok(quotient) } else { Err(self.lacks("elements")) }
    }

    fn lacks(&self, what: &str) -> PyErr {
        PyTypeError::new_err(format!("a {} has no {what}", self.kind()))
    }
}

/// The text that a program would write for a value. Equal values have the same.
#[pyfunction]
pub fn spell(value: &Bound<'_, PyAny>) -> PyResult<String> {
    let (py, value) = (value.py(), from_python(value)?);
    in_background(py, move || with_sorted_sets(value).text())
}

/// Python's order of a set differs from process to process. This one is by the length of the text, and then by the text.
fn with_sorted_sets(value: Value) -> Value {
    let each = |members: Vec<Value>| members.into_iter().map(with_sorted_sets).collect::<Vec<_>>();
    match value {
        Value::List(members) => Value::List(each(members)),
        Value::Tuple(fields) => Value::Tuple(each(fields)),
        Value::Set(members) => {
            let mut members = each(members);
            members.sort_by_cached_key(|member| {
                let text = member.to_string();
                (text.len(), text)
            });
            Value::Set(members)
        }
        other => other,
    }
}

pub fn named_values(values: &Bound<'_, PyDict>) -> PyResult<Vec<(String, Value)>> {
    values.iter().map(|(name, value)| Ok((name.extract()?, from_python(&value)?))).collect()
}

pub fn from_python(object: &Bound<'_, PyAny>) -> PyResult<Value> {
    from_python_at(object, 0)
}

fn from_python_at(object: &Bound<'_, PyAny>, depth: usize) -> PyResult<Value> {
    if depth > MAX_DEPTH {
        return Err(PyValueError::new_err(format!("this value holds itself, or is nested more than {MAX_DEPTH} deep")));
    }
    let members = || object.try_iter()?.map(|member| from_python_at(&member?, depth + 1)).collect::<PyResult<_>>();
    if let Ok(truth) = object.cast::<PyBool>() {
        Ok(Value::Bool(truth.is_true()))
    } else if object.is_instance_of::<PyInt>() {
        let too_large = |_| PyOverflowError::new_err("gamelang's ints have 64 bits: they run from -2**63 to 2**63 - 1");
        object.extract().map(Value::Int).map_err(too_large)
    } else if object.is_instance_of::<PyString>() {
        object.extract().map(Value::Str)
    } else if object.is_instance_of::<PyList>() {
        members().map(Value::List)
    } else if object.is_instance_of::<PyTuple>() {
        members().map(Value::Tuple)
    } else if object.is_instance_of::<PySet>() || object.is_instance_of::<PyFrozenSet>() {
        members().map(Value::Set)
    } else if let Ok(handle) = object.cast::<Handle>() {
        Ok(handle.get().0.clone())
    } else {
        from_python_at(&object.py().import("gamelang._adapting")?.call_method1("adapt", (object,))?, depth + 1)
    }
}

pub fn to_python<'py>(value: Value, wrap: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    converted(value, wrap, false)
}

/// What is `in_set` must be hashable, so a list there becomes a tuple, and a set a frozenset.
fn converted<'py>(value: Value, wrap: &Bound<'py, PyAny>, in_set: bool) -> PyResult<Bound<'py, PyAny>> {
    let py = wrap.py();
    let each = |members: Vec<Value>, in_set: bool| {
        py.check_signals()?;
        members.into_iter().map(|member| converted(member, wrap, in_set)).collect::<PyResult<Vec<_>>>()
    };
    match value {
        Value::Int(n) => n.into_bound_py_any(py),
        Value::Bool(truth) => truth.into_bound_py_any(py),
        Value::Str(text) => text.into_bound_py_any(py),
        Value::List(members) if !in_set => each(members, in_set)?.into_bound_py_any(py),
        Value::Tuple(members) | Value::List(members) => PyTuple::new(py, each(members, in_set)?).map(Bound::into_any),
        Value::Set(members) if in_set => PyFrozenSet::new(py, each(members, true)?).map(Bound::into_any),
        Value::Set(members) => PySet::new(py, each(members, true)?).map(Bound::into_any),
        other => wrap.call1((Handle(other),)),
    }
}
