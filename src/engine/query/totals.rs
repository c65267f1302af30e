//! Works out a `count` or a `sum` on automata, where its ranges are too long to run through.

use std::ops::ControlFlow::Continue;
use std::time::Duration;

use crate::base::{Cause, Fallible, Problem, overflow};
use crate::compile::analysis::{FormulaReader, Symbolic, Way};
use crate::engine::settings::Strategy;
use crate::engine::state::Engine;
use crate::engine::theory::{Lemmas, rule_out};
use crate::language::builtins::Role;
use crate::language::builtins::folds::Fold;
use crate::language::check::program::{Clause, Expr, Kind, Pattern};
use crate::language::eval::{Interpreter, LongTotals};
use crate::language::value::Value;
use crate::math::laws::automata::Prover;
use crate::math::laws::term::{Term, Var, all, number};
use crate::math::solve::search::without_unwinding;

/// A loop is long if it takes this many steps for each stone of a huge heap.
const LONG_STEPS_PER_STONE: f64 = 160.0;
/// Automata get this long for each step that they would save, which is less than any step takes.
const SECONDS_PER_STEP: f64 = 0.5e-9;
/// The user is told why a loop of more steps is run after all.
const STEPS_WORTH_A_NOTE: f64 = 1e11;

impl LongTotals for Engine {
    fn long_total(&mut self, total: &Expr, locals: &[Value]) -> Fallible<Option<i64>> {
        let Kind::Loop { clauses, default, .. } = &*total.kind else { return Ok(None) };
        if !self.may_use(Strategy::LawForHuge) {
            return Ok(None);
        }
        let (slots, limits) = (slots_of(total).max(locals.len()), self.limits.clone());
        let locals: Vec<&Value> = locals.iter().collect();
        let steps = [false, true].map(|by_last| steps(&mut Interpreter::new(self, &locals, slots), clauses, by_last));
        let steps = steps[0].max(steps[1]);
        if steps < LONG_STEPS_PER_STONE * self.settings().huge as f64 {
            return Ok(None);
        }
        let value = |modulus| {
            without_unwinding(self, |engine| Ok(Interpreter::new(engine, &locals, slots).eval(modulus)?.int()))
        };
        let modulus = default.as_ref().map(value).transpose()?;
        modulus.iter().try_for_each(|&modulus| Fold::modulo(0, modulus).map(drop))?;
        let patience = Duration::try_from_secs_f64(steps * SECONDS_PER_STEP).unwrap_or(Duration::MAX);
        match limits.attempt(patience.max(self.settings().first_hunt / 10), || {
            by_automata(self, total, &locals, slots, modulus)
        }) {
            Ok(Some(sum)) => sum
                .and_then(|sum| i64::try_from(sum).ok())
                .map(Some)
                .ok_or_else(|| overflow("this total").help("`modulus = m` gives the total modulo m")),
            Err(reason) if reason.cause == Cause::Limit && steps > STEPS_WORTH_A_NOTE && limits.poll().is_ok() => {
                let place = self.world.sources().place(total.span);
                let note = format!(
                    "the loop at {place} may take {steps:.0e} steps, and is run through, since {}",
                    reason.message
                );
                self.notes.add_guess(total.span, note);
                Ok(None)
            }
            _ => limits.poll().map(|()| None),
        }
    }
}

/// The number of slots that an expression uses.
fn slots_of(expr: &Expr) -> usize {
    let mut slots = 0;
    expr.visit(&mut |expr| {
        let bound = match &*expr.kind {
            Kind::Let(pattern, ..) => pattern.slots(),
            Kind::Loop { clauses, .. } => clauses.iter().flat_map(Clause::bound_slots).collect(),
            _ => Vec::new(),
        };
        slots = bound.into_iter().map(|slot| slot + 1).fold(slots, usize::max);
    });
    slots
}

/// Estimates the steps of a loop, by going down its clauses with the first or the last member of each collection. It
/// stops at one that might be costly to work out twice.
fn steps(run: &mut Interpreter<Engine>, clauses: &[Clause], by_last: bool) -> f64 {
    let mut steps = 1.0;
    for clause in clauses.iter().filter(|clause| !matches!(clause, Clause::If(_))) {
        let is_costly = |kind: &Kind| match kind {
            Kind::Call(id, _) => {
                let function = run.host.world.program().function(*id);
                function.recursive || function.calls_solver
            }
            Kind::Builtin(builtin, _) => builtin.role.calls_solver(),
            kind => matches!(kind, Kind::Loop { .. }),
        };
        let is_listed = matches!(clause.expr().role(), None | Some((Role::Range { .. }, _)));
        match clause {
            _ if clause.expr().contains(is_costly) => break,
            Clause::For(pattern, collection) if is_listed && let Ok(Value::List(list)) = run.eval(collection) => {
                steps *= list.len() as f64;
                let Some(member) = (if by_last { list.iter().next_back() } else { list.iter().next() }) else { break };
                let Pattern::Bind(slot) = pattern else { break };
                run.locals[*slot] = member;
            }
            Clause::Let(..) if run.for_each(std::slice::from_ref(clause), &mut |_| Ok(Continue(()))).is_ok() => {}
            _ => break,
        }
    }
    steps
}

/// Gives `None` if the sum overflows.
fn by_automata(
    engine: &mut Engine,
    total: &Expr,
    locals: &[&Value],
    slots: usize,
    modulus: Option<i64>,
) -> Fallible<Option<i128>> {
    let (limits, modulus) = (engine.limits.clone(), modulus.map(i128::from));
    let known = locals.iter().map(|&local| Symbolic::Known(local.clone())).collect();
    let mut reader = FormulaReader::new(engine, known, slots);
    let (ways, quotients) = (reader.read_ways(total)?, reader.quotients());
    let (hazards, mut prover) = (reader.hazards, Prover::patient(&limits));
    rule_out(engine, &hazards, &all([]), &mut prover)?;
    let (mut sum, mut used) = (Some(0i128), Vec::new());
    for Way { loops, reached, item } in ways {
        let (counted, item) = match (item.term(), item.claim()) {
            (Some(item), _) => (reached, item),
            (_, Some(holds)) => (reached.and(&holds), number(1)),
            _ => return Err(Problem::limit("the prover cannot read its item")),
        };
        let laws = Lemmas::for_terms(engine, &counted, std::slice::from_ref(&item))?;
        let renumber =
            &mut |term: &Term| Some(Term::Var(loops.iter().position(|each| *term == Term::Var(each.var))? as Var));
        let (counted, item) = (laws.claim(&counted).replaced(renumber), laws.term(&item).replaced(renumber));
        let own = prover.total(&counted, loops.len(), &item, modulus)?;
        sum = sum.zip(own).and_then(|(sum, own)| sum.checked_add(own));
        used.push(laws);
    }
    used.iter().for_each(|laws| laws.announce(engine));
    quotients.into_iter().for_each(|used| engine.notes.add_quotient(used));
    Ok(sum.map(|sum| modulus.map_or(sum, |modulus| sum.rem_euclid(modulus))))
}
