/* Vectors and polynomials over a described field. quern/bn254/vector.h has the contracts. */
#ifndef QN_ALGEBRA_POLY_H
#define QN_ALGEBRA_POLY_H

#include "algebra/field.h"
#include "kernels/poly/args.h"

/* Runs work that is one launch, with an item for each of `count` things and the operands as its buffers. It
 * may be in place. The caller gives the work's name, test and operands. */
quern_status qn_run_elementwise_work(struct qn_work work, const quern_kernel *kernel, uint64_t count,
                                     const void *args, size_t args_bytes);

/* products[i] = a[i] * b[i], or a[i] * factor: one of the two is NULL. With the factor R^2 or 1 as an
 * integer, this converts into Montgomery form or out of it, and `a` may hold any integers. */
quern_status qn_poly_multiply(const struct qn_field *field, quern_slice products, quern_slice a,
                              const quern_slice *b, const void *factor);

/* Adds factor * parts[j][i] to sums[i * stride + j], for up to MOST_PARTS parts of any lengths, if the access
 * is QN_UPDATE. With QN_WRITE the sums start as zeros, and the stride is at most MOST_PARTS too. */
quern_status qn_poly_interleave(const struct qn_field *field, enum qn_access access, quern_slice sums,
                                uint32_t stride, const quern_slice *parts, unsigned count,
                                const void *factor);

/* first * ratio^i, at the index i with its lowest `reversed_bits` in reverse. */
quern_status qn_poly_powers(const struct qn_field *field, quern_slice slice, const void *first,
                            const void *ratio, unsigned reversed_bits);

/* The same, within other work. */
struct qn_powers {
    u256 first, ratio;
    const struct qn_field *field;
    uint64_t count;
    unsigned reversed_bits;
};
quern_status qn_launch_powers(quern_context *runner, struct qn_span to, const struct qn_powers *powers);

/* A scan of one of the kinds SCAN_ of kernels/poly/args.h, which gives running products, inverses, or the
 * quotient by X - x. The total is the product, or the remainder. `output` and `total` may be NULL, and `x`
 * unless it is used. */
quern_status qn_poly_scan(const struct qn_field *field, unsigned kind, const quern_slice *output, void *total,
                          quern_slice values, const void *x);
uint64_t qn_poly_scan_need(const struct qn_field *field, uint64_t count);

#endif
