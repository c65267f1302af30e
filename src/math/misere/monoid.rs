//! Finite commutative monoids with lost elements, which stand for all the sums of a list of games.
//!
//! The games are the *generators*. Sums are ordered by their copies of the last generator, then of the one before, and
//! so on; as options come before their games, every move leads to a lesser sum. Elements are numbered in the order of
//! their least sums. A generator that occurs in one of those is a *letter*.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};
use itertools::Itertools;

use super::Budget;
use crate::base::Fallible;

pub type Element = u32;

/// A sum of generators: each one's place with its copies, the last place first. Lesser sums compare as less.
pub(super) type Word = Vec<(usize, u64)>;

const UNSEEN: Element = Element::MAX;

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

/// Counts the copies of one generator exactly below `index`, and from there on only as odd or even.
#[derive(Clone, Copy, Debug)]
pub(super) struct Counter {
    pub generator: usize,
    pub index: usize,
}

impl Counter {
    fn states(self) -> usize {
        self.index + 2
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

    /// Tells more sums apart, by also counting copies of some generators. Each new element is marked as its least sum
    /// would be if the lesser ones were right. `options` gives the elements of a generator's options.
    pub(super) fn expanded(
        &self,
        counters: &[Counter],
        options: impl Fn(&Monoid, usize) -> Vec<Element>,
        budget: &mut Budget,
    ) -> Fallible<Self> {
        // A member is an element plus the order times a number whose digits are the states of the counters.
        let members = counters.iter().fold(self.order(), |members, counter| members.saturating_mul(counter.states()));
        budget.spend(members)?;
        if members > UNSEEN as usize {
            return Err(crate::base::Problem::limit("the quotient has grown too large"));
        }
        let counted = |generator: usize, base: usize| {
            let Some(place) = counters.iter().position(|counter| counter.generator == generator) else { return base };
            let unit = counters[..place].iter().fold(self.order(), |unit, counter| unit * counter.states());
            let states = counters[place].states();
            if base / unit % states + 1 == states { base - unit } else { base + unit }
        };
        let images = self.images.iter().enumerate().map(|(generator, &image)| counted(generator, 0) as u32 + image);
        let multiples_of = |generator: usize| {
            let (own, mut row) = (self.multiples(self.images[generator]), Vec::with_capacity(members));
            for base in (0..members).step_by(self.order()).map(|base| counted(generator, base) as u32) {
                row.extend(own.iter().map(|&product| base + product));
            }
            row
        };
        let (mut monoid, _) = Self::generated(members, &images.collect_vec(), multiples_of, budget)?;
        let options = monoid.letters.iter().map(|&generator| options(&monoid, generator)).collect_vec();
        for element in monoid.elements().skip(1) {
            budget.spend(monoid.spelling(element).map(|letter| options[letter].len()).sum())?;
            let is_won = monoid.has_lost_option(element, &options, |option| monoid.is_lost(option));
            monoid.lost.push(!is_won);
        }
        Ok(monoid)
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

    /// Merges the elements that no factor tells apart, by Moore's refinement.
    pub(super) fn reduced(&self, budget: &mut Budget) -> Fallible<Self> {
        let (width, hasher) = (self.letters.len() + 1, DefaultHashBuilder::default());
        let mut classes: Vec<u32> = self.lost.iter().map(|&is_lost| is_lost.into()).collect();
        let (mut firsts, mut signatures): (Vec<Element>, Vec<u32>) = Default::default();
        loop {
            budget.spend(self.order() * width / 2)?;
            budget.limits.reserve(self.order() * width, 2 * size_of::<u32>())?;
            let (count, mut table) = (firsts.len(), HashTable::<u32>::with_capacity(2 * firsts.len()));
            firsts.clear();
            signatures.clear();
            let class_of = |element: Element| {
                let start = signatures.len();
                let products = &self.products[element as usize * (width - 1)..][..width - 1];
                signatures.push(classes[element as usize]);
                signatures.extend(products.iter().map(|&product| classes[product as usize]));
                let signature = |class: &u32| &signatures[*class as usize * width..][..width];
                let fresh = firsts.len() as u32;
                let is_same = |class: &u32| signature(class) == signature(&fresh);
                let hash = |class: &u32| hasher.hash_one(signature(class));
                let class = *table.entry(hash(&fresh), is_same, hash).or_insert(fresh).get();
                if class == fresh {
                    firsts.push(element)
                } else {
                    signatures.truncate(start)
                }
                class
            };
            classes = self.elements().map(class_of).collect();
            if firsts.len() == count {
                break;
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
