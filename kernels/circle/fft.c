/* The circle FFT (Haboeck, Levit and Papini, "Circle STARKs") and its inverse, on columns of M31.
 *
 * A pass does up to 12 layers, or on a CPU 16, in one read and write of the data. A group owns a tile, and in
 * each stage an item does four layers on 16 elements in registers, its slots; between stages the tile is in
 * shared memory. The 15 twiddles of a stage are four aligned runs of the table. On a CPU the last layers lie
 * within vectors, and are brought between vectors by exchanging lanes. */
#include "kernels/circle/fft_args.h"
#include "kernels/circle/twiddles.h"
#include "kernels/lanes/shuffle.h"

QK_BUILD_FLAGS(avx2, "-DQK_SCHEDULE_EARLY")

QK_FUNCTION void butterfly(u32x *a, u32x *b, u32x twice_twiddle, bool inverse) {
    if (inverse) {
        const u32x difference = m31_sub(*a, *b);
        *a = m31_add(*a, *b);
        *b = m31_mul_doubled(difference, twice_twiddle);
    } else {
        m31_butterfly(a, b, twice_twiddle);
    }
}

/* Reads `count` words of the table, 1 to 8, from a multiple of that, each into all lanes. */
QK_FUNCTION void load_twiddles(u32x *twiddles, const QK_GLOBAL u32 *from, int count) {
    QK_UNROLL
    for (int k = 0; k < count; k++) {
        if (QK_U32_LANES > 1 || count < 4)
            twiddles[k] = u32x_splat(from[k]);
        else if (k % 4 == 0)
            u32x_load_run(twiddles + k, from + k, 4);
    }
}

/* The layer of slot bit t. `node` is the twiddle of slot bit 3. */
QK_FUNCTION void slot_layer(u32x *v, int t, const QK_GLOBAL u32 *table, u32 node, bool circle, bool inverse) {
    u32x twiddles[FFT_SLOTS / 2], above[FFT_SLOTS / 4];
    if (circle) {
        load_twiddles(above, table + (u64)4 * node, 4);
        QK_UNROLL
        for (int k = 0; k < FFT_SLOTS / 2; k++)
            twiddles[k] = (k ^ k >> 1) & 1 ? 2 * M31_P - above[k >> 1 ^ 1] : above[k >> 1 ^ 1];
    } else {
        load_twiddles(twiddles, table + (node << (3 - t)), 8 >> t);
    }
    QK_UNROLL
    for (int pair = 0; pair < FFT_SLOTS / 2; pair++) {
        const int low = pair + (pair & -(1 << t));
        butterfly(&v[low], &v[low | 1 << t], twiddles[pair >> t], inverse);
    }
}

#if QK_U32_LANES > 1

/* Layer k within two vectors whose lanes are, by now, in the order of the row's bits above k. `node` is the
 * twiddle of the layer between the two. */
QK_FUNCTION void lane_layer(u32x *a, u32x *b, int k, const u32 *table, u32 node, bool inverse) {
    const u32x lane = u32x_lane_numbers();
    const u32x words = u32x_load(table + (node << (QK_U32_LANE_BITS - (k ? k : 1))), QK_U32_LANES);
    if (k > 0) {
        butterfly(a, b, u32x_shuffle(words, words, lane >> k), inverse);
        return;
    }
    /* As in circle_twiddle. 2p - t is ~t - 1. */
    const u32x negated = 0 - ((lane ^ lane >> 1) & 1);
    butterfly(a, b, (u32x_shuffle(words, words, lane >> 1 ^ 1) ^ negated) + negated, inverse);
}

/* Layer by layer over several pairs, as one pair's butterflies each wait for the one before. */
QK_FUNCTION void lane_layers(u32x *v, const u32 *table, u32 node, bool inverse) {
    enum { AT_ONCE = 8 };
    QK_UNROLL
    for (int first = 0; first < FFT_SLOTS; first += AT_ONCE) {
        QK_UNROLL
        for (int step = 0; step < QK_U32_LANE_BITS; step++) {
            const int k = inverse ? step : QK_U32_LANE_BITS - 1 - step;
            QK_UNROLL
            for (int s = first; s < first + AT_ONCE; s += 2) {
                if (inverse && k == 0)
                    u32x_deal(&v[s], &v[s + 1]);
                if (!inverse)
                    u32x_exchange(&v[s], &v[s + 1], k);
                lane_layer(&v[s], &v[s + 1], k, table, 8 * node + (u32)s / 2, inverse);
                if (inverse)
                    u32x_exchange(&v[s], &v[s + 1], k);
                if (!inverse && k == 0)
                    u32x_riffle(&v[s], &v[s + 1]);
            }
        }
    }
}

