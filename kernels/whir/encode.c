/* Reed-Solomon encoding over BabyBear: the forward transform of kernels/ntt/passes.h, with the same twiddles,
 * for many padded columns of single words. It is the faster of the two there, as it skips the stages that
 * would only copy a message, and takes four stages at a time in registers.
 *
 * A pass has steps of radix 16, which meet in shared memory. The first pass reads each message once for every
 * coset, and the others work in place. Numbers stay below 2p until the end.
 *
 * A pass mixes words only within a *block*, of the bits that it and the later passes take. So to open a few
 * rows, it is enough to run it on the blocks that have them. */
#include "kernels/field/babybear.h"
#include "kernels/lanes/hashing.h"
#include "kernels/whir/args.h"

QK_BUILD_FLAGS(cuda, "-DQK_RESIDENT_GROUPS=5")

#define TILE (1U << ENCODE_LOG_TILE)

/* Twiddle k is the product of a root for each bit of k. A group makes a tile of them. */
QK_KERNEL(twiddles, twiddle_args, WHIR_ITEMS) {
    QK_BUFFERS((u32, table));
    QK_FOR_ITEMS (i) {
        QK_NO_UNROLL
        for (u32 at = i * QK_U32_LANES; at < TILE / 16; at += QK_ITEMS * QK_U32_LANES) {
            const u32 first = QK_GROUP * TILE + at;
            const u32x k = u32x_lane_numbers() + first;
            u32x x[16];
            x[0] = u32x_splat(BB_OF(1));
            QK_UNROLL
            for (u32 bit = 0; bit < 26; bit++)
                x[0] = bb_mul(x[0], BB_OF(1) + (k >> bit & 1) * (args.roots[bit] - BB_OF(1)));
            QK_UNROLL
            for (u32 e = 0; e < 16; e++) {
                const u32 lowest = e & 1 ? 0 : e & 2 ? 1 : e & 4 ? 2 : 3;
                if (e > 0)
                    x[e] = bb_mul(x[e & (e - 1)], u32x_splat(args.roots[ENCODE_LOG_TILE - 4 + lowest]));
                u32x_store(table + (first + e * (TILE / 16)), QK_U32_LANES, x[e]);
            }
        }
    }
}

/* The twiddles of a step: w[2^d + j] is that of the j-th part of a block, d stages down. Lane l has block
 * `block` + l. */
QK_FUNCTION void load_twiddles(u32x *w, QK_GLOBAL const u32 *table, u64 block) {
    w[1] = u32x_load(table + block, QK_U32_LANES);
    w[2] = u32x_load(table + 2 * block, QK_U32_LANES);
    w[3] = u32x_load(table + 2 * block + QK_U32_LANES, QK_U32_LANES);
    u32x_deal(&w[2], &w[3]);
    u32x_load_strided(w + 4, table + 4 * block, 4, QK_U32_LANES);
    u32x_load_strided(w + 8, table + 8 * block, 8, QK_U32_LANES);
    u32x_load_strided(w + 12, table + 8 * block + 4, 8, QK_U32_LANES);
}

/* The same, where all lanes have one block. */
QK_FUNCTION void load_shared_twiddles(u32x *w, QK_GLOBAL const u32 *table, u64 block) {
#if QK_VECTOR_BYTES
    QK_UNROLL
    for (u32 k = 1; k < 16; k++)
        w[k] = u32x_splat(table[(block - 1) * (k < 2 ? 1 : k < 4 ? 2 : k < 8 ? 4 : 8) + k]);
#else
    load_twiddles(w, table, block);
#endif
}

QK_FUNCTION u32x tightened(u32x x) {
    return u32x_min(x, x - BB_P);
}

/* The stages of the four bits from `low_bit` on, which index x, but only those of bits below `end`. */
QK_FUNCTION void run_step(u32x *x, const u32x *w, u32 low_bit, u32 end) {
    QK_UNROLL
    for (u32 down = 0; down < 4; down++) {
        const u32 bit = 3 - down;
        if (low_bit + bit >= end)
            continue;
        QK_UNROLL
        for (u32 pair = 0; pair < 8; pair++) {
            const u32 low = pair + (pair >> bit << bit), high = low + (1U << bit);
            const u32x a = tightened(x[low]), b = bb_mul(w[(1U << down) + (pair >> bit)], x[high]);
            x[low] = a + b;
            x[high] = a - b + BB_P;
        }
    }
}

