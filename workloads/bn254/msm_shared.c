/* An MSM whose points are spread over a team. */
#include "runtime/memory.h"
#include "runtime/team/team.h"
#include "support/clock.h"
#include "workloads/bn254/host.h"
#include "workloads/bn254/msm.h"

#include <math.h>
#include <stdlib.h>

/* The bases need not be on the curve to take as long. */
static quern_status time_msm(quern_buffer *buffer, uint64_t count, double *seconds) {
    const quern_slice numbers = qn_whole(buffer);
    quern_g1 sum;
    QN_TRY(quern_fr_powers(numbers, quern_fr_of(1), quern_fr_inverse(quern_fr_of(7))));
    QN_TRY(quern_context_wait(buffer->context));
    const double start = qn_seconds();
    QN_TRY(quern_msm(&sum, numbers, 1, qn_elements(numbers, 0, count), QUERN_SCALARS_FR));
    *seconds = qn_seconds() - start;
    return QUERN_OK;
}

quern_status qn_msm_probe(quern_context *context, uint64_t *size, double *seconds) {
    const uint64_t most = qn_min(1 << 22, context->memory.limit / 8 / sizeof(quern_g1));
    *size = qn_max(qn_min(*size, most), 1024);
    quern_buffer *buffer;
    QN_TRY(quern_buffer_create(context, *size * sizeof(quern_g1), &buffer));
    const quern_status status = time_msm(buffer, *size, seconds);
    quern_buffer_destroy(buffer);
    return status;
}

quern_status quern_msm_share(quern_context *context, uint64_t count, quern_share *share) {
    return qn_team_share(context, qn_msm_probe, count, share);
}

/* A rank's points. */
struct part {
    quern_slice bases, scalars;
    unsigned copies;
    quern_scalar_form form;
    uint64_t count, room; /* if it could pool its buckets */
    quern_g1 sum;
};

/* For each number of windows: a rank's cost if all pool their buckets, over its cost alone. */
struct bid {
    double ratios[QUERN_MSM_MAX_COPIES + 1];
};

/* The ranks must each run one operation, and run it once, which a cross-check does not. */
static quern_status make_bid(quern_context *context, struct part *part, struct bid *bid) {
    const struct qn_device_facts *facts = &context->facts;
    quern_context *owner = NULL;
    for (size_t windows = 0; windows < QN_COUNT(bid->ratios); windows++)
        bid->ratios[windows] = INFINITY;
    if (part->scalars.bytes)
        QN_TRY(qn_msm_check(part->bases, part->copies, part->scalars, part->form, &owner, &part->count));
    if (owner != context || context->twin || part->copies != 1 || part->count > QN_MSM_CPU_STRETCH)
        return QUERN_OK;
    QN_TRY(qn_scratch_room(context, 2 * quern_msm_need(context, part->count, 1), &part->room));
    const struct qn_msm_plan alone = qn_msm_plan(facts, part->count, 1, part->room);
    for (unsigned windows = QUERN_MSM_MIN_COPIES; windows <= QUERN_MSM_MAX_COPIES; windows++) {
        const struct qn_msm_plan plan =
            qn_msm_pooled_plan(facts, part->count, windows, quern_team_describe(context).size, part->room);
        if (plan.bytes <= part->room)
            bid->ratios[windows] = qn_msm_cost(facts, &plan) / qn_msm_cost(facts, &alone);
    }
    return QUERN_OK;
}

/* The windows that suit the worst-off rank best; or 0, unless every rank gains. */
static unsigned settle_bids(const struct bid *bids, unsigned size) {
    unsigned best = 0;
    double least = 1;
    for (unsigned windows = 0; windows < QN_COUNT(bids->ratios); windows++) {
        double worst = 0;
        for (unsigned rank = 0; rank < size; rank++)
            worst = fmax(worst, bids[rank].ratios[windows]);
        if (worst < least) {
            best = windows;
            least = worst;
        }
    }
    return best;
}

/* Alone, a rank with few points takes narrow windows, so as to have few buckets to reduce. Ranks that can
 * pass buckets to each other for much less than an addition pool them instead, and take wider ones. */
static quern_status agree_on_windows(quern_context *context, struct part *part, unsigned *windows) {
    const unsigned size = quern_team_describe(context).size;
    struct bid own;
    *windows = 0;
    if (size == 1 || !context->team->all_have_boards)
        return QUERN_OK;
    QN_TRY(make_bid(context, part, &own));
    struct bid *bids = malloc(size * sizeof *bids);
    if (!bids)
        return qn_fail_host_memory();
    const quern_status status = quern_team_gather(context, bids, &own, sizeof own);
    if (status == QUERN_OK)
        *windows = settle_bids(bids, size);
    free(bids);
    return status;
}

static quern_status sum_part(quern_context *context, struct part *part) {
    unsigned windows;
    QN_TRY(agree_on_windows(context, part, &windows));
    if (!windows)
        return part->scalars.bytes
                   ? quern_msm(&part->sum, part->bases, part->copies, part->scalars, part->form)
                   : QUERN_OK;
    const struct qn_msm_plan plan = qn_msm_pooled_plan(&context->facts, part->count, windows,
                                                       quern_team_describe(context).size, part->room);
    part->bases.bytes = part->count * sizeof(quern_g1);
    return qn_msm_operate(plan, &part->sum, part->bases, part->scalars, part->form);
}

quern_status quern_msm_shared(quern_context *context, quern_g1 *sum, quern_slice bases, unsigned copies,
                              quern_slice scalars, quern_scalar_form form) {
    QN_REQUIRE(context, "quern_msm_shared got no context");
    const unsigned size = quern_team_describe(context).size;
    struct part own = {.bases = bases, .scalars = scalars, .copies = copies, .form = form};
    quern_g1 *sums = malloc(size * sizeof *sums);
    qn_team_begin_job(context);
    quern_status status = qn_team_end_job(
        context, !sums  ? qn_fail_host_memory()
                 : !sum ? qn_fail(QUERN_INVALID, "quern_msm_shared has nowhere to put the sum")
                        : sum_part(context, &own));
    if (status == QUERN_OK)
        status = quern_team_gather(context, sums, &own.sum, sizeof own.sum);
    if (status == QUERN_OK && sums && sum)
        *sum = qn_g1_sum(sums, size);
    free(sums);
    return status;
}
