/* The fieldx of kernels/lanes/field.h with AVX-512 IFMA, against the plain arithmetic that field.c compares
 * with GMP. Its rare steps need digits that are empty, full or next to the prime's, which a test of an MSM or
 * an NTT does not meet. The build names QK_FIELD's instance in TESTED, and an extension's in TESTED_PARTS. */
#include "backends/cpu/language.h"

#include "kernels/curve/bls12_381.h"
#include "kernels/curve/bn254.h"
#include "support/random.h"
#include "tests/support/testing.h"

#include <stdio.h>

#define QK_FIELD TESTED
#ifdef TESTED_PARTS
#define QK_SUBFIELD TESTED_PARTS
#endif
#include "kernels/lanes/field.h"

enum { LANES = FIELDX_LANES, ROUNDS = 5000 };

typedef QK_FIELD element;

/* Each is compiled once, which keeps the build short. */
#define CALLED(name, type, function)                                                                         \
    QK_CALLED_FUNCTION type name(type a, type b) {                                                           \
        return function(a, b);                                                                               \
    }
CALLED(add, element, FIELD(add))
CALLED(sub, element, FIELD(sub))
CALLED(mul, element, FIELD(mul))
CALLED(scaled_mul, fieldx, fieldx_scaled_mul)

static prime draw_prime(struct qn_random *random) {
    const bool near_edge = qn_random_next(random) % 4 == 0;
    prime x = {{0}};
    for (int j = 0; j < DIGITS; j++) {
        const u64 any = qn_random_next(random), edge = (u64)digit_of(PRIME(modulus)(), j),
                  choices[] = {any, any, 0, DIGIT_MASK, 1, edge, edge - 1, edge + 1},
                  digit = (near_edge && j > 0 ? edge : choices[any >> 61]) & DIGIT_MASK;
        const int word = j * DIGIT_BITS / 64, bit = j * DIGIT_BITS % 64;
        x.at[word] |= digit << bit;
        if (bit > 0 && word + 1 < WORDS)
            x.at[word + 1] |= digit >> (64 - bit);
    }
    return PRIME(reduce)(x);
}

static element draw(struct qn_random *random) {
    prime parts[PARTS];
    for (int k = 0; k < PARTS; k++)
        parts[k] = draw_prime(random);
    element x;
    memcpy(&x, parts, sizeof x);
    return x;
}

/* A quarter of the pairs are equal or opposite, so that results are multiples of the prime. */
static void draw_lanes(struct qn_random *random, element *a, element *b, element *c) {
    for (int i = 0; i < LANES; i++) {
        const u64 kind = qn_random_next(random) % 8;
        a[i] = draw(random);
        b[i] = kind == 0 ? a[i] : kind == 1 ? sub(FIELD(zero)(), a[i]) : draw(random);
        c[i] = draw(random);
    }
}

QK_CALLED_FUNCTION fieldx loaded(const element *from) {
    return fieldx_load(from, LANES);
}

QK_CALLED_FUNCTION void expect(fieldx got, const element *wanted) {
    element stored[LANES];
    fieldx_store(stored, LANES, got);
    assert_memory_equal(stored, wanted, sizeof stored);
}

/* Declares `name`, whose element i is the formula's. */
#define BY_LANES(name, formula)                                                                              \
    element name[LANES];                                                                                     \
    for (int i = 0; i < LANES; i++)                                                                          \
    (name)[i] = (formula)

static void only_the_lanes_that_exist_are_read_and_written(void **state) {
    for (u64 left = 1; left <= LANES; left++) {
        BY_LANES(given, draw(*state));
        BY_LANES(got, FIELD(one)());
        BY_LANES(read, (u64)i < left ? given[i] : FIELD(zero)());
        BY_LANES(written, (u64)i < left ? given[i] : got[i]);
        expect(fieldx_load(given, left), read);
        fieldx_store(got, left, loaded(given));
        assert_memory_equal(got, written, sizeof got);
    }
}

static void sums_and_comparisons_are_the_plain_ones(void **state) {
    for (int round = 0; round < ROUNDS; round++) {
        element a[LANES], b[LANES], c[LANES];
        draw_lanes(*state, a, b, c);
        const fieldx x = loaded(a), y = loaded(b);
        const u32 mask = (u32)round & FIELDX_ALL, equal = fieldx_equal(x, y);
        BY_LANES(sum, add(a[i], b[i]));
        BY_LANES(difference, sub(a[i], b[i]));
        BY_LANES(signed_difference, mask >> i & 1 ? sub(FIELD(zero)(), sum[i]) : difference[i]);
        BY_LANES(chosen, mask >> i & 1 ? a[i] : c[0]);
        expect(fieldx_add(x, y), sum);
        expect(fieldx_sub(x, y), difference);
        expect(fieldx_tighten(fieldx_difference(mask, x, y)), signed_difference);
        expect(fieldx_select(mask, x, fieldx_splat(c[0])), chosen);
        for (int i = 0; i < LANES; i++)
            assert_int_equal(equal >> i & 1, FIELD(equal)(a[i], b[i]));
    }
}

/* The steps of the MSM's addition, with rough factors. */
static void products_are_the_plain_ones(void **state) {
    element scale = FIELD(one)();
    for (int k = 0; k < FIELDX_SCALE_BITS; k++)
        scale = add(scale, scale);
    const element down = FIELD(inverse)(mul(scale, scale));
    for (int round = 0; round < ROUNDS; round++) {
        element a[LANES], b[LANES], c[LANES];
        draw_lanes(*state, a, b, c);
        const fieldx x = loaded(a), y = loaded(b), z = loaded(c), first = fieldx_difference(0, x, y),
                     second = fieldx_difference(0, z, y), rough = scaled_mul(first, second);
        BY_LANES(product, mul(mul(sub(a[i], b[i]), sub(c[i], b[i])), down));
        BY_LANES(square, mul(mul(product[i], product[i]), down));
        BY_LANES(square_less, sub(sub(square[i], a[i]), b[i]));
        BY_LANES(raised_less, sub(mul(mul(mul(scale, product[i]), sub(c[i], b[i])), down), a[i]));
        expect(fieldx_tighten(rough), product);
        expect(fieldx_tighten(scaled_mul(rough, rough)), square);
        expect(fieldx_scaled_square_sub(rough, x, y), square_less);
        expect(fieldx_scaled_mul_sub(fieldx_scaled_up(rough), second, x), raised_less);
#ifndef QK_SUBFIELD
        BY_LANES(unscaled, mul(a[i], b[i]));
        expect(fieldx_mul(x, y), unscaled);
#endif
    }
}

static int seed(void **state) {
    static struct qn_random random;
    random = qn_random_from(1);
    *state = &random;
    return 0;
}

/* Before main, where the compiler may use the instructions already. */
static __attribute__((constructor)) void skip_without_ifma(void) {
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx512ifma")) {
        fputs("skipped: this processor has no AVX-512 IFMA\n", stderr);
        _Exit(77);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_lanes_that_exist_are_read_and_written),
        cmocka_unit_test(sums_and_comparisons_are_the_plain_ones),
        cmocka_unit_test(products_are_the_plain_ones),
    };
    return cmocka_run_group_tests(tests, seed, NULL);
}
