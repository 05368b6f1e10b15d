//! What differs between the two proof systems. Users cannot name the trait.

use std::ffi::c_char;
use std::fmt::Debug;

use quern_sys::quern_input;
use quern_sys::quern_status;

use super::Integer;
use crate::Result;

type Text = *mut *mut c_char;

/// The C functions that take the same arguments for both.
#[allow(clippy::type_complexity)]
pub struct Calls<P: Protocol> {
    pub vkey_save: unsafe extern "C" fn(*const c_char, *const P::Vkey) -> quern_status,
    pub vkey_json: unsafe extern "C" fn(*const P::Vkey, Text) -> quern_status,
    pub proof_load: unsafe extern "C" fn(
        quern_input,
        quern_input,
        *const P::Vkey,
        *mut P::Signal,
        *mut P::Proof,
    ) -> quern_status,
    pub proof_save: unsafe extern "C" fn(
        *const c_char,
        *const c_char,
        *const P::Vkey,
        *const P::Signal,
        *const P::Proof,
    ) -> quern_status,
    pub proof_json:
        unsafe extern "C" fn(*const P::Vkey, *const P::Signal, *const P::Proof, Text, Text) -> quern_status,
    pub calldata: unsafe extern "C" fn(
        *const P::Vkey,
        *const P::Signal,
        usize,
        *const P::Proof,
        *mut [u8; 32],
    ) -> quern_status,
}

pub trait Protocol: Sized {
    /// What keeps a verification key alive.
    type Held: Clone;
    type Vkey;
    type Signal: Copy + Default;
    type Proof: Copy + Debug + Default + Eq;

    /// Of calldata, before the public signals.
    const WORDS: usize;
    const CALLS: Calls<Self>;

    /// These two take what [`Input::open`](super::Input::open) gives.
    fn load_vkey(json: quern_input) -> Result<Self::Held>;
    fn zkey_vkey(zkey: quern_input) -> Result<Self::Held>;

    fn vkey(held: &Self::Held) -> *const Self::Vkey;
    fn public_count(held: &Self::Held) -> usize;
    fn verify(held: &Self::Held, publics: &[Self::Signal], proof: &Self::Proof) -> Result<()>;

    fn signals(integers: &[Integer]) -> Result<Vec<Self::Signal>>;
    fn integer(signal: Self::Signal) -> Integer;
}
