//! The phases of OpenVM's prover, but for the [reduction](crate::stacked). Proofs are words, as
//! `api/quern/openvm.h` lays them out.

use std::ptr;

use quern_sys::quern_stacked_commitment;
use quern_sys::{self as sys, quern_slice};
pub use sys::{
    quern_openvm_challenges as Challenges, quern_openvm_kind as Kind, quern_openvm_node as Node,
    quern_openvm_params as Params, quern_openvm_sizes as Sizes,
};

use crate::error::{c_string, check, invalid, require};
use crate::owned::{OnContext, Owned};
use crate::stacked::{self, BabyBear4, Sponge};
use crate::{Buffer, Context, Result};

impl Buffer {
    /// Writes a matrix that is given row after row, so that the buffer has it column after column.
    pub fn write_rows(&self, rows: &[u32], width: usize) -> Result<()> {
        require(rows.len() == self.len(), "the words to write are not as many as the buffer's")?;
        let columns = self.context().slice(self)?;
        // SAFETY: the sizes agree, and the call is done with `rows` when it returns.
        self.context().call(|_| unsafe { sys::quern_openvm_write_rows(&columns, rows.as_ptr(), width) })
    }
}

/// Traces, stacked, encoded and hashed. They must not be written while it lives.
pub struct Commitment {
    /// Dropped before the traces.
    raw: OnContext<sys::quern_openvm_commitment>,
    traces: Vec<stacked::Trace>,
    root: [u32; 8],
    width: usize,
}

impl Commitment {
    /// The traces come by descending height.
    pub fn new(context: &Context, params: &Params, traces: Vec<stacked::Trace>) -> Result<Self> {
        let list = stacked::raw_traces(context, &traces)?;
        let list = quern_stacked_commitment { traces: list.as_ptr(), count: list.len() };
        // SAFETY: the call copies the list, and the result keeps the buffers.
        let raw = unsafe {
            OnContext::new(context, sys::quern_openvm_commitment_destroy, |context, raw| {
                sys::quern_openvm_commit(context, params, &list, raw)
            })
        }?;
        // SAFETY: it has just been made.
        let info = unsafe { &*sys::quern_openvm_commitment_describe(raw.raw()) };
        Ok(Self { raw, traces, root: info.root.words, width: info.width })
    }

    pub fn root(&self) -> [u32; 8] {
        self.root
    }

    /// Of the stacked matrix.
    pub fn width(&self) -> usize {
        self.width
    }

    pub fn traces(&self) -> &[stacked::Trace] {
        &self.traces
    }
}

fn raw_commitments(
    context: &Context,
    commitments: &[&Commitment],
) -> Result<Vec<*const sys::quern_openvm_commitment>> {
    require(
        commitments.iter().all(|it| it.raw.context() == context),
        "a commitment belongs to another context",
    )?;
    Ok(commitments.iter().map(|it| it.raw.raw().cast_const()).collect())
}

/// The count and the message's fields are nodes.
pub struct Interaction {
    pub bus: u32,
    pub count: u32,
    pub message: Vec<u32>,
}

pub struct Description {
    pub name: String,
    pub nodes: Vec<Node>,
    pub constraints: Vec<u32>,
    pub interactions: Vec<Interaction>,
    /// Of the preprocessed part, if there is one, the cached ones, and the main one.
    pub widths: Vec<u32>,
    pub public_count: usize,
    pub has_preprocessed: bool,
    pub rotated: bool,
    pub is_required: bool,
}

/// A compiled AIR, which belongs to no context.
pub struct Air {
    owner: Owned<sys::quern_openvm_air>,
    part_count: usize,
    public_count: usize,
}

// SAFETY: threads may share a C AIR.
unsafe impl Send for Air {}
unsafe impl Sync for Air {}

impl Air {
    pub fn new(description: &Description) -> Result<Self> {
        let Description { nodes, constraints, widths, .. } = description;
        let name = c_string(&description.name, "an AIR's name")?;
        let interactions: Vec<_> = (description.interactions.iter())
            .map(|&Interaction { bus, count, ref message }| sys::quern_openvm_interaction {
                bus,
                count,
                message: message.as_ptr(),
                length: message.len(),
            })
            .collect();
        let (part_count, public_count) = (widths.len(), description.public_count);
        let lent = sys::quern_openvm_description {
            name: name.as_ptr(),
            nodes: nodes.as_ptr(),
            node_count: nodes.len(),
            constraints: constraints.as_ptr(),
            constraint_count: constraints.len(),
            interactions: interactions.as_ptr(),
            interaction_count: interactions.len(),
            widths: widths.as_ptr(),
            part_count,
            public_count,
            has_preprocessed: description.has_preprocessed,
            rotated: description.rotated,
            is_required: description.is_required,
        };
        // SAFETY: the counts are the lists', and the call keeps none of them.
        let owner = unsafe {
            Owned::new(sys::quern_openvm_air_destroy, |air| sys::quern_openvm_air_create(&lent, air))
        }?;
        Ok(Self { owner, part_count, public_count })
    }
}

