//! Draws graphs, pebbles, and puzzles that are not on a grid.

use std::f64::consts::TAU;

use itertools::Itertools;

use super::figures::{Lamp, too_large};
use super::palette::{INK, LINE, MUTED, PAPER};
use super::placement::{Edge, between, distance, extent, place};
use super::scene::{Anchor, Font, Paint, Point, Scene};
use crate::base::{Bits, Fallible, Limits, counted};
use crate::math::graph::Graph;
use crate::math::lights::{Digits, Wiring};
use crate::math::pebbles::Pebbles;

/// The length of an edge, and the radius of a vertex.
const EDGE: f64 = 62.0;
const RADIUS: f64 = 13.0;
const ARROWHEAD: f64 = 9.0;
/// A larger network is shrunk to this length.
const LONGEST: f64 = 1400.0;
const MAX_VERTICES: usize = 2500;
const MAX_EDGES: usize = 20_000;
/// A graph that was cut from one of up to this many vertices keeps their places, so that its positions look alike.
const MAX_KEPT_VERTICES: usize = 64;
/// A number is clear of an edge if the cosine of the angle between them is below this.
const CLEAR_OF_AN_EDGE: f64 = 0.75;
const NUMBER: Font = Font { size: 10.0, colour: MUTED, is_monospaced: false };

/// A scene with a place for each vertex.
struct Network {
    scene: Scene,
    centres: Vec<Point>,
    edges: Vec<Edge>,
}

impl Network {
    fn new(vertices: usize, edges: impl Iterator<Item = Edge>, limits: &Limits) -> Fallible<Network> {
        let edges = edges.take(MAX_EDGES + 1).collect_vec();
        if vertices > MAX_VERTICES || edges.len() > MAX_EDGES {
            let room = format!("{MAX_VERTICES} vertices and {MAX_EDGES} edges");
            return Err(too_large(&format!("this graph of {}", counted(vertices, "vertex")), &room));
        }
        // The margin has room for a loop, or a number beside the vertex.
        let (points, margin) = (place(vertices, &edges, limits)?, 2.2 * RADIUS);
        let (width, height) = extent(&points);
        let centres = points.iter().map(|(x, y)| (margin + EDGE * x, margin + EDGE * y)).collect();
        Ok(Network { scene: Scene::new((2.0 * margin + EDGE * width, 2.0 * margin + EDGE * height)), centres, edges })
    }

    fn join(&mut self, (from, to): Edge, is_directed: bool) {
        let (start, end, paint) = (self.centres[from], self.centres[to], Paint::line(MUTED, 1.3));
        if from == to {
            return self.scene.circle((start.0 - 0.8 * RADIUS, start.1 - 0.8 * RADIUS), 0.7 * RADIUS, paint);
        }
        self.scene.line(start, end, paint);
        if is_directed {
            let ((across, down), length) = (between(end, start), distance(start, end));
            let before_end = |by: f64| (end.0 + across * by / length, end.1 + down * by / length);
            self.scene.arrowhead(before_end(RADIUS + ARROWHEAD), before_end(RADIUS), MUTED);
        }
    }

    /// Writes a number beside a vertex, on the side that is furthest from its edges.
    fn number(&mut self, vertex: usize, number: usize) {
        let centre = self.centres[vertex];
        let ends = self.edges.iter().filter(|&&(u, v)| u != v && (u == vertex || v == vertex));
        let neighbours = ends.map(|&(u, v)| self.centres[u + v - vertex]).collect_vec();
        let crowding = |(across, down): &Point| {
            let cosine = |&other: &Point| {
                (across * (other.0 - centre.0) + down * (other.1 - centre.1)) / distance(centre, other)
            };
            (100.0 * neighbours.iter().map(cosine).fold(CLEAR_OF_AN_EDGE, f64::max)) as i32
        };
        let sides =
            (0..16).map(|step| (TAU * f64::from(step - 2) / 16.0).sin_cos()).map(|(sine, cosine)| (cosine, sine));
        let (across, down) = sides.min_by_key(crowding).expect("there are sides");
        self.scene.label(
            (centre.0 + 1.6 * RADIUS * across, centre.1 + 1.6 * RADIUS * down),
            Anchor::Middle,
            number,
            NUMBER,
        );
    }

    fn finish(self) -> Scene {
        let longest = self.scene.size.0.max(self.scene.size.1);
        if longest > LONGEST { self.scene.scaled(LONGEST / longest) } else { self.scene }
    }
}

