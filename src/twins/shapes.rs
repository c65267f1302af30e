//! Tests boards, graphs and pebbles on every solver path, with and without `reduce`.

use itertools::Itertools;

use super::agreed_output;

#[test]
fn pruned_and_reduced_search_on_boards_equals_plain_mex() {
    let mut random = super::seeded(31);
    for shape in ["##", "#./##", "###", "#", "##/##"].repeat(4) {
        let (rows, cols) = [(3, 4), (4, 3), (1, 12), (2, 6)][random.usize(..4)];
        // The rectangle is either small or too large for a bit mask, so that both forms of board are tested.
        let size = if random.bool() { format!("{rows}, {cols}") } else { "12, 12".to_owned() };
        let cells = (0..rows)
            .cartesian_product(0..cols)
            .filter(|_| random.u8(..8) > 0)
            .map(|cell| format!("{cell:?}"))
            .join(", ");
        agreed_output(&format!(
            "game G(b: board) {{
               move for cells in placements(b, board(\"{shape}\")) -> G(b - cells)
               move for cell in b if len(neighbors(b, cell)) == 3 -> G(b - neighbors(b, cell))
               reduce exact -> sum(G(canonical(p)) for p in pieces(b))
             }}
             let start = G(board({size}, [{cells}]))
             print wins(start + Nim(2)), winning_moves(start), grundy(start), grundy(misere(start)), remoteness(start)"
        ));
    }
}

#[test]
fn pruned_and_reduced_search_on_graphs_equals_plain_mex() {
    let mut random = super::seeded(32);
    for round in 0..20 {
        let (scale, canonical) = ([1, 15, 1000][round % 3], ["canonical", ""][round % 2]);
        let edges = (0..8)
            .array_combinations()
            .filter(|_| random.u8(..10) < 3)
            .map(|[u, v]| format!("({}, {})", u * scale, v * scale))
            .join(", ");
        agreed_output(&format!(
            "game G(g: graph) {{
               move pick for v in vertices(g) -> G(g - neighbors(g, v) - {{v}})
               move cut for (u, v) in edges(g) if degree(g, u) + degree(g, v) > 5 -> G(remove_edge(g, u, v))
               reduce -> sum(G({canonical}(p)) for p in pieces(g))
             }}
             let start = G(graph([{edges}]))
             print loses(start + Nim(1)), winning_moves(start), grundy(start)"
        ));
    }
}

#[test]
fn drop_or_hop_is_the_game_written_by_hand() {
    let mut random = super::seeded(33);
    for _ in 0..12 {
        let mut names = (0..5).collect_vec();
        random.shuffle(&mut names);
        let edges = (0..5)
            .array_combinations()
            .filter(|[u, v]| v - u == 1 || random.u8(..5) == 0)
            .map(|[u, v]| format!("({}, {})", names[u], names[v]));
        let edges = edges.collect_vec().join(", ");
        agreed_output(&format!(
            "game Mine(p: pebbles) {{ move for v in drops(p) -> Mine(drop(p, v)) move for (u, v) in hops(p) -> Mine(hop(p, u, v)) }}
             let start = Mine(pebbles(digraph(5, [{edges}]), capacity = [{}, 1, 1, 2, 1]))
             assert grundy(DropOrHop(p)) == grundy(Mine(p)) for Mine(p) in reachable(start)
             print winning_moves(DropOrHop(p) + Nim(1)) for Mine(p) in reachable(start)",
            random.u8(..3)
        ));
    }
}
