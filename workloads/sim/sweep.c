/* Three chunks are on the device at once: one arrives while one is worked on and one leaves. */
#include "workloads/sim/sweep.h"

#include "workloads/sim/choose.h"

#include <stdlib.h>
#include <string.h>

enum {
    SLOTS = 3,
    MOST_PASSES = 64, /* in one sweep: by then the bus is no longer the limit */
    PIECE_BITS = 16,  /* a chunk has the lowest positions, so that it moves in pieces this long or longer */
    LEAST_FREE_BITS = 6, /* and at least this many others, if it is large enough */
    LEAST_CHUNK_BITS = QN_LEAST_QUBITS + 1,
};

/* The cost model, in nanoseconds for each complex128 amplitude. The figures are rough: they have only to tell
 * which of the two is clearly ahead. */
#define BUS_NS 0.55        /* both ways at once, at 30 GB/s */
#define PIECE_NS 10000.0   /* to start one piece's two copies */
#define MEMORY_NS 0.4      /* a pass on the CPU when the memory is the limit */
#define THREAD_PASS_NS 4.0 /* and when one thread is */
#define THREAD_GATE_NS 0.6

struct slot {
    quern_buffer *buffer;
    quern_event *arrived, *computed, *left;
};

struct qn_sweeper {
    quern_sim *sim;
    unsigned host_threads;
    unsigned chunk_bits, piece_bits;
    struct slot slots[SLOTS];
    quern_stream *up, *down;
    size_t pass_count, pass_bytes[MOST_PASSES];
    _Alignas(16) uint8_t tables[MOST_PASSES][QK_MAX_TABLE_BYTES];
};

static void release_chunks(struct qn_sweeper *sweeper) {
    for (int k = 0; k < SLOTS; k++) {
        quern_buffer_destroy(sweeper->slots[k].buffer);
        sweeper->slots[k].buffer = NULL;
    }
}

/* At most a 16th of the state, so that the bus is busy both ways for nearly all of a sweep. */
static bool take_chunks(struct qn_sweeper *sweeper) {
    quern_sim *sim = sweeper->sim;
    quern_memory_stats stats;
    if (quern_context_memory(sim->home, &stats) != QUERN_OK)
        return false;
    for (unsigned bits = sim->stored - 4; bits >= LEAST_CHUNK_BITS; bits--) {
        const uint64_t bytes = 2 * (uint64_t)sim->real_bytes << bits;
        bool taken = SLOTS * bytes <= stats.available;
        for (int k = 0; k < SLOTS && taken; k++)
            taken = qn_buffer_create_resident(sim->home, bytes, &sweeper->slots[k].buffer) == QUERN_OK;
        if (taken) {
            sweeper->chunk_bits = bits;
            sweeper->piece_bits = (unsigned)qn_min(PIECE_BITS, bits - LEAST_FREE_BITS);
            return true;
        }
        release_chunks(sweeper);
    }
    return false;
}

static quern_status make_streams(struct qn_sweeper *sweeper) {
    quern_context *context = sweeper->sim->home;
    for (int k = 0; k < SLOTS; k++) {
        QN_TRY(quern_event_create(context, &sweeper->slots[k].arrived));
        QN_TRY(quern_event_create(context, &sweeper->slots[k].computed));
        QN_TRY(quern_event_create(context, &sweeper->slots[k].left));
    }
    QN_TRY(quern_stream_create(context, &sweeper->up));
    return quern_stream_create(context, &sweeper->down);
}

struct qn_sweeper *qn_sweeper_create(quern_sim *sim, const quern_context *host) {
    if (!sim->home->facts.info.is_gpu && !sim->eager_to_stream)
        return NULL;
    struct qn_sweeper *sweeper = malloc(sizeof *sweeper);
    if (!sweeper)
        return NULL;
    memset(sweeper, 0, offsetof(struct qn_sweeper, tables));
    sweeper->sim = sim;
    sweeper->host_threads = host->facts.info.compute_units;
    if (take_chunks(sweeper) && make_streams(sweeper) == QUERN_OK)
        return sweeper;
    qn_sweeper_destroy(sweeper);
    return NULL;
}

void qn_sweeper_destroy(struct qn_sweeper *sweeper) {
    if (!sweeper)
        return;
    quern_stream_destroy(sweeper->up);
    quern_stream_destroy(sweeper->down);
    for (int k = 0; k < SLOTS; k++) {
        quern_event_destroy(sweeper->slots[k].arrived);
        quern_event_destroy(sweeper->slots[k].computed);
        quern_event_destroy(sweeper->slots[k].left);
    }
    release_chunks(sweeper);
    free(sweeper);
}

static bool beats_the_cpu(const struct qn_sweeper *sweeper, size_t gates) {
    const double size = sweeper->sim->real_bytes / (double)sizeof(double), threads = sweeper->host_threads;
    const double pass = THREAD_PASS_NS / threads > MEMORY_NS ? THREAD_PASS_NS / threads : MEMORY_NS;
    return BUS_NS * size + PIECE_NS / (double)qn_bit(sweeper->piece_bits) <
           (pass + (double)gates * THREAD_GATE_NS / threads) * size;
}

