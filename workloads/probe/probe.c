/* The probe's public functions: each describes a job, which is checked, launched and, if asked, repeated. */
#include "quern/probe.h"

#include "kernels/probe/args.h"
#include "runtime/memory.h"
#include "support/bits.h"
#include "workloads/probe/job.h"

#include <inttypes.h>

static quern_status check_buffers(const struct qn_probe_job *job) {
    for (unsigned i = 0; i < job->buffer_count; i++) {
        const quern_buffer *buffer = job->buffers[i];
        QN_REQUIRE(buffer, "a buffer of the %s is NULL", job->name);
        QN_REQUIRE(buffer->context == job->buffers[0]->context,
                   "the buffers of the %s belong to different contexts", job->name);
        QN_REQUIRE(buffer->bytes >= job->bytes[i],
                   "argument %u of the %s needs %" PRIu64 " bytes, and that buffer has %" PRIu64, i + 1,
                   job->name, job->bytes[i], buffer->bytes);
        for (unsigned j = 0; j < i; j++)
            QN_REQUIRE(buffer != job->buffers[j], "the %s was given one buffer twice", job->name);
    }
    return QUERN_OK;
}

static quern_status run(const struct qn_probe_job *job) {
    QN_REQUIRE(job->args.count <= QUERN_PROBE_MAX_COUNT,
               "the %s takes fewer than 2^32 elements, not %" PRIu64, job->name, (uint64_t)job->args.count);
    QN_REQUIRE(job->args.rounds <= QUERN_PROBE_MAX_ROUNDS, "the %s takes at most %d rounds, not %u",
               job->name, QUERN_PROBE_MAX_ROUNDS, job->args.rounds);
    QN_TRY(check_buffers(job));
    return job->buffers[0]->context->twin ? qn_probe_run_twice(job) : qn_probe_run(job);
}

quern_status quern_probe_butterfly(quern_buffer *a, quern_buffer *b, quern_buffer *twiddles, uint64_t count,
                                   uint32_t rounds) {
    return run(&(struct qn_probe_job){.kind = QN_PROBE_BUTTERFLY,
                                      .name = "butterfly",
                                      .args = {.count = count, .rounds = rounds},
                                      .buffers = {a, b, twiddles},
                                      .bytes = {4 * count, 4 * count, 4 * count},
                                      .buffer_count = 3,
                                      .result_count = 2,
                                      .element_bytes = 4});
}

quern_status quern_probe_histogram(quern_buffer *bins, quern_buffer *keys, uint64_t count,
                                   unsigned log_bins) {
    QN_REQUIRE(log_bins <= QUERN_PROBE_MAX_LOG_BINS, "the histogram takes at most 2^%d bins, not 2^%u",
               QUERN_PROBE_MAX_LOG_BINS, log_bins);
    return run(&(struct qn_probe_job){.kind = QN_PROBE_HISTOGRAM,
                                      .name = "histogram",
                                      .args = {.count = count, .bins = (uint32_t)qn_bit(log_bins)},
                                      .buffers = {bins, keys},
                                      .bytes = {4 * qn_bit(log_bins), 4 * count},
                                      .buffer_count = 2,
                                      .result_count = 1,
                                      .element_bytes = 4});
}

quern_status quern_probe_product(quern_buffer *a, quern_buffer *b, uint64_t count, uint32_t rounds) {
    return run(&(struct qn_probe_job){.kind = QN_PROBE_PRODUCT,
                                      .name = "product",
                                      .args = {.count = count, .rounds = rounds},
                                      .buffers = {a, b},
                                      .bytes = {32 * count, 32 * count},
                                      .buffer_count = 2,
                                      .result_count = 1,
                                      .element_bytes = 32});
}
