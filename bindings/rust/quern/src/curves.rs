//! The MSM and the NTT on BN254 and BLS12-381, each in one call on slices in host memory.
//!
//! Elements and coordinates are in Montgomery form, and points are affine, with zeros at infinity. With the feature
//! `arkworks`, the calls take the `Fr`, `G1Affine` and `G2Affine` of `ark-bn254` and `ark-bls12-381` 0.6 as they are.

#[cfg(feature = "arkworks")]
mod arkworks;
mod raw;

use std::ffi::c_void;
use std::mem::transmute_copy;
use std::ptr;

use quern_sys as sys;

use crate::error::require;
use crate::snarkjs::Integer;
use crate::{Context, Result};
use raw::{RawPoint, RawScalar, Transform};

pub mod bn254 {
    pub use crate::fflonk::{Fq, Fr, G1, G2};
}

pub mod bls12_381 {
    pub use quern_sys::{
        quern_bls12_381_fq as Fq, quern_bls12_381_fr as Fr, quern_bls12_381_g1 as G1,
        quern_bls12_381_g2 as G2,
    };
}

/// An element of a curve's scalar field.
///
/// # Safety
/// It has the size and layout of `Raw`, and at least its alignment.
pub unsafe trait Scalar: Copy {
    /// [`bn254::Fr`] or [`bls12_381::Fr`].
    type Raw: RawScalar;
}

/// A point of G1 or G2.
///
/// # Safety
/// As for [`Scalar`].
pub unsafe trait Point: Copy {
    /// `G1` or `G2` of [`bn254`] or [`bls12_381`].
    type Raw: RawPoint;
    type Scalar: Scalar<Raw = <Self::Raw as RawPoint>::Scalar>;
}

/// Where a polynomial's values are: value `i` is at `shift * root^i`.
#[derive(Clone, Copy, Debug)]
pub struct Domain<F> {
    /// Its order is the number of elements. The default is that of arkworks and gnark: a power of 5 on BN254, and of 7
    /// on BLS12-381.
    pub root: Option<F>,
    /// The default is 1.
    pub shift: Option<F>,
    /// Whether value `i` lies at the index with its bits reversed, which saves a pass.
    pub reversed: bool,
}

impl<F> Default for Domain<F> {
    fn default() -> Self {
        Self { root: None, shift: None, reversed: false }
    }
}

impl Context {
    /// The sum of `scalars[i] * bases[i]`. It does not check that the bases are in their group.
    pub fn msm<P: Point>(&self, bases: &[P], scalars: &[P::Scalar]) -> Result<P> {
        self.sum(bases, scalars, sys::QUERN_SCALARS_FR)
    }

    /// The same with plain integers, of any value.
    pub fn msm_integers<P: Point>(&self, bases: &[P], scalars: &[Integer]) -> Result<P> {
        self.sum(bases, scalars, sys::QUERN_SCALARS_INTEGERS)
    }

    fn sum<P: Point, S>(&self, bases: &[P], scalars: &[S], form: sys::quern_scalar_form) -> Result<P> {
        require(bases.len() == scalars.len(), "the bases and the scalars differ in number")?;
        let (mut sum, scalars) = (P::Raw::default(), scalars.as_ptr().cast::<c_void>());
        // SAFETY: both slices have that many items, whose layout is C's.
        unsafe {
            self.call(|context| {
                P::Raw::MSM(context, &mut sum, bases.as_ptr().cast(), scalars, bases.len(), form)
            })?;
            Ok(transmute_copy(&sum))
        }
    }

    /// Turns a polynomial's coefficients, lowest first and a power of two in number, into its values.
    pub fn ntt_forward<F: Scalar>(&self, elements: &mut [F], domain: &Domain<F>) -> Result<()> {
        self.transform(F::Raw::FORWARD, elements, domain)
    }

    /// Turns the values into the coefficients.
    pub fn ntt_inverse<F: Scalar>(&self, elements: &mut [F], domain: &Domain<F>) -> Result<()> {
        self.transform(F::Raw::INVERSE, elements, domain)
    }

    fn transform<F: Scalar>(
        &self,
        call: Transform<F::Raw>,
        elements: &mut [F],
        domain: &Domain<F>,
    ) -> Result<()> {
        require(elements.len().is_power_of_two(), "a transform takes a power of two of elements")?;
        let log_size = elements.len().ilog2();
        let shift = domain.shift.as_ref().map_or(ptr::null(), ptr::from_ref).cast();
        let order = if domain.reversed { sys::QUERN_NTT_REVERSED } else { sys::QUERN_NTT_NATURAL };
        // SAFETY: the slice has 2^log_size elements, whose layout is C's.
        self.call(|context| unsafe {
            let root = domain
                .root
                .map_or_else(|| F::Raw::ROOT(F::Raw::GENERATOR, log_size), |root| transmute_copy(&root));
            call(context, elements.as_mut_ptr().cast(), log_size, root, shift, order)
        })
    }
}
