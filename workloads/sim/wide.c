/* Applies a gate on many targets in a pass of its own. */
#include "workloads/sim/split/split.h"

#include <stdlib.h>

void qn_sort_targets(qn_complex *to, const qn_complex *from, const uint8_t *keys, unsigned count,
                     bool diagonal) {
    uint8_t rank[QUERN_SIM_MAX_TARGETS] = {0};
    for (unsigned k = 0; k < count; k++)
        for (unsigned other = 0; other < count; other++)
            rank[k] += keys[other] < keys[k];
    const size_t size = qn_bit(count);
    for (size_t row = 0; row < (diagonal ? 1 : size); row++) {
        qn_complex *sorted_row = to + qn_map_bits(row, rank) * size;
        for (size_t column = 0; column < size; column++)
            sorted_row[qn_map_bits(column, rank)] = from[row * size + column];
    }
}

static struct qn_launch dense_launch(const quern_sim *sim, uint64_t targets, uint64_t free,
                                     struct sim_dense_args *args) {
    args->targets = targets;
    args->column_bits = qn_lowest_of(free & ~targets, SIM_DENSE_TILE_BITS - qn_popcount(targets));
    args->group_bits = free & ~targets & ~args->column_bits;
    const uint32_t tile = 1U << qn_popcount(targets | args->column_bits);
    return (struct qn_launch){.kernel = QN_SIM_KERNEL(sim, dense),
                              .groups = (uint32_t)qn_bit(qn_popcount(args->group_bits)),
                              .items = tile / SIM_DENSE_ROWS,
                              .shared_bytes = tile * 2 * sim->real_bytes,
                              .args = args,
                              .args_bytes = sizeof *args};
}

static struct qn_launch diagonal_launch(const quern_sim *sim, const struct sim_diagonal_args *args) {
    return (struct qn_launch){.kernel = QN_SIM_KERNEL(sim, diagonal),
                              .groups = (uint32_t)qn_bit(qn_popcount(args->walk.group_bits)),
                              .items = 1U << qn_popcount(args->walk.item_bits),
                              .args = args,
                              .args_bytes = sizeof *args};
}

static quern_status launch(quern_sim *sim, quern_buffer *entries, uint64_t wires,
                           struct qn_condition condition, bool diagonal) {
    const uint8_t *position = sim->layout.position;
    const uint64_t targets = qn_map_bits(wires, position), fixed = qn_map_bits(condition.want, position);
    const uint64_t free = qn_low_bits(sim->stored) & ~qn_map_bits(condition.mask, position);
    const struct sim_diagonal_args diagonal_args = {qn_sim_walk(fixed, free, targets, SIM_MAX_BITS), targets};
    struct sim_dense_args dense_args = {.fixed = fixed};
    struct qn_hold job;
    QN_TRY(qn_sim_begin(sim, entries, &job));
    qn_sim_note_host(sim, &job);
    const quern_status status = qn_sim_launch(sim, &job, entries,
                                              diagonal ? diagonal_launch(sim, &diagonal_args)
                                                       : dense_launch(sim, targets, free, &dense_args));
    qn_hold_end(&job);
    sim->stats.passes++;
    return qn_sim_lose_unless(sim, status);
}

/* The entries in the order of their wires' positions, and in the state's precision. */
static quern_status upload(const quern_sim *sim, quern_buffer *buffer, uint64_t wires,
                           const qn_complex *entries, size_t count, bool diagonal) {
    uint8_t positions[QUERN_SIM_MAX_TARGETS];
    unsigned targets = 0;
    for (; wires; wires &= wires - 1)
        positions[targets++] = sim->layout.position[qn_lowest(wires)];
    qn_complex *sorted = malloc(2 * count * sizeof *sorted);
    if (!sorted)
        return qn_fail_host_memory();
    qn_sort_targets(sorted, entries, positions, targets, diagonal);
    qn_store_numbers(sorted + count, sorted, count, sim->real_bytes);
    const quern_status status =
        quern_buffer_write(buffer, 0, sorted + count, count * 2 * sim->real_bytes, NULL);
    free(sorted);
    return status;
}

quern_status qn_sim_apply_wide(quern_sim *sim, uint64_t wires, struct qn_condition condition,
                               const qn_complex *entries, bool diagonal) {
    if (sim->split)
        return QN_COLLECTIVE(sim, qn_split_apply_wide(sim, wires, condition, entries, diagonal));
    QN_TRY(qn_sim_run(sim));
    const size_t count = qn_bit(qn_popcount(wires) * (diagonal ? 1 : 2)), bytes = count * 2 * sim->real_bytes;
    quern_buffer *own = NULL;
    if (bytes > sim->scratch->bytes)
        QN_TRY(quern_buffer_create(sim->home, bytes, &own));
    quern_buffer *buffer = own ? own : sim->scratch;
    quern_status status = upload(sim, buffer, wires, entries, count, diagonal);
    if (status == QUERN_OK)
        status = launch(sim, buffer, wires, condition, diagonal);
    quern_buffer_destroy(own);
    return status;
}
