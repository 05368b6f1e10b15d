//! `quern/formats.h`.

use std::ffi::{c_char, c_void};

#[repr(C)]
#[derive(Clone, Copy)]
pub struct quern_input {
    pub path: *const c_char,
    pub data: *const c_void,
    pub bytes: u64,
}

extern "C" {
    pub fn quern_text_free(text: *mut c_char);
}
