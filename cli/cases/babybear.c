/* The NTT over BabyBear. */
#include "quern/babybear.h"
#include "cli/cases/bn254.h"
#include "support/bits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each side of a pack of 16, of one tile and of two passes, on a GPU and on a CPU. */
static const struct sizes sizes = {"index bits", SIZES(0, 1, 3, 4, 5, 9), SIZES(2, 7, 8, 12, 13, 15, 16, 21)};

struct job {
    quern_ntt_domain *domain;
    quern_context *context;
    quern_slice polynomial, values;
    uint32_t *coefficients; /* the polynomial at first */
};

static quern_status set_up(struct job *job, struct qn_random *random, unsigned log_size) {
    QN_TRY(quern_babybear_ntt_domain_create(job->context, log_size, quern_babybear_root_of_unity(log_size),
                                            &job->domain));
    const uint64_t count = qn_bit(log_size);
    job->coefficients = cli_allocate(count, sizeof(uint32_t));
    for (uint64_t i = 0; i < count; i++) {
        const uint64_t draw = qn_random_next(random);
        job->coefficients[i] = draw % 8 ? (uint32_t)(draw / 8 % QUERN_BABYBEAR_P) : QUERN_BABYBEAR_P - 1;
    }
    job->polynomial.bytes = job->values.bytes = count * sizeof(uint32_t);
    QN_TRY(quern_buffer_create(job->context, job->polynomial.bytes, &job->polynomial.buffer));
    QN_TRY(quern_buffer_create(job->context, job->values.bytes, &job->values.buffer));
    return quern_buffer_write(job->polynomial.buffer, 0, job->coefficients, job->polynomial.bytes, NULL);
}

static quern_status finish(const struct job *job, quern_status status) {
    quern_ntt_domain_destroy(job->domain);
    quern_buffer_destroy(job->polynomial.buffer);
    quern_buffer_destroy(job->values.buffer);
    free(job->coefficients);
    return status;
}

static quern_status record(struct trial *trial, const char *name, quern_slice slice) {
    void *words = trial_integers(trial, name, slice.bytes / sizeof(uint32_t), sizeof(uint32_t), 0);
    return quern_buffer_read(slice.buffer, 0, words, slice.bytes, NULL);
}

static quern_status try_ntt(struct trial *trial, struct job *job) {
    QN_TRY(set_up(job, &trial->random, trial->size));
    const uint32_t shift = 1 + (uint32_t)trial_below(trial, QUERN_BABYBEAR_P - 1);
    const quern_slice *a = &job->polynomial, *b = &job->values,
                      shorter = {a->buffer, 0, qn_bit(trial->size) * 5 / 7 * sizeof shift};
    QN_TRY(quern_babybear_ntt_forward(job->domain, b, &shorter, 1, &shift, QUERN_NTT_NATURAL));
    QN_TRY(record(trial, "values", *b));
    QN_TRY(quern_babybear_ntt_inverse(job->domain, b, b, 1, NULL, QUERN_NTT_REVERSED));
    QN_TRY(quern_babybear_ntt_inverse(job->domain, a, b, 1, &shift, QUERN_NTT_NATURAL));
    QN_TRY(quern_babybear_ntt_forward(job->domain, a, a, 1, NULL, QUERN_NTT_REVERSED));
    return record(trial, "round trips", *a);
}

static quern_status check_ntt(struct trial *trial) {
    struct job job = {.context = trial->context};
    return finish(&job, try_ntt(trial, &job));
}

static quern_status run_ntt(void *argument) {
    struct job *job = argument;
    QN_TRY(
        quern_babybear_ntt_forward(job->domain, &job->values, &job->polynomial, 1, NULL, QUERN_NTT_REVERSED));
    return quern_context_wait(job->context);
}

/* The last value is at 1 / root, so it is the sum of coefficient i times root^(n - i). The
 * inverse must give the polynomial back. */
static quern_status judge(struct bench *bench, const struct job *job, unsigned log_size, uint32_t *got) {
    const uint64_t count = qn_bit(log_size),
                   root = quern_babybear_to_integer(quern_babybear_root_of_unity(log_size));
    uint64_t last = 0;
    for (uint64_t i = 0; i < count; i++)
        last = (last + job->coefficients[i]) * root % QUERN_BABYBEAR_P;
    QN_TRY(quern_buffer_read(job->values.buffer, job->values.bytes - sizeof *got, got, sizeof *got, NULL));
    const bool last_is_right = *got == last;
    QN_TRY(quern_babybear_ntt_inverse(job->domain, &job->values, &job->values, 1, NULL, QUERN_NTT_REVERSED));
    QN_TRY(quern_buffer_read(job->values.buffer, 0, got, job->values.bytes, NULL));
    if (!last_is_right || memcmp(got, job->coefficients, job->values.bytes) != 0)
        snprintf(bench->wrong, sizeof bench->wrong, "its values are not the polynomial's");
    return QUERN_OK;
}

static quern_status time_ntt(struct bench *bench, struct job *job, unsigned log_size) {
    struct qn_random random = qn_random_from(1);
    QN_TRY(set_up(job, &random, log_size));
    QN_TRY(bench_measure(bench, NULL, run_ntt, job));
    bench_add(bench, "{si}", "log_size", (int)log_size);
    snprintf(bench->note, sizeof bench->note, "2^%u elements, into reversed order", log_size);
    uint32_t *got = cli_allocate(qn_bit(log_size), sizeof *got);
    const quern_status status = judge(bench, job, log_size, got);
    free(got);
    return status;
}

static quern_status bench_ntt(struct bench *bench) {
    struct job job = {.context = bench->context};
    return finish(&job, time_ntt(bench, &job, bench_log_size(bench, 24, 22)));
}

const struct operation babybear_operations[] = {
    {"babybear-ntt", "the NTT over BabyBear", check_ntt, &sizes, 0, bench_ntt},
    {0},
};
