//! Commits to a polynomial that is given by its values, as KZG does: an inverse NTT, and then an MSM.

use ark_bls12_381::{Fr, G1Affine, G1Projective};
use ark_ec::scalar_mul::ScalarMul;
use ark_ec::PrimeGroup;
use ark_poly::univariate::DensePolynomial;
use ark_poly::Polynomial;
use quern::curves::Domain;
use quern::{Context, Options};

fn main() -> quern::Result<()> {
    let context = Context::new(&Options::default())?;

    // A real setup's powers come from a ceremony, and nobody knows its tau.
    let tau = Fr::from(1234567);
    let exponents: Vec<_> =
        std::iter::successors(Some(Fr::from(1)), |power| Some(tau * power)).take(1024).collect();
    let powers: Vec<G1Affine> = G1Projective::generator().batch_mul(&exponents);

    let mut coeffs: Vec<_> = (0..1024).map(Fr::from).collect();
    context.ntt_inverse(&mut coeffs, &Domain::default())?;
    let commitment = context.msm(&powers, &coeffs)?;

    assert_eq!(commitment, G1Projective::generator() * DensePolynomial { coeffs }.evaluate(&tau));
    println!("{commitment}");
    Ok(())
}
