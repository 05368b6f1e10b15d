//! Polynomials, FRI, quotients and constraints. Each method is the C function of its name in `api/quern/circle/`,
//! which has the conventions; outputs come first.
//!
//! SAFETY, for every call here: the C library checks all sizes of slices, `Context::slice` has checked their context,
//! and each host array is passed with its own length.

use quern_sys as sys;

use crate::error::require;
use crate::{Buffer, Context, Fold, Point, Qm31, Result, Sample, Step};

/// The four coordinates of a column of QM31.
pub type SecureColumn<'a> = [&'a Buffer; 4];

pub struct Numerator<'a> {
    pub column: SecureColumn<'a>,
    pub point: Point,
    pub linear_term: Qm31,
}

pub struct Air<'a> {
    pub steps: &'a [Step],
    pub weights: &'a [Qm31],
    pub log_trace_size: u32,
}

impl Context {
    pub(crate) fn secure(&self, [a, b, c, d]: SecureColumn) -> Result<sys::quern_secure_column> {
        Ok(sys::quern_secure_column {
            coordinates: [self.slice(a)?, self.slice(b)?, self.slice(c)?, self.slice(d)?],
        })
    }

    fn paired(&self, to: &[&Buffer], from: &[&Buffer]) -> Result<[Vec<sys::quern_slice>; 2]> {
        require(to.len() == from.len(), "the outputs are not as many as the inputs")?;
        Ok([self.slices(to)?, self.slices(from)?])
    }

    fn numerators(&self, numerators: &[Numerator]) -> Result<Vec<sys::quern_numerator>> {
        let raw = |n: &Numerator| {
            Ok(sys::quern_numerator {
                column: self.secure(n.column)?,
                point: n.point,
                linear_term: n.linear_term,
            })
        };
        numerators.iter().map(raw).collect()
    }

    /// Multiplies M31 words, of which p counts as 0.
    pub fn scale(&self, out: &Buffer, words: &Buffer, factor: u32) -> Result<()> {
        let (out, words) = (self.slice(out)?, self.slice(words)?);
        self.call(|_| unsafe { sys::quern_field_scale(sys::QUERN_M31, out, words, Qm31([factor, 0, 0, 0])) })
    }

    pub fn prepare_twiddles(&self, log_size: u32) -> Result<()> {
        self.call(|context| unsafe { sys::quern_circle_prepare(context, log_size) })
    }

    pub fn evaluate(&self, evaluations: &[&Buffer], coefficients: &[&Buffer]) -> Result<()> {
        let [to, from] = self.paired(evaluations, coefficients)?;
        self.call(|_| unsafe { sys::quern_circle_evaluate(to.as_ptr(), from.as_ptr(), to.len(), 1) })
    }

    pub fn interpolate(
        &self,
        coefficients: &[&Buffer],
        evaluations: &[&Buffer],
        log_blowup: u32,
    ) -> Result<()> {
        let [to, from] = self.paired(coefficients, evaluations)?;
        self.call(|_| unsafe {
            sys::quern_circle_interpolate(to.as_ptr(), from.as_ptr(), to.len(), log_blowup, 1)
        })
    }

    pub fn evaluate_on(
        &self,
        evaluations: &[&Buffer],
        coefficients: &[&Buffer],
        first_point: u32,
    ) -> Result<()> {
        let [to, from] = self.paired(evaluations, coefficients)?;
        self.call(|_| unsafe {
            sys::quern_circle_evaluate_on(to.as_ptr(), from.as_ptr(), to.len(), first_point)
        })
    }

    pub fn interpolate_on(
        &self,
        coefficients: &[&Buffer],
        evaluations: &[&Buffer],
        first_point: u32,
    ) -> Result<()> {
        let [to, from] = self.paired(coefficients, evaluations)?;
        self.call(|_| unsafe {
            sys::quern_circle_interpolate_on(to.as_ptr(), from.as_ptr(), to.len(), first_point)
        })
    }

    pub fn bit_reverse(&self, column: &Buffer, element_bytes: u32) -> Result<()> {
        let column = self.slice(column)?;
        self.call(|_| unsafe { sys::quern_bit_reverse(&column, 1, element_bytes) })
    }

    pub fn evaluate_at(&self, coefficients: &[&Buffer], point: Point) -> Result<Vec<Qm31>> {
        let (columns, mut values) = (self.slices(coefficients)?, vec![Qm31::default(); coefficients.len()]);
        self.call(|_| unsafe {
            sys::quern_circle_evaluate_at(values.as_mut_ptr(), columns.as_ptr(), columns.len(), &point)
        })?;
        Ok(values)
    }

