//! Inputs, by path or in memory, and what the C library makes of them.

use std::ffi::CString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{ptr, slice};

use quern_sys::quern_input;

use super::Integer;
use crate::curves::Scalar;
use crate::error::invalid;
use crate::Result;

/// A file. A path or a `&str` converts into the file of that name, and a slice of bytes into one with those contents.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    source: Source<'a>,
    insecure_setup: bool,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Path(&'a Path),
    Bytes(&'a [u8]),
}

macro_rules! inputs {
    ($($given:ty => $source:ident),*) => {$(
        impl<'a> From<&'a $given> for Input<'a> {
            fn from(file: &'a $given) -> Self {
                Self { source: Source::$source(file.as_ref()), insecure_setup: false }
            }
        }
    )*};
}

inputs!(Path => Path, PathBuf => Path, str => Path, String => Path, [u8] => Bytes, Vec<u8> => Bytes);

impl Input<'_> {
    /// For tests alone: accepts a key with which anyone can forge proofs, such as one that nobody has contributed to.
    pub fn allow_insecure_setup(self) -> Self {
        Self { insecure_setup: true, ..self }
    }

    /// The C input is valid during `read`.
    pub(crate) fn open<T>(self, read: impl FnOnce(quern_input) -> Result<T>) -> Result<T> {
        let _setting = InsecureSetup::set(self.insecure_setup);
        match self.source {
            Source::Path(path) => {
                read(quern_input { path: c_path(path)?.as_ptr(), data: ptr::null(), bytes: 0 })
            }
            Source::Bytes(it) => {
                read(quern_input { path: ptr::null(), data: it.as_ptr().cast(), bytes: it.len() as u64 })
            }
        }
    }
}

/// The values of a circuit's variables: 1, the public signals, and then the private ones. Each is below the order of
/// the curve's groups. What converts into an [`Input`] converts into a `File`.
#[derive(Clone, Copy)]
pub enum Witness<'a> {
    /// A wtns file.
    File(Input<'a>),
    Integers(&'a [Integer]),
    /// Each value times 2^256, as arkworks, bellman and gnark hold them.
    Montgomery(&'a [[u64; 4]]),
}

impl<'a> Witness<'a> {
    /// Elements of the key's curve, such as arkworks', with no copy.
    pub fn elements<F: Scalar>(values: &'a [F]) -> Self {
        // SAFETY: a scalar of either curve is four limbs.
        Self::Montgomery(unsafe { slice::from_raw_parts(values.as_ptr().cast(), values.len()) })
    }
}

impl<'a, T: Into<Input<'a>>> From<T> for Witness<'a> {
    fn from(file: T) -> Self {
        Self::File(file.into())
    }
}

pub(crate) fn c_path(path: &Path) -> Result<CString> {
    CString::new(path.as_os_str().as_bytes()).map_err(|_| invalid("a path has a zero byte"))
}

/// Changes this thread's setting in the C library, until it is dropped.
pub(crate) struct InsecureSetup(bool);

impl InsecureSetup {
    pub fn set(allow: bool) -> Self {
        // SAFETY: the call has no conditions.
        Self(unsafe { quern_sys::quern_allow_insecure_setup(allow) })
    }
}

impl Drop for InsecureSetup {
    fn drop(&mut self) {
        // SAFETY: as above.
        unsafe { quern_sys::quern_allow_insecure_setup(self.0) };
    }
}
