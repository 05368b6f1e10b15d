/* A simulator's life and memory, and what every job on its state starts with. */
#include "runtime/team/team.h"
#include "workloads/sim/split/split.h"

#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

enum {
    SCRATCH_SHARE = 32,             /* of the state */
    LEAST_SCRATCH_BYTES = 16 << 10, /* a matrix on 5 targets */
    MOST_SCRATCH_BYTES = 16 << 20,  /* and on 10 */
};

static unsigned real_bytes_of(quern_precision precision) {
    return precision == QUERN_COMPLEX64 ? sizeof(float) : sizeof(double);
}

static uint64_t state_bytes(unsigned qubits, unsigned real_bytes) {
    return 2 * (uint64_t)real_bytes << qn_max(qubits, QN_LEAST_QUBITS);
}

static uint64_t scratch_bytes(uint64_t state) {
    return qn_min(qn_max(state / SCRATCH_SHARE, LEAST_SCRATCH_BYTES), MOST_SCRATCH_BYTES);
}

uint64_t quern_sim_need(unsigned qubits, quern_precision precision) {
    if (qubits > QUERN_SIM_MAX_QUBITS)
        return UINT64_MAX;
    const uint64_t state = state_bytes(qubits, real_bytes_of(precision));
    return qn_buffer_need(state) + qn_buffer_need(scratch_bytes(state));
}

static void restart(quern_sim *sim) {
    for (uint8_t q = 0; q < QUERN_SIM_MAX_QUBITS; q++)
        sim->wire[q] = sim->layout.position[q] = q;
    qn_fuser_clear(&sim->fuser);
    sim->blank = true;
    sim->lost = false;
    if (sim->split)
        qn_split_restart(sim);
}

static quern_status find_home(quern_sim *sim) {
    quern_context *context = sim->home = sim->context;
    if (sim->real_bytes == sizeof(float) || context->facts.info.has_doubles)
        return QUERN_OK;
    if (context->options.on_pressure != QUERN_FALLBACK)
        return qn_fail(QUERN_DEVICE, "%s has no double precision; use single precision, or another device",
                       context->facts.info.id);
    qn_report_fallback(context, QN_ON_CPU, "%s has no double precision, so the simulator runs on the CPU",
                       context->facts.info.id);
    return qn_host_context(context, &sim->home);
}

static quern_status allocate(quern_sim *sim) {
    const uint64_t bytes = state_bytes(sim->qubits, sim->real_bytes);
    QN_TRY(find_home(sim));
    QN_TRY(qn_sim_trust(sim->home, sim->real_bytes));
    quern_status status = quern_buffer_create(sim->home, bytes, &sim->state);
    if (status == QUERN_OK)
        status = quern_buffer_create(sim->home, scratch_bytes(bytes), &sim->scratch);
    return status == QUERN_NO_MEMORY
               ? qn_fail(status, "no room for %u qubits: %s", sim->qubits, quern_error())
               : status;
}

/* One simulator, without a twin. It is left in *made for the caller to destroy even on failure. */
static quern_status create_one(quern_context *context, unsigned qubits, quern_precision precision,
                               bool shared, quern_sim **made) {
    quern_sim *sim = *made = calloc(1, sizeof *sim);
    if (!sim)
        return qn_fail_host_memory();
    sim->context = context;
    sim->qubits = qubits;
    sim->stored = (unsigned)qn_max(qubits, QN_LEAST_QUBITS);
    sim->real_bytes = real_bytes_of(precision);
    sim->progress_to = 1;
    restart(sim);
    return shared ? qn_split_create(sim) : allocate(sim);
}

static quern_status create(quern_context *context, unsigned qubits, quern_precision precision, bool shared,
                           quern_sim **sim) {
    QN_REQUIRE(qubits <= QUERN_SIM_MAX_QUBITS, "%u qubits are more than the limit of %d", qubits,
               QUERN_SIM_MAX_QUBITS);
    QN_REQUIRE((unsigned)precision <= QUERN_COMPLEX64, "the precision is neither of the two");
    uint64_t seed = 0;
    if (getentropy(&seed, sizeof seed) != 0)
        return qn_fail(QUERN_DEVICE, "the operating system gave no random seed");
    if (shared) {
        const quern_team_input inputs[] = {{"the number of qubits", &qubits, sizeof qubits},
                                           {"the precision", &precision, sizeof precision}};
        QN_TRY(quern_team_compare(context, inputs, QN_COUNT(inputs)));
        QN_TRY(quern_team_broadcast(context, 0, &seed, sizeof seed));
    }
    QN_TRY(create_one(context, qubits, precision, shared, sim));
    (*sim)->random = qn_random_from(seed);
    if (shared)
        (*sim)->split->given.simulator = seed;
    return context->twin && !shared ? create_one(context->twin, qubits, precision, false, &(*sim)->twin)
                                    : QUERN_OK;
}

