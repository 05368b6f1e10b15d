//! The quantum circuit simulator: gates one by one on a [`Simulator`], OpenQASM as a [`Circuit`], with or without
//! [`Noise`], and energies and gradients from an [`Ansatz`].
//!
//! Qubit `q` is bit `q` of an amplitude's index. A matrix is given row by row, and its target `k` is bit `k` of the row
//! and the column. `api/quern/sim.h` and the headers beside it have the details of each call.
//!
//! ```
//! use quern::sim::{Circuit, Simulation};
//!
//! let bell = "include \"stdgates.inc\"; qubit[2] q; h q[0]; cx q[0], q[1];";
//! let context = quern::Context::new(&quern::Options::default())?;
//! let results = Circuit::parse(bell, &Default::default())?.simulate(&context, &Simulation::shots(100))?;
//! assert_eq!(results.counts["00"] + results.counts["11"], 100);
//! # Ok::<(), quern::Error>(())
//! ```

mod ansatz;
mod circuit;
mod noise;
mod state;

pub use ansatz::{Ansatz, Evaluation, Observable};
pub use circuit::{Circuit, CircuitOptions, Method, Results, Saved, Simulation};
pub use noise::{Channel, Noise};
pub use num_complex::Complex64;
pub use quern_sys::{
    quern_angle as Angle, quern_controls as Controls, quern_pauli as Pauli, quern_precision as Precision,
    quern_sim_stats as Statistics,
};
pub use state::Simulator;

use crate::error::{invalid, require};
use crate::{Error, ErrorKind, Result};

pub const NO_CONTROLS: Controls = Controls { ones: 0, zeros: 0 };

/// 2^`bits`, as a length.
fn power_of_two(bits: usize) -> Result<usize> {
    (bits < usize::BITS as usize).then(|| 1 << bits).ok_or_else(|| invalid("there are too many qubits"))
}

/// The entries as C takes them, which `Complex64`'s layout allows, if they are 2^`bits`.
fn entries(entries: &[Complex64], bits: usize) -> Result<*const quern_sys::quern_complex> {
    require(entries.len() == power_of_two(bits)?, "the number of entries does not fit that of the qubits")?;
    Ok(entries.as_ptr().cast())
}

/// Lets C fill a new vector, whose size the caller of the crate has chosen.
///
/// # Safety
/// If `fill` succeeds, it has written `count` items.
unsafe fn filled<T>(count: usize, fill: impl FnOnce(*mut T) -> Result<()>) -> Result<Vec<T>> {
    let mut items = Vec::new();
    items
        .try_reserve_exact(count)
        .map_err(|cause| Error { kind: ErrorKind::NoMemory, message: cause.to_string() })?;
    fill(items.as_mut_ptr())?;
    items.set_len(count);
    Ok(items)
}
