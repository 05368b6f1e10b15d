//! OpenQASM 2 and 3, and whole runs.

use std::collections::BTreeMap;
use std::path::Path;
use std::{ptr, slice};

use quern_sys as sys;

use super::{Noise, Precision, Simulator};
use crate::context::string;
use crate::error::{c_string, check, require};
use crate::owned::Owned;
use crate::snarkjs::c_path;
use crate::{Context, Result};

#[derive(Clone, Copy, Default)]
pub struct CircuitOptions<'a> {
    /// The `input` declarations that are constants.
    pub inputs: &'a [(&'a str, f64)],
    /// Those that [`Circuit::bind`] may change, and an [`Ansatz`](super::Ansatz) differentiates, with their first values.
    pub parameters: &'a [(&'a str, f64)],
    pub noise: Option<&'a Noise>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// The cheaper of those that can give what the circuit saves.
    #[default]
    Automatic,
    /// With noise, a trajectory for each shot.
    StateVector,
    DensityMatrix,
    /// The circuit's matrix, as the last of [`Results::saved`].
    Unitary,
}

const METHODS: [(Method, sys::quern_method); 4] = [
    (Method::Automatic, sys::QUERN_AUTOMATIC),
    (Method::StateVector, sys::QUERN_STATEVECTOR),
    (Method::DensityMatrix, sys::QUERN_DENSITY_MATRIX),
    (Method::Unitary, sys::QUERN_UNITARY),
];

#[derive(Clone, Copy, Debug)]
pub struct Simulation {
    pub shots: u64,
    /// The same seed gives the same counts on every device. The default comes from the operating system.
    pub seed: Option<u64>,
    pub method: Method,
    pub precision: Precision,
    /// The call is collective, on a state that is split between the ranks of a [team](crate::team).
    pub shared: bool,
}

impl Simulation {
    pub fn shots(shots: u64) -> Self {
        Self { shots, seed: None, method: Method::Automatic, precision: Precision::Complex128, shared: false }
    }
}

/// What one of the circuit's save pragmas saved, for some of the shots.
#[derive(Clone, Debug, PartialEq)]
pub struct Saved {
    /// Its number, in the order of the text.
    pub probe: usize,
    /// The classical bits at that point, or empty for a mean over all.
    pub key: String,
    pub shots: u64,
    /// A complex number is two.
    pub values: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Results {
    /// The one that ran.
    pub method: Method,
    /// Repeats the run.
    pub seed: u64,
    /// Keys are as Qiskit writes them, with bit 0 rightmost.
    pub counts: BTreeMap<String, u64>,
    pub saved: Vec<Saved>,
}

/// It belongs to no context. An error in its text has the message `NAME:LINE: cause`.
pub struct Circuit(pub(super) Owned<sys::quern_circuit>);

// SAFETY: threads may share a circuit, which changes only through `&mut`.
unsafe impl Send for Circuit {}
unsafe impl Sync for Circuit {}

/// # Safety
/// Unless there are none, the items are valid.
unsafe fn items<'a, T>(start: *const T, count: usize) -> &'a [T] {
    if count == 0 {
        return &[];
    }
    slice::from_raw_parts(start, count)
}

impl Circuit {
    /// Reads a file, and those that it includes.
    pub fn load(path: impl AsRef<Path>, options: &CircuitOptions) -> Result<Self> {
        let path = c_path(path.as_ref())?;
        // SAFETY: the path outlives the call.
        Self::create(options, |options, circuit| unsafe {
            sys::quern_qasm_load(path.as_ptr(), options, circuit)
        })
    }

    /// Opens no file: only the built-in libraries can be included.
    pub fn parse(text: &str, options: &CircuitOptions) -> Result<Self> {
        // SAFETY: the size is the text's.
        Self::create(options, |options, circuit| unsafe {
            sys::quern_qasm_parse(text.as_ptr().cast(), text.len(), c"circuit".as_ptr(), options, circuit)
        })
    }

    fn create(
        options: &CircuitOptions,
        read: impl FnOnce(&sys::quern_qasm_options, &mut *mut sys::quern_circuit) -> sys::quern_status,
    ) -> Result<Self> {
        let given = options.parameters.iter().chain(options.inputs);
        let names: Vec<_> =
            given.clone().map(|(name, _)| c_string(name, "an input's name")).collect::<Result<_>>()?;
        let inputs: Vec<_> = (names.iter().zip(given))
            .map(|(name, &(_, value))| sys::quern_qasm_input {
                name: name.as_ptr(),
                value,
                text: ptr::null(),
            })
            .collect();
        let raw = sys::quern_qasm_options {
            inputs: inputs.as_ptr(),
            input_count: inputs.len(),
            free_inputs: options.parameters.len(),
            noise: options.noise.map_or(ptr::null(), |noise| noise.0.raw),
            ..Default::default()
        };
        // SAFETY: the circuit copies the inputs, and keeps the model alive.
        unsafe { Owned::new(sys::quern_circuit_destroy, |circuit| read(&raw, circuit)) }.map(Self)
    }

    fn info(&self) -> &sys::quern_circuit_info {
        // SAFETY: it lives as long as the circuit.
        unsafe { &*sys::quern_circuit_describe(self.0.raw) }
    }

    /// All that it declares.
    pub fn qubits(&self) -> u32 {
        self.info().qubits
    }

    /// Those that a gate may touch, in rising order. A simulator of just so many runs the circuit.
    pub fn used_qubits(&self) -> &[u32] {
        // SAFETY: they live as long as the circuit.
        unsafe { items(self.info().used, self.info().used_qubits as usize) }
    }

    /// Gives the parameters other values, so that a scan reads its text once.
    pub fn bind(&mut self, parameters: &[f64]) -> Result<()> {
        // SAFETY: the count is the slice's.
        check(unsafe { sys::quern_circuit_bind(self.0.raw, parameters.as_ptr(), parameters.len()) })
    }

    /// Applies it, without its final measurements, to the simulator's state.
    pub fn apply(&self, sim: &mut Simulator) -> Result<()> {
        // SAFETY: both are live.
        sim.0.call(|sim| unsafe { sys::quern_circuit_apply(self.0.raw, sim) })
    }

    /// Runs it from |0...0>.
    pub fn simulate(&self, context: &Context, how: &Simulation) -> Result<Results> {
        require(how.shots > 0, "a simulation needs a shot")?;
        let options = sys::quern_simulation {
            shots: how.shots,
            seed: how.seed.as_ref().map_or(ptr::null(), ptr::from_ref),
            method: METHODS[how.method as usize].1,
            precision: how.precision,
            is_shared: how.shared,
            omits_counts: false,
        };
        // SAFETY: the results' lists have the lengths that they give, and are copied before they are destroyed.
        unsafe {
            let owner = Owned::new(sys::quern_results_destroy, |results| {
                context.locked(|context| sys::quern_circuit_simulate(self.0.raw, context, &options, results))
            })?;
            let results = &*owner.raw;
            let outcomes = results.counts.as_ref().map_or(&[][..], |it| items(it.outcomes, it.outcome_count));
            let saved = |it: &sys::quern_saved| Saved {
                probe: it.probe,
                key: string(it.key),
                shots: it.shots,
                values: items(it.values, it.count).to_vec(),
            };
            Ok(Results {
                method: METHODS.iter().find(|(_, raw)| *raw == results.method).map_or(how.method, |it| it.0),
                seed: results.seed,
                counts: outcomes.iter().map(|it| (string(it.key), it.count)).collect(),
                saved: items(results.saved, results.saved_count).iter().map(saved).collect(),
            })
        }
    }
}
