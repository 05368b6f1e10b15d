/* Random lookups against their definition. quern-stwo's tests compare whole traces and proofs with Stwo's. */
#include "support/random.h"
#include "tests/support/secure.h"

enum { COLUMNS = 6, STEPS = 120, FRACTIONS = 7, TERMS = 40, BATCHES = 4 };

static const uint64_t P = QUERN_M31_P;

struct lookups {
    quern_air_step steps[STEPS];
    quern_logup_term terms[FRACTIONS][2][TERMS];
    quern_logup_fraction fractions[FRACTIONS];
    quern_logup logup;
};

/* The wide denominators share so many values that some must wait in memory. */
static void draw_lookups(struct lookups *l, uint64_t seed, unsigned log_trace_size) {
    static const uint32_t batches[FRACTIONS] = {0, 0, 0, 1, 2, 2, 3};
    struct qn_random random = qn_random_from(seed);
    for (uint32_t s = 0; s < STEPS; s++) {
        const uint32_t a = (uint32_t)qn_random_next(&random), b = (uint32_t)qn_random_next(&random);
        l->steps[s] = s < 2 * COLUMNS    ? (quern_air_step){QUERN_AIR_COLUMN, s / 2, s % 2 * (b % 7 - 3)}
                      : s == 2 * COLUMNS ? (quern_air_step){QUERN_AIR_CONSTANT, a % QUERN_M31_P, 0}
                                         : (quern_air_step){QUERN_AIR_ADD + s % 3, a % s, b % s};
    }
    for (size_t f = 0; f < FRACTIONS; f++) {
        for (size_t k = 0; k < (size_t)2 * TERMS; k++)
            l->terms[f][k % 2][k / 2] = (quern_logup_term){(uint32_t)(qn_random_next(&random) % STEPS),
                                                           random_qm31(qn_random_next(&random))};
        const quern_qm31 constant = random_qm31(qn_random_next(&random));
        quern_logup_term *top = l->terms[f][0];
        top[1].weight = plain_m31(top[1].weight.c[0]);
        const quern_logup_form numerators[] = {{NULL, 0, plain_m31(constant.c[0])},
                                               {top + 1, 1, {{0}}},
                                               {NULL, 0, constant},
                                               {top + 1, 1, {{1}}},
                                               {top, 3, constant}};
        l->fractions[f] = (quern_logup_fraction){numerators[(seed + f) % QN_COUNT(numerators)],
                                                 {l->terms[f][1], f % 2 ? TERMS : f, constant},
                                                 batches[f]};
    }
    l->logup = (quern_logup){l->steps, STEPS, l->fractions, FRACTIONS, log_trace_size};
}

/* Point k of a canonic coset is (2k + 1) times its first. The domain has the even ones, and then the odd ones
 * backwards, and is stored in bit-reversed order. */
static size_t row_of_point(uint64_t point, unsigned log_rows) {
    const uint64_t rows = qn_bit(log_rows), k = point % rows, place = k % 2 ? rows - (k + 1) / 2 : k / 2;
    size_t row = 0;
    for (unsigned bit = 0; bit < log_rows; bit++)
        row = row << 1 | (place >> bit & 1);
    return row;
}

struct domain {
    unsigned log_rows, log_step; /* a step of the trace is 2^log_step points */
    uint32_t *columns, *interaction;
};

static quern_qm31 form_value(const quern_logup_form *form, const uint64_t *values) {
    quern_qm31 sum = form->constant;
    for (size_t k = 0; k < form->count; k++)
        sum = plain_add(sum,
                        plain_mul(form->terms[k].weight, plain_m31((uint32_t)values[form->terms[k].step])));
    return sum;
}

static quern_qm31 cell(const struct domain *d, size_t batch, uint64_t point) {
    quern_qm31 value;
    for (size_t c = 0; c < 4; c++)
        value.c[c] = d->interaction[((4 * batch + c) << d->log_rows) + row_of_point(point, d->log_rows)];
    return value;
}

/* For each batch, its gain times its denominator, less its numerator. */
static void constraints_at(quern_qm31 *out, const struct lookups *l, const struct domain *d, uint64_t point,
                           quern_qm31 claimed_sum) {
    uint64_t values[STEPS];
    for (size_t s = 0; s < STEPS; s++) {
        const quern_air_step step = l->steps[s];
        const size_t row = row_of_point(point + ((uint64_t)step.b << d->log_step), d->log_rows);
        values[s] = step.kind == QUERN_AIR_COLUMN     ? d->columns[((size_t)step.a << d->log_rows) + row]
                    : step.kind == QUERN_AIR_CONSTANT ? step.a
                    : step.kind == QUERN_AIR_ADD      ? (values[step.a] + values[step.b]) % P
                    : step.kind == QUERN_AIR_SUBTRACT ? (values[step.a] + P - values[step.b]) % P
                                                      : values[step.a] * values[step.b] % P;
    }
    const quern_qm31 mean = plain_mul(claimed_sum, plain_m31(1U << (31 - l->logup.log_trace_size)));
    for (size_t batch = 0, f = 0; batch < BATCHES; batch++) {
        quern_qm31 top = {{0}}, bottom = {{1}}, gain = cell(d, batch, point);
        for (; f < FRACTIONS && l->fractions[f].batch == batch; f++) {
            const quern_qm31 denominator = form_value(&l->fractions[f].denominator, values);
            top = plain_add(plain_mul(top, denominator),
                            plain_mul(bottom, form_value(&l->fractions[f].numerator, values)));
            bottom = plain_mul(bottom, denominator);
        }
        if (batch > 0)
            gain = plain_sub(gain, cell(d, batch - 1, point));
        if (batch == BATCHES - 1)
            gain = plain_add(plain_sub(gain, cell(d, batch, point - qn_bit(d->log_step))), mean);
        out[batch] = plain_sub(plain_mul(gain, bottom), top);
    }
}

