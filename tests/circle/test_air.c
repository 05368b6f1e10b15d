/* Random AIRs against an evaluation from the definitions, which finds rows by their points on the circle. */
#include "quern/circle.h"
#include "support/random.h"
#include "tests/support/secure.h"

enum { COLUMNS = 70, MOST_STEPS = 2000 };

static const uint64_t P = QUERN_M31_P, ORDER = 1ULL << 31;

static uint64_t power(uint64_t x, uint64_t exponent) {
    uint64_t result = 1;
    for (; exponent; exponent /= 2, x = x * x % P)
        result = exponent & 1 ? result * x % P : result;
    return result;
}

/* Of the generator times `index`. */
static uint64_t x_of(uint64_t index) {
    uint64_t x = 1, y = 0, gx = 2, gy = 1268011823;
    for (; index; index /= 2) {
        const uint64_t sum[2] = {(x * gx + (P - y) * gy) % P, (x * gy + y * gx) % P};
        x = index & 1 ? sum[0] : x;
        y = index & 1 ? sum[1] : y;
        gy = 2 * gx % P * gy % P;
        gx = (2 * gx % P * gx + P - 1) % P;
    }
    return x;
}

static uint64_t index_of_row(uint64_t row, unsigned log_domain) {
    uint64_t place = 0;
    for (unsigned bit = 1; bit < log_domain; bit++)
        place = place << 1 | (row >> bit & 1);
    const uint64_t index = (4 * place + 1) << (30 - log_domain);
    return row & 1 ? ORDER - index : index;
}

struct shape {
    unsigned log_trace_size, log_rows, log_blowup;
};

static uint32_t column_value(const uint32_t *columns, struct shape shape, const quern_air_step *step,
                             uint64_t row) {
    const unsigned log_domain = shape.log_rows + shape.log_blowup;
    const uint64_t wanted =
        (index_of_row(row, log_domain) + ((uint64_t)step->b << (31 - shape.log_trace_size))) % ORDER;
    for (row = step->b ? 0 : row; index_of_row(row, log_domain) != wanted;)
        row++;
    return columns[((uint64_t)step->a << shape.log_rows) + row];
}

static void accumulate_row(uint32_t *sum, const quern_air *air, const uint32_t *columns, struct shape shape,
                           uint64_t row) {
    static uint64_t values[MOST_STEPS];
    const uint64_t doubled =
        (index_of_row(row, shape.log_rows + shape.log_blowup) << (shape.log_trace_size - 1)) % ORDER;
    const uint64_t inverse = power(x_of(doubled), P - 2);
    const quern_qm31 *weight = air->weights;
    for (size_t s = 0; s < air->step_count; s++) {
        const quern_air_step *step = &air->steps[s];
        if (step->kind <= QUERN_AIR_CONSTANT) {
            values[s] = step->kind == QUERN_AIR_COLUMN ? column_value(columns, shape, step, row) : step->a;
            continue;
        }
        const uint64_t a = values[step->a], b = values[step->b];
        values[s] = (step->kind == QUERN_AIR_ADD        ? a + b
                     : step->kind == QUERN_AIR_SUBTRACT ? a + P - b
                                                        : a * b) %
                    P;
        for (uint64_t c = 0; c < 4 && step->kind == QUERN_AIR_CONSTRAINT; c++) {
            uint32_t *word = &sum[(c << shape.log_rows) + row];
            *word = (uint32_t)((*word + a * inverse % P * weight->c[c]) % P);
        }
        weight += step->kind == QUERN_AIR_CONSTRAINT;
    }
}

/* Mostly a recent value, and sometimes a distant one. */
static uint32_t earlier_value(struct qn_random *random, const quern_air_step *steps, uint32_t before) {
    for (;;) {
        const uint64_t draw = qn_random_next(random), reach = draw % 8 ? 1 + draw % 8 / 2 : before;
        const uint32_t step = before - 1 - (uint32_t)((draw >> 8) % (reach < before ? reach : before));
        if (steps[step].kind != QUERN_AIR_CONSTRAINT)
            return step;
    }
}

static quern_air random_air(uint64_t seed, uint32_t count, struct shape shape, const uint32_t *weights) {
    static quern_air_step steps[MOST_STEPS];
    struct qn_random random = qn_random_from(seed);
    quern_air air = {steps, count, (const quern_qm31 *)weights, 0, shape.log_trace_size};
    for (uint32_t s = 0; s < count; s++) {
        const uint64_t draw = qn_random_next(&random);
        const uint32_t kind = s == 0 ? QUERN_AIR_COLUMN : (uint32_t)(draw % 6),
                       number = (uint32_t)(draw >> 32);
        const bool moved = shape.log_rows > shape.log_trace_size && (draw >> 8) % 16 == 0;
        if (kind == QUERN_AIR_COLUMN)
            steps[s] = (quern_air_step){kind, number % COLUMNS, moved ? number % 7 - 3 : 0};
        else if (kind == QUERN_AIR_CONSTANT)
            steps[s] = (quern_air_step){kind, (uint32_t)((number % 2 ? number : P - 1 + number % 3) % P), 0};
        else
            steps[s] =
                (quern_air_step){kind, earlier_value(&random, steps, s), earlier_value(&random, steps, s)};
        air.weight_count += kind == QUERN_AIR_CONSTRAINT;
    }
    return air;
}

