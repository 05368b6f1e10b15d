//! Stwo's values as words on a device.

use std::array;
use std::fmt::Debug;

use quern::{Point, Qm31};
use starknet_ff::FieldElement;
use stwo::core::circle::CirclePoint;
use stwo::core::fields::m31::M31;
use stwo::core::fields::qm31::QM31;
use stwo::core::vcs::blake2_hash::Blake2sHash;

/// What a [`crate::DeviceColumn`] can hold.
pub trait Element: Clone + Debug + Send + Sync {
    const WORDS: usize;
    fn from_words(words: &[u32]) -> Self;
    fn push_words(&self, words: &mut Vec<u32>);

    fn to_words(&self) -> Vec<u32> {
        let mut words = Vec::with_capacity(Self::WORDS);
        self.push_words(&mut words);
        words
    }
}

impl Element for M31 {
    const WORDS: usize = 1;

    fn from_words(words: &[u32]) -> Self {
        Self(words[0])
    }

    fn push_words(&self, words: &mut Vec<u32>) {
        words.push(self.0);
    }
}

impl Element for QM31 {
    const WORDS: usize = 4;

    fn from_words(words: &[u32]) -> Self {
        Self::from_m31_array(array::from_fn(|k| M31(words[k])))
    }

    fn push_words(&self, words: &mut Vec<u32>) {
        words.extend(raw(*self).0);
    }
}

fn little_endian(words: &[u32]) -> [u8; 32] {
    array::from_fn(|k| words[k / 4].to_le_bytes()[k % 4])
}

fn push_little_endian(bytes: [u8; 32], words: &mut Vec<u32>) {
    words.extend(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
}

impl Element for Blake2sHash {
    const WORDS: usize = 8;

    fn from_words(words: &[u32]) -> Self {
        Self(little_endian(words))
    }

    fn push_words(&self, words: &mut Vec<u32>) {
        push_little_endian(self.0, words);
    }
}

impl Element for FieldElement {
    const WORDS: usize = 8;

    fn from_words(words: &[u32]) -> Self {
        let mut bytes = little_endian(words);
        bytes.reverse();
        Self::from_bytes_be(&bytes).expect("a hash is below the prime")
    }

    fn push_words(&self, words: &mut Vec<u32>) {
        let mut bytes = self.to_bytes_be();
        bytes.reverse();
        push_little_endian(bytes, words);
    }
}

pub(crate) fn raw(value: QM31) -> Qm31 {
    Qm31(value.to_m31_array().map(|coordinate| coordinate.0))
}

pub(crate) fn secure(value: Qm31) -> QM31 {
    QM31::from_words(&value.0)
}

pub(crate) fn raw_point(point: CirclePoint<QM31>) -> Point {
    Point { x: raw(point.x), y: raw(point.y) }
}
