//! The numbers of variables. Each kind has a range of its own, so that one is never taken for another. The parameters
//! of a game or a claim come first, from 0.

use super::term::Var;

/// The variables of loops, `any` and `all` are numbered from here.
pub const FIRST_BOUND_VAR: Var = 1 << 10;
/// A proof's own unknowns, such as the value that an option may have, are numbered from here.
pub const FIRST_PROOF_VAR: Var = 1 << 29;
/// The residues of a relaxed claim are numbered from here.
pub const FIRST_RESIDUE: Var = 3 << 28;
/// The helpers of a translation are numbered from here.
pub const FIRST_HELPER: Var = 1 << 30;
/// No formula has this variable, so it can be put beside any.
pub const SPARE: Var = Var::MAX;

const _: () =
    assert!(FIRST_BOUND_VAR < FIRST_PROOF_VAR && FIRST_PROOF_VAR < FIRST_RESIDUE && FIRST_RESIDUE < FIRST_HELPER);
