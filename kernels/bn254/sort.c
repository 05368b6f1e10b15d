/* The first half of an MSM: cuts scalars into digits, and sorts their points by bucket.
 *
 * It is a counting sort in two passes: into bins of neighbouring buckets, then within each bin. A group sorts
 * one tile in shared memory, so it writes runs rather than words, and the work is even whatever the scalars.
 * Nothing has to lie in any order but together, so room is handed out by atomic additions, with no prefix
 * sums. Zero digits are dropped. */
#include "kernels/bn254/msm_args.h"
#include "kernels/field/bn254.h"

#define NO_DIGIT 0xFFFFFFFFU
#define BATCH 8 /* loads that an item has in flight */

QK_FUNCTION void clear(QK_LOCAL u32 *words, u32 count, u32 item, u32 items) {
    for (u32 k = item; k < count; k += items)
        words[k] = 0;
}

QK_FUNCTION void add_counts(QK_GLOBAL u32 *totals, QK_LOCAL const u32 *counts, u32 count, u32 item,
                            u32 items) {
    for (u32 k = item; k < count; k += items)
        if (counts[k] != 0)
            qk_atomic_add(totals + k, counts[k]);
}

/* A digit is stored as 2 * bucket + sign, and counted in its bin. */
QK_FUNCTION void cut_scalar(msm_args args, u256 given, QK_GLOBAL u32 *digit, QK_LOCAL u32 *bins) {
    u256 scalar = args.integers ? fr_reduce(given) : fr_to_integer(given);
    limb small, unused;
    u256_sub(scalar, u256_shift_down(fr_modulus(), 1), &small);
    scalar = u256_select(small, scalar, u256_sub(fr_modulus(), scalar, &unused));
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
}

/* Buffer 1 has the scalars, and a group takes `tasks` of them. Shared memory has a word for each bin. */
QK_KERNEL(digits, msm_args, MSM_SORT_ITEMS) {
    const u32 bins = args.buckets >> args.fine_bits, first = QK_GROUP * args.tasks,
              end = args.count - first < args.tasks ? args.count : first + args.tasks;
    QK_FOR_ITEMS (i)
        clear(QK_SHARED(u32), bins, i, QK_ITEMS);
    QK_BARRIER();
    QK_FOR_ITEMS (i) {
        for (u32 at = first + i; at < end; at += QK_ITEMS)
            cut_scalar(args, QK_BUFFER(1, u256)[at], MSM_ARRAY(u32, digits) + at, QK_SHARED(u32));
    }
    QK_BARRIER();
    QK_FOR_ITEMS (i)
        add_counts(MSM_ARRAY(u32, bins), QK_SHARED(u32), bins, i, QK_ITEMS);
}

/* What one group sorts, in either pass. A pair's key is (bucket >> shift) - first_key. */
typedef struct {
    bool into_bins;
    u32 start, length;
    u32 shift, first_key, keys;
    u32 first_entry; /* of the first pass, which reads digits */
} tile_job;

QK_FUNCTION tile_job digits_job(msm_args args, u32 group) {
    const u32 tiles = (args.count + args.tile - 1) / args.tile, window = group / tiles,
              first = group % tiles * args.tile, set = msm_set_of(args.shape, window);
    const tile_job job = {true,
                          window * args.count + first,
                          args.count - first < args.tile ? args.count - first : args.tile,
                          args.fine_bits,
                          msm_set_start(args.shape, set) >> args.fine_bits,
                          1U << (msm_window_bits(args.shape, window) - 1 - args.fine_bits),
                          2 * (first * args.shape.copies + window - set)};
    return job;
}

/* The launch has more groups than there are tiles. */
QK_FUNCTION tile_job pairs_job(msm_args args, QK_GLOBAL const u8 *scratch, u32 group) {
    tile_job job = {false, 0, 0, 0, 0, 0, 0};
    if (group < ((QK_GLOBAL const msm_counters *)scratch)->tiles) {
        const msm_tile tile = ((QK_GLOBAL const msm_tile *)(scratch + args.tile_list))[group];
        job.start = tile.start;
        job.length = tile.length;
        job.first_key = tile.bin << args.fine_bits;
        job.keys = 1U << args.fine_bits;
    }
    return job;
}

/* Pair k of the tile. The bucket of a zero digit, and past the tile's end, is NO_DIGIT / 2. */
QK_FUNCTION msm_pair load_pair(msm_args args, QK_GLOBAL const u8 *scratch, tile_job job, u32 k) {
    msm_pair pair = {NO_DIGIT / 2, 0};
    if (job.into_bins) {
        const u32 digit =
            k < job.length ? ((QK_GLOBAL const u32 *)(scratch + args.digits))[job.start + k] : NO_DIGIT;
        pair.bucket = digit >> 1;
        pair.entry = job.first_entry + 2 * k * args.shape.copies + (digit & 1);
    } else if (k < job.length) {
        pair = ((QK_GLOBAL const msm_pair *)(scratch + args.pairs))[job.start + k];
    }
    return pair;
}

