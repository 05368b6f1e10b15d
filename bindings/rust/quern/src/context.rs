//! A device with its memory budget.

use std::ffi::{c_char, CStr, CString};
use std::ptr;
use std::sync::{Arc, Mutex, PoisonError};

use quern_sys as sys;

use crate::error::{check, require};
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
    /// `auto`, `cpu`, `cuda[:N]`, `hip[:N]` or `opencl[:N]`. The default is `QUERN_DEVICE`, or else `auto`.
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
pub struct Device {
    pub id: String,
    pub name: String,
    pub is_gpu: bool,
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

struct Handle(*mut sys::quern_context);

// SAFETY: a C context may move between threads, and the mutex around it admits one at a time.
unsafe impl Send for Handle {}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: every buffer holds its context, so none is left.
        unsafe { sys::quern_context_destroy(self.0) }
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

fn c_string(text: Option<&str>) -> Result<Option<CString>> {
    require(!text.is_some_and(|text| text.contains('\0')), "a device's name has a zero byte")?;
    Ok(text.and_then(|text| CString::new(text).ok()))
}

/// # Safety
/// `text` is a C string.
unsafe fn string(text: *const c_char) -> String {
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
        require(options.memory_limit != Some(0), "a memory limit of 0 bytes holds nothing")?;
        let (device, twin) =
            (c_string(options.device.as_deref())?, c_string(options.cross_check.as_deref())?);
        let raw = sys::quern_options {
            device: device.as_deref().map_or(ptr::null(), CStr::as_ptr),
            memory_limit: options.memory_limit.unwrap_or(0),
            on_pressure: options.on_pressure as _,
            wait_seconds: 0.0,
            threads: options.threads.unwrap_or(0),
            cross_check: twin.as_deref().map_or(ptr::null(), CStr::as_ptr),
            guard_buffers,
            log: None,
            progress: None,
            user: ptr::null_mut(),
        };
        let mut context = ptr::null_mut();
        // SAFETY: the strings outlive the call, which keeps none of them.
        check(unsafe { sys::quern_context_create(&raw, &mut context) })?;
        let context = Self(Arc::new(Mutex::new(Handle(context))));
        // SAFETY: the observer is copied.
        context.call(|context| unsafe { sys::quern_context_observe(context, &spans::OBSERVER) })?;
        Ok(context)
    }

    /// Has the context to itself for a call on it or on its buffers.
    pub(crate) fn locked<T>(&self, call: impl FnOnce(*mut sys::quern_context) -> T) -> T {
        call(self.0.lock().unwrap_or_else(PoisonError::into_inner).0)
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
