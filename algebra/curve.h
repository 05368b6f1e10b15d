/* The description of a curve, over which algebra/msm is written. curve_instance.h makes one. */
#ifndef QN_ALGEBRA_CURVE_H
#define QN_ALGEBRA_CURVE_H

#include "algebra/field.h"

/* Room for a point of any curve, affine or XYZZ. All zeros is the point at infinity in both. */
typedef struct {
    _Alignas(16) unsigned char bytes[384];
} qn_point;

/* An affine point is in the API's layout, at any address. An XYZZ point is aligned as a qn_point. */
struct qn_curve {
    const struct qn_field *scalars;
    size_t affine_bytes, xyzz_bytes;
    size_t prime_bytes; /* of the prime field under the coordinates */
    void (*generator)(qn_point *affine);
    bool (*is_on_curve)(const void *affine); /* with reduced coordinates, or at infinity */
    bool (*is_in_group)(const void *affine); /* likewise, and in the subgroup of the scalars' order */
    void (*negate)(void *affine);
    void (*add_affine)(void *sum, const void *affine);
    void (*add)(void *sum, const void *xyzz);
    void (*twice)(void *sum);
    void (*to_affine)(void *affine, const void *xyzz);
    qn_test *msm_test, *points_test;
    const quern_kernel *digits, *accumulate, *combine, *collect, *copies, *multiples, *normalise;
};

/* Initialisers for those kernels, from the modules that instantiate kernels/msm/buckets.h and points.h. */
#define QN_MSM_KERNELS(module)                                                                               \
    QN_KERNEL_OF(module, digits), QN_KERNEL_OF(module, accumulate), QN_KERNEL_OF(module, combine),           \
        QN_KERNEL_OF(module, collect)
#define QN_POINTS_KERNELS(module)                                                                            \
    QN_KERNEL_OF(module, copies), QN_KERNEL_OF(module, multiples), QN_KERNEL_OF(module, normalise)

/* The XYZZ point integer * affine. */
qn_point qn_curve_multiple(const struct qn_curve *curve, const void *affine, u256 integer);

/* The sum of a few affine points, each times its element of `scalars` unless that is NULL. */
void qn_curve_sum(const struct qn_curve *curve, void *sum, const void *points, const void *scalars,
                  size_t count);

#endif
