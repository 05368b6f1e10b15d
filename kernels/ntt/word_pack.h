/* The pack of passes.h for a field of one word: 16 neighbouring elements, which fill a cache line. On a CPU
 * they lie in vectors, and on a GPU in one item's registers.
 *
 * Generic over QK_FIELD, whose add, sub and mul work on each lane of a u32x, and its prime QK_MODULUS. The
 * second factor of mul may be any word. Here loose numbers are reduced, and lazy ones below 2p. */
#include "kernels/lanes/shuffle.h"
#include "kernels/ntt/args.h"

QK_STATIC_ASSERT(QK_MODULUS >> 31 == 0, "a lazy number must fit a word: p must be below 2^31");

#define LOG_PACK NTT_LOG_WORD_PACK
#define PACK(name) pack_##name
#define PACK_VECTORS ((1 << LOG_PACK) / QK_U32_LANES)

typedef u32 element;
typedef struct {
    u32x at[PACK_VECTORS];
} pack;

QK_FUNCTION pack pack_splat(element x) {
    pack all;
    QK_UNROLL
    for (u32 v = 0; v < PACK_VECTORS; v++)
        all.at[v] = u32x_splat(x);
    return all;
}

#define element_load(from) (*(from))
#define pack_zero() pack_splat(0)
#define pack_of_argument(x) pack_splat((u32)(x).at[0])
#define pack_tighten(x) (x)

/* A CPU moves a vector at a time, and a GPU four words. */
#if QK_VECTOR_BYTES
#define VECTORS_AT_ONCE 1
#define LOAD_VECTORS(x, from, left) (*(x) = u32x_load(from, left))
#define STORE_VECTORS(to, left, x) u32x_store(to, left, *(x))
#else
#define VECTORS_AT_ONCE 4
#define LOAD_VECTORS u32x_load_run
#define STORE_VECTORS u32x_store_run
#endif

QK_FUNCTION pack pack_load(QK_GLOBAL const element *from, u64 left) {
    pack x = pack_zero();
    QK_UNROLL
    for (u64 word = 0; word < 1 << LOG_PACK; word += (u64)VECTORS_AT_ONCE * QK_U32_LANES)
        if (word < left)
            LOAD_VECTORS(x.at + word / QK_U32_LANES, from + word, left - word);
    return x;
}

QK_FUNCTION void pack_store(QK_GLOBAL element *to, u64 left, pack x) {
    QK_UNROLL
    for (u64 word = 0; word < 1 << LOG_PACK; word += (u64)VECTORS_AT_ONCE * QK_U32_LANES)
        if (word < left)
            STORE_VECTORS(to + word, left - word, x.at + word / QK_U32_LANES);
}

QK_FUNCTION u32x lanes_loosen(u32x x) {
    QK_ASSERT(qk_words_at_most(&x, sizeof x, 2 * QK_MODULUS - 1));
    return u32x_min(x, x - QK_MODULUS);
}

QK_FUNCTION pack pack_loosen(pack x) {
    QK_UNROLL
    for (u32 v = 0; v < PACK_VECTORS; v++)
        x.at[v] = lanes_loosen(x.at[v]);
    return x;
}

/* A function of two packs, from its formula for their vectors a and b. */
#define DEFINE_BINARY(name, formula)                                                                         \
    QK_FUNCTION pack pack_##name(pack first, pack second) {                                                  \
        QK_UNROLL                                                                                            \
        for (u32 v = 0; v < PACK_VECTORS; v++) {                                                             \
            const u32x a = first.at[v], b = second.at[v];                                                    \
            first.at[v] = (formula);                                                                         \
        }                                                                                                    \
        return first;                                                                                        \
    }
DEFINE_BINARY(lazy_add, a + b)
DEFINE_BINARY(lazy_sub, a - b + QK_MODULUS)
DEFINE_BINARY(loose_add, FIELD(add)(a, b))
DEFINE_BINARY(loose_sub, FIELD(sub)(a, b))
DEFINE_BINARY(loose_mul, FIELD(mul)(a, b))

/* from[at] in each lane, for `at` below 8. It reads up to a pack's words. */
QK_FUNCTION u32x pick(QK_GLOBAL const element *from, u32x at) {
#if QK_VECTOR_BYTES
    return u32x_shuffle(u32x_load(from, QK_U32_LANES), u32x_load(from + QK_U32_LANES % 8, QK_U32_LANES), at);
#else
    return from[at];
#endif
}

/* The twiddle of block j in each lane, in a stage that has so many `blocks` in pack `index`; for the inverse,
 * minus its reciprocal. */
QK_FUNCTION u32x twiddle_within(QK_GLOBAL const element *twiddles, u32 index, u32 blocks, u32x j,
                                bool inverse) {
    if (!inverse)
        return pick(twiddles + (u64)index * blocks, j);
    if (index != 0)
        return pick(twiddles + (u64)ntt_mirror(index) * blocks, blocks - 1 - j);
    /* Block 0 has no mirror: its twiddle, 1, is negated instead. */
    const u32x mirrored = pick(twiddles, j ^ (j >> 1 | j >> 2)), is_first = u32x_min(j, u32x_splat(1)) - 1;
    return FIELD(sub)(mirrored & ~is_first, mirrored & is_first);
}

QK_FUNCTION void butterfly(u32x *low, u32x *high, u32x twiddle, bool inverse) {
    const u32x a = inverse ? *low : lanes_loosen(*low), b = inverse ? *high : FIELD(mul)(twiddle, *high);
    *low = inverse ? FIELD(add)(a, b) : a + b;
    *high = inverse ? FIELD(mul)(twiddle, b - a + QK_MODULUS) : a - b + QK_MODULUS;
}

QK_FUNCTION pack pack_transform(pack x, QK_GLOBAL const element *twiddles, u32 index, u32 stages,
                                bool inverse) {
    QK_UNROLL
    for (u32 done = 0; done < LOG_PACK; done++) {
        const u32 bit = inverse ? done : LOG_PACK - 1 - done, apart = (1U << bit) / QK_U32_LANES;
        QK_UNROLL
        for (u32 v = 0; v < PACK_VECTORS; v++) {
            if (bit >= stages || (v & apart) != 0)
                continue;
            const u32x block = (u32x_lane_numbers() + v * QK_U32_LANES) >> (bit + 1),
                       twiddle = twiddle_within(twiddles, index, 1U << (LOG_PACK - 1 - bit), block, inverse);
#if QK_VECTOR_BYTES
            /* Where a pair lies in one vector, both its lanes make the butterfly, and each keeps one half. */
            if (apart == 0) {
                u32x high = x.at[v];
                u32x_exchange(x.at + v, &high, (int)bit);
                butterfly(x.at + v, &high, twiddle, inverse);
                u32x_exchange(x.at + v, &high, (int)bit);
                continue;
            }
#endif
            butterfly(x.at + v, x.at + v + apart, twiddle, inverse);
        }
    }
    return x;
}
