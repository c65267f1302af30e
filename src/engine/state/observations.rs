//! What is collected during a run to be told afterwards: counts, notes, and positions for `--verify`.

use std::collections::BTreeMap;
use std::mem::take;
use std::sync::Arc;

use hashbrown::HashMap;

use crate::base::{Limits, Span};
use crate::engine::results::{LawUsed, Note, QuotientUsed, Stats, Technique};
use crate::language::check::program::Program;
use crate::language::value::{GameId, Part};

const MAX_TECHNIQUES: usize = 32;
/// A built-in in a rule may be called for every position, and would bury the results under its notes.
const MAX_GUESSES_FOR_A_CALL: usize = 6;
/// A game has a law for each choice of its fixed arguments, and a program may try hundreds of those.
const MAX_LAWS_FOR_A_GAME: usize = 4;
const MAX_SAMPLES: usize = 64;

pub struct Counters {
    positions: u64,
    moves: u64,
    saved_answers: u64,
    /// Each game has a place for each technique, so that noting one is a single store.
    techniques: Vec<[Option<Technique>; MAX_TECHNIQUES]>,
    /// The limits pass the number of positions on to the progress line.
    limits: Limits,
}

impl Counters {
    pub(super) fn new(limits: Limits) -> Self {
        Self { positions: 0, moves: 0, saved_answers: 0, techniques: Vec::new(), limits }
    }

    pub(super) fn extend(&mut self, program: &Program) {
        self.techniques.resize(program.games.len(), [None; MAX_TECHNIQUES]);
    }

    #[inline]
    pub fn add_positions(&mut self, count: u64) {
        self.positions += count;
        self.limits.set_positions(self.positions);
    }

    #[inline]
    pub fn add_moves(&mut self, count: u64) {
        self.moves += count;
    }

    pub fn count_saved_answer(&mut self) {
        self.saved_answers += 1;
    }

    #[inline]
    pub fn moves(&self) -> u64 {
        self.moves
    }

    #[inline]
    pub fn note(&mut self, game: GameId, technique: Technique) {
        self.techniques[game.index()][technique as usize] = Some(technique);
    }

    /// Hands over the positions and the moves so far, once there are `least_positions`.
    #[inline]
    pub fn take_work(&mut self, least_positions: u64) -> Option<[u64; 2]> {
        (self.positions >= least_positions).then(|| [take(&mut self.positions), take(&mut self.moves)])
    }

    pub fn stats(&self, program: &Program) -> Stats {
        let used = self.techniques.iter().map(|used| used.iter().flatten().copied().collect::<Vec<_>>());
        let games = program.games.iter().map(|game| game.title()).zip(used);
        Stats {
            positions: self.positions,
            moves: self.moves,
            saved_answers: self.saved_answers,
            elapsed: self.limits.elapsed(),
            peak_memory: self.limits.peak_memory(),
            techniques: games.filter(|(_, used)| !used.is_empty()).collect(),
            ..Stats::default()
        }
    }
}

#[derive(Default)]
pub struct Notes {
    untold: Vec<Note>,
    /// The number of times that there has been cause for a note, even if it had been told before.
    causes: u64,
    /// The guesses that each call of a built-in has made so far.
    guesses: HashMap<Span, Vec<String>>,
    /// The number of laws of each game that there has been a note for, by its name.
    laws: HashMap<Arc<str>, usize>,
}

impl Notes {
    pub fn add(&mut self, note: Note) {
        self.count_cause();
        self.untold.push(note);
    }

    pub fn add_guess(&mut self, call: Span, guess: String) {
        self.count_cause();
        let earlier = self.guesses.entry(call).or_default();
        if earlier.len() < MAX_GUESSES_FOR_A_CALL && !earlier.contains(&guess) {
            earlier.push(guess.clone());
            self.untold.push(Note::Guess(guess));
        }
    }

    /// Lets every guess be told once more, and as many laws as at the start.
    pub fn begin_entry(&mut self) {
        self.guesses.clear();
        self.laws.clear();
    }

    /// Drops the notes about laws that a result names itself.
    pub fn withdraw(&mut self, laws: &[LawUsed]) {
        self.untold.retain(|note| !matches!(note, Note::LawUsed(law) if laws.contains(law)));
    }

    /// A quotient that grows during one statement is told of once, as it is at the end.
    pub fn add_quotient(&mut self, used: QuotientUsed) {
        self.untold.retain(|note| !matches!(note, Note::QuotientUsed(earlier) if used.includes(earlier)));
        self.untold.push(Note::QuotientUsed(used));
    }

    /// Drops the notes about quotients, for a result that names them itself.
    pub fn withdraw_quotients(&mut self) {
        self.untold.retain(|note| !matches!(note, Note::QuotientUsed(_)));
    }

    #[inline]
    pub fn count_cause(&mut self) {
        self.causes += 1;
    }

    pub fn causes(&self) -> u64 {
        self.causes
    }

    pub fn take(&mut self) -> Vec<Note> {
        take(&mut self.untold).into_iter().filter_map(|note| self.rationed(note)).collect()
    }

    /// The user must always learn that a law rests on a `reduce`, but of other laws only the first few are told.
    fn rationed(&mut self, note: Note) -> Option<Note> {
        let Note::LawUsed(used) = &note else { return Some(note) };
        let told = self.laws.entry(used.game_name.clone()).or_default();
        *told += 1;
        match *told {
            count if count <= MAX_LAWS_FOR_A_GAME || !used.law.assumes.is_empty() => Some(note),
            count => (count == MAX_LAWS_FOR_A_GAME + 1).then(|| Note::MoreLaws { game: used.game_name.clone() }),
        }
    }
}

/// Positions of each game that `reduce` was asked about, from which `--verify` plays.
#[derive(Default)]
pub struct ReduceSamples(BTreeMap<GameId, Vec<Part>>);

impl ReduceSamples {
    pub fn has_game(&self, game: GameId) -> bool {
        self.0.contains_key(&game)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Keeps the first few and the last, which in a table is the largest.
    pub fn add(&mut self, part: Part) {
        let samples = self.0.entry(part.game.id).or_default();
        samples.truncate(MAX_SAMPLES - 1);
        samples.push(part);
    }

    pub fn take(&mut self) -> BTreeMap<GameId, Vec<Part>> {
        take(&mut self.0)
    }
}
