/* Vectors over BN254's scalar field, the NTT, and the MSM on G1 and G2. */
#include "cli/cases/bn254.h"
#include "support/bits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each side of a scan's run, of its levels and of a group. */
static const struct sizes vector_sizes = {"elements", SIZES(0, 1, 7, 8, 9, 65),
                                          SIZES(64, 513, 2048, 2049, 33000)};
/* Each side of one tile, and of two passes, on a GPU and on a CPU. */
static const struct sizes ntt_sizes = {"index bits", SIZES(0, 1, 2, 5), SIZES(8, 9, 10, 12, 13, 15)};
static const struct sizes msm_sizes = {"points", SIZES(0, 1, 3, 70), SIZES(2, 19, 257, 1024, 9001)};
static const struct sizes g2_sizes = {"points", SIZES(0, 2, 3, 19), SIZES(1, 70, 257, 1024, 4001)};
static const struct sizes table_sizes = {"points", SIZES(0, 5), SIZES(1, 2, 33, 300)};

quern_fr draw_fr(struct qn_random *random) {
    quern_fr x;
    for (int i = 0; i < 4; i++)
        x.limbs[i] = qn_random_next(random);
    x.limbs[3] %= 0x30644E72E131A029; /* the top limb of r */
    return x;
}

enum scalars { UNIFORM, MIXED, ZERO_OR_ONE, SIXTEEN_BITS, ALL_EQUAL };

static quern_fr draw_scalar(struct qn_random *random, enum scalars kind, quern_fr first) {
    const uint64_t draw = qn_random_next(random);
    if (kind == MIXED && draw % 8 == 0)
        return quern_fr_sub(quern_fr_of(draw / 8 % 3), quern_fr_of(1));
    if (kind == ALL_EQUAL || (kind == MIXED && draw % 8 < 3))
        return first;
    if (kind == ZERO_OR_ONE || kind == SIXTEEN_BITS)
        return quern_fr_of(draw % (kind == ZERO_OR_ONE ? 2 : 1 << 16));
    return draw_fr(random);
}

struct job {
    quern_context *context;
    struct qn_random random;
    uint64_t count;
    quern_slice scalars, results, points, table;
    quern_ntt_domain *domain;
    quern_fr tau, first_power; /* point i is first_power * tau^i times the generator */
    unsigned copies;
    bool on_g2;
    union {
        quern_g1 g1;
        quern_g2 g2;
    } sum;
};

static size_t point_bytes(const struct job *job) {
    return job->on_g2 ? sizeof(quern_g2) : sizeof(quern_g1);
}

static quern_status make_slice(const struct job *job, uint64_t bytes_each, quern_slice *slice) {
    slice->bytes = job->count * bytes_each;
    return quern_buffer_create(job->context, slice->bytes, &slice->buffer);
}

static quern_status fill_scalars(struct job *job, enum scalars kind) {
    quern_fr *scalars = cli_allocate(job->count, sizeof *scalars);
    const quern_fr first = draw_fr(&job->random);
    for (uint64_t i = 0; i < job->count; i++)
        scalars[i] = draw_scalar(&job->random, kind, first);
    const quern_status status = quern_buffer_write(job->scalars.buffer, 0, scalars, job->scalars.bytes, NULL);
    free(scalars);
    return status;
}

static quern_status make_vectors(struct job *job, enum scalars kind) {
    QN_TRY(make_slice(job, sizeof(quern_fr), &job->scalars));
    QN_TRY(make_slice(job, sizeof(quern_fr), &job->results));
    return fill_scalars(job, kind);
}

static quern_status make_domain(struct job *job, unsigned log_size) {
    job->count = qn_bit(log_size);
    QN_TRY(make_vectors(job, UNIFORM));
    return quern_ntt_domain_create(job->context, log_size, quern_fr_root_of_unity(5, log_size), &job->domain);
}

/* With `copies`, the table too. */
static quern_status make_points(struct job *job, quern_slice multipliers) {
    QN_TRY(make_slice(job, point_bytes(job), &job->points));
    QN_TRY(job->on_g2 ? quern_g2_multiples(job->points, quern_g2_generator(), multipliers)
                      : quern_g1_multiples(job->points, quern_g1_generator(), multipliers));
    if (job->copies == 1)
        return QUERN_OK;
    QN_TRY(make_slice(job, job->copies * point_bytes(job), &job->table));
    return (job->on_g2 ? quern_msm_g2_precompute : quern_msm_precompute)(job->table, job->copies,
                                                                         job->points);
}

