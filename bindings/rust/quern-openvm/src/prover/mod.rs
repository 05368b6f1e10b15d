//! Every phase of a proof on quern's device, behind OpenVM's traits. The spans have the names of those of
//! `openvm-cuda-backend`, from which OpenVM makes its metrics.

mod commitments;
mod key;
mod proof;
mod transport;

use std::any::Any;
use std::iter::once;
use std::ops::Deref;
use std::sync::Arc;

use openvm_stark_backend::proof::{BatchConstraintProof, GkrProof, StackingProof, WhirProof};
use openvm_stark_backend::prover::{
    CommittedTraceData, Coordinator, DeviceDataTransporter, DeviceMultiStarkProvingKey, MatrixDimensions,
    MultiRapProver, OpeningProver, ProverBackend, ProverDevice, ProvingContext, TraceCommitter,
};
use openvm_stark_backend::SystemParams;
use openvm_stark_sdk::config::baby_bear_poseidon2::{BabyBearPoseidon2Config as SC, Digest, EF, F};
use quern::openvm::{Commitment, Job, Params, Trace};
use quern::{stacked, Buffer, Context, Result};
use tracing::{info_span, instrument};

pub use self::commitments::Commitments;
use self::commitments::{Committed, Identity};
use self::proof::Shape;
use crate::error::{invalid, require};
use crate::reduction::protocol::other_commitments;
use crate::words::{all_from_quern, element, narrow, to_quern, words};
use crate::{Error, QuernDevice, QuernSponge};

type ConstraintsProof = (GkrProof<SC>, BatchConstraintProof<SC>);
type Matrix<D> = <<D as TraceSource>::Backend as ProverBackend>::Matrix;
type PcsData<D> = <<D as TraceSource>::Backend as ProverBackend>::PcsData;
type Key<D> = DeviceMultiStarkProvingKey<<D as TraceSource>::Backend>;
type Traces<D> = ProvingContext<<D as TraceSource>::Backend>;
pub type Prover<D> = Coordinator<SC, <D as TraceSource>::Backend, EngineDevice<D>, QuernSponge>;

/// One of OpenVM's devices, as the place where traces are made.
pub trait TraceSource: DeviceDataTransporter<SC, Self::Backend> {
    type Backend: ProverBackend<Val = F, Challenge = EF, Commitment = Digest> + 'static;
    type Stream: Clone + Send + Sync;

    fn stream(&self) -> &Self::Stream;

    fn system_params(&self) -> &SystemParams;

    fn root(data: &PcsData<Self>) -> Option<Digest>;

    /// The matrices on the context's device, column after column, and what must outlive those buffers.
    fn columns(
        context: &Context,
        matrices: &[&Matrix<Self>],
    ) -> Result<(Vec<Buffer>, Box<dyn Any + Send + Sync>)>;

    /// Drops traces that a proof no longer needs.
    fn discard(traces: Traces<Self>) {
        drop(traces)
    }

    /// Called when a proof has freed its memory.
    fn make_room(_context: &Context) {}
}

/// An engine's device, which proves the traces of OpenVM's device `D`.
#[derive(Clone)]
pub struct EngineDevice<D> {
    /// Dropped before the stream that their work is on.
    pub(crate) commitments: Arc<Commitments>,
    pub(crate) device: QuernDevice<D>,
}

impl<D> Deref for EngineDevice<D> {
    type Target = QuernDevice<D>;

    fn deref(&self) -> &QuernDevice<D> {
        &self.device
    }
}

impl<D: TraceSource> EngineDevice<D> {
    fn commit_params(&self) -> Params {
        let params = self.openvm.system_params();
        key::params_of(params, params.max_constraint_degree)
    }

    fn proof_params(&self, key: &Key<D>) -> Result<Params> {
        require(key.params == *self.openvm.system_params(), "the key has other parameters than the engine")?;
        Ok(key::params_of(&key.params, key.max_constraint_degree))
    }

