//! Draws a plot with characters.

use std::io::{self, Write};

use itertools::Itertools;

use super::{Mark, Plot};
use crate::report::Style;
use crate::report::layout::{pad_left, width};

const SHADES: [&str; 5] = [".", ":", "-", "+", "*"];
/// The character and the colour code of each series.
const SERIES: [(&str, &str); 6] = [("*", "36"), ("o", "33"), ("+", "32"), ("x", "39"), ("@", "35"), ("%", "34")];

impl Plot<'_> {
    pub fn write_text(&self, style: Style, out: &mut dyn Write) -> io::Result<()> {
        let gutter = self.up.digits();
        let room = style.columns.clamp(40, 160) - gutter - 4;
        let cell = if self.is_heat_map() || self.across.len() <= room as u128 / 2 { 2 } else { 1 };
        let (columns, rows) = (self.across.bins(room / cell), self.up.bins(if self.is_heat_map() { 40 } else { 20 }));
        let symbol = |mark: Mark| {
            let text = match mark {
                Mark::Lost => "#",
                Mark::NoValue => "?",
                Mark::Value(value) => SHADES[self.values.bin(value.max(self.values.low), SHADES.len())],
                Mark::Series(series) => SERIES[series].0,
            };
            let [red, green, blue] = self.colour(mark);
            match self.is_heat_map() {
                true if style.colour => style.paint(&format!("48;2;{red};{green};{blue}"), "  "),
                true => text.repeat(2),
                false => {
                    let code = if let Mark::Series(series) = mark { SERIES[series].1 } else { "1;31" };
                    style.paint(code, text) + &" ".repeat(cell - 1)
                }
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
}
