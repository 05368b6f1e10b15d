/* The first step of an MSM: cuts scalars into signed digits. Generic (kernels/generic.h) over QK_SCALAR, a
 * field of montgomery.h. */
#include "kernels/msm/counts.h"

QK_STATIC_ASSERT(sizeof(QK_SCALAR) == sizeof(u256), "scalars have 256 bits");

/* A digit is stored as 2 * bucket + sign, and counted in its bin. */
QK_FUNCTION void cut_scalar(msm_args args, u256 given, QK_GLOBAL u32 *digit, QK_LOCAL u32 *bins) {
    u256 scalar = args.integers ? SCALAR(reduce)(given) : SCALAR(to_integer)(given);
    limb small, unused;
    u256_sub(scalar, u256_shift_down(SCALAR(modulus)(), 1), &small);
    scalar = u256_select(small, scalar, u256_sub(SCALAR(modulus)(), scalar, &unused));
    u32 carry = 0, set_start = 0;
    QK_NO_UNROLL
    for (u32 window = 0; window < args.shape.windows; window++, digit += args.count) {
        const u32 bits = msm_window_bits(args.shape, window), base = 1U << bits,
                  value = ((u32)scalar.at[0] & (base - 1)) + carry;
        carry = value > base / 2;
        const u32 size = carry ? base - value : value, bucket = set_start + size - 1;
        *digit = size ? 2 * bucket + (carry ^ !small) : NO_DIGIT;
        if (size)
            qk_atomic_add_shared(bins + (bucket >> args.fine_bits), 1);
        set_start += args.shape.copies == 1 ? base / 2 : 0;
        scalar = u256_shift_down(scalar, bits);
    }
    QK_ASSERT(carry == 0 && u256_is_zero(scalar));
}

/* A group takes `tasks` scalars. Shared memory has a word for each bin. */
QK_KERNEL(digits, msm_args, MSM_SORT_ITEMS) {
    QK_BUFFERS((u8, scratch)(const u256, scalars));
    const u32 bins = args.buckets >> args.fine_bits, first = QK_GROUP * args.tasks,
              end = args.count - first < args.tasks ? args.count : first + args.tasks;
    QK_FOR_ITEMS (i)
        clear(QK_SHARED(u32), bins, i, QK_ITEMS);
    QK_BARRIER();
    QK_FOR_ITEMS (i) {
        for (u32 at = first + i; at < end; at += QK_ITEMS)
            cut_scalar(args, !args.sifts || MSM_ARRAY(const u8, binned)[at] ? scalars[at] : u256_zero(),
                       MSM_ARRAY(u32, digits) + at, QK_SHARED(u32));
    }
    QK_BARRIER();
    QK_FOR_ITEMS (i)
        add_counts(MSM_ARRAY(u32, bins), QK_SHARED(u32), bins, i, QK_ITEMS);
}