    fn commit_to(&self, matrices: &[&Matrix<D>]) -> Result<Arc<Committed>> {
        self.commitments.sweep();
        if let Some(matrix) = matrices.iter().find(|matrix| !matrix.height().is_power_of_two()) {
            return Err(invalid(format!(
                "a trace has {} rows, which is not a power of two",
                matrix.height()
            )));
        }
        let (buffers, lender) = D::columns(&self.context, matrices)?;
        let traces = buffers.into_iter().zip(matrices).map(|(values, matrix)| stacked::Trace {
            values,
            log_height: matrix.height().ilog2(),
            width: narrow(matrix.width()),
            rotated: false,
        });
        let params = self.commit_params();
        let commitment = Commitment::new(&self.context, &params, traces.collect())?;
        Ok(Arc::new(Committed { commitment, params, _lender: lender }))
    }

    fn identity(&self, root: Digest, matrices: &[&Matrix<D>]) -> Identity {
        let shapes = matrices.iter().map(|matrix| (matrix.height(), matrix.width())).collect();
        Identity { root, params: self.commit_params(), shapes }
    }

    fn commit_again(&self, identity: &Identity, matrices: &[&Matrix<D>]) -> Result<Arc<Committed>> {
        let committed = self.commit_to(matrices)?;
        require(committed.is(identity), "a trace is not the one that was committed to")?;
        Ok(committed)
    }

    /// Takes it out of the cache, so that a phase that fails frees it.
    fn main_commitment(&self, traces: &Traces<D>, data: &PcsData<D>) -> Result<Arc<Committed>> {
        let matrices: Vec<_> = traces.common_main_traces().map(|(_, matrix)| matrix).collect();
        let identity =
            self.identity(D::root(data).ok_or_else(|| invalid("a commitment has no root"))?, &matrices);
        self.commitments.take(&identity).map_or_else(|| self.commit_again(&identity, &matrices), Ok)
    }

    /// That of a preprocessed or cached part, which is kept for as long as the part.
    fn part_commitment(&self, part: &CommittedTraceData<D::Backend>) -> Result<Arc<Committed>> {
        let identity = self.identity(part.commitment, &[&part.trace]);
        let kept = self.commitments.take(&identity).or_else(|| self.commitments.find(&identity));
        let committed = kept.map_or_else(|| self.commit_again(&identity, &[&part.trace]), Ok)?;
        self.commitments.claim(&committed, Arc::<PcsData<D>>::downgrade(&part.data));
        Ok(committed)
    }

    fn prove_constraints(
        &self,
        sponge: &mut stacked::Sponge,
        key: &Key<D>,
        traces: &Traces<D>,
        main: &Commitment,
    ) -> Result<(ConstraintsProof, Vec<EF>)> {
        let (params, airs) = (self.proof_params(key)?, key::compiled_airs(key)?);
        let order = traces.per_trace.iter().map(|(air, parts)| (usize::MAX - parts.height(), *air));
        require(order.is_sorted(), "traces must come the tallest first, and then in the key's order")?;
        require(traces.per_trace.iter().all(|(air, _)| *air < airs.len()), "a trace has no AIR in the key")?;
        let others: Vec<_> = other_commitments(key, traces)
            .0
            .into_iter()
            .map(|part| self.part_commitment(part))
            .collect::<Result<_>>()?;
        let mut others = others.iter().map(|other| &other.commitment);

        let mut job =
            Job { context: &self.context, params, airs: airs.iter().map(|air| (air, None)).collect() };
        let mut shapes = Vec::new();
        for ((number, parts), main) in traces.per_trace.iter().zip(main.traces()) {
            let air = &key.per_air[*number];
            let trace = Trace {
                log_height: main.log_height,
                main: &main.values,
                committed: others
                    .by_ref()
                    .take(air.preprocessed_data.iter().len() + parts.cached_mains.len())
                    .collect(),
                public_values: words(&parts.public_values),
            };
            require(job.airs[*number].1.replace(trace).is_none(), "an AIR has two traces")?;
            shapes.push(Shape { widths: key::widths_of(&air.vk), rotated: air.vk.params.need_rot });
        }

        let sizes = job.sizes()?;
        let (logup, challenges) = info_span!("prover.rap_constraints.logup_gkr", phase = "prover")
            .in_scope(|| job.logup(sponge))?;
        let (zerocheck, r) = info_span!("prover.rap_constraints.zerocheck", phase = "prover")
            .in_scope(|| job.zerocheck(&challenges, sponge))?;
        Ok((
            (proof::logup(&logup, &sizes), proof::zerocheck(&zerocheck, &params, &sizes, &shapes)),
            all_from_quern(r),
        ))
    }
}

