//! The whole C API of quern, but for `quern/mpi.h`. The headers in `api/quern/` are the reference.
//!
//! bindgen writes `generated.rs`. A test fails when it is out of date, and says how to write it again.
#![allow(non_camel_case_types, non_upper_case_globals, unpredictable_function_pointer_comparisons)]

#[rustfmt::skip]
mod generated;
pub use generated::*;

/// C wraps these arrays in structs. Here they are tuples or plain arrays, which are easier to write.
macro_rules! values {
    ($($name:ident $inner:ty, $size:ident;)*) => {$(
        #[repr(C)]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $name(pub $inner);

        const _: () = assert!(size_of::<$name>() == $size);
    )*};
}

values! {
    quern_qm31 [u32; 4], SIZE_OF_quern_qm31;
    quern_babybear4 [u32; 4], SIZE_OF_quern_babybear4;
    quern_fr [u64; 4], SIZE_OF_quern_fr;
    quern_fq [u64; 4], SIZE_OF_quern_fq;
    quern_bls12_381_fr [u64; 4], SIZE_OF_quern_bls12_381_fr;
    quern_bls12_381_fq [u64; 6], SIZE_OF_quern_bls12_381_fq;
}

pub type quern_hash = [u32; 8];
pub type quern_groth16_signal = [u64; 4];

const _: () = assert!(size_of::<quern_hash>() == SIZE_OF_quern_hash);
const _: () = assert!(size_of::<quern_groth16_signal>() == SIZE_OF_quern_groth16_signal);

/// C gives the kind of these as a word. Here it has its enum.
macro_rules! steps {
    ($($name:ident $kind:ty, $size:ident;)*) => {$(
        #[repr(C)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name {
            pub kind: $kind,
            pub a: u32,
            pub b: u32,
        }

        const _: () = assert!(size_of::<$name>() == $size);
    )*};
}

steps! {
    quern_air_step quern_air_kind, SIZE_OF_quern_air_step;
    quern_openvm_node quern_openvm_kind, SIZE_OF_quern_openvm_node;
}

/// C names the commitments `c1`, `c2`, `w` and `w_prime`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct quern_fflonk_proof {
    pub commitments: [quern_g1; 4],
    pub evaluations: [quern_fr; 15],
    pub hints: [quern_fr; 18],
}

const _: () = assert!(size_of::<quern_fflonk_proof>() == SIZE_OF_quern_fflonk_proof);
