/* Marginal probabilities. With few outcomes, many groups share each, and the host adds their sums up. With
 * many, the device finishes them. */
#include "workloads/sim/state/state.h"

#include <string.h>

static unsigned log_scratch_reals(const struct qn_state *state) {
    return qn_log2(quern_buffer_bytes(state->scratch) / state->real_bytes);
}

/* In positions: the first `count` qubits of a marginal, and the amplitudes in which the others are the bits
 * of a number. */
struct slice {
    struct sim_layout outcome; /* each kept position's bit of it */
    uint64_t kept, fixed, free;
};

static struct slice slice_of(const struct qn_state *state, const struct qn_marginal *marginal, unsigned count,
                             uint64_t number) {
    struct slice slice = {.free = qn_low_bits(state->stored)};
    for (unsigned k = 0; k < marginal->count; k++) {
        const unsigned position = qn_state_position(state, marginal->qubits[k]);
        if (k < count) {
            slice.outcome.bit[position] = qn_bit(k);
            slice.kept |= qn_bit(position);
        } else {
            slice.free &= ~qn_bit(position);
            slice.fixed |= (number >> (k - count) & 1) << position;
        }
    }
    return slice;
}

quern_status qn_state_weigh_outcomes(const struct qn_state *state, const struct qn_marginal *marginal,
                                     unsigned count, uint64_t number, struct qn_span weights) {
    const struct slice slice = slice_of(state, marginal, count, number);
    const uint64_t line = qn_lowest_of(slice.free, SIM_LINE_BITS);
    const uint64_t items = line | qn_lowest_of(slice.kept & ~line, SIM_ITEM_BITS - SIM_LINE_BITS);
    struct sim_outcomes_args args = {
        {slice.fixed, items, slice.kept & ~items, slice.free & ~slice.kept & ~items},
        (uint32_t)qn_extract(~slice.kept, line),
        1};
    struct sim_outcomes_table table = {.outcome = slice.outcome};

    /* Rows take the outcome's lowest bits from the groups, while enough of those are left. */
    const quern_device_info *device = quern_context_device(state->run->runner);
    const unsigned group_bits = qn_log2(qn_max(device->compute_units, 1)) + (device->is_gpu ? 6 : 3);
    uint64_t stored_change = 0, outcome_change = 0;
    for (unsigned k = 0, bits = 0; bits < SIM_MOST_ROW_BITS && qn_popcount(args.walk.group_bits) > group_bits;
         k++) {
        const uint64_t bit = qn_bit(qn_state_position(state, marginal->qubits[k]));
        if (bit & items)
            continue;
        args.walk.group_bits ^= bit;
        args.rows *= 2;
        table.stored_carry[bits] = stored_change |= bit;
        table.outcome_carry[bits++] = outcome_change |= qn_bit(k);
    }
    return qn_launch(state->run->runner,
                     &(struct qn_launch){.kernel = QN_SHOTS_KERNEL(state->real_bytes, weigh_outcomes),
                                         .groups = (uint32_t)qn_bit(qn_popcount(args.walk.group_bits)),
                                         .items = SIM_ITEMS,
                                         .shared_bytes = SIM_ITEMS * state->real_bytes,
                                         .buffers = {qn_buffer_span(state->amplitudes), weights},
                                         .args = &args,
                                         .args_bytes = sizeof args,
                                         .table = &table,
                                         .table_bytes = sizeof table});
}

struct weighing {
    const struct qn_state *state;
    const struct qn_marginal *marginal;
};

static quern_status weigh_piece(const void *user, uint64_t at, uint64_t bytes, struct qn_span *piece) {
    const struct weighing *weighing = user;
    const struct qn_state *state = weighing->state;
    *piece = qn_buffer_span(state->scratch);
    return qn_state_weigh_outcomes(state, weighing->marginal, qn_log2(bytes / state->real_bytes), at / bytes,
                                   *piece);
}

static quern_status read_many_outcomes(const struct qn_state *state, const struct qn_marginal *marginal,
                                       void *values) {
    return qn_state_download(state, (struct qn_download){.bytes = state->real_bytes * qn_bit(marginal->count),
                                                         .piece_bytes = quern_buffer_bytes(state->scratch),
                                                         .make = weigh_piece,
                                                         .user = &(struct weighing){state, marginal},
                                                         .to = values,
                                                         .to_bytes = sizeof(double) << marginal->count});
}

static quern_status read_slice(const struct qn_state *state, const struct qn_marginal *marginal,
                               unsigned count, uint64_t number, double *values) {
    const struct slice slice = slice_of(state, marginal, count, number);
    const uint64_t kept = slice.kept;
    struct sim_weigh_args args = {
        .walk = qn_sim_walk(slice.fixed, slice.free, kept, log_scratch_reals(state) - count)};
    for (unsigned b = 0; b < SIM_ITEM_BITS; b++)
        args.kept |= qn_deposit(qn_bit(b), args.walk.item_bits) & kept ? qn_bit(b) : 0;

    /* A sum's number has the kept item bits and then the group's, which are higher positions. When the number
     * carries into bit k, the outcome changes by carry[k]. */
    uint64_t carry[QUERN_SIM_MAX_QUBITS + 1] = {0}, change = 0;
    unsigned bits = 0;
    for (uint64_t rest = kept | args.walk.group_bits; rest; rest &= rest - 1)
        carry[bits++] = change ^= slice.outcome.bit[qn_lowest(rest)];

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

static quern_status read_own(const struct qn_state *state, const struct qn_marginal *marginal,
                             double *values) {
    enum { MOST_SUMMED_BITS = 8 }; /* by one item, which keeps a float's sum accurate */
    if (marginal->count >= SIM_ITEM_BITS && marginal->count + MOST_SUMMED_BITS >= state->stored)
        return read_many_outcomes(state, marginal, values);
    const unsigned count = (unsigned)qn_min(marginal->count, log_scratch_reals(state));
    for (uint64_t slice = 0; slice < qn_bit(marginal->count - count); slice++)
        QN_TRY(read_slice(state, marginal, count, slice, values + (slice << count)));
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
    QN_TRY(read_own(state, &own, values));
    for (uint64_t i = qn_bit(marginal->count), left = qn_bit(own.count); absent && i--;)
        values[i] = (i & absent) == ones ? values[--left] : 0;
    return QUERN_OK;
}