static quern_status run_msm(void *argument) {
    struct job *job = argument;
    const quern_slice bases = job->copies == 1 ? job->points : job->table;
    if (job->on_g2)
        return quern_msm_g2_shared(job->context, &job->sum.g2, bases, job->copies, job->scalars,
                                   QUERN_SCALARS_FR);
    return quern_msm_shared(job->context, &job->sum.g1, bases, job->copies, job->scalars, QUERN_SCALARS_FR);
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
    const quern_fr x = draw_fr(&job->random);
    quern_fr *totals = limbs_for(trial, "totals", 3 * sizeof x);
    QN_TRY(quern_fr_invert(b, a));
    QN_TRY(record(trial, "inverses", b));
    QN_TRY(quern_fr_divide(b, &totals[0], b, x));
    QN_TRY(quern_fr_to_integers(b, b));
    QN_TRY(quern_fr_add_scaled(a, 3, (quern_slice){b.buffer, 0, (job->count + 2) / 3 * sizeof x}, x));
    QN_TRY(quern_fr_evaluate(&totals[1], a, x));
    QN_TRY(record(trial, "sums", a));
    QN_TRY(quern_fr_powers(a, x, totals[0]));
    QN_TRY(quern_fr_running_product(a, &totals[2], a));
    QN_TRY(quern_fr_multiply(a, a, b));
    return record(trial, "products", a);
}

