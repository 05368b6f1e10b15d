/* The cases of a pairing-friendly curve: vectors over its scalar field, the NTT, and the MSM on G1 and G2. A
 * curve's file includes this after it defines
 *
 *   API(name)   the public name of the curve's type or call
 *   TOP_LIMB    the highest 64 bits of r */
#include "cli/cases/bn254.h"
#include "support/bits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef API(fr) fr_type;
typedef API(g1) g1_type;
typedef API(g2) g2_type;

static fr_type draw_element(struct qn_random *random) {
    fr_type x;
    for (int i = 0; i < 4; i++)
        x.limbs[i] = qn_random_next(random);
    x.limbs[3] %= TOP_LIMB;
    return x;
}

enum scalars { UNIFORM, MIXED, ZERO_OR_ONE, SIXTEEN_BITS, ALL_EQUAL };

static fr_type draw_scalar(struct qn_random *random, enum scalars kind, fr_type first) {
    const uint64_t draw = qn_random_next(random);
    if (kind == MIXED && draw % 8 == 0)
        return API(fr_sub)(API(fr_of)(draw / 8 % 3), API(fr_of)(1));
    if (kind == ALL_EQUAL || (kind == MIXED && draw % 8 < 3))
        return first;
    if (kind == ZERO_OR_ONE || kind == SIXTEEN_BITS)
        return API(fr_of)(draw % (kind == ZERO_OR_ONE ? 2 : 1 << 16));
    return draw_element(random);
}

struct job {
    quern_context *context;
    struct qn_random random;
    uint64_t count;
    quern_slice scalars, results, points, table;
    quern_ntt_domain *domain;
    fr_type tau, first_power; /* point i is first_power * tau^i times the generator */
    unsigned copies;
    bool on_g2;
    union {
        g1_type g1;
        g2_type g2;
    } sum;
};

static size_t point_bytes(const struct job *job) {
    return job->on_g2 ? sizeof(g2_type) : sizeof(g1_type);
}

static quern_status make_slice(const struct job *job, uint64_t bytes_each, quern_slice *slice) {
    slice->bytes = job->count * bytes_each;
    return quern_buffer_create(job->context, slice->bytes, &slice->buffer);
}

static quern_status fill_scalars(struct job *job, enum scalars kind) {
    fr_type *scalars = cli_allocate(job->count, sizeof *scalars);
    const fr_type first = draw_element(&job->random);
    for (uint64_t i = 0; i < job->count; i++)
        scalars[i] = draw_scalar(&job->random, kind, first);
    const quern_status status = quern_buffer_write(job->scalars.buffer, 0, scalars, job->scalars.bytes, NULL);
    free(scalars);
    return status;
}

static quern_status make_vectors(struct job *job, enum scalars kind) {
    QN_TRY(make_slice(job, sizeof(fr_type), &job->scalars));
    QN_TRY(make_slice(job, sizeof(fr_type), &job->results));
    return fill_scalars(job, kind);
}

static quern_status make_domain(struct job *job, unsigned log_size) {
    job->count = qn_bit(log_size);
    QN_TRY(make_vectors(job, UNIFORM));
    return API(ntt_domain_create)(job->context, log_size, API(fr_root_of_unity)(5, log_size), &job->domain);
}

static quern_status make_table(struct job *job) {
    if (job->copies == 1)
        return QUERN_OK;
    QN_TRY(make_slice(job, job->copies * point_bytes(job), &job->table));
    return (job->on_g2 ? API(msm_g2_precompute) : API(msm_precompute))(job->table, job->copies, job->points);
}

/* With `copies`, the table too. */
static quern_status make_points(struct job *job, quern_slice multipliers) {
    QN_TRY(make_slice(job, point_bytes(job), &job->points));
    QN_TRY(job->on_g2 ? API(g2_multiples)(job->points, API(g2_generator)(), multipliers)
                      : API(g1_multiples)(job->points, API(g1_generator)(), multipliers));
    return make_table(job);
}

static quern_status run_msm(void *argument) {
    struct job *job = argument;
    const quern_slice bases = job->copies == 1 ? job->points : job->table;
    if (job->on_g2)
        return API(msm_g2_shared)(job->context, &job->sum.g2, bases, job->copies, job->scalars,
                                  QUERN_SCALARS_FR);
    return API(msm_shared)(job->context, &job->sum.g1, bases, job->copies, job->scalars, QUERN_SCALARS_FR);
}

static quern_status finish(struct job *job, quern_status status) {
    const quern_slice slices[] = {job->scalars, job->results, job->points, job->table};
    for (size_t i = 0; i < QN_COUNT(slices); i++)
        quern_buffer_destroy(slices[i].buffer);
    quern_ntt_domain_destroy(job->domain);
    return status;
}

static void *limbs_for(struct trial *trial, const char *name, uint64_t bytes) {
    return trial_integers(trial, name, bytes / sizeof(uint64_t), sizeof(uint64_t), 0);
}

