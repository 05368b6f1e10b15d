//! What [Groth16](crate::groth16) and [fflonk](crate::fflonk::snarkjs) share: files by path or in memory, witnesses,
//! verification keys and proofs.

mod input;
pub(crate) mod protocol;

use std::ffi::{c_char, CStr};
use std::path::Path;
use std::ptr;

use quern_sys::quern_text_free;

use crate::error::{check, require};
use crate::Result;
pub(crate) use input::{c_path, InsecureSetup};
pub use input::{Input, Witness};
use protocol::Protocol;

/// A plain integer, lowest limb first.
pub type Integer = [u64; 4];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof<P: Protocol> {
    /// The public signals.
    pub publics: Vec<Integer>,
    /// As the C API has it.
    pub raw: P::Proof,
}

/// It needs no device.
#[derive(Clone)]
pub struct VerificationKey<P: Protocol>(pub(crate) P::Held);

/// # Safety
/// The library made the text, and nothing else has it.
unsafe fn take_text(text: *mut c_char) -> String {
    let copy = CStr::from_ptr(text).to_string_lossy().into_owned();
    quern_text_free(text);
    copy
}

impl<P: Protocol> VerificationKey<P> {
    /// From snarkjs's JSON.
    pub fn load<'a>(json: impl Into<Input<'a>>) -> Result<Self> {
        json.into().open(P::load_vkey).map(Self)
    }

    /// Reads only the verification key of a proving key.
    pub fn from_zkey<'a>(zkey: impl Into<Input<'a>>) -> Result<Self> {
        zkey.into().open(P::zkey_vkey).map(Self)
    }

    pub fn public_count(&self) -> usize {
        P::public_count(&self.0)
    }

    /// Writes snarkjs's JSON, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        // SAFETY: the path outlives the call.
        check(unsafe { (P::CALLS.vkey_save)(c_path(path.as_ref())?.as_ptr(), P::vkey(&self.0)) })
    }

    /// The text that `save` writes.
    pub fn json(&self) -> Result<String> {
        let mut text = ptr::null_mut();
        // SAFETY: a call that succeeds gives a text.
        unsafe { check((P::CALLS.vkey_json)(P::vkey(&self.0), &mut text)).map(|()| take_text(text)) }
    }

    /// Does not verify it, but gives `Rejected` if its numbers cannot be a proof's for this key.
    pub fn load_proof<'a>(
        &self,
        proof: impl Into<Input<'a>>,
        publics: impl Into<Input<'a>>,
    ) -> Result<Proof<P>> {
        proof.into().open(|proof_input| {
            publics.into().open(|public_input| {
                // SAFETY: the inputs outlive the call, and there is room for the key's signals.
                self.new_proof(|publics, proof| {
                    check(unsafe {
                        (P::CALLS.proof_load)(proof_input, public_input, P::vkey(&self.0), publics, proof)
                    })
                })
            })
        })
    }

    /// Writes snarkjs's two files, both or neither.
    pub fn save_proof(
        &self,
        proof: &Proof<P>,
        path: impl AsRef<Path>,
        public_path: impl AsRef<Path>,
    ) -> Result<()> {
        let (path, public_path, publics) =
            (c_path(path.as_ref())?, c_path(public_path.as_ref())?, self.all_signals(proof)?);
        // SAFETY: there are as many signals as the key takes.
        check(unsafe {
            (P::CALLS.proof_save)(
                path.as_ptr(),
                public_path.as_ptr(),
                P::vkey(&self.0),
                publics.as_ptr(),
                &proof.raw,
            )
        })
    }

    /// The texts that `save_proof` writes: the proof, and its public signals.
    pub fn proof_json(&self, proof: &Proof<P>) -> Result<(String, String)> {
        let (publics, [mut text, mut public_text]) = (self.all_signals(proof)?, [ptr::null_mut(); 2]);
        // SAFETY: there are as many signals as the key takes, and a call that succeeds gives both texts.
        unsafe {
            check((P::CALLS.proof_json)(
                P::vkey(&self.0),
                publics.as_ptr(),
                &proof.raw,
                &mut text,
                &mut public_text,
            ))?;
            Ok((take_text(text), take_text(public_text)))
        }
    }

    /// Gives `Ok` for a proof that is valid for its `publics`, and `Rejected` for any other.
    pub fn verify(&self, proof: &Proof<P>) -> Result<()> {
        P::verify(&self.0, &P::signals(&proof.publics)?, &proof.raw)
    }

    /// Verifies, and gives the words that `snarkjs zkey export soliditycalldata` prints, highest byte first. Those
    /// contracts exist for BN254 alone.
    pub fn calldata(&self, proof: &Proof<P>) -> Result<Vec<[u8; 32]>> {
        let publics = P::signals(&proof.publics)?;
        let mut words = vec![[0; 32]; P::WORDS + publics.len()];
        // SAFETY: there is a word for each signal.
        check(unsafe {
            (P::CALLS.calldata)(
                P::vkey(&self.0),
                publics.as_ptr(),
                publics.len(),
                &proof.raw,
                words.as_mut_ptr(),
            )
        })?;
        Ok(words)
    }

    /// `fill` gets room for as many signals as the key takes.
    pub(crate) fn new_proof(
        &self,
        fill: impl FnOnce(*mut P::Signal, &mut P::Proof) -> Result<()>,
    ) -> Result<Proof<P>> {
        let (mut publics, mut raw) = (vec![P::Signal::default(); self.public_count()], P::Proof::default());
        fill(publics.as_mut_ptr(), &mut raw)?;
        Ok(Proof { publics: publics.into_iter().map(P::integer).collect(), raw })
    }

    fn all_signals(&self, proof: &Proof<P>) -> Result<Vec<P::Signal>> {
        require(
            proof.publics.len() == self.public_count(),
            "the proof has not as many public signals as the key",
        )?;
        P::signals(&proof.publics)
    }
}
