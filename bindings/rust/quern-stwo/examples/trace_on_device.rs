//! Proves a wide Fibonacci trace that a kernel of its own makes on the device, and times the whole job.
//!
//! usage: trace_on_device [LOG_ROWS]

use std::error::Error;
use std::time::Instant;

use num_traits::Zero;
use quern::kernel::{Kernel, Module};
use quern_stwo::{current_device, Evaluation, QuernBackend};
use stwo::core::channel::Blake2sChannel;
use stwo::core::fields::qm31::QM31;
use stwo::core::fri::FriConfig;
use stwo::core::pcs::{CommitmentSchemeVerifier, PcsConfig};
use stwo::core::poly::circle::CanonicCoset;
use stwo::core::vcs_lifted::blake2_merkle::Blake2sMerkleChannel;
use stwo::core::verifier::verify;
use stwo::prover::poly::circle::PolyOps;
use stwo::prover::{prove, CommitmentSchemeProver};
use stwo_constraint_framework::{EvalAtRow, FrameworkComponent, FrameworkEval, TraceLocationAllocator};

const COLUMNS: usize = 100;

/// A row starts with 1 and its number, and goes on with the sum of the squares of the two cells before.
const SOURCE: &str = r#"
#include "kernels/field/m31.h"
#include "kernels/lanes/quad.h"

typedef struct { u32 rows, columns; } Args;

QK_KERNEL(fibonacci, Args, 256) {
    QK_BUFFERS((u32, trace));
    QK_FOR_LANES (row, left, args.rows) {
        u32x a = u32x_splat(1), b = u32x_lane_numbers() + (u32)row;
        for (u64 column = 0; column < args.columns; column++) {
            u32x_store(trace + column * args.rows + row, left, a);
            const u32x c = m31_add(m31_mul(a, a), m31_mul(b, b));
            a = b, b = c;
        }
    }
}"#;

fn make_trace(kernel: &Kernel, log_rows: u32) -> Result<Vec<Evaluation>, quern::Error> {
    let (args, cells) = ([1_u32 << log_rows, COLUMNS as u32], current_device().buffer(COLUMNS << log_rows)?);
    // SAFETY: the arguments are laid out as `Args`, and each cell is written once, by the item of its row.
    unsafe { kernel.launch(&args).write(&cells).count(1 << log_rows).run()? };
    Ok(quern_stwo::trace_in(cells, log_rows))
}

struct Fibonacci(u32);

impl FrameworkEval for Fibonacci {
    fn log_size(&self) -> u32 {
        self.0
    }

    fn max_constraint_log_degree_bound(&self) -> u32 {
        self.0 + 1
    }

    fn evaluate<E: EvalAtRow>(&self, mut eval: E) -> E {
        let row: Vec<_> = (0..COLUMNS).map(|_| eval.next_trace_mask()).collect();
        for cells in row.windows(3) {
            let [a, b, c] = [0, 1, 2].map(|k| cells[k].clone());
            eval.add_constraint(a.clone() * a + b.clone() * b - c);
        }
        eval
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let log_rows = std::env::args().nth(1).map_or(Ok(12), |text| text.parse())?;
    let config = PcsConfig { pow_bits: 26, fri_config: FriConfig::new(0, 1, 70, 1), lifting_log_size: None };
    let kernel = Module::compile(&current_device(), "fibonacci.c", SOURCE)?.kernel("fibonacci")?;
    let component =
        FrameworkComponent::new(&mut TraceLocationAllocator::default(), Fibonacci(log_rows), QM31::zero());
    let twiddles = QuernBackend::precompute_twiddles(CanonicCoset::new(log_rows + 2).half_coset());

    // The first job also loads and tests the device's kernels.
    for _ in 0..3 {
        let (start, channel) = (Instant::now(), &mut Blake2sChannel::default());
        let mut scheme = CommitmentSchemeProver::<QuernBackend, Blake2sMerkleChannel>::new(config, &twiddles);
        scheme.tree_builder().commit(channel);
        let mut tree = scheme.tree_builder();
        tree.extend_evals(make_trace(&kernel, log_rows)?);
        tree.commit(channel);
        let proof = prove(&[&component], channel, scheme)?;
        let elapsed = start.elapsed();

        let channel = &mut Blake2sChannel::default();
        let mut verifier = CommitmentSchemeVerifier::<Blake2sMerkleChannel>::new(config);
        verifier.commit(proof.commitments[0], &[], channel);
        verifier.commit(proof.commitments[1], &[log_rows; COLUMNS], channel);
        verify(&[&component], channel, &mut verifier, proof)?;
        println!(
            "2^{log_rows} x {COLUMNS}: made and proved on {} in {elapsed:.1?}, and verified",
            current_device().device().id
        );
    }
    Ok(())
}
