//! The most device memory held while a prover runs: by quern's context, with its pool, and in use in OpenVM's pool.

use quern_openvm::Context;

pub struct Watch<'a>(Option<&'a Context>);

impl<'a> Watch<'a> {
    pub fn start(context: Option<&'a Context>) -> Self {
        context.inspect(|context| context.trim());
        #[cfg(feature = "cuda")]
        pool::reset_peak();
        Self(context)
    }

    pub fn report(&self) -> String {
        let gib = |bytes: u64| bytes as f64 / f64::from(1 << 30);
        let peaks = [
            self.0
                .map(|context| context.memory().unwrap())
                .map(|it| (it.peak.max(it.in_use + it.pooled), "quern")),
            #[cfg(feature = "cuda")]
            Some((pool::peak(), "OpenVM's pool")),
        ];
        peaks
            .iter()
            .flatten()
            .map(|(bytes, place)| format!(", peak {:.2} GiB in {place}", gib(*bytes)))
            .collect()
    }
}

/// OpenVM tells its pool's peak only as a metric, and starts it again in each phase.
#[cfg(feature = "cuda")]
mod pool {
    use std::sync::atomic::{AtomicU64, Ordering};
    use std::sync::Arc;

    use metrics::{Counter, Gauge, GaugeFn, Histogram, Key, KeyName, Metadata, Recorder, SharedString, Unit};
    use openvm_cuda_common::memory_manager::MemTracker;

    static PEAK: AtomicU64 = AtomicU64::new(0);

    struct Highest;

    impl GaugeFn for Highest {
        fn increment(&self, _: f64) {}
        fn decrement(&self, _: f64) {}
        fn set(&self, bytes: f64) {
            PEAK.fetch_max(bytes as u64, Ordering::Relaxed);
        }
    }

    impl Recorder for Highest {
        fn describe_counter(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}
        fn describe_gauge(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}
        fn describe_histogram(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}
        fn register_counter(&self, _: &Key, _: &Metadata) -> Counter {
            Counter::noop()
        }
        fn register_histogram(&self, _: &Key, _: &Metadata) -> Histogram {
            Histogram::noop()
        }
        fn register_gauge(&self, key: &Key, _: &Metadata) -> Gauge {
            match key.name() {
                "gpu_mem.local_peak_bytes" => Gauge::from_arc(Arc::new(Self)),
                _ => Gauge::noop(),
            }
        }
    }

    pub fn reset_peak() {
        let _installed_already = metrics::set_global_recorder(Highest);
        drop(MemTracker::start_and_reset_peak("benchmark"));
        PEAK.store(0, Ordering::Relaxed);
    }

    pub fn peak() -> u64 {
        MemTracker::start("benchmark").emit_metrics();
        PEAK.load(Ordering::Relaxed)
    }
}
