//! The forms of `lights(…)`, and the settings that they share.

use itertools::{Either, Itertools};

use super::{light_or_button, numbered, require_length};
use crate::base::{Fallible, Problem};
use crate::language::builtins::{Builtin, Call, at_least, boards, builtin};
use crate::language::value::Value;
use crate::math::board::Cell;
use crate::math::board::text::{self, Grid, ReadOptions};
use crate::math::graph::{Adjacency, Index};
use crate::math::lights::flip_id::FlipId;
use crate::math::lights::{Digits, Goal, Layout, Lights, MAX_STATES, Wiring};

/// Ends each form of `lights(…)` with the settings that all of them take.
macro_rules! makers {
    ($([$start:literal, $help:literal, $body:expr]),* $(,)?) => {
        &[$(builtin(
            concat!(
                "lights(", $start, "states: int = 2, goal: int | [int] | str | board = 0, ",
                "locked: [int] | [(int, int)] = []) -> lights"
            ),
            $help,
            $body,
        )),*]
    };
}

pub const MAKERS: &[Builtin] = makers![
    [
        "text: str; wrap: bool = false, shape: [(int, int)] = plus, ",
        "a drawn puzzle, such as `\"10/00\"`, or a game ID of Flip",
        from_text
    ],
    ["rows: int, cols: int; wrap: bool = false, shape: [(int, int)] = plus, ", "a rectangle, all on", |c| {
        let (rows, cols) = boards::rectangle(c)?;
        all_on(c, Layout::rectangle(rows, cols))
    }],
    ["b: board; wrap: bool = false, shape: [(int, int)] = plus, ", "the cells of a board, all on", |c| {
        let (board, (rows, cols)) = (c.value(0).board(), c.value(0).board().size());
        c.limits().reserve(board.len(), 8)?;
        let places = board.cells().map(|(row, col)| row as usize * cols + col as usize).collect();
        all_on(c, Layout::with_places(rows, cols, places))
    }],
    [
        "g: graph, values: [int] = all on; own: bool = true, ",
        "a press reaches the neighbours, and with `own` its own light",
        on_graph
    ],
    ["values: [int], buttons: [[int]]; ", "any wiring: the lights that each button reaches", wired],
];

pub fn checked_states(states: i64) -> Fallible<u32> {
    u32::try_from(at_least(states, 2, "`states`")?)
        .ok()
        .filter(|&states| states <= MAX_STATES)
        .ok_or_else(|| Problem::limit(format!("a light can have at most {MAX_STATES} states")).help("use fewer states"))
}

pub fn digits(values: &Value, name: &str, lights: usize, states: u32) -> Fallible<Digits> {
    require_length(values.len(), lights, name, "light")?;
    checked_digits(values, states)
}

fn checked_digits(values: &Value, states: u32) -> Fallible<Digits> {
    let digits = values.items().map(|value| state(value.int(), states)).collect::<Fallible<Vec<u32>>>()?;
    Ok(Digits::new(states, digits))
}

fn state(value: i64, states: u32) -> Fallible<u32> {
    u32::try_from(value).ok().filter(|&value| value < states).ok_or_else(|| {
        Problem::mistake(format!("a light cannot be {value}"))
            .help(format!("its states run from 0 to {}; `states` sets how many there are", states - 1))
    })
}

/// A goal as the user gives it.
pub enum GivenGoal {
    All(i64),
    Listed(Value),
    Drawn(Grid),
}

