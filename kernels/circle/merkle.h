/* The kernels of Merkle trees and of grinding, for any hash. A lane is a row or a nonce. The module defines:
 *
 *   HASH_STATE_WORDS, HASH_TABLE_WORDS
 *   hash_start(state)
 *   hash_block(state, block, number, columns, constants)   takes block `number` of a leaf, padded with zeros
 *   hash_finish(digest, state, reduce)                     after the last block
 *   hash_pair(digest, block, reduce, constants)            of two hashes
 *   hash_seed(seed, args, constants)                       what a channel hashes each nonce with
 *   hash_nonce(digest, block, reduce, constants)           of the seed, the nonce and zeros
 *
 * A group makes a tile of one layer and then the nodes above it, which find their children in the cache. */
#include "kernels/circle/merkle_lift.h"

/* The vectors of rows that an item takes through each block together. A CPU then reads 16 columns at a time
 * in long runs, where reading all columns at once would defeat its caches. */
#define MERKLE_BATCH (QK_VECTOR_BYTES ? 256 / QK_U32_LANES : 1)

QK_FUNCTION void store_hashes(QK_GLOBAL u32 *layer, u32 row, u32 left, const u32x *digest) {
    u32x_store_strided(layer + 8 * (u64)row, 8, left, digest);
    u32x_store_strided(layer + 8 * (u64)row + 4, 8, left, digest + 4);
}

QK_FUNCTION void load_children(u32x *block, QK_GLOBAL const u32 *children, u32 row, u32 left) {
    QK_UNROLL
    for (u32 k = 0; k < 16; k += 4)
        u32x_load_strided(block + k, children + 16 * (u64)row + k, 16, left);
}

/* An item's share of the nodes from `first` to `first + count`. */
QK_LARGE_FUNCTION void make_nodes(QK_GLOBAL u32 *layer, QK_GLOBAL const u32 *children, u32 first, u32 count,
                                  u32 item, u32 items, u32 reduce, QK_CONSTANT u32 *constants) {
    QK_NO_UNROLL
    for (u32 at = item * QK_U32_LANES; at < count; at += items * QK_U32_LANES) {
        u32x block[16], digest[8];
        if (count < QK_U32_LANES)
            load_children(block, children, first + at, count);
        else
            load_children(block, children, first + at, QK_U32_LANES);
        hash_pair(digest, block, reduce, constants);
        store_hashes(layer, first + at, count, digest);
    }
}

QK_FUNCTION void clear_node_0(QK_GLOBAL u32 *root) {
    for (u32 k = 1; k <= 8; k++)
        *(root - k) = 0;
}

/* Buffer 0 is the layer, and buffer 1 its children. */
QK_KERNEL(nodes, merkle_args, MERKLE_ITEMS) {
    QK_GLOBAL u32 *layer = QK_BUFFER(0, u32);
    QK_GLOBAL const u32 *children = QK_BUFFER(1, const u32);
    QK_NO_UNROLL
    for (u32 level = 0; level <= args.levels; level++) {
        if (level > 0) {
            children = layer;
            layer -= 8 * (u64)(args.rows >> level);
            QK_BARRIER();
        }
        const u32 count = args.tile >> level;
        QK_FOR_ITEMS (i) {
            make_nodes(layer, children, QK_GROUP * count, count, i, QK_ITEMS, args.reduce, QK_TABLE(u32));
        }
    }
    QK_FOR_ITEMS (i) {
        if (args.clears && i == 0)
            clear_node_0(layer);
    }
}

/* Rows of a column 2^shift times shorter than the layer, which has `rows`. */
QK_LARGE_FUNCTION u32x load_lifted(QK_GLOBAL const u32 *column, u32 shift, u32 row, u32 rows) {
    if (QK_U32_LANES > 1 && shift == 0)
        return u32x_load(column + row, rows);
    return u32x_gather(column, merkle_lift((u32x_lane_numbers() & (rows - 1)) + row, shift));
}

