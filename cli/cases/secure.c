/* The circle operations on QM31: field arithmetic, evaluation at a point, FRI and quotients. */
#include "cli/operation.h"
#include "quern/circle.h"
#include "support/bits.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    WORD_BYTES = 4,
    MOST_COLUMNS = 100,
    BATCHES = 2,
    LOG_BLOWUP = 1,
    MOST_BUFFERS = 32,
    PIECE_WORDS = 1 << 16
};

/* Each side of a vector, of a run of four or eight vectors, and of a group's share. */
static const struct sizes field_sizes = {
    "elements", SIZES(0, 1, 2, 3, 5, 15, 16, 17, 65, 257),
    SIZES(63, 64, 511, 513, 1023, 1025, 4097, 8191, 8193, 16385, 100003)};
static const struct sizes domain_sizes = {"log size", SIZES(1, 2, 3, 4, 5, 6, 7, 8),
                                          SIZES(9, 10, 11, 12, 13, 14, 16, 18)};

/* The data of one operation. */
struct job {
    quern_context *context;
    struct qn_random *random;
    quern_buffer *buffers[MOST_BUFFERS];
    size_t buffer_count;

    size_t count; /* of columns */
    quern_slice columns[MOST_COLUMNS], weights;
    quern_secure_column in, out; /* for quotients, before and after their extension */
    quern_circle_point point;
    quern_qm31 values[MOST_COLUMNS];
    quern_sample samples[MOST_COLUMNS];
    quern_sample_batch batches[BATCHES];
    quern_numerator numerators[BATCHES];
};

/* One in 16 is 0, 1 or p - 1. */
static uint32_t draw_word(struct job *job) {
    const uint64_t draw = qn_random_next(job->random);
    return (uint32_t)((draw >> 60 ? draw : QUERN_M31_P - 1 + draw % 3) % QUERN_M31_P);
}

static quern_qm31 draw_qm31(struct job *job) {
    quern_qm31 value;
    for (int c = 0; c < 4; c++)
        value.c[c] = 1 + (uint32_t)(qn_random_next(job->random) % (QUERN_M31_P - 1));
    return value;
}

static quern_circle_point draw_point(struct job *job) {
    const quern_qm31 x = draw_qm31(job);
    return (quern_circle_point){x, draw_qm31(job)};
}

