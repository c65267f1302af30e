//! Generates machine code for a unit, and owns the memory that holds it.

mod codegen;
mod expressions;
mod folds;
mod helpers;
mod ints;
mod lists;
mod loops;
mod moves;
mod queries;

use std::cell::RefCell;
use std::rc::Rc;

use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::FunctionBuilderContext;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::Module;

use super::code::{Activation, CallFrame, Exit, FrameSize, IntBuffer, MexArgs, Requirements};
use super::{Code, CompileError, Environment, MexRules, Unit};
use codegen::Codegen;

/// Larger bodies would take longer to compile than to interpret.
const MAX_NODES: usize = 5000;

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
            Unit::Function(function) => function.body.size(),
            Unit::Cases { clauses, .. } => clauses.iter().map(|clause| clause.expr().size()).sum(),
            Unit::Moves(game) | Unit::Reduce { game, .. } | Unit::Mex { game, .. } => {
                game.expressions().map(|expr| expr.size()).sum()
            }
        };
        let budget = MAX_NODES.checked_sub(nodes).ok_or(CompileError::TooLarge)?;
        let mut memory = self.memory.borrow_mut();
        let module = memory.0.as_mut().ok_or(CompileError::Refused)?;
        let (mut context, target) = (module.make_context(), module.target_config());
        let mut requirements =
            Codegen::generate(&mut context.func, &mut self.builder_context, target, unit, environment, budget)?;
        requirements.pinned.push(Box::new((unit.clone(), self.memory.clone())));
        let id = module.declare_anonymous_function(&context.func.signature).or(Err(CompileError::Refused))?;
        let defined = module.define_function(id, &mut context);
        debug_assert!(defined.is_ok(), "{defined:?}");
        defined.ok().and_then(|()| module.finalize_definitions().ok()).ok_or(CompileError::Refused)?;
        // SAFETY: the function has just been generated for this unit, and its memory is pinned.
        Ok(unsafe { Code::new(module.get_finalized_function(id), unit, requirements) })
    }
}
