//! The language's values, as data.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use itertools::Itertools;

use super::conversion::SessionId;
use super::surroundings::unwatched_limits;
use super::{Error, LightsOut};
use crate::base::Problem;
use crate::language::value::{self as inner, MisereQuotient};
use crate::math::{board, graph, pebbles};

/// A value of the language. Its `Display` is the text that a program would write.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Value {
    /// An `int`.
    Int(i64),
    /// A `bool`.
    Bool(bool),
    /// A `str`.
    Str(String),
    /// Two fields or more.
    Tuple(Vec<Value>),
    /// Members of one type.
    List(Vec<Value>),
    /// Members of one type. A session gives them in ascending order, and takes them in any. `==` heeds the order.
    Set(Vec<Value>),
    /// A `position`.
    Position(Position),
    /// A `board`.
    Board(Board),
    /// A `graph`.
    Graph(Graph),
    /// A `lights`.
    Lights(LightsOut),
    /// A `pebbles`.
    Pebbles(Pebbles),
    /// A `quotient`.
    Quotient(Quotient),
}

/// A sum of games. It belongs to the session that made it, and keeps the rules that it was made with.
///
/// Two positions are equal if they have the same parts in the same order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    /// This is compared first, since another session's game of the same number may have other types of argument.
    pub(super) session: SessionId,
    pub(super) inner: inner::Position,
}

/// One or more equal parts of a position, in a row.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// The name of the game.
    pub game: String,
    /// The game's arguments.
    pub arguments: Vec<Value>,
    /// How many there are.
    pub copies: u64,
}

/// Some cells of a rectangle. A cell is a row and a column, from 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Board(pub(super) board::Board);

/// A graph whose vertices are naturals.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Graph(pub(super) graph::Graph);

/// A board of Drop-or-Hop, with its pebbles.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pebbles(pub(super) pebbles::Pebbles);

/// A misère quotient. It belongs to the session that made it.
#[derive(Clone, Debug)]
pub struct Quotient {
    pub(super) inner: Arc<MisereQuotient>,
    pub(super) session: SessionId,
}

impl Value {
    /// The same as `to_string`, but it fails where memory cannot hold the text. A position's arguments may be ranges,
    /// which take no room until they are written.
    pub fn text(&self) -> Result<String, Error> {
        inner::written(self, &unwatched_limits()).map_err(Error::of)
    }
}

impl Position {
    /// Whether the last move loses.
    pub fn is_misere(&self) -> bool {
        self.inner.is_misere()
    }

    /// Whether this is `win`: the move that led here has won at once.
    pub fn is_sudden_win(&self) -> bool {
        self.inner.is_win()
    }

    /// The parts in order. It fails only if an argument is a list that memory could not hold.
    pub fn parts(&self) -> Result<Vec<Part>, Error> {
        let limits = unwatched_limits();
        let part = |inner::Run { part, copies }: &inner::Run| {
            let arguments = part.arguments.iter().map(|value| self.session.export(value, &limits)).try_collect()?;
            Ok(Part { game: part.game.name.to_string(), arguments, copies: *copies })
        };
        self.inner.runs().iter().map(part).collect::<Result<_, Problem>>().map_err(Error::of)
    }
}

impl Board {
    /// A rectangle with these cells, all of which must lie inside it.
    pub fn new(rows: usize, cols: usize, cells: &[(i64, i64)]) -> Result<Self, Error> {
        let is_inside = |&&(row, col): &&(i64, i64)| (row as u64) < rows as u64 && (col as u64) < cols as u64;
        if let Some(cell) = cells.iter().find(|cell| !is_inside(cell)) {
            let problem = Problem::mistake(format!("{cell:?} is outside a board of {rows} by {cols}"));
            return Err(Error::of(problem.help("a cell is `(row, column)`, from `(0, 0)` at the top left")));
        }
        let places = rows.max(1).checked_mul(cols.max(1)).map_or(u64::MAX, |places| places as u64);
        unwatched_limits().reserve(places / 8, 1).map_err(Error::of)?;
        Ok(Self(board::Board::new(rows, cols, cells.iter().copied())))
    }

