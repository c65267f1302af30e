//! Says which theorem gave a Drop-or-Hop value.

use std::io::{self, Write};

use itertools::Itertools;

use super::layout::write_columns;
use crate::base::counted;
use crate::math::pebbles::{PartReport, Theorem};

const MAX_PARTS: usize = 20;
const MAX_VERTICES: usize = 12;

pub(super) fn name(theorem: Theorem) -> &'static str {
    match theorem {
        Theorem::RootedBipartite => "rooted bipartite",
        Theorem::ThreeColours => "three colours",
        Theorem::Zigzag => "zigzag",
        Theorem::CheckedPartition => "checked partition",
    }
}

pub(super) fn write_parts(parts: &[PartReport], out: &mut dyn Write) -> io::Result<()> {
    match parts.len() {
        0 => writeln!(out, "  There is no hole, and so no move.")?,
        1 => {}
        count => writeln!(out, "  Its holes lie in {count} separate parts, whose values add by xor.")?,
    }
    parts.iter().take(MAX_PARTS).try_for_each(|part| write_part(part, out))?;
    if parts.len() > MAX_PARTS {
        writeln!(out, "  … and {} more", parts.len() - MAX_PARTS)?;
    }
    Ok(())
}

fn write_part(part: &PartReport, out: &mut dyn Write) -> io::Result<()> {
    let (size, value) = (counted(part.vertices, "vertex"), part.value);
    match part.theorem {
        Some(theorem) => {
            writeln!(out, "  On {size}, the {} theorem applies: only the holes in each class count.", name(theorem))?
        }
        None => writeln!(out, "  On {size}, no theorem applies, and search gives the value {value}.")?,
    }
    part.failures.iter().try_for_each(|(theorem, reason)| writeln!(out, "    not {}: {reason}", name(*theorem)))?;
    let Some(theorem) = part.theorem else { return Ok(()) };
    let row = |(index, (vertices, holes)): (usize, &(Vec<u32>, u64))| {
        let class = match theorem {
            Theorem::RootedBipartite => ["black", "white"][index].to_owned(),
            Theorem::ThreeColours => ["A", "B", "C"][index].to_owned(),
            _ => format!("class {}", index + 1),
        };
        let more =
            if vertices.len() > MAX_VERTICES { format!(", … ({} in all)", vertices.len()) } else { String::new() };
        vec![
            class,
            counted(holes, "hole"),
            format!("vertices {}{more}", vertices.iter().take(MAX_VERTICES).format(", ")),
        ]
    };
    write_columns(&part.classes.iter().enumerate().map(row).collect_vec(), "    ", out)?;
    let [a, b, c] = [0, 1, 2].map(|class| part.classes.get(class).map_or(0, |(_, holes)| *holes));
    match theorem {
        Theorem::RootedBipartite => writeln!(out, "    (black - white) % 3 = ({a} - {b}) % 3 = {value}"),
        Theorem::ThreeColours => {
            writeln!(out, "    [0, 1, 3, 2][(A - B + 2 * C) % 4] = [0, 1, 3, 2][({a} - {b} + 2 * {c}) % 4] = {value}")
        }
        _ => writeln!(out, "    The mex over the counts that drops and hops lead to is {value}."),
    }
}
