//! Runs `quern bench` on the CPU, then times Stwo's `SimdBackend` on the same work, and prints the ratios.
//!
//! usage: quern-bench-stwo QUERN [NAME...]

mod work;

use std::env;
use std::error::Error;
use std::ffi::c_int;
use std::process::{Command, ExitCode, Stdio};

use serde_json::Value;

type Peer = fn(&work::Job) -> f64;

const PEERS: [(&str, Peer); 6] = [
    ("circle-fft", work::fft),
    ("circle-ifft", work::ifft),
    ("circle-fft-batch", work::fft),
    ("circle-ifft-batch", work::ifft),
    ("merkle-blake2s", work::merkle),
    ("quotients", work::quotients),
];

/// Stwo allocates its outputs. This has glibc keep freed memory, so that no timed run pays for fresh pages.
fn keep_freed_memory() {
    const M_TRIM_THRESHOLD: c_int = -1;
    const M_MMAP_MAX: c_int = -4;
    extern "C" {
        fn mallopt(parameter: c_int, value: c_int) -> c_int;
    }
    // SAFETY: it only sets the allocator's options, and no other thread has started.
    unsafe {
        mallopt(M_TRIM_THRESHOLD, -1);
        mallopt(M_MMAP_MAX, 0);
    }
}

/// A name also stands for the longer ones that start with it, so the row is looked for among the results.
fn run_quern(quern: &str, name: &str) -> Result<Value, Box<dyn Error>> {
    let output = Command::new(quern)
        .args(["bench", "--device", "cpu", "--json", "--repeat", "31", name])
        .stderr(Stdio::inherit())
        .output()
        .map_err(|error| format!("cannot run {quern}: {error}"))?;
    if !output.status.success() {
        return Err(format!("quern bench {name} failed").into());
    }
    let report: Value = serde_json::from_slice(&output.stdout)?;
    let row = report["results"].as_array().into_iter().flatten().find(|row| row["name"] == name);
    Ok(row.ok_or(format!("quern bench gave no result named {name}"))?.clone())
}

fn compare(quern: &str, name: &str, peer: Peer) -> Result<(), Box<dyn Error>> {
    let row = run_quern(quern, name)?;
    let job = work::Job::of(&row)?;
    let ours = row["ms"].as_f64().ok_or("a result has no time")?;
    let theirs = peer(&job);
    let size = format!("{} x 2^{}", job.columns, job.log_size);
    println!("{name:<18}{size:>12}{ours:>11.3}{theirs:>11.3}{:>14.2}", theirs / ours);
    Ok(())
}

fn run(arguments: &[String]) -> Result<(), Box<dyn Error>> {
    let (quern, names) = arguments.split_first().ok_or("usage: quern-bench-stwo QUERN [NAME...]")?;
    if let Some(name) = names.iter().find(|name| PEERS.iter().all(|(known, _)| known != name)) {
        return Err(format!("{name} is none of {}", PEERS.map(|(known, _)| known).join(", ")).into());
    }
    let vectors = [
        ("AVX-512", cfg!(target_feature = "avx512f")),
        ("AVX2", cfg!(target_feature = "avx2")),
        ("NEON", cfg!(target_feature = "neon")),
    ];
    let (vectors, _) =
        vectors.into_iter().find(|(_, built)| *built).ok_or("build this with -C target-cpu=native")?;
    println!("Stwo with {vectors} on {} threads; medians in ms", rayon::current_num_threads());
    println!("{:<18}{:>12}{:>11}{:>11}{:>14}", "", "size", "quern", "Stwo", "Stwo / quern");
    PEERS
        .into_iter()
        .filter(|(name, _)| names.is_empty() || names.iter().any(|chosen| chosen == name))
        .try_for_each(|(name, peer)| compare(quern, name, peer))
}

fn main() -> ExitCode {
    keep_freed_memory();
    match run(&env::args().skip(1).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("quern-bench-stwo: {error}");
            ExitCode::FAILURE
        }
    }
}