/* Gives the whole of `count` random columns that lie one after another. */
static quern_slice make_columns(struct fixture *f, uint64_t seed, void *columns, size_t count, size_t rows) {
    const quern_slice all = random_in(f, seed, count * rows);
    for (size_t c = 0; c < count; c++)
        ((quern_slice *)columns)[c] = (quern_slice){all.buffer, 4 * c * rows, 4 * rows};
    return all;
}

/* The constraints fix every column but for a constant in the last, which its end fixes. */
static void a_trace_meets_its_constraints_and_ends_at_zero(void **state) {
    static const unsigned log_sizes[] = {1, 2, 3, 4, 5, 7, 9, 11};
    for (size_t k = 0; k < QN_COUNT(log_sizes); k++) {
        const size_t rows = qn_bit(log_sizes[k]);
        struct lookups l;
        quern_slice columns[COLUMNS];
        quern_secure_column interaction[BATCHES];
        quern_qm31 claimed_sum, values[BATCHES];
        static const quern_qm31 zeros[BATCHES];
        const quern_slice trace = make_columns(*state, k, columns, COLUMNS, rows),
                          written = make_columns(*state, 0, interaction, (size_t)4 * BATCHES, rows);
        draw_lookups(&l, k, log_sizes[k]);
        assert_ok(quern_logup_trace(interaction, &claimed_sum, &l.logup, columns, COLUMNS));
        const struct domain d = {log_sizes[k], 0, words_of_slice(trace), words_of_slice(written)};
        for (size_t point = 0; point < rows; point++) {
            constraints_at(values, &l, &d, point, claimed_sum);
            assert_memory_equal(values, zeros, sizeof zeros);
        }
        const quern_qm31 end = cell(&d, BATCHES - 1, rows - 1);
        assert_qm31_equal(end, zeros[0]);
        assert_untouched(trace, k);
        free(d.columns);
        free(d.interaction);
    }
}

/* test_air.c checks the division by the vanishing polynomial, so four constraints that are columns do it
 * here.
 */
static void add_quotients(struct fixture *f, const quern_secure_column *sum, const uint32_t *words,
                          unsigned log_trace_size) {
    static const quern_qm31 units[] = {{{1}}, {{0, 1}}, {{0, 0, 1}}, {{0, 0, 0, 1}}};
    const uint64_t bytes = sum->coordinates->bytes;
    const quern_slice all = words_in(f, words, bytes);
    quern_air_step steps[8];
    quern_slice columns[4];
    for (uint32_t c = 0; c < 4; c++) {
        steps[c] = (quern_air_step){QUERN_AIR_COLUMN, c, 0};
        steps[4 + c] = (quern_air_step){QUERN_AIR_CONSTRAINT, c, 0};
        columns[c] = (quern_slice){all.buffer, c * bytes, bytes};
    }
    assert_ok(quern_air_accumulate(sum, &(quern_air){steps, 8, units, 4, log_trace_size}, columns, 4, 0));
}

static void constraints_on_a_larger_domain_match_the_definition(void **state) {
    static const unsigned shapes[][2] = {{1, 1}, {1, 2}, {3, 1}, {4, 2}, {7, 1}, {8, 3}};
    const quern_qm31 weights[BATCHES] = {random_qm31(1), random_qm31(2), random_qm31(3), random_qm31(4)},
                     claimed_sum = random_qm31(5);
    for (size_t k = 0; k < QN_COUNT(shapes); k++) {
        const unsigned log_rows = shapes[k][0] + shapes[k][1];
        const size_t rows = qn_bit(log_rows);
        struct lookups l;
        quern_slice columns[COLUMNS];
        quern_secure_column interaction[BATCHES], sum, wanted;
        const quern_slice ours = make_columns(*state, 7, &sum, 4, rows),
                          theirs = make_columns(*state, 7, &wanted, 4, rows);
        const struct domain d = {
            log_rows, shapes[k][1], words_of_slice(make_columns(*state, k, columns, COLUMNS, rows)),
            words_of_slice(make_columns(*state, 9, interaction, (size_t)4 * BATCHES, rows))};
        draw_lookups(&l, k, shapes[k][0]);
        assert_ok(
            quern_logup_accumulate(&sum, &l.logup, interaction, weights, claimed_sum, columns, COLUMNS, 0));
        uint32_t *words = words_of_slice(ours);
        for (size_t point = 0; point < rows; point++) {
            quern_qm31 values[BATCHES], total = {{0}};
            constraints_at(values, &l, &d, point, claimed_sum);
            for (size_t batch = 0; batch < BATCHES; batch++)
                total = plain_add(total, plain_mul(values[batch], weights[batch]));
            for (size_t c = 0; c < 4; c++)
                words[c * rows + row_of_point(point, log_rows)] = total.c[c];
        }
        add_quotients(*state, &wanted, words, shapes[k][0]);
        free(words);
        words = words_of_slice(theirs);
        assert_slice_holds(ours, words);
        free(words);
        free(d.columns);
        free(d.interaction);
    }
}

