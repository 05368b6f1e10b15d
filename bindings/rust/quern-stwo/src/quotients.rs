//! `QuotientOps` and `AccumulationOps`.

use std::iter;

use num_traits::One;
use quern::{Numerator, Qm31, Sample};
use stwo::core::fields::qm31::QM31;
use stwo::core::pcs::quotients::{ColumnSampleBatch, NumeratorData};
use stwo::core::poly::circle::CanonicCoset;
use stwo::prover::backend::Column;
use stwo::prover::pcs::quotient_ops::AccumulatedNumerators;
use stwo::prover::poly::circle::SecureEvaluation;
use stwo::prover::poly::twiddles::TwiddleTree;
use stwo::prover::poly::BitReversedOrder;
use stwo::prover::secure_column::SecureColumnByCoords;
use stwo::prover::{AccumulationOps, QuotientOps};

use crate::column::{coordinates, coordinates_mut, new_secure};
use crate::element::{raw, raw_point, secure};
use crate::poly::Evaluation;
use crate::{current_device, or_panic, QuernBackend};

fn sample(data: &NumeratorData) -> Sample {
    Sample { column: data.column_index, value: raw(data.sample_value), weight: raw(data.random_coeff) }
}

impl QuotientOps for QuernBackend {
    fn accumulate_numerators(
        columns: &[&Evaluation],
        batches: &[ColumnSampleBatch],
        accumulated: &mut Vec<AccumulatedNumerators<Self>>,
        log_blowup: u32,
    ) {
        let (device, len) = (columns[0].values.device(), columns[0].values.len() >> log_blowup);
        let sums: Vec<_> = batches.iter().map(|_| new_secure(device, len)).collect();
        let mut numerators: Vec<_> = iter::zip(&sums, batches)
            .map(|(sum, batch)| Numerator {
                column: coordinates(sum),
                point: raw_point(batch.point),
                linear_term: Qm31::default(),
            })
            .collect();
        let samples: Vec<_> =
            batches.iter().map(|batch| batch.cols_vals_randpows.iter().map(sample).collect()).collect();
        let buffers: Vec<_> = columns.iter().map(|column| column.values.buffer()).collect();
        or_panic(device.quotient_numerators(&mut numerators, &samples, &buffers));
        let linear_terms: Vec<_> = numerators.iter().map(|numerator| secure(numerator.linear_term)).collect();
        accumulated.extend(iter::zip(sums, batches).zip(linear_terms).map(|((sum, batch), term)| {
            AccumulatedNumerators {
                sample_point: batch.point,
                partial_numerators_acc: sum,
                first_linear_term_acc: term,
            }
        }));
    }

    fn compute_quotients_and_combine(
        accumulated: Vec<AccumulatedNumerators<Self>>,
        log_size: u32,
        log_blowup: u32,
        _: &TwiddleTree<Self>,
    ) -> SecureEvaluation<Self, BitReversedOrder> {
        let device = accumulated
            .first()
            .map_or_else(current_device, |a| a.partial_numerators_acc.columns[0].device().clone());
        let numerators: Vec<_> = accumulated
            .iter()
            .map(|a| Numerator {
                column: coordinates(&a.partial_numerators_acc),
                point: raw_point(a.sample_point),
                linear_term: raw(a.first_linear_term_acc),
            })
            .collect();
        let first_rows = new_secure(&device, 1 << (log_size - log_blowup));
        let part = coordinates(&first_rows);
        or_panic(device.quotient_combine(part, &numerators, log_blowup));
        drop(accumulated);
        let all = new_secure(&device, 1 << log_size);
        or_panic(
            device
                .interpolate(&part, &part, log_blowup)
                .and_then(|()| device.evaluate(&coordinates(&all), &part)),
        );
        SecureEvaluation::new(CanonicCoset::new(log_size).circle_domain(), all)
    }
}

impl AccumulationOps for QuernBackend {
    fn accumulate(column: &mut SecureColumnByCoords<Self>, other: &SecureColumnByCoords<Self>) {
        assert_eq!(column.len(), other.len());
        let sum = coordinates_mut(column);
        or_panic(sum[0].context().secure_accumulate(sum, &[coordinates(other)]));
    }

    /// Stwo wants these on the host, and there is one for each constraint.
    fn generate_secure_powers(base: QM31, count: usize) -> Vec<QM31> {
        iter::successors(Some(QM31::one()), |&power| Some(power * base)).take(count).collect()
    }

    fn lift_and_accumulate(
        mut columns: Vec<SecureColumnByCoords<Self>>,
    ) -> Option<SecureColumnByCoords<Self>> {
        let mut tallest = columns.pop()?;
        let sum = coordinates_mut(&mut tallest);
        or_panic(
            sum[0].context().secure_accumulate(sum, &columns.iter().map(coordinates).collect::<Vec<_>>()),
        );
        Some(tallest)
    }
}
