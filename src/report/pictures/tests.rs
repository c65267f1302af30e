//! Checks the geometry that the pictures promise.

use fastrand::Rng;
use itertools::Itertools;

use super::layers::{Arrow, Route, lay_out};
use super::placement::{distance, place};
use super::scene::{PathStep, Point};
use super::{palette, placement};
use crate::base::Limits;

/// Many points along a route.
fn samples(route: &Route) -> Vec<Point> {
    let mut points = vec![route.start];
    for &step in route.steps.iter().chain([&PathStep::Line(route.tip)]) {
        let from = points[points.len() - 1];
        let [a, b, c, d] = match step {
            PathStep::Line(to) => [from, from, to, to],
            PathStep::Curve(first, second, to) => [from, first, second, to],
        };
        let blend = |t: f64, [a, b, c, d]: [f64; 4]| {
            (1.0 - t).powi(3) * a + 3.0 * t * (1.0 - t) * ((1.0 - t) * b + t * c) + t.powi(3) * d
        };
        let at = |t: f64| (blend(t, [a.0, b.0, c.0, d.0]), blend(t, [a.1, b.1, c.1, d.1]));
        points.extend((1..=40).map(|step| at(f64::from(step) / 40.0)));
    }
    points
}

#[test]
fn no_arrow_passes_through_a_box_and_each_joins_its_own_two() {
    let mut random = Rng::with_seed(19);
    for round in 0..60 {
        let count = random.usize(1..14);
        let sizes = (0..count).map(|_| (f64::from(random.u8(40..200)), f64::from(random.u8(35..120)))).collect_vec();
        // Every other graph has cycles and loops, as a loopy game does.
        let pairs = (0..count).cartesian_product(0..count).filter(|(from, to)| from < to || round % 2 == 1);
        let arrows = pairs.filter(|_| random.u8(..4) == 0).map(|(from, to)| Arrow { from, to, weight: 1.0 });
        let arrows = arrows.collect_vec();
        let layered = lay_out(&sizes, &arrows, &Limits::default()).unwrap();
        let depth_in = |index: usize, (x, y): Point| {
            let (centre, size) = (layered.centres[index], sizes[index]);
            (size.0 / 2.0 - (x - centre.0).abs()).min(size.1 / 2.0 - (y - centre.1).abs())
        };
        for (arrow, route) in arrows.iter().zip(&layered.routes) {
            assert!(depth_in(arrow.from, route.start).abs() < 1e-6 && depth_in(arrow.to, route.tip).abs() < 1e-6);
            for point in samples(route) {
                assert!((0..count).all(|index| depth_in(index, point) < 1e-6), "round {round}");
                assert!((-0.01..=layered.size.0 + 0.01).contains(&point.0), "round {round}");
            }
        }
    }
}

#[test]
fn vertices_keep_apart() {
    let mut random = Rng::with_seed(20);
    for round in 0..80 {
        let count = random.usize(..16);
        let edges = (0..count).cartesian_product(0..count).filter(|_| random.u8(..12) == 0).collect_vec();
        let points = place(count, &edges, &Limits::default()).unwrap();
        assert!(points.len() == count && points.iter().all(|&(x, y)| x >= 0.0 && y >= 0.0));
        assert!(points.iter().array_combinations().all(|[&a, &b]| distance(a, b) > 0.5), "round {round}");
    }
    let grid = place(6, &[(0, 1), (1, 2), (3, 4), (4, 5), (0, 3), (1, 4), (2, 5)], &Limits::default()).unwrap();
    assert_eq!(placement::extent(&grid), (2.0, 1.0));
}

#[test]
fn a_heat_map_keeps_its_order_in_grey() {
    let grey = |[red, green, blue]: palette::Colour| 30 * u32::from(red) + 59 * u32::from(green) + 11 * u32::from(blue);
    let shades = (0..=20).map(|step| grey(palette::ramp(f64::from(step) / 20.0))).collect_vec();
    assert!(shades.is_sorted_by(|lighter, darker| lighter > darker));
    assert!(shades[20] > 3 * grey(palette::INK));
}
