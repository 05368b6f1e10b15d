/* Unsigned integers of a fixed width. In memory one is its little-endian bytes, aligned to 16, whatever the
 * limb.
 *
 * Generic (kernels/generic.h) over QK_BITS, a multiple of 128. For 256 it defines u256, u256_add and so on.
 */
#include "kernels/field/limb.h"
#include "kernels/generic.h"

QK_STATIC_ASSERT(QK_BITS % 128 == 0, "an integer is a whole number of 16-byte words");

enum { INT(LIMBS) = QK_BITS / QK_LIMB_BITS };

typedef struct __attribute__((aligned(16))) {
    limb at[INT(LIMBS)];
} QK_INT;

/* A constant from its 64-bit words, the highest first. */
QK_FUNCTION QK_INT INT(of_words)(const u64 *words) {
    QK_INT x;
    QK_UNROLL
    for (int i = 0; i < INT(LIMBS); i++)
        x.at[i] = (limb)(words[QK_BITS / 64 - 1 - i * QK_LIMB_BITS / 64] >> (i * QK_LIMB_BITS % 64));
    return x;
}

QK_FUNCTION QK_INT INT(small)(u64 value) {
    u64 words[QK_BITS / 64] = {0};
    words[QK_BITS / 64 - 1] = value;
    return INT(of_words)(words);
}

QK_FUNCTION QK_INT INT(zero)(void) {
    return INT(small)(0);
}

QK_FUNCTION bool INT(equal)(QK_INT a, QK_INT b) {
    limb differences = 0;
    QK_UNROLL
    for (int i = 0; i < INT(LIMBS); i++)
        differences |= a.at[i] ^ b.at[i];
    return differences == 0;
}

QK_FUNCTION bool INT(is_zero)(QK_INT x) {
    return INT(equal)(x, INT(zero)());
}

/* x / 2^bits, for 0 < bits < 32. */
QK_FUNCTION QK_INT INT(shift_down)(QK_INT x, u32 bits) {
    QK_ASSERT(bits > 0 && bits < 32);
#ifdef QK_OCLGRIND
    volatile /* Oclgrind lacks the funnel shift that its compiler would make of this */
#endif
        const u32 rest = QK_LIMB_BITS - bits;
    QK_UNROLL
    for (int i = 0; i < INT(LIMBS); i++)
        x.at[i] = x.at[i] >> bits | (i + 1 < INT(LIMBS) ? x.at[i + 1] << rest : 0);
    return x;
}

#if QK_X86_CHAINS && (QK_BITS == 256 || QK_BITS == 384)
#include "kernels/field/bigint_x86.h"
#else

/* a + b mod 2^QK_BITS. */
QK_FUNCTION QK_INT INT(add)(QK_INT a, QK_INT b) {
    limb_carry carry = 0;
    QK_UNROLL
    for (int i = 0; i < INT(LIMBS); i++)
        a.at[i] = limb_add(a.at[i], b.at[i], &carry);
    return a;
}

/* a - b mod 2^QK_BITS. *borrow is all ones if a < b, and otherwise 0. */
QK_FUNCTION QK_INT INT(sub)(QK_INT a, QK_INT b, limb *borrow) {
    limb_carry carry = 0;
    QK_UNROLL
    for (int i = 0; i < INT(LIMBS); i++)
        a.at[i] = limb_sub(a.at[i], b.at[i], &carry);
    *borrow = limb_sub(0, 0, &carry);
    return a;
}

/* a if the condition is not 0, and otherwise b. */
QK_FUNCTION QK_INT INT(select)(limb condition, QK_INT a, QK_INT b) {
    QK_UNROLL
    for (int i = 0; i < INT(LIMBS); i++)
        a.at[i] = condition ? a.at[i] : b.at[i];
    return a;
}

#endif

QK_FUNCTION bool INT(less)(QK_INT a, QK_INT b) {
    limb borrow;
    INT(sub)(a, b, &borrow);
    return borrow != 0;
}

/* x - p if x >= p, and otherwise x. */
QK_FUNCTION QK_INT INT(reduce_once)(QK_INT x, QK_INT p) {
    limb borrow;
    const QK_INT difference = INT(sub)(x, p, &borrow);
    return INT(select)(borrow, x, difference);
}

/* a - b, plus p if that is negative. */
QK_FUNCTION QK_INT INT(sub_modulo)(QK_INT a, QK_INT b, QK_INT p) {
    limb borrow;
    const QK_INT difference = INT(sub)(a, b, &borrow);
#if defined(QK_CUDA) || defined(QK_PTX) /* the additions get a predicate, which saves the selection */
    return borrow ? INT(add)(difference, p) : difference;
#else
    return INT(select)(borrow, INT(add)(difference, p), difference);
#endif
}

#include "kernels/field/bigint_product.h"

#undef QK_BITS
