//! `PolyOps`: the FFT, and values at a point.

use quern::{Buffer, Qm31};
use stwo::core::circle::{CirclePoint, Coset};
use stwo::core::fields::m31::M31;
use stwo::core::fields::qm31::QM31;
use stwo::core::poly::circle::{CanonicCoset, CircleDomain};
use stwo::prover::backend::Column;
use stwo::prover::mempool::BaseColumnPool;
use stwo::prover::poly::circle::{CircleCoefficients, CircleEvaluation, PolyOps};
use stwo::prover::poly::twiddles::{TwiddleBuffer, TwiddleTree};
use stwo::prover::poly::BitReversedOrder;
use stwo::prover::Poly;

use crate::column::{new_columns, Recipe};
use crate::domain::{first_point, log_blowup};
use crate::element::{raw_point, secure};
use crate::openings::{Company, Family};
use crate::upload::upload_drafts;
use crate::{or_panic, DeviceColumn, QuernBackend};

/// A column of a trace.
pub type Evaluation = CircleEvaluation<QuernBackend, M31, BitReversedOrder>;
type Coefficients = CircleCoefficients<QuernBackend>;

/// Holds nothing: each device makes and keeps its own twiddles.
pub struct Twiddles;

impl TwiddleBuffer<BitReversedOrder> for Twiddles {
    fn empty() -> Self {
        Self
    }

    fn extract_subdomain_twiddles(&self, _: u32, _: u32) -> Self {
        Self
    }
}

/// Evaluates each polynomial on the canonic domain of the size that `log_size` gives for it.
pub(crate) fn evaluate_all(
    polynomials: &[&Coefficients],
    log_size: impl Fn(&Coefficients) -> u32,
) -> Vec<DeviceColumn<M31>> {
    let Some(first) = polynomials.first() else { return Vec::new() };
    let device = first.coeffs.device();
    let columns = new_columns(device, polynomials.iter().map(|polynomial| 1 << log_size(polynomial)));
    let from: Vec<_> = polynomials.iter().map(|polynomial| polynomial.coeffs.buffer()).collect();
    or_panic(device.evaluate(&columns.iter().map(DeviceColumn::buffer).collect::<Vec<_>>(), &from));
    columns
}

fn value_at(
    column: &DeviceColumn<M31>,
    point: quern::Point,
    as_coefficients: bool,
    evaluate: impl FnOnce(&[&Buffer]) -> Vec<Qm31>,
) -> QM31 {
    secure(match column.company.get() {
        Some(Company::Member(family, member)) => family.value(*member, point, as_coefficients, evaluate),
        _ => evaluate(&[column.buffer()])[0],
    })
}

impl PolyOps for QuernBackend {
    type Twiddles = Twiddles;

    fn interpolate(evaluation: Evaluation, twiddles: &TwiddleTree<Self>) -> Coefficients {
        Self::interpolate_columns(vec![evaluation], twiddles).remove(0)
    }

    fn interpolate_columns(mut columns: Vec<Evaluation>, _: &TwiddleTree<Self>) -> Vec<Coefficients> {
        upload_drafts(columns.iter_mut().map(|column| &mut column.values));
        let kind = |column: &Evaluation| log_blowup(column.domain).ok_or(column.domain);
        for run in columns.chunk_by_mut(|a, b| kind(a) == kind(b)) {
            let kind = kind(&run[0]);
            let buffers: Vec<_> = run.iter_mut().map(|column| column.values.buffer_mut()).collect();
            let device = buffers[0].context();
            or_panic(match kind {
                Ok(log_blowup) => device.interpolate(&buffers, &buffers, log_blowup),
                Err(domain) => device.interpolate_on(&buffers, &buffers, first_point(domain.half_coset)),
            });
        }
        columns.into_iter().map(|column| Coefficients::new(column.values)).collect()
    }

    fn eval_at_point(polynomial: &Coefficients, point: CirclePoint<QM31>) -> QM31 {
        let (column, point) = (&polynomial.coeffs, raw_point(point));
        value_at(column, point, true, |columns| or_panic(column.device().evaluate_at(columns, point)))
    }

