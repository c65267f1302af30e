//! Computes Grundy values by plain search, for a part that no theorem covers.

use hashbrown::HashMap;

use super::dag::ConnectedDag;
use crate::base::{Fallible, Limits, Problem, counted};

const MAX_DENSE: u64 = 1 << 31;
const SPARSE_BYTES: usize = 64;

#[derive(Debug, Default)]
pub(super) struct PebbleSearch {
    /// Values indexed by a number whose digits are each vertex's holes. Every move lowers it, so they fill in order.
    dense: Vec<u8>,
    /// Values of positions with few holes on a large board, keyed by the sorted list of the holes' vertices.
    sparse: HashMap<Box<[u32]>, u32>,
}

impl PebbleSearch {
    pub fn value(&mut self, dag: &ConnectedDag, holes: &[u64], limits: &Limits) -> Fallible<u64> {
        let digits = holes.iter().zip(&dag.capacity).rev();
        let number = digits.fold(0u64, |number, (&holes, &capacity)| {
            number.saturating_mul(u64::from(capacity) + 1).saturating_add(holes)
        });
        // Two estimates of the positions within reach: by drops alone, and by hops that spread the holes about.
        let by_drops = holes.iter().fold(1u64, |count, holes| count.saturating_mul(holes + 1));
        let spread = (1..=holes.iter().sum::<u64>().min(64))
            .fold(1f64, |count, hole| count * (dag.len() as f64 / hole as f64).max(1.0));
        let is_thick = number as f64 <= 64.0 * spread.max(by_drops as f64);
        if number < self.dense.len() as u64
            || (number < MAX_DENSE
                && is_thick
                && dag.len() + dag.edges().count() < 256
                && limits.reserve(number, 1).is_ok())
        {
            return self.fill(dag, number as usize, limits);
        }
        if limits.reserve(by_drops, SPARSE_BYTES).is_err() {
            let (size, holes) = (counted(dag.len(), "vertex"), counted(holes.iter().sum::<u64>(), "hole"));
            return Err(Problem::limit(format!(
                "no theorem reduces this board, and with {holes} on {size} it does not fit in memory"
            ))
            .help("`explain` on a smaller position of it says which conditions fail"));
        }
        let list: Vec<u32> =
            holes.iter().zip(0..).flat_map(|(&holes, vertex)| std::iter::repeat_n(vertex, holes as usize)).collect();
        self.sparse_value(dag, &list, limits).map(u64::from)
    }

    fn fill(&mut self, dag: &ConnectedDag, last: usize, limits: &Limits) -> Fallible<u64> {
        let radix = |vertex: usize| dag.capacity[vertex] as usize + 1;
        let strides: Vec<usize> = (0..dag.len())
            .scan(1usize, |stride, vertex| Some(std::mem::replace(stride, stride.saturating_mul(radix(vertex)))))
            .collect();
        let mut holes: Vec<usize> =
            (0..dag.len()).map(|vertex| self.dense.len() / strides[vertex] % radix(vertex)).collect();
        for number in self.dense.len()..=last {
            limits.poll()?;
            let mut seen = [0u64; 4];
            let mut mark = |value: u8| seen[usize::from(value / 64)] |= 1 << (value % 64);
            for vertex in (0..dag.len()).filter(|&vertex| holes[vertex] > 0) {
                let dropped = number - strides[vertex];
                mark(self.dense[dropped]);
                dag.before(vertex)
                    .filter(|&from| holes[from] + 1 < radix(from))
                    .for_each(|from| mark(self.dense[dropped + strides[from]]));
            }
            let full = seen.iter().take_while(|&&word| word == u64::MAX).count();
            self.dense.push((64 * full as u32 + seen[full].trailing_ones()) as u8);
            let carry = (0..dag.len()).take_while(|&vertex| holes[vertex] + 1 == radix(vertex)).count();
            holes[..carry].fill(0);
            holes.get_mut(carry).into_iter().for_each(|digit| *digit += 1);
        }
        Ok(self.dense[last].into())
    }

    /// Play may be as long as the board, so the open positions are kept on a path and not on the stack.
    fn sparse_value(&mut self, dag: &ConnectedDag, holes: &[u32], limits: &Limits) -> Fallible<u32> {
        if let Some(&value) = self.sparse.get(holes) {
            return Ok(value);
        }
        let (mut path, mut open) = (Vec::new(), self.open(dag, holes.into(), limits)?);
        loop {
            if let Some(option) = open.unknown.pop() {
                match self.sparse.get(&option) {
                    Some(&value) => open.values.push(value),
                    None => limits.push(&mut path, std::mem::replace(&mut open, self.open(dag, option, limits)?))?,
                }
                continue;
            }
            let value = (0..).take_while(|value| open.values.contains(value)).count() as u32;
            if self.sparse.len() == self.sparse.capacity() {
                limits.reserve(self.sparse.len(), SPARSE_BYTES)?;
            }
            self.sparse.insert(open.holes, value);
            let Some(outer) = path.pop() else { return Ok(value) };
            open = outer;
            open.values.push(value);
        }
    }

    fn open(&self, dag: &ConnectedDag, holes: Box<[u32]>, limits: &Limits) -> Fallible<OpenHoles> {
        limits.poll().map_err(|problem| {
            problem.during(|| "no theorem reduces this board, so it was being searched".to_owned())
        })?;
        let (mut values, mut unknown) = (Vec::new(), Vec::new());
        let mut add = |option: &[u32]| match self.sparse.get(option) {
            Some(&value) => values.push(value),
            None => unknown.push(option.into()),
        };
        for at in (0..holes.len()).filter(|&at| at == 0 || holes[at - 1] != holes[at]) {
            let dropped = [&holes[..at], &holes[at + 1..]].concat();
            add(&dropped);
            for from in dag.before(holes[at] as usize) {
                let (start, end) = (
                    dropped.partition_point(|&v| (v as usize) < from),
                    dropped.partition_point(|&v| v as usize <= from),
                );
                if end - start < dag.capacity[from] as usize {
                    add(&[&dropped[..end], &[from as u32], &dropped[end..]].concat());
                }
            }
        }
        // They are taken from the end, and a drop should come before its hops to keep the path short.
        unknown.reverse();
        Ok(OpenHoles { holes, values, unknown })
    }
}

/// A position that waits for the values of some of its options.
struct OpenHoles {
    holes: Box<[u32]>,
    values: Vec<u32>,
    unknown: Vec<Box<[u32]>>,
}
