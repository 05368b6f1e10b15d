/* The number-theoretic transform, of radix 2, in passes. A group takes a tile through several stages in
 * shared memory: all the indices that differ in the pass's bits, for a few neighbouring columns.
 *
 * The forward transform goes from the highest bit down with Cooley-Tukey butterflies, and leaves the values
 * in reversed order. Then the butterflies of block k of any stage share twiddle k, so one table serves all
 * stages and sizes, and is read in order. Block 0 needs no product. The inverse retraces those steps with
 * Gentleman-Sande butterflies. Numbers are reduced lazily, between passes too, as in Harvey, "Faster
 * arithmetic for number-theoretic transforms".
 *
 * It is generic over a pack: 2^LOG_PACK neighbouring elements, which move and multiply as one, and which an
 * index counts. field_pack.h or word_pack.h comes first, and defines
 *
 *   element, pack                  the types
 *   PACK(name)                     zero, loosen, tighten and the loose_ and lazy_ arithmetic of montgomery.h
 *   element_load(from), pack_splat(element), pack_of_argument(u256)
 *   pack_load(from, left), pack_store(to, left, x)        of which only `left` elements, at least 1, exist
 *   pack_transform(x, twiddles, index, stages, inverse)   the lowest stages, which lie within a pack
 *
 * The launch's table has an ntt_column for each transform. */
#include "kernels/lanes/reversed.h"

/* On a GPU a tile holds the first 16 bytes of each pack, then the second 16 and so on, so that neighbouring
 * items use all the banks. */
#if QK_VECTOR_BYTES
#define PIECES 1
typedef pack piece;
#else
#define PIECES (sizeof(pack) / 16)
typedef struct __attribute__((aligned(16))) {
    u32 at[4];
} piece;
#endif

typedef union {
    pack whole;
    piece pieces[PIECES];
} cut_pack;

QK_FUNCTION pack tile_load(QK_LOCAL const piece *tile, u32 size, u32 place) {
    cut_pack x;
    QK_UNROLL
    for (u32 k = 0; k < PIECES; k++)
        x.pieces[k] = tile[k * size + place];
    return x.whole;
}

QK_FUNCTION void tile_store(QK_LOCAL piece *tile, u32 size, u32 place, pack whole) {
    const cut_pack x = {whole};
    QK_UNROLL
    for (u32 k = 0; k < PIECES; k++)
        tile[k * size + place] = x.pieces[k];
}

/* A place in a tile is the pass's bits above `columns` low bits of the index; in the pass of the lowest bits
 * it is simply the index's low bits. */
typedef struct {
    u32 size, columns, first_index;
    u64 length; /* the elements that `from` has */
    QK_GLOBAL element *to;
    QK_GLOBAL const element *from;
} tiling;

QK_FUNCTION tiling tiling_of(ntt_args args, u32 group, QK_CONSTANT ntt_column *table, QK_GLOBAL u8 *outputs,
                             QK_GLOBAL const u8 *inputs) {
    const u32 columns = args.low_bit ? args.log_tile - args.stages : 0, gap = args.low_bit - columns,
              tile = group & ((1U << (args.log_size - args.log_tile)) - 1);
    const ntt_column column = table[group >> (args.log_size - args.log_tile)];
    const tiling t = {1U << args.log_tile,
                      columns,
                      (tile >> gap << (gap + args.log_tile)) | (tile & ((1U << gap) - 1)) << columns,
                      args.first ? column.length : (u64)1 << (args.log_size + args.pack_stages),
                      (QK_GLOBAL element *)(outputs + column.to),
                      (QK_GLOBAL const element *)(args.first ? inputs + column.from : outputs + column.to)};
    return t;
}

QK_FUNCTION u32 index_of(ntt_args args, tiling t, u32 place) {
    return t.first_index | (place >> t.columns << args.low_bit) | (place & ((1U << t.columns) - 1));
}

/* The place of an index's first element. */
#define START(index) ((u64)(index) << LOG_PACK)

QK_FUNCTION pack shift_power(ntt_args args, QK_GLOBAL const element *powers, u32 index) {
    const u32 lows = 1U << args.shift_split;
    return PACK(loose_mul)(pack_load(powers + START(index & (lows - 1)), START(1)),
                           pack_splat(powers[START(lows) + (index >> args.shift_split)]));
}

