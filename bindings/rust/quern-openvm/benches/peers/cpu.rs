//! Against `openvm-cpu-backend`, on all cores.
//!
//! Its reduction is private, and runs only as the first half of `prove_openings`. So the transcript keeps the
//! time, and ends that call once it has observed a whole proof.

use std::panic::{catch_unwind, resume_unwind, AssertUnwindSafe};
use std::time::{Duration, Instant};

use openvm_cpu_backend::CpuDevice;
use openvm_stark_backend::p3_field::PrimeCharacteristicRing;
use openvm_stark_backend::p3_matrix::dense::RowMajorMatrix;
use openvm_stark_backend::prover::{
    AirProvingContext, DeviceDataTransporter, OpeningProver, ProvingContext, TraceCommitter,
};
use openvm_stark_backend::test_utils::default_test_params_small;
use openvm_stark_backend::FiatShamirTranscript;
use openvm_stark_sdk::config::baby_bear_poseidon2::{default_duplex_sponge, Digest, DuplexSponge, F};
use quern_openvm::{Context, Options, QuernDevice};

use crate::jobs::Job;
use crate::{key_for, median, SC};

#[derive(Clone)]
struct Stopwatch {
    sponge: DuplexSponge,
    words_left: usize,
}

impl FiatShamirTranscript<SC> for Stopwatch {
    fn observe(&mut self, value: F) {
        self.sponge.absorb(value);
        self.words_left -= 1;
        if self.words_left == 0 {
            resume_unwind(Box::new(Instant::now()));
        }
    }

    fn sample(&mut self) -> F {
        self.sponge.squeeze()
    }

    fn observe_commit(&mut self, digest: Digest) {
        digest.into_iter().for_each(|word| self.observe(word));
    }
}

pub fn contest(job: &Job) -> [Duration; 2] {
    let data = job.commit().remove(0);
    let context = Context::new(&Options { device: Some("cpu".into()), ..Options::default() }).unwrap();
    let (device, mut after) = (QuernDevice::new(context, job.config()), default_duplex_sponge());
    let ours = median(5, || {
        after = default_duplex_sponge();
        let start = Instant::now();
        device.reduce(&mut after, &[&data], &job.need_rot(), &job.r).unwrap();
        start.elapsed()
    });

    let (peer, cell) = (CpuDevice::new(job.config()), RowMajorMatrix::new(vec![F::ONE], 1));
    let key = peer.transport_pk_to_device(&key_for(job));
    let elements = (2 << job.l_skip) - 1 + 2 * job.n_stack + data.layout.width();
    let theirs = median(1, || {
        let (_, mut common) =
            CpuDevice::new(SC::default_from_params(default_test_params_small())).commit(&[&cell]).unwrap();
        (common.layout, common.matrix) = (data.layout.clone(), data.matrix.clone());
        let traces = (0..key.per_air.len()).map(|air| (air, AirProvingContext::simple_no_pis(cell.clone())));
        let (traces, r) = (ProvingContext::new(traces.collect()), job.r.clone());
        let mut watch = Stopwatch { sponge: default_duplex_sponge(), words_left: 4 * elements };
        let start = Instant::now();
        let stopped =
            catch_unwind(AssertUnwindSafe(|| peer.prove_openings(&mut watch, &key, traces, common, r)));
        let end = *stopped.unwrap_err().downcast::<Instant>().unwrap();
        assert_eq!(watch.sponge.state(), after.state(), "the proofs differ");
        end - start
    });
    [theirs, ours]
}
