//! A hasher in the place of one of `uhash-prover`'s back ends.

use uhash_prover::{ProofResult, Solver};

use super::Hasher;

/// The device works at full speed on ranges of many times the hashes that it has in flight.
const FILLINGS: usize = 8;

impl Solver for Hasher {
    fn backend_name(&self) -> &'static str {
        "quern"
    }

    fn recommended_lanes(&mut self, requested: usize) -> usize {
        match requested {
            0 => FILLINGS * self.prepare().map_or(1, |info| info.in_flight as usize), // a failure recurs in the search
            _ => requested,
        }
    }

    /// The proof is the lowest of the batch, which ends early at nonce 2^64 - 1.
    fn find_proof_batch(
        &mut self,
        header_without_nonce: &[u8],
        start_nonce: u64,
        lanes: usize,
        difficulty: u32,
    ) -> anyhow::Result<(ProofResult, usize)> {
        let Some(more) = lanes.checked_sub(1) else { return Ok((None, 0)) };
        let (before, nonces) = (self.hashes(), start_nonce..=start_nonce.saturating_add(more as u64));
        let proof = self.search(header_without_nonce, nonces, difficulty)?;
        Ok((proof.map(|proof| (proof.nonce, proof.hash)), (self.hashes() - before) as usize))
    }

    fn benchmark_hashes(
        &mut self,
        header_without_nonce: &[u8],
        start_nonce: u64,
        lanes: usize,
    ) -> anyhow::Result<usize> {
        let out_of_reach = quern_sys::QUERN_UHASH_MAX_DIFFICULTY;
        Ok(self.find_proof_batch(header_without_nonce, start_nonce, lanes, out_of_reach)?.1)
    }
}