/* Spreads a stage's slots over the sets of the first-level cache. */
QK_FUNCTION u32 shared_index(u32 index) {
    return index ^ index >> 6;
}

#else

QK_FUNCTION void lane_layers(u32x *v, const QK_GLOBAL u32 *table, u32 node, bool inverse) {
    (void)v, (void)table, (void)node, (void)inverse;
}

/* Spreads a wave over all banks, whether the slot bits start at 0, 4 or 8. */
QK_FUNCTION u32 shared_index(u32 index) {
    return index ^ (index >> 5 & 15) ^ (index >> 4 & 16);
}

#endif

/* Does the layers of a stage that the mask `layers` names. `bottom` says that slot bit 0 is the element's
 * lowest bit. */
QK_FUNCTION void do_layers(u32x *v, u32 layers, bool bottom, const QK_GLOBAL u32 *table, u32 node,
                           bool inverse) {
    if (bottom && inverse)
        lane_layers(v, table, node, true);
    QK_UNROLL
    for (int step = 0; step < FFT_SLOT_BITS; step++) {
        const int t = inverse ? step : FFT_SLOT_BITS - 1 - step;
        if (layers >> t & 1)
            slot_layer(v, t, table, node, QK_U32_LANES == 1 && t == 0 && bottom, inverse);
    }
    if (bottom && !inverse)
        lane_layers(v, table, node, false);
}

/* The element, within its transform, that is this far into a tile. */
QK_FUNCTION u32 element_of(struct fft_pass_args args, u32 index) {
    return (index & ((1U << args.run_bits) - 1)) | index >> args.run_bits << args.lowest_layer;
}

/* Both kinds of index are linear, so each slot's is one step from an earlier slot's. */
#define HIGHEST_BIT(s) (((s) > 1) + ((s) > 3) + ((s) > 7))
#define SLOT_BEFORE(s) ((s) - (1 << HIGHEST_BIT(s)))

QK_FUNCTION void move_with_column(u32x *v, bool store, QK_GLOBAL u32 *start, struct fft_pass_args args,
                                  u32 place) {
    QK_GLOBAL u32 *address[FFT_SLOTS];
    address[0] = start;
    QK_UNROLL
    for (int s = 0; s < FFT_SLOTS; s++) {
        if (s > 0)
            address[s] = address[SLOT_BEFORE(s)] +
                         (u64)element_of(args, 1U << (place + HIGHEST_BIT(s))) * QK_U32_LANES;
        if (store)
            u32x_store(address[s], QK_U32_LANES, v[s]);
        else
            v[s] = u32x_load(address[s], QK_U32_LANES);
    }
}

QK_FUNCTION void move_with_shared(u32x *v, bool store, QK_LOCAL u8 *shared, u32 index, u32 place) {
    u32 offset[FFT_SLOTS];
    offset[0] = shared_index(index) * (u32)sizeof(u32x);
    QK_UNROLL
    for (int s = 0; s < FFT_SLOTS; s++) {
        if (s > 0)
            offset[s] =
                offset[SLOT_BEFORE(s)] ^ shared_index(1U << (place + HIGHEST_BIT(s))) * (u32)sizeof(u32x);
        if (store)
            *(QK_LOCAL u32x *)(shared + offset[s]) = v[s];
        else
            v[s] = *(QK_LOCAL u32x *)(shared + offset[s]);
    }
}

/* Where a group works. */
struct tile {
    QK_GLOBAL u32 *to, *from; /* the transform's first words */
    u32 start;                /* the tile's first element in the transform */
    u32 leaf;                 /* the transform's first element, plus the domain's size */
};

/* Groups go through a transform's tiles, then its parts, then the columns. */
QK_FUNCTION struct tile find_tile(struct fft_pass_args args, u32 group, QK_GLOBAL u8 *output,
                                  QK_GLOBAL u8 *input, QK_CONSTANT struct fft_column *columns) {
    const u32 tile_bits = args.size_bits - args.run_bits - args.layer_bits,
              gap_bits = args.lowest_layer - args.run_bits;
    const u32 number = group & ((1U << tile_bits) - 1),
              part = group >> tile_bits & ((1U << args.part_bits) - 1);
    QK_CONSTANT struct fft_column *column = &columns[group >> tile_bits >> args.part_bits];
    const u64 part_words = ((u64)part << args.size_bits) * QK_U32_LANES;
    struct tile tile;
    tile.to = (QK_GLOBAL u32 *)(output + column->to) + part_words;
    tile.from = (QK_GLOBAL u32 *)(input + column->from) + (args.from_parts ? part_words : 0);
    tile.start = (number & ((1U << gap_bits) - 1)) << args.run_bits |
                 number >> gap_bits << (args.lowest_layer + args.layer_bits);
    tile.leaf = args.domain + (part << args.size_bits);
    return tile;
}

