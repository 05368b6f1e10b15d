//! Seeded inputs and digests of outputs, as tests/support/words.h has them in C.

use stwo::core::fields::m31::{M31, P};
use stwo::core::fields::qm31::QM31;

/// `count` elements: the top 31 bits of splitmix64's draws, reduced.
pub fn m31s(seed: u64, count: usize) -> Vec<M31> {
    let mut state = seed;
    let mut draw = || {
        state = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let z = (state ^ (state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        M31(((z ^ (z >> 31)) >> 33) as u32 % P)
    };
    (0..count).map(|_| draw()).collect()
}

/// The elements of `m31s`, four at a time.
pub fn qm31s(seed: u64, count: usize) -> Vec<QM31> {
    let words = m31s(seed, 4 * count);
    words.chunks(4).map(|c| QM31::from_m31(c[0], c[1], c[2], c[3])).collect()
}

/// FNV-1a over whole words, in 64 bits, as hexadecimal.
pub fn digest(words: impl IntoIterator<Item = u32>) -> String {
    let step = |hash: u64, word| (hash ^ u64::from(word)).wrapping_mul(0x100_0000_01B3);
    format!("{:016x}", words.into_iter().fold(0xCBF2_9CE4_8422_2325, step))
}
