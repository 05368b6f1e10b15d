//! The lookups of an AIR: their interaction trace, and their constraints. `api/quern/circle/logup.h` has the
//! conventions.

use quern_sys as sys;
pub use quern_sys::quern_logup_term as Term;

use crate::error::require;
use crate::{Buffer, Context, Qm31, Result, SecureColumn, Step};

/// The sum of its terms and its constant.
#[derive(Clone, Debug)]
pub struct Form {
    pub terms: Vec<Term>,
    pub constant: Qm31,
}

#[derive(Clone, Debug)]
pub struct Fraction {
    pub numerator: Form,
    pub denominator: Form,
    /// 0 for the first fraction, and then that of the one before or the next.
    pub batch: u32,
}

pub struct Logup<'a> {
    pub steps: &'a [Step],
    pub fractions: &'a [Fraction],
    pub log_trace_size: u32,
}

impl Logup<'_> {
    fn with_raw<T>(&self, call: impl FnOnce(&sys::quern_logup) -> T) -> T {
        let form = |form: &Form| sys::quern_logup_form {
            terms: form.terms.as_ptr(),
            count: form.terms.len(),
            constant: form.constant,
        };
        let fraction = |fraction: &Fraction| sys::quern_logup_fraction {
            numerator: form(&fraction.numerator),
            denominator: form(&fraction.denominator),
            batch: fraction.batch,
        };
        let fractions: Vec<_> = self.fractions.iter().map(fraction).collect();
        call(&sys::quern_logup {
            steps: self.steps.as_ptr(),
            step_count: self.steps.len(),
            fractions: fractions.as_ptr(),
            fraction_count: fractions.len(),
            log_trace_size: self.log_trace_size,
        })
    }
}

impl Context {
    fn batch_columns(
        &self,
        logup: &Logup,
        interaction: &[SecureColumn],
    ) -> Result<Vec<quern_sys::quern_secure_column>> {
        let batches = logup.fractions.last().map(|last| last.batch as usize + 1);
        require(batches == Some(interaction.len()), "lookups need a fraction, and a column for each batch")?;
        interaction.iter().map(|&column| self.secure(column)).collect()
    }

    /// Writes a column for each batch, and gives the claimed sum. A denominator that is zero gives
    /// [`Rejected`](crate::ErrorKind::Rejected).
    pub fn logup_trace(
        &self,
        interaction: &[SecureColumn],
        logup: &Logup,
        columns: &[&Buffer],
    ) -> Result<Qm31> {
        let (interaction, columns) = (self.batch_columns(logup, interaction)?, self.slices(columns)?);
        let mut sum = Qm31::default();
        // SAFETY: there is a column for each batch, and each other array goes with its length.
        logup.with_raw(|logup| {
            self.call(|_| unsafe {
                sys::quern_logup_trace(interaction.as_ptr(), &mut sum, logup, columns.as_ptr(), columns.len())
            })
        })?;
        Ok(sum)
    }

    /// As [`air_accumulate`](Self::air_accumulate), for the constraint of each batch.
    #[allow(clippy::too_many_arguments)] // those of the C function
    pub fn logup_accumulate(
        &self,
        sum: SecureColumn,
        logup: &Logup,
        interaction: &[SecureColumn],
        weights: &[Qm31],
        claimed_sum: Qm31,
        columns: &[&Buffer],
        log_blowup: u32,
    ) -> Result<()> {
        require(weights.len() == interaction.len(), "each batch needs one weight")?;
        let (interaction, columns) = (self.batch_columns(logup, interaction)?, self.slices(columns)?);
        let sum = self.secure(sum)?;
        // SAFETY: there are a column and a weight for each batch, and each other array goes with its length.
        logup.with_raw(|logup| {
            self.call(|_| unsafe {
                sys::quern_logup_accumulate(
                    &sum,
                    logup,
                    interaction.as_ptr(),
                    weights.as_ptr(),
                    claimed_sum,
                    columns.as_ptr(),
                    columns.len(),
                    log_blowup,
                )
            })
        })
    }
}
