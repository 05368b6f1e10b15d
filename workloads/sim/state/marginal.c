/* Marginal probabilities: a kernel's partial sums, added up on the host. */
#include "workloads/sim/state/state.h"

#include <string.h>

static unsigned log_scratch_reals(const struct qn_state *state) {
    return qn_log2(quern_buffer_bytes(state->scratch) / state->real_bytes);
}

/* The marginal over the first `count` qubits, of the amplitudes in which the others are the bits of `slice`.
 */
static quern_status read_slice(const struct qn_state *state, const struct qn_marginal *marginal,
                               unsigned count, uint64_t slice, double *values) {
    uint64_t outcome_bit[QUERN_SIM_MAX_QUBITS] = {0}, kept = 0, fixed = 0,
             free_bits = qn_low_bits(state->stored);
    for (unsigned k = 0; k < marginal->count; k++) {
        const unsigned position = qn_state_position(state, marginal->qubits[k]);
        if (k < count) {
            outcome_bit[position] = qn_bit(k);
            kept |= qn_bit(position);
        } else {
            free_bits &= ~qn_bit(position);
            fixed |= (slice >> (k - count) & 1) << position;
        }
    }
    struct sim_weigh_args args = {.walk =
                                      qn_sim_walk(fixed, free_bits, kept, log_scratch_reals(state) - count)};
    for (unsigned b = 0; b < SIM_ITEM_BITS; b++)
        args.kept |= qn_deposit(qn_bit(b), args.walk.item_bits) & kept ? qn_bit(b) : 0;

    /* A sum's number has the kept item bits and then the group's, which are higher positions. When the number
     * carries into bit k, the outcome changes by carry[k]. */
    uint64_t carry[QUERN_SIM_MAX_QUBITS + 1] = {0}, change = 0;
    unsigned bits = 0;
    for (uint64_t rest = kept | args.walk.group_bits; rest; rest &= rest - 1)
        carry[bits++] = change ^= outcome_bit[qn_lowest(rest)];

    QN_TRY(qn_state_partial_sums(
        state,
        (struct qn_launch){.kernel = QN_SIM_KERNEL(state->real_bytes, weigh),
                           .groups = (uint32_t)qn_bit(qn_popcount(args.walk.group_bits)),
                           .items = SIM_ITEMS,
                           .shared_bytes = SIM_ITEMS * state->real_bytes,
                           .args = &args,
                           .args_bytes = sizeof args},
        qn_bit(bits)));
    memset(values, 0, sizeof *values << count);
    for (uint64_t i = 0, outcome = 0; i < qn_bit(bits); i++) {
        values[outcome] += qn_state_sum(state, i);
        outcome ^= carry[qn_lowest(i + 1)];
    }
    return QUERN_OK;
}

/* The marginal over the qubits that the state has is spread out, with zeros where the others do not match. */
quern_status qn_read_marginal(struct qn_state *state, const void *request, void *result) {
    const struct qn_marginal *marginal = request;
    const struct qn_placement *placement = state->placement;
    double *values = result;
    unsigned qubits[QUERN_SIM_MAX_QUBITS];
    struct qn_marginal own = {qubits, 0};
    uint64_t absent = 0, ones = 0; /* as bits of an outcome */
    for (unsigned k = 0; k < marginal->count; k++) {
        absent |= (placement->absent >> marginal->qubits[k] & 1) << k;
        ones |= (placement->ones >> marginal->qubits[k] & 1) << k;
        if (!(absent >> k))
            qubits[own.count++] = qn_popcount(~placement->absent & qn_low_bits(marginal->qubits[k]));
    }
    const unsigned count = (unsigned)qn_min(own.count, log_scratch_reals(state));
    for (uint64_t slice = 0; slice < qn_bit(own.count - count); slice++)
        QN_TRY(read_slice(state, &own, count, slice, values + (slice << count)));
    for (uint64_t i = qn_bit(marginal->count), left = qn_bit(own.count); absent && i--;)
        values[i] = (i & absent) == ones ? values[--left] : 0;
    return QUERN_OK;
}
