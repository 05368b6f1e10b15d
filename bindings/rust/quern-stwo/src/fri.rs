//! `FriOps`.

use quern::Fold;
use stwo::core::fields::qm31::QM31;
use stwo::core::poly::line::LineDomain;
use stwo::prover::fri::FriOps;
use stwo::prover::line::LineEvaluation;
use stwo::prover::poly::circle::SecureEvaluation;
use stwo::prover::poly::twiddles::TwiddleTree;
use stwo::prover::poly::BitReversedOrder;

use crate::column::{coordinates, new_secure};
use crate::domain::first_point;
use crate::element::{raw, secure};
use crate::{or_panic, QuernBackend};

type Evaluation = SecureEvaluation<QuernBackend, BitReversedOrder>;

impl FriOps for QuernBackend {
    fn fold_line(
        line: &LineEvaluation<Self>,
        alpha: QM31,
        _: &TwiddleTree<Self>,
        steps: u32,
    ) -> LineEvaluation<Self> {
        let (domain, device) = (line.domain(), line.values.columns[0].device());
        let folded = new_secure(device, line.len() >> steps);
        let how = Fold { first_point: first_point(domain.coset()), ..Fold::default() };
        or_panic(device.fold(coordinates(&folded), coordinates(&line.values), raw(alpha), how));
        LineEvaluation::new(domain.repeated_double(steps), folded)
    }

    fn fold_circle_into_line(
        circle: &Evaluation,
        alpha: QM31,
        _: &TwiddleTree<Self>,
    ) -> LineEvaluation<Self> {
        let device = circle.values.columns[0].device();
        let folded = new_secure(device, circle.len() / 2);
        let how = Fold {
            from_circle: true,
            accumulates: false,
            first_point: first_point(circle.domain.half_coset),
        };
        or_panic(device.fold(coordinates(&folded), coordinates(&circle.values), raw(alpha), how));
        LineEvaluation::new(LineDomain::new(circle.domain.half_coset), folded)
    }

    fn decompose(evaluation: &Evaluation) -> (Evaluation, QM31) {
        let device = evaluation.values.columns[0].device();
        let rest = new_secure(device, evaluation.len());
        let lambda = or_panic(device.decompose(coordinates(&rest), coordinates(&evaluation.values)));
        (Evaluation::new(evaluation.domain, rest), secure(lambda))
    }
}
