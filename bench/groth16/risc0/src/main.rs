//! usage: quern-bench-risc0 ZKEY WTNS PROOF_JSON
//!
//! Prints the median milliseconds of a proof, with the key on the card and the witness in ordinary host memory. The
//! prover does not verify, so the last proof is written for another program to check.

use std::ffi::c_void;
use std::time::Instant;
use std::{env, fs};

use num_bigint::BigUint;
use {blst as _, risc0_sppark as _};

const RUNS: usize = 5;

/// Where the values start in a BN254 witness whose sections are in order.
const WTNS_HEADER: usize = 76;

extern "C" {
    fn resident_load(zkey: *const u8, bytes: usize) -> *mut c_void;
    fn resident_drop(key: *mut c_void);
    fn resident_prove(key: *mut c_void, witness: *const u8, coordinates: &mut Coordinates);
}

#[derive(Default)]
#[repr(C, align(32))]
struct Coordinates([[u8; 32]; 8]);

fn json(Coordinates(coordinates): &Coordinates) -> String {
    let [ax, ay, cx, cy, bx0, bx1, by0, by1] = coordinates.map(|bytes| BigUint::from_bytes_le(&bytes));
    format!(
        r#"{{"pi_a": ["{ax}", "{ay}", "1"], "pi_b": [["{bx0}", "{bx1}"], ["{by0}", "{by1}"], ["1", "0"]],
            "pi_c": ["{cx}", "{cy}", "1"], "protocol": "groth16", "curve": "bn128"}}"#
    )
}

fn main() -> std::io::Result<()> {
    let [_, zkey, wtns, proof] =
        Vec::from_iter(env::args()).try_into().expect("usage: quern-bench-risc0 ZKEY WTNS PROOF_JSON");
    let (zkey, witness) = (fs::read(zkey)?, fs::read(wtns)?.split_off(WTNS_HEADER));
    let mut coordinates = Coordinates::default();
    // SAFETY: the caller gives a witness of the key's circuit, and the key is used only until it is dropped.
    let mut times = unsafe {
        let key = resident_load(zkey.as_ptr(), zkey.len());
        let time = |_| {
            let start = Instant::now();
            resident_prove(key, witness.as_ptr(), &mut coordinates);
            start.elapsed()
        };
        let times = Vec::from_iter((0..=RUNS).map(time));
        resident_drop(key);
        times
    };
    times[1..].sort();
    println!("{:.1}", 1e3 * times[1 + RUNS / 2].as_secs_f64());
    fs::write(proof, json(&coordinates))
}
