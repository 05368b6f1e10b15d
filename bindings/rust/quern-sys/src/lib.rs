//! The C API of quern, as far as the `quern` crate uses it. The headers in `api/quern/` are the reference.
#![allow(non_camel_case_types)]

use std::ffi::{c_char, c_int, c_uint, c_void};

pub mod borrow;
pub mod curves;
pub mod fflonk;
pub mod formats;
pub mod groth16;
pub mod kernel;
pub mod logup;
pub mod openvm;
pub mod stacked;

pub type quern_status = c_int;
pub const QUERN_OK: quern_status = 0;
pub const QUERN_INVALID: quern_status = 1;
pub const QUERN_DEVICE: quern_status = 2;
pub const QUERN_NO_MEMORY: quern_status = 3;
pub const QUERN_CANCELLED: quern_status = 4;
pub const QUERN_MISMATCH: quern_status = 5;
pub const QUERN_REJECTED: quern_status = 6;

#[repr(C)]
pub struct quern_context([u8; 0]);
#[repr(C)]
pub struct quern_buffer([u8; 0]);
#[repr(C)]
pub struct quern_stream([u8; 0]);

#[repr(C)]
pub struct quern_device_info {
    pub id: [c_char; 32],
    pub name: [c_char; 128],
    pub detail: [c_char; 96],
    pub is_gpu: bool,
    pub has_doubles: bool,
    pub compute_units: c_uint,
    pub memory: u64,
    pub largest_buffer: u64,
}

#[repr(C)]
pub struct quern_device_details {
    pub uuid: [c_char; 40],
    pub pci_address: [c_char; 16],
    pub wave_width: c_uint,
    pub largest_group: c_uint,
    pub shared_bytes: u32,
}

#[repr(C)]
pub struct quern_observer {
    pub begin: Option<unsafe extern "C" fn(user: *mut c_void, name: *const c_char) -> bool>,
    pub end: Option<unsafe extern "C" fn(user: *mut c_void, name: *const c_char, seconds: f64)>,
    pub waits: bool,
    pub user: *mut c_void,
}

#[repr(C)]
pub struct quern_options {
    pub device: *const c_char,
    pub memory_limit: u64,
    pub on_pressure: c_int,
    pub wait_seconds: f64,
    pub threads: c_uint,
    pub cross_check: *const c_char,
    pub guard_buffers: bool,
    pub log: Option<unsafe extern "C" fn(user: *mut c_void, level: c_int, message: *const c_char)>,
    pub progress: Option<unsafe extern "C" fn(user: *mut c_void, stage: *const c_char, done: f64) -> bool>,
    pub user: *mut c_void,
}

