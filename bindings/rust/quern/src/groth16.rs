//! Groth16 on BN254 and BLS12-381, with snarkjs's keys and files. Proving is not constant-time.
//!
//! ```no_run
//! let context = quern::Context::new(&quern::Options::default())?;
//! let key = quern::groth16::ProvingKey::load(&context, "circuit.zkey")?;
//! let proof = key.prove("witness.wtns")?;
//! key.verification_key().save_proof(&proof, "proof.json", "public.json")?;
//! # Ok::<(), quern::Error>(())
//! ```

use std::sync::Arc;

use quern_sys as sys;
use quern_sys::quern_input;

use crate::error::check;
use crate::owned::{OnContext, Owned};
use crate::snarkjs::protocol::{self, Protocol};
use crate::snarkjs::{self, Input, Integer, Witness};
use crate::{Context, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Groth16 {}

pub type VerificationKey = snarkjs::VerificationKey<Groth16>;
pub type Proof = snarkjs::Proof<Groth16>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Curve {
    Bn254,
    Bls12_381,
}

// SAFETY: a verification key never changes.
unsafe impl Send for Owned<sys::quern_groth16_vkey> {}
unsafe impl Sync for Owned<sys::quern_groth16_vkey> {}

type Held = Arc<Owned<sys::quern_groth16_vkey>>;
type Zkey = Owned<sys::quern_groth16_zkey>;

fn open_zkey(input: quern_input) -> Result<Zkey> {
    // SAFETY: the caller drops the zkey while the input is valid.
    unsafe { Owned::new(sys::quern_groth16_zkey_close, |zkey| sys::quern_groth16_zkey_open(input, zkey)) }
}

fn copy_vkey(zkey: &Zkey) -> Result<Held> {
    // SAFETY: the zkey is open.
    unsafe {
        let vkey = sys::quern_groth16_zkey_vkey(zkey.raw);
        Owned::new(sys::quern_groth16_vkey_destroy, |copy| sys::quern_groth16_vkey_copy(vkey, copy))
            .map(Arc::new)
    }
}

fn info_of(vkey: &Held) -> sys::quern_groth16_info {
    // SAFETY: it lives as long as the key.
    unsafe { *sys::quern_groth16_vkey_info(vkey.raw) }
}

impl Protocol for Groth16 {
    type Held = Held;
    type Vkey = sys::quern_groth16_vkey;
    type Signal = Integer;
    type Proof = sys::quern_groth16_proof;

    const WORDS: usize = sys::QUERN_GROTH16_WORDS as usize;
    const CALLS: protocol::Calls<Self> = protocol::Calls {
        vkey_save: sys::quern_groth16_vkey_save,
        vkey_json: sys::quern_groth16_vkey_json,
        proof_load: sys::quern_groth16_proof_load,
        proof_save: sys::quern_groth16_proof_save,
        proof_json: sys::quern_groth16_proof_json,
        calldata: sys::quern_groth16_calldata,
    };

    fn load_vkey(json: quern_input) -> Result<Held> {
        // SAFETY: the input is valid.
        unsafe {
            Owned::new(sys::quern_groth16_vkey_destroy, |vkey| sys::quern_groth16_vkey_load(json, vkey))
        }
        .map(Arc::new)
    }

    fn zkey_vkey(zkey: quern_input) -> Result<Held> {
        copy_vkey(&open_zkey(zkey)?)
    }

    fn vkey(held: &Held) -> *const Self::Vkey {
        held.raw
    }

    fn public_count(held: &Held) -> usize {
        info_of(held).publics as usize
    }

    fn verify(held: &Held, publics: &[Integer], proof: &Self::Proof) -> Result<()> {
        // SAFETY: the count is the slice's.
        check(unsafe { sys::quern_groth16_verify(held.raw, publics.as_ptr(), publics.len(), proof) })
    }

    fn signals(integers: &[Integer]) -> Result<Vec<Integer>> {
        Ok(integers.to_vec())
    }

    fn integer(signal: Integer) -> Integer {
        signal
    }
}

impl VerificationKey {
    pub fn curve(&self) -> Curve {
        match info_of(&self.0).curve {
            sys::QUERN_GROTH16_BN254 => Curve::Bn254,
            _ => Curve::Bls12_381,
        }
    }
}

/// A zkey on a device, where it serves many proofs.
pub struct ProvingKey {
    key: OnContext<sys::quern_groth16_key>,
    vkey: VerificationKey,
}

impl ProvingKey {
    /// Where there is room, it precomputes multiples of its points, which makes each proof quicker.
    pub fn load<'a>(context: &Context, zkey: impl Into<Input<'a>>) -> Result<Self> {
        Self::create(context, zkey.into(), sys::QUERN_GROTH16_MANY_PROOFS, false)
    }

    /// Precomputes nothing, and so is quickest for a few proofs.
    pub fn load_for_one_proof<'a>(context: &Context, zkey: impl Into<Input<'a>>) -> Result<Self> {
        Self::create(context, zkey.into(), sys::QUERN_GROTH16_ONE_PROOF, false)
    }

    /// Collective, and so is [`prove`](Self::prove) with this key. Each rank of the [team](crate::team) holds a share
    /// of the points, and gets the whole proof.
    pub fn load_shared<'a>(context: &Context, zkey: impl Into<Input<'a>>) -> Result<Self> {
        Self::create(context, zkey.into(), sys::QUERN_GROTH16_MANY_PROOFS, true)
    }

    fn create(context: &Context, zkey: Input, purpose: sys::quern_groth16_use, shared: bool) -> Result<Self> {
        let create =
            if shared { sys::quern_groth16_key_create_shared } else { sys::quern_groth16_key_create };
        zkey.open(|input| {
            let zkey = open_zkey(input)?;
            // SAFETY: the zkey is open, and the key does not need it afterwards.
            let key = unsafe {
                OnContext::new(context, sys::quern_groth16_key_destroy, |context, key| {
                    create(context, zkey.raw, purpose, key)
                })
            }?;
            Ok(Self { key, vkey: snarkjs::VerificationKey(copy_vkey(&zkey)?) })
        })
    }

    pub fn verification_key(&self) -> &VerificationKey {
        &self.vkey
    }

    /// Proves, and verifies the proof. A witness that does not satisfy the circuit gives `Invalid`.
    pub fn prove<'a>(&self, witness: impl Into<Witness<'a>>) -> Result<Proof> {
        let (values, are_integers) = match witness.into() {
            Witness::File(file) => return file.open(|input| self.prove_file(input)),
            Witness::Integers(values) => (values, true),
            Witness::Montgomery(values) => (values, false),
        };
        self.prove_values(&sys::quern_groth16_witness {
            values: values.as_ptr().cast(),
            count: values.len() as u64,
            are_integers,
        })
    }

    fn prove_file(&self, input: quern_input) -> Result<Proof> {
        let mut witness = sys::quern_groth16_witness::default();
        // SAFETY: the input is valid, and the file stays open while its values are read.
        let _file = unsafe {
            Owned::new(sys::quern_groth16_wtns_close, |file| {
                sys::quern_groth16_wtns_open(input, self.vkey.0.raw, &mut witness, file)
            })
        }?;
        self.prove_values(&witness)
    }

    fn prove_values(&self, witness: &sys::quern_groth16_witness) -> Result<Proof> {
        // SAFETY: the callers' witnesses have as many values as they say.
        self.vkey.new_proof(|publics, proof| {
            self.key.call(|key| unsafe { sys::quern_groth16_prove(key, witness, publics, proof) })
        })
    }
}
