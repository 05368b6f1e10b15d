/* The groups of BLS12-381, as instances of xyzz.h: bls_g1 on y^2 = x^3 + 4, and bls_g2 on y^2 = x^3 + 4(1 +
 * i). */
#ifndef QK_CURVE_BLS12_381_H
#define QK_CURVE_BLS12_381_H

#include "kernels/field/bls12_381.h"

#define QK_FIELD bls_fq2
#define QK_SUBFIELD bls_fq
#include "kernels/field/quadratic.h"

#define QK_CURVE bls_g1
#define QK_FIELD bls_fq
#include "kernels/curve/xyzz.h"

#define QK_CURVE bls_g2
#define QK_FIELD bls_fq2
#include "kernels/curve/xyzz.h"

#endif
