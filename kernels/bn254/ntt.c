/* The NTT over Fr, in passes. A group takes a tile through several stages in shared memory: all the indices
 * that differ in the pass's bits, for a few neighbouring columns.
 *
 * The forward transform goes from the highest bit down and leaves the values in reversed order. Then the
 * butterflies of block k of any stage share twiddle k, which is the root to the power of k reversed, so one
 * table serves all stages and sizes, and is read in order. Block 0 needs no product. The inverse retraces
 * those steps.
 *
 * Buffers: the outputs, the inputs, the twiddles, the shift's powers. The table has an ntt_column for each
 * transform. The multiplier sets the pace, so numbers are reduced lazily, between passes too. */
#include "kernels/bn254/vector_args.h"
#include "kernels/field/bn254.h"
#include "kernels/lanes/reversed.h"

/* A tile holds its low halves and then its high halves, so that neighbouring items use all the banks. */
typedef struct __attribute__((aligned(16))) {
    limb at[u256_LIMBS / 2];
} u128;

QK_FUNCTION u256 tile_load(QK_LOCAL const u128 *tile, u32 size, u32 place) {
    const u128 low = tile[place], high = tile[size + place];
    u256 x;
    QK_UNROLL
    for (int i = 0; i < u256_LIMBS / 2; i++) {
        x.at[i] = low.at[i];
        x.at[u256_LIMBS / 2 + i] = high.at[i];
    }
    return x;
}

QK_FUNCTION void tile_store(QK_LOCAL u128 *tile, u32 size, u32 place, u256 x) {
    u128 low, high;
    QK_UNROLL
    for (int i = 0; i < u256_LIMBS / 2; i++) {
        low.at[i] = x.at[i];
        high.at[i] = x.at[u256_LIMBS / 2 + i];
    }
    tile[place] = low;
    tile[size + place] = high;
}

/* A place in a tile is the pass's bits above `columns` low bits of the index; in the pass of the lowest bits
 * it is simply the index's low bits. */
typedef struct {
    u32 size, columns, first_index, column;
} tiling;

QK_FUNCTION tiling tiling_of(ntt_args args, u32 group) {
    const u32 columns = args.low_bit ? args.log_tile - args.stages : 0, gap = args.low_bit - columns,
              tile = group & ((1U << (args.log_size - args.log_tile)) - 1);
    const tiling t = {1U << args.log_tile, columns,
                      (tile >> gap << (gap + args.log_tile)) | (tile & ((1U << gap) - 1)) << columns,
                      group >> (args.log_size - args.log_tile)};
    return t;
}

QK_FUNCTION u32 index_of(ntt_args args, tiling t, u32 place) {
    return t.first_index | (place >> t.columns << args.low_bit) | (place & ((1U << t.columns) - 1));
}

QK_FUNCTION QK_GLOBAL u256 *column_at(QK_GLOBAL u8 *slab, i64 offset) {
    return (QK_GLOBAL u256 *)(slab + offset);
}

QK_FUNCTION u256 shift_power(ntt_args args, QK_GLOBAL const u256 *powers, u32 index) {
    const u32 lows = 1U << args.shift_split;
    return fr_loose_mul(powers[index & (lows - 1)], powers[lows + (index >> args.shift_split)]);
}

/* a - b + 2p */
QK_FUNCTION u256 positive_difference(u256 a, u256 b) {
    limb borrow;
    return u256_sub(u256_add(a, fr_loose_bound()), b, &borrow);
}

