//! The fflonk prover in ZKsync's dialect, which has no blinding: its proofs are **not zero-knowledge**.
//! [`snarkjs`] has the other dialect.

pub mod snarkjs;
mod source;

use std::ffi::c_void;
use std::io::Read;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::{ptr, slice, thread};

use quern_sys as sys;
pub use sys::{
    quern_fflonk_proof as Proof, quern_fflonk_vkey as VerificationKey, quern_fq as Fq, quern_fr as Fr,
    quern_g1 as G1, quern_g2 as G2,
};

use crate::error::{check, require};
use crate::owned::OnContext;
use crate::snarkjs::{c_path, InsecureSetup};
use crate::{Context, Result};
pub use source::Crs;
use source::{with_reader, File};

/// It must not use the key's context, which is taken while it runs.
pub trait Transcript {
    fn absorb_scalar(&mut self, scalar: Fr);
    fn absorb_point(&mut self, point: G1);
    fn challenge(&mut self) -> Fr;
}

/// Holds back a transcript's panic, which must not unwind through C.
struct Guarded<'a> {
    transcript: &'a mut dyn Transcript,
    outcome: thread::Result<()>,
}

/// # Safety
/// `user` is a `Guarded` that nothing else is using.
unsafe fn guarded(user: *mut c_void, call: impl FnOnce(&mut dyn Transcript)) {
    let Guarded { transcript, outcome } = &mut *user.cast();
    if outcome.is_ok() {
        *outcome = panic::catch_unwind(AssertUnwindSafe(|| call(*transcript)));
    }
}

unsafe extern "C" fn absorb_scalar(user: *mut c_void, scalar: *const Fr) {
    guarded(user, |transcript| transcript.absorb_scalar(*scalar));
}

unsafe extern "C" fn absorb_point(user: *mut c_void, point: *const G1) {
    guarded(user, |transcript| transcript.absorb_point(*point));
}

unsafe extern "C" fn challenge(user: *mut c_void, challenge: *mut Fr) {
    guarded(user, |transcript| *challenge = transcript.challenge());
}

/// A circuit and its powers of tau on a device. It serves many proofs.
pub struct Key {
    key: OnContext<sys::quern_fflonk_key>,
    wires: [Vec<u32>; 3],
    privates: usize,
    vkey: VerificationKey,
}

