/* Chooses the ranks that hold a state, and makes their parts. The form's table is at the end. */
#include "workloads/sim/forms/split/split.h"

#include <stdlib.h>
#include <string.h>

enum {
    FULL_QUEUE = 4 * QN_WINDOW,   /* of the user's gates, which all ranks count alike */
    PARCEL_SHARE = 32,            /* of a part */
    CPU_PARCEL_BYTES = 4 << 20,   /* stays in the cache between packing and sending */
    GPU_PARCEL_BYTES = 128 << 20, /* takes long beside the ranks' meetings */
};

/* Budgets, unlike free memory, do not change, so simulators of one size get the same holders. */
struct candidate {
    uint64_t budget, largest_buffer;
    uint32_t rank;
    uint32_t is_gpu;
};

static uint64_t part_bytes(const quern_sim *sim, unsigned holders) {
    return 2 * (uint64_t)sim->real_bytes << (sim->qubits - qn_log2(holders));
}

static uint64_t parcel_bytes(const quern_sim *sim, unsigned holders, bool all_gpus) {
    return holders == 1 ? 0
                        : qn_min(part_bytes(sim, holders) / PARCEL_SHARE,
                                 all_gpus ? GPU_PARCEL_BYTES : CPU_PARCEL_BYTES);
}

static int gpus_then_largest(const void *first, const void *second) {
    const struct candidate *a = first, *b = second;
    if (a->is_gpu != b->is_gpu)
        return a->is_gpu ? -1 : 1;
    return a->budget != b->budget ? (a->budget > b->budget ? -1 : 1)
                                  : (a->rank > b->rank) - (a->rank < b->rank);
}

/* The most holders that so many ranks can give. */
static unsigned most_holders(const quern_sim *sim, unsigned ranks) {
    const unsigned spare_qubits = sim->qubits - (unsigned)qn_min(sim->qubits, QN_LEAST_PART_QUBITS);
    return ranks ? 1U << qn_min(qn_log2(ranks), spare_qubits) : 0;
}

/* Takes the first candidates that have room, as many as can share the state; false if none can. */
static bool take_those_with_room(const quern_sim *sim, const struct candidate *candidates, unsigned count,
                                 bool all_gpus) {
    struct qn_split *split = sim->split;
    for (split->holders = most_holders(sim, count); split->holders; split->holders /= 2) {
        split->parcel_bytes = parcel_bytes(sim, split->holders, all_gpus);
        const uint64_t need =
            quern_sim_need(sim->qubits - qn_log2(split->holders), quern_sim_precision(sim)) +
            (split->parcel_bytes ? qn_buffer_need(2 * split->parcel_bytes) : 0);
        unsigned taken = 0;
        for (const struct candidate *c = candidates; c < candidates + count && taken < split->holders; c++)
            if (need <= c->budget && part_bytes(sim, split->holders) < c->largest_buffer)
                split->rank_of[taken++] = c->rank;
        if (taken == split->holders)
            return true;
    }
    return false;
}

/* The slowest holder sets the pace, so CPUs join GPUs only for their memory. */
static quern_status choose_holders(const quern_sim *sim, struct candidate *candidates) {
    struct qn_split *split = sim->split;
    const quern_team_info team = quern_team_describe(sim->context);
    const quern_device_info *device = &sim->context->facts.info;
    quern_memory_stats memory;
    QN_TRY(quern_context_memory(sim->context, &memory));
    const struct candidate mine = {memory.limit, device->largest_buffer, team.rank,
                                   device->is_gpu &&
                                       (device->has_doubles || sim->real_bytes == sizeof(float))};
    QN_TRY(quern_team_gather(sim->context, candidates, &mine, sizeof mine));
    qsort(candidates, team.size, sizeof *candidates, gpus_then_largest);
    unsigned gpus = 0;
    while (gpus < team.size && candidates[gpus].is_gpu)
        gpus++;
    if (take_those_with_room(sim, candidates, gpus, true) ||
        take_those_with_room(sim, candidates, team.size, false))
        return QUERN_OK;
    /* Each holder's policy on memory has the last word. */
    split->holders = most_holders(sim, team.size);
    split->parcel_bytes = parcel_bytes(sim, split->holders, false);
    for (unsigned holder = 0; holder < split->holders; holder++)
        split->rank_of[holder] = candidates[holder].rank;
    return QUERN_OK;
}

