//! The one walk from the checked program to the lowered one.

use super::constants::{Definitions, constant};
use super::lookups::by_bisection;
use crate::base::{Span, with_stack};
use crate::language::builtins::folds::Fold;
use crate::language::builtins::{self, Role};
use crate::language::check::program::{Clause, Expr, Function, Kind, Pattern, Rule, Slot, Variable};
use crate::language::value::{Type, Value};

/// Which functions are inlined. Recursive ones never are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Inlining {
    /// The prover cannot look into a call.
    All,
    /// Kernels run what they cannot read, and a call is compiled where an inlined loop would be interpreted.
    ExceptLoops,
    /// Native code grows with each copy.
    Small,
}

impl Inlining {
    /// The most nodes of one function, and of all copies together.
    fn limits(self) -> (usize, usize) {
        match self {
            Inlining::All | Inlining::ExceptLoops => (100_000, 100_000),
            Inlining::Small => (300, 3000),
        }
    }
}

pub(super) struct Lowering<'a> {
    definitions: &'a dyn Definitions,
    inlining: Inlining,
    inlined_nodes: usize,
    /// What each slot of the checked code has become: a `Local` or a `Constant`.
    bindings: Vec<Option<Binding>>,
    slots: usize,
}

#[derive(Clone)]
enum Binding {
    Slot(Slot),
    Constant(Value),
}

impl<'a> Lowering<'a> {
    pub fn new(
        definitions: &'a dyn Definitions,
        inlining: Inlining,
        given: usize,
        constants: &[Option<Value>],
    ) -> Self {
        let binding =
            |slot: Slot| Some(constants.get(slot).cloned().flatten().map_or(Binding::Slot(slot), Binding::Constant));
        Self { definitions, inlining, inlined_nodes: 0, bindings: (0..given).map(binding).collect(), slots: given }
    }

    pub fn slots(&self) -> usize {
        self.slots
    }

    /// `takes_all` is false for a rule that stops at its first result.
    pub fn rule(&mut self, rule: &Rule, takes_all: bool) -> Rule {
        let clauses = self.clauses(&rule.clauses, takes_all);
        let variable = |variable: &Variable| match self.bindings[variable.slot] {
            Some(Binding::Slot(slot)) => Variable { slot, ..variable.clone() },
            _ => unreachable!("the variable of a `for` has a slot"),
        };
        let variables = rule.variables.iter().map(variable).collect();
        Rule { label: rule.label.clone(), clauses, variables, result: self.expr(&rule.result), ..*rule }
    }

    /// What a slot that is in scope has become.
    pub fn local(&self, slot: Slot) -> Kind {
        match self.bindings[slot].clone().expect("a local is bound before it is read") {
            Binding::Slot(slot) => Kind::Local(slot),
            Binding::Constant(value) => Kind::Constant(value),
        }
    }

    fn bind(&mut self, slot: Slot, binding: Binding) {
        self.bindings.resize(self.bindings.len().max(slot + 1), None);
        self.bindings[slot] = Some(binding);
    }

    fn pattern(&mut self, pattern: &Pattern) -> Pattern {
        let mut all = |inner: &[Pattern]| inner.iter().map(|pattern| self.pattern(pattern)).collect();
        match pattern {
            Pattern::Ignore => Pattern::Ignore,
            Pattern::Tuple(inner) => Pattern::Tuple(all(inner)),
            Pattern::List(inner, place) => Pattern::List(all(inner), *place),
            Pattern::Game(game, inner) => Pattern::Game(game.clone(), all(inner)),
            Pattern::Bind(slot) => {
                self.slots += 1;
                self.bind(*slot, Binding::Slot(self.slots - 1));
                Pattern::Bind(self.slots - 1)
            }
        }
    }

    /// Binds a pattern to a lowered value. It returns the `let` that is left, unless the value is only renamed.
    fn define(&mut self, pattern: &Pattern, value: Expr) -> Option<(Pattern, Expr)> {
        match (pattern, &*value.kind) {
            (Pattern::Bind(slot), Kind::Local(same)) => self.bind(*slot, Binding::Slot(*same)),
            (Pattern::Bind(slot), Kind::Constant(known)) => self.bind(*slot, Binding::Constant(known.clone())),
            _ => return Some((self.pattern(pattern), value)),
        }
        None
    }

