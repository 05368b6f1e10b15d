/* A state's memory, and what all work on it starts with. */
#include "workloads/sim/state/state.h"

#include <stdlib.h>

enum {
    SCRATCH_SHARE = 32,             /* of the state */
    LEAST_SCRATCH_BYTES = 16 << 10, /* a matrix on 5 targets */
    MOST_SCRATCH_BYTES = 16 << 20,  /* and on 10 */
};

static uint64_t state_bytes(unsigned qubits, unsigned real_bytes) {
    return 2 * (uint64_t)real_bytes << qn_max(qubits, QN_LEAST_QUBITS);
}

static uint64_t scratch_bytes(uint64_t state) {
    return qn_min(qn_max(state / SCRATCH_SHARE, LEAST_SCRATCH_BYTES), MOST_SCRATCH_BYTES);
}

uint64_t quern_sim_need(unsigned qubits, quern_precision precision) {
    if (qubits > QUERN_SIM_MAX_QUBITS)
        return UINT64_MAX;
    const uint64_t state = state_bytes(qubits, precision == QUERN_COMPLEX64 ? sizeof(float) : sizeof(double));
    return qn_buffer_need(state) + qn_buffer_need(scratch_bytes(state));
}

quern_status qn_state_allocate(struct qn_state *state) {
    const uint64_t bytes = state_bytes(state->qubits, state->real_bytes);
    state->stored = (unsigned)qn_max(state->qubits, QN_LEAST_QUBITS);
    QN_TRY(quern_buffer_create(state->site->context, bytes, &state->amplitudes));
    QN_TRY(quern_buffer_create(state->site->context, scratch_bytes(bytes), &state->scratch));
    state->staging = malloc(scratch_bytes(bytes));
    return state->staging ? QUERN_OK : qn_fail_host_memory();
}

void qn_state_release(void *site_state) {
    struct qn_state *state = site_state;
    quern_buffer_destroy(state->amplitudes);
    quern_buffer_destroy(state->scratch);
    quern_buffer_destroy(state->borrowed);
    qn_queue_free(&state->queue);
    free(state->staging);
    free(state->blocks);
}

quern_status qn_state_borrow(struct qn_state *state, uint64_t least, uint64_t most) {
    quern_context *context = state->site->context;
    quern_memory_stats memory;
    QN_TRY(quern_context_memory(context, &memory));
    const uint64_t bytes =
        qn_min(qn_min(most, memory.available / 2), quern_context_device(context)->largest_buffer);
    const quern_status status =
        bytes < least ? QUERN_OK : quern_buffer_create(context, bytes, &state->borrowed);
    return status == QUERN_NO_MEMORY ? QUERN_OK : status;
}

quern_status qn_state_give_back(struct qn_state *state, const void *unused) {
    (void)unused;
    quern_buffer_destroy(state->borrowed);
    state->borrowed = NULL;
    return QUERN_OK;
}

quern_status qn_state_restart(struct qn_state *state, const void *unused) {
    (void)unused;
    for (uint8_t wire = 0; wire < QUERN_SIM_MAX_QUBITS; wire++)
        state->layout.position[wire] = wire;
    qn_queue_clear(&state->queue);
    state->layout.zeros = qn_low_bits(state->stored);
    state->filled = 0;
    return QUERN_OK;
}

quern_status qn_lose_unless(bool *lost, quern_status status) {
    *lost |= status != QUERN_OK;
    return status;
}

quern_status qn_state_fill(struct qn_state *state, unsigned extent) {
    const uint64_t amplitude_bytes = 2 * (uint64_t)state->real_bytes;
    if (state->filled >= qn_bit(extent))
        return QUERN_OK;
    qn_complex first = !state->placement->starts_empty, stored = 0;
    qn_store_numbers(&stored, &first, 1, state->real_bytes);
    QN_TRY(quern_buffer_fill(state->amplitudes, state->filled * amplitude_bytes, 0,
                             (qn_bit(extent) - state->filled) * amplitude_bytes, NULL));
    if (state->filled == 0)
        QN_TRY(quern_buffer_write(state->amplitudes, 0, &stored, amplitude_bytes, NULL));
    state->filled = qn_bit(extent);
    return QUERN_OK;
}

static quern_status run_task(const struct qn_run *run) {
    const struct qn_state_work *work = run->request;
    struct qn_state *state = run->site->state;
    state->run = run;
    QN_TRY(work->fills ? QUERN_OK : qn_state_fill(state, state->stored));
    if (work->changes && !work->keeps_zeros)
        state->layout.zeros = 0;
    const quern_status status = work->task ? work->task(state, work->request, work->result) : QUERN_OK;
    return work->changes ? qn_lose_unless(state->lost, status) : status;
}

quern_status qn_state_work(struct qn_state *state, struct qn_state_work work) {
    const quern_slice slices[] = {qn_whole(state->amplitudes), qn_whole(state->scratch), qn_whole(work.extra),
                                  qn_whole(state->borrowed)};
    return qn_site_run(state->site,
                       &(struct qn_work){.operands = {{QN_UPDATE, slices, 1, 0},
                                                      {QN_UPDATE, slices + 1, 1, 0},
                                                      {QN_UPDATE, slices + 2, work.extra != NULL, 0},
                                                      {QN_UPDATE, slices + 3, state->borrowed != NULL, 0}},
                                         .may_stream = work.may_stream || !work.task,
                                         .run = run_task,
                                         .request = &work});
}

quern_status qn_state_launch(const struct qn_state *state, quern_slice second, struct qn_launch launch) {
    launch.buffers[0] = qn_buffer_span(state->amplitudes);
    launch.buffers[1] = qn_span_after(qn_buffer_span(second.buffer), second.offset);
    return qn_launch(state->run->runner, &launch);
}

quern_status qn_state_rewrite_cells(const struct qn_state *state, struct qn_launch launch, void *cells) {
    launch.items = SIM_ITEMS;
    QN_TRY(quern_buffer_write(state->scratch, 0, cells, launch.count * SIM_CELL_BYTES, NULL));
    QN_TRY(qn_state_launch(state, qn_whole(state->scratch), launch));
    return quern_buffer_read(state->scratch, 0, cells, launch.count * SIM_CELL_BYTES, NULL);
}

quern_status qn_state_partial_sums(const struct qn_state *state, struct qn_launch launch, size_t count) {
    QN_TRY(qn_state_launch(state, qn_whole(state->scratch), launch));
    return quern_buffer_read(state->scratch, 0, state->staging, count * state->real_bytes, NULL);
}

struct sim_walk qn_sim_walk(uint64_t fixed, uint64_t free, uint64_t grouped, unsigned most_shared) {
    /* Enough groups for any device, each with a loop that repays its start and keeps a float's sum accurate.
     */
    enum { GROUP_BITS = 13, LEAST_LOOP_BITS = 5 };
    struct sim_walk walk = {.fixed = fixed, .item_bits = qn_lowest_of(free, SIM_ITEM_BITS)};
    walk.group_bits = grouped & ~walk.item_bits;
    walk.loop_bits = free & ~walk.item_bits & ~grouped;
    for (; most_shared && qn_popcount(walk.group_bits) < GROUP_BITS &&
           qn_popcount(walk.loop_bits) > LEAST_LOOP_BITS;
         most_shared--) {
        walk.group_bits |= qn_bit(qn_log2(walk.loop_bits));
        walk.loop_bits &= ~walk.group_bits;
    }
    return walk;
}
