//! Errors, which are thrown as JSON text.

use gamelang::{Diagnostic, Error, ErrorKind, Place};
use serde_json::{Value, json};
use wasm_bindgen::JsValue;

pub struct Failure(Value);

impl Failure {
    /// A mistake that has no place in the program.
    pub fn mistake(message: &str, help: &str) -> Self {
        Self::unplaced("invalid", message, help)
    }

    pub fn page_is_full() -> Self {
        Self::unplaced(
            "limit",
            "the page has no room for more results",
            "ask for fewer, or for one `table` of them all",
        )
    }

    fn unplaced(kind: &str, message: &str, help: &str) -> Self {
        let diagnostic = json!({ "message": message, "context": null, "help": help, "places": [] });
        Self(json!({ "kind": kind, "diagnostics": [diagnostic] }))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let kind = match error.kind() {
            ErrorKind::Refuted => "refuted",
            ErrorKind::Invalid => "invalid",
            _ => "limit",
        };
        let place = |Place { file, line, column, end_line, end_column, label, .. }: &Place| json!({ "file": file, "line": line, "column": column, "endLine": end_line, "endColumn": end_column, "label": label });
        let diagnostic = |Diagnostic { message, context, help, places, .. }: &Diagnostic| {
            let places: Value = places.iter().map(place).collect();
            json!({ "message": message, "context": context, "help": help.as_deref().map(for_the_page), "places": places })
        };
        Self(json!({ "kind": kind, "diagnostics": error.diagnostics().iter().map(diagnostic).collect::<Value>() }))
    }
}

/// The page has none of the options that the engine's advice may name.
fn for_the_page(help: &str) -> String {
    if help.contains("`--") { format!("{help} (an option of the installed command)") } else { help.to_owned() }
}

impl From<Failure> for JsValue {
    fn from(failure: Failure) -> Self {
        failure.0.to_string().into()
    }
}
