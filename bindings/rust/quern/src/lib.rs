//! Safe contexts, buffers, Circle STARK operations, [Groth16](groth16), [fflonk], [the MSM and NTT](curves),
//! [a quantum simulator](sim), [UniversalHash](uhash) and [your own kernels](kernel), on CUDA, HIP, OpenCL or the CPU,
//! or on a [team] of them.
//!
//! Everything here can be shared between threads: a context takes one call at a time.
//!
//! Each operation on a context is a `tracing` span named `quern`, at the level `DEBUG`, whose field `operation`
//! names the C function or the kernel. It ends when the call returns, which may be before the device is done.
//!
//! ```
//! let context = quern::Context::new(&quern::Options::default())?;
//! let column = context.upload(&[7, 0, 0, 0])?;
//! context.evaluate(&[&column], &[&column])?;
//! assert_eq!(column.to_vec()?, [7, 7, 7, 7]);
//! # Ok::<(), quern::Error>(())
//! ```

mod borrow;
mod buffer;
mod circle;
mod context;
pub mod curves;
mod error;
pub mod fflonk;
pub mod groth16;
pub mod kernel;
pub mod logup;
mod merkle;
mod mle;
pub mod openvm;
mod owned;
pub mod sim;
pub mod snarkjs;
mod spans;
pub mod stacked;
pub mod team;
pub mod uhash;

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/rust.md")]
struct Manual;

pub use borrow::BorrowedStream;
pub use buffer::{Buffer, Number, WeakBuffer};
pub use circle::{Air, Numerator, SecureColumn};
pub use context::{Context, Device, Options, Pressure};
pub use error::{Error, ErrorKind, Result};
pub use mle::GkrLayer;
pub use quern_sys::{
    quern_air_kind as StepKind, quern_air_step as Step, quern_chain_input as ChainInput,
    quern_circle_point as Point, quern_fold as Fold, quern_gkr_kind as GkrKind, quern_hash as Hash,
    quern_hasher as Hasher, quern_memory_stats as MemoryStats, quern_qm31 as Qm31, quern_sample as Sample,
    quern_segment as Segment,
};