/* Numbers stay below 4p. */
QK_KERNEL(forward, ntt_args, NTT_ITEMS) {
    const tiling t = tiling_of(args, QK_GROUP);
    const ntt_column column = QK_TABLE(ntt_column)[t.column];
    QK_GLOBAL u256 *to = column_at(QK_BUFFER(0, u8), column.to);
    QK_GLOBAL const u256 *from = args.first ? column_at(QK_BUFFER(1, u8), column.from) : to;
    QK_LOCAL u128 *tile = QK_SHARED(u128);
    QK_FOR_ITEMS (i) {
        for (u32 place = i; place < t.size; place += QK_ITEMS) {
            const u32 index = index_of(args, t, place);
            u256 x = !args.first || index < column.length ? from[index] : u256_zero();
            if (args.first && args.shifted)
                x = fr_loose_mul(x, shift_power(args, QK_BUFFER(3, u256), index));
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
                u256 b = tile_load(tile, t.size, high);
                b = block ? fr_loose_mul(QK_BUFFER(2, u256)[block], b) : fr_loosen(b);
                const u256 a = fr_loosen(tile_load(tile, t.size, low));
                tile_store(tile, t.size, low, u256_add(a, b));
                tile_store(tile, t.size, high, positive_difference(a, b));
            }
        }
    }
    QK_BARRIER();
    QK_FOR_ITEMS (i) {
        for (u32 place = i; place < t.size; place += QK_ITEMS) {
            const u256 x = tile_load(tile, t.size, place);
            to[index_of(args, t, place)] = args.last ? fr_tighten(fr_loosen(x)) : x;
        }
    }
}

/* Twiddle k times twiddle mirror(k) is -1, for k > 0. */
QK_FUNCTION u32 mirror(u32 k) {
    u32 below_top = k >> 1;
    QK_UNROLL
    for (u32 step = 1; step < 32; step *= 2)
        below_top |= below_top >> step;
    return k ^ below_top;
}

/* Numbers stay loose. The shift's powers include the scale. */
QK_KERNEL(inverse, ntt_args, NTT_ITEMS) {
    const tiling t = tiling_of(args, QK_GROUP);
    const ntt_column column = QK_TABLE(ntt_column)[t.column];
    QK_GLOBAL u256 *to = column_at(QK_BUFFER(0, u8), column.to);
    QK_GLOBAL const u256 *from = args.first ? column_at(QK_BUFFER(1, u8), column.from) : to;
    QK_LOCAL u128 *tile = QK_SHARED(u128);
    QK_FOR_ITEMS (i) {
        for (u32 place = i; place < t.size; place += QK_ITEMS)
            tile_store(tile, t.size, place, from[index_of(args, t, place)]);
    }
    for (u32 stage = 0; stage < args.stages; stage++) {
        const u32 bit = t.columns + stage, first_block = t.first_index >> (args.low_bit + stage + 1);
        QK_BARRIER();
        QK_FOR_ITEMS (i) {
            QK_NO_UNROLL
            for (u32 pair = i; pair < t.size / 2; pair += QK_ITEMS) {
                const u32 low = pair + (pair & ~0U << bit), high = low | 1U << bit,
                          block = first_block | pair >> bit;
                const u256 a = tile_load(tile, t.size, low), b = tile_load(tile, t.size, high);
                tile_store(tile, t.size, low, fr_loose_add(a, b));
                tile_store(tile, t.size, high,
                           block ? fr_loose_mul(QK_BUFFER(2, u256)[mirror(block)], positive_difference(b, a))
                                 : fr_loose_sub(a, b));
            }
        }
    }
    QK_BARRIER();
    QK_FOR_ITEMS (i) {
        for (u32 place = i; place < t.size; place += QK_ITEMS) {
            const u32 index = index_of(args, t, place);
            u256 x = tile_load(tile, t.size, place);
            if (args.last)
                x = fr_mul(x, args.shifted ? shift_power(args, QK_BUFFER(3, u256), index) : args.scale);
            to[index] = x;
        }
    }
}

/* Moves each element to the reversal of its index. An element is a whole sector, so no tile is needed. */
QK_KERNEL(reverse, ntt_args, NTT_ITEMS) {
    const tiling t = tiling_of(args, QK_GROUP);
    const ntt_column column = QK_TABLE(ntt_column)[t.column];
    QK_GLOBAL u256 *to = column_at(QK_BUFFER(0, u8), column.to);
    QK_GLOBAL const u256 *from = args.first ? column_at(QK_BUFFER(1, u8), column.from) : to;
    QK_FOR_ITEMS (i) {
        for (u32 index = t.first_index + i; index < t.first_index + t.size; index += QK_ITEMS) {
            const u32 other = reversed(index, args.log_size);
            if (index <= other) {
                const u256 a = from[index], b = from[other];
                to[index] = b;
                to[other] = a;
            }
        }
    }
}
