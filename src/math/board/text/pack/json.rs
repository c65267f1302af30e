//! Packs in JSON: arrays of boards, objects that have a board and a title, and gamelang's own JSON Lines.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::value::RawValue;

use super::super::{Size, is_word};
use super::Entry;

const TITLE_FIELDS: [&str; 4] = ["title", "name", "level", "id"];
const BOARD_FIELDS: [&str; 7] = ["board", "grid", "lights", "cells", "values", "puzzle", "start"];
const PACK_FIELDS: [&str; 4] = ["levels", "boards", "puzzles", "pack"];
const MAX_DEPTH: usize = 8;

/// Gives `None` unless the text is one array, or objects, with some board in it.
pub(super) fn entries(text: &str, size: Option<Size>) -> Option<Vec<Entry<'_>>> {
    let values: Vec<&RawValue> = serde_json::Deserializer::from_str(text).into_iter().try_collect().ok()?;
    let is_one_array = matches!(values[..], [only] if only.get().starts_with('['));
    if !is_one_array && !values.iter().all(|value| value.get().starts_with('{')) {
        return None;
    }
    let mut walk = JsonWalk { text, entries: Vec::new() };
    values.into_iter().for_each(|value| walk.visit(value, None, size, 0));
    Some(walk.entries).filter(|entries| !entries.is_empty())
}

fn parsed<'a, T: serde::Deserialize<'a>>(value: &'a RawValue) -> Option<T> {
    serde_json::from_str(value.get()).ok()
}

/// Whether a member of an array is more than one row of a board.
fn holds_rows(item: &RawValue, size: Option<Size>) -> bool {
    let is_row = |item: &&RawValue| match parsed::<String>(item) {
        Some(text) => text.chars().count() > 1 && !is_word(&text),
        None => item.get().starts_with(['[', '{']),
    };
    let is_whole = |length: usize| size.is_some_and(|(rows, cols)| rows > 1 && length == rows * cols);
    match (parsed::<Vec<&RawValue>>(item), parsed::<String>(item)) {
        (Some(items), _) => items.iter().any(is_row) || is_whole(items.len()),
        (_, Some(text)) => text.contains(['/', '\n', ':']) || is_whole(text.chars().count()),
        _ => item.get().starts_with('{'),
    }
}

struct JsonWalk<'a> {
    text: &'a str,
    entries: Vec<Entry<'a>>,
}

impl<'a> JsonWalk<'a> {
    fn visit(&mut self, value: &'a RawValue, title: Option<String>, size: Option<Size>, depth: usize) {
        if depth < MAX_DEPTH {
            if let Some(fields) = parsed(value) {
                return self.visit_object(&fields, title, size, depth + 1);
            }
            let items = parsed::<Vec<&RawValue>>(value).unwrap_or_default();
            if items.iter().any(|item| holds_rows(item, size)) {
                return items.into_iter().for_each(|item| self.visit(item, None, size, depth + 1));
            }
        }
        let mut entry = Entry::of(value.get(), self.text, title, size);
        if let Some(drawing) = parsed::<String>(value) {
            // The string stands on one line of the file, so its rows must not count as lines.
            entry.text = drawing.trim().replace('\n', "/").into();
        }
        self.entries.push(entry);
    }

    fn visit_object(
        &mut self,
        fields: &BTreeMap<String, &'a RawValue>,
        title: Option<String>,
        size: Option<Size>,
        depth: usize,
    ) {
        let named = |names: &'static [&str]| names.iter().filter_map(|&name| fields.get(name).copied());
        let as_title = |field: &RawValue| parsed(field).or_else(|| Some(parsed::<i64>(field)?.to_string()));
        let title = named(&TITLE_FIELDS).find_map(as_title).or(title);
        let size = named(&["rows", "cols"]).filter_map(parsed::<usize>).collect_tuple().or(size);
        let may_hold_board = |field: &&RawValue| field.get().starts_with(['[', '{', '"']);
        if let Some(field) = named(&PACK_FIELDS).chain(named(&BOARD_FIELDS)).find(may_hold_board) {
            return self.visit(field, title, size, depth);
        }
        // Otherwise the names of the fields are the titles.
        let boards = fields.iter().filter(|(_, field)| holds_rows(field, size));
        for (name, field) in boards.sorted_by_key(|(_, field)| field.get().as_ptr()) {
            self.visit(field, title.clone().or_else(|| Some(name.clone())), size, depth);
        }
    }
}
