//! What a `for` takes its members from.

use super::codegen::{Codegen, Word, helper, try_helper};
use super::forms::{Applied, Row, RowKind, RowStore, WordMask};
use super::ints::Int;
use super::lists::IntList;
use super::loops::{Order, Visit};
use super::operands::Operand;
use crate::base::IntOp;
use crate::compile::words::{Bounds, MaskDomain};
use crate::language::builtins::{Body, Role};
use crate::language::check::program::{Expr, Kind};
use crate::language::value::{Range, Type};

/// A choice of more members than this is left to the built-in, and not made by nested loops.
const MAX_CHOSEN: i64 = 8;

#[derive(Clone)]
pub(super) enum MemberSource {
    /// The arguments of a range with a constant step.
    Range {
        operands: Vec<Option<Operand>>,
        inclusive: bool,
        step: i64,
    },
    Row(Row),
    /// Rows side by side.
    Zipped(Vec<Row>),
    Mask(WordMask),
    Digits([Int; 2]),
    Placements(WordMask, Vec<(Word, u128)>),
    Pieces(WordMask),
    Edges(WordMask),
    Hops(WordMask),
    /// A string in lanes, and a bit at each lane that holds the separator.
    Split(Row, Word),
    /// Each choice of `count` members. Their places rise by `gap` at the least.
    Choices {
        row: Row,
        count: i64,
        gap: i64,
    },
    Ints(IntList),
    /// The number of a stream in the frame.
    Stream(Word),
}

impl MemberSource {
    /// Whether this may be a range with more members than an int can count, which is a mistake.
    pub fn may_overflow(&self) -> bool {
        let MemberSource::Range { operands, .. } = self else { return false };
        let [Some(Operand::Int(start)), Some(Operand::Int(end)), ..] = operands[..] else { return true };
        start.bounds.hull(end.bounds).reach() >= i64::MAX as u64
    }
}

impl<'a> Codegen<'a> {
    pub(super) fn source(&mut self, collection: &Expr, order: Order) -> MemberSource {
        let operand = match &*collection.kind {
            Kind::Builtin(builtin, arguments)
                if matches!(builtin.body, Body::Stream(_))
                    || (is_sequence(builtin.role) && !self.is_worth_hoisting(collection))
                    || matches!(builtin.role, Role::Range { .. }) =>
            {
                let operands = self.optional_values(arguments);
                let call = Applied { expr: collection, operands: &operands };
                if let Some(source) = self.sequence(builtin.role, call, order) {
                    return source;
                }
                match self.word_form(builtin.role, call) {
                    Some(operand) => operand,
                    None => {
                        self.note_boxed(collection);
                        let (node, arguments, stream) =
                            (self.address(collection), self.optional_array(&operands), self.stream_slot());
                        try_helper!(self, open_builtin, self.frame(), node, arguments, stream);
                        return MemberSource::Stream(stream);
                    }
                }
            }
            _ => self.value(collection),
        };
        self.members_of(&operand, &collection.ty).unwrap_or_else(|| {
            self.note_boxed(collection);
            let (pointer, stream) = (self.boxed(&operand), self.stream_slot());
            helper!(self, open_stream, self.frame(), pointer, stream);
            MemberSource::Stream(stream)
        })
    }

    /// The members of a value, unless it takes a stream to get them.
    pub(super) fn members_of(&mut self, collection: &Operand, ty: &Type) -> Option<MemberSource> {
        match collection {
            Operand::Boxed(list) => (*ty == Type::list_of(Type::Int)).then(|| MemberSource::Ints(self.int_list(*list))),
            Operand::Mask(mask) => Some(MemberSource::Mask(mask.clone())),
            _ => self.row(collection).map(MemberSource::Row).or_else(|| self.mask(collection).map(MemberSource::Mask)),
        }
    }

