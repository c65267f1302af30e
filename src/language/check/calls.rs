//! Checks calls, and chooses among the built-ins of one name.

use itertools::Itertools;

use super::foreign_names::advice_on;
use super::program::{Clause, Expr, Kind, Pattern};
use super::{Callable, Checker, HIDDEN, conversion};
use crate::base::{Problem, Span, closest, counted};
use crate::language::builtins::folds::Fold;
use crate::language::builtins::signature::Signature;
use crate::language::builtins::{self, Body, Builtin, Overload, games};
use crate::language::syntax::ast::{self, Argument, Name};
use crate::language::value::Type;

/// The built-ins that take any number of arguments. A longer call becomes nested calls with two arguments each.
const VARIADIC: [&str; 4] = ["min", "max", "gcd", "lcm"];

/// An argument, with its name if it has one. The value is `None` for an omitted slice bound or range step.
pub(super) type CheckedArgument<'a> = (Option<&'a Name>, Option<Expr>);

/// An overload that accepts the arguments, with the parameter index of each argument and the type of the result.
struct AcceptedCall {
    overload: &'static Overload,
    places: Vec<usize>,
    result: Type,
}

impl Checker<'_> {
    pub(super) fn call(&mut self, name: &Name, arguments: &[Argument], span: Span) -> Expr {
        let given: Vec<CheckedArgument> =
            arguments.iter().map(|given| (given.name.as_ref(), Some(self.expr(&given.value)))).collect();
        if let Some(callable) = self.scope.callables.get(&name.text).cloned() {
            return self.call_declared(name, callable, given, span);
        }
        let is_callable = |overload: &Overload| {
            !overload.signature.is_constant && (!overload.signature.is_operator() || span.source == games::SOURCE)
        };
        if !builtins::overloads(&name.text).iter().any(is_callable) {
            let problem = self.unknown_callable(name);
            return self.fail(problem, name.span);
        }
        if VARIADIC.contains(&&*name.text) && given.len() > 2 && given.iter().all(|(name, _)| name.is_none()) {
            // The arguments are paired level by level, so that the tree stays shallow.
            let pair = |a: CheckedArgument<'static>, b: CheckedArgument<'static>| {
                (None, Some(self.apply(&name.text, vec![a, b], span)))
            };
            let all = given.into_iter().map(|(_, value)| (None, value)).tree_reduce(pair);
            return all.and_then(|(_, value)| value).expect("there are several arguments");
        }
        self.apply(&name.text, given, span)
    }

    fn call_declared(&mut self, name: &Name, callable: Callable, given: Vec<CheckedArgument>, span: Span) -> Expr {
        let parameters = match &callable {
            Callable::Function { parameters, .. } => parameters.clone(),
            Callable::Game(game) => game.parameters.iter().map(|p| (p.name.clone(), p.ty.clone())).collect(),
        };
        let usage = || format!("write `{}({})`", name.text, parameters.iter().map(|(name, _)| name).join(", "));
        if let Some(named) = given.iter().find_map(|(name, _)| *name) {
            let problem = Problem::mistake("only built-ins take named arguments");
            return self.fail(problem.help(format!("{}; to compare, write `==`", usage())), named.span);
        }
        if given.len() != parameters.len() {
            let message =
                format!("`{}` takes {}, not {}", name.text, counted(parameters.len(), "argument"), given.len());
            return self.fail(Problem::mistake(message).help(usage()), span);
        }
        let mut arguments = Vec::new();
        for (mut argument, (parameter, ty)) in given.into_iter().filter_map(|(_, value)| value).zip(&parameters) {
            // A built-in game only reads its list, so a set will do, as for any built-in.
            let is_builtin = matches!(&callable, Callable::Game(game) if game.validate.is_some());
            if is_builtin && matches!((ty, &argument.ty), (Type::List(_), Type::Set(_))) {
                let place = argument.span;
                argument = self.apply("list", vec![(None, Some(argument))], place);
            }
            self.require(&argument, ty, &format!("the `{parameter}` of `{}`", name.text));
            arguments.push(argument);
        }
        match callable {
            Callable::Function { id, result, .. } => self.node(Kind::Call(id, arguments), result, span),
            Callable::Game(signature) => self.node(Kind::Part(signature, arguments), Type::Position, span),
        }
    }

    pub(super) fn unknown_callable(&self, name: &Name) -> Problem {
        let text = &*name.text;
        let is_value = self.scope.values.contains_key(text) || self.locals.iter().any(|(bound, _)| **bound == *text);
        let builtin = builtins::named().map(|overload| -> &str { overload.signature.name });
        let known = self.scope.callables.keys().map(|known| &**known).chain(builtin);
        let help = match text {
            _ if is_value => format!("`{text}` is a value: index it with `{text}[i]`, or multiply with `{text} * (…)`"),
            _ if !builtins::overloads(text).is_empty() => format!("write `{text}` without parentheses"),
            _ if let Some(advice) = advice_on(text) => advice.to_owned(),
            _ if self.problems.len() > super::MAX_PROBLEMS => String::new(),
            _ => match closest(text, known) {
                Some(guess) => format!("did you mean `{guess}`?"),
                None => format!("define it with `game {text}(n) {{ … }}` or `fn {text}(n) = …`"),
            },
        };
        Problem::mistake(format!("unknown game or function `{text}`")).help(help)
    }

    pub(super) fn operator(&mut self, symbol: &str, operands: &[Option<&ast::ExprSyntax>], span: Span) -> Expr {
        let given = operands.iter().map(|operand| (None, operand.map(|operand| self.expr(operand)))).collect();
        self.apply(symbol, given, span)
    }

    /// Calls the first built-in of this name that takes the arguments.
    pub(super) fn apply(&mut self, name: &str, given: Vec<CheckedArgument>, span: Span) -> Expr {
        let overloads = builtins::overloads(name);
        let matches =
            |loose: bool| -> Vec<AcceptedCall> { overloads.iter().filter_map(|o| fit(o, &given, loose)).collect() };
        let mut found = matches(false);
        if found.is_empty() {
            found = matches(true);
        }
        let types = || given.iter().filter_map(|(_, value)| value.as_ref()).map(|value| &value.ty);
        let undecided = self.drafting || !self.problems.is_empty();
        if undecided && types().any(Type::has_unknown) && !found.iter().map(|found| &found.result).all_equal() {
            return self.constant(false, Type::Unknown, span);
        }
        let Some(AcceptedCall { overload, places, result }) = found.into_iter().next() else {
            return self.fail(mismatch(name, overloads, &given), span);
        };
        let mut arguments: Vec<Option<Expr>> = overload.signature.parameters.iter().map(|_| None).collect();
        places.into_iter().zip(given).for_each(|(place, (_, value))| arguments[place] = value);
        let is_comprehension = |list: &Expr| matches!(*list.kind, Kind::Loop { fold: Fold::Collect, .. });
        let is_streamed = |list: &Expr| matches!(*list.kind, Kind::Builtin(Builtin { body: Body::Stream(_), .. }, _));
        let kind = match (overload.builtin.body, &arguments[..]) {
            (Body::Int(op), _) => {
                let (a, b) = arguments.into_iter().flatten().collect_tuple().expect("an operator has two operands");
                Kind::Arithmetic(op, a, b)
            }
            (Body::Fold(consumer), [Some(list), ..]) if is_comprehension(list) => {
                let mut arguments = arguments.into_iter().flatten();
                let mut fused = *arguments.next().expect("the list is given").kind;
                if let Kind::Loop { fold, default, .. } = &mut fused {
                    (*fold, *default) = (consumer, arguments.next());
                }
                fused
            }
            (Body::Fold(fold), [Some(list), ..]) if is_streamed(list) => {
                let mut arguments = arguments.into_iter().flatten();
                let (clauses, item) = self.each_member(arguments.next().expect("the list is given"));
                Kind::Loop { fold, clauses, item, default: arguments.next() }
            }
            _ => Kind::Builtin(overload.builtin, arguments),
        };
        self.node(kind, result, span)
    }

    /// The clauses and the item of `member for member in list`.
    fn each_member(&mut self, list: Expr) -> (Vec<Clause>, Expr) {
        let (slot, ty) = (self.locals.len(), list.ty.item().unwrap_or(Type::Unknown));
        self.locals.push((HIDDEN.into(), ty.clone()));
        self.slots = self.slots.max(self.locals.len());
        let member = self.node(Kind::Local(slot), ty, list.span);
        self.locals.pop();
        (vec![Clause::For(Pattern::Bind(slot), list)], member)
    }
}

