/* The second half of an MSM: adds up each bucket, and then each set of buckets. Buffer 0 is the scratch
 * memory.
 *
 * On a GPU an item keeps a sum in registers as XYZZ. On a CPU sums are affine, and a group's items make their
 * additions in step, as one batch in shared memory. */
#include "kernels/bn254/curve.h"
#include "kernels/bn254/msm_args.h"

#define SUM_ITEMS 512 /* as a bound, this leaves an item 128 registers */

/* Entries to add to one sum. */
typedef struct {
    u32 start, length, sum;
} task;

/* The pieces come first, as they are the longest. */
QK_FUNCTION task task_at(msm_args args, QK_GLOBAL const u8 *scratch, u32 at) {
    if (at < args.pieces) {
        const msm_piece piece = ((QK_GLOBAL const msm_piece *)(scratch + args.piece_list))[at];
        const task of_piece = {piece.start, piece.length, args.buckets + at};
        return of_piece;
    }
    const u32 bucket = ((QK_GLOBAL const u32 *)(scratch + args.order))[at - args.pieces],
              length = ((QK_GLOBAL const u32 *)(scratch + args.lengths))[bucket];
    const task of_bucket = {((QK_GLOBAL const u32 *)(scratch + args.ends))[bucket] - length, length, bucket};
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
    const msm_piece piece = ((QK_GLOBAL const msm_piece *)(scratch + args.piece_list))[from];
    sum_link from_piece = {args.buckets + from, args.buckets + from};
    if (args.step_kind == MSM_MERGE)
        from_piece.to = args.buckets + (piece.first > from - stride ? piece.first : from - stride);
    else if (piece.first == from)
        from_piece.to = piece.bucket;
    return from_piece;
}

#ifdef QK_CPU
#include "kernels/bn254/batch.h"

typedef g1_affine bucket_sum;

QK_FUNCTION g1_xyzz xyzz_of(bucket_sum sum) {
    return g1_from_affine(sum);
}

/* Shared memory: a g1_addition and a task for each item. */
QK_FUNCTION void accumulate_in_step(msm_args args, u8 *scratch, const g1_affine *bases, u32 first, u32 items,
                                    g1_addition *batch) {
    task *tasks = (task *)(batch + items);
    u32 count = args.tasks - first < items ? args.tasks - first : items;
    for (u32 k = 0; k < count; k++)
        tasks[k] = task_at(args, scratch, first + k);
    while (count > 0) {
        u32 left = 0;
        for (u32 k = 0; k < count; k++) {
            const task t = tasks[k];
            const u32 entry = ((const u32 *)(scratch + args.digits))[t.start];
            batch[k].to = (bucket_sum *)(scratch + args.sums) + t.sum;
            batch[k].from = bases + entry / 2;
            batch[k].negative = entry % 2;
            if (t.length > 1)
                tasks[left++] = (task){t.start + 1, t.length - 1, t.sum};
        }
        g1_add_batch(batch, count);
        count = left;
    }
}

#else

typedef g1_xyzz bucket_sum;

QK_FUNCTION g1_xyzz xyzz_of(bucket_sum sum) {
    return sum;
}

QK_FUNCTION void accumulate_alone(msm_args args, QK_GLOBAL u8 *scratch, QK_GLOBAL const g1_affine *bases,
                                  u32 at) {
    const task t = task_at(args, scratch, at);
    QK_GLOBAL const u32 *entries = (QK_GLOBAL u32 *)(scratch + args.digits) + t.start;
    QK_GLOBAL bucket_sum *home = (QK_GLOBAL bucket_sum *)(scratch + args.sums) + t.sum;
    g1_xyzz sum = *home;
    u32 next = entries[0];
    QK_NO_UNROLL
    for (u32 k = 1; k <= t.length; k++) {
        const u32 entry = next;
        next = entries[k < t.length ? k : 0];
        sum = g1_add_affine(sum, g1_negate_if(entry % 2, bases[entry / 2]));
    }
    *home = sum;
}

#endif

/* Buffer 1 has the bases. */
QK_KERNEL(accumulate, msm_args, SUM_ITEMS) {
#ifdef QK_CPU
    accumulate_in_step(args, QK_BUFFER(0, u8), QK_BUFFER(1, g1_affine), QK_GROUP * QK_ITEMS, QK_ITEMS,
                       QK_SHARED(g1_addition));
#else
    QK_FOR_EACH (at, args.tasks)
        accumulate_alone(args, QK_BUFFER(0, u8), QK_BUFFER(1, g1_affine), (u32)at);
#endif
}

QK_KERNEL(combine, msm_args, SUM_ITEMS) {
    QK_GLOBAL bucket_sum *sums = MSM_ARRAY(bucket_sum, sums);
#ifdef QK_CPU
    g1_addition *batch = QK_SHARED(g1_addition);
    u32 count = 0;
    QK_FOR_EACH (at, args.tasks) {
        const sum_link l = link_at(args, QK_BUFFER(0, u8), (u32)at);
        if (l.to != l.from)
            batch[count++] = (g1_addition){.to = sums + l.to, .from = sums + l.from};
    }
    g1_add_batch(batch, count);
#else
    QK_FOR_EACH (at, args.tasks) {
        const sum_link l = link_at(args, QK_BUFFER(0, u8), (u32)at);
        if (l.to != l.from)
            sums[l.to] = g1_add(sums[l.to], sums[l.from]);
    }
#endif
}

/* Collects each set's slots for the host. */
QK_KERNEL(collect, msm_args, SUM_ITEMS) {
    QK_GLOBAL g1_xyzz *results = MSM_ARRAY(g1_xyzz, results);
    QK_FOR_EACH (at, args.tasks) {
        const u32 set = (u32)at / args.shape.bits, slot = (u32)at % args.shape.bits;
        results[at] =
            slot < msm_window_bits(args.shape, set)
                ? xyzz_of(MSM_ARRAY(bucket_sum, sums)[msm_set_start(args.shape, set) + place_of_slot(slot)])
                : g1_infinity();
    }
}
