/* A trace's columns, each from its own place in ordinary host memory, into one buffer. */
#include "cli/cases/bn254.h"
#include "support/bits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The largest go round the ring of pinned pieces, with columns that straddle them. */
static const struct sizes sizes = {"bytes a column", SIZES(0, 1, 64, 1001), SIZES(63, 65, 4096, 700001)};

struct job {
    quern_buffer *buffer;
    const void **columns;
    size_t count;
    uint64_t bytes_each;
};

/* The columns lie in the source from the last to the first. */
static quern_status start_job(struct job *job, quern_context *context, const char *source) {
    job->columns = (const void **)cli_allocate(job->count, sizeof *job->columns);
    for (size_t k = 0; k < job->count; k++)
        job->columns[k] = source + (job->count - 1 - k) * job->bytes_each;
    return quern_buffer_create(context, job->count * job->bytes_each, &job->buffer);
}

static void end_job(const struct job *job) {
    quern_buffer_destroy(job->buffer);
    free((void *)job->columns);
}

static quern_status run_job(void *argument) {
    const struct job *job = argument;
    return quern_buffer_write_parts(job->buffer, 0, job->columns, job->count, job->bytes_each);
}

static quern_status check_upload(struct trial *trial) {
    struct job job = {.count = 25 + trial_below(trial, 8), .bytes_each = trial->size};
    const uint64_t bytes = job.count * job.bytes_each;
    void *written = trial_integers(trial, "byte", bytes, 1, 0);
    quern_status status = start_job(&job, trial->context, trial_bytes(trial, bytes));
    if (status == QUERN_OK)
        status = run_job(&job);
    if (status == QUERN_OK)
        status = quern_buffer_read(job.buffer, 0, written, bytes, NULL);
    end_job(&job);
    return status;
}

static quern_status time_job(struct bench *bench, struct job *job, uint32_t *words, uint64_t count) {
    const uint64_t rows = job->bytes_each / sizeof *words;
    for (uint64_t i = 0; i < count; i++)
        words[i] = (uint32_t)((job->count - 1 - i / rows) * rows + i % rows); /* its place in the buffer */
    QN_TRY(start_job(job, bench->context, (const char *)words));
    QN_TRY(bench_measure(bench, NULL, run_job, job));
    snprintf(bench->note, sizeof bench->note, "%.1f GB/s",
             (double)(count * sizeof *words) / bench->seconds / 1e9);
    QN_TRY(quern_buffer_read(job->buffer, 0, words, count * sizeof *words, NULL));
    for (uint64_t i = 0; i < count; i++)
        if (words[i] != (uint32_t)i)
            snprintf(bench->wrong, sizeof bench->wrong, "a word is out of place");
    return QUERN_OK;
}

static quern_status bench_columns(struct bench *bench, unsigned log_rows) {
    const uint64_t count = qn_bit(bench->on_gpu ? 28 : 24);
    struct job job = {.count = count >> log_rows, .bytes_each = sizeof(uint32_t) << log_rows};
    uint32_t *words = cli_allocate(count, sizeof *words);
    const quern_status status = time_job(bench, &job, words, count);
    end_job(&job);
    free(words);
    return status;
}

static quern_status bench_tall(struct bench *bench) {
    return bench_columns(bench, 20);
}

static quern_status bench_short(struct bench *bench) {
    return bench_columns(bench, 5);
}

const struct operation column_operations[] = {
    {"upload", "columns from the host into one buffer", check_upload, &sizes, 0, bench_tall},
    {"upload-short", "the same, of 32 rows each", NULL, NULL, 0, bench_short},
    {0},
};
