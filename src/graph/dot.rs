//! Reads the vertices and edges of Graphviz's DOT language. Attributes and ports are skipped.

use std::iter::Peekable;
use std::ops::Range;

use super::text::{Written, on_line};
use crate::limits::Limits;
use crate::problem::{Fallible, Problem, clip};

const MAX_NESTING: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token<'a> {
    /// A bare word, which may be a keyword.
    Word(&'a str),
    Quoted(&'a str),
    Mark(&'a str),
    /// A string or a comment that does not end.
    Unclosed,
    End,
}

fn tokens(text: &str) -> impl Iterator<Item = (Token<'_>, usize)> {
    let (mut rest, mut line) = (text, 1);
    std::iter::from_fn(move || {
        loop {
            let first = rest.chars().next()?;
            let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '.';
            let closed = |length: Option<usize>, token| {
                length.map_or((rest.len(), Some(Token::Unclosed)), |length| (length, token))
            };
            let (length, token) = match first {
                _ if first.is_whitespace() => (first.len_utf8(), None),
                _ if first == '#' || rest.starts_with("//") => (rest.find('\n').unwrap_or(rest.len()), None),
                _ if rest.starts_with("/*") => closed(rest[2..].find("*/").map(|at| at + 4), None),
                _ if rest.starts_with("--") || rest.starts_with("->") => (2, Some(Token::Mark(&rest[..2]))),
                '"' | '<' => {
                    let (mut escaped, mut depth) = (false, 1);
                    let end = rest[1..].find(|c: char| {
                        depth += if first == '"' {
                            -i32::from(c == '"' && !escaped)
                        } else {
                            i32::from(c == '<') - i32::from(c == '>')
                        };
                        escaped = c == '\\' && !escaped;
                        depth == 0
                    });
                    closed(end.map(|end| end + 2), end.map(|end| Token::Quoted(&rest[1..=end])))
                }
                _ if is_word(first) || first == '-' => {
                    let length =
                        rest.char_indices().skip(1).find(|&(_, c)| !is_word(c)).map_or(rest.len(), |(at, _)| at);
                    (length, Some(Token::Word(&rest[..length])))
                }
                _ => (first.len_utf8(), Some(Token::Mark(&rest[..first.len_utf8()]))),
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

fn is_keyword(token: Token, keywords: &[&str]) -> bool {
    matches!(token, Token::Word(word) if keywords.iter().any(|keyword| keyword.eq_ignore_ascii_case(word)))
}

pub(super) fn is_dot(text: &str) -> bool {
    let start: Vec<Token> = tokens(text).take(4).map(|(token, _)| token).collect();
    start.first().is_some_and(|&first| is_keyword(first, &["strict", "graph", "digraph"]))
        && start.contains(&Token::Mark("{"))
}

pub(super) fn read<'a>(text: &'a str, directed: bool, limits: &Limits) -> Fallible<Written<'a>> {
    let mut reader =
        Reader { text, tokens: tokens(text).peekable(), line: 1, written: Written::default(), directed, limits };
    let strict = is_keyword(reader.peek(), &["strict"]);
    if strict {
        reader.take();
    }
    let (wanted, other) = if directed { ("digraph", "graph") } else { ("graph", "digraph") };
    if !is_keyword(reader.take(), &[wanted]) {
        return Err(reader.refuse(format!("this DOT text is not a `{wanted}`"), &format!("read it with `{other}(…)`")));
    }
    if reader.peek() != Token::Mark("{") {
        reader.name()?;
    }
    reader.block(0)?;
    if reader.take() != Token::End {
        return Err(reader.refuse("there is more after the graph's `}`".to_owned(), "keep one graph in a text"));
    }
    let Written { vertices, mut edges } = reader.written;
    if strict {
        let mut seen = hashbrown::HashSet::new();
        edges.retain(|&(u, v)| seen.insert((vertices[u].0, vertices[v].0)));
    }
    Ok(Written { vertices, edges })
}

struct Reader<'a, 'l, I: Iterator> {
    text: &'a str,
    tokens: Peekable<I>,
    /// The line of the last token taken.
    line: usize,
    written: Written<'a>,
    directed: bool,
    limits: &'l Limits,
}

impl<'a, I: Iterator<Item = (Token<'a>, usize)>> Reader<'a, '_, I> {
    fn peek(&mut self) -> Token<'a> {
        self.tokens.peek().map_or(Token::End, |&(token, _)| token)
    }

    fn take(&mut self) -> Token<'a> {
        self.tokens.next().map_or(Token::End, |(token, line)| {
            self.line = line;
            token
        })
    }

    fn eat(&mut self, mark: &str) -> bool {
        (self.peek() == Token::Mark(mark)).then(|| self.take()).is_some()
    }

    fn refuse(&self, message: String, help: &str) -> Problem {
        on_line(Problem::mistake(message).help(help), self.text, self.line)
    }

    fn unexpected(&self, token: Token, wanted: &str) -> Problem {
        let found = match token {
            Token::Word(text) | Token::Quoted(text) | Token::Mark(text) => format!("`{}`", clip(text, 40)),
            Token::Unclosed => "a string or comment that is never closed".to_owned(),
            Token::End => "the end".to_owned(),
        };
        self.refuse(
            format!("expected {wanted} in the DOT text, but found {found}"),
            "DOT looks like `graph { a -- b; b -- c }`",
        )
    }

    fn name(&mut self) -> Fallible<&'a str> {
        match self.take() {
            Token::Word(name) | Token::Quoted(name) => Ok(name),
            other => Err(self.unexpected(other, "a name or `}`")),
        }
    }

    fn block(&mut self, depth: usize) -> Fallible<()> {
        match self.take() {
            _ if depth > MAX_NESTING => {
                return Err(self.refuse("subgraphs are nested too deep".to_owned(), "flatten them"));
            }
            Token::Mark("{") => {}
            other => return Err(self.unexpected(other, "`{`")),
        }
        while !self.eat("}") {
            if is_keyword(self.peek(), &["node", "edge", "graph"]) {
                self.take();
            } else if !self.eat(";") {
                self.statement(depth)?;
            }
            while self.eat("[") {
                while !self.eat("]") {
                    if let token @ (Token::End | Token::Unclosed | Token::Mark("{" | "}" | "[")) = self.take() {
                        return Err(self.unexpected(token, "`]`"));
                    }
                }
            }
        }
        Ok(())
    }

    fn statement(&mut self, depth: usize) -> Fallible<()> {
        let mut from = self.ends(depth)?;
        if self.eat("=") {
            self.written.vertices.truncate(from.start);
            return self.name().map(drop);
        }
        let (wanted, wrong) = if self.directed { ("->", "--") } else { ("--", "->") };
        while self.eat(wanted) {
            let to = self.ends(depth)?;
            self.limits.reserve(from.len() * to.len(), 64)?;
            self.written.edges.extend(itertools::iproduct!(from, to.clone()));
            from = to;
        }
        if self.eat(wrong) {
            return Err(
                self.refuse(format!("`{wrong}` does not belong in this kind of graph"), &format!("write `{wanted}`"))
            );
        }
        Ok(())
    }

    /// One side of an edge: some vertices, or a subgraph. Gives their places in `vertices`.
    fn ends(&mut self, depth: usize) -> Fallible<Range<usize>> {
        let start = self.written.vertices.len();
        let is_subgraph = is_keyword(self.peek(), &["subgraph"]);
        if is_subgraph && self.take() != Token::End && self.peek() != Token::Mark("{") {
            self.name()?;
        }
        if is_subgraph || self.peek() == Token::Mark("{") {
            self.block(depth + 1)?;
            // Each vertex of the subgraph once, however often it was named there.
            let inner = self.written.vertices.len();
            let once: Vec<_> =
                itertools::Itertools::unique_by(self.written.vertices[start..].iter().copied(), |vertex| vertex.0)
                    .collect();
            self.written.vertices.extend(once);
            return Ok(inner..self.written.vertices.len());
        }
        loop {
            let name = self.name()?;
            self.written.vertices.push((name, self.line));
            while self.eat(":") {
                self.name()?;
            }
            if !self.eat(",") {
                return Ok(start..self.written.vertices.len());
            }
        }
    }
}
