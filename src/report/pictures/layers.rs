//! Lays boxes and arrows out in layers, so that no arrow passes through a box.
//!
//! The crate `dugong` chooses the layers, orders each for few crossings, and keeps a lane in it for every arrow that
//! passes. An arrow here runs straight through its lanes, and bends only between layers, where there is no box.

use dugong::graphlib::{Graph, GraphOptions};
use dugong::{EdgeLabel, GraphLabel, NodeLabel, WorkControl, WorkError};
use itertools::{Itertools, izip};
use petgraph::algo::is_cyclic_directed;
use petgraph::graph::DiGraph;

use super::scene::{PathStep, Point};
use crate::base::{Fallible, Limits, Problem};

const BOX_GAP: f64 = 22.0;
/// Lanes are this far apart, or closer where there are many arrows.
const LANE_GAP: f64 = 9.0;
const MANY_ARROWS: usize = 80;
/// A picture is at most about this many times as wide as its fullest layer must be.
const GREATEST_SPREAD: f64 = 1.4;
const LEAST_LAYER_GAP: f64 = 44.0;
const GREATEST_LAYER_GAP: f64 = 130.0;
/// A layer is further from the next by this share of the longest way that an arrow goes sideways between them.
const GAP_FOR_A_SLANT: f64 = 0.2;
/// The greatest distance between the ends of neighbouring arrows on one side of a box.
const PORT_GAP: f64 = 13.0;
pub const ARROWHEAD: f64 = 8.0;
/// An arrow back to its own box needs this much room on its right.
const LOOP: f64 = 26.0;

pub struct Arrow {
    pub from: usize,
    pub to: usize,
    /// A heavier arrow is kept shorter and straighter.
    pub weight: f64,
}

/// A line that ends at the base of its arrowhead.
pub struct Route {
    pub start: Point,
    pub steps: Vec<PathStep>,
    pub base: Point,
    pub tip: Point,
}

pub struct Layered {
    pub size: Point,
    pub centres: Vec<Point>,
    /// There is one for each arrow, in order.
    pub routes: Vec<Route>,
}

struct Polling<'a>(&'a Limits);

impl WorkControl for Polling<'_> {
    fn charge(&mut self, _: usize) -> Result<(), WorkError> {
        self.0.poll().map_err(|_| WorkError::Interrupted)
    }
}

/// A place across the page, in a layer.
#[derive(Clone, Copy)]
struct Spot {
    layer: usize,
    x: f64,
}

/// The spots of an arrow, from box to box. A loop has none.
type Way = Vec<Spot>;

/// The boxes are numbered by their distance from the first.
pub fn lay_out(sizes: &[Point], arrows: &[Arrow], limits: &Limits) -> Fallible<Layered> {
    let has_loop = |index: usize| arrows.iter().any(|arrow| arrow.from == index && arrow.to == index);
    let width = |(index, size): (usize, &Point)| size.0 + if has_loop(index) { 2.0 * LOOP } else { 0.0 };
    let widths = sizes.iter().enumerate().map(width).collect_vec();
    let (mut boxes, mut ways) = order(&widths, arrows, limits)?;
    squeeze(&mut boxes, &widths, &mut ways, arrows);
    spread_ports(&mut ways, arrows, sizes);
    let layers = Layers::new(&boxes, sizes, &ways);
    let centres = boxes.iter().map(|spot| (spot.x, layers.middle(spot.layer))).collect_vec();
    let route = |(way, arrow): (&Way, &Arrow)| match way[..] {
        [] => round_to_itself(centres[arrow.from], sizes[arrow.from]),
        _ => layers.route(way, sizes[arrow.from].1, sizes[arrow.to].1),
    };
    let routes = ways.iter().zip(arrows).map(route).collect_vec();
    let rights = boxes.iter().zip(&widths).map(|(spot, width)| spot.x + (width + BOX_GAP) / 2.0);
    let width = rights.chain(ways.iter().flatten().map(|spot| spot.x + LANE_GAP)).fold(0.0, f64::max);
    Ok(Layered { size: (width, layers.0.last().map_or(0.0, |layer| layer.1)), centres, routes })
}

