//! Which declarations each statement uses: the order in which to check them, and `let`s that are used too early.

use std::sync::Arc;

use hashbrown::HashMap;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::base::{Problem, Span, with_stack};
use crate::language::syntax::ast::*;

/// Functions and games share one namespace, and values have another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Callable(Arc<str>),
    Value(Arc<str>),
}

impl Symbol {
    pub fn of(declaration: &Declaration) -> Symbol {
        let name = declaration.name.text.clone();
        if matches!(declaration.kind, DeclarationKind::Let { .. }) {
            Symbol::Value(name)
        } else {
            Symbol::Callable(name)
        }
    }

    pub fn name(&self) -> &str {
        let (Symbol::Callable(name) | Symbol::Value(name)) = self;
        name
    }
}

/// The names that a statement takes from outside itself.
pub fn uses(statement: &Statement) -> Vec<(Symbol, Span)> {
    let mut walk = Walk::default();
    match statement {
        Statement::Import { .. } => {}
        Statement::Command(command) => {
            walk.bound.extend(command.for_all.iter().flatten().map(|name| name.text.clone()));
            walk.scoped(&command.cases, &command.subjects);
            command.destination.iter().for_each(|name| walk.expr(name));
        }
        Statement::Declare(declaration) => walk.declaration(&declaration.kind),
    }
    walk.found
}

#[derive(Default)]
struct Walk {
    bound: Vec<Arc<str>>,
    found: Vec<(Symbol, Span)>,
}

impl Walk {
    fn declaration(&mut self, kind: &DeclarationKind) {
        if let DeclarationKind::Function { parameters, .. } | DeclarationKind::Game { parameters, .. } = kind {
            self.bound.extend(parameters.iter().map(|parameter| parameter.name.text.clone()));
        }
        match kind {
            DeclarationKind::Let { value: body, .. } | DeclarationKind::Function { body, .. } => self.expr(body),
            DeclarationKind::Game { rules, .. } => rules.iter().for_each(|rule| match rule {
                GameRule::End(condition) => self.expr(condition),
                GameRule::Move { clauses, result, .. }
                | GameRule::Reduce { clauses, result, .. }
                | GameRule::Show { clauses, result } => {
                    self.scoped(clauses, std::slice::from_ref(result));
                }
            }),
        }
    }

    fn scoped(&mut self, clauses: &[ClauseSyntax], bodies: &[ExprSyntax]) {
        let outer = self.bound.len();
        for clause in clauses {
            self.expr(clause.expr());
            if let ClauseSyntax::For(pattern, _) | ClauseSyntax::Let(pattern, _) = clause {
                self.pattern(pattern);
            }
        }
        bodies.iter().for_each(|body| self.expr(body));
        self.bound.truncate(outer);
    }

    fn pattern(&mut self, pattern: &PatternSyntax) {
        if let PatternKind::Game(name, _) = &pattern.kind {
            self.found.push((Symbol::Callable(name.text.clone()), name.span));
        }
        match &pattern.kind {
            PatternKind::Ignore => {}
            PatternKind::Name(name) => self.bound.push(name.clone()),
            PatternKind::Tuple(inner) | PatternKind::List(inner) | PatternKind::Game(_, inner) => {
                inner.iter().for_each(|pattern| self.pattern(pattern));
            }
        }
    }

    fn expr(&mut self, expr: &ExprSyntax) {
        with_stack(|| match &*expr.kind {
            ExprKind::Name(name) if self.bound.contains(name) => {}
            ExprKind::Name(name) => self.found.push((Symbol::Value(name.clone()), expr.span)),
            ExprKind::Comprehension(item, clauses) => self.scoped(clauses, std::slice::from_ref(item)),
            ExprKind::Let(pattern, value, body) => {
                self.expr(value);
                let outer = self.bound.len();
                self.pattern(pattern);
                self.expr(body);
                self.bound.truncate(outer);
            }
            kind => {
                if let ExprKind::Call(name, _) = kind {
                    self.found.push((Symbol::Callable(name.text.clone()), name.span));
                }
                kind.children().into_iter().for_each(|child| self.expr(child));
            }
        });
    }
}

/// Groups the indexes of statements that use each other. Each group comes after every group that it uses.
pub fn groups(statements: &[Statement], problems: &mut Vec<Problem>) -> Vec<Vec<usize>> {
    let declaration =
        |index: usize| if let Statement::Declare(found) = &statements[index] { Some(found) } else { None };
    let is_let = |index: usize| declaration(index).is_some_and(|found| matches!(Symbol::of(found), Symbol::Value(_)));
    let declared: HashMap<Symbol, usize> =
        (0..statements.len()).rev().filter_map(|index| Some((Symbol::of(declaration(index)?), index))).collect();
    let used: Vec<Vec<(usize, Span)>> = statements
        .iter()
        .map(|statement| {
            uses(statement).iter().filter_map(|(name, span)| Some((*declared.get(name)?, *span))).collect()
        })
        .collect();
    let components = |follow: &dyn Fn(usize) -> bool| -> Vec<Vec<usize>> {
        let mut graph = DiGraph::<(), (), usize>::default();
        statements.iter().for_each(|_| _ = graph.add_node(()));
        for (user, targets) in used.iter().enumerate() {
            graph.extend_with_edges(targets.iter().filter(|(target, _)| follow(*target)).map(|&(to, _)| (user, to)));
        }
        let groups = petgraph::algo::kosaraju_scc(&graph);
        groups.into_iter().map(|group| group.into_iter().map(NodeIndex::index).collect()).collect()
    };

    // The last `let` that each statement reads, itself or through calls, and the place of the use that leads there.
    let mut latest: Vec<Option<(usize, Span)>> = vec![None; statements.len()];
    for group in components(&|target| !is_let(target)) {
        let reached =
            |&(target, span): &(usize, Span)| Some((if is_let(target) { target } else { latest[target]?.0 }, span));
        let last = group.iter().flat_map(|&member| &used[member]).filter_map(reached).max();
        group.iter().for_each(|&member| latest[member] = last);
    }
    for (index, last) in
        latest.into_iter().enumerate().filter(|&(index, _)| is_let(index) || declaration(index).is_none())
    {
        if let Some((needed, place)) = last.filter(|&(needed, _)| needed >= index) {
            let name = &declaration(needed).expect("a `let` is a declaration").name;
            let mend =
                if needed == index { "give the new value another name" } else { "move its `let` above this line" };
            let problem = Problem::mistake(format!("`{}` is used before it has a value", name.text)).help(mend);
            problems.push(problem.label(place, "this needs it").label(name.span, "it is defined here"));
        }
    }
    components(&|_| true)
}
