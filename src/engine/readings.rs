//! The files that a program has read. Each is read once, so that evaluation has no effects and all values rest on one text.

use std::path::{Path, PathBuf};

use hashbrown::HashMap;

use super::Files;
use crate::base::{Fallible, Problem, Sources, Span};
use crate::language::value::Value;

/// A call of `read`: where it stands, and the name that it was given.
type Request = (Span, Value);

struct Reading {
    text: Value,
    /// The calls that have got this text, each with the path that led to it.
    requests: Vec<(Request, PathBuf)>,
}

/// What a helper thread knows of files: the answers that its leader has had.
#[derive(Clone, Default)]
pub(super) struct Answers(HashMap<Request, Value>);

pub(super) struct Readings {
    /// A helper thread has none.
    files: Option<Box<dyn Files>>,
    by_file: HashMap<PathBuf, Reading>,
    answers: Answers,
}

/// A file that is no longer what it was when it was read.
pub(super) struct Change {
    pub path: PathBuf,
    pub read_at: Vec<Span>,
}

impl From<Answers> for Readings {
    fn from(answers: Answers) -> Self {
        Self { files: None, by_file: HashMap::new(), answers }
    }
}

impl Readings {
    pub fn new(files: Box<dyn Files>) -> Self {
        Self { files: Some(files), ..Answers::default().into() }
    }

    pub fn answers(&self) -> Answers {
        self.answers.clone()
    }

    fn files(&mut self) -> Fallible<&mut dyn Files> {
        Ok(&mut **self.files.as_mut().ok_or_else(|| Problem::limit("a helper reads no files"))?)
    }

    /// One name for all the paths that lead to a file.
    pub fn identify(&self, path: &Path) -> PathBuf {
        self.files.as_ref().map_or_else(|| path.to_owned(), |files| files.identify(path))
    }

    pub fn is_stream(&self, path: &Path) -> bool {
        self.files.as_ref().is_some_and(|files| files.is_stream(path))
    }

    /// The text of a program to import, which is not kept.
    pub fn read_source(&mut self, path: &Path) -> Fallible<String> {
        self.files()?.read(path)
    }

    /// What `read(name)` gives at this place.
    pub fn read(&mut self, name: &Value, place: Span, sources: &Sources) -> Fallible<Value> {
        let request = (place, name.clone());
        if let Some(text) = self.answers.0.get(&request) {
            return Ok(text.clone());
        }
        let path = match name.text().as_str() {
            "-" => PathBuf::from("-"),
            name => sources.get(place.source).folder.join(name),
        };
        let file = self.identify(&path);
        let text = match self.by_file.get(&file) {
            Some(reading) => reading.text.clone(),
            None => self.files()?.read(&path)?.as_str().into(),
        };
        let reading = self.by_file.entry(file).or_insert_with(|| Reading { text: text.clone(), requests: Vec::new() });
        reading.requests.push((request.clone(), path));
        self.answers.0.insert(request, text.clone());
        Ok(text)
    }

    /// Between two entries of the REPL: drops each reading that is out of date, and gives those that a declaration has used.
    /// A reading that only commands have used is just dropped. A stream that a declaration has read cannot be read
    /// again, and so is kept.
    pub fn drop_outdated(&mut self, is_in_declaration: impl Fn(Span) -> bool) -> Vec<Change> {
        let (Some(files), mut changes) = (&mut self.files, Vec::new()) else { return Vec::new() };
        self.by_file.retain(|file, Reading { text, requests }| {
            let read_at: Vec<Span> =
                requests.iter().map(|((place, _), _)| *place).filter(|&place| is_in_declaration(place)).collect();
            let path = &requests[0].1;
            let is_kept = !read_at.is_empty()
                && (files.is_stream(path)
                    || (requests.iter().all(|(_, path)| files.identify(path) == *file)
                        && files.read(path).is_ok_and(|now| now == text.text().as_str())));
            if !is_kept {
                requests.iter().for_each(|(request, _)| _ = self.answers.0.remove(request));
                changes.extend((!read_at.is_empty()).then(|| Change { path: path.clone(), read_at }));
            }
            is_kept
        });
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        changes
    }
}
