//! `quern/groth16.h`.

use std::ffi::{c_char, c_int, c_void};

use crate::formats::quern_input;
use crate::{quern_context, quern_status};

pub const QUERN_GROTH16_BN254: c_int = 0;
pub const QUERN_GROTH16_BLS12_381: c_int = 1;
pub const QUERN_GROTH16_MANY_PROOFS: c_int = 0;
pub const QUERN_GROTH16_ONE_PROOF: c_int = 1;
pub const QUERN_GROTH16_WORDS: usize = 8;

/// A plain integer, lowest limb first.
pub type quern_groth16_signal = [u64; 4];

/// Each array starts with an affine point in Montgomery form. On BN254, zeros follow.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct quern_groth16_proof {
    pub a: [u64; 12],
    pub b: [u64; 24],
    pub c: [u64; 12],
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct quern_groth16_info {
    pub curve: c_int,
    pub publics: u32,
    pub variables: u32,
    pub log_size: u32,
}

#[repr(C)]
#[derive(Default)]
pub struct quern_groth16_witness {
    pub values: *const c_void,
    pub count: u64,
    pub are_integers: bool,
}

#[repr(C)]
pub struct quern_groth16_vkey([u8; 0]);
#[repr(C)]
pub struct quern_groth16_zkey([u8; 0]);
#[repr(C)]
pub struct quern_groth16_wtns([u8; 0]);
#[repr(C)]
pub struct quern_groth16_key([u8; 0]);

extern "C" {
    pub fn quern_groth16_zkey_open(input: quern_input, zkey: *mut *mut quern_groth16_zkey) -> quern_status;
    pub fn quern_groth16_zkey_close(zkey: *mut quern_groth16_zkey);
    pub fn quern_groth16_zkey_vkey(zkey: *const quern_groth16_zkey) -> *const quern_groth16_vkey;
    pub fn quern_groth16_wtns_open(
        input: quern_input,
        vkey: *const quern_groth16_vkey,
        witness: *mut quern_groth16_witness,
        wtns: *mut *mut quern_groth16_wtns,
    ) -> quern_status;
    pub fn quern_groth16_wtns_close(wtns: *mut quern_groth16_wtns);

    pub fn quern_groth16_key_create(
        context: *mut quern_context,
        zkey: *const quern_groth16_zkey,
        purpose: c_int,
        key: *mut *mut quern_groth16_key,
    ) -> quern_status;
    pub fn quern_groth16_key_destroy(key: *mut quern_groth16_key);
    pub fn quern_groth16_prove(
        key: *mut quern_groth16_key,
        witness: *const quern_groth16_witness,
        publics: *mut quern_groth16_signal,
        proof: *mut quern_groth16_proof,
    ) -> quern_status;

    pub fn quern_groth16_vkey_info(vkey: *const quern_groth16_vkey) -> *const quern_groth16_info;
    pub fn quern_groth16_vkey_copy(
        vkey: *const quern_groth16_vkey,
        copy: *mut *mut quern_groth16_vkey,
    ) -> quern_status;
    pub fn quern_groth16_vkey_destroy(vkey: *mut quern_groth16_vkey);
    pub fn quern_groth16_vkey_load(input: quern_input, vkey: *mut *mut quern_groth16_vkey) -> quern_status;
    pub fn quern_groth16_vkey_save(path: *const c_char, vkey: *const quern_groth16_vkey) -> quern_status;
    pub fn quern_groth16_vkey_json(vkey: *const quern_groth16_vkey, text: *mut *mut c_char) -> quern_status;

    pub fn quern_groth16_proof_load(
        proof_input: quern_input,
        public_input: quern_input,
        vkey: *const quern_groth16_vkey,
        publics: *mut quern_groth16_signal,
        proof: *mut quern_groth16_proof,
    ) -> quern_status;
    pub fn quern_groth16_proof_save(
        proof_path: *const c_char,
        public_path: *const c_char,
        vkey: *const quern_groth16_vkey,
        publics: *const quern_groth16_signal,
        proof: *const quern_groth16_proof,
    ) -> quern_status;
    pub fn quern_groth16_proof_json(
        vkey: *const quern_groth16_vkey,
        publics: *const quern_groth16_signal,
        proof: *const quern_groth16_proof,
        proof_text: *mut *mut c_char,
        public_text: *mut *mut c_char,
    ) -> quern_status;
    pub fn quern_groth16_verify(
        vkey: *const quern_groth16_vkey,
        publics: *const quern_groth16_signal,
        public_count: usize,
        proof: *const quern_groth16_proof,
    ) -> quern_status;
    pub fn quern_groth16_calldata(
        vkey: *const quern_groth16_vkey,
        publics: *const quern_groth16_signal,
        public_count: usize,
        proof: *const quern_groth16_proof,
        words: *mut [u8; 32],
    ) -> quern_status;
}
