/* Launches a job of the probe. */
#include "workloads/probe/job.h"

#include "runtime/memory.h"
#include "support/bits.h"

static quern_status launch_on(quern_context *runner, const struct qn_probe_job *job) {
    const struct qn_device_facts *facts = &runner->facts;
    struct qn_launch launch = {.items = (uint32_t)qn_min(PROBE_ITEMS, facts->max_items),
                               .args = &job->args,
                               .args_bytes = sizeof job->args};
    uint64_t per_group = launch.items;
    switch (job->kind) {
    case QN_PROBE_BUTTERFLY:
        launch.kernel = QN_KERNEL_probe_integer_butterfly;
        per_group *= PROBE_VECTORS_PER_ITEM * qn_max(facts->vector_bytes / 4, 1);
        break;
    case QN_PROBE_HISTOGRAM:
        launch.kernel = QN_KERNEL_probe_integer_histogram_global;
        if (job->args.bins <= PROBE_MAX_SHARED_BINS && job->bytes[0] <= facts->shared_bytes) {
            launch.kernel = QN_KERNEL_probe_integer_histogram_shared;
            launch.shared_bytes = (uint32_t)job->bytes[0];
        }
        /* The items of a CPU's group take turns, and many would read the keys with a wide stride. */
        launch.items = facts->vector_bytes ? 1 : launch.items;
        per_group = PROBE_KEYS_PER_GROUP;
        QN_TRY(quern_buffer_fill(job->buffers[0], 0, 0, job->bytes[0], NULL));
        break;
    case QN_PROBE_PRODUCT:
        launch.kernel = QN_KERNEL_probe_integer_product;
        break;
    }
    launch.groups = (uint32_t)qn_divide_up(job->args.count, per_group);
    for (unsigned i = 0; i < job->buffer_count; i++)
        launch.buffers[i] = qn_job_span(job->buffers[i]);
    return qn_launch(runner, &launch);
}

quern_status qn_probe_run(const struct qn_probe_job *job) {
    quern_context *context = job->buffers[0]->context;
    QN_TRY(qn_trust(context, qn_probe_known_answers));
    struct qn_job held;
    QN_TRY(qn_job_begin(context, job->buffers, job->buffer_count, &held));
    if (held.runner != context)
        qn_report_fallback(context, "%s, so the %s ran on the CPU", qn_job_shortfall(&held).text, job->name);
    quern_status status = qn_trust(held.runner, qn_probe_known_answers);
    if (status == QUERN_OK)
        status = launch_on(held.runner, job);
    qn_job_end(&held);
    return status;
}