    /// The rows and the columns of the rectangle.
    pub fn size(&self) -> (usize, usize) {
        self.0.size()
    }

    /// The cells, in reading order.
    pub fn cells(&self) -> impl Iterator<Item = (i64, i64)> {
        self.0.cells()
    }
}

impl Graph {
    /// The graph of these vertices, and of these edges and their ends.
    pub fn new(is_directed: bool, vertices: &[i64], edges: &[(i64, i64)]) -> Result<Self, Error> {
        graph::Graph::new(is_directed, vertices.iter().copied(), edges).map(Self).map_err(Error::of)
    }

    /// Whether the edges are arrows.
    pub fn is_directed(&self) -> bool {
        self.0.is_directed()
    }

    /// The vertices, ascending.
    pub fn vertices(&self) -> impl Iterator<Item = i64> {
        self.0.vertices()
    }

    /// Each edge once, ascending.
    pub fn edges(&self) -> impl Iterator<Item = (i64, i64)> {
        self.0.edges()
    }
}

impl Pebbles {
    /// The number of pebbles on each vertex.
    pub fn counts(&self) -> &[u32] {
        &self.0.counts
    }
}

impl Quotient {
    /// The number of its elements.
    pub fn order(&self) -> usize {
        self.inner.monoid.order()
    }

    /// Its generators and relations.
    pub fn presentation(&self) -> String {
        self.inner.monoid.presentation()
    }

    /// The words of the elements that are lost.
    pub fn lost(&self) -> Vec<String> {
        self.inner.lost_words()
    }

    /// The word of each position that it was made for.
    pub fn elements(&self) -> Vec<String> {
        self.inner.listed_words()
    }
}

/// The language does not compare quotients, so one is equal only to its copies.
impl PartialEq for Quotient {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.inner, &other.inner)
    }
}

impl Eq for Quotient {}

impl Hash for Quotient {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.order().hash(state);
    }
}

impl Hash for Pebbles {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.counts().hash(state);
    }
}

impl Hash for LightsOut {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.values.hash(state);
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Value::Int(n) => n.fmt(f),
            Value::Bool(b) => b.fmt(f),
            Value::Str(text) => inner::Value::from(text.as_str()).fmt(f),
            Value::Tuple(fields) => write!(f, "({})", fields.iter().format(", ")),
            Value::List(members) => write!(f, "[{}]", members.iter().format(", ")),
            Value::Set(members) => write!(f, "{{{}}}", members.iter().format(", ")),
            Value::Position(position) => position.fmt(f),
            Value::Board(board) => inner::Value::from(board.0.clone()).fmt(f),
            Value::Graph(graph) => inner::Value::from(graph.0.clone()).fmt(f),
            Value::Lights(lights) => inner::Value::from(lights.0.clone()).fmt(f),
            Value::Pebbles(pebbles) => inner::Value::from(pebbles.0.clone()).fmt(f),
            Value::Quotient(quotient) => inner::Value::from(quotient.inner.clone()).fmt(f),
        }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.inner.fmt(f)
    }
}

macro_rules! variants_from {
    ($($variant:ident($ty:ty)),*) => {$(
        impl From<$ty> for Value {
            fn from(inner: $ty) -> Self {
                Value::$variant(inner.into())
            }
        }
    )*};
}

variants_from!(Int(i64), Int(i32), Bool(bool), Str(&str), Str(String));
variants_from!(Position(Position), Board(Board), Graph(Graph), Lights(LightsOut), Pebbles(Pebbles), Quotient(Quotient));

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(members: Vec<T>) -> Self {
        Value::List(members.into_iter().map(Into::into).collect())
    }
}
