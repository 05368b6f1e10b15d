/* The terms share their doublings, as in Straus's method. Many terms go through Pippenger's buckets. */
#include "algebra/combine.h"

enum { INTEGER_BYTES = 32, WINDOW_BITS = 4, FEW_TERMS = 32 };

struct terms {
    const struct qn_curve *curve;
    const uint8_t *points, *integers;
    size_t count;
};

/* Adds each point to buckets[digit - 1], for its integer's digit of `width` bits from `bit` on. */
static void add_to_buckets(const struct terms *terms, unsigned bit, unsigned width, qn_point *buckets) {
    for (size_t i = 0; i < terms->count; i++) {
        const uint64_t digit = terms->integers[i * INTEGER_BYTES + bit / 8] >> bit % 8 & qn_low_bits(width);
        if (digit)
            terms->curve->add_affine(&buckets[digit - 1], terms->points + i * terms->curve->affine_bytes);
    }
}

static void add_window(const struct terms *terms, unsigned bit, qn_point *sum) {
    qn_point buckets[(1 << WINDOW_BITS) - 1] = {{{0}}}, running = {{0}};
    add_to_buckets(terms, bit, WINDOW_BITS, buckets);
    for (size_t k = QN_COUNT(buckets); k-- > 0;) {
        terms->curve->add(&running, &buckets[k]);
        terms->curve->add(sum, &running);
    }
}

qn_point qn_curve_combine(const struct qn_curve *curve, const void *points, const void *integers,
                          size_t count) {
    const struct terms terms = {curve, points, integers, count};
    qn_point sum = {{0}};
    for (unsigned bit = count ? 8 * INTEGER_BYTES : 0; bit-- > 0;) {
        curve->twice(&sum);
        if (count <= FEW_TERMS)
            add_to_buckets(&terms, bit, 1, &sum);
        else if (bit % WINDOW_BITS == 0)
            add_window(&terms, bit, &sum);
    }
    return sum;
}
