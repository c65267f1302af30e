//! Values as they are written in a program.

use std::fmt::{self, Display, Formatter, Write};

use itertools::Itertools;

use super::{Ending, Part, Position, Run, Value};
use crate::base::{Fallible, Limits, with_stack};
use crate::math::graph::Graph;
use crate::math::lights::{Digits, Goal, Layout, Lights, PLUS, flip_id};
use crate::math::pebbles::Pebbles;

/// More copies than this are written `k * P`.
const MAX_WRITTEN_COPIES: u64 = 16;
const BRIEF_WIDTH: usize = 200;
const MAX_DRAWN_PLACES: usize = 1 << 24;

impl Display for Value {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Value::Int(n) => write!(f, "{n}"),
            Value::Bool(b) => write!(f, "{b}"),
            Value::Pair(a, b) => write!(f, "({a}, {b})"),
            Value::Tuple(fields) => write!(f, "({})", fields.iter().format(", ")),
            Value::Str(text) => write_quoted(f, text.as_str()),
            Value::List(list) => write!(f, "[{}]", list.iter().format(", ")),
            Value::Set(set) => write!(f, "{{{}}}", set.iter().format(", ")),
            Value::Position(position) => with_stack(|| position.fmt(f)),
            Value::Board(board) => match board.size() {
                (rows, cols) if rows * cols == 0 => write!(f, "board({rows}, {cols})"),
                // The cells are written one at a time, so that a limit can interrupt the writing of a huge board.
                (rows, cols) => {
                    let place = |cell| if board.contains(cell) { '#' } else { '.' };
                    let row = |row: usize| (0..cols).map(move |col| place((row as i64, col as i64))).format("");
                    write!(f, "board(\"{}\")", (0..rows).map(row).format("/"))
                }
            },
            Value::Graph(graph) => write_graph(f, graph),
            Value::Lights(lights) => write_lights(f, lights),
            Value::Pebbles(pebbles) => write_pebbles(f, pebbles),
            Value::Quotient(quotient) => with_stack(|| quotient.fmt(f)),
        }
    }
}

fn lone_vertices(graph: &Graph) -> impl Iterator<Item = i64> {
    let joined: hashbrown::HashSet<i64> = graph.edges().flat_map(|(u, v)| [u, v]).collect();
    graph.vertices().filter(move |vertex| !joined.contains(vertex))
}

/// Returns the text of each edge, and then of each isolated vertex. `line` joins the ends of an undirected edge.
fn listed(graph: &Graph, line: &str) -> impl Iterator<Item = String> {
    let link = if graph.is_directed() { "->" } else { line };
    graph
        .edges()
        .map(move |(u, v)| format!("{u}{link}{v}"))
        .chain(lone_vertices(graph).map(|vertex| vertex.to_string()))
}

fn write_graph(f: &mut Formatter, graph: &Graph) -> fmt::Result {
    let (name, edges) =
        (if graph.is_directed() { "digraph" } else { "graph" }, graph.edges().map(Value::from).format(", "));
    if lone_vertices(graph).next().is_none() {
        write!(f, "{name}([{edges}])")
    } else if graph.vertices().eq(0..graph.len() as i64) {
        write!(f, "{name}({}, [{edges}])", graph.len())
    } else {
        write!(f, "{name}(\"{name} {{ {} }}\")", listed(graph, "--").format("; "))
    }
}

/// Draws lights, presses or weights on their grid, or in one row. With two states, 0 is `.` and 1 is `#`.
pub fn draw_digits(layout: Option<&Layout>, digits: &Digits) -> String {
    let size = (digits.states() - 1).to_string().len();
    let symbol = |light: Option<usize>| {
        fmt::from_fn(move |f| match light.map(|light| digits.get(light)) {
            None => write!(f, "{:>size$}", "_"),
            Some(0) => write!(f, "{:>size$}", "."),
            Some(_) if digits.states() == 2 => f.write_char('#'),
            Some(digit) => write!(f, "{digit:size$}"),
        })
    };
    let row =
        |layout: &Layout, row: i64| (0..layout.cols as i64).map(|col| symbol(layout.light_at((row, col)))).join(" ");
    match layout {
        Some(layout) => (0..layout.rows as i64).map(|index| row(layout, index)).join("\n"),
        None => (0..digits.len()).map(Some).map(symbol).join(" "),
    }
}

