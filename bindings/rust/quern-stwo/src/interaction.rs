//! LogUp's interaction trace, made on the device from the columns that are already committed.

use std::iter::repeat_n;

use num_traits::Zero;
use quern::{Buffer, Context, Result};
use stwo::core::channel::MerkleChannel;
use stwo::core::fields::m31::M31;
use stwo::core::fields::qm31::QM31;
use stwo::core::poly::circle::CanonicCoset;
use stwo::prover::backend::{BackendForChannel, Column};
use stwo::prover::{CommitmentSchemeProver, Poly};
use stwo_constraint_framework::{FrameworkComponent, FrameworkEval};

use crate::column::new_columns;
use crate::element::secure;
use crate::poly::Evaluation;
use crate::{current_device, DeviceColumn, QuernBackend, Recording};

/// What `LogupTraceGenerator::finalize_last` would give for the component's lookups: their columns, and their claimed
/// sum. `scheme` has committed the trees that the lookups read. The component's own claimed sum plays no part, so it
/// may be zero for now.
///
/// A component without lookups has no columns, and those of a disabled one are zero.
///
/// # Errors
/// [`Rejected`](crate::ErrorKind::Rejected) if a denominator is zero: the challenges must then be drawn again.
pub fn interaction_trace<E: FrameworkEval, MC: MerkleChannel>(
    component: &FrameworkComponent<E>,
    scheme: &CommitmentSchemeProver<'_, QuernBackend, MC>,
) -> Result<(Vec<Evaluation>, QM31)>
where
    QuernBackend: BackendForChannel<MC>,
{
    Recording::of(&**component).bind(component).interaction_trace(scheme)
}

fn buffers(columns: &[DeviceColumn<M31>]) -> Vec<&Buffer> {
    columns.iter().map(DeviceColumn::buffer).collect()
}

/// Committing uses up a trace, and its extended domain has no point of the trace's. Transforms bring it back, so that
/// no copy need be held meanwhile.
fn trace_values(
    device: &Context,
    polys: &[&Poly<QuernBackend>],
    rows: usize,
    log_blowup: u32,
) -> Result<Vec<DeviceColumn<M31>>> {
    assert!(
        polys.iter().all(|poly| poly.evals.values.len() == rows << log_blowup),
        "quern: the lookups read a column that does not have the component's {rows} rows"
    );
    let values = new_columns(device, repeat_n(rows, polys.len()));
    let out = buffers(&values);
    let stored = polys.iter().map(|poly| poly.coeffs.as_ref().map(|stored| stored.coeffs.buffer()));
    match stored.collect::<Option<Vec<_>>>() {
        Some(_) if polys.is_empty() => (),
        Some(coefficients) => device.evaluate(&out, &coefficients)?,
        None => {
            let starts: Vec<_> = polys.iter().map(|poly| poly.evals.values.buffer().part(0..rows)).collect();
            device.interpolate(&out, &starts.iter().collect::<Vec<_>>(), log_blowup)?;
            device.evaluate(&out, &out)?;
        }
    }
    Ok(values)
}

impl Recording {
    /// As [`interaction_trace`], from columns that were committed with this blow-up.
    pub fn interaction_trace(
        &self,
        trees: &[Vec<&Poly<QuernBackend>>],
        log_blowup: u32,
    ) -> Result<(Vec<Evaluation>, QM31)> {
        let Some(lookups) = &self.lookups else { return Ok((Vec::new(), QM31::zero())) };
        let any_column = trees.iter().flatten().next();
        let device = any_column.map_or_else(current_device, |poly| poly.evals.values.device().clone());
        let domain = CanonicCoset::new(self.log_size).circle_domain();
        let values = trace_values(&device, &lookups.program.columns(trees), domain.size(), log_blowup)?;
        let columns = new_columns(&device, repeat_n(domain.size(), lookups.columns.len()));
        let logup = lookups.logup(self.log_size);
        let sum = device.logup_trace(buffers(&columns).as_chunks().0, &logup, &buffers(&values))?;
        Ok((columns.into_iter().map(|column| Evaluation::new(domain, column)).collect(), secure(sum)))
    }
}
