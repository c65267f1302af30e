//! Decides the columns of `table` and `plot`, and whether a `plot` draws values or figures.

use std::sync::Arc;

use super::Checker;
use super::program::{ColumnPlan, Expr, Kind, Variable};
use crate::base::{Problem, Span};
use crate::language::syntax::ast::{CommandSyntax, Verb};
use crate::language::value::Type;

/// An expression after `table` or `plot`, with the name that it was given.
type Subject = (Expr, Option<Arc<str>>);

fn is_just(subject: &Expr, variable: &Variable) -> bool {
    matches!(*subject.kind, Kind::Local(slot) if slot == variable.slot)
}

fn is_int(variable: &Variable) -> bool {
    variable.ty.join(&Type::Int).is_some()
}

impl Checker<'_> {
    /// Returns the columns, and the subjects that are left once those which only name an axis are taken out.
    pub(super) fn columns(
        &mut self,
        written: &CommandSyntax,
        subjects: Vec<Expr>,
        variables: &[Variable],
    ) -> (ColumnPlan, Vec<Expr>) {
        for (index, name) in written.names.iter().enumerate().filter_map(|(index, name)| Some((index, name.as_ref()?)))
        {
            if let Some(first) = written.names[..index].iter().flatten().find(|first| first.text == name.text) {
                self.defined_twice(name, first.span);
            }
            if name.text.contains(char::is_control) {
                let problem = Problem::mistake("the name of a column must be one line").at(name.span);
                self.problems.push(problem.help("leave out its line ends and tabs"));
            }
        }
        let names = written.names.iter().map(|name| name.as_ref().map(|name| name.text.clone()));
        let mut subjects: Vec<Subject> = subjects.into_iter().zip(names).collect();
        let is_sheet = written.verb == Verb::Plot && is_sheet(&subjects, variables);
        let variables = if written.verb == Verb::Plot && !is_sheet {
            self.axes(&mut subjects, variables, written.span)
        } else {
            let is_brief = is_sheet || subjects.iter().any(|(_, name)| name.is_some());
            let needs_column = |variable: &&Variable| {
                let is_replaced = |(subject, name): &Subject| {
                    is_just(subject, variable) || name.as_ref().is_some_and(|name| *name == variable.name)
                };
                !(subjects.iter().any(is_replaced) || is_brief && variable.ty.is_figure())
            };
            variables.iter().filter(needs_column).cloned().collect()
        };
        let (subjects, names) = subjects.into_iter().unzip();
        (ColumnPlan { variables, names, is_sheet }, subjects)
    }

    /// The axes are the variables that stand before the values, under their names there; or else all the variables.
    fn axes(&mut self, subjects: &mut Vec<Subject>, variables: &[Variable], place: Span) -> Vec<Variable> {
        let mut axes = Vec::new();
        while let [(first, name), _, ..] = &subjects[..]
            && let Some(variable) = variables.iter().find(|variable| is_just(first, variable))
        {
            axes.push(Variable { name: name.clone().unwrap_or(variable.name.clone()), ..variable.clone() });
            subjects.remove(0);
        }
        if axes.is_empty() {
            axes = variables.to_vec();
        }
        if !((1..=2).contains(&axes.len()) && axes.iter().all(is_int)) {
            let help = "write `plot G(n) for n in 0..100`, or `plot G(a, b) for a in 0..50 for b in 0..50`; \
                        with further variables, put the axis first, as in `plot n, G(n, xs) for …`";
            self.problems
                .push(Problem::mistake("`plot` needs one or two variables that are ints").at(place).help(help));
        } else if let ([_, _], [_, (second, _), ..]) = (&axes[..], &subjects[..]) {
            let problem = Problem::mistake("a heat map shows one value").at(second.span);
            self.problems.push(problem.help("write a `plot` for each"));
        } else if let Some((extra, _)) = subjects.get(ColumnPlan::MAX_SERIES) {
            let problem = Problem::mistake(format!("a `plot` can tell {} values apart", ColumnPlan::MAX_SERIES));
            self.problems.push(problem.at(extra.span).help("write a second `plot`"));
        }
        for (subject, _) in subjects.iter().filter(|(subject, _)| !subject.ty.is_scalar()) {
            if subject.ty.join(&Type::Position).is_none() {
                let help =
                    "it draws positions, ints and bools as points, and boards, graphs, lights and pebbles as they are";
                let problem = Problem::mistake(format!("`plot` cannot draw `{}`", subject.ty));
                self.problems.push(problem.at(subject.span).help(help));
            }
        }
        axes
    }
}

/// Positions are drawn as they look only where there is no axis for their values.
fn is_sheet(subjects: &[Subject], variables: &[Variable]) -> bool {
    let has_axis = match subjects {
        [(first, _), _, ..] if variables.iter().any(|variable| is_just(first, variable) && is_int(variable)) => true,
        _ => variables.iter().any(is_int) && !variables.iter().any(|variable| variable.ty.is_figure()),
    };
    subjects.iter().any(|(subject, _)| subject.ty.is_figure() && (subject.ty != Type::Position || !has_axis))
}
