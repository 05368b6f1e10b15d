/* The circle FFT, its inverse, and bit reversal. */
#include "quern/circle/fft.h"
#include "cli/operation.h"
#include "support/bits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_BYTES = 4, CHECKED_COLUMNS = 3, MOST_COLUMNS = 256 };

/* A stage takes 4 layers after those within a vector, and a pass 12 on a GPU and up to 16 on a CPU. */
static const struct sizes fft_sizes = {"log size", SIZES(1, 2, 3, 4, 5, 6, 7, 8, 9, 13),
                                       SIZES(10, 11, 12, 14, 15, 16, 17, 18, 20, 21)};
static const struct sizes reverse_sizes = {"log size", SIZES(0, 1, 2, 5, 6, 7), SIZES(9, 10, 11, 12, 17)};

struct job {
    quern_context *context;
    quern_buffer *input, *output;
    size_t count;
    bool inverse;
    quern_slice from[MOST_COLUMNS], to[MOST_COLUMNS];
};

/* Columns of `bytes` each, end to end. */
static quern_status create_columns(struct job *job, uint64_t bytes, quern_buffer **buffer,
                                   quern_slice *columns) {
    QN_TRY(quern_buffer_create(job->context, job->count * bytes, buffer));
    for (size_t c = 0; c < job->count; c++)
        columns[c] = (quern_slice){*buffer, c * bytes, bytes};
    return QUERN_OK;
}

static void destroy_columns(const struct job *job) {
    quern_buffer_destroy(job->input);
    quern_buffer_destroy(job->output);
}

static quern_status write_random(struct trial *trial, quern_buffer *buffer) {
    const size_t count = quern_buffer_bytes(buffer) / WORD_BYTES;
    uint32_t *words = trial_memory(trial, count, WORD_BYTES);
    for (size_t i = 0; i < count; i++) {
        const uint64_t draw = qn_random_next(&trial->random);
        words[i] = (uint32_t)((draw >> 60 ? draw : QUERN_M31_P - 1 + draw % 3) % QUERN_M31_P);
    }
    return quern_buffer_write(buffer, 0, words, count * WORD_BYTES, NULL);
}

static quern_status keep(struct trial *trial, const char *name, quern_buffer *buffer) {
    const uint64_t bytes = quern_buffer_bytes(buffer);
    return quern_buffer_read(buffer, 0, trial_integers(trial, name, bytes / WORD_BYTES, WORD_BYTES, 0), bytes,
                             NULL);
}

static quern_status try_transforms(struct trial *trial, struct job *job) {
    const unsigned log_blowup = (unsigned)trial_below(trial, trial->size < 18 ? 3 : 2);
    const uint32_t scale = (uint32_t)trial_below(trial, QUERN_M31_P);
    const uint32_t first_point = trial->size % 2 ? scale | 1 : QUERN_CANONIC;
    const uint64_t bytes = (uint64_t)WORD_BYTES << trial->size;
    QN_TRY(create_columns(job, bytes, &job->input, job->from));
    QN_TRY(create_columns(job, job->inverse ? bytes : bytes << log_blowup, &job->output, job->to));
    QN_TRY(write_random(trial, job->input));
    if (job->inverse) {
        QN_TRY(quern_circle_interpolate(job->to, job->from, job->count, log_blowup, scale));
        QN_TRY(quern_circle_interpolate_on(job->from, job->from, job->count, first_point));
    } else {
        QN_TRY(quern_circle_evaluate(job->to, job->from, job->count, scale));
        QN_TRY(quern_circle_evaluate_on(job->from, job->from, job->count, first_point));
    }
    QN_TRY(keep(trial, "word of the output", job->output));
    return keep(trial, "word transformed in place", job->input);
}

static quern_status check_transform(struct trial *trial, size_t count, bool inverse) {
    struct job job = {
        .context = trial->context, .count = trial->size < 18 ? count : qn_min(count, 2), .inverse = inverse};
    const quern_status status = try_transforms(trial, &job);
    destroy_columns(&job);
    return status;
}

static quern_status check_fft(struct trial *trial) {
    return check_transform(trial, trial->small && trial->size > 9 ? 1 : CHECKED_COLUMNS, false);
}

static quern_status check_ifft(struct trial *trial) {
    return check_transform(trial, trial->small && trial->size > 9 ? 1 : CHECKED_COLUMNS, true);
}

static quern_status try_reversal(struct trial *trial, struct job *job, unsigned element_bytes) {
    QN_TRY(create_columns(job, (uint64_t)element_bytes << trial->size, &job->input, job->from));
    QN_TRY(write_random(trial, job->input));
    QN_TRY(quern_bit_reverse(job->from, job->count, element_bytes));
    return keep(trial, "word", job->input);
}

