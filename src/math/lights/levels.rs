//! Makes levels whose fewest presses are exactly a given number.
//!
//! Call some presses *shortest* if no fewer have the same effect. Any part of shortest presses is shortest too. So a
//! *climb* takes the possible presses in a random order, and keeps each that leaves its choice shortest. One that ends
//! too low takes a few presses back, and climbs again.
//!
//! A seed must give the same level in every release. So only the random choices and those facts decide the level: not
//! the method that tests them, and not the budget, which only decides when to give up.

use std::ops::RangeInclusive;

use super::fewest::Budget;
use super::quiet_table::{QuietTable, pattern_count};
use super::{Digits, Lights, fewest};
use crate::base::{Fallible, Limits, Problem, counted};
use crate::math::random::SplitMix;

/// A table of all quiet patterns is used if it has no more entries than this.
const MAX_TABLE_ENTRIES: usize = 1 << 25;
/// The steps for the first climbs, before it is asked whether any board is so hard.
const FIRST_STEPS: u64 = 1 << 26;
/// The steps for counting the boards to find the hardest, and then again for climbing towards it.
const STEPS_FOR_THE_HARDEST: u64 = 1 << 29;

impl Lights {
    /// A puzzle on the same wiring whose fewest presses are exactly `presses`.
    pub fn level(&self, seed: u64, presses: u64, limits: &Limits) -> Fallible<Lights> {
        let (mut climber, mut budget) = (Climber::new(self, seed, presses, limits)?, Budget::new(limits));
        if !budget.capped(FIRST_STEPS, |budget| climber.reaches_target(budget))? {
            let hardest = self.hardest(&mut Budget::for_side_task(STEPS_FOR_THE_HARDEST, limits))?;
            if presses > *hardest.end() {
                if hardest.start() < hardest.end() {
                    climber.target = *hardest.end();
                    budget.capped(STEPS_FOR_THE_HARDEST, |budget| climber.reaches_target(budget))?;
                }
                return Err(too_hard(presses, climber.highest.max(*hardest.start())..=*hardest.end()));
            }
            if !climber.reaches_target(&mut budget)? {
                return Err(not_found(presses, climber.highest, *hardest.end()));
            }
        }
        // The presses are undone from the goal, so that making them solves the level.
        Ok(self.with_values(self.wiring.goal_values()).pressed_all(&climber.chosen.times(self.wiring.states - 1)))
    }
}

fn too_hard(presses: u64, hardest: RangeInclusive<u64>) -> Problem {
    let (least, most) = hardest.into_inner();
    let maximum = if least == most { most.to_string() } else { format!("from {least} to {most}") };
    Problem::mistake(format!(
        "no board on this wiring needs {}: the hardest needs {maximum}",
        counted(presses, "press")
    ))
    .help(format!("ask for {least} or fewer, or use a larger board"))
}

fn not_found(presses: u64, highest: u64, most: u64) -> Problem {
    let wanted = counted(presses, "press");
    Problem::limit(format!("no level of {wanted} was found: the search reached {highest}, and none has over {most}"))
        .help("ask for fewer presses; `--timeout` lets the search go on for longer")
}

/// For each quiet pattern, how many more presses the chosen ones would have with that pattern added.
struct Excesses {
    table: QuietTable,
    excesses: Vec<i64>,
}

impl Excesses {
    /// The patterns that reach the last state at `button`, after `count` presses. One more press wraps those round.
    fn wrapping(&mut self, button: usize, count: u32, states: u32) -> impl Iterator<Item = (&mut i64, bool)> {
        let wraps = self.table.of_button(button).iter().map(move |&quiet| u32::from(quiet) + count == states - 1);
        self.excesses.iter_mut().zip(wraps)
    }

    fn allows(&mut self, button: usize, count: u32, states: u32) -> bool {
        self.wrapping(button, count, states).all(|(excess, wraps)| !wraps || *excess >= states.into())
    }

    /// Records that `button` goes from `count` presses to one more, or back again if `change` is -1.
    fn record(&mut self, button: usize, count: u32, states: u32, change: i64) {
        let step = change * i64::from(states);
        self.wrapping(button, count, states).for_each(|(excess, wraps)| *excess -= step * i64::from(wraps));
    }
}

pub(super) struct Climber<'a> {
    lights: &'a Lights,
    limits: &'a Limits,
    random: SplitMix,
    target: u64,
    /// The most presses that have been shortest so far.
    highest: u64,
    /// These presses are always shortest.
    pub chosen: Digits,
    /// Whether a table may be built. Without one, each choice is tested by a search for the fewest presses.
    pub may_use_table: bool,
    excesses: Option<Excesses>,
    /// The steps that have not yet been taken from a budget.
    steps: u64,
}

