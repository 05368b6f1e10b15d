//! Times a Cairo program's proof beside stwo-cairo's, with its default parameters, and compares their bytes. Both
//! keep their preprocessed trees. quern proves again within 16 GiB.
//!
//! usage: prove [ROUNDS [BUILTIN_ROUNDS [small]]]

#[path = "../tests/programs/mod.rs"]
mod programs;

use std::sync::Arc;
use std::time::Instant;

use cairo_air::CairoProof;
use programs::upstream::{self, bytes_of};
use quern_cairo::{Prover, ProverParameters, DEFAULT_PARAMETERS};
use quern_stwo::{current_device, on_device, Context, Options};
use stwo::core::vcs_lifted::blake2_merkle::{Blake2sMerkleChannel as Blake2s, Blake2sMerkleHasher};
use stwo_cairo_adapter::ProverInput;
use stwo_cairo_common::preprocessed_columns::preprocessed_trace::PreProcessedTraceVariant;
use stwo_cairo_prover::witness::cairo::create_cairo_claim_generator;

/// In ms.
fn time<T>(run: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = run();
    (start.elapsed().as_secs_f64() * 1e3, result)
}

/// The last of so many proofs, and the times to write its trace and to prove that.
fn time_quern(
    input: &ProverInput,
    parameters: ProverParameters,
    proofs: usize,
) -> (f64, f64, CairoProof<Blake2sMerkleHasher>) {
    let (setup, prover) = time(|| Prover::<Blake2s>::new(parameters));
    println!("quern's preprocessed tree: {setup:.0} ms");
    let mut last = None;
    for input in vec![input.clone(); proofs] {
        let (writing, witness) = time(|| prover.witness(input));
        let (proving, proof) = time(|| prover.prove_witness(witness, parameters.channel_salt).unwrap());
        println!("quern: {:.0} ms, of which write_trace {writing:.0}", writing + proving);
        last = Some((writing, proving, proof));
    }
    println!("quern's peak device memory: {} MiB", current_device().memory().unwrap().peak >> 20);
    last.unwrap()
}

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let count =
        |k: usize, usual| arguments.get(k).map_or(usual, |text| text.parse().expect("a number of rounds"));
    let mut parameters = DEFAULT_PARAMETERS;
    if arguments.get(2).is_some_and(|variant| variant == "small") {
        parameters.preprocessed_trace = PreProcessedTraceVariant::CanonicalSmall;
    }
    let (input, steps) = programs::run(count(0, 380_000), count(1, 256), parameters.preprocessed_trace);
    let device = current_device();
    println!(
        "{steps} steps on {}; SimdBackend on {} threads",
        device.device().id,
        rayon::current_num_threads()
    );

    let (writing, proving, proof) = time_quern(&input, parameters, 3);
    device.trim();
    println!("within 16 GiB:");
    let small = Context::new(&Options { memory_limit: Some(16 << 30), ..Options::default() }).unwrap();
    let (_, _, same) = on_device(&small, || time_quern(&input, parameters, 2));
    assert!(bytes_of(&proof) == bytes_of(&same), "the proof within 16 GiB differs");
    drop(small);

    let (copy, preprocessed) =
        (input.clone(), Arc::new(parameters.preprocessed_trace.to_preprocessed_trace()));
    let (their_writing, _) = time(|| create_cairo_claim_generator(copy, preprocessed).write_trace());
    let tallest = proof
        .claim
        .log_sizes()
        .flatten()
        .into_iter()
        .chain(parameters.preprocessed_trace.to_preprocessed_trace().log_sizes());
    let theirs = upstream::prover::<Blake2s>(parameters, tallest.max().unwrap() + 2);
    let (simd, their_proof) = time(|| theirs(input));
    assert!(bytes_of(&proof) == bytes_of(&their_proof), "the proofs differ");
    println!(
        "stwo-cairo: {simd:.0} ms, of which write_trace {their_writing:.0}; ratio {:.2}, and {:.2} without write_trace",
        simd / (writing + proving),
        (simd - their_writing) / proving
    );
}
