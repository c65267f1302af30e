//! Finds the word form of a built-in by its role.

use cranelift_codegen::ir::InstBuilder;

use super::masks::set_of_members;
use super::{Applied, Row, RowKind, RowStore, WordMask};
use crate::base::{Comparison, IntOp};
use crate::compile::native::generator::codegen::{Codegen, Word, helper};
use crate::compile::native::generator::ints::Int;
use crate::compile::native::generator::operands::Operand;
use crate::compile::words::{Bounds, MaskDomain};
use crate::language::builtins::Role;
use crate::language::value::Type;

impl Codegen<'_> {
    pub fn word_form(&mut self, role: Role, call: Applied) -> Option<Operand> {
        let first = call.operand(0)?;
        let (row, mask, int) = (Operand::Row, Operand::Mask, Operand::Int);
        let condition = match role {
            Role::Member | Role::Contains if call.expr.kind.children()[1].ty == Type::Str => {
                self.has_substring(first, call.operand(1)?)
            }
            Role::Member | Role::Contains => self.contains(first, call.operand(1)?),
            Role::Subset => self.subset(call),
            Role::Solved => self.mask(first).and_then(|lights| self.is_solved(&lights)),
            _ => None,
        };
        if let Some(holds) = condition {
            return Some(Operand::Bool(self.flag(holds)));
        }
        match role {
            Role::Min | Role::Max => self.extreme_of(role == Role::Min, first, call.operand(1)?),
            Role::Abs | Role::Isqrt | Role::Popcount | Role::BitLength => {
                let n = self.scalar(first);
                let n = self.at_least(call, n, if role == Role::Abs { i64::MIN + 1 } else { 0 });
                Some(int(self.unary(role, n)))
            }
            Role::BoolXor => {
                let [a, b] = [first, call.operand(1)?].map(|operand| self.scalar(operand).word);
                Some(Operand::Bool(self.xor(a, b)))
            }
            Role::OfInts(function) => self.of_ints(call, function),
            Role::Digits => self.digits(call).map(row),
            Role::Divisors | Role::Factors => self.divisors(call, role == Role::Factors).map(row),
            Role::Mex => self.mex_of(first).map(int),
            Role::Range { inclusive } => self.range(call, inclusive).map(row),
            // A lazy list's length may overflow an int, so that is left to the built-in, which reports it.
            Role::Len | Role::Indices if call.expr.kind.children()[0].ty == Type::list_of(Type::Position) => None,
            Role::Len => Some(int(self.length(first))),
            Role::Indices => {
                let (start, len) = (self.constant(0), self.length(first));
                Some(row(Row { kind: RowKind::List, store: RowStore::Range { start, step: 1, len } }))
            }
            Role::Index if let Operand::Boxed(list) = first => (call.expr.ty == Type::Int).then(|| {
                let (list, index) = (self.int_list(*list), self.scalar(call.operand(1).expect("an index is given")));
                let index = self.checked_index(call, index, list.len);
                int(self.int_at(list, index.word))
            }),
            Role::Index | Role::Letter => self.index(call),
            Role::Last => self.last(call),
            Role::IndexOf => self.index_of(call).map(int),
            Role::ListOf | Role::Vertices | Role::Sort if let Some(set) = self.mask(first) => {
                set_of_members(&set).map(|set| mask(WordMask { is_list: true, ..set }))
            }
            Role::ListOf => self.list(first).map(row),
            Role::Join if call.operand(1).is_none() => {
                self.list(first).and_then(|list| self.joined_letters(list)).map(row)
            }
            Role::Sort => self.sorted(call).map(row),
            Role::Reverse => self.reversed(call).map(row),
            Role::Repeat => self.repeated(call).map(row),
            Role::Concat => self.concat(call).map(row),
            Role::Slice { inclusive } => self.slice(call, inclusive).map(row),
            Role::ReplaceAt | Role::RemoveAt => self.splice(call, 1).map(row),
            Role::InsertAt => self.splice(call, 0).map(row),
            Role::SetOf => self.set_of(call).map(mask),
            Role::Combine(op) => self.combine(call, op).map(mask),
            Role::Rows | Role::Cols => {
                self.mask(first)?.rectangle.map(|sides| int(sides[usize::from(role == Role::Cols)]))
            }
            Role::Neighbors => self.neighbors(call),
            Role::Degree => self.neighbors(call).map(|neighbors| int(self.length(&neighbors))),
            Role::Canonical => self.mask(first).and_then(|board| self.canonical_board(&board)).map(mask),
            Role::Press | Role::Toggle => self.press(call, role == Role::Press).map(mask),
            Role::Lit => self.mask(first).map(|lights| mask(self.lit(&lights))),
            Role::Counts => self.mask(first).and_then(|counters| self.counts(&counters)).map(row),
            Role::Drops => self.mask(first).and_then(|pebbles| self.drops(&pebbles)).map(mask),
            Role::Drop => self.move_pebble(call, None, Some(1)).map(mask),
            Role::Hop => self.move_pebble(call, Some(1), Some(2)).map(mask),
            Role::Lift => self.move_pebble(call, Some(1), None).map(mask),
            _ => None,
        }
    }

    fn extreme_of(&mut self, least: bool, a: &Operand, b: &Operand) -> Option<Operand> {
        match (a, b) {
            (Operand::Int(a), Operand::Int(b)) => Some(Operand::Int(self.extreme(least, *a, *b))),
            (Operand::Boxed(_), _) | (_, Operand::Boxed(_)) => None,
            _ => {
                let is_below = self.compare(a, Comparison::Less, b);
                if least { self.selected(is_below, a, b) } else { self.selected(is_below, b, a) }
            }
        }
    }

    /// A range with the step 1 whose length cannot overflow.
    fn range(&mut self, call: Applied, inclusive: bool) -> Option<Row> {
        let (start, end) = (self.scalar(call.operand(0)?), self.scalar(call.operand(1)?));
        if call.operand(2).is_some() || start.bounds.hull(end.bounds).reach() >= i64::MAX as u64 {
            return None;
        }
        let (distance, beyond, zero) =
            (self.unchecked(IntOp::Subtract, end, start), self.constant(inclusive.into()), self.constant(0));
        let len = self.unchecked(IntOp::Add, distance, beyond);
        Some(Row {
            kind: RowKind::List,
            store: RowStore::Range { start, step: 1, len: self.extreme(false, len, zero) },
        })
    }

    pub fn length(&mut self, collection: &Operand) -> Int {
        match collection {
            Operand::Row(row) => self.row_len(row),
            Operand::Mask(mask) => self.mask_len(mask),
            Operand::Known(value) => self.constant(value.len() as i64),
            Operand::Boxed(boxed) if let Some(list) = boxed.ints => list.len,
            _ => {
                let collection = self.boxed(collection);
                Int { word: helper!(self, length, collection), bounds: Bounds::NATURAL }
            }
        }
    }

    /// Guesses how much play is left in a value, so that a search can take small parts first.
    pub fn weight(&mut self, operand: &Operand) -> Word {
        let parts = match operand {
            Operand::Int(n) => vec![if n.bounds.low < 0 { self.b.ins().iabs(n.word) } else { n.word }],
            Operand::Tuple(fields) => fields.iter().map(|field| self.weight(field)).collect(),
            Operand::Row(row) if row.kind == RowKind::Text => vec![self.row_len(row).word],
            Operand::Row(row) => {
                let sum = self.variable_at(0);
                self.each_stored(row, &mut |this, _, member| {
                    let more = this.weight(&member);
                    this.update(sum, |this, sum| this.add(sum, more));
                });
                vec![self.b.use_var(sum)]
            }
            // Each pair of adjacent cells counts too, since a compact board has more moves.
            Operand::Mask(WordMask { word, domain: MaskDomain::Board { stride }, .. }) => [0, 1, i64::from(*stride)]
                .map(|by| {
                    let shifted = self.shifted(*word, -by);
                    let pairs = self.and(*word, shifted);
                    self.popcount(pairs)
                })
                .into(),
            Operand::Mask(mask) => {
                let counted = self.drops(mask).unwrap_or_else(|| mask.clone());
                vec![self.popcount(counted.word)]
            }
            Operand::Known(_) | Operand::Bool(_) | Operand::Boxed(_) => Vec::new(),
        };
        parts.into_iter().reduce(|a, b| self.add(a, b)).unwrap_or_else(|| self.word(0))
    }
}
