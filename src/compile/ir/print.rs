//! Prints lowered code, for the snapshots that show what lowering does.

use itertools::Itertools;

use crate::language::check::program::{Clause, Expr, Game, Kind, Pattern};

pub fn game(game: &Game) -> String {
    let ends = game.ends.iter().map(|condition| format!("end if {}\n", expr(condition)));
    let rules = game.moves.iter().map(|rule| ("move", rule)).chain(game.reduces.iter().map(|rule| ("reduce", rule)));
    let rules = rules.map(|(verb, rule)| {
        let clauses: String = rule.clauses.iter().map(|own| format!("  {}\n", clause(own))).collect();
        format!("{verb}\n{clauses}  -> {}\n", expr(&rule.result))
    });
    ends.chain(rules).collect()
}

fn clause(clause: &Clause) -> String {
    match clause {
        Clause::For(bound, collection) => format!("for {} in {}", pattern(bound), expr(collection)),
        Clause::If(condition) => format!("if {}", expr(condition)),
        Clause::Let(bound, value) => format!("let {} = {}", pattern(bound), expr(value)),
    }
}

fn pattern(bound: &Pattern) -> String {
    let all = |inner: &[Pattern]| inner.iter().map(pattern).join(", ");
    match bound {
        Pattern::Ignore => "_".to_owned(),
        Pattern::Bind(slot) => format!("%{slot}"),
        Pattern::Tuple(inner) => format!("({})", all(inner)),
        Pattern::List(inner, _) => format!("[{}]", all(inner)),
        Pattern::Game(game, inner) => format!("{}({})", game.name, all(inner)),
    }
}

fn expr(node: &Expr) -> String {
    let operands = || node.kind.children().into_iter().map(expr).join(", ");
    match &*node.kind {
        Kind::Constant(value) => value.to_string(),
        Kind::Local(slot) => format!("%{slot}"),
        Kind::Global(id) => format!("global{}", id.0),
        Kind::Arithmetic(op, ..) => format!("{op:?}({})", operands()),
        Kind::Compare(first, rest) => {
            format!("({}{})", expr(first), rest.iter().map(|(link, next)| format!(" {link:?} {}", expr(next))).join(""))
        }
        Kind::Not(_) => format!("Not({})", operands()),
        Kind::And(..) => format!("And({})", operands()),
        Kind::Or(..) => format!("Or({})", operands()),
        Kind::If(..) => format!("If({})", operands()),
        Kind::Let(bound, value, body) => format!("(let {} = {}; {})", pattern(bound), expr(value), expr(body)),
        Kind::Tuple(_) => format!("({})", operands()),
        Kind::Field(tuple, index) => format!("{}.{index}", expr(tuple)),
        Kind::List(_) => format!("[{}]", operands()),
        Kind::Loop { fold, clauses, item, default } => {
            let default = default.iter().map(|default| format!(" else {}", expr(default))).join("");
            format!("{fold:?}({} {}{default})", expr(item), clauses.iter().map(clause).join(" "))
        }
        Kind::Builtin(builtin, _) => {
            let name = builtin.signature.split(['(', ' ']).next().unwrap_or_default();
            format!("{name}({})", operands())
        }
        Kind::Call(id, _) => format!("function{}({})", id.0, operands()),
        Kind::Part(game, _) => format!("{}({})", game.name, operands()),
    }
}
