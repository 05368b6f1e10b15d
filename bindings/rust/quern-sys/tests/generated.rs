//! Runs bindgen on the headers, and compares its output with `src/generated.rs`. It needs libclang.

use std::path::Path;
use std::{env, fs};

use bindgen::callbacks::{DeriveTrait, EnumVariantValue, ImplementsTrait, ParseCallbacks};

/// `lib.rs` defines these, and checks them against the sizes that C gives.
const VALUES: [&str; 11] = [
    "quern_qm31",
    "quern_babybear4",
    "quern_fr",
    "quern_fq",
    "quern_bls12_381_fr",
    "quern_bls12_381_fq",
    "quern_hash",
    "quern_groth16_signal",
    "quern_air_step",
    "quern_openvm_node",
    "quern_fflonk_proof",
];

/// These become Rust's enums, as C gives back only those that it was given. Each has the prefix that its variants lose.
const ENUMS: [(&str, &str); 8] = [
    ("quern_air_kind", "QUERN_AIR_"),
    ("quern_chain_input", "QUERN_CHAIN_"),
    ("quern_comparison", "QUERN_"),
    ("quern_gkr_kind", "QUERN_GKR_"),
    ("quern_hasher", "QUERN_"),
    ("quern_openvm_kind", "QUERN_OPENVM_"),
    ("quern_precision", "QUERN_"),
    ("quern_sim_method", "QUERN_SIM_"),
];

#[derive(Debug)]
struct Names;

impl ParseCallbacks for Names {
    fn enum_variant_name(&self, of: Option<&str>, variant: &str, _: EnumVariantValue) -> Option<String> {
        let (_, prefix) = ENUMS.iter().find(|(name, _)| of == Some(name))?;
        let rest = variant.strip_prefix(prefix).expect("the enum's prefix");
        let words = rest.split('_').map(|word| word[..1].to_owned() + &word[1..].to_lowercase());
        Some(words.collect::<String>().replace("Logup", "LogUp"))
    }

    fn blocklisted_type_implements_trait(&self, _: &str, _: DeriveTrait) -> Option<ImplementsTrait> {
        Some(ImplementsTrait::Yes)
    }
}

fn generate(root: &Path) -> String {
    let headers = fs::read_dir(root.join("api/quern")).unwrap();
    let mut headers: Vec<_> =
        headers.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    headers.retain(|name| name.ends_with(".h") && name != "mpi.h");
    headers.sort();
    let includes = headers.iter().map(|name| format!("#include \"quern/{name}\"\n"));
    let sizes = VALUES.iter().map(|name| format!("static const size_t SIZE_OF_{name} = sizeof({name});\n"));
    bindgen::builder()
        .header_contents("all.h", &includes.chain(sizes).collect::<String>())
        .clang_arg(format!("-I{}", root.join("api").display()))
        .allowlist_item("quern_.*|QUERN_.*|SIZE_OF_.*")
        .blocklist_type(VALUES.join("|"))
        .raw_line(format!("use crate::{{{}}};", VALUES.join(", ")))
        .rustified_enum(ENUMS.map(|(name, _)| name).join("|"))
        .prepend_enum_name(false)
        .parse_callbacks(Box::new(Names))
        .derive_default(true)
        .derive_eq(true)
        .derive_hash(true)
        .use_core()
        .generate_comments(false)
        .merge_extern_blocks(true)
        .rust_target("1.88".parse().unwrap())
        .rustfmt_configuration_file(Some(root.join("rustfmt.toml")))
        .generate()
        .expect("the headers compile")
        .to_string()
}

#[test]
fn the_declarations_are_those_of_the_headers() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (path, fresh) = (folder.join("src/generated.rs"), generate(&folder.join("../../..")));
    if env::var_os("QUERN_REGENERATE").is_some() {
        fs::write(&path, &fresh).unwrap();
    }
    // Releases of rustfmt differ in their line breaks, and so in trailing commas.
    let tokens = |text: &str| text.replace([' ', '\n', ','], "");
    let is_current = tokens(&fs::read_to_string(&path).unwrap()) == tokens(&fresh);
    assert!(is_current, "the headers have changed; run QUERN_REGENERATE=1 cargo test -p quern-sys");
}
