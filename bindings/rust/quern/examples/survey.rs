//! Runs one of the jobs of `bench/survey/survey.py` on the files in the current folder, and prints its times as that
//! folder's C program does. It prints nothing for a job that this crate lacks.
//!
//! usage: survey JOB SIZE

use std::error::Error;
use std::time::Instant;
use std::{env, fs};

use quern::curves::bn254::{Fq, Fr, G1};
use quern::sim::{
    Ansatz, Channel, Circuit, CircuitOptions, Complex64, Noise, Pauli, Precision, Simulation, Simulator,
    NO_CONTROLS,
};
use quern::snarkjs::Input;
use quern::uhash::{self, Revision};
use quern::{fflonk, groth16, Buffer, ChainInput, Context, Hasher, Result, Segment};

const THETA: &[(&str, f64)] = &[("theta", 0.3)];
const LAYERS: u32 = 6;
const COLUMNS: usize = 37;
const CHAIN_WORDS: u64 = 70;

fn count_shots(context: &Context, noise: Option<&Noise>) -> Result<()> {
    let circuit =
        Circuit::load("circuit.qasm", &CircuitOptions { inputs: THETA, noise, ..Default::default() })?;
    circuit.simulate(context, &Simulation::shots(1000)).map(drop)
}

fn gradient(context: &Context) -> Result<()> {
    let circuit = Circuit::load("circuit.qasm", &CircuitOptions { parameters: THETA, ..Default::default() })?;
    let energy = [(Pauli { x: 0, z: 3 }, 1.0), (Pauli { x: 1, z: 0 }, 1.0)];
    Ansatz::from_circuit(&circuit)?.gradients(context, &[0.3], &[&energy]).map(drop)
}

fn with_layers(mut sim: Simulator, channel: Option<Channel>) -> Result<Simulator> {
    let (size, cos, sin) = (sim.qubits(), Complex64::new(0.6, 0.0), Complex64::new(0.0, 0.8));
    for qubit in (0..LAYERS * size).map(|step| step % size) {
        sim.matrix(&[qubit], &[cos, sin, sin, cos], NO_CONTROLS)?;
        sim.cx(qubit, (qubit + 1) % size)?;
        channel.iter().try_for_each(|channel| sim.channel(&[qubit], channel))?;
    }
    Ok(sim)
}

fn commit(context: &Context, words: &[u32], rows: usize) -> Result<()> {
    let (trace, extended) = (context.upload(words)?, context.buffer(2 * words.len())?);
    let split =
        |all: &Buffer, len: usize| (0..COLUMNS).map(|k| all.part(k * len..(k + 1) * len)).collect::<Vec<_>>();
    let (columns, longer, tree) =
        (split(&trace, rows), split(&extended, 2 * rows), context.buffer(32 * rows)?);
    let (columns, longer): (Vec<_>, Vec<_>) = (columns.iter().collect(), longer.iter().collect());
    context.interpolate(&columns, &columns, 0)?;
    context.evaluate(&longer, &columns)?;
    context.merkle_tree(Hasher::Blake2s, &tree, &longer)?;
    context.read_nodes(&tree, &[1]).map(drop)
}

fn chains(context: &Context, words: &[u32], count: u32) -> Result<()> {
    let segments: Vec<_> =
        (0..count.into()).map(|k: u64| Segment { first: k * CHAIN_WORDS, count: CHAIN_WORDS }).collect();
    let hashes = context.buffer(8 * segments.len())?;
    context.poseidon252_chains(&hashes, &context.upload(words)?, ChainInput::M31, &segments, 4)?;
    hashes.to_vec().map(drop)
}

fn insecure(path: &str) -> Input<'_> {
    Input::from(path).allow_insecure_setup()
}

macro_rules! prove {
    ($key:expr) => {{
        let key = $key;
        key.verification_key().save_proof(&key.prove("witness.wtns")?, "proof.json", "public.json")?
    }};
}

macro_rules! verify {
    ($vkey:ty) => {{
        let vkey = <$vkey>::load(insecure("vkey.json"))?;
        vkey.verify(&vkey.load_proof("proof.json", "public.json")?)?
    }};
}

fn integers(bytes: &[u8]) -> Vec<[u64; 4]> {
    let limbs: Vec<_> = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
    limbs.as_chunks().0.to_vec()
}

fn main() -> std::result::Result<(), Box<dyn Error>> {
    let [_, job, size] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: survey JOB SIZE".into());
    };
    let (size, bytes): (u32, _) = (size.parse()?, fs::read("words.bin").unwrap_or_default());
    let words: Vec<_> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let scalars = integers(&bytes);
    let mut elements: Vec<_> = scalars.iter().copied().map(Fr).collect();
    let coordinates = integers(&fs::read("bases.bin").unwrap_or_default());
    let bases: Vec<_> = coordinates.as_chunks().0.iter().map(|&[x, y]| G1 { x: Fq(x), y: Fq(y) }).collect();

    let (mut start, mut times) = (Instant::now(), [0.0; 4]);
    let context = &Context::new(&Default::default())?;
    for time in &mut times {
        match job.as_str() {
            "counts" => count_shots(context, None)?,
            "noise" => count_shots(context, Some(&Noise::load("noise.json")?))?,
            "gradient" => gradient(context)?,
            "state" => {
                drop(with_layers(Simulator::new(context, size, Precision::Complex128)?, None)?.to_vec()?)
            }
            "density" => {
                let rho = Simulator::density_matrix(context, size, Precision::Complex128)?;
                with_layers(rho, Some(Channel::depolarizing(1, 0.01)?))?.partial_trace(&[0, 1])?;
            }
            "groth16-prove" => {
                prove!(groth16::ProvingKey::load_for_one_proof(context, insecure("circuit.zkey"))?)
            }
            "groth16-verify" => verify!(groth16::VerificationKey),
            "fflonk-prove" => prove!(fflonk::snarkjs::ProvingKey::load(context, insecure("circuit.zkey"))?),
            "fflonk-verify" => verify!(fflonk::snarkjs::VerificationKey),
            "msm" => _ = context.msm_integers(&bases, &scalars)?,
            "ntt" => context.ntt_forward(&mut elements, &Default::default())?,
            "commit" => commit(context, &words, 1 << size)?,
            "chains" => chains(context, &words, size)?,
            "uhash" => {
                _ = uhash::Hasher::new(context, Revision::V0_4)?.search(
                    b"survey",
                    0..=u64::from(size) - 1,
                    200,
                )?
            }
            _ => return Ok(()),
        }
        (*time, start) = (start.elapsed().as_secs_f64(), Instant::now());
    }
    times[1..].sort_by(f64::total_cmp);
    println!("{:.9} {:.9}", times[0], times[2]);
    Ok(())
}
