//! The C library's status and message.

use std::ffi::{CStr, CString};
use std::fmt;

use quern_sys as sys;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A bad argument; nothing was changed.
    Invalid,
    /// The device is missing, lacks a feature or failed.
    Device,
    NoMemory,
    Cancelled,
    /// A known-answer test, a cross-check or a guard word found a wrong result.
    Mismatch,
    /// The answer is no: a proof is not valid.
    Rejected,
}

#[derive(Clone, Debug)]
pub struct Error {
    pub kind: ErrorKind,
    /// The cause, and often the remedy.
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Error>;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

pub(crate) fn invalid(message: &str) -> Error {
    Error { kind: ErrorKind::Invalid, message: message.into() }
}

pub(crate) fn require(condition: bool, message: &str) -> Result<()> {
    condition.then_some(()).ok_or_else(|| invalid(message))
}

/// `what` names the text, for the error.
pub(crate) fn c_string(text: &str, what: &str) -> Result<CString> {
    CString::new(text).map_err(|_| invalid(&format!("{what} has a zero byte")))
}

impl Error {
    /// Hands it to the C library as this thread's latest failure.
    pub(crate) fn raise(&self) -> sys::quern_status {
        let status = match self.kind {
            ErrorKind::Invalid => sys::QUERN_INVALID,
            ErrorKind::Device => sys::QUERN_DEVICE,
            ErrorKind::NoMemory => sys::QUERN_NO_MEMORY,
            ErrorKind::Cancelled => sys::QUERN_CANCELLED,
            ErrorKind::Mismatch => sys::QUERN_MISMATCH,
            ErrorKind::Rejected => sys::QUERN_REJECTED,
        };
        let message = CString::new(self.message.replace('\0', " ")).unwrap_or_default();
        // SAFETY: the message is copied.
        unsafe { sys::quern_team_fail(status, message.as_ptr()) }
    }
}

/// Takes the message of this thread's latest call, which gave `status`.
pub(crate) fn check(status: sys::quern_status) -> Result<()> {
    let kind = match status {
        sys::QUERN_OK => return Ok(()),
        sys::QUERN_INVALID => ErrorKind::Invalid,
        sys::QUERN_NO_MEMORY => ErrorKind::NoMemory,
        sys::QUERN_CANCELLED => ErrorKind::Cancelled,
        sys::QUERN_MISMATCH => ErrorKind::Mismatch,
        sys::QUERN_REJECTED => ErrorKind::Rejected,
        _ => ErrorKind::Device,
    };
    // SAFETY: the message is a C string that belongs to this thread.
    let message = unsafe { CStr::from_ptr(sys::quern_error()) }.to_string_lossy().into_owned();
    Err(Error { kind, message })
}
