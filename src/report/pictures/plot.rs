//! Draws a scatter plot of one variable, or a heat map of two. Points that share a pixel or a character are merged,
//! and a lost position takes priority, so that lost positions always show.

use std::io::{self, Write};

use itertools::Itertools;

use super::scene::{Anchor, Colour, INK, LETTER, LOST, Rectangle, Scene};
use crate::base::clip;
use crate::engine::results::{TableCell, ValueTable};
use crate::language::value::Value;
use crate::report::Style;
use crate::report::layout::{pad_left, width};

const DOT: Colour = [44, 96, 168];
const NO_VALUE: Colour = [240, 190, 60];
const SHADES: [&str; 5] = [".", ":", "-", "+", "*"];

/// What a point shows. Where points are merged, the greatest mark is the one that is drawn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mark {
    Value(i64),
    /// A draw, an infinite value or a sudden win.
    NoValue,
    Lost,
}

#[derive(Clone, Copy)]
struct Axis {
    low: i64,
    high: i64,
    /// The greatest common divisor of the distances between the coordinates.
    step: u64,
}

impl Axis {
    fn of(values: impl Iterator<Item = i64> + Clone) -> Axis {
        let (low, high) = values.clone().minmax().into_option().unwrap_or((0, 0));
        Axis {
            low,
            high,
            step: values.fold(0, |step, value| crate::math::numbers::gcd(value.abs_diff(low), step)).max(1),
        }
    }

    fn len(self) -> u128 {
        u128::from(self.high.abs_diff(self.low) / self.step) + 1
    }

    fn bins(self, most: usize) -> usize {
        self.len().min(most as u128) as usize
    }

    fn bin(self, value: i64, bins: usize) -> usize {
        (u128::from(value.abs_diff(self.low) / self.step) * bins as u128 / self.len()) as usize
    }

    /// Returns up to `most` round values along the axis.
    fn ticks(self, most: u64) -> Vec<i64> {
        let mut gaps = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10i128.pow(power)));
        let gap = gaps
            .find(|&gap| i128::from(self.high.abs_diff(self.low)) / gap < most.into())
            .unwrap_or(i128::from(i64::MAX));
        let ticks =
            (i128::from(self.low).div_euclid(gap)..=i128::from(self.high).div_euclid(gap)).map(|index| index * gap);
        ticks.filter_map(|tick| i64::try_from(tick).ok()).filter(|&tick| tick >= self.low).collect()
    }
}

pub struct Plot<'a> {
    table: &'a ValueTable,
    across: Axis,
    /// The vertical axis, which is the value in a scatter plot and the second variable in a heat map.
    up: Axis,
    values: Axis,
}

/// Returns the coordinates and mark of each row. They are not stored, since a copy of a large table might not fit.
fn points(table: &ValueTable) -> impl Iterator<Item = (i64, i64, Mark)> + Clone {
    let number = |cell: &TableCell| if let TableCell::Value(value) = cell { value.scalar() } else { 0 };
    table.rows().map(move |row| {
        let mark = match &row[row.len() - 1] {
            TableCell::Special(_) => Mark::NoValue,
            TableCell::Value(Value::Int(0) | Value::Bool(true)) => Mark::Lost,
            other => Mark::Value(number(other)),
        };
        (number(&row[0]), number(&row[1]), mark)
    })
}

impl<'a> Plot<'a> {
    pub fn new(table: &'a ValueTable) -> Self {
        let values =
            points(table).filter_map(|point| if let Mark::Value(value) = point.2 { Some(value) } else { None });
        Plot {
            table,
            across: Axis::of(points(table).map(|point| point.0)),
            up: Axis::of(points(table).map(|point| point.1)),
            values: Axis::of(values),
        }
    }

    fn is_heat_map(&self) -> bool {
        self.table.variables == 2
    }

    fn is_of_bools(&self) -> bool {
        matches!(self.table.cells.last(), Some(TableCell::Value(Value::Bool(_))))
    }

    fn title(&self) -> String {
        clip(&self.table.headings[self.table.variables], 70) + if self.table.is_cut { " (cut short)" } else { "" }
    }

