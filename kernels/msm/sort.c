/* The second step of an MSM, the same for every curve: sorts the digits' points by bucket.
 *
 * It is a counting sort in two passes: into bins of neighbouring buckets, then within each bin. A group sorts
 * one tile in shared memory, so it writes runs rather than words, and the work is even whatever the scalars.
 * Nothing has to lie in any order but together, so room is handed out by atomic additions, with no prefix
 * sums. Zero digits are dropped. */
#include "kernels/msm/counts.h"

#define KEYS_AT_ONCE 2 /* for which an item has an atomic addition in flight */
#define NO_KEY 0xFFFFU

/* A GPU's items hold a tile in their registers. A CPU's group has one item, which holds it after the stage.
 */
#ifdef QK_CPU
#define FOR_HELD(j, count) for (u32 j = 0; j < (count); j++)
#else
#define FOR_HELD(j, count)                                                                                   \
    QK_UNROLL                                                                                                \
    for (u32 j = 0; j < (count); j++)
#endif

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

/* What one group sorts: digits by their bin, or entries by their bucket within one. */
typedef struct {
    u32 start, length;
    u32 first_key, keys;
    u32 first_entry; /* that of the first digit */
} tile_part;

QK_FUNCTION tile_part digits_part(msm_args args, u32 group) {
    const u32 tiles = (args.count + args.tile - 1) / args.tile, window = group / tiles,
              first = group % tiles * args.tile, set = msm_set_of(args.shape, window);
    const tile_part part = {window * args.count + first,
                            args.count - first < args.tile ? args.count - first : args.tile,
                            msm_set_start(args.shape, set) >> args.fine_bits,
                            1U << (msm_window_bits(args.shape, window) - 1 - args.fine_bits),
                            2 * (first * args.shape.copies + window - set)};
    return part;
}

/* The launch has more groups than there are tiles. */
QK_FUNCTION tile_part entries_part(msm_args args, QK_GLOBAL const u8 *scratch, u32 group) {
    tile_part part = {0, 0, 0, 0, 0};
    if (group < ((QK_GLOBAL const msm_counters *)scratch)->tiles) {
        const msm_tile tile = MSM_ARRAY(const msm_tile, tile_list)[group];
        part.start = tile.start;
        part.length = tile.length;
        part.first_key = tile.bin << args.fine_bits;
        part.keys = 1U << args.fine_bits;
    }
    return part;
}

/* A digit or an entry, with its key in the low half of a word. The high half has its rank among the tile's
 * others of that key while an item holds it, and its place in the tile once it is staged. */
typedef struct __attribute__((aligned(8))) {
    u32 key_and_number, word;
} keyed;

/* Reads `count` of the tile's elements, `apart` from each other, and counts their keys. */
QK_FUNCTION void pick_up(keyed *held, u32 count, msm_args args, QK_GLOBAL const u8 *scratch, tile_part part,
                         u32 first, u32 apart, QK_LOCAL u32 *counts) {
    const bool has_digits = args.step_kind == MSM_FILL_BINS, moves = args.step_kind != MSM_COUNT_BUCKETS;
    QK_GLOBAL const u32 *words =
        (has_digits ? MSM_ARRAY(const u32, digits) : MSM_ARRAY(const u32, binned)) + part.start;
    QK_GLOBAL const u16 *keys = MSM_ARRAY(const u16, keys) + part.start;
    FOR_HELD(j, count) {
        const u32 k = first + j * apart;
        held[j].word = moves && k < part.length ? words[k] : NO_DIGIT;
        held[j].key_and_number = !has_digits && k < part.length ? keys[k] : NO_KEY;
    }
    FOR_HELD(j, count) {
        const u32 key = has_digits && held[j].word != NO_DIGIT
                            ? (held[j].word >> (args.fine_bits + 1)) - part.first_key
                            : held[j].key_and_number;
        if (key != NO_KEY)
            held[j].key_and_number = key | qk_atomic_add_shared(counts + key, 1) << 16;
    }
}

QK_FUNCTION void put_down(const keyed *held, u32 count, u32 first, u32 apart, QK_LOCAL const u32 *places,
                          QK_LOCAL keyed *stage) {
    FOR_HELD(j, count) {
        const u32 key = held[j].key_and_number & 0xFFFF;
        const keyed staged = {key | (first + j * apart) << 16, held[j].word};
        if (key != NO_KEY)
            stage[places[key] + (held[j].key_and_number >> 16)] = staged;
    }
}

