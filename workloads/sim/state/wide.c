/* Applies a gate on many targets in a pass of its own. */
#include "workloads/sim/state/state.h"

#include <stdlib.h>

static quern_status launch_dense(const struct qn_state *state, quern_slice entries, uint64_t targets,
                                 uint64_t fixed, uint64_t free) {
    const uint64_t columns = qn_lowest_of(free & ~targets, SIM_DENSE_TILE_BITS - qn_popcount(targets));
    const struct sim_dense_args args = {fixed, targets, columns, free & ~targets & ~columns};
    const uint32_t tile = 1U << qn_popcount(targets | columns);
    return qn_state_launch(state, entries,
                           (struct qn_launch){.kernel = QN_SIM_KERNEL(state->real_bytes, dense),
                                              .groups = (uint32_t)qn_bit(qn_popcount(args.group_bits)),
                                              .items = tile / SIM_DENSE_ROWS,
                                              .shared_bytes = tile * 2 * state->real_bytes,
                                              .args = &args,
                                              .args_bytes = sizeof args});
}

static quern_status launch_diagonal(const struct qn_state *state, quern_slice entries, uint64_t targets,
                                    uint64_t fixed, uint64_t free) {
    const struct sim_diagonal_args args = {qn_sim_walk(fixed, free, targets, SIM_MAX_BITS), targets};
    return qn_state_launch(state, entries,
                           (struct qn_launch){.kernel = QN_SIM_KERNEL(state->real_bytes, diagonal),
                                              .groups = (uint32_t)qn_bit(qn_popcount(args.walk.group_bits)),
                                              .items = 1U << qn_popcount(args.walk.item_bits),
                                              .args = &args,
                                              .args_bytes = sizeof args});
}

/* Of a qn_matrix_gate, whose entries are in `buffer`. */
static quern_status launch(struct qn_state *state, const void *request, void *buffer) {
    const struct qn_matrix_gate *gate = request;
    const uint8_t *position = state->layout.position;
    const uint64_t skipped = gate->condition.mask | (state->layout.zeros & ~gate->wires),
                   free = qn_low_bits(state->stored) & ~qn_map_bits(skipped, position);
    state->stats->passes++;
    state->layout.zeros &= gate->is_diagonal ? UINT64_MAX : ~gate->wires;
    return (gate->is_diagonal ? launch_diagonal
                              : launch_dense)(state, qn_whole(buffer), qn_map_bits(gate->wires, position),
                                              qn_map_bits(gate->condition.want, position), free);
}

/* The entries in the order of their wires' positions, and in the state's precision. */
static quern_status upload(const struct qn_state *state, quern_buffer *buffer,
                           const struct qn_matrix_gate *gate, size_t count) {
    uint8_t positions[QUERN_SIM_MAX_TARGETS];
    unsigned targets = 0;
    for (uint64_t rest = gate->wires; rest; rest &= rest - 1)
        positions[targets++] = state->layout.position[qn_lowest(rest)];
    qn_complex *sorted = malloc(2 * count * sizeof *sorted);
    QN_ALLOCATED(sorted);
    qn_sort_targets(sorted, gate->entries, positions, targets, gate->is_diagonal);
    qn_store_numbers(sorted + count, sorted, count, state->real_bytes);
    const quern_status status =
        quern_buffer_write(buffer, 0, sorted + count, count * 2 * state->real_bytes, NULL);
    free(sorted);
    return status;
}

quern_status qn_state_apply_wide(struct qn_state *state, const void *request) {
    const struct qn_matrix_gate *gate = request;
    const size_t count = qn_bit(qn_popcount(gate->wires) * (gate->is_diagonal ? 1 : 2)),
                 bytes = count * 2 * state->real_bytes;
    quern_buffer *own = NULL;
    if (bytes > quern_buffer_bytes(state->scratch))
        QN_TRY(quern_buffer_create(state->site->context, bytes, &own));
    quern_buffer *buffer = own ? own : state->scratch;
    quern_status status = upload(state, buffer, gate, count);
    if (status == QUERN_OK)
        status = qn_state_work(
            state, (struct qn_state_work){launch, gate, buffer, own, .changes = true, .keeps_zeros = true});
    quern_buffer_destroy(own);
    return status;
}

quern_status qn_state_run_dense(struct qn_state *state) {
    struct qn_queue *queue = &state->queue;
    struct qn_gate *first = &queue->gates.at[queue->head];
    const struct qn_matrix_gate gate = {
        first->targets, {first->mask, first->want}, queue->numbers.at + first->numbers, false};
    QN_TRY(qn_state_fill(state, state->stored));
    QN_TRY(upload(state, state->scratch, &gate, qn_bit(2 * qn_popcount(gate.wires))));
    QN_TRY(qn_lose_unless(state->lost, launch(state, &gate, state->scratch)));
    first->done = true;
    qn_queue_drop_done(queue, 1);
    return QUERN_OK;
}
