/* Reads and writes amplitudes in the user's order, a scratch buffer's worth at a time. */
#include "workloads/sim/split/split.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PROBABILITY_BATCH = 1 << 20 };

static quern_status check_range(const quern_sim *sim, uint64_t first, size_t count, const void *data) {
    QN_TRY(qn_sim_usable(sim));
    QN_REQUIRE(first <= qn_bit(sim->qubits) && count <= qn_bit(sim->qubits) - first,
               "%zu amplitudes from number %" PRIu64 " do not lie within a state of %u qubits", count, first,
               sim->qubits);
    QN_REQUIRE(data || count == 0, "the array is NULL");
    return QUERN_OK;
}

static bool in_users_order(const quern_sim *sim) {
    for (unsigned q = 0; q < sim->qubits; q++)
        if (qn_sim_position(sim, q) != q)
            return false;
    return true;
}

quern_status qn_sim_transfer(const quern_sim *sim, const struct qn_hold *job, const struct sim_layout *layout,
                             struct sim_transfer_args args, quern_slice slice) {
    const uint64_t rows = qn_divide_up(args.first % SIM_ITEMS + args.count, SIM_ITEMS);
    return qn_sim_launch(sim, job, slice.buffer,
                         (struct qn_launch){.kernel = QN_SIM_KERNEL(sim, transfer),
                                            .groups = (uint32_t)qn_divide_up(rows, SIM_TRANSFER_ROWS),
                                            .items = SIM_ITEMS,
                                            .buffers = {[1].offset = slice.offset},
                                            .args = &args,
                                            .args_bytes = sizeof args,
                                            .table = layout,
                                            .table_bytes = sizeof *layout});
}

/* Between the state and the scratch, in the user's order. */
static quern_status transfer(const quern_sim *sim, const struct qn_hold *job, struct sim_transfer_args args) {
    struct sim_layout layout = {{0}};
    for (unsigned q = 0; q < sim->qubits; q++)
        layout.bit[q] = qn_bit(qn_sim_position(sim, q));
    return qn_sim_transfer(sim, job, &layout, args, qn_whole(sim->scratch));
}

/* Turns the floats at the start of an array of doubles into those doubles. */
static void widen(double *values, size_t count) {
    while (count--) {
        float value = 0;
        memcpy(&value, (char *)values + count * sizeof value, sizeof value);
        values[count] = value;
    }
}

quern_status qn_read_range(quern_sim *sim, const struct qn_hold *job, const void *request, double *values) {
    const struct qn_range *range = request;
    const uint64_t amplitude_bytes = 2 * (uint64_t)sim->real_bytes;
    const bool direct = in_users_order(sim);
    const size_t batch = direct ? range->count : sim->scratch->bytes / amplitude_bytes;
    for (size_t done = 0; done < range->count; done += batch) {
        const size_t count = qn_min(batch, range->count - done);
        if (!direct)
            QN_TRY(transfer(sim, job, (struct sim_transfer_args){range->first + done, count, false}));
        QN_TRY(quern_buffer_read(direct ? sim->state : sim->scratch,
                                 direct ? range->first * amplitude_bytes : 0, values + 2 * done,
                                 count * amplitude_bytes, NULL));
        if (sim->real_bytes == sizeof(float))
            widen(values + 2 * done, 2 * count);
    }
    return QUERN_OK;
}

quern_status quern_sim_read(quern_sim *sim, uint64_t first, size_t count, quern_complex *amplitudes) {
    QN_TRY(qn_sim_share_failure(sim, check_range(sim, first, count, amplitudes)));
    if (sim->split)
        return QN_COLLECTIVE(sim,
                             qn_split_read(sim, (struct qn_range){first, count}, 2, (double *)amplitudes));
    return qn_sim_observe(sim, "part of an amplitude", qn_read_range, &(struct qn_range){first, count},
                          (double *)amplitudes, 2 * count);
}

static quern_status read_probabilities(quern_sim *sim, const struct qn_hold *job, const void *request,
                                       double *values) {
    const struct qn_range *range = request;
    double *parts = malloc(2 * sizeof *parts * qn_min(range->count, PROBABILITY_BATCH));
    quern_status status = parts ? QUERN_OK : qn_fail_host_memory();
    for (size_t done = 0; done < range->count && status == QUERN_OK; done += PROBABILITY_BATCH) {
        const struct qn_range batch = {range->first + done, qn_min(PROBABILITY_BATCH, range->count - done)};
        status = qn_read_range(sim, job, &batch, parts);
        for (size_t i = 0; i < batch.count && status == QUERN_OK; i++)
            values[done + i] = parts[2 * i] * parts[2 * i] + parts[2 * i + 1] * parts[2 * i + 1];
    }
    free(parts);
    return status;
}

quern_status quern_sim_probabilities(quern_sim *sim, uint64_t first, size_t count, double *probabilities) {
    QN_TRY(qn_sim_share_failure(sim, check_range(sim, first, count, probabilities)));
    if (sim->split)
        return QN_COLLECTIVE(sim, qn_split_read(sim, (struct qn_range){first, count}, 1, probabilities));
    return qn_sim_observe(sim, "probability", read_probabilities, &(struct qn_range){first, count},
                          probabilities, count);
}

