//! Your own kernels, compiled from text and launched on any device. `docs/language.md` describes their language.
//!
//! ```
//! use quern::kernel::Module;
//!
//! const SOURCE: &str = r#"
//! #include "kernels/language.h"
//! typedef struct { u32 count; float a; } Args;
//! QK_KERNEL(saxpy, Args, 256) {
//!     QK_BUFFERS((float, y)(const float, x));
//!     QK_FOR_EACH (i, args.count) y[i] += args.a * x[i];
//! }"#;
//!
//! #[repr(C)]
//! #[derive(Clone, Copy)]
//! struct Args {
//!     count: u32,
//!     a: f32,
//! }
//!
//! let context = quern::Context::new(&quern::Options::default())?;
//! let saxpy = Module::compile(&context, "saxpy.c", SOURCE)?.kernel("saxpy")?;
//! let (x, y) = (context.upload_numbers(&[1f32, 2.0, 3.0])?, context.upload_numbers(&[10f32; 3])?);
//! // SAFETY: the kernel touches `count` floats of each buffer, and each item writes only its own.
//! unsafe { saxpy.launch(&Args { count: 3, a: 2.0 }).update(&y).read(&x).count(3).run()? };
//! assert_eq!(y.to_numbers::<f32>()?, [12.0, 14.0, 16.0]);
//! # Ok::<(), quern::Error>(())
//! ```

use std::sync::Arc;
use std::{iter, ptr};

use quern_sys as sys;
pub use quern_sys::quern_comparison as Comparison;

use crate::error::{c_string, check, invalid, require};
use crate::owned::OnContext;
use crate::{Buffer, Context, Result};

/// The kernels of one text, for one context.
#[derive(Clone)]
pub struct Module(Arc<OnContext<sys::quern_module>>);

impl Module {
    /// The text may include quern's `kernels/...`. The code is cached on disk. If it does not compile, the error
    /// is [`Invalid`](crate::ErrorKind::Invalid), and has the complaint with `name` and the text's own line numbers.
    pub fn compile(context: &Context, name: &str, text: &str) -> Result<Self> {
        Self::compile_with_headers(context, name, text, &[])
    }

    /// Each header is the name by which it is included, and its text.
    pub fn compile_with_headers(
        context: &Context,
        name: &str,
        text: &str,
        headers: &[(&str, &str)],
    ) -> Result<Self> {
        let strings = iter::once(&(name, text))
            .chain(headers)
            .map(|(name, text)| Ok((c_string(name, "a file's name")?, c_string(text, "a kernel's text")?)))
            .collect::<Result<Vec<_>>>()?;
        let sources: Vec<_> = strings
            .iter()
            .map(|(name, text)| sys::quern_source { name: name.as_ptr(), text: text.as_ptr() })
            .collect();
        // SAFETY: the strings outlive the call, which copies them. Every kernel holds its module.
        let module = unsafe {
            OnContext::new(context, sys::quern_module_destroy, |context, module| {
                sys::quern_module_compile(context, sources.as_ptr(), sources.len(), module)
            })
        };
        Ok(Self(Arc::new(module?)))
    }

    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let (name, mut raw) = (c_string(name, "a kernel's name")?, ptr::null());
        // SAFETY: the module is live, and is only read.
        check(unsafe { sys::quern_module_kernel(self.0.raw(), name.as_ptr(), &mut raw) })?;
        Ok(Kernel { module: self.clone(), raw })
    }
}

/// One `QK_KERNEL` of a module, which it keeps.
#[derive(Clone)]
pub struct Kernel {
    module: Module,
    raw: *const sys::quern_kernel,
}

// SAFETY: as for its module.
unsafe impl Send for Kernel {}
unsafe impl Sync for Kernel {}

impl Kernel {
    /// Begins to describe a launch. `args` is the kernel's struct of numbers.
    pub fn launch<'a, Args: Copy>(&'a self, args: &'a Args) -> Launch<'a> {
        let raw = sys::quern_launch {
            kernel: self.raw,
            args: ptr::from_ref(args).cast(),
            args_bytes: size_of::<Args>(),
            ..Default::default()
        };
        Launch { context: self.module.0.context(), raw, operand_count: 0, mistake: None }
    }
}

/// A kernel with a buffer for each name in its `QK_BUFFERS`, in order, and either a [`count`](Self::count) or
/// [`groups`](Self::groups). It may run any number of times. A mistake in it is an error of [`run`](Self::run).
#[derive(Clone)]
#[must_use = "a launch does nothing until it is run"]
pub struct Launch<'a> {
    context: &'a Context,
    raw: sys::quern_launch,
    operand_count: usize,
    mistake: Option<&'static str>,
}