/// Returns the spot of each box, and the way of each arrow.
fn order(widths: &[f64], arrows: &[Arrow], limits: &Limits) -> Fallible<(Vec<Spot>, Vec<Way>)> {
    let mut graph: Graph<NodeLabel, EdgeLabel, GraphLabel> =
        Graph::new(GraphOptions { multigraph: true, compound: true, directed: true });
    graph.set_graph(GraphLabel { nodesep: BOX_GAP, edgesep: lane_gap(arrows), ..GraphLabel::default() });
    for (index, &width) in widths.iter().enumerate() {
        graph.set_node(index.to_string(), NodeLabel { width, height: 1.0, ..NodeLabel::default() });
    }
    // Left to itself, the crate breaks cycles depth first, which puts neighbours of the first box far down the page.
    let has_cycles = is_cyclic_directed(&DiGraph::<(), (), usize>::from_edges(
        arrows.iter().map(|arrow| (arrow.from, arrow.to)).filter(|(from, to)| from != to),
    ));
    let is_turned = |arrow: &Arrow| has_cycles && arrow.to < arrow.from;
    let ends = |arrow: &Arrow| if is_turned(arrow) { [arrow.to, arrow.from] } else { [arrow.from, arrow.to] };
    for (index, arrow) in arrows.iter().enumerate().filter(|(_, arrow)| arrow.from != arrow.to) {
        let ([from, to], label) = (ends(arrow), EdgeLabel { weight: arrow.weight, ..EdgeLabel::default() });
        graph.set_edge_named(from.to_string(), to.to_string(), Some(index.to_string()), Some(label));
    }
    dugong::layout_controlled(&mut graph, &mut Polling(limits)).map_err(|error| {
        let failure = Problem::limit(format!("the move graph could not be laid out: {error}"));
        limits.poll().err().unwrap_or(failure.help("write a `.dot` file, and draw it with Graphviz"))
    })?;
    let centre = |index: usize| graph.node(&index.to_string()).and_then(|node| node.x.zip(node.y)).unwrap_or_default();
    let centres = (0..widths.len()).map(centre).collect_vec();
    let heights = centres.iter().map(|centre| centre.1).sorted_by(f64::total_cmp).dedup().collect_vec();
    // The crate also gives a point between every two layers, which is not needed here.
    let spot = |(x, y): Point| Some(Spot { layer: heights.iter().position(|height| (height - y).abs() < 0.1)?, x });
    let way = |(index, arrow): (usize, &Arrow)| {
        let [from, to] = ends(arrow);
        let Some(edge) = graph.edge(&from.to_string(), &to.to_string(), Some(&index.to_string())) else {
            return Vec::new();
        };
        let lanes = edge.points[1..edge.points.len() - 1].iter().map(|point| (point.x, point.y));
        let mut way = [centres[from]].into_iter().chain(lanes).chain([centres[to]]).filter_map(spot).collect_vec();
        if is_turned(arrow) {
            way.reverse();
        }
        way
    };
    let ways = arrows.iter().enumerate().map(way).collect_vec();
    Ok((centres.iter().copied().filter_map(spot).collect(), ways))
}

/// Draws the layers together where straight lanes have spread them far, and moves the picture's left edge to 0.
fn squeeze(boxes: &mut [Spot], widths: &[f64], ways: &mut [Way], arrows: &[Arrow]) {
    let lanes = ways.iter_mut().flat_map(|way| way.iter_mut().dropping(1).dropping_back(1));
    let of_boxes = boxes.iter_mut().zip(widths).map(|(spot, width)| (spot, (width + BOX_GAP) / 2.0));
    // Each spot has the room that it needs on either side.
    let mut spots = of_boxes.chain(lanes.map(|spot| (spot, lane_gap(arrows) / 2.0))).collect_vec();
    spots.sort_by(|(a, _), (b, _)| a.layer.cmp(&b.layer).then(a.x.total_cmp(&b.x)));
    let layers = spots.chunk_by(|(a, _), (b, _)| a.layer == b.layer);
    let needed = layers.map(|layer| layer.iter().map(|(_, room)| 2.0 * room).sum()).fold(0.0, f64::max);
    let spread = spots.iter().map(|(spot, _)| spot.x).fold(1.0, f64::max);
    let scale = (GREATEST_SPREAD * needed / spread).min(1.0);
    for layer in spots.chunk_by_mut(|(a, _), (b, _)| a.layer == b.layer) {
        // Pushing all to the right leaves room between them, as does pushing all to the left, and so does their mean.
        let pushed = |spots: &mut dyn Iterator<Item = &(&mut Spot, f64)>, towards: f64| {
            let mut free = f64::MIN;
            let mut push = |(spot, room): &(&mut Spot, f64)| {
                free = (towards * scale * spot.x).max(free + room) + room;
                towards * (free - room)
            };
            spots.map(&mut push).collect_vec()
        };
        let (rightwards, leftwards) = (pushed(&mut layer.iter(), 1.0), pushed(&mut layer.iter().rev(), -1.0));
        for ((spot, _), right, left) in izip!(layer, rightwards, leftwards.into_iter().rev()) {
            spot.x = left.midpoint(right);
        }
    }
    let left = spots.iter().map(|(spot, room)| spot.x - room).fold(f64::MAX, f64::min);
    spots.iter_mut().for_each(|(spot, _)| spot.x -= left);
    for (way, arrow) in ways.iter_mut().zip(arrows) {
        if let [first, .., last] = &mut way[..] {
            (*first, *last) = (boxes[arrow.from], boxes[arrow.to]);
        }
    }
}

