//! JSON Lines: one object for each result. `docs/formats.md` lists the fields, which are a promise.

use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::json;

use crate::base::{Cause, Place, Problem, Sources};
use crate::engine::results::*;
use crate::language::value::{MisereQuotient, Value};
use crate::math::laws::code::LawFunction;
use crate::math::lights::chasing::Chasing;
use crate::math::lights::{Digits, Layout, Solvability};

/// An object that is written field by field, so that a huge list is never held twice.
struct Object<'a>(&'a mut dyn Write);

impl<'a> Object<'a> {
    fn begin(command: &str, out: &'a mut dyn Write) -> io::Result<Self> {
        write!(out, "{{\"command\":\"{command}\"")?;
        Ok(Object(out))
    }

    fn field(self, name: &str, value: impl Serialize) -> io::Result<Self> {
        write!(self.0, ",\"{name}\":")?;
        serde_json::to_writer(&mut *self.0, &value)?;
        Ok(self)
    }

    fn fields(self, object: serde_json::Value) -> io::Result<Self> {
        object.as_object().into_iter().flatten().try_fold(self, |this, (name, value)| this.field(name, value))
    }

    fn end(self) -> io::Result<()> {
        writeln!(self.0, "}}")
    }
}

/// An array that is written as it is worked out.
struct Streamed<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Streamed<I> {
    fn serialize<S: Serializer>(&self, s: S) -> Result<S::Ok, S::Error> {
        s.collect_seq(self.0.clone())
    }
}

impl Serialize for Place {
    fn serialize<S: Serializer>(&self, s: S) -> Result<S::Ok, S::Error> {
        json!({ "file": self.file, "line": self.line, "column": self.column }).serialize(s)
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, s: S) -> Result<S::Ok, S::Error> {
        match self {
            Value::Int(n) => n.serialize(s),
            Value::Bool(b) => b.serialize(s),
            Value::Pair(a, b) => (a, b).serialize(s),
            Value::Tuple(fields) => s.collect_seq(fields.iter()),
            Value::Str(text) => text.as_str().serialize(s),
            Value::List(_) | Value::Set(_) => s.collect_seq(self.items()),
            Value::Position(_) | Value::Board(_) | Value::Graph(_) | Value::Lights(_) | Value::Pebbles(_) => {
                s.collect_str(self)
            }
            Value::Quotient(quotient) => of_quotient(quotient).serialize(s),
        }
    }
}

/// `Digits` itself serialises in the packed form that a cache stores.
fn of_digits(digits: &Digits) -> impl Serialize {
    Streamed(digits.iter())
}

impl Serialize for Valuation {
    fn serialize<S: Serializer>(&self, s: S) -> Result<S::Ok, S::Error> {
        match self {
            Valuation::Grundy(value) => value.serialize(s),
            Valuation::SuddenWin => "win".serialize(s),
            Valuation::Infinite(options) => json!({ "infinite": options }).serialize(s),
        }
    }
}

impl Serialize for TableCell {
    fn serialize<S: Serializer>(&self, s: S) -> Result<S::Ok, S::Error> {
        match self {
            TableCell::Value(value) => value.serialize(s),
            TableCell::Special(valuation) => valuation.serialize(s),
        }
    }
}

fn outcome(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Win => "win",
        Outcome::Loss => "loss",
        Outcome::Draw => "draw",
    }
}

fn convention(convention: Convention) -> &'static str {
    match (convention.misere, convention.draws) {
        (false, false) => "normal",
        (true, false) => "misere",
        (false, true) => "loopy",
        (true, true) => "loopy misere",
    }
}

fn of_quotient(quotient: &MisereQuotient) -> serde_json::Value {
    json!({
        "order": quotient.monoid.order(),
        "presentation": quotient.monoid.presentation(),
        "lost": quotient.lost_words(),
        "elements": quotient.listed_words(),
        "positions": quotient.positions().map(ToString::to_string).collect::<Vec<_>>(),
    })
}

fn of_quotient_finding(finding: &QuotientFinding) -> serde_json::Value {
    let mut object = of_quotient(&finding.quotient);
    object["period"] = match finding.reach {
        QuotientReach::Periodic(period) => json!({ "length": period.length, "start": period.start }),
        _ => json!(null),
    };
    object
}

fn of_move(action: &Move) -> serde_json::Value {
    let variables: serde_json::Map<_, _> =
        action.variables.iter().map(|(name, value)| (name.to_string(), json!(value))).collect();
    json!({ "text": action.to_string(), "label": action.label.as_deref(), "variables": variables, "result": action.result.to_string() })
}

fn of_played(played: &Played) -> serde_json::Value {
    json!({ "part": played.part.to_string(), "move": of_move(&played.action), "after": played.after.to_string() })
}

