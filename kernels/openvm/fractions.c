/* The fractional sumcheck: building the tree of sums, and its layers' rounds. fraction.h has the terms.
 *
 * Memory bounds all of it. So a round is fused with the fold before it, and only every second layer is
 * stored: the kernels of the others add the layer below as they read it. Nor is the leaves' first fold
 * stored, which would be nearly as large as they are. An item takes one vector of quads at a time. */
#include "kernels/field/babybear4.h"

#include "kernels/openvm/fraction.h"
#include "kernels/sumcheck/totals.h"

enum source { LAYER, LEAVES, SUMS_OF_LAYER, SUMS_OF_LEAVES, FOLDED_LEAVES };

QK_FUNCTION void load_stored(struct fraction *quad, const QK_GLOBAL u32 *memory, struct fraction_args args,
                             bool is_leaf, u32 at) {
    QK_UNROLL
    for (u32 k = 0; k < 4; k++) {
        quad[k].p = is_leaf || k % 2 ? bb4_zero() : bb4_splat(args.padding[0]);
        quad[k].q = bb4_splat(args.padding[1]);
    }
    if (at >= args.from_quads)
        return;
    const QK_GLOBAL u32 *plane = memory + args.from + 4 * (u64)at;
    QK_UNROLL
    for (u32 c = 0; c < 8; c++) {
        if (is_leaf && c >= 1 && c < 4)
            continue;
        u32x words[4];
        u32x_load_quads(words, plane, QK_QUAD_WORDS);
        plane += 4 * (u64)args.from_quads;
        QK_UNROLL
        for (u32 k = 0; k < 4; k++)
            *(c < 4 ? &quad[k].p.c[c % 4] : &quad[k].q.c[c % 4]) = words[k];
    }
}

QK_FUNCTION void store(QK_GLOBAL u32 *memory, struct fraction_args args, u32 at,
                       const struct fraction *quad) {
    QK_UNROLL
    for (u32 c = 0; c < 8; c++) {
        u32x words[4];
        QK_UNROLL
        for (u32 k = 0; k < 4; k++)
            words[k] = c < 4 ? quad[k].p.c[c % 4] : quad[k].q.c[c % 4];
        u32x_store_quads(memory + args.to + 4 * ((u64)c * args.to_quads + at), QK_QUAD_WORDS, words);
    }
}

/* Two vectors of quads have each become a vector of pairs. Makes one vector of quads of those. */
QK_FUNCTION void join_pairs(struct fraction *quad) {
    QK_UNROLL
    for (u32 k = 0; k < 8; k++) {
        u32x_deal(&quad[k / 4].p.c[k % 4], &quad[2 + k / 4].p.c[k % 4]);
        u32x_deal(&quad[k / 4].q.c[k % 4], &quad[2 + k / 4].q.c[k % 4]);
    }
}

/* Makes a quad into a pair: its sums, or itself with a variable bound to r. */
QK_FUNCTION void halve(struct fraction *pair, const struct fraction *x, bool folds, ext_words r,
                       bool is_leaf) {
    pair[0] = folds ? fraction_fold(x[0], x[2], bb4_splat(r), is_leaf) : fraction_add(x[0], x[1], is_leaf);
    pair[1] = folds ? fraction_fold(x[1], x[3], bb4_splat(r), is_leaf) : fraction_add(x[2], x[3], is_leaf);
}

QK_FUNCTION void load(struct fraction *quad, const QK_GLOBAL u32 *memory, struct fraction_args args,
                      enum source source, u32 at) {
    const bool is_leaf = source != LAYER && source != SUMS_OF_LAYER;
    if (source == LAYER || source == LEAVES) {
        load_stored(quad, memory, args, is_leaf, at);
        return;
    }
    QK_UNROLL
    for (u32 k = 0; k < 4; k += 2) {
        struct fraction x[4];
        load_stored(x, memory, args, is_leaf, 2 * at + k / 2 * QK_U32_LANES);
        halve(quad + k, x, source == FOLDED_LEAVES, args.challenges[1], is_leaf);
    }
    join_pairs(quad);
}