    /// A comprehension is only fused into clauses that take all of it, since stopping early would hide its mistakes.
    pub fn clauses(&mut self, clauses: &[Clause], takes_all: bool) -> Vec<Clause> {
        let mut lowered = Vec::new();
        for clause in clauses {
            match clause {
                Clause::If(condition) => lowered.push(Clause::If(self.expr(condition))),
                Clause::Let(pattern, value) => {
                    let value = self.expr(value);
                    lowered.extend(self.define(pattern, value).map(|(pattern, value)| Clause::Let(pattern, value)));
                }
                Clause::For(pattern, collection) => {
                    let collection = self.collection(collection);
                    let pattern = self.pattern(pattern);
                    match takes_all && !can_skip(&pattern) && is_comprehension(&collection) {
                        true => {
                            let item = open_comprehension(collection, &mut lowered);
                            lowered.push(Clause::Let(pattern, item));
                        }
                        false => lowered.push(Clause::For(pattern, collection)),
                    }
                }
            }
        }
        lowered
    }

    /// A range that is looped over keeps its ends, which say more than its members.
    fn collection(&mut self, expr: &Expr) -> Expr {
        let first = self.slots;
        match expr.role() {
            Some((Role::Range { .. }, _)) => {
                let kind = self.kind(expr);
                self.node(kind, &expr.ty, expr.span, first)
            }
            _ => self.expr(expr),
        }
    }

    /// The slots from `first` on are bound inside the node.
    fn node(&self, kind: Kind, ty: &Type, span: Span, first: Slot) -> Expr {
        let lowest_slot = match kind {
            Kind::Local(slot) => slot,
            _ => kind.children().iter().map(|child| child.lowest_slot).min().unwrap_or(Slot::MAX),
        };
        Expr { kind: Box::new(kind), ty: ty.clone(), span, lowest_slot, closed: lowest_slot >= first }
    }

    pub fn expr(&mut self, expr: &Expr) -> Expr {
        with_stack(|| self.lowered(expr))
    }

    fn lowered(&mut self, expr: &Expr) -> Expr {
        let first = self.slots;
        let kind = match &*expr.kind {
            Kind::If(condition, then, otherwise) => match self.expr(condition) {
                known if let Kind::Constant(Value::Bool(holds)) = *known.kind => {
                    return Expr { ty: expr.ty.clone(), ..self.expr(if holds { then } else { otherwise }) };
                }
                condition => Kind::If(condition, self.expr(then), self.expr(otherwise)),
            },
            Kind::Let(pattern, value, body) => {
                let value = self.expr(value);
                let Some((pattern, value)) = self.define(pattern, value) else { return self.expr(body) };
                Kind::Let(pattern, value, self.expr(body))
            }
            _ => self.kind(expr),
        };
        let node = self.node(kind, &expr.ty, expr.span, first);
        let node = self.simpler(&node, first).map_or(node, |kind| self.node(kind, &expr.ty, expr.span, first));
        match &*node.kind {
            Kind::Call(id, _) if self.inlines(self.definitions.program().function(*id), &node) => {
                self.inlined(node, first)
            }
            _ => node,
        }
    }

