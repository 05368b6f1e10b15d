//! `quern/fflonk.h`.

use std::ffi::{c_char, c_int, c_uint, c_void};

use crate::formats::quern_input;
use crate::{quern_context, quern_status};

pub const QUERN_FFLONK_SNARKJS: c_int = 0;
pub const QUERN_FFLONK_ZKSYNC: c_int = 1;
pub const QUERN_FFLONK_WORDS: usize = 24;

/// In Montgomery form, lowest limb first.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct quern_fr(pub [u64; 4]);

/// Likewise.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct quern_fq(pub [u64; 4]);

/// All zeros at infinity.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct quern_g1 {
    pub x: quern_fq,
    pub y: quern_fq,
}

/// Real parts first.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct quern_g2 {
    pub x: [quern_fq; 2],
    pub y: [quern_fq; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct quern_fflonk_vkey {
    pub dialect: c_int,
    pub log_size: c_uint,
    pub publics: u32,
    pub c0: quern_g1,
    pub tau_g2: quern_g2,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct quern_fflonk_proof {
    /// C1, C2, W and W'.
    pub commitments: [quern_g1; 4],
    /// In the C API's order, which ends with T1 and T2.
    pub evaluations: [quern_fr; 15],
    pub hints: [quern_fr; 18],
}

#[repr(C)]
pub struct quern_fflonk_transcript {
    pub absorb_scalar: unsafe extern "C" fn(user: *mut c_void, scalar: *const quern_fr),
    pub absorb_point: unsafe extern "C" fn(user: *mut c_void, point: *const quern_g1),
    pub challenge: unsafe extern "C" fn(user: *mut c_void, challenge: *mut quern_fr),
    pub user: *mut c_void,
}

#[repr(C)]
#[derive(Default)]
pub struct quern_fflonk_circuit {
    pub dialect: c_int,
    pub log_size: c_uint,
    pub rows: u32,
    pub publics: u32,
    pub privates: u32,
    pub additions: u32,
    pub addition_list: *const c_void,
    pub wires: [*const c_void; 3],
    pub selectors: [*const c_void; 5],
    pub selectors_are_coefficients: bool,
    pub sigmas: [*const c_void; 3],
    pub powers: *const c_void,
    pub power_count: u64,
    pub tau_g2: quern_g2,
    pub c0: *const quern_g1,
}

#[repr(C)]
#[derive(Default)]
pub struct quern_fflonk_witness {
    pub publics: *const c_void,
    pub privates: *const c_void,
    pub public_count: u64,
    pub private_count: u64,
    pub are_integers: bool,
}

#[repr(C)]
pub struct quern_reader {
    pub read: unsafe extern "C" fn(user: *mut c_void, to: *mut c_void, bytes: usize) -> i64,
    pub user: *mut c_void,
}

#[repr(C)]
pub struct quern_fflonk_key([u8; 0]);
#[repr(C)]
pub struct quern_fflonk_file([u8; 0]);

extern "C" {
    pub fn quern_fflonk_key_create(
        context: *mut quern_context,
        circuit: *const quern_fflonk_circuit,
        key: *mut *mut quern_fflonk_key,
    ) -> quern_status;
    pub fn quern_fflonk_key_destroy(key: *mut quern_fflonk_key);
    pub fn quern_fflonk_key_vkey(key: *const quern_fflonk_key) -> *const quern_fflonk_vkey;
    pub fn quern_fflonk_prove(
        key: *mut quern_fflonk_key,
        witness: *const quern_fflonk_witness,
        transcript: *const quern_fflonk_transcript,
        proof: *mut quern_fflonk_proof,
    ) -> quern_status;

    pub fn quern_fflonk_verify(
        vkey: *const quern_fflonk_vkey,
        publics: *const quern_fr,
        public_count: usize,
        proof: *const quern_fflonk_proof,
        transcript: *const quern_fflonk_transcript,
    ) -> quern_status;
    pub fn quern_fflonk_calldata(
        vkey: *const quern_fflonk_vkey,
        publics: *const quern_fr,
        public_count: usize,
        proof: *const quern_fflonk_proof,
        words: *mut [u8; 32],
    ) -> quern_status;

    pub fn quern_fr_from_integer(x: *mut quern_fr, integer: *const [u64; 4]) -> quern_status;
    pub fn quern_fr_to_integer(integer: *mut [u64; 4], x: quern_fr);

    pub fn quern_fflonk_zkey_open_from(
        input: quern_input,
        circuit: *mut quern_fflonk_circuit,
        file: *mut *mut quern_fflonk_file,
    ) -> quern_status;
    pub fn quern_fflonk_zkey_vkey_from(input: quern_input, vkey: *mut quern_fflonk_vkey) -> quern_status;
    pub fn quern_fflonk_wtns_open_from(
        input: quern_input,
        circuit: *const quern_fflonk_circuit,
        witness: *mut quern_fflonk_witness,
        publics: *mut quern_fr,
        file: *mut *mut quern_fflonk_file,
    ) -> quern_status;
    pub fn quern_fflonk_vkey_load_from(
        input: quern_input,
        dialect: c_int,
        vkey: *mut quern_fflonk_vkey,
    ) -> quern_status;
    pub fn quern_fflonk_vkey_save(path: *const c_char, vkey: *const quern_fflonk_vkey) -> quern_status;
    pub fn quern_fflonk_vkey_json(vkey: *const quern_fflonk_vkey, text: *mut *mut c_char) -> quern_status;
    pub fn quern_fflonk_proof_load_from(
        proof_input: quern_input,
        public_input: quern_input,
        vkey: *const quern_fflonk_vkey,
        publics: *mut quern_fr,
        proof: *mut quern_fflonk_proof,
    ) -> quern_status;
    pub fn quern_fflonk_proof_save(
        proof_path: *const c_char,
        public_path: *const c_char,
        vkey: *const quern_fflonk_vkey,
        publics: *const quern_fr,
        proof: *const quern_fflonk_proof,
    ) -> quern_status;
    pub fn quern_fflonk_proof_json(
        vkey: *const quern_fflonk_vkey,
        publics: *const quern_fr,
        proof: *const quern_fflonk_proof,
        proof_text: *mut *mut c_char,
        public_text: *mut *mut c_char,
    ) -> quern_status;

    pub fn quern_allow_insecure_setup(allow: bool) -> bool;
    pub fn quern_fflonk_file_close(file: *mut quern_fflonk_file);
    pub fn quern_fflonk_crs_open(
        context: *mut quern_context,
        path: *const c_char,
        circuit: *mut quern_fflonk_circuit,
        file: *mut *mut quern_fflonk_file,
    ) -> quern_status;
    pub fn quern_fflonk_crs_read(
        context: *mut quern_context,
        reader: *const quern_reader,
        circuit: *mut quern_fflonk_circuit,
        file: *mut *mut quern_fflonk_file,
    ) -> quern_status;
    pub fn quern_fflonk_device_setup_read(
        reader: *const quern_reader,
        publics: u32,
        circuit: *mut quern_fflonk_circuit,
        file: *mut *mut quern_fflonk_file,
    ) -> quern_status;
    pub fn quern_fflonk_device_setup_open(
        path: *const c_char,
        publics: u32,
        circuit: *mut quern_fflonk_circuit,
        file: *mut *mut quern_fflonk_file,
    ) -> quern_status;
    pub fn quern_fflonk_device_setup_save(
        path: *const c_char,
        key: *mut quern_fflonk_key,
        wires: *const *const c_void,
        rows: u32,
    ) -> quern_status;
}