/// What a proof has of one AIR.
pub struct Trace<'a> {
    pub log_height: u32,
    /// Column after column.
    pub main: &'a Buffer,
    /// The other parts, each committed alone.
    pub committed: Vec<&'a Commitment>,
    pub public_values: &'a [u32],
}

/// The constraints and interactions of one proof.
pub struct Job<'a> {
    pub context: &'a Context,
    pub params: Params,
    /// All of the key's, in its order.
    pub airs: Vec<(&'a Air, Option<Trace<'a>>)>,
}

impl Job<'_> {
    /// Calls back with the job in C's form, and its sizes.
    fn lend<T>(&self, call: impl FnOnce(&sys::quern_openvm_job, Sizes) -> Result<T>) -> Result<T> {
        let (mut traces, mut lists) = (Vec::new(), Vec::new());
        for (air, trace) in &self.airs {
            let mut raw = sys::quern_openvm_trace {
                air: air.owner.raw,
                is_absent: trace.is_none(),
                log_height: 0,
                main: quern_slice { buffer: ptr::null_mut(), offset: 0, bytes: 0 },
                committed: ptr::null(),
                public_values: ptr::null(),
            };
            if let Some(trace) = trace {
                let has = (trace.committed.len() + 1, trace.public_values.len());
                if has != (air.part_count, air.public_count) {
                    let (number, parts, values) = (traces.len(), air.part_count, air.public_count);
                    return Err(invalid(&format!(
                        "AIR {number} takes {parts} matrices and {values} public values, not {} and {}",
                        has.0, has.1
                    )));
                }
                let committed = raw_commitments(self.context, &trace.committed)?;
                (raw.log_height, raw.main) = (trace.log_height, self.context.slice(trace.main)?);
                (raw.committed, raw.public_values) = (committed.as_ptr(), trace.public_values.as_ptr());
                lists.push(committed);
            }
            traces.push(raw);
        }
        let job = sys::quern_openvm_job { params: self.params, traces: traces.as_ptr(), count: traces.len() };
        let mut sizes = Sizes::default();
        // SAFETY: each list is as long as its AIR takes.
        self.context.call(|_| unsafe { sys::quern_openvm_measure(&job, &mut sizes) })?;
        call(&job, sizes)
    }

    pub fn sizes(&self) -> Result<Sizes> {
        self.lend(|_, sizes| Ok(sizes))
    }

    pub fn logup(&self, sponge: &mut Sponge) -> Result<(Vec<u32>, Challenges)> {
        self.lend(|job, sizes| {
            let (mut proof, mut challenges) = (vec![0; sizes.logup], Challenges::default());
            // SAFETY: the size is the library's own.
            self.context.call(|context| unsafe {
                sys::quern_openvm_logup(
                    context,
                    job,
                    &mut sponge.0,
                    proof.as_mut_ptr(),
                    proof.len(),
                    &mut challenges,
                )
            })?;
            Ok((proof, challenges))
        })
    }

    /// Gives its proof, and the reduction's point r.
    pub fn zerocheck(
        &self,
        challenges: &Challenges,
        sponge: &mut Sponge,
    ) -> Result<(Vec<u32>, Vec<BabyBear4>)> {
        self.lend(|job, sizes| {
            let rounds = 1 + sizes.log_height.saturating_sub(self.params.l_skip) as usize;
            let (mut proof, mut r) = (vec![0; sizes.zerocheck], vec![BabyBear4::default(); rounds]);
            let (words, count) = (proof.as_mut_ptr(), proof.len());
            // SAFETY: the size is the library's own, and there is an element for each round.
            self.context.call(|context| unsafe {
                sys::quern_openvm_zerocheck(
                    context,
                    job,
                    challenges,
                    &mut sponge.0,
                    words,
                    count,
                    r.as_mut_ptr(),
                )
            })?;
            Ok((proof, r))
        })
    }
}

impl Context {
    /// Opens commitments at the reduction's point u.
    pub fn whir(
        &self,
        params: &Params,
        commitments: &[&Commitment],
        u: &[BabyBear4],
        sponge: &mut Sponge,
    ) -> Result<Vec<u32>> {
        require(u.len() == 1 + params.n_stack as usize, "u must have 1 + n_stack elements")?;
        let (raw, mut words) = (raw_commitments(self, commitments)?, 0);
        let widths: Vec<_> = commitments.iter().map(|it| it.width).collect();
        // SAFETY: the count is the list's.
        check(unsafe { sys::quern_openvm_whir_words(params, widths.as_ptr(), widths.len(), &mut words) })?;
        let mut proof = vec![0; words];
        // SAFETY: the size is the library's own, and the commitments are this context's.
        self.call(|context| unsafe {
            sys::quern_openvm_whir(
                context,
                params,
                raw.as_ptr(),
                raw.len(),
                u.as_ptr(),
                &mut sponge.0,
                proof.as_mut_ptr(),
                words,
            )
        })?;
        Ok(proof)
    }
}
