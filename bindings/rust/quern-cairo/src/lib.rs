//! stwo-cairo's prover on CUDA, HIP, OpenCL or the CPU. It makes the same proofs.
//!
//! [`prove_cairo`] takes the place of upstream's. A [`Prover`] keeps the preprocessed tree for many proofs. Both run on
//! the device that [`quern_stwo::on_device`] has chosen, or else on the default one.

mod components;
mod prover;
mod tables;
mod witness;

pub use prover::{prove_cairo, Prover};
use stwo::core::fri::FriConfig;
use stwo::core::pcs::PcsConfig;
use stwo::prover::ProvingError;
use stwo_cairo_common::preprocessed_columns::preprocessed_trace::PreProcessedTraceVariant;
pub use stwo_cairo_prover::prover::{ChannelHash, ProverParameters};
pub use witness::Witness;

/// Those that stwo-cairo's command uses unless it is given others, for 96 bits of conjectured security.
pub const DEFAULT_PARAMETERS: ProverParameters = ProverParameters {
    channel_hash: ChannelHash::Blake2s,
    channel_salt: 0,
    pcs_config: PcsConfig {
        pow_bits: 26,
        fri_config: FriConfig {
            log_last_layer_degree_bound: 0,
            log_blowup_factor: 1,
            n_queries: 70,
            fold_step: 1,
        },
        lifting_log_size: None,
    },
    preprocessed_trace: PreProcessedTraceVariant::Canonical,
    store_polynomials_coefficients: false,
    include_all_preprocessed_columns: false,
};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Stwo's own.
    #[error(transparent)]
    Proving(#[from] ProvingError),
    /// The device failed; or, with the kind `Rejected`, a denominator is zero, and another `channel_salt` will do.
    #[error("making the interaction trace: {0}")]
    Lookups(#[from] quern_stwo::Error),
    /// Upstream would give a proof that does not verify.
    #[error("the lookups do not balance, so the input is not a run of its program")]
    Unbalanced,
}