fn of_solution(solution: &Solution) -> serde_json::Value {
    let part = |(run, value): &(crate::language::value::Run, Valuation)| json!({ "part": run.part.to_string(), "copies": run.copies, "value": value });
    json!({
        "kind": "position",
        "position": solution.position.to_string(),
        "convention": convention(solution.convention),
        "outcome": outcome(solution.outcome),
        "value": solution.valuation,
        "genus": solution.genus.as_ref().map(ToString::to_string),
        "parts": solution.parts.iter().map(part).collect::<Vec<_>>(),
        "winning_moves": solution.winning_moves.iter().map(of_played).collect::<Vec<_>>(),
        "unlisted_winning_moves": solution.more_moves,
        "some_moves_only": solution.some_moves_only,
        "laws": ([texts(&solution.laws), texts(&solution.quotients)].concat()),
    })
}

fn of_part(explained: &PartExplanation) -> serde_json::Value {
    let mut object = json!({ "part": explained.part.to_string(), "value": explained.valuation });
    match &explained.reason {
        Reason::Law(_) => object["method"] = json!("law"),
        Reason::Quotient(_) => object["method"] = json!("quotient"),
        Reason::NimHeap => object["method"] = json!("nim"),
        Reason::Options { options, more, .. } => {
            object["method"] = json!("mex");
            object["options"] = options
                .iter()
                .map(|option| json!({ "move": of_move(&option.action), "value": option.valuation }))
                .collect();
            object["unlisted_options"] = json!(more);
        }
        Reason::Board(parts) => {
            let piece = |part: &crate::math::pebbles::PartReport| {
                let classes: Vec<_> = part
                    .classes
                    .iter()
                    .map(|(vertices, holes)| json!({ "vertices": vertices, "holes": holes }))
                    .collect();
                json!({ "theorem": part.theorem.map(super::pebbles::name), "value": part.value, "classes": classes })
            };
            object["method"] = json!("board");
            object["pieces"] = parts.iter().map(piece).collect();
        }
    }
    object
}

fn write_lights<'a>(object: Object<'a>, solution: &LightsSolution) -> io::Result<Object<'a>> {
    let (lights, layout) = (&solution.lights, solution.lights.wiring.layout());
    let size = json!({ "kind": "lights", "rows": layout.map(|l| l.rows), "cols": layout.map(|l| l.cols), "states": lights.wiring.states });
    let gaps = Streamed(layout.into_iter().flat_map(Layout::gaps));
    let object = object.fields(size)?.field("gaps", gaps)?.field("locked", &lights.wiring.locked)?;
    let object = object.field("wrap", layout.is_some_and(|layout| layout.wrap))?;
    let object = object.field("values", of_digits(&lights.values))?;
    match &solution.verdict {
        Solvability::Unsolvable(weights) => object.field("solvable", false)?.field("certificate", of_digits(weights)),
        Solvability::Solvable(minimum) => {
            let (total, solutions) = (minimum.presses.total(), super::lights::solution_count(solution));
            let totals = json!({ "solvable": true, "fewest": solution.fewest(), "total": total, "lower_bound": minimum.lower_bound, "solutions": solutions });
            object.fields(totals)?.field("presses", of_digits(&minimum.presses))
        }
    }
}

fn of_chasing(chasing: &Chasing) -> serde_json::Value {
    let table: Vec<_> = chasing.table.iter().map(|(needed, presses)| (of_digits(needed), of_digits(presses))).collect();
    json!({ "table": table, "whole": chasing.is_whole, "left_over": of_digits(&chasing.left_over) })
}

fn write_level<'a>(object: Object<'a>, level: &Level) -> io::Result<Object<'a>> {
    let mut object = object.field("number", level.number)?;
    if let Some(title) = &level.title {
        object = object.field("title", title)?;
    }
    if let Origin::Read { file, line } = &level.origin {
        object = object.field("file", file)?.field("line", line)?;
    }
    level.solution.iter().try_fold(object, write_lights)
}

