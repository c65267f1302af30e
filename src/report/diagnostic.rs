//! Shows a problem with its source, through miette.

use std::fmt;

use itertools::Itertools;
use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, SourceCode,
    SourceSpan, SpanContents, ThemeCharacters, ThemeStyles,
};

use super::Style;
use super::laws::holds_if;
use crate::base::{Problem, Sources, Span};

/// Of a long line, this many characters are shown on each side of a label.
const MARGIN: usize = 60;
const MAX_LABEL_LINES: usize = 6;

/// What was going on, and the `reduce` rules that the problem rests on.
pub fn context(problem: &Problem) -> Option<String> {
    let assumption = (!problem.assumes.is_empty()).then(|| format!("this {}", holds_if(&problem.assumes)));
    problem.context.iter().cloned().chain(assumption).reduce(|context, assumption| format!("{context}\n{assumption}"))
}

pub fn render(problem: &Problem, sources: &Sources, style: Style) -> String {
    let mut message = problem.message.clone();
    if let Some(context) = context(problem) {
        message = format!("{message}\n{context}");
    }
    if let Some(excerpt) = &problem.excerpt {
        message = format!("{message}\nline {}: {}", excerpt.line_number, excerpt.line);
    }
    // Labels that are far apart, or in other files, are each shown in an excerpt of their own.
    let mut excerpts: Vec<Vec<&(Span, String)>> = Vec::new();
    for label in &problem.labels {
        let is_near = |other: &Span| other.source == label.0.source && other.start.abs_diff(label.0.start) < 400;
        match excerpts.iter_mut().find(|excerpt| is_near(&excerpt[0].0)) {
            Some(excerpt) => excerpt.push(label),
            None => excerpts.push(vec![label]),
        }
    }
    let theme = GraphicalTheme {
        characters: if style.terminal {
            ThemeCharacters::unicode()
        } else {
            ThemeCharacters { error: "error:".into(), ..ThemeCharacters::ascii() }
        },
        styles: if style.colour { ThemeStyles::ansi() } else { ThemeStyles::none() },
    };
    let handler = GraphicalReportHandler::new_themed(theme).with_wrap_lines(false).with_context_lines(0);
    let mut text = String::new();
    for index in 0..excerpts.len().max(1) {
        let shown = ShownProblem {
            message: if index == 0 { message.clone() } else { "see also".to_owned() },
            help: problem.help.clone().filter(|help| index == 0 && !help.is_empty()),
            window: excerpts.get(index).map(|labels| Window::around(labels, sources)),
            is_main: index == 0,
        };
        // Writing to a string cannot fail.
        let _ = handler.render_report(&mut text, &shown);
    }
    text.lines().map(str::trim_end).join("\n") + "\n"
}

#[derive(Debug)]
struct ShownProblem {
    message: String,
    help: Option<String>,
    window: Option<Window>,
    is_main: bool,
}

/// The part of a source around some labels. miette cannot show a label far into a line, and counts columns in bytes.
#[derive(Debug)]
struct Window {
    name: String,
    text: String,
    labels: Vec<LabeledSpan>,
    /// The lines before the window.
    skipped_lines: usize,
    main_column: usize,
}

impl Window {
    fn around(labels: &[&(Span, String)], sources: &Sources) -> Window {
        let source = sources.get(labels[0].0.source);
        let text = &*source.text;
        let shortened = |span: Span| {
            let (start, whole) = (
                span.start as usize,
                &text[text.floor_char_boundary(span.start as usize)..text.ceil_char_boundary(span.end as usize)],
            );
            let too_long = whole.len() > 8 * MARGIN || whole.lines().count() > MAX_LABEL_LINES;
            let line = whole.lines().next().unwrap_or("");
            let start = text.floor_char_boundary(start);
            start..start + if too_long { line.floor_char_boundary(MARGIN) } else { whole.len() }
        };
        let ranges: Vec<_> = labels.iter().map(|(span, _)| shortened(*span)).collect();
        let (first, last) =
            ranges.iter().fold((usize::MAX, 0), |(first, last), range| (first.min(range.start), last.max(range.end)));
        let line_start = text[..first].rfind('\n').map_or(0, |at| at + 1);
        let line_end = text[last..].find('\n').map_or(text.len(), |at| last + at);
        let start = if first - line_start > 3 * MARGIN { text.floor_char_boundary(first - MARGIN) } else { line_start };
        let end = if line_end - last > 3 * MARGIN { text.floor_char_boundary(last + MARGIN) } else { line_end };
        let (lead, trail) = (if start > line_start { "…" } else { "" }, if end < line_end { "…" } else { "" });
        let label = |(index, range): (usize, &std::ops::Range<usize>)| {
            let words = Some(labels[index].1.clone()).filter(|words| !words.is_empty());
            let span = (lead.len() + range.start - start, range.len());
            if index == 0 {
                LabeledSpan::new_primary_with_span(words, span)
            } else {
                LabeledSpan::new_with_span(words, span)
            }
        };
        // A control character would reach the terminal as a command.
        let visible = text[start..end].replace(|c: char| c.is_ascii_control() && c != '\n' && c != '\t', "?");
        Window {
            name: source.name.clone(),
            text: format!("{lead}{visible}{trail}\n"),
            labels: ranges.iter().enumerate().map(label).collect(),
            skipped_lines: text[..start].matches('\n').count(),
            main_column: text[..ranges[0].start].rsplit('\n').next().unwrap_or("").chars().count(),
        }
    }
}

impl SourceCode for Window {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        // Whole lines, since miette would show only the labelled bytes.
        let start = self.text[..span.offset()].rfind('\n').map_or(0, |at| at + 1);
        let last =
            self.text.floor_char_boundary((span.offset() + span.len().saturating_sub(1)).min(self.text.len() - 1));
        let end = self.text[last..].find('\n').map_or(self.text.len(), |at| last + at + 1);
        let (lines, line) = (&self.text[start..end], self.skipped_lines + self.text[..start].matches('\n').count());
        let (name, count) = (self.name.clone(), lines.lines().count());
        Ok(Box::new(MietteSpanContents::new_named(
            name,
            lines.as_bytes(),
            (start..end).into(),
            line,
            self.main_column,
            count,
        )))
    }
}

impl fmt::Display for ShownProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for ShownProblem {}

impl Diagnostic for ShownProblem {
    fn severity(&self) -> Option<miette::Severity> {
        (!self.is_main).then_some(miette::Severity::Advice)
    }

    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        self.help.as_ref().map(|help| Box::new(help) as _)
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.window.as_ref().map(|window| window as _)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        self.window.as_ref().map(|window| Box::new(window.labels.iter().cloned()) as _)
    }
}
