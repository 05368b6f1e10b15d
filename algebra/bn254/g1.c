/* BN254's G1: its description and its public calls. */
#include "algebra/bn254/scalar.h"
#include "algebra/bn254/vector.h"
#include "modules/bn254_g1_msm.h"
#include "modules/bn254_g1_points.h"

/* This defines quern_g1_add, quern_g1_mul, quern_g1_multiples, quern_msm, quern_msm_shared,
 * quern_msm_need and quern_msm_precompute. */
#define QK_CURVE g1
#define QK_FIELD fq
#define QN_NAME bn254_g1
#define QN_SCALARS qn_bn254_fr
#define QN_SCALAR quern_fr
#define QN_POINT quern_g1
#define QN_MSM quern_msm
#include "algebra/curve_instance.h"

quern_g1 quern_g1_generator(void) {
    return (quern_g1){qn_fq_of(1), qn_fq_of(2)};
}

bool quern_g1_is_valid(quern_g1 point) {
    return is_on_curve(&point);
}

quern_g1 qn_g1_neg(quern_g1 point) {
    return (quern_g1){point.x, fq_to_api(fq_neg(u256_of_limbs(point.y.limbs)))};
}

quern_g1 qn_g1_combine(const quern_g1 *points, const quern_fr *scalars, size_t count) {
    quern_g1 sum;
    qn_curve_sum(&qn_bn254_g1, &sum, points, scalars, count);
    return sum;
}

unsigned quern_msm_copies(const quern_context *context, uint64_t count) {
    return qn_msm_copies(&qn_bn254_g1, context, count);
}
