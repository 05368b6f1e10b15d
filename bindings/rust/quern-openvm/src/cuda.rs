//! Whole proofs from the traces of `openvm-cuda-backend`. They run on OpenVM's stream, and read its device buffers
//! where they are.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use openvm_cuda_backend::base::DeviceMatrix;
use openvm_cuda_backend::prelude::{Digest, F, SC};
use openvm_cuda_backend::stacked_pcs::StackedPcsDataGpu;
use openvm_cuda_backend::{BabyBearPoseidon2GpuEngine, GpuBackend, GpuDevice};
use openvm_cuda_common::stream::GpuDeviceCtx;
use openvm_stark_backend::memory_metering::ProvingMemoryConfig;
use openvm_stark_backend::{StarkEngine, SystemParams};
use quern::{Buffer, Context, MemoryStats, Options, Result};

use crate::error::or_panic;
use crate::prover::{EngineDevice, Prover, TraceSource};
pub use crate::reduction::cuda::{prove_stacked_opening_reduction_gpu, Reduced};
use crate::{QuernDevice, QuernSponge};

impl TraceSource for GpuDevice {
    type Backend = GpuBackend;
    type Stream = GpuDeviceCtx;

    fn stream(&self) -> &GpuDeviceCtx {
        &self.device_ctx
    }

    fn system_params(&self) -> &SystemParams {
        self.params()
    }

    fn root(data: &StackedPcsDataGpu<F, Digest>) -> Option<Digest> {
        Some(data.tree().root())
    }

    fn columns(
        context: &Context,
        matrices: &[&DeviceMatrix<F>],
    ) -> Result<(Vec<Buffer>, Box<dyn Any + Send + Sync>)> {
        // SAFETY: the matrix is on this card, and a share in it goes with the buffers, which are only read.
        let borrow = |matrix: &&DeviceMatrix<F>| unsafe {
            context.borrow(matrix.buffer().as_ptr().cast(), matrix.buffer().len())
        };
        let shares: Vec<_> = matrices.iter().map(|&matrix| matrix.clone()).collect();
        Ok((matrices.iter().map(borrow).collect::<Result<_>>()?, Box::new(shares)))
    }

    /// OpenVM's pool cannot take memory back from ours, and it makes the next traces. So ours is emptied once it holds
    /// more than the card has free.
    fn make_room(context: &Context) {
        // What is available is what is free or pooled, unless the budget leaves less.
        let is_tight = |it: MemoryStats| it.available < it.limit.saturating_sub(it.in_use).min(2 * it.pooled);
        if context.memory().is_ok_and(is_tight) {
            context.trim();
        }
    }
}

/// What the engines of [`StarkEngine::new`] share on each card: the context, its stream and its commitments.
static DEFAULTS: Mutex<BTreeMap<u32, EngineDevice<GpuDevice>>> = Mutex::new(BTreeMap::new());

/// Takes the place of `BabyBearPoseidon2GpuEngine`.
pub struct QuernGpuEngine {
    device: EngineDevice<GpuDevice>,
    openvm: BabyBearPoseidon2GpuEngine,
}

impl QuernGpuEngine {
    /// Keeps the card, the stream and the settings of OpenVM's engine, and opens a context of its own there.
    pub fn around(openvm: BabyBearPoseidon2GpuEngine, options: &Options) -> Result<Self> {
        let device = QuernDevice::beside(openvm.device().clone(), options)?;
        Ok(Self { device: EngineDevice { commitments: Arc::default(), device }, openvm })
    }

    /// Gives this engine's context and stream to all that [`StarkEngine::new`] makes on its card from now on, such
    /// as the SDK's.
    pub fn share_context(&self) {
        let card = self.openvm.device().device_ctx.device_id;
        DEFAULTS.lock().unwrap_or_else(PoisonError::into_inner).insert(card, self.device.clone());
    }
}

impl StarkEngine for QuernGpuEngine {
    type SC = SC;
    type PB = GpuBackend;
    type PD = EngineDevice<GpuDevice>;
    type TS = QuernSponge;

    /// The first engine on a card opens a context there, and all later ones share it, with its stream.
    ///
    /// # Panics
    /// If the card cannot be opened.
    fn new(params: SystemParams) -> Self {
        let mut openvm = BabyBearPoseidon2GpuEngine::new(params);
        let mut defaults = DEFAULTS.lock().unwrap_or_else(PoisonError::into_inner);
        let shared = defaults.entry(openvm.device().device_ctx.device_id).or_insert_with(|| {
            let device = or_panic(QuernDevice::beside(openvm.device().clone(), &Options::default()));
            EngineDevice { commitments: Arc::default(), device }
        });
        openvm.device_mut().device_ctx = shared.openvm.device_ctx.clone();
        let mut device = shared.clone();
        device.device.openvm = openvm.device().clone();
        Self { device, openvm }
    }

    fn config(&self) -> &SC {
        self.openvm.config()
    }

    fn device(&self) -> &Self::PD {
        &self.device
    }

    fn proving_memory_config(&self) -> ProvingMemoryConfig {
        self.openvm.proving_memory_config()
    }

    fn initial_transcript(&self) -> QuernSponge {
        QuernSponge::default()
    }

    fn prover_from_transcript(&self, transcript: QuernSponge) -> Prover<GpuDevice> {
        Prover::<GpuDevice>::new(GpuBackend::default(), self.device.clone(), transcript)
    }
}
