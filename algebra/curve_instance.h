/* Describes a curve of kernels/curve/ to the host, with the kernels' own arithmetic.
 *
 * Generic (kernels/generic.h) over these, and included once in a file:
 *
 *   QK_CURVE, QK_FIELD   as for kernels/curve/xyzz.h
 *   QN_NAME              for bn254_g1 this defines qn_bn254_g1, from the modules bn254_g1_msm and
 * bn254_g1_points QN_SCALARS           the description of the scalars' field QN_GENERATOR         a function
 * that gives an affine point in the API's type */
#include "algebra/known_answers.h"

#include <string.h>

_Static_assert(sizeof(CURVE(xyzz)) <= sizeof(qn_point), "a qn_point has room for any point");
_Static_assert(sizeof(CURVE(affine)) == sizeof(QN_GENERATOR()), "the API's points are the kernels'");

static CURVE(affine) read_affine(const void *bytes) {
    CURVE(affine) point;
    memcpy(&point, bytes, sizeof point);
    return point;
}

static void generator(void *affine) {
    const __typeof__(QN_GENERATOR()) point = QN_GENERATOR();
    memcpy(affine, &point, sizeof point);
}

/* y^2 - x^3, which is the same for all points of the curve. */
static QK_FIELD constant_term(CURVE(affine) a) {
    return FIELD(sub)(FIELD(mul)(a.y, a.y), FIELD(mul)(FIELD(mul)(a.x, a.x), a.x));
}

static bool is_on_curve(const void *affine) {
    const CURVE(affine) a = read_affine(affine);
    CURVE(affine) known;
    generator(&known);
    return (FIELD(is_zero)(a.x) && FIELD(is_zero)(a.y)) ||
           (FIELD(is_reduced)(a.x) && FIELD(is_reduced)(a.y) &&
            FIELD(equal)(constant_term(a), constant_term(known)));
}

static void add_affine(void *sum, const void *affine) {
    *(CURVE(xyzz) *)sum = CURVE(add_affine)(*(CURVE(xyzz) *)sum, read_affine(affine));
}

static void add(void *sum, const void *xyzz) {
    *(CURVE(xyzz) *)sum = CURVE(add)(*(CURVE(xyzz) *)sum, *(const CURVE(xyzz) *)xyzz);
}

static void twice(void *sum) {
    *(CURVE(xyzz) *)sum = CURVE(double)(*(CURVE(xyzz) *)sum);
}

static void to_affine(void *affine, const void *xyzz) {
    const CURVE(xyzz) *point = xyzz;
    const CURVE(affine) result = CURVE(to_affine)(*point, FIELD(inverse)(point->zzz));
    memcpy(affine, &result, sizeof result);
}

#define DESCRIPTION QK_JOIN(qn_, QN_NAME)
#define MSM_KERNEL(name) QN_KERNEL_OF(QK_JOIN(QN_NAME, _msm), name)
#define POINTS_KERNEL(name) QN_KERNEL_OF(QK_JOIN(QN_NAME, _points), name)

static quern_status msm_test(quern_context *context) {
    return qn_msm_known_answers(&DESCRIPTION, context);
}

static quern_status points_test(quern_context *context) {
    return qn_points_known_answers(&DESCRIPTION, context);
}

const struct qn_curve DESCRIPTION = {&QN_SCALARS,
                                     sizeof(CURVE(affine)),
                                     sizeof(CURVE(xyzz)),
                                     generator,
                                     is_on_curve,
                                     add_affine,
                                     add,
                                     twice,
                                     to_affine,
                                     msm_test,
                                     points_test,
                                     MSM_KERNEL(digits),
                                     MSM_KERNEL(accumulate),
                                     MSM_KERNEL(combine),
                                     MSM_KERNEL(collect),
                                     POINTS_KERNEL(copies),
                                     POINTS_KERNEL(multiples),
                                     POINTS_KERNEL(normalise)};
