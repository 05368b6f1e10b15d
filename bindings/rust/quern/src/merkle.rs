//! Merkle trees, hash chains and the proof of work, as in `api/quern/circle/merkle.h` and `hash.h`.
//!
//! SAFETY, for every call here: as in `circle`, and each result has room for what the header says is written.

use quern_sys as sys;

use crate::{Buffer, ChainInput, Context, Hash, Hasher, Result, SecureColumn, Segment};

impl Context {
    pub fn merkle_tree(&self, hasher: Hasher, tree: &Buffer, columns: &[&Buffer]) -> Result<()> {
        let (tree, columns) = (self.slice(tree)?, self.slices(columns)?);
        self.call(|_| unsafe { sys::quern_merkle_tree(hasher, tree, columns.as_ptr(), columns.len()) })
    }

    /// Fills in the first half of `tree`, whose second half has the leaves.
    pub fn merkle_tree_of_leaves(&self, hasher: Hasher, tree: &Buffer) -> Result<()> {
        let tree = self.slice(tree)?;
        self.call(|_| unsafe { sys::quern_merkle_tree_of_leaves(hasher, tree) })
    }

    /// One hash of eight words for each segment of the input. It starts as 0; then for each `chunk` elements of the
    /// segment, and for the rest, it becomes `poseidon_hash_many` of itself and those elements.
    pub fn poseidon252_chains(
        &self,
        hashes: &Buffer,
        input: &Buffer,
        kind: ChainInput,
        segments: &[Segment],
        chunk: u64,
    ) -> Result<()> {
        let (hashes, input) = (self.slice(hashes)?, self.slice(input)?);
        self.call(|_| unsafe {
            sys::quern_poseidon252_chains(hashes, input, kind, segments.as_ptr(), segments.len(), chunk)
        })
    }

    pub fn merkle_next_layer(&self, hasher: Hasher, next: &Buffer, layer: &Buffer) -> Result<()> {
        let (next, layer) = (self.slice(next)?, self.slice(layer)?);
        self.call(|_| unsafe { sys::quern_merkle_next_layer(hasher, next, layer) })
    }

    pub fn merkle_mixed_layer(
        &self,
        hasher: Hasher,
        layer: &Buffer,
        children: Option<&Buffer>,
        columns: &[&Buffer],
    ) -> Result<()> {
        let (layer, columns) = (self.slice(layer)?, self.slices(columns)?);
        let children = children.map(|children| self.slice(children)).transpose()?;
        let children = children.as_ref().map_or(std::ptr::null(), std::ptr::from_ref);
        self.call(|_| unsafe {
            sys::quern_merkle_mixed_layer(hasher, layer, children, columns.as_ptr(), columns.len())
        })
    }

    pub fn merkle_pack(&self, packed: [&Buffer; 16], layer: SecureColumn) -> Result<()> {
        let (packed, layer) = (self.slices(&packed)?, self.secure(layer)?);
        self.call(|_| unsafe { sys::quern_merkle_pack(packed.as_ptr(), &layer) })
    }

    pub fn read_nodes(&self, hashes: &Buffer, indices: &[u64]) -> Result<Vec<Hash>> {
        let (hashes, mut nodes) = (self.slice(hashes)?, vec![Hash::default(); indices.len()]);
        self.call(|_| unsafe {
            sys::quern_merkle_read_nodes(nodes.as_mut_ptr(), hashes, indices.as_ptr(), indices.len())
        })?;
        Ok(nodes)
    }

    /// The first column's word in each of the leaves, then the second's, and so on.
    pub fn read_rows(&self, columns: &[&Buffer], log_size: u32, leaves: &[u64]) -> Result<Vec<u32>> {
        let (columns, mut words) = (self.slices(columns)?, vec![0; columns.len() * leaves.len()]);
        self.call(|_| unsafe {
            sys::quern_merkle_read_rows(
                words.as_mut_ptr(),
                columns.as_ptr(),
                columns.len(),
                log_size,
                leaves.as_ptr(),
                leaves.len(),
            )
        })?;
        Ok(words)
    }

    pub fn grind(&self, hasher: Hasher, digest: &Hash, bits: u32) -> Result<u64> {
        let mut nonce = 0;
        self.call(|context| unsafe { sys::quern_grind(context, hasher, digest, bits, &mut nonce) })?;
        Ok(nonce)
    }
}
