/* What the NTT's kernels take, and the order of its twiddles. */
#ifndef QK_NTT_ARGS_H
#define QK_NTT_ARGS_H

#include "kernels/field/u256.h"

#define NTT_ITEMS 512
#define NTT_LOG_WORD_PACK 4 /* a field of one word has 16 elements in a pack */
#define NTT_LOG_IFMA_PACK 3 /* a wide field has 8 with AVX-512 IFMA, and otherwise 1 */
#define NTT_IFMA_PACK_BYTES 320

/* One pass: the stages of bits low_bit to low_bit + stages - 1 of a pack's index. */
typedef struct {
    u256 scale;             /* an element, as in kernels/poly/args.h */
    u32 log_size, log_tile; /* in packs */
    u32 low_bit, stages;
    u32 pack_stages; /* the stages within a pack: fewer than its bits if the transform does not fill one */
    u16 first, last; /* whether it is the transform's first pass, and its last */
    u32 shifted;     /* whether there are powers of a shift */
    u32 shift_split; /* they are two tables: of the index's bits below this one, and of the others */
} ntt_args;

/* One transform of a batch. The offsets are in bytes. */
typedef struct {
    i64 to, from;
    u64 length; /* the elements of the input, which continues with zeros */
} ntt_column;

/* Twiddle k is the root to the power of k with its bits reversed. So twiddle k times twiddle mirror(k) is -1,
 * for k > 0, and the inverse transform needs no table of its own. */
QK_FUNCTION u32 ntt_mirror(u32 k) {
    u32 below_top = k >> 1;
    QK_UNROLL
    for (u32 step = 1; step < 32; step *= 2)
        below_top |= below_top >> step;
    return k ^ below_top;
}

#endif
