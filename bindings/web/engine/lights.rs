//! Drawing, playing and solving a Lights Out puzzle.

use gamelang::{Command, LightsOut, Value};
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::Engine;
use crate::errors::Failure;

/// Each light is an element of the page.
const MAX_LIGHTS: usize = 2500;

#[wasm_bindgen]
impl Engine {
    /// Describes the puzzle that an expression gives.
    pub fn puzzle(&mut self, expression: &str) -> Result<String, Failure> {
        let puzzle = self.lights(expression, &[])?;
        self.described(puzzle)
    }

    /// Reads a board as people paste them.
    pub fn read_puzzle(&mut self, pasted: &str, states: i32) -> Result<String, Failure> {
        let puzzle =
            self.lights("lights(text, states = states)", &[("text", pasted.into()), ("states", states.into())])?;
        self.described(puzzle)
    }

    /// Puts these values on the wiring of a puzzle.
    pub fn with_values(&mut self, puzzle: &str, values: &[i32]) -> Result<String, Failure> {
        let values: Vec<i64> = values.iter().copied().map(i64::from).collect();
        let puzzle = self.lights(puzzle, &[])?.with_values(&values)?;
        self.described(puzzle)
    }

    /// Gives the JSON of `solve`.
    pub fn solve_puzzle(&mut self, puzzle: &str) -> Result<String, Failure> {
        let puzzle = self.lights(puzzle, &[])?;
        Ok(self.session.examine(Command::Solve, &puzzle.into())?.json()?)
    }

    fn lights(&mut self, expression: &str, arguments: &[(&str, Value)]) -> Result<LightsOut, Failure> {
        match self.session.eval_builtin(expression, arguments)? {
            Value::Lights(puzzle) if puzzle.values().len() <= MAX_LIGHTS => Ok(puzzle),
            Value::Lights(_) => Err(Failure::mistake(
                &format!("a board to click on has room for {MAX_LIGHTS} lights"),
                "a program can `solve` a larger one",
            )),
            _ => Err(Failure::mistake("this is not a puzzle", "write one as in `lights(5, 5)`")),
        }
    }

    fn described(&mut self, puzzle: LightsOut) -> Result<String, Failure> {
        let (notes, value) = (self.session.take_notes(), Value::from(puzzle.clone()));
        let picture = if puzzle.size().is_none() { self.session.picture(&value)? } else { None };
        let described = json!({
            "text": value.text()?,
            "states": puzzle.states(),
            "values": puzzle.values().collect::<Vec<_>>(),
            "goal": puzzle.goal(),
            "buttons": puzzle.buttons().collect::<Vec<_>>(),
            "size": puzzle.size(),
            "cells": puzzle.cells(),
            "isHexagonal": puzzle.is_hexagonal(),
            "picture": picture,
            "notes": notes,
        });
        Ok(described.to_string())
    }
}