impl GivenGoal {
    fn of(call: &mut Call, goal: Option<&Value>, states: u32) -> Fallible<GivenGoal> {
        Ok(match goal {
            None => GivenGoal::All(0),
            Some(&Value::Int(state)) => GivenGoal::All(state),
            Some(Value::Str(drawing)) => {
                let grid = text::read(drawing.as_str(), ReadOptions { states, on: None, guess: false });
                let mut grid = grid.map_err(|problem| problem.during(|| "in `goal`".to_owned()))?;
                call.note(grid.notes.drain(..));
                GivenGoal::Drawn(grid)
            }
            Some(Value::Board(board)) => {
                let (rows, cols) = board.size();
                let cells = itertools::iproduct!(0..rows as i64, 0..cols as i64);
                let cells = call.limits().collect(cells.map(|cell| Some(board.contains(cell).into())))?;
                GivenGoal::Drawn(Grid { rows, cols, cells, ..Grid::default() })
            }
            Some(listed) => GivenGoal::Listed(listed.clone()),
        })
    }

    fn on(&self, layout: Option<&Layout>, lights: usize, states: u32) -> Fallible<Goal> {
        let listed = match (self, layout) {
            (GivenGoal::All(all), _) => return state(*all, states).map(Goal::All),
            (GivenGoal::Listed(listed), _) => listed.clone(),
            // A single row may be only a list, which fits any shape of that many lights.
            (GivenGoal::Drawn(grid), Some(layout)) if grid.rows > 1 || grid.cells.contains(&None) => {
                laid_over(grid, layout)?
            }
            (GivenGoal::Drawn(grid), _) => grid.cells.iter().flatten().map(|&state| i64::from(state)).collect(),
        };
        digits(&listed, "goal", lights, states).map(Goal::Each)
    }
}

/// The state that a drawn goal gives each light.
fn laid_over(goal: &Grid, layout: &Layout) -> Fallible<Value> {
    let refuse = |message: String| Err(Problem::mistake(message).help("draw the goal in the shape of the puzzle"));
    if (goal.rows, goal.cols) != (layout.rows, layout.cols) {
        let (rows, cols) = (layout.rows, layout.cols);
        return refuse(format!("the goal is {} by {}, but the puzzle is {rows} by {cols}", goal.rows, goal.cols));
    }
    let mut states = Vec::new();
    for (cell, &state) in itertools::iproduct!(0..goal.rows as i64, 0..goal.cols as i64).zip(&goal.cells) {
        match (layout.light_at(cell), state) {
            (Some(_), Some(state)) => states.push(i64::from(state)),
            (None, None | Some(0)) => {}
            (Some(_), None) => return refuse(format!("the goal has a gap at {cell:?}, where there is a light")),
            (None, Some(_)) => return refuse(format!("the goal is on at {cell:?}, where there is no light")),
        }
    }
    Ok(states.into_iter().collect())
}

/// The settings that every kind of puzzle takes, besides its lights.
pub struct Setup {
    pub states: u32,
    pub goal: GivenGoal,
    /// A collection of numbers, or of cells.
    pub locked: Option<Value>,
    pub wrap: bool,
    pub shape: Option<Vec<Cell>>,
}

impl Setup {
    pub fn with_states(states: u32) -> Setup {
        Setup { states, goal: GivenGoal::All(0), locked: None, wrap: false, shape: None }
    }

    fn of(call: &mut Call, on_grid: bool) -> Fallible<Setup> {
        let (wrap, shape, states, goal, locked) = match *call.arguments {
            [.., wrap, shape, states, goal, locked] if on_grid => (wrap, shape, states, goal, locked),
            [.., states, goal, locked] => (None, None, states, goal, locked),
            _ => unreachable!("`makers!` gives every form these parameters"),
        };
        let states = checked_states(states.map_or(2, Value::int))?;
        Ok(Setup {
            states,
            goal: GivenGoal::of(call, goal, states)?,
            locked: locked.cloned(),
            wrap: wrap.is_some_and(Value::bool),
            shape: shape.map(|shape| shape.items().map(|offset| offset.pair()).collect()),
        })
    }

