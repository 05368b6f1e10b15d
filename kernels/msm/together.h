/* The part of buckets.h that adds on tensor cores. A warp's items must multiply together, so they add as if
 * no points were equal or opposite, and those with no work left go on idly. A sum whose zz then is 0 is made
 * again, by its item alone. Groups stay for the whole launch, as each first derives the constants. */
#include "kernels/field/tensor.h"

#define QK_PRODUCTS tensor
#include "kernels/curve/chord.h"

/* The rest of a task's entries, with the first two of them at hand. */
typedef struct {
    u32 at, end, next, after;
} cursor;

QK_FUNCTION void prefetch(const void *start, u32 bytes) {
    QK_UNROLL
    for (u32 byte = 0; byte < bytes; byte += 64)
        __asm__ volatile("prefetch.global.L2 [%0];" : : "l"((const u8 *)start + byte));
}

/* Gives the next point that is finite, and starts to fetch the one after. False if there is none. */
QK_FUNCTION bool take_finite(affine *point, cursor *from, const u32 *entries, const affine *bases) {
    while (from->at < from->end) {
        const u32 entry = from->next;
        *point = bases[entry / 2];
        from->next = from->after;
        if (++from->at + 1 < from->end)
            from->after = entries[from->at + 1];
        prefetch(bases + from->next / 2, sizeof(affine));
        if (!FIELD(is_zero)(point->y)) {
            if (entry % 2)
                point->y = FIELD(loose_neg)(point->y);
            return true;
        }
    }
    return false;
}

/* False if the task is still to do. */
QK_FUNCTION bool try_task(msm_args args, u8 *scratch, const affine *bases, u32 at) {
    bool is_busy = at < args.tasks, has_failed = false;
    const task t = task_at(args, scratch, is_busy ? at : 0);
    const u32 *entries = MSM_ARRAY(const u32, digits);
    cursor from = {t.start, is_busy ? t.start + t.length : 0, entries[t.start],
                   entries[t.start + (t.length > 1)]};
    xyzz sum = args.has_junk ? CURVE(infinity)() : MSM_ARRAY(xyzz, sums)[t.sum];
    affine first;
    if (FIELD(is_zero)(sum.zz) && take_finite(&first, &from, entries, bases))
        sum = CURVE(from_affine)(first);
    QK_NO_UNROLL
    for (;;) {
        affine point; /* an idle item's is of no account */
        if (!take_finite(&point, &from, entries, bases) && is_busy) {
            is_busy = false;
            has_failed = FIELD(loose_is_zero)(sum.zz);
            if (!has_failed)
                MSM_ARRAY(xyzz, sums)[t.sum] = sum;
        }
        if (!qk_any(is_busy))
            return !has_failed;
        sum = tensor_add_ends(tensor_chord_to_affine(sum, point));
    }
}

/* Items claim the tasks in their order, so a warp's have about one length. */
QK_FUNCTION void accumulate_together(msm_args args, u8 *scratch, const affine *bases) {
    xyzz *sums = MSM_ARRAY(xyzz, sums);
    for (u32 at = (u32)QK_FIRST + threadIdx.x; args.has_junk && at < args.buckets; at += QK_GROUPS * QK_ITEMS)
        if (!msm_is_whole(args, MSM_ARRAY(const u32, lengths)[at]))
            sums[at] = CURVE(infinity)();
    tensor_prepare();
    for (;;) {
        const u32 at = qk_atomic_add(&((msm_counters *)scratch)->claimed, 1);
        if (!qk_any(at < args.tasks))
            return;
        if (!try_task(args, scratch, bases, at)) {
            const task t = task_at(args, scratch, at);
            if (args.has_junk)
                sums[t.sum] = CURVE(infinity)();
            add_entries(sums + t.sum, bases, MSM_ARRAY(const u32, digits) + t.start, t.length);
        }
        __syncwarp();
    }
}

QK_FUNCTION void combine_together(msm_args args, u8 *scratch) {
    xyzz *sums = MSM_ARRAY(xyzz, sums);
    tensor_prepare();
    const u32 first = (u32)QK_FIRST + threadIdx.x, apart = QK_GROUPS * QK_ITEMS;
    sum_link next = link_at(args, scratch, first < args.tasks ? first : 0);
    QK_NO_UNROLL
    for (u32 at = first; qk_any(at < args.tasks); at += apart) {
        const sum_link l = next;
        const xyzz a = sums[l.to], b = sums[l.from];
        next = link_at(args, scratch, at + apart < args.tasks ? at + apart : 0);
        prefetch(sums + next.to, sizeof a);
        prefetch(sums + next.from, sizeof b);
        bool is_due = at < args.tasks && l.to != l.from && !FIELD(is_zero)(b.zz);
        if (qk_any(is_due && !FIELD(is_zero)(a.zz))) {
            const xyzz sum = tensor_add_ends(tensor_chord_to(a, b));
            if (is_due && !FIELD(loose_is_zero)(sum.zz)) {
                sums[l.to] = sum;
                is_due = false;
            }
        }
        if (is_due)
            add_sum(sums + l.to, sums + l.from);
        __syncwarp();
    }
}
