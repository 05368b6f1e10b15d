//! Keys, proofs and files, against the `fflonk` crate's CPU prover and verifier. `QUERN_DEVICE` chooses the device.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::{env, fs};

use fflonk::bellman::bn256::{Bn256, Fr};
use fflonk::bellman::kate_commitment::{Crs, CrsForMonomialForm};
use fflonk::bellman::plonk::better_better_cs::cs::{
    ArithmeticTerm, Circuit, ConstraintSystem, GateInternal, Index, MainGateTerm, PolyIdentifier,
    SynthesisMode, SynthesisModeGenerateSetup, SynthesisModeProve, SynthesisModeTesting,
};
use fflonk::bellman::plonk::better_better_cs::gates::naive_main_gate::NaiveMainGate;
use fflonk::bellman::plonk::better_cs::keys::write_curve_affine;
use fflonk::bellman::plonk::commitments::transcript::keccak_transcript::RollingKeccakTranscript;
use fflonk::bellman::plonk::commitments::transcript::{Blake2sTranscript, Prng, Transcript};
use fflonk::bellman::worker::Worker;
use fflonk::bellman::{CurveAffine, Field, PrimeField, PrimeFieldRepr, SynthesisError};
use fflonk::{FflonkAssembly, FflonkProof, FflonkSetup, FflonkVerificationKey};
use quern_fflonk::{Context, Crs as Powers, ErrorKind, Options, Setup};

type Keccak = RollingKeccakTranscript<Fr>;

/// After its inputs, each row makes the next value: a b + 2a + 3b + 5, from the latest value and an early one.
struct Chain {
    inputs: usize,
    rows: usize,
}

fn number(value: usize) -> Fr {
    Fr::from_str(&value.to_string()).unwrap()
}

impl Circuit<Bn256> for Chain {
    type MainGate = NaiveMainGate;

    fn declare_used_gates() -> Result<Vec<Box<dyn GateInternal<Bn256>>>, SynthesisError> {
        Ok(vec![Box::new(NaiveMainGate)])
    }

    fn synthesize<CS: ConstraintSystem<Bn256>>(&self, cs: &mut CS) -> Result<(), SynthesisError> {
        let mut known = vec![];
        for value in (11..11 + self.inputs).map(number) {
            known.push((cs.alloc_input(|| Ok(value))?, value));
        }
        known.push((cs.alloc(|| Ok(number(7)))?, number(7)));
        for row in self.inputs..self.rows {
            let ((a, mut value), (b, mut right)) = (known[row], known[row / 3]);
            value.add_assign(&number(3));
            right.add_assign(&number(2));
            value.mul_assign(&right);
            value.sub_assign(&Fr::one());
            let c = cs.alloc(|| Ok(value))?;
            let mut term = MainGateTerm::new();
            term.add_assign(ArithmeticTerm::from_variable(a).mul_by_variable(b));
            term.add_assign(ArithmeticTerm::from_variable_and_coeff(a, number(2)));
            term.add_assign(ArithmeticTerm::from_variable_and_coeff(b, number(3)));
            term.add_assign(ArithmeticTerm::constant(number(5)));
            term.sub_assign(ArithmeticTerm::from_variable(c));
            cs.allocate_main_gate(term)?;
            known.push((c, value));
        }
        cs.alloc(|| Ok(number(9)))?; // which no row uses
        Ok(())
    }
}

impl Chain {
    fn assembly<S: SynthesisMode + 'static>(&self) -> FflonkAssembly<Bn256, S> {
        let mut assembly = FflonkAssembly::<Bn256, S>::new();
        self.synthesize(&mut assembly).unwrap();
        assembly
    }

    fn setup(&self, context: &Context, crs: &Path) -> quern_fflonk::Result<Setup<Self>> {
        Setup::new(context, &self.assembly::<SynthesisModeGenerateSetup>(), for_tests(crs))
    }
}

/// What the `fflonk` crate makes of a circuit.
struct Reference {
    assembly: FflonkAssembly<Bn256, SynthesisModeTesting>,
    crs: Crs<Bn256, CrsForMonomialForm>,
    setup: FflonkSetup<Bn256, Chain>,
}

impl Reference {
    fn new(circuit: &Chain) -> Self {
        let mut assembly = circuit.assembly::<SynthesisModeTesting>();
        assembly.finalize();
        let points = 9 * (assembly.n() + 1) + 2; // it asks for two that it does not use
        let crs = Crs::<_, CrsForMonomialForm>::non_power_of_two_crs_42(points, &Worker::new());
        let setup = FflonkSetup::create_setup(&assembly, &Worker::new(), &crs).unwrap();
        Self { assembly, crs, setup }
    }

    fn key(&self) -> FflonkVerificationKey<Bn256, Chain> {
        FflonkVerificationKey::from_setup(&self.setup, &self.crs).unwrap()
    }

    fn proof<T: Transcript<Fr>>(&self) -> FflonkProof<Bn256, Chain> {
        let worker = Worker::new();
        fflonk::prover::create_proof::<_, _, _, _, _, T>(
            &self.assembly,
            &worker,
            &self.setup,
            &self.crs,
            None,
        )
        .unwrap()
    }

