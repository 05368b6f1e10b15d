/* The kernels' M31, CM31 and QM31 arithmetic for host code, where a lane type is one word. Include this
 * before any header of kernels/field/ or kernels/lanes/. */
#ifndef QN_CIRCLE_SCALAR_H
#define QN_CIRCLE_SCALAR_H

#include "algebra/small_field.h"
#include "quern/circle/types.h"
#include "runtime/scalar.h"

#include "kernels/field/qm31.h"

extern const struct qn_small_field qn_m31_field;

static inline qm31 qm31_from_api(quern_qm31 a) {
    return qm31_of(a.c[0], a.c[1], a.c[2], a.c[3]);
}

static inline quern_qm31 qm31_to_api(qm31 a) {
    return (quern_qm31){{a.c[0], a.c[1], a.c[2], a.c[3]}};
}

static inline bool qm31_is_zero(qm31 a) {
    return (a.c[0] | a.c[1] | a.c[2] | a.c[3]) == 0;
}

/* The x of a point's double: 2x^2 - 1. */
static inline qm31 qm31_double_x(qm31 x) {
    const qm31 square = qm31_mul(x, x);
    return qm31_sub(qm31_add(square, square), qm31_one());
}

#endif