QK_FUNCTION QK_GLOBAL const u32 *bytes_on(QK_GLOBAL const u32 *from, i64 bytes) {
    return (QK_GLOBAL const u32 *)((QK_GLOBAL const u8 *)from + bytes);
}

/* `columns` are those of block `number`. */
QK_FUNCTION void load_block(u32x *block, QK_GLOBAL const u32 *slab, QK_CONSTANT merkle_column *columns,
                            u32 number, u32 row, const merkle_args args) {
    const u32 first = number * MERKLE_BLOCK;
    if (first >= args.first_tall && first + MERKLE_BLOCK <= args.columns && args.rows >= QK_U32_LANES) {
        QK_UNROLL
        for (u32 k = 0; k < MERKLE_BLOCK; k++)
            block[k] = u32x_load(bytes_on(slab + row, columns[k].offset), QK_U32_LANES);
        return;
    }
    QK_UNROLL
    for (u32 k = 0; k < MERKLE_BLOCK; k++)
        block[k] = u32x_splat(0);
    /* A GPU jumps over four absent columns, where it would step through the instructions of one. */
    QK_UNROLL
    for (u32 four = 0; four < MERKLE_BLOCK; four += 4) {
        if (first + four >= args.columns)
            continue;
        QK_UNROLL
        for (u32 k = four; k < four + 4; k++)
            if (first + k < args.columns)
                block[k] = load_lifted(bytes_on(slab, columns[k].offset), columns[k].shift, row, args.rows);
    }
}

/* Between stages, each word of the state is a column. */
QK_FUNCTION void begin_rows(u32x *state, QK_GLOBAL const u32 *states, u32 row, const merkle_args args) {
    hash_start(state);
    if (args.first_block == 0)
        return;
    QK_UNROLL
    for (u32 k = 0; k < HASH_STATE_WORDS; k++)
        state[k] =
            load_lifted(states + (u64)k * (args.rows >> args.state_shift), args.state_shift, row, args.rows);
}

QK_FUNCTION void end_rows(QK_GLOBAL u32 *to, const u32x *state, u32 row, const merkle_args args) {
    if (args.finishes) {
        u32x digest[8];
        hash_finish(digest, state, args.reduce);
        store_hashes(to, row, args.rows, digest);
        return;
    }
    QK_UNROLL
    for (u32 k = 0; k < HASH_STATE_WORDS; k++)
        u32x_store(to + (u64)k * args.rows + row, args.rows, state[k]);
}

/* Takes up to MERKLE_BATCH vectors of rows, from `row` to `end`, through the stage. */
QK_FUNCTION void hash_rows(QK_GLOBAL u32 *to, QK_GLOBAL const u32 *slab, QK_GLOBAL const u32 *from, u32 row,
                           u32 end, const merkle_args args, QK_CONSTANT u32 *table) {
    u32x states[MERKLE_BATCH][HASH_STATE_WORDS];
    u32 vectors = 0;
    for (; vectors < MERKLE_BATCH && (vectors == 0 || row + vectors * QK_U32_LANES < end); vectors++)
        begin_rows(states[vectors], from, row + vectors * QK_U32_LANES, args);
    QK_CONSTANT merkle_column *columns = (QK_CONSTANT merkle_column *)(table + HASH_TABLE_WORDS);
    QK_NO_UNROLL
    for (u32 number = args.first_block; number < args.end_block; number++, columns += MERKLE_BLOCK) {
        QK_NO_UNROLL
        for (u32 v = 0; v < vectors; v++) {
            u32x block[MERKLE_BLOCK];
            load_block(block, slab, columns, number, row + v * QK_U32_LANES, args);
            hash_block(states[v], block, number, args.columns, table);
        }
    }
    for (u32 v = 0; v < vectors; v++)
        end_rows(to, states[v], row + v * QK_U32_LANES, args);
}

/* One stage. Buffer 0 is the leaves or the states that it writes, 1 the columns, and 2 the states that it
 * reads, which may be those that it writes. Only a CPU goes on to the nodes: a GPU has the bandwidth to read
 * the leaves again, and is faster with the shorter code. */