QK_FUNCTION void run_stage(struct fft_pass_args args, struct tile tile, u32 number, u32 item,
                           QK_LOCAL u8 *shared, const QK_GLOBAL u32 *table, bool inverse) {
    const u32 stage = (u32)(args.stages >> 8 * number), place = stage & 15, layers = stage >> 4 & 15;
    const u32 index = (item & ((1U << place) - 1)) | item >> place << (place + FFT_SLOT_BITS);
    const u32 element = tile.start | element_of(args, index);
    u32x v[FFT_SLOTS];
    if (number == 0) {
        move_with_column(v, false, tile.from + (u64)element * QK_U32_LANES, args, place);
        if (args.twice_scale != 2) {
            QK_UNROLL
            for (int s = 0; s < FFT_SLOTS; s++)
                v[s] = m31_mul_doubled(v[s], u32x_splat(args.twice_scale));
        }
    } else {
        move_with_shared(v, false, shared, index, place);
    }
    if (layers != 0) {
        const u32 above = args.lowest_layer + place + FFT_SLOT_BITS - args.run_bits;
        do_layers(v, layers, above == FFT_SLOT_BITS && args.lowest_layer == 0, table,
                  (tile.leaf + element) >> above, inverse);
    }
    if (number + 1 == args.stage_count)
        move_with_column(v, true, tile.to + (u64)element * QK_U32_LANES, args, place);
    else
        move_with_shared(v, true, shared, index, place);
}

#define FFT_PASS(inverse)                                                                                    \
    QK_BUFFERS((u8, output)(u8, input)(const u32, twiddles));                                                \
    const struct tile tile = find_tile(args, QK_GROUP, output, input, QK_TABLE(struct fft_column));          \
    QK_NO_UNROLL                                                                                             \
    for (u32 number = 0; number < args.stage_count; number++) {                                              \
        if (number > 0)                                                                                      \
            QK_BARRIER();                                                                                    \
        QK_FOR_ITEMS (item) {                                                                                \
            run_stage(args, tile, number, item, QK_SHARED(u8), twiddles, inverse);                           \
        }                                                                                                    \
    }

QK_KERNEL(forward, struct fft_pass_args, FFT_MAX_ITEMS){FFT_PASS(false)}

QK_KERNEL(inverse, struct fft_pass_args, FFT_MAX_ITEMS){FFT_PASS(true)}

/* For transforms too short for a stage: an item does a whole one, a word at a time, in its output. */
QK_KERNEL(small, struct fft_small_args, FFT_SMALL_ITEMS) {
    QK_BUFFERS((u8, output)(u8, input)(const u32, table));
    const u32 size = 1U << args.size_bits;
    QK_FOR_ITEMS (item) {
        const u64 transform = (u64)QK_GROUP * QK_ITEMS + item;
        if (transform < args.transforms) {
            QK_CONSTANT struct fft_column *column =
                QK_TABLE(struct fft_column) + (transform >> args.part_bits);
            const u32 start = ((u32)transform & ((1U << args.part_bits) - 1)) * size;
            const QK_GLOBAL u32 *from = (QK_GLOBAL u32 *)(input + column->from);
            QK_GLOBAL u32 *to = (QK_GLOBAL u32 *)(output + column->to) + start;
            for (u32 row = 0; row < size; row++)
                to[row] = u32x_lane(m31_mul_doubled(u32x_splat(from[row]), u32x_splat(args.twice_scale)), 0);
            for (u32 step = 0; step < args.size_bits; step++) {
                const u32 k = args.inverse ? step : args.size_bits - 1 - step;
                for (u32 pair = 0; pair < size / 2; pair++) {
                    const u32 low = pair + (pair >> k << k), node = (args.domain + start + low) >> (k + 1);
                    u32x a = u32x_splat(to[low]), b = u32x_splat(to[low | 1U << k]);
                    butterfly(&a, &b, u32x_splat(k ? table[node] : circle_twiddle(table, node)),
                              args.inverse);
                    to[low] = u32x_lane(a, 0);
                    to[low | 1U << k] = u32x_lane(b, 0);
                }
            }
        }
    }
}
