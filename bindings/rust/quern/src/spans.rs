//! Each operation of the C library as a `tracing` span.

use std::cell::RefCell;
use std::ffi::{c_char, c_void, CStr};
use std::ptr;

use quern_sys as sys;
use tracing::span::EnteredSpan;

thread_local! {
    /// Operations nest, and each ends on the thread that began it.
    static ENTERED: RefCell<Vec<EnteredSpan>> = const { RefCell::new(Vec::new()) };
}

/// The name is not even read unless a subscriber wants the span.
unsafe extern "C" fn begin(_user: *mut c_void, name: *const c_char) -> bool {
    let span =
        tracing::debug_span!(target: "quern", "quern", operation = &*CStr::from_ptr(name).to_string_lossy());
    if span.is_disabled() {
        return false;
    }
    let span = span.entered();
    ENTERED.try_with(|entered| entered.borrow_mut().push(span)).is_ok()
}

extern "C" fn end(_user: *mut c_void, _name: *const c_char, _seconds: f64) {
    drop(ENTERED.with_borrow_mut(Vec::pop));
}

pub(crate) const OBSERVER: sys::quern_observer =
    sys::quern_observer { begin: Some(begin), end: Some(end), waits: false, user: ptr::null_mut() };
