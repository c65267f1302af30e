//! Finite commutative monoids with lost elements, which stand for all the sums of a list of games.
//!
//! The games are the *generators*. Sums are ordered by their copies of the last generator, then of the one before, and
//! so on; as options come before their games, every move leads to a lesser sum. Elements are numbered in the order of
//! their least sums. A generator that occurs in one of those is a *letter*.

use hashbrown::HashMap;
use itertools::Itertools;

use super::Budget;
use crate::base::{Fallible, Problem};

pub type Element = u32;

/// A sum of generators: each one's place with its copies, the last place first. Lesser sums compare as less.
pub(super) type Word = Vec<(usize, u64)>;

const UNSEEN: Element = Element::MAX;
/// A sum that fails is often followed by one with two more copies, so a counter goes this much further at once.
const LOOK_AHEAD: usize = 2;

#[derive(Clone, Debug)]
pub struct Monoid {
    /// The element of each generator.
    images: Vec<Element>,
    /// The place of each letter among the generators.
    letters: Vec<usize>,
    /// Each element has a row with its products by the letters.
    products: Vec<Element>,
    /// Each element but the identity is an earlier one times the last letter of its least sum.
    spellings: Vec<(Element, u32)>,
    lost: Vec<bool>,
}

/// Counts the copies of some generators exactly below `index`, and from there on modulo a period.
#[derive(Clone, Debug)]
pub(super) struct Counter {
    /// These are in ascending order.
    generators: Vec<usize>,
    index: usize,
}

impl Counter {
    /// A counter that tells `sum` from each lesser sum that first differs from it in `generator`. Later generators with
    /// the same element mostly need the same new one, and so are counted along.
    pub fn for_sum(monoid: &Monoid, sum: &Word, generator: usize) -> Self {
        let is_alike = |&other: &usize| monoid.images[other] == monoid.images[generator];
        let generators = (generator..monoid.images.len()).filter(is_alike).collect_vec();
        let counted = sum.iter().filter(|(own, _)| generators.binary_search(own).is_ok());
        Self { index: counted.map(|&(_, copies)| copies as usize).sum::<usize>() + LOOK_AHEAD, generators }
    }

    /// Nearly all elements have the period 2. A count that keeps failing as it rises may have a longer one, and so gets
    /// a multiple of more and more periods.
    fn period(&self) -> usize {
        match self.index {
            ..6 => 2,
            6..60 => 12,
            _ => 120,
        }
    }

    fn states(&self) -> usize {
        self.index + self.period()
    }
}

impl Default for Monoid {
    /// The monoid of no generator. Its one element is the empty sum, which is won.
    fn default() -> Self {
        let (images, letters, products) = Default::default();
        Self { images, letters, products, spellings: vec![(Self::IDENTITY, 0)], lost: vec![false] }
    }
}

impl Monoid {
    pub const IDENTITY: Element = 0;

    pub fn order(&self) -> usize {
        self.spellings.len()
    }

    pub fn elements(&self) -> std::ops::Range<Element> {
        0..self.order() as Element
    }

