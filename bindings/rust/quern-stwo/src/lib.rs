//! A back end for the Stwo prover that runs on CUDA, HIP, OpenCL or the CPU, and makes the same proofs as Stwo's own.
//!
//! Put [`QuernBackend`] where `SimdBackend` was, and pass traces through [`upload`]. `examples/fibonacci.rs` is a whole
//! prover. [`interaction_trace`] can replace a LogUp generator, and [`on_device`] chooses the device.
//!
//! Stwo's traits cannot return errors, so a device that fails, or that has no memory under a policy other than the
//! default, is a panic with quern's message.

mod column;
mod constraints;
mod device;
mod domain;
mod element;
mod fri;
mod interaction;
mod lookups;
mod memory;
mod merkle;
mod numbers;
mod openings;
mod poly;
mod quotients;
mod recorded;
mod recording;
mod upload;

pub use column::DeviceColumn;
pub use device::{current_device, on_device};
pub use element::Element;
pub use interaction::interaction_trace;
pub use memory::proof_need;
pub use poly::{Evaluation, Twiddles};
pub use quern::{Context, Error, ErrorKind, Options, Pressure};
pub use recorded::Recorded;
pub use recording::{Recorder, Recording};
use stwo::core::vcs_lifted::blake2_merkle::{Blake2sM31MerkleChannel, Blake2sMerkleChannel};
use stwo::core::vcs_lifted::poseidon252_merkle::Poseidon252MerkleChannel;
use stwo::prover::backend::{Backend, BackendForChannel};
pub use upload::{start_upload, trace_in, upload, Upload};

#[derive(Clone, Copy, Debug, serde::Deserialize, serde::Serialize)]
pub struct QuernBackend;

impl Backend for QuernBackend {}
impl BackendForChannel<Blake2sMerkleChannel> for QuernBackend {}
impl BackendForChannel<Blake2sM31MerkleChannel> for QuernBackend {}
impl BackendForChannel<Poseidon252MerkleChannel> for QuernBackend {}

#[track_caller]
fn or_panic<T>(result: quern::Result<T>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("quern: {error}"),
    }
}
