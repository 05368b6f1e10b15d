/* Multilinear folds, eq tables, and the layers and rounds of GKR. */
#include "quern/circle/mle.h"
#include "cli/operation.h"
#include "support/bits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_BYTES = 4, QM31_BYTES = 16, SLICES = 4 };

/* Each side of a vector, of a group, of a group's steps and of the most groups that a round has. */
static const struct sizes mle_sizes = {"variables", SIZES(1, 2, 3, 4, 5, 6, 7, 10),
                                       SIZES(8, 9, 11, 13, 14, 15, 16)};
static const struct sizes eq_sizes = {"variables", SIZES(0, 1, 2, 3, 4, 5, 9), SIZES(8, 10, 11, 14, 15, 17)};
static const struct sizes round_sizes = {"variables", SIZES(2, 3, 4, 5, 6, 7, 10), SIZES(11, 12, 14, 15, 18)};

struct job {
    quern_context *context;
    struct qn_random *random;
    quern_gkr_kind kind;
    quern_qm31 x;
    quern_slice slices[SLICES];
};

/* One word in sixteen is p - 1, 0 or 1. */
static void draw_words(struct job *job, uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const uint64_t draw = qn_random_next(job->random);
        words[i] = (uint32_t)((draw >> 60 ? draw : QUERN_M31_P - 1 + draw % 3) % QUERN_M31_P);
    }
}

static quern_status make_output(struct job *job, int k, uint64_t bytes) {
    job->slices[k].bytes = bytes;
    return quern_buffer_create(job->context, bytes, &job->slices[k].buffer);
}

static quern_status make_input(struct job *job, int k, uint64_t bytes) {
    QN_TRY(make_output(job, k, bytes));
    uint32_t *words = cli_allocate(bytes, 1);
    draw_words(job, words, bytes / WORD_BYTES);
    const quern_status status = quern_buffer_write(job->slices[k].buffer, 0, words, bytes, NULL);
    free(words);
    return status;
}

static quern_status make_layer(struct job *job, unsigned variables, quern_gkr_layer *layer) {
    const uint64_t numerator_bytes = job->kind == QUERN_GKR_LOGUP_MULTIPLICITIES ? WORD_BYTES : QM31_BYTES;
    QN_TRY(make_input(job, 0, (uint64_t)QM31_BYTES << variables));
    QN_TRY(make_input(job, 1, numerator_bytes << variables));
    *layer = (quern_gkr_layer){job->kind, job->slices[0], job->slices[1]};
    return QUERN_OK;
}

static void destroy_slices(const struct job *job) {
    for (int k = 0; k < SLICES; k++)
        quern_buffer_destroy(job->slices[k].buffer);
}

static quern_status keep(struct trial *trial, const char *name, quern_slice slice) {
    void *words = trial_integers(trial, name, slice.bytes / WORD_BYTES, WORD_BYTES, 0);
    return quern_buffer_read(slice.buffer, slice.offset, words, slice.bytes, NULL);
}

static quern_status try_folds(struct trial *trial, struct job *job) {
    const uint64_t bytes = (uint64_t)QM31_BYTES << trial->size;
    QN_TRY(make_input(job, 0, bytes));
    QN_TRY(make_input(job, 1, bytes / 4));
    QN_TRY(make_output(job, 2, bytes / 2));
    QN_TRY(quern_mle_fold_base(job->slices[2], job->slices[1], job->x));
    QN_TRY(keep(trial, "word folded from M31", job->slices[2]));
    QN_TRY(quern_mle_fold(job->slices[2], job->slices[0], job->x));
    QN_TRY(keep(trial, "word folded from QM31", job->slices[2]));
    QN_TRY(quern_mle_fold((quern_slice){job->slices[0].buffer, 0, bytes / 2}, job->slices[0], job->x));
    return keep(trial, "word folded in place", job->slices[0]);
}

static quern_status try_eq(struct trial *trial, struct job *job) {
    quern_qm31 y[QUERN_MLE_MAX_VARIABLES];
    for (unsigned k = 0; k < QUERN_MLE_MAX_VARIABLES; k++)
        draw_words(job, y[k].c, 4);
    QN_TRY(make_output(job, 0, (uint64_t)QM31_BYTES << trial->size));
    QN_TRY(quern_mle_eq_table(job->slices[0], y, trial->size, job->x));
    return keep(trial, "word of the table", job->slices[0]);
}

static quern_status try_next_layer(struct trial *trial, struct job *job) {
    const bool product = job->kind == QUERN_GKR_GRAND_PRODUCT;
    quern_gkr_layer layer;
    QN_TRY(make_layer(job, trial->size, &layer));
    QN_TRY(make_output(job, 2, layer.values.bytes / 2));
    QN_TRY(make_output(job, 3, layer.values.bytes / 2));
    const quern_gkr_layer next = {product ? job->kind : QUERN_GKR_LOGUP_GENERIC, job->slices[2],
                                  job->slices[3]};
    QN_TRY(quern_gkr_next_layer(&next, &layer));
    QN_TRY(keep(trial, "word of the values", next.values));
    return product ? QUERN_OK : keep(trial, "word of the numerators", next.numerators);
}

static quern_status try_round(struct trial *trial, struct job *job) {
    quern_gkr_layer layer;
    QN_TRY(make_layer(job, trial->size, &layer));
    QN_TRY(make_input(job, 2, layer.values.bytes / 4));
    return quern_gkr_round_sums(trial_integers(trial, "word of the sums", 8, WORD_BYTES, 0), &layer,
                                job->slices[2], job->x);
}

