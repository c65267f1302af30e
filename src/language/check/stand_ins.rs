//! Gives each game that never splits a *stand-in*: a game whose normal play is that game's misère play.
//!
//! Misère values obey the mex rule too, except that an end has the value 1. So the stand-in has the same moves, and one
//! more from each end to `zero`. Being an ordinary game, it runs on every table, kernel and compiled path.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::program::{Clause, Expr, Function, FunctionId, Game, Kind, Program, Rule};
use crate::base::{Span, with_stack};
use crate::language::builtins::folds::Fold;
use crate::language::builtins::{Role, games, with_role};
use crate::language::value::{GameId, GameSignature, Type, Value};

/// Code that gives the result of a move.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ResultSource {
    Game(GameId),
    Function(FunctionId),
}

/// Adds the stand-ins of the games from `first` on.
pub(super) fn add_stand_ins(program: &mut Program, first: usize) {
    let (mut games, mut functions) = (BTreeMap::new(), BTreeMap::new());
    for source in unsplit_sources(program, first) {
        match source {
            ResultSource::Game(original) => {
                let (id, own) = (GameId((program.games.len() + games.len()) as u32), &program.game(original).signature);
                games.insert(original, Arc::new(GameSignature { id, ..GameSignature::clone(own) }));
            }
            ResultSource::Function(original) => {
                functions.insert(original, FunctionId(program.functions.len() + functions.len()));
            }
        }
    }
    for (original, stand_in) in &games {
        Arc::make_mut(&mut program.games[original.index()]).stand_in = Some(stand_in.clone());
    }
    let writer = StandInWriter { program, functions: &functions };
    let new_games: Vec<_> = games.iter().map(|(&original, own)| Arc::new(writer.game(original, own))).collect();
    let new_functions: Vec<_> = functions.keys().map(|&original| Arc::new(writer.function(original))).collect();
    program.games.extend(new_games);
    program.functions.extend(new_functions);
}

/// The new games that lead only to single parts of such games, with the functions that give their results.
fn unsplit_sources(program: &Program, first: usize) -> BTreeSet<ResultSource> {
    let is_new = |source: &ResultSource| !matches!(source, ResultSource::Game(id) if id.index() < first);
    let mut pending: Vec<ResultSource> =
        program.games[first..].iter().map(|game| ResultSource::Game(game.signature.id)).collect();
    let (mut users, mut splitting) = (BTreeMap::<ResultSource, Vec<ResultSource>>::new(), Vec::new());
    let mut unsplit: BTreeSet<ResultSource> = pending.iter().copied().collect();
    while let Some(source) = pending.pop() {
        let Some(used) = sources_used_by(program, source) else {
            splitting.push(source);
            continue;
        };
        for other in used {
            users.entry(other).or_default().push(source);
            match other {
                _ if is_new(&other) => pending.extend(unsplit.insert(other).then_some(other)),
                ResultSource::Game(id) if program.game(id).stand_in.is_none() => splitting.push(source),
                _ => {}
            }
        }
    }
    while let Some(source) = splitting.pop() {
        unsplit.remove(&source);
        splitting.extend(users.remove(&source).unwrap_or_default());
    }
    unsplit
}

/// Gives `None` unless each result is written as one part, as `zero`, or as a call.
fn sources_used_by(program: &Program, source: ResultSource) -> Option<Vec<ResultSource>> {
    let mut results: Vec<&Expr> = match source {
        ResultSource::Game(id) if program.game(id).loopy => return None,
        ResultSource::Game(id) => {
            let game = program.game(id);
            game.moves.iter().chain(game.reduces.iter().filter(|rule| rule.exact)).map(|rule| &rule.result).collect()
        }
        ResultSource::Function(id) => vec![&program.function(id).body],
    };
    let mut used = Vec::new();
    while let Some(result) = results.pop() {
        match &*result.kind {
            Kind::If(_, then, otherwise) => results.extend([then, otherwise]),
            Kind::Let(_, _, body) => results.push(body),
            Kind::Part(game, _) => used.push(ResultSource::Game(game.id)),
            Kind::Call(id, _) => used.push(ResultSource::Function(*id)),
            Kind::Builtin(builtin, _) if builtin.role == Role::Zero => {}
            _ => return None,
        }
    }
    Some(used)
}

