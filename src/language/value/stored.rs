//! Values as a cache holds them. Positions and quotients have no such form, since they belong to one program's games, and
//! neither has a list that is too long to store.

use std::sync::Arc;

use serde::ser::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{List, Range, Set, Value};
use crate::math::board::Board;
use crate::math::graph::Graph;
use crate::math::lights::Lights;
use crate::math::pebbles::Pebbles;

/// A shorter range is spelled out, so that it has one digest however it was made.
const MIN_RANGE: u64 = 1 << 12;

/// A value that is written in its stored form, and not in that of `--format json`.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct Stored(#[serde(with = "self")] pub Value);

#[derive(Serialize, Deserialize)]
enum StoredValue {
    Int(i64),
    Bool(bool),
    Tuple(#[serde(with = "each")] Vec<Value>),
    Str(String),
    List(StoredList),
    Set(StoredList),
    Board(Board),
    Graph(Graph),
    Lights(Lights),
    Pebbles(Pebbles),
}

#[derive(Serialize, Deserialize)]
enum StoredList {
    Range(Range),
    Ints(Arc<Vec<i64>>),
    Pairs(Arc<Vec<i64>>),
    Values(#[serde(with = "each")] Arc<Vec<Value>>),
}

impl StoredList {
    fn of(list: &List) -> Option<Self> {
        Some(match list {
            List::Range(range) if range.len >= MIN_RANGE => Self::Range(**range),
            List::Range(range) => Self::Ints(Arc::new((0..range.len).map(|index| range.get(index)).collect())),
            List::Ints(ints) => Self::Ints(ints.clone()),
            List::Pairs(ints) => Self::Pairs(ints.clone()),
            List::Values(values) => Self::Values(values.clone()),
            List::Lazy(_) => return None,
        })
    }

    fn into_list(self) -> List {
        match self {
            Self::Range(range) => range.into(),
            Self::Ints(ints) => List::Ints(ints),
            Self::Pairs(ints) => List::Pairs(ints),
            Self::Values(values) => List::Values(values),
        }
    }
}

impl StoredValue {
    fn of(value: &Value) -> Option<Self> {
        Some(match value {
            Value::Int(n) => Self::Int(*n),
            Value::Bool(truth) => Self::Bool(*truth),
            Value::Pair(a, b) => Self::Tuple(vec![Value::Int(*a), Value::Int(*b)]),
            Value::Tuple(fields) => Self::Tuple(fields.to_vec()),
            Value::Str(text) => Self::Str(text.as_str().to_owned()),
            Value::List(list) => Self::List(StoredList::of(list)?),
            Value::Set(Set::Sorted(members)) => Self::Set(StoredList::of(members)?),
            Value::Set(small) => Self::Set(StoredList::of(&small.iter().collect())?),
            Value::Board(board) => Self::Board(board.clone()),
            Value::Graph(graph) => Self::Graph(graph.clone()),
            Value::Lights(lights) => Self::Lights(lights.clone()),
            Value::Pebbles(pebbles) => Self::Pebbles(pebbles.clone()),
            Value::Position(_) | Value::Quotient(_) => return None,
        })
    }
}

pub fn serialize<S: Serializer>(value: &Value, serializer: S) -> Result<S::Ok, S::Error> {
    StoredValue::of(value).ok_or_else(|| S::Error::custom("this value has no stored form"))?.serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
    Ok(match StoredValue::deserialize(deserializer)? {
        StoredValue::Int(n) => n.into(),
        StoredValue::Bool(truth) => truth.into(),
        StoredValue::Tuple(fields) => Value::tuple(fields.into_iter().collect()),
        StoredValue::Str(text) => text.as_str().into(),
        StoredValue::List(list) => list.into_list().into(),
        StoredValue::Set(members) => Set::from_sorted(members.into_list()).into(),
        StoredValue::Board(board) => board.into(),
        StoredValue::Graph(graph) if graph.fits_its_frame() => graph.into(),
        StoredValue::Graph(_) => return Err(serde::de::Error::custom("this is no graph")),
        StoredValue::Lights(lights) => lights.into(),
        StoredValue::Pebbles(pebbles) => pebbles.into(),
    })
}

/// The same for a field that holds several values.
pub mod each {
    use super::{Deserialize, Deserializer, Serializer, Stored, Value};

    pub fn serialize<S: Serializer>(values: &[Value], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(values.iter().cloned().map(Stored))
    }

    pub fn deserialize<'de, D: Deserializer<'de>, T: From<Vec<Value>>>(deserializer: D) -> Result<T, D::Error> {
        Ok(Vec::deserialize(deserializer)?.into_iter().map(|Stored(value)| value).collect::<Vec<_>>().into())
    }
}
