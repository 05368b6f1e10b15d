/* The second step of an MSM, the same for every curve: sorts the digits' points by bucket.
 *
 * It is a counting sort in two passes: into bins of neighbouring buckets, then within each bin. A group sorts
 * one tile in shared memory, so it writes runs rather than words, and the work is even whatever the scalars.
 * Nothing has to lie in any order but together, so room is handed out by atomic additions, with no prefix
 * sums. Zero digits are dropped. */
#include "kernels/msm/counts.h"

#define BATCH 8 /* loads that an item has in flight */

/* The y of a base is 0 only at infinity. */
QK_KERNEL(mark, mark_args, MSM_SORT_ITEMS) {
    QK_BUFFERS((u8, marks)(const u32, bases));
    QK_FOR_EACH (at, args.count) {
        const u64 base = at * args.step + (args.step > 1 ? (at * 0x9E3779B97F4A7C15 >> 24) % args.step : 0);
        QK_GLOBAL const u32 *y = bases + base * args.base_words + args.coordinate_words;
        u32 word = 0;
        while (word < args.coordinate_words && y[word] == 0)
            word++;
        if (word < args.coordinate_words)
            marks[at] |= (u8)args.bit;
    }
}

/* What one group sorts, in either pass. A pair's key is (bucket >> shift) - first_key. */
typedef struct {
    bool into_bins;
    u32 start, length;
    u32 shift, first_key, keys;
    u32 first_entry; /* of the first pass, which reads digits */
} tile_part;

QK_FUNCTION tile_part digits_part(msm_args args, u32 group) {
    const u32 tiles = (args.count + args.tile - 1) / args.tile, window = group / tiles,
              first = group % tiles * args.tile, set = msm_set_of(args.shape, window);
    const tile_part part = {true,
                            window * args.count + first,
                            args.count - first < args.tile ? args.count - first : args.tile,
                            args.fine_bits,
                            msm_set_start(args.shape, set) >> args.fine_bits,
                            1U << (msm_window_bits(args.shape, window) - 1 - args.fine_bits),
                            2 * (first * args.shape.copies + window - set)};
    return part;
}

/* The launch has more groups than there are tiles. */
QK_FUNCTION tile_part pairs_part(msm_args args, QK_GLOBAL const u8 *scratch, u32 group) {
    tile_part part = {false, 0, 0, 0, 0, 0, 0};
    if (group < ((QK_GLOBAL const msm_counters *)scratch)->tiles) {
        const msm_tile tile = MSM_ARRAY(const msm_tile, tile_list)[group];
        part.start = tile.start;
        part.length = tile.length;
        part.first_key = tile.bin << args.fine_bits;
        part.keys = 1U << args.fine_bits;
    }
    return part;
}

/* Pair k of the tile. The bucket of a zero digit, and past the tile's end, is NO_DIGIT / 2. */
QK_FUNCTION msm_pair load_pair(msm_args args, QK_GLOBAL const u8 *scratch, tile_part part, u32 k) {
    msm_pair pair = {NO_DIGIT / 2, 0};
    if (part.into_bins) {
        const u32 digit = k < part.length ? MSM_ARRAY(const u32, digits)[part.start + k] : NO_DIGIT;
        pair.bucket = digit >> 1;
        pair.entry = part.first_entry + 2 * k * args.shape.copies + (digit & 1);
    } else if (k < part.length) {
        pair = MSM_ARRAY(const msm_pair, pairs)[part.start + k];
    }
    return pair;
}

QK_FUNCTION u32 key_of(tile_part part, msm_pair pair) {
    return (pair.bucket >> part.shift) - part.first_key;
}

/* An item's part in counting the tile's keys. With a stage, the counts are places in it, and pairs go there.
 */