static quern_status record(struct trial *trial, const char *name, quern_slice slice) {
    return quern_buffer_read(slice.buffer, 0, limbs_for(trial, name, slice.bytes), slice.bytes, NULL);
}

static quern_status try_vectors(struct trial *trial, struct job *job) {
    QN_TRY(make_vectors(job, MIXED));
    const quern_slice a = job->scalars, b = job->results;
    const fr_type x = draw_element(&job->random);
    fr_type *totals = limbs_for(trial, "totals", 3 * sizeof x);
    QN_TRY(API(fr_invert)(b, a));
    QN_TRY(record(trial, "inverses", b));
    QN_TRY(API(fr_divide)(b, &totals[0], b, x));
    QN_TRY(API(fr_to_integers)(b, b));
    QN_TRY(API(fr_add_scaled)(a, 3, (quern_slice){b.buffer, 0, (job->count + 2) / 3 * sizeof x}, x));
    QN_TRY(API(fr_evaluate)(&totals[1], a, x));
    QN_TRY(record(trial, "sums", a));
    QN_TRY(API(fr_powers)(a, x, totals[0]));
    QN_TRY(API(fr_running_product)(a, &totals[2], a));
    QN_TRY(API(fr_multiply)(a, a, b));
    return record(trial, "products", a);
}

static quern_status try_ntt(struct trial *trial, struct job *job) {
    QN_TRY(make_domain(job, trial->size));
    const fr_type shift = draw_element(&job->random);
    const quern_slice shorter = {job->scalars.buffer, 0, job->count * 3 / 4 * sizeof shift};
    QN_TRY(API(ntt_forward)(job->domain, &job->results, &shorter, 1, &shift, QUERN_NTT_NATURAL));
    QN_TRY(record(trial, "values", job->results));
    QN_TRY(API(ntt_inverse)(job->domain, &job->results, &job->results, 1, NULL, QUERN_NTT_REVERSED));
    QN_TRY(API(ntt_inverse)(job->domain, &job->scalars, &job->results, 1, &shift, QUERN_NTT_NATURAL));
    QN_TRY(API(ntt_forward)(job->domain, &job->scalars, &job->scalars, 1, NULL, QUERN_NTT_REVERSED));
    return record(trial, "round trips", job->scalars);
}

static quern_status record_sum(struct trial *trial, struct job *job) {
    QN_TRY(run_msm(job));
    memcpy(limbs_for(trial, "sum", point_bytes(job)), &job->sum, point_bytes(job));
    return QUERN_OK;
}

/* The points come from mixed scalars too, so some are repeated, opposite or at infinity. */
static quern_status try_msm(struct trial *trial, struct job *job) {
    QN_TRY(make_vectors(job, MIXED));
    QN_TRY(make_points(job, job->scalars));
    QN_TRY(record(trial, "bases", job->copies == 1 ? job->points : job->table));
    QN_TRY(fill_scalars(job, trial->size % 2 ? MIXED : ALL_EQUAL));
    return record_sum(trial, job);
}

static quern_status check_with(struct trial *trial, quern_status (*try)(struct trial *, struct job *),
                               unsigned copies) {
    struct job job = {
        .context = trial->context, .random = trial->random, .count = trial->size, .copies = copies};
    return finish(&job, try(trial, &job));
}

static quern_status check_vectors(struct trial *trial) {
    return check_with(trial, try_vectors, 1);
}

static quern_status check_ntt(struct trial *trial) {
    return check_with(trial, try_ntt, 1);
}

/* For an emulator, which would take minutes over try_msm: the host makes the bases, and only a few scalars
 * are long. The device makes one multiple in the known-answer test that comes before a table. */
static quern_status try_small_msm(struct trial *trial, struct job *job) {
    void *bases = trial_memory(trial, job->count, point_bytes(job));
    for (uint64_t i = 0; i < job->count; i++) {
        const fr_type logarithm = draw_scalar(&job->random, MIXED, API(fr_of)(2));
        if (job->on_g2)
            ((g2_type *)bases)[i] = API(g2_mul)(API(g2_generator)(), logarithm);
        else
            ((g1_type *)bases)[i] = API(g1_mul)(API(g1_generator)(), logarithm);
    }
    QN_TRY(make_vectors(job, job->count < 4 ? UNIFORM : SIXTEEN_BITS));
    QN_TRY(make_slice(job, point_bytes(job), &job->points));
    QN_TRY(quern_buffer_write(job->points.buffer, 0, bases, job->points.bytes, NULL));
    QN_TRY(make_table(job));
    return record_sum(trial, job);
}

/* One small size and one other have precomputed bases. */
static quern_status check_group(struct trial *trial, bool on_g2) {
    struct job job = {.context = trial->context,
                      .random = trial->random,
                      .count = trial->size,
                      .copies = trial->size == 3 || trial->size == 70 ? 26 : 1,
                      .on_g2 = on_g2};
    return finish(&job, (trial->small ? try_small_msm : try_msm)(trial, &job));
}

