/* Multilinear folds, eq tables and GKR, against Stwo's answers and the definitions. */
#include "quern/circle.h"

#include "support/bits.h"
#include "tests/support/testing.h"
#include "tests/support/words.h"

enum { KINDS = 4 };
static const int64_t P = QUERN_M31_P;

static quern_qm31 add(quern_qm31 a, int64_t times, quern_qm31 b) {
    for (int k = 0; k < 4; k++)
        a.c[k] = (uint32_t)((a.c[k] + (times + P) % P * b.c[k]) % P);
    return a;
}

/* From the products of the basis 1, i, u, iu. */
static quern_qm31 mul(quern_qm31 a, quern_qm31 b) {
    quern_qm31 product = {{0}};
    for (int j = 0; j < 4; j++) {
        for (int k = 0; k < 4; k++) {
            quern_qm31 unit = {{0}};
            const int64_t term = (int64_t)a.c[j] * b.c[k] % P * (j & k & 1 ? -1 : 1);
            unit.c[j ^ k] = j & k & 2 ? 2 : 1;
            if (j & k & 2)
                unit.c[j ^ k ^ 1] = (j ^ k) & 1 ? P - 1 : 1;
            product = add(product, term, unit);
        }
    }
    return product;
}

/* The inputs of tests/circle/oracle/src/bin/mle.rs, and room for results. */
struct inputs {
    unsigned n;
    quern_slice values, secure, base, table, out[2];
    quern_qm31 *numbers; /* a factor, and then y */
};

static struct inputs inputs_of(quern_context *context, unsigned n) {
    const size_t count = qn_bit(n), half = qn_max(count / 2, 1);
    return (struct inputs){n,
                           random_slice(context, n, 4 * count),
                           random_slice(context, n + 100, 4 * count),
                           random_slice(context, n + 100, count),
                           slice_of_words(context, NULL, 4 * count),
                           {slice_of_words(context, NULL, 4 * half), slice_of_words(context, NULL, 4 * half)},
                           (quern_qm31 *)random_m31s(n + 200, 4 * ((size_t)n + 1))};
}

static void release(const struct inputs *in) {
    const quern_slice slices[] = {in->values, in->secure, in->base, in->table, in->out[0], in->out[1]};
    for (size_t i = 0; i < QN_COUNT(slices); i++)
        quern_buffer_destroy(slices[i].buffer);
    free(in->numbers);
}

static quern_slice part(quern_slice slice, uint64_t offset, uint64_t bytes) {
    return (quern_slice){slice.buffer, slice.offset + offset, bytes};
}

static quern_gkr_layer layer_of(const struct inputs *in, unsigned kind) {
    const quern_slice numerators[KINDS] = {{0}, in->secure, in->base, {0}};
    return (quern_gkr_layer){(quern_gkr_kind)kind, in->values, numerators[kind]};
}

static quern_gkr_layer next_of(const struct inputs *in, unsigned kind) {
    return (quern_gkr_layer){kind ? QUERN_GKR_LOGUP_GENERIC : QUERN_GKR_GRAND_PRODUCT, in->out[0],
                             in->out[1]};
}

/* Stwo's table for a round has 1 - y[0] as its scale. */
static void check_rounds(quern_context *context, const struct inputs *in, const json_t *answers) {
    const quern_qm31 *y = in->numbers + 1;
    assert_ok(quern_mle_eq_table(part(in->table, 0, in->table.bytes / 4), y + 1, in->n - 2,
                                 add((quern_qm31){{1}}, -1, y[0])));
    for (unsigned kind = 0; kind < KINDS; kind++) {
        const quern_gkr_layer layer = layer_of(in, kind);
        quern_qm31 sums[2];
        assert_ok(quern_gkr_round_sums(sums, &layer, in->table, in->numbers[0]));
        const quern_slice slice = slice_of_words(context, (const uint32_t *)sums, 8);
        assert_digest(&slice, 1, json_array_get(answers, kind));
        quern_buffer_destroy(slice.buffer);
    }
}

