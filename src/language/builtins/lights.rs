//! Built-ins on Lights Out puzzles.

use itertools::{Either, Itertools};

use super::{Builtin, Call, Role, at_least, boards, builtin};
use crate::base::{Fallible, Problem, counted};
use crate::language::value::{Value, brief};
use crate::math::board::Cell;
use crate::math::board::text::{self, Grid, ReadOptions};
use crate::math::graph::{Adjacency, Index};
use crate::math::lights::{
    DIAGONAL, Digits, Goal, KNIGHT, Layout, Lights, MAX_STATES, Minimum, PLUS, Solvability, Wiring,
};
use crate::math::numbers;

/// Declares each form of `lights(…)` twice: with one goal for all lights, and with a list of goals, one per light.
macro_rules! makers {
    ($([$start:literal, $help:literal, $body:expr]),* $(,)?) => {
        &[$(
            builtin(concat!("lights(", $start, "states: int = 2, goal: int = 0) -> lights"), $help, $body),
            builtin(concat!("lights(", $start, "states: int = 2, goal: [int]) -> lights"), "", $body),
        )*]
    };
}

pub const MAKERS: &[Builtin] = makers![
    ["text: str; wrap: bool = false, shape: [(int, int)] = plus, ", "a drawn puzzle, such as `\"10/00\"`", from_text],
    ["rows: int, cols: int; wrap: bool = false, shape: [(int, int)] = plus, ", "a rectangle, all on", |c| {
        let (rows, cols) = boards::rectangle(c)?;
        all_on(c, Layout::rectangle(rows, cols))
    }],
    ["b: board; wrap: bool = false, shape: [(int, int)] = plus, ", "the cells of a board, all on", |c| {
        let (board, (rows, cols)) = (c.value(0).board(), c.value(0).board().size());
        c.limits().reserve(board.len(), 8)?;
        all_on(
            c,
            Layout::with_places(
                rows,
                cols,
                board.cells().map(|(row, col)| row as usize * cols + col as usize).collect(),
            ),
        )
    }],
    [
        "g: graph, values: [int] = all on; own: bool = true, ",
        "a press reaches the neighbours, and with `own` its own light",
        on_graph
    ],
    ["values: [int], buttons: [[int]]; ", "any wiring: the lights that each button reaches", wired],
];

pub const BUILTINS: &[Builtin] = &[
    builtin("plus -> [(int, int)]", "the shape of a cell and its four neighbours", |_| Ok(PLUS.into_iter().collect())),
    builtin("diagonal -> [(int, int)]", "the shape of a cell and its four corners", |_| {
        Ok(DIAGONAL.into_iter().collect())
    }),
    builtin("knight -> [(int, int)]", "the shape of a cell and the knight's moves from it", |_| {
        Ok(KNIGHT.into_iter().collect())
    }),
    builtin("press(l: lights, button: int) -> lights", "l after one press", press).role(Role::Press),
    builtin("press(l: lights, cell: (int, int)) -> lights", "the same, on a grid", press).role(Role::Press),
    builtin("toggle(l: lights, light: int) -> lights", "l with 1 added to one light alone", toggle).role(Role::Toggle),
    builtin("toggle(l: lights, cell: (int, int)) -> lights", "the same, on a grid", toggle).role(Role::Toggle),
    builtin("press_all(l: lights, counts: [int]) -> lights", "l after each button has been pressed that often", |c| {
        let (wiring, counts) = (&puzzle(c).wiring, c.list(1)?);
        require_length(counts.len(), wiring.buttons(), "counts", "button")?;
        let counts = counts.iter().map(|count| count.int().rem_euclid(wiring.states.into()) as u32);
        Ok(puzzle(c).pressed_all(&Digits::new(wiring.states, counts)).into())
    }),
    builtin("values(l: lights) -> [int]", "the state of each light", |c| listed(c, &puzzle(c).values))
        .role(Role::Counts),
    builtin("lit(l: lights) -> [int]", "the numbers of the lights that are not at 0", |c| {
        c.collect(puzzle(c).values.support().map(Value::from))
    })
    .role(Role::Lit),
    builtin("solved(l: lights) -> bool", "whether l is at its goal", |c| Ok(puzzle(c).is_solved().into()))
        .role(Role::Solved),
    builtin("solvable(l: lights) -> bool", "whether some presses reach the goal", |c| {
        Ok(matches!(puzzle(c).any_solution(c.limits())?, Solvability::Solvable(_)).into())
    }),
    builtin("solution(l: lights) -> [int]", "how often to press each button, with the fewest presses in all", |c| {
        listed(c, &proved(c)?)
    }),
    builtin("fewest(l: lights) -> int", "that total", |c| Ok((proved(c)?.total() as i64).into())),
    builtin("any_solution(l: lights) -> [int]", "a solution that is not minimised", |c| {
        listed(c, &solvable(puzzle(c).any_solution(c.limits())?)?)
    }),
    builtin("nullity(l: lights) -> int", "the number of independent quiet patterns, for prime `states`", |c| {
        Ok(over_field(c)?.orders(c.limits())?.len().into())
    }),
    builtin(
        "quiet_patterns(l: lights) -> [[int]]",
        "a basis of the presses that change nothing, for prime `states`",
        |c| over_field(c)?.quiet_patterns(c.limits())?.iter().map(|pattern| listed(c, pattern)).collect(),
    ),
    builtin("scramble(l: lights, seed: int) -> lights", "a random solvable puzzle on the same wiring", |c| {
        Ok(puzzle(c).scrambled(c.int(1) as u64).into())
    }),
    builtin("xor(a: lights, b: lights) -> lights", "the lights that differ", |c| {
        let (a, b) = (puzzle(c), c.value(1).lights());
        if a.wiring.states != 2 || a.wiring != b.wiring {
            return Err(Problem::mistake("`xor` needs two states, and the same wiring and goal on both sides")
                .help("compare `values(…)` instead"));
        }
        let mut values = Digits::clone(&a.values);
        values.add(&b.values, 1);
        Ok(a.with_values(values).into())
    }),
];

