//! fflonk in snarkjs's dialect, with its keys and files. The calls are those of [Groth16](crate::groth16).

use std::mem::MaybeUninit;
use std::ptr;

use quern_sys as sys;
use quern_sys::quern_input;
use quern_sys::quern_status;

use super::Fr;
use crate::error::{check, invalid, require};
use crate::owned::{OnContext, Owned};
use crate::snarkjs::protocol::{self, Protocol};
use crate::snarkjs::{self, Input, Integer, Witness};
use crate::{Context, Error, ErrorKind, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fflonk {}

pub type VerificationKey = snarkjs::VerificationKey<Fflonk>;
pub type Proof = snarkjs::Proof<Fflonk>;

type Vkey = sys::quern_fflonk_vkey;

/// # Safety
/// If `read` succeeds, it has filled the key in.
unsafe fn read_vkey(read: impl FnOnce(*mut Vkey) -> quern_status) -> Result<Vkey> {
    let mut vkey = MaybeUninit::uninit();
    check(read(vkey.as_mut_ptr())).map(|()| vkey.assume_init())
}

impl Protocol for Fflonk {
    type Held = Vkey;
    type Vkey = Vkey;
    type Signal = Fr;
    type Proof = sys::quern_fflonk_proof;

    const WORDS: usize = sys::QUERN_FFLONK_WORDS as usize;
    const CALLS: protocol::Calls<Self> = protocol::Calls {
        vkey_save: sys::quern_fflonk_vkey_save,
        vkey_json: sys::quern_fflonk_vkey_json,
        proof_load: sys::quern_fflonk_proof_load_from,
        proof_save: sys::quern_fflonk_proof_save,
        proof_json: sys::quern_fflonk_proof_json,
        calldata: sys::quern_fflonk_calldata,
    };

    fn load_vkey(json: quern_input) -> Result<Vkey> {
        // SAFETY: the input is valid.
        unsafe { read_vkey(|vkey| sys::quern_fflonk_vkey_load_from(json, sys::QUERN_FFLONK_SNARKJS, vkey)) }
    }

    fn zkey_vkey(zkey: quern_input) -> Result<Vkey> {
        // SAFETY: as above.
        unsafe { read_vkey(|vkey| sys::quern_fflonk_zkey_vkey_from(zkey, vkey)) }
    }

    fn vkey(held: &Vkey) -> *const Vkey {
        held
    }

    fn public_count(held: &Vkey) -> usize {
        held.publics as usize
    }

    fn verify(held: &Vkey, publics: &[Fr], proof: &Self::Proof) -> Result<()> {
        // SAFETY: the count is the slice's.
        check(unsafe { sys::quern_fflonk_verify(held, publics.as_ptr(), publics.len(), proof, ptr::null()) })
    }

    fn signals(integers: &[Integer]) -> Result<Vec<Fr>> {
        let convert = |integer: &Integer| {
            let mut signal = Fr::default();
            // SAFETY: both are references.
            let status = unsafe { sys::quern_fr_from_integer(&mut signal, integer.as_ptr()) };
            check(status).map(|()| signal).map_err(|error| Error { kind: ErrorKind::Rejected, ..error })
        };
        integers.iter().map(convert).collect()
    }

    fn integer(signal: Fr) -> Integer {
        let mut integer = Integer::default();
        // SAFETY: it is a reference.
        unsafe { sys::quern_fr_to_integer(integer.as_mut_ptr(), signal) };
        integer
    }
}

/// A zkey on a device, where it serves many proofs.
pub struct ProvingKey {
    key: OnContext<sys::quern_fflonk_key>,
    vkey: VerificationKey,
    /// The circuit's privates and additions, which a witness is checked against.
    counts: (u32, u32),
}

impl ProvingKey {
    pub fn load<'a>(context: &Context, zkey: impl Into<Input<'a>>) -> Result<Self> {
        Self::create(context, zkey.into(), false)
    }

    /// Collective, and so is [`prove`](Self::prove) with this key. The fastest rank of the [team](crate::team) proves,
    /// and the others share its commitments.
    pub fn load_shared<'a>(context: &Context, zkey: impl Into<Input<'a>>) -> Result<Self> {
        Self::create(context, zkey.into(), true)
    }

    fn create(context: &Context, zkey: Input, shared: bool) -> Result<Self> {
        let create = if shared { sys::quern_fflonk_key_create_shared } else { sys::quern_fflonk_key_create };
        // SAFETY: the circuit's arrays belong to the file, which stays open until the key has been made.
        zkey.open(|input| unsafe {
            let mut circuit = sys::quern_fflonk_circuit::default();
            let _file = Owned::new(sys::quern_fflonk_file_close, |file| {
                sys::quern_fflonk_zkey_open_from(input, &mut circuit, file)
            })?;
            let key = OnContext::new(context, sys::quern_fflonk_key_destroy, |context, key| {
                create(context, &circuit, key)
            })?;
            let vkey = snarkjs::VerificationKey(key.locked(|key| *sys::quern_fflonk_key_vkey(key)));
            Ok(Self { key, vkey, counts: (circuit.privates, circuit.additions) })
        })
    }

    pub fn verification_key(&self) -> &VerificationKey {
        &self.vkey
    }

    /// Proves, and verifies the proof. A witness that does not satisfy the circuit gives `Invalid`.
    pub fn prove<'a>(&self, witness: impl Into<Witness<'a>>) -> Result<Proof> {
        match witness.into() {
            Witness::File(file) => file.open(|input| self.prove_file(input)),
            Witness::Integers(values) => self.prove_values(values, true),
            Witness::Montgomery(values) => self.prove_values(values, false),
        }
    }

    fn prove_file(&self, input: quern_input) -> Result<Proof> {
        let (Vkey { log_size, publics, .. }, (privates, additions)) = (self.vkey.0, self.counts);
        let circuit =
            sys::quern_fflonk_circuit { log_size, publics, privates, additions, ..Default::default() };
        let mut witness = sys::quern_fflonk_witness::default();
        // SAFETY: the input is valid, and the file stays open while its values are read.
        self.vkey.new_proof(|publics, proof| unsafe {
            let _file = Owned::new(sys::quern_fflonk_file_close, |file| {
                sys::quern_fflonk_wtns_open_from(input, &circuit, &mut witness, publics, file)
            })?;
            self.key.call(|key| sys::quern_fflonk_prove(key, &witness, ptr::null(), proof))
        })
    }

    fn prove_values(&self, values: &[[u64; 4]], are_integers: bool) -> Result<Proof> {
        let integer =
            |value: &[u64; 4]| if are_integers { *value } else { Fflonk::integer(sys::quern_fr(*value)) };
        require(values.first().map(integer) == Some([1, 0, 0, 0]), "a witness starts with 1")?;
        let (publics, privates) = values[1..]
            .split_at_checked(self.vkey.public_count())
            .ok_or_else(|| invalid("the witness is shorter than the key's public signals"))?;
        let witness = sys::quern_fflonk_witness {
            publics: publics.as_ptr().cast(),
            privates: privates.as_ptr().cast(),
            public_count: publics.len() as u64,
            private_count: privates.len() as u64,
            are_integers,
        };
        let mut raw = Default::default();
        // SAFETY: the counts are the slices'.
        self.key.call(|key| unsafe { sys::quern_fflonk_prove(key, &witness, ptr::null(), &mut raw) })?;
        Ok(Proof { publics: publics.iter().map(integer).collect(), raw })
    }
}