    fn barycentric_weights(coset: CanonicCoset, point: CirclePoint<QM31>) -> DeviceColumn<QM31> {
        DeviceColumn::from_recipe(coset.size(), Recipe::BarycentricWeights(raw_point(point)))
    }

    fn barycentric_eval_at_point(evaluation: &Evaluation, weights: &DeviceColumn<QM31>) -> QM31 {
        let (column, device) = (&evaluation.values, evaluation.values.device());
        assert_eq!(weights.len(), column.len(), "the weights are for another domain");
        let weigh = |columns: &[&Buffer]| {
            or_panic(device.evaluate_weighted(columns, weights.buffer_or(|| device.clone())))
        };
        match weights.recipe {
            Recipe::BarycentricWeights(point) => value_at(column, point, false, weigh),
            _ => secure(weigh(&[column.buffer()])[0]),
        }
    }

    fn eval_at_point_by_folding(
        evaluation: &Evaluation,
        point: CirclePoint<QM31>,
        twiddles: &TwiddleTree<Self>,
    ) -> QM31 {
        Self::eval_at_point(&Self::interpolate(evaluation.clone(), twiddles), point)
    }

    fn extend(polynomial: &Coefficients, log_size: u32) -> Coefficients {
        assert!(log_size >= polynomial.log_size());
        let (from, len) = (polynomial.coeffs.buffer(), 1 << log_size);
        let to = or_panic(from.context().buffer(len));
        or_panic(to.part(0..from.len()).copy_from(from).and_then(|()| to.part(from.len()..len).clear()));
        Coefficients::new(DeviceColumn::from_buffer(to))
    }

    fn evaluate(polynomial: &Coefficients, domain: CircleDomain, _: &TwiddleTree<Self>) -> Evaluation {
        assert!(domain.log_size() >= polynomial.log_size());
        let (from, first) = (polynomial.coeffs.buffer(), first_point(domain.half_coset));
        let values = DeviceColumn::new_on(from.context(), domain.size());
        or_panic(from.context().evaluate_on(&[values.buffer()], &[from], first));
        Evaluation::new(domain, values)
    }

    fn evaluate_into(
        polynomial: &Coefficients,
        domain: CircleDomain,
        twiddles: &TwiddleTree<Self>,
        buffer: DeviceColumn<M31>,
    ) -> Evaluation {
        drop(buffer); // into the device's own pool
        Self::evaluate(polynomial, domain, twiddles)
    }

    fn evaluate_polynomials(
        polynomials: Vec<Coefficients>,
        log_blowup: u32,
        _: &TwiddleTree<Self>,
        keep_coefficients: bool,
        pool: &BaseColumnPool<Self>,
    ) -> Vec<Poly<Self>> {
        // Stwo gives each column to the pool after a proof, so the pool would grow if none were taken.
        polynomials
            .iter()
            .for_each(|polynomial| drop(pool.take_or_alloc(polynomial.log_size() + log_blowup)));
        let columns = evaluate_all(&polynomials.iter().collect::<Vec<_>>(), |polynomial| {
            polynomial.log_size() + log_blowup
        });
        if keep_coefficients {
            Family::gather(polynomials.iter().map(|polynomial| &polynomial.coeffs));
        }
        let pair = |(polynomial, column): (Coefficients, _)| {
            let domain = CanonicCoset::new(polynomial.log_size() + log_blowup).circle_domain();
            Poly::new(keep_coefficients.then_some(polynomial), Evaluation::new(domain, column))
        };
        polynomials.into_iter().zip(columns).map(pair).collect()
    }

    fn precompute_twiddles(coset: Coset) -> TwiddleTree<Self> {
        TwiddleTree { root_coset: coset, twiddles: Twiddles, itwiddles: Twiddles }
    }

    fn split_at_mid(polynomial: Coefficients) -> (Coefficients, Coefficients) {
        let (low, high) = polynomial.coeffs.split_at_mid();
        (Coefficients::new(low), Coefficients::new(high))
    }
}
