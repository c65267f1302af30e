//! Built-ins on Grundy values.

use super::folds::Fold;
use super::{Builtin, Call, Role, at_least, builtin, folded};
use crate::base::{Fallible, IntOp, Limits, overflow};
use crate::language::value::Value;
use crate::math::numbers;

pub const BUILTINS: &[Builtin] = &[
    builtin("mex(xs: [int]) -> int", "the least natural that is not in xs", |c| {
        let list = c.list(0)?;
        let values = list.ints(c.limits())?;
        let mut seen = vec![false; values.len() + 1];
        for &value in values.iter().filter(|&&value| (0..values.len() as i64).contains(&value)) {
            seen[value as usize] = true;
        }
        Ok(seen.iter().take_while(|&&seen| seen).count().into())
    })
    .role(Role::Mex),
    folded("nim_sum(xs: [int]) -> int", "the xor of all of xs", Fold::Combine(IntOp::Xor)),
    builtin("nim_product(a: int, b: int) -> int", "Conway's product of two nimbers", |c| {
        let product = numbers::nim_product(c.at_least(0, 0, "a nimber")? as u64, c.at_least(1, 0, "a nimber")? as u64);
        i64::try_from(product).map(Value::Int).map_err(|_| overflow("this nim product"))
    }),
    builtin(
        "nim_sum_counts(xs: [int], k: int, modulus: int = none) -> [int]",
        "entry v counts the ordered k-tuples of entries of xs whose xor is v",
        nim_sum_counts,
    ),
    builtin(
        "period(xs: [T]) -> (int, int)",
        "the `(start, length)` of the shortest pattern that repeats three times and fills half of xs; else `(0, 0)`",
        |c| {
            let list = c.list(0)?;
            c.limits().reserve(list.len(), size_of::<Value>())?;
            let (start, length) = numbers::period(&list.iter().collect::<Vec<_>>()).unwrap_or((0, 0));
            Ok(Value::Pair(start as i64, length as i64))
        },
    ),
];

/// The Walsh–Hadamard transform turns xor-convolution into a product, so k-tuples are a k-th power.
///
/// The inverse transform divides by the length, which may have no inverse under the modulus. So the work is done
/// modulo `modulus * length`, where the division is exact. If no modulus is given, `2^63` is used: a count that
/// overflows it is detected, because the sum of all counts is known.
fn nim_sum_counts(call: &mut Call) -> Fallible<Value> {
    let limits = call.limits();
    let list = call.list(0)?;
    let values = list.ints(limits)?;
    let tuple_size = call.at_least(1, 0, "k")? as u64;
    let largest =
        values.iter().try_fold(0, |largest, &value| at_least(value, 0, "an entry").map(|v| v.max(largest)))?;
    let length = (largest as u64 + 1).next_power_of_two();
    limits.reserve(length, 24)?;
    let given = call.optional(2).map(|modulus| at_least(modulus.int(), 1, "the modulus")).transpose()?;
    let wide = given.map_or(1 << 63, |modulus| modulus as u128) * u128::from(length);

    let mut counts = vec![0u128; length as usize];
    values.iter().for_each(|&value| counts[value as usize] = (counts[value as usize] + 1) % wide);
    transform(&mut counts, wide, limits)?;
    for count in &mut counts {
        limits.poll()?;
        *count = wide_power(*count, tuple_size, wide);
    }
    transform(&mut counts, wide, limits)?;
    counts.iter_mut().for_each(|count| *count /= u128::from(length));

    // A count that wrapped makes the sum fall short of the number of tuples.
    let tuples = (values.len() as u128).checked_pow(tuple_size.min(128) as u32);
    if given.is_none() && tuples != Some(counts.iter().sum()) {
        return Err(overflow("a count").help("add `modulus = …` to get the counts modulo a number"));
    }
    Ok(counts.into_iter().map(|count| count as i64).collect())
}

fn transform(counts: &mut [u128], modulus: u128, limits: &Limits) -> Fallible<()> {
    for level in 0..counts.len().ilog2() {
        limits.poll()?;
        for block in counts.chunks_mut(2 << level) {
            let (low, high) = block.split_at_mut(1 << level);
            for (a, b) in low.iter_mut().zip(high) {
                (*a, *b) = ((*a + *b) % modulus, (*a + modulus - *b) % modulus);
            }
        }
    }
    Ok(())
}

/// `base ** exponent % modulus`, for a modulus below 2^111.
fn wide_power(base: u128, exponent: u64, modulus: u128) -> u128 {
    let multiply = |a: u128, b: u128| match a.checked_mul(b) {
        Some(product) => product % modulus,
        None => (0..7).rev().fold(0, |high, digit| ((high << 16) + a * (b >> (16 * digit) & 0xffff)) % modulus),
    };
    (0..64 - exponent.leading_zeros()).rev().fold(1 % modulus, |power, bit| {
        let square = multiply(power, power);
        if exponent >> bit & 1 == 1 { multiply(square, base) } else { square }
    })
}
