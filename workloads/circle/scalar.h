/* The kernels' M31, CM31 and QM31 arithmetic for host code, where a lane type is one word. Include this
 * before any header of kernels/field/ or kernels/lanes/. */
#ifndef QN_CIRCLE_SCALAR_H
#define QN_CIRCLE_SCALAR_H

#include "backends/cpu/dialect.h"
#include "quern/circle/types.h"

#undef QK_VECTOR_BYTES
#define QK_VECTOR_BYTES 0
#undef QK_FUNCTION
#define QK_FUNCTION static inline __attribute__((unused))

#include "kernels/field/qm31.h"

static inline qm31 qm31_from_api(quern_qm31 a) {
    return qm31_of(a.c[0], a.c[1], a.c[2], a.c[3]);
}

static inline quern_qm31 qm31_to_api(qm31 a) {
    return (quern_qm31){{a.c[0], a.c[1], a.c[2], a.c[3]}};
}

static inline bool qm31_is_reduced(quern_qm31 a) {
    return a.c[0] < M31_P && a.c[1] < M31_P && a.c[2] < M31_P && a.c[3] < M31_P;
}

static inline bool qm31_is_zero(qm31 a) {
    return (a.c[0] | a.c[1] | a.c[2] | a.c[3]) == 0;
}

/* The x of a point's double: 2x^2 - 1. */
static inline qm31 qm31_double_x(qm31 x) {
    const qm31 square = qm31_mul(x, x);
    return qm31_sub(qm31_add(square, square), qm31_one());
}

/* A multiple of the generator of the circle over M31. Its points x + yi multiply as CM31. */
static inline cm31 circle_point_at(uint32_t index) {
    cm31 point = {1, 0};
    for (cm31 power = {2, 1268011823}; index; index >>= 1, power = cm31_mul(power, power))
        if (index & 1)
            point = cm31_mul(point, power);
    return point;
}

#endif
