//! OpenVM's stacked opening reduction, round by round. `api/quern/stacked.h` gives the order of the calls.

use std::ptr;

use quern_sys::stacked as sys;
pub use sys::quern_babybear4 as BabyBear4;

use crate::error::check;
use crate::{Buffer, Context, Result};

/// `width` columns of `2^log_height` words, end to end.
#[derive(Clone)]
pub struct Trace {
    pub values: Buffer,
    pub log_height: u32,
    pub width: u32,
    /// There are claims on its rotation too.
    pub rotated: bool,
}

#[derive(Clone)]
pub struct Job {
    pub l_skip: u32,
    pub n_stack: u32,
    /// The traces of each, by descending height.
    pub commitments: Vec<Vec<Trace>>,
    pub point: Vec<BabyBear4>,
}

pub struct Prover {
    context: Context,
    raw: *mut sys::quern_stacked,
    sizes: sys::quern_stacked_sizes,
    widths: Vec<usize>,
    _job: Job,
}

// SAFETY: the pointer is used only under the context's lock.
unsafe impl Send for Prover {}

impl Drop for Prover {
    fn drop(&mut self) {
        // SAFETY: this is the only owner, and the job's buffers are dropped later.
        self.context.locked(|_| unsafe { sys::quern_stacked_destroy(self.raw) })
    }
}

impl Prover {
    pub fn new(context: &Context, job: Job, lambda: BabyBear4) -> Result<Self> {
        let raw_trace = |&Trace { ref values, log_height, width, rotated }| {
            Ok(sys::quern_stacked_trace { values: context.slice(values)?, log_height, width, rotated })
        };
        let traces: Vec<Vec<_>> = job
            .commitments
            .iter()
            .map(|traces| traces.iter().map(raw_trace).collect())
            .collect::<Result<_>>()?;
        let commitments: Vec<_> = traces
            .iter()
            .map(|traces| sys::quern_stacked_commitment { traces: traces.as_ptr(), count: traces.len() })
            .collect();
        let raw_job = sys::quern_stacked_job {
            l_skip: job.l_skip,
            n_stack: job.n_stack,
            commitments: commitments.as_ptr(),
            commitment_count: commitments.len(),
            point: job.point.as_ptr(),
            point_count: job.point.len(),
        };
        let (mut sizes, mut widths, mut raw) = (Default::default(), vec![0; traces.len()], ptr::null_mut());
        // SAFETY: there is a width for each commitment.
        check(unsafe { sys::quern_stacked_measure(&raw_job, &mut sizes, widths.as_mut_ptr()) })?;
        // SAFETY: the call copies the lists, and the prover keeps the buffers.
        context.call(|context| unsafe { sys::quern_stacked_create(context, &raw_job, lambda, &mut raw) })?;
        Ok(Self { context: context.clone(), raw, sizes, widths, _job: job })
    }

    pub fn first_round(&mut self) -> Result<Vec<BabyBear4>> {
        let mut coefficients = vec![BabyBear4::default(); self.sizes.coefficients];
        // SAFETY: the size is the library's own.
        self.context
            .call(|_| unsafe { sys::quern_stacked_first_round(self.raw, coefficients.as_mut_ptr()) })?;
        Ok(coefficients)
    }

    pub fn fold(&mut self, challenge: BabyBear4) -> Result<()> {
        // SAFETY: the prover is live.
        self.context.call(|_| unsafe { sys::quern_stacked_fold(self.raw, challenge) })
    }

    /// The round's polynomial at 1 and at 2.
    pub fn round(&mut self) -> Result<[BabyBear4; 2]> {
        let mut values = [BabyBear4::default(); 2];
        // SAFETY: the call writes two values.
        self.context.call(|_| unsafe { sys::quern_stacked_round(self.raw, values.as_mut_ptr()) })?;
        Ok(values)
    }

    /// For each commitment, its stacked columns at the challenges.
    pub fn openings(&mut self) -> Result<Vec<Vec<BabyBear4>>> {
        let mut all = vec![BabyBear4::default(); self.sizes.openings];
        // SAFETY: the size is the library's own.
        self.context.call(|_| unsafe { sys::quern_stacked_openings(self.raw, all.as_mut_ptr()) })?;
        let mut all = all.into_iter();
        Ok(self.widths.iter().map(|&width| all.by_ref().take(width).collect()).collect())
    }
}
