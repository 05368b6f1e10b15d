/* The MSM's call: the sum of one range of its points, or of several. */
#include "workloads/bn254/msm.h"

#include "runtime/job.h"

#include <inttypes.h>

struct job {
    quern_context *context;
    struct qn_msm_input input;
    uint64_t count;
    quern_g1 sum; /* of the ranges so far */
};

static quern_status add_range(void *user, const quern_slice *ranges, uint64_t room) {
    struct job *job = user;
    const struct qn_msm_input range = {ranges[0], ranges[1], job->input.copies, job->input.form};
    const uint64_t count = range.scalars.bytes / sizeof(quern_fr);
    quern_g1 part = {0};
    QN_TRY(qn_msm_operate(qn_msm_plan(&job->context->facts, count, range.copies, room), &range, &part));
    job->sum = count == job->count ? part : quern_g1_add(job->sum, part);
    return QUERN_OK;
}

static quern_status add_ranges(struct job *job) {
    const struct qn_device_facts *facts = &job->context->facts;
    const unsigned copies = job->input.copies;
    const uint64_t longest = facts->info.is_gpu ? job->count : qn_min(job->count, QN_MSM_CPU_STRETCH);
    struct qn_job *made;
    QN_TRY(qn_job_create(job->context, &(struct qn_job_kind){.name = "MSM", .test = qn_msm_test}, &made));
    const quern_status status = qn_job_run_ranges(
        made, &(struct qn_ranged_work){
                  .inputs = {job->input.bases, job->input.scalars},
                  .bytes_each = {copies * sizeof(quern_g1), sizeof(quern_fr)},
                  .count = job->count,
                  .longest = longest,
                  .scratch_bytes = quern_msm_need(job->context, longest, copies),
                  .least_scratch = qn_msm_plan(facts, qn_min(longest, QN_MSM_LEAST_CHUNK), copies, 0).bytes,
                  .run = add_range,
                  .user = job});
    qn_job_destroy(made);
    return status;
}

static quern_status check_input(const struct qn_msm_input *input, quern_context **context, uint64_t *count) {
    QN_REQUIRE((unsigned)input->form <= QUERN_SCALARS_INTEGERS, "the scalars' form is neither of the two");
    QN_TRY(qn_msm_check_copies(input->copies));
    QN_TRY(qn_vector_of("MSM", input->scalars, context, count));
    QN_TRY(qn_check_slices(*context, &(struct qn_work){.name = "MSM",
                                                       .operands = {{QN_READ, &input->bases, 1, 0},
                                                                    {QN_READ, &input->scalars, 1, 0}}}));
    const uint64_t points = input->bases.bytes / (input->copies * sizeof(quern_g1));
    QN_REQUIRE(*count <= points, "the MSM has %" PRIu64 " scalars, but %" PRIu64 " bases", *count, points);
    return QUERN_OK;
}

/* Says why a sum is off the curve: a base is, or else the device is wrong. */
static quern_status explain_invalid_sum(const struct job *job) {
    enum { AT_ONCE = 256 };
    const quern_slice bases = job->input.bases;
    const uint64_t points = job->count * job->input.copies;
    for (uint64_t first = 0; first < points; first += AT_ONCE) {
        quern_g1 some[AT_ONCE];
        const uint64_t count = qn_min(AT_ONCE, points - first);
        QN_TRY(quern_buffer_read(bases.buffer, bases.offset + first * sizeof *some, some,
                                 count * sizeof *some, NULL));
        for (uint64_t i = 0; i < count; i++)
            QN_REQUIRE(quern_g1_is_valid(some[i]),
                       "base %" PRIu64
                       " of the MSM is not on the curve; a point is x and y in Montgomery form, "
                       "64 bytes in all, with no flag for infinity",
                       (first + i) / job->input.copies);
    }
    return qn_fail(QUERN_MISMATCH, "the sum of an MSM on %s is off the curve, though its bases are on it",
                   job->context->facts.info.id);
}

quern_status quern_msm(quern_g1 *sum, quern_slice bases, unsigned copies, quern_slice scalars,
                       quern_scalar_form form) {
    struct job job = {.input = {bases, scalars, copies, form}};
    QN_REQUIRE(sum, "quern_msm has nowhere to put the sum");
    QN_TRY(check_input(&job.input, &job.context, &job.count));
    QN_TRY(job.count ? add_ranges(&job) : QUERN_OK);
    if (!quern_g1_is_valid(job.sum))
        return explain_invalid_sum(&job);
    *sum = job.sum;
    return QUERN_OK;
}
