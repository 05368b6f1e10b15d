//! Runs `quern bench uhash` on the CPU, then times `uhash-core` on the same header, nonces and number of threads,
//! and prints the ratio. It fails if their last hashes differ. For revision 0.5.1, build it with
//! `--no-default-features --features revision-0-5-1`.
//!
//! usage: quern-bench-uhash QUERN [OPTION...]

use std::env;
use std::error::Error;
use std::process::{Command, ExitCode, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::Instant;

use serde_json::Value;
#[cfg(not(feature = "revision-0-5-1"))]
use uhash_core::UniversalHash;
#[cfg(feature = "revision-0-5-1")]
use uhash_core_0_5_1::UniversalHash;

const BENCHMARK: &str = if cfg!(feature = "revision-0-5-1") { "uhash-0.5.1" } else { "uhash" };
const RUNS: usize = 5;

fn run_quern(quern: &str, options: &[String]) -> Result<Value, Box<dyn Error>> {
    let output = Command::new(quern)
        .args(["bench", BENCHMARK, "--device", "cpu", "--json", "--repeat", &RUNS.to_string()])
        .args(options)
        .stderr(Stdio::inherit())
        .output()
        .map_err(|error| format!("cannot run {quern}: {error}"))?;
    if !output.status.success() {
        return Err(format!("quern bench {BENCHMARK} failed").into());
    }
    Ok(serde_json::from_slice::<Value>(&output.stdout)?["results"][0].take())
}

fn bytes_of(hex: &Value) -> Option<Vec<u8>> {
    let hex = hex.as_str()?;
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok()).collect()
}

fn hash(hasher: &mut UniversalHash, header: &[u8], nonce: u64) -> [u8; 32] {
    hasher.hash(&[header, &nonce.to_le_bytes()].concat())
}

/// Each thread keeps its hasher, and takes nonces as they come.
fn hashes_per_second(hashers: &mut [UniversalHash], header: &[u8], count: u64) -> f64 {
    let next = AtomicU64::new(0);
    let nonces =
        || std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&n| n < count);
    let start = Instant::now();
    thread::scope(|scope| {
        for hasher in hashers {
            scope.spawn(|| {
                for nonce in nonces() {
                    std::hint::black_box(hash(hasher, header, nonce));
                }
            });
        }
    });
    count as f64 / start.elapsed().as_secs_f64()
}

fn run(arguments: &[String]) -> Result<(), Box<dyn Error>> {
    let (quern, options) = arguments.split_first().ok_or("usage: quern-bench-uhash QUERN [OPTION...]")?;
    if !cfg!(target_feature = "aes") {
        return Err("build this with -C target-cpu=native, on a processor with AES instructions".into());
    }
    let row = run_quern(quern, options)?;
    let header = bytes_of(&row["header"]).ok_or("the result has no header")?;
    let count = row["count"].as_u64().ok_or("the result has no count")?;
    let threads = row["device_facts"]["compute_units"].as_u64().ok_or("the result has no thread count")?;
    let ours = row["per_second"].as_f64().ok_or("the result has no rate")?;

    let mut hashers: Vec<_> = (0..threads).map(|_| UniversalHash::new()).collect();
    if bytes_of(&row["last_hash"]) != Some(hash(&mut hashers[0], &header, count - 1).to_vec()) {
        return Err("quern and uhash-core give different hashes".into());
    }
    let mut rates: Vec<_> =
        (0..=RUNS).map(|_| hashes_per_second(&mut hashers, &header, count)).skip(1).collect();
    rates.sort_by(f64::total_cmp);
    let theirs = rates[RUNS / 2];
    println!("{BENCHMARK}: {count} hashes on {threads} threads; medians in hashes a second");
    println!("quern {ours:.0}, uhash-core {theirs:.0}, ratio {:.2}", ours / theirs);
    Ok(())
}

fn main() -> ExitCode {
    match run(&env::args().skip(1).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("quern-bench-uhash: {error}");
            ExitCode::FAILURE
        }
    }
}
