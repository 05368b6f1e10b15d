//! ZKsync's fflonk prover, in place of `fflonk-cuda`. It takes the `fflonk` crate's assemblies, and gives that
//! crate's verification keys and proofs: the very proofs that its CPU prover makes.
//!
//! This dialect has no blinding. **Its proofs are not zero-knowledge**, and proving is not constant-time.

mod convert;

use std::io::Read;
use std::marker::PhantomData;
use std::path::Path;

pub use fflonk;
use fflonk::bellman::bn256::{Bn256, Fr, G2Affine};
use fflonk::bellman::plonk::better_better_cs::cs::{
    Circuit, GateInternal, Index, PolyIdentifier, SynthesisMode, Variable,
};
use fflonk::bellman::plonk::commitments::transcript::Transcript;
use fflonk::bellman::{CurveAffine, Field};
use fflonk::{FflonkAssembly, FflonkProof, FflonkVerificationKey};
use quern::fflonk as raw;
pub use quern::fflonk::Crs;
pub use quern::{Context, Error, ErrorKind, Options, Pressure, Result};

use convert::{g1, g2, raw_scalars, scalar};

fn require(condition: bool, message: impl Into<String>) -> Result<()> {
    condition.then_some(()).ok_or_else(|| Error { kind: ErrorKind::Invalid, message: message.into() })
}

fn check_gates<S: SynthesisMode>(assembly: &FflonkAssembly<Bn256, S>) -> Result<()> {
    require(assembly.tables.is_empty() && assembly.multitables.is_empty(), "fflonk has no lookup tables")?;
    require(assembly.sorted_gates.len() <= 1, "fflonk has no custom gates")
}

/// The rows of the public inputs, then the others. What the assembly has not stored is `blank`.
fn column<T: Copy, S: SynthesisMode>(
    assembly: &FflonkAssembly<Bn256, S>,
    parts: [Option<&Vec<T>>; 2],
    blank: T,
) -> Vec<T> {
    let mut column = Vec::with_capacity(assembly.n());
    for (part, end) in parts.into_iter().zip([assembly.num_input_gates, assembly.n()]) {
        column.extend(part.into_iter().flatten());
        column.resize(end, blank);
    }
    column
}

fn wire<S: SynthesisMode>(assembly: &FflonkAssembly<Bn256, S>, which: usize) -> Vec<u32> {
    let id = PolyIdentifier::VariablesPolynomial(which);
    let parts = [&assembly.inputs_storage, &assembly.aux_storage].map(|storage| storage.state_map.get(&id));
    let blank = Variable::new_unchecked(Index::Aux(0));
    let numbers = column(assembly, parts, blank).into_iter().map(|variable| match variable.get_unchecked() {
        Index::Aux(0) => 0,
        Index::Input(index) => index as u32,
        Index::Aux(index) => (assembly.num_inputs + index) as u32,
    });
    numbers.collect()
}

fn selector<S: SynthesisMode>(assembly: &FflonkAssembly<Bn256, S>, which: usize) -> Vec<Fr> {
    let id = GateInternal::<Bn256>::setup_polynomials(&assembly.main_gate)[which];
    let parts = [&assembly.inputs_storage, &assembly.aux_storage].map(|storage| storage.setup_map.get(&id));
    column(assembly, parts, Fr::zero())
}

struct Adapter<T>(T);

impl<T: Transcript<Fr>> raw::Transcript for Adapter<T> {
    fn absorb_scalar(&mut self, x: raw::Fr) {
        self.0.commit_field_element(&scalar(x));
    }

    fn absorb_point(&mut self, point: raw::G1) {
        fflonk::commit_point_as_xy::<Bn256, T>(&mut self.0, &g1(point));
    }

    fn challenge(&mut self) -> raw::Fr {
        raw_scalars(&[self.0.get_challenge()])[0]
    }
}

