//! Splits the buttons into groups that no quiet pattern has to join. Each group can be minimised or counted alone.

use itertools::Itertools;
use petgraph::unionfind::UnionFind;

use super::echelon::Echelon;
use super::quiet_table::QuietTable;
use super::{Digits, Lights};
use crate::base::{Fallible, Limits};

pub(super) struct Group {
    pub buttons: Vec<usize>,
    /// The quiet patterns on these buttons alone, in reduced echelon form.
    pub generators: Vec<Digits>,
}

impl Group {
    /// Returns the groups, by rising nullity. A button that is in no quiet pattern is in no group.
    pub fn all_of(lights: &Lights, limits: &Limits) -> Fallible<Vec<Group>> {
        let count = lights.wiring.buttons();
        let generators = Echelon::new(count, lights.quiet_patterns(limits)?, limits)?.into_reduced_rows(limits)?;
        let (mut joined, mut touched) = (UnionFind::<usize>::new(count), vec![false; count]);
        for generator in &generators {
            generator.support().for_each(|button| touched[button] = true);
            generator.support().tuple_windows().for_each(|(a, b)| _ = joined.union(a, b));
        }
        let leader = joined.into_labeling();
        let mut buttons_of = (0..count).filter(|&button| touched[button]).into_group_map_by(|&button| leader[button]);
        let generators_of = generators.iter().into_group_map_by(|generator| leader[pivot_of(generator)]);
        let group = |(leader, generators): (usize, Vec<&Digits>)| {
            let buttons = buttons_of.remove(&leader).unwrap_or_default();
            let generators = generators.iter().map(|generator| generator.select(buttons.iter().copied())).collect();
            Group { buttons, generators }
        };
        let by_nullity = generators_of.into_iter().sorted_by_key(|(leader, generators)| (generators.len(), *leader));
        Ok(by_nullity.map(group).collect())
    }

    /// The same group with its buttons in another order. Its pivots come as early as they can.
    pub fn reordered(&self, order: &[usize], limits: &Limits) -> Fallible<Group> {
        let generators = self.generators.iter().map(|generator| generator.select(order.iter().copied()));
        let generators = Echelon::new(order.len(), generators, limits)?.into_reduced_rows(limits)?;
        Ok(Group { buttons: order.iter().map(|&place| self.buttons[place]).collect(), generators })
    }

    pub fn quiet_table(&self, limits: &Limits) -> Fallible<QuietTable> {
        QuietTable::new(self.buttons.len(), &self.generators, &self.orders(), limits)
    }

    pub fn states(&self) -> u32 {
        self.generators[0].states()
    }

    /// How many multiples of each generator give different quiet patterns.
    pub fn orders(&self) -> Vec<u32> {
        self.generators.iter().map(|generator| self.states() / generator.get(pivot_of(generator))).collect()
    }

    /// Each board has just one solution in which every button is pressed fewer times than its entry here.
    pub fn press_bounds(&self) -> Vec<u32> {
        let mut counts = vec![self.states(); self.buttons.len()];
        for generator in &self.generators {
            counts[pivot_of(generator)] = generator.get(pivot_of(generator));
        }
        counts
    }

    /// Adds quiet patterns until the presses are within those bounds.
    pub fn reduce(&self, presses: &mut Digits) {
        for generator in &self.generators {
            let pivot = pivot_of(generator);
            presses.add(generator, self.states() - presses.get(pivot) / generator.get(pivot));
        }
    }
}

fn pivot_of(generator: &Digits) -> usize {
    generator.next_nonzero(0).expect("a row of an echelon form is not 0")
}
