//! Which device new columns go to, and getting traces there.

use std::cell::RefCell;
use std::sync::OnceLock;

use quern::{Context, Options};
use stwo::core::fields::m31::M31;
use stwo::prover::backend::simd::SimdBackend;
use stwo::prover::poly::circle::CircleEvaluation;

use crate::column::new_columns;
use crate::{or_panic, QuernBackend};

thread_local! {
    static CHOSEN: RefCell<Option<Context>> = const { RefCell::new(None) };
}

/// Runs a prover on a device: columns that this thread makes meanwhile go there. A column keeps its device, on any
/// thread, so several provers can run at once, each within its own call.
pub fn on_device<T>(device: &Context, prover: impl FnOnce() -> T) -> T {
    struct Restore(Option<Context>);
    impl Drop for Restore {
        fn drop(&mut self) {
            CHOSEN.set(self.0.take());
        }
    }
    let _restore = Restore(CHOSEN.replace(Some(device.clone())));
    prover()
}

/// The device of the innermost [`on_device`]. Outside any, one that the process shares: `QUERN_DEVICE`, or else the
/// first GPU, or else the CPU.
pub fn current_device() -> Context {
    static SHARED: OnceLock<Context> = OnceLock::new();
    let shared = || SHARED.get_or_init(|| or_panic(Context::new(&Options::default()))).clone();
    CHOSEN.with_borrow(Clone::clone).unwrap_or_else(shared)
}

/// Copies a trace that a SIMD generator made to the current device.
pub fn upload<Order>(
    trace: &[CircleEvaluation<SimdBackend, M31, Order>],
) -> Vec<CircleEvaluation<QuernBackend, M31, Order>> {
    let device = current_device();
    let columns = new_columns(&device, trace.iter().map(|evaluation| evaluation.domain.size()));
    let upload_one =
        |(evaluation, column): (&CircleEvaluation<SimdBackend, M31, Order>, crate::DeviceColumn<M31>)| {
            let values = evaluation.values.as_slice();
            // SAFETY: M31 is a transparent u32.
            or_panic(
                column
                    .buffer()
                    .write(unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), values.len()) }),
            );
            // A SIMD column may hold p for zero.
            or_panic(device.scale(column.buffer(), column.buffer(), 1));
            CircleEvaluation::new(evaluation.domain, column)
        };
    trace.iter().zip(columns).map(upload_one).collect()
}
