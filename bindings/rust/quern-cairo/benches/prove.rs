//! Times a Cairo program's proof beside stwo-cairo's, with its default parameters, and compares their bytes. Both
//! keep their preprocessed trees.
//!
//! usage: prove [ROUNDS [BUILTIN_ROUNDS [small]]]

#[path = "../tests/programs/mod.rs"]
mod programs;

use std::time::Instant;

use programs::upstream::{self, bytes_of};
use quern_cairo::{Prover, DEFAULT_PARAMETERS};
use quern_stwo::current_device;
use stwo::core::vcs_lifted::blake2_merkle::Blake2sMerkleChannel as Blake2s;
use stwo_cairo_common::preprocessed_columns::preprocessed_trace::PreProcessedTraceVariant;

/// In ms.
fn time<T>(run: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = run();
    (start.elapsed().as_secs_f64() * 1e3, result)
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

    let (setup, ours) = time(|| Prover::<Blake2s>::new(parameters));
    println!("quern's preprocessed tree: {setup:.0} ms");
    let prove = || {
        let input = input.clone();
        let (writing, witness) = time(|| ours.witness(input));
        let (proving, proof) = time(|| ours.prove_witness(witness, parameters.channel_salt).unwrap());
        println!("quern: {:.0} ms, of which write_trace {writing:.0}", writing + proving);
        (writing, proving, proof)
    };
    let (_, (writing, proving, proof)) = (prove(), prove());
    println!("quern's peak device memory: {} MiB", device.memory().unwrap().peak >> 20);
    drop(ours);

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
        "stwo-cairo: {simd:.0} ms; ratio {:.2}, and {:.2} without write_trace",
        simd / (writing + proving),
        (simd - writing) / proving
    );
}
