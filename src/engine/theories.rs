//! Finds and proves the laws of games, and keeps them. Only a proved law ever stands in for search.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;

use super::Machine;
use super::huge::LawUse;
use crate::base::{Cause, Fallible, Limits, Place, Problem};
use crate::compile::analysis::{Evaluator, FormulaReader, Hazard, MoveShape, Symbolic, unsupported, vars_of};
use crate::language::builtins::{Solver, games};
use crate::language::check::program::{Expr, Program};
use crate::language::value::{GameSignature, Part, Position, Type, Value};
use crate::math::laws::decide::Prover;
use crate::math::laws::induction::{GameFormulas, InductionResult, Law, Moves, Period};
use crate::math::laws::patterns::{self, Guess, Sample};
use crate::math::laws::term::{Claim, Term, Var, all};
use crate::math::solve::search;

/// What a table for guessing may cost, for each stone of the least huge heap. As a rule that is about a second.
const GUESSING_MOVES_PER_STONE: f64 = 10_000.0;
const GUESSING_POSITIONS_PER_STONE: f64 = 11.0;
const MAX_NESTED_THEORIES: usize = 16;
/// How long a law is sought by the moves alone, where rules ask the solver about a game with a `reduce`.
const PATIENCE_WITHOUT_REDUCE: Duration = Duration::from_secs(5);

/// A game with some of its arguments fixed, and what is known about it.
pub(super) struct Theory {
    pub game: Arc<GameSignature>,
    pub constants: Vec<Option<Value>>,
    /// An error says why there are none.
    shapes: Option<Fallible<Rc<Shapes>>>,
    /// The same moves, with the laws of other games put in for their values.
    rules: Option<Fallible<Rc<GameFormulas>>>,
    /// For the values, and for the lost positions.
    laws: [Option<Fallible<Rc<Proved>>>; 2],
    /// Laws that `prove` has proved where a condition holds, which every move keeps.
    partial_laws: Vec<(Claim, Rc<Proved>)>,
    /// The largest heap that someone wants to know about.
    pub horizon: usize,
    /// The search for a period has stopped at this heap, and could go on.
    pub paused_at: Option<usize>,
}

/// A game's rules as formulas.
pub(super) struct Shapes {
    pub moves: Vec<MoveShape>,
    pub hazards: Vec<Hazard>,
}

#[derive(Clone)]
pub(super) struct Proved {
    pub law: Law,
    pub guess: Guess,
    pub method: String,
    /// If the periodicity theorem has proved it.
    pub period: Option<Period>,
    /// The `reduce` rules that it rests on.
    pub assumes: Vec<Place>,
}

#[derive(Default)]
pub(super) struct Theories {
    pub all: Vec<Theory>,
    numbers: hashbrown::HashMap<(u32, Vec<Option<Value>>), usize>,
    vars: Var,
    depth: usize,
    has_laws: bool,
}

impl Theories {
    /// Whether any law has been proved.
    #[inline]
    pub fn has_laws(&self) -> bool {
        self.has_laws
    }

    /// Lets each hunt that has failed be made again, since it may only have lacked memory.
    pub fn forget_failures(&mut self) {
        for theory in &mut self.all {
            theory.shapes.take_if(|shapes| shapes.is_err());
            theory.rules.take_if(|rules| rules.is_err());
            theory.laws.iter_mut().for_each(|law| _ = law.take_if(|law| law.is_err()));
        }
    }
}

pub(super) fn by_induction(prover: &Prover) -> String {
    format!("induction, with automata of up to {} states", prover.most_states)
}

impl Theory {
    /// Lets the search for a period go on up to this heap.
    pub fn look_as_far_as(&mut self, heap: usize) {
        self.horizon = self.horizon.max(heap);
        if self.paused_at.take_if(|paused| heap / 2 > *paused).is_some() {
            self.laws[0].take_if(|law| law.is_err());
        }
    }

    /// A law that has been proved, everywhere or on a domain that holds this point.
    pub fn law_at(&self, point: &[i64], of_losses: bool) -> Option<Rc<Proved>> {
        if let Some(Ok(proved)) = &self.laws[usize::from(of_losses)] {
            return Some(proved.clone());
        }
        let fits = |(domain, proved): &&(Claim, Rc<Proved>)| {
            matches!(proved.law, Law::Lost(_)) == of_losses
                && domain.eval(&point.iter().map(|&x| x.into()).collect_vec()) == Some(true)
        };
        self.partial_laws.iter().find(fits).map(|(_, proved)| proved.clone())
    }

    /// Whether no hunt has ended yet for the law of the values or, `for_outcome`, for that of the lost positions.
    pub fn has_untried_law(&self, for_outcome: bool) -> bool {
        self.laws[0].is_none() || (for_outcome && self.laws[1].is_none())
    }

