//! The simulator, against results that are known in closed form.

mod common;

use std::f64::consts::{FRAC_1_SQRT_2, PI};

use common::{context, kind};
use quern::sim::{
    Angle, Ansatz, Channel, Circuit, CircuitOptions, Complex64, Controls, Method, Noise, Pauli, Precision,
    Simulation, Simulator, NO_CONTROLS,
};
use quern::ErrorKind;

const Y0: Pauli = Pauli { x: 1, z: 1 };
const Z0: Pauli = Pauli { x: 0, z: 1 };
const X0: Pauli = Pauli { x: 1, z: 0 };

#[track_caller]
fn assert_close(got: &[f64], wanted: &[f64]) {
    assert_eq!(got.len(), wanted.len());
    assert!(got.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 1e-12), "{got:?} is not {wanted:?}");
}

fn parts(numbers: &[Complex64]) -> Vec<f64> {
    numbers.iter().flat_map(|number| [number.re, number.im]).collect()
}

fn circuit(body: &str, options: &CircuitOptions) -> quern::Result<Circuit> {
    Circuit::parse(&format!("include \"stdgates.inc\";\n{body}"), options)
}

#[test]
fn a_bell_pair_has_its_amplitudes_and_correlations() -> quern::Result<()> {
    let mut sim = Simulator::new(&context(), 2, Precision::Complex128)?;
    sim.h(0, NO_CONTROLS)?;
    sim.cx(0, 1)?;
    sim.phase(PI / 2.0, Controls { ones: 3, zeros: 0 })?;
    assert_close(&parts(&sim.to_vec()?), &[FRAC_1_SQRT_2, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, FRAC_1_SQRT_2]);
    assert_close(&sim.expectation(&[Z0, Pauli { x: 0, z: 3 }, Pauli { x: 3, z: 1 }])?, &[0.0, 1.0, 1.0]);
    assert_close(&sim.probabilities(&[1])?, &[0.5, 0.5]);
    assert_close(&parts(&sim.partial_trace(&[0])?), &[0.5, 0.0, 0.0, 0.0, 0.0, 0.0, 0.5, 0.0]);
    assert!(sim.sample(50)?.iter().all(|shot| [0, 3].contains(shot)));
    assert_eq!(sim.measure(0)?, sim.measure(1)?);
    Ok(())
}

#[test]
fn a_matrix_is_read_row_by_row_and_a_state_may_be_written() -> quern::Result<()> {
    let number = |re: i32| Complex64::from(f64::from(re));
    let mut sim = Simulator::new(&context(), 2, Precision::Complex128)?;
    sim.write(0, &[1, 10, 100, 1000].map(number))?;
    sim.multiplexer(&[0], &[1], &[1, 2, 3, 4, 0, 1, 1, 0].map(number), NO_CONTROLS)?;
    sim.diagonal(&[1], &[1, -1].map(number), NO_CONTROLS)?;
    let mut copy = Simulator::new(sim.context(), 2, Precision::Complex128)?;
    copy.copy_from(&sim)?;
    assert_eq!(copy.amplitudes(&[3, 0, 1])?, [-100, 21, 43].map(number));
    Ok(())
}

#[test]
fn sizes_that_do_not_fit_are_errors() -> quern::Result<()> {
    let mut sim = Simulator::new(&context(), 2, Precision::Complex64)?;
    let other = Simulator::new(&context(), 2, Precision::Complex64)?;
    let channel = Channel::depolarizing(2, 0.1)?;
    for result in [
        sim.matrix(&[0, 1], &[Complex64::ONE; 4], NO_CONTROLS),
        sim.diagonal(&[0; 70], &[], NO_CONTROLS),
        sim.x(2, NO_CONTROLS),
        sim.copy_from(&other),
        sim.read(3, &mut [Complex64::ZERO; 2]),
        Noise::new()?.add("cx", Some(&[0]), &channel),
        Channel::kraus(1, &[Complex64::ONE; 5]).map(drop),
    ] {
        assert_eq!(kind(result), Some(ErrorKind::Invalid));
    }
    assert_eq!(kind(sim.sample(usize::MAX)), Some(ErrorKind::NoMemory));
    Ok(())
}

