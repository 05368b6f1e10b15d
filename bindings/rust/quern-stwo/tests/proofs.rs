//! Whole proofs against SimdBackend's, on the device that QUERN_DEVICE names.

mod airs;
mod recorded;

use std::panic::{catch_unwind, AssertUnwindSafe};

use airs::{fibonacci, mixed, plonk, poseidon2, settings, Settings, Statement};
use quern_stwo::{on_device, Context, Options, QuernBackend};
use rayon::prelude::*;
use serde::Serialize;
use stwo::core::channel::MerkleChannel;
use stwo::core::fields::m31::M31;
use stwo::core::proof::StarkProof;
use stwo::core::vcs_lifted::blake2_merkle::{Blake2sM31MerkleChannel, Blake2sMerkleChannel as Blake2s};
use stwo::core::vcs_lifted::poseidon252_merkle::Poseidon252MerkleChannel;
use stwo::prover::backend::simd::SimdBackend;
use stwo::prover::backend::{BackendForChannel, Column};
use stwo::prover::ProvingError;

fn bytes(proof: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(proof).unwrap()
}

fn assert_same_proof<MC: MerkleChannel>(statement: &Statement, settings: Settings)
where
    SimdBackend: BackendForChannel<MC>,
    QuernBackend: BackendForChannel<MC>,
    StarkProof<MC::H>: Serialize,
{
    let ours = statement.prove_quern::<MC>(statement.upload(), settings).unwrap();
    let theirs = statement.prove_simd::<MC>(statement.trees.clone(), settings).unwrap();
    assert!(bytes(&ours) == bytes(&theirs), "the proofs differ with {:?}", settings.config);
    statement.verify::<MC>(ours, settings);
}

/// Each blow-up, with and without stored coefficients, and FRI steps that pack leaves.
fn assert_same_proofs(statement: &Statement, fold_steps: u32) {
    for k in 0..6 {
        let plain = settings(1 + k % 3, 5 + 9 * k as usize, 1 + k % fold_steps, 2 * k);
        assert_same_proof::<Blake2s>(statement, Settings { keep_coefficients: k % 2 == 1, ..plain });
    }
    assert_same_proof::<Blake2sM31MerkleChannel>(statement, settings(1, 10, fold_steps, 9));
    assert_same_proof::<Poseidon252MerkleChannel>(statement, settings(1, 3, 1, 5));
}

fn context(options: Options) -> Context {
    Context::new(&options).unwrap()
}

#[test]
fn wide_fibonacci() {
    for log_size in [1, 2, 3, 4, 5, 8] {
        assert_same_proofs(&fibonacci::statement(log_size, 20), log_size.min(4));
    }
    assert_same_proof::<Blake2s>(&fibonacci::statement(17, 10), settings(1, 70, 1, 18));
}

#[test]
fn poseidon2_with_logup() {
    assert_same_proofs(&poseidon2::statement(4), 2);
    assert_same_proof::<Blake2s>(&poseidon2::statement(9), settings(1, 70, 1, 10));
}

#[test]
fn components_of_mixed_heights() {
    for log_size in [4, 5, 7, 10] {
        assert_same_proofs(&mixed::statement(log_size), 3);
    }
}

#[test]
fn plonk_like_circuits_from_their_base_traces() {
    let (statement, settings) = (plonk::statement(&[5, 9, 4], 4), settings(1, 20, 1, 3));
    let (ours, theirs) = (
        statement.prove_from_base_trace(settings).unwrap(),
        statement.prove_simd::<Blake2s>(statement.trees.clone(), settings).unwrap(),
    );
    assert!(bytes(&ours) == bytes(&theirs), "the proofs differ");
    statement.verify::<Blake2s>(ours, settings);
}

#[test]
fn a_trace_that_is_already_in_a_buffer_gives_the_same_proof() {
    let (statement, settings) = (fibonacci::statement(6, 5), settings(1, 20, 1, 3));
    let words: Vec<_> =
        statement.trees[1].iter().flat_map(|column| column.values.to_cpu()).map(|cell| cell.0).collect();
    let trace = quern_stwo::trace_in(quern_stwo::current_device().upload(&words).unwrap(), 6);
    let prove = |trees| bytes(&statement.prove_quern::<Blake2s>(trees, settings).unwrap());
    assert!(prove(vec![Vec::new(), trace]) == prove(statement.upload()), "the proofs differ");
}

#[test]
fn an_unsatisfied_trace_gives_stwos_error() {
    for mut statement in [fibonacci::statement(6, 8), mixed::statement(6)] {
        statement.trees[1][2].values.set(5, M31(77));
        let outcome = statement.prove_quern::<Blake2s>(statement.upload(), settings(1, 5, 1, 0));
        assert!(matches!(outcome, Err(ProvingError::ConstraintsNotSatisfied)));
    }
}

