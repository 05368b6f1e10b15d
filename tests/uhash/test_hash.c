/* Hashes, against uhash-core's answers and against the plain version. */
#include "support/random.h"
#include "tests/uhash/small.h"

static uint8_t noise[QUERN_UHASH_MAX_HEADER_BYTES + 1];

static void the_plain_version_gives_uhash_cores_hashes(void **state) {
    (void)state;
    struct uhash_answer answer;
    for (quern_uhash_revision revision = 0; revision <= QUERN_UHASH_0_5_1; revision++)
        for (size_t k = 0; read_uhash_answer(revision, "hash", k, &answer); k++)
            if (k == 0 || answer.bytes > 1016 || answer.nonce == UINT64_MAX)
                assert_same_hash(
                    plain_uhash(revision, answer.header, answer.bytes, answer.nonce, 8192, 12288),
                    answer.hash);
}

static void one_hash_is_uhash_cores(void **state) {
    struct uhash_answer answer;
    quern_uhash_digest hash;
    for (quern_uhash_revision revision = 0; revision <= QUERN_UHASH_0_5_1; revision++) {
        for (size_t k = 0; read_uhash_answer(revision, "hash", k, &answer); k++) {
            assert_ok(quern_uhash_with(k == 0 ? NULL : *state, (quern_uhash_function){.revision = revision},
                                       answer.header, answer.bytes, answer.nonce, &hash));
            assert_same_hash(hash, answer.hash);
        }
    }
    assert_true(read_uhash_answer(QUERN_UHASH_0_4, "hash", 0, &answer));
    assert_ok(quern_uhash(NULL, answer.header, answer.bytes, answer.nonce, &hash));
    assert_same_hash(hash, answer.hash);
}

/* The last answers have one header. */
static void a_batch_is_uhash_cores(void **state) {
    enum { FIRST = 9, COUNT = 7 };
    struct uhash_answer answer;
    uint64_t nonces[COUNT];
    quern_uhash_digest hashes[COUNT], wanted[COUNT];
    for (size_t k = 0; k < COUNT; k++) {
        assert_true(read_uhash_answer(QUERN_UHASH_0_4, "hash", FIRST + k, &answer));
        nonces[k] = answer.nonce, wanted[k] = answer.hash;
    }
    quern_uhasher *hasher = NULL;
    assert_ok(quern_uhasher_create(*state, &hasher));
    assert_ok(quern_uhash_batch(hasher, NULL, 0, NULL, 0, NULL));
    assert_ok(quern_uhash_batch(hasher, answer.header, answer.bytes, nonces, COUNT, hashes));
    assert_memory_equal(hashes, wanted, sizeof hashes);
    quern_uhasher_destroy(hasher);
}

static void the_known_answers_are_the_plain_versions(void **state) {
    (void)state;
    uint8_t header[QN_UHASH_KNOWN_HEADER_BYTES];
    for (size_t i = 0; i < sizeof header; i++)
        header[i] = (uint8_t)i;
    for (quern_uhash_revision revision = 0; revision <= QUERN_UHASH_0_5_1; revision++) {
        uint64_t sum[4] = {0}, words[4];
        for (uint64_t nonce = -(uint64_t)QN_UHASH_KNOWN_HASHES; nonce != 0; nonce++) {
            const quern_uhash_digest hash = plain_uhash(revision, header, sizeof header, nonce, 32, 48);
            memcpy(words, &hash, sizeof words);
            for (int i = 0; i < 4; i++)
                sum[i] = 3 * sum[i] + words[i];
        }
        assert_memory_equal(sum, qn_uhash_known_sums[revision], sizeof sum);
    }
}

/* More nonces than the mailbox of such small pads has room for. */
static void the_reduced_function_has_32_blocks_and_48_rounds(void **state) {
    uint64_t nonces[500];
    quern_uhash_digest hashes[QN_COUNT(nonces)];
    memcpy(nonces, noise, sizeof nonces);
    for (quern_uhash_revision revision = 0; revision <= QUERN_UHASH_0_5_1; revision++) {
        quern_uhasher *hasher = NULL;
        assert_ok(
            quern_uhasher_create_with(*state, (quern_uhash_function){revision, .reduced = true}, &hasher));
        assert_ok(quern_uhash_batch(hasher, noise, 5, nonces, QN_COUNT(nonces), hashes));
        for (size_t k = 0; k < QN_COUNT(nonces); k++)
            assert_same_hash(hashes[k], plain_uhash(revision, noise, 5, nonces[k], 32, 48));
        quern_uhasher_destroy(hasher);
    }
}

