//! Checks commands.

use std::sync::Arc;

use super::program::*;
use super::{Checker, facts};
use crate::base::{Problem, Span};
use crate::language::builtins::folds::Fold;
use crate::language::syntax::ast::{self, Verb};
use crate::language::value::{List, Type};

impl Checker<'_> {
    pub(super) fn command(&mut self, written: &ast::CommandSyntax) -> Command {
        let ast::CommandSyntax { verb, span, .. } = *written;
        self.check_form(written);
        for (index, name) in written.for_all.iter().flatten().enumerate() {
            if let Some(first) = written.for_all.iter().flatten().take(index).find(|first| first.text == name.text) {
                self.defined_twice(name, first.span);
            }
        }
        self.begin_body(written.for_all.iter().flatten().map(|name| (name.text.clone(), Type::Int)));
        let mut cases = Vec::new();
        for clause in &written.cases {
            cases.extend(self.clauses(std::slice::from_ref(clause)).0);
        }
        let variables: Vec<Variable> = self.variables_from(0).collect();
        if verb == Verb::Pattern
            && !((1..=8).contains(&variables.len()) && variables.iter().all(|v| v.ty.join(&Type::Int).is_some()))
        {
            let problem = Problem::mistake("`pattern` needs one to eight variables that are ints").at(span);
            self.problems.push(problem.help("write `pattern G(n) for n in 0..1000`"));
        }
        if let Some(Clause::For(_, collection)) =
            cases.iter().find(|clause| verb == Verb::Prove && matches!(clause, Clause::For(..)))
        {
            let problem = Problem::mistake("`prove` is about all naturals, not a range").at(collection.span);
            self.problems.push(problem.help("write `for all n`, with an `if` to narrow it; or `assert` for a range"));
        }
        let mut subjects: Vec<Expr> = written.subjects.iter().map(|subject| self.expr(subject)).collect();
        subjects.iter().for_each(|subject| self.check_subject(verb, subject));
        let mut columns = ColumnPlan::default();
        if matches!(verb, Verb::Table | Verb::Plot) {
            (columns, subjects) = self.columns(written, subjects, &variables);
        }
        let destination = written.destination.as_ref().map(|name| self.destination(name));
        let first_failure = (verb == Verb::Assert).then(|| self.first_failure(&cases, &subjects[0], span));
        if !matches!(verb, Verb::Assert | Verb::Prove) {
            subjects = subjects.into_iter().map(|subject| self.lifted(subject)).collect();
        }
        Command { verb, subjects, cases, variables, first_failure, columns, destination, slots: self.slots, span }
    }

    fn destination(&mut self, written: &ast::ExprSyntax) -> Expr {
        let name = self.expr(written);
        self.require(&name, &Type::Str, "the name of a file");
        if let Some((variable, _)) = self.locals.get(name.lowest_slot) {
            let problem = Problem::mistake(format!("the name of the file depends on `{variable}`")).at(name.span);
            self.problems.push(problem.help("all the cases go into one file; for a file each, run with `--set`"));
        }
        name
    }

    fn check_form(&mut self, command: &ast::CommandSyntax) {
        let (verb, word) = (command.verb, command.verb.word());
        let mut refuse = |span: Span, message: String, help: &str| {
            self.problems.push(Problem::mistake(message).at(span).help(help));
        };
        if let Some(extra) =
            command.subjects.get(1).filter(|_| !matches!(verb, Verb::Print | Verb::Table | Verb::Plot | Verb::Solve))
        {
            refuse(extra.span, format!("`{word}` takes one expression"), "write a command for each");
        }
        if let Some(names) = command.for_all.as_ref().filter(|_| verb != Verb::Prove) {
            let help = "give a range, as in `for n in 0..100`, or use `prove`";
            refuse(names[0].span, format!("`{word}` cannot run over all naturals"), help);
        }
        let Some(destination) = &command.destination else { return };
        let place = destination.span;
        match &*destination.kind {
            _ if verb.extensions().is_empty() => refuse(
                place,
                format!("`{word}` cannot write to a file"),
                "only `table`, `plot`, `dag`, `pattern` and `prove` take `to`",
            ),
            ast::ExprKind::Str(name) if let Err(problem) = verb.extension_of(name) => {
                self.problems.push(problem.at(place));
            }
            _ if verb == Verb::Dag && !command.cases.is_empty() => {
                refuse(
                    place,
                    "each case would overwrite this file".to_owned(),
                    "write a `dag` for each position, with a file of its own",
                );
            }
            _ => {}
        }
    }

    fn check_subject(&mut self, verb: Verb, subject: &Expr) {
        let role = format!("what follows `{}`", verb.word());
        match verb {
            Verb::Print | Verb::Table | Verb::Plot | Verb::Show => {}
            Verb::Assert | Verb::Prove => self.require(subject, &Type::Bool, &role),
            Verb::Pattern if subject.ty.is_scalar() => {}
            Verb::Solve | Verb::Explain | Verb::Play if subject.ty == Type::Lights => {}
            _ => self.require(subject, &Type::Position, &role),
        }
    }

    /// Builds the search for an `assert`'s first failing case as one `first(…)` loop, so it can be compiled whole.
    fn first_failure(&mut self, cases: &[Clause], condition: &Expr, span: Span) -> Expr {
        let mut fields = self.all_locals(span);
        fields.push(self.constant(false, Type::Bool, span));
        let row_type = Type::Tuple(fields.iter().map(|field| field.ty.clone()).collect());
        let row = self.node(Kind::Tuple(fields), row_type.clone(), span);
        let ty = Type::list_of(row_type);
        let item = self.node(Kind::List(vec![row]), ty.clone(), span);
        let fails = Clause::If(self.node(Kind::Not(condition.clone()), Type::Bool, span));
        let default = Some(self.constant(List::from(Vec::new()), ty.clone(), span));
        self.locals.clear();
        let clauses = cases.iter().cloned().chain([fails]).collect();
        let search = self.node(Kind::Loop { fold: Fold::First, clauses, item, default }, ty, span);
        self.lifted(search)
    }

    fn all_locals(&mut self, span: Span) -> Vec<Expr> {
        (0..self.locals.len()).map(|slot| self.node(Kind::Local(slot), self.locals[slot].1.clone(), span)).collect()
    }

    /// Moves an expression with a loop into a function of its own, since functions are what gets compiled.
    pub(super) fn lifted(&mut self, body: Expr) -> Expr {
        if !body.contains(|kind| matches!(kind, Kind::Loop { .. })) {
            return body;
        }
        let (ty, span) = (body.ty.clone(), body.span);
        let arguments = self.all_locals(span);
        let function = Function {
            parameters: arguments.iter().map(|argument| argument.ty.clone()).collect(),
            calls_solver: facts::calls_solver(&body, &self.functions),
            body,
            slots: self.slots,
            recursive: false,
            is_memoised: false,
            declaration: None,
        };
        self.functions.push(Some(Arc::new(function)));
        self.node(Kind::Call(FunctionId(self.functions.len() - 1), arguments), ty, span)
    }
}