static quern_status destroy_unless(quern_status status, quern_sim **sim) {
    if (status != QUERN_OK) {
        quern_sim_destroy(*sim);
        *sim = NULL;
    }
    return status;
}

quern_status quern_sim_create(quern_context *context, unsigned qubits, quern_precision precision,
                              quern_sim **sim) {
    QN_REQUIRE(context && sim, "a simulator needs a context and somewhere to put it");
    *sim = NULL;
    return destroy_unless(create(context, qubits, precision, false, sim), sim);
}

quern_status quern_sim_create_shared(quern_context *context, unsigned qubits, quern_precision precision,
                                     quern_sim **sim) {
    QN_REQUIRE(context && sim, "a simulator needs a context and somewhere to put it");
    *sim = NULL;
    const bool shared = quern_team_describe(context).size > 1;
    qn_team_begin_job(context);
    return destroy_unless(qn_team_end_job(context, create(context, qubits, precision, shared, sim)), sim);
}

/* Others may want the memory too. */
static quern_status require_spare_room(const quern_sim *sim) {
    quern_memory_stats memory;
    if (!sim)
        return QUERN_OK;
    QN_TRY(quern_context_memory(sim->context, &memory));
    return quern_sim_need(sim->qubits, quern_sim_precision(sim)) <= memory.available / 2
               ? QUERN_OK
               : qn_fail(QUERN_NO_MEMORY, "there is no room to spare");
}

quern_status qn_sim_create_spare(const quern_sim *sim, quern_sim **spare) {
    *spare = NULL;
    /* An earlier failure elsewhere is not to be taken for a lack of room. */
    QN_TRY(QN_COLLECTIVE(sim, QUERN_OK));
    quern_status status = QN_COLLECTIVE(sim, require_spare_room(sim->split ? sim->split->part : sim));
    if (status == QUERN_OK)
        status = (sim->split ? quern_sim_create_shared : quern_sim_create)(sim->context, sim->qubits,
                                                                           quern_sim_precision(sim), spare);
    return status == QUERN_NO_MEMORY ? QUERN_OK : status;
}

void qn_sim_begin_job(const quern_sim *sim) {
    if (sim && sim->split)
        qn_team_begin_job(sim->context);
}

quern_status qn_sim_end_job(const quern_sim *sim, quern_status status) {
    return sim && sim->split ? qn_team_end_job(sim->context, status) : status;
}

void quern_sim_destroy(quern_sim *sim) {
    while (sim) {
        quern_sim *twin = sim->twin;
        qn_split_destroy(sim->split);
        quern_buffer_destroy(sim->state);
        quern_buffer_destroy(sim->scratch);
        qn_queue_free(&sim->fuser.queue);
        free(sim);
        sim = twin;
    }
}

unsigned quern_sim_qubits(const quern_sim *sim) {
    return sim ? sim->qubits : 0;
}

quern_precision quern_sim_precision(const quern_sim *sim) {
    return sim && sim->real_bytes == sizeof(float) ? QUERN_COMPLEX64 : QUERN_COMPLEX128;
}

quern_context *quern_sim_context(const quern_sim *sim) {
    return sim ? sim->context : NULL;
}

quern_sim_stats quern_sim_statistics(const quern_sim *sim) {
    return sim ? sim->stats : (quern_sim_stats){0};
}

void quern_sim_seed(quern_sim *sim, uint64_t seed) {
    if (!sim)
        return;
    sim->random = qn_random_from(seed);
    if (sim->split) {
        sim->split->given.seed[0] = true;
        sim->split->given.seed[1] = seed;
    }
}

quern_status quern_sim_restart(quern_sim *sim) {
    QN_REQUIRE(sim, "the simulator is NULL");
    for (; sim; sim = sim->twin)
        restart(sim);
    return QUERN_OK;
}