/* The nonces are noise, but for some around the wrap. */
static void compare(struct qn_uhash_pipeline *pipeline, size_t header_bytes, size_t count) {
    uint64_t nonces[100];
    quern_uhash_digest hashes[QN_COUNT(nonces)];
    memcpy(nonces, noise + count, sizeof nonces);
    for (size_t k = 1; k < count; k += 3)
        nonces[k] = k % 8 - 4;
    struct qn_uhash_request request = {
        .nonces = nonces, .last = count - 1, .hashes = hashes, .result = &(quern_uhash_result){0}};
    assert_ok(qn_uhash_prefix(noise, header_bytes, &request.prefix));
    for (quern_uhash_revision revision = 0; revision <= QUERN_UHASH_0_5_1; revision++) {
        pipeline->revision = revision;
        assert_ok(qn_uhash_run(pipeline, &request));
        for (size_t k = 0; k < count; k++)
            assert_same_hash(hashes[k], small_uhash(revision, noise, header_bytes, nonces[k]));
    }
}

static void the_nonce_may_lie_anywhere_in_a_block_a_chunk_or_the_tree(void **state) {
    struct qn_uhash_pipeline pipeline = small_pipeline(*state, shape_of(*state, 1, 1), 1);
    for (size_t bytes = 0; bytes <= 130; bytes++)
        compare(&pipeline, bytes, 1);
    for (size_t chunks = 1; chunks <= 9; chunks++)
        for (size_t bytes = 1024 * chunks - 9; bytes <= 1024 * chunks + 1; bytes++)
            compare(&pipeline, bytes, 1);
    compare(&pipeline, QUERN_UHASH_MAX_HEADER_BYTES - 3, 1);
    compare(&pipeline, QUERN_UHASH_MAX_HEADER_BYTES, 1);
    qn_uhash_release(&pipeline);
}

static void no_shape_changes_a_hash(void **state) {
    static const uint32_t capacities[] = {1, 3, 8, 41}, counts[] = {1, 2, 5, 17, 100};
    for (uint32_t k = 0; k < 3 * QN_COUNT(capacities); k++) {
        struct qn_uhash_pipeline pipeline =
            small_pipeline(*state, shape_of(*state, 1 + k % 3, 1 + k / 3), capacities[k % 4]);
        for (size_t i = 0; i < QN_COUNT(counts); i++)
            compare(&pipeline, 86, counts[i]);
        qn_uhash_release(&pipeline);
    }
}

static void a_cpu_may_lack_either_kind_of_instruction(void **state) {
    (void)state;
    for (int lacking = 1; lacking <= 3; lacking++) {
        quern_context *context = context_with((quern_options){.device = "cpu"});
        context->facts.has_aes &= !(lacking & 1);
        context->facts.has_sha &= !(lacking & 2);
        struct qn_uhash_pipeline pipeline = small_pipeline(context, shape_of(context, 2, 1), 20);
        compare(&pipeline, 86, 19);
        qn_uhash_release(&pipeline);
        quern_context_destroy(context);
    }
    quern_context *plainest = context_with((quern_options){.device = "cpu:baseline"});
    assert_false(plainest->facts.has_aes || plainest->facts.has_sha);
    quern_context_destroy(plainest);
}

static void a_miners_header_is_seed_address_and_timestamp(void **state) {
    (void)state;
    uint8_t header[43];
    size_t bytes = 0;
    assert_ok(quern_uhash_header(noise, "abc", 0x0807060504030201, header, sizeof header, &bytes));
    assert_int_equal(bytes, sizeof header);
    assert_memory_equal(header, noise, 32);
    assert_memory_equal(header + 32, "abc\1\2\3\4\5\6\7\10", 11);
    assert_refused(quern_uhash_header(noise, "abcd", 0, header, sizeof header, &bytes), QUERN_INVALID,
                   "44 bytes");
    assert_int_equal(bytes, 44);
}

static void difficulty_counts_zeros_from_the_top_of_the_first_byte(void **state) {
    (void)state;
    for (unsigned zeros = 0; zeros <= 256; zeros++) {
        quern_uhash_digest hash = {0};
        if (zeros < 256)
            hash.bytes[zeros / 8] = (uint8_t)(0x80 >> zeros % 8);
        assert_true(quern_uhash_meets(&hash, 0) && quern_uhash_meets(&hash, zeros));
        assert_false(quern_uhash_meets(&hash, zeros + 1));
    }
}

