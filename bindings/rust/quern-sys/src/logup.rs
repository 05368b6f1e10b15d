//! `quern/circle/logup.h`.

use std::ffi::c_uint;

use crate::{quern_air_step, quern_qm31, Secure, Slices, Status};

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct quern_logup_term {
    pub step: u32,
    pub weight: quern_qm31,
}

#[repr(C)]
pub struct quern_logup_form {
    pub terms: *const quern_logup_term,
    pub count: usize,
    pub constant: quern_qm31,
}

#[repr(C)]
pub struct quern_logup_fraction {
    pub numerator: quern_logup_form,
    pub denominator: quern_logup_form,
    pub batch: u32,
}

#[repr(C)]
pub struct quern_logup {
    pub steps: *const quern_air_step,
    pub step_count: usize,
    pub fractions: *const quern_logup_fraction,
    pub fraction_count: usize,
    pub log_trace_size: c_uint,
}

extern "C" {
    pub fn quern_logup_trace(
        interaction: Secure,
        claimed_sum: *mut quern_qm31,
        logup: *const quern_logup,
        columns: Slices,
        count: usize,
    ) -> Status;
    pub fn quern_logup_accumulate(
        sum: Secure,
        logup: *const quern_logup,
        interaction: Secure,
        weights: *const quern_qm31,
        claimed_sum: quern_qm31,
        columns: Slices,
        count: usize,
        log_blowup: c_uint,
    ) -> Status;
}
