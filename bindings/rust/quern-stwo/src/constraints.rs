//! `ComponentProver` for every `FrameworkComponent`, by way of its [`Recording`].

use quern::{Air, Buffer};
use stwo::core::fields::m31::M31;
use stwo::core::fields::qm31::QM31;
use stwo::prover::backend::Column;
use stwo::prover::{ComponentProver, DomainEvaluationAccumulator, EvaluationMode, Poly, Trace};
use stwo_constraint_framework::{
    FrameworkComponent, FrameworkEval, INTERACTION_TRACE_IDX, PREPROCESSED_TRACE_IDX,
};

use crate::column::coordinates_mut;
use crate::element::raw;
use crate::poly::evaluate_all;
use crate::recording::column_at;
use crate::{or_panic, DeviceColumn, QuernBackend, Recording};

/// The columns' values on the domain of the constraints, which is their first `2^log_rows` rows.
fn on_domain(polys: &[&Poly<QuernBackend>], log_rows: u32, mode: EvaluationMode) -> Vec<Buffer> {
    let buffer = |column: &DeviceColumn<M31>| column.buffer().clone();
    match mode {
        EvaluationMode::SubDomain { log_expansion } => {
            let rows = 1 << (log_rows + log_expansion);
            assert!(
                polys.iter().all(|poly| poly.evals.values.len() == rows),
                "quern: the component's columns must each be extended to {rows} rows"
            );
            polys.iter().map(|poly| buffer(&poly.evals.values)).collect()
        }
        EvaluationMode::ExtendToEvalDomain => {
            let stored: Vec<_> = polys
                .iter()
                .map(|poly| {
                    poly.coeffs.as_ref().expect("the coefficients must be stored, to extend the trace")
                })
                .collect();
            evaluate_all(&stored, |_| log_rows).iter().map(buffer).collect()
        }
    }
}

impl Recording {
    /// Does the work of `ComponentProver::evaluate_constraint_quotients_on_domain`, for a component whose
    /// `max_constraint_log_degree_bound` is `log_rows`. A column that is not committed must be extended as the
    /// committed ones are.
    pub fn accumulate(
        &self,
        trees: &[Vec<&Poly<QuernBackend>>],
        log_rows: u32,
        claimed_sum: QM31,
        accumulator: &mut DomainEvaluationAccumulator<QuernBackend>,
    ) {
        let mode = accumulator.evaluation_mode();
        let log_blowup = match mode {
            EvaluationMode::SubDomain { log_expansion } => log_expansion,
            EvaluationMode::ExtendToEvalDomain => 0,
        };
        let [target] = accumulator.columns([(log_rows, self.n_constraints())]);
        // The last power goes to the first constraint.
        let power = |constraint: usize| target.random_coeff_powers[self.n_constraints() - 1 - constraint];
        let sum = coordinates_mut(target.col);
        let device = sum[0].context();

        // The lookups' program is the shorter, so the device starts sooner, and works while the other is compiled.
        if let Some(lookups) = &self.lookups {
            let mut polys = lookups.program.columns(trees);
            let read = polys.len();
            polys.extend(lookups.columns.clone().map(|k| column_at(trees, (INTERACTION_TRACE_IDX, k))));
            let buffers = on_domain(&polys, log_rows, mode);
            let buffers: Vec<_> = buffers.iter().collect();
            let (columns, interaction) = buffers.split_at(read);
            let weights: Vec<_> = lookups.constraints.clone().map(|k| raw(power(k))).collect();
            or_panic(device.logup_accumulate(
                sum,
                &lookups.logup(self.log_size),
                interaction.as_chunks().0,
                &weights,
                raw(claimed_sum),
                columns,
                log_blowup,
            ));
        }
        if !self.terms.is_empty() {
            let columns = on_domain(&self.program.columns(trees), log_rows, mode);
            let weights: Vec<_> = self.terms.iter().map(|&(k, factor)| raw(power(k) * factor)).collect();
            let air = Air { steps: &self.program.steps, weights: &weights, log_trace_size: self.log_size };
            or_panic(device.air_accumulate(sum, &air, &columns.iter().collect::<Vec<_>>(), log_blowup));
        }
    }
}

/// The component's own columns, in the trees that there are.
pub(crate) fn columns_of<'a, E: FrameworkEval>(
    component: &FrameworkComponent<E>,
    trees: &[Vec<&'a Poly<QuernBackend>>],
) -> Vec<Vec<&'a Poly<QuernBackend>>> {
    let own = |(tree, polys): (usize, &Vec<&'a Poly<QuernBackend>>)| {
        if tree == PREPROCESSED_TRACE_IDX {
            return component.preprocessed_column_indices().iter().map(|&index| polys[index]).collect();
        }
        let span = component.trace_locations().iter().find(|span| span.tree_index == tree);
        span.map_or_else(Vec::new, |span| polys[span.col_start..span.col_end].to_vec())
    };
    trees.iter().enumerate().map(own).collect()
}

impl<E: FrameworkEval> ComponentProver<QuernBackend> for FrameworkComponent<E> {
    fn evaluate_constraint_quotients_on_domain(
        &self,
        trace: &Trace<'_, QuernBackend>,
        accumulator: &mut DomainEvaluationAccumulator<QuernBackend>,
    ) {
        Recording::of(&**self).bind(self).evaluate_constraint_quotients_on_domain(trace, accumulator);
    }
}
