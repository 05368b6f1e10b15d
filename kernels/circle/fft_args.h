/* The arguments of the circle FFT's kernels. An element is a vector of neighbouring rows: one row on a GPU.
 */
#ifndef QK_CIRCLE_FFT_ARGS_H
#define QK_CIRCLE_FFT_ARGS_H

#include "kernels/launch.h"

#define FFT_SLOT_BITS 4
#define FFT_SLOTS 16
#define FFT_MAX_ITEMS 512
#define FFT_SMALL_ITEMS 64

/* An entry of the table, for each column: bytes from the starts of the output and the input. */
struct fft_column {
    i64 to, from;
};

/* A stage is a byte: the place of its slot bits in the tile's index, and above that a mask of the slot bits
 * that are layers to do. */
#define FFT_STAGE(place, layers) ((place) | (layers) << 4)

/* Each column is 2^part_bits transforms, of 2^size_bits elements each, that all read the same input. */
struct fft_pass_args {
    u64 stages; /* from the lowest byte, in the order that they run */
    u32 stage_count;
    u32 domain; /* the number of elements in the whole domain */
    u32 size_bits, part_bits;
    u32 from_parts; /* whether the input has parts of its own, as after the first pass */
    /* A tile's index has the element's lowest `run_bits`, and then `layer_bits` from bit `lowest_layer` on.
     */
    u32 run_bits, layer_bits, lowest_layer;
    u32 twice_scale; /* by which the input is multiplied */
    u32 unused;
};

/* The same in rows, for transforms too short for a stage. */
struct fft_small_args {
    u64 transforms;
    u32 domain, size_bits, part_bits, twice_scale, inverse, unused;
};

#define TWIDDLE_GROUP_BITS 10 /* a group makes this many words of each table */

#define TWIDDLE_LINES 29

struct twiddle_args {
    u64 words;                              /* of each table */
    u32 x[TWIDDLE_LINES], y[TWIDDLE_LINES]; /* at j, the first point of the line with 2^(j + 1) */
};

/* A tile is the rows that differ in their highest and their lowest `side_bits`. */
struct reverse_args {
    u32 size_bits, side_bits, word_bits, unused;
};

#endif
