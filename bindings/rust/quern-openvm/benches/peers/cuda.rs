//! Against `openvm-cuda-backend`, on its own buffers and stream. Each run commits first, which is not counted.

use std::time::{Duration, Instant};

use openvm_cuda_backend::sponge::DuplexSpongeGpu;
use openvm_cuda_backend::{stacked_reduction, GpuBackend, GpuDevice};
use openvm_stark_backend::prover::{
    AirProvingContext, DeviceDataTransporter, ProvingContext, TraceCommitter,
};
use quern_openvm::{cuda, Options, QuernDevice};

use crate::jobs::Job;
use crate::{key_for, median, SC};

pub fn contest(job: &Job) -> [Duration; 2] {
    let peer = GpuDevice::new(job.params()).unwrap();
    let device = QuernDevice::beside(peer.clone(), &Options::default()).unwrap();
    let key = DeviceDataTransporter::<SC, GpuBackend>::transport_pk_to_device(&peer, &key_for(job));
    let upload = |trace| DeviceDataTransporter::<SC, GpuBackend>::transport_matrix_to_device(&peer, trace);
    let matrices: Vec<_> = job.traces[0].iter().map(upload).collect();
    let mut proofs = Vec::new();
    let times = [false, true].map(|ours| {
        median(11, || {
            let (_, common) =
                TraceCommitter::<GpuBackend>::commit(&peer, &Vec::from_iter(&matrices)).unwrap();
            let traces = ProvingContext::new(
                matrices.iter().cloned().map(AirProvingContext::simple_no_pis).enumerate().collect(),
            );
            let transcript = &mut DuplexSpongeGpu::default();
            peer.device_ctx.stream.synchronize().unwrap();
            let start = Instant::now();
            let (proof, _, _for_whir) = if ours {
                cuda::prove_stacked_opening_reduction_gpu(&device, transcript, &key, traces, common, &job.r)
                    .unwrap()
            } else {
                stacked_reduction::prove_stacked_opening_reduction_gpu(
                    &peer, transcript, &key, traces, common, &job.r,
                )
                .unwrap()
            };
            proofs.push(proof);
            start.elapsed()
        })
    });
    assert!(proofs.iter().all(|proof| *proof == proofs[0]), "the proofs differ");
    times
}
