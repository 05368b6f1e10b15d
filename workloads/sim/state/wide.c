/* Applies a wide gate in a pass of its own. */
#include "workloads/sim/state/state.h"

#include <stdlib.h>

enum { PIECE_ENTRIES = 1 << 16 }; /* are converted at once, unless one matrix has more */

struct qn_wide_gate qn_wide_gate_of(const struct qn_matrix_gate *gate) {
    struct qn_wide_gate wide = {.condition = gate->condition, .entries = gate->entries, .matrix_count = 1};
    for (uint64_t rest = gate->wires; rest; rest &= rest - 1) {
        if (gate->is_diagonal) {
            wide.adds[qn_lowest(rest)] = wide.matrix_count;
            wide.matrix_count *= 2;
        } else {
            wide.targets[wide.target_count++] = (uint8_t)qn_lowest(rest);
        }
    }
    return wide;
}

/* What both kernels need. */
struct request {
    const struct qn_wide_gate *gate;
    quern_buffer *entries;
};

static struct qn_launch dense_launch(const struct qn_state *state, struct sim_dense_args *args,
                                     uint64_t free) {
    args->column_bits = qn_lowest_of(free, SIM_DENSE_TILE_BITS - qn_popcount(args->targets));
    args->group_bits = free & ~args->column_bits;
    const uint32_t tile = 1U << qn_popcount(args->targets | args->column_bits);
    return (struct qn_launch){.kernel = QN_SIM_KERNEL(state->real_bytes, dense),
                              .groups = (uint32_t)qn_bit(qn_popcount(args->group_bits)),
                              .items = tile / SIM_DENSE_ROWS,
                              .shared_bytes = tile * 2 * state->real_bytes,
                              .args = args,
                              .args_bytes = sizeof *args};
}

static struct qn_launch choose_launch(const struct qn_state *state, const struct sim_choose_args *args) {
    return (struct qn_launch){.kernel = QN_SIM_KERNEL(state->real_bytes, choose),
                              .groups = (uint32_t)qn_bit(qn_popcount(args->walk.group_bits)),
                              .items = 1U << qn_popcount(args->walk.item_bits),
                              .args = args,
                              .args_bytes = sizeof *args};
}

static quern_status launch(struct qn_state *state, const void *argument, void *unused) {
    (void)unused;
    const struct request *request = argument;
    const struct qn_wide_gate *gate = request->gate;
    const uint8_t *position = state->layout.position;
    struct sim_selection selection = {.first = gate->first};
    for (unsigned wire = 0; wire < state->stored; wire++) {
        selection.adds[position[wire]] = gate->adds[wire];
        selection.bits |= gate->adds[wire] ? qn_bit(position[wire]) : 0;
    }
    const uint64_t wires = qn_wide_targets(gate), targets = qn_map_bits(wires, position),
                   fixed = qn_map_bits(gate->condition.want, position),
                   free = qn_low_bits(state->stored) &
                          ~qn_map_bits(gate->condition.mask | state->layout.zeros | wires, position);
    state->stats->passes++;
    state->layout.zeros &= ~wires;
    struct sim_dense_args dense = {.fixed = fixed, .targets = targets};
    const struct sim_choose_args choose = {qn_sim_walk(fixed, free, selection.bits & free, SIM_MAX_BITS),
                                           targets};
    struct qn_launch chosen =
        gate->target_count > 1 ? dense_launch(state, &dense, free) : choose_launch(state, &choose);
    chosen.table = &selection;
    chosen.table_bytes = sizeof selection;
    return qn_state_launch(state, qn_whole(request->entries), chosen);
}

/* Each matrix with its targets in the order of their positions, and in the state's precision. */
static quern_status upload(const struct qn_state *state, quern_buffer *buffer,
                           const struct qn_wide_gate *gate) {
    const size_t each = qn_bit(2 * gate->target_count), count = each * gate->matrix_count,
                 bytes = 2 * (size_t)state->real_bytes;
    if (gate->target_count <= 1 && bytes == sizeof *gate->entries)
        return quern_buffer_write(buffer, 0, gate->entries, count * bytes, NULL);
    uint8_t positions[QUERN_SIM_MAX_TARGETS];
    for (unsigned k = 0; k < gate->target_count; k++)
        positions[k] = state->layout.position[gate->targets[k]];
    const size_t piece = qn_min(count, qn_max(each, PIECE_ENTRIES));
    qn_complex *sorted = malloc(2 * piece * sizeof *sorted);
    quern_status status = sorted ? QUERN_OK : qn_fail_host_memory();
    for (size_t done = 0; done < count && status == QUERN_OK; done += piece) {
        const qn_complex *entries = gate->entries + done;
        for (size_t at = 0; at < piece && gate->target_count > 1; at += each)
            qn_sort_targets(sorted + at, entries + at, positions, gate->target_count, false);
        qn_store_numbers(sorted + piece, gate->target_count > 1 ? sorted : entries, piece, state->real_bytes);
        status = quern_buffer_write(buffer, done * bytes, sorted + piece, piece * bytes, NULL);
    }
    free(sorted);
    return status;
}

quern_status qn_state_apply_wide(struct qn_state *state, const void *request) {
    const struct qn_wide_gate *gate = request;
    const uint64_t bytes = gate->matrix_count * 2 * state->real_bytes << 2 * gate->target_count;
    quern_buffer *own = NULL;
    if (bytes > quern_buffer_bytes(state->scratch))
        QN_TRY(quern_buffer_create(state->site->context, bytes, &own));
    quern_buffer *buffer = own ? own : state->scratch;
    quern_status status = upload(state, buffer, gate);
    if (status == QUERN_OK)
        status = qn_state_work(state, (struct qn_state_work){launch, &(struct request){gate, buffer}, NULL,
                                                             own, .changes = true, .keeps_zeros = true});
    quern_buffer_destroy(own);
    return status;
}

quern_status qn_state_run_dense(struct qn_state *state) {
    struct qn_queue *queue = &state->queue;
    struct qn_gate *first = &queue->gates.at[queue->head];
    const struct qn_wide_gate gate = qn_wide_gate_of(&(struct qn_matrix_gate){
        first->targets, {first->mask, first->want}, queue->numbers.at + first->numbers, false});
    QN_TRY(qn_state_fill(state, state->stored));
    QN_TRY(upload(state, state->scratch, &gate));
    QN_TRY(qn_lose_unless(state->lost, launch(state, &(struct request){&gate, state->scratch}, NULL)));
    first->done = true;
    qn_queue_drop_done(queue, 1);
    return QUERN_OK;
}
