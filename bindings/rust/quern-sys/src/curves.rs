//! The calls on host arrays of `quern/bn254.h` and `quern/bls12_381.h`. BN254's types are in [`crate::fflonk`].

use std::ffi::{c_int, c_uint, c_void};

use crate::fflonk::{quern_fr, quern_g1, quern_g2};
use crate::{quern_context, quern_status};

pub const QUERN_SCALARS_FR: c_int = 0;
pub const QUERN_SCALARS_INTEGERS: c_int = 1;
pub const QUERN_NTT_NATURAL: c_int = 0;
pub const QUERN_NTT_REVERSED: c_int = 1;

/// In Montgomery form, lowest limb first.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct quern_bls12_381_fr(pub [u64; 4]);

/// Likewise.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct quern_bls12_381_fq(pub [u64; 6]);

/// All zeros at infinity.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct quern_bls12_381_g1 {
    pub x: quern_bls12_381_fq,
    pub y: quern_bls12_381_fq,
}

/// Real parts first.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct quern_bls12_381_g2 {
    pub x: [quern_bls12_381_fq; 2],
    pub y: [quern_bls12_381_fq; 2],
}

macro_rules! declare {
    (msm: $($msm:ident $point:ty),*; ntt: $($ntt:ident $element:ty),*) => {
        extern "C" {
            $(pub fn $msm(
                context: *mut quern_context,
                sum: *mut $point,
                bases: *const $point,
                scalars: *const c_void,
                count: usize,
                form: c_int,
            ) -> quern_status;)*
            $(pub fn $ntt(
                context: *mut quern_context,
                elements: *mut $element,
                log_size: c_uint,
                root: $element,
                shift: *const $element,
                order: c_int,
            ) -> quern_status;)*
        }
    };
}

declare! {
    msm: quern_msm_host quern_g1,
        quern_msm_g2_host quern_g2,
        quern_bls12_381_msm_host quern_bls12_381_g1,
        quern_bls12_381_msm_g2_host quern_bls12_381_g2;
    ntt: quern_ntt_forward_host quern_fr,
        quern_ntt_inverse_host quern_fr,
        quern_bls12_381_ntt_forward_host quern_bls12_381_fr,
        quern_bls12_381_ntt_inverse_host quern_bls12_381_fr
}

extern "C" {
    pub fn quern_fr_root_of_unity(generator: u64, log_size: c_uint) -> quern_fr;
    pub fn quern_bls12_381_fr_root_of_unity(generator: u64, log_size: c_uint) -> quern_bls12_381_fr;
}
