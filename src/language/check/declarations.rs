//! Checks `let`, `fn` and `game`.

use std::sync::Arc;

use hashbrown::HashMap;

use super::program::*;
use super::uses::Symbol;
use super::{Callable, Checker, facts};
use crate::base::{Problem, Span, closest};
use crate::language::builtins::games;
use crate::language::syntax::ast::{self, Declaration, DeclarationKind, GameRule, Statement, TypeName};
use crate::language::value::{GameId, GameSignature, Parameter, Type};

/// A recursive function's result type that still changes after about this many rounds is taken to be infinite.
const MAX_ROUNDS: usize = 12;

impl Checker<'_> {
    /// Gives every declaration its id and its stated types, so that any of them can be used before it is checked.
    pub(super) fn declare_all(&mut self, statements: &[Statement]) {
        let mut seen: HashMap<Symbol, Span> = HashMap::new();
        for statement in statements {
            let Statement::Declare(declaration) = statement else { continue };
            let name = &declaration.name;
            if let Some(first) = seen.insert(Symbol::of(declaration), name.span) {
                self.defined_twice(name, first);
            }
            self.declare(declaration);
        }
    }

    pub(super) fn defined_twice(&mut self, name: &ast::Name, first: Span) {
        let problem = Problem::mistake(format!("`{}` is defined twice", name.text)).help("rename one of them");
        self.problems.push(problem.label(name.span, "again here").label(first, "first here"));
    }

    fn declare(&mut self, declaration: &Declaration) {
        let name = declaration.name.text.clone();
        match &declaration.kind {
            DeclarationKind::Let { is_position, ty, .. } => {
                let unstated = if *is_position { Type::Position } else { Type::Unknown };
                let ty = ty.as_ref().map_or(unstated, |ty| self.type_named(ty));
                self.scope.values.insert(name, GlobalId(self.global_types.len()));
                self.global_types.push(ty);
            }
            DeclarationKind::Function { parameters, result, .. } => {
                let parameters = self.parameters(parameters, false).into_iter().map(|p| (p.name, p.ty)).collect();
                let result = result.as_ref().map_or(Type::Unknown, |ty| self.type_named(ty));
                let id = FunctionId(self.functions.len());
                self.scope.callables.insert(name, Callable::Function { id, parameters, result });
                self.functions.push(None);
            }
            DeclarationKind::Game { parameters, .. } => {
                let builtin =
                    games::GAMES.iter().find(|game| declaration.span.source == games::SOURCE && *game.name == *name);
                let signature = GameSignature {
                    id: GameId(self.games.len() as u32),
                    name: name.clone(),
                    parameters: self.parameters(parameters, true),
                    validate: builtin.and_then(|game| game.validate),
                };
                self.scope.callables.insert(name, Callable::Game(Arc::new(signature)));
                self.games.push(None);
            }
        }
    }

    fn parameters(&mut self, written: &[ast::ParameterSyntax], of_game: bool) -> Vec<Parameter> {
        let mut seen = HashMap::new();
        let mut parameter = |ast::ParameterSyntax { name, ty }: &ast::ParameterSyntax| {
            if let Some(first) = seen.insert(name.text.clone(), name.span).filter(|_| &*name.text != "_") {
                self.defined_twice(name, first);
            }
            let ty = ty.as_ref().filter(|ty| !(of_game && matches!(ty, TypeName::Named(name) if &*name.text == "nat")));
            let natural = of_game && ty.is_none();
            Parameter { name: name.text.clone(), ty: ty.map_or(Type::Int, |ty| self.type_named(ty)), natural }
        };
        written.iter().map(&mut parameter).collect()
    }

    fn type_named(&mut self, written: &TypeName) -> Type {
        match written {
            TypeName::List(item) => Type::List(self.type_named(item).into()),
            TypeName::Set(item) => Type::Set(self.type_named(item).into()),
            TypeName::Tuple(fields) => Type::Tuple(fields.iter().map(|field| self.type_named(field)).collect()),
            TypeName::Named(name) => Type::named(&name.text).unwrap_or_else(|| {
                let known = Type::NAMED.map(|(known, _)| known);
                let help = match (&*name.text, closest(&name.text, known)) {
                    ("nat", _) => "only a game's parameter can be a `nat`; write `int`".to_owned(),
                    (_, Some(guess)) => format!("did you mean `{guess}`?"),
                    _ => format!("the types are {}, lists `[T]`, sets `{{T}}` and tuples `(T, U)`", known.join(", ")),
                };
                self.problems.push(Problem::mistake(format!("unknown type `{}`", name.text)).at(name.span).help(help));
                Type::Unknown
            }),
        }
    }

    /// Checks the functions in a group of mutually recursive statements, repeating until their result types settle.
    pub(super) fn functions<'s>(&mut self, group: impl Iterator<Item = &'s Statement>) {
        let functions: Vec<(&ast::Name, &ast::ExprSyntax, Span)> = group
            .filter_map(|statement| match statement {
                Statement::Declare(Declaration { name, kind: DeclarationKind::Function { body, .. }, span }) => {
                    Some((name, body, *span))
                }
                _ => None,
            })
            .collect();
        let before = self.problems.len();
        let mut checked = Vec::new();
        for drafting in [true, false] {
            self.drafting = drafting;
            for round in 0.. {
                self.problems.truncate(before);
                let mut changed = None;
                checked =
                    functions.iter().map(|&(name, body, span)| self.function(name, body, span, &mut changed)).collect();
                match changed {
                    Some(name) if round == MAX_ROUNDS + functions.len() => {
                        let problem =
                            Problem::mistake(format!("the result of `{}` would have to contain itself", name.text));
                        self.problems.push(problem.at(name.span).help("state its type, as in `fn f(n) -> [int] = …`"));
                        return self.drafting = false;
                    }
                    Some(_) => {}
                    None => break,
                }
            }
        }
        facts::mark_functions(&mut checked, &self.functions);
        checked.into_iter().for_each(|(id, function)| self.functions[id.0] = Some(Arc::new(function)));
    }

    fn function<'s>(
        &mut self,
        name: &'s ast::Name,
        body: &ast::ExprSyntax,
        declaration: Span,
        changed: &mut Option<&'s ast::Name>,
    ) -> (FunctionId, Function) {
        let Callable::Function { id, parameters, result } = self.scope.callables[&name.text].clone() else {
            unreachable!("a name is declared once")
        };
        self.begin_body(parameters.iter().cloned());
        let mut body = self.expr(body);
        self.require(&body, &result, &format!("the result of `{}`", name.text));
        if let Some(joined) = result.join(&body.ty) {
            body.ty = joined.clone();
            if joined != result {
                let updated = Callable::Function { id, parameters: parameters.clone(), result: joined };
                self.scope.callables.insert(name.text.clone(), updated);
                *changed = Some(name);
            }
        }
        let parameters = parameters.into_iter().map(|(_, ty)| ty).collect();
        (
            id,
            Function {
                parameters,
                body,
                slots: self.slots,
                recursive: false,
                is_memoised: false,
                calls_solver: false,
                declaration: Some(declaration),
            },
        )
    }

    /// Checks any statement but a function.
    pub(super) fn statement(&mut self, statement: &Statement) -> Option<ProgramStep> {
        self.begin_body([]);
        match statement {
            Statement::Import { .. } => None,
            Statement::Command(command) => Some(ProgramStep::Command(self.command(command).into())),
            Statement::Declare(Declaration { name, kind, span }) => match kind {
                DeclarationKind::Function { .. } => None,
                DeclarationKind::Game { loopy, rules, .. } => {
                    self.game(name, *loopy, rules, *span);
                    None
                }
                DeclarationKind::Let { is_position, value, .. } => {
                    let global = self.scope.values[&name.text];
                    let stated = if *is_position { Type::Position } else { self.global_types[global.0].clone() };
                    let value = self.expr(value);
                    self.require(&value, &stated, &format!("`{}`", name.text));
                    self.global_types[global.0] = stated.join(&value.ty).unwrap_or(stated);
                    Some(ProgramStep::Define(
                        global,
                        Arc::new(Definition { value: self.lifted(value), slots: self.slots, declaration: *span }),
                    ))
                }
            },
        }
    }

    fn game(&mut self, name: &ast::Name, loopy: bool, rules: &[GameRule], declaration: Span) {
        let Callable::Game(signature) = self.scope.callables[&name.text].clone() else {
            unreachable!("a name is declared once")
        };
        self.begin_body(signature.parameters.iter().map(|parameter| (parameter.name.clone(), parameter.ty.clone())));
        *self.has_endless_play |= loopy && name.span.source != games::SOURCE;
        let (mut ends, mut moves, mut reduces, mut shows) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for rule in rules {
            match rule {
                GameRule::End(condition) => ends.push(self.condition(condition)),
                GameRule::Move { label, clauses, result } => {
                    let label = label.as_ref().map(|label| label.text.clone());
                    self.places_for_win = branches(result);
                    moves.push(Rule { label, ..self.rule_of_position(clauses, result, "a move's result") });
                }
                GameRule::Reduce { exact, clauses, result, span } => {
                    reduces.push(Rule {
                        exact: *exact,
                        span: *span,
                        ..self.rule_of_position(clauses, result, "the result of `reduce`")
                    });
                }
                GameRule::Show { clauses, result } => shows.push(self.show_rule(clauses, result)),
            }
        }
        let (id, slots, name_span) = (signature.id, self.slots, name.span);
        let mut game = Game {
            signature,
            name_span,
            declaration,
            loopy,
            ends,
            moves,
            reduces,
            shows,
            slots,
            calls_solver: false,
            fixed: Vec::new(),
            stand_in: None,
            stands_in_for: None,
        };
        facts::mark_game(&mut game, &self.functions);
        self.games[id.index()] = Some(Arc::new(game));
    }

    fn rule_of_position(&mut self, clauses: &[ast::ClauseSyntax], result: &ast::ExprSyntax, role: &str) -> Rule {
        let rule = self.rule(clauses, result);
        self.require(&rule.result, &Type::Position, role);
        rule
    }

    fn show_rule(&mut self, clauses: &[ast::ClauseSyntax], result: &ast::ExprSyntax) -> Rule {
        let rule = self.rule(clauses, result);
        let Expr { ty, span, .. } = &rule.result;
        if !matches!(ty, Type::Str | Type::Board | Type::Graph | Type::Lights | Type::Pebbles | Type::Unknown) {
            let help = "give a string, a board, a graph, lights or pebbles; `str(…)` gives the text of any value";
            self.problems.push(Problem::mistake(format!("`show` cannot draw `{ty}`")).at(*span).help(help));
        }
        rule
    }

    fn rule(&mut self, clauses: &[ast::ClauseSyntax], result: &ast::ExprSyntax) -> Rule {
        let outer = self.locals.len();
        let (clauses, variables) = self.clauses(clauses);
        let result = self.expr(result);
        self.locals.truncate(outer);
        Rule { label: None, exact: false, span: result.span, clauses, variables, result }
    }
}

/// Returns the spans of the branches of `expr`: the subexpressions whose value can be the value of the whole.
fn branches(expr: &ast::ExprSyntax) -> Vec<Span> {
    let (mut pending, mut found) = (vec![expr], Vec::new());
    while let Some(expr) = pending.pop() {
        match &*expr.kind {
            ast::ExprKind::If(_, then, otherwise) => pending.extend([then, otherwise]),
            ast::ExprKind::Let(_, _, body) => pending.push(body),
            _ => found.push(expr.span),
        }
    }
    found
}
