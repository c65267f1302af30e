//! Turns Python's values into the language's, and back.

use std::hash::{DefaultHasher, Hash, Hasher};

use gamelang::{Board, Graph, LightsOut, Part, Value};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFrozenSet, PyInt, PyList, PySet, PyString, PyTuple};

use crate::errors::exception;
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

    /// What the value consists of, as plain data. `wrap` makes an object of each handle in it.
    fn fields<'py>(&self, wrap: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let py = wrap.py();
        match &self.0 {
            Value::Position(position) => {
                let part =
                    |Part { game, arguments, copies, .. }| Ok((game, to_python(Value::List(arguments), wrap)?, copies));
                let parts = position.parts().map_err(|error| exception(py, &error))?;
                (position.is_misere(), parts.into_iter().map(part).collect::<PyResult<Vec<_>>>()?).into_bound_py_any(py)
            }
            Value::Board(board) => (board.size(), board.cells().collect::<Vec<_>>()).into_bound_py_any(py),
            Value::Graph(graph) => {
                let (vertices, edges): (Vec<_>, Vec<_>) = (graph.vertices().collect(), graph.edges().collect());
                (graph.is_directed(), vertices, edges).into_bound_py_any(py)
            }
            Value::Lights(lights) => {
                (lights.states(), lights.values().collect::<Vec<_>>(), lights.size(), lights.cells())
                    .into_bound_py_any(py)
            }
            Value::Pebbles(pebbles) => pebbles.counts().into_bound_py_any(py),
            Value::Quotient(own) => (own.order(), own.presentation(), own.lost(), own.elements()).into_bound_py_any(py),
            _ => Ok(py.None().into_bound(py)),
        }
    }

    fn with_values(&self, py: Python<'_>, values: Vec<i64>) -> PyResult<Self> {
        let Value::Lights(lights) = &self.0 else { return Err(PyTypeError::new_err("only lights have values")) };
        LightsOut::with_values(lights, &values).map(|lights| Self(lights.into())).map_err(|error| exception(py, &error))
    }

    fn __hash__(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.0.hash(&mut hasher);
        hasher.finish()
    }
}

/// The text that a program would write for a value.
#[pyfunction]
pub fn spell(value: &Bound<'_, PyAny>) -> PyResult<String> {
    let (py, value) = (value.py(), from_python(value)?);
    in_background(py, move || value.text())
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
