/* Gives a curve of kernels/curve/ its description, made of the kernels' own arithmetic, and its public calls.
 *
 * Generic (kernels/generic.h) over these, and included once in a file:
 *
 *   QK_CURVE, QK_FIELD   as for kernels/curve/xyzz.h
 *   QN_NAME              bn254_g1 defines qn_bn254_g1, from the modules bn254_g1_msm and bn254_g1_points
 *   QN_SCALARS           the description of the scalars' field
 *   QN_SCALAR, QN_POINT  the API's types. The latter prefixes the calls on points
 *   QN_MSM               the public name of the MSM, which prefixes its other calls
 *
 * The includer first defines `generator_limbs`: the generator's coordinates in Montgomery form. The point's
 * _is_valid is left to it too, or for G2 to pairing/instance.h. */
#include "algebra/host_arrays.h"
#include "algebra/known_answers.h"
#include "algebra/msm/msm.h"

#include <string.h>

#define POINT(name) QK_JOIN(QN_POINT, _##name)
#define MSM(name) QK_JOIN(QN_MSM, _##name)

_Static_assert(sizeof(CURVE(xyzz)) <= sizeof(qn_point), "a qn_point has room for any point");
_Static_assert(sizeof(CURVE(affine)) == sizeof(QN_POINT), "the API's points are the kernels'");
_Static_assert(sizeof generator_limbs == sizeof(QN_POINT), "the generator is a point");

static CURVE(affine) read_affine(const void *bytes) {
    CURVE(affine) point;
    memcpy(&point, bytes, sizeof point);
    return point;
}

static void generator(qn_point *affine) {
    memcpy(affine, generator_limbs, sizeof generator_limbs);
}

/* y^2 - x^3, which is the same for all points of the curve. */
static QK_FIELD constant_term(CURVE(affine) a) {
    return FIELD(sub)(FIELD(mul)(a.y, a.y), FIELD(mul)(FIELD(mul)(a.x, a.x), a.x));
}

static bool is_on_curve(const void *affine) {
    const CURVE(affine) a = read_affine(affine);
    return (FIELD(is_zero)(a.x) && FIELD(is_zero)(a.y)) ||
           (FIELD(is_reduced)(a.x) && FIELD(is_reduced)(a.y) &&
            FIELD(equal)(constant_term(a), constant_term(read_affine(generator_limbs))));
}

static bool is_in_group(const void *affine) {
    QN_POINT point;
    memcpy(&point, affine, sizeof point);
    return POINT(is_valid)(point);
}

static void negate(void *affine) {
    const CURVE(affine) opposite = CURVE(negate_if)(true, read_affine(affine));
    memcpy(affine, &opposite, sizeof opposite);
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

static quern_status msm_test(quern_context *context) {
    return qn_curve_known_answers(&DESCRIPTION, QN_MSM_MODULE, context);
}

static quern_status points_test(quern_context *context) {
    return qn_curve_known_answers(&DESCRIPTION, QN_POINTS_MODULE, context);
}

const struct qn_curve DESCRIPTION = {.scalars = &QN_SCALARS,
                                     .affine_bytes = sizeof(CURVE(affine)),
                                     .prime_bytes = FIELD(PRIME_BYTES),
                                     .xyzz_bytes = sizeof(CURVE(xyzz)),
                                     .generator = generator,
                                     .is_on_curve = is_on_curve,
                                     .is_in_group = is_in_group,
                                     .negate = negate,
                                     .add_affine = add_affine,
                                     .add = add,
                                     .twice = twice,
                                     .to_affine = to_affine,
                                     .msm_test = msm_test,
                                     .points_test = points_test,
                                     QN_MSM_KERNELS(QK_JOIN(QN_NAME, _msm)),
                                     QN_POINTS_KERNELS(QK_JOIN(QN_NAME, _points))};

QN_POINT POINT(generator)(void) {
    QN_POINT point;
    memcpy(&point, generator_limbs, sizeof point);
    return point;
}

QN_POINT POINT(add)(QN_POINT a, QN_POINT b) {
    qn_curve_sum(&DESCRIPTION, &a, (const QN_POINT[]){a, b}, NULL, 2);
    return a;
}

QN_POINT POINT(mul)(QN_POINT point, QN_SCALAR scalar) {
    qn_curve_sum(&DESCRIPTION, &point, &point, &scalar, 1);
    return point;
}

quern_status POINT(multiples)(quern_slice multiples, QN_POINT point, quern_slice scalars) {
    QN_OBSERVE_SLICE(&multiples);
    return qn_msm_multiples(&DESCRIPTION, multiples, &point, scalars);
}

quern_status QN_MSM(QN_POINT *sum, quern_slice bases, unsigned copies, quern_slice scalars,
                    quern_scalar_form form) {
    QN_OBSERVE_SLICE(&bases);
    return qn_msm(sum, &(struct qn_msm_input){&DESCRIPTION, bases, copies, scalars, form});
}

quern_status MSM(host)(quern_context *context, QN_POINT *sum, const QN_POINT *bases, const void *scalars,
                       size_t count, quern_scalar_form form) {
    QN_OBSERVE(context);
    return qn_msm_host(&DESCRIPTION, context, sum, bases, scalars, count, form);
}

quern_status MSM(shared)(quern_context *context, QN_POINT *sum, quern_slice bases, unsigned copies,
                         quern_slice scalars, quern_scalar_form form) {
    QN_OBSERVE(context);
    return qn_msm_shared(context, sum, &(struct qn_msm_input){&DESCRIPTION, bases, copies, scalars, form});
}

uint64_t MSM(need)(const quern_context *context, uint64_t count, unsigned copies) {
    return qn_msm_need(&DESCRIPTION, context, count, copies);
}

quern_status MSM(precompute)(quern_slice table, unsigned copies, quern_slice points) {
    QN_OBSERVE_SLICE(&table);
    return qn_msm_precompute(&DESCRIPTION, table, copies, points);
}