    /// What each special colour stands for, where it is used.
    fn legend(&self) -> Vec<(Mark, &'static str)> {
        let zero = if self.is_of_bools() {
            "true"
        } else if self.table.convention.is_some() {
            "lost (value 0)"
        } else {
            "0"
        };
        let mut entries = vec![(Mark::Lost, zero), (Mark::NoValue, "no finite value")];
        entries.extend(
            (self.is_of_bools() || !self.is_heat_map())
                .then_some((Mark::Value(0), if self.is_of_bools() { "false" } else { "other values" })),
        );
        entries.retain(|(mark, _)| {
            points(self.table).any(|point| std::mem::discriminant(&point.2) == std::mem::discriminant(mark))
        });
        entries
    }

    /// Merges the points into a grid of this size, with the top row first.
    fn merged(&self, columns: usize, rows: usize) -> Vec<Vec<Option<Mark>>> {
        let mut grid = vec![vec![None; columns]; rows];
        for (x, y, mark) in points(self.table) {
            let bin = &mut grid[rows - 1 - self.up.bin(y, rows)][self.across.bin(x, columns)];
            *bin = Some(mark).max(*bin);
        }
        grid
    }

    fn colour(&self, mark: Mark) -> Colour {
        match mark {
            Mark::Lost => LOST,
            Mark::NoValue => NO_VALUE,
            Mark::Value(value) if self.is_heat_map() => blue(self.values.bin(value.max(self.values.low), 256) as i32),
            Mark::Value(_) => DOT,
        }
    }

    pub fn write_text(&self, style: Style, out: &mut dyn Write) -> io::Result<()> {
        let gutter = [self.up.low, self.up.high].map(|end| end.to_string().len()).into_iter().max().unwrap_or(0);
        let room = style.columns.clamp(40, 160) - gutter - 4;
        let cell = if self.is_heat_map() || self.across.len() <= room as u128 / 2 { 2 } else { 1 };
        let (columns, rows) = (self.across.bins(room / cell), self.up.bins(if self.is_heat_map() { 40 } else { 20 }));
        let symbol = |mark: Mark| {
            let text = match mark {
                Mark::Lost => "#",
                Mark::NoValue => "?",
                Mark::Value(value) if self.is_heat_map() => {
                    SHADES[self.values.bin(value.max(self.values.low), SHADES.len())]
                }
                Mark::Value(_) => "*",
            };
            let [red, green, blue] = self.colour(mark);
            match self.is_heat_map() {
                true if style.colour => style.paint(&format!("48;2;{red};{green};{blue}"), "  "),
                true => text.repeat(2),
                false => style.paint(if mark == Mark::Lost { "1;31" } else { "36" }, text) + &" ".repeat(cell - 1),
            }
        };
        let axes = if self.is_heat_map() {
            format!("{} across and {} up", self.table.headings[0], self.table.headings[1])
        } else {
            format!("{} across", self.table.headings[0])
        };
        writeln!(out, "{}, with {axes}", style.bold(&self.title()))?;
        let ticks = self.up.ticks(rows as u64 / 3 + 2);
        for (index, row) in self.merged(columns, rows).into_iter().enumerate() {
            let tick = ticks
                .iter()
                .find(|&&tick| self.up.bin(tick, rows) == rows - 1 - index)
                .map_or_else(String::new, i64::to_string);
            let line = row.into_iter().map(|mark| mark.map_or_else(|| " ".repeat(cell), symbol)).join("");
            writeln!(out, "{}", format!("{} {} {line}", pad_left(&tick, gutter), style.bar()).trim_end())?;
        }
        writeln!(out, "{}  {}", " ".repeat(gutter), style.rule(cell * columns + 1))?;
        let mut ruler = String::new();
        for tick in self.across.ticks(8) {
            let column = gutter + 3 + cell * self.across.bin(tick, columns);
            ruler += &column
                .checked_sub(width(&ruler) + 1)
                .map_or_else(String::new, |gap| format!("{} {tick}", " ".repeat(gap)));
        }
        let mut legend =
            self.legend().into_iter().map(|(mark, name)| format!("{} {name}", symbol(mark).trim_end())).collect_vec();
        if self.is_heat_map() && !self.is_of_bools() {
            let [low, high] =
                [self.values.low, self.values.high].map(|end| format!("{} {end}", symbol(Mark::Value(end))));
            legend.push(format!("{low} to {high}"));
        }
        writeln!(out, "{ruler}\n{}", legend.join("    "))
    }

