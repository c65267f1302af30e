//! Packs in JSON: arrays of boards, objects that have a board and a title, and gamelang's own JSON Lines.

use std::fmt;

use itertools::Itertools;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::super::symbols::is_one_cell;
use super::super::{ReadOptions, Size};
use super::Entry;
use crate::base::Problem;

const TITLE_FIELDS: [&str; 4] = ["title", "name", "level", "id"];
const BOARD_FIELDS: [&str; 7] = ["board", "grid", "lights", "cells", "values", "puzzle", "start"];
const PACK_FIELDS: [&str; 4] = ["levels", "boards", "puzzles", "pack"];
/// The rules that a level may state, each with the values that only say what is usual.
const RULE_FIELDS: [(&str, &[&str]); 5] =
    [("states", &["2"]), ("wrap", &["false"]), ("shape", &["\"plus\""]), ("goal", &["0"]), ("locked", &["[]"])];
const MAX_DEPTH: usize = 8;

/// Gives `None` unless the text is one array, or objects.
pub(super) fn entries<'a>(text: &'a str, size: Option<Size>, reading: ReadOptions) -> Option<Vec<Entry<'a>>> {
    let values: Vec<&RawValue> = serde_json::Deserializer::from_str(text).into_iter().try_collect().ok()?;
    let is_one_array = matches!(values[..], [only] if only.get().starts_with('['));
    if !is_one_array && !values.iter().all(|value| value.get().starts_with('{')) {
        return None;
    }
    let mut walk = JsonWalk { text, reading, entries: Vec::new() };
    let known = Inherited { size, is_member: values.len() > 1, ..Inherited::default() };
    values.into_iter().for_each(|value| walk.visit(value, known.clone()));
    Some(walk.entries).filter(|entries| !entries.is_empty())
}

fn parsed<'a, T: Deserialize<'a>>(value: &'a RawValue) -> Option<T> {
    serde_json::from_str(value.get()).ok()
}

/// The fields of an object, in their order. A map would keep only one of two that have the same name.
struct Fields<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Visitor<'a> for Fields<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).try_collect().map(Fields)
    }
}

impl<'a> Deserialize<'a> for Fields<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Fields(Vec::new()))
    }
}

impl<'a> Fields<'a> {
    fn get(&self, name: &str) -> Option<&'a RawValue> {
        self.0.iter().find(|(own, _)| own == name).map(|&(_, field)| field)
    }

    fn size(&self) -> Option<Size> {
        let number = |name: &str| parsed::<usize>(self.get(name)?);
        let names = [("rows", "cols"), ("height", "width"), ("size", "size")];
        names.into_iter().find_map(|(rows, cols)| number(rows).zip(number(cols)))
    }
}

/// What the objects round a value have said about it.
#[derive(Clone, Default)]
struct Inherited {
    title: Option<String>,
    size: Option<Size>,
    rules: Vec<&'static str>,
    /// Whether the value is one of a list, and so must be one level.
    is_member: bool,
    depth: usize,
}

struct JsonWalk<'a, 'b> {
    text: &'a str,
    reading: ReadOptions<'b>,
    entries: Vec<Entry<'a>>,
}