static void bad_arguments_are_refused(void **state) {
    quern_uhasher *hasher = NULL;
    quern_uhash_digest hash;
    quern_uhash_result result;
    assert_refused(quern_uhash(*state, noise, sizeof noise, 0, &hash), QUERN_INVALID,
                   "at most 1048576 bytes");
    assert_refused(quern_uhash(*state, NULL, 1, 0, &hash), QUERN_INVALID, "NULL");
    assert_refused(quern_uhasher_create(NULL, &hasher), QUERN_INVALID, "context");
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): the caller's mistake
    const quern_uhash_function unknown = {.revision = QUERN_UHASH_0_5_1 + 1};
    assert_refused(quern_uhasher_create_with(*state, unknown, &hasher), QUERN_INVALID,
                   "not a quern_uhash_revision");
    assert_refused(quern_uhash_revision_named("0.5.0", &result.revision), QUERN_INVALID, "not '0.5.0'");
    assert_ok(quern_uhasher_create(*state, &hasher));
    assert_refused(quern_uhash_batch(hasher, noise, 1, NULL, 1, &hash), QUERN_INVALID, "NULL");
    assert_refused(quern_uhash_search(hasher, noise, 1, 0, 1, 257, &result), QUERN_INVALID, "at most 256");
    assert_refused(quern_uhash_search(hasher, noise, 1, 2, 1, 0, &result), QUERN_INVALID, "after its last");
    quern_uhasher_destroy(hasher);
}

static void no_null_crashes(void **state) {
    quern_uhasher *hasher = NULL;
    quern_uhash_result result;
    const uint64_t nonce = 0;
    uint8_t header[64];
    size_t bytes = 0;
    assert_ok(quern_uhasher_create(*state, &hasher));
    const quern_status statuses[] = {
        quern_uhash_revision_named(NULL, &result.revision),
        quern_uhash_revision_named("0.4", NULL),
        quern_uhash_header(NULL, "", 0, header, sizeof header, &bytes),
        quern_uhash_header(noise, NULL, 0, header, sizeof header, &bytes),
        quern_uhash_header(noise, "", 0, NULL, sizeof header, &bytes),
        quern_uhash_header(noise, "", 0, header, sizeof header, NULL),
        quern_uhash(NULL, noise, 1, 0, NULL),
        quern_uhasher_create(*state, NULL),
        quern_uhasher_prepare(NULL, NULL),
        quern_uhash_batch(NULL, noise, 1, &nonce, 1, &result.hash),
        quern_uhash_batch(hasher, NULL, 1, &nonce, 1, &result.hash),
        quern_uhash_batch(hasher, noise, 1, &nonce, 1, NULL),
        quern_uhash_search(NULL, noise, 1, 0, 1, 0, &result),
        quern_uhash_search(hasher, NULL, 1, 0, 1, 0, &result),
        quern_uhash_search(hasher, noise, 1, 0, 1, 0, NULL),
        quern_uhash_search_shared(NULL, noise, 1, 0, 1, 0, &result),
        quern_uhash_search_shared(hasher, NULL, 1, 0, 1, 0, &result),
        quern_uhash_search_shared(hasher, noise, 1, 0, 1, 0, NULL),
    };
    for (size_t k = 0; k < QN_COUNT(statuses); k++)
        assert_int_equal(statuses[k], QUERN_INVALID);
    assert_false(quern_uhash_meets(NULL, 0));
    quern_uhasher_destroy(hasher);
}

int main(void) {
    struct qn_random random = qn_random_from(1);
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = (uint8_t)qn_random_next(&random);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_plain_version_gives_uhash_cores_hashes),
        cmocka_unit_test(one_hash_is_uhash_cores),
        cmocka_unit_test(a_batch_is_uhash_cores),
        cmocka_unit_test(the_known_answers_are_the_plain_versions),
        cmocka_unit_test(the_reduced_function_has_32_blocks_and_48_rounds),
        cmocka_unit_test(the_nonce_may_lie_anywhere_in_a_block_a_chunk_or_the_tree),
        cmocka_unit_test(no_shape_changes_a_hash),
        cmocka_unit_test(a_cpu_may_lack_either_kind_of_instruction),
        cmocka_unit_test(a_miners_header_is_seed_address_and_timestamp),
        cmocka_unit_test(difficulty_counts_zeros_from_the_top_of_the_first_byte),
        cmocka_unit_test(bad_arguments_are_refused),
        cmocka_unit_test(no_null_crashes),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
