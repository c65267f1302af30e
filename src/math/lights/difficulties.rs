//! Counts the solvable boards of a wiring by their fewest presses: the weight distribution of the coset leaders.
//!
//! Independent groups of buttons are counted apart. Their presses add up, so their counts multiply as polynomials.

use std::ops::RangeInclusive;

use hashbrown::{HashMap, HashSet};
use itertools::{Itertools, izip};

use super::fewest::Budget;
use super::groups::Group;
use super::quiet_table::pattern_count;
use super::{Digits, Lights};
use crate::base::{Fallible, Limits, Problem, overflow};
use crate::math::numbers::gcd;

/// A table of boards has a byte for each, and must fit on a 32-bit machine too.
const MAX_TABLE_ENTRIES: u64 = 1 << 30;
const FIRST_STEPS: u64 = 1 << 22;
const MAX_MERGED_PATTERNS: usize = 1 << 10;
/// What it costs to look up and store one profile or board, in steps of the budget.
const STEPS_PER_LOOKUP: u64 = 400;
/// Marks a quiet pattern that can no longer give the fewest presses.
const BEATEN: u32 = u32::MAX / 2;

const SAMPLE: &str = "take a sample, with `fewest(scramble(l, seed))` for many seeds";

/// Entry k counts the boards whose fewest presses are k. A count that is too large stays at the maximum.
type Counts = Vec<u64>;

impl Lights {
    pub fn difficulties(&self, limits: &Limits) -> Fallible<Vec<i64>> {
        let too_many = || overflow("the number of boards of some difficulty").help(SAMPLE);
        let (states, orders) = (self.wiring.states, self.orders(limits)?);
        let pressable = self.wiring.pressable().count() as f64;
        let quiet_bits: f64 = orders.iter().map(|&order| f64::from(order).log2()).sum();
        let board_bits = pressable * f64::from(states).log2() - quiet_bits;
        if board_bits > 64.0 + (pressable * f64::from(states)).max(1.0).log2() {
            return Err(too_many());
        }
        let (groups, mut budget) = (Group::all_of(self, limits)?, Budget::new(limits));
        let mut counts = vec![1];
        for group in &groups {
            counts = product(&counts, &count(group, &mut budget)?.ok_or_else(out_of_reach)?, limits)?;
        }
        for _ in 0..self.lone_buttons(&groups) {
            counts = product(&counts, &vec![1; states as usize], limits)?;
        }
        counts.into_iter().map(|count| i64::try_from(count).map_err(|_| too_many())).collect()
    }

    /// Bounds on the fewest presses of the hardest board. They meet if the budget lets every group be counted.
    pub(super) fn hardest(&self, budget: &mut Budget) -> Fallible<RangeInclusive<u64>> {
        let groups = Group::all_of(self, budget.limits)?;
        let mut least = self.lone_buttons(&groups) as u64 * u64::from(self.wiring.states - 1);
        let mut most = least;
        for group in &groups {
            let hardest = count(group, budget)?.map(|counts| counts.len() as u64 - 1);
            least += hardest.unwrap_or(0);
            most += hardest.unwrap_or_else(|| most_presses(group));
        }
        Ok(least..=most)
    }

    /// The number of buttons that every solution of a board presses alike.
    fn lone_buttons(&self, groups: &[Group]) -> usize {
        self.wiring.pressable().count() - groups.iter().map(|group| group.buttons.len()).sum::<usize>()
    }
}

fn out_of_reach() -> Problem {
    Problem::limit("there are too many boards on this wiring to count them by their fewest presses")
        .help(format!("`--timeout` lets it go on for longer; or {SAMPLE}"))
}

fn product(a: &[u64], b: &[u64], limits: &Limits) -> Fallible<Counts> {
    let mut product = vec![0; a.len() + b.len() - 1];
    for (shift, &factor) in a.iter().enumerate() {
        limits.poll()?;
        for (sum, &count) in product[shift..].iter_mut().zip(b) {
            *sum = count.saturating_mul(factor).saturating_add(*sum);
        }
    }
    Ok(product)
}

