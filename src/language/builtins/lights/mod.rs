//! Built-ins on Lights Out puzzles.

mod makers;

pub use makers::{GivenGoal, MAKERS, Setup, checked_states, digits};

use super::{Builtin, Call, Role, builtin};
use crate::base::{Fallible, Problem, counted};
use crate::language::value::{Value, brief};
use crate::math::lights::{DIAGONAL, Digits, HEX, KING, KNIGHT, Layout, Lights, Minimum, PLUS, Solvability, Wiring};
use crate::math::numbers;

pub const BUILTINS: &[Builtin] = &[
    builtin("plus -> [(int, int)]", "the shape of a cell and its four neighbours", |_| Ok(PLUS.into_iter().collect())),
    builtin("diagonal -> [(int, int)]", "the shape of a cell and its four corners", |_| {
        Ok(DIAGONAL.into_iter().collect())
    }),
    builtin("knight -> [(int, int)]", "the shape of a cell and the knight's moves from it", |_| {
        Ok(KNIGHT.into_iter().collect())
    }),
    builtin("king -> [(int, int)]", "the shape of a cell and the eight around it", |_| Ok(KING.into_iter().collect())),
    builtin("hex -> [(int, int)]", "the shape of a hexagon and the six around it, in axial coordinates", |_| {
        Ok(HEX.into_iter().collect())
    }),
    builtin("press(l: lights, button: int) -> lights", "l after one press", press).role(Role::Press),
    builtin("press(l: lights, cell: (int, int)) -> lights", "the same, on a grid", press).role(Role::Press),
    builtin("toggle(l: lights, light: int) -> lights", "l with 1 added to one light alone", toggle).role(Role::Toggle),
    builtin("toggle(l: lights, cell: (int, int)) -> lights", "the same, on a grid", toggle).role(Role::Toggle),
    builtin(
        "press_all(l: lights, counts: [int]) -> lights",
        "l after each button has been pressed that often",
        press_all,
    ),
    builtin("rows(l: lights) -> int", "the height of a puzzle on a grid", |c| Ok(layout(c)?.rows.into())),
    builtin("cols(l: lights) -> int", "its width", |c| Ok(layout(c)?.cols.into())),
    builtin("buttons(l: lights) -> [int]", "the numbers of the buttons that are not locked", |c| {
        c.collect(puzzle(c).wiring.pressable().map(Value::from))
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
    builtin("solutions(l: lights) -> [[int]]", "every solution, by its presses in all and then in order", |c| {
        puzzle(c).solutions(c.limits())?.iter().map(|solution| listed(c, solution)).collect()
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
    builtin(
        "scramble(l: lights, seed: int, presses: int) -> lights",
        "one whose fewest presses are exactly these",
        |c| Ok(puzzle(c).level(c.int(1) as u64, c.at_least(2, 0, "`presses`")? as u64, c.limits())?.into()),
    ),
    builtin("difficulties(l: lights) -> [int]", "entry k counts the boards on this wiring that need k presses", |c| {
        Ok(puzzle(c).difficulties(c.limits())?.into_iter().collect())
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

pub(super) fn require_length(given: u64, wanted: usize, list: &str, each: &str) -> Fallible<()> {
    if given == wanted as u64 {
        return Ok(());
    }
    let message = format!("`{list}` has {}, for {}", counted(given, "member"), counted(wanted, each));
    Err(Problem::mistake(message).help(format!("give one for each {each}, in order")))
}

pub(super) fn numbered(number: &Value, count: usize, thing: &str) -> Fallible<usize> {
    usize::try_from(number.int()).ok().filter(|&number| number < count).ok_or_else(|| {
        Problem::mistake(format!("there is no {thing} {number}")).help(format!("the numbers here are `0..<{count}`"))
    })
}

/// Returns the index of the light or button that `name` gives, as its number or as its cell.
fn light_or_button(name: &Value, wiring: &Wiring, count: usize, thing: &str) -> Fallible<usize> {
    match (name, wiring.layout()) {
        (&Value::Pair(row, col), Some(layout)) => layout.light_at((row, col)).ok_or_else(|| {
            Problem::mistake(format!("there is no {thing} at {}", brief(name)))
                .help("a cell is `(row, column)`, from `(0, 0)` at the top left")
        }),
        (Value::Pair(..), None) => {
            Err(Problem::mistake("this puzzle is not on a grid").help(format!("give the {thing}'s number")))
        }
        (number, _) => numbered(number, count, thing),
    }
}

fn locked(button: &Value) -> Problem {
    Problem::mistake(format!("the button {} is locked", brief(button)))
        .help("`buttons(l)` lists those that can be pressed")
}

fn press(call: &mut Call) -> Fallible<Value> {
    let wiring = &puzzle(call).wiring;
    let button = light_or_button(call.value(1), wiring, wiring.buttons(), "button")?;
    if wiring.is_locked(button) {
        return Err(locked(call.value(1)));
    }
    Ok(puzzle(call).toggled(wiring.reach(button)).into())
}

fn press_all(call: &mut Call) -> Fallible<Value> {
    let (wiring, counts) = (&puzzle(call).wiring, call.list(1)?);
    require_length(counts.len(), wiring.buttons(), "counts", "button")?;
    let counts = counts.iter().map(|count| count.int().rem_euclid(wiring.states.into()) as u32);
    let presses = Digits::new(wiring.states, counts);
    match wiring.locked.iter().find(|&&button| presses.get(button) != 0) {
        Some(&button) => Err(locked(&button.into())),
        None => Ok(puzzle(call).pressed_all(&presses).into()),
    }
}

fn toggle(call: &mut Call) -> Fallible<Value> {
    let wiring = &puzzle(call).wiring;
    Ok(puzzle(call).toggled([light_or_button(call.value(1), wiring, wiring.lights, "light")?]).into())
}

fn layout<'a>(call: &Call<'a>) -> Fallible<&'a Layout> {
    puzzle(call).wiring.layout().ok_or_else(|| {
        Problem::mistake("this puzzle is not on a grid, so it has no rows or columns")
            .help("`len(values(l))` is the number of its lights")
    })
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
