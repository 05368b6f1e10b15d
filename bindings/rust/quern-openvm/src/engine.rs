//! Whole proofs on any device, from traces that are made on the host.

use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use openvm_cpu_backend::{CpuBackend, CpuDevice};
use openvm_stark_backend::p3_matrix::dense::RowMajorMatrix;
use openvm_stark_backend::prover::{ProverBackend, ProvingContext};
use openvm_stark_backend::{StarkEngine, SystemParams};
use openvm_stark_sdk::config::baby_bear_poseidon2::{BabyBearPoseidon2Config as SC, Digest, F};
use quern::{Buffer, Context, Options, Result};

use crate::error::or_panic;
use crate::prover::{Commitments, EngineDevice, Prover, TraceSource};
use crate::words::words;
use crate::{QuernDevice, QuernSponge};

/// A slice of a buffer starts at a multiple of this.
const ALIGNED_WORDS: usize = 64;

/// Giving so much memory back to the system takes far longer than starting a thread.
const MANY_CELLS: usize = 1 << 22;

impl TraceSource for CpuDevice<SC> {
    type Backend = CpuBackend<SC>;
    type Stream = ();

    fn stream(&self) -> &() {
        &()
    }

    fn system_params(&self) -> &SystemParams {
        self.params()
    }

    fn root(data: &<Self::Backend as ProverBackend>::PcsData) -> Option<Digest> {
        data.commit().ok()
    }

    /// All are in one buffer, which a kernel can reach on OpenCL too.
    fn columns(
        context: &Context,
        matrices: &[&RowMajorMatrix<F>],
    ) -> Result<(Vec<Buffer>, Box<dyn Any + Send + Sync>)> {
        let room = |matrix: &RowMajorMatrix<F>| matrix.values.len().next_multiple_of(ALIGNED_WORDS);
        let all = context.buffer(matrices.iter().map(|matrix| room(matrix)).sum())?;
        let (mut buffers, mut start) = (Vec::new(), 0);
        for matrix in matrices {
            let columns = all.part(start..start + matrix.values.len());
            columns.write_rows(words(&matrix.values), matrix.width)?;
            buffers.push(columns);
            start += room(matrix);
        }
        Ok((buffers, Box::new(())))
    }

    fn discard(traces: ProvingContext<Self::Backend>) {
        if traces.common_main_traces().map(|(_, matrix)| matrix.values.len()).sum::<usize>() >= MANY_CELLS {
            // If no thread can be started, the traces are dropped here.
            let _ = thread::Builder::new().spawn(|| drop(traces));
        }
    }
}

/// What the engines of [`StarkEngine::new`] share. OpenVM makes one for each proof of its aggregation.
static DEFAULT: Mutex<Option<(Context, Arc<Commitments>)>> = Mutex::new(None);

/// Takes the place of `BabyBearPoseidon2CpuEngine`.
#[derive(Clone)]
pub struct QuernEngine(EngineDevice<CpuDevice<SC>>);

impl QuernEngine {
    /// An engine that shares nothing but with its clones.
    pub fn on(context: Context, params: SystemParams) -> Self {
        Self::sharing((context, Arc::default()), params)
    }

    /// Gives a context to all the engines that [`StarkEngine::new`] makes from now on, such as the SDK's.
    pub fn use_context(context: Context) {
        *DEFAULT.lock().unwrap_or_else(PoisonError::into_inner) = Some((context, Arc::default()));
    }

    fn sharing((context, commitments): (Context, Arc<Commitments>), params: SystemParams) -> Self {
        let openvm = CpuDevice::new(SC::default_from_params(params));
        Self(EngineDevice { commitments, device: QuernDevice { _stream: None, context, openvm } })
    }
}

impl StarkEngine for QuernEngine {
    type SC = SC;
    type PB = CpuBackend<SC>;
    type PD = EngineDevice<CpuDevice<SC>>;
    type TS = QuernSponge;

    /// Uses the context of [`QuernEngine::use_context`]. Without one, the first engine opens the device that
    /// `QUERN_DEVICE` names, or else the best one, and all later ones share it.
    ///
    /// # Panics
    /// If that device cannot be opened.
    fn new(params: SystemParams) -> Self {
        let mut default = DEFAULT.lock().unwrap_or_else(PoisonError::into_inner);
        let shared =
            default.get_or_insert_with(|| (or_panic(Context::new(&Options::default())), Arc::default()));
        Self::sharing(shared.clone(), params)
    }

    fn config(&self) -> &SC {
        self.0.openvm.config()
    }

    fn device(&self) -> &Self::PD {
        &self.0
    }

    fn initial_transcript(&self) -> QuernSponge {
        QuernSponge::default()
    }

    fn prover_from_transcript(&self, transcript: QuernSponge) -> Prover<CpuDevice<SC>> {
        Prover::<CpuDevice<SC>>::new(CpuBackend::new(), self.0.clone(), transcript)
    }
}
