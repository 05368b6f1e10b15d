//! Times the reduction beside OpenVM's, on the shapes of `quern bench`, and checks that the proofs are equal.
//!
//! Arguments name shapes (`segment`, `wide`, `small`) and peers (`cpu`, `cuda`); with none of a kind, all run.

mod cpu;
#[cfg(feature = "cuda")]
mod cuda;
#[path = "../../tests/jobs/mod.rs"]
mod jobs;

use std::env;
use std::time::Duration;

use jobs::Job;
use openvm_stark_backend::keygen::types::MultiStarkProvingKey;
use openvm_stark_backend::test_utils::default_test_params_small;
use openvm_stark_backend::test_utils::dummy_airs::fib_air::air::FibonacciAir;
use openvm_stark_backend::{AirRef, StarkEngine};
use openvm_stark_sdk::config::baby_bear_poseidon2::{
    BabyBearPoseidon2Config as SC, BabyBearPoseidon2RefEngine,
};

#[rustfmt::skip]
const SEGMENT: &[(usize, usize)] = &[
    (22, 41), (21, 36), (21, 3), (20, 26), (20, 1), (19, 53), (18, 37), (18, 28), (18, 4), (17, 32), (17, 32),
    (17, 21), (16, 300), (16, 36), (16, 31), (16, 18), (16, 18), (15, 39), (15, 20), (13, 2634), (11, 208),
    (11, 59), (9, 914), (9, 751), (9, 631), (9, 561), (5, 32), (3, 326), (3, 262), (3, 208), (2, 326), (1, 262),
    (1, 6), (1, 6),
];

/// Gives the peer's time and quern's.
type Contest = fn(&Job) -> [Duration; 2];

const PEERS: &[(&str, Contest)] = &[
    #[cfg(feature = "cuda")]
    ("cuda", cuda::contest),
    ("cpu", cpu::contest),
];

/// Of the runs after the first.
fn median(runs: usize, mut run: impl FnMut() -> Duration) -> Duration {
    run();
    let mut times: Vec<_> = (0..runs).map(|_| run()).collect();
    times.sort();
    times[runs / 2]
}

/// The reduction takes from a key only its parameters and each AIR's `need_rot`, which is true for this AIR.
fn key_for(job: &Job) -> MultiStarkProvingKey<SC> {
    let airs = vec![std::sync::Arc::new(FibonacciAir) as AirRef<SC>; job.shapes[0].len()];
    let engine: BabyBearPoseidon2RefEngine = StarkEngine::new(default_test_params_small());
    let (mut key, _) = engine.keygen(&airs);
    key.params = job.params();
    key
}

fn main() {
    let shapes =
        [("small", 2, 17, &[(16, 64)][..]), ("wide", 4, 17, &[(20, 256)]), ("segment", 4, 20, SEGMENT)];
    let (shape_names, peer_names) =
        (shapes.map(|shape| shape.0), Vec::from_iter(PEERS.iter().map(|peer| peer.0)));
    let words: Vec<_> = env::args().skip(1).filter(|word| word != "--bench").collect();
    for word in &words {
        assert!(shape_names.iter().chain(&peer_names).any(|name| name == word), "{word} is no shape or peer");
    }
    let chosen = |name: &str, kind: &[&str]| {
        words.iter().any(|word| word == name) || !words.iter().any(|word| kind.contains(&word.as_str()))
    };
    for (name, l_skip, n_stack, traces) in shapes.into_iter().filter(|shape| chosen(shape.0, &shape_names)) {
        let traces = traces.iter().map(|&(log_height, width)| (log_height, width, true)).collect();
        let job = Job::new(l_skip, n_stack, vec![traces], 0);
        for (peer, contest) in PEERS.iter().filter(|peer| chosen(peer.0, &peer_names)) {
            let [theirs, ours] = contest(&job).map(|time| 1e3 * time.as_secs_f64());
            println!(
                "{name}: openvm-{peer}-backend {theirs:.2} ms, quern {ours:.3} ms, {:.1} times as fast",
                theirs / ours
            );
        }
    }
}
