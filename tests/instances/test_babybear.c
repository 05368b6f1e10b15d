/* The generic sumcheck and AIR code over BabyBear, against the definitions in plain integer arithmetic. */
#include "runtime/scalar.h"

#include "algebra/air/air.h"
#include "algebra/sumcheck/sumcheck.h"
#include "kernels/field/babybear4.h"
#include "modules/test_babybear.h"
#include "support/bits.h"
#include "support/random.h"
#include "tests/support/testing.h"
#include "tests/support/words.h"

static quern_status always_passes(quern_context *context) {
    (void)context;
    return QUERN_OK;
}

static quern_slice row_factors;

static quern_status give_row_factors(const quern_slice *beside, unsigned log_size, quern_slice *table) {
    (void)beside, (void)log_size;
    *table = row_factors;
    return QUERN_OK;
}

static const struct qn_small_field babybear = QN_SMALL_FIELD("BabyBear's p");
static const struct qn_sumcheck sumcheck = {&babybear, always_passes, QN_SUMCHECK_KERNELS(test_babybear)};
static const struct qn_air_machine machine = {&babybear, always_passes, &qn_kernel_test_babybear_accumulate,
                                              give_row_factors};

/* The reference. The word w stands for w / 2^32, and X^4 = 11. */

static const uint64_t P = 2013265921, ONE = 268435454, INVERSE_OF_ONE = 943718400;

static ext_words base(uint32_t word) {
    return (ext_words){{word}};
}

static ext_words plus(ext_words a, ext_words b) {
    for (int c = 0; c < 4; c++)
        a.c[c] = (uint32_t)(((uint64_t)a.c[c] + b.c[c]) % P);
    return a;
}

static ext_words minus(ext_words a, ext_words b) {
    for (int c = 0; c < 4; c++)
        a.c[c] = (uint32_t)((P + a.c[c] - b.c[c]) % P);
    return a;
}

static ext_words times(ext_words a, ext_words b) {
    ext_words product = {{0}};
    for (int i = 0; i < 4; i++) {
        for (int j = 0; j < 4; j++) {
            const uint64_t term = (uint64_t)a.c[i] * b.c[j] % P * INVERSE_OF_ONE % P;
            product.c[(i + j) % 4] = (uint32_t)((product.c[(i + j) % 4] + (i + j < 4 ? 1 : 11) * term) % P);
        }
    }
    return product;
}

static ext_words line(ext_words at_0, ext_words at_1, ext_words x) {
    return plus(at_0, times(x, minus(at_1, at_0)));
}

enum { MOST_VARIABLES = 12, MOST = 1 << MOST_VARIABLES };

static struct qn_random draws;

/* One word in eight is p - 1. */
static uint32_t draw_word(void) {
    const uint64_t draw = qn_random_next(&draws);
    return (uint32_t)(draw >> 61 ? draw % P : P - 1);
}

static ext_words draw_element(void) {
    ext_words element;
    for (int c = 0; c < 4; c++)
        element.c[c] = draw_word();
    return element;
}

/* Draws elements of 1 or of 4 words, and gives a slice that holds them. */
static quern_slice draw_slice(quern_context *context, ext_words *elements, size_t count, size_t each) {
    static uint32_t words[4 * MOST];
    for (size_t i = 0; i < count; i++) {
        elements[i] = each == 1 ? base(draw_word()) : draw_element();
        memcpy(words + each * i, &elements[i], each * sizeof *words);
    }
    return slice_of_words(context, words, each * count);
}

static void expect_and_destroy(quern_slice slice, const ext_words *elements) {
    assert_slice_holds(slice, (const uint32_t *)elements);
    quern_buffer_destroy(slice.buffer);
}

static void folds_match_the_definition(void **state) {
    static ext_words values[MOST];
    for (size_t half = 1; half < MOST; half *= 2) {
        for (size_t each = 1; each <= 4; each *= 4) {
            const quern_slice in = draw_slice(*state, values, 2 * half, each);
            const quern_slice out = slice_of_words(*state, NULL, 4 * half);
            const ext_words x = draw_element();
            assert_ok(qn_mle_fold(&sumcheck, out, in, x, each == 1));
            for (size_t i = 0; i < half; i++)
                values[i] = line(values[i], values[half + i], x);
            expect_and_destroy(out, values);
            quern_buffer_destroy(in.buffer);
        }
    }
}

