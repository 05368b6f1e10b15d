//! Links the C library statically: from the CMake build folder that `QUERN_BUILD_DIR` names, or else built here.

use std::env;
use std::path::PathBuf;

fn build() -> PathBuf {
    for folder in [
        "CMakeLists.txt",
        "algebra",
        "api",
        "backends",
        "cmake",
        "formats",
        "kernels",
        "runtime",
        "support",
        "workloads",
    ] {
        println!("cargo:rerun-if-changed=../../../{folder}");
    }
    let mut config = cmake::Config::new(".");
    println!("cargo:rerun-if-env-changed=QUERN_CMAKE_ARGS");
    for argument in env::var("QUERN_CMAKE_ARGS").unwrap_or_default().split_whitespace() {
        config.configure_arg(argument);
    }
    config.profile("Release").build_target("quern_core").build().join("build/quern")
}

fn main() {
    println!("cargo:rerun-if-env-changed=QUERN_BUILD_DIR");
    let folder = match env::var_os("QUERN_BUILD_DIR") {
        Some(folder) => {
            let library = PathBuf::from(&folder).join("libquern.a");
            assert!(library.is_file(), "{} is missing; QUERN_BUILD_DIR must be absolute", library.display());
            println!("cargo:rerun-if-changed={}", library.display());
            folder.into()
        }
        None => build(),
    };
    println!("cargo:rustc-link-search=native={}", folder.display());
    println!("cargo:rustc-link-lib=static=quern");
    println!("cargo:rustc-link-lib=jansson");
}
