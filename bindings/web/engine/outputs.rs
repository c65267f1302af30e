//! What the page shows of each output. It is kept small, and the whole is left to a download.

use gamelang::{Error, Format, Output, Report, TableExcerpt, Value};
use serde_json::json;

use crate::errors::Failure;

const MAX_ROWS: usize = 300;
const MAX_COLUMNS: usize = 60;
const MAX_PICTURED_MOVES: usize = 12;
const MAX_PICTURED_JSON_BYTES: usize = 20_000;
const MAX_TEXT_BYTES: usize = 40_000;

/// A page that held more than this would slow the tab down. A printed line counts as 1.
const ROOM: usize = 100_000;
const ROOM_FOR_A_CARD: usize = 200;
const BYTES_PER_UNIT: usize = 400;

#[derive(Default)]
pub struct Page {
    filled: usize,
}

impl Page {
    /// `number` counts the reports before this output.
    pub fn describe(&mut self, output: &Output, number: usize) -> Result<String, Failure> {
        if self.filled >= ROOM {
            return Err(Failure::page_is_full());
        }
        let json = describe(output, number)?.to_string();
        self.filled += match output {
            Output::Report(report) if report.command() == "print" => 1 + json.len() / BYTES_PER_UNIT,
            _ => ROOM_FOR_A_CARD + json.len() / BYTES_PER_UNIT,
        };
        Ok(json)
    }
}

fn describe(output: &Output, number: usize) -> Result<serde_json::Value, Error> {
    Ok(match output {
        Output::Report(report) => describe_report(report, number)?,
        Output::File(file) => json!({ "kind": "file", "path": file.path.to_string_lossy(), "contents": file.contents }),
        Output::Play(subject) => json!({ "kind": "play", "subject": playable(subject)? }),
        Output::Note(text) => json!({ "kind": "note", "text": text }),
        _ => json!({ "kind": "note", "text": "this page cannot show one of the results" }),
    })
}

fn describe_report(report: &Report, number: usize) -> Result<serde_json::Value, Error> {
    let formats = report.formats();
    let body = if formats.contains(&Format::Svg) {
        picture(report)?
    } else if let Some(table) = report.excerpt(MAX_ROWS, MAX_COLUMNS)? {
        let TableExcerpt { headings, rows, label_columns, are_numbers, caption, remarks, .. } = table;
        json!({
            "view": "table",
            "headings": headings,
            "rows": rows,
            "labelColumns": label_columns,
            "areNumbers": are_numbers,
            "caption": caption,
            "remarks": remarks,
        })
    } else {
        words(report)?
    };
    Ok(json!({
        "kind": "report",
        "number": number,
        "command": report.command(),
        "extensions": formats.into_iter().map(Format::extension).collect::<Vec<_>>(),
        "subject": report.subject().as_ref().map(playable).transpose()?,
        "body": body,
    }))
}

/// What is too large to draw may still be listed.
fn picture(report: &Report) -> Result<serde_json::Value, Error> {
    match report.render(Format::Svg) {
        Ok(svg) => Ok(json!({ "view": "picture", "svg": String::from_utf8_lossy(&svg) })),
        Err(_) => words(report),
    }
}

fn words(report: &Report) -> Result<serde_json::Value, Error> {
    let text = report.text()?;
    // The page joins printed lines, and cuts them itself.
    if report.command() == "print" {
        return Ok(json!({ "view": "printed", "text": text }));
    }
    let shown = &text[..text.floor_char_boundary(MAX_TEXT_BYTES)];
    let is_cut = shown.len() < text.len();
    let data = (!is_cut).then(|| report.json()).transpose()?;
    // A position that is slow or too large to draw is only named.
    let is_small = data.as_ref().is_some_and(|data| data.len() <= MAX_PICTURED_JSON_BYTES);
    let pictures = is_small.then(|| report.pictures(MAX_PICTURED_MOVES).ok()).flatten().unwrap_or_default();
    Ok(json!({ "view": "words", "text": shown, "isCut": is_cut, "json": data, "pictures": pictures }))
}

fn playable(subject: &Value) -> Result<serde_json::Value, Error> {
    let kind = if let Value::Lights(_) = subject { "lights" } else { "position" };
    Ok(json!({ "kind": kind, "text": subject.text()? }))
}