static void eq_tables_match_the_definition(void **state) {
    static ext_words table[MOST];
    ext_words y[MOST_VARIABLES];
    for (unsigned k = 0; k < MOST_VARIABLES; k++)
        y[k] = draw_element();
    for (unsigned variables = 0; variables <= MOST_VARIABLES; variables += 3) {
        const ext_words scale = draw_element();
        for (size_t x = 0; x < qn_bit(variables); x++) {
            table[x] = scale;
            for (unsigned k = 0; k < variables; k++)
                table[x] = times(table[x], x >> (variables - 1 - k) & 1 ? y[k] : minus(base(ONE), y[k]));
        }
        const quern_slice out = slice_of_words(*state, NULL, 4 * qn_bit(variables));
        assert_ok(qn_mle_eq_table(&sumcheck, out, y, variables, scale));
        expect_and_destroy(out, table);
    }
}

static ext_words numerator_of(const ext_words *v, const ext_words *n) {
    return plus(times(n[0], v[1]), times(n[1], v[0]));
}

static void try_gkr(quern_context *context, quern_gkr_kind kind, size_t count) {
    static ext_words v[MOST], n[MOST], eq[MOST], next_v[MOST], next_n[MOST];
    const bool product = kind == QUERN_GKR_GRAND_PRODUCT;
    quern_gkr_layer layer = {kind, draw_slice(context, v, count, 4), {0}};
    layer.numerators = draw_slice(context, n, count, kind == QUERN_GKR_LOGUP_MULTIPLICITIES ? 1 : 4);
    for (size_t i = 0; kind == QUERN_GKR_LOGUP_SINGLES && i < count; i++)
        n[i] = base(ONE);

    for (size_t i = 0; i < count / 2; i++)
        next_v[i] = times(v[2 * i], v[2 * i + 1]), next_n[i] = numerator_of(v + 2 * i, n + 2 * i);
    const quern_gkr_layer next = {product ? kind : QUERN_GKR_LOGUP_GENERIC,
                                  slice_of_words(context, NULL, 2 * count),
                                  slice_of_words(context, NULL, 2 * count)};
    assert_ok(qn_gkr_next_layer(&sumcheck, &next, &layer));
    expect_and_destroy(next.values, next_v);
    if (!product)
        assert_slice_holds(next.numerators, (const uint32_t *)next_n);

    const quern_slice eq_slice = draw_slice(context, eq, count / 4, 4);
    const ext_words lambda = draw_element(), points[2] = {base(0), plus(base(ONE), base(ONE))};
    ext_words sums[2], expected[2] = {{{0}}, {{0}}};
    for (size_t s = 0; s < 2; s++) {
        for (size_t i = 0; i < count / 4; i++) {
            ext_words at_v[2], at_n[2];
            for (size_t k = 0; k < 2; k++) {
                at_v[k] = line(v[2 * i + k], v[count / 2 + 2 * i + k], points[s]);
                at_n[k] = line(n[2 * i + k], n[count / 2 + 2 * i + k], points[s]);
            }
            const ext_words both = times(at_v[0], at_v[1]);
            const ext_words gate = product ? both : plus(numerator_of(at_v, at_n), times(lambda, both));
            expected[s] = plus(expected[s], times(eq[i], gate));
        }
    }
    assert_ok(qn_gkr_round_sums(&sumcheck, sums, &layer, eq_slice, lambda));
    assert_memory_equal(sums, expected, sizeof sums);
    const quern_slice rest[] = {layer.values, layer.numerators, next.numerators, eq_slice};
    for (size_t k = 0; k < QN_COUNT(rest); k++)
        quern_buffer_destroy(rest[k].buffer);
}

static void gkr_layers_and_rounds_match_the_definition(void **state) {
    for (unsigned kind = 0; kind <= QUERN_GKR_LOGUP_SINGLES; kind++)
        for (size_t count = 4; count <= MOST; count *= 4)
            try_gkr(*state, (quern_gkr_kind)kind, count);
}

enum { LOG_ROWS = 8, ROWS = 1 << LOG_ROWS, LOG_STEP = 1, COLUMNS = 5, STEPS = 600 };

