/* The probe on the device that QUERN_DEVICE names, against plain C and GMP. */
#include "quern/probe.h"

#include "runtime/context.h"
#include "support/bits.h"
#include "support/random.h"
#include "tests/support/testing.h"

#include <gmp.h>

static const char ORDER[] = "21888242871839275222246405745257275088548364400416034343698204186575808495617";
static const uint64_t P = 0x7FFFFFFF;

static int open_context(void **state) {
    *state = context_with((quern_options){.guard_buffers = true});
    return 0;
}

static int close_context(void **state) {
    quern_context_destroy(*state);
    return 0;
}

/* Half are random, and half are words at which carries and reductions change. */
static uint32_t *words_from(uint64_t seed, size_t count) {
    static const uint32_t edges[] = {0, 1, 0x7FFFFFFE, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFE, ~0U, ~0U};
    struct qn_random random = qn_random_from(seed);
    uint32_t *words = test_calloc(count + 1, sizeof *words);
    for (size_t i = 0; i < count; i++) {
        const uint64_t x = qn_random_next(&random);
        words[i] = x & 8 ? edges[x & 7] : (uint32_t)(x >> 32);
    }
    return words;
}

static quern_buffer *buffer_of(quern_context *context, const uint32_t *words, size_t count) {
    quern_buffer *buffer = NULL;
    assert_ok(quern_buffer_create(context, 4 * count, &buffer));
    assert_ok(quern_buffer_write(buffer, 0, words, 4 * count, NULL));
    return buffer;
}

/* Compares a buffer with what it should hold, and frees both. */
static void settle(quern_buffer *buffer, uint32_t *expected) {
    const uint64_t bytes = quern_buffer_bytes(buffer);
    uint32_t *got = test_malloc(bytes + 1);
    assert_ok(quern_buffer_read(buffer, 0, got, bytes, NULL));
    for (size_t i = 0; i < bytes / 4; i++)
        if (got[i] != expected[i])
            fail_msg("word %zu of %zu is %08x, not %08x", i, (size_t)bytes / 4, got[i], expected[i]);
    test_free(got);
    test_free(expected);
    quern_buffer_destroy(buffer);
}

/* In these each buffer has a word more than the job uses, which must not change. */

static void check_butterfly(quern_context *context, size_t count, uint32_t rounds) {
    uint32_t *words[3];
    quern_buffer *buffers[3];
    for (int i = 0; i < 3; i++) {
        words[i] = words_from(3 * count + i, count + 1);
        buffers[i] = buffer_of(context, words[i], count + 1);
    }
    assert_ok(quern_probe_butterfly(buffers[0], buffers[1], buffers[2], count, rounds));
    for (size_t i = 0; i < count; i++) {
        uint64_t a = words[0][i] % P, b = words[1][i] % P;
        for (uint32_t round = 0; round < rounds; round++) {
            const uint64_t product = b * words[2][i] % P;
            b = (a + P - product) % P;
            a = (a + product) % P;
        }
        words[0][i] = (uint32_t)a;
        words[1][i] = (uint32_t)b;
    }
    for (int i = 0; i < 3; i++)
        settle(buffers[i], words[i]);
}

static void check_histogram(quern_context *context, size_t count, unsigned log_bins) {
    const size_t bin_count = qn_bit(log_bins);
    uint32_t *bins = words_from(log_bins, bin_count + 1), *keys = words_from(count, count + 1);
    quern_buffer *bin_buffer = buffer_of(context, bins, bin_count + 1);
    quern_buffer *key_buffer = buffer_of(context, keys, count + 1);
    assert_ok(quern_probe_histogram(bin_buffer, key_buffer, count, log_bins));
    memset(bins, 0, 4 * bin_count);
    for (size_t i = 0; i < count; i++)
        bins[keys[i] % bin_count]++;
    settle(bin_buffer, bins);
    settle(key_buffer, keys);
}

static void put_number(uint32_t *words, const mpz_t x) {
    memset(words, 0, 32);
    mpz_export(words, NULL, -1, 4, 0, 0, x);
}

