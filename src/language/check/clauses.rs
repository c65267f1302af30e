//! Checks clauses and patterns.

use super::program::{Clause, Kind, Pattern, Variable};
use super::{Callable, Checker, HIDDEN};
use crate::base::{Problem, counted, with_stack};
use crate::language::syntax::MAX_NESTING;
use crate::language::syntax::ast::{self, PatternKind};
use crate::language::value::Type;

impl Checker<'_> {
    /// Checks the clauses and leaves their variables in scope. Also returns the variables that the `for`s bind.
    pub(super) fn clauses(&mut self, written: &[ast::ClauseSyntax]) -> (Vec<Clause>, Vec<Variable>) {
        let mut variables = Vec::new();
        let mut clause = |clause: &ast::ClauseSyntax| match clause {
            ast::ClauseSyntax::If(condition) => Clause::If(self.condition(condition)),
            ast::ClauseSyntax::Let(pattern, value) => {
                let value = self.expr(value);
                Clause::Let(self.pattern(pattern, &value.ty, false), value)
            }
            ast::ClauseSyntax::For(pattern, collection) => {
                let collection = self.expr(collection);
                let item = collection.ty.item().unwrap_or_else(|| {
                    let help = match collection.ty {
                        Type::Int if matches!(*collection.kind, Kind::Local(_)) => {
                            "to count, write a range, as in `1..n`; a parameter that is a list needs its type, as in `xs: [int]`"
                        }
                        Type::Int => "to count, write a range, as in `1..n`",
                        Type::Position => "write `parts(P)` or `options(P)`",
                        _ => "`for` takes a range, a list, a set or a string",
                    };
                    let problem = Problem::mistake(format!("`for` cannot run over `{}`", collection.ty));
                    self.problems.push(problem.at(collection.span).help(help));
                    Type::Unknown
                });
                let first = self.locals.len();
                let pattern = self.pattern(pattern, &item, true);
                variables.extend(self.variables_from(first));
                Clause::For(pattern, collection)
            }
        };
        (written.iter().map(&mut clause).collect(), variables)
    }

    /// Checks a comprehension's clauses, inlining any comprehension that it loops over so that `first` can stop early.
    pub(super) fn flattened_clauses(&mut self, written: &[ast::ClauseSyntax]) -> Vec<Clause> {
        let mut clauses = Vec::new();
        for clause in written {
            match clause {
                ast::ClauseSyntax::For(pattern @ ast::PatternSyntax { kind: PatternKind::Name(_), .. }, collection)
                    if let ast::ExprKind::Comprehension(item, inner) = &*collection.kind
                        && clauses.len() + inner.len() < MAX_NESTING =>
                {
                    let first = self.locals.len();
                    clauses.extend(with_stack(|| self.flattened_clauses(inner)));
                    let item = self.expr(item);
                    self.locals[first..].iter_mut().for_each(|(name, _)| *name = HIDDEN.into());
                    clauses.push(Clause::Let(self.pattern(pattern, &item.ty, false), item));
                }
                _ => clauses.extend(self.clauses(std::slice::from_ref(clause)).0),
            }
        }
        clauses
    }

    pub(super) fn variables_from(&self, first: usize) -> impl Iterator<Item = Variable> {
        let variable =
            |(slot, (name, ty)): (usize, &(_, Type))| Variable { name: Clone::clone(name), slot, ty: ty.clone() };
        self.locals.iter().enumerate().skip(first).map(variable)
    }

    pub(super) fn pattern(&mut self, pattern: &ast::PatternSyntax, ty: &Type, after_for: bool) -> Pattern {
        self.part_of_pattern(pattern, ty, after_for, self.locals.len())
    }

    fn part_of_pattern(&mut self, pattern: &ast::PatternSyntax, ty: &Type, after_for: bool, first: usize) -> Pattern {
        let (inner, fitting) = match &pattern.kind {
            PatternKind::Ignore => return Pattern::Ignore,
            PatternKind::Name(name) => {
                if self.locals[first..].iter().any(|(bound, _)| bound == name) {
                    let problem = Problem::mistake(format!("`{name}` stands twice in one pattern")).at(pattern.span);
                    self.problems.push(problem.help("use two names, and compare them in an `if`"));
                }
                self.locals.push((name.clone(), ty.clone()));
                self.slots = self.slots.max(self.locals.len());
                return Pattern::Bind(self.locals.len() - 1);
            }
            PatternKind::Tuple(inner) => (inner, matches!(ty, Type::Tuple(_)).then(|| ty.inner().to_vec())),
            PatternKind::List(inner) => {
                (inner, matches!(ty, Type::List(_)).then(|| vec![ty.inner()[0].clone(); inner.len()]))
            }
            PatternKind::Game(name, inner) => (inner, Some(self.game_pattern(name, inner.len(), after_for))),
        };
        let is_game = matches!(pattern.kind, PatternKind::Game(..));
        let fitting = fitting.filter(|types| types.len() == inner.len() && (!is_game || *ty == Type::Position));
        if fitting.is_none() && *ty != Type::Unknown {
            let problem = Problem::mistake(format!("this pattern does not fit `{ty}`")).at(pattern.span);
            self.problems.push(problem.help("`(a, b)` takes a tuple apart, `[a, b]` a list, and `Heap(n)` a position"));
        }
        let types = fitting.unwrap_or_else(|| vec![Type::Unknown; inner.len()]);
        let inner =
            inner.iter().zip(&types).map(|(part, ty)| self.part_of_pattern(part, ty, after_for, first)).collect();
        match &pattern.kind {
            PatternKind::List(_) => Pattern::List(inner, pattern.span),
            PatternKind::Game(name, _) => match self.scope.callables.get(&name.text) {
                Some(Callable::Game(signature)) => Pattern::Game(signature.clone(), inner),
                _ => Pattern::Ignore,
            },
            _ => Pattern::Tuple(inner),
        }
    }

    /// The types of the arguments in `Name(…)`.
    fn game_pattern(&mut self, name: &ast::Name, given: usize, after_for: bool) -> Vec<Type> {
        let problem = match self.scope.callables.get(&name.text) {
            Some(Callable::Game(_)) if !after_for => Problem::mistake("a game can only be a pattern after `for`")
                .help("write `for Heap(n) in [p]`, which skips p if it is something else"),
            Some(Callable::Game(game)) if game.parameters.len() == given => {
                return game.parameters.iter().map(|parameter| parameter.ty.clone()).collect();
            }
            Some(Callable::Game(game)) => {
                Problem::mistake(format!("`{}` has {}", name.text, counted(game.parameters.len(), "parameter")))
                    .help("give a pattern for each, or `_`")
            }
            Some(Callable::Function { .. }) => Problem::mistake(format!("`{}` is a function, not a game", name.text))
                .help("only a game can be a pattern"),
            None => self.unknown_callable(name),
        };
        self.problems.push(problem.at(name.span));
        vec![Type::Unknown; given]
    }
}