#define IN_TILE(place) (*(QK_LOCAL u32x *)(tile + (place)))

/* A pass of eight bits. A tile is a run of neighbouring words for each value of them. The cosets of a tile go
 * to neighbouring groups, which find its message in the cache. */
QK_KERNEL(upper, encode_args, WHIR_ITEMS) {
    QK_BUFFERS((u32, codewords)(const u32, inputs)(const u32, table));
    QK_LOCAL u32 *tile = QK_SHARED(u32);
    const u32 log_run = QK_VECTOR_BYTES ? args.log_run : ENCODE_GPU_LOG_RUN, run = 1U << log_run,
              log_cosets = args.log_size - args.log_message, top = args.low_bits + ENCODE_UPPER_BITS,
              log_tiles = args.log_message - ENCODE_UPPER_BITS - log_run, gap = args.low_bits - log_run;
    u32 number = QK_GROUP >> log_cosets, column = number >> log_tiles,
        block = (QK_GROUP & ((1U << log_cosets) - 1)) << (log_tiles - gap) |
                (number & ((1U << log_tiles) - 1)) >> gap;
    if (args.listed) {
        number = QK_GROUP;
        column = (number >> gap) / args.listed;
        block = QK_TABLE(u32)[(number >> gap) % args.listed];
    }
    const u32 first = block << top | (number & ((1U << gap) - 1)) << log_run;
    QK_GLOBAL const u32 *from =
        inputs + ((u64)column << args.log_from) + (first & ((1U << args.log_from) - 1));
    QK_GLOBAL u32 *to = codewords + ((u64)column << args.log_to) + first;
    QK_FOR_ITEMS (i) {
        QK_NO_UNROLL
        for (u32 at = i * QK_U32_LANES; at < 16 * run; at += QK_ITEMS * QK_U32_LANES) {
            QK_GLOBAL const u32 *next = from + ((at >> log_run << args.low_bits) + (at & (run - 1)));
            u32x x[16], w[16];
            QK_UNROLL
            for (u32 e = 0; e < 16; e++, next += (u64)16 << args.low_bits)
                x[e] = u32x_load(next, QK_U32_LANES);
            load_shared_twiddles(w, table, block);
            run_step(x, w, 0, 4);
            QK_UNROLL
            for (u32 e = 0; e < 16; e++)
                IN_TILE(at + 16 * e * run) = x[e];
        }
    }
    QK_BARRIER();
    QK_FOR_ITEMS (i) {
        QK_NO_UNROLL
        for (u32 at = i * QK_U32_LANES; at < 16 * run; at += QK_ITEMS * QK_U32_LANES) {
            const u32 row = at >> log_run << 4, within = at & (run - 1);
            QK_GLOBAL u32 *next = to + ((row << args.low_bits) + within);
            u32x x[16], w[16];
            QK_UNROLL
            for (u32 e = 0; e < 16; e++)
                x[e] = IN_TILE((row + e) * run + within);
            load_shared_twiddles(w, table, (block << 4) + (at >> log_run));
            run_step(x, w, 0, 4);
            QK_UNROLL
            for (u32 e = 0; e < 16; e++, next += (u64)1 << args.low_bits)
                u32x_store(next, QK_U32_LANES, x[e]);
        }
    }
}

/* On a GPU the lowest pass pads its tile, so that no step's items meet in a bank. */
QK_FUNCTION u32 padded(u32 place) {
    return QK_VECTOR_BYTES ? place : place + (place >> 5 << 2) + (place >> 8 << 4);
}

/* Words of a column that repeats after 2^log_length. */
QK_FUNCTION u32x load_repeating(QK_GLOBAL const u32 *column, u32 log_length, u32 at) {
    const u32 mask = (1U << log_length) - 1;
    if (QK_U32_LANES > 1 && mask < QK_U32_LANES)
        return u32x_gather(column, (u32x_lane_numbers() + at) & mask);
    return u32x_load(column + (at & mask), QK_U32_LANES);
}

