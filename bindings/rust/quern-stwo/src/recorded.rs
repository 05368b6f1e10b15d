//! A `FrameworkComponent` together with a recording that was made beforehand.

use num_traits::Zero;
use quern::Result;
use stwo::core::air::accumulation::PointEvaluationAccumulator;
use stwo::core::air::Component;
use stwo::core::channel::MerkleChannel;
use stwo::core::circle::CirclePoint;
use stwo::core::fields::qm31::QM31;
use stwo::core::pcs::TreeVec;
use stwo::core::poly::circle::{CanonicCoset, MIN_CIRCLE_DOMAIN_LOG_SIZE};
use stwo::core::ColumnVec;
use stwo::prover::backend::{BackendForChannel, Column};
use stwo::prover::{CommitmentSchemeProver, ComponentProver, DomainEvaluationAccumulator, Trace};
use stwo_constraint_framework::{FrameworkComponent, FrameworkEval};

use crate::constraints::columns_of;
use crate::{DeviceColumn, Evaluation, QuernBackend, Recording};

/// A prover of the component that does not run its `evaluate` again. See [`Recording::bind`].
pub struct Recorded<'a, E: FrameworkEval> {
    component: &'a FrameworkComponent<E>,
    recording: &'a Recording,
}

impl Recording {
    /// Records a component's `eval`, to which it derefs. Unlike the component, that can go to another thread.
    pub fn of(eval: &impl FrameworkEval) -> Self {
        Self::new(eval.log_size(), |recorder| eval.evaluate(recorder))
    }

    /// Serves a component whose `evaluate` is the one that was recorded, with the same lookup challenges.
    pub fn bind<'a, E: FrameworkEval>(&'a self, component: &'a FrameworkComponent<E>) -> Recorded<'a, E> {
        assert_eq!(
            (self.log_size, self.n_constraints()),
            (component.log_size(), component.n_constraints()),
            "quern: the component's rows or constraints are not those that were recorded"
        );
        Recorded { component, recording: self }
    }
}

impl<E: FrameworkEval> Recorded<'_, E> {
    /// As [`interaction_trace`](crate::interaction_trace).
    pub fn interaction_trace<MC: MerkleChannel>(
        &self,
        scheme: &CommitmentSchemeProver<'_, QuernBackend, MC>,
    ) -> Result<(Vec<Evaluation>, QM31)>
    where
        QuernBackend: BackendForChannel<MC>,
    {
        if self.component.is_disabled() {
            let domain = CanonicCoset::new(MIN_CIRCLE_DOMAIN_LOG_SIZE).circle_domain();
            let count = self.recording.lookups.as_ref().map_or(0, |lookups| lookups.columns.len());
            return Ok((
                vec![Evaluation::new(domain, DeviceColumn::zeros(domain.size())); count],
                QM31::zero(),
            ));
        }
        let trees = columns_of(self.component, &scheme.polynomials());
        self.recording.interaction_trace(&trees, scheme.config.fri_config.log_blowup_factor)
    }
}

impl<E: FrameworkEval> ComponentProver<QuernBackend> for Recorded<'_, E> {
    fn evaluate_constraint_quotients_on_domain(
        &self,
        trace: &Trace<'_, QuernBackend>,
        accumulator: &mut DomainEvaluationAccumulator<QuernBackend>,
    ) {
        if self.component.is_disabled() || self.n_constraints() == 0 {
            return accumulator.skip_coeffs(self.n_constraints());
        }
        let (trees, log_rows) =
            (columns_of(self.component, &trace.polys), self.max_constraint_log_degree_bound());
        self.recording.accumulate(&trees, log_rows, self.component.claimed_sum(), accumulator);
    }
}

impl<E: FrameworkEval> Component for Recorded<'_, E> {
    fn n_constraints(&self) -> usize {
        self.component.n_constraints()
    }

    fn max_constraint_log_degree_bound(&self) -> u32 {
        Component::max_constraint_log_degree_bound(self.component)
    }

    fn trace_log_degree_bounds(&self) -> TreeVec<ColumnVec<u32>> {
        self.component.trace_log_degree_bounds()
    }

    fn mask_points(
        &self,
        point: CirclePoint<QM31>,
        max_log_degree_bound: u32,
    ) -> TreeVec<ColumnVec<Vec<CirclePoint<QM31>>>> {
        self.component.mask_points(point, max_log_degree_bound)
    }

    fn preprocessed_column_indices(&self) -> ColumnVec<usize> {
        Component::preprocessed_column_indices(self.component)
    }

    fn evaluate_constraint_quotients_at_point(
        &self,
        point: CirclePoint<QM31>,
        mask: &TreeVec<ColumnVec<Vec<QM31>>>,
        accumulator: &mut PointEvaluationAccumulator,
        max_log_degree_bound: u32,
    ) {
        self.component.evaluate_constraint_quotients_at_point(point, mask, accumulator, max_log_degree_bound);
    }
}
