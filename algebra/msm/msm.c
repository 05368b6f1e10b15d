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

/* The operand that is a slice, which becomes the next unless it is one already. */
static unsigned operand_of(struct qn_work *work, const quern_slice *slice) {
    unsigned k = 1;
    while (work->operands[k].access && memcmp(work->operands[k].slices, slice, sizeof *slice) != 0)
        k++;
    work->operands[k] = (struct qn_operand){QN_READ, slice, 1, 0};
    return k;
}

static quern_status run_batch(quern_context *context, struct qn_msm_batch batch,
                              const struct qn_msm_input *inputs, qn_point *sums) {
    struct qn_work work = {.name = "MSM",
                           .test = inputs->curve->msm_test,
                           .operands = {{QN_WORKSPACE, NULL, 0, qn_msm_bytes(batch.parts)}},
                           .run = qn_msm_run_batch,
                           .request = &batch,
                           .result = sums,
                           .result_bytes = batch.count * sizeof *sums};
    for (unsigned i = 0; i < batch.count; i++) {
        batch.plans[i].args.integers = inputs[i].form == QUERN_SCALARS_INTEGERS;
        batch.plans[i].bases = operand_of(&work, &inputs[i].bases);
        batch.plans[i].scalars = operand_of(&work, &inputs[i].scalars);
    }
    memset(sums, 0, work.result_bytes);
    return qn_run_work(context, &work);
}

static quern_status add_range(void *user, const quern_slice *ranges, uint64_t room) {
    struct msm *msm = user;
    const struct qn_curve *curve = msm->input->curve;
    const struct qn_msm_input input = {curve, ranges[0], msm->input->copies, ranges[1], msm->input->form};
    const uint64_t count = ranges[1].bytes / curve->scalars->bytes;
    const struct qn_msm_plan plan = qn_msm_plan(curve, msm->context, count, input.copies, room);
    qn_point before = {{0}};
    curve->add_affine(&before, &msm->sum);
    QN_TRY(run_batch(msm->context, (struct qn_msm_batch){{plan}, 1, plan.parts}, &input, &msm->sum));
    if (count < msm->count) {
        curve->add_affine(&before, &msm->sum);
        curve->to_affine(&msm->sum, &before);
    }
    return QUERN_OK;
}

static quern_status start_job(const struct msm *msm, struct qn_job **job) {
    return qn_job_create(msm->context,
                         &(struct qn_job_kind){.name = "MSM", .test = msm->input->curve->msm_test}, job);
}

static uint64_t longest_range(const struct msm *msm) {
    return msm->context->facts.info.is_gpu ? msm->count : qn_min(msm->count, LONGEST_CPU_RANGE);
}

static quern_status add_ranges(struct msm *msm) {
    const struct qn_curve *curve = msm->input->curve;
    const unsigned copies = msm->input->copies;
    const uint64_t longest = longest_range(msm);
    const struct qn_ranged_work work = {
        .inputs = {msm->input->bases, msm->input->scalars},
        .bytes_each = {copies * curve->affine_bytes, curve->scalars->bytes},
        .count = msm->count,
        .longest = longest,
        .scratch_bytes = qn_msm_need(curve, msm->context, longest, copies),
        .least_scratch = qn_msm_bytes(
            qn_msm_plan(curve, msm->context, qn_min(longest, QN_MSM_LEAST_CHUNK), copies, 0).parts),
        .run = add_range,
        .user = msm};
    struct qn_job *job;
    QN_TRY(start_job(msm, &job));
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

/* Whether one piece of work can do it all: no input is empty, waits in host memory or needs ranges, they have
 * operands enough, and the scratch memory is there. */
static quern_status can_run_together(struct msm *msms, unsigned count, bool *can) {
    quern_context *context = msms->context;
    const struct qn_msm_input *inputs = msms->input;
    unsigned operands = 1;
    *can = false;
    for (unsigned i = 0; i < count; i++) {
        operands +=
            i > 0 && memcmp(&inputs[i].scalars, &inputs[i - 1].scalars, sizeof(quern_slice)) == 0 ? 1 : 2;
        if (msms[i].count == 0 || msms[i].count > longest_range(&msms[i]) || operands > QN_OPERANDS ||
            qn_is_off_device(inputs[i].bases.buffer) || qn_is_off_device(inputs[i].scalars.buffer))
            return QUERN_OK;
    }
    const uint64_t need = qn_msm_batch_need(context, inputs, count);
    uint64_t room;
    QN_TRY(qn_scratch_room(context, need, &room));
    *can = room == need;
    return QUERN_OK;
}

quern_status qn_msm_batch(qn_point *sums, const struct qn_msm_input *inputs, unsigned count) {
    struct msm msms[QN_MSM_MOST_IN_BATCH];
    if (count == 0)
        return QUERN_OK;
    for (unsigned i = 0; i < count; i++) {
        msms[i] = (struct msm){.input = &inputs[i]};
        QN_TRY(check_input(&inputs[i], &msms[i].context, &msms[i].count));
        struct qn_job *job; /* for the known-answer test of each curve */
        QN_TRY(start_job(&msms[i], &job));
        qn_job_destroy(job);
    }
    bool together;
    QN_TRY(can_run_together(msms, count, &together));
    if (together)
        QN_TRY(run_batch(msms->context, qn_msm_plan_batch(msms->context, inputs, count), inputs, sums));
    for (unsigned i = 0; i < count; i++) {
        if (!together)
            QN_TRY(qn_msm(&sums[i], &inputs[i]));
        else if (!inputs[i].curve->is_on_curve(&sums[i]))
            return explain_invalid_sum(&msms[i]);
    }
    return QUERN_OK;
}

uint64_t qn_msm_batch_need(const quern_context *context, const struct qn_msm_input *inputs, unsigned count) {
    return qn_msm_bytes(qn_msm_plan_batch(context, inputs, count).parts);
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
