//! Compiles a kernel to machine code with Cranelift.
//!
//! A datum is its flat words, each in a register. Lists that are only looped over are never built: their loops are
//! fused (`streams`). A fault leaves through one exit, with the number of rows done.

mod arithmetic;
mod collect;
mod emit;
mod join;
mod streams;
mod unrolled;

use std::sync::LazyLock;

use cranelift_codegen::ir::{AbiParam, types::I64};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};

use self::unrolled::FixedList;
pub use self::unrolled::Unrolled;
use super::machine::Frame;
use super::program::{Kernel, Program};
use crate::limits::{Fault, Result};

/// A compiled kernel. It holds the addresses of the kernel's nodes, so it lives in the kernel.
pub struct Code {
    entry: extern "C" fn(&mut Frame<'_>) -> usize,
    module: Option<JITModule>,
}

// SAFETY: the module is touched only to free it.
unsafe impl Sync for Code {}

impl Code {
    #[inline]
    pub(super) fn run(&self, frame: &mut Frame<'_>) -> usize {
        (self.entry)(frame)
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        if let Some(module) = self.module.take() {
            // SAFETY: `entry` goes with it.
            unsafe { module.free_memory() };
        }
    }
}

fn cannot_compile(error: impl std::fmt::Display) -> Fault {
    Fault::invalid(format!("cannot compile the expression for this machine: {error}"))
}

static ISA: LazyLock<Result<OwnedTargetIsa>> = LazyLock::new(|| {
    let mut flags = settings::builder();
    let verify = if cfg!(debug_assertions) { "true" } else { "false" };
    for (name, value) in [
        ("opt_level", "speed"),
        ("enable_verifier", verify),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ] {
        flags.set(name, value).map_err(cannot_compile)?;
    }
    cranelift_native::builder().map_err(cannot_compile)?.finish(settings::Flags::new(flags)).map_err(cannot_compile)
});

pub fn compile(kernel: &Kernel, program: &Program, fixed: Option<FixedList>) -> Result<Code> {
    let mut module = JITModule::new(JITBuilder::with_isa(ISA.clone()?, default_libcall_names()));
    let mut context = module.make_context();
    context.func.signature.params.push(AbiParam::new(I64));
    context.func.signature.returns.push(AbiParam::new(I64));
    let mut scratch = FunctionBuilderContext::new();
    emit::kernel(FunctionBuilder::new(&mut context.func, &mut scratch), kernel, program, fixed)
        .finalize(module.target_config());

    let function = module.declare_anonymous_function(&context.func.signature).map_err(cannot_compile)?;
    module.define_function(function, &mut context).map_err(|error| cannot_compile(format!("{error:?}")))?;
    module.finalize_definitions().map_err(cannot_compile)?;
    // SAFETY: the function was declared with this signature.
    let entry = unsafe {
        std::mem::transmute::<*const u8, extern "C" fn(&mut Frame<'_>) -> usize>(
            module.get_finalized_function(function),
        )
    };
    Ok(Code { entry, module: Some(module) })
}
