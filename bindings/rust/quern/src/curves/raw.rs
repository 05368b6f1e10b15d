//! The C library's types, and the functions of each. Users cannot name these traits.

use std::ffi::{c_uint, c_void};

use quern_sys as sys;
use quern_sys::{quern_context, quern_status};

use super::{bls12_381, bn254, Point, Scalar};

pub type Transform<F> = unsafe extern "C" fn(
    *mut quern_context,
    *mut F,
    c_uint,
    F,
    *const F,
    sys::quern_ntt_order,
) -> quern_status;
type Msm<P> = unsafe extern "C" fn(
    *mut quern_context,
    *mut P,
    *const P,
    *const c_void,
    usize,
    sys::quern_scalar_form,
) -> quern_status;
type Root<F> = unsafe extern "C" fn(u64, c_uint) -> F;

pub trait RawScalar: Copy {
    /// Of the default roots of unity.
    const GENERATOR: u64;
    const ROOT: Root<Self>;
    const FORWARD: Transform<Self>;
    const INVERSE: Transform<Self>;
}

pub trait RawPoint: Copy + Default {
    type Scalar: RawScalar;
    const MSM: Msm<Self>;
}

macro_rules! curve {
    ($curve:ident, $generator:literal, $root:ident, $forward:ident, $inverse:ident, $($group:ident $msm:ident),*) => {
        impl RawScalar for $curve::Fr {
            const GENERATOR: u64 = $generator;
            const ROOT: Root<Self> = sys::$root;
            const FORWARD: Transform<Self> = sys::$forward;
            const INVERSE: Transform<Self> = sys::$inverse;
        }

        // SAFETY: it is its own raw type, and so are the points.
        unsafe impl Scalar for $curve::Fr {
            type Raw = Self;
        }

        $(impl RawPoint for $curve::$group {
            type Scalar = $curve::Fr;
            const MSM: Msm<Self> = sys::$msm;
        }

        unsafe impl Point for $curve::$group {
            type Raw = Self;
            type Scalar = $curve::Fr;
        })*
    };
}

curve! {
    bn254, 5, quern_fr_root_of_unity, quern_ntt_forward_host, quern_ntt_inverse_host,
    G1 quern_msm_host, G2 quern_msm_g2_host
}

curve! {
    bls12_381, 7, quern_bls12_381_fr_root_of_unity, quern_bls12_381_ntt_forward_host, quern_bls12_381_ntt_inverse_host,
    G1 quern_bls12_381_msm_host, G2 quern_bls12_381_msm_g2_host
}