/* Gives quads of an array half as long: the layer above, or the source with a variable bound. */
QK_FUNCTION void load_halved(struct fraction *quad, const QK_GLOBAL u32 *memory, struct fraction_args args,
                             enum source source, bool folds, u32 at) {
    QK_UNROLL
    for (u32 k = 0; k < 4; k += 2) {
        struct fraction x[4];
        load(x, memory, args, source, 2 * at + k / 2 * QK_U32_LANES);
        halve(quad + k, x, folds, args.challenges[0], source == LEAVES);
    }
    join_pairs(quad);
}

#define BUILD(source)                                                                                        \
    QK_BUFFERS((u32, memory));                                                                               \
    QK_FOR_EACH (vector, args.to_quads / QK_U32_LANES) {                                                     \
        struct fraction quad[4];                                                                             \
        load_halved(quad, memory, args, source, false, (u32)vector *QK_U32_LANES);                           \
        store(memory, args, (u32)vector *QK_U32_LANES, quad);                                                \
    }

QK_KERNEL(build, struct fraction_args, FRACTION_ITEMS){BUILD(SUMS_OF_LAYER)}

QK_KERNEL(build_from_leaves, struct fraction_args, FRACTION_ITEMS){BUILD(SUMS_OF_LEAVES)}

/* Pads the leaves at `from`, of which `to` are there. */
QK_KERNEL(pad, struct fraction_args, FRACTION_ITEMS) {
    QK_BUFFERS((u32, memory));
    const u64 stride = 4 * (u64)args.from_quads;
    QK_FOR_EACH (at, stride - args.to) {
        memory[args.from + args.to + at] = 0;
        QK_UNROLL
        for (u32 c = 0; c < 4; c++)
            memory[args.from + (1 + c) * stride + args.to + at] = args.padding[1].c[c];
    }
}

/* Table v has eq of the log_width variables from v on, where those past the last are 0. An item's weight is
 * the product of an element from every log_width-th table. A group writes one, from the launch's table. */
QK_KERNEL(eq_tables, struct fraction_args, FRACTION_ITEMS) {
    QK_BUFFERS((u32, memory));
    QK_FOR_ITEMS (item) {
        const u32 at = item * QK_U32_LANES;
        bb4 product = bb4_one();
        for (u32 k = 0; k < args.log_width; k++) {
            const bb4 y =
                QK_GROUP + k < args.variables ? bb4_splat(QK_TABLE(ext_words)[QK_GROUP + k]) : bb4_zero();
            product = bb4_mul(product, bb4_eq_of_bits(y, (at + u32x_lane_numbers()) >> k));
        }
        bb4_store(memory + args.eqs + ((u64)4 * QK_GROUP << args.log_width), at, 1U << args.log_width,
                  product);
    }
}

/* The table for the bits of a quad's number from `bit` on. */
QK_FUNCTION const QK_GLOBAL u32 *eq_table(const QK_GLOBAL u32 *memory, struct fraction_args args, u32 bit) {
    return memory + args.eqs + ((u64)4 * bit << args.log_width);
}

QK_FUNCTION bb4 eq_from(const QK_GLOBAL u32 *memory, struct fraction_args args, u32 bit, u32 at) {
    return bb4_splat(bb4_load_words(eq_table(memory, args, bit), at >> bit & ((1U << args.log_width) - 1)));
}

/* An item's share of a round: the sums of the summand at 0 and of its leading coefficient. A group takes
 * `steps` runs of 2^log_width quads, which differ in the bits of one table. */
