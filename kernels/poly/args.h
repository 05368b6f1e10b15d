/* What the kernels on vectors take. An argument carries an element of any field as a u256: its bytes in
 * memory, and then zeros. */
#ifndef QK_POLY_ARGS_H
#define QK_POLY_ARGS_H

#include "kernels/field/u256.h"

#define VECTOR_ITEMS 256

typedef struct {
    u256 factor;
    u64 count;
} vector_args;

#define MOST_PARTS 8

/* Element i of part j goes with sum i * stride + j. The launch has a thing for each j below `width`. */
typedef struct {
    u256 factor;
    u64 count;
    u32 stride, width;
    u64 adds; /* whether the sums are added to, and not just written */
    u64 lengths[MOST_PARTS];
    i64 offsets[MOST_PARTS];
} interleave_args;

/* A group of `powers` makes 2^POWERS_LOG_STEPS elements with each of its 2^POWERS_LOG_ITEMS items. */
#define POWERS_LOG_ITEMS 6
#define POWERS_LOG_STEPS 5
#define POWERS_BITS 40

typedef struct {
    u256 of_bit[POWERS_BITS];
    u256 of_step[1 << POWERS_LOG_STEPS];
} powers_table;

/* Each level of a scan has one element for this many of the level below. */
#define SCAN_WIDTH 8
#define SCAN_ITEMS 64
#define SCAN_ITEM_BYTES                                                                                      \
    (SCAN_WIDTH * 32 + 16) /* of shared memory: a run, and a gap that spreads the banks                      \
                            */

enum { SCAN_PRODUCT, SCAN_INVERSE, SCAN_DIVISION };

typedef struct {
    u256 x;
    u64 count; /* of the lower level */
    u64 kind;
} scan_args;

#endif
