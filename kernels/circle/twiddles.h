/* The table of twiddles is a heap that all sizes share. Word 2^j + h is twice the x of point 2h, in
 * bit-reversed order, of the line domain with 2^(j+1) points. The inverse table has twice the inverses.
 * Doubling suits m31_mul_doubled.
 *
 * So on a circle domain of 2^n points, the butterflies of layer k >= 1 that hold row r use word
 * (2^n + r) >> (k + 1), and folding rows 2h and 2h + 1 of a line of 2^n points uses word 2^(n-1) + h. */
#ifndef QK_CIRCLE_TWIDDLES_H
#define QK_CIRCLE_TWIDDLES_H

#include "kernels/field/m31.h"

/* Layer 0 uses the y of rows 2h and 2h + 1, which is y and -y; `node` is 2^(n-1) + h. These are not stored:
 * four in a row are (b, -b, -a, a) for a pair of words (a, b) of the layer above. Word 0 makes that hold for
 * n = 2, and for n = 1 the point is (0, -1). Gives twice the y, or with the inverse table twice its inverse.
 */
QK_FUNCTION u32 circle_twiddle(const QK_GLOBAL u32 *table, u32 node) {
    if (node == 1)
        return 2 * (M31_P - 1);
    const u32 twice = table[(node >> 1) ^ 1];
    return (node ^ node >> 1) & 1 ? 2 * M31_P - twice : twice;
}

#endif