static quern_status check_g2(struct trial *trial) {
    return check_group(trial, true);
}

static quern_status run_ntt(void *argument) {
    struct job *job = argument;
    QN_TRY(API(ntt_forward)(job->domain, &job->results, &job->scalars, 1, NULL, QUERN_NTT_REVERSED));
    return quern_context_wait(job->context);
}

/* The last value is at 1 / root, and the inverse must give the polynomial back. */
static quern_status time_ntt(struct bench *bench, struct job *job, unsigned log_size) {
    QN_TRY(make_domain(job, log_size));
    QN_TRY(bench_measure(bench, NULL, run_ntt, job));
    fr_type got[2], wanted[2];
    const fr_type anywhere = draw_element(&job->random);
    QN_TRY(quern_buffer_read(job->results.buffer, job->results.bytes - sizeof *got, got, sizeof *got, NULL));
    QN_TRY(API(ntt_inverse)(job->domain, &job->results, &job->results, 1, NULL, QUERN_NTT_REVERSED));
    QN_TRY(API(fr_evaluate)(&got[1], job->results, anywhere));
    QN_TRY(API(fr_evaluate)(&wanted[0], job->scalars, API(fr_inverse)(API(fr_root_of_unity)(5, log_size))));
    QN_TRY(API(fr_evaluate)(&wanted[1], job->scalars, anywhere));
    if (memcmp(got, wanted, sizeof got) != 0)
        snprintf(bench->wrong, sizeof bench->wrong, "its values are not the polynomial's");
    bench_add(bench, "{si}", "log_size", (int)log_size);
    snprintf(bench->note, sizeof bench->note, "2^%u elements, into reversed order", log_size);
    return QUERN_OK;
}

static quern_status bench_ntt(struct bench *bench) {
    struct job job = {.context = bench->context, .random = qn_random_from(1)};
    return finish(&job, time_ntt(bench, &job, bench_log_size(bench, 24, 20)));
}

static quern_status add_over_ranks(quern_context *context, fr_type *x) {
    const unsigned size = quern_team_describe(context).size;
    fr_type *all = cli_allocate(size, sizeof *all);
    const quern_status status = quern_team_gather(context, all, x, sizeof *x);
    *x = API(fr_of)(0);
    for (unsigned rank = 0; rank < size; rank++)
        *x = API(fr_add)(*x, all[rank]);
    free(all);
    return status;
}

/* The sum is the generator times the scalars' polynomial at tau. */
static quern_status time_msm(struct bench *bench, struct job *job) {
    fr_type exponent;
    QN_TRY(bench_measure(bench, NULL, run_msm, job));
    QN_TRY(API(fr_evaluate)(&exponent, job->scalars, job->tau));
    exponent = API(fr_mul)(exponent, job->first_power);
    QN_TRY(add_over_ranks(job->context, &exponent));
    const g1_type g1 = API(g1_mul)(API(g1_generator)(), exponent);
    const g2_type g2 = API(g2_mul)(API(g2_generator)(), exponent);
    if (memcmp(job->on_g2 ? (const void *)&g2 : &g1, &job->sum, point_bytes(job)) != 0)
        snprintf(bench->wrong, sizeof bench->wrong, "its sum is not the one that the bases' logarithms give");
    return QUERN_OK;
}

static quern_status set_up_msm(struct job *job, quern_share share) {
    job->tau = draw_element(&job->random);
    job->first_power = API(fr_pow)(job->tau, share.first);
    QN_TRY(make_vectors(job, UNIFORM));
    QN_TRY(API(fr_powers)(job->results, job->first_power, job->tau));
    return make_points(job, job->results);
}

enum bases { ON_G1, PRECOMPUTED, ON_G2 };

static quern_status bench_msm_with(struct bench *bench, unsigned log_size, enum bases bases,
                                   quern_status (*time)(struct bench *, struct job *)) {
    const bool precomputed = bases == PRECOMPUTED;
    quern_share share;
    QN_TRY(quern_msm_share(bench->context, qn_bit(log_size), &share));
    struct job job = {.context = bench->context,
                      .random = qn_random_from(1),
                      .count = share.count,
                      .on_g2 = bases == ON_G2};
    job.copies = precomputed ? API(msm_copies)(bench->context, job.count) : 1;
    bench_add(bench, "{si si}", "log_size", (int)log_size, "copies", (int)job.copies);
    snprintf(bench->note, sizeof bench->note, precomputed ? "2^%u points, %u copies of each" : "2^%u points",
             log_size, job.copies);
    const quern_status status = set_up_msm(&job, share);
    return finish(&job, status == QUERN_OK ? time(bench, &job) : status);
}

static quern_status bench_msm(struct bench *bench) {
    return bench_msm_with(bench, bench_log_size(bench, 24, 18), ON_G1, time_msm);
}

static quern_status bench_g2(struct bench *bench) {
    return bench_msm_with(bench, bench_log_size(bench, 22, 16), ON_G2, time_msm);
}
