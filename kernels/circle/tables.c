/* What the FFT needs around it: its tables of twiddles, and bit reversal. */
#include "kernels/circle/fft_args.h"
#include "kernels/field/m31.h"
#include "kernels/lanes/quad.h"
#include "kernels/lanes/reversed.h"

typedef struct {
    u32x x, y;
} points;

QK_FUNCTION points point_sum(points a, points b) {
    points sum;
    sum.x = m31_sub(m31_mul(a.x, b.x), m31_mul(a.y, b.y));
    sum.y = m31_add(m31_mul(a.x, b.y), m31_mul(a.y, b.x));
    return sum;
}

/* With G(k) the generator of order 2^k, the point of word w is the first of its line for its highest bit,
 * plus G(b + 2) for each other bit b. This adds bit b's share to *point, given G(b + 3), which it turns into
 * G(b + 2). */
QK_FUNCTION void add_share(points *point, points *generator, u32x word, u32 b,
                           const struct twiddle_args args) {
    const points doubled = point_sum(*generator, *generator);
    const u32x set = 0 - (word >> b & 1), highest = u32x_min(word >> b ^ 1, u32x_splat(1)) - 1;
    points share;
    share.x = (args.x[b] & highest) | (doubled.x & set & ~highest) | (1 & ~set);
    share.y = (args.y[b] & highest) | (doubled.y & set & ~highest);
    *point = point_sum(*point, share);
    *generator = doubled;
}

/* Fills in both tables of twiddles.h. Word 0 is minus the y of word 1's point, which is what layer 0 needs.
 */
QK_KERNEL(twiddles, struct twiddle_args, 256) {
    QK_BUFFERS((u32, tables));
    const u32 first = QK_GROUP << TWIDDLE_GROUP_BITS;
    points high = {u32x_splat(1), u32x_splat(0)}, generator = {u32x_splat(2), u32x_splat(1268011823)};
    for (u32 b = TWIDDLE_LINES - 1; b >= TWIDDLE_GROUP_BITS; b--)
        add_share(&high, &generator, u32x_splat(first), b, args);
    QK_FOR_ITEMS (item) {
        for (u32 at = first + item * QK_U32_LANES; at < first + (1U << TWIDDLE_GROUP_BITS) && at < args.words;
             at += QK_ITEMS * QK_U32_LANES) {
            const u32x word = at + u32x_lane_numbers(),
                       at_least_one = word + 1 - u32x_min(word, u32x_splat(1));
            points point = high, low_generator = generator;
            for (u32 b = TWIDDLE_GROUP_BITS; b-- > 0;)
                add_share(&point, &low_generator, at_least_one, b, args);
            const u32x is_word_0 = word - at_least_one;
            point.x = (point.x & ~is_word_0) | (m31_sub(u32x_splat(0), point.y) & is_word_0);
            u32x_store(tables + at, args.words - at, 2 * point.x);
            u32x_store(tables + args.words + at, args.words - at, 2 * m31_inverse(point.x));
        }
    }
}

/* Puts columns in bit-reversed order. That takes a tile, transposed, to the tile whose middle bits are the
 * reverse of its own. A group exchanges such a pair through shared memory, so that it reads and writes whole
 * runs. An item has one place in the runs, and the table has each column's offset. */
QK_KERNEL(reverse, struct reverse_args, 256) {
    QK_BUFFERS((u8, columns));
    const u32 middle_bits = args.size_bits - 2 * args.side_bits, side = 1U << args.side_bits;
    const u32 middle = QK_GROUP & ((1U << middle_bits) - 1), partner = reversed(middle, middle_bits);
    const u32 run_bits = args.side_bits + args.word_bits, pitch = (side + 1) << args.word_bits;
    const u32 tiles = middle < partner ? 2 : middle == partner;
    QK_GLOBAL u32 *column = (QK_GLOBAL u32 *)(columns + QK_TABLE(i64)[QK_GROUP >> middle_bits]);
    QK_LOCAL u32 *shared = QK_SHARED(u32);
    for (u32 back = 0; back < 2; back++) {
        QK_FOR_ITEMS (item) {
            const u32 within = item & ((1U << run_bits) - 1), word = within & ((1U << args.word_bits) - 1);
            const u32 source_run = reversed(within >> args.word_bits, args.side_bits);
            for (u32 run = item >> run_bits; run < tiles * side; run += QK_ITEMS >> run_bits) {
                const u32 second = run >> args.side_bits, high = run & (side - 1);
                QK_GLOBAL u32 *cell =
                    column + (((u64)high << middle_bits | (second ? partner : middle)) << run_bits | within);
                if (back)
                    *cell = shared[((tiles - 1 - second) * side + source_run) * pitch +
                                   (reversed(high, args.side_bits) << args.word_bits) + word];
                else
                    shared[run * pitch + within] = *cell;
            }
        }
        QK_BARRIER();
    }
}
