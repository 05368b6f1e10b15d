/* The fieldx of field.h on a CPU with AVX-512 IFMA: a carried number of radix52.h for each part of an
 * element. Rough numbers are below 3p. */

#ifdef QK_SUBFIELD
#define PRIME(name) SUBFIELD(name)
typedef QK_SUBFIELD prime;
#else
#define PRIME(name) FIELD(name)
typedef QK_FIELD prime;
#endif

#include "kernels/lanes/radix52.h"

#define FIELDX_LANES 8
#define FIELDX_SCALE_BITS (GAP_BITS / 2)
#define FIELDX_FOR_EACH(at, left, count)                                                                     \
    for (u64 at = QK_FIRST, qk_end = QK_END(count), left; left = qk_end - at, at < qk_end; at += FIELDX_LANES)

enum { PARTS = sizeof(QK_FIELD) / sizeof(prime) }; // NOLINT(bugprone-sizeof-expression): it may be 1

QK_STATIC_ASSERT((u64)PRIME(HEADROOM) << FIELDX_SCALE_BITS >= 6UL * PARTS &&
                     (u64)PRIME(HEADROOM) << GAP_BITS >= 18UL * PARTS,
                 "the terms of a product of rough numbers must stay below p");

typedef struct {
    numberx at[PARTS];
} fieldx;

#define FOR_PARTS(k)                                                                                         \
    QK_UNROLL                                                                                                \
    for (u64 k = 0; k < PARTS; k++) // NOLINT(bugprone-macro-parentheses): a name

QK_FUNCTION fieldx fieldx_splat(QK_FIELD x) {
    prime parts[PARTS];
    __builtin_memcpy(parts, &x, sizeof x);
    fieldx all;
    FOR_PARTS (k)
        all.at[k] = numberx_splat(parts[k]);
    return all;
}

QK_FUNCTION fieldx fieldx_gather(const QK_FIELD *const *from, u64 at) {
    fieldx x;
    FOR_PARTS (k)
        x.at[k] = numberx_gather((const void *const *)from, (at * PARTS + k) * sizeof(prime));
    return x;
}

QK_FUNCTION void fieldx_scatter(QK_FIELD *const *to, u64 at, fieldx x) {
    FOR_PARTS (k)
        numberx_scatter((void *const *)to, (at * PARTS + k) * sizeof(prime), x.at[k]);
}

/* Lanes that do not exist get 0. */
QK_FUNCTION fieldx fieldx_load(const QK_FIELD *from, u64 left) {
    QK_FIELD padded[FIELDX_LANES];
    if (left < FIELDX_LANES)
        from = __builtin_memcpy(__builtin_memset(padded, 0, sizeof padded), from, left * sizeof *from);
    const QK_FIELD *const each[] = {from,     from + 1, from + 2, from + 3,
                                    from + 4, from + 5, from + 6, from + 7};
    return fieldx_gather(each, 0);
}

QK_FUNCTION void fieldx_store(QK_FIELD *to, u64 left, fieldx x) {
    QK_FIELD padded[FIELDX_LANES], *all = left < FIELDX_LANES ? padded : to;
    QK_FIELD *const each[] = {all, all + 1, all + 2, all + 3, all + 4, all + 5, all + 6, all + 7};
    fieldx_scatter(each, 0, x);
    if (left < FIELDX_LANES)
        __builtin_memcpy(to, padded, left * sizeof *to);
}

QK_FUNCTION u32 fieldx_equal(fieldx a, fieldx b) {
    return numberx_equal(a.at[0], b.at[0]) & numberx_equal(a.at[PARTS - 1], b.at[PARTS - 1]);
}

/* A function that treats the parts alike, from its formula for their numbers A and B. */
#define A a.at[k]
#define B b.at[k]
#define DEFINE_BY_PARTS(name, parameters, formula)                                                           \
    QK_FUNCTION fieldx fieldx_##name parameters {                                                            \
        FOR_PARTS (k)                                                                                        \
            A = (formula);                                                                                   \
        return a;                                                                                            \
    }
DEFINE_BY_PARTS(select, (u32 mask, fieldx a, fieldx b), numberx_select(mask, A, B))
DEFINE_BY_PARTS(tighten, (fieldx a), numberx_reduced(A))
DEFINE_BY_PARTS(add, (fieldx a, fieldx b), numberx_reduced(numberx_add(A, B)))
DEFINE_BY_PARTS(sub, (fieldx a, fieldx b), numberx_reduced(numberx_sub(A, B, PRIME(LOOSE))))
DEFINE_BY_PARTS(lazy_add, (fieldx a, fieldx b), numberx_carried(numberx_add(A, B)))
DEFINE_BY_PARTS(lazy_sub, (fieldx a, fieldx b), numberx_carried(numberx_sub(A, B, PRIME(LOOSE))))
DEFINE_BY_PARTS(difference, (u32 negate, fieldx a, fieldx b),
                numberx_carried(numberx_sub(numberx_select(negate, numberx_sub(MODULUS, A, 0), A), B, 1)))
