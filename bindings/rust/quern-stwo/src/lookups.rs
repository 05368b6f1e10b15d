//! `MleOps` and `GkrOps`.

use quern::{GkrKind, GkrLayer};
use stwo::core::fields::m31::M31;
use stwo::core::fields::qm31::QM31;
use stwo::prover::backend::Column;
use stwo::prover::lookups::gkr_prover::{
    correct_sum_as_poly_in_first_variable, GkrMultivariatePolyOracle, GkrOps, Layer,
};
use stwo::prover::lookups::mle::{Mle, MleOps};
use stwo::prover::lookups::sumcheck::MultivariatePolyOracle;
use stwo::prover::lookups::utils::UnivariatePoly;

use crate::element::{raw, secure};
use crate::{current_device, or_panic, DeviceColumn, QuernBackend};

impl MleOps<M31> for QuernBackend {
    fn fix_first_variable(mle: Mle<Self, M31>, x: QM31) -> Mle<Self, QM31> {
        let folded = DeviceColumn::new_on(mle.device(), mle.len() / 2);
        or_panic(mle.device().mle_fold_base(folded.buffer(), mle.buffer(), raw(x)));
        Mle::new(folded)
    }
}

impl MleOps<QM31> for QuernBackend {
    fn fix_first_variable(mle: Mle<Self, QM31>, x: QM31) -> Mle<Self, QM31> {
        let mut column = mle.into_evals();
        let values = column.buffer_mut();
        let low = values.part(0..values.len() / 2);
        or_panic(values.context().mle_fold(&low, values, raw(x)));
        Mle::new(DeviceColumn::from_buffer(low))
    }
}

fn raw_layer(layer: &Layer<QuernBackend>) -> GkrLayer<'_> {
    let (kind, values, numerators) = match layer {
        Layer::GrandProduct(factors) => (GkrKind::GrandProduct, factors, None),
        Layer::LogUpGeneric { numerators, denominators } => {
            (GkrKind::LogUpGeneric, denominators, Some(numerators.buffer()))
        }
        Layer::LogUpMultiplicities { numerators, denominators } => {
            (GkrKind::LogUpMultiplicities, denominators, Some(numerators.buffer()))
        }
        Layer::LogUpSingles { denominators } => (GkrKind::LogUpSingles, denominators, None),
    };
    GkrLayer { kind, values: values.buffer(), numerators }
}

impl GkrOps for QuernBackend {
    fn gen_eq_evals(y: &[QM31], scale: QM31) -> Mle<Self, QM31> {
        let table = DeviceColumn::new_on(&current_device(), 1 << y.len());
        let y: Vec<_> = y.iter().copied().map(raw).collect();
        or_panic(table.device().mle_eq_table(table.buffer(), &y, raw(scale)));
        Mle::new(table)
    }

    fn next_layer(layer: &Layer<Self>) -> Layer<Self> {
        let from = raw_layer(layer);
        let device = from.values.context();
        let half = || Mle::new(DeviceColumn::new_on(device, 1 << (layer.n_variables() - 1)));
        let next = match layer {
            Layer::GrandProduct(_) => Layer::GrandProduct(half()),
            _ => Layer::LogUpGeneric { numerators: half(), denominators: half() },
        };
        or_panic(device.gkr_next_layer(&raw_layer(&next), &from));
        next
    }

    fn sum_as_poly_in_first_variable(
        oracle: &GkrMultivariatePolyOracle<'_, Self>,
        claim: QM31,
    ) -> UnivariatePoly<QM31> {
        let layer = raw_layer(&oracle.input_layer);
        let sums = or_panic(layer.values.context().gkr_round_sums(
            &layer,
            oracle.eq_evals.buffer(),
            raw(oracle.lambda),
        ));
        let [at_0, at_2] = sums.map(|sum| secure(sum) * oracle.eq_fixed_var_correction);
        correct_sum_as_poly_in_first_variable(at_0, at_2, claim, oracle.eq_evals.y(), oracle.n_variables())
    }
}
