//! Which device new columns go to.

use std::cell::RefCell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::OnceLock;

use quern::{Context, Options};

use crate::or_panic;

/// How many calls of [`on_device`] are under way, on all threads.
static CHOICES: AtomicUsize = AtomicUsize::new(0);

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
            CHOICES.fetch_sub(1, Ordering::Relaxed);
        }
    }
    CHOICES.fetch_add(1, Ordering::Relaxed);
    let _restore = Restore(CHOSEN.replace(Some(device.clone())));
    prover()
}

/// The device of the innermost [`on_device`]. Outside any, one that the process shares: `QUERN_DEVICE`, or else the
/// first GPU, or else the CPU.
pub fn current_device() -> Context {
    static SHARED: OnceLock<Context> = OnceLock::new();
    let shared = || SHARED.get_or_init(|| or_panic(Context::new(&Options::default()))).clone();
    chosen_device().unwrap_or_else(shared)
}

pub(crate) fn chosen_device() -> Option<Context> {
    CHOSEN.with_borrow(Clone::clone)
}

/// Whether this thread has chosen no device, but may be working for one that has.
pub(crate) fn device_is_in_doubt() -> bool {
    CHOICES.load(Ordering::Relaxed) > 0 && chosen_device().is_none()
}
