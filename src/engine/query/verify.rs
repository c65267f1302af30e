//! `--verify`: holds each `reduce` against plain search.
//!
//! Random games are played out from the positions that the program asked about. Their ends are small, so plain search
//! starts there and works back for as long as the budget lasts.

use std::ops::ControlFlow::{Break, Continue};

use hashbrown::{HashMap, HashSet};

use crate::base::{Cause, Halt, Haltable, Problem, counted, with_stack};
use crate::engine::results::{Valuation, Verified};
use crate::engine::runtime::options::each_move;
use crate::engine::state::Engine;
use crate::language::builtins::games;
use crate::language::eval::Interpreter;
use crate::language::value::{GameId, Part, Position, brief};
use crate::math::solve::PartValue;

/// The moves that plain search may make for each game.
const BUDGET: u64 = 1_000_000;
const PLAYOUTS: usize = 64;

/// A broken promise comes after the size of its position, which is the length of its play and then of its text.
type Broken = ((u64, usize), Problem);

/// A game tree, as an index. Equal trees have one index.
type Tree = usize;

#[derive(Clone, Copy)]
struct Solved {
    value: PartValue,
    /// The tree is built only where an exact reduction needs it.
    tree: Tree,
    /// The number of moves in the longest play.
    height: u64,
}

#[derive(Default)]
struct PlainSearch {
    budget: u64,
    with_trees: bool,
    /// A part has `None` while it is being searched.
    parts: HashMap<Part, Option<Solved>>,
    /// The parts in the order in which they were solved.
    order: Vec<Part>,
    trees: Vec<Vec<Tree>>,
    tree_of: HashMap<Vec<Tree>, Tree>,
    sums: HashMap<(Tree, Tree), Tree>,
}

enum Stop {
    /// The budget has run out, or play goes round in a cycle.
    OutOfReach,
    Halted(Halt),
}

type Searched<T> = Result<T, Stop>;

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        Stop::Halted(halt)
    }
}

fn within_reach<T>(result: Searched<T>) -> Haltable<Option<T>> {
    result.map(Some).or_else(|stop| if let Stop::Halted(halt) = stop { Err(halt) } else { Ok(None) })
}

impl PlainSearch {
    fn spend(&mut self) -> Searched<()> {
        self.budget = self.budget.checked_sub(1).ok_or(Stop::OutOfReach)?;
        Ok(())
    }

    fn tree(&mut self, mut options: Vec<Tree>) -> Tree {
        options.sort_unstable();
        options.dedup();
        *self.tree_of.entry(options).or_insert_with_key(|options| {
            self.trees.push(options.clone());
            self.trees.len() - 1
        })
    }

    fn add(&mut self, a: Tree, b: Tree) -> Searched<Tree> {
        let (a, b) = (a.min(b), a.max(b));
        if let Some(known) = (a == 0).then_some(b).or_else(|| self.sums.get(&(a, b)).copied()) {
            return Ok(known);
        }
        let pairs: Vec<_> =
            self.trees[a].iter().map(|&x| (x, b)).chain(self.trees[b].iter().map(|&y| (a, y))).collect();
        let options = pairs
            .into_iter()
            .map(|(x, y)| self.spend().and_then(|()| with_stack(|| self.add(x, y))))
            .collect::<Searched<_>>()?;
        let sum = self.tree(options);
        Ok(*self.sums.entry((a, b)).or_insert(sum))
    }

    fn position(&mut self, engine: &mut Engine, position: &Position) -> Searched<Solved> {
        let mut sum = Solved { value: PartValue::ZERO, tree: 0, height: 0 };
        for run in position.runs() {
            let part = with_stack(|| self.part(engine, &run.part))?;
            sum.value = sum.value.plus(part.value, run.copies);
            sum.height = sum.height.saturating_add(part.height.saturating_mul(run.copies));
            for _ in 0..if self.with_trees && part.tree != 0 { run.copies } else { 0 } {
                sum.tree = self.add(sum.tree, part.tree)?;
            }
        }
        Ok(sum)
    }

    fn part(&mut self, engine: &mut Engine, part: &Part) -> Searched<Solved> {
        if part.game.id == games::NIM && !self.with_trees {
            let heap = part.arguments[0].int() as u64;
            return Ok(Solved { value: PartValue::Grundy(heap), tree: 0, height: heap });
        }
        if let Some(known) = self.parts.get(part) {
            return known.ok_or(Stop::OutOfReach);
        }
        self.parts.insert(part.clone(), None);
        let (mut options, mut wins) = (Vec::new(), false);
        let listed = each_move(engine, part, &mut |engine, action| {
            wins |= action.result.is_win();
            let option = self.spend().and_then(|()| self.position(engine, &action.result));
            let Some(option) = within_reach(option)? else { return Ok(Break(())) };
            options.extend(Some(option).filter(|_| !action.result.is_win()));
            Ok(Continue(()))
        })?;
        listed.continue_value().ok_or(Stop::OutOfReach)?;
        let values: HashSet<u64> = options
            .iter()
            .filter_map(|o| if let PartValue::Grundy(value) = o.value { Some(value) } else { None })
            .collect();
        let solved = Solved {
            value: if wins {
                PartValue::SuddenWin
            } else {
                PartValue::Grundy((0..).take_while(|value| values.contains(value)).count() as u64)
            },
            tree: self.tree(options.iter().map(|option| option.tree).collect()),
            height: options.iter().map(|option| option.height.saturating_add(1)).max().unwrap_or(0),
        };
        self.parts.insert(part.clone(), Some(solved));
        self.order.push(part.clone());
        Ok(solved)
    }
}