    fn make(&self, plan: Either<Layout, Adjacency>, values: Digits) -> Fallible<Lights> {
        let goal = self.goal.on(plan.as_ref().left(), values.len(), self.states)?;
        let wiring = Wiring::new(plan, values.len(), self.states, goal);
        let locked = self.locked.iter().flat_map(Value::items);
        let locked: Vec<usize> =
            locked.map(|button| light_or_button(&button, &wiring, wiring.buttons(), "button")).try_collect()?;
        Ok(Lights::new(wiring.with_locked(locked), values))
    }

    /// A puzzle whose presses have the shape of these settings.
    pub fn on_grid(&self, mut layout: Layout, values: Digits) -> Fallible<Lights> {
        layout.wrap = self.wrap;
        if let Some(shape) = &self.shape {
            layout.shape = shape.iter().copied().sorted().dedup().collect();
        }
        self.make(Either::Left(layout), values)
    }

    pub fn drawn(&self, grid: &Grid) -> Fallible<Lights> {
        let layout = Layout::with_places(grid.rows, grid.cols, grid.cells.iter().positions(Option::is_some).collect());
        if layout.len() == 0 {
            return Err(
                Problem::mistake("there is no light in this text").help("draw rows of 0 and 1, as in \"10/00\"")
            );
        }
        self.on_grid(layout, Digits::new(self.states, grid.cells.iter().flatten().copied()))
    }

    pub fn of_flip(&self, id: &FlipId) -> Fallible<Lights> {
        if self.states != 2 || self.wrap || self.shape.is_some() {
            return Err(Problem::mistake("a game ID of Flip has two states, and a wiring of its own")
                .help("leave out the states, the shape and the wrapping"));
        }
        let (layout, values) = id.puzzle()?;
        self.make(Either::Left(layout), values)
    }

    pub fn wired(&self, values: &Value, buttons: &Value) -> Fallible<Lights> {
        let (values, mut reach) = (checked_digits(values, self.states)?, Adjacency::default());
        let count = values.len();
        for button in buttons.items() {
            let lights: Vec<usize> = button.items().map(|light| numbered(&light, count, "light")).try_collect()?;
            reach.push(lights.into_iter().sorted().dedup().map(|light| light as Index));
        }
        self.make(Either::Right(reach), values)
    }

    /// Reads `lights(text)`, and gives the notes on how it was read.
    pub fn parse(&self, text: &str) -> Fallible<(Lights, Vec<String>)> {
        if let Some(id) = FlipId::of(text) {
            return Ok((self.of_flip(&id)?, Vec::new()));
        }
        let grid = text::read(text, ReadOptions { states: self.states, on: None, guess: false })?;
        Ok((self.drawn(&grid)?, grid.notes))
    }
}

fn from_text(call: &mut Call) -> Fallible<Value> {
    let (lights, notes) = Setup::of(call, true)?.parse(call.str(0))?;
    call.note(notes);
    Ok(lights.into())
}

fn all_on(call: &mut Call, layout: Layout) -> Fallible<Value> {
    let setup = Setup::of(call, true)?;
    call.limits().reserve(Digits::bytes(layout.len(), setup.states), 5)?;
    let values = Digits::filled(layout.len(), setup.states, 1);
    setup.on_grid(layout, values).map(Value::from)
}

fn on_graph(call: &mut Call) -> Fallible<Value> {
    let (setup, neighbors) = (Setup::of(call, false)?, call.value(0).graph().adjacency());
    let (count, own) = (neighbors.len(), call.optional(2).is_none_or(Value::bool));
    let values = call
        .optional(1)
        .map_or(Ok(Digits::filled(count, setup.states, 1)), |values| digits(values, "values", count, setup.states))?;
    let mut reach = Adjacency::default();
    (0..count as Index)
        .for_each(|button| reach.push(neighbors.of(button).iter().copied().merge(own.then_some(button)).dedup()));
    setup.make(Either::Right(reach), values).map(Value::from)
}

fn wired(call: &mut Call) -> Fallible<Value> {
    Setup::of(call, false)?.wired(call.value(0), call.value(1)).map(Value::from)
}
