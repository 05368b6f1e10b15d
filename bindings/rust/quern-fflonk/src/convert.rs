//! Between bellman's numbers and points and quern's. Both keep Montgomery limbs, so no arithmetic is needed.

use std::slice;

use fflonk::bellman::bn256::{Fq, Fq2, FqRepr, Fr, FrRepr, G1Affine, G2Affine};
use fflonk::bellman::{CurveAffine, PrimeField};
use quern::fflonk as raw;

pub fn raw_scalars(scalars: &[Fr]) -> &[raw::Fr] {
    const { assert!(size_of::<Fr>() == size_of::<raw::Fr>() && align_of::<Fr>() == align_of::<raw::Fr>()) };
    // SAFETY: an `Fr` holds one array of four limbs, and has no room for anything else.
    unsafe { slice::from_raw_parts(scalars.as_ptr().cast(), scalars.len()) }
}

pub fn scalar(x: raw::Fr) -> Fr {
    Fr::from_raw_repr(FrRepr(x.0)).expect("quern's scalars are reduced")
}

fn coordinate(x: raw::Fq) -> Fq {
    Fq::from_raw_repr(FqRepr(x.0)).expect("quern's coordinates are reduced")
}

pub fn g1(point: raw::G1) -> G1Affine {
    if point == raw::G1::default() {
        return G1Affine::zero();
    }
    G1Affine::from_xy_unchecked(coordinate(point.x), coordinate(point.y))
}

pub fn g2(point: raw::G2) -> G2Affine {
    let [x, y] = [point.x, point.y].map(|[c0, c1]| Fq2 { c0: coordinate(c0), c1: coordinate(c1) });
    G2Affine::from_xy_unchecked(x, y)
}
