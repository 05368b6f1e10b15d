/* The description of a prime field, over which algebra/poly and algebra/ntt are written.
 *
 * Their callers pass an element as a pointer to its bytes. Within, it is a u256: those bytes, then zeros. */
#ifndef QN_ALGEBRA_FIELD_H
#define QN_ALGEBRA_FIELD_H

#include "runtime/scalar.h"

#include "kernels/field/u256.h"
#include "runtime/work.h"
#include "support/bits.h"

struct qn_field {
    const char *name, *prime_name; /* for messages */
    size_t bytes;                  /* of an element */
    unsigned bits, two_adicity;    /* of the prime p, and the power of two in p - 1 */
    unsigned generator; /* a quadratic non-residue: for a curve's scalars, that of snarkjs's roots */
    unsigned log_pack;  /* see kernels/ntt/passes.h */
    u256 (*modulus)(void);
    u256 (*from_integer)(u256 integer);
    u256 (*to_integer)(u256 x); /* for the scalars of a curve */
    u256 (*mul)(u256 a, u256 b);
    qn_test *test;
    const quern_kernel *powers;
    const quern_kernel *forward, *inverse, *reverse; /* for algebra/ntt */
    const quern_kernel *scale, *multiply, *add_scaled, *scan_up, *scan_down, *invert_down; /* the rest */
};

/* Initialisers for those kernels, from the module that instantiates kernels/ntt/passes.h, or
 * kernels/poly/vector.h. */
#define QN_KERNEL_OF(module, name) .name = &QK_JOIN(QK_JOIN(qn_kernel_, module), _##name)
#define QN_NTT_KERNELS(module)                                                                               \
    QN_KERNEL_OF(module, forward), QN_KERNEL_OF(module, inverse), QN_KERNEL_OF(module, reverse)
#define QN_POLY_KERNELS(module)                                                                              \
    QN_KERNEL_OF(module, scale), QN_KERNEL_OF(module, multiply), QN_KERNEL_OF(module, add_scaled),           \
        QN_KERNEL_OF(module, scan_up), QN_KERNEL_OF(module, scan_down), QN_KERNEL_OF(module, invert_down)

static inline u256 qn_field_of(const struct qn_field *field, uint64_t integer) {
    return field->from_integer(u256_small(integer));
}

static inline u256 qn_field_add(const struct qn_field *field, u256 a, u256 b) {
    return u256_reduce_once(u256_add(a, b), field->modulus());
}

u256 qn_field_pow(const struct qn_field *field, u256 x, u256 exponent);
u256 qn_field_inverse(const struct qn_field *field, u256 x);

/* generator^((p - 1) / 2^log_size), or 0 if the field has no subgroup of that size. */
u256 qn_field_root(const struct qn_field *field, uint64_t generator, unsigned log_size);

/* A caller's element, which is refused under this name unless it is reduced. */
quern_status qn_field_read(const struct qn_field *field, const char *name, const void *bytes, u256 *x);

#endif
