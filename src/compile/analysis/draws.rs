//! Finds the games whose play might never end.

use crate::language::builtins::Role;
use crate::language::check::program::{Expr, Kind, Program};

/// Says for each game whether play from it might reach a loopy game. It errs towards yes, which only costs speed.
pub fn games_that_may_draw(program: &Program) -> Vec<bool> {
    let mut games: Vec<bool> = program.games.iter().map(|game| game.loopy).collect();
    let mut functions = vec![false; program.functions.len()];
    let mut changed = program.has_endless_play;
    while std::mem::take(&mut changed) {
        let draws = |expr: &Expr, games: &[bool], functions: &[bool]| {
            let mut found = false;
            expr.visit(&mut |expr| {
                found |= match &*expr.kind {
                    Kind::Part(game, _) => games[game.id.index()],
                    Kind::Call(id, _) => functions[id.0] && expr.ty.holds_position(),
                    Kind::Global(_) => expr.ty.holds_position(),
                    Kind::Builtin(builtin, _) => builtin.role == Role::Query && expr.ty.holds_position(),
                    _ => false,
                }
            });
            found
        };
        for (index, function) in program.functions.iter().enumerate() {
            if !functions[index] && draws(&function.body, &games, &functions) {
                (functions[index], changed) = (true, true);
            }
        }
        for (index, game) in program.games.iter().enumerate() {
            let is_given_one = game.signature.parameters.iter().any(|parameter| parameter.ty.holds_position());
            if !games[index] && (is_given_one || game.expressions().any(|expr| draws(expr, &games, &functions))) {
                (games[index], changed) = (true, true);
            }
        }
    }
    games
}
