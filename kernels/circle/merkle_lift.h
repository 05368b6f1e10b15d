/* Which row of a short column a leaf takes. */
#ifndef QK_CIRCLE_MERKLE_LIFT_H
#define QK_CIRCLE_MERKLE_LIFT_H

#include "kernels/lanes/integer.h"

/* The column is 2^shift times shorter than the tree. */
QK_FUNCTION u32x merkle_lift(u32x leaf, u32 shift) {
    return (leaf >> shift & ~1U) | (leaf & 1);
}

#endif