/* The first 64 pairs are all pairs of eight numbers at the edges. */
static void put_edges(uint32_t *a, uint32_t *b, size_t count, const mpz_t p) {
    static const int edges[8][2] = {{0, 0}, {0, 1}, {1, -1}, {1, 0}, {2, -1}, {5, 0}, {5, 1}};
    uint32_t numbers[8][8];
    mpz_t x, offset;
    mpz_inits(x, offset, NULL);
    for (int i = 0; i < 7; i++) {
        mpz_set_si(offset, edges[i][1]);
        mpz_mul_si(x, p, edges[i][0]);
        mpz_add(x, x, offset);
        put_number(numbers[i], x);
    }
    memset(numbers[7], 0xFF, 32);
    mpz_clears(x, offset, NULL);
    for (size_t i = 0; i < qn_min(count, 64); i++) {
        memcpy(a + 8 * i, numbers[7 - i % 8], 32);
        memcpy(b + 8 * i, numbers[7 - i / 8], 32);
    }
}

static void check_product(quern_context *context, size_t count, uint32_t rounds) {
    mpz_t p, inverse_r, x, y;
    mpz_inits(p, inverse_r, x, y, NULL);
    mpz_set_str(p, ORDER, 10);
    mpz_setbit(inverse_r, 256);
    mpz_invert(inverse_r, inverse_r, p);
    uint32_t *a = words_from(2 * count, 8 * count + 1), *b = words_from(2 * count + 1, 8 * count + 1);
    put_edges(a, b, count, p);
    quern_buffer *a_buffer = buffer_of(context, a, 8 * count + 1);
    quern_buffer *b_buffer = buffer_of(context, b, 8 * count + 1);
    assert_ok(quern_probe_product(a_buffer, b_buffer, count, rounds));
    for (size_t i = 0; i < count; i++) {
        mpz_import(x, 8, -1, 4, 0, 0, a + 8 * i);
        mpz_import(y, 8, -1, 4, 0, 0, b + 8 * i);
        mpz_mul(y, y, inverse_r);
        mpz_powm_ui(y, y, rounds, p);
        mpz_mul(x, x, y);
        mpz_mod(x, x, p);
        put_number(a + 8 * i, x);
    }
    mpz_clears(p, inverse_r, x, y, NULL);
    settle(a_buffer, a);
    settle(b_buffer, b);
}

static void check_scan(quern_context *context, size_t count) {
    uint32_t *sums = words_from(count, 2 * count + 1), *totals = words_from(count + 1, 2 * count + 1);
    quern_buffer *sum_buffer = buffer_of(context, sums, 2 * count + 1);
    quern_buffer *total_buffer = buffer_of(context, totals, 2 * count + 1);
    assert_ok(quern_probe_scan(sum_buffer, total_buffer, count));
    for (size_t first = 0; first < count; first += 32) {
        uint64_t sum = 0;
        for (size_t i = first; i < qn_min(first + 32, count); i++) {
            sum += sums[2 * i] | (uint64_t)sums[2 * i + 1] << 32;
            memcpy(sums + 2 * i, &sum, sizeof sum);
        }
        for (size_t i = first; i < qn_min(first + 32, count); i++)
            memcpy(totals + 2 * i, &sum, sizeof sum);
    }
    settle(sum_buffer, sums);
    settle(total_buffer, totals);
}

static void check_byte_tiles(quern_context *context, size_t count) {
    uint32_t *sums = words_from(count, 128 * count + 1), *factors = words_from(count + 1, 192 * count + 1);
    quern_buffer *sum_buffer = buffer_of(context, sums, 128 * count + 1);
    quern_buffer *factor_buffer = buffer_of(context, factors, 192 * count + 1);
    assert_ok(quern_probe_byte_tiles(sum_buffer, factor_buffer, count));
    for (size_t i = 0; i < 128 * count; i++) {
        const uint8_t *lines = (const uint8_t *)(factors + i / 128 * 192);
        for (size_t k = 0; k < 32; k++)
            sums[i] += (uint32_t)lines[i / 8 % 16 * 32 + k] * lines[(16 + i % 8) * 32 + k];
    }
    settle(sum_buffer, sums);
    settle(factor_buffer, factors);
}

