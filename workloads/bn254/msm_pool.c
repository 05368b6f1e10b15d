/* Whether a team pools the buckets of an MSM, and with which windows.
 *
 * Alone, a rank with few points takes narrow windows, so as to have few buckets to reduce. CPUs of one host
 * can pass a bucket on for much less than an addition, so they divide the reduction, and take wider windows.
 */
#include "runtime/memory.h"
#include "runtime/team/team.h"
#include "workloads/bn254/msm.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* For each number of windows: a rank's cost if all pool their buckets, over its cost alone. */
struct bid {
    double ratios[QUERN_MSM_MAX_COPIES + 1];
};

/* Small or repeated scalars leave most buckets empty, and then more buckets only cost. A sample tells: few of
 * its scalars differ in their upper half. */
static quern_status fills_buckets(const struct qn_msm_input *input, uint64_t count, bool *fills) {
    enum { SAMPLES = 16, UPPER_LIMB = 2 };
    struct {
        quern_fr scalar;
        uint64_t upper[SAMPLES];
    } sample;
    unsigned different = 0;
    quern_status status = QUERN_OK;
    for (uint64_t k = 0; k < SAMPLES && status == QUERN_OK; k++) {
        const quern_slice one = qn_elements(input->scalars, (k * (count / SAMPLES) + k) % count, 1);
        status = quern_buffer_read(one.buffer, one.offset, &sample.scalar, one.bytes, NULL);
        if (input->form == QUERN_SCALARS_FR)
            quern_fr_to_integer(sample.scalar.limbs, sample.scalar);
        sample.upper[different] = sample.scalar.limbs[UPPER_LIMB];
        unsigned first = 0;
        while (sample.upper[first] != sample.upper[different])
            first++;
        different += first == different;
    }
    explicit_bzero(&sample, sizeof sample);
    *fills = different > SAMPLES / 2;
    return status;
}

/* The rank's scalars, or 0 if it cannot pool. Each rank must run one operation, and run it once, which a
 * cross-check does not. */
static quern_status count_to_pool(quern_context *context, const struct qn_msm_input *input, uint64_t *count) {
    quern_context *owner = NULL;
    bool fills = false;
    if (input->scalars.bytes)
        QN_TRY(qn_msm_check(input, &owner, count));
    if (owner == context && !context->twin && input->copies == 1 && *count <= QN_MSM_CPU_STRETCH)
        QN_TRY(fills_buckets(input, *count, &fills));
    if (!fills)
        *count = 0;
    return QUERN_OK;
}

/* With a count of 0 the rank refuses all. */
static struct bid bid_for(const quern_context *context, uint64_t count, uint64_t room) {
    const struct qn_device_facts *facts = &context->facts;
    const struct qn_msm_plan alone = qn_msm_plan(facts, count, 1, room);
    struct bid bid;
    for (unsigned windows = 0; windows < QN_COUNT(bid.ratios); windows++) {
        bid.ratios[windows] = INFINITY;
        if (count == 0 || windows < QUERN_MSM_MIN_COPIES)
            continue;
        const struct qn_msm_plan plan =
            qn_msm_pooled_plan(facts, count, windows, quern_team_describe(context).size, room);
        if (plan.bytes <= room)
            bid.ratios[windows] = qn_msm_cost(facts, &plan) / qn_msm_cost(facts, &alone);
    }
    return bid;
}

/* The windows that suit the worst-off rank best; or 0, unless every rank gains. */
static unsigned settle(const struct bid *bids, unsigned size) {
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

quern_status qn_msm_agree_to_pool(quern_context *context, const struct qn_msm_input *input,
                                  struct qn_msm_plan *plan) {
    const unsigned size = quern_team_describe(context).size;
    uint64_t count = 0, room = 0;
    plan->ranks = 1;
    if (size == 1 || !context->team->all_have_boards)
        return QUERN_OK;
    QN_TRY(count_to_pool(context, input, &count));
    if (count)
        QN_TRY(qn_scratch_room(context, 2 * quern_msm_need(context, count, 1), &room));
    const struct bid own = bid_for(context, count, room);
    struct bid *bids = malloc(size * sizeof *bids);
    if (!bids)
        return qn_fail_host_memory();
    const quern_status status = quern_team_gather(context, bids, &own, sizeof own);
    const unsigned windows = status == QUERN_OK ? settle(bids, size) : 0;
    free(bids);
    if (windows)
        *plan = qn_msm_pooled_plan(&context->facts, count, windows, size, room);
    return status;
}