static quern_status create_part(quern_sim *sim) {
    struct qn_split *split = sim->split;
    QN_TRY(qn_sim_open(&qn_local_form, sim->context, sim->qubits - qn_log2(split->holders),
                       quern_sim_precision(sim), sim->test, &split->part));
    quern_sim *part = split->part;
    part->placement.starts_empty = split->holder != 0; /* in time, as a state is filled at its first use */
    sim->need = part->need;
    if (split->holders == 1)
        return QUERN_OK;
    /* The team exchanges buffers of its own context, and the CPU reaches those that are in host memory. */
    return (qn_is_on_own_device(part) ? quern_buffer_create : qn_buffer_create_away)(
        sim->context, 2 * split->parcel_bytes, &split->parcels);
}

static quern_status create(quern_sim *sim) {
    const quern_team_info team = quern_team_describe(sim->context);
    struct qn_split *split = sim->split = calloc(1, sizeof *split);
    QN_ALLOCATED(split);
    split->rank_of = calloc(team.size, sizeof *split->rank_of);
    split->reports = calloc(team.size, sizeof *split->reports);
    split->addends = calloc(team.size, QN_ADDED_AT_ONCE * sizeof *split->addends);
    split->batch = malloc(QN_BATCH * sizeof(quern_complex));
    struct candidate *candidates = calloc(team.size, sizeof *candidates);
    quern_status status = split->rank_of && split->reports && split->addends && split->batch && candidates
                              ? choose_holders(sim, candidates)
                              : qn_fail_host_memory();
    free(candidates);
    QN_TRY(status);
    while (split->holder < split->holders && split->rank_of[split->holder] != team.rank)
        split->holder++;
    status = split->holder < split->holders ? create_part(sim) : QUERN_OK;
    return status == QUERN_NO_MEMORY && split->holders > 1
               ? qn_fail(status, "%u qubits do not fit on %u ranks: %s", sim->qubits, split->holders,
                         quern_error())
               : status;
}

static void destroy(quern_sim *sim) {
    struct qn_split *split = sim->split;
    if (!split)
        return;
    quern_sim_destroy(split->part);
    quern_buffer_destroy(split->parcels);
    free(split->rank_of);
    free(split->reports);
    free(split->addends);
    free(split->batch);
    free(split);
}

static void restart(quern_sim *sim) {
    struct qn_split *split = sim->split;
    const unsigned bits = qn_log2(split->holders);
    for (unsigned bit = 0; bit < bits; bit++)
        split->wire_of_bit[bit] = (uint8_t)(sim->qubits - bits + bit);
    split->global = qn_ones_of(split, split->holders - 1);
    split->blank = true;
    split->given = (struct qn_given){.digest = 1}; /* a restart is compared as a gate is */
    if (split->part)
        qn_sim_restart(split->part);
}

static void set_method(quern_sim *sim, quern_sim_method method) {
    if (sim->split->part)
        qn_local_form.set_method(sim->split->part, method);
}

static quern_status accept(quern_sim *sim, const struct qn_given_gate *gate) {
    if (sim->split->given.count >= FULL_QUEUE)
        QN_TRY(QN_COLLECTIVE(sim, qn_split_settle(sim, QN_NO_CALL)));
    qn_given_add(&sim->split->given, gate);
    return QUERN_OK;
}

/* The reports bring the statistics up to date. */
static quern_status wait_for_parts(quern_sim *sim) {
    QN_TRY(sim->split->part ? qn_local_form.wait(sim->split->part) : QUERN_OK);
    return qn_split_gather_reports(sim, QN_NO_CALL);
}

static quern_status copy(quern_sim *to, const quern_sim *from) {
    struct qn_split *split = to->split;
    split->global = from->split->global;
    split->blank = from->split->blank;
    memcpy(split->wire_of_bit, from->split->wire_of_bit, sizeof split->wire_of_bit);
    return split->part ? qn_lose_unless(&split->part->lost, qn_sim_copy(split->part, from->split->part))
                       : QUERN_OK;
}

const struct qn_form qn_split_form = {
    .is_collective = true,
    .create = create,
    .destroy = destroy,
    .restart = restart,
    .set_method = set_method,
    .accept = accept,
    .settle = qn_split_settle,
    .apply_wide = qn_split_apply_wide,
    .wait = wait_for_parts,
    .copy = copy,
    .write = qn_split_write,
    .observe = qn_split_observe,
    .start_sampling = qn_split_start_sampling,
    .draw = qn_split_draw,
    .stop_sampling = qn_split_stop_sampling,
};