impl<'a> Launch<'a> {
    #[inline]
    fn operand(mut self, buffer: &'a Buffer, access: sys::quern_access) -> Self {
        match (self.raw.operands.get_mut(self.operand_count), self.context.slice(buffer)) {
            (Some(operand), Ok(slice)) => {
                (operand.slice, operand.access) = (slice, access);
                self.operand_count += 1;
            }
            (None, _) => self.mistake = Some("a launch has at most 8 buffers"),
            (_, Err(_)) => self.mistake = Some("a buffer belongs to another context than the kernel's"),
        }
        self
    }

    /// A buffer that the kernel declares `const`.
    pub fn read(self, buffer: &'a Buffer) -> Self {
        self.operand(buffer, sys::QUERN_READ)
    }

    /// A buffer of which the kernel writes every byte, and needs nothing that was there.
    pub fn write(self, buffer: &'a Buffer) -> Self {
        self.operand(buffer, sys::QUERN_WRITE)
    }

    /// A buffer that the kernel reads and writes, or writes only in part.
    pub fn update(self, buffer: &'a Buffer) -> Self {
        self.operand(buffer, sys::QUERN_UPDATE)
    }

    /// How the cross-check and the tuner compare the latest buffer.
    pub fn compared(mut self, comparison: Comparison) -> Self {
        match self.raw.operands[..self.operand_count].last_mut() {
            Some(operand) => operand.comparison = comparison,
            None => self.mistake = Some("a comparison must follow its buffer"),
        }
        self
    }

    /// Enough groups for this many things, as `QK_FOR_EACH` and `QK_FOR_LANES` take them.
    pub fn count(mut self, count: u64) -> Self {
        self.raw.count = count;
        self
    }

    pub fn groups(mut self, groups: u32) -> Self {
        self.raw.groups = groups;
        self
    }

    /// In each group. The default is the kernel's `max_items`.
    pub fn items(mut self, items: u32) -> Self {
        self.raw.items = items;
        self
    }

    /// For each group's `QK_SHARED`.
    pub fn shared_bytes(mut self, bytes: u32) -> Self {
        self.raw.shared_bytes = bytes;
        self
    }

    /// The constants of `QK_TABLE`.
    pub fn table<T: Copy>(mut self, table: &'a [T]) -> Self {
        (self.raw.table, self.raw.table_bytes) = (table.as_ptr().cast(), size_of_val(table));
        self
    }

    /// How far two results' real numbers may differ, as a fraction of the largest in their buffer. The default is
    /// 1e-4 for floats, and 1e-12 for doubles.
    pub fn tolerance(mut self, tolerance: f64) -> Self {
        self.raw.tolerance = tolerance;
        self
    }

    fn checked(&self) -> Result<&sys::quern_launch> {
        self.mistake.map_or(Ok(&self.raw), |mistake| Err(invalid(mistake)))
    }

    /// Starts the kernel, and may return before it is done. Later calls on the context come after it, and its
    /// buffers may be dropped at once. The number and access of the buffers, their overlaps, the size of the
    /// arguments and the size of a group are checked.
    ///
    /// # Safety
    /// The kernel is C, and on the CPU it runs in this process. With these arguments and this shape it must:
    /// - stay within its buffers, its table and its shared memory, and write no buffer that is only read;
    /// - have no race between items or groups, nor other undefined behaviour;
    /// - write every byte of a buffer that is marked [`write`](Self::write).
    ///
    /// The arguments and the table must have the layout of the kernel's own types, as `#[repr(C)]` gives.
    pub unsafe fn run(&self) -> Result<()> {
        let raw = self.checked()?;
        self.context.call(|context| sys::quern_kernel_launch(context, raw))
    }
}

/// The index of the fastest of several launches that do the same work. It changes no buffer, and is cached on
/// disk. Those that the device cannot run are passed over. If two write different results to one buffer, that is a
/// [`Mismatch`](crate::ErrorKind::Mismatch).
///
/// # Safety
/// That of [`Launch::run`], for each launch, however often it is repeated on what it has written.
pub unsafe fn tune(launches: &[Launch]) -> Result<usize> {
    let context = launches.first().ok_or_else(|| invalid("there is no launch to tune"))?.context;
    require(
        launches.iter().all(|launch| launch.context == context),
        "the launches are of different contexts",
    )?;
    let raws = launches.iter().map(|launch| launch.checked().copied()).collect::<Result<Vec<_>>>()?;
    let mut best = 0;
    context.call(|context| sys::quern_kernel_tune(context, raws.as_ptr(), raws.len(), &mut best))?;
    Ok(best)
}