static void check_halvings(const struct inputs *in, const json_t *answers) {
    for (unsigned kind = 0; kind < KINDS; kind++) {
        const quern_gkr_layer layer = layer_of(in, kind), next = next_of(in, kind);
        assert_ok(quern_gkr_next_layer(&next, &layer));
        assert_digest(in->out, kind ? 2 : 1, json_array_get(json_object_get(answers, "next"), kind));
    }
    assert_ok(quern_mle_fold_base(in->out[0], in->base, in->numbers[0]));
    assert_digest(in->out, 1, json_object_get(answers, "fold_base"));
    assert_ok(quern_mle_fold(in->out[0], in->values, in->numbers[0]));
    assert_digest(in->out, 1, json_object_get(answers, "fold"));
    const quern_slice half = part(in->values, in->n % 2 * in->out[0].bytes, in->out[0].bytes);
    assert_ok(quern_mle_fold(half, in->values, in->numbers[0]));
    assert_digest(&half, 1, json_object_get(answers, "fold"));
}

static void every_size_matches_stwo(void **state) {
    json_t *cases = load_answers("mle");
    assert_int_equal(json_array_size(cases), 18);
    for (unsigned n = 0; n < json_array_size(cases); n++) {
        const json_t *answers = json_array_get(cases, n);
        const struct inputs in = inputs_of(*state, n);
        assert_ok(quern_mle_eq_table(in.table, in.numbers + 1, n, in.numbers[0]));
        assert_digest(&in.table, 1, json_object_get(answers, "eq"));
        if (n > 1)
            check_rounds(*state, &in, json_object_get(answers, "sums"));
        if (n > 0)
            check_halvings(&in, answers);
        release(&in);
    }
    json_decref(cases);
}

/* Folding the table of eq(x, y) at each x[k] in turn leaves eq(x, y). */
static void folds_evaluate_an_eq_table(void **state) {
    enum { N = 19 };
    const quern_qm31 one = {{1}};
    quern_qm31 *x = (quern_qm31 *)random_m31s(1, 8 * (size_t)N), *y = x + N,
               expected = {{P - 1, P - 1, P - 1, P - 1}};
    y[3] = x[7] = expected, y[4] = one, y[N - 1] = x[0] = (quern_qm31){{0}};
    quern_slice table = slice_of_words(*state, NULL, 4 * qn_bit(N));
    assert_ok(quern_mle_eq_table(table, y, N, expected));
    for (int k = 0; k < N; k++, table.bytes /= 2) {
        assert_ok(quern_mle_fold(part(table, 0, table.bytes / 2), table, x[k]));
        expected = mul(expected, add(mul(x[k], y[k]), 1, mul(add(one, -1, x[k]), add(one, -1, y[k]))));
    }
    assert_slice_holds(table, expected.c);
    quern_buffer_destroy(table.buffer);
    free(x);
}

/* With every word at p - 1, and enough gates that a round's groups take several steps on a GPU. */
static void a_long_round_of_the_largest_words_is_exact(void **state) {
    const size_t gates = qn_bit(20), count = 16 * gates;
    uint32_t *words = malloc(count * sizeof *words);
    assert_non_null(words);
    for (size_t i = 0; i < count; i++)
        words[i] = P - 1;
    const quern_slice slice = slice_of_words(*state, words, count);
    const quern_qm31 a = {{P - 1, P - 1, P - 1, P - 1}}, square = mul(a, a);
    const quern_qm31 term = mul(a, add(mul(a, square), 2, square));
    const quern_qm31 expected = add((quern_qm31){{0}}, (int64_t)gates, term);
    quern_qm31 sums[2];
    assert_ok(
        quern_gkr_round_sums(sums, &(quern_gkr_layer){QUERN_GKR_LOGUP_GENERIC, slice, slice}, slice, a));
    assert_memory_equal(&sums[0], &expected, sizeof expected);
    assert_memory_equal(&sums[1], &expected, sizeof expected);
    quern_buffer_destroy(slice.buffer);
    free(words);
}

