/* The cases of curve.h on BN254, and further benchmarks of its MSM. */
#define API(name) quern_##name
#define TOP_LIMB 0x30644E72E131A029
#include "cli/cases/curve.h"

/* Each side of a scan's run, of its levels and of a group. */
static const struct sizes vector_sizes = {"elements", SIZES(0, 1, 7, 8, 9, 65),
                                          SIZES(64, 513, 2048, 2049, 33000)};
/* Each side of one tile, and of two passes, on a GPU and on a CPU. */
static const struct sizes ntt_sizes = {"index bits", SIZES(0, 1, 2, 5), SIZES(8, 9, 10, 12, 13, 15)};
static const struct sizes msm_sizes = {"points", SIZES(0, 1, 3, 70), SIZES(2, 19, 257, 1024, 9001)};
static const struct sizes g2_sizes = {"points", SIZES(0, 2, 3, 19), SIZES(1, 70, 257, 1024, 4001)};
static const struct sizes table_sizes = {"points", SIZES(0, 5), SIZES(1, 2, 33, 300)};

quern_fr draw_fr(struct qn_random *random) {
    return draw_element(random);
}

static quern_status check_msm(struct trial *trial) {
    return check_with(trial, try_msm, 1);
}

static quern_status check_precomputed(struct trial *trial) {
    return check_with(trial, try_msm, 18 + (unsigned)trial_below(trial, 20));
}

unsigned bench_log_size(const struct bench *bench, unsigned on_gpu, unsigned on_cpu) {
    if (bench->log_size)
        return bench->log_size;
    return bench->on_gpu ? on_gpu : on_cpu;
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

static quern_status bench_precomputed(struct bench *bench) {
    return bench_msm_with(bench, bench_log_size(bench, 24, 15), PRECOMPUTED, time_msm);
}

static quern_status bench_small(struct bench *bench) {
    return bench_msm_with(bench, bench_log_size(bench, 20, 12), PRECOMPUTED, time_msm);
}

static quern_status bench_skewed(struct bench *bench) {
    return bench_msm_with(bench, bench_log_size(bench, 20, 16), ON_G1, time_skewed);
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