    pub fn names(&self) -> Vec<String> {
        self.game
            .parameters
            .iter()
            .zip(&self.constants)
            .filter(|(_, constant)| constant.is_none())
            .map(|(parameter, _)| parameter.name.to_string())
            .collect()
    }

    pub fn title(&self) -> String {
        let shown = |(parameter, constant): (&crate::language::value::Parameter, &Option<Value>)| {
            constant.as_ref().map_or(parameter.name.to_string(), crate::language::value::brief)
        };
        format!("{}({})", self.game.name, self.game.parameters.iter().zip(&self.constants).map(shown).join(", "))
    }

    fn position(&self, point: &[i128]) -> Fallible<Position> {
        let mut unknowns = point.iter().map(|&n| Value::Int(n as i64));
        let arguments =
            self.constants.iter().filter_map(|constant| constant.clone().or_else(|| unknowns.next())).collect_vec();
        Part::new(&self.game, &arguments.iter().collect_vec()).map(Position::from)
    }
}

impl Evaluator for Machine {
    fn program(&self) -> &Program {
        &self.program
    }

    fn limits(&self) -> &Limits {
        &self.limits
    }

    fn evaluate(&mut self, expr: &Expr, locals: Vec<Value>) -> Fallible<Value> {
        search::uninterrupted(self, |this| this.interpreter(&locals.iter().collect_vec(), locals.len()).eval(expr))
    }

    fn game_number(&mut self, game: &Arc<GameSignature>, constants: Vec<Option<Value>>) -> usize {
        let Theories { all, numbers, .. } = &mut self.theories;
        *numbers.entry((game.id.0, constants.clone())).or_insert_with(|| {
            all.push(Theory {
                game: game.clone(),
                constants,
                shapes: None,
                rules: None,
                laws: [None, None],
                partial_laws: Vec::new(),
                horizon: 0,
                paused_at: None,
            });
            all.len() - 1
        })
    }

    fn fresh_var(&mut self) -> Var {
        self.theories.vars += 1;
        self.theories.vars
    }
}

