//! arkworks holds elements and affine points as quern does. Rust does not promise the order of their fields, so that
//! is checked when this compiles.

use std::mem::offset_of;

use ark_ec::short_weierstrass::Affine;
use ark_ff::FftField;
use ark_poly::Radix2EvaluationDomain;

use super::{bls12_381, bn254, Domain, Point, Scalar};

macro_rules! curve {
    ($theirs:ident, $ours:ident) => {
        const _: () = assert!(size_of::<$theirs::Fr>() == size_of::<$ours::Fr>());
        const _: () = assert!(offset_of!($theirs::Fq2, c0) == 0);

        // SAFETY: it is four limbs, and nothing else.
        unsafe impl Scalar for $theirs::Fr {
            type Raw = $ours::Fr;
        }

        group!(Affine<$theirs::g1::Config>, $ours::G1, $theirs::Fr);
        group!(Affine<$theirs::g2::Config>, $ours::G2, $theirs::Fr);
    };
}

macro_rules! group {
    ($theirs:ty, $ours:ty, $scalar:ty) => {
        const _: () = assert!(size_of::<$theirs>() == size_of::<$ours>() && offset_of!($theirs, x) == 0);

        // SAFETY: it is x and then y. With no room for a flag, infinity is zeros.
        unsafe impl Point for $theirs {
            type Raw = $ours;
            type Scalar = $scalar;
        }
    };
}

curve!(ark_bn254, bn254);
curve!(ark_bls12_381, bls12_381);

impl<F: FftField> From<Radix2EvaluationDomain<F>> for Domain<F> {
    fn from(domain: Radix2EvaluationDomain<F>) -> Self {
        Self {
            root: Some(domain.group_gen),
            shift: Some(domain.offset).filter(|shift| !shift.is_one()),
            reversed: false,
        }
    }
}
