//! The reduction alone, against OpenVM's reference prover and its verifier.

mod jobs;

use std::{env, fs};

use jobs::{Job, Shape};
use openvm_stark_backend::p3_field::{PrimeCharacteristicRing, TwoAdicField};
use openvm_stark_backend::poly_common::eval_eq_uni;
use openvm_stark_backend::proof::StackingProof;
use openvm_stark_backend::prover::poly::evals_eq_hypercube;
use openvm_stark_backend::prover::stacked_reduction::{prove_stacked_opening_reduction, StackedReductionCpu};
use openvm_stark_backend::prover::{MatrixDimensions, ReferenceDevice};
use openvm_stark_backend::verifier::stacked_reduction::verify_stacked_reduction;
use openvm_stark_backend::FiatShamirTranscript;
use openvm_stark_sdk::config::baby_bear_poseidon2::{
    default_duplex_sponge, BabyBearPoseidon2Config as SC, DuplexSponge, EF, F,
};
use quern_openvm::{Context, Options, QuernDevice, QuernReduction};
use rand::{rngs::StdRng, Rng, SeedableRng};
use serde_json::{json, Value};

fn context() -> Context {
    Context::new(&Options::default()).unwrap()
}

fn random_job(seed: u64) -> Job {
    let mut random = StdRng::seed_from_u64(seed);
    let l_skip = seed as usize % 10;
    let n_stack = random.random_range(0..=14 - l_skip);
    let mut shapes = Vec::new();
    for commitment in 0..random.random_range(1..4) {
        // OpenVM's verifier takes one need_rot for each commitment after the first.
        let rotated = random.random();
        let mut traces: Vec<Shape> = Vec::new();
        for trace in 0..random.random_range(1..7) {
            let log_height = random.random_range(0..=l_skip + n_stack);
            let widest = if log_height.max(l_skip) < 8 && random.random() { 150 } else { 6 };
            let width = random.random_range(usize::from(trace == 0)..widest);
            traces.push((log_height, width, if commitment == 0 { random.random() } else { rotated }));
        }
        traces.sort_by_key(|shape| std::cmp::Reverse(shape.0));
        shapes.push(traces);
    }
    Job::new(l_skip, n_stack, shapes, seed)
}

fn reference(job: &Job, transcript: &mut DuplexSponge) -> (StackingProof<SC>, Vec<EF>) {
    let (device, data) = (ReferenceDevice::new(job.config()), job.commit());
    prove_stacked_opening_reduction::<SC, _, _, _, StackedReductionCpu<SC>>(
        &device,
        transcript,
        job.n_stack,
        data.iter().collect(),
        job.need_rot(),
        &job.r,
    )
}

/// For each trace of each commitment, its columns at r, each followed by its rotation if it has one.
fn claims(job: &Job) -> Vec<Vec<Vec<EF>>> {
    let mut matrices = job.traces.iter().flatten();
    let mut of_trace = |&(log_height, width, rotated): &Shape| {
        if width == 0 {
            return Vec::new();
        }
        let (matrix, bits) = (matrices.next().unwrap(), log_height.min(job.l_skip));
        let r_0 = job.r[0].exp_power_of_2(job.l_skip - bits);
        let low: Vec<_> = EF::two_adic_generator(bits)
            .powers()
            .take(1 << bits)
            .map(|z| eval_eq_uni(bits, z, r_0))
            .collect();
        let high = evals_eq_hypercube(&job.r[1..=log_height - bits]);
        let at_r = |column: usize, shift: usize| -> EF {
            let (cells, height) = (matrix.column(column), matrix.height());
            (0..height)
                .map(|row| low[row % low.len()] * high[row >> bits] * cells[(row + shift) % height])
                .sum()
        };
        (0..width)
            .flat_map(|column| (0..=usize::from(rotated)).map(move |shift| at_r(column, shift)))
            .collect()
    };
    job.shapes.iter().map(|shapes| shapes.iter().map(&mut of_trace).collect()).collect()
}

fn verify(job: &Job, proof: &StackingProof<SC>) -> Vec<EF> {
    let claims = claims(job);
    let mut parts: Vec<_> = claims[0].iter().map(|common| vec![common.clone()]).collect();
    parts[0].extend(claims[1..].iter().map(|traces| traces.concat()));
    let layouts: Vec<_> = job.commit().into_iter().map(|data| data.layout).collect();
    let domain: Vec<_> = Iterator::collect(F::two_adic_generator(job.l_skip).powers().take(1 << job.l_skip));
    let transcript = &mut default_duplex_sponge();
    verify_stacked_reduction(
        transcript,
        proof,
        &layouts,
        &job.need_rot(),
        job.l_skip,
        job.n_stack,
        &parts,
        &job.r,
        &domain,
    )
    .unwrap()
}