impl Key {
    /// `wires` has the variables of each row: 0 is zero, then come the public ones, then the private ones.
    /// `selectors` has each row's qL, qR, qO, qM and qC.
    pub fn new<'a>(
        context: &Context,
        publics: u32,
        wires: [Vec<u32>; 3],
        selectors: [&[Fr]; 5],
        crs: impl Into<Crs<'a>>,
    ) -> Result<Self> {
        let rows = wires[0].len();
        let mut lengths = wires.iter().map(Vec::len).chain(selectors.map(<[Fr]>::len));
        require(lengths.all(|length| length == rows), "the wires and selectors differ in length")?;
        let last = wires.iter().flatten().fold(publics, |last, &variable| last.max(variable));
        let circuit = sys::quern_fflonk_circuit {
            dialect: sys::QUERN_FFLONK_ZKSYNC,
            log_size: (rows + 1).next_power_of_two().ilog2(),
            rows: rows as u32, // a size that this would cut is refused
            publics,
            privates: last - publics,
            wires: wires.each_ref().map(|wire| wire.as_ptr().cast()),
            selectors: selectors.map(|selector| selector.as_ptr().cast()),
            ..Default::default()
        };
        // SAFETY: each array has `rows` items, and moving `wires` does not move them.
        unsafe { Self::create(context, circuit, wires, crs.into()) }
    }

    /// Reads fflonk-cuda's setup file, which does not say how many public inputs there are.
    pub fn load<'a>(context: &Context, path: &Path, publics: u32, crs: impl Into<Crs<'a>>) -> Result<Self> {
        let path = c_path(path)?;
        // SAFETY: the path outlives the call.
        Self::from_setup(context, crs.into(), |circuit, file| {
            check(unsafe {
                sys::quern_fflonk_device_setup_open(path.as_ptr(), publics, circuit, &mut file.0)
            })
        })
    }

    /// The same from a stream, which needs no buffer. It is read to the setup's end, and no further.
    pub fn read<'a>(
        context: &Context,
        mut stream: impl Read,
        publics: u32,
        crs: impl Into<Crs<'a>>,
    ) -> Result<Self> {
        // SAFETY: the reader outlives the call.
        Self::from_setup(context, crs.into(), |circuit, file| {
            with_reader(&mut stream, |reader| {
                check(unsafe { sys::quern_fflonk_device_setup_read(reader, publics, circuit, &mut file.0) })
            })
        })
    }

    fn from_setup(
        context: &Context,
        crs: Crs,
        open: impl FnOnce(&mut sys::quern_fflonk_circuit, &mut File) -> Result<()>,
    ) -> Result<Self> {
        let (mut circuit, mut file) = (Default::default(), File::none());
        let _setting = InsecureSetup::set(crs.insecure_setup);
        open(&mut circuit, &mut file)?;
        // SAFETY: the circuit's arrays belong to the file, which stays open. They may be unaligned.
        unsafe {
            let wires = circuit.wires.map(|wire| {
                let variables = slice::from_raw_parts(wire.cast::<[u8; 4]>(), circuit.rows as usize);
                variables.iter().copied().map(u32::from_ne_bytes).collect()
            });
            Self::create(context, circuit, wires, crs)
        }
    }

    /// # Safety
    /// The circuit's arrays are as long as its counts say.
    unsafe fn create(
        context: &Context,
        mut circuit: sys::quern_fflonk_circuit,
        wires: [Vec<u32>; 3],
        crs: Crs,
    ) -> Result<Self> {
        let _powers = crs.open(context, &mut circuit)?;
        let key = OnContext::new(context, sys::quern_fflonk_key_destroy, |context, key| {
            sys::quern_fflonk_key_create(context, &circuit, key)
        })?;
        let vkey = key.locked(|key| *sys::quern_fflonk_key_vkey(key));
        Ok(Self { key, vkey, wires, privates: circuit.privates as usize })
    }

    /// Writes fflonk-cuda's setup file, whole or not at all.
    pub fn save(&self, path: &Path) -> Result<()> {
        let (path, rows) = (c_path(path)?, self.wires[0].len() as u32);
        let wires = self.wires.each_ref().map(|wire| wire.as_ptr().cast());
        // SAFETY: each wire has `rows` variables.
        self.key.call(|key| unsafe {
            sys::quern_fflonk_device_setup_save(path.as_ptr(), key, wires.as_ptr(), rows)
        })
    }

    pub fn verification_key(&self) -> VerificationKey {
        self.vkey
    }

    /// Proves, and verifies the proof. Private values past the last one that a row uses are ignored.
    pub fn prove(&self, publics: &[Fr], privates: &[Fr], transcript: &mut dyn Transcript) -> Result<Proof> {
        let witness = sys::quern_fflonk_witness {
            publics: publics.as_ptr().cast(),
            privates: privates.as_ptr().cast(),
            public_count: publics.len() as u64,
            private_count: privates.len().min(self.privates) as u64,
            are_integers: false,
        };
        let mut guarded = Guarded { transcript, outcome: Ok(()) };
        let user = ptr::from_mut(&mut guarded).cast();
        let callbacks = sys::quern_fflonk_transcript {
            absorb_scalar: Some(absorb_scalar),
            absorb_point: Some(absorb_point),
            challenge: Some(challenge),
            user,
        };
        let mut proof = Proof::default();
        // SAFETY: the witness and the transcript outlive the call.
        let result =
            self.key.call(|key| unsafe { sys::quern_fflonk_prove(key, &witness, &callbacks, &mut proof) });
        guarded.outcome.unwrap_or_else(|cause| panic::resume_unwind(cause));
        result.map(|()| proof)
    }
}
