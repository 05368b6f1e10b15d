/* Reads and writes amplitudes in the user's order, a scratch buffer's worth at a time. */
#include "workloads/sim/state/state.h"

#include <stdlib.h>
#include <string.h>

enum { PROBABILITY_BATCH = 1 << 20 };

static bool in_users_order(const struct qn_state *state) {
    for (unsigned q = 0; q < state->qubits; q++)
        if (qn_state_position(state, q) != q)
            return false;
    return true;
}

quern_status qn_state_transfer(const struct qn_state *state, const struct sim_layout *layout,
                               struct sim_transfer_args args, quern_slice slice) {
    const uint64_t rows = qn_divide_up(args.first % SIM_ITEMS + args.count, SIM_ITEMS);
    return qn_state_launch(state, slice,
                           (struct qn_launch){.kernel = QN_SIM_KERNEL(state->real_bytes, transfer),
                                              .groups = (uint32_t)qn_divide_up(rows, SIM_TRANSFER_ROWS),
                                              .items = SIM_ITEMS,
                                              .args = &args,
                                              .args_bytes = sizeof args,
                                              .table = layout,
                                              .table_bytes = sizeof *layout});
}

/* Between the state and the scratch, in the user's order. */
static quern_status transfer(const struct qn_state *state, struct sim_transfer_args args) {
    struct sim_layout layout = {{0}};
    for (unsigned q = 0; q < state->qubits; q++)
        layout.bit[q] = qn_bit(qn_state_position(state, q));
    return qn_state_transfer(state, &layout, args, qn_whole(state->scratch));
}

/* Turns the floats at the start of an array of doubles into those doubles. */
static void widen(double *values, size_t count) {
    while (count--) {
        float value = 0;
        memcpy(&value, (char *)values + count * sizeof value, sizeof value);
        values[count] = value;
    }
}

quern_status qn_read_range(struct qn_state *state, const void *request, void *result) {
    double *values = result;
    const struct qn_range *range = request;
    const uint64_t amplitude_bytes = 2 * (uint64_t)state->real_bytes;
    const bool direct = in_users_order(state);
    const size_t batch = direct ? range->count : quern_buffer_bytes(state->scratch) / amplitude_bytes;
    for (size_t done = 0; done < range->count; done += batch) {
        const size_t count = qn_min(batch, range->count - done);
        if (!direct)
            QN_TRY(transfer(state, (struct sim_transfer_args){range->first + done, count, false}));
        QN_TRY(quern_buffer_read(direct ? state->amplitudes : state->scratch,
                                 direct ? range->first * amplitude_bytes : 0, values + 2 * done,
                                 count * amplitude_bytes, NULL));
        if (state->real_bytes == sizeof(float))
            widen(values + 2 * done, 2 * count);
    }
    return QUERN_OK;
}

quern_status qn_read_probabilities(struct qn_state *state, const void *request, void *result) {
    double *values = result;
    const struct qn_range *range = request;
    double *parts = malloc(2 * sizeof *parts * qn_min(range->count, PROBABILITY_BATCH));
    quern_status status = parts ? QUERN_OK : qn_fail_host_memory();
    for (size_t done = 0; done < range->count && status == QUERN_OK; done += PROBABILITY_BATCH) {
        const struct qn_range batch = {range->first + done, qn_min(PROBABILITY_BATCH, range->count - done)};
        status = qn_read_range(state, &batch, parts);
        for (size_t i = 0; i < batch.count && status == QUERN_OK; i++)
            values[done + i] = parts[2 * i] * parts[2 * i] + parts[2 * i + 1] * parts[2 * i + 1];
    }
    free(parts);
    return status;
}

/* The caller's array is the host's side of the kernel's cells. */
quern_status qn_read_picks(struct qn_state *state, const void *request, void *values) {
    const struct qn_picks *picks = request;
    const uint64_t absent = state->placement->absent, batch = qn_state_most_cells(state);
    for (size_t done = 0; done < picks->count; done += batch) {
        const uint64_t *indices = picks->indices + done, count = qn_min(batch, picks->count - done);
        double *cells = (double *)values + 2 * done;
        for (size_t i = 0; i < count; i++) {
            const uint64_t own = absent ? qn_extract(indices[i], ~absent) : indices[i];
            memcpy(cells + 2 * i, (const uint64_t[]){qn_state_stored_bits(state, own), 0}, SIM_CELL_BYTES);
        }
        const struct qn_launch launch = {QN_SIM_KERNEL(state->real_bytes, pick), count, .args = &count,
                                         .args_bytes = sizeof count};
        QN_TRY(qn_state_rewrite_cells(state, launch, cells));
        for (size_t i = 0; i < count; i++)
            if ((indices[i] & absent) != state->placement->ones)
                cells[2 * i] = cells[2 * i + 1] = 0;
            else if (state->real_bytes == sizeof(float))
                widen(cells + 2 * i, 2);
    }
    return QUERN_OK;
}

static quern_status write_batches(struct qn_state *state, const void *request, void *unused) {
    (void)unused;
    const struct qn_writing *writing = request;
    const uint64_t amplitude_bytes = 2 * (uint64_t)state->real_bytes;
    const size_t batch = quern_buffer_bytes(state->scratch) / amplitude_bytes;
    for (size_t done = 0; done < writing->range.count; done += batch) {
        const size_t count = qn_min(batch, writing->range.count - done);
        qn_store_numbers(state->staging, (const qn_complex *)writing->amplitudes + done, count,
                         state->real_bytes);
        QN_TRY(quern_buffer_write(state->scratch, 0, state->staging, count * amplitude_bytes, NULL));
        QN_TRY(transfer(state, (struct sim_transfer_args){writing->range.first + done, count, true}));
    }
    return QUERN_OK;
}

quern_status qn_state_write(struct qn_state *state, const void *writing) {
    return qn_state_work(state, (struct qn_state_work){write_batches, writing, .changes = true});
}