impl<D: TraceSource> TraceCommitter<D::Backend> for EngineDevice<D> {
    type Error = Error;

    #[instrument(name = "prover.commit", skip_all, fields(phase = "prover"))]
    fn commit(&self, traces: &[&Matrix<D>]) -> std::result::Result<(Digest, PcsData<D>), Error> {
        let committed = self.commit_to(traces)?;
        let root = committed.commitment.root().map(element);
        self.commitments.put(committed);
        Ok((root, self.stand_in(root)))
    }
}

impl<D: TraceSource> MultiRapProver<D::Backend, QuernSponge> for EngineDevice<D> {
    type PartialProof = ConstraintsProof;
    type Artifacts = Vec<EF>;
    type Error = Error;

    #[instrument(name = "prover.rap_constraints", skip_all, fields(phase = "prover"))]
    fn prove_rap_constraints(
        &self,
        transcript: &mut QuernSponge,
        key: &Key<D>,
        traces: &Traces<D>,
        data: &PcsData<D>,
    ) -> std::result::Result<(Self::PartialProof, Vec<EF>), Error> {
        let main = self.main_commitment(traces, data)?;
        let proof = self.prove_constraints(&mut transcript.0, key, traces, &main.commitment)?;
        self.commitments.put(main);
        Ok(proof)
    }
}

impl<D: TraceSource> OpeningProver<D::Backend, QuernSponge> for EngineDevice<D> {
    type OpeningProof = (StackingProof<SC>, WhirProof<SC>);
    type OpeningPoints = Vec<EF>;
    type Error = Error;

    #[instrument(name = "prover.openings", skip_all, fields(phase = "prover"))]
    fn prove_openings(
        &self,
        transcript: &mut QuernSponge,
        key: &Key<D>,
        traces: Traces<D>,
        data: PcsData<D>,
        r: Vec<EF>,
    ) -> std::result::Result<Self::OpeningProof, Error> {
        let (params, sponge) = (self.proof_params(key)?, &mut transcript.0);
        let (others, need_rot) = other_commitments(key, &traces);
        let all: Vec<_> = once(self.main_commitment(&traces, &data))
            .chain(others.into_iter().map(|part| self.part_commitment(part)))
            .collect::<Result<_>>()?;
        D::discard(traces);
        let commitments: Vec<_> = all.iter().map(|committed| &committed.commitment).collect();
        let widths: Vec<_> = commitments.iter().map(|commitment| commitment.width()).collect();

        let with_rotations = |(commitment, need_rot): (&&Commitment, Vec<bool>)| {
            let traces = commitment.traces().iter().zip(need_rot);
            traces.map(|(trace, rotated)| stacked::Trace { rotated, ..trace.clone() }).collect()
        };
        let job = stacked::Job {
            l_skip: params.l_skip,
            n_stack: params.n_stack,
            commitments: commitments.iter().zip(need_rot).map(with_rotations).collect(),
            point: r.into_iter().map(to_quern).collect(),
        };
        let (reduction, u) = info_span!("prover.openings.stacked_reduction", phase = "prover")
            .in_scope(|| job.prove(&self.context, sponge))?;
        let whir = info_span!("prover.openings.whir", phase = "prover")
            .in_scope(|| self.context.whir(&params, &commitments, &u, sponge))?;
        drop(all);
        D::make_room(&self.context);
        Ok((proof::reduction(reduction, &params, &widths), proof::whir(&whir, &params, &widths)))
    }
}

impl<D: TraceSource> ProverDevice<D::Backend, QuernSponge> for EngineDevice<D> {
    type Error = Error;
    type DeviceCtx = D::Stream;

    fn device_ctx(&self) -> &D::Stream {
        self.openvm.stream()
    }
}
