/* The last step of an MSM: adds up each bucket, and then each set of buckets. Generic (kernels/generic.h)
 * over QK_CURVE, its QK_FIELD, the QK_SUBFIELD of that if it has one, and the prime's QK_BITS.
 *
 * On a GPU sums are XYZZ, and each item makes its own additions, or on tensor cores a warp makes 32. On a CPU
 * sums are affine, and a group's items make their additions in step, as one batch in shared memory. */
#include "kernels/msm/args.h"

typedef CURVE(affine) affine;
typedef CURVE(xyzz) xyzz;

/* As a bound, this leaves an item all the registers that it can use. */
#define SUM_ITEMS                                                                                            \
    (QK_TENSOR_PRODUCTS ? MSM_RESIDENT_ITEMS(sizeof(QK_FIELD)) : sizeof(QK_FIELD) > 32 ? 256 : 512)

/* Entries to add to one sum. */
typedef struct {
    u32 start, length, sum;
} task;

/* The pieces come first, as they are the longest. */
QK_FUNCTION task task_at(msm_args args, QK_GLOBAL const u8 *scratch, u32 at) {
    if (at < args.pieces) {
        const msm_piece piece = MSM_ARRAY(const msm_piece, piece_list)[at];
        const task of_piece = {piece.start, piece.length, args.buckets + at};
        return of_piece;
    }
    const u32 bucket = MSM_ARRAY(const u32, order)[at - args.pieces],
              length = MSM_ARRAY(const u32, lengths)[bucket];
    const task of_bucket = {MSM_ARRAY(const u32, ends)[bucket] - length, length, bucket};
    return of_bucket;
}

/* Where a block of buckets keeps its total (slot 0), and the sum of those whose index has bit slot - 1. */
QK_FUNCTION u32 place_of_slot(u32 slot) {
    return 1U << slot >> 1;
}

/* One addition between sums, or none if the two are the same. */
typedef struct {
    u32 to, from;
} sum_link;

/* MSM_MERGE: step s of a binary tree over all pieces, which stops at each bucket's first piece.
 * MSM_DELIVER: from there to the bucket.
 * MSM_REDUCE: joins blocks of 2^s buckets in pairs, slot by slot. The upper block's total stays where it is,
 * which is the new block's slot for bit s. That is two additions a bucket in all, and a depth of one a step.
 */
QK_FUNCTION sum_link link_at(msm_args args, QK_GLOBAL const u8 *scratch, u32 at) {
    const u32 stride = 1U << args.step;
    if (args.step_kind == MSM_REDUCE) {
        const u32 to = at / (args.step + 1) * 2 * stride + place_of_slot(at % (args.step + 1));
        const sum_link between_blocks = {to, to + stride};
        return between_blocks;
    }
    const u32 from = args.step_kind == MSM_MERGE ? (2 * at + 1) * stride : at;
    const msm_piece piece = MSM_ARRAY(const msm_piece, piece_list)[from];
    sum_link from_piece = {args.buckets + from, args.buckets + from};
    if (args.step_kind == MSM_MERGE)
        from_piece.to = args.buckets + (piece.first > from - stride ? piece.first : from - stride);
    else if (piece.first == from)
        from_piece.to = piece.bucket;
    return from_piece;
}

#ifdef QK_CPU
#include "kernels/msm/batch.h"

typedef affine bucket_sum;

QK_FUNCTION xyzz xyzz_of(bucket_sum sum) {
    return CURVE(from_affine)(sum);
}

/* Adds the entries of each task to its sum. */
QK_KERNEL(accumulate, msm_args, SUM_ITEMS) {
    QK_BUFFERS((u8, scratch)(const affine, bases));
    batch all = {.bundles = QK_SHARED(bundle), .points = bases};
    QK_FOR_EACH (at, args.tasks) {
        const task t = task_at(args, scratch, (u32)at);
        batch_append(&all, MSM_ARRAY(bucket_sum, sums) + t.sum, MSM_ARRAY(const u32, digits) + t.start,
                     t.length);
    }
    batch_run(&all);
}

