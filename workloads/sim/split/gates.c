/* Hands queued gates to the parts. A gate that only reads global wires is applied or dropped by each holder.
 * One that mixes a global wire waits until nothing else can run; then the wires that are needed last become
 * the global ones, all in one exchange. */
#include "workloads/sim/choose.h"
#include "workloads/sim/split/split.h"

static const struct qn_request no_request = {0};

static quern_status gather_reports(quern_sim *sim, const struct qn_request *request) {
    struct qn_split *split = sim->split;
    const struct qn_queue *queue = &sim->fuser.queue;
    struct qn_split_report mine = {.entries = split->given.entries,
                                   .written = request->written,
                                   .head = queue->head,
                                   .count = queue->count,
                                   .number_count = queue->number_count,
                                   .random = sim->random};
    if (split->part) {
        mine.stats = split->part->stats;
        mine.layout = split->part->layout;
    }
    QN_TRY(quern_team_gather(sim->context, split->reports, &mine, sizeof mine));
    sim->random = split->reports[0].random;
    sim->stats.passes = split->reports[split->rank_of[0]].stats.passes;
    sim->stats.sweeps = split->reports[split->rank_of[0]].stats.sweeps;
    return QUERN_OK;
}

/* Hosts round differently, and so may fuse the same gates differently: all run what rank 0 has queued. */
static quern_status adopt_queue(quern_sim *sim, const struct qn_request *request) {
    struct qn_split *split = sim->split;
    struct qn_queue *queue = &sim->fuser.queue;
    const quern_team_info team = quern_team_describe(sim->context);
    const struct qn_split_report *first = &split->reports[0];
    QN_TRY(qn_given_compare(sim, request));
    QN_TRY(gather_reports(sim, request));
    QN_TRY(qn_given_compare_numbers(sim));
    qn_given_clear(&split->given);
    split->gates_run = sim->stats.gates;
    if (team.rank != 0) {
        qn_queue_clear(queue);
        QN_TRY(qn_queue_reserve(queue, first->count));
        queue->head = first->head;
        queue->count = first->count;
        queue->number_count = first->number_count;
    }
    if (queue->count == 0)
        return QUERN_OK;
    QN_TRY(quern_team_broadcast(sim->context, 0, queue->gates, queue->count * sizeof *queue->gates));
    return quern_team_broadcast(sim->context, 0, queue->numbers,
                                queue->number_count * sizeof *queue->numbers);
}

static size_t window_of(const struct qn_queue *queue) {
    return qn_min(qn_queue_length(queue), QN_WINDOW);
}

/* The waiting gates, other than terms, that can run on these wires. */
static size_t count_runnable(const struct qn_queue *queue, uint64_t wires) {
    const struct qn_gate *gates = queue->gates + queue->head;
    struct qn_blockage blockage = {0};
    size_t count = 0;
    for (size_t g = 0; g < window_of(queue) && (wires & ~(blockage.mixed | blockage.read)); g++)
        count += qn_can_run(&blockage, &gates[g], wires) && gates[g].targets;
    return count;
}

/* Each in turn is the wire that holds up the fewest gates. Among equals it is one that is global already, or
 * else the highest in memory, whose amplitudes leave in the longest runs. */
static uint64_t choose_global(const quern_sim *sim, uint64_t kept_local) {
    const struct qn_split *split = sim->split;
    const uint8_t *position = split->reports[split->rank_of[0]].layout.position;
    uint64_t local = qn_low_bits(sim->qubits);
    for (unsigned bit = 0; bit < qn_log2(split->holders); bit++) {
        uint64_t best = 0, best_score = 0;
        for (uint64_t rest = local & ~kept_local; rest; rest &= rest - 1) {
            const uint64_t wire = rest & -rest, in_part = qn_extract(wire, ~split->global);
            const uint64_t score =
                count_runnable(&sim->fuser.queue, local ^ wire) * (QUERN_SIM_MAX_QUBITS + 1) +
                (in_part ? position[qn_lowest(in_part)] : QUERN_SIM_MAX_QUBITS);
            if (score >= best_score) {
                best = wire;
                best_score = score;
            }
        }
        local ^= best;
    }
    return qn_low_bits(sim->qubits) ^ local;
}

/* `done` is how far the whole queue will then have come. */
static quern_status settle_part(const quern_sim *sim, double done) {
    quern_sim *part = sim->split->part;
    if (!part)
        return QUERN_OK;
    part->progress_to = done;
    const quern_status status = qn_sim_settle(part);
    part->progress_from = status == QUERN_OK && done < 1 ? done : 0;
    return status;
}

static quern_status rearrange(quern_sim *sim, uint64_t kept_local) {
    QN_TRY(gather_reports(sim, &no_request));
    return qn_split_exchange(sim, choose_global(sim, kept_local));
}

quern_status qn_split_localize(quern_sim *sim, uint64_t wires) {
    return wires & sim->split->global ? rearrange(sim, wires) : QUERN_OK;
}

/* Turns a condition into one on the part's wires; false if it holds nowhere in the part, or there is none. */
static bool narrow(const struct qn_split *split, struct qn_condition *condition) {
    if (!split->part ||
        ((qn_ones_of(split, split->holder) ^ condition->want) & condition->mask & split->global))
        return false;
    *condition = (struct qn_condition){qn_extract(condition->mask, ~split->global),
                                       qn_extract(condition->want, ~split->global)};
    return true;
}

