//! OpenVM's stacked opening reduction on CUDA, HIP, OpenCL or the CPU. Proofs equal OpenVM's own.
//!
//! [`QuernEngine`] is OpenVM's reference engine with that one stage replaced, and [`QuernReduction`] is the stage
//! alone. The feature `cuda` adds the module `cuda`, which does the same for `openvm-cuda-backend`.
//!
//! ```
//! use openvm_stark_backend::test_utils::{default_test_params_small, FibFixture, TestFixture};
//! use openvm_stark_backend::StarkEngine;
//!
//! let context = quern::Context::new(&quern::Options::default())?;
//! let engine: quern_openvm::QuernEngine = quern_openvm::QuernEngine::on(context, default_test_params_small());
//! let (key, proof) = FibFixture::new(0, 1, 64).keygen_and_prove(&engine);
//! engine.verify(&key, &proof)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "cuda")]
pub mod cuda;
mod device;
mod engine;
mod host;
mod protocol;

pub use device::{Error, QuernDevice};
pub use engine::QuernEngine;
pub use host::QuernReduction;
pub use quern::{Context, Options};
