//! UniversalHash v4, a memory-hard proof of work, with the results of the crate `uhash-core`.
//!
//! With the feature `uhash-prover`, a [`Hasher`] is that crate's `Solver`.
//!
//! ```
//! use quern::uhash::{self, Hasher, Revision};
//!
//! let context = quern::Context::new(&quern::Options::default())?;
//! let mut hasher = Hasher::new(&context, Revision::V0_5_1)?;
//! for proof in hasher.mine(b"a header", 0..=u64::MAX, 2).take(3) {
//!     let proof = proof?;
//!     assert_eq!(uhash::hash(Revision::V0_5_1, b"a header", proof.nonce)?, proof.hash);
//! }
//! # Ok::<(), quern::Error>(())
//! ```

#[cfg(feature = "uhash-prover")]
mod solver;

use std::ops::RangeInclusive;
use std::{iter, ptr};

use quern_sys as sys;
pub use sys::quern_uhasher_info as Info;

use crate::error::{c_string, check};
use crate::owned::OnContext;
use crate::{Context, Result};

const PROOFS_AT_ONCE: usize = 4096;

pub type Digest = [u8; 32];

/// `uhash-core` has computed different functions under one name. Choose the one that your network runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Revision {
    /// Of releases 0.2 to 0.4.1.
    V0_4,
    V0_5_1,
}

impl Revision {
    fn function(self) -> sys::quern_uhash_function {
        let revision = match self {
            Self::V0_4 => sys::QUERN_UHASH_0_4,
            Self::V0_5_1 => sys::QUERN_UHASH_0_5_1,
        };
        sys::quern_uhash_function { revision, reduced: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Proof {
    pub nonce: u64,
    pub hash: Digest,
}

/// A miner's header.
pub fn header(seed: &[u8; 32], address: &str, timestamp: u64) -> Result<Vec<u8>> {
    let mut header = vec![0; seed.len() + address.len() + size_of_val(&timestamp)];
    let (address, start) = (c_string(address, "the address")?, header.as_mut_ptr().cast());
    // SAFETY: the capacity is the vector's.
    check(unsafe {
        sys::quern_uhash_header(seed.as_ptr(), address.as_ptr(), timestamp, start, header.len(), &mut 0)
    })?;
    Ok(header)
}

/// One hash, on the CPU, which for one is quicker than any card.
pub fn hash(revision: Revision, header: &[u8], nonce: u64) -> Result<Digest> {
    let (mut hash, start) = (sys::quern_uhash_digest::default(), header.as_ptr().cast());
    // SAFETY: the size is the slice's.
    check(unsafe {
        sys::quern_uhash_with(ptr::null_mut(), revision.function(), start, header.len(), nonce, &mut hash)
    })?;
    Ok(hash.bytes)
}

/// Whether the hash starts with so many zero bits.
pub fn meets(hash: &Digest, difficulty: u32) -> bool {
    // SAFETY: it is a reference.
    unsafe { sys::quern_uhash_meets(&sys::quern_uhash_digest { bytes: *hash }, difficulty) }
}

/// Keeps its device memory from one call to the next, whatever their headers.
pub struct Hasher {
    raw: OnContext<sys::quern_uhasher>,
    shared: bool,
    hashes: u64,
}

impl Hasher {
    pub fn new(context: &Context, revision: Revision) -> Result<Self> {
        // SAFETY: the two functions belong together.
        let raw = unsafe {
            OnContext::new(context, sys::quern_uhasher_destroy, |context, hasher| {
                sys::quern_uhasher_create_with(context, revision.function(), hasher)
            })
        }?;
        Ok(Self { raw, shared: false, hashes: 0 })
    }

    /// One whose searches and mining are collective: the ranks of the [team](crate::team) divide the nonces by their
    /// speed, and each gets every proof.
    pub fn shared(context: &Context, revision: Revision) -> Result<Self> {
        Ok(Self { shared: true, ..Self::new(context, revision)? })
    }

    /// Does now what the first long call would: tunes, unless that is cached, and takes the memory.
    pub fn prepare(&mut self) -> Result<Info> {
        // SAFETY: the hasher is live.
        self.raw.call(|hasher| unsafe { sys::quern_uhasher_prepare(hasher, ptr::null_mut()) })?;
        self.info()
    }

    /// How the latest call used the device.
    pub fn info(&self) -> Result<Info> {
        let mut info = Info::default();
        // SAFETY: the hasher is live.
        self.raw.call(|hasher| unsafe { sys::quern_uhasher_describe(hasher, &mut info) })?;
        Ok(info)
    }

    /// How many hashes its searches and mining have computed, which may include some after the last proof.
    pub fn hashes(&self) -> u64 {
        self.hashes
    }

    pub fn batch(&mut self, header: &[u8], nonces: &[u64]) -> Result<Vec<Digest>> {
        let mut hashes = vec![Digest::default(); nonces.len()];
        let (start, out) = (header.as_ptr().cast(), hashes.as_mut_ptr().cast());
        // SAFETY: there is a digest for each nonce, and C's digest is its bytes.
        self.raw.call(|hasher| unsafe {
            sys::quern_uhash_batch(hasher, start, header.len(), nonces.as_ptr(), nonces.len(), out)
        })?;
        Ok(hashes)
    }

    /// The lowest of the nonces whose hash meets the difficulty.
    pub fn search(
        &mut self,
        header: &[u8],
        nonces: RangeInclusive<u64>,
        difficulty: u32,
    ) -> Result<Option<Proof>> {
        self.proofs(header, nonces, difficulty, 1).next().transpose()
    }

    /// All such nonces, in order, as they are found. An error is the last item.
    pub fn mine<'a>(
        &'a mut self,
        header: &'a [u8],
        nonces: RangeInclusive<u64>,
        difficulty: u32,
    ) -> impl Iterator<Item = Result<Proof>> + 'a {
        self.proofs(header, nonces, difficulty, PROOFS_AT_ONCE)
    }

    fn proofs<'a>(
        &'a mut self,
        header: &'a [u8],
        nonces: RangeInclusive<u64>,
        difficulty: u32,
        at_once: usize,
    ) -> impl Iterator<Item = Result<Proof>> + 'a {
        let mine = if self.shared { sys::quern_uhash_mine_shared } else { sys::quern_uhash_mine };
        let (mut next, last) = ((!nonces.is_empty()).then_some(*nonces.start()), *nonces.end());
        let mut list = vec![sys::quern_uhash_proof::default(); at_once];
        iter::from_fn(move || {
            let (first, mut result) = (next.take()?, sys::quern_uhash_result::default());
            let mut proofs = sys::quern_uhash_proofs { list: list.as_mut_ptr(), capacity: at_once, count: 0 };
            // SAFETY: the sizes are the slices'.
            let status = self.raw.call(|hasher| unsafe {
                mine(
                    hasher,
                    header.as_ptr().cast(),
                    header.len(),
                    first,
                    last,
                    difficulty,
                    &mut proofs,
                    &mut result,
                )
            });
            self.hashes += result.hashes;
            next = (status.is_ok() && result.nonce < last).then(|| result.nonce + 1);
            let found =
                list[..proofs.count].iter().map(|it| Ok(Proof { nonce: it.nonce, hash: it.hash.bytes }));
            Some(found.chain(status.err().map(Err)).collect::<Vec<_>>())
        })
        .flatten()
    }
}
