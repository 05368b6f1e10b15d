/* Arithmetic on a few points of a described curve. */
#include "algebra/curve.h"

#include <string.h>

enum { WINDOW_BITS = 4, ODD_MULTIPLES = 1 << (WINDOW_BITS - 1), TERMS_AT_ONCE = 4, INTEGER_BITS = 256 };

/* A point times an integer, by sliding windows. */
struct term {
    qn_point odd_multiples[ODD_MULTIPLES];
    uint8_t digits[INTEGER_BITS]; /* the value of the window that starts at each bit: odd, or 0 for none */
};

static unsigned bit_of(u256 integer, unsigned bit) {
    return bit < INTEGER_BITS ? integer.at[bit / QK_LIMB_BITS] >> bit % QK_LIMB_BITS & 1 : 0;
}

static void prepare(const struct qn_curve *curve, struct term *term, const void *affine, u256 integer) {
    unsigned largest = 0;
    memset(term->digits, 0, sizeof term->digits);
    for (unsigned bit = 0; bit < INTEGER_BITS; bit += term->digits[bit] ? WINDOW_BITS : 1) {
        for (unsigned k = 0; k < WINDOW_BITS && bit_of(integer, bit); k++)
            term->digits[bit] |= bit_of(integer, bit + k) << k;
        largest = (unsigned)qn_max(largest, term->digits[bit]);
    }
    qn_point twice = {{0}};
    curve->add_affine(&twice, affine);
    term->odd_multiples[0] = twice;
    curve->twice(&twice);
    for (unsigned k = 1; k <= largest / 2; k++) {
        term->odd_multiples[k] = term->odd_multiples[k - 1];
        curve->add(&term->odd_multiples[k], &twice);
    }
}

/* The terms share their doublings, as in Straus's method. It wipes them, as scalars may be secret. */
static qn_point add_terms(const struct qn_curve *curve, struct term *terms, size_t count) {
    qn_point sum = {{0}};
    bool begun = false;
    for (unsigned bit = INTEGER_BITS; bit-- > 0;) {
        if (begun)
            curve->twice(&sum);
        for (const struct term *term = terms; term < terms + count; term++) {
            if (term->digits[bit] != 0)
                curve->add(&sum, &term->odd_multiples[term->digits[bit] / 2]);
            begun |= term->digits[bit] != 0;
        }
    }
    explicit_bzero(terms, count * sizeof *terms);
    return sum;
}

qn_point qn_curve_multiple(const struct qn_curve *curve, const void *affine, u256 integer) {
    struct term term;
    prepare(curve, &term, affine, integer);
    return add_terms(curve, &term, 1);
}

void qn_curve_sum(const struct qn_curve *curve, void *sum, const void *points, const void *scalars,
                  size_t count) {
    qn_point total = {{0}};
    struct term terms[TERMS_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        const void *point = (const char *)points + i * curve->affine_bytes;
        if (!scalars) {
            curve->add_affine(&total, point);
            continue;
        }
        u256 scalar;
        memcpy(&scalar, (const char *)scalars + i * sizeof scalar, sizeof scalar);
        prepare(curve, &terms[i % TERMS_AT_ONCE], point, curve->scalars->to_integer(scalar));
        if ((i + 1) % TERMS_AT_ONCE == 0 || i + 1 == count) {
            const qn_point part = add_terms(curve, terms, i % TERMS_AT_ONCE + 1);
            curve->add(&total, &part);
        }
    }
    curve->to_affine(sum, &total);
}