static void refuse_folds_and_tables(const struct inputs *in, quern_slice foreign) {
    const quern_qm31 x = in->numbers[0], bad[4] = {{{0}}, {{0}}, {{0, 0, 0, P}}};
    const quern_slice out = in->out[0], values = in->values;
    assert_refused(quern_mle_fold(out, (quern_slice){0}, x), QUERN_INVALID, "no buffer");
    assert_refused(quern_mle_fold(out, part(values, 0, 16), x), QUERN_INVALID, "from 2 to");
    assert_refused(quern_mle_fold(part(out, 0, 48), part(values, 0, 96), x), QUERN_INVALID, "power of two");
    assert_refused(quern_mle_fold(out, in->base, x), QUERN_INVALID, "must have 32 bytes");
    assert_refused(quern_mle_fold(out, part(values, 16, 256), x), QUERN_INVALID, "within a buffer");
    assert_refused(quern_mle_fold(part(values, 16, 128), values, x), QUERN_INVALID, "overlaps");
    assert_refused(quern_mle_fold_base(part(values, 0, 128), part(values, 0, 64), x), QUERN_INVALID,
                   "overlaps");
    assert_refused(quern_mle_fold(foreign, values, x), QUERN_INVALID, "different contexts");
    assert_refused(quern_mle_fold(out, values, bad[2]), QUERN_INVALID, "not below");
    assert_refused(quern_mle_eq_table(values, in->numbers, 3, x), QUERN_INVALID, "must have 128 bytes");
    assert_refused(quern_mle_eq_table(values, in->numbers, 64, x), QUERN_INVALID, "at most 32");
    assert_refused(quern_mle_eq_table(values, NULL, 4, x), QUERN_INVALID, "NULL");
    assert_refused(quern_mle_eq_table(values, bad, 4, x), QUERN_INVALID, "y[2]");
    assert_refused(quern_mle_eq_table(values, in->numbers, 4, bad[2]), QUERN_INVALID, "scale");
}

static void refuse_layers(const struct inputs *in) {
    const quern_qm31 x = in->numbers[0];
    const quern_gkr_layer layer = layer_of(in, 1), next = next_of(in, 1), product = next_of(in, 0);
    const quern_gkr_layer factors = layer_of(in, 0), uneven = {layer.kind, in->values, in->base};
    const quern_gkr_layer pair = {product.kind, part(in->values, 0, 32), {0}},
                          twice = {next.kind, in->out[0], in->out[0]};
    quern_qm31 sums[2];
    assert_refused(quern_gkr_next_layer(&next, NULL), QUERN_INVALID, "NULL");
    assert_refused(quern_gkr_next_layer(&product, &layer), QUERN_INVALID, "LOGUP_GENERIC");
    assert_refused(quern_gkr_next_layer(&next, &factors), QUERN_INVALID, "GRAND_PRODUCT");
    assert_refused(quern_gkr_next_layer(&next, &uneven), QUERN_INVALID, "numerators must have 256 bytes");
    assert_refused(quern_gkr_next_layer(&product, &pair), QUERN_INVALID, "must have 16 bytes");
    assert_refused(quern_gkr_next_layer(&twice, &layer), QUERN_INVALID, "overlaps");
    assert_refused(quern_gkr_round_sums(NULL, &layer, in->table, x), QUERN_INVALID, "NULL");
    assert_refused(quern_gkr_round_sums(sums, &pair, in->table, x), QUERN_INVALID, "from 4 to");
    assert_refused(quern_gkr_round_sums(sums, &layer, part(in->table, 0, 48), x), QUERN_INVALID,
                   "at least 64");
    assert_refused(quern_gkr_round_sums(sums, &layer, in->table, (quern_qm31){{P}}), QUERN_INVALID, "lambda");
}

static void bad_arguments_are_refused_and_change_nothing(void **state) {
    quern_context *other = context_with((quern_options){.device = "cpu"});
    const quern_slice foreign = random_slice(other, 1, 32);
    const struct inputs in = inputs_of(*state, 4);
    uint32_t *values = words_of_slice(in.values), *out = words_of_slice(in.out[0]);
    refuse_folds_and_tables(&in, foreign);
    refuse_layers(&in);
    assert_slice_holds(in.values, values);
    assert_slice_holds(in.out[0], out);
    free(values), free(out);
    release(&in);
    quern_buffer_destroy(foreign.buffer);
    quern_context_destroy(other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_size_matches_stwo),
        cmocka_unit_test(folds_evaluate_an_eq_table),
        cmocka_unit_test(a_long_round_of_the_largest_words_is_exact),
        cmocka_unit_test(bad_arguments_are_refused_and_change_nothing),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
