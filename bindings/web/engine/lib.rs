//! The engine of the playground. It takes and gives JSON, whose shapes `src/engine/protocol.ts` states.
//!
//! Positions and puzzles cross as the text that a program would write. So the page holds all state, and may end a
//! worker at any moment.

mod errors;
#[cfg(target_family = "wasm")]
mod fresh_stacks;
mod lights;
mod outputs;
mod play;

use std::time::Duration;

use gamelang::{Format, HelpEntry, Report, Session};
use serde_json::json;
use wasm_bindgen::prelude::*;

use errors::Failure;
use outputs::Page;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

#[wasm_bindgen(js_namespace = gamelangHost)]
extern "C" {
    fn output(json: &str);
    fn progress(json: &str);
    fn panicked(message: &str);
}

#[wasm_bindgen]
pub struct Engine {
    session: Session,
    /// The reports of the run, which can be asked for in other formats.
    reports: Vec<Report>,
}

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(constructor)]
    pub fn new(max_memory: f64) -> Self {
        std::panic::set_hook(Box::new(|panic| panicked(&panic.to_string())));
        let mut session = Session::new();
        session.set_max_memory(Some(max_memory as u64));
        session.monitor().every(PROGRESS_INTERVAL, |monitor| {
            let now = monitor.progress();
            progress(
                &json!({ "fraction": now.fraction, "positions": now.positions, "activity": now.activity }).to_string(),
            );
        });
        Self { session, reports: Vec::new() }
    }

    pub fn set_file(&mut self, path: &str, text: &str) {
        self.session.set_file(path, text);
    }

    /// Runs a program, and hands each output to the host until the page is full.
    pub fn run(&mut self, program: &str) -> Result<(), Failure> {
        let (monitor, mut page, mut failure) = (self.session.monitor(), Page::default(), None);
        let result = self.session.run_with(program, |produced| {
            if failure.is_none() {
                failure = page.describe(&produced, self.reports.len()).map(|shown| output(&shown)).err();
                self.reports.extend(produced.report().cloned());
            }
            failure.iter().for_each(|_| monitor.interrupt());
        });
        failure.map_or_else(|| Ok(result?), Err)
    }

    /// Runs a program only as far as one of its reports, for a download after its first worker has been ended.
    pub fn run_up_to(&mut self, program: &str, report: usize) {
        let monitor = self.session.monitor();
        // Whatever stops the run has been shown already.
        let _ = self.session.run_with(program, |produced| {
            self.reports.extend(produced.report().cloned());
            if self.reports.len() > report {
                monitor.interrupt();
            }
        });
    }

    /// Writes a report of the run, if it got that far.
    pub fn render(&self, report: usize, extension: &str) -> Result<Option<Vec<u8>>, Failure> {
        let chosen = self.reports.get(report).zip(Format::of_extension(extension));
        Ok(chosen.map(|(report, format)| report.render(format)).transpose()?)
    }

    pub fn check(&mut self, program: &str) -> Result<(), Failure> {
        Ok(self.session.check(program)?)
    }

    /// Defines a program's names, and runs none of its commands.
    pub fn load(&mut self, program: &str) -> Result<(), Failure> {
        Ok(self.session.load(program)?)
    }
}

#[wasm_bindgen]
pub fn help_entries() -> String {
    let entry = |HelpEntry { name, form, help, .. }| json!({ "name": name, "form": form, "help": help });
    gamelang::help_entries().map(entry).collect::<serde_json::Value>().to_string()
}
