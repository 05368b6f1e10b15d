//! usage: quern-bench-ark LOG_SIZE
//!
//! Prints the median milliseconds of a proof of the circuit of `quern bench groth16`, from its matrices and its whole
//! witness, as ark-circom proves. Each proof is verified, which is not counted.

use std::env;
use std::time::Instant;

use ark_bn254::{Bn254, Fr};
use ark_groth16::{prepare_verifying_key, Groth16};
use ark_relations::gr1cs::{
    ConstraintSynthesizer, ConstraintSystem, ConstraintSystemRef, Result, R1CS_PREDICATE_LABEL,
};
use ark_relations::lc;
use ark_std::UniformRand;

const RUNS: usize = 3;

/// So many squarings, of which the last gives the one public input.
#[derive(Clone, Copy)]
struct Chain(usize, Fr);

impl ConstraintSynthesizer<Fr> for Chain {
    fn generate_constraints(self, system: ConstraintSystemRef<Fr>) -> Result<()> {
        let Chain(rows, mut value) = self;
        let mut variable = system.new_witness_variable(|| Ok(value))?;
        for row in 1..=rows {
            value *= value;
            let square = if row < rows {
                system.new_witness_variable(|| Ok(value))?
            } else {
                system.new_input_variable(|| Ok(value))?
            };
            system.enforce_r1cs_constraint(|| lc!() + variable, || lc!() + variable, || lc!() + square)?;
            variable = square;
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    let log_size: u32 =
        env::args().nth(1).and_then(|it| it.parse().ok()).expect("usage: quern-bench-ark LOG_SIZE");
    let (mut random, rows) = (ark_std::test_rng(), (1 << log_size) - 2);
    let (chain, system) = (Chain(rows, Fr::rand(&mut random)), ConstraintSystem::new_ref());
    let key = Groth16::<Bn254>::generate_random_parameters_with_reduction(chain, &mut random)?;
    chain.generate_constraints(system.clone())?;
    system.finalize();
    let matrices = &system.to_matrices()?[R1CS_PREDICATE_LABEL];
    let witness = [system.instance_assignment()?, system.witness_assignment()?].concat();

    let mut times = Vec::new();
    for _ in 0..=RUNS {
        let (r, s, start) = (Fr::rand(&mut random), Fr::rand(&mut random), Instant::now());
        let proof = Groth16::<Bn254>::create_proof_with_reduction_and_matrices(
            &key, r, s, matrices, 2, rows, &witness,
        )?;
        times.push(start.elapsed());
        assert!(Groth16::<Bn254>::verify_proof(&prepare_verifying_key(&key.vk), &proof, &witness[1..2])?);
    }
    times[1..].sort();
    println!("{:.1}", 1e3 * times[1 + RUNS / 2].as_secs_f64());
    Ok(())
}
