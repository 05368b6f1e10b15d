//! OpenVM's stacked opening reduction, whole or round by round. `api/quern/stacked.h` gives the order of the calls.

use quern_sys as sys;
pub use sys::quern_babybear4 as BabyBear4;

use crate::error::check;
use crate::owned::OnContext;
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

/// OpenVM's default transcript: a duplex sponge of Poseidon2.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sponge(pub sys::quern_sponge);

impl Sponge {
    pub fn observe(&mut self, words: &[u32]) -> Result<()> {
        // SAFETY: the count is the slice's.
        check(unsafe { sys::quern_sponge_observe(&mut self.0, words.as_ptr(), words.len()) })
    }

    pub fn sample(&mut self) -> Result<u32> {
        let mut word = 0;
        // SAFETY: there is room for one word.
        check(unsafe { sys::quern_sponge_sample(&mut self.0, &mut word, 1) })?;
        Ok(word)
    }
}

pub(crate) fn raw_traces(context: &Context, traces: &[Trace]) -> Result<Vec<sys::quern_stacked_trace>> {
    let raw = |&Trace { ref values, log_height, width, rotated }| {
        Ok(sys::quern_stacked_trace { values: context.slice(values)?, log_height, width, rotated })
    };
    traces.iter().map(raw).collect()
}

impl Job {
    /// Calls back with the job in C's form, its sizes, and the width of each commitment.
    fn lend<T>(
        &self,
        context: &Context,
        call: impl FnOnce(&sys::quern_stacked_job, sys::quern_stacked_sizes, Vec<usize>) -> Result<T>,
    ) -> Result<T> {
        let traces: Vec<_> =
            self.commitments.iter().map(|traces| raw_traces(context, traces)).collect::<Result<_>>()?;
        let commitments: Vec<_> = traces
            .iter()
            .map(|traces| sys::quern_stacked_commitment { traces: traces.as_ptr(), count: traces.len() })
            .collect();
        let job = sys::quern_stacked_job {
            l_skip: self.l_skip,
            n_stack: self.n_stack,
            commitments: commitments.as_ptr(),
            commitment_count: commitments.len(),
            point: self.point.as_ptr(),
            point_count: self.point.len(),
        };
        let (mut sizes, mut widths) = (Default::default(), vec![0; traces.len()]);
        // SAFETY: there is a width for each commitment.
        check(unsafe { sys::quern_stacked_measure(&job, &mut sizes, widths.as_mut_ptr()) })?;
        call(&job, sizes, widths)
    }

    /// The whole reduction. Gives its proof, and the point u.
    pub fn prove(&self, context: &Context, sponge: &mut Sponge) -> Result<(Vec<BabyBear4>, Vec<BabyBear4>)> {
        self.lend(context, |job, sizes, _| {
            let mut proof = vec![BabyBear4::default(); sizes.proof];
            let mut u = vec![BabyBear4::default(); 1 + self.n_stack as usize];
            // SAFETY: the sizes are the library's own.
            context.call(|context| unsafe {
                sys::quern_stacked_prove(
                    context,
                    job,
                    &mut sponge.0,
                    proof.as_mut_ptr(),
                    proof.len(),
                    u.as_mut_ptr(),
                )
            })?;
            Ok((proof, u))
        })
    }
}

pub struct Prover {
    /// Dropped before the job's buffers.
    raw: OnContext<sys::quern_stacked>,
    sizes: sys::quern_stacked_sizes,
    widths: Vec<usize>,
    _job: Job,
}

impl Prover {
    pub fn new(context: &Context, job: Job, lambda: BabyBear4) -> Result<Self> {
        let (raw, sizes, widths) = job.lend(context, |job, sizes, widths| {
            // SAFETY: the call copies the lists, and the prover keeps the buffers.
            let raw = unsafe {
                OnContext::new(context, sys::quern_stacked_destroy, |context, raw| {
                    sys::quern_stacked_create(context, job, lambda, raw)
                })
            };
            Ok((raw?, sizes, widths))
        })?;
        Ok(Self { raw, sizes, widths, _job: job })
    }

    pub fn first_round(&mut self) -> Result<Vec<BabyBear4>> {
        let mut coefficients = vec![BabyBear4::default(); self.sizes.coefficients];
        // SAFETY: the size is the library's own.
        self.raw.call(|raw| unsafe { sys::quern_stacked_first_round(raw, coefficients.as_mut_ptr()) })?;
        Ok(coefficients)
    }

    pub fn fold(&mut self, challenge: BabyBear4) -> Result<()> {
        // SAFETY: the prover is live.
        self.raw.call(|raw| unsafe { sys::quern_stacked_fold(raw, challenge) })
    }

    /// The round's polynomial at 1 and at 2.
    pub fn round(&mut self) -> Result<[BabyBear4; 2]> {
        let mut values = [BabyBear4::default(); 2];
        // SAFETY: the call writes two values.
        self.raw.call(|raw| unsafe { sys::quern_stacked_round(raw, values.as_mut_ptr()) })?;
        Ok(values)
    }

    /// For each commitment, its stacked columns at the challenges.
    pub fn openings(&mut self) -> Result<Vec<Vec<BabyBear4>>> {
        let mut all = vec![BabyBear4::default(); self.sizes.openings];
        // SAFETY: the size is the library's own.
        self.raw.call(|raw| unsafe { sys::quern_stacked_openings(raw, all.as_mut_ptr()) })?;
        let mut all = all.into_iter();
        Ok(self.widths.iter().map(|&width| all.by_ref().take(width).collect()).collect())
    }
}
