/* The probe's kernels: see quern/probe.h. Each stands for a kind that proof systems use. */
#include "kernels/field/bn254.h"
#include "kernels/field/m31.h"
#include "kernels/probe/args.h"

/* A regular kernel, over lanes. An item keeps several vectors in registers, whose
 * rounds are independent and hide each other's latency. */
QK_KERNEL(butterfly, probe_args, PROBE_ITEMS) {
    QK_BUFFERS((u32, lefts)(u32, rights)(const u32, twiddles));
    const u64 stride = (u64)QK_ITEMS * QK_U32_LANES;
    QK_FOR_ITEMS (i) {
        const u64 first = QK_GROUP * stride * PROBE_VECTORS_PER_ITEM + (u64)i * QK_U32_LANES;
        u32x a[PROBE_VECTORS_PER_ITEM], b[PROBE_VECTORS_PER_ITEM], twice_t[PROBE_VECTORS_PER_ITEM];
        QK_UNROLL
        for (u32 k = 0; k < PROBE_VECTORS_PER_ITEM; k++) {
            const u64 at = first + k * stride;
            a[k] = b[k] = twice_t[k] = u32x_splat(0);
            if (at < args.count) {
                a[k] = m31_reduce(u32x_load(lefts + at, args.count - at));
                b[k] = m31_reduce(u32x_load(rights + at, args.count - at));
                twice_t[k] = m31_reduce(u32x_load(twiddles + at, args.count - at)) << 1;
            }
        }
        for (u32 left = first < args.count ? args.rounds : 0; left > 0; left--) {
            QK_UNROLL
            for (u32 k = 0; k < PROBE_VECTORS_PER_ITEM; k++)
                m31_butterfly(&a[k], &b[k], twice_t[k]);
        }
        QK_UNROLL
        for (u32 k = 0; k < PROBE_VECTORS_PER_ITEM; k++) {
            const u64 at = first + k * stride;
            if (at < args.count) {
                u32x_store(lefts + at, args.count - at, a[k]);
                u32x_store(rights + at, args.count - at, b[k]);
            }
        }
    }
}

/* How many keys a group has. */
QK_FUNCTION u32 keys_of_group(u64 count, u32 group) {
    const u64 left = count - (u64)group * PROBE_KEYS_PER_GROUP;
    return left < PROBE_KEYS_PER_GROUP ? (u32)left : PROBE_KEYS_PER_GROUP;
}

/* The totals start at zero. Shared memory has a word for each bin. A group counts its keys
 * there, so that global memory sees one addition for each bin. */
QK_KERNEL(histogram_shared, probe_args, PROBE_ITEMS) {
    QK_BUFFERS((u32, totals)(const u32, all_keys));
    QK_GLOBAL const u32 *keys = all_keys + (u64)QK_GROUP * PROBE_KEYS_PER_GROUP;
    QK_LOCAL u32 *bins = QK_SHARED(u32);
    const u32 count = keys_of_group(args.count, QK_GROUP);
    QK_FOR_ITEMS (i) {
        for (u32 bin = i; bin < args.bins; bin += QK_ITEMS)
            bins[bin] = 0;
    }
    QK_BARRIER();
    QK_FOR_ITEMS (i) {
        for (u32 k = i; k < count; k += QK_ITEMS)
            qk_atomic_add_shared(bins + (keys[k] & (args.bins - 1)), 1);
    }
    QK_BARRIER();
    QK_FOR_ITEMS (i) {
        for (u32 bin = i; bin < args.bins; bin += QK_ITEMS)
            if (bins[bin] != 0)
                qk_atomic_add(totals + bin, bins[bin]);
    }
}

/* The same, for more bins than shared memory holds. */
QK_KERNEL(histogram_global, probe_args, PROBE_ITEMS) {
    QK_BUFFERS((u32, totals)(const u32, all_keys));
    QK_GLOBAL const u32 *keys = all_keys + (u64)QK_GROUP * PROBE_KEYS_PER_GROUP;
    const u32 count = keys_of_group(args.count, QK_GROUP);
    QK_FOR_ITEMS (i) {
        for (u32 k = i; k < count; k += QK_ITEMS)
            qk_atomic_add(totals + (keys[k] & (args.bins - 1)), 1);
    }
}

/* An item keeps one pair in registers, so many rounds measure the multiplier alone. */
QK_KERNEL(product, probe_args, PROBE_ITEMS) {
    QK_BUFFERS((u256, products)(const u256, factors));
    QK_FOR_ITEMS (i) {
        const u64 at = (u64)QK_GROUP * QK_ITEMS + i;
        if (at < args.count) {
            u256 a = fr_reduce(products[at]);
            const u256 b = factors[at];
            QK_NO_UNROLL
            for (u32 left = args.rounds; left > 0; left--)
                a = fr_mul(a, b);
            products[at] = a;
        }
    }
}
