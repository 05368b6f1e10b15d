/* How long loading a key and making one proof take on a CPU and on a GPU. docs/performance.md has the
 * measurements. */
#include "runtime/estimate.h"
#include "workloads/groth16/zkey.h"

#include <math.h>

quern_estimate quern_groth16_prove_estimate(const quern_groth16_zkey *zkey, unsigned threads) {
    if (!zkey)
        return (quern_estimate){0, 0};
    /* In points of BN254's G1. An addition's time grows with the square of a point's size, and an MSM's a
     * little more slowly than its length. */
    double points = 0;
    for (enum qn_bases k = 0; k < QN_BASES; k++)
        points += (double)qn_scalar_count(zkey->vkey, k) *
                  pow((double)qn_group_of(zkey->vkey, k)->affine_bytes / 64, 1.6);
    const double core_seconds = 1.5e-5 * pow(points, 0.88), gpu_point = 1.1e-8;
    return (quern_estimate){core_seconds / qn_curve_cores_for(threads), points * gpu_point};
}
