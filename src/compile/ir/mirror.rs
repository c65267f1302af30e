//! Halves the loops of moves that split a position, where the second half only gives the same two parts the other way
//! round.

use std::collections::BTreeMap;

use super::{Lowered, free_slots};
use crate::base::{Comparison, IntOp, with_stack};
use crate::language::builtins::{self, Role};
use crate::language::check::program::{Clause, Expr, Game, Kind, Pattern, Rule, Slot};
use crate::language::value::Value;

/// A sum of multiples of locals. The key `None` has the constant.
#[derive(Clone, Default, PartialEq)]
struct Combination(BTreeMap<Option<Slot>, i128>);

impl Combination {
    fn of(key: Option<Slot>, factor: i64) -> Self {
        Self::default().plus(&Self([(key, 1)].into()), factor.into())
    }

    fn plus(mut self, other: &Self, times: i128) -> Self {
        other.0.iter().for_each(|(key, factor)| *self.0.entry(*key).or_default() += factor * times);
        self.0.retain(|_, factor| *factor != 0);
        self
    }
}

/// Reads the expressions inside one loop.
struct Mirror {
    counter: Slot,
    /// The counter of the mirrored step, less the counter itself.
    change: Combination,
    /// The `let`s inside the loop.
    defined: BTreeMap<Slot, Combination>,
}

impl Mirror {
    fn read(&self, expr: &Expr) -> Option<Combination> {
        with_stack(|| match &*expr.kind {
            Kind::Constant(Value::Int(n)) => Some(Combination::of(None, *n)),
            Kind::Local(slot) => {
                Some(self.defined.get(slot).cloned().unwrap_or_else(|| Combination::of(Some(*slot), 1)))
            }
            Kind::Arithmetic(op @ (IntOp::Add | IntOp::Subtract), a, b) => {
                Some(self.read(a)?.plus(&self.read(b)?, if *op == IntOp::Add { 1 } else { -1 }))
            }
            _ => None,
        })
        .filter(|sum| sum.0.values().all(|factor| factor.abs() < 1 << 40))
    }

    fn mirrored(&self, sum: &Combination) -> Combination {
        sum.clone().plus(&self.change, sum.0.get(&Some(self.counter)).copied().unwrap_or(0))
    }

    fn is_steady(&self, expr: &Expr) -> bool {
        free_slots(expr).iter().all(|slot| *slot != self.counter && !self.defined.contains_key(slot))
    }

    /// Whether a guard holds at a step exactly when it holds at the mirrored one.
    fn keeps(&self, guard: &Expr) -> bool {
        let Kind::Compare(left, links) = &*guard.kind else { return self.is_steady(guard) };
        self.is_steady(guard)
            || matches!(&links[..], [(Comparison::Equal | Comparison::NotEqual, right)] if self.swaps(left, right))
    }

    /// Whether each of two expressions has at one step the value that the other has at the mirrored one.
    fn swaps(&self, a: &Expr, b: &Expr) -> bool {
        match (&*a.kind, &*b.kind) {
            (Kind::Constant(a), Kind::Constant(b)) => a == b,
            _ => self.read(a).zip(self.read(b)).is_some_and(|(a, b)| self.mirrored(&a) == b),
        }
    }
}

impl Lowered<Game> {
    /// The same game for whatever needs only the set of its options.
    pub fn without_mirrored_splits(mut self) -> Self {
        for rule in &mut self.0.moves {
            if let Some((place, half)) = halved_loop(rule)
                && let Clause::For(_, range) = &mut rule.clauses[place]
            {
                *range = half;
            }
        }
        self
    }
}

/// The place of a rule's last loop and the first half of its range, if the second half gives nothing new.
fn halved_loop(rule: &Rule) -> Option<(usize, Expr)> {
    let place = rule.clauses.iter().rposition(|clause| matches!(clause, Clause::For(..)))?;
    let Clause::For(Pattern::Bind(counter), range) = &rule.clauses[place] else { return None };
    let (Role::Range { inclusive }, ends) = range.role().filter(|(_, ends)| ends.len() == 2)? else { return None };
    let mut mirror = Mirror { counter: *counter, change: Combination::default(), defined: BTreeMap::new() };
    let both_ends =
        mirror.read(ends[0])?.plus(&mirror.read(ends[1])?, 1).plus(&Combination::of(None, 1), -i128::from(!inclusive));
    mirror.change = both_ends.plus(&Combination::of(Some(*counter), 1), -2);
    for clause in &rule.clauses[place + 1..] {
        match clause {
            Clause::Let(Pattern::Bind(slot), value) => _ = mirror.defined.insert(*slot, mirror.read(value)?),
            Clause::If(guard) if mirror.keeps(guard) => {}
            _ => return None,
        }
    }
    let (_, terms) = rule.result.role().filter(|(role, _)| *role == Role::Sum)?;
    let (Kind::Part(game, first), Kind::Part(same, second)) = (&*terms[0].kind, &*terms[1].kind) else { return None };
    (game.id == same.id && first.iter().zip(second).all(|(a, b)| mirror.swaps(a, b))).then_some(())?;
    let node =
        |kind: Kind| Expr { kind: Box::new(kind), lowest_slot: range.lowest_slot, closed: false, ..ends[0].clone() };
    let with = |op: IntOp, a: Expr, n: i64| node(Kind::Arithmetic(op, a, node(Kind::Constant(n.into()))));
    let last = with(IntOp::Subtract, ends[1].clone(), (!inclusive).into());
    let middle = with(IntOp::Divide, node(Kind::Arithmetic(IntOp::Add, ends[0].clone(), last.clone())), 2);
    // Where the range is empty, the middle must stay below its start.
    let middle = node(Kind::Builtin(builtins::with_role(Role::Min), vec![Some(middle), Some(last)]));
    let half = Kind::Builtin(
        builtins::with_role(Role::Range { inclusive: true }),
        vec![Some(ends[0].clone()), Some(middle), None],
    );
    Some((place, Expr { kind: Box::new(half), ..range.clone() }))
}
