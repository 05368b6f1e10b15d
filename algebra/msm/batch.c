/* Runs a batch of MSMs as a series of stages. A stage sorts one chunk of scalars, and adds up the points of
 * each MSM that shares the sort. Where there are two lists, a second stream sorts for the next stage while
 * the first MSM of this one adds. */
#include "algebra/msm/plan.h"

enum {
    SAMPLES = QN_MSM_SAMPLES,
    LEAST_DROPPED = 32, /* bases are looked at before a sort if it then drops one scalar in so many */
    MOST_WASTED = 8,    /* an MSM shares a sort if at most one entry in so many is at infinity for it */
};

/* The MSMs that share their sorts. */
struct family {
    unsigned members; /* a bit for each */
    bool sifts;
};

struct stage {
    const struct family *family;
    uint64_t first; /* scalar */
    uint32_t count;
    unsigned list;
};

struct progress {
    const struct qn_run *run;
    const struct qn_msm_batch *batch;
    struct family families[QN_MSM_MOST_IN_BATCH + 1]; /* and then one with no members */
    quern_stream *side;
    quern_event *event;
};

static struct qn_msm_run run_of(const struct progress *progress, unsigned index, unsigned list) {
    const struct qn_msm_parts *parts = &progress->batch->parts;
    const struct qn_msm_plan *plan = &progress->batch->plans[index];
    struct qn_msm_run msm = {*progress->run, &progress->run->runner->facts, plan->curve,
                             qn_span_after(progress->run->operands[0].slab, list * parts->list),
                             .args = plan->args};
    msm.args.pairs = (parts->lists - list) * parts->list;
    msm.args.befores = msm.args.pairs + parts->pairs;
    msm.args.halves += msm.args.befores;
    msm.args.sums = msm.args.befores + parts->slots;
    for (unsigned i = 0; i < index; i++)
        msm.args.sums += progress->batch->plans[i].parts.sums;
    msm.args.results += msm.args.sums;
    return msm;
}

static uint64_t base_bytes(const struct qn_msm_plan *plan) {
    return plan->args.shape.copies * plan->curve->affine_bytes;
}

static struct qn_span bases_of(const struct progress *progress, unsigned index, uint64_t first) {
    const struct qn_msm_plan *plan = &progress->batch->plans[index];
    return qn_span_of(&progress->run->operands[plan->bases], 0, first * base_bytes(plan));
}

/* For each place in a sample of the bases, a bit for each MSM whose base is finite there. */
static quern_status sample_bases(const struct progress *progress, u8 *finite) {
    const struct qn_msm_batch *batch = progress->batch;
    struct qn_msm_run msm = run_of(progress, 0, 0);
    QN_TRY(qn_run_fill(&msm.run, qn_span_after(msm.scratch, msm.args.pairs), 0, SAMPLES));
    for (unsigned i = 0; i < batch->count; i++) {
        const struct qn_msm_plan *plan = &batch->plans[i];
        const uint64_t samples = qn_min(plan->count, SAMPLES);
        msm.curve = plan->curve;
        QN_TRY(
            qn_msm_mark(&msm, bases_of(progress, i, 0), base_bytes(plan),
                        (mark_args){.step = plan->count / samples, .count = (u32)samples, .bit = 1U << i}));
    }
    return qn_run_download(&msm.run, finite, qn_span_after(msm.scratch, msm.args.pairs), SAMPLES);
}

static unsigned count_finite(const u8 *finite, unsigned members) {
    unsigned count = 0;
    for (unsigned k = 0; k < SAMPLES; k++)
        count += (finite[k] & members) != 0;
    return count;
}

static bool wastes_little(const u8 *finite, unsigned members) {
    const unsigned kept = count_finite(finite, members);
    for (unsigned rest = members; rest; rest &= rest - 1)
        if ((kept - count_finite(finite, 1U << qn_lowest(rest))) * MOST_WASTED > kept)
            return false;
    return true;
}

static bool sorts_alike(const struct qn_msm_plan *a, const struct qn_msm_plan *b) {
    return a->scalars == b->scalars && a->args.integers == b->args.integers &&
           a->args.shape.windows == b->args.shape.windows && a->args.shape.copies == b->args.shape.copies;
}

/* The sample decides only how fast the batch is: a sort drops a scalar after looking at all its bases. */
static quern_status find_families(struct progress *progress) {
    const struct qn_msm_batch *batch = progress->batch;
    u8 finite[SAMPLES];
    QN_TRY(sample_bases(progress, finite));
    struct family *family = progress->families;
    for (unsigned left = (1U << batch->count) - 1; left; left &= ~family++->members) {
        const unsigned first = qn_lowest(left);
        for (unsigned i = first; i < batch->count; i++)
            if (left >> i & 1 && sorts_alike(&batch->plans[first], &batch->plans[i]) &&
                wastes_little(finite, family->members | 1U << i))
                family->members |= 1U << i;
        const unsigned samples = (unsigned)qn_min(batch->plans[first].count, SAMPLES);
        family->sifts = (samples - count_finite(finite, family->members)) * LEAST_DROPPED > samples;
    }
    return QUERN_OK;
}

static const struct qn_msm_plan *plan_of(const struct progress *progress, struct stage stage) {
    return &progress->batch->plans[qn_lowest(stage.family->members)];
}

