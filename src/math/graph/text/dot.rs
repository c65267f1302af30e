//! Reads the vertices and edges of Graphviz's DOT language, by the grammar at graphviz.org/doc/info/lang.html.
//! Attributes and ports are skipped.

use std::iter::Peekable;

use hashbrown::HashMap;
use itertools::Itertools;

use super::{ParsedGraph, refuse};
use crate::base::{Fallible, Limits, Problem, clip};

const MAX_NESTING: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
enum DotToken<'a> {
    /// A bare word or a number. It may be a keyword.
    Word(&'a str),
    /// The text between the quotes, with its escapes still in it.
    Quoted(&'a str),
    Html(&'a str),
    Mark(&'a str),
    /// A string or a comment that does not end.
    Unclosed,
    End,
}

/// Graphviz takes any non-ASCII character for a letter. Here a non-ASCII space is a blank, as in all other input.
fn is_letter(c: char) -> bool {
    c.is_ascii_alphabetic() || c == '_' || !(c.is_ascii() || c.is_whitespace())
}

fn is_in_word(c: char) -> bool {
    is_letter(c) || c.is_ascii_digit() || c == '.'
}

/// Whether Graphviz would also read `word` as one name. It splits `1a` and `a.5` in two, which no author intends.
fn is_one_name(word: &str) -> bool {
    let digits = word.strip_prefix('-').unwrap_or(word).replacen('.', "", 1);
    (word.starts_with(is_letter) && !word.contains('.'))
        || (!digits.is_empty() && digits.bytes().all(|b| b.is_ascii_digit()))
}

fn tokens(text: &str) -> impl Iterator<Item = (DotToken<'_>, usize)> {
    let (mut rest, mut line) = (text, 1);
    std::iter::from_fn(move || {
        loop {
            let first = rest.chars().next()?;
            let closed = |length: Option<usize>, token| {
                length.map_or((rest.len(), Some(DotToken::Unclosed)), |length| (length, token))
            };
            let is_negative = first == '-' && rest[1..].starts_with(|c: char| c.is_ascii_digit() || c == '.');
            let (length, token) = match first {
                _ if first.is_whitespace() => (first.len_utf8(), None),
                _ if first == '#' || rest.starts_with("//") => (rest.find('\n').unwrap_or(rest.len()), None),
                _ if rest.starts_with("/*") => closed(rest[2..].find("*/").map(|at| at + 4), None),
                _ if rest.starts_with("--") || rest.starts_with("->") => (2, Some(DotToken::Mark(&rest[..2]))),
                '"' => {
                    let mut escaped = false;
                    let end = rest[1..].find(|c: char| {
                        let is_end = c == '"' && !escaped;
                        escaped = c == '\\' && !escaped;
                        is_end
                    });
                    closed(end.map(|end| end + 2), end.map(|end| DotToken::Quoted(&rest[1..=end])))
                }
                '<' => {
                    let mut depth = 1;
                    let end = rest[1..].find(|c: char| {
                        depth += i32::from(c == '<') - i32::from(c == '>');
                        depth == 0
                    });
                    closed(end.map(|end| end + 2), end.map(|end| DotToken::Html(&rest[1..=end])))
                }
                _ if is_in_word(first) || is_negative => {
                    let length =
                        rest.char_indices().skip(1).find(|&(_, c)| !is_in_word(c)).map_or(rest.len(), |(at, _)| at);
                    (length, Some(DotToken::Word(&rest[..length])))
                }
                _ => (first.len_utf8(), Some(DotToken::Mark(&rest[..first.len_utf8()]))),
            };
            let start = line;
            line += rest[..length].matches('\n').count();
            rest = &rest[length..];
            if let Some(token) = token {
                return Some((token, start));
            }
        }
    })
}

/// A backslash escapes a quote or joins two lines. Any other backslash is kept, and so is a doubled one.
fn unescaped(quoted: &str) -> String {
    quoted.split("\\\\").map(|piece| piece.replace("\\\"", "\"").replace("\\\n", "")).join("\\\\")
}

fn is_keyword(token: DotToken, keywords: &[&str]) -> bool {
    matches!(token, DotToken::Word(word) if keywords.iter().any(|keyword| keyword.eq_ignore_ascii_case(word)))
}

/// Whether the text starts with `graph` or `digraph`, and reaches a `{` after at most a name.
pub(super) fn is_dot(text: &str) -> bool {
    let mut start = tokens(text).map(|(token, _)| token).skip_while(|&token| is_keyword(token, &["strict"]));
    let is_in_string =
        |token: &DotToken| matches!(token, DotToken::Quoted(_) | DotToken::Html(_) | DotToken::Mark("+"));
    start.next().is_some_and(|first| is_keyword(first, &["graph", "digraph"]))
        && start.filter(|token| !is_in_string(token)).take(2).contains(&DotToken::Mark("{"))
}

pub(super) fn read(text: &str, directed: bool, limits: &Limits) -> Fallible<ParsedGraph> {
    let (written, subgraphs, named) = (ParsedGraph::default(), vec![Vec::new()], HashMap::new());
    let mut reader =
        DotParser { text, tokens: tokens(text).peekable(), line: 1, written, subgraphs, named, directed, limits };
    let strict = is_keyword(reader.peek(), &["strict"]);
    if strict {
        reader.take();
    }
    let (wanted, other) = if directed { ("digraph", "graph") } else { ("graph", "digraph") };
    if !is_keyword(reader.take(), &[wanted]) {
        return Err(reader.refuse(format!("this DOT text is not a `{wanted}`"), &format!("read it with `{other}(…)`")));
    }
    if reader.peek() != DotToken::Mark("{") {
        reader.name()?;
    }
    reader.block(&[ROOT])?;
    if reader.take() != DotToken::End {
        return Err(reader.refuse("there is more after the graph's `}`".to_owned(), "keep one graph in a text"));
    }
    let mut written = reader.written;
    if strict {
        written.edges = written.edges.into_iter().unique().collect();
    }
    Ok(written)
}

type SubgraphId = usize;
const ROOT: SubgraphId = 0;

enum Side {
    Vertices(Vec<usize>),
    Subgraph(SubgraphId),
}

struct DotParser<'a, I: Iterator> {
    text: &'a str,
    tokens: Peekable<I>,
    /// The line of the last token taken.
    line: usize,
    written: ParsedGraph,
    /// The vertices of each subgraph, possibly with repeats.
    subgraphs: Vec<Vec<usize>>,
    /// A subgraph that is named again in the same parent is the same one, and keeps its vertices.
    named: HashMap<(SubgraphId, String), SubgraphId>,
    directed: bool,
    limits: &'a Limits,
}

impl<'a, I: Iterator<Item = (DotToken<'a>, usize)>> DotParser<'a, I> {
    fn peek(&mut self) -> DotToken<'a> {
        self.tokens.peek().map_or(DotToken::End, |&(token, _)| token)
    }

    fn take(&mut self) -> DotToken<'a> {
        self.tokens.next().map_or(DotToken::End, |(token, line)| {
            self.line = line;
            token
        })
    }

    fn eat(&mut self, mark: &str) -> bool {
        (self.peek() == DotToken::Mark(mark)).then(|| self.take()).is_some()
    }

    fn refuse(&self, message: String, help: &str) -> Problem {
        refuse(self.text, self.line, message, help)
    }

    fn unexpected(&self, token: DotToken, wanted: &str) -> Problem {
        let found = match token {
            DotToken::Word(text) | DotToken::Quoted(text) | DotToken::Html(text) | DotToken::Mark(text) => {
                format!("`{}`", clip(text, 40))
            }
            DotToken::Unclosed => "a string or comment that is never closed".to_owned(),
            DotToken::End => "the end".to_owned(),
        };
        self.refuse(
            format!("expected {wanted} in the DOT text, but found {found}"),
            "DOT looks like `graph { a -- b; b -- c }`; a name with other signs in it needs quotes",
        )
    }

    fn name(&mut self) -> Fallible<String> {
        if let DotToken::Word(word) = self.peek() {
            self.take();
            if !is_one_name(word) && self.peek() != DotToken::Mark("=") && self.written.notes.is_empty() {
                let word = clip(word, 40);
                self.written.notes.push(format!("`{word}` is taken for one name, though Graphviz wants it in quotes"));
            }
            return Ok(word.to_owned());
        }
        let mut name = String::new();
        loop {
            match self.take() {
                DotToken::Quoted(text) => name += &unescaped(text),
                DotToken::Html(text) => name += text,
                other => return Err(self.unexpected(other, "a name or `}`")),
            }
            if !self.eat("+") {
                return Ok(name);
            }
        }
    }

    /// Parses a `{ … }` block. `open` lists the enclosing subgraphs, and ends with the block's own.
    fn block(&mut self, open: &[SubgraphId]) -> Fallible<()> {
        match self.take() {
            _ if open.len() > MAX_NESTING => {
                return Err(self.refuse("subgraphs are nested too deep".to_owned(), "flatten them"));
            }
            DotToken::Mark("{") => {}
            other => return Err(self.unexpected(other, "`{`")),
        }
        while !self.eat("}") {
            self.limits.poll()?;
            if is_keyword(self.peek(), &["node", "edge", "graph"]) {
                self.take();
                if self.peek() != DotToken::Mark("[") {
                    let help = "`node`, `edge` and `graph` start attributes; a vertex of that name needs quotes";
                    return Err(self.refuse("expected `[` after this keyword".to_owned(), help));
                }
            } else if !self.eat(";") {
                self.statement(open)?;
            }
            while self.eat("[") {
                while !self.eat("]") {
                    if let token @ (DotToken::End | DotToken::Unclosed | DotToken::Mark("{" | "}" | "[")) = self.take()
                    {
                        return Err(self.unexpected(token, "`]`"));
                    }
                }
            }
        }
        Ok(())
    }

    fn statement(&mut self, open: &[SubgraphId]) -> Fallible<()> {
        let Some(first) = self.side(open)? else { return self.name().map(drop) };
        let (mut sides, (wanted, wrong)) = (vec![first], if self.directed { ("->", "--") } else { ("--", "->") });
        while self.eat(wanted) {
            sides.push(self.side(open)?.ok_or_else(|| self.unexpected(DotToken::Mark("="), "a vertex"))?);
        }
        if self.eat(wrong) {
            return Err(
                self.refuse(format!("`{wrong}` does not belong in this kind of graph"), &format!("write `{wanted}`"))
            );
        }
        // As in Graphviz, a subgraph stands for the vertices that it has at the end of the statement.
        for (from, to) in sides.iter().tuple_windows() {
            let [from, to] = [from, to].map(|side| match side {
                Side::Vertices(vertices) => vertices.clone(),
                Side::Subgraph(id) => self.subgraphs[*id].iter().copied().unique().collect(),
            });
            self.limits.reserve(from.len() as u64 * to.len() as u64, 64)?;
            self.limits.grow(&mut self.written.edges, from.len() * to.len())?;
            self.written.edges.extend(itertools::iproduct!(from, to));
        }
        Ok(())
    }

    /// Parses one side of an edge. Returns `None` if it finds the `name =` of an attribute instead.
    fn side(&mut self, open: &[SubgraphId]) -> Fallible<Option<Side>> {
        if self.peek() == DotToken::Mark("{") || is_keyword(self.peek(), &["subgraph"]) {
            return self.subgraph(open).map(|id| Some(Side::Subgraph(id)));
        }
        let mut vertices = Vec::new();
        loop {
            let name = self.name()?;
            if vertices.is_empty() && self.eat("=") {
                return Ok(None);
            }
            let vertex = self.written.vertex(&name);
            open[1..].iter().try_for_each(|&id| self.limits.push(&mut self.subgraphs[id], vertex))?;
            vertices.push(vertex);
            while self.eat(":") {
                self.name()?;
            }
            if !self.eat(",") {
                return Ok(Some(Side::Vertices(vertices)));
            }
        }
    }

    fn subgraph(&mut self, open: &[SubgraphId]) -> Fallible<SubgraphId> {
        let mut id = self.subgraphs.len();
        if self.peek() != DotToken::Mark("{") {
            self.take();
            if self.peek() != DotToken::Mark("{") {
                let key = (open[open.len() - 1], self.name()?);
                id = *self.named.entry(key).or_insert(id);
            }
        }
        self.subgraphs.resize(self.subgraphs.len().max(id + 1), Vec::new());
        self.block(&[open, &[id]].concat()).map(|()| id)
    }
}