    fn exprs(&mut self, exprs: &[Expr]) -> Vec<Expr> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    fn kind(&mut self, expr: &Expr) -> Kind {
        match &*expr.kind {
            Kind::Constant(value) => Kind::Constant(value.clone()),
            Kind::Local(slot) => self.local(*slot),
            Kind::Global(id) => self.definitions.global(*id).cloned().map_or(Kind::Global(*id), Kind::Constant),
            Kind::Arithmetic(op, a, b) => Kind::Arithmetic(*op, self.expr(a), self.expr(b)),
            Kind::Compare(first, rest) => {
                Kind::Compare(self.expr(first), rest.iter().map(|(link, next)| (*link, self.expr(next))).collect())
            }
            Kind::Not(inner) => Kind::Not(self.expr(inner)),
            Kind::And(a, b) => Kind::And(self.expr(a), self.expr(b)),
            Kind::Or(a, b) => Kind::Or(self.expr(a), self.expr(b)),
            Kind::If(..) | Kind::Let(..) => {
                unreachable!("these may give way to a part of themselves, and are lowered apart")
            }
            Kind::Tuple(fields) => Kind::Tuple(self.exprs(fields)),
            Kind::Field(tuple, index) => Kind::Field(self.expr(tuple), *index),
            Kind::List(members) => Kind::List(self.exprs(members)),
            Kind::Loop { fold, clauses, item, default } => {
                let default = default.as_ref().map(|default| self.expr(default));
                let clauses = self.clauses(clauses, !fold.may_stop_early());
                Kind::Loop { fold: *fold, clauses, item: self.expr(item), default }
            }
            Kind::Builtin(builtin, arguments) => Kind::Builtin(
                builtin,
                arguments.iter().map(|given| given.as_ref().map(|given| self.expr(given))).collect(),
            ),
            Kind::Call(id, arguments) => Kind::Call(*id, self.exprs(arguments)),
            Kind::Part(game, arguments) => Kind::Part(game.clone(), self.exprs(arguments)),
        }
    }

    /// Rewrites one node whose operands have been lowered.
    fn simpler(&self, node: &Expr, first: Slot) -> Option<Kind> {
        Some(match (&*node.kind, node.role()) {
            _ if let Some(value) = self.folded(node) => Kind::Constant(value),
            _ if let Some((position, is_zero)) = node.as_zero_test()
                && self.is_always_valued(position) =>
            {
                let question = builtins::with_role(if is_zero { Role::Loses } else { Role::Wins });
                Kind::Builtin(question, vec![Some(position.clone())])
            }
            (Kind::Builtin(question, _), Some((Role::Grundy | Role::Wins | Role::Loses, position)))
                if let Some(stand_in) = self.stand_in_for(position[0]) =>
            {
                Kind::Builtin(question, vec![Some(stand_in)])
            }
            // The prover and the kernels read a list as it was written.
            (_, Some((Role::Member | Role::IndexOf, _))) if self.inlining == Inlining::Small => {
                return by_bisection(node, self.definitions.limits());
            }
            (_, Some((Role::Len, list))) if is_comprehension(list[0]) => {
                let mut clauses = Vec::new();
                let member = open_comprehension(list[0].clone(), &mut clauses);
                clauses.push(Clause::Let(Pattern::Ignore, member));
                let item = self.node(Kind::Constant(true.into()), &Type::Bool, node.span, first);
                Kind::Loop { fold: Fold::Count, clauses, item, default: None }
            }
            (_, Some((Role::Len, list)))
                if matches!(list[0].role(), Some((Role::Placements | Role::Pieces | Role::Edges | Role::Hops, _))) =>
            {
                let item = self.node(Kind::Constant(true.into()), &Type::Bool, node.span, first);
                Kind::Loop {
                    fold: Fold::Count,
                    clauses: vec![Clause::For(Pattern::Ignore, list[0].clone())],
                    item,
                    default: None,
                }
            }
            (Kind::Builtin(builtin, arguments), _)
                if let (builtins::Body::Fold(fold), Some(list)) = (builtin.body, node.kind.children().first())
                    && !fold.may_stop_early()
                    && is_comprehension(list)
                    && arguments.iter().flatten().count() == 1 =>
            {
                let mut clauses = Vec::new();
                let item = open_comprehension((*list).clone(), &mut clauses);
                Kind::Loop { fold, clauses, item, default: None }
            }
            _ => return None,
        })
    }

    /// The prover reads `misere` itself, and knows no stand-ins.
    fn stand_in_for(&self, position: &Expr) -> Option<Expr> {
        let (Role::Misere, operands) = position.role().filter(|_| self.inlining == Inlining::Small)? else {
            return None;
        };
        let Kind::Part(game, arguments) = &*operands[0].kind else { return None };
        let stand_in = self.definitions.program().stand_in_of(game.id)?;
        Some(Expr { kind: Box::new(Kind::Part(stand_in.clone(), arguments.clone())), ..operands[0].clone() })
    }

