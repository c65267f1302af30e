//! Built-ins on pebbles.

use std::sync::Arc;

use itertools::Itertools;

use super::lights::{numbered, require_length};
use super::{Builtin, Call, Role, builtin};
use crate::base::{Fallible, Problem, clip, counted};
use crate::language::value::Value;
use crate::math::graph::{Adjacency, Index};
use crate::math::pebbles::{PebbleBoard, PebbleMove, Pebbles};

const MAX_CAPACITY: i64 = 1_000_000_000;

pub const BUILTINS: &[Builtin] = &[
    builtin(
        "pebbles(g: graph, values: [int] = all 0, capacity: int = 1) -> pebbles",
        "pebbles on a directed acyclic graph",
        on_graph,
    ),
    builtin(
        "pebbles(g: graph, values: [int] = all 0, capacity: [int]) -> pebbles",
        "the same, with a capacity for each vertex",
        on_graph,
    ),
    builtin("pebbles(text: str, capacity: int = 1) -> pebbles", "a directed path, such as `\"1..1.\"`", on_path),
    builtin("pebbles(text: str, capacity: [int]) -> pebbles", "the same, with a capacity for each vertex", on_path),
    builtin("drops(p: pebbles) -> [int]", "the vertices with room", |c| {
        c.collect(position(c).drops().map(|v| i64::from(v).into()))
    })
    .role(Role::Drops),
    builtin("hops(p: pebbles) -> [(int, int)]", "the edges with a pebble at their start and room at their end", |c| {
        c.collect(position(c).hops().map(|(from, to)| Value::Pair(from.into(), to.into())))
    })
    .role(Role::Hops),
    builtin("drop(p: pebbles, v: int) -> pebbles", "p with one more pebble on v", |c| {
        Ok(position(c).after(PebbleMove::Drop(vertex(c, 1)?))?.into())
    })
    .role(Role::Drop),
    builtin("hop(p: pebbles, u: int, v: int) -> pebbles", "p with a pebble moved along the edge", |c| {
        Ok(position(c).after(PebbleMove::Hop(vertex(c, 1)?, vertex(c, 2)?))?.into())
    })
    .role(Role::Hop),
    builtin("lift(p: pebbles, v: int) -> pebbles", "p with a pebble taken off v", |c| {
        Ok(position(c).shifted(Some(vertex(c, 1)?), None)?.into())
    })
    .role(Role::Lift),
    builtin("values(p: pebbles) -> [int]", "the pebbles on each vertex", |c| {
        Ok(position(c).counts.iter().map(|&count| i64::from(count)).collect())
    })
    .role(Role::Counts),
    builtin("holes(p: pebbles) -> [int]", "the room on each vertex", |c| {
        Ok((0..position(c).table.len() as Index).map(|vertex| i64::from(position(c).holes(vertex))).collect())
    }),
];

fn position<'a>(call: &Call<'a>) -> &'a Pebbles {
    call.value(0).pebbles()
}

fn vertex(call: &Call, index: usize) -> Fallible<Index> {
    numbered(call.value(index), position(call).table.len(), "vertex").map(|vertex| vertex as Index)
}

fn on_path(call: &mut Call) -> Fallible<Value> {
    let count = |symbol: char| match symbol {
        '.' => Ok(0),
        '#' | '*' => Ok(1),
        _ => symbol.to_digit(10).map(i64::from).ok_or_else(|| {
            Problem::mistake(format!("`{symbol}` is not a number of pebbles")).help(
                "a row is digits, with `.` for none; for a grid, write `pebbles(directed(grid(rows, cols)), values)`",
            )
        }),
    };
    let counts: Vec<i64> = call.str(0).chars().filter(|symbol| !symbol.is_whitespace()).map(count).try_collect()?;
    let edges = (1..counts.len() as Index).map(|to| (to - 1, to));
    let table = table(Adjacency::from_pairs(counts.len(), edges), call.optional(1), &|vertex| vertex.into())?;
    fill(table, counts)
}

fn on_graph(call: &mut Call) -> Fallible<Value> {
    let graph = call.value(0).graph();
    if !graph.is_directed() && graph.edges().next().is_some() {
        return Err(Problem::mistake("pebbles hop along arrows, but this graph is undirected")
            .help("make it with `digraph(…)`, or let `directed(g)` point each edge at its higher end"));
    }
    let name = |vertex: Index| graph.vertices().nth(vertex as usize).unwrap_or(0);
    let table = table(graph.adjacency(), call.optional(2), &name)?;
    let counts = match call.optional(1) {
        Some(values) => require_length(values.len(), table.len(), "values", "vertex")
            .map(|()| values.items().map(|count| count.int()).collect())?,
        None => vec![0; table.len()],
    };
    fill(table, counts)
}

thread_local! {
    /// The most recent board is kept, so that the many positions a program makes on it share one analysis.
    static LAST_TABLE: std::cell::RefCell<Option<Arc<PebbleBoard>>> = const { std::cell::RefCell::new(None) };
}

fn table(successors: Adjacency, capacity: Option<&Value>, name: &dyn Fn(Index) -> i64) -> Fallible<Arc<PebbleBoard>> {
    let checked = |capacity: i64| match capacity {
        0..=MAX_CAPACITY => Ok(capacity as u32),
        _ => Err(Problem::mistake(format!("a capacity cannot be {capacity}"))
            .help(format!("it runs from 0 to {MAX_CAPACITY}"))),
    };
    let capacity = match capacity.unwrap_or(&Value::Int(1)) {
        Value::Int(all) => vec![checked(*all)?; successors.len()],
        each => {
            require_length(each.len(), successors.len(), "capacity", "vertex")?;
            each.items().map(|capacity| checked(capacity.int())).try_collect()?
        }
    };
    if let Some(last) = LAST_TABLE
        .with_borrow(|last| last.clone().filter(|last| last.capacity == capacity && last.successors == successors))
    {
        return Ok(last);
    }
    let table = Arc::new(PebbleBoard::new(successors, capacity).map_err(|cycle| {
        let way = cycle.iter().chain(cycle.first()).take(40).map(|&vertex| name(vertex)).join(" -> ");
        Problem::mistake(format!("pebbles could hop round a cycle for ever: {}", clip(&way, 150)))
            .help("remove one of its edges")
    })?);
    LAST_TABLE.set(Some(table.clone()));
    Ok(table)
}

fn fill(table: Arc<PebbleBoard>, counts: Vec<i64>) -> Fallible<Value> {
    if let Some(vertex) =
        (0..counts.len()).find(|&vertex| !(0..=table.capacity[vertex].into()).contains(&counts[vertex]))
    {
        let message = format!(
            "vertex {vertex} has {}, but its capacity is {}",
            counted(counts[vertex], "pebble"),
            table.capacity[vertex]
        );
        return Err(Problem::mistake(message).help("each count runs from 0 to its vertex's `capacity`"));
    }
    Ok(Pebbles { table, counts: counts.into_iter().map(|count| count as u32).collect() }.into())
}