/* Runs a case for each kind of layer up to `last`. */
static quern_status check_with(struct trial *trial, quern_status (*attempt)(struct trial *, struct job *),
                               quern_gkr_kind last) {
    quern_status status = QUERN_OK;
    for (unsigned kind = 0; kind <= last && status == QUERN_OK; kind++) {
        struct job job = {.context = trial->context, .random = &trial->random, .kind = (quern_gkr_kind)kind};
        draw_words(&job, job.x.c, 4);
        status = attempt(trial, &job);
        destroy_slices(&job);
    }
    return status;
}

static quern_status check_folds(struct trial *trial) {
    return check_with(trial, try_folds, QUERN_GKR_GRAND_PRODUCT);
}

static quern_status check_eq(struct trial *trial) {
    return check_with(trial, try_eq, QUERN_GKR_GRAND_PRODUCT);
}

static quern_status check_next_layer(struct trial *trial) {
    return check_with(trial, try_next_layer, QUERN_GKR_LOGUP_SINGLES);
}

static quern_status check_round(struct trial *trial) {
    return check_with(trial, try_round, QUERN_GKR_LOGUP_SINGLES);
}

/* A benchmark's call, which leaves its result in the job's last slice. */
typedef quern_status call(const struct job *job);

struct timed {
    struct job job;
    call *start;
};

static quern_status run(void *argument) {
    const struct timed *timed = argument;
    QN_TRY(timed->start(&timed->job));
    return quern_context_wait(timed->job.context);
}

static quern_status start_fold(const struct job *job) {
    return quern_mle_fold(job->slices[SLICES - 1], job->slices[0], job->x);
}

static quern_status start_fold_base(const struct job *job) {
    return quern_mle_fold_base(job->slices[SLICES - 1], job->slices[0], job->x);
}

static quern_status set_up(struct timed *timed, uint64_t count, unsigned element_bytes) {
    struct qn_random random = qn_random_from(1);
    struct job *job = &timed->job;
    job->random = &random;
    draw_words(job, job->x.c, 4);
    const quern_status status = make_input(job, 0, count * element_bytes);
    job->random = NULL;
    QN_TRY(status);
    return make_output(job, SLICES - 1, count / 2 * QM31_BYTES);
}

static quern_status compare_results(const struct job *ours, const struct job *theirs, bool *same) {
    char a[1 << 16], b[sizeof a];
    *same = true;
    for (uint64_t at = 0; at < ours->slices[SLICES - 1].bytes && *same; at += sizeof a) {
        QN_TRY(quern_buffer_read(ours->slices[SLICES - 1].buffer, at, a, sizeof a, NULL));
        QN_TRY(quern_buffer_read(theirs->slices[SLICES - 1].buffer, at, b, sizeof b, NULL));
        *same = memcmp(a, b, sizeof a) == 0;
    }
    return QUERN_OK;
}

static quern_status time_and_check(struct bench *bench, struct timed *ours, struct timed *theirs,
                                   uint64_t count, unsigned element_bytes) {
    bool same = false;
    QN_TRY(set_up(ours, count, element_bytes));
    QN_TRY(bench_measure(bench, NULL, run, ours));
    QN_TRY(quern_context_create(&(quern_options){.device = "cpu:baseline"}, &theirs->job.context));
    QN_TRY(set_up(theirs, count, element_bytes));
    QN_TRY(run(theirs));
    QN_TRY(compare_results(&ours->job, &theirs->job, &same));
    if (!same)
        snprintf(bench->wrong, sizeof bench->wrong, "its result differs from the CPU's baseline build");
    return QUERN_OK;
}

static quern_status bench_with(struct bench *bench, call *start, unsigned element_bytes) {
    const unsigned log_size = quern_context_device(bench->context)->is_gpu ? 24 : 22;
    struct timed ours = {{.context = bench->context}, start}, theirs = {.start = start};
    const quern_status status = time_and_check(bench, &ours, &theirs, qn_bit(log_size), element_bytes);
    destroy_slices(&ours.job);
    destroy_slices(&theirs.job);
    quern_context_destroy(theirs.job.context);
    QN_TRY(status);
    const double bytes = (double)qn_bit(log_size) * (element_bytes + QM31_BYTES / 2.0);
    bench_add(bench, "{si}", "log_size", (int)log_size);
    snprintf(bench->note, sizeof bench->note, "2^%u values, %.0f GB/s", log_size,
             1e-9 * bytes / bench->seconds);
    return QUERN_OK;
}

static quern_status bench_fold(struct bench *bench) {
    return bench_with(bench, start_fold, QM31_BYTES);
}

static quern_status bench_fold_base(struct bench *bench) {
    return bench_with(bench, start_fold_base, WORD_BYTES);
}

const struct operation mle_operations[] = {
    {"mle-fold", "the fold of a multilinear polynomial", check_folds, &mle_sizes, 0, bench_fold},
    {"mle-base-fold", "the same from M31", NULL, NULL, 0, bench_fold_base},
    {"mle-eq", "a table of eq", check_eq, &eq_sizes, 0, NULL},
    {"gkr-layer", "the next layer of a GKR circuit", check_next_layer, &mle_sizes, 0, NULL},
    {"gkr-round", "the sums of a GKR round", check_round, &round_sizes, 0, NULL},
    {0},
};
