//! Built-ins that list the ways to choose. Each steps from one choice to the next, so a `for` stores none of them.

use super::{Builtin, Call, Role, streamed};
use crate::base::Fallible;
use crate::language::value::{List, Stream, Value, stream};

pub const BUILTINS: &[Builtin] = &[
    streamed("subsets(xs: [T]) -> [[T]]", "every choice of members, shorter ones first", |c| {
        let list = c.list(0)?;
        let n = list.len();
        let advance = move |places: &mut Vec<u64>| {
            next_subset(places, n)
                || ((places.len() as u64) < n && {
                    *places = (0..=places.len() as u64).collect();
                    true
                })
        };
        Ok(walk(Some(Vec::new()), advance, members_of(list)))
    })
    .role(Role::Choose { repeats: false }),
    streamed("subsets(xs: [T], k: int) -> [[T]]", "every choice of exactly k members", |c| {
        let list = c.list(0)?;
        let n = list.len();
        let first = length(c, 1, |k| k <= n)?.map(|k| (0..k as u64).collect());
        Ok(walk(first, move |places| next_subset(places, n), members_of(list)))
    })
    .role(Role::Choose { repeats: false }),
    streamed("multisets(xs: [T], k: int) -> [[T]]", "every choice of k members, with repeats", |c| {
        let list = c.list(0)?;
        let n = list.len();
        let advance = move |places: &mut Vec<u64>| {
            let Some(at) = places.iter().rposition(|&place| place + 1 < n) else { return false };
            let next = places[at] + 1;
            places[at..].fill(next);
            true
        };
        Ok(walk(length(c, 1, |k| n > 0 || k == 0)?.map(|k| vec![0; k]), advance, members_of(list)))
    })
    .role(Role::Choose { repeats: true }),
    streamed("permutations(xs: [T]) -> [[T]]", "every order of the members", |c| {
        let list = c.list(0)?;
        c.limits().reserve(list.len(), 2 * size_of::<Value>())?;
        Ok(walk(Some((0..list.len()).collect()), |places| next_permutation(places), members_of(list)))
    }),
    streamed("choices(lists: [[T]]) -> [[T]]", "every way to take one member from each list", choices),
    streamed("partitions(n: int) -> [[int]]", "every way to write n as a sum, largest part first", |c| {
        let first = u64::try_from(c.int(0)).ok().map(|n| if n == 0 { Vec::new() } else { vec![n] });
        Ok(walk(first, next_partition, amounts))
    }),
    streamed("partitions(n: int, parts: int) -> [[int]]", "the partitions into exactly that many parts", |c| {
        let n = c.int(0);
        let first = length(c, 1, |parts| n >= parts as i64 && (parts > 0 || n == 0))?.map(|parts| {
            let mut first = vec![1; parts];
            fill_greedily(&mut first, n as u64, u64::MAX);
            first
        });
        Ok(walk(first, |parts| next_exact_partition(parts), amounts))
    }),
    streamed("compositions(n: int, parts: int) -> [[int]]", "every ordered sum of that many naturals", |c| {
        let n = c.int(0);
        let first = length(c, 1, |parts| n == 0 || (n > 0 && parts > 0))?
            .map(|parts| (1..=parts).map(|part| if part == parts { n as u64 } else { 0 }).collect());
        Ok(walk(first, |parts| next_composition(parts), amounts))
    }),
];

/// Returns the argument at `index` as a count, or `None` if it is negative or fails the test `possible`.
fn length(call: &Call, index: usize, possible: impl Fn(u64) -> bool) -> Fallible<Option<usize>> {
    let count = u64::try_from(call.int(index)).ok().filter(|&count| possible(count));
    call.limits().reserve(count.unwrap_or(0), 2 * size_of::<Value>())?;
    Ok(count.map(|count| count as usize))
}

/// Streams `show` of each state, starting from `first` and going on until `advance` returns false.
fn walk(
    first: Option<Vec<u64>>,
    advance: impl Fn(&mut Vec<u64>) -> bool + 'static,
    show: impl Fn(&[u64]) -> Value + 'static,
) -> Stream {
    let mut state = first;
    stream(std::iter::from_fn(move || {
        let current = state.as_mut()?;
        let shown = show(current);
        if !advance(current) {
            state = None;
        }
        Some(shown)
    }))
}

fn members_of(list: List) -> impl Fn(&[u64]) -> Value {
    move |places| places.iter().map(|&place| list.get(place)).collect()
}

fn amounts(parts: &[u64]) -> Value {
    parts.iter().copied().collect()
}

fn choices(call: &mut Call) -> Fallible<Stream> {
    call.limits().reserve(call.value(0).len(), 3 * size_of::<Value>())?;
    let lists: Vec<List> = call.list(0)?.iter().map(|list| list.to_list(call.limits())).collect::<Fallible<_>>()?;
    let lengths: Vec<u64> = lists.iter().map(List::len).collect();
    let first = (!lengths.contains(&0)).then(|| vec![0; lengths.len()]);
    let advance = move |places: &mut Vec<u64>| {
        let Some(at) = (0..places.len()).rfind(|&at| places[at] + 1 < lengths[at]) else { return false };
        places[at] += 1;
        places[at + 1..].fill(0);
        true
    };
    Ok(walk(first, advance, move |places| lists.iter().zip(places).map(|(list, &place)| list.get(place)).collect()))
}

fn next_subset(places: &mut [u64], n: u64) -> bool {
    let k = places.len();
    let Some(at) = (0..k).rfind(|&at| places[at] + ((k - at) as u64) < n) else { return false };
    let start = places[at] + 1;
    places[at..].iter_mut().zip(start..).for_each(|(place, next)| *place = next);
    true
}

fn next_permutation(places: &mut [u64]) -> bool {
    let Some(at) = places.windows(2).rposition(|pair| pair[0] < pair[1]) else { return false };
    places[at + 1..].reverse();
    let successor = at + 1 + places[at + 1..].partition_point(|&place| place < places[at]);
    places.swap(at, successor);
    true
}

fn next_partition(parts: &mut Vec<u64>) -> bool {
    let Some(at) = parts.iter().rposition(|&part| part > 1) else { return false };
    let mut rest = (parts.len() - at) as u64;
    parts[at] -= 1;
    parts.truncate(at + 1);
    while rest > 0 {
        parts.push(rest.min(parts[at]));
        rest -= parts[parts.len() - 1];
    }
    true
}

/// Shares `total` among `parts`, each from 1 to `cap`, with as much as possible at the front.
fn fill_greedily(parts: &mut [u64], mut total: u64, cap: u64) {
    for (later, part) in parts.iter_mut().rev().enumerate().rev() {
        *part = cap.min(total - later as u64);
        total -= *part;
    }
}

fn next_exact_partition(parts: &mut [u64]) -> bool {
    let mut tail = 0;
    for at in (0..parts.len()).rev() {
        let (cap, later) = (parts[at] - 1, parts.len() - 1 - at);
        if tail < cap.saturating_mul(later as u64) {
            parts[at] = cap;
            fill_greedily(&mut parts[at + 1..], tail + 1, cap);
            return true;
        }
        tail += parts[at];
    }
    false
}

fn next_composition(parts: &mut [u64]) -> bool {
    let Some(at) = parts.iter().rposition(|&part| part > 0).filter(|&at| at > 0) else { return false };
    let rest = std::mem::take(&mut parts[at]) - 1;
    parts[at - 1] += 1;
    parts[parts.len() - 1] = rest;
    true
}