/* Each step uses two of the few values before it, which may be the same or constants. */
static quern_air draw_air(quern_air_step *steps, quern_qm31 *weights) {
    quern_air air = {steps, STEPS, weights, 0, LOG_ROWS - LOG_STEP};
    for (uint32_t s = 0; s < STEPS; s++) {
        uint32_t operands[2] = {0, 0};
        for (int k = 0; s > 0 && k < 2; k++) {
            const uint32_t before = s - 1 - (uint32_t)(qn_random_next(&draws) % qn_min(s, 4));
            operands[k] = steps[before].kind == QUERN_AIR_CONSTRAINT ? steps[before].a : before;
        }
        const uint32_t kind =
            s ? (uint32_t)(qn_random_next(&draws) % (QUERN_AIR_CONSTRAINT + 1)) : QUERN_AIR_COLUMN;
        steps[s] = (quern_air_step){kind, operands[0], operands[1]};
        if (kind == QUERN_AIR_COLUMN)
            steps[s] = (quern_air_step){kind, s % COLUMNS, s % 3 - 1};
        else if (kind == QUERN_AIR_CONSTANT)
            steps[s].a = draw_word();
        for (int c = 0; c < 4; c++)
            weights[s].c[c] = draw_word();
        air.weight_count += kind == QUERN_AIR_CONSTRAINT;
    }
    return air;
}

static ext_words constraints_at(const quern_air *air, ext_words (*columns)[ROWS], uint32_t row) {
    static ext_words values[STEPS];
    ext_words sum = base(0), weight;
    const quern_qm31 *next_weight = air->weights;
    for (size_t s = 0; s < air->step_count; s++) {
        const quern_air_step step = air->steps[s];
        if (step.kind == QUERN_AIR_COLUMN) {
            values[s] = columns[step.a][(row + (step.b << LOG_STEP)) % ROWS];
        } else if (step.kind == QUERN_AIR_CONSTANT) {
            values[s] = base(step.a);
        } else if (step.kind == QUERN_AIR_CONSTRAINT) {
            memcpy(&weight, next_weight++, sizeof weight);
            sum = plus(sum, times(weight, values[step.a]));
        } else {
            values[s] = (step.kind == QUERN_AIR_ADD        ? plus
                         : step.kind == QUERN_AIR_SUBTRACT ? minus
                                                           : times)(values[step.a], values[step.b]);
        }
    }
    return sum;
}

static void a_random_air_matches_the_definition(void **state) {
    static quern_air_step steps[STEPS];
    static quern_qm31 weights[STEPS];
    static ext_words columns[COLUMNS + 4][ROWS], factors[ROWS]; /* the last four are the sum's */
    static uint32_t expected[4][ROWS];
    quern_slice slices[COLUMNS + 4];
    for (size_t c = 0; c < COLUMNS + 4; c++)
        slices[c] = draw_slice(*state, columns[c], ROWS, 1);
    row_factors = draw_slice(*state, factors, ROWS, 1);
    const quern_air air = draw_air(steps, weights);
    for (uint32_t row = 0; row < ROWS; row++) {
        const ext_words added = times(factors[row], constraints_at(&air, columns, row));
        for (size_t c = 0; c < 4; c++)
            expected[c][row] = plus(columns[COLUMNS + c][row], base(added.c[c])).c[0];
    }
    assert_ok(qn_air_accumulate(&machine, slices + COLUMNS, &air, slices, COLUMNS,
                                (struct qn_air_domain){LOG_ROWS, LOG_ROWS, LOG_STEP}));
    for (size_t c = 0; c < 4; c++)
        assert_slice_holds(slices[COLUMNS + c], expected[c]);
    for (size_t c = 0; c < COLUMNS + 4; c++)
        quern_buffer_destroy(slices[c].buffer);
    quern_buffer_destroy(row_factors.buffer);
}

static void an_element_of_m31_that_is_not_one_of_babybear_is_refused(void **state) {
    const quern_slice table = slice_of_words(*state, NULL, 4);
    assert_refused(qn_mle_eq_table(&sumcheck, table, NULL, 0, base((uint32_t)P)), QUERN_INVALID,
                   "not below BabyBear's p");
    quern_buffer_destroy(table.buffer);
}

int main(void) {
    draws = qn_random_from(1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folds_match_the_definition),
        cmocka_unit_test(eq_tables_match_the_definition),
        cmocka_unit_test(gkr_layers_and_rounds_match_the_definition),
        cmocka_unit_test(a_random_air_matches_the_definition),
        cmocka_unit_test(an_element_of_m31_that_is_not_one_of_babybear_is_refused),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
