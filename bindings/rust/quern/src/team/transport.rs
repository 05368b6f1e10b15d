//! Teams between processes, over whatever the host program has, such as the crate `mpi`.

use std::error::Error;
use std::ffi::{c_char, c_void, CString};
use std::panic::{self, AssertUnwindSafe};
use std::{ptr, slice};

use quern_sys as sys;

use crate::error::{check, require};
use crate::{Context, Options, Result};

/// Where a process is among all, and among those on its host, which divide the host's cards and cores.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub rank: u32,
    pub size: u32,
    pub host_rank: u32,
    pub host_size: u32,
}

type Outcome = std::result::Result<(), Box<dyn Error>>;

/// Moves bytes between the ranks. All of them make each call together, on the thread of the collective call, with at
/// most 32 MiB. It must not use the context.
pub trait Transport: Send + 'static {
    /// Fills `all` with every rank's `mine`, in order, as `MPI_Allgather` does.
    fn gather(&mut self, all: &mut [u8], mine: &[u8]) -> Outcome;
    /// Sends and receives at once, as `MPI_Sendrecv` does. The rank of an empty slice means nothing.
    fn exchange(&mut self, to: u32, sent: &[u8], from: u32, received: &mut [u8]) -> Outcome;
}

struct Link {
    transport: Box<dyn Transport>,
    size: usize,
    failure: CString,
}

impl Link {
    /// Gives NULL, or the reason why it failed.
    fn call(&mut self, call: impl FnOnce(&mut dyn Transport) -> Outcome) -> *const c_char {
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| call(&mut *self.transport)));
        let Err(cause) = outcome.unwrap_or_else(|_| Err("the transport panicked".into())) else {
            return ptr::null();
        };
        self.failure = CString::new(cause.to_string().replace('\0', " ")).unwrap_or_default();
        self.failure.as_ptr()
    }
}

/// # Safety
/// Unless there are none, the bytes are valid.
unsafe fn bytes<'a>(start: *const c_void, count: usize) -> &'a [u8] {
    if count == 0 {
        return &[];
    }
    slice::from_raw_parts(start.cast(), count)
}

/// # Safety
/// Likewise. They are cleared, as Rust may not see memory that was never written.
unsafe fn room<'a>(start: *mut c_void, count: usize) -> &'a mut [u8] {
    if count == 0 {
        return &mut [];
    }
    start.write_bytes(0, count);
    slice::from_raw_parts_mut(start.cast(), count)
}

unsafe extern "C" fn gather(
    user: *mut c_void,
    all: *mut c_void,
    mine: *const c_void,
    count: usize,
) -> *const c_char {
    let link = &mut *user.cast::<Link>();
    let mine = bytes(mine, count).to_vec(); // it may lie within `all`
    let all = room(all, count * link.size);
    link.call(|transport| transport.gather(all, &mine))
}

unsafe extern "C" fn exchange(
    user: *mut c_void,
    to: u32,
    sent: *const c_void,
    sent_count: usize,
    from: u32,
    received: *mut c_void,
    received_count: usize,
) -> *const c_char {
    let (sent, received) = (bytes(sent, sent_count), room(received, received_count));
    (*user.cast::<Link>()).call(|transport| transport.exchange(to, sent, from, received))
}

unsafe extern "C" fn close(user: *mut c_void) {
    drop(Box::from_raw(user.cast::<Link>()));
}

impl Context {
    /// Collective. Makes this rank's context. Of the devices that `options.device` names, it takes the one at its rank
    /// on the host; `auto` names all the cards.
    pub fn join(options: &Options, place: Place, transport: impl Transport) -> Result<Self> {
        let Place { rank, size, host_rank, host_size } = place;
        require(rank < size && host_rank < host_size, "a rank must be below the number of ranks")?;
        options.lend(|options| {
            let link =
                Link { transport: Box::new(transport), size: size as usize, failure: CString::default() };
            let transport = sys::quern_transport {
                rank,
                size,
                host_rank,
                host_size,
                gather: Some(gather),
                exchange: Some(exchange),
                close: Some(close),
                user: Box::into_raw(Box::new(link)).cast(),
                ..Default::default()
            };
            let mut raw = ptr::null_mut();
            // SAFETY: the library closes the link once, with the context or when it fails to make one.
            unsafe {
                check(sys::quern_team_join(&options, &transport, &mut raw))?;
                Self::adopt_raw(raw, None)
            }
        })
    }
}