/// In bytes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct quern_memory_stats {
    pub limit: u64,
    pub in_use: u64,
    pub pooled: u64,
    pub peak: u64,
    pub available: u64,
    pub parked: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct quern_slice {
    pub buffer: *mut quern_buffer,
    pub offset: u64,
    pub bytes: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct quern_qm31(pub [u32; 4]);

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct quern_circle_point {
    pub x: quern_qm31,
    pub y: quern_qm31,
}

#[repr(C)]
pub struct quern_secure_column(pub [quern_slice; 4]);

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct quern_fold {
    pub from_circle: bool,
    pub accumulates: bool,
    /// 0 for the canonic domain.
    pub first_point: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct quern_sample {
    pub column: usize,
    pub value: quern_qm31,
    pub weight: quern_qm31,
}

#[repr(C)]
pub struct quern_sample_batch {
    pub point: quern_circle_point,
    pub samples: *const quern_sample,
    pub count: usize,
}

#[repr(C)]
pub struct quern_numerator {
    pub column: quern_secure_column,
    pub point: quern_circle_point,
    pub linear_term: quern_qm31,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum quern_hasher {
    Blake2s,
    Blake2sM31,
    Poseidon252,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum quern_gkr_kind {
    GrandProduct,
    LogUpGeneric,
    LogUpMultiplicities,
    LogUpSingles,
}

#[repr(C)]
pub struct quern_gkr_layer {
    pub kind: quern_gkr_kind,
    pub values: quern_slice,
    pub numerators: quern_slice,
}

#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum quern_air_kind {
    Column,
    Constant,
    Add,
    Subtract,
    Multiply,
    Constraint,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct quern_air_step {
    pub kind: quern_air_kind,
    pub a: u32,
    pub b: u32,
}

#[repr(C)]
pub struct quern_air {
    pub steps: *const quern_air_step,
    pub step_count: usize,
    pub weights: *const quern_qm31,
    pub weight_count: usize,
    pub log_trace_size: c_uint,
}

pub const QUERN_M31: c_int = 1;

/// A `quern_hash` is passed as its eight words.
pub type quern_hash = [u32; 8];

type Slice = quern_slice;
type Slices = *const quern_slice;
type Secure = *const quern_secure_column;
type Point = *const quern_circle_point;
type Status = quern_status;

extern "C" {
    pub fn quern_error() -> *const c_char;
    pub fn quern_context_create(options: *const quern_options, context: *mut *mut quern_context) -> Status;
    pub fn quern_context_destroy(context: *mut quern_context);
    pub fn quern_context_device(context: *const quern_context) -> *const quern_device_info;
    pub fn quern_context_details(context: *const quern_context) -> *const quern_device_details;
    pub fn quern_context_observe(context: *mut quern_context, observer: *const quern_observer) -> Status;
    pub fn quern_context_fallback(context: *const quern_context) -> *const c_char;
    pub fn quern_context_wait(context: *mut quern_context) -> Status;
    pub fn quern_context_memory(context: *mut quern_context, stats: *mut quern_memory_stats) -> Status;
    pub fn quern_context_trim(context: *mut quern_context);

    pub fn quern_buffer_create(
        context: *mut quern_context,
        bytes: u64,
        buffer: *mut *mut quern_buffer,
    ) -> Status;
    pub fn quern_buffer_destroy(buffer: *mut quern_buffer);
    pub fn quern_buffer_write(
        buffer: *mut quern_buffer,
        offset: u64,
        data: *const c_void,
        bytes: u64,
        stream: *mut quern_stream,
    ) -> Status;
    pub fn quern_buffer_read(
        buffer: *mut quern_buffer,
        offset: u64,
        data: *mut c_void,
        bytes: u64,
        stream: *mut quern_stream,
    ) -> Status;
    pub fn quern_buffer_copy(
        to: *mut quern_buffer,
        to_offset: u64,
        from: *mut quern_buffer,
        from_offset: u64,
        bytes: u64,
        stream: *mut quern_stream,
    ) -> Status;
    pub fn quern_buffer_fill(
        buffer: *mut quern_buffer,
        offset: u64,
        value: u8,
        bytes: u64,
        stream: *mut quern_stream,
    ) -> Status;

    pub fn quern_field_scale(field: c_int, out: Slice, a: Slice, factor: quern_qm31) -> Status;
    pub fn quern_circle_prepare(context: *mut quern_context, log_size: c_uint) -> Status;
    pub fn quern_circle_evaluate(
        evaluations: Slices,
        coefficients: Slices,
        count: usize,
        scale: u32,
    ) -> Status;
    pub fn quern_circle_interpolate(
        coefficients: Slices,
        evaluations: Slices,
        count: usize,
        log_blowup: c_uint,
        scale: u32,
    ) -> Status;
    pub fn quern_circle_evaluate_on(
        evaluations: Slices,
        coefficients: Slices,
        count: usize,
        first_point: u32,
    ) -> Status;
    pub fn quern_circle_interpolate_on(
        coefficients: Slices,
        evaluations: Slices,
        count: usize,
        first_point: u32,
    ) -> Status;
    pub fn quern_bit_reverse(columns: Slices, count: usize, element_bytes: c_uint) -> Status;
    pub fn quern_circle_evaluate_at(
        values: *mut quern_qm31,
        coefficients: Slices,
        count: usize,
        point: Point,
    ) -> Status;
    pub fn quern_circle_weights(weights: Slice, point: Point) -> Status;
    pub fn quern_circle_evaluate_weighted(
        values: *mut quern_qm31,
        evaluations: Slices,
        count: usize,
        weights: Slice,
    ) -> Status;
    pub fn quern_fri_fold_line(out: Secure, input: Secure, alpha: quern_qm31) -> Status;
    pub fn quern_fri_fold_circle(out: Secure, input: Secure, alpha: quern_qm31) -> Status;
    pub fn quern_fri_fold(out: Secure, input: Secure, alpha: quern_qm31, how: quern_fold) -> Status;
    pub fn quern_fri_decompose(out: Secure, lambda: *mut quern_qm31, input: Secure) -> Status;
    pub fn quern_quotient_numerators(
        numerators: *mut quern_numerator,
        batches: *const quern_sample_batch,
        batch_count: usize,
        columns: Slices,
        column_count: usize,
    ) -> Status;
    pub fn quern_quotient_combine(
        out: Secure,
        numerators: *const quern_numerator,
        count: usize,
        log_blowup: c_uint,
    ) -> Status;
    pub fn quern_secure_accumulate(sum: Secure, terms: Secure, count: usize) -> Status;
    pub fn quern_air_accumulate(
        sum: Secure,
        air: *const quern_air,
        columns: Slices,
        count: usize,
        log_blowup: c_uint,
    ) -> Status;

    pub fn quern_merkle_next_layer(hasher: quern_hasher, next: Slice, layer: Slice) -> Status;
    pub fn quern_merkle_mixed_layer(
        hasher: quern_hasher,
        layer: Slice,
        children: Slices,
        columns: Slices,
        count: usize,
    ) -> Status;
    pub fn quern_merkle_tree(hasher: quern_hasher, tree: Slice, columns: Slices, count: usize) -> Status;
    pub fn quern_merkle_read_nodes(
        nodes: *mut quern_hash,
        hashes: Slice,
        indices: *const u64,
        count: usize,
    ) -> Status;
    pub fn quern_merkle_read_rows(
        values: *mut u32,
        columns: Slices,
        count: usize,
        log_size: c_uint,
        queries: *const u64,
        query_count: usize,
    ) -> Status;
    pub fn quern_merkle_pack(packed: Slices, layer: Secure) -> Status;
    pub fn quern_grind(
        context: *mut quern_context,
        hasher: quern_hasher,
        digest: *const quern_hash,
        bits: c_uint,
        nonce: *mut u64,
    ) -> Status;

    pub fn quern_mle_fold(folded: Slice, values: Slice, x: quern_qm31) -> Status;
    pub fn quern_mle_fold_base(folded: Slice, values: Slice, x: quern_qm31) -> Status;
    pub fn quern_mle_eq_table(
        table: Slice,
        y: *const quern_qm31,
        variables: c_uint,
        scale: quern_qm31,
    ) -> Status;
    pub fn quern_gkr_next_layer(next: *const quern_gkr_layer, layer: *const quern_gkr_layer) -> Status;
    pub fn quern_gkr_round_sums(
        sums: *mut quern_qm31,
        layer: *const quern_gkr_layer,
        eq: Slice,
        lambda: quern_qm31,
    ) -> Status;
}
