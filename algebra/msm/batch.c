/* Runs a batch of MSMs. Each chunk of scalars is sorted once for all the MSMs that share it.
 *
 * A sort does not run beside the additions before it: on an H100 those lose more, by the registers that they
 * give up, than the sort takes. */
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

struct progress {
    const struct qn_run *run;
    const struct qn_msm_batch *batch;
    struct family families[QN_MSM_MOST_IN_BATCH + 1]; /* and then one with no members */
};

static struct qn_msm_run run_of(const struct progress *progress, unsigned index) {
    const struct qn_msm_plan *plan = &progress->batch->plans[index];
    struct qn_msm_run msm = {*progress->run, &progress->run->runner->facts, plan->curve,
                             progress->run->operands[0].slab, plan->args};
    msm.args.sums = progress->batch->parts.sort;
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
    struct qn_msm_run msm = run_of(progress, 0);
    QN_TRY(qn_run_fill(&msm.run, qn_span_after(msm.scratch, msm.args.binned), 0, SAMPLES));
    for (unsigned i = 0; i < batch->count; i++) {
        const struct qn_msm_plan *plan = &batch->plans[i];
        const uint64_t samples = qn_min(plan->count, SAMPLES);
        msm.curve = plan->curve;
        QN_TRY(
            qn_msm_mark(&msm, bases_of(progress, i, 0), base_bytes(plan),
                        (mark_args){.step = plan->count / samples, .count = (u32)samples, .bit = 1U << i}));
    }
    return qn_run_download(&msm.run, finite, qn_span_after(msm.scratch, msm.args.binned), SAMPLES);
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

/* Sorts the chunk that starts at scalar `first`, and lists its tasks. */
static quern_status sort(const struct progress *progress, struct family family, uint64_t first,
                         struct qn_msm_run *msm) {
    const struct qn_msm_plan *plan = &progress->batch->plans[qn_lowest(family.members)];
    *msm = run_of(progress, qn_lowest(family.members));
    msm->args.count = (u32)qn_min(plan->chunk, plan->count - first);
    msm->args.sifts = family.sifts;
    if (family.sifts)
        QN_TRY(qn_run_fill(&msm->run, qn_span_after(msm->scratch, msm->args.binned), 0, msm->args.count));
    for (unsigned rest = family.sifts ? family.members : 0; rest; rest &= rest - 1) {
        const struct qn_msm_plan *member = &progress->batch->plans[qn_lowest(rest)];
        msm->curve = member->curve;
        QN_TRY(qn_msm_mark(msm, bases_of(progress, qn_lowest(rest), first), base_bytes(member),
                           (mark_args){.step = 1, .count = msm->args.count, .bit = 1}));
    }
    msm->curve = plan->curve;
    QN_TRY(qn_msm_sort(
        msm, qn_span_of(&progress->run->operands[plan->scalars], 0, first * plan->curve->scalars->bytes)));
    return qn_msm_order(msm);
}

static quern_status fill_buckets(const struct progress *progress, struct family family) {
    const struct qn_msm_plan *plan = &progress->batch->plans[qn_lowest(family.members)];
    for (uint64_t first = 0; first < plan->count; first += plan->chunk) {
        struct qn_msm_run sorted;
        QN_TRY(sort(progress, family, first, &sorted));
        for (unsigned rest = family.members; rest; rest &= rest - 1) {
            struct qn_msm_run msm = run_of(progress, qn_lowest(rest));
            msm.args.pieces = sorted.args.pieces;
            msm.args.tasks = sorted.args.tasks;
            QN_TRY(qn_msm_accumulate(&msm, bases_of(progress, qn_lowest(rest), first), first == 0));
        }
    }
    return QUERN_OK;
}

quern_status qn_msm_run_batch(const struct qn_run *run) {
    struct progress progress = {.run = run, .batch = run->request};
    const unsigned count = progress.batch->count;
    struct qn_msm_run msms[QN_MSM_MOST_IN_BATCH];
    QN_TRY(find_families(&progress));
    for (const struct family *family = progress.families; family->members; family++)
        QN_TRY(fill_buckets(&progress, *family));
    for (unsigned i = 0; i < count; i++) {
        msms[i] = run_of(&progress, i);
        QN_TRY(qn_msm_reduce(&msms[i]));
    }
    for (unsigned i = 0; i < count; i++)
        QN_TRY(qn_msm_finish(&msms[i], (qn_point *)run->result + i));
    return QUERN_OK;
}
