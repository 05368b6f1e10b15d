/* Bit reversal of row numbers. */
#ifndef QK_LANES_REVERSED_H
#define QK_LANES_REVERSED_H

#include "kernels/lanes/integer.h"

/* The lowest `bits` of x, backwards; bits < 32. */
#ifdef QK_OCLGRIND
/* Oclgrind lacks the instruction that its compiler makes of the form below. */
#define DEFINE_REVERSED(name, type)                                                                          \
    QK_FUNCTION type name(type x, u32 bits) {                                                                \
        type result = 0;                                                                                     \
        for (; bits > 0; bits--, x >>= 1)                                                                    \
            result = result << 1 | (x & 1);                                                                  \
        return result;                                                                                       \
    }
#else
#define DEFINE_REVERSED(name, type)                                                                          \
    QK_FUNCTION type name(type x, u32 bits) {                                                                \
        x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);                                                   \
        x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);                                                   \
        x = (x & 0x0F0F0F0F) << 4 | (x >> 4 & 0x0F0F0F0F);                                                   \
        x = x << 24 | (x & 0xFF00) << 8 | (x >> 8 & 0xFF00) | x >> 24;                                       \
        return x >> 1 >> (31 - bits);                                                                        \
    }
#endif
DEFINE_REVERSED(reversed, u32)
DEFINE_REVERSED(u32x_reversed, u32x)

#endif
