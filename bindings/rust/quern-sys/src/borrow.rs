//! The calls of `api/quern/device.h` that borrow the caller's memory and streams.

use std::ffi::c_void;

use crate::{quern_buffer, quern_context, quern_status, quern_stream};

extern "C" {
    pub fn quern_buffer_wrap(
        context: *mut quern_context,
        pointer: *mut c_void,
        bytes: u64,
        buffer: *mut *mut quern_buffer,
    ) -> quern_status;
    pub fn quern_stream_wrap(
        context: *mut quern_context,
        native: *mut c_void,
        stream: *mut *mut quern_stream,
    ) -> quern_status;
    pub fn quern_stream_destroy(stream: *mut quern_stream);
    pub fn quern_context_use_stream(context: *mut quern_context, stream: *mut quern_stream) -> quern_status;
}