/* It has no scalars after the last. */
static struct stage next_stage(const struct progress *progress, struct stage stage) {
    stage.list = (stage.list + 1) % progress->batch->parts.lists;
    stage.first += stage.count;
    if (stage.first == plan_of(progress, stage)->count)
        stage = (struct stage){stage.family + 1, 0, 0, stage.list};
    if (stage.family->members) {
        const struct qn_msm_plan *plan = plan_of(progress, stage);
        stage.count = (u32)qn_min(stage.first ? plan->chunk : plan->first_chunk, plan->count - stage.first);
    }
    return stage;
}

static quern_status sort(const struct progress *progress, struct stage stage, quern_stream *stream,
                         uint32_t shared_bytes_per_unit) {
    const struct qn_msm_plan *plan = plan_of(progress, stage);
    struct qn_msm_run msm = run_of(progress, qn_lowest(stage.family->members), stage.list);
    msm.run.stream = stream;
    msm.shared_bytes_per_unit = shared_bytes_per_unit;
    msm.args.count = stage.count;
    msm.args.sifts = stage.family->sifts;
    if (msm.args.sifts)
        QN_TRY(qn_run_fill(&msm.run, qn_span_after(msm.scratch, msm.args.pairs), 0, stage.count));
    for (unsigned rest = msm.args.sifts ? stage.family->members : 0; rest; rest &= rest - 1) {
        const struct qn_msm_plan *member = &progress->batch->plans[qn_lowest(rest)];
        msm.curve = member->curve;
        QN_TRY(qn_msm_mark(&msm, bases_of(progress, qn_lowest(rest), stage.first), base_bytes(member),
                           (mark_args){.step = 1, .count = stage.count, .bit = 1}));
    }
    msm.curve = plan->curve;
    return qn_msm_sort(&msm, qn_span_of(&progress->run->operands[plan->scalars], 0,
                                        stage.first * plan->curve->scalars->bytes));
}

static quern_status follow(const struct progress *progress, quern_stream *first, quern_stream *then) {
    QN_TRY(quern_event_record(progress->event, first));
    return quern_event_precede(progress->event, then);
}

/* The additions wait for the multiplier, and the sort for memory. So some of the groups that add leave their
 * registers to the sort, and join the others when it is done. */
static quern_status accumulate_and_sort(const struct progress *progress, struct qn_msm_run msm,
                                        struct qn_span bases, struct stage next) {
    const unsigned EARLY_EIGHTHS = (unsigned)6;
    const struct qn_msm_run sorting = run_of(progress, qn_lowest(next.family->members), next.list);
    msm.shared_bytes_per_unit = qn_msm_sort_bytes(&sorting);
    QN_TRY(follow(progress, NULL, progress->side));
    QN_TRY(qn_msm_accumulate(&msm, bases, 0, EARLY_EIGHTHS));
    QN_TRY(sort(progress, next, progress->side, msm.shared_bytes_per_unit));
    msm.run.stream = progress->side;
    QN_TRY(qn_msm_accumulate(&msm, bases, EARLY_EIGHTHS, 8));
    return follow(progress, progress->side, NULL);
}

/* The stage has been sorted, and afterwards the next has. */
static quern_status run_stage(const struct progress *progress, struct stage stage, struct stage next) {
    struct qn_msm_run sorted = run_of(progress, qn_lowest(stage.family->members), stage.list);
    QN_TRY(qn_msm_order(&sorted));
    bool is_next_due = next.count != 0;
    for (unsigned rest = stage.family->members; rest; rest &= rest - 1) {
        struct qn_msm_run msm = run_of(progress, qn_lowest(rest), stage.list);
        const struct qn_span bases = bases_of(progress, qn_lowest(rest), stage.first);
        msm.args.pieces = sorted.args.pieces;
        msm.args.tasks = sorted.args.tasks;
        msm.args.mean_length = sorted.args.mean_length;
        QN_TRY(qn_msm_begin_chunk(&msm));
        if (is_next_due && progress->side) {
            QN_TRY(accumulate_and_sort(progress, msm, bases, next));
            is_next_due = false;
        } else {
            QN_TRY(qn_msm_accumulate(&msm, bases, 0, 8));
        }
        QN_TRY(qn_msm_end_chunk(&msm));
    }
    return is_next_due ? sort(progress, next, NULL, 0) : QUERN_OK;
}

static quern_status run_stages(struct progress *progress) {
    const struct qn_msm_batch *batch = progress->batch;
    struct qn_msm_run msms[QN_MSM_MOST_IN_BATCH];
    QN_TRY(find_families(progress));
    for (unsigned i = 0; i < batch->count; i++) {
        msms[i] = run_of(progress, i, 0);
        QN_TRY(qn_msm_empty_buckets(&msms[i]));
    }
    struct stage stage = next_stage(progress, (struct stage){.family = progress->families});
    QN_TRY(sort(progress, stage, NULL, 0));
    if (batch->parts.lists > 1) {
        QN_TRY(quern_event_create(progress->run->runner, &progress->event));
        QN_TRY(quern_stream_create(progress->run->runner, &progress->side));
    }
    for (; stage.count; stage = next_stage(progress, stage))
        QN_TRY(run_stage(progress, stage, next_stage(progress, stage)));
    for (unsigned i = 0; i < batch->count; i++)
        QN_TRY(qn_msm_reduce(&msms[i]));
    for (unsigned i = 0; i < batch->count; i++)
        QN_TRY(qn_msm_finish(&msms[i], (qn_point *)progress->run->result + i));
    return QUERN_OK;
}

quern_status qn_msm_run_batch(const struct qn_run *run) {
    struct progress progress = {.run = run, .batch = run->request};
    const quern_status status = run_stages(&progress);
    quern_stream_destroy(progress.side);
    quern_event_destroy(progress.event);
    return status;
}
