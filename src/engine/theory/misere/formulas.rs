//! Writes the outcome or the value of a misère sum as a formula in its unknown heaps and numbers of copies. The formula
//! looks the elements up by their periods, and multiplies them by tables.

use indexmap::IndexSet;
use itertools::Itertools;

use super::growth::{QuotientGrowth, Wanted, family_of, take_and_break};
use super::{Purpose, describe, element_of, steps_for, with_cache};
use crate::base::{Fallible, IntOp};
use crate::compile::analysis::{MisereSummand, Summed};
use crate::engine::memo::FamilyId;
use crate::engine::results::{LawOf, ProofMethod, ProvedLaw, QuotientUsed};
use crate::engine::runtime::options::packed_exactly;
use crate::engine::state::Engine;
use crate::math::laws::guessing;
use crate::math::laws::induction::{Law, Obligation};
use crate::math::laws::periodicity::Period;
use crate::math::laws::term::{Term, TheoryId, choose, number};
use crate::math::misere::{Element, Marking, Monoid};

type Elements = IndexSet<Element, hashbrown::DefaultHashBuilder>;

/// One of a few elements, and a term for its place among them.
struct ElementChoice {
    elements: Vec<Element>,
    place: Term,
}

/// The entry of a list at an index. The list is pushed into the index where it can be, which keeps a law short.
fn lookup(list: &[i64], index: &Term) -> Term {
    match index {
        _ if list.iter().all_equal() => number(list[0]),
        Term::Number(place) => number(list[*place as usize]),
        Term::If(condition, a, b) => choose((**condition).clone(), lookup(list, a), lookup(list, b)),
        Term::Lookup(places, inner) => {
            Term::Lookup(places.iter().map(|&place| list[place as usize]).collect(), inner.clone())
        }
        _ => Term::Lookup(list.into(), index.clone().into()),
    }
}

fn periodic(values: &[i64], start: usize, length: usize, at: &Term) -> Term {
    let formula = guessing::periodic(values, start, length).formula.expect("a period has a formula");
    formula.at(std::slice::from_ref(at)).folded()
}

impl ElementChoice {
    fn only(element: Element) -> Self {
        Self { elements: vec![element], place: number(0) }
    }

    /// Numbers the different elements of a list. `place_of` gets their places, and makes the term.
    fn among(list: impl Iterator<Item = Element>, place_of: impl FnOnce(Vec<i64>) -> Term) -> Self {
        let mut elements = Elements::default();
        let places = list.map(|element| elements.insert_full(element).0 as i64).collect();
        Self { place: place_of(places), elements: elements.into_iter().collect() }
    }

    fn pair_index(&self, others: usize, other_place: &Term) -> Term {
        self.place.times(others as i64).op(IntOp::Add, other_place)
    }

    fn times(&self, other: &ElementChoice, monoid: &Monoid) -> Self {
        let products = self.elements.iter().cartesian_product(&other.elements).map(|(&a, &b)| monoid.times(a, b));
        Self::among(products, |places| lookup(&places, &self.pair_index(other.elements.len(), &other.place)))
    }

    /// The powers of finitely many elements come to repeat, all at once.
    fn power(&self, copies: &Term, monoid: &Monoid) -> Self {
        if let Some(copies) = copies.eval(&[]).and_then(|copies| u64::try_from(copies).ok()) {
            let powers = self.elements.iter().map(|&element| monoid.power(element, copies));
            return Self { elements: powers.collect(), place: self.place.clone() };
        }
        let mut powers = Vec::new();
        let start = loop {
            let next = self.elements.iter().map(|&element| monoid.power(element, powers.len() as u64)).collect_vec();
            match powers.iter().position(|earlier| *earlier == next) {
                Some(start) => break start,
                None => powers.push(next),
            }
        };
        let exponent = periodic(&(0..powers.len() as i64).collect_vec(), start, powers.len() - start, copies);
        let list = (0..self.elements.len()).flat_map(|base| powers.iter().map(move |row| row[base]));
        Self::among(list, |places| lookup(&places, &self.pair_index(powers.len(), &exponent)))
    }
}

impl QuotientGrowth<'_> {
    /// The elements of a game's heaps up to the end of their first period.
    fn heap_elements(&self, family: FamilyId) -> Option<(Vec<Element>, Period)> {
        let row = self.kept.row(family)?;
        let period = self.kept.period_of(row)?;
        let heaps = 0..period.start + period.length;
        Some((
            heaps.map(|heap| self.kept.element_of_heap(row, heap as u64, &self.games.forms)).collect::<Option<_>>()?,
            period,
        ))
    }
}

fn marks(elements: &[Element], monoid: &Monoid) -> Vec<i64> {
    elements.iter().map(|&element| monoid.mark(element).into()).collect()
}

