//! Generates machine code for a unit, and owns the memory that holds it.

mod branches;
mod codegen;
mod conditions;
mod expressions;
mod facts;
mod filters;
mod folds;
mod forms;
mod functions;
mod helpers;
mod ints;
mod invariants;
mod lists;
mod loops;
mod mex;
mod operands;
mod queries;
mod quick_loops;
mod reading;
mod results;
mod routines;
mod sources;
mod totals;
mod units;
mod word_helpers;
mod words;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use cranelift_codegen::ir::{InstBuilder, TrapCode};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module};
use itertools::Itertools;

use super::code::{Activation, CallFrame, Exit, FrameSize, IntBuffer, MexArgs, Requirements};
use super::solver::{Blueprint, Frames, SolverCode, SolverFunction};
use super::{Code, CompileError, Environment, MexRules, Unit};
use codegen::{Codegen, RELAYED_ARGUMENTS, Relay, signature};
use routines::InSolver;

/// Larger bodies would take longer to compile than to interpret.
const MAX_NODES: usize = 5000;

/// What one function is generated for.
#[derive(Clone, Copy)]
enum Job<'j> {
    Unit(&'j Unit),
    Solver {
        blueprint: &'j Blueprint<'j>,
        function: SolverFunction,
        frames: &'j Frames,
        routines: &'j [FuncId],
        calls_helpers: bool,
    },
    Relay,
    /// The stand-in for a function that has failed.
    Nothing,
}

/// Each compiled unit holds on to this, so the memory outlives all the code in it.
struct CodeMemory(Option<JITModule>);

impl Drop for CodeMemory {
    fn drop(&mut self) {
        // SAFETY: no `Code` of this module is left.
        self.0.take().into_iter().for_each(|module| unsafe { module.free_memory() });
    }
}

pub struct Compiler {
    memory: Rc<RefCell<CodeMemory>>,
    builder_context: FunctionBuilderContext,
    /// The address of the function of `Codegen::relay`, once it has been generated.
    relay: Option<usize>,
    relayed: Rc<[Cell<u64>; 1 + RELAYED_ARGUMENTS]>,
}

impl Compiler {
    /// Returns `None` where the host cannot run generated code.
    pub fn new() -> Option<Self> {
        if cfg!(any(not(target_pointer_width = "64"), target_endian = "big")) {
            return None;
        }
        let mut flags = settings::builder();
        let verify = if cfg!(debug_assertions) { "true" } else { "false" };
        for (name, value) in [
            ("opt_level", "speed"),
            ("log2_min_function_alignment", "6"),
            ("is_pic", "false"),
            ("enable_verifier", verify),
        ] {
            flags.set(name, value).ok()?;
        }
        let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
        let module = JITModule::new(JITBuilder::with_isa(isa, cranelift_module::default_libcall_names()));
        let memory = Rc::new(RefCell::new(CodeMemory(Some(module))));
        Some(Self { memory, builder_context: FunctionBuilderContext::new(), relay: None, relayed: Rc::default() })
    }

    pub fn compile(&mut self, unit: &Unit, environment: &dyn Environment) -> Result<Code, CompileError> {
        let nodes = match unit {
            Unit::Function { function, .. } => function.body.size(),
            Unit::Cases { clauses, .. } => clauses.iter().map(|clause| clause.expr().size()).sum(),
            Unit::Moves(game) | Unit::Reduce { game, .. } | Unit::Mex { game, .. } => {
                game.expressions().map(|expr| expr.size()).sum()
            }
        };
        if nodes > MAX_NODES {
            return Err(CompileError::TooLarge);
        }
        self.make_relay(environment)?;
        // A unit takes the activation, its arguments, a pointer that depends on its kind, and the frame.
        let id = self.declare(4, false)?;
        let mut requirements = self.define(id, Job::Unit(unit), environment)?;
        requirements.pinned.push(Box::new(unit.clone()));
        let address = self.finalize(&[id])?[0];
        // SAFETY: the function has just been generated for this unit, and its memory is pinned.
        Ok(unsafe { Code::new(address, unit, requirements) })
    }