fn puzzle<'a>(call: &Call<'a>) -> &'a Lights {
    call.value(0).lights()
}

fn listed(call: &Call, digits: &Digits) -> Fallible<Value> {
    call.limits().reserve(digits.len(), 8)?;
    Ok(Value::List(digits.iter().map(i64::from).collect::<Vec<_>>().into()))
}

pub(super) fn require_length(given: usize, wanted: usize, list: &str, each: &str) -> Fallible<()> {
    if given == wanted {
        return Ok(());
    }
    let message = format!("`{list}` has {}, for {}", counted(given, "member"), counted(wanted, each));
    Err(Problem::mistake(message).help(format!("give one for each {each}, in order")))
}

pub fn checked_states(states: i64) -> Fallible<u32> {
    u32::try_from(at_least(states, 2, "`states`")?)
        .ok()
        .filter(|&states| states <= MAX_STATES)
        .ok_or_else(|| Problem::limit(format!("a light can have at most {MAX_STATES} states")).help("use fewer states"))
}

fn digits(values: &Value, name: &str, lights: usize, states: u32) -> Fallible<Digits> {
    require_length(values.len(), lights, name, "light")?;
    let digits = values.items().map(|value| state(value.int(), states)).collect::<Fallible<Vec<u32>>>()?;
    Ok(Digits::new(states, digits))
}

fn state(value: i64, states: u32) -> Fallible<u32> {
    u32::try_from(value).ok().filter(|&value| value < states).ok_or_else(|| {
        Problem::mistake(format!("a light cannot be {value}"))
            .help(format!("its states run from 0 to {}; `states` sets how many there are", states - 1))
    })
}

/// The settings that every kind of puzzle takes, besides its lights.
pub struct Setup<'a> {
    pub states: u32,
    pub goal: Option<&'a Value>,
    pub wrap: bool,
    pub shape: Option<Vec<Cell>>,
}

impl<'a> Setup<'a> {
    /// `states` and `goal` are the last two arguments, and on a grid `wrap` and `shape` come before them.
    fn of(call: &Call<'a>, on_grid: bool) -> Fallible<Self> {
        let from_end = |back: usize| call.optional(call.arguments.len() - back).filter(|_| on_grid || back <= 2);
        Ok(Setup {
            states: checked_states(from_end(2).map_or(2, Value::int))?,
            goal: from_end(1),
            wrap: from_end(4).is_some_and(Value::bool),
            shape: from_end(3).map(|shape| shape.items().map(|offset| offset.pair()).collect()),
        })
    }

    fn make(self, mut plan: Either<Layout, Adjacency>, values: Digits) -> Fallible<Lights> {
        let goal = match self.goal {
            None => Goal::All(0),
            Some(Value::Int(all)) => Goal::All(state(*all, self.states)?),
            Some(each) => Goal::Each(digits(each, "goal", values.len(), self.states)?),
        };
        if let Either::Left(layout) = &mut plan {
            layout.wrap = self.wrap;
            layout.shape = self.shape.map_or(PLUS.to_vec(), |shape| shape.into_iter().sorted().dedup().collect());
        }
        Ok(Lights::new(Wiring::new(plan, values.len(), self.states, goal), values))
    }