/// Checks the games that have been asked about since the last time.
pub fn verify_reduces(engine: &mut Engine) -> Haltable<Vec<Verified>> {
    engine.reduce_samples.take().into_iter().map(|(game, roots)| verify_game(engine, game, &roots)).collect()
}

fn verify_game(engine: &mut Engine, id: GameId, roots: &[Part]) -> Haltable<Verified> {
    let game = engine.world.game(id).clone();
    let mut plain =
        PlainSearch { budget: BUDGET, with_trees: game.reduces.iter().any(|rule| rule.exact), ..Default::default() };
    plain.tree(Vec::new());
    let mut random = fastrand::Rng::with_seed(0);
    let mut plays = Vec::new();
    for root in roots.iter().rev().cycle().take(PLAYOUTS) {
        plays.push(playout(engine, root, &mut random)?);
    }
    let (mut checked, mut next, mut smallest): (_, _, Option<Broken>) = (0, 0, None);
    let mut complete = true;
    // Each round goes one step further back from the end of every play, so that small positions come first.
    while let ends @ [_, ..] = &plays.iter_mut().filter_map(Vec::pop).collect::<Vec<Part>>()[..] {
        for end in ends {
            complete &= within_reach(plain.part(engine, end))?.is_some();
            while let Some(part) = plain.order.get(next).cloned() {
                next += 1;
                if let Some(Some(broken)) = within_reach(check_reduction(engine, &mut plain, id, &part))? {
                    checked += 1;
                    smallest = smallest.into_iter().chain(broken).min_by_key(|(size, _)| *size);
                }
            }
        }
        if plain.budget == 0 {
            break;
        }
    }
    match smallest {
        Some((_, problem)) => Err(problem
            .with_context(format!("it is the smallest that does, of {}", counted(checked, "checked position")))
            .into()),
        None => Ok(Verified {
            game: game.signature.name.to_string(),
            checked,
            budget: BUDGET,
            complete: complete && plain.budget > 0,
        }),
    }
}

/// `None` if no `reduce` applies; otherwise the broken promise, if it is one, with the size of its position.
fn check_reduction(
    engine: &mut Engine,
    plain: &mut PlainSearch,
    id: GameId,
    part: &Part,
) -> Searched<Option<Option<Broken>>> {
    let (game, mut applied) = (engine.world.game(id).clone(), None);
    for exact_only in [false, true].into_iter().filter(|_| part.game.id == id) {
        let Some((rule, reduced)) =
            Interpreter::new(engine, &part.borrowed(), game.slots).reduction(&game, exact_only)?
        else {
            continue;
        };
        let (before, after) = (plain.part(engine, part)?, plain.position(engine, &reduced)?);
        let (shown, result) = (brief(part), brief(&reduced));
        let (message, help) = if before.value != after.value {
            let [was, is] = [before.value, after.value].map(Valuation::from);
            (
                format!("{shown} has the value {was}, but it reduces to {result}, which has {is}"),
                "mend the rule, or guard it with an `if`",
            )
        } else if rule.exact && before.tree != after.tree {
            (
                format!("{shown} reduces to {result}, which has its value but not its game tree"),
                "write `reduce` without `exact`",
            )
        } else {
            applied = Some(None);
            continue;
        };
        let problem =
            Problem::new(Cause::Refuted, format!("a `reduce` breaks its promise: {message}")).at(rule.result.span);
        return Ok(Some(Some(((before.height, shown.len()), problem.help(help)))));
    }
    Ok(applied)
}

/// The parts met in a random play, which follows one part of each sum.
fn playout(engine: &mut Engine, root: &Part, random: &mut fastrand::Rng) -> Haltable<Vec<Part>> {
    const MAX_MOVES: u64 = 50_000;
    let (mut play, mut moves) = (vec![root.clone()], 0);
    while moves < MAX_MOVES {
        let (mut chosen, mut seen) = (None, 0);
        let _ = each_move(engine, &play[play.len() - 1].clone(), &mut |_, action| {
            for run in action.result.runs() {
                seen += 1;
                chosen = if random.u64(..seen) == 0 { Some(run.part.clone()) } else { chosen.take() };
            }
            moves += 1;
            Ok(if moves < MAX_MOVES { Continue(()) } else { Break(()) })
        })?;
        let Some(part) = chosen else { break };
        play.push(part);
    }
    Ok(play)
}
