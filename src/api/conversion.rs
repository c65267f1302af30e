//! Turns the library's values into the engine's, and back.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use itertools::Itertools;

use super::{Board, Graph, LightsOut, Pebbles, Position, Quotient, Value};
use crate::base::{Fallible, Limits, Problem};
use crate::engine::GivenValue;
use crate::language::value::{self as inner, ListBuilder, Set, Type};

/// The engine walks a value by recursion, and trusts that its type is of a size that a program could write.
const MAX_DEPTH: usize = 100;

/// A position names its games by number, which means nothing in another session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct SessionId(u64);

impl SessionId {
    pub fn fresh() -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self(COUNT.fetch_add(1, Relaxed))
    }

    pub fn position(self, inner: inner::Position) -> Position {
        Position { inner, session: self }
    }

    pub fn export(self, value: &inner::Value, limits: &Limits) -> Fallible<Value> {
        Ok(match value {
            inner::Value::Int(n) => Value::Int(*n),
            inner::Value::Bool(b) => Value::Bool(*b),
            inner::Value::Str(text) => {
                limits.reserve(text.as_str().len(), 1)?;
                Value::Str(text.as_str().to_owned())
            }
            inner::Value::Pair(a, b) => Value::Tuple(vec![Value::Int(*a), Value::Int(*b)]),
            inner::Value::Tuple(fields) => {
                Value::Tuple(fields.iter().map(|field| self.export(field, limits)).try_collect()?)
            }
            inner::Value::List(_) => Value::List(self.export_members(value, limits)?),
            inner::Value::Set(_) => Value::Set(self.export_members(value, limits)?),
            inner::Value::Position(position) => self.position(position.clone()).into(),
            inner::Value::Board(board) => Board(board.clone()).into(),
            inner::Value::Graph(graph) => Graph(graph.clone()).into(),
            inner::Value::Lights(lights) => LightsOut(lights.clone()).into(),
            inner::Value::Pebbles(pebbles) => Pebbles(pebbles.clone()).into(),
            inner::Value::Quotient(quotient) => Quotient { inner: quotient.clone(), session: self }.into(),
        })
    }

    fn export_members(self, collection: &inner::Value, limits: &Limits) -> Fallible<Vec<Value>> {
        let (count, mut members) = (collection.len(), Vec::new());
        // The caller will most likely make a copy of its own, which must fit too.
        let room = limits.reserve(count, 3 * size_of::<Value>());
        room.map_err(|problem| problem.help("ask for a part of this list, as in `xs[..<10]`, or for its length"))?;
        for member in collection.items() {
            limits.poll()?;
            limits.push(&mut members, self.export(&member, limits)?)?;
        }
        Ok(members)
    }

    pub fn import(self, name: &str, value: &Value, limits: &Limits) -> Fallible<GivenValue> {
        let imported = self.import_at(value, 0, limits);
        let (value, ty) = imported.map_err(|problem| problem.during(|| format!("in the value of `{name}`")))?;
        Ok(GivenValue { name: name.into(), value, ty })
    }

    pub fn import_position(self, position: &Position) -> Fallible<&inner::Position> {
        self.require(position.session, "position").map(|()| &position.inner)
    }

    fn import_at(self, value: &Value, depth: usize, limits: &Limits) -> Fallible<(inner::Value, Type)> {
        if depth > MAX_DEPTH {
            let problem = Problem::limit(format!("this value is nested more than {MAX_DEPTH} deep"));
            return Err(problem.help("flatten it"));
        }
        Ok(match value {
            Value::Int(n) => ((*n).into(), Type::Int),
            Value::Bool(b) => ((*b).into(), Type::Bool),
            Value::Str(text) => (text.as_str().into(), Type::Str),
            Value::Tuple(fields) if fields.len() < 2 => {
                return Err(Problem::mistake("a tuple has two fields or more").help("give a list instead"));
            }
            Value::Tuple(fields) => {
                let fields: Vec<_> =
                    fields.iter().map(|field| self.import_at(field, depth + 1, limits)).try_collect()?;
                let (fields, types): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
                (inner::Value::tuple(fields), Type::Tuple(types.into()))
            }
            Value::List(members) => {
                let (list, item) = self.import_members(members, depth, limits)?;
                (list.into(), Type::list_of(item))
            }
            Value::Set(members) => {
                let (list, item) = self.import_members(members, depth, limits)?;
                (Set::from_list(&list, limits)?.into(), Type::Set(item.into()))
            }
            Value::Position(position) => (self.import_position(position)?.clone().into(), Type::Position),
            Value::Board(board) => (board.0.clone().into(), Type::Board),
            Value::Graph(graph) => (graph.0.clone().into(), Type::Graph),
            Value::Lights(lights) => (lights.0.clone().into(), Type::Lights),
            Value::Pebbles(pebbles) => (pebbles.0.clone().into(), Type::Pebbles),
            Value::Quotient(quotient) => {
                self.require(quotient.session, "quotient")?;
                (quotient.inner.clone().into(), Type::Quotient)
            }
        })
    }

    fn import_members(self, members: &[Value], depth: usize, limits: &Limits) -> Fallible<(inner::List, Type)> {
        let (mut list, mut common) = (ListBuilder::default(), Type::Unknown);
        for member in members {
            let (member, ty) = self.import_at(member, depth + 1, limits)?;
            common = common.join(&ty).ok_or_else(|| {
                Problem::mistake(format!("the members of a list or set must have one type, not `{common}` and `{ty}`"))
                    .help("a tuple may have fields of different types")
            })?;
            list.push(member, limits)?;
        }
        Ok((list.finish(), common))
    }

    fn require(self, owner: SessionId, what: &str) -> Fallible<()> {
        if owner == self {
            return Ok(());
        }
        Err(Problem::mistake(format!("this {what} belongs to another session")).help("make it again in this one"))
    }
}
