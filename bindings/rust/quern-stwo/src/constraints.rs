//! `ComponentProver` for every `FrameworkComponent`: its `evaluate` is run once, on numbers that record, and the C
//! library runs the recording on every row.

use std::collections::BTreeMap;

use num_traits::Zero;
use quern::{Air, Qm31, Step, StepKind};
use stwo::core::air::Component;
use stwo::core::fields::m31::M31;
use stwo::core::fields::qm31::QM31;
use stwo::core::Fraction;
use stwo::prover::{ComponentProver, DomainEvaluationAccumulator, EvaluationMode, Poly, Trace};
use stwo_constraint_framework::{
    EvalAtRow, FrameworkComponent, FrameworkEval, INTERACTION_TRACE_IDX, PREPROCESSED_TRACE_IDX,
};

use crate::column::coordinates_mut;
use crate::element::raw;
use crate::poly::evaluate_all;
use crate::recording::{record, Base, Secure};
use crate::{or_panic, DeviceColumn, QuernBackend};

struct Recorder {
    /// For each tree, the number of the next column to be read, counting through all trees.
    next_column: Vec<usize>,
    constraints: Vec<Secure>,
    fractions: Vec<Fraction<Secure, Secure>>,
    /// Each row's share of the claimed sum of LogUp.
    sum_per_row: QM31,
}

impl EvalAtRow for Recorder {
    type F = Base;
    type EF = Secure;

    fn next_interaction_mask<const N: usize>(&mut self, tree: usize, offsets: [isize; N]) -> [Base; N] {
        self.next_column[tree] += 1;
        offsets.map(|offset| Base::column(self.next_column[tree] - 1, offset))
    }

    fn add_constraint<G>(&mut self, constraint: G)
    where
        Secure: From<G>,
    {
        self.constraints.push(constraint.into());
    }

    fn combine_ef(coordinates: [Base; 4]) -> Secure {
        Secure(coordinates)
    }

    fn write_logup_frac(&mut self, fraction: Fraction<Secure, Secure>) {
        self.fractions.push(fraction);
    }

    /// Each batch has a column that is the one before it plus the batch's fractions. The last also runs down the
    /// rows, less each row's share, so that it comes back to where it began.
    fn finalize_logup_batched(&mut self, batch_of: &Vec<usize>) {
        assert_eq!(batch_of.len(), self.fractions.len(), "each fraction needs a batch");
        let mut batches = BTreeMap::<usize, Vec<_>>::new();
        for (&batch, fraction) in batch_of.iter().zip(self.fractions.drain(..)) {
            batches.entry(batch).or_default().push(fraction);
        }
        let (count, mut before) = (batches.len(), Secure::zero());
        for (batch, fractions) in batches {
            let gain = if batch + 1 < count {
                let [column] = self.next_extension_interaction_mask(INTERACTION_TRACE_IDX, [0]);
                column - std::mem::replace(&mut before, column)
            } else {
                let [above, column] = self.next_extension_interaction_mask(INTERACTION_TRACE_IDX, [-1, 0]);
                column - above - before + self.sum_per_row
            };
            let sum: Fraction<_, _> = fractions.into_iter().sum();
            self.constraints.push(gain * sum.denominator - sum.numerator);
        }
    }

    fn finalize_logup(&mut self) {
        self.finalize_logup_batched(&(0..self.fractions.len()).collect());
    }

    fn finalize_logup_in_pairs(&mut self) {
        self.finalize_logup_batched(&(0..self.fractions.len()).map(|k| k / 2).collect());
    }
}

/// Puts each step just before its first use, so that few values are alive at once, and ends each root with a
/// constraint. Recorded order would keep every LogUp fraction alive to the end.
fn depth_first(recorded: &[Step], roots: &[u32]) -> Vec<Step> {
    let (mut steps, mut placed) = (Vec::with_capacity(recorded.len()), vec![None; recorded.len()]);
    let mut place = |step: Step| {
        steps.push(step);
        steps.len() as u32 - 1
    };
    for &root in roots {
        let mut pending = vec![root as usize];
        while let Some(&at) = pending.last() {
            let step = recorded[at];
            let ready = match step.kind {
                StepKind::Column | StepKind::Constant => Ok(step),
                kind => match (placed[step.a as usize], placed[step.b as usize]) {
                    (Some(a), Some(b)) => Ok(Step { kind, a, b }),
                    (None, _) => Err(step.a),
                    (_, None) => Err(step.b),
                },
            };
            match ready {
                Ok(step) => {
                    placed[at] = placed[at].or_else(|| Some(place(step)));
                    pending.pop();
                }
                Err(operand) => pending.push(operand as usize),
            }
        }
        place(Step {
            kind: StepKind::Constraint,
            a: placed[root as usize].expect("it was just placed"),
            b: 0,
        });
    }
    steps
}

