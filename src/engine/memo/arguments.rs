//! Maps whose keys are the arguments of a call. A large argument is mostly passed on as it is, so its hash is
//! remembered.

use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::{DefaultHashBuilder, Equivalent, HashMap};

use crate::base::{Fallible, Limits};
use crate::language::value::{List, Value};
use crate::math::graph::Graph;

const REMEMBERED_HASHES: usize = 8;
/// A collection with more members than this takes longer to hash than to find among those that are remembered.
const LARGE: usize = 32;

pub struct ArgumentMap<T> {
    entries: HashMap<Hashed<Box<[Value]>>, T>,
    hasher: DefaultHashBuilder,
    /// The latest large arguments, with their hashes.
    recent: VecDeque<(Value, u64)>,
}

#[derive(PartialEq, Eq)]
struct Hashed<A> {
    hash: u64,
    arguments: A,
}

impl<A> Hash for Hashed<A> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.hash.hash(state);
    }
}

impl Equivalent<Hashed<Box<[Value]>>> for Hashed<&[&Value]> {
    fn equivalent(&self, key: &Hashed<Box<[Value]>>) -> bool {
        self.hash == key.hash && self.arguments.iter().copied().eq(key.arguments.iter())
    }
}

pub fn is_large(value: &Value) -> bool {
    match value {
        // A list of lists may be large with few members.
        Value::List(List::Values(members)) => members.len() > LARGE || members.first().is_some_and(is_large),
        Value::List(List::Lazy(_)) => false,
        Value::List(_) | Value::Set(_) => value.len() > LARGE as u64,
        Value::Str(text) => text.as_str().len() > 8 * LARGE,
        other => matches!(other, Value::Graph(Graph::General(_))),
    }
}

impl<T> Default for ArgumentMap<T> {
    fn default() -> Self {
        Self { entries: HashMap::new(), hasher: DefaultHashBuilder::default(), recent: VecDeque::new() }
    }
}

impl<T> ArgumentMap<T> {
    fn hash_of(&mut self, value: &Value) -> u64 {
        if let Some((_, hash)) = self.recent.iter().find(|(known, _)| known.is_identical(value)) {
            return *hash;
        }
        let hash = self.hasher.hash_one(value);
        if is_large(value) {
            self.recent.truncate(REMEMBERED_HASHES - 1);
            self.recent.push_front((value.clone(), hash));
        }
        hash
    }

    fn hash(&mut self, arguments: &[&Value]) -> u64 {
        let mut state = self.hasher.build_hasher();
        arguments.iter().for_each(|argument| self.hash_of(argument).hash(&mut state));
        state.finish()
    }

    #[inline]
    pub fn get(&mut self, arguments: &[&Value]) -> Option<&T> {
        let hash = self.hash(arguments);
        self.entries.get(&Hashed { hash, arguments })
    }

    pub fn make_room(&mut self, limits: &Limits) -> Fallible<()> {
        limits.grow(&mut self.entries, 1)
    }

    pub fn insert(&mut self, arguments: &[&Value], item: T) {
        let hash = self.hash(arguments);
        self.entries.insert(Hashed { hash, arguments: arguments.iter().map(|&value| value.clone()).collect() }, item);
    }
}
