//! The laws that have been proved, and the reasons why others could not be.

use std::ops::{Index, IndexMut};
use std::rc::Rc;
use std::sync::Arc;

use hashbrown::HashMap;
use itertools::Itertools;

use crate::base::Fallible;
use crate::compile::analysis::{Hazard, MoveShape};
use crate::engine::results::{LawOf, LawUsed, ProvedLaw};
use crate::language::value::{GameId, GameSignature, Parameter, Value, brief};
use crate::math::laws::induction::GameFormulas;
use crate::math::laws::term::{Claim, TheoryId, Var, all};

/// A result or the reason for none, once it has been looked for.
pub type CachedResult<T> = Option<Fallible<Rc<T>>>;

/// A game's rules as formulas.
pub struct Shapes {
    pub moves: Vec<MoveShape>,
    pub hazards: Vec<Hazard>,
}

/// A game with some of its arguments fixed, and what is known about it.
pub struct Theory {
    game: Arc<GameSignature>,
    constants: Vec<Option<Value>>,
    shapes: CachedResult<Shapes>,
    /// The same moves, with the laws of other games put in for their values.
    formulas: CachedResult<GameFormulas>,
    /// These are indexed by `LawOf`.
    laws: [CachedResult<ProvedLaw>; 2],
    /// Laws that `prove` has proved where a condition holds, which every move keeps.
    partial_laws: Vec<(Claim, Rc<ProvedLaw>)>,
    /// The largest heap that someone wants to know about.
    horizon: usize,
    /// The search for a period has stopped at this heap, and could go on.
    paused_at: Option<usize>,
}

#[derive(Default)]
pub struct LawCache {
    theories: Vec<Theory>,
    ids: HashMap<(GameId, Vec<Option<Value>>), TheoryId>,
    last_var: Var,
    has_laws: bool,
}

impl Index<TheoryId> for LawCache {
    type Output = Theory;

    fn index(&self, id: TheoryId) -> &Theory {
        &self.theories[id.0]
    }
}

impl IndexMut<TheoryId> for LawCache {
    fn index_mut(&mut self, id: TheoryId) -> &mut Theory {
        &mut self.theories[id.0]
    }
}

impl LawCache {
    pub fn id_of(&mut self, game: &Arc<GameSignature>, constants: Vec<Option<Value>>) -> TheoryId {
        *self.ids.entry((game.id, constants.clone())).or_insert_with(|| {
            let (game, (shapes, formulas, laws, partial_laws, horizon, paused_at)) = (game.clone(), Default::default());
            self.theories.push(Theory { game, constants, shapes, formulas, laws, partial_laws, horizon, paused_at });
            TheoryId(self.theories.len() - 1)
        })
    }

    pub fn ids(&self) -> impl Iterator<Item = TheoryId> + use<> {
        (0..self.theories.len()).map(TheoryId)
    }

    pub fn fresh_var(&mut self) -> Var {
        self.last_var += 1;
        self.last_var
    }

    /// Whether any law has been proved. Most runs have none, and skip the lookup for each position.
    #[inline]
    pub fn has_laws(&self) -> bool {
        self.has_laws
    }

    pub fn note_proof(&mut self) {
        self.has_laws = true;
    }

    /// Keeps a law that `prove` has proved on a domain, unless one is known that holds everywhere.
    pub fn adopt(&mut self, id: TheoryId, law: ProvedLaw, domain: Claim) {
        self.note_proof();
        match self[id].law_slot(law.of()) {
            Some(Ok(_)) => {}
            slot if domain == all([]) => *slot = Some(Ok(law.into())),
            _ => self[id].partial_laws.push((domain, law.into())),
        }
    }

    /// Lets each hunt that has failed be made again, since it may only have lacked memory.
    pub(super) fn forget_failures(&mut self) {
        for theory in &mut self.theories {
            theory.shapes.take_if(|shapes| shapes.is_err());
            theory.formulas.take_if(|formulas| formulas.is_err());
            theory.laws.iter_mut().for_each(|law| _ = law.take_if(|law| law.is_err()));
        }
    }
}

impl Theory {
    pub fn game(&self) -> &Arc<GameSignature> {
        &self.game
    }

    pub fn constants(&self) -> &[Option<Value>] {
        &self.constants
    }

    /// The parameters that are not constants.
    pub fn unknowns(&self) -> impl Iterator<Item = &Parameter> {
        self.game.parameters.iter().zip(&self.constants).filter(|(_, constant)| constant.is_none()).map(|(own, _)| own)
    }

    pub fn names(&self) -> Vec<String> {
        self.unknowns().map(|parameter| parameter.name.to_string()).collect()
    }

    /// The game as a program would write it, as in `Sub([1, 3], n)`.
    pub fn title(&self) -> String {
        let arguments = self.game.parameters.iter().zip(&self.constants);
        let mut arguments = arguments.map(|(own, constant)| constant.as_ref().map_or(own.name.to_string(), brief));
        format!("{}({})", self.game.name, arguments.join(", "))
    }

    pub fn used(&self, law: Rc<ProvedLaw>) -> LawUsed {
        LawUsed { game: self.title(), law }
    }

    pub fn shapes_slot(&mut self) -> &mut CachedResult<Shapes> {
        &mut self.shapes
    }

    pub fn formulas_slot(&mut self) -> &mut CachedResult<GameFormulas> {
        &mut self.formulas
    }

    pub fn law_slot(&mut self, of: LawOf) -> &mut CachedResult<ProvedLaw> {
        &mut self.laws[of as usize]
    }

    /// A proved law that covers this point and says at least what is `needed`. A law of the values says all.
    pub fn law_at(&self, point: &[i64], needed: LawOf) -> Option<Rc<ProvedLaw>> {
        let covers = |domain: &Claim| domain.eval(&point.iter().map(|&x| x.into()).collect_vec()) == Some(true);
        [LawOf::Values, needed].into_iter().dedup().find_map(|of| match &self.laws[of as usize] {
            Some(Ok(law)) => Some(law.clone()),
            _ => Some(self.partial_laws.iter().find(|(domain, law)| law.of() == of && covers(domain))?.1.clone()),
        })
    }

    /// Whether some law that says what is `needed` has not been hunted for to the end.
    pub fn has_untried_law(&self, needed: LawOf) -> bool {
        [LawOf::Values, needed].iter().any(|&of| self.laws[of as usize].is_none())
    }

    pub fn horizon(&self) -> usize {
        self.horizon
    }

    /// Lets the search for a period go on up to this heap.
    pub fn look_as_far_as(&mut self, heap: usize) {
        self.horizon = self.horizon.max(heap);
        if self.paused_at.take_if(|paused| heap / 2 > *paused).is_some() {
            self.law_slot(LawOf::Values).take_if(|law| law.is_err());
        }
    }

    pub fn paused_at(&self) -> Option<usize> {
        self.paused_at
    }

    pub fn set_paused_at(&mut self, heap: Option<usize>) {
        self.paused_at = heap;
    }
}
