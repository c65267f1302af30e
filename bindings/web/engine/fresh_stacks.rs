//! Lets the host move a deep recursion to a new stack.

use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = gamelangHost)]
extern "C" {
    /// Calls `run_work` with this address, on a new stack, before it returns.
    #[wasm_bindgen(js_name = runOnFreshStack)]
    fn run_on_fresh_stack(address: usize);
}

#[wasm_bindgen]
pub fn use_fresh_stacks() {
    gamelang::set_fresh_stack(|mut work| run_on_fresh_stack((&raw mut work).expose_provenance()));
}

/// # Safety
///
/// The address must be the one that `run_on_fresh_stack` has been given, and that call must not have returned.
#[wasm_bindgen]
#[allow(unsafe_code)]
pub unsafe fn run_work(address: usize) {
    // SAFETY: the caller's frame holds the closure, and leaves it alone until this returns.
    unsafe { (*std::ptr::with_exposed_provenance_mut::<&mut dyn FnMut()>(address))() }
}
