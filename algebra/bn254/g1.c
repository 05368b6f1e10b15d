/* G1's description, and the calls on its points as its instances. */
#include "algebra/bn254/scalar.h"
#include "algebra/bn254/vector.h"
#include "algebra/msm/msm.h"
#include "modules/bn254_g1_msm.h"
#include "modules/bn254_g1_points.h"

#define QK_CURVE g1
#define QK_FIELD fq
#define QN_NAME bn254_g1
#define QN_SCALARS qn_bn254_fr
#define QN_GENERATOR quern_g1_generator
#include "algebra/curve_instance.h"

static const struct qn_curve *const curve = &qn_bn254_g1;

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
    qn_curve_sum(curve, &sum, points, scalars, count);
    return sum;
}

quern_g1 quern_g1_add(quern_g1 a, quern_g1 b) {
    qn_curve_sum(curve, &a, (const quern_g1[]){a, b}, NULL, 2);
    return a;
}

quern_g1 quern_g1_mul(quern_g1 point, quern_fr scalar) {
    qn_curve_sum(curve, &point, &point, &scalar, 1);
    return point;
}

quern_status quern_g1_multiples(quern_slice multiples, quern_g1 point, quern_slice scalars) {
    return qn_msm_multiples(curve, multiples, &point, scalars);
}

quern_status quern_msm(quern_g1 *sum, quern_slice bases, unsigned copies, quern_slice scalars,
                       quern_scalar_form form) {
    return qn_msm(sum, &(struct qn_msm_input){curve, bases, copies, scalars, form});
}

quern_status quern_msm_shared(quern_context *context, quern_g1 *sum, quern_slice bases, unsigned copies,
                              quern_slice scalars, quern_scalar_form form) {
    return qn_msm_shared(context, sum, &(struct qn_msm_input){curve, bases, copies, scalars, form});
}

uint64_t quern_msm_need(const quern_context *context, uint64_t count, unsigned copies) {
    return qn_msm_need(curve, context, count, copies);
}

quern_status quern_msm_precompute(quern_slice table, unsigned copies, quern_slice points) {
    return qn_msm_precompute(curve, table, copies, points);
}

unsigned quern_msm_copies(const quern_context *context, uint64_t count) {
    return qn_msm_copies(curve, context, count);
}
