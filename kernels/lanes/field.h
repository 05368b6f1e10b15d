/* A fieldx has FIELDX_LANES elements of a wide field: eight on a CPU with AVX-512 IFMA, and otherwise one.
 *
 * Generic (kernels/generic.h) over QK_FIELD, and included once in a module. That is an instance of
 * montgomery.h, or of quadratic.h if QK_SUBFIELD is defined too.
 *
 *   fieldx_splat(x)
 *   fieldx_load(from, left), fieldx_store(to, left, x)   neighbours, of which `left`, at least 1, exist
 *   fieldx_add, fieldx_sub, fieldx_tighten               as in montgomery.h; for a prime field fieldx_mul too
 *   FIELDX_FOR_EACH(at, left, count) {...}               as QK_FOR_LANES
 *
 * A CPU has these too. A mask has a bit for each lane, and FIELDX_ALL has them all.
 *
 *   fieldx_gather(from, k), fieldx_scatter(to, k, x)     lane i is from[i][k], or to[i][k]
 *   fieldx_select(mask, a, b)                            a where the mask has a bit, and b elsewhere
 *   fieldx_equal(a, b)                                   the mask of the lanes whose elements are equal
 *
 * With IFMA a product is quickest if it may come out divided by s^2, where the scale s is
 * 2^FIELDX_SCALE_BITS. These take and give rough numbers, which include the loose ones, and which only they
 * and fieldx_tighten accept.
 *
 *   fieldx_difference(negate, a, b)       of elements: a - b, or -a - b in the mask's lanes
 *   fieldx_scaled_mul(a, b)               ab / s^2
 *   fieldx_scaled_up(a)                   sa, only as the first factor, beside an element or a difference
 *   fieldx_scaled_mul_sub(a, b, c)        the element ab / s^2 - c, for an element c
 *   fieldx_scaled_square_sub(a, c, d)     the element aa / s^2 - c - d, likewise */

/* The build keeps such an image for the processors that have the instructions. */
QK_BUILD_FLAGS(avx512, "-mavx512ifma")

#if QK_VECTOR_BYTES && defined(__AVX512IFMA__)
#include "kernels/lanes/field_ifma.h"
#else

#define FIELDX_LANES 1
#define FIELDX_SCALE_BITS 0
#define FIELDX_FOR_EACH(at, left, count) QK_FOR_EACH (at, count)

typedef QK_FIELD fieldx;

#define fieldx_splat(x) (x)
#define fieldx_load(from, left) (*(from))
#define fieldx_store(to, left, x) (*(to) = (x))
#define fieldx_add FIELD(add)
#define fieldx_sub FIELD(sub)
#define fieldx_mul FIELD(mul)
#define fieldx_tighten FIELD(tighten)

#define fieldx_gather(from, k) ((from)[0][k])
#define fieldx_scatter(to, k, x) ((to)[0][k] = (x))
#define fieldx_select FIELD(select)
#define fieldx_equal(a, b) ((u32)FIELD(equal)(a, b))
#define fieldx_scaled_mul FIELD(loose_mul)
#define fieldx_scaled_up(a) (a)

QK_FUNCTION fieldx fieldx_difference(u32 negate, fieldx a, fieldx b) {
    return FIELD(loose_sub)(FIELD(select)(negate, FIELD(loose_neg)(a), a), b);
}

QK_FUNCTION fieldx fieldx_scaled_mul_sub(fieldx a, fieldx b, fieldx c) {
    return FIELD(sub)(FIELD(mul)(a, b), c);
}

QK_FUNCTION fieldx fieldx_scaled_square_sub(fieldx a, fieldx c, fieldx d) {
    return FIELD(sub)(FIELD(sub)(FIELD(tighten)(FIELD(loose_square)(a)), c), d);
}

#endif

#define FIELDX_ALL ((1U << FIELDX_LANES) - 1)
