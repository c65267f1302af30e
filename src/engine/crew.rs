//! Threads for a long search. Each helper runs the same search on a machine of its own, and all share one store: they put
//! off the options that another is busy with, and so spread out.
//!
//! A helper only ever adds true records. At a mistake, or anything else unusual, it just stops.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::families::Path;
use super::{Machine, Settings};
use crate::base::{Fallible, Limits, Problem};
use crate::math::solve::{Store, search};

/// A helper has no marks by which to see a cycle.
const MAX_HELPER_DEPTH: usize = 500;

pub(super) enum Crew {
    /// The present search had listed so many moves when it began.
    Alone { since: u64 },
    /// With the positions and the moves that the helpers have been through.
    Leading { limits: Limits, counts: Arc<[AtomicU64; 2]> },
    /// Keys mean the same as the leader's only while this machine has given out no numbers of its own.
    Helping { numbers: usize, counts: Arc<[AtomicU64; 2]> },
}

impl Drop for Crew {
    fn drop(&mut self) {
        if let Crew::Leading { limits, .. } = self {
            limits.interrupt();
        }
    }
}

impl Machine {
    /// Whether this machine's keys can go into the store.
    #[inline]
    pub(super) fn may_record(&self) -> bool {
        !matches!(self.crew, Crew::Helping { numbers, .. } if numbers != self.families.len() + self.codec.numbers_given())
    }

    /// Before each hashed position. Helpers are only called once it `is_settled` how the game is to be searched.
    #[inline]
    pub(super) fn mind_crew(&mut self, is_settled: bool) -> Fallible<()> {
        match &self.crew {
            // By then a helper has had the time to compile the rules.
            Crew::Alone { since } if is_settled && self.moves.saturating_sub(*since) >= 4 * self.settings.warm_up => {
                self.call_helpers()
            }
            Crew::Helping { .. } if !self.may_record() || self.search.open_count() > MAX_HELPER_DEPTH => {
                return Err(Problem::limit("this is for the leader alone"));
            }
            Crew::Helping { counts, .. } if self.positions >= 64 => {
                counts[0].fetch_add(std::mem::take(&mut self.positions), Relaxed);
                counts[1].fetch_add(std::mem::take(&mut self.moves), Relaxed);
            }
            _ => {}
        }
        Ok(())
    }

    #[cold]
    fn call_helpers(&mut self) {
        self.crew = Crew::Alone { since: u64::MAX };
        let Some((root, wanted)) = self.search.root().filter(|(key, _)| Store::can_share(key)) else { return };
        let (root, game, threads) = (root.to_vec(), self.game_of(root), self.threads.clone());
        let is_unusual = self.careful || self.settings.verify || self.program.game(game).calls_solver;
        if is_unusual || !threads.has_helpers() {
            return;
        }
        let (limits, counts) = (self.limits.for_helpers(), Arc::<[AtomicU64; 2]>::default());
        threads.lend(|| {
            let (make, root) = (self.helper(limits.clone(), counts.clone()), root.clone());
            move || _ = search::ask(&mut make(), &root, wanted)
        });
        self.games[game.index()].paths.add(Path::Threads);
        self.crew = Crew::Leading { limits, counts };
    }

    /// Makes a machine that packs positions as this one does.
    fn helper(&mut self, limits: Limits, counts: Arc<[AtomicU64; 2]>) -> impl FnOnce() -> Machine + Send + use<> {
        let settings = Settings { threads: Some(std::num::NonZero::<usize>::MIN), warm_up: 0, ..self.settings };
        let (program, globals, codec) = (self.program.clone(), self.globals.clone(), self.codec.clone());
        let families: Vec<_> = self.families.iter().map(|own| (own.game, own.fixed.clone(), own.spread)).collect();
        let (store, numbers) = (self.store.guest(), families.len() + codec.numbers_given());
        let (answers, sources) = (self.readings.borrow().answers(), self.sources.clone());
        move || {
            let mut machine = Machine::new(settings, limits, Rc::new(RefCell::new(answers.into())));
            machine.extend(program);
            machine.sources = sources;
            for (game, fixed, spread) in families {
                let family = machine.add_family(game, fixed);
                machine.families[family].spread = spread;
            }
            (machine.globals, machine.codec, machine.store) = (globals, codec, store);
            machine.crew = Crew::Helping { numbers, counts };
            machine
        }
    }

    /// After an outermost search.
    #[inline]
    pub(super) fn dismiss_helpers(&mut self) {
        if let Crew::Leading { counts, .. } = &self.crew {
            let [positions, moves] = [0, 1].map(|index| counts[index].load(Relaxed));
            self.store.stop_sharing();
            self.count_positions(positions);
            self.moves += moves;
        }
        if !matches!(self.crew, Crew::Helping { .. }) {
            self.crew = Crew::Alone { since: self.moves };
        }
    }
}