/// Lets a quotient cover what is wanted, and reads it. `read` gives `None` only for what is not covered.
fn read_quotient<T>(
    engine: &mut Engine,
    wanted: &Wanted,
    of: LawOf,
    purpose: Purpose,
    read: &dyn Fn(&QuotientGrowth) -> Option<T>,
) -> Fallible<(T, QuotientUsed)> {
    // A quotient of values is the finer one, so it is not worth trying where the other fails.
    if of == LawOf::Values {
        read_quotient(engine, wanted, LawOf::Losses, purpose, &|_| Some(()))?;
    }
    let (marking, purpose) = match of {
        LawOf::Values => (Marking::Values, Purpose::ValuesInProof),
        LawOf::Losses => (Marking::Outcomes, purpose),
    };
    let (topic, steps) = (wanted.topic(engine, marking), steps_for(purpose, engine));
    with_cache(engine, |engine, cache| {
        let mut kept = cache.take(topic);
        let mut growth = QuotientGrowth { engine, games: &mut cache.merged, kept: &mut kept };
        let found = growth.cover_alone(wanted, steps).map(|()| read(&growth).expect("what is wanted is covered"));
        let used = describe(engine, &kept);
        cache.keep(kept);
        Ok((found?, used))
    })
}

/// The misère value of a sum. For `LawOf::Losses`, any value above 0 may stand for any other.
pub fn sum_as_term(engine: &mut Engine, summands: &[MisereSummand], of: LawOf) -> Fallible<(Term, QuotientUsed)> {
    let (mut positions, mut all_heaps) = (Vec::new(), Vec::new());
    for summand in summands {
        match &summand.summed {
            Summed::Known(position) => positions.push(position.clone()),
            Summed::Heap { theory, .. } => all_heaps.push(take_and_break(engine, *theory).map(|_| *theory)?),
        }
    }
    let families = all_heaps.iter().map(|&theory| family_of(engine, theory)).collect_vec();
    let wanted = Wanted { sums: packed_exactly(engine, &positions)?, all_heaps, ..Wanted::default() };
    read_quotient(engine, &wanted, of, Purpose::Proof, &|growth| {
        let (monoid, mut sums, mut families) = (growth.kept.quotient.monoid(), 0.., families.iter());
        let mut product = ElementChoice::only(Monoid::IDENTITY);
        for MisereSummand { summed, copies } in summands {
            let own = match summed {
                Summed::Known(_) => ElementChoice::only(element_of(
                    growth.engine,
                    growth.games,
                    growth.kept,
                    wanted.sums.parts(sums.next()?),
                )?),
                Summed::Heap { size, .. } => {
                    let (elements, Period { start, length, .. }) = growth.heap_elements(*families.next()?)?;
                    ElementChoice::among(elements.into_iter(), |places| periodic(&places, start, length, size))
                }
            };
            product = product.times(&own.power(copies, monoid), monoid);
        }
        Some(lookup(&marks(&product.elements, monoid), &product.place))
    })
}

/// The marks of a game's heaps up to the end of their first period, and that period.
fn read_heaps(
    engine: &mut Engine,
    normal: TheoryId,
    of: LawOf,
    purpose: Purpose,
) -> Fallible<((Vec<i64>, Period), QuotientUsed)> {
    take_and_break(engine, normal)?;
    let (wanted, family) = (Wanted { all_heaps: vec![normal], ..Wanted::default() }, family_of(engine, normal));
    read_quotient(engine, &wanted, of, purpose, &|growth| {
        let (elements, period) = growth.heap_elements(family)?;
        Some((marks(&elements, growth.kept.quotient.monoid()), period))
    })
}

/// The period of the elements of a game's heaps. `normal` is the game in normal play.
pub fn period_of_heaps(engine: &mut Engine, normal: TheoryId, purpose: Purpose) -> Fallible<Period> {
    let ((_, period), _) = read_heaps(engine, normal, LawOf::Losses, purpose)?;
    Ok(period)
}

/// The law of a single heap in misère play, which repeats as its element does. `normal` is the game in normal play.
pub fn law_by_quotient(engine: &mut Engine, normal: TheoryId, of: LawOf) -> Fallible<ProvedLaw> {
    let ((values, period), used) = read_heaps(engine, normal, of, Purpose::Proof)?;
    let values = if of == LawOf::Losses { values.iter().map(|&value| 1 - value).collect() } else { values };
    let cycle = &values[period.start..];
    let repeats = |&length: &usize| cycle.iter().eq(cycle.iter().cycle().skip(length).take(cycle.len()));
    let length = (1..period.length).find(repeats).unwrap_or(period.length);
    let guess = match of {
        LawOf::Values => guessing::periodic(&values, period.start, length),
        LawOf::Losses => guessing::periodic_truths(&values, period.start, length),
    };
    let formula = guess.formula.expect("a period has a formula");
    Ok(ProvedLaw {
        law: Law::from_term(&formula, of),
        formula,
        shape: guess.shape,
        method: ProofMethod::Quotient(used),
        obligations: vec![Obligation::of_a_quotient()],
        assumes: Vec::new(),
    })
}
