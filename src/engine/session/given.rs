//! Values that a program is handed as data, and never as text.

use std::sync::Arc;

use super::{Checked, Session, command};
use crate::base::{Problem, Source, closest};
use crate::engine::command::Sink;
use crate::language::check::uses::{Symbol, uses};
use crate::language::syntax::ast::{Declaration, DeclarationKind, ExprKind, ExprSyntax, Name, Statement, Verb};
use crate::language::syntax::parse_expression;
use crate::language::value::{Type, Value, brief};

#[derive(Clone, Debug)]
pub struct GivenValue {
    pub name: Arc<str>,
    pub value: Value,
    pub ty: Type,
}

impl Session {
    /// Puts each value in the place of the right side of its `let`, or adds a `let` for a name that is used or known.
    pub fn give(&mut self, values: Vec<GivenValue>, statements: &mut Vec<Statement>) -> Checked<()> {
        for given in values {
            let wanted = Symbol::Value(given.name.clone());
            let own_let = statements.iter_mut().find_map(|statement| match statement {
                Statement::Declare(own) if Symbol::of(own) == wanted => Some(own),
                _ => None,
            });
            if let Some(Declaration { kind: DeclarationKind::Let { value, .. }, span, .. }) = own_let {
                *value = self.spelled(given);
                *span = value.span;
                continue;
            }
            let names = value_names(statements);
            if !names.contains(&given.name) && !self.scope.values.contains_key(&given.name) {
                return Err(unused(&given.name, &names).into());
            }
            statements.insert(0, self.let_for(given)?);
        }
        Ok(())
    }

    /// The statement `let name = value`.
    pub fn let_for(&mut self, given: GivenValue) -> Checked<Statement> {
        let text = given.name.clone();
        let parsed = parse_expression(self.sources().next_id(), &text);
        if !parsed.is_ok_and(|parsed| matches!(&*parsed.kind, ExprKind::Name(name) if *name == text)) {
            let problem = Problem::mistake(format!("`{}` cannot be a name", brief(&text)));
            return Err(problem.help("use letters, digits and `_`, and none of the language's own words").into());
        }
        let value = self.spelled(given);
        let (span, kind) = (value.span, DeclarationKind::Let { is_position: false, ty: None, value });
        Ok(Statement::Declare(Declaration { name: Name { text, span }, kind, span }))
    }

    /// Runs one command on a value.
    pub fn run_on(&mut self, verb: Verb, subject: GivenValue, sink: &mut dyn Sink) -> Checked<()> {
        let span = self.engine.world.add_whole_source(Source::inline(verb.word(), &brief(&subject.value)));
        let plan = self.check(&[command(verb, ExprSyntax::leaf(ExprKind::Given(subject.value, subject.ty), span))])?;
        self.run(plan, sink)
    }

    /// The value gets a line of source, which messages and exported laws can quote.
    fn spelled(&mut self, GivenValue { name, value, ty }: GivenValue) -> ExprSyntax {
        let line = format!("let {name} = {}", brief(&value));
        let span = self.engine.world.add_whole_source(Source::inline(&format!("the given {name}"), &line));
        ExprSyntax::leaf(ExprKind::Given(value, ty), span)
    }
}

/// The names of the values that the statements define or use.
fn value_names(statements: &[Statement]) -> Vec<Arc<str>> {
    let defined = statements.iter().filter_map(|statement| match statement {
        Statement::Declare(declaration) => Some(Symbol::of(declaration)),
        _ => None,
    });
    let symbols = defined.chain(statements.iter().flat_map(uses).map(|(symbol, _)| symbol));
    symbols.filter_map(|symbol| if let Symbol::Value(name) = symbol { Some(name) } else { None }).collect()
}

fn unused(name: &str, names: &[Arc<str>]) -> Problem {
    let help = match closest(name, names.iter().map(|known| &**known)) {
        Some(guess) => format!("did you mean `{guess}`?"),
        None => "leave it out, or use it in the program; a parameter or a `for` of that name hides it".to_owned(),
    };
    Problem::mistake(format!("a value is given for `{name}`, which the program does not use")).help(help)
}
