//! Groth16 and fflonk, against snarkjs's fixtures. tests/arkworks.rs has the MSM's and the NTT's results.

mod common;

use std::path::{Path, PathBuf};
use std::{fs, thread};

use common::{context, fixture, kind};
use quern::curves::{bls12_381, bn254, Domain};
use quern::groth16::Curve;
use quern::snarkjs::{Input, Integer, Witness};
use quern::{fflonk, groth16, ErrorKind};

/// The values are a wtns file's last section.
fn values_of(wtns: &[u8]) -> Vec<Integer> {
    let limbs = wtns[76..].as_chunks().0.iter().copied().map(u64::from_le_bytes);
    Vec::from_iter(limbs).as_chunks().0.to_vec()
}

macro_rules! protocol_tests {
    ($module:ident, $protocol:path, $folder:literal) => {
        mod $module {
            use $protocol::{ProvingKey, VerificationKey};

            use super::*;

            fn path(name: &str) -> PathBuf {
                fixture($folder).join(name)
            }

            fn bytes(name: &str) -> Vec<u8> {
                fs::read(path(name)).unwrap()
            }

            #[test]
            fn snarkjs_proof_verifies_for_its_own_publics_only() {
                let vkey = VerificationKey::load(&path("vkey.json")).unwrap();
                let proof = vkey.load_proof(&bytes("proof.json"), &path("public.json")).unwrap();
                vkey.verify(&proof).unwrap();
                for first in [Some([7; 4]), Some([u64::MAX; 4]), None] {
                    let mut wrong = proof.clone();
                    wrong.publics.splice(..1, first);
                    assert_eq!(kind(vkey.verify(&wrong)), Some(ErrorKind::Rejected));
                    assert!(vkey.calldata(&wrong).is_err());
                    assert!(first.is_some() || vkey.proof_json(&wrong).is_err());
                }
            }

            #[test]
            fn one_key_proves_each_form_of_witness_on_several_threads() {
                let key = ProvingKey::load(&context(), &bytes("circuit.zkey")).unwrap();
                let vkey = VerificationKey::load(&bytes("vkey.json")).unwrap();
                let (file, wtns) = (path("witness.wtns"), bytes("witness.wtns"));
                let values = values_of(&wtns);
                thread::scope(|scope| {
                    for witness in [(&file).into(), (&wtns).into(), Witness::Integers(&values)] {
                        let (key, vkey, values) = (&key, &vkey, &values);
                        scope.spawn(move || {
                            let proof = key.prove(witness).unwrap();
                            assert_eq!(proof.publics, values[1..=vkey.public_count()]);
                            vkey.verify(&proof).unwrap();
                        });
                    }
                });
            }

            #[test]
            fn texts_are_the_files_and_load_again() {
                let vkey = VerificationKey::from_zkey(&path("circuit.zkey")).unwrap();
                assert_eq!(
                    vkey.json().unwrap(),
                    VerificationKey::load(&path("vkey.json")).unwrap().json().unwrap()
                );
                let proof = vkey.load_proof(&path("proof.json"), &path("public.json")).unwrap();
                let (text, public_text) = vkey.proof_json(&proof).unwrap();
                assert_eq!(vkey.load_proof(text.as_bytes(), public_text.as_bytes()).unwrap(), proof);
                let files = ["vkey", "proof", "public"].map(|name| {
                    Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{}-{name}", stringify!($module)))
                });
                vkey.save(&files[0]).unwrap();
                vkey.save_proof(&proof, &files[1], &files[2]).unwrap();
                assert_eq!(
                    files.map(|file| fs::read_to_string(file).unwrap()),
                    [vkey.json().unwrap(), text, public_text]
                );
            }

            #[test]
            fn bad_input_is_refused() {
                let context = context();
                let (zkey, values) = (bytes("circuit.zkey"), values_of(&bytes("witness.wtns")));
                for zkey in
                    [Input::from(&zkey[..0]), zkey[..zkey.len() / 2].into(), "absent".into(), "a\0b".into()]
                {
                    assert_eq!(kind(ProvingKey::load(&context, zkey)), Some(ErrorKind::Invalid));
                }
                let (key, unsatisfied) =
                    (ProvingKey::load(&context, &zkey).unwrap(), path("unsatisfied.wtns"));
                let short = [&values[..0], &values[..1], &values[..values.len() - 1]].map(Witness::Integers);
                for witness in short.into_iter().chain([
                    (&unsatisfied).into(),
                    (&zkey).into(),
                    Witness::Montgomery(&values),
                ]) {
                    assert_eq!(kind(key.prove(witness)), Some(ErrorKind::Invalid));
                }
            }
        }
    };
}

protocol_tests!(groth16_bn254, quern::groth16, "groth16/product");
protocol_tests!(groth16_bls12_381, quern::groth16, "groth16/bls_cubes");
protocol_tests!(fflonk_bn254, quern::fflonk::snarkjs, "fflonk/tiny");

fn hex_words(text: &str) -> Vec<&str> {
    text.split("0x").skip(1).map(|word| &word[..64]).collect()
}

fn hex(word: &[u8; 32]) -> String {
    word.map(|byte| format!("{byte:02x}")).concat()
}

#[test]
fn calldata_is_that_of_snarkjs() {
    let file = |name| fixture("groth16/product").join(name);
    let vkey = groth16::VerificationKey::load(&file("vkey.json")).unwrap();
    let words = vkey.calldata(&vkey.load_proof(&file("proof.json"), &file("public.json")).unwrap()).unwrap();
    assert_eq!(
        Vec::from_iter(words.iter().map(hex)),
        hex_words(&fs::read_to_string(file("calldata.txt")).unwrap())
    );

    let file = |name| fixture("fflonk/tiny").join(name);
    let vkey = fflonk::snarkjs::VerificationKey::load(&file("vkey.json")).unwrap();
    let words = vkey.calldata(&vkey.load_proof(&file("proof.json"), &file("public.json")).unwrap()).unwrap();
    assert_eq!((words.len(), hex(&words[24])), (25, format!("{:064x}", 1360)));
}

#[test]
fn a_key_that_anyone_can_forge_must_be_asked_for() {
    let (context, zkey) = (context(), fixture("groth16/product/initial.zkey"));
    let key =
        groth16::ProvingKey::load_for_one_proof(&context, Input::from(&zkey).allow_insecure_setup()).unwrap();
    assert_eq!(key.verification_key().curve(), Curve::Bn254);
    key.prove(&fixture("groth16/product/witness.wtns")).unwrap();
    assert!(groth16::ProvingKey::load(&context, &zkey).is_err_and(|error| error.message.contains("forge")));
}

#[test]
fn slices_of_the_wrong_length_are_refused() {
    let context = context();
    assert_eq!(kind(context.msm(&[bn254::G1::default()], &[])), Some(ErrorKind::Invalid));
    assert_eq!(kind(context.msm_integers::<bls12_381::G2>(&[], &[[1; 4]])), Some(ErrorKind::Invalid));
    for count in [0, 3] {
        let result = context.ntt_forward(&mut vec![bn254::Fr::default(); count], &Domain::default());
        assert_eq!(kind(result), Some(ErrorKind::Invalid));
    }
}
