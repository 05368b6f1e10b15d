//! What the tests share.
#![allow(dead_code)] // each uses a part

use std::path::{Path, PathBuf};

use quern::{Context, ErrorKind, Options, Result};

pub fn context() -> Context {
    Context::new(&Options::default()).unwrap()
}

pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/fixtures").join(path)
}

pub fn kind<T>(result: Result<T>) -> Option<ErrorKind> {
    result.err().map(|error| error.kind)
}