#[test]
fn proofs_of_random_shapes_equal_the_reference_and_verify() {
    let context = context();
    for seed in 0..200 {
        let job = random_job(seed);
        let (device, data) = (QuernDevice::new(context.clone(), job.config()), job.commit());
        let ours = prove_stacked_opening_reduction::<SC, _, _, _, QuernReduction>(
            &device,
            &mut default_duplex_sponge(),
            job.n_stack,
            data.iter().collect(),
            job.need_rot(),
            &job.r,
        );
        assert!(ours == reference(&job, &mut default_duplex_sponge()), "seed {seed}");
        assert_eq!(verify(&job, &ours.0), ours.1, "seed {seed}");
        let direct =
            device.reduce(&mut default_duplex_sponge(), &Vec::from_iter(&data), &job.need_rot(), &job.r);
        assert!(direct.unwrap() == ours, "seed {seed}");
    }
}

#[test]
fn a_job_over_the_budget_streams_and_gives_the_same_proof() {
    let context = Context::new(&Options { memory_limit: Some(1 << 20), ..Options::default() }).unwrap();
    if context.device().id.starts_with("cpu") {
        return eprintln!("skipped: the CPU has nowhere to stream from; set QUERN_DEVICE");
    }
    let job = Job::new(4, 10, vec![vec![(13, 100, true), (9, 30, false), (2, 5, true)]], 1);
    let device = QuernDevice::new(context.clone(), job.config());
    let ours = device.reduce(&mut default_duplex_sponge(), &[&job.commit()[0]], &job.need_rot(), &job.r);
    assert!(ours.unwrap() == reference(&job, &mut default_duplex_sponge()));
    assert!(context.fallback().unwrap().contains("streams its data"));
}

#[test]
fn inconsistent_inputs_give_errors() {
    let job = Job::new(2, 3, vec![vec![(4, 3, true), (1, 2, false)]], 1);
    let (device, data) = (QuernDevice::new(context(), job.config()), job.commit().remove(0));
    let refusal = |data, need_rot: &[Vec<bool>], r: &[EF]| {
        device.reduce(&mut default_duplex_sponge(), &[data], need_rot, r).unwrap_err().message
    };
    assert!(refusal(&data, &job.need_rot(), &job.r[1..]).contains("the tallest trace needs 3"));
    assert!(refusal(&data, &job.need_rot(), &job.r.repeat(2)).contains("the tallest trace needs 3"));
    assert!(refusal(&data, &[vec![true]], &job.r).contains("one need_rot for each trace"));
    assert!(refusal(&data, &[], &job.r).contains("its list of need_rot"));
    let (mut moved, mut cut) = (data.clone(), data.clone());
    moved.layout.sorted_cols[3].2.row_idx += 4;
    assert!(refusal(&moved, &job.need_rot(), &job.r).contains("end to end"));
    cut.matrix.values.truncate(32);
    assert!(refusal(&cut, &job.need_rot(), &job.r).contains("smaller than its layout"));
    let other = Job::new(1, 4, job.shapes.clone(), 1).commit().remove(0);
    assert!(refusal(&other, &job.need_rot(), &job.r).contains("another l_skip"));
}

fn sample_words(mut transcript: DuplexSponge) -> Value {
    // SAFETY: an element is four words.
    json!(unsafe {
        std::mem::transmute::<EF, [u32; 4]>(FiatShamirTranscript::<SC>::sample_ext(&mut transcript))
    })
}

/// Case k has the seed k. Its answers are what a new sponge samples after the proof, and after the claims. With
/// `QUERN_REWRITE` set, this writes them instead.
#[test]
fn the_fixture_of_the_c_tests_is_what_openvm_gives() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../tests/fixtures/stacked/proofs.json");
    let text = fs::read_to_string(path).unwrap();
    let mut lines = Vec::new();
    for (seed, mut case) in (0..).zip(serde_json::from_str::<Vec<Value>>(&text).unwrap()) {
        let number = |key: &str| case[key].as_u64().unwrap() as usize;
        let shapes = serde_json::from_value(case["commitments"].clone()).unwrap();
        let job = Job::new(number("l_skip"), number("n_stack"), shapes, seed);
        let (mut after_proof, mut after_claims) = (default_duplex_sponge(), default_duplex_sponge());
        reference(&job, &mut after_proof);
        for (shape, claims) in job.shapes.iter().flatten().zip(claims(&job).concat()) {
            for claim in claims
                .into_iter()
                .flat_map(|claim| [claim, EF::ZERO].into_iter().take(2 - usize::from(shape.2)))
            {
                FiatShamirTranscript::<SC>::observe_ext(&mut after_claims, claim);
            }
        }
        case["after_proof"] = sample_words(after_proof);
        case["after_claims"] = sample_words(after_claims);
        lines.push(case.to_string());
    }
    let answers = format!("[\n{}\n]\n", lines.join(",\n"));
    match env::var_os("QUERN_REWRITE") {
        Some(_) => fs::write(path, answers).unwrap(),
        None => assert_eq!(text, answers),
    }
}
