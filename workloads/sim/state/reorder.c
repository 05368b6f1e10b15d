/* Moves each qubit back to its own bit of the index, in place, for a caller who wants the state's memory.
 *
 * A round permutes as many positions as number the scratch buffer's amplitudes: for each value of the other
 * positions, it gathers those amplitudes into the scratch by the old layout and scatters them by the new. */
#include "workloads/sim/state/state.h"

/* The layout after one round, and the positions that the round covers: `most` of them. */
static uint64_t plan_round(const struct qn_state *state, unsigned most, struct qn_layout *after) {
    uint64_t covered = 0;
    *after = state->layout;
    for (unsigned q = 0; q < state->stored; q++) {
        const uint8_t from = after->position[state->wire[q]];
        const uint64_t more = covered | qn_bit(q) | qn_bit(from);
        if (from == q || qn_popcount(more) > most)
            continue;
        covered = more;
        after->position[qn_lowest(qn_wires_at(after, state->stored, qn_bit(q)))] = from;
        after->position[state->wire[q]] = (uint8_t)q;
    }
    return covered
               ? covered | qn_lowest_of(qn_low_bits(state->stored) & ~covered, most - qn_popcount(covered))
               : 0;
}

static quern_status permute(const struct qn_state *state, uint64_t covered, const struct qn_layout *after) {
    struct sim_layout gather = {{0}}, scatter = {{0}};
    for (unsigned wire = 0; wire < state->stored; wire++) {
        const uint64_t to = qn_bit(after->position[wire]);
        const unsigned k = to & covered ? qn_popcount(covered & (to - 1)) : qn_popcount(covered | (to - 1));
        gather.bit[k] = qn_bit(state->layout.position[wire]);
        scatter.bit[k] = to;
    }
    const uint64_t count = qn_bit(qn_popcount(covered));
    const quern_slice scratch = qn_whole(state->scratch);
    for (uint64_t first = 0; first < qn_bit(state->stored); first += count) {
        QN_TRY(qn_state_transfer(state, &gather, (struct sim_transfer_args){first, count, false}, scratch));
        QN_TRY(qn_state_transfer(state, &scatter, (struct sim_transfer_args){first, count, true}, scratch));
    }
    return QUERN_OK;
}

quern_status qn_state_reorder(struct qn_state *state, const void *request, void *result) {
    (void)request, (void)result;
    const unsigned most =
        (unsigned)qn_min(qn_log2(quern_buffer_bytes(state->scratch) / state->real_bytes / 2), state->stored);
    struct qn_layout after;
    for (uint64_t covered; (covered = plan_round(state, most, &after));) {
        QN_TRY(permute(state, covered, &after));
        state->layout = after;
    }
    return QUERN_OK;
}