QK_FUNCTION void sum_round(QK_GLOBAL u32 *memory, struct fraction_args args, enum source source, bool folds,
                           bool mixes, u32 group, u32 item, bb4 *totals) {
    const u32 first = (group * args.steps << args.log_width) + item * QK_U32_LANES;
    bb4_sum at_zero, leading;
    QK_UNROLL
    for (u32 c = 0; c < 4; c++)
        at_zero.c[c] = leading.c[c] = u64x_zero();
    const u32 past = first + (args.steps << args.log_width),
              end = past < args.to_quads ? past : args.to_quads;
    QK_NO_UNROLL
    for (u32 at = first; at < end; at += 1U << args.log_width) {
        struct fraction quad[4];
        if (folds)
            load_halved(quad, memory, args, source, true, at);
        else
            load(quad, memory, args, source, at);
        if (mixes) {
            quad[0] = fraction_mix(quad[0], bb4_splat(args.lambda));
            quad[2] = fraction_mix(quad[2], bb4_splat(args.lambda));
        }
        if (folds && source != LEAVES)
            store(memory, args, at, quad);
        const bb4 eq = eq_from(memory, args, args.log_width, at);
        at_zero = bb4_sum_add(at_zero, eq, fraction_summand(quad[0], quad[1]));
        leading = bb4_sum_add(leading, eq, fraction_leading(quad));
    }
    bb4 eq = bb4_load(eq_table(memory, args, 0), item * QK_U32_LANES, 1U << args.log_width);
    for (u32 bit = 2 * args.log_width; bit < args.variables; bit += args.log_width)
        eq = bb4_mul(eq_from(memory, args, bit, first), eq);
    totals[0] = bb4_mul(eq, bb4_sum_value(at_zero));
    totals[1] = bb4_mul(eq, bb4_sum_value(leading));
}

#define ROUND(source, folds, mixes)                                                                          \
    QK_BUFFERS((u32, memory));                                                                               \
    QK_FOR_ITEMS (item) {                                                                                    \
        bb4 totals[2];                                                                                       \
        sum_round(memory, args, source, folds, mixes, QK_GROUP, item, totals);                               \
        total_put(QK_SHARED(u32), QK_ITEMS, item, 0, totals[0]);                                             \
        total_put(QK_SHARED(u32), QK_ITEMS, item, 1, totals[1]);                                             \
    }                                                                                                        \
    TOTALS_ADD(QK_SHARED(u32), 2, memory + args.counters)

/* A layer's first round stores nothing, its second stores mixed quads, and later ones fold those. The
 * leaves wait until their third round to store. */

QK_KERNEL(first, struct fraction_args, FRACTION_ITEMS) {
    ROUND(LAYER, false, true);
}

QK_KERNEL(first_of_leaves, struct fraction_args, FRACTION_ITEMS) {
    ROUND(LEAVES, false, true);
}

QK_KERNEL(first_of_sums, struct fraction_args, FRACTION_ITEMS) {
    ROUND(SUMS_OF_LAYER, false, true);
}

QK_KERNEL(first_of_sums_of_leaves, struct fraction_args, FRACTION_ITEMS) {
    ROUND(SUMS_OF_LEAVES, false, true);
}

QK_KERNEL(second, struct fraction_args, FRACTION_ITEMS) {
    ROUND(LAYER, true, true);
}

QK_KERNEL(second_of_leaves, struct fraction_args, FRACTION_ITEMS) {
    ROUND(LEAVES, true, true);
}

QK_KERNEL(second_of_sums, struct fraction_args, FRACTION_ITEMS) {
    ROUND(SUMS_OF_LAYER, true, true);
}

QK_KERNEL(second_of_sums_of_leaves, struct fraction_args, FRACTION_ITEMS) {
    ROUND(SUMS_OF_LEAVES, true, true);
}

QK_KERNEL(third_of_leaves, struct fraction_args, FRACTION_ITEMS) {
    ROUND(FOLDED_LEAVES, true, true);
}

QK_KERNEL(later, struct fraction_args, FRACTION_ITEMS) {
    ROUND(LAYER, true, false);
}
