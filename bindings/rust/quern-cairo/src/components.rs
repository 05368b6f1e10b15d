//! Cairo's components as one list. Upstream has a field of its own type for each, in every structure.

use cairo_air::cairo_components::CairoComponents;
use cairo_air::claims::{CairoClaim, CairoInteractionClaim};
use cairo_air::components;
use quern_stwo::{Evaluation, QuernBackend, Recording};
use stwo::core::channel::MerkleChannel;
use stwo::core::fields::qm31::QM31;
use stwo::prover::backend::BackendForChannel;
use stwo::prover::{CommitmentSchemeProver, ComponentProver};
use stwo_constraint_framework::{FrameworkComponent, FrameworkEval};

/// A component, whatever its constraints.
pub(crate) trait AnyComponent<MC: MerkleChannel>
where
    QuernBackend: BackendForChannel<MC>,
{
    /// Makes its recording, on any thread.
    fn recorder(&self) -> Box<dyn FnOnce() -> Recording + Send + '_>;

    fn prover<'a>(&'a self, recording: &'a Recording) -> Box<dyn ComponentProver<QuernBackend> + 'a>;

    fn lookups(
        &self,
        recording: &Recording,
        scheme: &CommitmentSchemeProver<'_, QuernBackend, MC>,
    ) -> Result<(Vec<Evaluation>, QM31), quern_stwo::Error>;
}

impl<E: FrameworkEval + Sync, MC: MerkleChannel> AnyComponent<MC> for FrameworkComponent<E>
where
    QuernBackend: BackendForChannel<MC>,
{
    fn recorder(&self) -> Box<dyn FnOnce() -> Recording + Send + '_> {
        let eval: &E = self;
        Box::new(|| Recording::of(eval))
    }

    fn prover<'a>(&'a self, recording: &'a Recording) -> Box<dyn ComponentProver<QuernBackend> + 'a> {
        Box::new(recording.bind(self))
    }

    fn lookups(
        &self,
        recording: &Recording,
        scheme: &CommitmentSchemeProver<'_, QuernBackend, MC>,
    ) -> Result<(Vec<Evaluation>, QM31), quern_stwo::Error> {
        recording.bind(self).interaction_trace(scheme)
    }
}

/// Takes the components in the proof's order. `memory_id_to_big`, of which there may be several, stands at the `;`.
macro_rules! define_lists {
    ($($before:ident)* ; $($after:ident)*) => {
        /// Those that the program has.
        pub(crate) fn list<MC: MerkleChannel>(all: &CairoComponents) -> Vec<&dyn AnyComponent<MC>>
        where
            QuernBackend: BackendForChannel<MC>,
        {
            let mut list = Vec::<&dyn AnyComponent<MC>>::new();
            $(list.extend(all.$before.iter().map(|one| one as &dyn AnyComponent<MC>));)*
            list.extend(all.memory_id_to_big.iter().map(|one| one as &dyn AnyComponent<MC>));
            $(list.extend(all.$after.iter().map(|one| one as &dyn AnyComponent<MC>));)*
            list
        }

        /// `next_sum` gives the claimed sums, in the order of [`list`].
        pub(crate) fn claim_sums(claim: &CairoClaim, mut next_sum: impl FnMut() -> QM31) -> CairoInteractionClaim {
            CairoInteractionClaim {
                $($before: claim.$before.map(|_| components::$before::InteractionClaim { claimed_sum: next_sum() }),)*
                memory_id_to_big: claim.memory_id_to_big.as_ref().map(|big| {
                    let big_claimed_sums: Vec<_> = big.big_log_sizes.iter().map(|_| next_sum()).collect();
                    let claimed_sum = big_claimed_sums.iter().sum();
                    components::memory_id_to_big::InteractionClaim { big_claimed_sums, claimed_sum }
                }),
                $($after: claim.$after.map(|_| components::$after::InteractionClaim { claimed_sum: next_sum() }),)*
            }
        }
    };
}

define_lists! {
    add_opcode add_opcode_small add_ap_opcode assert_eq_opcode assert_eq_opcode_imm
    assert_eq_opcode_double_deref blake_compress_opcode call_opcode_abs call_opcode_rel_imm generic_opcode
    jnz_opcode_non_taken jnz_opcode_taken jump_opcode_abs jump_opcode_double_deref jump_opcode_rel
    jump_opcode_rel_imm mul_opcode mul_opcode_small qm_31_add_mul_opcode ret_opcode verify_instruction
    blake_round blake_g blake_round_sigma triple_xor_32 verify_bitwise_xor_12 add_mod_builtin
    bitwise_builtin mul_mod_builtin pedersen_builtin pedersen_builtin_narrow_windows poseidon_builtin
    range_check96_builtin range_check_builtin ec_op_builtin partial_ec_mul_generic
    pedersen_aggregator_window_bits_18 partial_ec_mul_window_bits_18 pedersen_points_table_window_bits_18
    pedersen_aggregator_window_bits_9 partial_ec_mul_window_bits_9 pedersen_points_table_window_bits_9
    poseidon_aggregator poseidon_3_partial_rounds_chain poseidon_full_round_chain cube_252
    poseidon_round_keys range_check_252_width_27 memory_address_to_id;
    memory_id_to_small range_check_6 range_check_8 range_check_11 range_check_12 range_check_18
    range_check_20 range_check_4_3 range_check_4_4 range_check_9_9 range_check_7_2_5 range_check_3_6_6_3
    range_check_4_4_4_4 range_check_3_3_3_3_3 verify_bitwise_xor_4 verify_bitwise_xor_7 verify_bitwise_xor_8
    verify_bitwise_xor_9
}
