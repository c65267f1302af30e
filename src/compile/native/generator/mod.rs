//! Generates machine code for a unit, and owns the memory that holds it.

mod codegen;
mod conditions;
mod expressions;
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
mod reading;
mod results;
mod routines;
mod sources;
mod units;
mod word_helpers;
mod words;

use std::cell::RefCell;
use std::rc::Rc;

use cranelift_codegen::ir::AbiParam;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module};
use itertools::Itertools;

use super::code::{Activation, CallFrame, Exit, FrameSize, IntBuffer, MexArgs, Requirements};
use super::solver::{Blueprint, SolverCode};
use super::{Code, CompileError, Environment, MexRules, Unit};
use codegen::Codegen;
use routines::InSolver;

/// Larger bodies would take longer to compile than to interpret.
const MAX_NODES: usize = 5000;

/// A unit takes the activation, its arguments, a pointer that depends on its kind, and the frame.
const UNIT_ARITY: usize = 4;

/// What one function is generated for.
enum Job<'j> {
    Unit(&'j Unit),
    Solver { blueprint: &'j Blueprint<'j>, ids: &'j [FuncId], index: usize },
    Nothing { arity: usize },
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
}

impl Compiler {
    /// Returns `None` where the host cannot run generated code.
    pub fn new() -> Option<Self> {
        if cfg!(any(not(target_pointer_width = "64"), target_endian = "big")) {
            return None;
        }
        let mut flags = settings::builder();
        let verify = if cfg!(debug_assertions) { "true" } else { "false" };
        for (name, value) in [("opt_level", "speed"), ("is_pic", "false"), ("enable_verifier", verify)] {
            flags.set(name, value).ok()?;
        }
        let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
        let module = JITModule::new(JITBuilder::with_isa(isa, cranelift_module::default_libcall_names()));
        let memory = Rc::new(RefCell::new(CodeMemory(Some(module))));
        Some(Self { memory, builder_context: FunctionBuilderContext::new() })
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
        let id = self.declare(UNIT_ARITY)?;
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
        let ids =
            functions.iter().map(|(function, _)| self.declare(function.arity(plan))).collect::<Result<Vec<_>, _>>()?;
        let define = |(index, &id)| self.define(id, Job::Solver { blueprint, ids: &ids, index }, environment);
        let requirements: Vec<_> = ids.iter().enumerate().map(define).collect();
        // The others call a function that has failed, so the module could not be finalised without it.
        for index in requirements.iter().positions(Result::is_err) {
            self.define(ids[index], Job::Nothing { arity: functions[index].0.arity(plan) }, environment)?;
        }
        let addresses = self.finalize(&ids)?;
        Ok(SolverCode { addresses, requirements: requirements.into_iter().collect::<Result<_, _>>()? })
    }

    /// Declares a function from so many words to one.
    fn declare(&mut self, arity: usize) -> Result<FuncId, CompileError> {
        let mut memory = self.memory.borrow_mut();
        let module = memory.0.as_mut().ok_or(CompileError::Refused)?;
        let mut signature = module.make_signature();
        (signature.params, signature.returns) = (vec![AbiParam::new(I64); arity], vec![AbiParam::new(I64)]);
        module.declare_anonymous_function(&signature).or(Err(CompileError::Refused))
    }

    fn define(&mut self, id: FuncId, job: Job, environment: &dyn Environment) -> Result<Requirements, CompileError> {
        let mut memory = self.memory.borrow_mut();
        let module = memory.0.as_mut().ok_or(CompileError::Refused)?;
        let (mut context, target) = (module.make_context(), module.target_config());
        let builder = FunctionBuilder::new(&mut context.func, &mut self.builder_context);
        let mut requirements = match job {
            Job::Unit(unit) => {
                let (mut codegen, arguments) = Codegen::begin(builder, UNIT_ARITY, environment);
                codegen.unit(unit, arguments[1], arguments[2]);
                codegen.fill_exits();
                codegen.finish(target, |this| this.calls_helpers.then_some([arguments[0], arguments[3]]))
            }
            Job::Solver { blueprint: &Blueprint { plan, states, control, functions }, ids, index } => {
                let routines =
                    ids[..states.len()].iter().map(|&id| module.declare_func_in_func(id, builder.func)).collect();
                let (function, frames) = &functions[index];
                let (codegen, arguments) = Codegen::begin(builder, function.arity(plan), environment);
                codegen.solver_function(
                    *function,
                    InSolver { plan, states, control, routines },
                    frames,
                    &arguments,
                    target,
                )
            }
            Job::Nothing { arity } => {
                let (mut codegen, _) = Codegen::begin(builder, arity, environment);
                codegen.leave(Exit::Done);
                codegen.finish(target, |_| None)
            }
        }?;
        let defined = module.define_function(id, &mut context);
        debug_assert!(defined.is_ok(), "{defined:?}");
        requirements.pinned.push(Box::new(self.memory.clone()));
        defined.map(|()| requirements).or(Err(CompileError::Refused))
    }

    fn finalize(&mut self, ids: &[FuncId]) -> Result<Vec<*const u8>, CompileError> {
        let mut memory = self.memory.borrow_mut();
        let module = memory.0.as_mut().ok_or(CompileError::Refused)?;
        module.finalize_definitions().or(Err(CompileError::Refused))?;
        Ok(ids.iter().map(|&id| module.get_finalized_function(id)).collect())
    }
}
