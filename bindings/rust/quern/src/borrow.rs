//! Memory and streams that belong to the host program.

use std::ffi::c_void;
use std::ptr;

use quern_sys as sys;

use crate::owned::OnContext;
use crate::{Buffer, Context, Result};

/// Keeps a context on the host program's stream, until it is dropped.
pub struct BorrowedStream(OnContext<sys::quern_stream>);

impl Context {
    /// A buffer over the caller's words, which start at a multiple of 16 bytes. OpenCL has no such thing.
    ///
    /// # Safety
    /// They are in this device's memory, and outlive the buffer with its clones and parts. While Rust has a
    /// reference to them, the buffer is only read.
    pub unsafe fn borrow(&self, start: *const u32, words: usize) -> Result<Buffer> {
        let (mut raw, bytes) = (ptr::null_mut(), (words * size_of::<u32>()) as u64);
        self.call(|context| sys::quern_buffer_wrap(context, start.cast_mut().cast(), bytes, &mut raw))?;
        Ok(self.adopt(raw, words))
    }

    /// # Safety
    /// `native` is a `cudaStream_t` or `hipStream_t` of this device, and outlives the result.
    pub unsafe fn borrow_stream(&self, native: *mut c_void) -> Result<BorrowedStream> {
        let wrap = |context, stream: &mut _| sys::quern_stream_wrap(context, native, stream);
        let stream = BorrowedStream(OnContext::new(self, sys::quern_stream_destroy, wrap)?);
        self.call(|context| sys::quern_context_use_stream(context, stream.0.raw()))?;
        Ok(stream)
    }
}
