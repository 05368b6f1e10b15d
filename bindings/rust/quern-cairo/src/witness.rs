//! The host's part of a proof: stwo-cairo's own trace generators.

use cairo_air::claims::CairoClaim;
use stwo::core::fields::m31::M31;
use stwo::prover::backend::simd::SimdBackend;
use stwo::prover::poly::circle::CircleEvaluation;
use stwo::prover::poly::BitReversedOrder;
use stwo_cairo_adapter::ProverInput;
use stwo_cairo_common::preprocessed_columns::preprocessed_trace::PreProcessedTraceVariant;

use crate::tables::Tables;

/// A program's base trace, in host memory. See [`Prover::witness`](crate::Prover::witness).
pub struct Witness {
    pub(crate) trace: Vec<CircleEvaluation<SimdBackend, M31, BitReversedOrder>>,
    pub(crate) claim: CairoClaim,
    pub(crate) variant: PreProcessedTraceVariant,
}

impl Witness {
    pub(crate) fn new(input: ProverInput, tables: &Tables) -> Self {
        let _span = tracing::info_span!("Write base trace").entered();
        let (trace, claim, lookup_data) = tables.generator(input).write_trace();
        // The device finds the lookups in the trace itself.
        drop_later(lookup_data);
        Self { trace, claim, variant: tables.trace.variant }
    }
}

/// Giving gigabytes back to the system takes about as long as a card's part of the proof.
pub(crate) fn drop_later(large: impl Send + 'static) {
    rayon::spawn(|| drop(large));
}