fn lane_gap(arrows: &[Arrow]) -> f64 {
    if arrows.len() > MANY_ARROWS { LANE_GAP / 2.0 } else { LANE_GAP }
}

/// Gives the arrows on one side of a box a place each, in the order of where they lead.
fn spread_ports(ways: &mut [Way], arrows: &[Arrow], sizes: &[Point]) {
    let mut ends = Vec::new();
    for (index, (way, arrow)) in ways.iter().zip(arrows).enumerate().filter(|(_, (way, _))| !way.is_empty()) {
        for (owner, end, next) in [(arrow.from, 0, 1), (arrow.to, way.len() - 1, way.len() - 2)] {
            ends.push(((owner, way[next].layer > way[end].layer), (way[next].x, index, end)));
        }
    }
    for ((owner, _), mut side) in ends.into_iter().into_group_map() {
        side.sort_by(|a, b| a.0.total_cmp(&b.0));
        let gap = PORT_GAP.min((sizes[owner].0 - PORT_GAP) / side.len() as f64);
        for (place, &(_, index, end)) in side.iter().enumerate() {
            ways[index][end].x += gap * (place as f64 - (side.len() - 1) as f64 / 2.0);
        }
    }
}

/// The top and the bottom of each layer.
struct Layers(Vec<(f64, f64)>);

impl Layers {
    fn new(boxes: &[Spot], sizes: &[Point], ways: &[Way]) -> Layers {
        let count = boxes.iter().map(|spot| spot.layer + 1).max().unwrap_or(0);
        let (mut heights, mut gaps) = (vec![0.0f64; count], vec![LEAST_LAYER_GAP; count]);
        boxes.iter().zip(sizes).for_each(|(spot, size)| heights[spot.layer] = heights[spot.layer].max(size.1));
        for (a, b) in ways.iter().flat_map(|way| way.iter().tuple_windows()) {
            let gap = &mut gaps[a.layer.min(b.layer)];
            *gap = gap.max(GAP_FOR_A_SLANT * (a.x - b.x).abs()).min(GREATEST_LAYER_GAP);
        }
        let mut top = 0.0;
        let mut next = |(height, gap): (f64, f64)| {
            let layer = (top, top + height);
            top += height + gap;
            layer
        };
        Layers(heights.into_iter().zip(gaps).map(&mut next).collect())
    }

    fn middle(&self, layer: usize) -> f64 {
        self.0[layer].0.midpoint(self.0[layer].1)
    }

    fn route(&self, way: &[Spot], start_height: f64, end_height: f64) -> Route {
        let (first, last) = (way[0], way[way.len() - 1]);
        let down = if last.layer > first.layer { 1.0 } else { -1.0 };
        let half_height = |spot: &Spot| (self.0[spot.layer].1 - self.0[spot.layer].0) / 2.0;
        let tip = (last.x, self.middle(last.layer) - down * end_height / 2.0);
        let mut steps = Vec::new();
        for (from, to) in way.iter().tuple_windows() {
            let room = if to.layer == last.layer { ARROWHEAD } else { 0.0 };
            let leaves = self.middle(from.layer) + down * half_height(from);
            let arrives = self.middle(to.layer) - down * (half_height(to) + room);
            let (early, late) = (0.6 * leaves + 0.4 * arrives, 0.4 * leaves + 0.6 * arrives);
            steps.extend([
                PathStep::Line((from.x, leaves)),
                PathStep::Curve((from.x, early), (to.x, late), (to.x, arrives)),
            ]);
        }
        let base = (tip.0, tip.1 - down * ARROWHEAD);
        steps.push(PathStep::Line(base));
        Route { start: (first.x, self.middle(first.layer) + down * start_height / 2.0), steps, base, tip }
    }
}

fn round_to_itself((x, y): Point, (width, _): Point) -> Route {
    let (side, reach) = (x + width / 2.0, 1.2 * LOOP);
    let (start, base) = ((side, y - 8.0), (side + ARROWHEAD, y + 8.0));
    Route {
        start,
        steps: vec![PathStep::Curve((side + reach, y - 14.0), (side + reach, y + 8.0), base)],
        base,
        tip: (side, base.1),
    }
}