struct StandInWriter<'a> {
    program: &'a Program,
    /// The copy of each function whose results are stand-ins.
    functions: &'a BTreeMap<FunctionId, FunctionId>,
}

impl StandInWriter<'_> {
    fn game(&self, original: GameId, signature: &Arc<GameSignature>) -> Game {
        let game = self.program.game(original);
        let place = game.name_span;
        // An `end if` would also forbid the further move, so it becomes a condition of the others.
        let goes_on = || game.ends.iter().map(|ended| Clause::If(condition(Kind::Not(ended.clone()), ended.span)));
        let with_stand_ins = |rule: &Rule| Rule { result: self.result(&rule.result), ..rule.clone() };
        let guarded =
            |rule: &Rule| Rule { clauses: goes_on().chain(rule.clauses.clone()).collect(), ..with_stand_ins(rule) };
        let is_stuck = |rule: &Rule| Clause::If(condition(Kind::Not(can_be_met(&rule.clauses, place)), place));
        let guarded: Vec<Rule> = game.moves.iter().map(guarded).collect();
        let from_an_end = Rule {
            label: None,
            exact: false,
            span: place,
            clauses: guarded.iter().map(is_stuck).collect(),
            variables: Vec::new(),
            result: constant(Kind::Builtin(with_role(Role::Zero), Vec::new()), Type::Position, place),
        };
        Game {
            signature: signature.clone(),
            ends: Vec::new(),
            moves: guarded.into_iter().chain([from_an_end]).collect(),
            reduces: game.reduces.iter().filter(|rule| rule.exact).map(with_stand_ins).collect(),
            shows: Vec::new(),
            fixed: game.fixed.clone(),
            stand_in: None,
            stands_in_for: Some(game.signature.clone()),
            ..**game
        }
    }

    fn function(&self, original: FunctionId) -> Function {
        let function = self.program.function(original);
        Function { parameters: function.parameters.clone(), body: self.result(&function.body), ..**function }
    }

    fn result(&self, result: &Expr) -> Expr {
        let inner = |result: &Expr| with_stack(|| self.result(result));
        let kind = match &*result.kind {
            Kind::If(condition, then, otherwise) => Kind::If(condition.clone(), inner(then), inner(otherwise)),
            Kind::Let(pattern, value, body) => Kind::Let(pattern.clone(), value.clone(), inner(body)),
            Kind::Part(game, arguments) => {
                let stand_in = self.program.game(game.id).stand_in.clone();
                Kind::Part(stand_in.expect("a game that never splits leads only to such games"), arguments.clone())
            }
            Kind::Call(id, arguments) => Kind::Call(self.functions[id], arguments.clone()),
            // This is `zero`, an end, whose value 1 is that of a Nim heap of one stone.
            _ => {
                let one = constant(Kind::Constant(Value::Int(1)), Type::Int, result.span);
                Kind::Part(self.program.game(games::NIM).signature.clone(), vec![one])
            }
        };
        Expr { kind: Box::new(kind), ty: result.ty.clone(), ..*result }
    }
}

/// The condition that there is some way through these clauses.
fn can_be_met(clauses: &[Clause], place: Span) -> Expr {
    let truth = constant(Kind::Constant(true.into()), Type::Bool, place);
    let rest = || with_stack(|| can_be_met(&clauses[1..], place));
    let kind = match clauses.first() {
        None => return truth,
        Some(Clause::If(holds)) => Kind::And(holds.clone(), rest()),
        Some(Clause::Let(pattern, value)) => Kind::Let(pattern.clone(), value.clone(), rest()),
        Some(Clause::For(..)) => Kind::Loop { fold: Fold::Any, clauses: clauses.to_vec(), item: truth, default: None },
    };
    condition(kind, place)
}

/// A condition that is taken to read every parameter.
fn condition(kind: Kind, span: Span) -> Expr {
    Expr { kind: Box::new(kind), ty: Type::Bool, span, lowest_slot: 0, closed: false }
}

fn constant(kind: Kind, ty: Type, span: Span) -> Expr {
    Expr { kind: Box::new(kind), ty, span, lowest_slot: usize::MAX, closed: true }
}
