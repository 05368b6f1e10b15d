/* The prover's rounds against the sumcheck as it is defined: on whole stacked matrices, in plain integers
 * modulo p, and with challenges that no transcript would draw. */
#include "tests/support/stacked_jobs.h"
#include "tests/support/testing.h"

#include "support/bits.h"
#include "support/random.h"

#define P ((uint64_t)QUERN_BABYBEAR_P)

typedef struct {
    uint64_t c[4];
} number;

static const number zero = {{0}}, one = {{1}};

static number add(number a, number b) {
    for (int k = 0; k < 4; k++)
        a.c[k] = (a.c[k] + b.c[k]) % P;
    return a;
}

static number mul(number a, number b) {
    number product = zero;
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            product.c[(i + j) % 4] += a.c[i] * b.c[j] % P * (i + j < 4 ? 1 : 11);
    return add(product, zero);
}

static number sub(number a, number b) {
    return add(a, mul(b, (number){{P - 1}}));
}

static number power(number a, uint64_t exponent) {
    number result = one;
    for (; exponent; exponent /= 2, a = mul(a, a))
        result = exponent % 2 ? mul(result, a) : result;
    return result;
}

static number root(unsigned log_order) {
    return power((number){{31}}, (P - 1) >> log_order);
}

/* 943718400 is 2^-32. */
static number from_word(uint32_t word) {
    return (number){{word * (uint64_t)943718400 % P}};
}

static number from_api(quern_babybear4 a) {
    return (number){
        {from_word(a.c[0]).c[0], from_word(a.c[1]).c[0], from_word(a.c[2]).c[0], from_word(a.c[3]).c[0]}};
}

static quern_babybear4 to_api(number a) {
    quern_babybear4 element;
    for (int k = 0; k < 4; k++)
        element.c[k] = (uint32_t)((a.c[k] << 32) % P);
    return element;
}

static void assert_same(quern_babybear4 got, number wanted) {
    assert_memory_equal(got.c, to_api(wanted).c, sizeof got);
}

/* At z, the polynomials that are 1 at one point of the subgroup and 0 at the others. */
static void lagrange(number *weights, unsigned log_order, number z) {
    const uint64_t order = qn_bit(log_order);
    const number back = power(root(log_order), order - 1), scale = power((number){{order}}, P - 2);
    for (uint64_t i = 0; i < order; i++, z = mul(z, back)) {
        weights[i] = scale;
        for (unsigned k = 0; k < log_order; k++)
            weights[i] = mul(weights[i], add(one, power(z, qn_bit(k))));
    }
}

/* The stacked matrices end to end, and the weight of each cell in the claim. */
struct sum {
    number *cells, *weights;
    size_t count;
};

static void stack_trace(struct sum *sum, const struct stacked_case *it, size_t i, number lambda,
                        number *factor) {
    const struct stacked_shape *shape = &it->shapes[i];
    const unsigned bits = (unsigned)qn_min(shape->log_height, it->l_skip), spread = it->l_skip - bits;
    const size_t height = qn_bit(shape->log_height);
    number low[1 << QUERN_STACKED_MAX_L_SKIP], *at_r = test_calloc(height, sizeof *at_r);
    lagrange(low, bits, power(from_api(it->r[0]), qn_bit(spread)));
    for (size_t row = 0; row < height; row++) {
        at_r[row] = low[row & qn_low_bits(bits)];
        for (unsigned bit = bits; bit < shape->log_height; bit++) {
            const number r = from_api(it->r[1 + bit - bits]);
            at_r[row] = mul(at_r[row], row >> bit & 1 ? r : sub(one, r));
        }
    }
    for (size_t j = 0; j < shape->width; j++, *factor = mul(*factor, mul(lambda, lambda))) {
        for (size_t row = 0; row < height; row++, sum->count += qn_bit(spread)) {
            const number rotation = shape->rotated ? mul(lambda, at_r[(row + height - 1) % height]) : zero;
            sum->cells[sum->count] = from_word(it->words[i][j * height + row]);
            sum->weights[sum->count] = mul(*factor, add(at_r[row], rotation));
        }
    }
    test_free(at_r);
}

static struct sum stack(const struct stacked_case *it, number lambda) {
    const size_t height = qn_bit(it->l_skip + it->n_stack), count = it->sizes.openings * height;
    struct sum sum = {test_calloc(count + 1, sizeof(number)), test_calloc(count + 1, sizeof(number)), 0};
    number factor = one;
    for (size_t i = 0; i < CASE_TRACES; i++) {
        if (it->shapes[i].width)
            stack_trace(&sum, it, i, lambda, &factor);
        if (i + 1 == CASE_TRACES || it->shapes[i + 1].commitment != it->shapes[i].commitment)
            sum.count = qn_divide_up(sum.count, height) * height;
    }
    assert_int_equal(sum.count, count);
    return sum;
}

/* The sum with its lowest variable bound, which has these weights. Unless `stays`, the sum becomes that. */
static number bind_lowest(struct sum *sum, const number *weights, size_t size, bool stays) {
    number total = zero;
    for (size_t x = 0; x < sum->count / size; x++) {
        number cell = zero, weight = zero;
        for (size_t k = 0; k < size; k++) {
            cell = add(cell, mul(weights[k], sum->cells[x * size + k]));
            weight = add(weight, mul(weights[k], sum->weights[x * size + k]));
        }
        total = add(total, mul(cell, weight));
        if (!stays)
            sum->cells[x] = cell, sum->weights[x] = weight;
    }
    sum->count /= stays ? 1 : size;
    return total;
}

