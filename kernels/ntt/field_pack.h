/* The fastest pack of passes.h for QK_FIELD, a field of montgomery.h: a fieldx of kernels/lanes/field.h. */
#include "kernels/lanes/field.h"

#if FIELDX_LANES == 1
#include "kernels/ntt/wide_pack.h"
#else
#include "kernels/ntt/args.h"

QK_STATIC_ASSERT(FIELDX_LANES == 1 << NTT_LOG_IFMA_PACK && sizeof(fieldx) == NTT_IFMA_PACK_BYTES,
                 "the host knows the pack's size");

#define LOG_PACK NTT_LOG_IFMA_PACK
#define PACK(name) fieldx_##name
typedef QK_FIELD element;
typedef fieldx pack;

#define element_load(from) (*(from))
#define fieldx_zero() fieldx_splat(FIELD(zero)())
#define pack_splat fieldx_splat
#define pack_of_argument fieldx_splat
#define pack_load fieldx_load
#define pack_store fieldx_store

/* Both lanes of a pair make its butterfly, and each keeps one half. */
QK_FUNCTION pack pack_transform(pack x, const element *twiddles, u32 index, u32 stages, bool inverse) {
    const u32 high_lanes[LOG_PACK] = {0xAA, 0xCC, 0xF0};
    const element minus_one = FIELD(neg)(FIELD(one)());
    QK_UNROLL
    for (u32 done = 0; done < LOG_PACK; done++) {
        const u32 bit = inverse ? done : LOG_PACK - 1 - done;
        if (bit >= stages)
            continue;
        const element *each[FIELDX_LANES];
        QK_UNROLL
        for (u32 lane = 0; lane < FIELDX_LANES; lane++) {
            const u32 block =
                index << (LOG_PACK - 1 - bit) | (lane >> (bit + 1) & ((1U << stages) - 1) >> (bit + 1));
            each[lane] = !inverse ? twiddles + block : block ? twiddles + ntt_mirror(block) : &minus_one;
        }
        const pack twiddle = fieldx_gather(each, 0), other = fieldx_exchanged(x, 1 << bit),
                   low = fieldx_select(high_lanes[bit], other, x),
                   high = fieldx_select(high_lanes[bit], x, other);
        if (inverse) {
            x = fieldx_select(high_lanes[bit], fieldx_loose_mul(twiddle, fieldx_lazy_sub(high, low)),
                              fieldx_loose_add(low, high));
        } else {
            const pack a = fieldx_loosen(low), b = fieldx_loose_mul(twiddle, high);
            x = fieldx_select(high_lanes[bit], fieldx_lazy_sub(a, b), fieldx_lazy_add(a, b));
        }
    }
    return x;
}

#endif
