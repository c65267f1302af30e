//! What goes wrong, as data: its cause, its places, and how to mend it.

use std::fmt::Display;

/// The result of anything that can fail with a message for the user.
pub type Fallible<T> = Result<T, Problem>;

/// A stretch of bytes in one of the loaded sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub source: SourceId,
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SourceId(pub u32);

impl Span {
    pub fn new(source: SourceId, start: usize, end: usize) -> Self {
        Self { source, start: start as u32, end: end as u32 }
    }

    pub fn contains(self, inner: Span) -> bool {
        self.source == inner.source && self.start <= inner.start && inner.end <= self.end
    }

    /// Gives the span from the start of this one to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// An `assert` or a `prove` met a counter-example.
    Refuted,
    /// A mistake in the call, the program or its input.
    Mistake,
    /// Memory, time or depth ran out, or a proof was not decided.
    Limit,
    Interrupted,
    /// The reader of the output has gone.
    OutputClosed,
}

/// Marks the few problems that a caller treats in a way of its own, so that none has to read a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// An int does not fit in 64 bits.
    Overflow,
    /// Play goes round in a cycle. The message names the positions, so no move or case is added to it.
    Cycle,
    /// The prover cannot turn an expression into a formula.
    Unreadable,
    /// The prover has used up its budget, and may try another order of digits.
    AutomatonTooLarge,
    /// Work on misère sums has used up the steps that it was given, and may be taken up again.
    OverBudget,
    /// A string of several lines has no end, so the REPL waits for more.
    UnclosedString,
}

impl Cause {
    pub fn exit_status(self) -> u8 {
        match self {
            Cause::OutputClosed => 0,
            Cause::Refuted => 1,
            Cause::Mistake => 2,
            Cause::Limit => 3,
            Cause::Interrupted => 130,
        }
    }
}

/// The details are boxed, so that a `Fallible` stays small on the paths where nothing fails.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Details {
    pub cause: Cause,
    pub fault: Option<Fault>,
    pub message: String,
    /// The first label is the main place.
    pub labels: Vec<(Span, String)>,
    /// The move or the case during which it happened.
    pub context: Option<String>,
    pub help: Option<String>,
    /// Where the mistake is in a text that the program read.
    pub excerpt: Option<Excerpt>,
    /// The `reduce` rules that a refutation rests on.
    pub assumes: Vec<Place>,
}

/// The start of a span, as people name it. Lines and columns count from 1, in characters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub file: String,
    pub line: usize,
    pub column: usize,
}

impl Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A place in data, such as a pasted board, that is not program source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub line_number: usize,
    pub line: String,
}

impl std::ops::Deref for Problem {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl Problem {
    #[cold]
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        let (message, labels, assumes) = (message.into(), Vec::new(), Vec::new());
        let (fault, context, help, excerpt) = Default::default();
        Self(Box::new(Details { cause, fault, message, labels, context, help, excerpt, assumes }))
    }

    pub fn mistake(message: impl Into<String>) -> Self {
        Self::new(Cause::Mistake, message)
    }

    pub fn limit(message: impl Into<String>) -> Self {
        Self::new(Cause::Limit, message)
    }

    pub fn marked(mut self, fault: Fault) -> Self {
        self.0.fault = Some(fault);
        self
    }

    /// Whether this is a mistake that does not yet say in which move or case it happened.
    pub fn lacks_context(&self) -> bool {
        self.cause == Cause::Mistake && self.context.is_none() && self.fault != Some(Fault::Cycle)
    }

    /// Takes over the places of the problem that has led to this one.
    pub fn with_labels_of(mut self, reason: &Problem) -> Self {
        self.0.labels.extend_from_slice(&reason.labels);
        self
    }

    /// Gives the problem a place, unless an inner expression already has.
    #[cold]
    pub fn at(self, span: Span) -> Self {
        if self.labels.is_empty() { self.label(span, "") } else { self }
    }

    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.0.labels.push((span, text.into()));
        self
    }

    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.0.help = Some(text.into());
        self
    }

    /// Says what was being done, unless something nearer to the fault already has.
    pub fn during(mut self, context: impl FnOnce() -> String) -> Self {
        if self.context.is_none() && self.fault != Some(Fault::Cycle) {
            self.0.context = Some(context());
        }
        self
    }

    pub fn with_context(mut self, context: String) -> Self {
        self.0.context = Some(context);
        self
    }

    /// Adds a line to the context.
    pub fn with_remark(mut self, remark: String) -> Self {
        let earlier = self.0.context.take();
        self.with_context(earlier.map_or_else(|| remark.clone(), |earlier| format!("{earlier}\n{remark}")))
    }

    /// Names the `reduce` rules that a refutation rests on.
    pub fn assuming(mut self, reduces: Vec<Place>) -> Self {
        self.0.assumes = reduces;
        self
    }

    pub fn on_line(mut self, line_number: usize, line: &str) -> Self {
        self.0.excerpt = Some(Excerpt { line_number, line: clip(line, 100) });
        self
    }

    pub fn without_excerpt(mut self) -> Self {
        self.0.excerpt = None;
        self
    }

    /// Forgets the places in `source`, so that the caller's place is shown instead.
    pub fn outside(mut self, source: SourceId) -> Self {
        self.0.labels.retain(|(span, _)| span.source != source);
        self
    }
}

impl Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}

/// A limit can stop the writing of a result, and `io::Error::downcast` gives the problem back.
impl From<Problem> for std::io::Error {
    fn from(problem: Problem) -> Self {
        std::io::Error::other(problem)
    }
}

impl From<Problem> for Vec<Problem> {
    fn from(problem: Problem) -> Self {
        vec![problem]
    }
}

/// Puts a count before its noun, as in "1 move" and "2 moves".
pub fn counted(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    let plural = match noun {
        _ if count == "1" => noun.to_owned(),
        "vertex" => "vertices".to_owned(),
        _ if noun.ends_with('s') => format!("{noun}es"),
        _ => format!("{noun}s"),
    };
    format!("{count} {plural}")
}

/// Cuts `text` to at most `width` characters, with an ellipsis where it was cut.
pub fn clip(text: &str, width: usize) -> String {
    match text.char_indices().nth(width) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Finds the candidate that `name` is most likely a typing mistake for, if any is close.
pub fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let length = name.chars().count();
    let allowed = if length < 3 { 0 } else { length.div_ceil(4) };
    let lower = name.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| candidate.chars().count().abs_diff(length) <= allowed && length <= 100)
        .map(|candidate| (strsim::damerau_levenshtein(&lower, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}