/// The lights of a puzzle on a grid as `lights(text)` reads them, with `row_end` between the rows.
pub fn spelled_rows<'a>(lights: &'a Lights, layout: &'a Layout, row_end: &'a str) -> impl Display {
    fmt::from_fn(move |f| {
        if layout.irregular.is_some() {
            return f.write_str(&flip_id::write(lights, layout));
        }
        let gap = if lights.wiring.states > 10 { " " } else { "" };
        let symbol = |cell| layout.light_at(cell).map_or("_".to_owned(), |light| lights.values.get(light).to_string());
        let row = |row| (0..layout.cols as i64).map(move |col| symbol((row, col))).format(gap);
        (0..layout.rows as i64).map(row).format(row_end).fmt(f)
    })
}

fn write_lights(f: &mut Formatter, lights: &Lights) -> fmt::Result {
    let Lights { wiring, values } = lights;
    match wiring.layout().filter(|layout| layout.len() > 0) {
        Some(layout) => {
            write!(f, "lights(\"{}\"", spelled_rows(lights, layout, "/"))?;
            f.write_str(if layout.wrap { ", wrap = true" } else { "" })?;
            if layout.shape != PLUS && layout.irregular.is_none() {
                write!(f, ", shape = {}", layout.shape.iter().copied().collect::<Value>())?;
            }
        }
        None => {
            let buttons = (0..wiring.buttons()).map(|button| wiring.reach(button).into_iter().collect::<Value>());
            write!(f, "lights([{}], buttons = [{}]", values.iter().format(", "), buttons.format(", "))?;
        }
    }
    if wiring.states != 2 {
        write!(f, ", states = {}", wiring.states)?;
    }
    if !wiring.locked.is_empty() {
        write!(f, ", locked = [{}]", wiring.locked.iter().format(", "))?;
    }
    match &wiring.goal {
        Goal::All(0) => f.write_str(")"),
        Goal::All(state) => write!(f, ", goal = {state})"),
        Goal::Each(states) => write!(f, ", goal = [{}])", states.iter().format(", ")),
    }
}

fn write_pebbles(f: &mut Formatter, Pebbles { table, counts }: &Pebbles) -> fmt::Result {
    let values = counts.iter().format(", ");
    match table.grid_width() {
        Some(width) if width == table.len() && counts.iter().all(|&count| count < 10) => {
            let symbols = counts.iter().map(|&count| char::from_digit(count, 10).filter(|_| count > 0).unwrap_or('.'));
            write!(f, "pebbles(\"{}\"", symbols.format(""))?;
        }
        Some(width) => write!(f, "pebbles(directed(grid({}, {width})), [{values}]", table.len() / width)?,
        None => {
            let edges = table.successors.pairs().format_with(", ", |(u, v), f| f(&format_args!("({u}, {v})")));
            write!(f, "pebbles(digraph({}, [{edges}]), [{values}]", table.len())?;
        }
    }
    match table.capacity.iter().all_equal_value() {
        Ok(1) | Err(itertools::AllEqualValueError(None)) => f.write_str(")"),
        Ok(all) => write!(f, ", capacity = {all})"),
        Err(_) => write!(f, ", capacity = [{}])", table.capacity.iter().format(", ")),
    }
}

/// Returns the picture of a value that `print` shows as a drawing, or `None` for any other value.
pub fn drawn(value: &Value, limits: &Limits) -> Fallible<Option<String>> {
    // The reservations are generous because a string grows by doubling, and a board's text is held twice.
    match value {
        Value::Board(board) => limits.reserve((board.size().0 * board.size().1).min(MAX_DRAWN_PLACES), 3)?,
        Value::Graph(graph) => limits.reserve(graph.len() + graph.edges().count(), 64)?,
        Value::Lights(lights) => limits.reserve(lights.values.len(), 4 * lights.wiring.states.to_string().len())?,
        Value::Pebbles(pebbles) => limits.reserve(pebbles.counts.len(), 16)?,
        _ => {}
    }
    Ok(picture(value))
}