QK_KERNEL(leaves, merkle_args, MERKLE_ITEMS) {
    QK_GLOBAL u32 *layer = QK_BUFFER(0, u32);
    const u32 first = QK_GROUP * args.tile, end = first + args.tile, span = MERKLE_BATCH * QK_U32_LANES;
    QK_FOR_ITEMS (i) {
        /* With a counter that all items share, NVIDIA's compiler keeps what they share out of their
         * registers. */
        QK_NO_UNROLL
        for (u32 at = 0; at < args.tile; at += QK_ITEMS * span) {
            const u32 row = first + at + i * span;
            if (row < end)
                hash_rows(layer, QK_BUFFER(1, const u32), QK_BUFFER(2, const u32), row, end, args,
                          QK_TABLE(u32));
        }
    }
    QK_NO_UNROLL
    for (u32 level = 1; QK_VECTOR_BYTES && level <= args.levels; level++) {
        QK_GLOBAL const u32 *children = layer;
        layer -= 8 * (u64)(args.rows >> level);
        QK_BARRIER();
        QK_FOR_ITEMS (i) {
            make_nodes(layer, children, first >> level, args.tile >> level, i, QK_ITEMS, args.reduce,
                       QK_TABLE(u32));
        }
    }
    QK_FOR_ITEMS (i) {
        if (args.clears && i == 0)
            clear_node_0(layer);
    }
}

/* One item writes the seed to buffer 0. */
QK_KERNEL(seed, grind_args, 1) {
    QK_FOR_ITEMS (i) {
        u32x seed[8];
        hash_seed(seed, args, QK_TABLE(u32));
        store_hashes(QK_BUFFER(0, u32), 0, 1, seed);
    }
}

/* The first of an item's attempts that succeeds, counted from the start of the launch. */
QK_FUNCTION u32 attempt_nonces(QK_GLOBAL const u32 *seed, u32 first, u32 end, u32 step, const grind_args args,
                               QK_CONSTANT u32 *constants) {
    u32x block[16], best = u32x_splat(GRIND_NONE);
    QK_UNROLL
    for (u32 k = 0; k < 16; k++)
        block[k] = u32x_splat(k < 8 ? seed[k] : 0);
    QK_NO_UNROLL
    for (u32 at = first; at < end; at += step) {
        const u64 attempt = args.first + at;
        u32x digest[8];
        block[8] = u32x_lane_numbers() + ((u32)attempt & ((1U << args.low_bits) - 1));
        block[9] = u32x_splat((u32)(attempt >> args.low_bits));
        hash_nonce(digest, block, args.reduce, constants);
        const u32x ones = (digest[0] & args.zeros[0]) | (digest[1] & args.zeros[1]);
        best = u32x_min(best, (u32x_lane_numbers() + at) | (0U - u32x_min(ones, u32x_splat(1))));
    }
    u32 least = GRIND_NONE;
    for (u32 lane = 0; lane < QK_U32_LANES; lane++)
        least = u32x_lane(best, lane) < least ? u32x_lane(best, lane) : least;
    return least;
}

/* Buffer 0 has the seed, and then gets each group's first success. Shared memory has a word for each item. */
QK_KERNEL(grind, grind_args, MERKLE_ITEMS) {
    QK_LOCAL u32 *found = QK_SHARED(u32);
    const u32 first = QK_GROUP * args.attempts;
    QK_FOR_ITEMS (i) {
        found[i] = attempt_nonces(QK_BUFFER(0, const u32), first + i * QK_U32_LANES, first + args.attempts,
                                  QK_ITEMS * QK_U32_LANES, args, QK_TABLE(u32));
    }
    QK_BARRIER();
    QK_FOR_ITEMS (i) {
        if (i == 0) {
            u32 least = GRIND_NONE;
            for (u32 k = 0; k < QK_ITEMS; k++)
                least = found[k] < least ? found[k] : least;
            QK_BUFFER(0, u32)[8 + QK_GROUP] = least;
        }
    }
}