    pub fn weights(&self, weights: &Buffer, point: Point) -> Result<()> {
        let weights = self.slice(weights)?;
        self.call(|_| unsafe { sys::quern_circle_weights(weights, &point) })
    }

    pub fn evaluate_weighted(&self, evaluations: &[&Buffer], weights: &Buffer) -> Result<Vec<Qm31>> {
        let (columns, weights) = (self.slices(evaluations)?, self.slice(weights)?);
        let mut values = vec![Qm31::default(); columns.len()];
        self.call(|_| unsafe {
            sys::quern_circle_evaluate_weighted(values.as_mut_ptr(), columns.as_ptr(), columns.len(), weights)
        })?;
        Ok(values)
    }

    pub fn fold_line(&self, out: SecureColumn, input: SecureColumn, alpha: Qm31) -> Result<()> {
        let (out, input) = (self.secure(out)?, self.secure(input)?);
        self.call(|_| unsafe { sys::quern_fri_fold_line(&out, &input, alpha) })
    }

    pub fn fold_circle(&self, out: SecureColumn, input: SecureColumn, alpha: Qm31) -> Result<()> {
        let (out, input) = (self.secure(out)?, self.secure(input)?);
        self.call(|_| unsafe { sys::quern_fri_fold_circle(&out, &input, alpha) })
    }

    pub fn fold(&self, out: SecureColumn, input: SecureColumn, alpha: Qm31, how: Fold) -> Result<()> {
        let (out, input) = (self.secure(out)?, self.secure(input)?);
        self.call(|_| unsafe { sys::quern_fri_fold(&out, &input, alpha, how) })
    }

    /// Gives lambda.
    pub fn decompose(&self, out: SecureColumn, input: SecureColumn) -> Result<Qm31> {
        let (out, input, mut lambda) = (self.secure(out)?, self.secure(input)?, Qm31::default());
        self.call(|_| unsafe { sys::quern_fri_decompose(&out, &mut lambda, &input) })?;
        Ok(lambda)
    }

    /// Fills the column and sets the linear term of each numerator, from the samples at its point.
    pub fn quotient_numerators(
        &self,
        numerators: &mut [Numerator],
        samples: &[Vec<Sample>],
        columns: &[&Buffer],
    ) -> Result<()> {
        require(numerators.len() == samples.len(), "each numerator needs one batch of samples")?;
        let (mut raw, columns) = (self.numerators(numerators)?, self.slices(columns)?);
        let batch = |(n, samples): (&Numerator, &Vec<Sample>)| sys::quern_sample_batch {
            point: n.point,
            samples: samples.as_ptr(),
            count: samples.len(),
        };
        let batches: Vec<_> = numerators.iter().zip(samples).map(batch).collect();
        self.call(|_| unsafe {
            sys::quern_quotient_numerators(
                raw.as_mut_ptr(),
                batches.as_ptr(),
                batches.len(),
                columns.as_ptr(),
                columns.len(),
            )
        })?;
        for (numerator, raw) in numerators.iter_mut().zip(raw) {
            numerator.linear_term = raw.linear_term;
        }
        Ok(())
    }

    pub fn quotient_combine(
        &self,
        out: SecureColumn,
        numerators: &[Numerator],
        log_blowup: u32,
    ) -> Result<()> {
        let (out, raw) = (self.secure(out)?, self.numerators(numerators)?);
        self.call(|_| unsafe { sys::quern_quotient_combine(&out, raw.as_ptr(), raw.len(), log_blowup) })
    }

    pub fn secure_accumulate(&self, sum: SecureColumn, terms: &[SecureColumn]) -> Result<()> {
        let sum = self.secure(sum)?;
        let terms = terms.iter().map(|&term| self.secure(term)).collect::<Result<Vec<_>>>()?;
        self.call(|_| unsafe { sys::quern_secure_accumulate(&sum, terms.as_ptr(), terms.len()) })
    }

    pub fn air_accumulate(
        &self,
        sum: SecureColumn,
        air: &Air,
        columns: &[&Buffer],
        log_blowup: u32,
    ) -> Result<()> {
        let (sum, columns) = (self.secure(sum)?, self.slices(columns)?);
        let air = sys::quern_air {
            steps: air.steps.as_ptr(),
            step_count: air.steps.len(),
            weights: air.weights.as_ptr(),
            weight_count: air.weights.len(),
            log_trace_size: air.log_trace_size,
        };
        self.call(|_| unsafe {
            sys::quern_air_accumulate(&sum, &air, columns.as_ptr(), columns.len(), log_blowup)
        })
    }
}
