//! Weaves the program's positions into webs: part by part for loopy games, and as whole sums for misère play and for
//! the length of play.

use itertools::Itertools;
use smallvec::SmallVec;

use super::Machine;
use super::codec::{read_natural, write_natural};
use super::families::Path;
use super::options::Reductions;
use crate::base::{Cause, Fallible, Limits, Problem};
use crate::language::value::{Position, Run, brief};
use crate::math::solve::measures::{Genus, Remoteness};
use crate::math::solve::move_graph::{GraphSource, MoveGraph, NodeId, NodeKind};
use crate::math::solve::smith::Labels;
use crate::math::solve::{Options, PartValue, Store, ValueMask, search};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Weave {
    /// A node is a part, or a sum that leads to its parts.
    Parts,
    /// A node is a whole position.
    Whole,
    Misere,
}

#[derive(Default)]
pub(super) struct Labelled {
    pub web: MoveGraph,
    pub smith: Labels,
    pub remoteness: Remoteness,
    pub genus: Genus,
}

#[derive(Default)]
pub(super) struct Webs {
    /// By `Weave`; a web is taken out while it is worked on.
    labelled: [Option<Box<Labelled>>; 3],
    /// 1 for each part that is known to have no move, and 0 for one that has.
    finished: Store,
}

/// A part's key, and its copies.
type Term<'a> = (&'a [u8], u64);

/// A node's key is the number of its different parts, and then each part's copies and key, in a fixed order.
fn write_key(terms: &mut [Term], out: &mut Vec<u8>) {
    terms.sort_unstable();
    out.clear();
    append_key(terms, out);
}

#[inline(always)]
fn append_key(terms: &[Term], out: &mut Vec<u8>) {
    write_natural(terms.chunk_by(|a, b| a.0 == b.0).count() as u64, out);
    for equal in terms.chunk_by(|a, b| a.0 == b.0) {
        write_natural(equal.iter().fold(0, |copies: u64, term| copies.saturating_add(term.1)), out);
        write_natural(equal[0].0.len() as u64, out);
        out.extend_from_slice(equal[0].0);
    }
}

fn read_key(mut key: &[u8]) -> SmallVec<[Term<'_>; 4]> {
    let count = read_natural(&mut key);
    let term = |_| {
        let (copies, len) = (read_natural(&mut key), read_natural(&mut key) as usize);
        (key.split_off(..len).unwrap_or_default(), copies)
    };
    (0..count).map(term).collect()
}

pub(super) struct Weaving<'m> {
    machine: &'m mut Machine,
    weave: Weave,
    options: Options,
    /// The keys that one part's moves lead to.
    targets: Options,
    key: Vec<u8>,
}

impl<'m> Weaving<'m> {
    pub fn new(machine: &'m mut Machine, weave: Weave) -> Self {
        Self { machine, weave, options: Options::default(), targets: Options::default(), key: Vec::new() }
    }

    /// Leaves the key of a sum in `self.key`. Finished parts are dropped.
    fn name<'a>(&mut self, terms: impl Iterator<Item = Term<'a>>) -> Fallible<()> {
        let mut terms: SmallVec<[Term; 4]> = terms.filter(|term| term.1 > 0).collect();
        if !matches!(terms[..], [(_, 1)]) {
            for index in (0..terms.len()).rev() {
                if self.machine.is_finished(terms[index].0)? {
                    terms.swap_remove(index);
                }
            }
        }
        write_key(&mut terms, &mut self.key);
        Ok(())
    }

    pub fn node_of(&mut self, web: &mut MoveGraph, position: &Position) -> Fallible<NodeId> {
        let mut options = Options::default();
        self.machine.build(&mut options, Reductions::Exact, |machine| {
            machine.push_runs(position, 1).and_then(|()| machine.finish_option())
        })?;
        self.name(options.parts(0).map(|part| (part.key, part.copies)))?;
        Ok(web.node(&self.key))
    }

    /// Adds the moves in one part of a sum; false if one of them wins at once.
    fn link_moves(&mut self, web: &mut MoveGraph, terms: &[Term], moved: usize) -> Fallible<bool> {
        let mut options = std::mem::take(&mut self.options);
        let game = self.machine.list_options(terms[moved].0, Reductions::Exact, &mut options)?;
        self.machine.games[game.index()].paths.add(if self.weave == Weave::Parts {
            Path::Retrograde
        } else {
            Path::WholePositions
        });
        let (strict, wins) = (!self.machine.program.game(game).loopy, options.wins);
        self.targets.clear();
        // Each option becomes a key that holds all the parts of the sum.
        let key_bytes = terms.iter().map(|(key, _)| key.len() + 2).sum::<usize>();
        self.machine.limits.reserve(options.len(), 2 * (key_bytes + 32))?;
        for option in (0..options.len()).filter(|_| !wins) {
            if let (&[(_, 1)], Some(part)) = (terms, options.only_part(option)) {
                self.targets.add_part(1, |key| {
                    append_key(&[(part, 1)], key);
                    0
                });
                continue;
            }
            let others =
                terms.iter().enumerate().map(|(index, &(key, copies))| (key, copies - u64::from(index == moved)));
            self.name(others.chain(options.parts(option).map(|part| (part.key, part.copies))))?;
            self.targets.add_part(1, |key| {
                key.extend_from_slice(&self.key);
                0
            });
        }
        web.prepare(self.targets.keys(), &self.machine.limits)?;
        self.targets.keys().for_each(|key| web.link(key, strict));
        self.options = options;
        Ok(!wins)
    }

    fn position(&self, key: &[u8]) -> Position {
        let runs = read_key(key).into_iter().map(|(key, copies)| Run { part: self.machine.part_of(key), copies });
        Position::from_runs(runs).unwrap_or_default()
    }
}

