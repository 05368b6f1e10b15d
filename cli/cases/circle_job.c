/* Makes the data of the circle's cases, and runs them for `check` and `bench`. */
#include "cli/cases/circle_job.h"

#include <stdio.h>
#include <stdlib.h>

enum { PIECE_WORDS = 1 << 16 };

const struct sizes circle_domain_sizes = {"log size", SIZES(1, 2, 3, 4, 5, 6, 7, 8),
                                          SIZES(9, 10, 11, 12, 13, 14, 16, 18)};

/* One in 16 is 0, 1 or p - 1. */
static uint32_t draw_word(struct circle_job *job) {
    const uint64_t draw = qn_random_next(job->random);
    return (uint32_t)((draw >> 60 ? draw : QUERN_M31_P - 1 + draw % 3) % QUERN_M31_P);
}

quern_qm31 circle_draw_qm31(struct circle_job *job) {
    quern_qm31 value;
    for (int c = 0; c < 4; c++)
        value.c[c] = 1 + (uint32_t)(qn_random_next(job->random) % (QUERN_M31_P - 1));
    return value;
}

quern_circle_point circle_draw_point(struct circle_job *job) {
    const quern_qm31 x = circle_draw_qm31(job);
    return (quern_circle_point){x, circle_draw_qm31(job)};
}

quern_status circle_make_slices(struct circle_job *job, quern_slice *slices, size_t count, uint64_t words,
                                bool input) {
    const uint64_t pitch = qn_divide_up(words, 4) * 4, total = count * pitch;
    quern_buffer **buffer = &job->buffers[job->buffer_count++];
    QN_TRY(quern_buffer_create(job->context, total * WORD_BYTES, buffer));
    for (size_t k = 0; k < count; k++)
        slices[k] = (quern_slice){*buffer, k * pitch * WORD_BYTES, words * WORD_BYTES};
    uint32_t *piece = cli_allocate(PIECE_WORDS, WORD_BYTES);
    quern_status status = QUERN_OK;
    for (uint64_t done = 0; input && done < total && status == QUERN_OK; done += PIECE_WORDS) {
        const uint64_t length = qn_min(PIECE_WORDS, total - done);
        for (size_t i = 0; i < length; i++)
            piece[i] = draw_word(job);
        status = quern_buffer_write(*buffer, done * WORD_BYTES, piece, length * WORD_BYTES, NULL);
    }
    free(piece);
    return status;
}

quern_status circle_make_secure(struct circle_job *job, quern_secure_column *column, uint64_t rows,
                                bool input) {
    return circle_make_slices(job, column->coordinates, 4, rows, input);
}

quern_status circle_make_polynomials(struct circle_job *job, unsigned log_size) {
    job->point = circle_draw_point(job);
    return circle_make_slices(job, job->columns, job->count, qn_bit(log_size), true);
}

quern_status circle_clear_output(const struct circle_job *job) {
    quern_buffer *buffer = job->out.coordinates->buffer;
    return quern_buffer_fill(buffer, 0, 0, quern_buffer_bytes(buffer), NULL);
}

static void release(const struct circle_job *job) {
    for (size_t i = 0; i < job->buffer_count; i++)
        quern_buffer_destroy(job->buffers[i]);
}

quern_status circle_keep(struct trial *trial, const char *name, const quern_slice *slices, size_t count) {
    const uint64_t words = slices->bytes / WORD_BYTES;
    uint32_t *kept = trial_integers(trial, name, count * words, WORD_BYTES, 0);
    for (size_t k = 0; k < count; k++)
        QN_TRY(
            quern_buffer_read(slices[k].buffer, slices[k].offset, kept + k * words, slices[k].bytes, NULL));
    return QUERN_OK;
}

quern_qm31 *circle_keep_values(struct trial *trial, const char *name, size_t count) {
    return trial_integers(trial, name, 4 * count, WORD_BYTES, 0);
}

quern_status circle_check(struct trial *trial,
                          quern_status (*try_job)(struct trial *trial, struct circle_job *job)) {
    struct circle_job job = {.context = trial->context, .random = &trial->random};
    const quern_status status = try_job(trial, &job);
    release(&job);
    return status;
}

/* Keeps the job's results: its values, and its output column if it has one. */
static quern_status keep_results(struct trial *trial, const struct circle_job *job) {
    quern_qm31 *values = circle_keep_values(trial, "word of the values", job->count);
    for (size_t k = 0; k < job->count; k++)
        values[k] = job->values[k];
    return job->out.coordinates[0].buffer ? circle_keep(trial, "coordinate", job->out.coordinates, 4)
                                          : QUERN_OK;
}

/* With a bench, times the job; either way, keeps its results. */
static quern_status run_benchmark(const struct circle_benchmark *benchmark, unsigned log_size,
                                  struct trial *trial, struct bench *bench) {
    struct circle_job job = {
        .context = trial->context, .random = &trial->random, .count = benchmark->columns};
    quern_status status = benchmark->make(&job, log_size);
    if (status == QUERN_OK)
        status = bench ? bench_measure(bench, NULL, benchmark->run, &job) : benchmark->run(&job);
    if (status == QUERN_OK)
        status = keep_results(trial, &job);
    release(&job);
    return status;
}

quern_status circle_bench(struct bench *bench, struct circle_benchmark benchmark) {
    const unsigned log_size =
        quern_context_device(bench->context)->is_gpu ? benchmark.gpu_log_size : benchmark.cpu_log_size;
    struct trial ours = {.context = bench->context, .random = qn_random_from(1)},
                 theirs = {.random = ours.random};
    struct difference difference;
    quern_status status = run_benchmark(&benchmark, log_size, &ours, bench);
    if (status == QUERN_OK)
        status = quern_context_create(&(quern_options){.device = "cpu:baseline"}, &theirs.context);
    if (status == QUERN_OK)
        status = run_benchmark(&benchmark, log_size, &theirs, NULL);
    if (status == QUERN_OK && !trial_matches(&ours, &theirs, &difference))
        snprintf(bench->wrong, sizeof bench->wrong, "%s", difference.text);
    quern_context_destroy(theirs.context);
    trial_release(&ours);
    trial_release(&theirs);
    bench_add(bench, "{si si}", "log_size", (int)log_size, "columns", (int)qn_max(benchmark.columns, 1));
    snprintf(bench->note, sizeof bench->note, "%zu x 2^%u %s", (size_t)qn_max(benchmark.columns, 1), log_size,
             benchmark.columns ? "M31" : "QM31");
    return status;
}
