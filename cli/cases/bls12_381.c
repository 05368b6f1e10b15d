/* The cases of curve.h on BLS12-381. It shares its algorithms with BN254, whose cases try their sizes. */
#include "quern/bls12_381.h"

#define API(name) quern_bls12_381_##name
#define TOP_LIMB 0x73EDA753299D7D48
#include "cli/cases/curve.h"

static const struct sizes vector_sizes = {"elements", SIZES(0, 1, 9), SIZES(65, 2049)};
static const struct sizes ntt_sizes = {"index bits", SIZES(0, 1, 4), SIZES(2, 10, 13)};
static const struct sizes msm_sizes = {"points", SIZES(0, 3, 19), SIZES(1, 70, 2001)};
static const struct sizes g2_sizes = {"points", SIZES(0, 3, 19), SIZES(1, 70, 501)};

static quern_status check_g1(struct trial *trial) {
    return check_group(trial, false);
}

const struct operation bls12_381_operations[] = {
    {"fr-vectors-bls12-381", "vectors over BLS12-381's Fr", check_vectors, &vector_sizes, 0, NULL},
    {"ntt-bls12-381", "the NTT over that field", check_ntt, &ntt_sizes, 0, bench_ntt},
    {"msm-bls12-381", "multi-scalar multiplication on its G1", check_g1, &msm_sizes, SHARED, bench_msm},
    {"msm-g2-bls12-381", "and on its G2", check_g2, &g2_sizes, SHARED, bench_g2},
    {0},
};
