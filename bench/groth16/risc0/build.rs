//! Compiles the peer's CUDA source with its own builder and flags.

use std::env;
use std::path::Path;

use risc0_build_kernel::{KernelBuild, KernelType};

fn main() {
    let sppark = env::var("DEP_RISC0_SPPARK_ROOT").unwrap();
    // That crate does not say where it is, but Cargo unpacks the two side by side.
    let peer = Path::new(&sppark).with_file_name("risc0-groth16-sys-5.0.0-rc.1/kernels/cuda");
    KernelBuild::new(KernelType::Cuda)
        .file("src/resident.cu")
        .flag("-DSRS_READ_COEFFS")
        .flag("-D__ADX__")
        .include(env::var("DEP_BLST_C_SRC").unwrap())
        .include(sppark)
        .include(peer)
        .compile("resident");
}
