/* What the MSM's kernels take, and the layout of their scratch memory.
 *
 * The method is Pippenger's buckets. A scalar, or its negative if that is smaller, is cut into signed digits,
 * one for each window. A digit d sends its point, negated if d is negative, to bucket |d| - 1 of the window's
 * set. With precomputed copies each window has its own multiple of the point, and all share one set. */
#ifndef QK_MSM_ARGS_H
#define QK_MSM_ARGS_H

#include "kernels/field/tensor_room.h"
#include "kernels/language.h"

#define MSM_SORT_ITEMS 1024
#define MSM_LONGEST 256 /* the most points that any item adds up */

typedef struct {
    u32 windows;
    u32 bits; /* of each of the first `wide` windows; the others have one less */
    u32 wide;
    u32 copies; /* 1, or `windows` */
} msm_shape;

QK_FUNCTION u32 msm_window_bits(msm_shape shape, u32 window) {
    return shape.bits - (window >= shape.wide);
}

/* The first bucket of a set. Sets lie one after another. */
QK_FUNCTION u32 msm_set_start(msm_shape shape, u32 set) {
    return (set + (set < shape.wide ? set : shape.wide)) << (shape.bits - 2);
}

QK_FUNCTION u32 msm_sets(msm_shape shape) {
    return shape.copies == 1 ? shape.windows : 1;
}

QK_FUNCTION u32 msm_set_of(msm_shape shape, u32 window) {
    return shape.copies == 1 ? window : 0;
}

/* An entry is 2 * point + sign. A group sorts a tile of entries, of which each item of a GPU holds so many.
 */
#define MSM_HELD 16
#define MSM_LARGEST_TILE 65536

/* Neighbouring entries, all of one bin. */
typedef struct __attribute__((aligned(16))) {
    u32 start, length, bin, unused;
} msm_tile;

/* Neighbouring entries of a bucket that is too long for one item. `first` is that bucket's first piece. */
typedef struct __attribute__((aligned(16))) {
    u32 start, length, bucket, first;
} msm_piece;

/* The items that have their registers on a multiprocessor with tensor cores, by a coordinate's bytes. */
#define MSM_RESIDENT_ITEMS(coordinate) ((coordinate) > 48 ? 256 : 384)

/* At the start of the scratch memory, and zero at the start of a chunk. */
typedef struct {
    u32 binned, tiles, entries, pieces; /* handed out so far */
    u32 claimed;                        /* tasks, by the MSM that is adding on tensor cores */
    u32 of_length[MSM_LONGEST + 1];     /* how many buckets have each length, if they are not cut */
    u32 ordered[MSM_LONGEST + 1];       /* how many of those are in the order so far */
} msm_counters;

/* The kinds of step of `sort_tile`, and of `combine`. */
enum { MSM_FILL_BINS, MSM_COUNT_BUCKETS, MSM_FILL_BUCKETS };
enum { MSM_MERGE, MSM_DELIVER, MSM_REDUCE };

typedef struct {
    msm_shape shape;
    u32 count;    /* the chunk's scalars */
    u32 integers; /* whether they are not in Montgomery form */
    u32 sifts;    /* whether scalars are dropped unless marked, in bytes at `binned` */
    u32 buckets;
    u32 fine_bits; /* a bin has 2^fine_bits neighbouring buckets */
    u32 tile;      /* the most entries that a group sorts */
    u32 longest;   /* a longer bucket is cut */
    u32 pieces;
    u32 tasks; /* the items of this launch that have work */
    u32 step_kind, step;
    u32 on_tensor_cores;
    u32 has_junk; /* whether the buckets are yet to be cleared, by the launch that adds on tensor cores */
    /* Offsets in the scratch memory. */
    u64 bins;    /* u32: each bin's count, and later where its next entry goes */
    u64 lengths; /* u32, for each bucket */
    u64 ends;    /* u32: where each bucket's next entry goes */
    u64 order;   /* u32: the buckets that are neither empty nor cut, longest first */
    u64 digits;  /* u32, by window and then by scalar; later the entries, sorted by bucket */
    u64 binned;  /* u32: the entries, sorted by bin */
    u64 keys;    /* u16: the bucket of each of those within its bin */
    u64 tile_list, piece_list;
    u64 sums;    /* for each bucket, and then for each piece */
    u64 results; /* XYZZ points: `bits` for each set */
} msm_args;

/* Whether one item adds up a bucket of this length. */
QK_FUNCTION bool msm_is_whole(msm_args args, u32 length) {
    return length != 0 && length <= args.longest;
}

/* One of those arrays, where `scratch` and `args` are in scope. */
#define MSM_ARRAY(T, name) ((QK_GLOBAL T *)(scratch + args.name))

/* Mark i gets `bit` if a base from i * step on, which a hash picks, is finite. */
typedef struct {
    u64 step;
    u32 count, bit;
    u32 base_words, coordinate_words; /* from one base to the next, with its copies; and of its x */
} mark_args;

/* The shared memory for each item of the kernels that add points on a CPU, from a coordinate's bytes. Items
 * come in multiples of MSM_CPU_LANES. */
#define MSM_CPU_ITEM_BYTES(coordinate) ((coordinate) * 20 / 3 + 40)
#define MSM_CPU_LANES 8

#define POINTS_ITEMS 128
#define POINTS_RUN 32 /* points that share an inversion */

/* What the kernels that make bases take. For `multiples`, all the shape's windows are wide. */
typedef struct {
    msm_shape shape;
    u64 count;
} points_args;

#endif
