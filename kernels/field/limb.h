/* The limb of big numbers, 32 bits on a GPU and 64 on a CPU, and its carry chains.
 *
 * A chain is a run of additions (limb_add and limb_mad), or of subtractions, that pass one carry along. It
 * starts with `limb_carry carry = 0`. That variable is opaque: to read the carry, end the chain with
 * limb_add(0, 0, &carry), which is 0 or 1, or limb_sub(0, 0, &carry), which is 0 or all ones. The carry may
 * be the processor's one flag, so a chain is straight-line code (unroll its loop), and ends before another
 * starts.
 *
 *   limb_add(a, b, &carry)               a + b + carry
 *   limb_sub(a, b, &carry)               a - b - carry
 *   limb_mad(pair, a, b, &carry)         adds a * b + carry to the two limbs at `pair`, low first
 *
 * QK_CARRY_FLAG is 1 where the processor passes the carry along at no cost. */
#ifndef QK_FIELD_LIMB_H
#define QK_FIELD_LIMB_H

#include "kernels/language.h"

/* Tests set these two, to run the GPUs' arithmetic on the host. */
#ifndef QK_LIMB_BITS
#ifdef QK_CPU
#define QK_LIMB_BITS 64
#else
#define QK_LIMB_BITS 32
#endif
#endif
#ifndef QK_CARRY_FLAG
#if defined(QK_CUDA) || defined(QK_PTX) || defined(QK_RDNA)
#define QK_CARRY_FLAG 1
#else
#define QK_CARRY_FLAG 0
#endif
#endif

/* Compilers make poor code of carries in C, so x86 has whole chains in assembly. */
#if defined(QK_CPU) && defined(__x86_64__) && QK_LIMB_BITS == 64
#define QK_X86_CHAINS 1
#else
#define QK_X86_CHAINS 0
#endif

#if QK_LIMB_BITS == 64
typedef u64 limb;
__extension__ typedef unsigned __int128 limb_wide;
#else
typedef u32 limb;
typedef u64 limb_wide;
#endif
typedef limb limb_carry;

#if defined(QK_CUDA) || defined(QK_PTX)

/* The variable says only whether the chain has begun, as the compiler knows. `volatile` keeps the order. */

QK_FUNCTION limb limb_add(limb a, limb b, limb_carry *carry) {
    if (*carry)
        __asm__ volatile("addc.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
    else
        __asm__ volatile("add.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
    *carry = 1;
    return a;
}

QK_FUNCTION limb limb_sub(limb a, limb b, limb_carry *carry) {
    if (*carry)
        __asm__ volatile("subc.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
    else
        __asm__ volatile("sub.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
    *carry = 1;
    return a;
}

/* The assembler joins the two halves into one IMAD.WIDE.X. */
QK_FUNCTION void limb_mad(limb *pair, limb a, limb b, limb_carry *carry) {
    if (*carry)
        __asm__ volatile("madc.lo.cc.u32 %0, %1, %2, %0;" : "+r"(pair[0]) : "r"(a), "r"(b));
    else
        __asm__ volatile("mad.lo.cc.u32 %0, %1, %2, %0;" : "+r"(pair[0]) : "r"(a), "r"(b));
    __asm__ volatile("madc.hi.cc.u32 %0, %1, %2, %0;" : "+r"(pair[1]) : "r"(a), "r"(b));
    *carry = 1;
}

#else

#ifdef QK_RDNA

/* Not on CDNA, which must wait two cycles between writing a carry and reading it. */

QK_FUNCTION limb limb_add(limb a, limb b, limb_carry *carry) {
    return __builtin_addc(a, b, *carry, carry);
}

QK_FUNCTION limb limb_sub(limb a, limb b, limb_carry *carry) {
    return __builtin_subc(a, b, *carry, carry);
}

#else

QK_FUNCTION limb limb_add(limb a, limb b, limb_carry *carry) {
    const limb part = a + b, sum = part + *carry;
    *carry = (part < a) | (sum < part);
    return sum;
}

QK_FUNCTION limb limb_sub(limb a, limb b, limb_carry *carry) {
    const limb part = a - b, difference = part - *carry;
    *carry = (a < b) | (part < *carry);
    return difference;
}

#endif

QK_FUNCTION void limb_mad(limb *pair, limb a, limb b, limb_carry *carry) {
    const limb_wide product = (limb_wide)a * b;
    pair[0] = limb_add(pair[0], (limb)product, carry);
    pair[1] = limb_add(pair[1], (limb)(product >> QK_LIMB_BITS), carry);
}

#endif

/* The low limb of a * b + c + *high, whose high limb replaces *high. It cannot overflow, and is no chain. */
QK_FUNCTION limb limb_mul_add(limb a, limb b, limb c, limb *high) {
#if QK_LIMB_BITS == 64
    /* gcc keeps 128-bit sums in memory. */
    const limb_wide product = (limb_wide)a * b;
    const limb part = (limb)product + c, low = part + *high;
    *high = (limb)(product >> 64) + (part < c) + (low < part);
    return low;
#else
    const limb_wide sum = (limb_wide)a * b + c + *high;
    *high = (limb)(sum >> 32);
    return (limb)sum;
#endif
}

#endif
