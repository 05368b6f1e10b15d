/* The part of bigint.h that x86-64 has in assembly, for integers of four and of six limbs. Operands are named
 * by their limb: s0, s1 and so on are updated, and x0, x1 and so on are read. */

// clang-format off
#if QK_BITS == 384
#define IF_SIX(text) text
#define UPDATED(s) [s0] "+&r"((s).at[0]), [s1] "+&r"((s).at[1]), [s2] "+&r"((s).at[2]), [s3] "+&r"((s).at[3]), \
                   [s4] "+&r"((s).at[4]), [s5] "+&r"((s).at[5])
#define READ(x) [x0] "rm"((x).at[0]), [x1] "rm"((x).at[1]), [x2] "rm"((x).at[2]), [x3] "rm"((x).at[3]), \
                [x4] "rm"((x).at[4]), [x5] "rm"((x).at[5])
#else
#define IF_SIX(text)
#define UPDATED(s) [s0] "+&r"((s).at[0]), [s1] "+&r"((s).at[1]), [s2] "+&r"((s).at[2]), [s3] "+&r"((s).at[3])
#define READ(x) [x0] "rm"((x).at[0]), [x1] "rm"((x).at[1]), [x2] "rm"((x).at[2]), [x3] "rm"((x).at[3])
#endif

#define ON_LIMB(instruction, k) #instruction " %[x" #k "], %[s" #k "];"
#define CHAIN(first, next) \
    ON_LIMB(first, 0) ON_LIMB(next, 1) ON_LIMB(next, 2) ON_LIMB(next, 3) IF_SIX(ON_LIMB(next, 4) ON_LIMB(next, 5))

QK_FUNCTION QK_INT INT(add)(QK_INT a, QK_INT b) {
    __asm__(CHAIN(add, adc) : UPDATED(a) : READ(b) : "cc");
    return a;
}

QK_FUNCTION QK_INT INT(sub)(QK_INT a, QK_INT b, limb *borrow) {
    limb mask = 0;
    __asm__(CHAIN(sub, sbb) "sbb $0, %[mask]" : UPDATED(a), [mask] "+&r"(mask) : READ(b) : "cc");
    *borrow = mask;
    return a;
}

/* From plain C the compiler would branch, and the processor guess wrong half the time. */
QK_FUNCTION QK_INT INT(select)(limb condition, QK_INT a, QK_INT b) {
    __asm__("test %[wanted], %[wanted];" CHAIN(cmovz, cmovz) : UPDATED(a) : [wanted] "r"(condition), READ(b) : "cc");
    return a;
}

#ifdef __BMI2__
/* Adds the operand xk times y to two limbs of the sum. */
#define MAD(first, k, at, above) "mulx %[x" #k "], %[low], %[high];" #first " %[low], %[" #at "]; adc %[high], %[" #above "];"
#if QK_BITS == 384
#define ODD_LIMBS MAD(add, 0, s1, s2) MAD(adc, 2, s3, s4) MAD(adc, 4, s5, top)
#else
#define ODD_LIMBS MAD(add, 0, s1, s2) MAD(adc, 2, s3, top)
#endif
#define MAD_CHAIN(text, first) \
    __asm__(text : UPDATED(*sum), [top] "+&r"(*top), [low] "=&r"(low), [high] "=&r"(high) \
            : [x0] "rm"(x.at[first]), [x2] "rm"(x.at[(first) + 2]), [x4] "rm"(x.at[INT(LIMBS) - 2 + (first)]), "d"(y) : "cc")

/* See bigint_product.h. The products of every other limb do not overlap, so it is two chains. */
// NOLINTNEXTLINE(readability-non-const-parameter): the assembly writes it
QK_FUNCTION void INT(mad_row)(QK_INT *sum, limb *top, QK_INT x, limb y) {
    limb low, high;
    MAD_CHAIN(MAD(add, 0, s0, s1) MAD(adc, 2, s2, s3) IF_SIX(MAD(adc, 4, s4, s5)) "adc $0, %[top]", 0);
    MAD_CHAIN(ODD_LIMBS, 1);
}

#undef MAD
#undef MAD_CHAIN
#undef ODD_LIMBS
#endif
// clang-format on

#undef IF_SIX
#undef UPDATED
#undef READ
#undef ON_LIMB
#undef CHAIN