uint64_t qn_sweep_choose(const struct qn_sweeper *sweeper) {
    const quern_sim *sim = sweeper->sim;
    const struct qn_queue *queue = &sim->fuser.queue;
    const struct qn_gate *gates = queue->gates + queue->head;
    const size_t window = qn_min(qn_queue_length(queue), QN_WINDOW);
    const struct qn_choice_rule rule = {
        .from = qn_low_bits(sim->stored),
        .favoured = qn_wires_at(&sim->layout, sim->stored, qn_low_bits(sweeper->piece_bits)),
        .size = sweeper->chunk_bits,
        .least = sweeper->piece_bits,
        .beam = 2,
    };
    const uint64_t wires =
        qn_complete_choice(qn_choose_wires(gates, window, &rule), &rule, sim->layout.position);
    struct qn_blockage blockage = {0};
    size_t runnable = 0;
    for (size_t g = 0; g < window; g++)
        runnable += qn_can_run(&blockage, &gates[g], wires) && gates[g].targets;
    return sim->eager_to_stream || beats_the_cpu(sweeper, runnable) ? wires : 0;
}

/* Plans the passes on the layout that a chunk has on the device, where its positions close up and those
 * outside it follow, and then carries what they did to that layout back to the state's. */
static void plan_passes(struct qn_sweeper *sweeper, uint64_t positions, struct qn_scheduler *scheduler) {
    quern_sim *sim = sweeper->sim;
    uint8_t closed_up[QUERN_SIM_MAX_QUBITS], opened[QUERN_SIM_MAX_QUBITS];
    for (unsigned p = 0, inside = 0, outside = sweeper->chunk_bits; p < sim->stored; p++) {
        closed_up[p] = (uint8_t)(positions >> p & 1 ? inside++ : outside++);
        opened[closed_up[p]] = (uint8_t)p;
    }
    uint8_t *position = sim->layout.position;
    for (unsigned wire = 0; wire < sim->stored; wire++)
        position[wire] = closed_up[position[wire]];
    for (sweeper->pass_count = 0; sweeper->pass_count < MOST_PASSES && qn_schedule_pass(scheduler);) {
        memcpy(sweeper->tables[sweeper->pass_count], sim->program.table, sim->program.bytes);
        sweeper->pass_bytes[sweeper->pass_count++] = sim->program.bytes;
    }
    for (unsigned wire = 0; wire < sim->stored; wire++)
        position[wire] = opened[position[wire]];
}

static quern_status move_chunk(const struct qn_sweeper *sweeper, quern_buffer *buffer, uint64_t positions,
                               uint64_t chunk, bool up) {
    const quern_sim *sim = sweeper->sim;
    const uint64_t amplitude_bytes = 2 * (uint64_t)sim->real_bytes, piece = qn_bit(qn_lowest(~positions));
    const uint64_t start = qn_deposit(chunk, ~positions);
    for (uint64_t at = 0; at < qn_bit(sweeper->chunk_bits); at += piece) {
        char *host = (char *)sim->state->parked + (start | qn_deposit(at, positions)) * amplitude_bytes;
        QN_TRY(
            up ? quern_buffer_write(buffer, at * amplitude_bytes, host, piece * amplitude_bytes, sweeper->up)
               : quern_buffer_read(buffer, at * amplitude_bytes, host, piece * amplitude_bytes,
                                   sweeper->down));
    }
    return QUERN_OK;
}

static quern_status compute_chunk(const struct qn_sweeper *sweeper, const struct qn_scheduler *scheduler,
                                  const struct slot *slot, uint64_t chunk) {
    QN_TRY(quern_event_precede(slot->arrived, NULL));
    for (size_t p = 0; p < sweeper->pass_count; p++)
        QN_TRY(qn_launch_pass(sweeper->sim->home, scheduler, sweeper->tables[p], sweeper->pass_bytes[p],
                              slot->buffer->span, chunk));
    return quern_event_record(slot->computed, NULL);
}

quern_status qn_sweep(struct qn_sweeper *sweeper, uint64_t wires) {
    quern_sim *sim = sweeper->sim;
    const uint64_t positions = qn_map_bits(wires, sim->layout.position);
    struct qn_scheduler scheduler = {.queue = &sim->fuser.queue,
                                     .layout = &sim->layout,
                                     .shape =
                                         qn_pass_shape_for(sim->home, sim->real_bytes, sweeper->chunk_bits),
                                     .qubits = sim->stored,
                                     .local_bits = sweeper->chunk_bits,
                                     .program = &sim->program};
    plan_passes(sweeper, positions, &scheduler);
    if (sweeper->pass_count == 0)
        return qn_fail(QUERN_DEVICE, "no gate could be scheduled on a chunk, which is a fault in quern");
    sim->stats.passes += sweeper->pass_count;
    sim->stats.sweeps++;
    for (uint64_t chunk = 0; chunk < qn_bit(sim->stored - sweeper->chunk_bits); chunk++) {
        const struct slot *slot = &sweeper->slots[chunk % SLOTS];
        QN_TRY(quern_event_precede(slot->left, sweeper->up));
        QN_TRY(move_chunk(sweeper, slot->buffer, positions, chunk, true));
        QN_TRY(quern_event_record(slot->arrived, sweeper->up));
        QN_TRY(compute_chunk(sweeper, &scheduler, slot, chunk));
        QN_TRY(quern_event_precede(slot->computed, sweeper->down));
        QN_TRY(move_chunk(sweeper, slot->buffer, positions, chunk, false));
        QN_TRY(quern_event_record(slot->left, sweeper->down));
    }
    return quern_stream_wait(sweeper->down);
}