/// Does the work of `drawn` without checking the memory limit, for a value that is known to be small.
pub fn picture(value: &Value) -> Option<String> {
    match value {
        Value::Board(board) => {
            (1..=MAX_DRAWN_PLACES).contains(&(board.size().0 * board.size().1)).then(|| board.lines().join("\n"))
        }
        Value::Graph(graph) => Some(listed(graph, "-").join(" ")),
        Value::Lights(lights) => Some(draw_digits(lights.wiring.layout(), &lights.values)),
        Value::Pebbles(pebbles) => pebbles.table.grid_width().map(|width| {
            let size = pebbles.counts.iter().max().map_or(1, |most| most.to_string().len());
            let symbol = |&count: &u32| if count == 0 { format!("{:>size$}", ".") } else { format!("{count:size$}") };
            pebbles
                .counts
                .chunks(width)
                .map(|row| row.iter().map(symbol).join(if size > 1 { " " } else { "" }))
                .join("\n")
        }),
        Value::Quotient(quotient) => Some(quotient.picture()),
        _ => None,
    }
    .filter(|picture| !picture.trim().is_empty())
}

fn write_quoted(f: &mut Formatter, text: &str) -> fmt::Result {
    f.write_char('"')?;
    for character in text.chars() {
        match character {
            '\n' => f.write_str("\\n")?,
            '\t' => f.write_str("\\t")?,
            '"' | '\\' => write!(f, "\\{character}")?,
            _ => f.write_char(character)?,
        }
    }
    f.write_char('"')
}

impl Display for Part {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        // The built-in game behind `draw` has a name that no program can call.
        if &*self.game.name == "_draw" {
            return f.write_str("draw");
        }
        write!(f, "{}({})", self.game.name, self.arguments.iter().format(", "))
    }
}

impl Display for Run {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.copies > MAX_WRITTEN_COPIES {
            return write!(f, "{} * {}", self.copies, self.part);
        }
        write!(f, "{}", std::iter::repeat_n(&self.part, self.copies as usize).format(" + "))
    }
}

impl Display for Position {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.ending {
            Ending::Win => f.write_str("win"),
            Ending::Misere => write!(f, "misere({})", self.in_normal_play()),
            Ending::Normal if self.runs().is_empty() => f.write_str("zero"),
            Ending::Normal => write!(f, "{}", self.runs().iter().format(" + ")),
        }
    }
}

/// Returns the whole text of a value. It checks the limits, since a range takes no memory but its text may be huge.
pub fn written(value: &impl Display, limits: &Limits) -> Fallible<String> {
    struct Limited<'a> {
        text: String,
        limits: &'a Limits,
        room: Fallible<()>,
    }

    impl Write for Limited<'_> {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.room = self.limits.poll().and_then(|()| self.limits.grow(&mut self.text, text.len()));
            self.room.as_ref().map(|()| self.text.push_str(text)).map_err(|_| fmt::Error)
        }
    }

    let mut out = Limited { text: String::new(), limits, room: Ok(()) };
    let _ = write!(out, "{value}");
    out.room.map(|()| out.text)
}

/// Returns the start of a value's text, for a message. Writing stops early, so even a huge range is quick.
pub fn brief(value: &impl Display) -> String {
    crate::base::clip(&start_of(value), BRIEF_WIDTH)
}

/// Whether `brief` leaves some of the value out.
pub fn is_long(value: &impl Display) -> bool {
    start_of(value).chars().count() > BRIEF_WIDTH
}

/// Writes no more of a value than it takes to fill a brief text.
fn start_of(value: &impl Display) -> String {
    struct Bounded(String);

    impl Write for Bounded {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0.push_str(text);
            if self.0.len() > 4 * BRIEF_WIDTH { Err(fmt::Error) } else { Ok(()) }
        }
    }

    let mut text = Bounded(String::new());
    let _ = write!(text, "{value}");
    text.0
}