/// Returns the parameter index of each argument, or `None` if they do not match the parameters in name and number.
fn places(signature: &Signature, given: &[CheckedArgument]) -> Option<Vec<usize>> {
    let place = |(index, (name, _)): (usize, &CheckedArgument)| match name {
        Some(name) => signature.parameters.iter().position(|formal| *formal.name == *name.text),
        None => signature.parameters.get(index).filter(|formal| !formal.by_name_only).map(|_| index),
    };
    let places: Vec<usize> = given.iter().enumerate().map(place).collect::<Option<_>>()?;
    let complete =
        signature.parameters.iter().enumerate().all(|(index, formal)| formal.optional || places.contains(&index));
    (complete && !signature.is_constant && places.iter().all_unique()).then_some(places)
}

fn fit(overload: &'static Overload, given: &[CheckedArgument], loose: bool) -> Option<AcceptedCall> {
    let signature = &overload.signature;
    let places = places(signature, given)?;
    let mut bindings = [const { Type::Unknown }; 3];
    let accepted = places.iter().zip(given).all(|(&place, (_, value))| {
        // An operator does not convert a list, but a board or a graph takes any collection on its right.
        let loose = loose && (!signature.is_operator() || signature.parameters[place].name == "members");
        value.as_ref().is_none_or(|value| signature.parameters[place].scheme.accepts(&value.ty, loose, &mut bindings))
    });
    accepted.then(|| AcceptedCall { overload, places, result: signature.result.instance(&bindings) })
}

