//! Work can stop short for two reasons: a problem, which the user is told, or an unwinding, which a caller takes up.

use super::{Problem, SourceId, Span};

/// The result of work that runs a program's code, and so may be unwound.
pub type Haltable<T> = Result<T, Halt>;

#[derive(Debug)]
pub enum Halt {
    Problem(Problem),
    Unwind(Unwind),
}

/// Why the stack is being given up. Evaluation has no effects, so the work that was cut short can be done again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unwind {
    /// The interpreter has used up its steps, and the code is to be started again compiled.
    OutOfFuel,
    /// The search has recursed as deep as it may, and will go on from its trail in the heap.
    TooDeep,
    /// Pruning has turned out to pay, so the search starts again from its first position.
    Reconsider,
    /// Another thread has answered for the position at this place on the trail.
    Overtaken { place: usize },
}

impl From<Problem> for Halt {
    fn from(problem: Problem) -> Self {
        Halt::Problem(problem)
    }
}

impl From<Unwind> for Halt {
    fn from(unwind: Unwind) -> Self {
        Halt::Unwind(unwind)
    }
}

impl Halt {
    /// Changes a problem, and lets an unwinding pass as it is.
    #[cold]
    pub fn map_problem(self, change: impl FnOnce(Problem) -> Problem) -> Self {
        match self {
            Halt::Problem(problem) => change(problem).into(),
            unwind => unwind,
        }
    }

    pub fn at(self, span: Span) -> Self {
        self.map_problem(|problem| problem.at(span))
    }

    pub fn during(self, context: impl FnOnce() -> String) -> Self {
        self.map_problem(|problem| problem.during(context))
    }

    pub fn outside(self, source: SourceId) -> Self {
        self.map_problem(|problem| problem.outside(source))
    }

    /// Gives the problem of a halt. The caller must be outside every search and every interpreter with fuel, where no
    /// unwinding can arrive.
    pub fn into_problem(self) -> Problem {
        match self {
            Halt::Problem(problem) => problem,
            Halt::Unwind(unwind) => unreachable!("{unwind:?} is taken up by the search or the call that it began in"),
        }
    }
}