/// The component's steps, and the weight of each constraint over M31. The last power goes to the first constraint.
fn compile<E: FrameworkEval>(
    component: &FrameworkComponent<E>,
    first_columns: Vec<usize>,
    powers: &[QM31],
) -> (Vec<Step>, Vec<Qm31>) {
    let sum_per_row = component.claimed_sum() / M31::from(1_u32 << component.log_size());
    let recorder =
        Recorder { next_column: first_columns, constraints: Vec::new(), fractions: Vec::new(), sum_per_row };
    let ((roots, weights), recorded): ((Vec<_>, Vec<_>), _) = record(|| {
        let constraints = component.evaluate(recorder).constraints;
        assert_eq!(constraints.len(), powers.len(), "the component's constraints differ from run to run");
        let unit = |k| QM31::from_m31_array(std::array::from_fn(|j| M31((j == k).into())));
        let coordinates = constraints
            .iter()
            .zip(powers.iter().rev())
            .flat_map(|(c, &power)| (0..4).map(move |k| (c.0[k], power * unit(k))));
        coordinates
            .filter(|(value, _)| !value.is_zero())
            .map(|(value, weight)| (value.step(), raw(weight)))
            .unzip()
    });
    (depth_first(&recorded, &roots), weights)
}

/// The component's columns, tree by tree, and where each tree's start.
fn columns_of<'a, E: FrameworkEval>(
    component: &FrameworkComponent<E>,
    trace: &Trace<'a, QuernBackend>,
) -> (Vec<&'a Poly<QuernBackend>>, Vec<usize>) {
    let (mut columns, mut starts) = (Vec::new(), Vec::new());
    for (tree, polys) in trace.polys.iter().enumerate() {
        starts.push(columns.len());
        if tree == PREPROCESSED_TRACE_IDX {
            columns.extend(component.preprocessed_column_indices().iter().map(|&index| polys[index]));
        } else if let Some(span) = component.trace_locations().iter().find(|span| span.tree_index == tree) {
            columns.extend(&polys[span.col_start..span.col_end]);
        }
    }
    (columns, starts)
}

impl<E: FrameworkEval> ComponentProver<QuernBackend> for FrameworkComponent<E> {
    fn evaluate_constraint_quotients_on_domain(
        &self,
        trace: &Trace<'_, QuernBackend>,
        accumulator: &mut DomainEvaluationAccumulator<QuernBackend>,
    ) {
        if self.is_disabled() || self.n_constraints() == 0 {
            return accumulator.skip_coeffs(self.n_constraints());
        }
        let log_rows = Component::max_constraint_log_degree_bound(self);
        let (polys, starts) = columns_of(self, trace);
        let extended;
        let (columns, log_blowup): (Vec<_>, _) = match accumulator.evaluation_mode() {
            EvaluationMode::SubDomain { log_expansion } => {
                (polys.iter().map(|poly| poly.evals.values.buffer()).collect(), log_expansion)
            }
            EvaluationMode::ExtendToEvalDomain => {
                let stored: Vec<_> = polys
                    .iter()
                    .map(|poly| {
                        poly.coeffs.as_ref().expect("the coefficients must be stored, to extend the trace")
                    })
                    .collect();
                extended = evaluate_all(&stored, |_| log_rows);
                (extended.iter().map(DeviceColumn::buffer).collect(), 0)
            }
        };
        let [sum] = accumulator.columns([(log_rows, self.n_constraints())]);
        let (steps, weights) = compile(self, starts, &sum.random_coeff_powers);
        let sum = coordinates_mut(sum.col);
        let air = Air { steps: &steps, weights: &weights, log_trace_size: self.log_size() };
        or_panic(sum[0].context().air_accumulate(sum, &air, &columns, log_blowup));
    }
}