    #[inline]
    pub fn is_lost(&self, element: Element) -> bool {
        self.lost[element as usize]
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

    /// The part of a larger monoid that the generators reach. That monoid's members are numbers below `members`, with 0
    /// for the identity, and `multiples_of` gives a generator's product with each. Also returns each element's member.
    fn generated(
        members: usize,
        images: &[u32],
        multiples_of: impl Fn(usize) -> Vec<u32>,
        budget: &mut Budget,
    ) -> Fallible<(Self, Vec<u32>)> {
        let (mut monoid, mut reached, mut rows) = (Self::default(), vec![0], Vec::new());
        let mut elements = Vec::new();
        budget.limits.resize(&mut elements, members, UNSEEN)?;
        elements[0] = Self::IDENTITY;
        for (generator, &image) in images.iter().enumerate() {
            if elements[image as usize] == UNSEEN {
                budget.spend(members)?;
                budget.limits.reserve(members, 4 * size_of::<Element>())?;
                let (row, mut rest) = (multiples_of(generator), 0);
                while let Some(product) = reached.get(rest).map(|&member| row[member as usize]) {
                    if elements[product as usize] == UNSEEN {
                        elements[product as usize] = reached.len() as Element;
                        reached.push(product);
                        monoid.spellings.push((rest as Element, rows.len() as u32));
                    }
                    rest += 1;
                }
                monoid.letters.push(generator);
                rows.push(row);
            }
            monoid.images.push(elements[image as usize]);
        }
        budget.limits.grow(&mut monoid.products, reached.len() * rows.len())?;
        let products = reached.iter().flat_map(|&member| rows.iter().map(move |row| row[member as usize]));
        monoid.products.extend(products.map(|member| elements[member as usize]));
        Ok((monoid, reached))
    }

    /// Tells more sums apart, by also counting copies of some generators. The result is still to be marked.
    pub(super) fn expanded(&self, counters: &[Counter], budget: &mut Budget) -> Fallible<Self> {
        // A member is an element plus the order times a number whose digits are the states of the counters.
        let members = counters.iter().fold(self.order(), |members, counter| members.saturating_mul(counter.states()));
        budget.spend(members)?;
        if members > UNSEEN as usize {
            return Err(Problem::limit("the quotient has grown too large"));
        }
        let counted = |generator: usize, base: usize| {
            let (mut next, mut unit) = (base, self.order());
            for counter in counters {
                if counter.generators.binary_search(&generator).is_ok() {
                    let is_last = base / unit % counter.states() + 1 == counter.states();
                    next = if is_last { next - unit * (counter.period() - 1) } else { next + unit };
                }
                unit *= counter.states();
            }
            next
        };
        let images = self.images.iter().enumerate().map(|(generator, &image)| counted(generator, 0) as u32 + image);
        let multiples_of = |generator: usize| {
            let (own, mut row) = (self.multiples(self.images[generator]), Vec::with_capacity(members));
            for base in (0..members).step_by(self.order()).map(|base| counted(generator, base) as u32) {
                row.extend(own.iter().map(|&product| base + product));
            }
            row
        };
        Ok(Self::generated(members, &images.collect_vec(), multiples_of, budget)?.0)
    }

    /// Marks each element as its least sum would be if the lesser ones were right. `options` has the elements of each
    /// letter's options.
    pub(super) fn mark(&mut self, options: &[Vec<Element>], budget: &mut Budget) -> Fallible<()> {
        for element in self.elements().skip(1) {
            budget.spend(self.spelling(element).dedup().map(|letter| options[letter].len()).sum())?;
            let is_won = self.has_lost_option(element, options, |option| self.is_lost(option));
            self.lost.push(!is_won);
        }
        Ok(())
    }

    /// Whether `is_lost` holds for some option of an element's least sum. `options` has those of each letter.
    pub(super) fn has_lost_option(
        &self,
        element: Element,
        options: &[Vec<Element>],
        is_lost: impl Fn(Element) -> bool,
    ) -> bool {
        let (mut before, mut after, mut last) = (element, Self::IDENTITY, None);
        while before != Self::IDENTITY {
            let (rest, letter) = self.spellings[before as usize];
            if last.replace(letter) != Some(letter) {
                let others = self.times(rest, after);
                if options[letter as usize].iter().any(|&option| is_lost(self.times(others, option))) {
                    return true;
                }
            }
            (before, after) = (rest, self.times_letter(after, letter as usize));
        }
        false
    }

    /// Merges the elements that no factor tells apart. Classes are split by one letter until that changes nothing. As
    /// the letters commute, no later split undoes that.
    pub(super) fn reduced(&self, budget: &mut Budget) -> Fallible<Self> {
        budget.limits.reserve(self.order(), 8 * size_of::<u32>())?;
        let mut classes: Vec<u32> = self.lost.iter().map(|&is_lost| is_lost.into()).collect();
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
        let images = self.images.iter().map(|&image| classes[image as usize]).collect_vec();
        let multiples_of = |generator: usize| {
            firsts.iter().map(|&first| classes[self.times(first, self.images[generator]) as usize]).collect()
        };
        let (monoid, reached) = Self::generated(firsts.len(), &images, multiples_of, budget)?;
        Ok(Self { lost: reached.iter().map(|&class| self.is_lost(firsts[class as usize])).collect(), ..monoid })
    }
}