    pub fn drawn(self, grid: &Grid) -> Fallible<Lights> {
        let layout = Layout::with_places(grid.rows, grid.cols, grid.cells.iter().positions(Option::is_some).collect());
        if layout.len() == 0 {
            return Err(
                Problem::mistake("there is no light in this text").help("draw rows of 0 and 1, as in \"10/00\"")
            );
        }
        let values = Digits::new(self.states, grid.cells.iter().flatten().copied());
        self.make(Either::Left(layout), values)
    }
}

fn from_text(call: &mut Call) -> Fallible<Value> {
    let setup = Setup::of(call, true)?;
    let grid = text::read(call.str(0), ReadOptions { states: setup.states, on: None, guess: false })?;
    let lights = setup.drawn(&grid);
    call.note(grid.notes);
    lights.map(Value::from)
}

fn all_on(call: &Call, layout: Layout) -> Fallible<Value> {
    let setup = Setup::of(call, true)?;
    call.limits().reserve(Digits::bytes(layout.len(), setup.states), 5)?;
    let values = Digits::filled(layout.len(), setup.states, 1);
    setup.make(Either::Left(layout), values).map(Value::from)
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
    wiring_of(Setup::of(call, false)?, call.value(0), call.value(1)).map(Value::from)
}

pub fn wiring_of(setup: Setup, values: &Value, buttons: &Value) -> Fallible<Lights> {
    let count = values.len();
    let (values, mut reach) = (digits(values, "values", count, setup.states)?, Adjacency::default());
    for button in buttons.items() {
        let lights: Vec<usize> = button.items().map(|light| numbered(&light, count, "light")).try_collect()?;
        reach.push(lights.into_iter().sorted().dedup().map(|light| light as Index));
    }
    setup.make(Either::Right(reach), values)
}

pub(super) fn numbered(number: &Value, count: usize, thing: &str) -> Fallible<usize> {
    usize::try_from(number.int()).ok().filter(|&number| number < count).ok_or_else(|| {
        Problem::mistake(format!("there is no {thing} {number}")).help(format!("the numbers here are `0..<{count}`"))
    })
}

/// Returns the index of the light or button that the second argument names, by its number or by its cell.
fn chosen(call: &Call, count: usize, thing: &str) -> Fallible<usize> {
    match (call.value(1), puzzle(call).wiring.layout()) {
        (&Value::Pair(row, col), Some(layout)) => layout.light_at((row, col)).ok_or_else(|| {
            Problem::mistake(format!("there is no {thing} at {}", brief(call.value(1))))
                .help("a cell is `(row, column)`, from `(0, 0)` at the top left")
        }),
        (Value::Pair(..), None) => {
            Err(Problem::mistake("this puzzle is not on a grid").help(format!("give the {thing}'s number")))
        }
        (number, _) => numbered(number, count, thing),
    }
}

fn press(call: &mut Call) -> Fallible<Value> {
    let wiring = &puzzle(call).wiring;
    Ok(puzzle(call).toggled(wiring.reach(chosen(call, wiring.buttons(), "button")?)).into())
}

fn toggle(call: &mut Call) -> Fallible<Value> {
    Ok(puzzle(call).toggled([chosen(call, puzzle(call).wiring.lights, "light")?]).into())
}

fn solvable<T>(verdict: Solvability<T>) -> Fallible<T> {
    match verdict {
        Solvability::Solvable(solution) => Ok(solution),
        Solvability::Unsolvable(_) => Err(Problem::mistake("this puzzle has no solution")
            .help("ask `solvable(l)` first; `solve l` shows why there is none")),
    }
}

pub fn unproved(minimum: &Minimum) -> Problem {
    Problem::limit(format!(
        "the fewest presses are out of reach: they are from {} to {}",
        minimum.lower_bound,
        minimum.presses.total()
    ))
    .help("`--timeout` lets the search go on for longer; `any_solution(l)` is quick")
}

fn proved(call: &Call) -> Fallible<Digits> {
    let minimum = solvable(puzzle(call).fewest(call.limits())?)?;
    if minimum.is_proved() { Ok(minimum.presses) } else { Err(unproved(&minimum)) }
}

fn over_field<'a>(call: &Call<'a>) -> Fallible<&'a Lights> {
    match puzzle(call).wiring.states {
        states if numbers::is_prime(states.into()) => Ok(puzzle(call)),
        states => Err(Problem::mistake(format!("with {states} states, quiet patterns have no basis"))
            .help("this needs a prime number of states; `solve` counts the solutions for any")),
    }
}