/// No board needs more presses than the mean of its solutions, nor more than any one of them.
fn most_presses(group: &Group) -> u64 {
    let states = u64::from(group.states());
    // A button's counts run evenly through steps of one size, from a start below that size.
    let twice_the_mean = |button: usize| {
        states - 2 + group.generators.iter().fold(states, |step, generator| gcd(step, generator.get(button).into()))
    };
    let by_mean = (0..group.buttons.len()).map(twice_the_mean).sum::<u64>() / 2;
    by_mean.min(group.press_bounds().iter().map(|&counts| u64::from(counts - 1)).sum())
}

/// Gives `None` if no method fits the budget.
fn count(group: &Group, budget: &mut Budget) -> Fallible<Option<Counts>> {
    // The cost of profiles is known only afterwards, and is often tiny.
    if let Some(counts) = budget.capped(FIRST_STEPS, |budget| by_profiles(group, budget))? {
        return Ok(Some(counts));
    }
    let (buttons, nullity) = (group.buttons.len() as u64, group.generators.len() as u64);
    let boards = group.press_bounds().into_iter().fold(1u64, |boards, bound| boards.saturating_mul(bound.into()));
    let fits = |steps_each: u64, bytes_each: usize| {
        budget.affords(boards.saturating_mul(steps_each)) && budget.limits.reserve(boards, bytes_each).is_ok()
    };
    if group.states() == 2 && boards <= MAX_TABLE_ENTRIES && fits(nullity, 1) {
        by_table(group, budget.limits).map(Some)
    } else if fits(buttons * (STEPS_PER_LOOKUP + buttons * nullity), 2 * size_of::<Digits>() + 8 * group.buttons.len())
    {
        by_search(group, budget.limits).map(Some)
    } else {
        by_profiles(group, budget)
    }
}

/// For few boards: reaches each from the goal, breadth first. A board is named by its solution within `press_bounds`.
pub(super) fn by_search(group: &Group, limits: &Limits) -> Fallible<Counts> {
    let mut nearest = vec![Digits::filled(group.buttons.len(), group.states(), 0)];
    let (mut seen, mut counts): (HashSet<Digits>, _) = (nearest.iter().cloned().collect(), Vec::new());
    while !nearest.is_empty() {
        counts.push(nearest.len() as u64);
        for (mut board, button) in std::mem::take(&mut nearest).into_iter().cartesian_product(0..group.buttons.len()) {
            limits.poll()?;
            board.add_at(button, 1);
            group.reduce(&mut board);
            if seen.insert(board.clone()) {
                nearest.push(board);
            }
        }
    }
    Ok(counts)
}

/// For two states: keeps the fewest presses of every board.
///
/// A board is named by its one solution that presses no pivot, whose presses are the first estimate. A pivot does what
/// the rest of its generator does, so one pass for each pivot lets it stand in for those presses.
pub(super) fn by_table(group: &Group, limits: &Limits) -> Fallible<Counts> {
    let others = group.press_bounds().into_iter().positions(|counts| counts == 2).collect_vec();
    let mut fewest: Vec<u8> = (0..1usize << others.len()).map(|board| board.count_ones() as u8).collect();
    let as_board = |generator: &Digits| -> usize {
        others.iter().enumerate().map(|(bit, &button)| (generator.get(button) as usize) << bit).sum()
    };
    for pivot in group.generators.iter().map(as_board).filter(|&pivot| pivot != 0) {
        let half = 1 << pivot.ilog2();
        for block in fewest.chunks_exact_mut(2 * half) {
            let (low, high) = block.split_at_mut(half);
            for (index, own) in low.iter_mut().enumerate() {
                let other = &mut high[(index ^ pivot) & (half - 1)];
                (*own, *other) = ((*own).min(*other + 1), (*other).min(*own + 1));
            }
        }
        limits.poll()?;
    }
    let mut counts = vec![0; usize::from(fewest.iter().copied().max().unwrap_or(0)) + 1];
    fewest.iter().for_each(|&presses| counts[usize::from(presses)] += 1);
    Ok(counts)
}

