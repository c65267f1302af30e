//! The functions on plain words that generated code calls. They need no activation, so any thread may run them.
//!
//! # Safety
//! Generated code passes arrays of the stated length or capacity.
#![allow(unsafe_op_in_unsafe_fn)]

use std::slice::{from_raw_parts, from_raw_parts_mut};

use smallvec::SmallVec;

use crate::math::{board, numbers};

pub extern "C" fn is_prime(n: i64) -> i64 {
    u64::try_from(n).is_ok_and(numbers::is_prime).into()
}

/// The one result that does not fit an int comes out negative.
pub extern "C" fn gcd(a: i64, b: i64) -> i64 {
    numbers::gcd(a.unsigned_abs(), b.unsigned_abs()) as i64
}

pub extern "C" fn mul_mod(a: i64, b: i64, modulus: i64) -> i64 {
    let wide = || (i128::from(a) * i128::from(b)).rem_euclid(modulus.into()) as i64;
    a.checked_mul(b).map_or_else(wide, |product| product.rem_euclid(modulus))
}

pub extern "C" fn pow_mod(base: i64, exponent: i64, modulus: i64) -> i64 {
    numbers::pow_mod(base.rem_euclid(modulus) as u64, exponent as u64, modulus as u64) as i64
}

/// Writes as many numbers as there is room for, and returns how many there are.
unsafe fn write(numbers: &[u64], out: *mut u64, capacity: usize) -> usize {
    numbers.iter().take(capacity).enumerate().for_each(|(index, &n)| out.add(index).write(n));
    numbers.len()
}

pub unsafe extern "C" fn divisors(n: u64, out: *mut u64, capacity: usize) -> usize {
    write(&numbers::divisors(n), out, capacity)
}

pub unsafe extern "C" fn factors(n: u64, out: *mut u64, capacity: usize) -> usize {
    write(&numbers::factors(n), out, capacity)
}

pub unsafe extern "C" fn mex(values: *const u64, len: usize) -> usize {
    let mut seen = SmallVec::<[u64; 20]>::from_elem(0, len / 64 + 1);
    for &value in from_raw_parts(values, len).iter().filter(|&&value| value < len as u64) {
        seen[value as usize / 64] |= 1 << (value % 64);
    }
    let full = seen.iter().take_while(|&&word| word == u64::MAX).count();
    64 * full + seen[full].trailing_ones() as usize
}

/// Sorts `len` members of so many words each.
pub unsafe extern "C" fn sort(members: *mut i64, len: usize, words: usize) -> usize {
    let all = from_raw_parts_mut(members, len * words);
    match words {
        1 => all.sort_unstable(),
        2 => all.as_chunks_mut::<2>().0.sort_unstable(),
        _ => {
            let mut members: Vec<&[i64]> = all.chunks(words).collect();
            members.sort_unstable();
            let sorted = members.concat();
            all.copy_from_slice(&sorted);
        }
    }
    len
}

/// The canonical form of a board of up to 8 by 8 cells, with a byte for each row.
pub extern "C" fn canonical_bytes(cells: u64, rectangle: &mut [u64; 2]) -> u64 {
    let (sides, cells) = if cells == 0 { ([0; 2], 0) } else { board::canonical_bytes(cells) };
    *rectangle = sides.map(u64::from);
    cells
}

/// The same for any small board. `out` takes the rows, the columns and the two halves of the mask.
pub extern "C" fn canonical_cells(low: u64, high: u64, stride: u64, new_stride: u64, out: &mut [u64; 4]) -> u64 {
    let ([rows, cols], cells) =
        board::canonical_mask(u128::from(low) | u128::from(high) << 64, stride as u32, |_| new_stride as u32);
    *out = [rows.into(), cols.into(), cells as u64, (cells >> 64) as u64];
    0
}
