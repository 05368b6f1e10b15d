/* Arithmetic on a few points of a described curve. */
#include "algebra/curve.h"

#include <string.h>

qn_point qn_curve_multiple(const struct qn_curve *curve, const void *affine, u256 integer) {
    qn_point sum = {{0}};
    for (unsigned bit = curve->scalars->bits; bit-- > 0;) {
        curve->twice(&sum);
        if (integer.at[bit / QK_LIMB_BITS] >> bit % QK_LIMB_BITS & 1)
            curve->add_affine(&sum, affine);
    }
    return sum;
}

void qn_curve_sum(const struct qn_curve *curve, void *sum, const void *points, const void *scalars,
                  size_t count) {
    qn_point total = {{0}};
    for (size_t i = 0; i < count; i++) {
        const void *point = (const char *)points + i * curve->affine_bytes;
        if (scalars) {
            u256 scalar;
            memcpy(&scalar, (const char *)scalars + i * sizeof scalar, sizeof scalar);
            const qn_point term = qn_curve_multiple(curve, point, curve->scalars->to_integer(scalar));
            curve->add(&total, &term);
        } else {
            curve->add_affine(&total, point);
        }
    }
    curve->to_affine(sum, &total);
}