/* Four neighbouring words for each lane, from places 16 apart. */
QK_FUNCTION void load_from_tile(u32x *x, QK_LOCAL const u32 *from) {
#if QK_VECTOR_BYTES
    u32x_load_strided(x, from, 16, QK_U32_LANES);
#else
    const qk_quad quad = *(QK_LOCAL const qk_quad *)from;
    x[0] = quad.x, x[1] = quad.y, x[2] = quad.z, x[3] = quad.w;
#endif
}

/* The pass of up to twelve lowest bits, on a tile of neighbouring words. Its twiddles are as many as its
 * words, so the columns of a tile go to neighbouring groups. A codeword shorter than a tile drops the other
 * cosets. */
QK_KERNEL(lowest, encode_args, WHIR_ITEMS) {
    QK_BUFFERS((u32, codewords)(const u32, inputs)(const u32, table));
    QK_LOCAL u32 *tile = QK_SHARED(u32);
    const u32 number = QK_GROUP / args.columns, first = (args.listed ? QK_TABLE(u32)[number] : number) * TILE,
              stages = args.low_bits,
              used = args.log_to >= ENCODE_LOG_TILE ? TILE
                     : args.log_to > 8              ? 1U << args.log_to
                                                    : 256;
    const u64 column = QK_GROUP % args.columns;
    QK_GLOBAL const u32 *from = inputs + (column << args.log_from);
    QK_FOR_ITEMS (i) {
        QK_NO_UNROLL
        for (u32 at = i * QK_U32_LANES; stages > 8 && at < TILE / 16; at += QK_ITEMS * QK_U32_LANES) {
            u32x x[16], w[16];
            QK_UNROLL
            for (u32 e = 0; e < 16; e++)
                x[e] = load_repeating(from, args.log_from, first + at + 256 * e);
            load_shared_twiddles(w, table, first >> 12);
            run_step(x, w, 8, stages);
            QK_UNROLL
            for (u32 e = 0; e < 16; e++)
                IN_TILE(padded(at) + padded(256 * e)) = x[e];
        }
    }
    QK_BARRIER();
    QK_FOR_ITEMS (i) {
        QK_NO_UNROLL
        for (u32 at = i * QK_U32_LANES; at < used / 16; at += QK_ITEMS * QK_U32_LANES) {
            const u32 start = at / 16 * 256 + at % 16;
            u32x x[16], w[16];
            if (stages > 8) {
                QK_UNROLL
                for (u32 e = 0; e < 16; e++)
                    x[e] = IN_TILE(padded(start) + padded(16 * e));
            } else if (args.log_from >= 8) {
                QK_GLOBAL const u32 *words = from + ((first + start) & ((1U << args.log_from) - 1));
                QK_UNROLL
                for (u32 e = 0; e < 16; e++)
                    x[e] = u32x_load(words + (u64)16 * e, QK_U32_LANES);
            } else {
                QK_UNROLL
                for (u32 e = 0; e < 16; e++)
                    x[e] = load_repeating(from, args.log_from, first + start + 16 * e);
            }
            load_shared_twiddles(w, table, (first + start) >> 8);
            run_step(x, w, 4, stages);
            QK_UNROLL
            for (u32 e = 0; e < 16; e++)
                IN_TILE(padded(start) + padded(16 * e)) = x[e];
        }
    }
    QK_BARRIER();
    QK_GLOBAL u32 *to = codewords + (column << args.log_to) + first;
    const u32 blocks = (args.log_to < ENCODE_LOG_TILE ? 1U << args.log_to : TILE) / 16;
    QK_FOR_ITEMS (i) {
        QK_NO_UNROLL
        for (u32 at = i * QK_U32_LANES; at < blocks; at += QK_ITEMS * QK_U32_LANES) {
            u32x x[16], w[16];
            QK_UNROLL
            for (u32 e = 0; e < 16; e += 4)
                load_from_tile(x + e, tile + (padded(16 * at) + e));
            load_twiddles(w, table, first / 16 + at);
            run_step(x, w, 0, stages);
            QK_UNROLL
            for (u32 e = 0; e < 16; e++)
                x[e] = tightened(x[e]);
            QK_UNROLL
            for (u32 e = 0; e < 16; e += 4)
                u32x_store_strided(to + (16 * at + e), 16, blocks - at, x + e);
        }
    }
}