fn mismatch(name: &str, overloads: &[Overload], given: &[CheckedArgument]) -> Problem {
    let formals = || overloads.iter().flat_map(|overload| &overload.signature.parameters).map(|formal| formal.name);
    let usage = overloads.iter().map(|overload| format!("`{}`", overload.builtin.signature)).join("\nor ");
    if let Some(stray) = given.iter().filter_map(|(name, _)| *name).find(|name| !formals().contains(&&*name.text)) {
        let help = closest(&stray.text, formals())
            .map_or(format!("it is {usage}"), |guess| format!("did you mean `{guess}`?"));
        return Problem::mistake(format!("`{name}` has no argument `{}`", stray.text)).at(stray.span).help(help);
    }
    let types: Vec<&Type> = given.iter().filter_map(|(_, value)| value.as_ref()).map(|value| &value.ty).collect();
    let listed = types.iter().map(|ty| format!("`{ty}`")).join(" and ");
    let help = match (name, &types[..]) {
        ("&", [Type::Bool, _] | [_, Type::Bool]) => "write `and` between conditions".to_owned(),
        ("|", [Type::Bool, _] | [_, Type::Bool]) => "write `or` between conditions".to_owned(),
        ("+", [Type::Str, Type::Str] | [Type::List(_), Type::List(_)]) => "`++` joins lists and strings".to_owned(),
        (_, [Type::Board, Type::Tuple(_)] | [Type::Graph | Type::Set(_), Type::Int]) if name.len() == 1 => {
            format!("the right side is a collection: write `a {name} {{x}}`")
        }
        ("*", [Type::Position, Type::Int]) => "the number of copies comes first: `k * P`".to_owned(),
        ("*", [Type::List(_) | Type::Str, Type::Int]) => "write `repeat(x, n)`, and `join` for a string".to_owned(),
        ("sum", [Type::List(item)]) if **item == Type::Bool => "`count(…)` tells how many are true".to_owned(),
        ("count", [Type::List(_)]) => "`len(…)` counts members; `count` takes bools".to_owned(),
        ("[]" | "[..]" | "[..<]", [Type::Set(_), ..]) => "a set has no indexes; write `list(…)` first".to_owned(),
        ("[]" | "[..]" | "[..<]", _) => "a list or a string is indexed by ints".to_owned(),
        (
            _,
            [found @ (Type::Bool | Type::Position), Type::Int] | [Type::Int, found @ (Type::Bool | Type::Position)],
        ) if overloads[0].signature.is_operator() => conversion(found, &Type::Int),
        _ if overloads[0].signature.is_operator() => {
            let operands = |overload: &Overload| {
                let text = &overload.builtin.signature[name.len()..];
                format!("`{}`", text.split(" ->").next().unwrap_or(text))
            };
            format!("it takes {}", overloads.iter().map(operands).join(" or "))
        }
        _ => format!("it is {usage}"),
    };
    Problem::mistake(if types.is_empty() {
        format!("`{name}` needs arguments")
    } else {
        format!("`{name}` cannot take {listed}")
    })
    .help(help)
}
