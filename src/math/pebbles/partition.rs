//! The checked partition: guess classes from positions with few holes, and then prove, for this very board, that the
//! value depends only on the classes' counts of holes.
//!
//! Let f be the mex taken over the options of *packed* positions, whose holes are on each class's earliest places. Then
//! f is the Grundy value of every position if (A) no move from any position keeps f, and (B) every position has a move
//! to each smaller value.

use hashbrown::HashMap;
use itertools::Itertools;

use super::classes::{Classes, CountTable};
use super::dag::ConnectedDag;
use crate::base::{Bits, Fallible, Limits, SetOp};

const MAX_SAMPLE: usize = 1 << 23;
const MAX_SAMPLE_HOLES: usize = 6;
const MAX_COUNT_LISTS: u64 = 1 << 24;
const MAX_SWEEP_STATES: usize = 256;

/// Returns the classes and their table of Grundy values, or the reason why none were found.
pub(super) fn find(dag: &ConnectedDag, limits: &Limits) -> Fallible<Result<(Classes, CountTable), String>> {
    let (mut tried, mut reason) = (None, "the board is too large to look for classes".to_owned());
    for holes in 2..=MAX_SAMPLE_HOLES {
        let Some(sample) = SmallPositions::solve(dag, holes, limits)? else { break };
        let classes = sample.classes(dag, limits)?;
        if classes.members.len() == dag.len() || classes.size() > MAX_COUNT_LISTS {
            reason = format!("positions of {holes} holes already tell {} classes apart", classes.members.len());
            break;
        }
        if tried.as_ref() != Some(&classes) {
            match check(dag, &classes, limits)? {
                Ok(table) => return Ok(Ok((classes, table))),
                Err(failure) => (tried, reason) = (Some(classes), failure),
            }
        }
    }
    Ok(Err(reason))
}

/// The Grundy values of all positions with up to some number of holes. A position is a sorted list of *places*: each
/// hole's vertex plus 1, or 0 for a missing hole. Its *rank* is its index in `values`, which every move lowers.
struct SmallPositions {
    /// `ranks[i][place]` is what `place` adds to the rank when it is at index `i` of the list.
    ranks: Vec<Vec<usize>>,
    /// The Grundy value at each rank, or `u8::MAX` if some vertex would have more holes than its capacity.
    values: Vec<u8>,
}

/// Steps `places`, a sorted list of numbers up to `last`, to the next rank. Returns false if there is none.
fn advance(places: &mut [usize], last: usize) -> bool {
    let Some(at) = (0..places.len()).find(|&at| places[at] < places.get(at + 1).map_or(last, |&next| next)) else {
        return false;
    };
    places[at] += 1;
    places[..at].fill(0);
    true
}

impl SmallPositions {
    fn solve(dag: &ConnectedDag, holes: usize, limits: &Limits) -> Fallible<Option<SmallPositions>> {
        let mut ranks = vec![(0..=dag.len() + 1).collect_vec()];
        while ranks.len() < holes {
            let sums = ranks[ranks.len() - 1].iter().scan(0usize, |sum, &rank| {
                *sum = sum.saturating_add(rank);
                Some(*sum)
            });
            ranks.push(sums.collect());
        }
        if ranks[holes - 1][dag.len() + 1].saturating_mul(dag.edges().count() / dag.len() + 1) > 2 * MAX_SAMPLE {
            return Ok(None);
        }
        let (mut sample, mut places) = (SmallPositions { ranks, values: Vec::new() }, vec![0; holes]);
        loop {
            limits.poll()?;
            let fits =
                places.chunk_by(|a, b| a == b).all(|run| run[0] == 0 || run.len() <= dag.capacity[run[0] - 1] as usize);
            let mut seen = 0u128;
            for (at, &place) in places.iter().enumerate().filter(|&(_, &place)| fits && place > 0) {
                let others = || places[..at].iter().chain(&places[at + 1..]).copied();
                for target in dag.before(place - 1).map(|from| from + 1).chain([0]) {
                    seen |= 1 << sample.with(others(), target).min(127);
                }
            }
            sample.values.push(if fits { seen.trailing_ones() as u8 } else { u8::MAX });
            if !advance(&mut places, dag.len()) {
                return Ok(Some(sample));
            }
        }
    }

    fn with(&self, others: impl Iterator<Item = usize>, place: usize) -> u8 {
        self.values[others.merge([place]).zip(&self.ranks).map(|(place, ranks)| ranks[place]).sum::<usize>()]
    }

    /// Puts two vertices in one class if moving a hole between them never changes a value in the sample.
    fn classes(&self, dag: &ConnectedDag, limits: &Limits) -> Fallible<Classes> {
        let alike = |a: usize, b: usize| {
            let mut others = vec![0; self.ranks.len() - 1];
            loop {
                let [x, y] = [a, b].map(|vertex| self.with(others.iter().copied(), vertex + 1));
                let differ = x != y && x.max(y) != u8::MAX;
                if differ || !advance(&mut others, dag.len()) {
                    return !differ;
                }
            }
        };
        let (mut first_members, mut of): (Vec<usize>, Vec<u32>) = Default::default();
        for vertex in 0..dag.len() {
            limits.poll()?;
            let class = first_members.iter().rposition(|&member| alike(member, vertex)).unwrap_or(first_members.len());
            first_members.extend((class == first_members.len()).then_some(vertex));
            of.push(class as u32);
        }
        Ok(Classes::new(dag, of))
    }
}

/// Edges from one class to another.
struct Link {
    from: usize,
    to: usize,
    /// For each count of holes in `to`, a packed position can hop along the link if `from` has fewer holes than this.
    open_below: Vec<u64>,
}

