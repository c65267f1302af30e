//! The README and the manual. `docs/architecture.md` says how their examples are marked.

mod examples;
mod links;

use std::fs::read_to_string;
use std::path::PathBuf;

use pulldown_cmark::{Event, Options, Parser, TextMergeStream};

use crate::{files_in, in_project};

struct Page {
    path: PathBuf,
    text: String,
}

impl Page {
    fn all() -> Vec<Self> {
        let paths = files_in("docs", "md").into_iter().chain([in_project("README.md")]);
        paths.map(|path| Self { text: read_to_string(&path).unwrap(), path }).collect()
    }

    fn events(&self) -> impl Iterator<Item = Event<'_>> {
        TextMergeStream::new(Parser::new_ext(&self.text, Options::ENABLE_TABLES))
    }
}

/// Fails with the faults of all pages, so that one run shows them all.
fn assert_no_page_has(faults_of: impl Fn(&Page) -> Vec<String>) {
    let named = |page: &Page| faults_of(page).iter().map(|fault| format!("{}: {fault}", page.path.display())).collect();
    let faults = Page::all().iter().map(named).collect::<Vec<Vec<String>>>().concat();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}
