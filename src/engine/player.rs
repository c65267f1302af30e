//! The perfect player, and the moves that a person can choose from.

use std::ops::ControlFlow::{Break, Continue};

use super::Machine;
use super::results::{Move, Outcome, Played};
use super::winning::nim_move;
use crate::base::Fallible;
use crate::language::builtins::{Solver, games};
use crate::language::value::Position;

/// When lost, the machine weighs this many moves of each part, and this many replies in each part to each.
const WEIGHED_MOVES: usize = 40;
const WEIGHED_REPLIES: usize = 400;

pub(super) fn played(position: &Position, run: usize, action: Move) -> Fallible<Played> {
    Ok(Played {
        run,
        part: position.runs()[run].part.clone(),
        after: position.replacing(run, 0, &action.result)?,
        action,
    })
}

impl Machine {
    /// Up to `most` moves of each run, and whether there are more.
    pub fn first_moves(&mut self, position: &Position, most: usize) -> Fallible<(Vec<Played>, bool)> {
        let (mut moves, mut more) = (Vec::new(), false);
        for (index, run) in position.runs().iter().enumerate() {
            let room = moves.len().saturating_add(most);
            let listed = self.each_move(&run.part, &mut |_, action| {
                if moves.len() == room {
                    return Ok(Break(()));
                }
                moves.push(played(position, index, action)?);
                Ok(Continue(()))
            });
            more |= listed?.is_break();
        }
        Ok((moves, more))
    }

    /// The moves of one run that `fits` accepts, up to `most`. `amount` is tried on a Nim heap, which may be too large to list.
    pub fn find_moves(
        &mut self,
        position: &Position,
        run: usize,
        amount: Option<i64>,
        fits: &dyn Fn(&Move) -> bool,
        most: usize,
    ) -> Fallible<Vec<Played>> {
        let (part, mut found) = (&position.runs()[run].part, Vec::new());
        if let (games::NIM, Some(amount)) = (part.game.id, amount) {
            let heap = part.arguments[0].int();
            let action = (1..=heap).contains(&amount).then(|| nim_move(part, heap - amount)).transpose()?;
            return action.into_iter().filter(fits).map(|action| played(position, run, action)).collect();
        }
        let _ = self.each_move(part, &mut |_, action| {
            if fits(&action) {
                found.push(played(position, run, action)?);
            }
            Ok(if found.len() < most { Continue(()) } else { Break(()) })
        })?;
        Ok(found)
    }

    /// A move that keeps the best outcome; `None` if there is no move.
    pub fn best_move(&mut self, position: &Position) -> Fallible<Option<Played>> {
        let mut chosen = None;
        match self.outcome(position)? {
            Outcome::Win => drop(self.each_winning_move(position, &mut |_, run, found| {
                chosen = Some(played(position, run, found.get(0)?)?);
                Ok(Break(()))
            })?),
            Outcome::Draw => {
                for (run, _) in position.runs().iter().enumerate() {
                    let flow = self.each_move(&position.runs()[run].part, &mut |this, action| {
                        let keeps_draw =
                            this.outcome(&chosen.insert(played(position, run, action)?).after)? == Outcome::Draw;
                        Ok(if keeps_draw { Break(()) } else { Continue(()) })
                    })?;
                    if flow.is_break() {
                        break;
                    }
                }
            }
            Outcome::Loss => chosen = self.hardest_to_answer(position)?,
        }
        Ok(chosen)
    }

    /// The move after which the smallest share of the replies win.
    fn hardest_to_answer(&mut self, position: &Position) -> Fallible<Option<Played>> {
        let mut best: Option<(f64, Played)> = None;
        for candidate in self.first_moves(position, WEIGHED_MOVES)?.0.into_iter().take(4 * WEIGHED_MOVES) {
            let (replies, _) = self.first_moves(&candidate.after, WEIGHED_REPLIES)?;
            let mut winning = 0;
            for reply in replies.iter().take(4 * WEIGHED_REPLIES) {
                winning += usize::from(self.outcome(&reply.after)? == Outcome::Loss);
            }
            let share = winning.max(1) as f64 / replies.len() as f64;
            if best.as_ref().is_none_or(|(least, _)| share < *least) {
                best = Some((share, candidate));
            }
        }
        Ok(best.map(|(_, candidate)| candidate))
    }
}