QK_FUNCTION void tally(msm_args args, QK_GLOBAL const u8 *scratch, tile_part part, u32 item, u32 items,
                       QK_LOCAL u32 *counts, bool staging, QK_LOCAL msm_pair *stage) {
    QK_NO_UNROLL
    for (u32 k = item; k < part.length; k += BATCH * items) {
        msm_pair pairs[BATCH];
        QK_UNROLL
        for (u32 j = 0; j < BATCH; j++)
            pairs[j] = load_pair(args, scratch, part, k + j * items);
        QK_UNROLL
        for (u32 j = 0; j < BATCH; j++) {
            if (pairs[j].bucket == NO_DIGIT / 2)
                continue;
            const u32 place = qk_atomic_add_shared(counts + key_of(part, pairs[j]), 1);
            if (staging)
                stage[place] = pairs[j];
        }
    }
}

/* Moves a tile's pairs to their bins, counts their buckets, or moves their entries to those.
 * Shared memory has two words for each key, two more, and the stage. */
QK_KERNEL(sort_tile, msm_args, MSM_SORT_ITEMS) {
    QK_BUFFERS((u8, scratch));
    const bool into_bins = args.step_kind == MSM_FILL_BINS, moving = args.step_kind != MSM_COUNT_BUCKETS;
    const tile_part part = into_bins ? digits_part(args, QK_GROUP) : pairs_part(args, scratch, QK_GROUP);
    QK_GLOBAL u32 *totals = (into_bins ? MSM_ARRAY(u32, bins)
                             : moving  ? MSM_ARRAY(u32, ends)
                                       : MSM_ARRAY(u32, lengths)) +
                            part.first_key;
    QK_LOCAL u32 *counts = QK_SHARED(u32), *staged = counts + part.keys, *moves = staged + 2;
    QK_LOCAL msm_pair *stage = QK_SHARED(msm_pair) + part.keys + 1;
    QK_FOR_ITEMS (i)
        clear(counts, part.keys + 1, i, QK_ITEMS);
    QK_BARRIER();
    QK_FOR_ITEMS (i)
        tally(args, scratch, part, i, QK_ITEMS, counts, false, stage);
    QK_BARRIER();
    if (!moving) {
        QK_FOR_ITEMS (i)
            add_counts(totals, counts, part.keys, i, QK_ITEMS);
        return;
    }
    QK_FOR_ITEMS (i) {
        for (u32 key = i; key < part.keys; key += QK_ITEMS) {
            const u32 length = counts[key], home = length ? qk_atomic_add(totals + key, length) : 0;
            counts[key] = qk_atomic_add_shared(staged, length);
            moves[key] = home - counts[key];
        }
    }
    QK_BARRIER();
    QK_FOR_ITEMS (i)
        tally(args, scratch, part, i, QK_ITEMS, counts, true, stage);
    QK_BARRIER();
    QK_FOR_ITEMS (i) {
        for (u32 k = i, end = *staged; k < end; k += QK_ITEMS) {
            const msm_pair pair = stage[k];
            const u32 home = k + moves[key_of(part, pair)];
            if (into_bins)
                MSM_ARRAY(msm_pair, pairs)[home] = pair;
            else
                MSM_ARRAY(u32, digits)[home] = pair.entry;
        }
    }
}

/* Gives each bin its room, and cuts that into tiles of one size. */
QK_KERNEL(allot_bins, msm_args, MSM_SORT_ITEMS) {
    QK_BUFFERS((u8, scratch));
    QK_GLOBAL msm_counters *counters = (QK_GLOBAL msm_counters *)scratch;
    QK_FOR_EACH (bin, args.buckets >> args.fine_bits) {
        const u32 length = MSM_ARRAY(u32, bins)[bin], tiles = (length + args.tile - 1) / args.tile;
        if (length == 0)
            continue;
        const u32 start = qk_atomic_add(&counters->pairs, length), each = (length + tiles - 1) / tiles;
        QK_GLOBAL msm_tile *list = MSM_ARRAY(msm_tile, tile_list) + qk_atomic_add(&counters->tiles, tiles);
        MSM_ARRAY(u32, bins)[bin] = start;
        for (u32 k = 0; k < tiles; k++) {
            const msm_tile tile = {start + k * each, k + 1 < tiles ? each : length - k * each, (u32)bin, 0};
            list[k] = tile;
        }
    }
}