    /// Positions are not folded, since what reads a rule takes its result apart as it is written.
    fn folded(&self, node: &Expr) -> Option<Value> {
        let is_constant = |operand: &&Expr| matches!(*operand.kind, Kind::Constant(_));
        let is_ready = match &*node.kind {
            Kind::Constant(_) | Kind::Local(_) | Kind::Global(_) | Kind::Let(..) => false,
            Kind::Loop { .. } => node.closed,
            kind => kind.children().iter().all(is_constant),
        };
        (is_ready && !node.ty.holds_position()).then(|| constant(node, self.slots, self.definitions))?
    }

    /// Whether `position` is a sum of parts that has a Grundy value whatever its arguments are.
    fn is_always_valued(&self, position: &Expr) -> bool {
        fn is_sum_of_parts(position: &Expr) -> bool {
            match (&*position.kind, position.role()) {
                (Kind::Part(_, arguments), _) => arguments.iter().all(|argument| !argument.ty.holds_position()),
                (_, Some((Role::Sum, terms))) => with_stack(|| terms.iter().all(|term| is_sum_of_parts(term))),
                _ => false,
            }
        }
        is_sum_of_parts(position) && self.definitions.program().values_every_position()
    }

    /// A call on constants that was too slow to fold stays a call, which is worked out once.
    fn inlines(&self, function: &Function, call: &Expr) -> bool {
        let ((most, most_in_all), nodes) = (self.inlining.limits(), function.body.size());
        let varies = |clause: &Clause| matches!(clause, Clause::For(_, collection) if !collection.closed);
        let is_varying_loop = |kind: &Kind| matches!(kind, Kind::Loop { clauses, .. } if clauses.iter().any(varies));
        let has_loop = || call.ty.is_scalar() && function.body.contains(is_varying_loop);
        !function.recursive
            && (!call.closed || call.ty.holds_position())
            && nodes <= most.min(most_in_all.saturating_sub(self.inlined_nodes))
            && !(self.inlining == Inlining::ExceptLoops && has_loop())
    }

    fn inlined(&mut self, call: Expr, first: Slot) -> Expr {
        let Kind::Call(id, arguments) = *call.kind else { unreachable!("only a call is inlined") };
        let function = self.definitions.program().function(id);
        self.inlined_nodes += function.body.size();
        let outer = std::mem::take(&mut self.bindings);
        let mut lets = Vec::new();
        for (slot, argument) in arguments.into_iter().enumerate() {
            lets.extend(self.define(&Pattern::Bind(slot), argument));
        }
        let body = self.expr(&function.body);
        self.bindings = outer;
        // An inner `let` counts as open if it reads any slot at all that is bound around it.
        lets.into_iter().rfold(body, |body, (pattern, value)| {
            let is_closed = value.closed && body.closed;
            let node = self.node(Kind::Let(pattern, value, body), &call.ty, call.span, first);
            Expr { closed: is_closed, ..node }
        })
    }
}

/// Whether a pattern passes over some members.
fn can_skip(pattern: &Pattern) -> bool {
    match pattern {
        Pattern::Ignore | Pattern::Bind(_) => false,
        Pattern::Tuple(inner) | Pattern::List(inner, _) => inner.iter().any(can_skip),
        Pattern::Game(..) => true,
    }
}

/// Whether this is a comprehension, perhaps after the `let`s of an inlined function.
fn is_comprehension(mut expr: &Expr) -> bool {
    while let Kind::Let(_, _, body) = &*expr.kind {
        expr = body;
    }
    !expr.closed && matches!(*expr.kind, Kind::Loop { fold: Fold::Collect, .. })
}

/// Appends the clauses of a comprehension, and returns its item.
fn open_comprehension(mut expr: Expr, all: &mut Vec<Clause>) -> Expr {
    loop {
        match *expr.kind {
            Kind::Let(pattern, value, body) => {
                all.push(Clause::Let(pattern, value));
                expr = body;
            }
            Kind::Loop { clauses, item, .. } => {
                all.extend(clauses);
                return item;
            }
            _ => unreachable!("only a comprehension is opened"),
        }
    }
}
