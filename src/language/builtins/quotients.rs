//! Built-ins on misère quotients.

use std::sync::Arc;

use super::{Builtin, builtin, question};
use crate::language::value::Value;

pub const BUILTINS: &[Builtin] = &[
    question(
        "misere_quotient(ps: [position]) -> quotient",
        "the misère quotient of all sums of these positions and their followers",
        |c| {
            let positions = c.limits().collect(c.value(0).items().map(|member| member.position().clone()))?;
            Ok(Arc::new(c.context.misere_quotient(&positions)?).into())
        },
    ),
    builtin("len(q: quotient) -> int", "the order, which is the number of elements", |c| {
        Ok(c.value(0).quotient().monoid.order().into())
    }),
    builtin("lost_elements(q: quotient) -> [str]", "the elements of the sums that the player to move loses", |c| {
        c.collect(c.value(0).quotient().lost_words().iter().map(|word| Value::from(word.as_str())))
    }),
    question(
        "element(q: quotient, p: position) -> str",
        "the element of a sum, as a word such as `a2b`, or `1`",
        |c| {
            let (quotient, position) = (c.value(0).quotient(), c.position(1));
            Ok(quotient.monoid.word(c.context.element(quotient, position)?).as_str().into())
        },
    ),
];