    /// A built-in whose members are made one by one, with no list.
    fn sequence(&mut self, role: Role, call: Applied, order: Order) -> Option<MemberSource> {
        let first = call.operand(0)?;
        match role {
            Role::Range { inclusive } => {
                let step = call.operand(2).map_or(Some(1), |step| self.scalar(step).bounds.constant());
                let step = step.filter(|step| (1..1 << 32).contains(&step.unsigned_abs()))?;
                Some(MemberSource::Range { operands: call.operands.to_vec(), inclusive, step })
            }
            Role::Digits if self.may_reorder(order) => self.digits_of(call).map(MemberSource::Digits),
            Role::Placements if self.may_reorder(order) => {
                self.placements(call).map(|(cells, ways)| MemberSource::Placements(cells, ways))
            }
            Role::Pieces => self.mask(first).map(MemberSource::Pieces),
            Role::Edges => self
                .mask(first)
                .filter(|graph| matches!(graph.domain, MaskDomain::Vertices(_)))
                .map(MemberSource::Edges),
            Role::Hops => self.mask(first).map(MemberSource::Hops),
            Role::Split => {
                let text = self.row(first)?;
                self.lanes_with(&text, call.operand(1)?).map(|separators| MemberSource::Split(text, separators))
            }
            Role::Zip => call
                .operands
                .iter()
                .flatten()
                .map(|list| self.indexable_list(list))
                .collect::<Option<_>>()
                .map(MemberSource::Zipped),
            Role::Enumerate => {
                let (row, start) = (self.indexable_list(first)?, self.constant(0));
                let places =
                    Row { kind: RowKind::List, store: RowStore::Range { start, step: 1, len: self.row_len(&row) } };
                Some(MemberSource::Zipped(vec![places, row]))
            }
            Role::Choose { repeats } => {
                let count =
                    self.scalar(call.operand(1)?).bounds.constant().filter(|count| (1..=MAX_CHOSEN).contains(count))?;
                Some(MemberSource::Choices { row: self.indexable_list(first)?, count, gap: (!repeats).into() })
            }
            _ => None,
        }
    }

    /// A word solver reports no mistake, so it does not matter which one it would meet first.
    fn may_reorder(&self, order: Order) -> bool {
        order == Order::Any && self.solver.is_some()
    }

    fn indexable_list(&mut self, collection: &Operand) -> Option<Row> {
        let list = self.list(collection)?;
        self.indexable(&list)
    }

    fn stream_slot(&mut self) -> Word {
        self.frame_size.streams += 1;
        self.word(self.frame_size.streams as i64 - 1)
    }

    /// The members of a source that has a constant number of them, if that is at most `most`.
    pub(super) fn listed(&mut self, source: &MemberSource, most: i64) -> Option<Vec<Operand>> {
        let rows = match source {
            MemberSource::Range { operands, inclusive, step } => {
                let [start, end] = [0, 1].map(|end| self.value_if_known(operands[end].as_ref()?));
                let range = Range::new(start?.int(), end?.int(), *step, *inclusive).ok()?;
                let member = |index| Operand::Int(self.constant(range.get(index)));
                return (range.len as i64 <= most).then(|| (0..range.len).map(member).collect());
            }
            MemberSource::Row(row) => std::slice::from_ref(row),
            MemberSource::Zipped(rows) => rows,
            _ => return None,
        };
        let len = rows.iter().map(|row| row.len_bounds().constant()).min()?.filter(|&len| len <= most)?;
        let member = |index| {
            let index = self.constant(index);
            self.member_of_rows(source, rows, index)
        };
        Some((0..len).map(member).collect())
    }

    fn member_of_rows(&mut self, source: &MemberSource, rows: &[Row], index: Int) -> Operand {
        let mut members: Vec<_> =
            rows.iter().map(|row| self.member(row, index).expect("the row can be read there")).collect();
        if let MemberSource::Zipped(_) = source { Operand::Tuple(members) } else { members.remove(0) }
    }