QK_FUNCTION u32 key_of(tile_job job, msm_pair pair) {
    return (pair.bucket >> job.shift) - job.first_key;
}

/* An item's part in counting the tile's keys. With a stage, the counts are places in it, and pairs go there.
 */
QK_FUNCTION void tally(msm_args args, QK_GLOBAL const u8 *scratch, tile_job job, u32 item, u32 items,
                       QK_LOCAL u32 *counts, bool staging, QK_LOCAL msm_pair *stage) {
    QK_NO_UNROLL
    for (u32 k = item; k < job.length; k += BATCH * items) {
        msm_pair pairs[BATCH];
        QK_UNROLL
        for (u32 j = 0; j < BATCH; j++)
            pairs[j] = load_pair(args, scratch, job, k + j * items);
        QK_UNROLL
        for (u32 j = 0; j < BATCH; j++) {
            if (pairs[j].bucket == NO_DIGIT / 2)
                continue;
            const u32 place = qk_atomic_add_shared(counts + key_of(job, pairs[j]), 1);
            if (staging)
                stage[place] = pairs[j];
        }
    }
}

/* Moves a tile's pairs to their bins, counts their buckets, or moves their entries to those.
 * Shared memory has two words for each key, two more, and the stage. */
QK_KERNEL(sort_tile, msm_args, MSM_SORT_ITEMS) {
    QK_GLOBAL u8 *scratch = QK_BUFFER(0, u8);
    const bool into_bins = args.step_kind == MSM_FILL_BINS, moving = args.step_kind != MSM_COUNT_BUCKETS;
    const tile_job job = into_bins ? digits_job(args, QK_GROUP) : pairs_job(args, scratch, QK_GROUP);
    QK_GLOBAL u32 *totals = (into_bins ? MSM_ARRAY(u32, bins)
                             : moving  ? MSM_ARRAY(u32, ends)
                                       : MSM_ARRAY(u32, lengths)) +
                            job.first_key;
    QK_LOCAL u32 *counts = QK_SHARED(u32), *staged = counts + job.keys, *moves = staged + 2;
    QK_LOCAL msm_pair *stage = QK_SHARED(msm_pair) + job.keys + 1;
    QK_FOR_ITEMS (i)
        clear(counts, job.keys + 1, i, QK_ITEMS);
    QK_BARRIER();
    QK_FOR_ITEMS (i)
        tally(args, scratch, job, i, QK_ITEMS, counts, false, stage);
    QK_BARRIER();
    if (!moving) {
        QK_FOR_ITEMS (i)
            add_counts(totals, counts, job.keys, i, QK_ITEMS);
        return;
    }
    QK_FOR_ITEMS (i) {
        for (u32 key = i; key < job.keys; key += QK_ITEMS) {
            const u32 length = counts[key], home = length ? qk_atomic_add(totals + key, length) : 0;
            counts[key] = qk_atomic_add_shared(staged, length);
            moves[key] = home - counts[key];
        }
    }
    QK_BARRIER();
    QK_FOR_ITEMS (i)
        tally(args, scratch, job, i, QK_ITEMS, counts, true, stage);
    QK_BARRIER();
    QK_FOR_ITEMS (i) {
        for (u32 k = i, end = *staged; k < end; k += QK_ITEMS) {
            const msm_pair pair = stage[k];
            const u32 home = k + moves[key_of(job, pair)];
            if (into_bins)
                MSM_ARRAY(msm_pair, pairs)[home] = pair;
            else
                MSM_ARRAY(u32, digits)[home] = pair.entry;
        }
    }
}

/* Gives each bin its room, and cuts that into tiles of one size. */
QK_KERNEL(allot_bins, msm_args, MSM_SORT_ITEMS) {
    QK_GLOBAL msm_counters *counters = QK_BUFFER(0, msm_counters);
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
    QK_GLOBAL msm_counters *counters = QK_BUFFER(0, msm_counters);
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
                counts[length] = QK_TABLE(u32)[length] +
                                 qk_atomic_add(QK_BUFFER(0, msm_counters)->ordered + length, counts[length]);
    }
    QK_BARRIER();
    QK_FOR_EACH (bucket, args.buckets) {
        const u32 length = MSM_ARRAY(u32, lengths)[bucket];
        if (is_whole(args, length))
            MSM_ARRAY(u32, order)[qk_atomic_add_shared(counts + length, 1)] = (u32)bucket;
    }
}
