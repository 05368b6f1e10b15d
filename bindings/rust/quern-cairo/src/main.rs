//! The command `quern-cairo`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{ensure, Context as _, Result};
use cairo_air::utils::{serialize_proof_to_file, ProofFormat};
use cairo_air::verifier::verify_cairo_ex;
use clap::Parser;
use quern_cairo::{prove_cairo, ChannelHash, ProverParameters, DEFAULT_PARAMETERS};
use quern_stwo::{on_device, Context, Options, QuernBackend};
use serde::de::DeserializeOwned;
use serde::Serialize;
use stwo::core::channel::MerkleChannel;
use stwo::core::vcs_lifted::blake2_merkle::{Blake2sM31MerkleChannel, Blake2sMerkleChannel};
use stwo::core::vcs_lifted::poseidon252_merkle::Poseidon252MerkleChannel;
use stwo::core::vcs_lifted::MerkleHasherLifted;
use stwo::prover::backend::BackendForChannel;
use stwo_cairo_adapter::ProverInput;
use stwo_cairo_serialize::CairoSerialize;

/// Proves a run of a Cairo program as stwo-cairo does, and verifies the proof before it writes it.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// stwo-cairo's ProverInput, as JSON
    input: PathBuf,
    /// Where the proof goes
    proof: PathBuf,
    /// stwo-cairo's ProverParameters, as JSON [default: stwo-cairo's]
    #[arg(long)]
    parameters: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "json")]
    format: ProofFormat,
    /// auto, cpu, cuda[:N], hip[:N] or opencl[:N] [default: QUERN_DEVICE, or else auto]
    #[arg(long)]
    device: Option<String>,
    /// The most device memory to hold
    #[arg(long, value_name = "MIB")]
    memory_limit: Option<u32>,
}

fn load<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let text = fs::read_to_string(path).with_context(|| path.display().to_string())?;
    serde_json::from_str(text.trim_start_matches('\u{feff}')).with_context(|| path.display().to_string())
}

fn prove<MC: MerkleChannel>(arguments: &Arguments, parameters: ProverParameters, draft: &Path) -> Result<()>
where
    QuernBackend: BackendForChannel<MC>,
    MC::H: Serialize,
    <MC::H as MerkleHasherLifted>::Hash: CairoSerialize,
{
    let input: ProverInput = load(&arguments.input)?;
    let device = Context::new(&Options {
        device: arguments.device.clone(),
        memory_limit: arguments.memory_limit.map(|mebibytes| u64::from(mebibytes) << 20),
        ..Options::default()
    })?;
    let proof = on_device(&device, || prove_cairo::<MC>(input, parameters))?;
    verify_cairo_ex::<MC>(proof.clone().into(), parameters.include_all_preprocessed_columns)?;
    Ok(serialize_proof_to_file(&proof, draft, arguments.format.clone())?)
}

/// The proof appears whole or not at all, and a folder that cannot take it is found before the work.
fn run(arguments: &Arguments) -> Result<()> {
    let parameters = arguments.parameters.as_deref().map_or(Ok(DEFAULT_PARAMETERS), load)?;
    let name = || arguments.proof.display().to_string();
    let target = fs::canonicalize(&arguments.proof).unwrap_or_else(|_| arguments.proof.clone());
    for input in arguments.parameters.iter().chain([&arguments.input]) {
        ensure!(fs::canonicalize(input).ok().as_ref() != Some(&target), "{} is an input", name());
    }
    ensure!(target.is_file() || !target.exists(), "{} is not a regular file", name());
    let folder = tempfile::tempdir_in(target.parent().unwrap_or(&target)).with_context(name)?;
    let draft = folder.path().join("proof");
    match parameters.channel_hash {
        ChannelHash::Blake2s => prove::<Blake2sMerkleChannel>(arguments, parameters, &draft),
        ChannelHash::Blake2sM31 => prove::<Blake2sM31MerkleChannel>(arguments, parameters, &draft),
        ChannelHash::Poseidon252 => prove::<Poseidon252MerkleChannel>(arguments, parameters, &draft),
    }?;
    fs::rename(draft, target).with_context(name)
}

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("quern-cairo: {error:#}");
            ExitCode::from(2)
        }
    }
}
