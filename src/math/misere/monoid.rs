//! Finite commutative monoids with marked elements, which stand for all the sums of a list of games.
//!
//! The games are the *generators*. Sums are ordered by their copies of the last generator, then of the one before, and
//! so on; as options come before their games, every move leads to a lesser sum. Elements are numbered in the order of
//! their least sums. A generator that occurs in one of those is a *letter*.

use hashbrown::HashMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::StepBudget;
use super::marking::{Mark, Marking};
use crate::base::{Fallible, Problem};

pub type Element = u32;

/// A sum of generators: each one's place with its copies, the last place first. Lesser sums compare as less.
pub(super) type Word = Vec<(usize, u64)>;

/// An element of a larger monoid, of which a candidate is a part.
pub(super) type Member = u64;

const STEPS_PER_PRODUCT: usize = 2;

pub(super) fn too_large() -> Problem {
    Problem::limit("the quotient has grown too large")
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Monoid {
    /// The element of each generator.
    images: Vec<Element>,
    /// The place of each letter among the generators.
    letters: Vec<usize>,
    /// Each element has a row with its products by the letters.
    products: Vec<Element>,
    /// Each element but the identity is an earlier one times the last letter of its least sum.
    spellings: Vec<(Element, u32)>,
    marks: Vec<Mark>,
}

impl Default for Monoid {
    /// The monoid of no generator. Its one element is the empty sum, which is won.
    fn default() -> Self {
        let (images, letters, products) = Default::default();
        Self { images, letters, products, spellings: vec![(Self::IDENTITY, 0)], marks: vec![Marking::OF_AN_END] }
    }
}

impl Monoid {
    pub const IDENTITY: Element = 0;

    pub fn order(&self) -> usize {
        self.spellings.len()
    }

    /// Whether this is a commutative monoid with so many generators, as one from a cache need not be.
    pub(super) fn is_well_formed(&self, generators: usize) -> bool {
        let (order, letters) = (self.order(), 0..self.letters.len());
        let has_sizes = order > 0
            && (self.images.len(), self.marks.len(), self.products.len()) == (generators, order, order * letters.len());
        let is_in_range = self.images.iter().chain(&self.products).all(|&element| (element as usize) < order)
            && self.letters.iter().all(|&generator| generator < generators);
        let is_spelled = |element: Element| {
            let (rest, letter) = self.spellings[element as usize];
            rest < element
                && letters.contains(&(letter as usize))
                && self.times_letter(rest, letter as usize) == element
        };
        let commute = |[a, b]: [usize; 2]| {
            let in_order = |element, first, second| self.times_letter(self.times_letter(element, first), second);
            self.elements().all(|element| in_order(element, a, b) == in_order(element, b, a))
        };
        has_sizes
            && is_in_range
            && self.elements().skip(1).all(is_spelled)
            && letters.clone().array_combinations().all(commute)
    }

    pub fn elements(&self) -> std::ops::Range<Element> {
        0..self.order() as Element
    }

    #[inline]
    pub fn mark(&self, element: Element) -> Mark {
        self.marks[element as usize]
    }

    #[inline]
    pub fn is_lost(&self, element: Element) -> bool {
        self.mark(element) == 0
    }

    pub fn lost_elements(&self) -> impl Iterator<Item = Element> {
        self.elements().filter(|&element| self.is_lost(element))
    }

    pub(super) fn images(&self) -> &[Element] {
        &self.images
    }

    pub(super) fn letters(&self) -> &[usize] {
        &self.letters
    }

    #[inline]
    pub(super) fn times_letter(&self, element: Element, letter: usize) -> Element {
        self.products[element as usize * self.letters.len() + letter]
    }

    /// The letters of an element's least sum, the last first.
    #[inline]
    pub(super) fn spelling(&self, mut element: Element) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            (element != Self::IDENTITY).then(|| {
                let (rest, letter) = self.spellings[element as usize];
                element = rest;
                letter as usize
            })
        })
    }

    #[inline]
    pub fn times(&self, a: Element, b: Element) -> Element {
        self.spelling(b).fold(a, |product, letter| self.times_letter(product, letter))
    }

    pub fn power(&self, element: Element, exponent: u64) -> Element {
        match exponent {
            0 => Self::IDENTITY,
            1 => element,
            _ => self.times(self.power(self.times(element, element), exponent / 2), self.power(element, exponent % 2)),
        }
    }

    /// The product of `factor` with each element.
    pub(super) fn multiples(&self, factor: Element) -> Vec<Element> {
        let mut row = Vec::with_capacity(self.order());
        row.push(factor);
        for &(rest, letter) in &self.spellings[1..] {
            row.push(self.times_letter(row[rest as usize], letter as usize));
        }
        row
    }

    pub(super) fn least_sum(&self, element: Element) -> Word {
        let counted = self.spelling(element).dedup_with_count();
        counted.map(|(copies, letter)| (self.letters[letter], copies as u64)).collect()
    }

    pub(super) fn element_of(&self, sum: impl IntoIterator<Item = (usize, u64)>) -> Element {
        let factors = sum.into_iter().map(|(generator, copies)| self.power(self.images[generator], copies));
        factors.reduce(|product, factor| self.times(product, factor)).unwrap_or(Self::IDENTITY)
    }

    /// Adds a generator that is given an element which is already there.
    pub(super) fn push_generator(&mut self, image: Element) {
        self.images.push(image);
    }

    pub(super) fn pop_generator(&mut self) {
        self.images.pop();
    }

    /// The part of a larger monoid that the generators reach, and the member of it that each element is. Its identity is
    /// 0, and `multiplier` gives a function that multiplies a member by a generator.
    pub(super) fn generated<F: Fn(Member) -> Member>(
        images: &[Member],
        multiplier: impl Fn(usize) -> F,
        budget: &mut StepBudget,
    ) -> Fallible<(Self, Vec<Member>)> {
        let (mut monoid, mut reached, mut multipliers) = (Self::default(), vec![0], Vec::new());
        let mut elements: HashMap<Member, Element> = HashMap::from([(0, Self::IDENTITY)]);
        for (generator, image) in images.iter().enumerate() {
            if !elements.contains_key(image) {
                let (multiply, mut rest) = (multiplier(generator), 0);
                while let Some(product) = reached.get(rest).map(|&member| multiply(member)) {
                    budget.spend(STEPS_PER_PRODUCT)?;
                    budget.limits.grow(&mut elements, 1)?;
                    let next = Element::try_from(reached.len()).map_err(|_| too_large())?;
                    if elements.try_insert(product, next).is_ok() {
                        budget.limits.push(&mut reached, product)?;
                        budget.limits.push(&mut monoid.spellings, (rest as Element, multipliers.len() as u32))?;
                    }
                    rest += 1;
                }
                monoid.letters.push(generator);
                multipliers.push(multiply);
            }
            monoid.images.push(elements[image]);
        }
        budget.limits.grow(&mut monoid.products, reached.len().saturating_mul(multipliers.len()))?;
        for &member in &reached {
            budget.spend(STEPS_PER_PRODUCT * multipliers.len())?;
            monoid.products.extend(multipliers.iter().map(|multiply| elements[&multiply(member)]));
        }
        Ok((monoid, reached))
    }

    /// Marks each element as its least sum would be if the lesser ones were right. `options` has the elements of each
    /// letter's options.
    pub(super) fn set_marks(
        &mut self,
        marking: Marking,
        options: &[Vec<Element>],
        budget: &mut StepBudget,
    ) -> Fallible<()> {
        for element in self.elements().skip(1) {
            budget.spend(self.spelling(element).dedup().map(|letter| options[letter].len()).sum())?;
            let mark = marking.mex(self.options_of(element, options).map(|option| self.mark(option)));
            self.marks.push(mark);
        }
        Ok(())
    }

    /// The elements of the options of an element's least sum. `options` has those of each letter.
    pub(super) fn options_of(&self, element: Element, options: &[Vec<Element>]) -> impl Iterator<Item = Element> {
        let (mut before, mut after) = (element, Self::IDENTITY);
        let each_left_out = self.spelling(element).map(move |letter| {
            before = self.spellings[before as usize].0;
            let passed = after;
            after = self.times_letter(after, letter);
            (letter, before, passed)
        });
        each_left_out.dedup_by(|a, b| a.0 == b.0).flat_map(move |(letter, before, after)| {
            let others = self.times(before, after);
            options[letter].iter().map(move |&option| self.times(others, option))
        })
    }

    /// Merges the elements that no factor tells apart. Classes are split by one letter until that changes nothing. As
    /// the letters commute, no later split undoes that.
    pub(super) fn reduced(&self, budget: &mut StepBudget) -> Fallible<Self> {
        // Each element has its class twice, and may have an entry in the hash table.
        budget.limits.reserve(self.order(), 32)?;
        let mut classes: Vec<u32> = self.marks.clone();
        let (mut firsts, mut numbers) = (vec![Self::IDENTITY], HashMap::new());
        for letter in 0..self.letters.len() {
            let mut count = 0;
            while std::mem::replace(&mut count, firsts.len()) != firsts.len() {
                budget.spend(self.order())?;
                firsts.clear();
                numbers.clear();
                let class_of = |element: Element| {
                    let pair = (classes[element as usize], classes[self.times_letter(element, letter) as usize]);
                    *numbers.entry(pair).or_insert_with(|| {
                        firsts.push(element);
                        firsts.len() as u32 - 1
                    })
                };
                classes = self.elements().map(class_of).collect();
            }
        }
        let class_of = |element: Element| Member::from(classes[element as usize]);
        let (images, firsts) = (self.images.iter().map(|&image| class_of(image)).collect_vec(), &firsts);
        let multiplier =
            |generator: usize| move |class| class_of(self.times(firsts[class as usize], self.images[generator]));
        let (monoid, reached) = Self::generated(&images, multiplier, budget)?;
        Ok(Self { marks: reached.iter().map(|&class| self.mark(firsts[class as usize])).collect(), ..monoid })
    }

    /// The same monoid without each letter that the others can spell. Also returns the new number of each element.
    pub fn with_fewest_letters(&self, budget: &mut StepBudget) -> Fallible<(Self, Vec<Element>)> {
        let mut spelled_by = |images: &[Element]| {
            let multiplier = |generator: usize| move |member| self.times(member as Element, images[generator]).into();
            Self::generated(&images.iter().copied().map_into().collect_vec(), multiplier, budget)
        };
        let mut images = self.letters.iter().map(|&generator| self.images[generator]).collect_vec();
        for letter in (0..images.len()).rev() {
            let others = [&images[..letter], &images[letter + 1..]].concat();
            if spelled_by(&others)?.0.order() == self.order() {
                images = others;
            }
        }
        let (monoid, reached) = spelled_by(&images)?;
        let mut numbers = vec![Self::IDENTITY; self.order()];
        reached.iter().zip(0..).for_each(|(&old, new)| numbers[old as usize] = new);
        Ok((Self { marks: reached.iter().map(|&old| self.mark(old as Element)).collect(), ..monoid }, numbers))
    }
}
