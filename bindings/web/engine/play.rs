//! Playing a position by clicks.

use gamelang::{Move, Outcome, Position, Session, ShortestPlay, Value};
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::Engine;
use crate::errors::Failure;

const MAX_NAMED_MOVES: usize = 24;
/// With more moves than this, a picture for each would be slow, and no help in choosing.
const MAX_PICTURED_MOVES: usize = 100;

#[wasm_bindgen]
impl Engine {
    /// A position with up to `most` of its moves.
    pub fn turn(&mut self, position: &str, most: usize) -> Result<String, Failure> {
        let position = self.position(position)?;
        let (session, value) = (&mut self.session, Value::from(position.clone()));
        let (choices, ending) = (session.choices(&position, most)?, session.ending(&position)?);
        let turn = json!({
            "text": value.text()?,
            "picture": picture(session, &value),
            "isMisere": position.is_misere(),
            "ending": ending.map(word),
            "isStuck": ending.is_some() && session.is_stuck(&position)?,
            "moves": moves(session, &choices.moves)?,
            "hasMore": choices.has_more,
        });
        Ok(turn.to_string())
    }

    pub fn moves_named(&mut self, position: &str, typed: &str) -> Result<String, Failure> {
        let position = self.position(position)?;
        let found = self.session.moves_named(&position, typed, MAX_NAMED_MOVES)?;
        Ok(moves(&mut self.session, &found)?.to_string())
    }

    pub fn best_move(&mut self, position: &str) -> Result<String, Failure> {
        let (position, session) = (self.position(position)?, &mut self.session);
        let best = session.best_move(&position)?.map(|best| described(session, &best, false)).transpose()?;
        Ok(json!({ "outcome": word(session.outcome(&position)?), "move": best }).to_string())
    }

    pub fn shortest_play(&mut self, position: &str) -> Result<String, Failure> {
        let position = self.position(position)?;
        let play = match self.session.shortest_play(&position)? {
            ShortestPlay::Found { first, moves } => {
                json!({ "kind": "found", "move": described(&mut self.session, &first, false)?, "moves": moves })
            }
            ShortestPlay::Impossible => json!({ "kind": "impossible" }),
            _ => json!({ "kind": "out of reach" }),
        };
        Ok(play.to_string())
    }

    fn position(&mut self, text: &str) -> Result<Position, Failure> {
        match self.session.eval(text, &[])? {
            Value::Position(position) => Ok(position),
            Value::Lights(_) => Err(Failure::mistake(
                "a puzzle is played in the Lights Out view",
                "`solve` it in the program, and press Play on the result",
            )),
            _ => Err(Failure::mistake(
                "this is not a position",
                "a position is a game with its arguments, as in `Nim(3)`",
            )),
        }
    }
}

fn moves(session: &mut Session, moves: &[Move]) -> Result<serde_json::Value, Failure> {
    moves.iter().map(|own| described(session, own, moves.len() <= MAX_PICTURED_MOVES)).collect()
}

fn described(session: &mut Session, own: &Move, is_pictured: bool) -> Result<serde_json::Value, Failure> {
    let (part, result) = (Value::from(own.part.clone()), Value::from(own.result.clone()));
    Ok(json!({
        "name": own.name,
        "partNumber": own.part_number.to_string(),
        "part": part.text()?,
        "result": result.text()?,
        "picture": if is_pictured { picture(session, &result) } else { None },
        "winsAtOnce": own.after.is_sudden_win(),
        "after": Value::from(own.after.clone()).text()?,
    }))
}

/// What is too large to draw is only named.
fn picture(session: &mut Session, value: &Value) -> Option<String> {
    session.picture(value).ok().flatten()
}

fn word(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Win => "win",
        Outcome::Loss => "loss",
        Outcome::Draw => "draw",
    }
}
