//! Random well-typed expressions, as text.

use fastrand::Rng;

pub struct Generator {
    pub random: Rng,
    /// The int variables in scope.
    pub ints: Vec<String>,
    /// Whether to use numbers near the edges of 64 bits.
    pub extreme: bool,
}

impl Generator {
    pub fn new(seed: u64, ints: &[&str], extreme: bool) -> Self {
        Self { random: Rng::with_seed(seed), ints: ints.iter().map(|&name| name.to_owned()).collect(), extreme }
    }

    pub fn pick<'a>(&mut self, options: &[&'a str]) -> &'a str {
        options[self.random.usize(..options.len())]
    }

    fn with_variable(&mut self, body: impl FnOnce(&mut Self, &str) -> String) -> String {
        let name = format!("v{}", self.ints.len());
        self.ints.push(name.clone());
        let text = body(self, &name);
        self.ints.pop();
        text
    }

    pub fn int(&mut self, depth: u32) -> String {
        let Some(d) = depth.checked_sub(1) else {
            return match self.random.u8(..8) {
                0 if self.extreme => self
                    .pick(&[
                        "9223372036854775807",
                        "(-9223372036854775807 - 1)",
                        "4294967296",
                        "2147483647",
                        "63",
                        "64",
                    ])
                    .into(),
                0..3 => format!("({})", self.random.i64(-2..8)),
                _ => self.ints[self.random.usize(..self.ints.len())].clone(),
            };
        };
        match self.random.u8(..16) {
            0..5 => {
                format!("({} {} {})", self.int(d), self.pick(&["+", "-", "*", "xor", "&", "|", "+", "-"]), self.int(d))
            }
            5 => format!("({} {} {})", self.int(d), self.pick(&["/", "%", ">>", "<<", "**"]), self.int(0)),
            6 | 7 => format!("({} {} {})", self.int(d), self.pick(&["/", "%", ">>"]), self.random.u8(1..12)),
            8 => format!("{}({}, {})", self.pick(&["min", "max", "gcd"]), self.int(d), self.int(d)),
            9 => format!("{}(abs({}))", self.pick(&["isqrt", "popcount", "bit_length", "-"]), self.int(d)),
            10 => format!("(if {} then {} else {})", self.bool(d), self.int(d), self.int(d)),
            11 => {
                let value = self.int(d);
                self.with_variable(|this, name| format!("(let ({name}, _) = ({value}, true); {})", this.int(d)))
            }
            12 => format!("({} ++ [1, 5])[{} % 3]", self.list(d), self.int(0)),
            13 => format!("{}({})", self.pick(&["len", "sum", "nim_sum", "mex"]), self.list(d)),
            14 => {
                format!("{}({}, default = {})", self.pick(&["min", "max", "first", "last"]), self.list(d), self.int(0))
            }
            _ => format!("twice({})", self.int(d)),
        }
    }

    pub fn bool(&mut self, depth: u32) -> String {
        let d = depth.saturating_sub(1);
        match self.random.u8(..if depth == 0 { 3 } else { 10 }) {
            0 | 1 => format!("({} {} {})", self.int(d), self.pick(&["<", "<=", "==", "!=", ">", ">="]), self.int(d)),
            2 => format!("({} % {} {} 0)", self.int(d), self.random.u8(1..8), self.pick(&["==", "!="])),
            3 | 4 => format!("({} {} {})", self.bool(d), self.pick(&["and", "or", "xor", "=="]), self.bool(d)),
            5 => format!("(not {} < {} <= {})", self.int(d), self.int(d), self.int(d)),
            6 => format!("({} in {}({}))", self.int(d), self.pick(&["list", "set"]), self.list(d)),
            7 => format!("(({}, {}) {} ({}, 1))", self.int(d), self.int(0), self.pick(&["==", "!=", "<"]), self.int(0)),
            8 => format!("({} <= {})", self.list(d), self.list(d)),
            _ => {
                let (fold, list) = (self.pick(&["any", "all"]), self.list(d));
                self.with_variable(|this, name| format!("{fold}({} for {name} in {list})", this.bool(d)))
            }
        }
    }

    pub fn list(&mut self, depth: u32) -> String {
        let d = depth.saturating_sub(1);
        match self.random.u8(..if depth == 0 { 3 } else { 8 }) {
            0 => format!("[{}, {}]", self.int(d), self.int(0)),
            1 => format!("({} % 4 {} {} % 9)", self.int(0), self.pick(&["..", "..<"]), self.int(d)),
            2 => format!(
                "({} % 9 {} {} % 9 by {})",
                self.int(0),
                self.pick(&["..", "..<"]),
                self.int(0),
                self.pick(&["2", "-1", "-3", "1 + 1"])
            ),
            3 => format!("{}({})", self.pick(&["sort", "reverse", "indices"]), self.list(d)),
            4 => format!("[a - b for [a, b] in subsets({}[..3], 2)]", self.list(d)),
            _ => {
                let list = self.list(d);
                self.with_variable(|this, name| format!("[{} for {name} in {list} if {}]", this.int(d), this.bool(0)))
            }
        }
    }
}

/// The definitions of the functions that the generated expressions call.
pub const HELPERS: &str = "fn twice(x) = if x % 2 == 0 then x / 2 else 2 * x\n";
