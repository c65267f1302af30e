//! A scatter plot over one variable, or a heat map over two. Points that share a pixel or a character are merged, and
//! a lost position takes priority, so that lost positions always show.

mod axis;
mod drawing;
mod terminal;

use std::mem::discriminant;

use axis::Axis;
use itertools::Itertools;

use super::palette::{self, Colour, INK, SERIES, VERMILION};
use crate::base::clip;
use crate::engine::results::{TableCell, ValueTable};
use crate::language::value::Value;

/// What a point shows. Where points are merged, the greatest mark is the one that is drawn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mark {
    /// A cell of a heat map.
    Value(i64),
    /// A point of a scatter plot, with the number of its column among the values.
    Series(usize),
    /// A draw, an infinite value or a sudden win.
    NoValue,
    Lost,
}

pub struct Plot<'a> {
    table: &'a ValueTable,
    across: Axis,
    /// The vertical axis, which is the value in a scatter plot and the second variable in a heat map.
    up: Axis,
    values: Axis,
}

/// Returns the coordinates and the mark of each value. They are not stored, since a copy of a large table might not fit.
fn points(table: &ValueTable) -> impl Iterator<Item = (i64, i64, Mark)> + Clone {
    let number = |cell: &TableCell| if let TableCell::Value(value) = cell { value.scalar() } else { 0 };
    let (is_heat_map, is_alone) = (table.variables == 2, table.headings.len() == table.variables + 1);
    // Among negative values, 0 is not special.
    let marks_zero =
        is_alone && (table.convention.is_some() || table.rows().all(|row| number(&row[table.variables]) >= 0));
    table.rows().flat_map(move |row| {
        row[table.variables..].iter().enumerate().map(move |(series, cell)| {
            let mark = match cell {
                TableCell::Special(_) => Mark::NoValue,
                TableCell::Value(Value::Int(0) | Value::Bool(true)) if marks_zero => Mark::Lost,
                _ if is_heat_map => Mark::Value(number(cell)),
                _ => Mark::Series(series),
            };
            (number(&row[0]), number(if is_heat_map { &row[1] } else { cell }), mark)
        })
    })
}

impl<'a> Plot<'a> {
    pub fn new(table: &'a ValueTable) -> Self {
        let values =
            points(table).filter_map(|point| if let Mark::Value(value) = point.2 { Some(value) } else { None });
        let up = Axis::of(points(table).map(|point| point.1));
        Plot {
            table,
            across: Axis::of(points(table).map(|point| point.0)),
            up: if table.variables == 2 { up } else { up.reaching_zero() },
            values: Axis::of(values),
        }
    }

    fn is_heat_map(&self) -> bool {
        self.table.variables == 2
    }

    fn series(&self) -> &[String] {
        &self.table.headings[self.table.variables..]
    }

    fn is_of_bools(&self) -> bool {
        self.series().len() == 1 && matches!(self.table.cells.last(), Some(TableCell::Value(Value::Bool(_))))
    }

    fn title(&self) -> String {
        clip(&self.series().join(", "), 70) + if self.table.is_cut { " (cut short)" } else { "" }
    }

    /// What each mark stands for that is used, besides the shades of a heat map.
    fn legend(&self) -> Vec<(Mark, String)> {
        let (zero, other) = match self.table.convention {
            _ if self.is_of_bools() => ("true", "false"),
            Some(_) => ("lost (value 0)", "other values"),
            None => ("0", "other values"),
        };
        let mut entries = vec![(Mark::Lost, zero.to_owned()), (Mark::NoValue, "no finite value".to_owned())];
        match self.series() {
            [_] if self.is_heat_map() => entries.extend(self.is_of_bools().then(|| (Mark::Value(0), other.to_owned()))),
            [_] => entries.push((Mark::Series(0), other.to_owned())),
            several => {
                entries.extend(several.iter().enumerate().map(|(index, name)| (Mark::Series(index), clip(name, 40))))
            }
        }
        let used = points(self.table).map(|point| discriminant(&point.2)).dedup().unique().collect_vec();
        entries.retain(|(mark, _)| used.contains(&discriminant(mark)));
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
            // Black stands out from every shade of a heat map, in grey too.
            Mark::Lost if self.is_heat_map() => INK,
            Mark::NoValue if !self.is_heat_map() => palette::MUTED,
            Mark::Lost | Mark::NoValue => VERMILION,
            Mark::Value(value) => palette::ramp(self.values.depth(value)),
            Mark::Series(series) => SERIES[series],
        }
    }
}
