/* Users' kernels, by the samples in cli/kernels/. */
#include "cli/cases/bn254.h"
#include "cli/kernels/launches.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct sizes counts = {"elements", SIZES(0, 1, 255, 257, 4097), SIZES(256, 4096, 1000003)};
static const struct sizes sides = {"points a side", SIZES(0, 1, 2, 9), SIZES(255, 257, 1001)};
static const struct sizes products = {"elements", SIZES(0, 1, 257), SIZES(256, 10007)};

struct job {
    quern_context *context;
    enum sample sample;
    sample_args args;
    quern_launch launch;
    void *inputs[3]; /* by operand */
};

static quern_status set_up(struct job *job, struct qn_random *random, uint64_t size) {
    job->launch = sample_launch(job->sample, size, &job->args);
    for (int k = 0; job->launch.operands[k].access; k++) {
        quern_slice *slice = &job->launch.operands[k].slice;
        QN_TRY(quern_buffer_create(job->context, slice->bytes, &slice->buffer));
        if (k == 0)
            continue;
        job->inputs[k] = cli_allocate(slice->bytes, 1);
        sample_draw(job->sample, random, job->inputs[k], slice->bytes);
        QN_TRY(quern_buffer_write(slice->buffer, 0, job->inputs[k], slice->bytes, NULL));
    }
    return QUERN_OK;
}

static quern_status finish(const struct job *job, quern_status status) {
    for (size_t k = 0; k < QN_COUNT(job->inputs); k++) {
        quern_buffer_destroy(job->launch.operands[k].slice.buffer);
        free(job->inputs[k]);
    }
    return status;
}

static quern_status run(void *argument) {
    const struct job *job = argument;
    QN_TRY(quern_kernel_launch(job->context, &job->launch));
    return quern_context_wait(job->context);
}

static quern_status try_sample(struct trial *trial, struct job *job) {
    QN_TRY(set_up(job, &trial->random, trial->size));
    QN_TRY(run(job));
    const quern_slice output = job->launch.operands[0].slice;
    return quern_buffer_read(output.buffer, 0, trial_integers(trial, "words", output.bytes / 4, 4, 0),
                             output.bytes, NULL);
}

static quern_status check_sample(struct trial *trial, enum sample sample) {
    struct job job = {.context = trial->context, .sample = sample, .args.rounds = 3};
    return finish(&job, try_sample(trial, &job));
}

/* Output `at` of a kernel over floats. */
static float expected(const struct job *job, uint64_t at) {
    const float *x = job->inputs[1], *y = job->inputs[2], scale = job->args.scale;
    const uint64_t width = qn_max(job->args.width, 1), count = job->args.count;
    if (job->sample == SAMPLE_TRIAD)
        return x[at] + scale * y[at];
    float sum = 0;
    if (job->sample == SAMPLE_SUM) {
        for (uint64_t k = at * SUM_TERMS_PER_GROUP; k < qn_min((at + 1) * SUM_TERMS_PER_GROUP, count); k++)
            sum += x[k];
        return sum;
    }
    sum += at >= width ? x[at - width] - x[at] : 0;
    sum += at + width < count ? x[at + width] - x[at] : 0;
    sum += at % width > 0 ? x[at - 1] - x[at] : 0;
    sum += at % width + 1 < width ? x[at + 1] - x[at] : 0;
    return x[at] + scale * sum;
}

static quern_status time_sample(struct bench *bench, struct job *job, unsigned log_size) {
    struct qn_random random = qn_random_from(1);
    QN_TRY(set_up(job, &random, qn_bit(job->sample == SAMPLE_STENCIL ? log_size / 2 : log_size)));
    QN_TRY(bench_measure(bench, NULL, run, job));
    const quern_operand *operands = job->launch.operands;
    const uint64_t bytes = operands[0].slice.bytes;
    const double per_second =
        (double)(bytes + operands[1].slice.bytes + operands[2].slice.bytes) / bench->seconds;
    bench_add(bench, "{sisf}", "log_size", (int)qn_log2(job->args.count), "bytes_per_second", per_second);
    snprintf(bench->note, sizeof bench->note, "2^%u floats, %.0f GB/s", qn_log2(job->args.count),
             per_second / 1e9);
    float *got = cli_allocate(bytes, 1);
    const quern_status status = quern_buffer_read(operands[0].slice.buffer, 0, got, bytes, NULL);
    for (uint64_t at = 0; at < bytes / sizeof *got && status == QUERN_OK && !bench->wrong[0]; at++)
        if (got[at] != expected(job, at))
            snprintf(bench->wrong, sizeof bench->wrong, "output %lu is %g", (unsigned long)at, got[at]);
    free(got);
    return status;
}

static quern_status bench_sample(struct bench *bench, enum sample sample) {
    struct job job = {.context = bench->context, .sample = sample};
    return finish(&job, time_sample(bench, &job, bench_log_size(bench, 26, 24)));
}

static quern_status check_triad(struct trial *trial) {
    return check_sample(trial, SAMPLE_TRIAD);
}

static quern_status check_sum(struct trial *trial) {
    return check_sample(trial, SAMPLE_SUM);
}

static quern_status check_stencil(struct trial *trial) {
    return check_sample(trial, SAMPLE_STENCIL);
}

static quern_status check_product(struct trial *trial) {
    return check_sample(trial, SAMPLE_PRODUCT);
}

static quern_status bench_triad(struct bench *bench) {
    return bench_sample(bench, SAMPLE_TRIAD);
}

static quern_status bench_sum(struct bench *bench) {
    return bench_sample(bench, SAMPLE_SUM);
}

static quern_status bench_stencil(struct bench *bench) {
    return bench_sample(bench, SAMPLE_STENCIL);
}

const struct operation kernel_operations[] = {
    {"kernel-triad", "a user's kernel: STREAM's triad", check_triad, &counts, 0, bench_triad},
    {"kernel-sum", "a user's kernel: a reduction", check_sum, &counts, 0, bench_sum},
    {"kernel-stencil", "a user's kernel: a stencil of five points", check_stencil, &sides, 0, bench_stencil},
    {"kernel-product", "a user's kernel: products of 256 bits", check_product, &products, 0, NULL},
    {0},
};