#[test]
fn a_density_matrix_takes_a_whole_channel() -> quern::Result<()> {
    let mut rho = Simulator::density_matrix(&context(), 1, Precision::Complex128)?;
    let damping = [1.0, 0.0, 0.0, 0.8, 0.0, 0.6, 0.0, 0.0].map(Complex64::from);
    rho.x(0, NO_CONTROLS)?;
    rho.channel(&[0], &Channel::kraus(1, &damping)?)?;
    assert_close(&parts(&rho.to_vec()?), &[0.36, 0.0, 0.0, 0.0, 0.0, 0.0, 0.64, 0.0]);
    Ok(())
}

#[test]
fn a_noisy_circuit_gives_its_counts_and_a_seed_repeats_them() -> quern::Result<()> {
    let mut noise = Noise::new()?;
    noise.add("x", Some(&[0]), &Channel::pauli(1, &[(X0, 0.25), (Pauli::default(), 0.75)])?)?;
    noise.add_readout(Some(1), 1.0, 0.0)?;
    let options = CircuitOptions { noise: Some(&noise), ..Default::default() };
    let circuit = circuit("qubit[2] q; bit[2] c; x q[0]; c = measure q;", &options)?;
    drop(noise);
    for method in [Method::StateVector, Method::DensityMatrix] {
        let how = Simulation { method, ..Simulation::shots(10_000) };
        let results = circuit.simulate(&context(), &how)?;
        assert_eq!((results.method, results.counts["10"] + results.counts["11"]), (method, 10_000));
        assert!(results.counts["10"].abs_diff(2500) < 300);
        assert_eq!(circuit.simulate(&context(), &Simulation { seed: Some(results.seed), ..how })?, results);
    }
    Ok(())
}

#[test]
fn a_circuit_gives_its_unitary_and_names_the_line_of_a_fault() -> quern::Result<()> {
    let how = Simulation { method: Method::Unitary, ..Simulation::shots(1) };
    let results = circuit("qubit q; y q;", &Default::default())?.simulate(&context(), &how)?;
    assert_close(&results.saved[0].values, &[0.0, 0.0, 0.0, -1.0, 0.0, 1.0, 0.0, 0.0]);
    let error = circuit("qubit q;\nnonsense q;", &Default::default()).err().unwrap();
    assert!(error.message.starts_with("circuit:3:"), "{error}");
    Ok(())
}

#[test]
fn parameters_are_bound_and_differentiated() -> quern::Result<()> {
    let options = CircuitOptions { parameters: &[("t", 0.0)], inputs: &[("k", 2.0)], noise: None };
    let mut circuit = circuit("input float k; input float t; qubit q; ry(k * t) q;", &options)?;
    let mut sim = Simulator::new(&context(), circuit.qubits(), Precision::Complex128)?;
    circuit.bind(&[0.3])?;
    circuit.apply(&mut sim)?;
    assert_close(&sim.expectation(&[Z0])?, &[0.6f64.cos()]);

    let mut built = Ansatz::new(1, 1)?;
    built.rotation(Y0, Angle { parameter: 0, factor: 2.0, offset: 0.0 }, NO_CONTROLS)?;
    let ((s, c), (s2, c2)) = (0.6f64.sin_cos(), 1f64.sin_cos());
    for ansatz in [built, Ansatz::from_circuit(&circuit)?] {
        let got = ansatz.gradients(&context(), &[0.3, 0.5], &[&[(Z0, 1.0)], &[(X0, 3.0)]])?;
        assert_close(&got.values, &[c, 3.0 * s, c2, 3.0 * s2]);
        assert_close(&got.gradients, &[-2.0 * s, 6.0 * c, -2.0 * s2, 6.0 * c2]);
        assert_close(&ansatz.values(&context(), &[0.5], &[&[(Z0, 1.0)]])?, &[c2]);
    }
    Ok(())
}
