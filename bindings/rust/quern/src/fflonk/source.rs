//! Where a CRS or a setup file comes from: a path, or a stream that the C library pulls from.

use std::ffi::c_void;
use std::io::{self, Read};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::{ptr, slice, thread};

use quern_sys as sys;

use crate::snarkjs::{c_path, InsecureSetup};
use crate::{Context, Error, Result};

/// Powers of tau: a compact CRS, in bellman's layout or in that of ZKsync's `setup_compact.key`. A path converts
/// into one.
pub struct Crs<'a> {
    source: Source<'a>,
    pub(super) insecure_setup: bool,
}

enum Source<'a> {
    Path(PathBuf),
    Stream(Box<dyn Read + 'a>),
}

impl<P: AsRef<Path>> From<P> for Crs<'_> {
    fn from(path: P) -> Self {
        Self { source: Source::Path(path.as_ref().into()), insecure_setup: false }
    }
}

impl<'a> Crs<'a> {
    /// The reader needs no buffer. It must not use the key's context, which is taken while it runs.
    pub fn from_reader(reader: impl Read + 'a) -> Self {
        Self { source: Source::Stream(Box::new(reader)), insecure_setup: false }
    }

    /// For tests alone: accepts a tau with which anyone can forge proofs, such as that of bellman's `crs_42`.
    pub fn allow_insecure_setup(self) -> Self {
        Self { insecure_setup: true, ..self }
    }

    /// Gives the circuit its powers, which lie in the file.
    pub(super) fn open(self, context: &Context, circuit: &mut sys::quern_fflonk_circuit) -> Result<File> {
        let (_setting, mut file) = (InsecureSetup::set(self.insecure_setup), File::none());
        // SAFETY: the path or the reader outlives the call.
        match self.source {
            Source::Path(path) => {
                let path = c_path(&path)?;
                context.call(|context| unsafe {
                    sys::quern_fflonk_crs_open(context, path.as_ptr(), circuit, &mut file.0)
                })?;
            }
            Source::Stream(mut stream) => with_reader(&mut stream, |reader| {
                context.call(|context| unsafe {
                    sys::quern_fflonk_crs_read(context, reader, circuit, &mut file.0)
                })
            })?,
        }
        Ok(file)
    }
}

pub(super) struct File(pub *mut sys::quern_fflonk_file);

impl File {
    pub fn none() -> Self {
        Self(ptr::null_mut())
    }
}

impl Drop for File {
    fn drop(&mut self) {
        // SAFETY: it is open, or NULL.
        unsafe { sys::quern_fflonk_file_close(self.0) }
    }
}

/// Keeps a stream's error, which C cannot carry, and its panic, which must not unwind through C.
struct Pulled<'a> {
    stream: &'a mut dyn Read,
    outcome: thread::Result<io::Result<usize>>,
}

/// # Safety
/// `user` is a `Pulled` that nothing else is using, and `to` has room for `bytes`.
unsafe extern "C" fn pull(user: *mut c_void, to: *mut c_void, bytes: usize) -> i64 {
    let Pulled { stream, outcome } = &mut *user.cast();
    to.write_bytes(0, bytes); // a reader may look at its buffer
    let buffer = slice::from_raw_parts_mut(to.cast(), bytes);
    loop {
        *outcome = panic::catch_unwind(AssertUnwindSafe(|| stream.read(buffer)));
        match outcome {
            Ok(Ok(count)) => return *count as i64,
            Ok(Err(error)) if error.kind() == io::ErrorKind::Interrupted => {}
            _ => return -1,
        }
    }
}

pub(super) fn with_reader(
    stream: &mut dyn Read,
    call: impl FnOnce(&sys::quern_reader) -> Result<()>,
) -> Result<()> {
    let mut pulled = Pulled { stream, outcome: Ok(Ok(0)) };
    let result = call(&sys::quern_reader { read: Some(pull), user: ptr::from_mut(&mut pulled).cast() });
    match pulled.outcome.unwrap_or_else(|cause| panic::resume_unwind(cause)) {
        Ok(_) => result,
        Err(cause) => result.map_err(|error| Error { message: format!("{error}: {cause}"), ..error }),
    }
}