    pub fn compile_solver(
        &mut self,
        blueprint: &Blueprint,
        environment: &dyn Environment,
    ) -> Result<SolverCode, CompileError> {
        let Blueprint { plan, functions, .. } = *blueprint;
        if plan.routines.iter().any(|routine| routine.goal.size(environment.program()) > MAX_NODES) {
            return Err(CompileError::TooLarge);
        }
        self.make_relay(environment)?;
        let declare =
            |(function, _): &(SolverFunction, Frames)| self.declare(function.arity(), function.keeps_registers());
        let ids = functions.iter().map(declare).collect::<Result<Vec<_>, _>>()?;
        let mut requirements: Vec<Result<Requirements, _>> = Vec::new();
        for (&id, (function, frames)) in ids.iter().zip(functions) {
            let (routines, calls_helpers) =
                (&ids[..plan.routines.len()], requirements.iter().flatten().any(|own| own.calls_helpers));
            requirements.push(self.define(
                id,
                Job::Solver { blueprint, function: *function, frames, routines, calls_helpers },
                environment,
            ));
        }
        // The others call a function that has failed, so the module could not be finalised without it.
        for index in requirements.iter().positions(Result::is_err) {
            self.define(ids[index], Job::Nothing, environment)?;
        }
        let addresses = self.finalize(&ids)?;
        Ok(SolverCode { addresses, requirements: requirements.into_iter().collect::<Result<_, _>>()? })
    }

    fn make_relay(&mut self, environment: &dyn Environment) -> Result<(), CompileError> {
        if self.relay.is_none() {
            let id = self.declare(0, true)?;
            self.define(id, Job::Relay, environment)?;
            self.relay = Some(self.finalize(&[id])?[0] as usize);
        }
        Ok(())
    }

    fn declare(&mut self, arity: usize, keeps_registers: bool) -> Result<FuncId, CompileError> {
        let mut memory = self.memory.borrow_mut();
        let module = memory.0.as_mut().ok_or(CompileError::Refused)?;
        let signature = signature(arity, (!keeps_registers).then(|| module.isa().default_call_conv()));
        module.declare_anonymous_function(&signature).or(Err(CompileError::Refused))
    }

    fn define(&mut self, id: FuncId, job: Job, environment: &dyn Environment) -> Result<Requirements, CompileError> {
        let mut memory = self.memory.borrow_mut();
        let module = memory.0.as_mut().ok_or(CompileError::Refused)?;
        let (mut context, target) = (module.make_context(), module.target_config());
        context.func.signature = module.declarations().get_function_decl(id).signature.clone();
        let relay = Relay { function: self.relay.unwrap_or(0), words: Rc::as_ptr(&self.relayed) };
        let builder = FunctionBuilder::new(&mut context.func, &mut self.builder_context);
        let (mut codegen, arguments) = Codegen::begin(builder, target.default_call_conv, relay, environment);
        let mut requirements = match job {
            Job::Unit(unit) => {
                codegen.unit(unit, arguments[1], arguments[2]);
                codegen.fill_exits();
                codegen.finish(target, |this| this.calls_helpers.then_some([arguments[0], arguments[3]]))
            }
            Job::Solver {
                blueprint: &Blueprint { plan, states, control, .. },
                function,
                frames,
                routines,
                calls_helpers,
            } => {
                let routines = routines.iter().map(|&id| module.declare_func_in_func(id, codegen.b.func)).collect();
                codegen.solver_function(
                    function,
                    InSolver { plan, states, control, routines, calls_helpers },
                    frames,
                    &arguments,
                    target,
                )
            }
            Job::Relay => {
                codegen.relay();
                codegen.finish(target, |_| None)
            }
            Job::Nothing => {
                codegen.b.ins().trap(TrapCode::unwrap_user(1));
                codegen.finish(target, |_| None)
            }
        }?;
        let defined = module.define_function(id, &mut context);
        debug_assert!(defined.is_ok(), "{defined:?}");
        requirements.pinned.push(Box::new((self.memory.clone(), self.relayed.clone())));
        defined.map(|()| requirements).or(Err(CompileError::Refused))
    }

    fn finalize(&mut self, ids: &[FuncId]) -> Result<Vec<*const u8>, CompileError> {
        let mut memory = self.memory.borrow_mut();
        let module = memory.0.as_mut().ok_or(CompileError::Refused)?;
        module.finalize_definitions().or(Err(CompileError::Refused))?;
        Ok(ids.iter().map(|&id| module.get_finalized_function(id)).collect())
    }
}