    pub fn scene(&self) -> Scene {
        let most = if self.is_heat_map() { (640, 640) } else { (720, 400) };
        let (columns, rows) = (self.across.bins(most.0), self.up.bins(most.1));
        let mut cell = ((most.0 / columns) as i32, (most.1 / rows).min(100) as i32);
        if self.is_heat_map() && columns.max(rows) <= 3 * columns.min(rows) {
            cell = (cell.0.min(cell.1).min(40), cell.0.min(cell.1).min(40));
        }
        let digits = [self.up.low, self.up.high].map(|end| end.to_string().len()).into_iter().max().unwrap_or(0) as i32;
        let (left, top, wide, tall) = (30 + LETTER * digits, 60, cell.0 * columns as i32, cell.1 * rows as i32);
        let mut scene = Scene {
            size: ((left + wide + 200).max(left + LETTER * self.title().len() as i32), (top + tall + 60).max(340)),
            ..Scene::default()
        };
        let size = if self.is_heat_map() {
            cell
        } else {
            let side = cell.0.clamp(2, 7);
            (side, side)
        };
        for (row, marks) in (0..).zip(self.merged(columns, rows)) {
            for (column, mark) in (0..).zip(marks).filter_map(|(column, mark)| Some((column, mark?))) {
                let corner =
                    (left + column * cell.0 + (cell.0 - size.0) / 2, top + row * cell.1 + (cell.1 - size.1) / 2);
                scene.marks.push(Rectangle { corner, size, colour: self.colour(mark) });
            }
        }
        scene.fill((left - 5, top), (1, tall + 5), INK);
        scene.fill((left - 5, top + tall + 4), (wide + 5, 1), INK);
        let longest =
            [self.across.low, self.across.high].map(|end| end.to_string().len()).into_iter().max().unwrap_or(0) as i32;
        for tick in self.across.ticks((wide / (LETTER * (longest + 3))).clamp(1, 9) as u64) {
            let x = left + self.across.bin(tick, columns) as i32 * cell.0 + cell.0 / 2;
            scene.fill((x, top + tall + 4), (1, 5), INK);
            scene.label((x, top + tall + 20), Anchor::Middle, tick.to_string());
        }
        for tick in self.up.ticks((tall / 30).clamp(2, 9) as u64) {
            let y = top + tall - self.up.bin(tick, rows) as i32 * cell.1 - (cell.1 + 1) / 2;
            scene.fill((left - 9, y), (5, 1), INK);
            scene.label((left - 14, y), Anchor::End, tick.to_string());
        }
        scene.label((left, 20), Anchor::Start, self.title());
        scene.label((left + wide / 2, top + tall + 42), Anchor::Middle, &self.table.headings[0]);
        scene.label((10, top - 14), Anchor::Start, if self.is_heat_map() { &self.table.headings[1] } else { "value" });
        self.draw_legend(&mut scene, left + wide + 24, top);
        scene
    }

    fn draw_legend(&self, scene: &mut Scene, x: i32, mut y: i32) {
        for (mark, name) in self.legend() {
            scene.fill((x, y), (14, 14), self.colour(mark));
            scene.label((x + 22, y + 7), Anchor::Start, name);
            y += 24;
        }
        if self.is_heat_map() && !self.is_of_bools() {
            (0..32).for_each(|shade| scene.fill((x, y + 10 + 5 * shade), (14, 5), blue(255 - shade * 255 / 31)));
            scene.label((x + 22, y + 14), Anchor::Start, self.values.high.to_string());
            scene.label((x + 22, y + 166), Anchor::Start, self.values.low.to_string());
        }
    }
}

/// Returns a shade of blue, from pale at depth 0 to dark at 255.
fn blue(depth: i32) -> Colour {
    [(232, 24), (240, 70), (248, 140)].map(|(pale, dark)| (pale + (dark - pale) * depth / 255) as u8)
}
