//! Checks expressions.

use super::program::{Expr, Kind};
use super::{Checker, conversion};
use crate::base::{Comparison, IntOp, Problem, Span, closest, with_stack};
use crate::language::builtins::{self, Role, folds::Fold, games};
use crate::language::syntax::ast::{self, ExprKind, Operator};
use crate::language::value::{Type, Value};

impl Checker<'_> {
    pub(super) fn expr(&mut self, expr: &ast::ExprSyntax) -> Expr {
        with_stack(|| self.expr_at(&expr.kind, expr.span))
    }

    pub(super) fn condition(&mut self, expr: &ast::ExprSyntax) -> Expr {
        self.typed(expr, &Type::Bool, "a condition")
    }

    fn typed(&mut self, expr: &ast::ExprSyntax, wanted: &Type, role: &str) -> Expr {
        let expr = self.expr(expr);
        self.require(&expr, wanted, role);
        expr
    }

    fn expr_at(&mut self, written: &ExprKind, span: Span) -> Expr {
        let (kind, ty) = match written {
            ExprKind::Int(n) => (Kind::Constant((*n).into()), Type::Int),
            ExprKind::Bool(b) => (Kind::Constant((*b).into()), Type::Bool),
            ExprKind::Str(text) => (Kind::Constant(text.as_str().into()), Type::Str),
            ExprKind::Given(value, ty) => (Kind::Constant(value.clone()), ty.clone()),
            ExprKind::Name(name) => return self.name(name, span),
            ExprKind::Negate(operand) => match self.typed(operand, &Type::Int, "what follows `-`") {
                Expr { kind, .. } if let Kind::Constant(Value::Int(n)) = *kind => {
                    (Kind::Constant((-n).into()), Type::Int)
                }
                operand => {
                    (Kind::Arithmetic(IntOp::Subtract, self.constant(0i64, Type::Int, span), operand), Type::Int)
                }
            },
            ExprKind::Not(operand) => (Kind::Not(self.condition(operand)), Type::Bool),
            ExprKind::Binary("and", a, b) => (Kind::And(self.condition(a), self.condition(b)), Type::Bool),
            ExprKind::Binary("or", a, b) => (Kind::Or(self.condition(a), self.condition(b)), Type::Bool),
            ExprKind::Binary(operator, a, b) => return self.operator(operator, &[Some(a), Some(b)], span),
            ExprKind::Chain(first, rest) => (self.chain(first, rest), Type::Bool),
            ExprKind::Range { start, end, inclusive, step } => {
                return self.operator(
                    if *inclusive { ".." } else { "..<" },
                    &[Some(start), Some(end), step.as_ref()],
                    span,
                );
            }
            ExprKind::If(condition, then, otherwise) => {
                let (condition, branches) = (self.condition(condition), [self.expr(then), self.expr(otherwise)]);
                let ty = self.common_type(&branches, "the branches of an `if`");
                let [then, otherwise] = branches;
                (Kind::If(condition, then, otherwise), ty)
            }
            ExprKind::Let(pattern, value, body) => {
                let (outer, value) = (self.locals.len(), self.expr(value));
                let (pattern, body) = (self.pattern(pattern, &value.ty, false), self.expr(body));
                self.locals.truncate(outer);
                let ty = body.ty.clone();
                (Kind::Let(pattern, value, body), ty)
            }
            ExprKind::Tuple(fields) => {
                let fields: Vec<Expr> = fields.iter().map(|field| self.expr(field)).collect();
                let ty = Type::Tuple(fields.iter().map(|field| field.ty.clone()).collect());
                (constants(&fields).map_or(Kind::Tuple(fields), |fields| Kind::Constant(Value::tuple(fields))), ty)
            }
            ExprKind::List(items) => {
                let items: Vec<Expr> = items.iter().map(|item| self.expr(item)).collect();
                let ty = Type::list_of(self.common_type(&items, "the members of a list or set"));
                (constants(&items).map_or(Kind::List(items), |items| Kind::Constant(items.into_iter().collect())), ty)
            }
            ExprKind::Set(list) => return self.operator("set", &[Some(list)], span),
            ExprKind::Comprehension(item, clauses) => {
                let outer = self.locals.len();
                let (clauses, item) = (self.flattened_clauses(clauses), self.expr(item));
                self.locals.truncate(outer);
                let ty = Type::list_of(item.ty.clone());
                (Kind::Loop { fold: Fold::Collect, clauses, item, default: None }, ty)
            }
            ExprKind::Call(name, arguments) => return self.call(name, arguments, span),
            ExprKind::Index(whole, index) => return self.index(whole, index, span),
            ExprKind::Slice { whole, start, end, inclusive } => {
                let operands = [Some(whole), start.as_ref(), end.as_ref()];
                return self.operator(if *inclusive { "[..]" } else { "[..<]" }, &operands, span);
            }
        };
        self.node(kind, ty, span)
    }

    fn name(&mut self, name: &str, span: Span) -> Expr {
        if let Some(slot) = self.locals.iter().rposition(|(bound, _)| **bound == *name) {
            return self.node(Kind::Local(slot), self.locals[slot].1.clone(), span);
        }
        if let Some(&global) = self.scope.values.get(name) {
            return self.node(Kind::Global(global), self.global_types[global.0].clone(), span);
        }
        let overloads = builtins::overloads(name);
        if let Some(constant) = overloads.iter().find(|overload| overload.signature.is_constant) {
            match constant.builtin.role {
                Role::Draw if let Some(draw) = &self.games[games::DRAW.index()] => {
                    let part = Kind::Part(draw.signature.clone(), Vec::new());
                    *self.has_endless_play = true;
                    return self.node(part, Type::Position, span);
                }
                Role::Win if !self.places_for_win.contains(&span) => {
                    let problem = Problem::mistake("`win` stands only as a move's whole result, or a branch of it");
                    return self.fail(problem.help("write `move if condition -> win`"), span);
                }
                Role::Win => *self.has_sudden_wins = true,
                _ => {}
            }
            let ty = constant.signature.result.instance(&[const { Type::Unknown }; 3]);
            return self.node(Kind::Builtin(constant.builtin, Vec::new()), ty, span);
        }
        let help = if self.scope.callables.contains_key(name) || !overloads.is_empty() {
            format!("`{name}` is not a value; call it, as in `{name}(…)`")
        } else if self.problems.len() > super::MAX_PROBLEMS {
            String::new()
        } else {
            let constants =
                builtins::named().filter(|known| known.signature.is_constant).map(|known| known.signature.name);
            let own = self.locals.iter().map(|(bound, _)| bound).chain(self.scope.values.keys()).map(|known| &**known);
            match closest(name, own.chain(constants.chain(["true", "false"]).map(|known| -> &str { known }))) {
                Some(guess) => format!("did you mean `{guess}`?"),
                None => format!(
                    "define it with `let {name} = …` or `for {name} in 1..10`; for the text, write `\"{name}\"`"
                ),
            }
        };
        self.fail(Problem::mistake(format!("unknown name `{name}`")).help(help), span)
    }

    fn common_type(&mut self, exprs: &[Expr], what: &str) -> Type {
        let mut common = Type::Unknown;
        for (index, expr) in exprs.iter().enumerate() {
            let Some(joined) = common.join(&expr.ty) else {
                let problem = Problem::mistake(format!("{what} must have one type"))
                    .label(expr.span, format!("this is `{}`", expr.ty))
                    .label(exprs[index - 1].span, format!("this is `{common}`"));
                let help =
                    if common == Type::Int { conversion(&common, &expr.ty) } else { conversion(&expr.ty, &common) };
                self.problems.push(problem.help(help));
                return Type::Unknown;
            };
            common = joined;
        }
        common
    }

    fn chain(&mut self, first: &ast::ExprSyntax, rest: &[(Operator, ast::ExprSyntax)]) -> Kind {
        let mut operands = vec![self.expr(first)];
        operands.extend(rest.iter().map(|(_, operand)| self.expr(operand)));
        let operator = rest[0].0;
        let span = first.span.to(rest[rest.len() - 1].1.span);
        let ty = self.common_type(&operands, &format!("the sides of `{operator}`"));
        if ty == Type::Position {
            let problem = Problem::mistake(format!("`{operator}` does not compare two positions")).at(span);
            self.problems.push(
                problem.help("write `grundy(P) == grundy(Q)` for equal values, or `same(P, Q)` for the same parts"),
            );
        } else if ty == Type::Quotient {
            let problem = Problem::mistake(format!("`{operator}` does not compare two quotients")).at(span);
            self.problems.push(problem.help("compare their orders by `len`, or two elements of one by `element`"));
        } else if !["==", "!="].contains(&operator) && !ty.is_ordered() {
            let problem = Problem::mistake(format!("`{operator}` does not compare `{ty}`")).at(span);
            self.problems
                .push(problem.help("it is for ints, strings, and tuples and lists of them; sets have `subset(a, b)`"));
        }
        let first = operands.remove(0);
        Kind::Compare(first, rest.iter().map(|(operator, _)| Comparison::from_symbol(operator)).zip(operands).collect())
    }

    fn index(&mut self, whole: &ast::ExprSyntax, index: &ast::ExprSyntax, span: Span) -> Expr {
        let (whole, index) = (self.expr(whole), self.expr(index));
        let Type::Tuple(fields) = whole.ty.clone() else {
            return self.apply("[]", vec![(None, Some(whole)), (None, Some(index))], span);
        };
        match *index.kind {
            Kind::Constant(Value::Int(n)) if (0..fields.len() as i64).contains(&n) => {
                self.node(Kind::Field(whole, n as usize), fields[n as usize].clone(), span)
            }
            _ => {
                let problem =
                    Problem::mistake(format!("this tuple's index must be a number from 0 to {}", fields.len() - 1));
                self.fail(problem.help("to choose the index while running, use a list"), index.span)
            }
        }
    }
}

/// Returns the values of `exprs` if all are constants, so that a literal of any length becomes a single node.
fn constants(exprs: &[Expr]) -> Option<Vec<Value>> {
    let constant = |expr: &Expr| match &*expr.kind {
        Kind::Constant(value) => Some(value.clone()),
        _ => None,
    };
    exprs.iter().map(constant).collect()
}