/* Gives some keys' runs their room, in the stage and at home: `first`, and those `apart` from it. */
QK_FUNCTION void allot_runs(QK_GLOBAL u32 *totals, QK_LOCAL u32 *counts, QK_LOCAL u32 *staged,
                            QK_LOCAL u32 *moves, u32 first, u32 apart, u32 keys) {
    u32 lengths[KEYS_AT_ONCE], homes[KEYS_AT_ONCE], all = 0;
    QK_UNROLL
    for (u32 j = 0, key = first; j < KEYS_AT_ONCE; j++, key += apart) {
        lengths[j] = key < keys ? counts[key] : 0;
        homes[j] = lengths[j] ? qk_atomic_add(totals + key, lengths[j]) : 0;
        all += lengths[j];
    }
    u32 place = qk_atomic_add_shared(staged, all);
    QK_UNROLL
    for (u32 j = 0, key = first; j < KEYS_AT_ONCE; j++, key += apart) {
        if (lengths[j] != 0) {
            counts[key] = place;
            moves[key] = homes[j] - place;
        }
        place += lengths[j];
    }
}

/* Writes a staged element to its place in the next array. */
QK_FUNCTION void send_home(msm_args args, QK_GLOBAL u8 *scratch, tile_part part, keyed element, u32 home) {
    if (args.step_kind == MSM_FILL_BINS) {
        MSM_ARRAY(u32, binned)
        [home] = part.first_entry + 2 * (element.key_and_number >> 16) * args.shape.copies + element.word % 2;
        MSM_ARRAY(u16, keys)[home] = (u16)(element.word / 2 & ((1U << args.fine_bits) - 1));
    } else {
        MSM_ARRAY(u32, digits)[home] = element.word;
    }
}

/* Moves a tile's digits to their bins, counts its entries' buckets, or moves them to those. Shared memory has
 * two words for each key, two more, and the stage. */
QK_KERNEL(sort_tile, msm_args, MSM_SORT_ITEMS) {
    QK_BUFFERS((u8, scratch));
    const bool into_bins = args.step_kind == MSM_FILL_BINS, moving = args.step_kind != MSM_COUNT_BUCKETS;
    const tile_part part = into_bins ? digits_part(args, QK_GROUP) : entries_part(args, scratch, QK_GROUP);
    QK_GLOBAL u32 *totals = (into_bins ? MSM_ARRAY(u32, bins)
                             : moving  ? MSM_ARRAY(u32, ends)
                                       : MSM_ARRAY(u32, lengths)) +
                            part.first_key;
    QK_LOCAL u32 *counts = QK_SHARED(u32), *staged = counts + part.keys, *moves = staged + 2;
    QK_LOCAL keyed *stage = QK_SHARED(keyed) + part.keys + 1;
    if (part.length == 0)
        return;
#ifdef QK_CPU
#define HELD_BY(i) (stage + args.tile), part.length
#else
    typedef keyed hand[MSM_HELD];
    QK_PRIVATE(hand, held);
#define HELD_BY(i) QK_OWN(held, i), MSM_HELD
#endif
    QK_FOR_ITEMS (i)
        clear(counts, part.keys + 1, i, QK_ITEMS);
    QK_BARRIER();
    QK_FOR_ITEMS (i)
        pick_up(HELD_BY(i), args, scratch, part, i, QK_ITEMS, counts);
    QK_BARRIER();
    if (!moving) {
        QK_FOR_ITEMS (i)
            add_counts(totals, counts, part.keys, i, QK_ITEMS);
        return;
    }
    QK_FOR_ITEMS (i) {
        for (u32 key = i; key < part.keys; key += KEYS_AT_ONCE * QK_ITEMS)
            allot_runs(totals, counts, staged, moves, key, QK_ITEMS, part.keys);
    }
    QK_BARRIER();
    QK_FOR_ITEMS (i)
        put_down(HELD_BY(i), i, QK_ITEMS, counts, stage);
    QK_BARRIER();
    QK_FOR_ITEMS (i) {
        for (u32 k = i, end = *staged; k < end; k += QK_ITEMS)
            send_home(args, scratch, part, stage[k], k + moves[stage[k].key_and_number & 0xFFFF]);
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
        const u32 start = qk_atomic_add(&counters->binned, length), each = (length + tiles - 1) / tiles;
        QK_GLOBAL msm_tile *list = MSM_ARRAY(msm_tile, tile_list) + qk_atomic_add(&counters->tiles, tiles);
        MSM_ARRAY(u32, bins)[bin] = start;
        for (u32 k = 0; k < tiles; k++) {
            const msm_tile tile = {start + k * each, k + 1 < tiles ? each : length - k * each, (u32)bin, 0};
            list[k] = tile;
        }
    }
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
        if (msm_is_whole(args, length))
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
        if (msm_is_whole(args, length))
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
        if (msm_is_whole(args, length))
            MSM_ARRAY(u32, order)[qk_atomic_add_shared(counts + length, 1)] = (u32)bucket;
    }
}
