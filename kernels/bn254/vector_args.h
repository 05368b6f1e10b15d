/* What the kernels on vectors over Fr take. */
#ifndef QK_BN254_VECTOR_ARGS_H
#define QK_BN254_VECTOR_ARGS_H

#include "kernels/field/u256.h"

#define VECTOR_ITEMS 256

typedef struct {
    u256 factor;
    u64 count;
    u64 stride;
} vector_args;

/* A group of `products` makes 2^PRODUCTS_LOG_STEPS elements with each of its 2^PRODUCTS_LOG_ITEMS items. */
#define PRODUCTS_LOG_ITEMS 6
#define PRODUCTS_LOG_STEPS 5
#define PRODUCTS_BITS 40

typedef struct {
    u256 of_bit[PRODUCTS_BITS];
    u256 of_step[1 << PRODUCTS_LOG_STEPS];
} products_table;

/* Each level of a scan has one element for this many of the level below. */
#define SCAN_WIDTH 8

enum { SCAN_PRODUCT, SCAN_INVERSE, SCAN_DIVISION };

typedef struct {
    u256 x;
    u64 count; /* of the lower level */
    u64 kind;
} scan_args;

#define NTT_ITEMS 512

/* One pass: the stages of index bits low_bit to low_bit + stages - 1. */
typedef struct {
    u256 scale;
    u32 log_size, log_tile;
    u32 low_bit, stages;
    u32 first, last; /* whether it is the transform's first pass, and its last */
    u32 shifted;     /* whether there are powers of a shift */
    u32 shift_split; /* they are two tables: of the index's bits below this one, and of the others */
} ntt_args;

/* One transform of a batch. The offsets are in bytes. */
typedef struct {
    i64 to, from;
    u64 length; /* of the input, which continues with zeros */
} ntt_column;

#endif