/* Integers of 24 bits, as doubles: a sum of their products is exact in any order. */
static double *exact_doubles(uint64_t seed, size_t count) {
    struct qn_random random = qn_random_from(seed);
    double *numbers = test_calloc(count, sizeof *numbers);
    for (size_t i = 0; i < count; i++)
        numbers[i] = (double)(qn_random_next(&random) >> 40) - (1 << 23);
    return numbers;
}

static void check_double_tiles(quern_context *context, size_t count) {
    double *sums = exact_doubles(count, 128 * count + 1), *factors = exact_doubles(~count, 192 * count + 1);
    quern_buffer *sum_buffer = buffer_of(context, (uint32_t *)sums, 2 * (128 * count + 1));
    quern_buffer *factor_buffer = buffer_of(context, (uint32_t *)factors, 2 * (192 * count + 1));
    const quern_status status = quern_probe_double_tiles(sum_buffer, factor_buffer, count);
    assert_int_equal(status, quern_context_device(context)->has_doubles ? QUERN_OK : QUERN_DEVICE);
    for (size_t i = 0; i < 128 * count && status == QUERN_OK; i++) {
        const double *lines = factors + i / 128 * 192;
        for (size_t k = 0; k < 8; k++)
            sums[i] += lines[i / 8 % 16 * 8 + k] * lines[(16 + i % 8) * 8 + k];
    }
    settle(sum_buffer, (uint32_t *)sums);
    settle(factor_buffer, (uint32_t *)factors);
}

/* Under oclgrind only the tests named small_ are run. */
static void small_jobs_match_the_definitions(void **state) {
    check_butterfly(*state, 1029, 2);
    check_histogram(*state, 1000, 5);
    check_histogram(*state, 300, 13);
    check_product(*state, 70, 1);
    check_scan(*state, 300);
    check_byte_tiles(*state, 5);
    check_double_tiles(*state, 5);
    assert_ok(quern_context_check_guards(*state));
}

static void sub_groups_match_plain_loops(void **state) {
    static const size_t counts[] = {0, 1, 2, 4, 31, 32, 33, 255, 256, 257, 1001};
    for (size_t i = 0; i < QN_COUNT(counts); i++) {
        check_scan(*state, counts[i]);
        check_byte_tiles(*state, counts[i]);
        check_double_tiles(*state, counts[i]);
    }
    assert_ok(quern_context_check_guards(*state));
}

static void butterflies_match_at_every_boundary(void **state) {
    static const size_t counts[] = {0, 1, 3, 4, 5, 8, 15, 16, 17, 257, 1023, 1024, 1025, 8191, 16384, 40001};
    for (size_t i = 0; i < QN_COUNT(counts); i++)
        for (uint32_t rounds = 0; rounds < 3; rounds++)
            check_butterfly(*state, counts[i], rounds);
    check_butterfly(*state, 33, QUERN_PROBE_MAX_ROUNDS);
    assert_ok(quern_context_check_guards(*state));
}

static void histograms_match_in_shared_and_global_memory(void **state) {
    static const size_t counts[] = {0, 1, 257, 32767, 32768, 32769, 200001};
    static const unsigned log_bins[] = {0, 1, 8, 12, 13, 17};
    for (size_t i = 0; i < QN_COUNT(counts); i++)
        for (size_t j = 0; j < QN_COUNT(log_bins); j++)
            check_histogram(*state, counts[i], log_bins[j]);
    assert_ok(quern_context_check_guards(*state));
}

static void products_match_gmp(void **state) {
    static const size_t counts[] = {0, 1, 255, 256, 257, 5000};
    for (size_t i = 0; i < QN_COUNT(counts); i++)
        for (uint32_t rounds = 0; rounds < 3; rounds++)
            check_product(*state, counts[i], rounds);
    check_product(*state, 100, 1000);
    assert_ok(quern_context_check_guards(*state));
}