impl<'a> JsonWalk<'a, '_> {
    /// Whether a value is more than one row of a board.
    fn holds_rows(&self, value: &RawValue, size: Option<Size>) -> bool {
        let is_row = |item: &&RawValue| match parsed::<String>(item) {
            Some(text) => !is_one_cell(&text, self.reading),
            None => item.get().starts_with(['[', '{']),
        };
        let is_whole = |length: usize| size.is_some_and(|(rows, cols)| rows > 1 && length == rows.saturating_mul(cols));
        match (parsed::<Vec<&RawValue>>(value), parsed::<String>(value)) {
            (Some(items), _) => items.iter().any(is_row) || is_whole(items.len()),
            (_, Some(text)) => text.contains(['/', '\n', ':']) || is_whole(text.chars().count()),
            _ => value.get().starts_with('{'),
        }
    }

    fn visit(&mut self, value: &'a RawValue, mut known: Inherited) {
        known.depth += 1;
        if known.depth < MAX_DEPTH {
            if let Some(fields) = parsed(value) {
                return self.visit_object(value, &fields, known);
            }
            let items = parsed::<Vec<&RawValue>>(value).unwrap_or_default();
            if items.iter().any(|item| self.holds_rows(item, known.size)) {
                let known = Inherited { title: None, is_member: true, ..known };
                return items.into_iter().for_each(|item| self.visit(item, known.clone()));
            }
        }
        let entry = self.add(value, known);
        if let Some(drawing) = parsed::<String>(value) {
            // The string stands on one line of the file, so its rows must not count as lines.
            entry.text = drawing.trim().replace('\n', "/").into();
        }
    }

    fn add(&mut self, value: &'a RawValue, known: Inherited) -> &mut Entry<'a> {
        let entry = Entry::of(value.get(), self.text, known.title, known.size);
        self.entries.push_mut(Entry { stated_rules: known.rules, ..entry })
    }

    fn visit_object(&mut self, object: &'a RawValue, fields: &Fields<'a>, mut known: Inherited) {
        // gamelang ends its own JSON with such a line, when it has drawn the pack.
        if fields.get("written").is_some() {
            return;
        }
        let as_title = |field: &RawValue| parsed(field).or_else(|| Some(parsed::<i64>(field)?.to_string()));
        let title = TITLE_FIELDS.iter().filter_map(|name| fields.get(name)).find_map(as_title);
        let is_one_level = known.is_member || title.is_some();
        (known.title, known.size) = (title.or(known.title), fields.size().or(known.size));
        let is_stated =
            |name: &str, usual: &[&str]| fields.get(name).is_some_and(|field| !usual.contains(&field.get()));
        known
            .rules
            .extend(RULE_FIELDS.into_iter().filter(|(name, usual)| is_stated(name, usual)).map(|(name, _)| name));
        let named = |names: &[&str], starts: &[char]| {
            names.iter().filter_map(|name| fields.get(name)).find(|field| field.get().starts_with(starts))
        };
        if let Some(field) = named(&PACK_FIELDS, &['[', '{']).or_else(|| named(&BOARD_FIELDS, &['[', '{', '"'])) {
            return match with_gaps(field, fields, known.size) {
                Some(cells) => self.add(field, known).text = cells.into(),
                None => self.visit(field, Inherited { is_member: false, ..known }),
            };
        }
        let boards = fields.0.iter().filter(|(_, field)| self.holds_rows(field, known.size)).collect_vec();
        match boards[..] {
            [(_, only)] if is_one_level => self.visit(only, Inherited { is_member: false, ..known }),
            // The names of the fields are then the titles.
            [_, ..] if !is_one_level => {
                for (name, field) in boards {
                    self.visit(field, Inherited { title: Some(name.clone()), ..known.clone() });
                }
            }
            _ => {
                let fault = if boards.is_empty() { "has no board" } else { "has several fields that may be its board" };
                let help = "put the rows in a field that is called `board` or `grid`";
                self.add(object, known).refusal = Some(Problem::mistake(format!("this level {fault}")).help(help));
            }
        }
    }
}

/// Puts the `gaps` of gamelang's own JSON back among its `values`.
fn with_gaps(values: &RawValue, fields: &Fields, size: Option<Size>) -> Option<String> {
    let gaps: hashbrown::HashSet<Size> = parsed::<Vec<Size>>(fields.get("gaps")?)?.into_iter().collect();
    let (values, (rows, cols)) = (parsed::<Vec<u32>>(values)?, size?);
    if gaps.is_empty() || rows.checked_mul(cols)? != values.len() + gaps.len() {
        return None;
    }
    let mut values = values.into_iter();
    let symbol =
        |cell: Size| if gaps.contains(&cell) { Some("_".to_owned()) } else { Some(values.next()?.to_string()) };
    Some((0..rows).cartesian_product(0..cols).map_while(symbol).join(" "))
}