static quern_status copy(quern_sim *to, quern_sim *from) {
    QN_REQUIRE(
        to && from && to->context == from->context && to->qubits == from->qubits &&
            to->real_bytes == from->real_bytes && !to->split == !from->split,
        "a copy needs two simulators with the same context, qubits and precision, both shared or neither");
    const uint64_t target = to->split ? to->split->given.simulator : 0;
    QN_TRY(qn_sim_settle_for(from, QN_REQUEST({"the simulator that gets the copy", &target, sizeof target})));
    for (; to != from; to = to->twin, from = from->twin) {
        restart(to);
        memcpy(to->wire, from->wire, sizeof to->wire);
        to->layout = from->layout;
        to->blank = from->blank;
        if (from->split)
            QN_TRY(qn_split_copy(to, from));
        else if (!from->blank)
            QN_TRY(qn_sim_lose_unless(
                to, quern_buffer_copy(to->state, 0, from->state, 0, to->state->bytes, NULL)));
    }
    return QUERN_OK;
}

quern_status quern_sim_copy(quern_sim *to, quern_sim *from) {
    return QN_COLLECTIVE(from, copy(to, from));
}

quern_status qn_sim_usable(const quern_sim *sim) {
    QN_REQUIRE(sim, "the simulator is NULL");
    if (sim->lost || (sim->twin && sim->twin->lost))
        return qn_fail(QUERN_DEVICE, "the state was lost in an earlier failure; call quern_sim_restart");
    return QUERN_OK;
}

quern_status qn_sim_lose_unless(quern_sim *sim, quern_status status) {
    sim->lost |= status != QUERN_OK;
    return status;
}

quern_status qn_sim_mask_of(const quern_sim *sim, const unsigned *qubits, unsigned count, uint64_t *mask) {
    QN_TRY(qn_sim_usable(sim));
    QN_REQUIRE(qubits || count == 0, "the list of qubits is NULL");
    *mask = 0;
    for (unsigned k = 0; k < count; k++) {
        QN_REQUIRE(qubits[k] < sim->qubits, "there is no qubit %u among %u", qubits[k], sim->qubits);
        QN_REQUIRE(!(*mask & qn_bit(qubits[k])), "qubit %u is named twice", qubits[k]);
        *mask |= qn_bit(qubits[k]);
    }
    return QUERN_OK;
}

static quern_status prepare(quern_sim *sim, const struct qn_hold *job) {
    QN_TRY(qn_sim_trust(job->runner, sim->real_bytes));
    if (!sim->blank)
        return QUERN_OK;
    qn_complex first = !sim->starts_empty, stored = 0;
    qn_store_numbers(&stored, &first, 1, sim->real_bytes);
    QN_TRY(quern_buffer_fill(sim->state, 0, 0, sim->state->bytes, NULL));
    QN_TRY(quern_buffer_write(sim->state, 0, &stored, 2 * (uint64_t)sim->real_bytes, NULL));
    sim->blank = false;
    return QUERN_OK;
}

quern_status qn_sim_begin(quern_sim *sim, quern_buffer *extra, struct qn_hold *job) {
    QN_TRY(qn_sim_trust(sim->home, sim->real_bytes));
    memcpy((void *)sim->job_buffers, (quern_buffer *[]){sim->state, sim->scratch, extra},
           sizeof sim->job_buffers);
    QN_TRY(qn_hold_begin(sim->home, sim->job_buffers, extra && extra != sim->scratch ? 3 : 2, job));
    const quern_status status = prepare(sim, job);
    if (status != QUERN_OK)
        qn_hold_end(job);
    return status;
}

void qn_sim_note_host(quern_sim *sim, const struct qn_hold *job) {
    if (job->runner != job->context && !sim->reported)
        qn_report_fallback(sim->context, QN_ON_CPU, "%s, so the simulator runs on the CPU",
                           qn_hold_shortfall(job).text);
    sim->reported = job->runner != job->context;
}

quern_status qn_sim_launch(const quern_sim *sim, const struct qn_hold *job, const quern_buffer *second,
                           struct qn_launch launch) {
    launch.buffers[0] = qn_buffer_span(sim->state);
    launch.buffers[1].memory = qn_buffer_span(second).memory;
    launch.buffers[1].offset += qn_buffer_span(second).offset;
    return qn_launch(job->runner, &launch);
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
