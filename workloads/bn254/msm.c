/* The MSM's call: in one operation where its slices are on the device, and otherwise stretch by stretch. */
#include "workloads/bn254/msm.h"

#include "runtime/feed.h"

#include <inttypes.h>

enum { MOST_STRETCH = 1 << 24 };

struct job {
    quern_context *context;
    struct qn_msm_input input;
    uint64_t count;
    uint64_t stretch; /* points in one operation */
    uint64_t room;    /* for its scratch memory */
    bool streaming;
    struct qn_feed feeds[2]; /* of the bases, and of the scalars */
};

static uint64_t base_bytes(const struct job *job) {
    return job->input.copies * sizeof(quern_g1);
}

static uint64_t parked_bytes(quern_slice slice) {
    return slice.buffer->parked ? slice.buffer->bytes : 0;
}

/* Whether even the smallest chunks would not fit, so that the job is the CPU's. */
static bool is_hopeless(const struct job *job, uint64_t room) {
    return qn_may_leave_device(job->context) &&
           (job->context->too_full ||
            qn_msm_plan(&job->context->facts, job->stretch, job->input.copies, 0).bytes > room);
}

/* The windows get two fifths of the room. */
static void plan_streaming(struct job *job) {
    const uint64_t window_bytes = 2 * ((job->input.bases.buffer->parked ? base_bytes(job) : 0) +
                                       (job->input.scalars.buffer->parked ? sizeof(quern_fr) : 0));
    const uint64_t most = qn_min(qn_max(job->room * 2 / 5 / qn_max(window_bytes, 1), 1), MOST_STRETCH);
    job->streaming = true;
    job->stretch = qn_divide_up(job->count, qn_divide_up(job->count, most));
    job->room -= qn_min(job->room, job->stretch * window_bytes);
    job->feeds[0].window_bytes = job->stretch * base_bytes(job);
    job->feeds[1].window_bytes = job->stretch * sizeof(quern_fr);
}

static quern_status plan_stretches(struct job *job) {
    quern_context *context = job->context;
    job->stretch = context->facts.info.is_gpu ? job->count : qn_min(job->count, QN_MSM_CPU_STRETCH);
    const uint64_t wanted = quern_msm_need(context, job->stretch, job->input.copies),
                   parked = parked_bytes(job->input.bases) + parked_bytes(job->input.scalars);
    const bool away = job->input.bases.buffer->away || job->input.scalars.buffer->away;
    QN_TRY(qn_scratch_room(context, wanted + parked, &job->room));
    const bool fits = job->room == wanted + parked && !away && !context->too_full;
    if (fits || is_hopeless(job, parked ? job->room * 3 / 5 : job->room)) {
        job->room = wanted;
    } else if (parked) {
        plan_streaming(job);
        if (!away)
            qn_report_fallback(context, QN_STREAMED,
                               "%s is short of memory, so an MSM's input waits in host memory",
                               context->facts.info.id);
    }
    return QUERN_OK;
}

/* The bases and the scalars of the stretch that starts at `first`. */
static void cut(const struct job *job, uint64_t first, quern_slice slices[2]) {
    const uint64_t count = qn_min(job->stretch, job->count - first);
    slices[0] = (quern_slice){job->input.bases.buffer, job->input.bases.offset + first * base_bytes(job),
                              count * base_bytes(job)};
    slices[1] = qn_elements(job->input.scalars, first, count);
}

static quern_status request(struct job *job, uint64_t first) {
    quern_slice slices[2];
    cut(job, first, slices);
    for (int k = 0; k < 2 && job->streaming; k++)
        QN_TRY(qn_feed_request(&job->feeds[k], slices[k]));
    return QUERN_OK;
}

static quern_status sum_stretch(const struct job *job, const quern_slice slices[2], quern_g1 *sum) {
    const struct qn_msm_plan plan =
        qn_msm_plan(&job->context->facts, qn_min(job->stretch, job->count), job->input.copies, job->room);
    return qn_msm_operate(
        plan, &(struct qn_msm_input){slices[0], slices[1], job->input.copies, job->input.form}, sum);
}

static quern_status sum_stretches(struct job *job, quern_g1 *sum) {
    QN_TRY(qn_trust(job->context, qn_msm_test));
    QN_TRY(plan_stretches(job));
    QN_TRY(request(job, 0));
    for (uint64_t first = 0; first < job->count; first += job->stretch) {
        quern_slice slices[2];
        quern_g1 part = {0};
        cut(job, first, slices);
        for (int k = 0; k < 2 && job->streaming; k++)
            QN_TRY(qn_feed_take(&job->feeds[k], &slices[k]));
        if (first + job->stretch < job->count)
            QN_TRY(request(job, first + job->stretch));
        if (first > 0)
            QN_TRY(qn_progress(job->context, "MSM", (double)first / (double)job->count));
        QN_TRY(sum_stretch(job, slices, &part));
        *sum = first ? quern_g1_add(*sum, part) : part;
    }
    return QUERN_OK;
}

static quern_status check_input(const struct qn_msm_input *input, quern_context **context, uint64_t *count) {
    QN_REQUIRE((unsigned)input->form <= QUERN_SCALARS_INTEGERS, "the scalars' form is neither of the two");
    QN_TRY(qn_msm_check_copies(input->copies));
    QN_TRY(qn_vector_of("MSM", input->scalars, context, count));
    QN_TRY(qn_check_slices(*context, &(struct qn_operation){.name = "MSM",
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
    quern_g1 total = {0};
    const quern_status status = job.count ? sum_stretches(&job, &total) : QUERN_OK;
    qn_feed_close(&job.feeds[0]);
    qn_feed_close(&job.feeds[1]);
    QN_TRY(status);
    if (!quern_g1_is_valid(total))
        return explain_invalid_sum(&job);
    *sum = total;
    return QUERN_OK;
}