static quern_status try_ntt(struct trial *trial, struct job *job) {
    QN_TRY(make_domain(job, trial->size));
    const quern_fr shift = draw_fr(&job->random);
    const quern_slice shorter = {job->scalars.buffer, 0, job->count * 3 / 4 * sizeof shift};
    QN_TRY(quern_ntt_forward(job->domain, &job->results, &shorter, 1, &shift, QUERN_NTT_NATURAL));
    QN_TRY(record(trial, "values", job->results));
    QN_TRY(quern_ntt_inverse(job->domain, &job->results, &job->results, 1, NULL, QUERN_NTT_REVERSED));
    QN_TRY(quern_ntt_inverse(job->domain, &job->scalars, &job->results, 1, &shift, QUERN_NTT_NATURAL));
    QN_TRY(quern_ntt_forward(job->domain, &job->scalars, &job->scalars, 1, NULL, QUERN_NTT_REVERSED));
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

static quern_status check_msm(struct trial *trial) {
    return check_with(trial, try_msm, 1);
}

static quern_status check_precomputed(struct trial *trial) {
    return check_with(trial, try_msm, 18 + (unsigned)trial_below(trial, 20));
}

/* For an emulator, which would take minutes over try_msm: the host makes the bases, and only a few scalars
 * are long. */
static quern_status try_small_g2(struct trial *trial, struct job *job) {
    quern_g2 *bases = trial_memory(trial, job->count, sizeof *bases);
    for (uint64_t i = 0; i < job->count; i++)
        bases[i] = quern_g2_mul(quern_g2_generator(), draw_scalar(&job->random, MIXED, quern_fr_of(2)));
    QN_TRY(make_vectors(job, job->count < 4 ? UNIFORM : SIXTEEN_BITS));
    QN_TRY(make_slice(job, sizeof *bases, &job->points));
    QN_TRY(quern_buffer_write(job->points.buffer, 0, bases, job->points.bytes, NULL));
    return record_sum(trial, job);
}

/* One small size and one other have precomputed bases, which the device makes. */
static quern_status check_g2(struct trial *trial) {
    struct job job = {.context = trial->context,
                      .random = trial->random,
                      .count = trial->size,
                      .copies = trial->size == 3 || trial->size == 70 ? 26 : 1,
                      .on_g2 = true};
    return finish(&job, (trial->small && job.copies == 1 ? try_small_g2 : try_msm)(trial, &job));
}

unsigned bench_log_size(const struct bench *bench, unsigned on_gpu, unsigned on_cpu) {
    if (bench->log_size)
        return bench->log_size;
    return bench->on_gpu ? on_gpu : on_cpu;
}

static quern_status run_ntt(void *argument) {
    struct job *job = argument;
    QN_TRY(quern_ntt_forward(job->domain, &job->results, &job->scalars, 1, NULL, QUERN_NTT_REVERSED));
    return quern_context_wait(job->context);
}

/* The last value is at 1 / root, and the inverse must give the polynomial back. */
static quern_status time_ntt(struct bench *bench, struct job *job, unsigned log_size) {
    QN_TRY(make_domain(job, log_size));
    QN_TRY(bench_measure(bench, NULL, run_ntt, job));
    quern_fr got[2], wanted[2];
    const quern_fr anywhere = draw_fr(&job->random);
    QN_TRY(quern_buffer_read(job->results.buffer, job->results.bytes - sizeof *got, got, sizeof *got, NULL));
    QN_TRY(quern_ntt_inverse(job->domain, &job->results, &job->results, 1, NULL, QUERN_NTT_REVERSED));
    QN_TRY(quern_fr_evaluate(&got[1], job->results, anywhere));
    QN_TRY(
        quern_fr_evaluate(&wanted[0], job->scalars, quern_fr_inverse(quern_fr_root_of_unity(5, log_size))));
    QN_TRY(quern_fr_evaluate(&wanted[1], job->scalars, anywhere));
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

static quern_status add_over_ranks(quern_context *context, quern_fr *x) {
    const unsigned size = quern_team_describe(context).size;
    quern_fr *all = cli_allocate(size, sizeof *all);
    const quern_status status = quern_team_gather(context, all, x, sizeof *x);
    *x = quern_fr_of(0);
    for (unsigned rank = 0; rank < size; rank++)
        *x = quern_fr_add(*x, all[rank]);
    free(all);
    return status;
}

/* The sum is the generator times the scalars' polynomial at tau. */
static quern_status time_msm(struct bench *bench, struct job *job) {
    quern_fr exponent;
    QN_TRY(bench_measure(bench, NULL, run_msm, job));
    QN_TRY(quern_fr_evaluate(&exponent, job->scalars, job->tau));
    exponent = quern_fr_mul(exponent, job->first_power);
    QN_TRY(add_over_ranks(job->context, &exponent));
    const quern_g1 g1 = quern_g1_mul(quern_g1_generator(), exponent);
    const quern_g2 g2 = quern_g2_mul(quern_g2_generator(), exponent);
    if (memcmp(job->on_g2 ? (const void *)&g2 : &g1, &job->sum, point_bytes(job)) != 0)
        snprintf(bench->wrong, sizeof bench->wrong, "its sum is not the one that the bases' logarithms give");
    return QUERN_OK;
}

/* Times each kind of scalars, and the slowest once more, so that its figures are the result. */
static quern_status time_skewed(struct bench *bench, struct job *job) {
    static const char *const names[] = {
        [ZERO_OR_ONE] = "zero_or_one_ms", [SIXTEEN_BITS] = "sixteen_bits_ms", [ALL_EQUAL] = "all_equal_ms"};
    enum scalars slowest = ZERO_OR_ONE;
    double longest = 0;
    for (enum scalars kind = ZERO_OR_ONE; kind <= ALL_EQUAL; kind++) {
        QN_TRY(fill_scalars(job, kind));
        QN_TRY(time_msm(bench, job));
        bench_add(bench, "{sf}", names[kind], 1e3 * bench->seconds);
        if (bench->seconds > longest) {
            longest = bench->seconds;
            slowest = kind;
        }
    }
    QN_TRY(quern_team_broadcast(job->context, 0, &slowest, sizeof slowest));
    QN_TRY(fill_scalars(job, slowest));
    return time_msm(bench, job);
}

static quern_status set_up_msm(struct job *job, quern_share share) {
    job->tau = draw_fr(&job->random);
    job->first_power = quern_fr_pow(job->tau, share.first);
    QN_TRY(make_vectors(job, UNIFORM));
    QN_TRY(quern_fr_powers(job->results, job->first_power, job->tau));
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
    job.copies = precomputed ? quern_msm_copies(bench->context, job.count) : 1;
    bench_add(bench, "{si si}", "log_size", (int)log_size, "copies", (int)job.copies);
    snprintf(bench->note, sizeof bench->note, precomputed ? "2^%u points, %u copies of each" : "2^%u points",
             log_size, job.copies);
    const quern_status status = set_up_msm(&job, share);
    return finish(&job, status == QUERN_OK ? time(bench, &job) : status);
}

static quern_status bench_msm(struct bench *bench) {
    return bench_msm_with(bench, bench_log_size(bench, 24, 18), ON_G1, time_msm);
}

static quern_status bench_precomputed(struct bench *bench) {
    return bench_msm_with(bench, bench_log_size(bench, 24, 15), PRECOMPUTED, time_msm);
}

static quern_status bench_small(struct bench *bench) {
    return bench_msm_with(bench, bench_log_size(bench, 20, 12), PRECOMPUTED, time_msm);
}

static quern_status bench_skewed(struct bench *bench) {
    return bench_msm_with(bench, bench_log_size(bench, 20, 16), ON_G1, time_skewed);
}

static quern_status bench_g2(struct bench *bench) {
    return bench_msm_with(bench, bench_log_size(bench, 22, 16), ON_G2, time_msm);
}

const struct operation bn254_operations[] = {
    {"fr-vectors", "products, inverses, running products and division over BN254's Fr", check_vectors,
     &vector_sizes, 0, NULL},
    {"ntt", "the NTT over Fr", check_ntt, &ntt_sizes, 0, bench_ntt},
    {"msm", "multi-scalar multiplication on G1", check_msm, &msm_sizes, SHARED, bench_msm},
    {"msm-precomputed", "the same with precomputed bases", check_precomputed, &table_sizes, SHARED,
     bench_precomputed},
    {"msm-small", "the same with fewer points", NULL, NULL, SHARED, bench_small},
    {"msm-skewed", "the slowest of 0/1, 16-bit and all-equal scalars", NULL, NULL, SHARED, bench_skewed},
    {"msm-g2", "multi-scalar multiplication on G2", check_g2, &g2_sizes, SHARED, bench_g2},
    {0},
};