static void bad_arguments_are_refused_and_change_nothing(void **state) {
    quern_context *other = context_with((quern_options){.device = "cpu"});
    uint32_t *words = words_from(1, 16), *same = words_from(1, 16);
    quern_buffer *a = buffer_of(*state, words, 16), *b = buffer_of(*state, words, 16);
    quern_buffer *foreign = buffer_of(other, words, 16);
    assert_refused(quern_probe_product(NULL, b, 1, 1), QUERN_INVALID, "no buffer");
    assert_refused(quern_probe_butterfly(a, b, NULL, 1, 1), QUERN_INVALID, "no buffer");
    assert_refused(quern_probe_butterfly(a, b, a, 1, 1), QUERN_INVALID, "overlaps");
    assert_refused(quern_probe_product(a, foreign, 1, 1), QUERN_INVALID, "different contexts");
    assert_refused(quern_probe_product(a, b, 3, 1), QUERN_INVALID, "96 bytes at offset 0 do not lie");
    assert_refused(quern_probe_product(a, b, qn_bit(59), 1), QUERN_INVALID, "2^32");
    assert_refused(quern_probe_product(a, b, 1, QUERN_PROBE_MAX_ROUNDS + 1), QUERN_INVALID, "rounds");
    assert_refused(quern_probe_histogram(a, b, 1, 5), QUERN_INVALID, "128 bytes at offset 0 do not lie");
    assert_refused(quern_probe_histogram(a, b, 1, 64), QUERN_INVALID, "bins");
    settle(a, words);
    settle(b, same);
    quern_buffer_destroy(foreign);
    quern_context_destroy(other);
}

static void a_job_over_the_budget_falls_back_and_says_so(void **state) {
    if (qn_is_host(*state))
        skip(); /* the CPU has nowhere to fall back to */
    quern_context *context = context_with((quern_options){.memory_limit = 65536});
    check_product(context, 100, 2);
    assert_null(quern_context_fallback(context));
    check_butterfly(context, 10000, 2);
    assert_non_null(strstr(quern_context_fallback(context), "butterfly ran on the CPU"));
    check_histogram(context, 20000, 4);
    check_product(context, 2000, 2);
    quern_context_destroy(context);
}

static void a_cross_check_agrees(void **state) {
    (void)state;
    quern_context *context = context_with((quern_options){.cross_check = "cpu:baseline"});
    check_butterfly(context, 70000, 2);
    check_histogram(context, 0, 3);
    check_histogram(context, 70000, 17);
    check_product(context, 9000, 2);
    quern_context_destroy(context);
}

/* A CPU that changes a bit of the first buffer after each launch. */
static size_t spoiled_byte;

static quern_status launch_and_spoil(void *device, void *stream, const struct qn_launch *launch) {
    QN_TRY(qn_backend_cpu.launch(device, stream, launch));
    ((char *)launch->buffers[0].memory)[launch->buffers[0].offset + spoiled_byte] ^= 1;
    return QUERN_OK;
}

static void a_wrong_device_fails_the_known_answers_and_the_cross_check(void **state) {
    (void)state;
    quern_context *context = context_with((quern_options){.device = "cpu", .cross_check = "cpu"});
    struct qn_backend wrong = qn_backend_cpu;
    wrong.launch = launch_and_spoil;
    uint32_t *words = words_from(1, 80000);
    quern_buffer *a = buffer_of(context, words, 80000), *b = buffer_of(context, words, 80000);

    context->backend = &wrong;
    spoiled_byte = 0;
    assert_refused(quern_probe_product(a, b, 10000, 1), QUERN_MISMATCH, "known-answer");
    context->backend = &qn_backend_cpu;
    assert_ok(quern_probe_product(a, b, 10000, 1));
    context->backend = &wrong;
    spoiled_byte = 32 * 9001 + 5;
    assert_refused(quern_probe_product(a, b, 10000, 1), QUERN_MISMATCH, "word 72009 of output slice 0");
    context->backend = &qn_backend_cpu;

    quern_buffer_destroy(a);
    settle(b, words);
    quern_context_destroy(context);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_jobs_match_the_definitions),
        cmocka_unit_test(butterflies_match_at_every_boundary),
        cmocka_unit_test(histograms_match_in_shared_and_global_memory),
        cmocka_unit_test(products_match_gmp),
        cmocka_unit_test(sub_groups_match_plain_loops),
        cmocka_unit_test(bad_arguments_are_refused_and_change_nothing),
        cmocka_unit_test(a_job_over_the_budget_falls_back_and_says_so),
        cmocka_unit_test(a_cross_check_agrees),
        cmocka_unit_test(a_wrong_device_fails_the_known_answers_and_the_cross_check),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, open_context, close_context);
}