/// A circuit's proving key, on a device. It stands where `FflonkDeviceSetup` does, and serves many proofs.
pub struct Setup<C> {
    key: raw::Key,
    circuit: PhantomData<fn() -> C>,
}

impl<C: Circuit<Bn256>> Setup<C> {
    /// The assembly need not be finalised. `crs` is a [`Crs`] or its path, with nine points for each row of the domain.
    pub fn new<'a, S: SynthesisMode>(
        context: &Context,
        assembly: &FflonkAssembly<Bn256, S>,
        crs: impl Into<Crs<'a>>,
    ) -> Result<Self> {
        require(
            S::PRODUCE_SETUP,
            "the assembly has no setup: synthesise it with SynthesisModeGenerateSetup",
        )?;
        check_gates(assembly)?;
        let wires = std::array::from_fn(|which| wire(assembly, which));
        let selectors: [_; 5] = std::array::from_fn(|which| selector(assembly, which));
        let selectors = selectors.each_ref().map(|selector| raw_scalars(selector));
        let key = raw::Key::new(context, assembly.num_inputs as u32, wires, selectors, crs)?;
        Ok(Self { key, circuit: PhantomData })
    }

    /// Reads the file of `FflonkDeviceSetup::write`. It does not count the public inputs; ZKsync's circuits have one.
    pub fn load<'a>(
        context: &Context,
        path: impl AsRef<Path>,
        num_inputs: u32,
        crs: impl Into<Crs<'a>>,
    ) -> Result<Self> {
        Ok(Self { key: raw::Key::load(context, path.as_ref(), num_inputs, crs)?, circuit: PhantomData })
    }

    /// The same from a stream, as `FflonkDeviceSetup::read` takes it.
    pub fn read<'a>(
        context: &Context,
        reader: impl Read,
        num_inputs: u32,
        crs: impl Into<Crs<'a>>,
    ) -> Result<Self> {
        Ok(Self { key: raw::Key::read(context, reader, num_inputs, crs)?, circuit: PhantomData })
    }

    /// Writes the file of `FflonkDeviceSetup::read`, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.key.save(path.as_ref())
    }

    pub fn verification_key(&self) -> FflonkVerificationKey<Bn256, C> {
        let key = self.key.verification_key();
        let g2_elements = [G2Affine::one(), g2(key.tau_g2)];
        FflonkVerificationKey::new(
            (1 << key.log_size) - 1,
            g1(key.c0),
            key.publics as usize,
            3,
            0,
            0,
            g2_elements,
        )
    }

    /// Proves with a fresh transcript: `RollingKeccakTranscript::new()` for Ethereum. The assembly need not be
    /// finalised. If it is not satisfied, the error names the first such row.
    pub fn prove<S: SynthesisMode>(
        &self,
        assembly: &FflonkAssembly<Bn256, S>,
        transcript: impl Transcript<Fr>,
    ) -> Result<FflonkProof<Bn256, C>> {
        require(S::PRODUCE_WITNESS, "the assembly has no witness: synthesise it with SynthesisModeProve")?;
        check_gates(assembly)?;
        let (rows, n) = (assembly.n(), (1 << self.key.verification_key().log_size) - 1);
        require(
            rows <= n,
            format!("the assembly has {rows} rows, and the setup at most {n}: it is of another circuit"),
        )?;
        let (publics, privates) = (&assembly.input_assingments, &assembly.aux_assingments);
        let made = self.key.prove(raw_scalars(publics), raw_scalars(privates), &mut Adapter(transcript))?;

        let mut proof = FflonkProof::empty();
        proof.n = n;
        proof.inputs = publics.clone();
        proof.commitments = made.commitments.map(g1).into();
        proof.evaluations = made.evaluations.map(scalar).into();
        proof.evaluations.swap(13, 14); // ZKsync has T2 before T1
        proof.lagrange_basis_inverses = made.hints.map(scalar).into();
        Ok(proof)
    }
}
