//! stwo-cairo's own prover, with its preprocessed tree kept between proofs as ours is.

use std::sync::Arc;

use cairo_air::{CairoProof, CairoProofForRustVerifier};
use quern_cairo::ProverParameters;
use serde::Serialize;
use stwo::core::channel::MerkleChannel;
use stwo::core::poly::circle::CanonicCoset;
use stwo::core::utils::MaybeOwned;
use stwo::core::vcs_lifted::MerkleHasherLifted;
use stwo::prover::backend::simd::SimdBackend;
use stwo::prover::backend::BackendForChannel;
use stwo::prover::mempool::BaseColumnPool;
use stwo::prover::poly::circle::PolyOps;
use stwo::prover::CommitmentTreeProver;
use stwo_cairo_adapter::ProverInput;
use stwo_cairo_prover::prover::prove_cairo_with_precompute;
use stwo_cairo_prover::witness::preprocessed_trace::gen_trace;

/// For traces whose extended columns have at most `2^log_domain` rows.
pub fn prover<MC: MerkleChannel>(
    parameters: ProverParameters,
    log_domain: u32,
) -> impl Fn(ProverInput) -> CairoProof<MC::H>
where
    SimdBackend: BackendForChannel<MC>,
{
    let (pool, config) = (BaseColumnPool::new(), parameters.pcs_config);
    let twiddles = SimdBackend::precompute_twiddles(CanonicCoset::new(log_domain).half_coset());
    let preprocessed = Arc::new(parameters.preprocessed_trace.to_preprocessed_trace());
    let tree = CommitmentTreeProver::<SimdBackend, MC>::new(
        SimdBackend::interpolate_columns(gen_trace(preprocessed.clone()), &twiddles),
        config.fri_config.log_blowup_factor,
        &twiddles,
        parameters.store_polynomials_coefficients,
        config.lifting_log_size,
        &pool,
    );
    move |input| {
        let tree = MaybeOwned::Borrowed(&tree);
        prove_cairo_with_precompute(&pool, &twiddles, preprocessed.clone(), tree, input, parameters).unwrap()
    }
}

/// What the verifier gets. The rest of a proof has hash maps, whose order differs from run to run.
pub fn bytes_of<H: MerkleHasherLifted + Serialize>(proof: &CairoProof<H>) -> Vec<u8> {
    serde_json::to_vec(&CairoProofForRustVerifier::from(proof.clone())).unwrap()
}