fn links(dag: &ConnectedDag, classes: &Classes) -> Vec<Link> {
    let mut start = vec![0; dag.len()];
    for members in &classes.members {
        members
            .iter()
            .tuple_windows()
            .for_each(|(&earlier, &next)| start[next] = start[earlier] + u64::from(dag.capacity[earlier]));
    }
    let link = |((from, to), edges): ((usize, usize), Vec<(usize, usize)>)| {
        let mut open_below = vec![0; classes.room[to] as usize + 1];
        for (u, v) in edges {
            let entry = &mut open_below[start[v] as usize + 1];
            *entry = (*entry).max(start[u] + u64::from(dag.capacity[u]));
        }
        (1..open_below.len()).for_each(|count| open_below[count] = open_below[count].max(open_below[count - 1]));
        Link { from, to, open_below }
    };
    dag.edges()
        .into_group_map_by(|&(u, v)| (classes.of[u] as usize, classes.of[v] as usize))
        .into_iter()
        .sorted()
        .map(link)
        .collect()
}

pub(super) fn check(dag: &ConnectedDag, classes: &Classes, limits: &Limits) -> Fallible<Result<CountTable, String>> {
    if let Some((u, v)) = dag.edges().find(|&(u, v)| classes.of[u] == classes.of[v]) {
        return Ok(Err(format!("the edge from {} to {} lies inside a class", dag.names[u], dag.names[v])));
    }
    let (links, mut table) = (links(dag, classes), CountTable::new(classes, limits)?);
    let hops = |counts: &[u64], hop: &mut dyn FnMut(usize, usize)| {
        links
            .iter()
            .filter(|link| counts[link.from] < link.open_below[counts[link.to] as usize])
            .for_each(|link| hop(link.to, link.from));
    };
    let mut stuck: HashMap<Vec<bool>, Option<Bits>> = HashMap::new();
    let (mut counts, mut leading, mut after) = (vec![0; classes.room.len()], Vec::new(), Vec::new());
    for index in 0..classes.size() as usize {
        counts
            .iter_mut()
            .zip(&table.strides)
            .zip(&classes.room)
            .for_each(|((count, stride), room)| *count = (index / stride) as u64 % (room + 1));
        let value = table.value(&mut counts, &hops, limits)?;
        let name = |class: usize| dag.names[classes.members[class][0]];
        after.clear();
        for link in &links {
            let possible = counts[link.to] > 0 && counts[link.from] < classes.room[link.from];
            let moved = possible.then(|| {
                super::classes::with_hole_moved(&mut counts, link.to, Some(link.from), |counts| {
                    table.value(counts, &hops, limits)
                })
            });
            after.push(moved.transpose()?);
            if after.last() == Some(&Some(value)) {
                return Ok(Err(format!(
                    "with the holes {counts:?}, a hop from the class of {} to that of {} would keep the value",
                    name(link.from),
                    name(link.to)
                )));
            }
        }
        let dropped = |smaller: &u64| {
            (0..counts.len()).any(|class| counts[class] > 0 && table.known(index - table.strides[class]) == *smaller)
        };
        for smaller in (0..value).filter(|smaller| !dropped(smaller)) {
            leading.clear();
            leading.extend(after.iter().map(|&after| after == Some(smaller)));
            if !stuck.contains_key(&leading) {
                let chosen = links
                    .iter()
                    .zip(&leading)
                    .filter(|(_, leads)| **leads)
                    .map(|(link, _)| (link.from, link.to))
                    .collect_vec();
                stuck.insert(leading.clone(), stuck_counts(dag, classes, &table.strides, &chosen, limits)?);
            }
            match &stuck[&leading] {
                Some(stuck) if !stuck.get(index) => {}
                Some(_) => {
                    return Ok(Err(format!(
                        "with the holes {counts:?}, some position has no move to the value {smaller}"
                    )));
                }
                None => return Ok(Err("the board is too wide to check a partition on".to_owned())),
            }
        }
    }
    Ok(Ok(table))
}

/// The counts of all positions that have no hop along the `chosen` links, or `None` if the board is too wide. A sweep
/// over the vertices keeps the counts possible so far, for each set of later vertices that must have no holes.
fn stuck_counts(
    dag: &ConnectedDag,
    classes: &Classes,
    strides: &[usize],
    chosen: &[(usize, usize)],
    limits: &Limits,
) -> Fallible<Option<Bits>> {
    let size = classes.size() as usize;
    let is_chosen = |&(u, v): &(usize, usize)| chosen.contains(&(classes.of[u] as usize, classes.of[v] as usize));
    let successors = dag.edges().filter(is_chosen).into_group_map();
    let mut states: HashMap<Vec<usize>, Bits> = HashMap::from([(Vec::new(), Bits::of(size, [0]))]);
    for vertex in 0..dag.len() {
        let mut next: HashMap<Vec<usize>, Bits> = HashMap::new();
        for (barred, possible) in states {
            let (is_barred, later) =
                (barred.first() == Some(&vertex), barred.iter().copied().filter(|&other| other > vertex));
            let with_pebble =
                later.clone().merge(successors.get(&vertex).into_iter().flatten().copied()).dedup().collect_vec();
            for holes in 0..=if is_barred { 0 } else { dag.capacity[vertex] } {
                limits.poll()?;
                let barred = if holes == dag.capacity[vertex] { later.clone().collect() } else { with_pebble.clone() };
                let shift = holes as usize * strides[classes.of[vertex] as usize];
                next.entry(barred).or_insert_with(|| Bits::zeros(size)).combine_shifted(
                    SetOp::Union,
                    &possible.words,
                    shift,
                );
            }
        }
        if next.len() > MAX_SWEEP_STATES {
            return Ok(None);
        }
        states = next;
    }
    Ok(states.into_values().next())
}