DEFINE_BY_PARTS(scaled_up, (fieldx a), numberx_shifted(A, FIELDX_SCALE_BITS))

/* Reducing fully costs no more than one conditional subtraction. */
#define fieldx_loosen fieldx_tighten
#define fieldx_loose_add fieldx_add
#define fieldx_loose_sub fieldx_sub

/* Scaled products, rough but not carried. The longer ones are calls, which keeps a loop within the cache of
 * decoded instructions. */

#ifdef QK_SUBFIELD

/* Karatsuba's three products, with two reductions. The sum of parts that scaled_up gave has to drop their
 * spare bits. */
QK_CALLED_FUNCTION void multiply_parts(fieldx *restrict product, const fieldx *a, const fieldx *b) {
    numberx a_sum;
    FOR_DIGITS (j)
        a_sum.at[j] = (a->at[0].at[j] & DIGIT_MASK) + (a->at[1].at[j] & DIGIT_MASK);
    const productx re = productx_of(a->at[0], b->at[0]), im = productx_of(a->at[1], b->at[1]);
    product->at[0] = numberx_add(productx_reduced(productx_sub(re, im)), MODULUS);
    const productx all =
        productx_of(numberx_carried(a_sum), numberx_carried(numberx_add(b->at[0], b->at[1])));
    product->at[1] = productx_reduced(productx_sub(productx_sub(all, re), im));
}

/* (re + im)(re - im) + 2 re im i */
QK_CALLED_FUNCTION void square_parts(fieldx *restrict square, const fieldx *a) {
    const numberx re = a->at[0], im = a->at[1];
    square->at[0] = productx_reduced(
        productx_of(numberx_carried(numberx_add(re, im)), numberx_carried(numberx_sub(re, im, 3))));
    square->at[1] = productx_reduced(productx_of(numberx_carried(numberx_add(re, re)), im));
}

#else

QK_FUNCTION void multiply_parts(fieldx *product, const fieldx *a, const fieldx *b) {
    product->at[0] = productx_reduced(productx_of(a->at[0], b->at[0]));
}

QK_FUNCTION void square_parts(fieldx *square, const fieldx *a) {
    square->at[0] = productx_reduced(productx_square(a->at[0]));
}

QK_FUNCTION numberx unscaled_product(fieldx a, fieldx b) {
    return productx_reduced(productx_of(numberx_shifted(a.at[0], GAP_BITS), b.at[0]));
}

DEFINE_BY_PARTS(mul, (fieldx a, fieldx b), numberx_reduced(unscaled_product(a, b)))
DEFINE_BY_PARTS(loose_mul, (fieldx a, fieldx b),
                PRIME(LOOSE) == 2 ? numberx_carried(unscaled_product(a, b)) : fieldx_mul(a, b).at[0])

/* Lane i gets lane i ^ distance. */
QK_FUNCTION fieldx fieldx_exchanged(fieldx x, i64 distance) {
    const digitx others = (digitx){0, 1, 2, 3, 4, 5, 6, 7} ^ distance;
    FOR_DIGITS (j)
        x.at[0].at[j] = (digitx)_mm512_permutexvar_epi64((__m512i)others, (__m512i)x.at[0].at[j]);
    return x;
}

#endif

QK_FUNCTION fieldx fieldx_scaled_mul(fieldx a, fieldx b) {
    fieldx x;
    multiply_parts(&x, &a, &b);
    FOR_PARTS (k)
        x.at[k] = numberx_carried(x.at[k]);
    return x;
}

QK_FUNCTION fieldx fieldx_scaled_mul_sub(fieldx a, fieldx b, fieldx c) {
    fieldx x;
    multiply_parts(&x, &a, &b);
    return fieldx_sub(x, c);
}

QK_FUNCTION fieldx fieldx_scaled_square_sub(fieldx a, fieldx c, fieldx d) {
    fieldx x;
    square_parts(&x, &a);
    FOR_PARTS (k)
        x.at[k] = numberx_reduced(numberx_sub(x.at[k], numberx_add(c.at[k], d.at[k]), 2));
    return x;
}

#undef A
#undef B
#undef DEFINE_BY_PARTS
