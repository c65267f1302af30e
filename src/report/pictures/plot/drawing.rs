//! Draws a plot as a scene: its points or cells, its axes and its legend.

use itertools::Itertools;

use super::{Mark, Plot, points};
use crate::report::pictures::palette::{self, FAINT, INK, MUTED, PAPER};
use crate::report::pictures::scene::{Anchor, Font, Paint, Point, Scene, Shape};

const SCATTER: Point = (640.0, 360.0);
const HEAT_MAP: f64 = 640.0;
const LARGEST_CELL: f64 = 32.0;
/// Beyond this many marks, a plot holds pixels, and not a shape for each.
const MAX_SHAPES: usize = 6500;
/// A heat map of up to this many values lists them all, and one of more has a scale.
const MAX_LISTED_VALUES: usize = 9;
const TICK: f64 = 5.0;
const NUMBERS: Font = Font { size: 12.0, colour: INK, is_monospaced: false };

impl Plot<'_> {
    pub fn scene(&self) -> Scene {
        let (data, left) = self.with_axes(if self.is_heat_map() { self.cells() } else { self.dots() });
        // The legend names several series already.
        let title = if self.series().len() == 1 || self.table.is_cut { self.title() } else { String::new() };
        let title = Scene::text(&title, Anchor::Start, Font::CODE.sized(14.0));
        let mut heading = Scene::new((left + title.size.0, title.size.1));
        heading.place((left, 0.0), title);
        Scene::column([heading, Scene::row([data, self.key()], 18.0, Anchor::Start)], 12.0, Anchor::Start)
    }

    fn dots(&self) -> Scene {
        let height = SCATTER.1.min(60.0 * self.up.len() as f64);
        let (size, mut scene) = ((SCATTER.0, height), Scene::new((SCATTER.0, height)));
        for tick in self.up.ticks(self.ticks_up(height)) {
            let y = height * (1.0 - self.up.share(tick));
            scene.line((0.0, y), (size.0, y), Paint::line(FAINT, 0.7));
        }
        let radius = (0.45 * size.0 / self.across.len() as f64).clamp(1.4, 4.0);
        if !self.is_dense() {
            for (x, y, mark) in points(self.table).sorted_by_key(|point| point.2) {
                self.dot(&mut scene, (size.0 * self.across.share(x), height * (1.0 - self.up.share(y))), radius, mark);
            }
            return scene;
        }
        let (columns, rows) = (size.0 as usize / 2, height as usize / 2);
        let mut marks = vec![None; columns * rows];
        let pixel = |share: f64, pixels: usize| ((share * pixels as f64) as usize).min(pixels - 1);
        for (x, y, mark) in points(self.table) {
            let at = pixel(1.0 - self.up.share(y), rows) * columns + pixel(self.across.share(x), columns);
            marks[at] = Some(mark).max(marks[at]);
        }
        let colours = marks.into_iter().map(|mark| mark.map(|mark| self.colour(mark))).collect();
        scene.shapes.push(Shape::Pixels { corner: (0.0, 0.0), size, columns, colours });
        scene
    }

    fn is_dense(&self) -> bool {
        self.table.rows().len() * self.series().len() > MAX_SHAPES
    }

    /// Each kind of point has a shape of its own. Further series are hollow, so that they hide no point of the first.
    fn dot(&self, scene: &mut Scene, centre: Point, radius: f64, mark: Mark) {
        let (solid, hollow) = (Paint::solid(self.colour(mark)), Paint::line(self.colour(mark), 0.35 * radius));
        match mark {
            Mark::Lost => scene.polygon(centre, 1.3 * radius, 4, solid),
            Mark::Series(1) => scene.polygon(centre, 1.6 * radius, 4, hollow),
            Mark::Series(2) => scene.square(centre, 2.4 * radius, 0.2, hollow),
            Mark::Series(3) => scene.polygon(centre, 1.7 * radius, 3, hollow),
            Mark::Series(4) => scene.polygon(centre, 1.6 * radius, 5, hollow),
            Mark::Series(5) => scene.circle(centre, 1.7 * radius, hollow),
            Mark::NoValue => scene.circle(centre, radius, hollow),
            _ => scene.circle(centre, radius * if self.series().len() > 1 { 0.8 } else { 1.0 }, solid),
        }
    }

    fn cells(&self) -> Scene {
        let (columns, rows) = (self.across.bins(HEAT_MAP as usize), self.up.bins(HEAT_MAP as usize));
        // Whole pixels keep the cells equal. They are square unless the map would then be a thin strip.
        let side = |count: usize| ((2.0 * HEAT_MAP / count as f64).floor() / 2.0).min(LARGEST_CELL);
        let (wide, square) = ((side(columns), side(rows)), side(columns.max(rows)));
        let cell = if columns.max(rows) <= 3 * columns.min(rows) { (square, square) } else { wide };
        let size = (cell.0 * columns as f64, cell.1 * rows as f64);
        let (marks, mut scene) = (self.merged(columns, rows).concat(), Scene::new(size));
        if marks.len() > MAX_SHAPES {
            let colours = marks.iter().map(|mark| mark.map(|mark| self.colour(mark))).collect();
            scene.shapes.push(Shape::Pixels { corner: (0.0, 0.0), size, columns, colours });
            return scene;
        }
        let font = NUMBERS.sized(11.0);
        let has_room = cell.1 >= 16.0 && font.width_of(&"0".repeat(self.values.digits())) + 4.0 <= cell.0;
        for (index, mark) in marks.into_iter().enumerate().filter_map(|(index, mark)| Some((index, mark?))) {
            let corner = (cell.0 * (index % columns) as f64, cell.1 * (index / columns) as f64);
            let (centre, colour) = ((corner.0 + cell.0 / 2.0, corner.1 + cell.1 / 2.0), self.colour(mark));
            scene.rectangle(corner, cell, 0.0, Paint::solid(colour));
            match mark {
                Mark::NoValue => cross(&mut scene, centre, cell.0.min(cell.1)),
                _ if has_room && !self.is_of_bools() => {
                    let value = if let Mark::Value(value) = mark { value } else { 0 };
                    scene.label(centre, Anchor::Middle, value, font.coloured(palette::text_on(colour)));
                }
                _ => {}
            }
        }
        scene
    }

    fn ticks_up(&self, height: f64) -> u64 {
        (height / 30.0).clamp(2.0, 11.0) as u64
    }

    /// Returns the scene, and how far from its left the data start.
    fn with_axes(&self, data: Scene) -> (Scene, f64) {
        // The outermost dots need room inside the frame.
        let inset = if self.is_heat_map() { 0.0 } else { 6.0 };
        let (inner, data) = (data.size, data.padded(inset));
        let (width, height) = data.size;
        let name_up = if self.is_heat_map() { self.table.headings[1].as_str() } else { "" };
        let number_width = |digits: usize| NUMBERS.width_of(&"0".repeat(digits));
        let room_for_name = if name_up.is_empty() { 0.0 } else { 24.0 };
        let overhang = number_width(self.across.digits()) / 2.0;
        let left = (room_for_name + number_width(self.up.digits()) + 2.0 * TICK).max(overhang);
        let (mut scene, thin) = (Scene::new((left + width + overhang, height + 46.0)), Paint::line(MUTED, 1.0));
        scene.place((left, 0.0), data);
        scene.rectangle((left, 0.0), (width, height), 0.0, thin);
        for tick in self.across.ticks((width / (2.0 * overhang + 18.0)).clamp(2.0, 11.0) as u64) {
            let x = left + inset + inner.0 * self.across.share(tick);
            scene.line((x, height), (x, height + TICK), thin);
            scene.label((x, height + 15.0), Anchor::Middle, tick, NUMBERS);
        }
        for tick in self.up.ticks(self.ticks_up(inner.1)) {
            let y = inset + inner.1 * (1.0 - self.up.share(tick));
            scene.line((left - TICK, y), (left, y), thin);
            scene.label((left - 1.6 * TICK, y), Anchor::End, tick, NUMBERS);
        }
        scene.label((left + width / 2.0, height + 37.0), Anchor::Middle, &self.table.headings[0], Font::CODE);
        if !name_up.is_empty() {
            let (at, text) = ((8.0, height / 2.0), name_up.to_owned());
            let is_vertical = text.chars().count() > 2;
            scene.shapes.push(Shape::Text { at, anchor: Anchor::Middle, text, font: Font::CODE, is_vertical });
        }
        (scene, left)
    }

    fn key(&self) -> Scene {
        let mut entries = self.legend();
        let values =
            points(self.table).filter_map(|point| if let Mark::Value(value) = point.2 { Some(value) } else { None });
        let values = values.unique().take(MAX_LISTED_VALUES + 1).sorted().collect_vec();
        let has_scale = values.len() > MAX_LISTED_VALUES;
        if !has_scale && !self.is_of_bools() {
            entries.extend(values.iter().map(|&value| (Mark::Value(value), value.to_string())));
        }
        // One kind of point needs no key.
        if matches!(entries[..], [(Mark::Series(_), _)]) {
            return Scene::default();
        }
        let entry = |(mark, meaning): (Mark, String)| {
            Scene::key(&meaning, NUMBERS, |scene, centre| {
                if !self.is_heat_map() && !self.is_dense() {
                    return self.dot(scene, centre, 4.0, mark);
                }
                scene.square(centre, 15.0, 0.0, Paint::solid(self.colour(mark)).outlined(MUTED, 0.6));
                if mark == Mark::NoValue && self.is_heat_map() {
                    cross(scene, centre, 15.0);
                }
            })
        };
        Scene::column(entries.into_iter().map(entry).chain(has_scale.then(|| self.scale())), 4.0, Anchor::Start)
    }

    /// A bar of the shades of a heat map, with the highest value at the top.
    fn scale(&self) -> Scene {
        const SHADES: usize = 128;
        let (corner, size, thin) = ((3.5, 14.0), (15.0, 180.0), Paint::line(MUTED, 0.6));
        let numbers = corner.0 + size.0 + 1.6 * TICK;
        let mut scene = Scene::new((numbers + NUMBERS.width_of(&"0".repeat(self.values.digits())), size.1 + 22.0));
        let colours = (0..SHADES).rev().map(|shade| Some(palette::ramp(shade as f64 / (SHADES - 1) as f64))).collect();
        scene.shapes.push(Shape::Pixels { corner, size, columns: 1, colours });
        scene.rectangle(corner, size, 0.0, thin);
        let is_inner = |tick: &i64| (0.1..0.9).contains(&self.values.depth(*tick));
        for tick in self.values.ticks(6).into_iter().filter(is_inner).chain([self.values.low, self.values.high]) {
            let y = corner.1 + size.1 * (1.0 - self.values.depth(tick));
            scene.line((corner.0 + size.0, y), (corner.0 + size.0 + TICK, y), thin);
            scene.label((numbers, y), Anchor::Start, tick, NUMBERS);
        }
        scene
    }
}

/// Marks a cell that has no value, so that its colour is not all that tells it.
fn cross(scene: &mut Scene, (x, y): Point, side: f64) {
    for arm in [-0.25 * side, 0.25 * side] {
        scene.line((x - arm, y - arm.abs()), (x + arm, y + arm.abs()), Paint::line(PAPER, 0.1 * side));
    }
}
