//! Draws boards, and puzzles on a grid of squares or hexagons.

use itertools::iproduct;

use super::figures::{Lamp, too_large};
use super::palette::{self, BLANK, CHOCOLATE, CHOCOLATE_TOP, Colour, FAINT, INK};
use super::scene::{Anchor, Font, Paint, Point, Scene, Shape};
use crate::base::{Fallible, Limits};
use crate::math::board::{Board, Cell};
use crate::math::lights::{Digits, Layout, Wiring};

/// The side of a cell, unless the grid would then be longer than `LONGEST`.
const CELL: f64 = 28.0;
const LONGEST: f64 = 900.0;
/// A PNG has two pixels to the unit, so a cell of this size still has one.
const SMALLEST_CELL: f64 = 0.5;
const MAX_SIDE: usize = 4096;
/// Smaller cells are only pixels, with no marks.
const SMALLEST_MARKED_CELL: f64 = 7.0;

struct Lattice {
    rows: usize,
    cols: usize,
    cell: f64,
    /// Each row of hexagons lies half a cell to the right of the one above.
    is_hexagonal: bool,
}

impl Lattice {
    fn new(rows: usize, cols: usize, is_hexagonal: bool) -> Fallible<Lattice> {
        if rows.max(cols) > MAX_SIDE {
            return Err(too_large(&format!("a grid of {rows} by {cols}"), &format!("{MAX_SIDE} cells each way")));
        }
        // Whole pixels keep the cells of a large grid equal.
        let cell = (2.0 * LONGEST / rows.max(cols).max(1) as f64).floor() / 2.0;
        Ok(Lattice { rows, cols, cell: cell.clamp(SMALLEST_CELL, CELL), is_hexagonal })
    }

    fn has_room_for_marks(&self) -> bool {
        self.cell >= SMALLEST_MARKED_CELL
    }

    /// The distance from the centre of a hexagon to a corner.
    fn radius(&self) -> f64 {
        self.cell / 3f64.sqrt()
    }

    fn centre(&self, (row, col): Cell) -> Point {
        let (row, across) = (row as f64, self.cell * (col as f64 + 0.5));
        match self.is_hexagonal {
            true => (across + self.cell * row / 2.0, self.radius() * (1.0 + 1.5 * row)),
            false => (across, self.cell * (row + 0.5)),
        }
    }

    fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        iproduct!(0..self.rows as i64, 0..self.cols as i64)
    }

    fn pixels(&self, colour: impl Fn(Cell) -> Option<Colour>, limits: &Limits) -> Fallible<Scene> {
        // Two pixels to a hexagon let each row move by half a cell.
        let (each, shift) = if self.is_hexagonal { (2, 1) } else { (1, 0) };
        let columns = each * self.cols + shift * (self.rows - 1);
        limits.reserve(columns as u64 * self.rows as u64, 16)?;
        let pixels = iproduct!(0..self.rows as i64, 0..columns as i64);
        let colours = pixels.map(|(row, x)| colour((row, (x - shift as i64 * row).div_euclid(each as i64))));
        let row_height = if self.is_hexagonal { 1.5 * self.radius() } else { self.cell };
        let size = (self.cell * columns as f64 / each as f64, row_height * self.rows as f64);
        Ok(Scene {
            size,
            shapes: vec![Shape::Pixels { corner: (0.0, 0.0), size, columns, colours: limits.collect(colours)? }],
        })
    }
}

/// Draws the cells of a board as squares of chocolate, on the faint outline of its rectangle.
pub fn board(board: &Board, limits: &Limits) -> Fallible<Scene> {
    let lattice = Lattice::new(board.size().0, board.size().1, false)?;
    if lattice.rows * lattice.cols == 0 {
        return Ok(Scene::text("empty", Anchor::Middle, Font::WORDS.coloured(palette::MUTED)));
    }
    if !lattice.has_room_for_marks() {
        return lattice.pixels(|cell| Some(if board.contains(cell) { CHOCOLATE } else { BLANK }), limits);
    }
    let side = lattice.cell;
    let mut scene = Scene::new((side * lattice.cols as f64, side * lattice.rows as f64));
    for cell in lattice.cells() {
        if board.contains(cell) {
            scene.square(lattice.centre(cell), 0.96 * side, 0.06 * side, Paint::solid(CHOCOLATE));
            scene.square(lattice.centre(cell), 0.68 * side, 0.08 * side, Paint::solid(CHOCOLATE_TOP));
        } else {
            scene.square(
                lattice.centre(cell),
                0.88 * side,
                0.06 * side,
                Paint::solid(BLANK).outlined(FAINT, side / 28.0),
            );
        }
    }
    Ok(scene)
}

/// Draws lights in the states `values`. Where the cells are too small to mark, the presses stand beside them.
pub fn lights(
    wiring: &Wiring,
    layout: &Layout,
    values: &Digits,
    presses: Option<&Digits>,
    limits: &Limits,
) -> Fallible<Scene> {
    let lattice = Lattice::new(layout.rows, layout.cols, layout.is_hexagonal())?;
    let lamp = |light: usize| Lamp::of(wiring, values, presses, light);
    if !lattice.has_room_for_marks() {
        let lit = lattice.pixels(|cell| layout.light_at(cell).map(|light| lamp(light).colour()), limits)?;
        let pressed = |light: usize| if lamp(light).presses > 0 { INK } else { BLANK };
        let pressed = presses.map(|_| lattice.pixels(|cell| layout.light_at(cell).map(pressed), limits)).transpose()?;
        return Ok(Scene::row([lit].into_iter().chain(pressed), CELL, Anchor::Start));
    }
    let centres = (0..layout.len()).map(|light| lattice.centre(layout.cell(light)));
    // The gaps at the corners of a hexagon would leave an empty margin.
    let left = centres.clone().map(|(x, _)| x - lattice.cell / 2.0).fold(f64::MAX, f64::min);
    let (left, mut scene) = (if lattice.is_hexagonal { left } else { 0.0 }, Scene::default());
    for (light, (x, y)) in centres.enumerate() {
        let (centre, lamp) = ((x - left, y), lamp(light));
        let paint = lamp.paint(lattice.cell);
        match lattice.is_hexagonal {
            true => scene.polygon(centre, 0.92 * lattice.radius(), 6, paint),
            false => scene.square(centre, 0.88 * lattice.cell, 0.14 * lattice.cell, paint),
        }
        lamp.mark(&mut scene, centre, lattice.cell);
        let half_height = if lattice.is_hexagonal { lattice.radius() } else { lattice.cell / 2.0 };
        scene.size = (scene.size.0.max(centre.0 + lattice.cell / 2.0), scene.size.1.max(y + half_height));
    }
    Ok(scene)
}