/// For any number of states and few quiet patterns: chooses one solution of each board, button by button.
///
/// The *profile* of a choice so far says, for each quiet pattern, how many more presses the choice has with that
/// pattern added than with the best one. The rest of the count depends on nothing else, so equal profiles are merged.
pub(super) fn by_profiles(group: &Group, budget: &mut Budget) -> Fallible<Option<Counts>> {
    let (states, limits) = (group.states(), budget.limits);
    let Some(patterns) = pattern_count(&group.orders(), MAX_MERGED_PATTERNS) else { return Ok(None) };
    if !budget.affords(group.buttons.len() as u64 * (patterns * patterns) as u64) {
        return Ok(None);
    }
    // In this order, one generator after another has no button left, and so stops telling profiles apart.
    let table = group.quiet_table(limits)?;
    let is_spared = |&button: &usize| table.of_button(button).iter().map(|&quiet| quiet == 0).collect_vec();
    let group = group.reordered(&(0..group.buttons.len()).sorted_by_cached_key(is_spared).collect_vec(), limits)?;
    let table = group.quiet_table(limits)?;
    // One button lets the second pattern catch up on the first by this much at the most.
    let gains = |button: usize| {
        let pairs = table.of_button(button).iter().cartesian_product(table.of_button(button));
        pairs.map(|(&ahead, &behind)| (u32::from(ahead) + states - u32::from(behind)) % states)
    };
    let mut gains_left = vec![0; patterns * patterns];
    for button in 0..group.buttons.len() {
        gains_left.iter_mut().zip(gains(button)).for_each(|(left, gain)| *left += gain);
    }
    let mut profiles: HashMap<Vec<u32>, Counts> = HashMap::from([(vec![0; patterns], vec![1])]);
    let mut profile = vec![0; patterns];
    for (button, choices) in group.press_bounds().into_iter().enumerate() {
        gains_left.iter_mut().zip(gains(button)).for_each(|(left, gain)| *left -= gain);
        // Of the patterns that press the remaining buttons alike, the first stands for the best.
        let first_alike = gains_left.chunks(patterns).filter_map(|row| row.iter().position(|&gain| gain == 0));
        let (first_alike, mut next) = (first_alike.collect_vec(), HashMap::<Vec<u32>, Counts>::new());
        for ((earlier, counts), presses) in profiles.iter().cartesian_product(0..choices) {
            if !budget.spend(STEPS_PER_LOOKUP + 4 * (patterns + counts.len()) as u64)? {
                return Ok(None);
            }
            profile.fill(BEATEN);
            for (excess, &quiet, &first) in izip!(earlier, table.of_button(button), &first_alike) {
                let added = presses + u32::from(quiet);
                profile[first] = profile[first].min(excess + added.min(added.wrapping_sub(states)));
            }
            let least = normalise(&mut profile, &gains_left) as usize;
            limits.grow(&mut next, 1)?;
            add_shifted(next.entry_ref(&profile[..]).or_default(), counts, least);
        }
        profiles = next;
    }
    let mut total = Vec::new();
    profiles.values().for_each(|counts| add_shifted(&mut total, counts, 0));
    Ok(Some(total))
}

/// Takes the least entry from all, and returns it. The patterns that can no longer catch up with it are marked.
fn normalise(profile: &mut [u32], gains_left: &[u32]) -> u32 {
    let best = profile.iter().position_min().expect("there is a quiet pattern");
    let (least, gains) = (profile[best], &gains_left[best * profile.len()..]);
    for (excess, &gain) in profile.iter_mut().zip(gains) {
        *excess = if *excess - least < gain { *excess - least } else { BEATEN };
    }
    profile[best] = 0;
    least
}

fn add_shifted(sum: &mut Counts, counts: &[u64], shift: usize) {
    sum.resize(sum.len().max(shift + counts.len()), 0);
    sum[shift..].iter_mut().zip(counts).for_each(|(sum, &count)| *sum = sum.saturating_add(count));
}