/* The denominator is a column, so the lanes past the end of a short one hold zeros, which must not count. */
static void one_zero_denominator_is_rejected(void **state) {
    static const quern_air_step step = {QUERN_AIR_COLUMN, 0, 0};
    static const quern_logup_term term = {0, {{0, 0, 1}}};
    static const quern_logup_fraction fractions[] = {{{NULL, 0, {{1}}}, {NULL, 0, {{2}}}, 0},
                                                     {{NULL, 0, {{0}}}, {&term, 1, {{0}}}, 0}};
    for (unsigned log_rows = 1; log_rows <= 10; log_rows += 3) {
        const size_t rows = qn_bit(log_rows);
        const quern_logup logup = {&step, 1, fractions, 2, log_rows};
        const quern_slice column = constant_in(*state, 5, rows);
        const quern_secure_column interaction = secure_in(*state, 1, rows);
        quern_qm31 sum;
        assert_ok(quern_logup_trace(&interaction, &sum, &logup, &column, 1));
        assert_qm31_equal(sum, plain_m31((uint32_t)rows / 2));
        assert_ok(quern_buffer_fill(column.buffer, 4 * (rows - 1), 0, 4, NULL));
        assert_refused(quern_logup_trace(&interaction, &sum, &logup, &column, 1), QUERN_REJECTED,
                       "denominator is zero");
    }
}

static void bad_lookups_are_refused_with_the_outputs_untouched(void **state) {
    static const quern_air_step steps[] = {{QUERN_AIR_COLUMN, 0, 0}, {QUERN_AIR_CONSTRAINT, 0, 0}};
    static const quern_logup_term terms[] = {{1, {{1}}}, {2, {{1}}}, {0, {{0, QUERN_M31_P}}}};
    const quern_logup_form one = {NULL, 0, {{1}}};
    const struct {
        quern_logup_fraction fraction;
        unsigned log_trace_size;
        const char *cause;
    } cases[] = {{{one, {terms, 1, {{0}}}, 0}, 2, "step 1, which has no value"},
                 {{{terms + 1, 1, {{0}}}, one, 0}, 2, "step 2, which has no value"},
                 {{one, {terms + 2, 1, {{0}}}, 0}, 2, "a term's weight"},
                 {{one, {NULL, 0, {{QUERN_M31_P}}}, 0}, 2, "a fraction's constant"},
                 {{one, {NULL, 1, {{0}}}, 0}, 2, "NULL"},
                 {{one, one, 1}, 2, "count up from 0"},
                 {{one, one, 0}, 0, "from 2 to"},
                 {{one, one, 0}, 3, "the trace's length"}};
    const quern_slice column = random_in(*state, 9, 4);
    const quern_secure_column out = secure_in(*state, 1, 4), other = secure_in(*state, 5, 4);
    quern_qm31 sum = {{0}};
    for (size_t k = 0; k < QN_COUNT(cases); k++) {
        const quern_logup logup = {steps, 2, &cases[k].fraction, 1, cases[k].log_trace_size};
        assert_refused(quern_logup_trace(&out, &sum, &logup, &column, 1), QUERN_INVALID, cases[k].cause);
    }
    quern_logup logup = {steps, 2, &(quern_logup_fraction){one, one, 0}, 1, 2};
    assert_refused(quern_logup_trace(&out, &sum, &logup, out.coordinates, 1), QUERN_INVALID, "overlap");
    assert_refused(quern_logup_accumulate(&out, &logup, &other, &sum, sum, &column, 1, 1), QUERN_INVALID,
                   "longer than the trace");
    logup.fraction_count = 0;
    assert_refused(quern_logup_trace(&out, &sum, &logup, &column, 1), QUERN_INVALID, "at least one fraction");
    assert_int_equal(quern_logup_need(&logup), 0);
    for (size_t c = 0; c < 4; c++)
        assert_untouched(out.coordinates[c], 1 + c);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        fixture_test(a_trace_meets_its_constraints_and_ends_at_zero),
        fixture_test(constraints_on_a_larger_domain_match_the_definition),
        fixture_test(one_zero_denominator_is_rejected),
        fixture_test(bad_lookups_are_refused_with_the_outputs_untouched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
