//! `api/quern/kernel.h`: users' kernels.

use std::ffi::{c_char, c_int, c_void};

use crate::{quern_context, quern_slice, quern_status};

#[repr(C)]
pub struct quern_module([u8; 0]);
#[repr(C)]
pub struct quern_kernel([u8; 0]);

#[repr(C)]
pub struct quern_source {
    pub name: *const c_char,
    pub text: *const c_char,
}

pub const QUERN_MAX_OPERANDS: usize = 8;

pub const QUERN_READ: c_int = 1;
pub const QUERN_WRITE: c_int = 2;
pub const QUERN_UPDATE: c_int = 3;

/// How the cross-check and the tuner compare what a kernel has written.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum quern_comparison {
    /// A buffer of `float` or `double` as the next two, and any other as bytes.
    AsDeclared,
    /// To within the launch's tolerance.
    Floats,
    Doubles,
    Bytes,
    /// For scratch memory, or a list whose order depends on atomics.
    Uncompared,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct quern_operand {
    pub slice: quern_slice,
    pub access: c_int,
    pub comparison: quern_comparison,
}

/// All zeros is the default of every field.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct quern_launch {
    pub kernel: *const quern_kernel,
    pub operands: [quern_operand; QUERN_MAX_OPERANDS],
    pub args: *const c_void,
    pub args_bytes: usize,
    pub count: u64,
    pub groups: u32,
    pub items: u32,
    pub shared_bytes: u32,
    pub table: *const c_void,
    pub table_bytes: usize,
    pub tolerance: f64,
}

extern "C" {
    pub fn quern_module_compile(
        context: *mut quern_context,
        sources: *const quern_source,
        count: usize,
        module: *mut *mut quern_module,
    ) -> quern_status;
    pub fn quern_module_destroy(module: *mut quern_module);
    pub fn quern_module_kernel(
        module: *const quern_module,
        name: *const c_char,
        kernel: *mut *const quern_kernel,
    ) -> quern_status;
    pub fn quern_kernel_launch(context: *mut quern_context, launch: *const quern_launch) -> quern_status;
    pub fn quern_kernel_tune(
        context: *mut quern_context,
        launches: *const quern_launch,
        count: usize,
        best: *mut usize,
    ) -> quern_status;
}