#[test]
fn two_provers_run_at_once_each_on_its_own_device() {
    let devices = [
        context(Options::default()),
        context(Options { device: Some("cpu:baseline".into()), ..Options::default() }),
    ];
    std::thread::scope(|scope| {
        for (device, log_size) in devices.iter().zip([8, 9]) {
            scope.spawn(move || {
                let statement = mixed::statement(log_size);
                on_device(device, || {
                    (0..5).for_each(|_| assert_same_proof::<Blake2s>(&statement, settings(1, 20, 1, 4)))
                });
            });
        }
    });
    for memory in devices.map(|device| device.memory().unwrap()) {
        assert!(memory.peak > 0 && memory.in_use < memory.peak / 4, "{memory:?}");
    }
}

#[test]
fn what_a_rayon_worker_uploads_goes_to_the_provers_device() {
    let (statement, device, settings) =
        (mixed::statement(6), context(Options::default()), settings(1, 5, 1, 0));
    let trees = &statement.trees;
    let ours = on_device(&device, || {
        let uploaded = trees.par_iter().map(|tree| quern_stwo::upload(tree)).collect();
        statement.prove_quern::<Blake2s>(uploaded, settings).unwrap()
    });
    assert!(device.memory().unwrap().peak > 0);
    assert!(bytes(&ours) == bytes(&statement.prove_simd::<Blake2s>(trees.clone(), settings).unwrap()));
}

/// The CPU has nowhere to fall back to, so there a cap that is too low must end the proof.
#[test]
fn a_memory_cap_gives_the_same_proof_or_on_the_cpu_a_refusal() {
    let (statement, roomy) = (mixed::statement(12), context(Options::default()));
    let prove = || assert_same_proof::<Blake2s>(&statement, settings(1, 20, 1, 4));
    on_device(&roomy, prove);
    assert_eq!(roomy.fallback(), None);
    for share in [2, 8, 1000] {
        let limit = roomy.memory().unwrap().peak / share;
        let capped = context(Options { memory_limit: Some(limit), ..Options::default() });
        if roomy.device().id.starts_with("cpu") {
            let refusal = catch_unwind(AssertUnwindSafe(|| on_device(&capped, prove))).unwrap_err();
            let message = refusal.downcast::<String>().unwrap();
            assert!(message.contains("memory limit"), "{message}");
        } else {
            on_device(&capped, prove);
            assert!(capped.fallback().is_some());
        }
        assert!(capped.memory().unwrap().peak <= limit);
    }
}

#[test]
fn two_hundred_proofs_are_the_same_in_flat_memory() {
    let (statement, device, settings) =
        (mixed::statement(6), context(Options::default()), settings(1, 10, 1, 2));
    let wanted = bytes(&statement.prove_simd::<Blake2s>(statement.trees.clone(), settings).unwrap());
    let prove = || {
        let proof =
            on_device(&device, || statement.prove_quern::<Blake2s>(statement.upload(), settings)).unwrap();
        assert!(bytes(&proof) == wanted);
        let memory = device.memory().unwrap();
        (memory.in_use, memory.pooled, memory.peak)
    };
    let [_, _, settled] = [prove(), prove(), prove()];
    (3..200).for_each(|_| assert_eq!(prove(), settled));
}

#[test]
fn the_estimate_of_memory_is_a_little_above_the_peak() {
    for (statement, log_blowup, keep_coefficients) in [
        (fibonacci::statement(15, 3), 1, false),
        (fibonacci::statement(13, 200), 2, true),
        (poseidon2::statement(11), 1, false),
        (mixed::statement(14), 1, true),
    ] {
        let settings = Settings { keep_coefficients, ..settings(log_blowup, 10, 1, 0) };
        let device = Context::new(&Options::default()).unwrap();
        on_device(&device, || statement.prove_from_base_trace(settings)).unwrap();
        let log_sizes = |tree: &airs::Columns| tree.iter().map(|column| column.domain.log_size()).collect();
        let trees: Vec<_> = statement.trees.iter().map(log_sizes).collect();
        let bound = statement.components.iter().map(|c| c.max_constraint_log_degree_bound()).max().unwrap();
        let need = quern_stwo::proof_need(&trees, bound, settings.config, keep_coefficients);
        let peak = device.memory().unwrap().peak;
        assert!(peak <= need && need <= peak * 3 / 2, "the peak is {peak}, and the estimate {need}");
    }
}
