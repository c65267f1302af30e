//! Builds statements, rules, types, clauses and patterns.

use pest::iterators::Pair;

use super::ast::*;
use super::{Builder, Children, MAX_NESTING, Rule};
use crate::base::{Fallible, Problem};

impl Builder {
    pub(super) fn statement(self, pair: Pair<Rule>) -> Fallible<Statement> {
        let (rule, span) = (pair.as_rule(), self.span(&pair));
        if matches!(rule, Rule::command | Rule::bare) {
            return self.command(pair).map(Statement::Command);
        }
        let mut children = Children::of(pair);
        if rule == Rule::import {
            let path = children.required();
            return Ok(Statement::Import { path: self.string(&path)?, span: self.span(&path) });
        }
        let is_position = children.optional(Rule::kw_position).is_some();
        let loopy = children.optional(Rule::kw_loopy).is_some();
        let name = self.name(&children.required());
        let parameters = children.optional(Rule::parameters).map_or_else(Vec::new, |list| self.parameters(list));
        let ty = children.optional(Rule::type_name).map(|ty| self.type_name(ty));
        let kind = match rule {
            Rule::binding => DeclarationKind::Let { is_position, ty, value: self.expression(children.required())? },
            Rule::function => {
                DeclarationKind::Function { parameters, result: ty, body: self.expression(children.required())? }
            }
            _ => {
                let rules = children.map(|rule| self.game_rule(rule)).collect::<Fallible<_>>()?;
                DeclarationKind::Game { loopy, parameters, rules }
            }
        };
        Ok(Statement::Declare(Declaration { name, kind, span }))
    }

    fn command(self, pair: Pair<Rule>) -> Fallible<CommandSyntax> {
        let span = self.span(&pair);
        let mut children = Children::of(pair);
        let word = children.optional(Rule::verb).map(|verb| verb.as_str());
        let verb = Verb::WORDS.iter().find(|(known, _)| Some(*known) == word).map_or(Verb::Show, |&(_, verb)| verb);
        let (mut subjects, mut names) = (Vec::new(), Vec::new());
        while let (name, Some(subject)) = (children.optional(Rule::column_name), children.optional(Rule::expression)) {
            names.push(name.map(|name| self.column_name(name)).transpose()?);
            subjects.push(self.expression(subject)?);
        }
        let for_all =
            children.optional(Rule::for_all).map(|names| Children::of(names).map(|name| self.name(&name)).collect());
        let cases = self.clauses(&mut children)?;
        let destination = children.optional(Rule::destination).map(|to| self.expression(Children::of(to).required()));
        Ok(CommandSyntax { verb, subjects, names, cases, for_all, destination: destination.transpose()?, span })
    }

    fn column_name(self, pair: Pair<Rule>) -> Fallible<Name> {
        let name = Children::of(pair).required();
        Ok(match name.as_rule() {
            Rule::string => Name { text: self.string(&name)?.into(), span: self.span(&name) },
            _ => self.name(&name),
        })
    }

    fn parameters(self, list: Pair<Rule>) -> Vec<ParameterSyntax> {
        let parameter = |pair| {
            let mut children = Children::of(pair);
            ParameterSyntax { name: self.name(&children.required()), ty: children.next().map(|ty| self.type_name(ty)) }
        };
        Children::of(list).map(parameter).collect()
    }

    fn type_name(self, pair: Pair<Rule>) -> TypeName {
        let pair = Children::of(pair).required();
        let rule = pair.as_rule();
        if rule == Rule::name {
            return TypeName::Named(self.name(&pair));
        }
        let mut inner: Vec<TypeName> = Children::of(pair).map(|ty| self.type_name(ty)).collect();
        match rule {
            Rule::list_type => TypeName::List(Box::new(inner.remove(0))),
            Rule::set_type => TypeName::Set(Box::new(inner.remove(0))),
            _ if inner.len() == 1 => inner.remove(0),
            _ => TypeName::Tuple(inner),
        }
    }

    fn game_rule(self, pair: Pair<Rule>) -> Fallible<GameRule> {
        let (rule, span) = (pair.as_rule(), self.span(&pair));
        let mut children = Children::of(pair);
        let label = children.optional(Rule::name).map(|label| self.name(&label));
        let exact = children.optional(Rule::kw_exact).is_some();
        let clauses = self.clauses(&mut children)?;
        let result = self.expression(children.required())?;
        Ok(match rule {
            Rule::end_rule => GameRule::End(result),
            Rule::move_rule => GameRule::Move { label, clauses, result },
            Rule::show_rule => GameRule::Show { clauses, result },
            _ => GameRule::Reduce { exact, clauses, result, span },
        })
    }

    /// Takes all the clauses that come next.
    pub(super) fn clauses(self, children: &mut Children) -> Fallible<Vec<ClauseSyntax>> {
        let mut clauses = Vec::new();
        let is_clause = |rule| matches!(rule, Rule::for_clause | Rule::if_clause | Rule::let_clause);
        while let Some(pair) = children.0.next_if(|pair| is_clause(pair.as_rule())) {
            if clauses.len() == MAX_NESTING {
                return Err(Problem::limit(format!("there are more than {MAX_NESTING} clauses in a row"))
                    .at(self.span(&pair))
                    .help("move some of them into a function"));
            }
            clauses.push(self.clause(pair)?);
        }
        Ok(clauses)
    }

    pub(super) fn clause(self, pair: Pair<Rule>) -> Fallible<ClauseSyntax> {
        let rule = pair.as_rule();
        let mut children = Children::of(pair);
        let pattern = children.optional(Rule::pattern).map(|pattern| self.pattern(pattern));
        let value = self.expression(children.required())?;
        Ok(match pattern {
            None => ClauseSyntax::If(value),
            Some(pattern) if rule == Rule::for_clause => ClauseSyntax::For(pattern, value),
            Some(pattern) => ClauseSyntax::Let(pattern, value),
        })
    }

    fn pattern(self, pair: Pair<Rule>) -> PatternSyntax {
        let span = self.span(&pair);
        let inner = |pair| Children::of(pair).map(|pattern| self.pattern(pattern)).collect::<Vec<_>>();
        let mut children = Children::of(pair);
        let first = children.required();
        let kind = match (first.as_rule(), children.next()) {
            (Rule::name, Some(arguments)) => PatternKind::Game(self.name(&first), inner(arguments)),
            (Rule::name, None) if first.as_str() == "_" => PatternKind::Ignore,
            (Rule::name, None) => PatternKind::Name(first.as_str().into()),
            (Rule::list_pattern, _) => PatternKind::List(inner(first)),
            _ => match inner(first) {
                mut only if only.len() == 1 => only.remove(0).kind,
                fields => PatternKind::Tuple(fields),
            },
        };
        PatternSyntax { kind, span }
    }
}