    fn crs_bytes(&self) -> Vec<u8> {
        let mut bytes = vec![];
        self.crs.write(&mut bytes).unwrap();
        bytes
    }

    /// The CRS in the layout of ZKsync's `setup_compact.key`.
    fn production_crs_bytes(&self) -> Vec<u8> {
        let mut bytes = (self.crs.g1_bases.len() as u32).to_be_bytes().to_vec();
        let g1 = self.crs.g1_bases.iter().map(CurveAffine::as_xy).flat_map(|(x, y)| [x, y]);
        let g2 = self.crs.g2_monomial_bases.iter().map(CurveAffine::as_xy);
        for coordinate in g1.chain(g2.flat_map(|(x, y)| [&x.c0, &x.c1, &y.c0, &y.c1])) {
            coordinate.into_raw_repr().write_le(&mut bytes).unwrap();
        }
        bytes
    }

    /// The setup in fflonk-cuda's layout. That crate needs a GPU to build, so it cannot write the file here.
    fn setup_bytes(&self, rows: usize) -> Vec<u8> {
        let mut bytes = 5u64.to_be_bytes().to_vec();
        for selector in &self.setup.original_setup.gate_setup_monomials {
            bytes.extend((selector.size() as u32).to_be_bytes());
            bytes.extend(montgomery_bytes(selector.as_ref()));
        }
        bytes.extend(3u64.to_be_bytes());
        for id in (0..3).map(PolyIdentifier::VariablesPolynomial) {
            bytes.extend((rows as u64).to_be_bytes());
            let storages = [&self.assembly.inputs_storage, &self.assembly.aux_storage];
            for variable in storages.iter().flat_map(|storage| &storage.state_map[&id]).take(rows) {
                let index = match variable.get_unchecked() {
                    Index::Aux(index) if index > 0 => self.assembly.num_inputs + index,
                    Index::Aux(index) | Index::Input(index) => index,
                };
                bytes.extend((index as u32).to_le_bytes());
            }
        }
        write_curve_affine(&self.setup.c0_commitment, &mut bytes).unwrap();
        self.crs.g2_monomial_bases.iter().for_each(|point| write_curve_affine(point, &mut bytes).unwrap());
        bytes
    }
}

fn montgomery_bytes(values: &[Fr]) -> Vec<u8> {
    let mut bytes = vec![];
    values.iter().for_each(|value| value.into_raw_repr().write_le(&mut bytes).unwrap());
    bytes
}

macro_rules! json {
    ($value:expr) => {
        serde_json::to_string(&$value).unwrap()
    };
}

fn scratch(name: &str, bytes: &[u8]) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::write(&path, bytes).unwrap();
    path
}

fn fixture(name: &str) -> PathBuf {
    Path::new(file!()).with_file_name("../../../../tests/fixtures/fflonk/chain").join(name)
}

/// Every CRS here has tau = 42.
fn for_tests<'a>(crs: impl Into<Powers<'a>>) -> Powers<'a> {
    crs.into().allow_insecure_setup()
}

const FIXTURE: Chain = Chain { inputs: 2, rows: 50 };

fn context() -> Context {
    Context::new(&Options::default()).unwrap()
}

fn refusal<T>(result: quern_fflonk::Result<T>) -> String {
    let error = result.err().expect("a refusal");
    assert_eq!(error.kind, ErrorKind::Invalid, "{error}");
    error.message
}

#[test]
fn keys_and_proofs_equal_those_of_the_cpu_prover() {
    let context = context();
    for (inputs, rows) in [(1, 7), (1, 63), (3, 64), (1, 200), (2, 1023)] {
        let circuit = Chain { inputs, rows };
        let reference = Reference::new(&circuit);
        let setup = circuit.setup(&context, &scratch("equal.crs", &reference.crs_bytes())).unwrap();
        assert_eq!(json!(setup.verification_key()), json!(reference.key()));
        let proof = setup.prove(&circuit.assembly::<SynthesisModeProve>(), Keccak::new()).unwrap();
        assert_eq!(json!(proof), json!(reference.proof::<Keccak>()));
        assert!(fflonk::verify::<_, _, Keccak>(&setup.verification_key(), &proof, None).unwrap());
    }
}

#[test]
fn a_finalised_assembly_and_another_transcript_serve_too() {
    let reference = Reference::new(&FIXTURE);
    let setup = Setup::<Chain>::new(&context(), &reference.assembly, for_tests(fixture("crs.bin"))).unwrap();
    let proof = setup.prove(&reference.assembly, Blake2sTranscript::new()).unwrap();
    assert_eq!(json!(proof), json!(reference.proof::<Blake2sTranscript<Fr>>()));
}