static quern_status check_reversal(struct trial *trial) {
    static const unsigned element_bytes[] = {4, 16, 32};
    quern_status status = QUERN_OK;
    for (size_t k = 0; k < QN_COUNT(element_bytes) && status == QUERN_OK; k++) {
        struct job job = {.context = trial->context, .count = 2};
        status = try_reversal(trial, &job, element_bytes[k]);
        destroy_columns(&job);
    }
    return status;
}

static quern_status run_in_place(void *argument) {
    const struct job *job = argument;
    QN_TRY(job->inverse ? quern_circle_interpolate(job->from, job->from, job->count, 0, 1)
                        : quern_circle_evaluate(job->from, job->from, job->count, 1));
    return quern_context_wait(job->context);
}

static quern_status fill_columns(struct job *job, uint32_t *words, uint64_t bytes) {
    struct qn_random random = qn_random_from(1);
    QN_TRY(create_columns(job, bytes, &job->input, job->from));
    for (size_t c = 0; c < job->count; c++) {
        for (size_t i = 0; i < bytes / WORD_BYTES; i++)
            words[i] = (uint32_t)(qn_random_next(&random) % QUERN_M31_P);
        QN_TRY(quern_buffer_write(job->input, c * bytes, words, bytes, NULL));
    }
    return QUERN_OK;
}

/* Times the job, and then compares its last column, after one more run, with the baseline build's. */
static quern_status time_and_check(struct bench *bench, struct job *job, struct job *sample, uint32_t *words,
                                   uint64_t bytes) {
    uint32_t *theirs = words + bytes / WORD_BYTES;
    const uint64_t last = (job->count - 1) * bytes;
    QN_TRY(fill_columns(job, words, bytes));
    QN_TRY(bench_measure(bench, NULL, run_in_place, job));
    if (job->count == 0)
        return QUERN_OK;
    QN_TRY(quern_context_create(&(quern_options){.device = "cpu:baseline"}, &sample->context));
    QN_TRY(create_columns(sample, bytes, &sample->input, sample->from));
    QN_TRY(quern_buffer_read(job->input, last, words, bytes, NULL));
    QN_TRY(quern_buffer_write(sample->input, 0, words, bytes, NULL));
    QN_TRY(run_in_place(job));
    QN_TRY(run_in_place(sample));
    QN_TRY(quern_buffer_read(job->input, last, words, bytes, NULL));
    QN_TRY(quern_buffer_read(sample->input, 0, theirs, bytes, NULL));
    if (memcmp(words, theirs, bytes) != 0)
        snprintf(bench->wrong, sizeof bench->wrong, "its result differs from the CPU's baseline build");
    return QUERN_OK;
}

static quern_status bench_transform(struct bench *bench, bool batch, bool inverse) {
    const bool gpu = bench->on_gpu;
    const unsigned log_size = batch ? 20 : gpu ? 24 : 22;
    const size_t columns = !batch ? 1 : gpu ? MOST_COLUMNS : 32;
    quern_share share = {0, columns};
    if (bench->shared)
        QN_TRY(quern_circle_share(bench->context, columns, &share));
    struct job job = {.context = bench->context, .count = share.count, .inverse = inverse};
    struct job sample = {.count = 1, .inverse = inverse};
    uint32_t *words = cli_allocate((size_t)2 << log_size, WORD_BYTES);
    const quern_status status = time_and_check(bench, &job, &sample, words, (uint64_t)WORD_BYTES << log_size);
    free(words);
    destroy_columns(&job);
    destroy_columns(&sample);
    quern_context_destroy(sample.context);
    bench_add(bench, "{si si}", "log_size", (int)log_size, "columns", (int)columns);
    snprintf(bench->note, sizeof bench->note, "%zu x 2^%u, in place", columns, log_size);
    return status;
}

static quern_status bench_fft(struct bench *bench) {
    return bench_transform(bench, false, false);
}

static quern_status bench_ifft(struct bench *bench) {
    return bench_transform(bench, false, true);
}

static quern_status bench_fft_batch(struct bench *bench) {
    return bench_transform(bench, true, false);
}

static quern_status bench_ifft_batch(struct bench *bench) {
    return bench_transform(bench, true, true);
}

const struct operation fft_operations[] = {
    {"circle-fft", "the circle FFT, with extension and scaling", check_fft, &fft_sizes, 0, bench_fft},
    {"circle-ifft", "its inverse", check_ifft, &fft_sizes, 0, bench_ifft},
    {"circle-fft-batch", "the circle FFT of many columns", NULL, NULL, SHARED, bench_fft_batch},
    {"circle-ifft-batch", "its inverse", NULL, NULL, SHARED, bench_ifft_batch},
    {"bit-reverse", "bit reversal of columns", check_reversal, &reverse_sizes, 0, NULL},
    {0},
};