/* Whether one item adds up a bucket of this length. */
QK_FUNCTION bool is_whole(msm_args args, u32 length) {
    return length != 0 && length <= args.longest;
}

/* Gives each bucket its room, counts the buckets of each length, and cuts long ones into pieces. Shared
 * memory has a word for each length; that of length 0 serves for the group's room. */
QK_KERNEL(allot_buckets, msm_args, MSM_SORT_ITEMS) {
    QK_BUFFERS((u8, scratch));
    QK_GLOBAL msm_counters *counters = (QK_GLOBAL msm_counters *)scratch;
    QK_LOCAL u32 *counts = QK_SHARED(u32);
    QK_FOR_ITEMS (i)
        clear(counts, args.longest + 1, i, QK_ITEMS);
    QK_BARRIER();
    QK_FOR_EACH (bucket, args.buckets) {
        const u32 length = MSM_ARRAY(u32, lengths)[bucket];
        qk_atomic_add_shared(counts, length);
        if (is_whole(args, length))
            qk_atomic_add_shared(counts + length, 1);
    }
    QK_BARRIER();
    QK_FOR_ITEMS (i) {
        for (u32 length = i; length <= args.longest; length += QK_ITEMS)
            if (counts[length] != 0)
                counts[length] =
                    qk_atomic_add(length ? counters->of_length + length : &counters->entries, counts[length]);
    }
    QK_BARRIER();
    QK_FOR_EACH (bucket, args.buckets) {
        const u32 length = MSM_ARRAY(u32, lengths)[bucket], start = qk_atomic_add_shared(counts, length);
        MSM_ARRAY(u32, ends)[bucket] = start;
        if (length <= args.longest)
            continue;
        // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the plan never has a longest of 0
        const u32 pieces = (length + args.longest - 1) / args.longest, each = (length + pieces - 1) / pieces,
                  first = qk_atomic_add(&counters->pieces, pieces);
        for (u32 k = 0; k < pieces; k++) {
            const msm_piece piece = {start + k * each, k + 1 < pieces ? each : length - k * each, (u32)bucket,
                                     first};
            MSM_ARRAY(msm_piece, piece_list)[first + k] = piece;
        }
    }
}

/* Lists the whole buckets by length, so that neighbouring items have the same work, and the last have the
 * least. The table has the first place of each length, and shared memory a word for each. */
QK_KERNEL(order, msm_args, MSM_SORT_ITEMS) {
    QK_BUFFERS((u8, scratch));
    QK_LOCAL u32 *counts = QK_SHARED(u32);
    QK_FOR_ITEMS (i)
        clear(counts, args.longest + 1, i, QK_ITEMS);
    QK_BARRIER();
    QK_FOR_EACH (bucket, args.buckets) {
        const u32 length = MSM_ARRAY(u32, lengths)[bucket];
        if (is_whole(args, length))
            qk_atomic_add_shared(counts + length, 1);
    }
    QK_BARRIER();
    QK_FOR_ITEMS (i) {
        for (u32 length = i; length <= args.longest; length += QK_ITEMS)
            if (counts[length] != 0)
                counts[length] =
                    QK_TABLE(u32)[length] +
                    qk_atomic_add(((QK_GLOBAL msm_counters *)scratch)->ordered + length, counts[length]);
    }
    QK_BARRIER();
    QK_FOR_EACH (bucket, args.buckets) {
        const u32 length = MSM_ARRAY(u32, lengths)[bucket];
        if (is_whole(args, length))
            MSM_ARRAY(u32, order)[qk_atomic_add_shared(counts + length, 1)] = (u32)bucket;
    }
}