/* Makes the additions of one step of link_at. */
QK_KERNEL(combine, msm_args, SUM_ITEMS) {
    QK_BUFFERS((u8, scratch));
    QK_GLOBAL bucket_sum *sums = MSM_ARRAY(bucket_sum, sums);
    batch all = {.bundles = QK_SHARED(bundle), .points = sums};
    QK_FOR_EACH (at, args.tasks) {
        const sum_link l = link_at(args, scratch, (u32)at);
        if (l.to != l.from)
            batch_append(&all, sums + l.to, &(u32){2 * l.from}, 1);
    }
    batch_run(&all);
}

#else

typedef xyzz bucket_sum;

QK_FUNCTION xyzz xyzz_of(bucket_sum sum) {
    return sum;
}

/* Beside the tensor cores' additions, these are seldom needed. */
#if QK_TENSOR_PRODUCTS
#define ALONE QK_CALLED_FUNCTION
#else
#define ALONE QK_FUNCTION
#endif

ALONE void add_entries(QK_GLOBAL xyzz *home, QK_GLOBAL const affine *bases, QK_GLOBAL const u32 *entries,
                       u32 length) {
    xyzz sum = *home;
    u32 next = entries[0];
    QK_NO_UNROLL
    for (u32 k = 1; k <= length; k++) {
        const u32 entry = next;
        next = entries[k < length ? k : 0];
        sum = CURVE(add_affine)(sum, CURVE(negate_if)(entry % 2, bases[entry / 2]));
    }
    *home = sum;
}

/* By coordinates, as NVIDIA's OpenCL compiler would fetch each byte of a whole sum on its own. */
ALONE void add_sum(QK_GLOBAL xyzz *to, QK_GLOBAL const xyzz *from) {
    const xyzz a = {to->x, to->y, to->zz, to->zzz}, b = {from->x, from->y, from->zz, from->zzz};
    const xyzz sum = CURVE(add)(a, b);
    to->x = sum.x, to->y = sum.y, to->zz = sum.zz, to->zzz = sum.zzz;
}

#if QK_TENSOR_PRODUCTS
#include "kernels/msm/together.h"
#endif

QK_KERNEL(accumulate, msm_args, SUM_ITEMS) {
    QK_BUFFERS((u8, scratch)(const affine, bases));
#if QK_TENSOR_PRODUCTS
    if (args.on_tensor_cores) {
        accumulate_together(args, scratch, bases);
        return;
    }
#endif
    QK_FOR_EACH (at, args.tasks) {
        const task t = task_at(args, scratch, (u32)at);
        add_entries(MSM_ARRAY(xyzz, sums) + t.sum, bases, MSM_ARRAY(const u32, digits) + t.start, t.length);
    }
}

QK_KERNEL(combine, msm_args, SUM_ITEMS) {
    QK_BUFFERS((u8, scratch));
#if QK_TENSOR_PRODUCTS
    if (args.on_tensor_cores) {
        combine_together(args, scratch);
        return;
    }
#endif
    QK_FOR_EACH (at, args.tasks) {
        const sum_link l = link_at(args, scratch, (u32)at);
        if (l.to != l.from)
            add_sum(MSM_ARRAY(xyzz, sums) + l.to, MSM_ARRAY(xyzz, sums) + l.from);
    }
}

#endif

/* Collects each set's slots for the host. */
QK_KERNEL(collect, msm_args, SUM_ITEMS) {
    QK_BUFFERS((u8, scratch));
    QK_GLOBAL xyzz *results = MSM_ARRAY(xyzz, results);
    QK_FOR_EACH (at, args.tasks) {
        const u32 set = (u32)at / args.shape.bits, slot = (u32)at % args.shape.bits;
        results[at] =
            slot < msm_window_bits(args.shape, set)
                ? xyzz_of(MSM_ARRAY(bucket_sum, sums)[msm_set_start(args.shape, set) + place_of_slot(slot)])
                : CURVE(infinity)();
    }
}
