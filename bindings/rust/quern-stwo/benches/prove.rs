//! Times whole proofs beside SimdBackend's, with blow-up 2, 70 queries and 26 work bits, and compares their bytes.
//!
//! usage: prove [AIR:LOG_ROWS]...
//!
//! The AIRs are fibonacci, poseidon2, mixed, plonk, and heights: four of plonk's circuits, with as many base cells as
//! interaction cells.

#[path = "../tests/airs/mod.rs"]
mod airs;

use std::time::Instant;

use airs::{Settings, Statement};
use quern_stwo::current_device;
use stwo::core::vcs_lifted::blake2_merkle::Blake2sMerkleChannel as Blake2s;

/// The median of the runs after the first, in ms, and the last result. `prepare` is not timed.
fn time<I, T>(runs: usize, prepare: impl Fn() -> I, run: impl Fn(I) -> T) -> (f64, T) {
    let mut result = run(prepare());
    let mut times: Vec<_> = (0..runs)
        .map(|_| {
            let input = prepare();
            current_device().wait().unwrap();
            let start = Instant::now();
            result = run(input);
            start.elapsed().as_secs_f64() * 1e3
        })
        .collect();
    times.sort_by(f64::total_cmp);
    (times[runs / 2], result)
}

/// The coefficients, evaluations and trees of the trace and of the composition polynomial's 8 columns.
fn committed_bytes(statement: &Statement) -> f64 {
    let mut trees: Vec<Vec<_>> =
        statement.trees.iter().map(|tree| tree.iter().map(|c| c.domain.size()).collect()).collect();
    trees.push(vec![*trees.iter().flatten().max().unwrap(); 8]);
    trees
        .iter()
        .map(|rows| 3 * 4 * rows.iter().sum::<usize>() + 4 * 32 * rows.iter().max().unwrap_or(&0))
        .sum::<usize>() as f64
}

/// With `times_lookups`, the statement is one of plonk's.
fn measure(name: &str, statement: &Statement, times_lookups: bool) {
    let (device, settings) = (current_device(), airs::settings(1, 70, 1, 26));
    let runs = if device.device().is_gpu { 5 } else { 1 };
    device.trim();
    let (resident, ours) =
        time(runs, || statement.upload(), |trees| statement.prove_quern::<Blake2s>(trees, settings));
    let (from_host, _) =
        time(runs, || (), |()| statement.prove_quern::<Blake2s>(statement.upload(), settings));
    let (from_base, _) = time(runs, || (), |()| statement.prove_from_base_trace(settings).unwrap());
    let peak = device.memory().unwrap().peak as f64 / committed_bytes(statement);
    device.trim();
    // SimdBackend gets the better of Stwo's two ways to evaluate at a point.
    let simd = |keep_coefficients| {
        time(
            1,
            || statement.trees.clone(),
            |trees| statement.prove_simd::<Blake2s>(trees, Settings { keep_coefficients, ..settings }),
        )
    };
    let ((without, theirs), (with, _)) = (simd(false), simd(true));
    let (ours, simd) = (ours.unwrap(), without.min(with));
    assert!(
        serde_json::to_vec(&ours).unwrap() == serde_json::to_vec(&theirs.unwrap()).unwrap(),
        "the proofs differ"
    );
    statement.verify::<Blake2s>(ours, settings);
    println!(
        "{name:14} {resident:10.1} {from_host:10.1} {from_base:10.1} {simd:10.1} {:8.2} {peak:6.2}",
        simd / resident
    );
    if times_lookups {
        let (lookups, _) = time(1, || (), |()| airs::plonk::interaction_traces(&statement.trees));
        let ratio = (lookups + simd) / from_base;
        println!(
            "{:14} SIMD's lookups take {lookups:.1} more; from the base trace, the speed-up is {ratio:.2}",
            ""
        );
    }
}

fn main() {
    let device = current_device().device();
    let mut names: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    if names.is_empty() {
        names =
            if device.is_gpu { ["fibonacci:23", "poseidon2:20"] } else { ["fibonacci:20", "poseidon2:16"] }
                .map(Into::into)
                .into();
    }
    println!(
        "{}: {}; SimdBackend on {} threads; times in ms",
        device.id,
        device.name,
        rayon::current_num_threads()
    );
    println!(
        "{:14} {:>10} {:>10} {:>10} {:>10} {:>8} {:>6}",
        "AIR", "resident", "from host", "base trace", "SIMD", "speed-up", "memory"
    );
    for name in names {
        let statement = match name.split_once(':').map(|(air, log_rows)| (air, log_rows.parse())) {
            Some(("fibonacci", Ok(log_rows))) => airs::fibonacci::statement(log_rows, 100),
            Some(("poseidon2", Ok(log_rows))) => airs::poseidon2::statement(log_rows),
            Some(("mixed", Ok(log_rows))) => airs::mixed::statement(log_rows),
            Some(("plonk", Ok(log_rows))) => airs::plonk::statement(&[log_rows], 0),
            Some(("heights", Ok(log_rows))) => {
                airs::plonk::statement(&[0, 1, 3, 6].map(|less| log_rows - less), 4)
            }
            _ => panic!("'{name}' is not AIR:LOG_ROWS, with fibonacci, poseidon2, mixed, plonk or heights"),
        };
        measure(&name, &statement, name.starts_with("plonk") || name.starts_with("heights"));
    }
}