    /// Generates `body` for each member. It is unrolled if that adds few nodes to the `size` of one copy.
    pub(super) fn each_member(&mut self, source: &MemberSource, collection: &Expr, size: usize, body: Visit<'_, 'a>) {
        let most = if self.is_watched(collection) { -1 } else { self.most_copies(size) };
        let listed = self.listed(source, most);
        let rows = match source {
            _ if let Some(members) = listed => return self.unrolled(members, size, body),
            MemberSource::Range { operands, inclusive, step } => {
                let call = Applied { expr: collection, operands };
                return self.over_range(call, *inclusive, *step, &mut |this, n| body(this, Operand::Int(n)));
            }
            MemberSource::Row(row) => match self.indexable(row) {
                Some(row) => vec![row],
                None => {
                    let members = self.listed(source, i64::MAX).expect("only members in registers cannot be indexed");
                    return self.unrolled(members, size, body);
                }
            },
            MemberSource::Zipped(rows) => rows.clone(),
            MemberSource::Ints(list) => {
                return self.below(list.len, Some(collection), &mut |this, index| {
                    let member = this.int_at(*list, index.word);
                    body(this, Operand::Int(member));
                });
            }
            MemberSource::Stream(stream) => return self.over_stream(*stream, collection, body),
            MemberSource::Choices { row, count, gap } => {
                return self.each_choice(row, *count, *gap, &[], collection, body);
            }
            _ => return self.each_of_few(source, collection, body),
        };
        let lens: Vec<Int> = rows.iter().map(|row| self.row_len(row)).collect();
        let len = lens.into_iter().reduce(|a, b| if a.word == b.word { a } else { self.extreme(true, a, b) });
        self.below(len.expect("there is a row"), Some(collection), &mut |this, index| {
            let member = this.member_of_rows(source, &rows, index);
            body(this, member);
        });
    }

    /// These loops are short, so they poll only if their steps are slow.
    fn each_of_few(&mut self, source: &MemberSource, collection: &Expr, body: Visit<'_, 'a>) {
        let body = &mut |this: &mut Self, member: Operand| {
            let steps = this.slow_steps;
            body(this, member);
            if this.slow_steps > steps {
                this.poll(collection);
            }
        };
        match source {
            MemberSource::Mask(mask) => self.each_in_mask(mask, body),
            MemberSource::Digits(number) => {
                self.each_digit(*number, &mut |this, digit| body(this, Operand::Int(digit)))
            }
            MemberSource::Placements(cells, ways) => self.each_placement(cells, ways, body),
            MemberSource::Pieces(whole) => self.each_piece(whole, body),
            MemberSource::Edges(graph) => self.each_edge(graph, body),
            MemberSource::Split(text, separators) => self.each_between(text, *separators, body),
            MemberSource::Hops(pebbles) => self.each_hop(pebbles, body),
            _ => unreachable!("the other sources may be long"),
        }
        self.slow_steps += 1;
    }

    fn each_choice(&mut self, row: &Row, count: i64, gap: i64, places: &[Int], collection: &Expr, body: Visit<'_, 'a>) {
        if places.len() as i64 == count {
            let members = places.iter().map(|&place| self.member(row, place).expect("the row is indexable")).collect();
            return body(self, Operand::Row(Row::of_members(RowKind::List, members)));
        }
        let (len, gap_int, zero) = (self.row_len(row), self.constant(gap), self.constant(0));
        let first = places.last().map_or(zero, |&last| self.unchecked(IntOp::Add, last, gap_int));
        let rest = Int { word: self.sub(len.word, first.word), bounds: len.bounds.hull(Bounds::only(0)) };
        self.below(rest, Some(collection), &mut |this, step| {
            let place = Int { word: this.add(first.word, step.word), bounds: Bounds::below(len.bounds.high) };
            this.each_choice(row, count, gap, &[places, &[place]].concat(), collection, body);
        });
    }

    fn over_stream(&mut self, stream: Word, collection: &Expr, body: Visit<'_, 'a>) {
        let (head, done, out) = (self.b.create_block(), self.b.create_block(), self.value_slot());
        self.enter(head);
        self.poll(collection);
        let more = helper!(self, next, self.frame(), stream, out);
        self.jump_unless(more, done);
        self.repeated_up_to(u64::MAX, |this| {
            let member = this.unbox(out, &collection.ty.item().unwrap_or(Type::Unknown));
            body(this, member);
        });
        self.jump(head);
        self.b.switch_to_block(done);
    }
}

/// Whether a built-in gives a whole list, but has a word form that makes the members one by one.
fn is_sequence(role: Role) -> bool {
    matches!(role, Role::Digits | Role::Edges | Role::Hops | Role::Split)
}