impl GraphSource for Weaving<'_> {
    fn limits(&self) -> &Limits {
        &self.machine.limits
    }

    fn add_edges(&mut self, web: &mut MoveGraph, node: NodeId, key: &[u8]) -> Fallible<NodeKind> {
        let terms = read_key(key);
        self.machine.count_positions(1);
        match (self.weave, &terms[..]) {
            (Weave::Parts, &[(part, 1)]) if self.machine.games[self.machine.game_of(part).index()].may_draw => {
                return Ok(if self.link_moves(web, &terms, 0)? { NodeKind::Position } else { NodeKind::SuddenWin });
            }
            (Weave::Parts, &[(part, 1)]) => {
                let Some(PartValue::Grundy(value)) = search::ask(self.machine, part, ValueMask::ALL)? else {
                    return Ok(NodeKind::SuddenWin);
                };
                web.settled.insert(node, value);
                return Ok(NodeKind::Settled);
            }
            (Weave::Parts, _) => {
                for &(part, copies) in &terms {
                    write_key(&mut [(part, 1)], &mut self.key);
                    // Two more copies change no sum that already has two.
                    (0..copies.min(2 + copies % 2)).for_each(|_| web.link(&self.key, false));
                }
                return Ok(NodeKind::Sum);
            }
            _ => {}
        }
        for moved in 0..terms.len() {
            if !self.link_moves(web, &terms, moved)? {
                if self.weave == Weave::Misere {
                    return Err(Problem::mistake(format!(
                        "misère play reaches `win`, from {}",
                        brief(&self.position(key))
                    ))
                    .help("a move that wins at once has no misère meaning; let it lead to a position with no move"));
                }
                // Like `zero`, `win` is an end that its player has lost.
                write_key(&mut [], &mut self.key);
                web.link(&self.key, false);
            }
        }
        Ok(NodeKind::Position)
    }

    fn refuse_cycle(&self, keys: &[&[u8]], grows: bool) -> Problem {
        let positions = keys.iter().map(|key| self.position(key)).collect_vec();
        if !grows {
            return self.machine.cycle_problem(keys.len(), &|index| positions[index].clone());
        }
        let way = positions[1..].iter().chain(&positions[..1]).take(8).map(brief).join(" -> ");
        Problem::limit(format!("this game grows without end, so no memory would hold it: {way}"))
            .help("cap it with a move to `draw`, which then means \"unknown\"")
    }

    fn annotate(&self, problem: Problem, depth: usize, key: &[u8]) -> Problem {
        if problem.cause != Cause::Limit || depth < super::searching::LONG_LINE {
            return problem;
        }
        let last = brief(&self.position(key));
        problem.with_context(format!(
            "play was {depth} moves deep, at {last}; if it grows without end, cap it with `draw`"
        ))
    }
}

impl Machine {
    /// Explores all that follows a position, and hands its node to `read`.
    pub(super) fn with_node<T>(
        &mut self,
        weave: Weave,
        position: &Position,
        read: impl FnOnce(&mut Labelled, NodeId, &Limits) -> Fallible<T>,
    ) -> Fallible<T> {
        // Rules that ask about a web while it is being woven get one of their own.
        let mut labelled = self.webs.labelled[weave as usize].take().unwrap_or_else(|| {
            Box::new(Labelled {
                smith: if weave == Weave::Misere { Labels::misere() } else { Labels::default() },
                ..Labelled::default()
            })
        });
        let explored = search::uninterrupted(self, |machine| {
            let mut weaving = Weaving::new(machine, weave);
            let node = weaving.node_of(&mut labelled.web, position)?;
            labelled.web.explore(node, &mut weaving).map(|()| node)
        });
        let result = explored.and_then(|node| read(&mut labelled, node, &self.limits));
        // A web that met a limit would keep the memory that the next question needs.
        if !result.as_ref().is_err_and(|problem| problem.cause == Cause::Limit) {
            self.webs.labelled[weave as usize] = Some(labelled);
        }
        result
    }

    fn is_finished(&mut self, part: &[u8]) -> Fallible<bool> {
        if let Some(known) = self.webs.finished.word(part) {
            return Ok(known == 1);
        }
        let finished =
            self.each_move(&self.part_of(part), &mut |_, _| Ok(std::ops::ControlFlow::Break(())))?.is_continue();
        self.webs.finished.make_room(&self.limits)?;
        self.webs.finished.set_word(part, finished.into());
        Ok(finished)
    }

    fn list_options(
        &mut self,
        part: &[u8],
        reductions: Reductions,
        options: &mut Options,
    ) -> Fallible<crate::language::value::GameId> {
        let (family, arguments) = self.unpack(part);
        let (game, arguments) = (self.families[family].game, arguments.iter().collect::<SmallVec<[_; 4]>>());
        options.clear();
        self.consulting(game, &arguments, |this| {
            this.build(options, reductions, |this| this.push_options(game, &arguments))
        })?;
        self.moves += options.len() as u64;
        Ok(game)
    }
}