/* Marks the gates that can run. If others are left, so are the terms that can wait for them: those on wires
 * that become global will then be simpler, or gone. */
static void mark_runnable(struct qn_gate *gates, size_t count, uint64_t wires) {
    struct qn_blockage blockage = {0};
    for (size_t g = 0; g < count; g++)
        gates[g].done = qn_can_run(&blockage, &gates[g], wires);
    for (uint64_t mixed_later = 0; blockage.mixed && count--;) {
        gates[count].done &= gates[count].targets || (gates[count].mask & mixed_later);
        mixed_later |= gates[count].done ? gates[count].targets : 0;
    }
}

/* Moves the gates in the window that can run to the part's queue. */
static quern_status hand_over(quern_sim *sim) {
    static const size_t number_counts[] = {
        [QN_GATE_TERM] = 1, [QN_GATE_ROTATE] = 2, [QN_GATE_MATRIX1] = 4, [QN_GATE_MATRIX2] = QN_MOST_NUMBERS};
    const struct qn_split *split = sim->split;
    struct qn_queue *queue = &sim->fuser.queue;
    const size_t window = window_of(queue);
    sim->blank = false;
    for (quern_sim *each = split->part; each; each = each->twin)
        QN_TRY(qn_sim_lose_unless(each, qn_queue_reserve(&each->fuser.queue, window)));
    mark_runnable(queue->gates + queue->head, window, ~split->global);
    for (const struct qn_gate *gate = queue->gates + queue->head, *end = gate + window; gate < end; gate++) {
        struct qn_condition condition = {gate->mask, gate->want};
        if (!gate->done || !narrow(split, &condition))
            continue;
        const struct qn_gate narrowed = {.targets = qn_extract(gate->targets, ~split->global),
                                         .mask = condition.mask,
                                         .want = condition.want,
                                         .kind = gate->kind};
        for (quern_sim *each = split->part; each; each = each->twin)
            qn_queue_push(&each->fuser.queue, narrowed, queue->numbers + gate->numbers,
                          number_counts[gate->kind]);
    }
    qn_queue_drop_done(queue, window);
    return QUERN_OK;
}

/* Of the first gate in the window that has any. */
static uint64_t next_targets(const struct qn_queue *queue) {
    uint64_t targets = 0;
    for (size_t g = 0; g < window_of(queue) && !targets; g++)
        targets = queue->gates[queue->head + g].targets;
    return targets;
}

quern_status qn_split_settle_for(quern_sim *sim, const struct qn_request *request) {
    const struct qn_split *split = sim->split;
    struct qn_queue *queue = &sim->fuser.queue;
    QN_TRY(split->part ? qn_sim_usable(split->part) : QUERN_OK);
    qn_fuser_drain(&sim->fuser, UINT64_MAX);
    QN_TRY(adopt_queue(sim, request));
    for (const double total = (double)qn_queue_length(queue); qn_queue_length(queue);) {
        const uint64_t targets = next_targets(queue);
        if (targets && split->global && (sim->blank || !count_runnable(queue, qn_local_wires(sim)))) {
            QN_TRY(settle_part(sim, 1 - (double)qn_queue_length(queue) / total));
            QN_TRY(rearrange(sim, targets));
        }
        QN_TRY(hand_over(sim));
    }
    return settle_part(sim, 1);
}

quern_status qn_split_settle(quern_sim *sim) {
    return qn_split_settle_for(sim, &no_request);
}

quern_status qn_split_flush(quern_sim *sim) {
    QN_TRY(qn_split_settle_for(sim, QN_REQUEST({.name = "a flush"})));
    QN_TRY(sim->split->part ? quern_sim_flush(sim->split->part) : QUERN_OK);
    return gather_reports(sim, &no_request);
}

/* A diagonal keeps the entries for this part's values of its global wires. */
static quern_status apply_to_part(const struct qn_split *split, uint64_t wires, struct qn_condition condition,
                                  const qn_complex *entries, bool diagonal) {
    qn_complex kept[1 << QUERN_SIM_MAX_TARGETS];
    const uint64_t local_bits = qn_extract(~split->global, wires),
                   ones = qn_extract(qn_ones_of(split, split->holder), wires);
    for (uint64_t i = 0; diagonal && i < qn_bit(qn_popcount(local_bits)); i++)
        kept[i] = entries[qn_deposit(i, local_bits) | ones];
    for (quern_sim *each = split->part; each; each = each->twin)
        QN_TRY(qn_sim_apply_wide(each, qn_extract(wires, ~split->global), condition,
                                 diagonal ? kept : entries, diagonal));
    return QUERN_OK;
}

quern_status qn_split_apply_wide(quern_sim *sim, uint64_t wires, struct qn_condition condition,
                                 const qn_complex *entries, bool diagonal) {
    const struct qn_split *split = sim->split;
    QN_TRY(qn_split_settle(sim));
    QN_TRY(qn_split_localize(sim, diagonal ? 0 : wires));
    /* Either all parts get the gate, or one is lost. */
    QN_TRY(quern_team_agree(sim->context, QUERN_OK));
    sim->blank = false;
    return narrow(split, &condition)
               ? qn_sim_lose_unless(split->part, apply_to_part(split, wires, condition, entries, diagonal))
               : QUERN_OK;
}
