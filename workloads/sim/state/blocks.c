/* Launches passes of blocks, where they pay or the caller asks for them. */
#include "modules/sim_blocks_f32_in_f64.h"
#include "modules/sim_blocks_f64.h"
#include "modules/sim_wide_blocks_f32_in_f64.h"
#include "modules/sim_wide_blocks_f64.h"
#include "workloads/sim/plan/cost.h"
#include "workloads/sim/state/state.h"

#include <stdlib.h>

quern_status qn_state_offer_blocks(struct qn_state *state, struct qn_scheduler *scheduler) {
    const struct qn_device_facts *facts = &state->run->runner->facts;
    const bool pays = facts->has_fast_double_tiles && state->stored >= QN_LEAST_QUBITS_FOR_BLOCKS;
    scheduler->prefers_blocks = state->method == QUERN_SIM_BLOCKS;
    scheduler->block_shape = qn_block_shape_for(state->run->runner, state->real_bytes, state->stored);
    if (!scheduler->block_shape.tile_bits ||
        !(scheduler->prefers_blocks || (pays && state->method == QUERN_SIM_AUTO)))
        return QUERN_OK;
    if (!state->blocks)
        state->blocks = malloc(sizeof *state->blocks);
    QN_ALLOCATED(state->blocks);
    state->blocks->room = qn_min(QN_BLOCK_DATA_BYTES, quern_buffer_bytes(state->scratch));
    scheduler->blocks = state->blocks;
    return QUERN_OK;
}

/* Writing the data waits for the pass before, which has run while this one was planned. The kernel reads only
 * what can be other than zero, and fills the rest of its extent itself. */
quern_status qn_state_launch_blocks(struct qn_state *state, unsigned extent_before, unsigned extent) {
    static const quern_kernel *const kernels[2][2] = {
        {&qn_kernel_sim_blocks_f32_in_f64_pass, &qn_kernel_sim_blocks_f64_pass},
        {&qn_kernel_sim_wide_blocks_f32_in_f64_pass, &qn_kernel_sim_wide_blocks_f64_pass}};
    const struct qn_block_program *program = state->blocks;
    const unsigned tile_bits = qn_popcount(program->tile);
    const struct sim_block_args args = {2 * (uint64_t)state->real_bytes << extent_before};
    QN_TRY(qn_state_fill(state, extent_before));
    QN_TRY(quern_buffer_write(state->scratch, 0, program->data, program->data_bytes, NULL));
    state->filled = qn_max(state->filled, qn_bit(extent));
    return qn_state_launch(
        state, qn_whole(state->scratch),
        (struct qn_launch){.kernel = kernels[program->is_wide][state->real_bytes == sizeof(double)],
                           .groups = (uint32_t)qn_bit(extent - tile_bits),
                           .items = 1U << (tile_bits - SIM_SLOT_BITS),
                           .shared_bytes = (uint32_t)program->shared_bytes,
                           .args = &args,
                           .args_bytes = sizeof args,
                           .table = &program->table,
                           .table_bytes = program->table_bytes});
}
