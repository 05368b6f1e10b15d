/* Short multi-scalar multiplications on the host, such as a verifier's. */
#ifndef QN_ALGEBRA_COMBINE_H
#define QN_ALGEBRA_COMBINE_H

#include "algebra/curve.h"

/* The XYZZ sum of integers[i] * points[i]. Both arrays are packed and need no alignment: the points are
 * affine, and the integers have 32 bytes. */
qn_point qn_curve_combine(const struct qn_curve *curve, const void *points, const void *integers,
                          size_t count);

#endif