impl<'a> Climber<'a> {
    pub fn new(lights: &'a Lights, seed: u64, target: u64, limits: &'a Limits) -> Fallible<Self> {
        let wiring = &lights.wiring;
        limits.reserve(wiring.buttons().saturating_mul(wiring.states as usize), size_of::<usize>())?;
        // The target is mixed in, so that one seed does not give levels that are each the last with one more press.
        let random = SplitMix::new(SplitMix::new(seed).word() ^ target);
        let chosen = Digits::filled(wiring.buttons(), wiring.states, 0);
        Ok(Self { lights, limits, random, target, highest: 0, chosen, may_use_table: true, excesses: None, steps: 0 })
    }

    /// Climbs until the target is reached, or the budget is used up. A further call goes on where this one stopped.
    pub fn reaches_target(&mut self, budget: &mut Budget) -> Fallible<bool> {
        while self.chosen.total() != self.target {
            if !budget.spend(std::mem::take(&mut self.steps))? {
                return Ok(false);
            }
            self.take_some_back();
            self.climb()?;
            self.highest = self.highest.max(self.chosen.total());
        }
        Ok(true)
    }

    /// Lists each button once for each press that `count` gives it.
    fn spelled_out(&self, count: impl Fn(u32) -> u32) -> Vec<usize> {
        let copies = |button: usize| std::iter::repeat_n(button, count(self.chosen.get(button)) as usize);
        self.lights.wiring.pressable().flat_map(copies).collect()
    }

    /// Mostly takes back one press, which loses nothing, and now and then more, to leave a dead end.
    fn take_some_back(&mut self) {
        let (mut pressed, states) = (self.spelled_out(|count| count), self.chosen.states());
        let count = pressed.len().min(1 + self.random.word().trailing_zeros() as usize / 2);
        self.random.choose(&mut pressed, count);
        for &button in &pressed[..count] {
            self.chosen.add_at(button, states - 1);
            self.excesses.iter_mut().for_each(|known| known.record(button, self.chosen.get(button), states, -1));
        }
    }

    fn climb(&mut self) -> Fallible<()> {
        let mut possible = self.spelled_out(|count| self.chosen.states() - 1 - count);
        self.steps += 64 * (possible.len() as u64 + 1);
        let mut rest = &mut possible[..];
        while let count @ 1.. = self.target.saturating_sub(self.chosen.total()).min(rest.len() as u64) as usize {
            self.random.choose(rest, count);
            let (drawn, others) = rest.split_at_mut(count);
            self.keep_each_that_fits(drawn)?;
            rest = others;
        }
        Ok(())
    }

    /// Takes the presses in turn. Without a table, it pays to test many at once, since they mostly all fit.
    fn keep_each_that_fits(&mut self, buttons: &[usize]) -> Fallible<()> {
        let states = self.chosen.states();
        if let Some(known) = &mut self.excesses {
            self.steps += buttons.len() as u64 * known.table.patterns as u64;
            for &button in buttons {
                self.limits.poll()?;
                if known.allows(button, self.chosen.get(button), states) {
                    known.record(button, self.chosen.get(button), states, 1);
                    self.chosen.add_at(button, 1);
                }
            }
            return Ok(());
        }
        let mut more = self.chosen.clone();
        buttons.iter().for_each(|&button| more.add_at(button, 1));
        if self.is_shortest(&more)? {
            self.chosen = more;
        } else if buttons.len() > 1 {
            self.excesses = self.tabulate()?;
            let (first, second) = buttons.split_at(buttons.len() / 2);
            self.keep_each_that_fits(first)?;
            self.keep_each_that_fits(second)?;
        }
        Ok(())
    }

    fn is_shortest(&mut self, presses: &Digits) -> Fallible<bool> {
        let (lights, mut budget) = (self.lights, Budget::new(self.limits));
        if lights.orders(self.limits)?.is_empty() {
            return Ok(true);
        }
        let minimum = fewest::minimise(lights, &lights.wiring.effect(presses), presses.clone(), &mut budget)?;
        self.steps += budget.spent() + 1000 * presses.len() as u64;
        if minimum.presses.total() < presses.total() || minimum.is_proved() {
            return Ok(minimum.presses.total() == presses.total());
        }
        let wanted = counted(self.target, "press");
        Err(Problem::limit(format!("on this wiring, it is out of reach to prove that a level needs {wanted}"))
            .help("ask for fewer presses, or use a board with a smaller `nullity`; `--timeout` allows more time"))
    }

    fn tabulate(&self) -> Fallible<Option<Excesses>> {
        let (orders, buttons, states) = (self.lights.orders(self.limits)?, self.chosen.len(), self.chosen.states());
        if !self.may_use_table || pattern_count(&orders, MAX_TABLE_ENTRIES / buttons).is_none() {
            return Ok(None);
        }
        let table = QuietTable::new(buttons, &self.lights.quiet_patterns(self.limits)?, &orders, self.limits)?;
        let mut excesses = vec![0; table.patterns];
        for button in 0..buttons {
            excesses.iter_mut().zip(table.of_button(button)).for_each(|(excess, &quiet)| *excess += i64::from(quiet));
        }
        let mut known = Excesses { table, excesses };
        for (button, presses) in self.chosen.iter().enumerate() {
            (0..presses).for_each(|count| known.record(button, count, states, 1));
        }
        Ok(Some(known))
    }
}
