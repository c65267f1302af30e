//! Reads what `pattern` is asked about as a formula.

use itertools::Itertools;

use crate::base::{Fallible, Problem};
use crate::compile::analysis::{FormulaReader, Hazard, Symbolic};
use crate::engine::results::{LawOf, QuotientUsed};
use crate::engine::state::Engine;
use crate::language::builtins::Role;
use crate::language::check::Scope;
use crate::language::check::program::{self, Clause, Command, Expr, Kind};
use crate::language::value::Type;
use crate::math::laws::code::LawFunction;
use crate::math::laws::guessing::Sample;
use crate::math::laws::term::{Claim, Term, all, number};

/// One column of the table, which a law is sought for.
#[derive(Clone, Copy)]
pub(super) struct Column<'a> {
    pub command: &'a Command,
    pub scope: &'a Scope,
    pub names: &'a [String],
    /// The least and the greatest value of each variable.
    pub bounds: &'a [(i128, i128)],
    pub points: &'a [Sample],
    /// For a law of the losses, the values are 1 for a lost position and 0 for any other.
    pub of: LawOf,
}

/// A column as a formula in the variables, where `domain` holds.
pub(super) struct Subject {
    pub term: Term,
    pub domain: Claim,
    pub hazards: Vec<Hazard>,
    /// The term has their tables in it.
    pub quotients: Vec<QuotientUsed>,
}

/// Where a law is to be proved.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Domain {
    Everywhere,
    /// The law need hold only where the command's `if` clauses, steps and dependent bounds do.
    Hypothesis,
}

/// Whether a clause runs over all the ints between two constants, which only say where the table ends.
pub(super) fn is_plain_range(clause: &Clause) -> bool {
    let is_range = |range: &Expr| matches!(range.role(), Some((Role::Range { .. }, bounds)) if bounds.len() == 2);
    matches!(clause, Clause::For(program::Pattern::Bind(_), range) if range.closed && is_range(range))
}

pub(super) fn has_hypothesis(command: &Command) -> bool {
    !command.cases.iter().all(is_plain_range)
}

/// What a clause says about the variables.
fn hypothesis(clause: &Clause, reader: &mut FormulaReader) -> Fallible<Vec<Claim>> {
    match (clause, &*clause.expr().kind) {
        (Clause::If(condition), _) => Ok(vec![reader.read_claim(condition)?]),
        (Clause::For(program::Pattern::Bind(slot), range), Kind::Builtin(builtin, bounds))
            if let (Role::Range { inclusive }, [Some(start), Some(end), step]) = (builtin.role, &bounds[..]) =>
        {
            reader.dependent_bounds(&Term::Var(*slot as u32), [start, end], inclusive, step.as_ref())
        }
        _ => Ok(Vec::new()),
    }
}

impl Column<'_> {
    pub fn has_truths(&self) -> bool {
        self.of == LawOf::Losses || self.command.subjects[0].ty == Type::Bool
    }

    pub fn function(&self, body: &Term) -> LawFunction {
        let (parameters, takes_naturals) = (self.names.to_vec(), self.bounds.iter().all(|&(low, _)| low >= 0));
        LawFunction { of: self.of, parameters, body: body.clone(), gives_truth: self.has_truths(), takes_naturals }
    }
}

pub(super) fn read_subject(engine: &mut Engine, column: Column, domain: Domain) -> Fallible<Subject> {
    let Column { command, names, bounds, of, .. } = column;
    if bounds.iter().any(|(low, _)| *low < 0) {
        return Err(Problem::limit("the prover speaks only of naturals"));
    }
    let lower_bounds = bounds.iter().zip(0..).filter(|((low, _), _)| *low > 0);
    let mut claims = lower_bounds.map(|((low, _), var)| number(*low).at_most(&Term::Var(var))).collect_vec();
    let unknowns = (0..names.len() as u32).map(|var| Symbolic::Int(Term::Var(var))).collect();
    let mut reader = FormulaReader::new(engine, unknowns, command.slots);
    claims.iter().for_each(|claim| reader.assume(claim.clone()));
    for clause in command.cases.iter().filter(|_| domain == Domain::Hypothesis) {
        for claim in hypothesis(clause, &mut reader)? {
            reader.assume(claim.clone());
            claims.push(claim);
        }
    }
    let subject = &command.subjects[0];
    let term = match subject.ty {
        Type::Position if of == LawOf::Losses => reader.read_value(subject, of)?.equals(&number(0)).indicator(),
        Type::Position => reader.read_value(subject, of)?,
        Type::Bool => reader.read_claim(subject)?.indicator(),
        _ => reader.read_term(subject)?,
    };
    let (quotients, hazards) = (reader.quotients(), reader.hazards);
    quotients.iter().for_each(|used| engine.notes.add_quotient(used.clone()));
    Ok(Subject { term, domain: all(claims), hazards, quotients })
}
