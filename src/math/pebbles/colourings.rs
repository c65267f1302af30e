//! Checks the conditions of the three theorems about a board's colours. Each check returns the reason if it fails.
//! `docs/pebbles.md` states the theorems, and says why they hold.

use hashbrown::HashMap;
use itertools::Itertools;

use super::classes::{Classes, Zigzag};
use super::dag::ConnectedDag;

fn single_capacity(dag: &ConnectedDag) -> Result<(), String> {
    let larger = dag.capacity.iter().position(|&capacity| capacity != 1);
    larger
        .map_or(Ok(()), |vertex| Err(format!("vertex {} has the capacity {}", dag.names[vertex], dag.capacity[vertex])))
}

/// With one source, a board is bipartite exactly when it has two colours.
pub(super) fn rooted_bipartite(dag: &ConnectedDag, colours: &[u32]) -> Result<(), String> {
    single_capacity(dag)?;
    if let Some(second) = (1..dag.len()).find(|&vertex| dag.before(vertex).next().is_none()) {
        return Err(format!("there are two sources, {} and {}", dag.names[0], dag.names[second]));
    }
    let third = colours.iter().position(|&colour| colour > 1);
    third.map_or(Ok(()), |vertex| {
        Err(format!("vertex {} is reached by both an odd and an even path", dag.names[vertex]))
    })
}

pub(super) fn three_colours(dag: &ConnectedDag, colours: &[u32]) -> Result<(), String> {
    single_capacity(dag)?;
    if let Some(vertex) = colours.iter().position(|&colour| colour > 2) {
        return Err(format!(
            "a lone hole on vertex {} has the value {}, a fourth colour",
            dag.names[vertex],
            colours[vertex] + 1
        ));
    }
    alternating(dag, (0..dag.len()).filter(|&vertex| colours[vertex] < 2))?;
    for (colour, name) in [(0, 'A'), (1, 'B')] {
        let lacks_c = |&vertex: &usize| colours[vertex] == colour && dag.before(vertex).all(|from| colours[from] != 2);
        if let Some((a, b)) = (0..dag.len()).filter(lacks_c).next_tuple() {
            return Err(format!("vertices {} and {} of {name} both lack an edge from C", dag.names[a], dag.names[b]));
        }
    }
    Ok(())
}

/// Checks that the vertices of two colours, in order, form a directed path. It alternates, as edges change colour.
fn alternating(dag: &ConnectedDag, vertices: impl Iterator<Item = usize>) -> Result<(), String> {
    match vertices.tuple_windows().find(|&(from, to)| !dag.before(to).contains(&from)) {
        Some((from, to)) => Err(format!(
            "two classes do not form one path: no edge leads from {} to {}",
            dag.names[from], dag.names[to]
        )),
        None => Ok(()),
    }
}

pub(super) fn zigzag(dag: &ConnectedDag, classes: &Classes) -> Result<Vec<Zigzag>, String> {
    for members in &classes.members {
        if let Some(&other) = members.iter().find(|&&vertex| dag.capacity[vertex] != dag.capacity[members[0]]) {
            return Err(format!(
                "vertices {} and {} are in one class, but differ in capacity",
                dag.names[members[0]], dag.names[other]
            ));
        }
    }
    let mut paths = HashMap::new();
    for (from, to) in dag.edges() {
        let (a, b) = (classes.of[from] as usize, classes.of[to] as usize);
        let (first, second) = if classes.members[a][0] < classes.members[b][0] { (a, b) } else { (b, a) };
        if !paths.contains_key(&(first, second)) {
            alternating(dag, classes.members[a].iter().merge(&classes.members[b]).copied())?;
            let capacities = [first, second].map(|class| u64::from(dag.capacity[classes.members[class][0]]));
            paths.insert((first, second), Zigzag { classes: [first, second], capacities });
        }
    }
    Ok(paths.into_values().collect())
}
