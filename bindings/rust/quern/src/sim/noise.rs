//! Channels, and models that attach them to a circuit's gates as Qiskit Aer does.
//!
//! SAFETY, for every call here: each array goes with its own length, and the call keeps none of them.

use std::path::Path;
use std::ptr;

use quern_sys as sys;

use super::{power_of_two, Complex64, Pauli};
use crate::error::{c_string, check, require};
use crate::owned::Owned;
use crate::snarkjs::c_path;
use crate::Result;

/// One that does not preserve the trace is refused.
pub struct Channel(pub(super) Owned<sys::quern_channel>, usize);

/// Give it to a circuit in its [`CircuitOptions`](super::CircuitOptions). While one has it, nothing can be added.
pub struct Noise(pub(super) Owned<sys::quern_noise>);

// SAFETY: threads may share both, and a model changes only through `&mut`.
unsafe impl Send for Channel {}
unsafe impl Sync for Channel {}
unsafe impl Send for Noise {}
unsafe impl Sync for Noise {}

impl Channel {
    unsafe fn create(
        qubits: u32,
        create: impl FnOnce(&mut *mut sys::quern_channel) -> sys::quern_status,
    ) -> Result<Self> {
        Ok(Self(Owned::new(sys::quern_channel_destroy, create)?, qubits as usize))
    }

    /// Applies each string with its probability. Bit `q` of a mask is the channel's target `q`.
    pub fn pauli(qubits: u32, terms: &[(Pauli, f64)]) -> Result<Self> {
        let (strings, chances): (Vec<_>, Vec<_>) = terms.iter().copied().unzip();
        unsafe {
            Self::create(qubits, |it| {
                sys::quern_channel_pauli(qubits, strings.as_ptr(), chances.as_ptr(), terms.len(), it)
            })
        }
    }

    /// The Kraus operators follow one another.
    pub fn kraus(qubits: u32, matrices: &[Complex64]) -> Result<Self> {
        let each = power_of_two(2 * qubits as usize)?;
        require(matrices.len().is_multiple_of(each), "the entries are not those of whole matrices")?;
        let (start, count) = (matrices.as_ptr().cast(), matrices.len() / each);
        unsafe { Self::create(qubits, |it| sys::quern_channel_kraus(qubits, start, ptr::null(), count, it)) }
    }

    pub fn depolarizing(qubits: u32, strength: f64) -> Result<Self> {
        unsafe { Self::create(qubits, |it| sys::quern_channel_depolarizing(qubits, strength, it)) }
    }

    /// Resets one qubit to 0, or to 1, with these probabilities.
    pub fn reset(to_zero: f64, to_one: f64) -> Result<Self> {
        unsafe { Self::create(1, |it| sys::quern_channel_reset(to_zero, to_one, it)) }
    }
}

impl Noise {
    /// A model without errors.
    pub fn new() -> Result<Self> {
        unsafe { Owned::new(sys::quern_noise_destroy, |it| sys::quern_noise_create(it)) }.map(Self)
    }

    /// Reads the JSON of Aer's `NoiseModel.to_dict(serializable=True)`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = c_path(path.as_ref())?;
        unsafe { Owned::new(sys::quern_noise_destroy, |it| sys::quern_noise_load(path.as_ptr(), it)) }
            .map(Self)
    }

    pub fn parse(json: &str) -> Result<Self> {
        let (start, name) = (json.as_ptr().cast(), c"the noise model".as_ptr());
        unsafe {
            Owned::new(sys::quern_noise_destroy, |it| sys::quern_noise_parse(start, json.len(), name, it))
        }
        .map(Self)
    }

    /// Attaches a channel to the gate of this name where it acts on these qubits; or with `None`, wherever no channel
    /// for particular qubits is.
    pub fn add(&mut self, gate: &str, qubits: Option<&[u32]>, channel: &Channel) -> Result<()> {
        require(
            qubits.is_none_or(|qubits| qubits.len() == channel.1),
            "the qubits are not as many as the channel's",
        )?;
        let (gate, qubits) = (c_string(gate, "a gate's name")?, qubits.map_or(ptr::null(), <[u32]>::as_ptr));
        check(unsafe { sys::quern_noise_add(self.0.raw, gate.as_ptr(), qubits, channel.0.raw) })
    }

    /// A measurement records a 0 as 1, or a 1 as 0, with these probabilities. `None` is each qubit that has no such error
    /// of its own.
    pub fn add_readout(&mut self, qubit: Option<u32>, zero_as_one: f64, one_as_zero: f64) -> Result<()> {
        let qubit = qubit.as_ref().map_or(ptr::null(), ptr::from_ref);
        check(unsafe { sys::quern_noise_add_readout(self.0.raw, qubit, zero_as_one, one_as_zero) })
    }
}