/* `count` slices of one new buffer, random if they are inputs. */
static quern_status make_slices(struct job *job, quern_slice *slices, size_t count, uint64_t words,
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

static quern_status make_secure(struct job *job, quern_secure_column *column, uint64_t rows, bool input) {
    return make_slices(job, column->coordinates, 4, rows, input);
}

static void release(const struct job *job) {
    for (size_t i = 0; i < job->buffer_count; i++)
        quern_buffer_destroy(job->buffers[i]);
}

static quern_status keep(struct trial *trial, const char *name, const quern_slice *slices, size_t count) {
    const uint64_t words = slices->bytes / WORD_BYTES;
    uint32_t *kept = trial_integers(trial, name, count * words, WORD_BYTES, 0);
    for (size_t k = 0; k < count; k++)
        QN_TRY(
            quern_buffer_read(slices[k].buffer, slices[k].offset, kept + k * words, slices[k].bytes, NULL));
    return QUERN_OK;
}

static quern_qm31 *keep_values(struct trial *trial, const char *name, size_t count) {
    return trial_integers(trial, name, 4 * count, WORD_BYTES, 0);
}

/* Each of these makes the data of an operation, and the next runs it. */

static quern_status make_polynomials(struct job *job, unsigned log_size) {
    job->point = draw_point(job);
    return make_slices(job, job->columns, job->count, qn_bit(log_size), true);
}

static quern_status run_evaluation(void *argument) {
    struct job *job = argument;
    return quern_circle_evaluate_at(job->values, job->columns, job->count, &job->point);
}

static quern_status make_evaluations(struct job *job, unsigned log_size) {
    QN_TRY(make_polynomials(job, log_size));
    return make_slices(job, &job->weights, 1, 4 * qn_bit(log_size), false);
}

static quern_status run_barycentric(void *argument) {
    struct job *job = argument;
    QN_TRY(quern_circle_weights(job->weights, &job->point));
    return quern_circle_evaluate_weighted(job->values, job->columns, job->count, job->weights);
}

static quern_status make_layers(struct job *job, unsigned log_size) {
    job->point = draw_point(job);
    QN_TRY(make_secure(job, &job->in, qn_bit(log_size), true));
    return make_secure(job, &job->out, qn_bit(log_size - 1), false);
}

static quern_status run_fold(void *argument) {
    struct job *job = argument;
    QN_TRY(quern_fri_fold_line(&job->out, &job->in, job->point.x));
    return quern_context_wait(job->context);
}

/* Every column is sampled at each point. */
static quern_status make_samples(struct job *job, unsigned log_size) {
    QN_TRY(make_polynomials(job, log_size));
    for (size_t k = 0; k < job->count; k++) {
        const quern_circle_point pair = draw_point(job);
        job->samples[k] = (quern_sample){k, pair.x, pair.y};
    }
    for (size_t b = 0; b < BATCHES; b++) {
        job->batches[b] = (quern_sample_batch){draw_point(job), job->samples, job->count};
        QN_TRY(make_secure(job, &job->numerators[b].column, qn_bit(log_size - LOG_BLOWUP), false));
    }
    QN_TRY(make_secure(job, &job->in, qn_bit(log_size - LOG_BLOWUP), false));
    return make_secure(job, &job->out, qn_bit(log_size), false);
}

static quern_status run_quotients(void *argument) {
    struct job *job = argument;
    QN_TRY(quern_quotient_numerators(job->numerators, job->batches, BATCHES, job->columns, job->count));
    QN_TRY(quern_quotient_combine(&job->in, job->numerators, BATCHES, LOG_BLOWUP));
    QN_TRY(quern_circle_interpolate(job->in.coordinates, job->in.coordinates, 4, LOG_BLOWUP, 1));
    QN_TRY(quern_circle_evaluate(job->out.coordinates, job->in.coordinates, 4, 1));
    return quern_context_wait(job->context);
}

static quern_status try_field(struct trial *trial, struct job *job, quern_field field) {
    quern_slice in[2], out[5];
    quern_qm31 factor = draw_qm31(job);
    for (unsigned c = field; c < 4; c++)
        factor.c[c] = 0;
    QN_TRY(make_slices(job, in, 2, (uint64_t)trial->size * field, true));
    QN_TRY(make_slices(job, out, 5, (uint64_t)trial->size * field, false));
    QN_TRY(quern_field_add(field, out[0], in[0], in[1]));
    QN_TRY(quern_field_subtract(field, out[1], in[0], in[1]));
    QN_TRY(quern_field_multiply(field, out[2], in[0], in[1]));
    QN_TRY(quern_field_scale(field, out[3], in[0], factor));
    QN_TRY(quern_field_invert(field, out[4], in[0]));
    return keep(trial, "word of the sum, difference, product, multiple and inverse", out, 5);
}

static quern_status try_fields(struct trial *trial, struct job *job) {
    QN_TRY(try_field(trial, job, QUERN_M31));
    QN_TRY(try_field(trial, job, QUERN_CM31));
    QN_TRY(try_field(trial, job, QUERN_QM31));
    quern_slice interleaved;
    QN_TRY(make_slices(job, &interleaved, 1, 4 * (uint64_t)trial->size, false));
    QN_TRY(make_secure(job, &job->in, trial->size, true));
    QN_TRY(make_secure(job, &job->out, trial->size, false));
    QN_TRY(quern_qm31_powers(interleaved, draw_qm31(job)));
    QN_TRY(quern_qm31_to_columns(&job->out, interleaved));
    QN_TRY(keep(trial, "coordinate of the powers", job->out.coordinates, 4));
    QN_TRY(quern_secure_accumulate(&job->out, &job->in, 1));
    QN_TRY(quern_qm31_from_columns(interleaved, &job->out));
    return keep(trial, "word of the interleaved sum", &interleaved, 1);
}

static quern_status try_evaluation(struct trial *trial, struct job *job) {
    job->count = 3;
    QN_TRY(make_polynomials(job, trial->size));
    const quern_slice constant = {job->columns[0].buffer, 0, WORD_BYTES};
    QN_TRY(quern_circle_evaluate_at(keep_values(trial, "word of a constant", 1), &constant, 1, &job->point));
    QN_TRY(quern_circle_evaluate_at(keep_values(trial, "word of a value", 1), job->columns, 1, &job->point));
    return quern_circle_evaluate_at(keep_values(trial, "word of the values", job->count), job->columns,
                                    job->count, &job->point);
}

static quern_status try_barycentric(struct trial *trial, struct job *job) {
    job->count = 7 + trial->size % 3;
    QN_TRY(make_evaluations(job, trial->size));
    QN_TRY(quern_circle_weights(job->weights, &job->point));
    QN_TRY(keep(trial, "word of the weights", &job->weights, 1));
    return quern_circle_evaluate_weighted(keep_values(trial, "word of the values", job->count), job->columns,
                                          job->count, job->weights);
}

static quern_status try_folds(struct trial *trial, struct job *job) {
    const quern_qm31 alpha = draw_qm31(job);
    QN_TRY(make_secure(job, &job->in, qn_bit(trial->size), true));
    for (unsigned steps = 1; steps <= trial->size; steps++) {
        if (steps > 5 && steps < trial->size)
            continue;
        QN_TRY(make_secure(job, &job->out, qn_bit(trial->size - steps), false));
        QN_TRY(quern_fri_fold_line(&job->out, &job->in, alpha));
        QN_TRY(keep(trial, "coordinate of a folded line", job->out.coordinates, 4));
        QN_TRY(quern_fri_fold_circle(&job->out, &job->in, alpha));
        QN_TRY(keep(trial, "coordinate of a folded circle", job->out.coordinates, 4));
    }
    QN_TRY(quern_fri_decompose(&job->in, keep_values(trial, "word of lambda", 1), &job->in));
    return keep(trial, "coordinate of the decomposition", job->in.coordinates, 4);
}

static quern_status try_quotients(struct trial *trial, struct job *job) {
    job->count = 14 + trial->size % 8;
    QN_TRY(make_samples(job, trial->size + LOG_BLOWUP));
    job->batches[1].count = 3;
    QN_TRY(quern_quotient_numerators(job->numerators, job->batches, BATCHES, job->columns, job->count));
    QN_TRY(quern_quotient_combine(&job->in, job->numerators, BATCHES, LOG_BLOWUP));
    QN_TRY(keep(trial, "coordinate of a numerator", job->numerators[0].column.coordinates, 4));
    QN_TRY(keep(trial, "coordinate of the quotient", job->in.coordinates, 4));
    QN_TRY(make_secure(job, &job->numerators[1].column, qn_bit(1 + (unsigned)trial_below(trial, trial->size)),
                       true));
    QN_TRY(quern_quotient_combine(&job->in, job->numerators, BATCHES, (unsigned)trial_below(trial, 3)));
    QN_TRY(quern_secure_accumulate(&job->in, &job->numerators[1].column, 1));
    return keep(trial, "coordinate of the lifted sum", job->in.coordinates, 4);
}

static quern_status check_with(struct trial *trial,
                               quern_status (*try_job)(struct trial *trial, struct job *job)) {
    struct job job = {.context = trial->context, .random = &trial->random};
    const quern_status status = try_job(trial, &job);
    release(&job);
    return status;
}

static quern_status check_fields(struct trial *trial) {
    return check_with(trial, try_fields);
}

static quern_status check_evaluation(struct trial *trial) {
    return check_with(trial, try_evaluation);
}

static quern_status check_barycentric(struct trial *trial) {
    return check_with(trial, try_barycentric);
}

static quern_status check_folds(struct trial *trial) {
    return check_with(trial, try_folds);
}

static quern_status check_quotients(struct trial *trial) {
    return check_with(trial, try_quotients);
}

struct benchmark {
    quern_status (*make)(struct job *job, unsigned log_size);
    quern_status (*run)(void *job);
    unsigned gpu_log_size, cpu_log_size;
    size_t columns; /* of M31, or 0 for one of QM31 */
};

/* Keeps the job's results: its values, and its output column if it has one. */
static quern_status keep_results(struct trial *trial, const struct job *job) {
    quern_qm31 *values = keep_values(trial, "word of the values", job->count);
    for (size_t k = 0; k < job->count; k++)
        values[k] = job->values[k];
    return job->out.coordinates[0].buffer ? keep(trial, "coordinate", job->out.coordinates, 4) : QUERN_OK;
}

/* With a bench, times the job; either way, keeps its results. */
static quern_status run_benchmark(const struct benchmark *benchmark, unsigned log_size, struct trial *trial,
                                  struct bench *bench) {
    struct job job = {.context = trial->context, .random = &trial->random, .count = benchmark->columns};
    quern_status status = benchmark->make(&job, log_size);
    if (status == QUERN_OK)
        status = bench ? bench_measure(bench, NULL, benchmark->run, &job) : benchmark->run(&job);
    if (status == QUERN_OK)
        status = keep_results(trial, &job);
    release(&job);
    return status;
}

/* The CPU's baseline build repeats the whole job, and must agree. */
static quern_status bench_with(struct bench *bench, struct benchmark benchmark) {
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

static quern_status bench_evaluation(struct bench *bench) {
    return bench_with(bench, (struct benchmark){make_polynomials, run_evaluation, 24, 22, 1});
}

static quern_status bench_barycentric(struct bench *bench) {
    return bench_with(bench, (struct benchmark){make_evaluations, run_barycentric, 21, 18, MOST_COLUMNS});
}

static quern_status bench_fold(struct bench *bench) {
    return bench_with(bench, (struct benchmark){make_layers, run_fold, 24, 22, 0});
}

static quern_status bench_quotients(struct bench *bench) {
    bench_add(bench, "{si si}", "log_blowup", LOG_BLOWUP, "points", BATCHES);
    return bench_with(bench, (struct benchmark){make_samples, run_quotients, 21, 19, MOST_COLUMNS});
}

const struct operation secure_operations[] = {
    {"field", "M31, CM31 and QM31 arithmetic, and QM31's layouts", check_fields, &field_sizes, 0, NULL},
    {"circle-eval", "a polynomial at a point", check_evaluation, &domain_sizes, 0, bench_evaluation},
    {"circle-weights", "the same for many, by barycentric weights", check_barycentric, &domain_sizes, 0,
     bench_barycentric},
    {"fri-fold", "FRI's folds", check_folds, &domain_sizes, 0, bench_fold},
    {"quotients", "quotients at two points, summed and extended", check_quotients, &domain_sizes, 0,
     bench_quotients},
    {0},
};
