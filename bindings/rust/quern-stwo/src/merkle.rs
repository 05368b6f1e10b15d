//! `MerkleOpsLifted`, `MerkleOps`, `PackLeavesOps` and `GrindOps`. Asking for a lifted tree's leaves builds all of it,
//! in few launches, and each later layer is a part of it.

use std::sync::Arc;

use quern::Hasher;
use starknet_ff::FieldElement;
use stwo::core::channel::{Blake2sChannelGeneric, Poseidon252Channel};
use stwo::core::fields::m31::M31;
use stwo::core::proof_of_work::GrindOps;
use stwo::core::vcs::blake2_hash::Blake2sHash;
use stwo::core::vcs::{blake2_merkle, poseidon252_merkle};
use stwo::core::vcs_lifted::blake2_merkle::Blake2sMerkleHasherGeneric;
use stwo::core::vcs_lifted::poseidon252_merkle::Poseidon252MerkleHasher;
use stwo::prover::backend::Column;
use stwo::prover::vcs::ops::MerkleOps;
use stwo::prover::vcs_lifted::ops::{MerkleOpsLifted, PackLeavesOps};

use crate::column::new_array;
use crate::openings::{forget_hints, Company, Family, Tree};
use crate::{current_device, or_panic, DeviceColumn, Element, QuernBackend};

const HASH_WORDS: usize = 8;

const fn blake2s(m31_output: bool) -> Hasher {
    if m31_output {
        Hasher::Blake2sM31
    } else {
        Hasher::Blake2s
    }
}

fn layer<H: Element>(tree: &Arc<Tree>, depth: u32) -> DeviceColumn<H> {
    let column = DeviceColumn::from_buffer(tree.hashes.part(HASH_WORDS << depth..(2 * HASH_WORDS) << depth));
    column.company.get_or_init(|| Company::Layer(tree.clone(), depth));
    column
}

fn leaves<H: Element>(hasher: Hasher, columns: &[&DeviceColumn<M31>], log_size: u32) -> DeviceColumn<H> {
    let (device, depth) =
        columns.first().map_or_else(|| (current_device(), 0), |first| (first.device().clone(), log_size));
    let hashes = or_panic(device.buffer((2 * HASH_WORDS) << depth));
    or_panic(device.merkle_tree(
        hasher,
        &hashes,
        &columns.iter().map(|column| column.buffer()).collect::<Vec<_>>(),
    ));
    Family::gather(columns.iter().copied());
    forget_hints();
    layer(&Tree::new(hasher, hashes, depth), depth)
}

fn next_layer<H: Element>(hasher: Hasher, below: &DeviceColumn<H>) -> DeviceColumn<H> {
    match below.company.get() {
        Some(Company::Layer(tree, depth)) if tree.hasher == hasher && *depth > 0 => layer(tree, depth - 1),
        _ => {
            let next = DeviceColumn::new_on(below.device(), below.len() / 2);
            or_panic(below.device().merkle_next_layer(hasher, next.buffer(), below.buffer()));
            next
        }
    }
}

fn mixed_layer<H: Element>(
    hasher: Hasher,
    log_size: u32,
    children: Option<&DeviceColumn<H>>,
    columns: &[&DeviceColumn<M31>],
) -> DeviceColumn<H> {
    let (children, buffers) =
        (children.map(DeviceColumn::buffer), Vec::from_iter(columns.iter().map(|column| column.buffer())));
    let device =
        children.or(buffers.first().copied()).map_or_else(current_device, |any| any.context().clone());
    let layer = DeviceColumn::new_on(&device, 1 << log_size);
    or_panic(device.merkle_mixed_layer(hasher, layer.buffer(), children, &buffers));
    Family::gather(columns.iter().copied());
    layer
}

fn grind(hasher: Hasher, digest: &impl Element, bits: u32) -> u64 {
    or_panic(current_device().grind(hasher, &digest.to_words().try_into().expect("a hash has 8 words"), bits))
}

impl<const M31_OUTPUT: bool> MerkleOpsLifted<Blake2sMerkleHasherGeneric<M31_OUTPUT>> for QuernBackend {
    fn build_leaves(columns: &[&DeviceColumn<M31>], log_size: u32) -> DeviceColumn<Blake2sHash> {
        leaves(blake2s(M31_OUTPUT), columns, log_size)
    }

    fn build_next_layer(below: &DeviceColumn<Blake2sHash>) -> DeviceColumn<Blake2sHash> {
        next_layer(blake2s(M31_OUTPUT), below)
    }
}

impl MerkleOpsLifted<Poseidon252MerkleHasher> for QuernBackend {
    fn build_leaves(columns: &[&DeviceColumn<M31>], log_size: u32) -> DeviceColumn<FieldElement> {
        if columns.is_empty() {
            // As in SimdBackend. CpuBackend, and the C library, hash the empty row.
            return DeviceColumn::zeros(1);
        }
        leaves(Hasher::Poseidon252, columns, log_size)
    }

    fn build_next_layer(below: &DeviceColumn<FieldElement>) -> DeviceColumn<FieldElement> {
        next_layer(Hasher::Poseidon252, below)
    }
}

impl<const M31_OUTPUT: bool> MerkleOps<blake2_merkle::Blake2sMerkleHasherGeneric<M31_OUTPUT>>
    for QuernBackend
{
    fn commit_on_layer(
        log_size: u32,
        children: Option<&DeviceColumn<Blake2sHash>>,
        columns: &[&DeviceColumn<M31>],
    ) -> DeviceColumn<Blake2sHash> {
        mixed_layer(blake2s(M31_OUTPUT), log_size, children, columns)
    }
}

impl MerkleOps<poseidon252_merkle::Poseidon252MerkleHasher> for QuernBackend {
    fn commit_on_layer(
        log_size: u32,
        children: Option<&DeviceColumn<FieldElement>>,
        columns: &[&DeviceColumn<M31>],
    ) -> DeviceColumn<FieldElement> {
        mixed_layer(Hasher::Poseidon252, log_size, children, columns)
    }
}

impl PackLeavesOps for QuernBackend {
    fn pack_leaves_input(values: &[&DeviceColumn<M31>; 4]) -> [DeviceColumn<M31>; 16] {
        let device = values[0].device();
        let packed = new_array(device, values[0].len() / 4);
        or_panic(
            device.merkle_pack(packed.each_ref().map(DeviceColumn::buffer), values.map(DeviceColumn::buffer)),
        );
        Family::gather(*values);
        packed
    }
}

impl<const M31_OUTPUT: bool> GrindOps<Blake2sChannelGeneric<M31_OUTPUT>> for QuernBackend {
    fn grind(channel: &Blake2sChannelGeneric<M31_OUTPUT>, bits: u32) -> u64 {
        grind(blake2s(M31_OUTPUT), &channel.digest(), bits)
    }
}

impl GrindOps<Poseidon252Channel> for QuernBackend {
    fn grind(channel: &Poseidon252Channel, bits: u32) -> u64 {
        grind(Hasher::Poseidon252, &channel.digest(), bits)
    }
}
