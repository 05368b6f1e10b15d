//! Times the constraints of Cairo's two largest components, lookups included, beside SimdBackend's, and compares their
//! sums. The columns are random, as no time depends on whether the constraints hold.
//!
//! usage: constraints [LOG_ROWS]

use std::time::Instant;

use cairo_air::components::{mul_mod_builtin, partial_ec_mul_generic};
use cairo_air::relations::CommonLookupElements;
use quern_stwo::{current_device, upload, QuernBackend, Recording};
use stwo::core::air::Component;
use stwo::core::channel::{Blake2sChannel, Channel};
use stwo::core::fields::m31::M31;
use stwo::core::poly::circle::CanonicCoset;
use stwo::core::vcs_lifted::blake2_merkle::Blake2sMerkleChannel as Blake2s;
use stwo::prover::backend::simd::SimdBackend;
use stwo::prover::backend::{BackendForChannel, Column};
use stwo::prover::poly::circle::CircleEvaluation;
use stwo::prover::poly::BitReversedOrder;
use stwo::prover::{CommitmentSchemeProver, ComponentProver, DomainEvaluationAccumulator, EvaluationMode};
use stwo_constraint_framework::{FrameworkComponent, FrameworkEval, TraceLocationAllocator};

const RUNS: usize = 5;

type Tree<B> = Vec<CircleEvaluation<B, M31, BitReversedOrder>>;

fn random_tree(log_sizes: &[u32], state: &mut u64) -> Tree<SimdBackend> {
    let mut next = |_| {
        *state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
        M31::from((*state >> 32) as u32)
    };
    let mut column = |log_size: u32| (0..1 << log_size).map(&mut next).collect();
    log_sizes
        .iter()
        .map(|&log| CircleEvaluation::new(CanonicCoset::new(log).circle_domain(), column(log)))
        .collect()
}

/// The median in ms, and the start of the composition polynomial.
fn time<B: BackendForChannel<Blake2s>>(
    component: &dyn ComponentProver<B>,
    trees: Vec<Tree<B>>,
) -> (f64, M31) {
    let (log_size, channel) = (component.max_constraint_log_degree_bound(), &mut Blake2sChannel::default());
    let twiddles = B::precompute_twiddles(CanonicCoset::new(log_size + 1).half_coset());
    let mut scheme = CommitmentSchemeProver::<B, Blake2s>::new(Default::default(), &twiddles);
    for columns in trees {
        let mut tree = scheme.tree_builder();
        tree.extend_evals(columns);
        tree.commit(channel);
    }
    let (trace, alpha, mode) =
        (scheme.trace(), channel.draw_secure_felt(), EvaluationMode::infer(&[component], 1));
    let run = |_| {
        let mut sum = DomainEvaluationAccumulator::new(alpha, log_size, component.n_constraints(), mode);
        current_device().wait().unwrap();
        let start = Instant::now();
        component.evaluate_constraint_quotients_on_domain(&trace, &mut sum);
        current_device().wait().unwrap();
        (start.elapsed().as_secs_f64() * 1e3, sum.finalize(&twiddles)[0].coeffs.at(0))
    };
    let mut runs: Vec<_> = (0..=RUNS).map(run).skip(1).collect();
    runs.sort_by(|a, b| a.0.total_cmp(&b.0));
    runs[RUNS / 2]
}

fn measure(name: &str, eval: impl FrameworkEval + Sync) {
    let (sum, state) = (Blake2sChannel::default().draw_secure_felt(), &mut 1);
    let component = FrameworkComponent::new(&mut TraceLocationAllocator::default(), eval, sum);
    let trees: Vec<_> =
        component.trace_log_degree_bounds().iter().map(|logs| random_tree(logs, state)).collect();
    let start = Instant::now();
    let recording = Recording::of(&*component);
    let recorded = start.elapsed().as_secs_f64() * 1e3;
    let (ours, our_sum) =
        time::<QuernBackend>(&recording.bind(&component), trees.iter().map(|tree| upload(tree)).collect());
    let (simd, their_sum) = time::<SimdBackend>(&component, trees);
    assert_eq!(our_sum, their_sum, "the sums differ");
    println!("{name:24} {recorded:10.2} {ours:10.2} {simd:10.2}");
}

fn main() {
    let given = std::env::args().skip(1).find(|argument| argument != "--bench");
    let log_size = given.map_or(17, |text| text.parse().expect("the logarithm of the rows"));
    let elements = || CommonLookupElements::draw(&mut Blake2sChannel::default());
    println!(
        "2^{log_size} rows on {}; SimdBackend on {} threads",
        current_device().device().id,
        rayon::current_num_threads()
    );
    println!("{:24} {:>10} {:>10} {:>10}", "ms", "recording", "quern", "SIMD");
    let claim = partial_ec_mul_generic::Claim { log_size };
    measure(
        "partial_ec_mul_generic",
        partial_ec_mul_generic::Eval { claim, common_lookup_elements: elements() },
    );
    let claim = mul_mod_builtin::Claim { log_size, mul_mod_builtin_segment_start: 1 };
    measure("mul_mod_builtin", mul_mod_builtin::Eval { claim, common_lookup_elements: elements() });
}