fn of_panel(panel: &Panel) -> serde_json::Value {
    let mut object = json!({ "name": panel.name, "labels": panel.labels, "figure": panel.figure.value() });
    if let Figure::Puzzle(solution) = &panel.figure {
        object["solvable"] = json!(solution.minimum().is_some());
        object["fewest"] = json!(solution.fewest());
        object["presses"] = json!(solution.minimum().map(|minimum| of_digits(&minimum.presses)));
    }
    object
}

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let object = Object::begin(report.command(), out)?;
    match report {
        Report::Print(values) => object.field("values", values),
        Report::Asserted { claim } => object.field("claim", claim)?.field("holds", true),
        Report::Solve(solution) => object.fields(of_solution(solution)),
        Report::Explain(Explanation { solution, parts }) => {
            object.fields(of_solution(solution))?.field("explained", parts.iter().map(of_part).collect::<Vec<_>>())
        }
        Report::SolveLights(solution) => write_lights(object, solution),
        Report::Level(level) => write_level(object, level),
        Report::Sheet(sheet) => {
            let figures: Vec<_> = sheet.panels.iter().map(of_panel).collect();
            object.fields(json!({ "kind": "sheet", "headings": sheet.headings, "figures": figures }))
        }
        Report::ExplainLights(LightsExplanation { solution, chasing }) => {
            write_lights(object, solution)?.field("chasing", chasing.as_ref().map(of_chasing))
        }
        Report::Table(table) | Report::Plot(table) => {
            let head = json!({ "columns": table.headings, "variables": table.variables, "convention": if table.is_mixed { Some("mixed") } else { table.convention.map(convention) } });
            object.fields(head)?.field("cut", table.is_cut)?.field("rows", Streamed(table.rows()))
        }
        Report::Proof(proof) => object.fields(json!({ "claim": proof.claim, "proved": true, "checked": texts(&proof.steps), "assumes": proof.assumes })),
        Report::Walnut(_) | Report::PackSummary(_) => Ok(object),
        Report::Pattern(pattern) => {
            let law = |finding: &Finding| {
                let (of, proved) = (if finding.of == LawOf::Losses { "lost" } else { "values" }, finding.evidence.is_proof());
                json!({ "of": of, "description": finding.shape.to_string(), "code": finding.code.as_ref().map(LawFunction::pasted), "proved": proved, "evidence": finding.evidence.to_string(), "assumes": pattern.assumes })
            };
            let (laws, largest) = (pattern.findings.iter().map(law).collect::<Vec<_>>(), pattern.largest.as_ref().map(|(_, value)| value));
            object.fields(json!({ "subject": pattern.subject, "range": pattern.range, "laws": laws, "largest": largest, "assumes": pattern.assumes }))?.field("marked", &pattern.marked)?.field("quotient", pattern.quotient.as_ref().map(of_quotient_finding))
        }
        Report::Dag(dag) => {
            let node = |node: &DagNode| {
                let moves: Vec<_> = node.edges.iter().map(|edge| json!({ "to": edge.to, "text": edge.label, "winning": edge.wins })).collect();
                json!({ "position": node.position.to_string(), "value": node.valuation, "outcome": outcome(node.outcome), "moves": moves, "cut": node.is_cut })
            };
            let nodes: Vec<_> = dag.nodes.iter().map(node).collect();
            object.fields(json!({ "convention": convention(dag.convention), "cut": dag.is_cut(), "nodes": nodes }))
        }
    }?
    .end()
}

fn texts(items: &[impl ToString]) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}

pub fn write_problem(problem: &Problem, sources: &Sources, out: &mut dyn Write) -> io::Result<()> {
    let kind = match problem.cause {
        Cause::Refuted => "refuted",
        Cause::Limit => "limit",
        Cause::Interrupted => "interrupted",
        _ => "invalid",
    };
    let place = |(span, label): &(crate::base::Span, String)| {
        let mut place = json!(sources.place(*span));
        place["label"] = json!(label);
        place
    };
    let fields = json!({
        "kind": kind,
        "status": problem.cause.exit_status(),
        "message": problem.message,
        "context": super::diagnostic::context(problem),
        "data_line": problem.excerpt.as_ref().map(|excerpt| excerpt.line_number),
        "help": problem.help,
        "places": problem.labels.iter().map(place).collect::<Vec<_>>(),
        "assumes": problem.assumes,
    });
    Object::begin("error", out)?.fields(fields)?.end()
}

pub fn write_written(command: &str, path: &str, out: &mut dyn Write) -> io::Result<()> {
    Object::begin(command, out)?.field("written", path)?.end()
}

pub fn write_play_event(event: &PlayEvent, text: &str, out: &mut dyn Write) -> io::Result<()> {
    let (name, fields) = match *event {
        PlayEvent::Turn { position, moves, has_more } => {
            let moves: Vec<_> = moves.iter().map(of_played).collect();
            ("turn", json!({ "position": position.to_string(), "moves": moves, "more_moves": has_more }))
        }
        PlayEvent::LightsTurn(lights) => ("turn", json!({ "values": of_digits(&lights.values) })),
        PlayEvent::MachineMove(played) => ("move", of_played(played)),
        PlayEvent::Hint(played) => ("hint", of_played(played)),
        PlayEvent::LightsHint { button } => ("hint", json!({ "button": button })),
        PlayEvent::End(own) => ("end", json!({ "outcome": outcome(own) })),
        PlayEvent::Message => ("message", json!({})),
    };
    Object::begin("play", out)?.field("event", name)?.fields(fields)?.field("text", text.trim_matches('\n'))?.end()
}

/// What the REPL answers to one of its own commands, such as `:type`.
pub fn write_reply(text: &str, out: &mut dyn Write) -> io::Result<()> {
    Object::begin("repl", out)?.field("text", text)?.end()
}

pub fn write_example(name: &str, summary: &str, program: &str, out: &mut dyn Write) -> io::Result<()> {
    Object::begin("examples", out)?.fields(json!({ "name": name, "summary": summary, "program": program }))?.end()
}