/* If `awkward`, often 0, 1 or a point of the skip domain. */
static number draw(struct qn_random *random, unsigned l_skip, bool awkward) {
    number a;
    for (int k = 0; k < 4; k++)
        a.c[k] = qn_random_next(random) % P;
    const number choices[] = {a, a, power(root(l_skip), a.c[0]), a.c[1] % 2 ? one : zero};
    return choices[awkward ? a.c[2] % 4 : 0];
}

static void compare_first_round(quern_stacked *prover, struct stacked_case *it, struct sum *sum, number z,
                                number u) {
    number weights[1 << QUERN_STACKED_MAX_L_SKIP], value = zero;
    assert_ok(quern_stacked_first_round(prover, it->proof));
    for (size_t k = it->sizes.coefficients; k-- > 0;)
        value = add(mul(value, z), from_api(it->proof[k]));
    lagrange(weights, it->l_skip, z);
    assert_same(to_api(value), bind_lowest(sum, weights, qn_bit(it->l_skip), true));
    assert_ok(quern_stacked_fold(prover, to_api(u)));
    lagrange(weights, it->l_skip, u);
    bind_lowest(sum, weights, qn_bit(it->l_skip), false);
}

static void compare_rounds(quern_context *context, struct stacked_case *it, struct qn_random *random,
                           bool awkward) {
    const number lambda = draw(random, it->l_skip, awkward), z = draw(random, 0, false);
    for (size_t k = 0; k < it->job.point_count; k++)
        it->r[k] = to_api(draw(random, it->l_skip, awkward));
    struct sum sum = stack(it, lambda);
    quern_stacked *prover = NULL;
    assert_ok(quern_stacked_create(context, &it->job, to_api(lambda), &prover));
    compare_first_round(prover, it, &sum, z, draw(random, it->l_skip, awkward));
    for (unsigned round = 0; round < it->n_stack; round++) {
        const number u = draw(random, it->l_skip, awkward);
        quern_babybear4 values[2];
        assert_ok(quern_stacked_round(prover, values));
        assert_same(values[0], bind_lowest(&sum, (number[]){zero, one}, 2, true));
        assert_same(values[1], bind_lowest(&sum, (number[]){{{P - 1}}, {{2}}}, 2, true));
        assert_ok(quern_stacked_fold(prover, to_api(u)));
        bind_lowest(&sum, (number[]){sub(one, u), u}, 2, false);
    }
    assert_ok(quern_stacked_openings(prover, it->proof));
    for (size_t k = 0; k < sum.count; k++)
        assert_same(it->proof[k], sum.cells[k]);
    quern_stacked_destroy(prover);
    test_free(sum.cells);
    test_free(sum.weights);
}

static void random_shapes_follow_the_definition(void **state) {
    for (unsigned seed = 0; seed < 40; seed++) {
        struct qn_random random = qn_random_from(seed);
        struct stacked_case it = {.l_skip = seed % 10, .seed = seed};
        it.n_stack = (unsigned)(qn_random_next(&random) % (12 - it.l_skip));
        for (uint32_t i = 0, log_height = 0; i < 6; i++) {
            const uint32_t tallest = i % 4 ? log_height : it.l_skip + it.n_stack;
            log_height = tallest - (uint32_t)(qn_random_next(&random) % (1 + qn_min(tallest, 4)));
            const uint64_t width = qn_random_next(&random) % (qn_max(log_height, it.l_skip) < 6 ? 140 : 4);
            it.shapes[i] =
                (struct stacked_shape){log_height, (uint32_t)width, qn_random_next(&random) & 1, i / 4};
        }
        assert_ok(open_stacked_case(&it, *state));
        compare_rounds(*state, &it, &random, seed / 10 % 2);
        close_stacked_case(&it);
    }
}

/* The word p - 1 makes every unreduced sum as large as it can be. */
static void the_largest_words_do_not_overflow(void **state) {
    struct qn_random random = qn_random_from(1);
    struct stacked_case it = {.l_skip = 3, .n_stack = 8, .shapes = {{11, 9, true, 0}, {4, 200, true, 0}}};
    assert_ok(open_stacked_case(&it, *state));
    for (size_t i = 0; i < 2; i++) {
        const quern_slice *slice = &it.traces[i].values;
        for (size_t k = 0; k < slice->bytes / sizeof(uint32_t); k++)
            it.words[i][k] = P - 1;
        assert_ok(quern_buffer_write(slice->buffer, 0, it.words[i], slice->bytes, NULL));
    }
    compare_rounds(*state, &it, &random, false);
    close_stacked_case(&it);
}

static void a_job_without_columns_has_a_proof_of_zeros(void **state) {
    struct qn_random random = qn_random_from(1);
    struct stacked_case it = {.l_skip = 2, .n_stack = 3};
    assert_ok(open_stacked_case(&it, *state));
    compare_rounds(*state, &it, &random, false);
    assert_ok(prove_stacked_case(&it, *state, (quern_babybear4[2]){0}));
    close_stacked_case(&it);
}

static void integers_convert_to_memory_form_and_back(void **state) {
    (void)state;
    const uint64_t integers[] = {0, 1, 11, P - 1, P, UINT64_MAX};
    for (size_t k = 0; k < QN_COUNT(integers); k++) {
        const uint32_t element = to_api((number){{integers[k] % P}}).c[0];
        assert_int_equal(quern_babybear_from_integer(integers[k]), element);
        assert_int_equal(quern_babybear_to_integer(element), integers[k] % P);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_shapes_follow_the_definition),
        cmocka_unit_test(the_largest_words_do_not_overflow),
        cmocka_unit_test(a_job_without_columns_has_a_proof_of_zeros),
        cmocka_unit_test(integers_convert_to_memory_form_and_back),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
