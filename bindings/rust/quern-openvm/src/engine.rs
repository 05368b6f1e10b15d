//! Whole proofs, with OpenVM's reference prover for the other stages.

use std::marker::PhantomData;

use openvm_stark_backend::prover::{Coordinator, CpuColMajorBackend, ReferenceDevice};
use openvm_stark_backend::{FiatShamirTranscript, StarkEngine, SystemParams};
use openvm_stark_sdk::config::baby_bear_poseidon2::{poseidon2_perm, BabyBearPoseidon2Config, DuplexSponge};
use p3_baby_bear::Poseidon2BabyBear;
use quern::{Context, Options};

use crate::QuernDevice;

/// Takes the place of `BabyBearPoseidon2RefEngine`.
pub struct QuernEngine<TS = DuplexSponge> {
    device: QuernDevice<ReferenceDevice<BabyBearPoseidon2Config>>,
    transcript: PhantomData<TS>,
}

impl<TS> QuernEngine<TS> {
    pub fn on(context: Context, params: SystemParams) -> Self {
        let config = BabyBearPoseidon2Config::default_from_params(params);
        Self { device: QuernDevice::new(context, config), transcript: PhantomData }
    }
}

impl<TS: FiatShamirTranscript<BabyBearPoseidon2Config> + From<Poseidon2BabyBear<16>>> StarkEngine
    for QuernEngine<TS>
{
    type SC = BabyBearPoseidon2Config;
    type PB = CpuColMajorBackend<Self::SC>;
    type PD = QuernDevice<ReferenceDevice<Self::SC>>;
    type TS = TS;

    /// Uses the device that `QUERN_DEVICE` names, or else the best one.
    ///
    /// # Panics
    /// If that device cannot be opened.
    fn new(params: SystemParams) -> Self {
        Self::on(Context::new(&Options::default()).unwrap_or_else(|error| panic!("quern: {error}")), params)
    }

    fn config(&self) -> &Self::SC {
        self.device.openvm.config()
    }

    fn device(&self) -> &Self::PD {
        &self.device
    }

    fn initial_transcript(&self) -> TS {
        poseidon2_perm().clone().into()
    }

    fn prover_from_transcript(&self, transcript: TS) -> Coordinator<Self::SC, Self::PB, Self::PD, TS> {
        Coordinator::new(CpuColMajorBackend::new(), self.device.clone(), transcript)
    }
}