static quern_secure_column split(quern_slice slice, quern_slice *columns, size_t count) {
    for (size_t c = 0; c < count; c++)
        columns[c] = (quern_slice){slice.buffer, c * (slice.bytes / count), slice.bytes / count};
    return (quern_secure_column){{columns[0], columns[1], columns[2], columns[3]}};
}

static void assert_matches_definition(quern_context *context, const quern_air *air, struct shape shape,
                                      uint64_t seed) {
    const size_t rows = (size_t)1 << shape.log_rows;
    uint32_t *words = random_m31s(seed, COLUMNS * rows), *wanted = random_m31s(seed + 100, 4 * rows);
    const quern_slice trace = slice_of_words(context, words, COLUMNS * rows),
                      all = slice_of_words(context, wanted, 4 * rows);
    quern_slice columns[COLUMNS];
    const quern_secure_column sum = split(all, columns, 4);
    split(trace, columns, COLUMNS);
    const uint64_t held = restart_peak(context);
    assert_ok(quern_air_accumulate(&sum, air, columns, COLUMNS, shape.log_blowup));
    assert_in_range(peak_of(context), held,
                    held + quern_air_need(air) +
                        quern_circle_twiddles_need(shape.log_rows + shape.log_blowup));
    for (uint64_t row = 0; row < rows; row++)
        accumulate_row(wanted, air, words, shape, row);
    assert_slice_holds(all, wanted);
    quern_buffer_destroy(trace.buffer);
    quern_buffer_destroy(all.buffer);
    free(words);
    free(wanted);
}

static void random_airs_match_the_definition(void **state) {
    static const struct shape shapes[] = {{1, 1, 1}, {1, 2, 0}, {1, 3, 2}, {3, 3, 1},
                                          {3, 4, 0}, {4, 6, 1}, {6, 7, 0}, {7, 10, 1}};
    uint32_t *weights = random_m31s(1, (size_t)4 * MOST_STEPS);
    for (unsigned k = 0; k < 32; k++) {
        const quern_air air =
            random_air(k, (uint32_t[]){0, 12, 200, MOST_STEPS}[k / 8], shapes[k % 8], weights);
        assert_matches_definition(*state, &air, shapes[k % 8], k);
    }
    free(weights);
}

/* A chain of products, which constraints take from its end back, so that no order of the steps helps. With
 * the last shape there are more rows than the slots serve at once. */
static void a_thousand_values_may_be_alive(void **state) {
    enum { LIVE = MOST_STEPS / 2 };
    static const struct shape shapes[] = {{1, 1, 1}, {4, 5, 0}, {2, 11, 0}};
    static quern_air_step steps[MOST_STEPS] = {{QUERN_AIR_COLUMN, 0, 0}, {QUERN_AIR_COLUMN, 1, 0}};
    uint32_t *weights = random_m31s(1, (size_t)4 * LIVE);
    for (uint32_t k = 0; k < LIVE; k++) {
        if (k >= 2)
            steps[k] = (quern_air_step){k % 2 ? QUERN_AIR_MULTIPLY : QUERN_AIR_ADD, k - 1, k - 2};
        steps[MOST_STEPS - 1 - k] = (quern_air_step){QUERN_AIR_CONSTRAINT, k, 0};
    }
    for (size_t k = 0; k < QN_COUNT(shapes); k++) {
        const quern_air air = {steps, MOST_STEPS, (const quern_qm31 *)weights, LIVE,
                               shapes[k].log_trace_size};
        assert_matches_definition(*state, &air, shapes[k], k);
    }
    free(weights);
}

static void bad_airs_are_refused_with_the_sum_untouched(void **state) {
    quern_air_step steps[2] = {{QUERN_AIR_COLUMN, 0, 0}};
    uint32_t *words = random_m31s(1, 16);
    const quern_slice all = slice_of_words(*state, words, 16), column = random_slice(*state, 2, 4);
    quern_slice parts[4];
    const quern_secure_column sum = split(all, parts, 4);
    static const struct {
        quern_air_step step;
        const char *cause;
    } cases[] = {{{9, 0, 0}, "no known kind"},
                 {{QUERN_AIR_COLUMN, 1, 0}, "column 1 of 1"},
                 {{QUERN_AIR_CONSTANT, QUERN_M31_P, 0}, "not below p"},
                 {{QUERN_AIR_ADD, 0, 1}, "earlier step"},
                 {{QUERN_AIR_CONSTRAINT, 0, 0}, "1 constraints and 0 weights"}};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        steps[1] = cases[k].step;
        assert_refused(quern_air_accumulate(&sum, &(quern_air){steps, 2, NULL, 0, 1}, &column, 1, 0),
                       QUERN_INVALID, cases[k].cause);
    }
    assert_refused(quern_air_accumulate(&sum, &(quern_air){steps, 1, NULL, 0, 2}, &column, 1, 0),
                   QUERN_INVALID, "larger than the trace");
    assert_slice_holds(all, words);
    quern_buffer_destroy(all.buffer);
    quern_buffer_destroy(column.buffer);
    free(words);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_airs_match_the_definition),
        cmocka_unit_test(a_thousand_values_may_be_alive),
        cmocka_unit_test(bad_airs_are_refused_with_the_sum_untouched),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
