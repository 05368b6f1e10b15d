//! The MSM, the NTT and witnesses with arkworks' types, against arkworks.

use ark_ec::{AffineRepr, CurveGroup, VariableBaseMSM};
use ark_ff::{BigInt, FftField, Field, PrimeField};
use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};
use quern::curves::{Domain, Point, Scalar};
use quern::fflonk::snarkjs::ProvingKey;
use quern::snarkjs::Witness;
use quern::{Context, ErrorKind, Options};

fn context() -> Context {
    Context::new(&Options::default()).unwrap()
}

/// They start with 0, 1 and -1, and the rest are spread over the field.
fn elements<F: Field>(count: usize, seed: u64) -> Vec<F> {
    let spread = (seed..).map(|k| F::from(k + 2).inverse().unwrap());
    [F::ZERO, F::ONE, -F::ONE].into_iter().chain(spread).take(count).collect()
}

fn check_msm<P>(context: &Context)
where
    P: Point<Scalar = P::ScalarField> + AffineRepr<ScalarField: PrimeField<BigInt = BigInt<4>>>,
{
    for count in [0, 1, 3, 300] {
        let mut bases: Vec<P> = elements::<P::ScalarField>(count, 1000)
            .iter()
            .map(|k| (P::generator() * k).into_affine())
            .collect();
        bases.rotate_left(count / 2);
        let scalars = elements(count, 0);
        let wanted = P::Group::msm(&bases, &scalars).unwrap().into_affine();
        assert_eq!(context.msm(&bases, &scalars).unwrap(), wanted, "{count} points");
        let integers: Vec<_> = scalars.iter().map(|scalar| scalar.into_bigint().0).collect();
        assert_eq!(context.msm_integers(&bases, &integers).unwrap(), wanted);
    }
    assert!(context.msm(&[P::generator(); 2], &elements(3, 0)[1..]).unwrap().is_zero());
}

#[test]
fn sums_are_those_of_arkworks() {
    let context = context();
    check_msm::<ark_bn254::G1Affine>(&context);
    check_msm::<ark_bn254::G2Affine>(&context);
    check_msm::<ark_bls12_381::G1Affine>(&context);
    check_msm::<ark_bls12_381::G2Affine>(&context);
}

fn check_ntt<F: Scalar + FftField>(context: &Context) {
    for log_size in [0, 1, 5, 13] {
        let coefficients = elements::<F>(3 + (1 << log_size), 0).split_off(3);
        let plain = Radix2EvaluationDomain::new(1 << log_size).unwrap();
        let coset = plain.get_coset(F::GENERATOR).unwrap();
        let reversed = Domain { reversed: true, ..coset.into() };
        for (theirs, ours) in
            [(plain, Domain::default()), (plain, plain.into()), (coset, coset.into()), (coset, reversed)]
        {
            let (mut got, values) = (coefficients.clone(), theirs.fft(&coefficients));
            let place = |i: usize| if ours.reversed { i.reverse_bits().rotate_left(log_size) } else { i };
            context.ntt_forward(&mut got, &ours).unwrap();
            assert!((0..got.len()).all(|i| got[place(i)] == values[i]), "2^{log_size} elements, {ours:?}");
            context.ntt_inverse(&mut got, &ours).unwrap();
            assert!(got == coefficients);
        }
    }
}

#[test]
fn transforms_are_those_of_arkworks() {
    check_ntt::<ark_bn254::Fr>(&context());
    check_ntt::<ark_bls12_381::Fr>(&context());
}

#[test]
fn a_domain_of_another_size_is_refused() {
    let domain = Radix2EvaluationDomain::<ark_bn254::Fr>::new(16).unwrap().into();
    assert_eq!(context().ntt_forward(&mut elements(8, 0), &domain).unwrap_err().kind, ErrorKind::Invalid);
}

#[test]
fn a_witness_may_be_elements() {
    let zkey = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../tests/fixtures/fflonk/tiny/circuit.zkey");
    let key = ProvingKey::load(&context(), zkey).unwrap();
    let proof = key.prove(Witness::elements(&[1, 19, 2, 4].map(ark_bn254::Fr::from))).unwrap();
    assert_eq!(proof.publics, [[19, 0, 0, 0]]);
}
