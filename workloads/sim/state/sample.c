/* Draws shots by inverting the cumulative distribution, in the user's order, so that a seed gives the same
 * shots whatever layout a device left. The host finds each shot's block from the marginal of the high qubits,
 * and a kernel finds its amplitude within the block. */
#include "workloads/sim/state/state.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* More blocks cost the host; fewer cost each shot a longer search on the device. */
static unsigned choose_block_bits(unsigned qubits, size_t shots) {
    enum { LEAST_HIGH = 12, MOST_HIGH = 20, LONGEST_SEARCH = 12, MORE_THAN_SHOTS = 4 };
    const uint64_t high = qn_min(qn_max(qn_log2(shots) + MORE_THAN_SHOTS, LEAST_HIGH), MOST_HIGH);
    return (unsigned)qn_min(qubits - qn_min(qubits, high), LONGEST_SEARCH);
}

quern_status qn_start_sampling(struct qn_state *state, const void *shots, void *weight) {
    struct qn_sampler *sampler = &state->sampler;
    sampler->block_bits = choose_block_bits(state->qubits, *(const size_t *)shots);
    unsigned high[QUERN_SIM_MAX_QUBITS];
    const struct qn_marginal marginal = {high, state->qubits - sampler->block_bits};
    for (unsigned k = 0; k < marginal.count; k++)
        high[k] = sampler->block_bits + k;
    sampler->blocks = qn_bit(marginal.count);
    free(sampler->ends);
    sampler->ends = malloc(sampler->blocks * sizeof *sampler->ends);
    QN_TRY(sampler->ends ? qn_read_marginal(state, &marginal, sampler->ends) : qn_fail_host_memory());
    for (size_t b = 1; b < sampler->blocks; b++)
        sampler->ends[b] += sampler->ends[b - 1];
    *(double *)weight = sampler->ends[sampler->blocks - 1];
    return QUERN_OK;
}

/* The first block that ends above a depth, which is below the total. */
static size_t find_block(const struct qn_sampler *sampler, double depth) {
    size_t block = 0;
    for (size_t step = sampler->blocks / 2; step; step /= 2)
        block += sampler->ends[block + step - 1] <= depth ? step : 0;
    return block;
}

/* Of a count of shots that fit the scratch. Replaces each one's index with its amplitude's number in the
 * block. */
static quern_status search_blocks(struct qn_state *state, const void *count, void *shots) {
    const struct sim_sample_args args = {*(const size_t *)count, qn_bit(state->sampler.block_bits)};
    u64 carry[SIM_MAX_BITS] = {0};
    for (unsigned k = 0; k < state->sampler.block_bits; k++)
        carry[k] = qn_state_stored_bits(state, qn_low_bits(k + 1));
    const struct qn_launch launch = {QN_SIM_KERNEL(state->real_bytes, sample),
                                     args.shots,
                                     .args = &args,
                                     .args_bytes = sizeof args,
                                     .table = carry,
                                     .table_bytes = sizeof carry};
    return qn_state_rewrite_cells(state, launch, shots);
}

/* For shots that fit the scratch. */
static quern_status draw(struct qn_state *state, const double *units, double shift, size_t count,
                         uint64_t *outcomes) {
    struct sim_shot *shots = state->staging;
    const struct qn_sampler *sampler = &state->sampler;
    const double total = sampler->ends[sampler->blocks - 1], deepest = nextafter(total, 0);
    for (size_t i = 0; i < count; i++) {
        const double depth = fmin(fmax(units[i] + shift, 0) * total, deepest);
        const size_t block = find_block(sampler, depth);
        outcomes[i] = block << sampler->block_bits;
        if (sampler->block_bits == 0)
            continue;
        const qn_complex within = depth - (block ? sampler->ends[block - 1] : 0);
        qn_complex stored = 0;
        qn_store_numbers(&stored, &within, 1, state->real_bytes);
        shots[i].index = qn_state_stored_bits(state, outcomes[i]);
        memcpy(&shots[i].depth, &stored, sizeof shots[i].depth);
    }
    if (sampler->block_bits == 0)
        return QUERN_OK;
    QN_TRY(qn_state_work(state,
                         (struct qn_state_work){.task = search_blocks, .request = &count, .result = shots}));
    for (size_t i = 0; i < count; i++)
        outcomes[i] |= shots[i].index;
    return QUERN_OK;
}

quern_status qn_state_draw(struct qn_state *state, const double *units, double shift, size_t count,
                           uint64_t *outcomes) {
    const size_t batch = qn_state_most_cells(state);
    for (size_t done = 0; done < count; done += batch)
        QN_TRY(draw(state, units + done, shift, qn_min(batch, count - done), outcomes + done));
    return QUERN_OK;
}
