//! Whole proofs against stwo-cairo's own prover and verifier, mostly with the smallest preprocessed trace.

mod programs;

use std::fs;
use std::process::Command;

use cairo_air::utils::{deserialize_proof_from_file, ProofFormat};
use cairo_air::verifier::{verify_cairo, verify_cairo_ex};
use programs::upstream::{self, bytes_of};
use quern_cairo::{prove_cairo, ChannelHash, Error, Prover, ProverParameters, DEFAULT_PARAMETERS};
use quern_stwo::{current_device, on_device, Context, Options};
use stwo::core::vcs_lifted::blake2_merkle::{Blake2sM31MerkleChannel, Blake2sMerkleChannel as Blake2s};
use stwo_cairo_adapter::ProverInput;
use stwo_cairo_common::preprocessed_columns::preprocessed_trace::PreProcessedTraceVariant;

const LOG_DOMAIN: u32 = 22;

fn small_parameters() -> ProverParameters {
    let mut parameters = DEFAULT_PARAMETERS;
    parameters.preprocessed_trace = PreProcessedTraceVariant::CanonicalSmall;
    parameters.pcs_config.pow_bits = 10;
    parameters
}

fn run(rounds: i64, builtin_rounds: i64) -> ProverInput {
    programs::run(rounds, builtin_rounds, PreProcessedTraceVariant::CanonicalSmall).0
}

#[test]
fn one_prover_gives_upstreams_proofs_of_several_programs() {
    let (ours, theirs) = (
        Prover::<Blake2s>::new(small_parameters()),
        upstream::prover::<Blake2s>(small_parameters(), LOG_DOMAIN),
    );
    for (rounds, builtin_rounds) in [(3000, 0), (5, 20)] {
        let input = run(rounds, builtin_rounds);
        let proof = ours.prove(input.clone()).unwrap();
        let claim = &proof.claim;
        let heavy = [
            claim.mul_mod_builtin.is_some(),
            claim.partial_ec_mul_window_bits_9.is_some(),
            claim.cube_252.is_some(),
            claim.blake_compress_opcode.is_some(),
            claim.qm_31_add_mul_opcode.is_some(),
        ];
        assert_eq!(heavy, [builtin_rounds > 0; 5]);
        assert!(bytes_of(&proof) == bytes_of(&theirs(input)), "the proofs differ");
        verify_cairo::<Blake2s>(proof.into()).unwrap();
    }
}

#[test]
fn the_other_parameters_count() {
    type Channel = Blake2sM31MerkleChannel;
    let mut parameters = ProverParameters {
        channel_salt: 7,
        store_polynomials_coefficients: true,
        include_all_preprocessed_columns: true,
        ..small_parameters()
    };
    parameters.pcs_config.fri_config.fold_step = 3;
    parameters.pcs_config.lifting_log_size = Some(21);
    let input = run(10, 1);
    let proof = prove_cairo::<Channel>(input.clone(), parameters).unwrap();
    let theirs = upstream::prover::<Channel>(parameters, LOG_DOMAIN)(input);
    assert!(bytes_of(&proof) == bytes_of(&theirs), "the proofs differ");
    verify_cairo_ex::<Channel>(proof.into(), true).unwrap();
}

/// That built-in needs a larger preprocessed trace.
#[test]
fn a_program_that_uses_ec_op_verifies() {
    let preprocessed_trace = PreProcessedTraceVariant::CanonicalWithoutPedersen;
    let (input, _) = programs::run(10, 2, preprocessed_trace);
    let proof =
        prove_cairo::<Blake2s>(input, ProverParameters { preprocessed_trace, ..small_parameters() }).unwrap();
    assert!(proof.claim.partial_ec_mul_generic.is_some());
    verify_cairo::<Blake2s>(proof.into()).unwrap();
}

/// Its 543 million preprocessed cells take about 10 GiB of memory.
#[test]
fn the_default_parameters_give_a_proof_that_verifies() {
    let (input, _) = programs::run(10, 1, DEFAULT_PARAMETERS.preprocessed_trace);
    let proof = prove_cairo::<Blake2s>(input.clone(), DEFAULT_PARAMETERS).unwrap();
    assert!(proof.claim.partial_ec_mul_window_bits_18.is_some());
    // A prover indexes the Pedersen points ahead of each trace.
    let prover = Prover::<Blake2s>::new(DEFAULT_PARAMETERS);
    drop(prover.witness(input.clone()));
    assert!(bytes_of(&prover.prove(input).unwrap()) == bytes_of(&proof));
    verify_cairo::<Blake2s>(proof.into()).unwrap();
}

#[test]
fn an_input_that_lacks_a_step_gives_no_proof() {
    let mut input = run(10, 0);
    input.state_transitions.casm_states_by_opcode.mul_opcode_small.pop().unwrap();
    assert!(matches!(prove_cairo::<Blake2s>(input, small_parameters()), Err(Error::Unbalanced)));
}

#[test]
fn a_memory_limit_gives_the_same_proof() {
    const LIMIT: u64 = 400 << 20;
    if current_device().device().id == "cpu" {
        return eprintln!("skipped: the CPU has nowhere to fall back to");
    }
    let input = run(10, 0);
    let limited = Context::new(&Options { memory_limit: Some(LIMIT), ..Options::default() }).unwrap();
    let proof = on_device(&limited, || prove_cairo::<Blake2s>(input.clone(), small_parameters())).unwrap();
    assert!((1..=LIMIT).contains(&limited.memory().unwrap().peak) && limited.fallback().is_some());
    assert!(bytes_of(&proof) == bytes_of(&prove_cairo::<Blake2s>(input, small_parameters()).unwrap()));
}

#[test]
fn the_command_writes_a_proof_or_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let quern_cairo = |arguments: &[&str]| {
        let done = Command::new(env!("CARGO_BIN_EXE_quern-cairo"))
            .args(arguments)
            .current_dir(&folder)
            .output()
            .unwrap();
        (done.status.code().unwrap(), String::from_utf8(done.stderr).unwrap())
    };
    let parameters = ProverParameters { channel_hash: ChannelHash::Blake2s, ..small_parameters() };
    let text = serde_json::to_string_pretty(&parameters).unwrap().replace('\n', "\r\n");
    fs::write(path("parameters.json"), format!("\u{feff}{text}")).unwrap();
    fs::write(path("input.json"), serde_json::to_vec(&run(10, 0)).unwrap()).unwrap();
    assert_eq!(
        quern_cairo(&["input.json", "proof.json", "--parameters", "parameters.json"]),
        (0, String::new())
    );
    for (arguments, cause) in [
        (["parameters.json", "proof.json"], "parameters.json: missing field"),
        (["absent.json", "proof.json"], "absent.json: No such file"),
        (["input.json", "./input.json"], "is an input"),
        (["input.json", "absent/proof.json"], "absent/proof.json: No such file"),
        (["input.json", "."], "not a regular file"),
    ] {
        let (code, message) = quern_cairo(&arguments);
        assert!(code == 2 && message.contains(cause), "{message}");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
    verify_cairo::<Blake2s>(deserialize_proof_from_file(&path("proof.json"), ProofFormat::Json).unwrap())
        .unwrap();
}
