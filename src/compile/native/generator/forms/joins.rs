//! Brings the two results of a choice into one form.

use cranelift_codegen::ir::{Block, InstBuilder};

use super::{Item, Row, RowKind, RowStore, WordMask};
use crate::compile::native::CompileError;
use crate::compile::native::generator::codegen::{Codegen, Word};
use crate::compile::native::generator::operands::{Boxed, Operand};
use crate::compile::words::{Bounds, MaskDomain};
use crate::language::value::{Type, Value};

/// A form that both results can take.
enum Joint {
    Scalar,
    Tuple(Vec<Joint>),
    Members(Vec<Joint>),
    Lanes(Bounds),
    Array(Item),
    Mask(MaskDomain, u32),
    Boxed,
}

impl Joint {
    /// Whether taking this form costs only a few instructions, and cannot fail.
    fn is_cheap(&self) -> bool {
        match self {
            Joint::Tuple(parts) | Joint::Members(parts) => parts.iter().all(Joint::is_cheap),
            Joint::Array(_) | Joint::Boxed => false,
            _ => true,
        }
    }
}

impl Codegen<'_> {
    /// Generates one of two values with no branch, if they have a cheap form in common.
    pub fn selected(&mut self, condition: Word, then: &Operand, otherwise: &Operand) -> Option<Operand> {
        let results = [then, otherwise].map(|result| self.spelled(result));
        let joint = Some(self.joint(&results[0], &results[1])).filter(Joint::is_cheap)?;
        let [then, otherwise] = results.map(|result| self.in_joint_form(&result, &joint));
        let mut merged = merged(&then, &otherwise);
        for (word, other) in merged.words_mut().into_iter().zip(otherwise.words()) {
            *word = self.select(condition, *word, other);
        }
        Some(merged)
    }

    /// Generates `branch(true)` here and `branch(false)` in the block `otherwise`, and joins their results.
    pub fn either(
        &mut self,
        otherwise: Block,
        ty: &Type,
        mut branch: impl FnMut(&mut Self, bool) -> Operand,
    ) -> Operand {
        let ends = [(); 2].map(|()| self.b.create_block());
        let results = [(true, ends[0]), (false, ends[1])].map(|(outcome, end)| {
            if !outcome {
                self.b.switch_to_block(otherwise);
            }
            let mut result = branch(self, outcome);
            if ty.is_scalar() && matches!(result, Operand::Boxed(_)) {
                let number = self.scalar(&result);
                result = if *ty == Type::Int { Operand::Int(number) } else { Operand::Bool(number.word) };
            }
            let spelled = self.spelled(&result);
            self.jump(end);
            (result, spelled)
        });
        let (joint, join) = (self.joint(&results[0].1, &results[1].1), self.b.create_block());
        let [then, otherwise] = [0, 1].map(|side| {
            self.b.switch_to_block(ends[side]);
            let (written, spelled) = &results[side];
            let result = self.in_joint_form(if let Joint::Boxed = joint { written } else { spelled }, &joint);
            self.b.ins().jump(join, &result.words().into_iter().map(Into::into).collect::<Vec<_>>());
            result
        });
        let mut merged = merged(&then, &otherwise);
        for word in merged.words_mut() {
            *word = self.b.append_block_param(join, self.b.func.dfg.value_type(*word));
        }
        self.b.switch_to_block(join);
        match merged {
            Operand::Boxed(boxed) if !boxed.is_owned => self.unbox(boxed.pointer, ty),
            Operand::Boxed(boxed) => self.unbox_result(boxed.pointer, ty),
            other => other,
        }
    }

    /// Gives a small constant its word form.
    fn spelled(&mut self, operand: &Operand) -> Operand {
        let is_short = |value: &Value| matches!(value, Value::List(_) | Value::Str(_)) && value.len() <= 128;
        match operand {
            Operand::Tuple(fields) => Operand::Tuple(fields.iter().map(|field| self.spelled(field)).collect()),
            Operand::Row(Row { kind, store: RowStore::Members(members) }) => {
                Operand::Row(Row::of_members(*kind, members.iter().map(|member| self.spelled(member)).collect()))
            }
            Operand::Known(_) if let Some(mask) = self.mask(operand) => Operand::Mask(mask),
            Operand::Known(value)
                if is_short(value)
                    && let Some(row) = self.row(operand) =>
            {
                match self.short_members(&row) {
                    Some(members) => self.spelled(&Operand::Row(Row::of_members(row.kind, members))),
                    None => Operand::Row(row),
                }
            }
            _ => operand.clone(),
        }
    }

    fn joint(&self, a: &Operand, b: &Operand) -> Joint {
        let each = |a: &[Operand], b: &[Operand]| a.iter().zip(b).map(|(a, b)| self.joint(a, b)).collect::<Vec<_>>();
        // A pointer inside a tuple or a list would have lost its type.
        let is_unboxed = |parts: &[Joint]| !parts.iter().any(|part| matches!(part, Joint::Boxed));
        match (a, b) {
            (Operand::Int(_), Operand::Int(_)) | (Operand::Bool(_), Operand::Bool(_)) => Joint::Scalar,
            (Operand::Tuple(a), Operand::Tuple(b))
                if let parts = each(a, b)
                    && is_unboxed(&parts) =>
            {
                Joint::Tuple(parts)
            }
            (Operand::Mask(a), Operand::Mask(b)) if let Some((domain, span)) = WordMask::common_domain(a, b) => {
                Joint::Mask(domain, span)
            }
            (Operand::Row(a), Operand::Row(b)) => match (&a.store, &b.store) {
                (RowStore::Members(a), RowStore::Members(b))
                    if a.len() == b.len()
                        && let parts = each(a, b)
                        && is_unboxed(&parts) =>
                {
                    Joint::Members(parts)
                }
                (RowStore::Lanes { item, .. }, RowStore::Lanes { item: same, .. }) if item == same => {
                    Joint::Lanes(a.len_bounds().hull(b.len_bounds()))
                }
                _ => {
                    // Room is asked for both copies at once, since the first uses some up.
                    let both = |item: &Item| Item::Tuple(vec![item.clone(); 2]);
                    let has_room =
                        |item: &Item| [a, b].iter().all(|row| self.has_room_for(row.len_bounds(), &both(item)));
                    Row::common_item([a, b]).filter(has_room).map_or(Joint::Boxed, Joint::Array)
                }
            },
            _ => Joint::Boxed,
        }
    }

    fn in_joint_form(&mut self, operand: &Operand, joint: &Joint) -> Operand {
        let mut each = |parts: &[Operand], joints: &[Joint]| {
            parts.iter().zip(joints).map(|(part, joint)| self.in_joint_form(part, joint)).collect()
        };
        match (operand, joint) {
            (Operand::Tuple(fields), Joint::Tuple(joints)) => Operand::Tuple(each(fields, joints)),
            (Operand::Row(Row { kind, store: RowStore::Members(members) }), Joint::Members(joints)) => {
                Operand::Row(Row::of_members(*kind, each(members, joints)))
            }
            (Operand::Row(Row { kind, store: RowStore::Lanes { word, item, len } }), Joint::Lanes(bounds)) => {
                let (word, mut len) = (self.resized(*word, RowStore::span(*bounds, item)), *len);
                len.bounds = *bounds;
                Operand::Row(Row { kind: *kind, store: RowStore::Lanes { word, item: item.clone(), len } })
            }
            (Operand::Row(row), Joint::Array(item)) => Operand::Row(self.as_array(row, item)),
            (Operand::Mask(mask), Joint::Mask(domain, span)) => Operand::Mask(self.in_domain(mask, domain, *span)),
            (_, Joint::Boxed) => {
                let is_owned = matches!(operand, Operand::Boxed(Boxed { is_owned: true, .. }) | Operand::Row(_));
                Operand::Boxed(Boxed { pointer: self.boxed(operand), ints: None, is_owned })
            }
            _ => operand.clone(),
        }
    }

    fn as_array(&mut self, row: &Row, item: &Item) -> Row {
        let (kind, len): (RowKind, _) = (row.kind, self.row_len(row));
        if let RowStore::Array { data, item: own, .. } = &row.store
            && own.is_writable()
        {
            return Row { kind, store: RowStore::Array { data: *data, item: item.clone(), len, known: None } };
        }
        self.gathered_as(kind, std::slice::from_ref(row), item.clone(), len).unwrap_or_else(|| {
            self.refusal = Some(CompileError::TooLarge);
            Row { kind, store: RowStore::Array { data: len.word, item: item.clone(), len, known: None } }
        })
    }
}

/// The first of two operands of one form, with bounds that hold for both.
fn merged(a: &Operand, b: &Operand) -> Operand {
    let mut both = a.clone();
    match (&mut both, b) {
        (Operand::Int(own), Operand::Int(other)) => own.bounds = own.bounds.hull(other.bounds),
        (Operand::Boxed(own), Operand::Boxed(other)) => own.is_owned &= other.is_owned,
        (
            Operand::Mask(WordMask { rectangle: Some(own), .. }),
            Operand::Mask(WordMask { rectangle: Some(other), .. }),
        ) => {
            own.iter_mut().zip(other).for_each(|(own, other)| own.bounds = own.bounds.hull(other.bounds));
        }
        (Operand::Tuple(own), Operand::Tuple(other))
        | (
            Operand::Row(Row { store: RowStore::Members(own), .. }),
            Operand::Row(Row { store: RowStore::Members(other), .. }),
        ) => {
            own.iter_mut().zip(other).for_each(|(own, other)| *own = merged(own, other));
        }
        (Operand::Row(Row { store: RowStore::Array { len, .. }, .. }), Operand::Row(other)) => {
            len.bounds = len.bounds.hull(other.len_bounds());
        }
        _ => {}
    }
    both
}
