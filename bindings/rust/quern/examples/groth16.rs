//! usage: groth16 ZKEY WTNS...
//!
//! Loads a key once, and prints a proof and its public signals for each witness.

use std::{env, error, fs};

use quern::groth16::ProvingKey;
use quern::{Context, Options};

fn main() -> Result<(), Box<dyn error::Error>> {
    let mut paths = env::args().skip(1);
    let context = Context::new(&Options::default())?;
    let key = ProvingKey::load(&context, &paths.next().ok_or("usage: groth16 ZKEY WTNS...")?)?;
    for path in paths {
        // A service would have these bytes from its client. The path itself works too.
        let wtns = fs::read(path)?;
        let (proof, publics) = key.verification_key().proof_json(&key.prove(&wtns)?)?;
        println!("{proof}{publics}");
    }
    Ok(())
}