/// The largest size at which `text` fits a vertex.
fn fitting(text: &str) -> Font {
    Font::WORDS.sized(Font::WORDS.size.min(1.7 * RADIUS * Font::WORDS.size / Font::WORDS.width_of(text)))
}

pub fn graph(graph: &Graph, limits: &Limits) -> Fallible<Scene> {
    let frame = graph.frame();
    let whole = match frame.len() <= MAX_KEPT_VERTICES {
        true => Graph::within(frame.clone(), Bits::full(frame.len()), Vec::new()),
        false => graph.clone(),
    };
    let names = whole.vertices().take(MAX_VERTICES).collect_vec();
    let numbered = |(u, v): (i64, i64)| Some((names.binary_search(&u).ok()?, names.binary_search(&v).ok()?));
    let mut network = Network::new(whole.len(), whole.edges().map_while(numbered), limits)?;
    graph.edges().filter_map(numbered).for_each(|edge| network.join(edge, graph.is_directed()));
    for (&name, &centre) in names.iter().zip(&network.centres) {
        if graph.find(name).is_some() {
            network.scene.circle(centre, RADIUS, Paint::solid(PAPER).outlined(INK, 1.4));
            network.scene.label(centre, Anchor::Middle, name, fitting(&name.to_string()));
        } else {
            network.scene.circle(centre, RADIUS / 5.0, Paint::solid(LINE));
        }
    }
    Ok(network.finish())
}

/// A vertex has a dot for its one pebble, or else its pebbles and its capacity, as in `2/3`.
pub fn pebbles(Pebbles { table, counts }: &Pebbles, limits: &Limits) -> Fallible<Scene> {
    let edges = || table.successors.pairs().map(|(from, to)| (from as usize, to as usize));
    let mut network = Network::new(table.len(), edges(), limits)?;
    edges().for_each(|edge| network.join(edge, true));
    for (vertex, (&count, &capacity)) in counts.iter().zip(&table.capacity).enumerate() {
        let centre = network.centres[vertex];
        network.scene.circle(centre, RADIUS, Paint::solid(PAPER).outlined(INK, 1.4));
        if capacity != 1 {
            let text = format!("{count}/{capacity}");
            network.scene.label(centre, Anchor::Middle, &text, fitting(&text));
        } else if count == 1 {
            network.scene.circle(centre, 0.65 * RADIUS, Paint::solid(INK));
        }
        network.number(vertex, vertex);
    }
    Ok(network.finish())
}

/// Where each light has a button and they reach each other both ways, the puzzle is drawn on its graph. Otherwise the
/// buttons are squares of their own.
pub fn lights(wiring: &Wiring, values: &Digits, presses: Option<&Digits>, limits: &Limits) -> Fallible<Scene> {
    let wires =
        || (0..wiring.buttons()).flat_map(|button| wiring.reach(button).into_iter().map(move |light| (button, light)));
    let is_graph = wiring.buttons() == wiring.lights
        && wires().take(2 * MAX_EDGES).all(|(button, light)| wiring.reach(light).binary_search(&button).is_ok());
    let first_button = if is_graph { 0 } else { wiring.lights };
    let edges = || {
        let drawn = wires().filter(move |(button, light)| !is_graph || button < light);
        drawn.map(move |(button, light)| (first_button + button, light))
    };
    let mut network = Network::new(first_button + wiring.buttons(), edges(), limits)?;
    edges().for_each(|edge| network.join(edge, false));
    for light in 0..wiring.lights {
        let (centre, lamp) = (network.centres[light], Lamp::without_button(values, light));
        let lamp = if is_graph { Lamp::of(wiring, values, presses, light) } else { lamp };
        network.scene.circle(centre, RADIUS, lamp.paint(3.0 * RADIUS));
        lamp.mark(&mut network.scene, centre, 2.0 * RADIUS);
        network.number(light, light);
    }
    if is_graph {
        return Ok(network.finish());
    }
    for button in 0..wiring.buttons() {
        let centre = network.centres[first_button + button];
        network.scene.square(centre, 1.6 * RADIUS, 1.0, Paint::solid(PAPER).outlined(LINE, 1.4));
        Lamp::without_light(wiring, presses, button).mark(&mut network.scene, centre, 2.0 * RADIUS);
        network.number(first_button + button, button);
    }
    Ok(network.finish())
}
