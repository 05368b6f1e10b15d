/* The groups of BN254, as instances of xyzz.h: g1 on y^2 = x^3 + 3, and g2 on y^2 = x^3 + 3 / (9 + i). */
#ifndef QK_CURVE_BN254_H
#define QK_CURVE_BN254_H

#include "kernels/field/bn254.h"

#define QK_FIELD fq2
#define QK_SUBFIELD fq
#include "kernels/field/quadratic.h"

#define QK_CURVE g1
#define QK_FIELD fq
#include "kernels/curve/xyzz.h"

#define QK_CURVE g2
#define QK_FIELD fq2
#include "kernels/curve/xyzz.h"

#endif
