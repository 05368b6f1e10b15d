/* Rounds of a sumcheck over short lists. */
#include "workloads/stacked/terms.h"

#include "support/bits.h"

#include <string.h>

static struct qn_term partner_of(struct qn_terms terms, size_t even) {
    return even + 1 < terms.count ? terms.at[even + 1] : (struct qn_term){BB4_ZERO, BB4_ZERO};
}

static bb4 at_two(bb4 at_zero, bb4 at_one) {
    return bb4_add(at_one, bb4_sub(at_one, at_zero));
}

void qn_terms_round(struct qn_terms terms, bb4 sums[2]) {
    for (size_t i = 0; i < terms.count; i += 2) {
        const struct qn_term zero = terms.at[i], one = partner_of(terms, i);
        sums[0] = bb4_add(sums[0], bb4_mul(one.value, one.weight));
        sums[1] = bb4_add(sums[1], bb4_mul(at_two(zero.value, one.value), at_two(zero.weight, one.weight)));
    }
}

void qn_terms_fold(struct qn_terms *terms, bb4 challenge) {
    for (size_t i = 0; i < terms->count; i += 2) {
        const struct qn_term zero = terms->at[i], one = partner_of(*terms, i);
        terms->at[i / 2] =
            (struct qn_term){bb4_add(zero.value, bb4_mul(bb4_sub(one.value, zero.value), challenge)),
                             bb4_add(zero.weight, bb4_mul(bb4_sub(one.weight, zero.weight), challenge))};
    }
    terms->count = (terms->count + 1) / 2;
}

/* A rotation gives each row the weight of the row before. Only for entry 0 does that borrow from the unbound
 * bits, which is what the third table is for. */
struct qn_terms qn_stage_terms(struct qn_term *at, const bb4 *sums, unsigned bits, const bb4 *at_r,
                               const bb4 factors[QN_SUMS]) {
    const size_t size = qn_bit(bits);
    struct qn_term *rotated = at + QN_ROTATED * size, *carried = at + QN_CARRIED * size;
    bb4 from_before = BB4_ZERO;
    for (size_t x = 0; x < size; x++) {
        at[x] = (struct qn_term){sums[x], qn_bb4_mul(at_r[x], factors[QN_PLAIN])};
        rotated[x] = (struct qn_term){sums[size + 2 * x],
                                      bb4_add(qn_bb4_mul(at_r[x], factors[QN_ROTATED]), from_before)};
        carried[x] = (struct qn_term){sums[size + 2 * x + 1], BB4_ZERO};
        from_before = qn_bb4_mul(at_r[x], factors[QN_CARRIED]);
    }
    carried[0].weight = from_before;
    return (struct qn_terms){at, QN_SUMS * size};
}

void qn_terms_add_product(const struct qn_term *table, unsigned bits, unsigned l_skip, bb4 *products) {
    bb4 sides[2][2 << QUERN_STACKED_MAX_L_SKIP];
    for (int k = 0; k < 2; k++) {
        memset(sides[k], 0, sizeof(bb4) << (l_skip + 1));
        for (size_t x = 0; x < qn_bit(bits); x++)
            sides[k][x << (l_skip - bits)] = k ? table[x].weight : table[x].value;
        qn_bb4_interpolate(sides[k], l_skip);
        qn_bb4_evaluate(sides[k], l_skip + 1);
    }
    for (size_t x = 0; x < qn_bit(l_skip + 1); x++)
        products[x] = bb4_add(products[x], qn_bb4_mul(sides[0][x], sides[1][x]));
}
