/* The MSM's calls: the sum of its points, a range at a time, on one device or in a team. */
#include "algebra/msm/plan.h"

#include "algebra/lane_work.h"
#include "runtime/job.h"
#include "runtime/team/team.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_CPU_RANGE = 1 << 22 }; /* seconds of work, after which the progress callback is asked */

struct msm {
    const struct qn_msm_input *input;
    quern_context *context;
    uint64_t count;
    qn_point sum; /* affine, of the ranges so far */
};

static quern_status add_range(void *user, const quern_slice *ranges, uint64_t room) {
    struct msm *msm = user;
    const struct qn_curve *curve = msm->input->curve;
    const uint64_t count = ranges[1].bytes / curve->scalars->bytes;
    struct qn_msm_plan plan = qn_msm_plan(curve, &msm->context->facts, count, msm->input->copies, room);
    plan.args.integers = msm->input->form == QUERN_SCALARS_INTEGERS;
    qn_point before = {{0}};
    curve->add_affine(&before, &msm->sum);
    QN_TRY(qn_run_work(msm->context, &(struct qn_work){.name = "MSM",
                                                       .test = curve->msm_test,
                                                       .operands = {{QN_SCRATCH, NULL, 0, plan.bytes},
                                                                    {QN_READ, &ranges[0], 1, 0},
                                                                    {QN_READ, &ranges[1], 1, 0}},
                                                       .run = qn_msm_run_plan,
                                                       .request = &plan,
                                                       .result = &msm->sum,
                                                       .result_bytes = curve->affine_bytes}));
    if (count < msm->count) {
        curve->add_affine(&before, &msm->sum);
        curve->to_affine(&msm->sum, &before);
    }
    return QUERN_OK;
}

static quern_status add_ranges(struct msm *msm) {
    const struct qn_curve *curve = msm->input->curve;
    const struct qn_device_facts *facts = &msm->context->facts;
    const unsigned copies = msm->input->copies;
    const uint64_t longest = facts->info.is_gpu ? msm->count : qn_min(msm->count, LONGEST_CPU_RANGE);
    const struct qn_ranged_work work = {
        .inputs = {msm->input->bases, msm->input->scalars},
        .bytes_each = {copies * curve->affine_bytes, curve->scalars->bytes},
        .count = msm->count,
        .longest = longest,
        .scratch_bytes = qn_msm_need(curve, msm->context, longest, copies),
        .least_scratch = qn_msm_plan(curve, facts, qn_min(longest, QN_MSM_LEAST_CHUNK), copies, 0).bytes,
        .run = add_range,
        .user = msm};
    struct qn_job *job;
    QN_TRY(qn_job_create(msm->context, &(struct qn_job_kind){.name = "MSM", .test = curve->msm_test}, &job));
    const quern_status status = qn_job_run_ranges(job, &work);
    qn_job_destroy(job);
    return status;
}

static quern_status check_input(const struct qn_msm_input *input, quern_context **context, uint64_t *count) {
    QN_REQUIRE((unsigned)input->form <= QUERN_SCALARS_INTEGERS, "the scalars' form is neither of the two");
    QN_TRY(qn_msm_check_copies(input->copies));
    QN_TRY(qn_context_of(&input->scalars, context));
    QN_TRY(qn_rows_of(&input->scalars, 1, input->curve->scalars->bytes, "MSM", count));
    const struct qn_work work = {
        .name = "MSM", .operands = {{QN_READ, &input->bases, 1, 0}, {QN_READ, &input->scalars, 1, 0}}};
    QN_TRY(qn_check_slices(*context, &work));
    const uint64_t points = input->bases.bytes / (input->copies * input->curve->affine_bytes);
    QN_REQUIRE(*count <= points, "the MSM has %" PRIu64 " scalars, but %" PRIu64 " bases", *count, points);
    return QUERN_OK;
}

/* Says why a sum is off the curve: a base is, or else the device is wrong. */
static quern_status explain_invalid_sum(const struct msm *msm) {
    const struct qn_msm_input *input = msm->input;
    unsigned char some[16 << 10];
    const uint64_t each = input->curve->affine_bytes, points = msm->count * input->copies;
    for (uint64_t first = 0; first < points; first += sizeof some / each) {
        const uint64_t count = qn_min(sizeof some / each, points - first);
        QN_TRY(quern_buffer_read(input->bases.buffer, input->bases.offset + first * each, some, count * each,
                                 NULL));
        for (uint64_t i = 0; i < count; i++)
            QN_REQUIRE(input->curve->is_on_curve(some + i * each),
                       "base %" PRIu64
                       " of the MSM is not on the curve; a point is x and y in Montgomery form, %" PRIu64
                       " bytes in all, with no flag for infinity",
                       (first + i) / input->copies, each);
    }
    return qn_fail(QUERN_MISMATCH, "the sum of an MSM on %s is off the curve, though its bases are on it",
                   msm->context->facts.info.id);
}

quern_status qn_msm(void *sum, const struct qn_msm_input *input) {
    struct msm msm = {.input = input};
    QN_REQUIRE(sum, "the MSM has nowhere to put the sum");
    QN_TRY(check_input(input, &msm.context, &msm.count));
    QN_TRY(msm.count ? add_ranges(&msm) : QUERN_OK);
    if (!input->curve->is_on_curve(&msm.sum))
        return explain_invalid_sum(&msm);
    memcpy(sum, &msm.sum, input->curve->affine_bytes);
    return QUERN_OK;
}

quern_status qn_msm_batch(qn_point *sums, const struct qn_msm_input *inputs, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        QN_TRY(qn_msm(sums + i, inputs + i));
    return QUERN_OK;
}

uint64_t qn_msm_batch_need(const quern_context *context, const struct qn_msm_input *inputs, unsigned count) {
    uint64_t need = 0;
    for (const struct qn_msm_input *input = inputs; input < inputs + count; input++)
        need = qn_max(need, qn_msm_need(input->curve, context,
                                        input->scalars.bytes / input->curve->scalars->bytes, input->copies));
    return need;
}

quern_status qn_msm_shared(quern_context *context, void *sum, const struct qn_msm_input *input) {
    QN_REQUIRE(context, "the shared MSM got no context");
    const unsigned size = quern_team_describe(context).size;
    qn_point own = {{0}};
    void *sums = malloc(size * input->curve->affine_bytes);
    qn_team_begin_job(context);
    quern_status status =
        qn_team_end_job(context, !sums  ? qn_fail_host_memory()
                                 : !sum ? qn_fail(QUERN_INVALID, "the MSM has nowhere to put the sum")
                                 : input->scalars.bytes ? qn_msm(&own, input)
                                                        : QUERN_OK);
    if (status == QUERN_OK)
        status = quern_team_gather(context, sums, &own, input->curve->affine_bytes);
    if (status == QUERN_OK && sums && sum)
        qn_curve_sum(input->curve, sum, sums, NULL, size);
    free(sums);
    return status;
}