/* Numbers stay lazy. */
QK_KERNEL(forward, ntt_args, NTT_ITEMS) {
    QK_BUFFERS((u8, outputs)(const u8, inputs)(const element, twiddles)(const element, shift_powers));
    const tiling t = tiling_of(args, QK_GROUP, QK_TABLE(ntt_column), outputs, inputs);
    QK_LOCAL piece *tile = QK_SHARED(piece);
    QK_FOR_ITEMS (i) {
        for (u32 place = i; place < t.size; place += QK_ITEMS) {
            const u32 index = index_of(args, t, place);
            pack x = START(index) < t.length ? pack_load(t.from + START(index), t.length - START(index))
                                             : PACK(zero)();
            if (args.first && args.shifted)
                x = PACK(loose_mul)(x, shift_power(args, shift_powers, index));
            tile_store(tile, t.size, place, x);
        }
    }
    for (u32 stage = args.stages; stage-- > 0;) {
        const u32 bit = t.columns + stage, first_block = t.first_index >> (args.low_bit + stage + 1);
        QK_BARRIER();
        QK_FOR_ITEMS (i) {
            QK_NO_UNROLL
            for (u32 pair = i; pair < t.size / 2; pair += QK_ITEMS) {
                const u32 low = pair + (pair & ~0U << bit), high = low | 1U << bit,
                          block = first_block | pair >> bit;
                pack b = tile_load(tile, t.size, high);
                b = block ? PACK(loose_mul)(pack_splat(twiddles[block]), b) : PACK(loosen)(b);
                const pack a = PACK(loosen)(tile_load(tile, t.size, low));
                tile_store(tile, t.size, low, PACK(lazy_add)(a, b));
                tile_store(tile, t.size, high, PACK(lazy_sub)(a, b));
            }
        }
    }
    QK_BARRIER();
    QK_FOR_ITEMS (i) {
        for (u32 place = i; place < t.size; place += QK_ITEMS) {
            const u32 index = index_of(args, t, place);
            pack x = tile_load(tile, t.size, place);
            if (args.last)
                x = PACK(tighten)(PACK(loosen)(pack_transform(x, twiddles, index, args.pack_stages, false)));
            pack_store(t.to + START(index), 1U << args.pack_stages, x);
        }
    }
}

/* Numbers stay loose. The shift's powers include the scale. */
QK_KERNEL(inverse, ntt_args, NTT_ITEMS) {
    QK_BUFFERS((u8, outputs)(const u8, inputs)(const element, twiddles)(const element, shift_powers));
    const tiling t = tiling_of(args, QK_GROUP, QK_TABLE(ntt_column), outputs, inputs);
    QK_LOCAL piece *tile = QK_SHARED(piece);
    QK_FOR_ITEMS (i) {
        for (u32 place = i; place < t.size; place += QK_ITEMS) {
            const u32 index = index_of(args, t, place);
            pack x = pack_load(t.from + START(index), 1U << args.pack_stages);
            if (args.low_bit == 0)
                x = pack_transform(x, twiddles, index, args.pack_stages, true);
            tile_store(tile, t.size, place, x);
        }
    }
    for (u32 stage = 0; stage < args.stages; stage++) {
        const u32 bit = t.columns + stage, first_block = t.first_index >> (args.low_bit + stage + 1);
        QK_BARRIER();
        QK_FOR_ITEMS (i) {
            QK_NO_UNROLL
            for (u32 pair = i; pair < t.size / 2; pair += QK_ITEMS) {
                const u32 low = pair + (pair & ~0U << bit), high = low | 1U << bit,
                          block = first_block | pair >> bit;
                const pack a = tile_load(tile, t.size, low), b = tile_load(tile, t.size, high);
                tile_store(tile, t.size, low, PACK(loose_add)(a, b));
                tile_store(
                    tile, t.size, high,
                    block ? PACK(loose_mul)(pack_splat(twiddles[ntt_mirror(block)]), PACK(lazy_sub)(b, a))
                          : PACK(loose_sub)(a, b));
            }
        }
    }
    QK_BARRIER();
    QK_FOR_ITEMS (i) {
        for (u32 place = i; place < t.size; place += QK_ITEMS) {
            const u32 index = index_of(args, t, place);
            pack x = tile_load(tile, t.size, place);
            if (args.last)
                x = PACK(tighten)(PACK(loose_mul)(x, args.shifted ? shift_power(args, shift_powers, index)
                                                                  : pack_of_argument(args.scale)));
            pack_store(t.to + START(index), 1U << args.pack_stages, x);
        }
    }
}

/* Moves each element to the reversal of its place. Memory is used a pack at a time on both sides, as the
 * highest bits of the place are counted through right after the lowest. */
QK_KERNEL(reverse, ntt_args, NTT_ITEMS) {
    QK_BUFFERS((u8, outputs)(const u8, inputs));
    const tiling t = tiling_of(args, QK_GROUP, QK_TABLE(ntt_column), outputs, inputs);
    const u32 stages = LOG_PACK ? args.pack_stages : 0, bits = args.log_size + stages,
              edge = (1U << args.log_size >> stages) ? stages : 0, mask = (1U << edge) - 1;
    QK_FOR_ITEMS (i) {
        for (u32 k = (t.first_index << stages) + i; k < (t.first_index + t.size) << stages; k += QK_ITEMS) {
            const u32 place = (k & mask) | (k >> 2 * edge << edge) | (k >> edge & mask) << (bits - edge),
                      other = reversed(place, bits);
            if (place <= other) {
                const element a = element_load(t.from + place), b = element_load(t.from + other);
                t.to[place] = b;
                t.to[other] = a;
            }
        }
    }
}