#[test]
fn the_setup_file_is_saved_and_loaded() {
    let (context, path) = (context(), scratch("saved.setup", b""));
    FIXTURE.setup(&context, &fixture("crs.bin")).unwrap().save(&path).unwrap();
    assert!(fs::read(&path).unwrap() == fs::read(fixture("setup.bin")).unwrap());
    let setup = Setup::<Chain>::load(&context, &path, 2, for_tests(fixture("crs.bin"))).unwrap();
    let proof = setup.prove(&FIXTURE.assembly::<SynthesisModeProve>(), Keccak::new()).unwrap();
    assert_eq!(json!(proof), fs::read_to_string(fixture("proof.json")).unwrap());
    setup.save(&path).unwrap();
    assert!(fs::read(&path).unwrap() == fs::read(fixture("setup.bin")).unwrap());
}

#[test]
fn fflonk_cudas_own_files_are_read_from_streams_with_either_layout_of_the_crs() {
    let circuit = Chain { inputs: 1, rows: 50 };
    let theirs = |name: &str| fs::read(fixture("../fflonk-cuda").join(name)).unwrap();
    for crs in [theirs("crs.bin"), Reference::new(&circuit).production_crs_bytes()] {
        let stream: Box<dyn Read> = Box::new(io::Cursor::new(theirs("setup.bin")));
        let setup =
            Setup::<Chain>::read(&context(), stream, 1, for_tests(Powers::from_reader(&crs[..]))).unwrap();
        assert!(json!(setup.verification_key()).as_bytes() == theirs("vk.json"));
        let mut proof = setup.prove(&circuit.assembly::<SynthesisModeProve>(), Keccak::new()).unwrap();
        proof.n = 0; // as fflonk-cuda leaves it
        assert!(json!(proof).as_bytes() == theirs("proof.json"));

        let path = scratch("theirs.setup", b"");
        circuit.setup(&context(), &scratch("theirs.crs", &crs)).unwrap().save(&path).unwrap();
        assert!(fs::read(&path).unwrap() == theirs("setup.bin"));
    }
}

struct Failing(fn() -> io::Result<usize>);

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0()
    }
}

#[test]
fn a_streams_error_or_panic_reaches_the_caller() {
    let start = fs::read(fixture("setup.bin")).unwrap();
    let read = |rest| Setup::<Chain>::read(&context(), start[..999].chain(rest), 2, fixture("crs.bin"));
    assert!(refusal(read(Failing(|| Err(io::Error::other("connection lost"))))).ends_with("connection lost"));
    assert!(refusal(read(Failing(|| Ok(0)))).contains("cut short"));
    assert!(std::panic::catch_unwind(|| read(Failing(|| panic!("in the stream"))).is_ok()).is_err());
}

#[test]
fn errors_name_their_cause() {
    let (context, crs) = (context(), fixture("crs.bin"));
    let larger = Chain { inputs: 2, rows: 64 };
    let setup = FIXTURE.setup(&context, &crs).unwrap();
    let prove = |circuit: Chain| setup.prove(&circuit.assembly::<SynthesisModeProve>(), Keccak::new());
    let mut unsatisfied = FIXTURE.assembly::<SynthesisModeProve>();
    unsatisfied.aux_assingments[20] = Fr::one();
    for (message, cause) in [
        (refusal(setup.prove(&unsatisfied, Keccak::new())), "row 21"),
        (refusal(larger.setup(&context, &crs)), "needs 1152 points, and it has 578"),
        (
            refusal(Setup::<Chain>::load(&context, fixture("setup.bin"), 2, &crs)),
            "tau is 42, so anyone can forge",
        ),
        (refusal(prove(larger)), "another circuit"),
        (refusal(prove(Chain { inputs: 1, rows: 50 })), "has 1 public"),
        (refusal(FIXTURE.setup(&context, &fixture("setup.bin"))), "not a compact CRS"),
        (refusal(FIXTURE.setup(&context, &fixture("../pot6.ptau"))), "this is a powers-of-tau file"),
        (refusal(Setup::<Chain>::load(&context, &crs, 2, &crs)), "not fflonk-cuda's setup file"),
        (refusal(Setup::<Chain>::new(&context, &unsatisfied, &crs)), "no setup"),
        (
            refusal(setup.prove(&FIXTURE.assembly::<SynthesisModeGenerateSetup>(), Keccak::new())),
            "no witness",
        ),
    ] {
        assert!(message.contains(cause), "{message}");
    }
}

/// With `QUERN_WRITE_FIXTURES` set, this writes them.
#[test]
fn the_c_tests_fixture_is_the_cpu_provers() {
    let reference = Reference::new(&FIXTURE);
    let witness = [&reference.assembly.input_assingments[..], &reference.assembly.aux_assingments].concat();
    for (name, bytes) in [
        ("crs.bin", reference.crs_bytes()),
        ("setup.bin", reference.setup_bytes(FIXTURE.rows)),
        ("witness.bin", montgomery_bytes(&witness)),
        ("vk.json", json!(reference.key()).into()),
        ("proof.json", json!(reference.proof::<Keccak>()).into()),
    ] {
        if env::var_os("QUERN_WRITE_FIXTURES").is_some() {
            fs::write(fixture(name), &bytes).unwrap();
        }
        assert!(fs::read(fixture(name)).unwrap() == bytes, "{name} differs");
    }
}
