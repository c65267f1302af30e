//! The types of values.

use std::fmt;
use std::sync::Arc;

use itertools::Itertools;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Int,
    Bool,
    Str,
    Position,
    Board,
    Graph,
    Lights,
    Pebbles,
    Quotient,
    Tuple(Arc<[Type]>),
    List(Arc<Type>),
    Set(Arc<Type>),
    /// The type of what has no value: a member of `[]`, or an expression with a mistake. It fits everywhere.
    Unknown,
}

impl Type {
    pub const NAMED: [(&str, Type); 9] = [
        ("int", Type::Int),
        ("bool", Type::Bool),
        ("str", Type::Str),
        ("position", Type::Position),
        ("board", Type::Board),
        ("graph", Type::Graph),
        ("lights", Type::Lights),
        ("pebbles", Type::Pebbles),
        ("quotient", Type::Quotient),
    ];

    pub fn named(name: &str) -> Option<Type> {
        Self::NAMED.into_iter().find(|(known, _)| *known == name).map(|(_, ty)| ty)
    }

    pub fn list_of(item: Type) -> Type {
        Type::List(Arc::new(item))
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Type::Int | Type::Bool)
    }

    /// Whether `plot` can draw a value as it looks.
    pub fn is_figure(&self) -> bool {
        matches!(self, Type::Board | Type::Graph | Type::Lights | Type::Pebbles | Type::Position)
    }

    /// Whether a value is made of ints and bools alone, and so is a fixed number of words.
    pub fn is_flat(&self) -> bool {
        self.is_scalar() || matches!(self, Type::Tuple(fields) if fields.iter().all(Type::is_flat))
    }

    /// The type of the members that `for` gives, if this is a collection.
    pub fn item(&self) -> Option<Type> {
        match self {
            Type::List(item) | Type::Set(item) => Some((**item).clone()),
            Type::Board => Some(Type::Tuple([Type::Int, Type::Int].into())),
            Type::Graph => Some(Type::Int),
            Type::Str | Type::Unknown => Some(self.clone()),
            _ => None,
        }
    }

    /// Unifies two types, each filling in what the other leaves unknown. Returns `None` if they conflict.
    pub fn join(&self, other: &Type) -> Option<Type> {
        Some(match (self, other) {
            (Type::Unknown, known) | (known, Type::Unknown) => known.clone(),
            (Type::List(a), Type::List(b)) => Type::List(a.join(b)?.into()),
            (Type::Set(a), Type::Set(b)) => Type::Set(a.join(b)?.into()),
            (Type::Tuple(a), Type::Tuple(b)) if a.len() == b.len() => {
                Type::Tuple(a.iter().zip(b.iter()).map(|(a, b)| a.join(b)).collect::<Option<_>>()?)
            }
            (a, b) if a == b => a.clone(),
            _ => return None,
        })
    }

    pub fn inner(&self) -> &[Type] {
        match self {
            Type::Tuple(fields) => fields,
            Type::List(item) | Type::Set(item) => std::slice::from_ref(item),
            _ => &[],
        }
    }

    pub fn holds_position(&self) -> bool {
        *self == Type::Position || self.inner().iter().any(Type::holds_position)
    }

    pub fn has_unknown(&self) -> bool {
        *self == Type::Unknown || self.inner().iter().any(Type::has_unknown)
    }

    /// Whether `<` applies.
    pub fn is_ordered(&self) -> bool {
        match self {
            Type::Int | Type::Str | Type::Unknown => true,
            Type::Tuple(_) | Type::List(_) => self.inner().iter().all(Type::is_ordered),
            _ => false,
        }
    }

    pub fn size(&self) -> usize {
        1 + self.inner().iter().map(Type::size).sum::<usize>()
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Tuple(fields) => write!(f, "({})", fields.iter().format(", ")),
            Type::List(item) => write!(f, "[{item}]"),
            Type::Set(item) => write!(f, "{{{item}}}"),
            named => f.write_str(Self::NAMED.iter().find(|(_, ty)| ty == named).map_or("int", |(name, _)| name)),
        }
    }
}