struct picks {
    const uint64_t *indices;
    size_t count;
};

/* The caller's array is the host's side of the kernel's cells. */
static quern_status read_picks(quern_sim *sim, const struct qn_hold *job, const void *request,
                               double *values) {
    const struct picks *picks = request;
    const size_t cell_bytes = sizeof(quern_complex), batch = sim->scratch->bytes / cell_bytes;
    for (size_t done = 0; done < picks->count; done += batch) {
        const u64 count = qn_min(batch, picks->count - done);
        double *cells = values + 2 * done;
        for (size_t i = 0; i < count; i++)
            memcpy(cells + 2 * i, (const uint64_t[]){qn_sim_stored_bits(sim, picks->indices[done + i]), 0},
                   cell_bytes);
        QN_TRY(quern_buffer_write(sim->scratch, 0, cells, count * cell_bytes, NULL));
        QN_TRY(qn_sim_launch(sim, job, sim->scratch,
                             (struct qn_launch){.kernel = QN_SIM_KERNEL(sim, pick),
                                                .groups = (uint32_t)qn_divide_up(count, SIM_ITEMS),
                                                .items = SIM_ITEMS,
                                                .args = &count,
                                                .args_bytes = sizeof count}));
        QN_TRY(quern_buffer_read(sim->scratch, 0, cells, count * cell_bytes, NULL));
        for (size_t i = 0; i < count && sim->real_bytes == sizeof(float); i++)
            widen(cells + 2 * i, 2);
    }
    return QUERN_OK;
}

static quern_status pick(quern_sim *sim, const uint64_t *indices, size_t count, quern_complex *amplitudes) {
    QN_TRY(qn_sim_usable(sim));
    QN_REQUIRE((indices && amplitudes) || count == 0, "an array is NULL");
    for (size_t i = 0; i < count; i++)
        QN_REQUIRE(indices[i] < qn_bit(sim->qubits), "a state of %u qubits has no amplitude number %" PRIu64,
                   sim->qubits, indices[i]);
    if (sim->split)
        return qn_split_amplitudes(sim, indices, count, amplitudes);
    return qn_sim_observe(sim, "part of an amplitude", read_picks, &(struct picks){indices, count},
                          (double *)amplitudes, 2 * count);
}

quern_status quern_sim_amplitudes(quern_sim *sim, const uint64_t *indices, size_t count,
                                  quern_complex *amplitudes) {
    return QN_COLLECTIVE(sim, pick(sim, indices, count, amplitudes));
}

static quern_status write_batches(quern_sim *sim, const struct qn_hold *job, struct qn_range range,
                                  const qn_complex *amplitudes, void *staging) {
    const uint64_t amplitude_bytes = 2 * (uint64_t)sim->real_bytes;
    const size_t batch = sim->scratch->bytes / amplitude_bytes;
    for (size_t done = 0; done < range.count; done += batch) {
        const size_t count = qn_min(batch, range.count - done);
        qn_store_numbers(staging, amplitudes + done, count, sim->real_bytes);
        QN_TRY(quern_buffer_write(sim->scratch, 0, staging, count * amplitude_bytes, NULL));
        QN_TRY(transfer(sim, job, (struct sim_transfer_args){range.first + done, count, true}));
    }
    return QUERN_OK;
}

quern_status qn_sim_write_range(quern_sim *sim, struct qn_range range, const quern_complex *amplitudes) {
    void *staging = malloc(qn_min(sim->scratch->bytes, range.count * sizeof *amplitudes));
    if (!staging)
        return qn_fail_host_memory();
    struct qn_hold job;
    quern_status status = qn_sim_begin(sim, NULL, &job);
    if (status == QUERN_OK) {
        qn_sim_note_host(sim, &job);
        status =
            qn_sim_lose_unless(sim, write_batches(sim, &job, range, (const qn_complex *)amplitudes, staging));
        qn_hold_end(&job);
    }
    free(staging);
    return status;
}

static quern_status write_amplitudes(quern_sim *sim, uint64_t first, size_t count,
                                     const quern_complex *amplitudes) {
    QN_TRY(check_range(sim, first, count, amplitudes));
    for (size_t i = 0; i < count; i++)
        QN_REQUIRE(isfinite(amplitudes[i].re) && isfinite(amplitudes[i].im),
                   "amplitude %" PRIu64 " is not finite", first + i);
    const struct qn_range range = {first, count};
    if (sim->split)
        return qn_split_write(sim, range, amplitudes);
    if (count == 0)
        return QUERN_OK;
    QN_TRY(qn_sim_settle(sim));
    QN_TRY(qn_sim_write_range(sim, range, amplitudes));
    return sim->twin ? qn_sim_lose_unless(sim, qn_sim_write_range(sim->twin, range, amplitudes)) : QUERN_OK;
}

quern_status quern_sim_write(quern_sim *sim, uint64_t first, size_t count, const quern_complex *amplitudes) {
    return QN_COLLECTIVE(sim, write_amplitudes(sim, first, count, amplitudes));
}
