//! A device with its memory budget.

use std::ffi::{c_char, CStr};
use std::ptr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use quern_sys as sys;

use crate::error::{c_string, check, require};
use crate::owned::Owned;
use crate::{spans, MemoryStats, Result};

/// What a job does when the device, or the budget, has no room for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pressure {
    /// Parks buffers in host memory, and if need be uses the CPU. The result is the same.
    #[default]
    Fallback,
    /// Retries for up to 30 seconds.
    Wait,
    Fail,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `auto`, `cpu`, `cuda[:N]`, `hip[:N]` or `opencl[:N]`; for a [`Group`](crate::team::Group), `all` or a list with
    /// commas. The default is `QUERN_DEVICE`, or else `auto`.
    pub device: Option<String>,
    /// The most device memory to hold, in bytes.
    pub memory_limit: Option<u64>,
    pub on_pressure: Pressure,
    /// On the CPU; the default is all cores.
    pub threads: Option<u32>,
    /// A second device that repeats each operation.
    pub cross_check: Option<String>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Device {
    pub id: String,
    pub name: String,
    pub is_gpu: bool,
    pub vendor: Option<String>,
    /// As in `sm_90`, `gfx942` or `avx2`.
    pub architecture: Option<String>,
    /// In bytes.
    pub memory: u64,
    /// Multiprocessors, or CPU threads.
    pub compute_units: u32,
    pub uuid: Option<String>,
    /// As in `0000:3b:00.0`.
    pub pci_address: Option<String>,
    /// Items that run in step: 1 on a CPU, and 0 where the driver does not tell.
    pub wave_width: u32,
    /// The most items in one group of a launch.
    pub largest_group: u32,
    /// The most shared memory of one group.
    pub shared_bytes: u32,
}

pub(crate) struct Handle {
    pub raw: *mut sys::quern_context,
    /// Which destroys the context, if it is in one.
    group: Option<Arc<Owned<sys::quern_group>>>,
}

// SAFETY: a C context may move between threads, and the mutex around it admits one at a time.
unsafe impl Send for Handle {}

impl Drop for Handle {
    fn drop(&mut self) {
        if self.group.is_none() {
            // SAFETY: every buffer holds its context, so none is left.
            unsafe { sys::quern_context_destroy(self.raw) }
        }
    }
}

/// Clones are the same context, which lives as long as any of them or any of its buffers.
#[derive(Clone)]
pub struct Context(Arc<Mutex<Handle>>);

impl PartialEq for Context {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Options {
    /// Lends them in C's form, whose strings last for the call.
    pub(crate) fn lend<T>(&self, call: impl FnOnce(sys::quern_options) -> Result<T>) -> Result<T> {
        require(self.memory_limit != Some(0), "a memory limit of 0 bytes holds nothing")?;
        let name =
            |name: &Option<String>| name.as_ref().map(|name| c_string(name, "a device's name")).transpose();
        let (device, twin) = (name(&self.device)?, name(&self.cross_check)?);
        call(sys::quern_options {
            device: device.as_deref().map_or(ptr::null(), CStr::as_ptr),
            memory_limit: self.memory_limit.unwrap_or(0),
            on_pressure: self.on_pressure as _,
            threads: self.threads.unwrap_or(0),
            cross_check: twin.as_deref().map_or(ptr::null(), CStr::as_ptr),
            ..Default::default()
        })
    }
}

/// # Safety
/// `text` is a C string.
pub(crate) unsafe fn string(text: *const c_char) -> String {
    CStr::from_ptr(text).to_string_lossy().into_owned()
}

impl Context {
    pub fn new(options: &Options) -> Result<Self> {
        Self::create(options, false)
    }

    /// For testing your own kernels: a launch waits, and fails if it wrote just outside a buffer.
    pub fn with_guards(options: &Options) -> Result<Self> {
        Self::create(options, true)
    }

    fn create(options: &Options, guard_buffers: bool) -> Result<Self> {
        let mut raw = ptr::null_mut();
        // SAFETY: the call keeps none of the options' strings, and gives a context that nothing else owns.
        options.lend(|options| unsafe {
            check(sys::quern_context_create(&sys::quern_options { guard_buffers, ..options }, &mut raw))?;
            Self::adopt_raw(raw, None)
        })
    }

    /// # Safety
    /// Nothing else uses the context, and nothing but the group owns it.
    pub(crate) unsafe fn adopt_raw(
        raw: *mut sys::quern_context,
        group: Option<Arc<Owned<sys::quern_group>>>,
    ) -> Result<Self> {
        let context = Self(Arc::new(Mutex::new(Handle { raw, group })));
        // SAFETY: the observer is copied.
        context.call(|context| unsafe { sys::quern_context_observe(context, &spans::OBSERVER) })?;
        Ok(context)
    }

    /// Has the context to itself for a call on it or on its buffers.
    pub(crate) fn locked<T>(&self, call: impl FnOnce(*mut sys::quern_context) -> T) -> T {
        call(self.lock().raw)
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, Handle> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn call(&self, call: impl FnOnce(*mut sys::quern_context) -> sys::quern_status) -> Result<()> {
        check(self.locked(call))
    }

    pub fn device(&self) -> Device {
        // SAFETY: the description lives as long as the context.
        self.locked(|context| unsafe {
            let (info, details) =
                (&*sys::quern_context_device(context), &*sys::quern_context_details(context));
            let optional = |text: &[c_char]| (text[0] != 0).then(|| string(text.as_ptr()));
            Device {
                id: string(info.id.as_ptr()),
                name: string(info.name.as_ptr()),
                is_gpu: info.is_gpu,
                vendor: optional(&details.vendor),
                architecture: optional(&details.architecture),
                memory: info.memory,
                compute_units: info.compute_units,
                uuid: optional(&details.uuid),
                pci_address: optional(&details.pci_address),
                wave_width: details.wave_width,
                largest_group: details.largest_group,
                shared_bytes: details.shared_bytes,
            }
        })
    }

    /// Why work last left the device, and where it went.
    pub fn fallback(&self) -> Option<String> {
        // SAFETY: the text is copied before the context is used again.
        self.locked(|context| unsafe {
            sys::quern_context_fallback(context).as_ref().map(|text| string(text))
        })
    }

    /// Waits for all the work that has been started.
    pub fn wait(&self) -> Result<()> {
        // SAFETY: the context is live.
        self.call(|context| unsafe { sys::quern_context_wait(context) })
    }

    pub fn memory(&self) -> Result<MemoryStats> {
        let mut stats = MemoryStats::default();
        // SAFETY: the context is live.
        self.call(|context| unsafe { sys::quern_context_memory(context, &mut stats) })?;
        Ok(stats)
    }

    /// Gives pooled memory and cached tables back to the device, and starts the peak again.
    pub fn trim(&self) {
        // SAFETY: the context is live.
        self.locked(|context| unsafe { sys::quern_context_trim(context) })
    }
}