impl Machine {
    /// Keeps a result, or the reason for none; but not a failure that came from outside, such as Ctrl-C.
    fn kept<T>(
        &mut self,
        slot: impl Fn(&mut Self) -> &mut Option<Fallible<Rc<T>>>,
        find: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<Rc<T>> {
        if let Some(known) = slot(self) {
            return known.clone();
        }
        let circular = Problem::limit("the prover cannot read games that lead into each other");
        if self.theories.depth == MAX_NESTED_THEORIES {
            return Err(circular);
        }
        *slot(self) = Some(Err(circular));
        self.theories.depth += 1;
        let found = search::uninterrupted(self, find).map(Rc::new);
        self.theories.depth -= 1;
        *slot(self) = self.limits.poll().is_ok().then(|| found.clone());
        self.limits.poll().and(found)
    }

    /// Runs a shortcut's work, and gives `None` if it fails for any reason but a stop of all work.
    pub(super) fn unless_it_fails<T>(&mut self, work: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<Option<T>> {
        let result = work(self).ok();
        self.limits.poll().map(|()| result)
    }

    /// Replaces the value of each game by its law.
    pub(super) fn with_laws(&mut self, claim: &Claim) -> Fallible<Claim> {
        let mut laws = hashbrown::HashMap::new();
        for game in claim.games() {
            laws.insert(game, self.law(game, false)?);
        }
        Ok(claim.replaced(&mut |term| match term {
            Term::Grundy(game, arguments) if let Law::Values(law) = &laws[game].law => Some(law.at(arguments)),
            _ => None,
        }))
    }

    pub(super) fn shapes_of(&mut self, number: usize) -> Fallible<Rc<Shapes>> {
        self.kept(|this| &mut this.theories.all[number].shapes, |this| this.read_shapes(number))
            .map_err(|problem| problem.outside(games::SOURCE))
    }

    pub(super) fn rules_of(&mut self, number: usize) -> Fallible<Rc<GameFormulas>> {
        let shapes = self.shapes_of(number)?;
        self.kept(|this| &mut this.theories.all[number].rules, |this| this.with_laws_of_others(number, &shapes))
            .map_err(|problem| problem.outside(games::SOURCE))
    }

    fn read_shapes(&mut self, number: usize) -> Fallible<Shapes> {
        let theory = &self.theories.all[number];
        let (game, arguments) = (self.program.game(theory.game.id).clone(), Symbolic::arguments(&theory.constants));
        if game
            .signature
            .parameters
            .iter()
            .zip(&theory.constants)
            .any(|(parameter, constant)| constant.is_none() && parameter.ty != Type::Int)
        {
            return Err(unsupported("a game whose changing parameters are not ints", game.name_span));
        }
        let mut reader = FormulaReader::new(self, arguments, game.slots);
        Ok(Shapes { moves: reader.moves(&game)?, hazards: reader.hazards })
    }

    fn with_laws_of_others(&mut self, number: usize, shapes: &Shapes) -> Fallible<GameFormulas> {
        let mut moves = Vec::new();
        for shape in &shapes.moves {
            let (own, foreign): (Vec<_>, Vec<_>) = shape.parts.iter().partition(|part| part.number == number);
            let mut others = Vec::new();
            for part in foreign {
                let law = (part.game.id != games::NIM).then(|| self.law(part.number, false)).transpose()?;
                others.push(if let Some(Law::Values(law)) = law.as_ref().map(|proved| &proved.law) {
                    law.at(&part.unknowns)
                } else {
                    part.unknowns[0].clone()
                });
            }
            let parts = own.iter().map(|part| part.unknowns.clone()).collect();
            moves.push(Moves { vars: vars_of(&shape.loops), guard: self.with_laws(&shape.guard)?, parts, others });
        }
        Ok(GameFormulas { parameters: self.theories.all[number].names().len() as Var, moves })
    }

    /// Shows that none of the hazards can happen inside the domain.
    pub(super) fn rule_out(&mut self, hazards: &[Hazard], domain: &Claim, prover: &mut Prover) -> Fallible<()> {
        for hazard in hazards {
            if prover.is_possible(&domain.and(&self.with_laws(&hazard.happens)?))? {
                return Err(Problem::limit(hazard.what)
                    .label(hazard.place, "this is in the way")
                    .outside(games::SOURCE));
            }
        }
        Ok(())
    }

    /// A proved law of a game's values, or of its lost positions.
    pub(super) fn law(&mut self, number: usize, of_losses: bool) -> Fallible<Rc<Proved>> {
        let law = self.kept(
            |this| &mut this.theories.all[number].laws[usize::from(of_losses)],
            |this| this.find_law_by_moves(number, of_losses),
        );
        self.theories.has_laws |= law.is_ok();
        law
    }

    /// The tables that a law is read from must not rest on a `reduce`.
    fn find_law_by_moves(&mut self, number: usize, of_losses: bool) -> Fallible<Proved> {
        let Theory { game, constants, horizon, paused_at, .. } = &self.theories.all[number];
        let (game, constants, horizon, mut paused_at) = (game.clone(), constants.clone(), *horizon, *paused_at);
        let footprint = self.footprint_of_game(game.id);
        if footprint.reduces.is_empty() {
            return self.find_law(number, of_losses);
        }
        let patience = if footprint.asks_solver { PATIENCE_WITHOUT_REDUCE } else { Duration::MAX };
        let by_moves = self.by_moves_alone(&footprint, patience, |unreduced| {
            let number = unreduced.game_number(&game, constants);
            unreduced.theories.all[number].look_as_far_as(horizon);
            let law = unreduced.law(number, of_losses);
            paused_at = unreduced.theories.all[number].paused_at;
            law
        });
        self.theories.all[number].paused_at = paused_at;
        match by_moves {
            Ok(Some(proved)) => Ok(Proved::clone(&proved)),
            Err(problem) if !footprint.asks_solver => Err(problem),
            // The rules may hold a value that only a `reduce` brings within reach.
            _ => self.find_law(number, of_losses).map(|proved| Proved { assumes: footprint.reduces, ..proved }),
        }
    }

    /// The law of a game's values, for which it is worth tabulating up to this heap.
    pub(super) fn law_up_to(&mut self, number: usize, heap: usize) -> Fallible<Rc<Proved>> {
        self.theories.all[number].look_as_far_as(heap);
        self.law(number, false)
    }

    /// Keeps a law that the user has stated and `prove` has proved.
    pub(super) fn adopt_law(&mut self, number: usize, law: Law, domain: Claim, method: String) {
        let names = self.theories.all[number].names();
        // A formula with a quantifier cannot simply be worked out.
        let (of_losses, formula) = match &law {
            Law::Values(term) if !term.has_quantifier() => (false, term.written(&names, 0)),
            Law::Lost(claim) if !claim.has_quantifier() => (true, claim.written(&names)),
            _ => return,
        };
        let guess =
            Guess { description: "the formula given to `prove`".to_owned(), formula: Some(formula), term: None };
        // The induction has used only the rules, but these may hold values that the solver gave.
        let footprint = self.footprint_of_game(self.theories.all[number].game.id);
        let assumes = if footprint.asks_solver { footprint.reduces } else { Vec::new() };
        let proved = Rc::new(Proved { law, guess, method, period: None, assumes });
        self.theories.has_laws = true;
        let theory = &mut self.theories.all[number];
        match &mut theory.laws[usize::from(of_losses)] {
            Some(Ok(_)) => {}
            slot if domain == all([]) => *slot = Some(Ok(proved)),
            _ => theory.partial_laws.push((domain, proved)),
        }
    }

    fn find_law(&mut self, number: usize, of_losses: bool) -> Fallible<Proved> {
        let (shapes, rules, limits) = (self.shapes_of(number)?, self.rules_of(number)?, self.limits.clone());
        let (names, everywhere, mut prover) = (self.theories.all[number].names(), all([]), Prover::new(&limits));
        // Only once play is known to end, and to meet no mistake, is it safe to search positions that no one asked about.
        self.rule_out(&shapes.hazards, &everywhere, &mut prover)?;
        rules.descent(&everywhere, &mut prover)?;
        let heap_game = if of_losses { None } else { rules.take_and_break(&mut prover)? };
        let axes = names.len().max(1) as f64;
        let widest = self.widest_table(&rules, axes);
        let (mut side, mut reason) = ((400f64.powf(1.0 / axes) as usize + 3).min(widest), String::new());
        if let Some(heap_game) = heap_game {
            return self.find_period(number, &heap_game, widest);
        }
        for round in 0.. {
            let points = self.sample(number, side, of_losses)?;
            let mut next = 4 * side;
            let guess = if round > 1 && reason.is_empty() && axes > 1.0 {
                None
            } else {
                patterns::guess(&points, &names, of_losses, &limits, &mut |_| Ok(true))?
            };
            if let Some((term, guess)) = guess.and_then(|guess| Some((guess.term.clone()?, guess))) {
                Self::require_defined(&term, &everywhere, &mut prover)?;
                let law = if of_losses { Law::Lost(patterns::truth_of(&term)) } else { Law::Values(term) };
                match rules.check(&law, &everywhere, &mut prover)? {
                    InductionResult::Holds => {
                        return Ok(Proved {
                            law,
                            guess,
                            method: by_induction(&prover),
                            period: None,
                            assumes: Vec::new(),
                        });
                    }
                    InductionResult::FirstFailsAt(point) => {
                        reason =
                            format!("; the best guess ({}) fails at {}", guess.description, point.iter().join(", "));
                        next = next.max(point.iter().map(|&n| (4 * n).min(widest as i128) as usize).max().unwrap_or(0));
                    }
                }
            }
            if side >= widest || (reason.is_empty() && round >= if axes > 1.0 { 0 } else { 2 }) {
                break;
            }
            side = next.min(widest);
        }
        Err(Problem::limit(format!(
            "no law that can be proved shows in the positions of {} below {side}{reason}",
            self.theories.all[number].title()
        )))
    }

    /// The longest side of a box of positions that is worth filling to guess a law.
    fn widest_table(&self, rules: &GameFormulas, axes: f64) -> usize {
        let stones = self.settings.huge as f64;
        let loops = rules.moves.iter().map(|moves| moves.vars.len()).max().unwrap_or(0) as f64;
        let moves_per_rule = GUESSING_MOVES_PER_STONE * stones / rules.moves.len().max(1) as f64;
        let by_moves = moves_per_rule.powf(1.0 / (axes + loops)) * (1.0 + loops / 2.0);
        by_moves.min((GUESSING_POSITIONS_PER_STONE * stones).powf(1.0 / axes)) as usize
    }

    /// Fills a table to guess from. No one has asked about its positions, so a mistake there only stops the guessing.
    pub(super) fn guessing<T>(&mut self, fill: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        self.using_laws(LawUse::Never, fill).map_err(|problem| {
            if problem.cause == Cause::Mistake { Problem::limit(problem.message.clone()) } else { problem }
        })
    }

    /// A guess means what it says wherever its bit operations have natural operands.
    pub(super) fn require_defined(guess: &Term, domain: &Claim, prover: &mut Prover) -> Fallible<()> {
        let defined = all(guess.bit_operands().into_iter().map(|operand| Term::Number(0).at_most(&operand)));
        if prover.is_possible(&domain.and(&defined.negated()))? {
            Err(Problem::limit("the guess takes bits of a negative number"))
        } else {
            Ok(())
        }
    }

    /// The values, or with `of_losses` 1 for each loss, on a box of positions.
    fn sample(&mut self, number: usize, side: usize, of_losses: bool) -> Fallible<Vec<Sample>> {
        let axes = self.theories.all[number].names().len();
        self.limits.reserve((side as u128).saturating_pow(axes as u32), patterns::BYTES_PER_POINT)?;
        self.guessing(|this| {
            let value = |at: Vec<i128>| {
                let value = this.grundy(&this.theories.all[number].position(&at)?)?;
                Ok((at, if of_losses { (value == 0).into() } else { value }))
            };
            (0..axes).map(|_| 0..side as i128).multi_cartesian_product().map(value).collect()
        })
    }
}
