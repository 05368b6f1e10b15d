/* Cuts work on long arrays into ranges, and streams those that wait in host memory. */
#include "runtime/sites.h"
#include "support/bits.h"

enum { LONGEST_STREAMED_RANGE = 1 << 24 };

struct plan {
    uint64_t length, room; /* of a range, and for its scratch memory */
    bool streams;
};

/* The windows get two fifths of the room. If the rest is too little, the work is left to fall back. */
static quern_status make_plan(quern_context *context, const struct qn_ranged_work *work, struct plan *plan) {
    uint64_t parked = 0, window_bytes_each = 0, room;
    bool away = false;
    for (int k = 0; k < QN_FEEDS; k++) {
        const quern_buffer *buffer = work->inputs[k].buffer;
        parked += buffer->parked ? buffer->bytes : 0;
        window_bytes_each += buffer->parked ? 2 * work->bytes_each[k] : 0;
        away |= buffer->away;
    }
    *plan = (struct plan){qn_min(work->count, work->longest), work->scratch_bytes, false};
    QN_TRY(qn_scratch_room(context, work->scratch_bytes + parked, &room));
    const bool fits = room == work->scratch_bytes + parked && !away && !context->too_full,
               is_hopeless = qn_may_leave_device(context) &&
                             (context->too_full || work->least_scratch > (parked ? room * 3 / 5 : room));
    if (fits || is_hopeless)
        return QUERN_OK;
    plan->room = room;
    plan->streams = window_bytes_each != 0;
    if (plan->streams) {
        const uint64_t most = qn_min(qn_max(room * 2 / 5 / window_bytes_each, 1), LONGEST_STREAMED_RANGE);
        plan->length = qn_divide_up(work->count, qn_divide_up(work->count, most));
        plan->room -= qn_min(room, plan->length * window_bytes_each);
    }
    return QUERN_OK;
}

static quern_slice range_of(const struct qn_ranged_work *work, const struct plan *plan, int k,
                            uint64_t first) {
    return (quern_slice){work->inputs[k].buffer, work->inputs[k].offset + first * work->bytes_each[k],
                         qn_min(plan->length, work->count - first) * work->bytes_each[k]};
}

quern_status qn_job_run_ranges(struct qn_job *job, const struct qn_ranged_work *work) {
    struct qn_feed *feeds = qn_job_site(job)->feeds;
    struct plan plan;
    QN_TRY(make_plan(job->context, work, &plan));
    for (int k = 0; k < QN_FEEDS && plan.streams; k++)
        QN_TRY(qn_feed_request(&feeds[k], range_of(work, &plan, k, 0)));
    for (uint64_t first = 0; first < work->count; first += plan.length) {
        quern_slice ranges[QN_FEEDS];
        for (int k = 0; k < QN_FEEDS; k++) {
            ranges[k] = range_of(work, &plan, k, first);
            if (plan.streams)
                QN_TRY(qn_feed_take(&feeds[k], &ranges[k]));
            if (plan.streams && first + plan.length < work->count)
                QN_TRY(qn_feed_request(&feeds[k], range_of(work, &plan, k, first + plan.length)));
        }
        if (first > 0)
            QN_TRY(qn_progress(job->context, job->kind.name, (double)first / (double)work->count));
        QN_TRY(work->run(work->user, ranges, plan.room));
    }
    return QUERN_OK;
}
