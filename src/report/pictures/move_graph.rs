//! Draws the move graph: a box for each position, and an arrow for each move.

use itertools::Itertools;

use super::dag::{caption, value_of};
use super::figures;
use super::layers::{ARROWHEAD, Arrow, Route, lay_out};
use super::palette::{BLUE, Colour, INK, LINE, LOST_BOX, MUTED, PAPER};
use super::scene::{Anchor, Font, Paint, Scene, Shape};
use crate::base::{Fallible, Limits};
use crate::engine::results::{Dag, DagNode, Outcome};

const PADDING: f64 = 8.0;
/// Figures are drawn at this scale, or smaller if the first would be longer than `LONGEST_FIGURE`.
const SCALE: f64 = 0.6;
const LONGEST_FIGURE: f64 = 190.0;
const WEIGHT_OF_A_WIN: f64 = 4.0;
const SMALL_PRINT: Font = Font { size: 12.0, colour: INK, is_monospaced: false };

fn box_paint(outcome: Outcome) -> Paint {
    match outcome {
        Outcome::Loss => Paint::solid(LOST_BOX).outlined(INK, 2.0),
        _ => Paint::solid(PAPER).outlined(MUTED, 1.0),
    }
}

/// The colour and the width of a move's arrow.
fn stroke(wins: bool) -> (Colour, f64) {
    if wins { (BLUE, 2.4) } else { (LINE, 1.0) }
}

pub fn scene(dag: &Dag, limits: &Limits) -> Fallible<Scene> {
    let (width, height) = figures::position(&dag.nodes[0].position, &dag.shown, 1.0, limits)?.size;
    let scale = SCALE.min(LONGEST_FIGURE / width.max(height));
    let boxes: Vec<Scene> = dag.nodes.iter().map(|node| boxed(node, dag, scale, limits)).try_collect()?;
    let moves = dag.nodes.iter().enumerate().flat_map(|(from, node)| node.edges.iter().map(move |edge| (from, edge)));
    let weight = |wins: bool| if wins { WEIGHT_OF_A_WIN } else { 1.0 };
    let arrows = moves.clone().map(|(from, edge)| Arrow { from, to: edge.to, weight: weight(edge.wins) }).collect_vec();
    let layered = lay_out(&boxes.iter().map(|scene| scene.size).collect_vec(), &arrows, limits)?;
    let mut scene = Scene::new(layered.size);
    // Winning moves are drawn last, so that nothing covers them.
    for ((_, edge), route) in moves.zip(layered.routes).sorted_by_key(|((_, edge), _)| edge.wins) {
        let (Route { start, steps, base, tip }, (colour, width)) = (route, stroke(edge.wins));
        let (paint, tooltip) = (Paint::line(colour, width), Some(edge.label.clone()));
        scene.shapes.push(Shape::Path { start, steps, paint, tooltip });
        scene.arrowhead(base, tip, colour);
    }
    for (drawn, (x, y)) in boxes.into_iter().zip(layered.centres) {
        scene.place((x - drawn.size.0 / 2.0, y - drawn.size.1 / 2.0), drawn);
    }
    let caption = Scene::text(&caption(dag), Anchor::Middle, SMALL_PRINT.coloured(MUTED));
    Ok(Scene::column([scene, Scene::column([key(), caption], 6.0, Anchor::Middle)], 22.0, Anchor::Middle))
}

fn boxed(node: &DagNode, dag: &Dag, scale: f64, limits: &Limits) -> Fallible<Scene> {
    let figure = figures::position(&node.position, &dag.shown, scale, limits)?;
    let value = Scene::text(&value_of(node), Anchor::Middle, SMALL_PRINT.sized(11.0));
    let content = Scene::column([figure, value], 3.0, Anchor::Middle).padded(PADDING);
    let mut scene = Scene::new(content.size);
    scene.rectangle((0.0, 0.0), content.size, 6.0, box_paint(node.outcome));
    scene.place((0.0, 0.0), content);
    Ok(scene)
}

fn key() -> Scene {
    let arrow = |meaning: &str, (colour, width): (Colour, f64)| {
        Scene::key(meaning, SMALL_PRINT, |scene, (x, y)| {
            scene.line((0.0, y), (2.0 * x - ARROWHEAD, y), Paint::line(colour, width));
            scene.arrowhead((2.0 * x - ARROWHEAD, y), (2.0 * x, y), colour);
        })
    };
    let lost = Scene::key("lost for the player to move", SMALL_PRINT, |scene, centre| {
        scene.square(centre, 14.0, 3.0, box_paint(Outcome::Loss));
    });
    Scene::row([lost, arrow("winning move", stroke(true)), arrow("other move", stroke(false))], 16.0, Anchor::Middle)
}
