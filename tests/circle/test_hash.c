/* Proofs of work against Stwo's SimdBackend, and chains against starknet-crypto. */
#include "quern/circle.h"
#include "tests/support/testing.h"
#include "tests/support/words.h"

static void nonces_are_stwos(void **state) {
    json_t *answers = load_answers("merkle"), *answer = NULL, *words = NULL;
    size_t k = 0;
    json_array_foreach(json_object_get(answers, "work"), k, answer) {
        int hasher = 0, bits = 0;
        json_int_t wanted = 0;
        assert_int_equal(json_unpack(answer, "{si si sI so}", "hasher", &hasher, "bits", &bits, "nonce",
                                     &wanted, "digest", &words),
                         0);
        if (bits > 21 && !quern_context_device(*state)->is_gpu) {
            print_message("skipped without a GPU: %d bits\n", bits);
            continue;
        }
        quern_hash digest;
        for (size_t i = 0; i < sizeof digest; i++)
            digest.bytes[i] = (uint8_t)(json_integer_value(json_array_get(words, i / 4)) >> 8 * (i % 4));
        uint64_t nonce = 0;
        assert_ok(quern_grind(*state, (quern_hasher)hasher, &digest, (unsigned)bits, &nonce));
        assert_int_equal(nonce, wanted);
    }
    assert_true(k > 0);
    json_decref(answers);
}

static bool stop_once_begun(void *user, const char *stage, double done) {
    (void)stage;
    *(double *)user = done;
    return done == 0;
}

static void grinding_reports_progress_and_can_be_cancelled(void **state) {
    (void)state;
    double done = 0;
    uint64_t nonce = 7;
    quern_context *context = context_with((quern_options){.progress = stop_once_begun, .user = &done});
    assert_refused(quern_grind(context, QUERN_BLAKE2S, &(quern_hash){{0}}, 32, &nonce), QUERN_CANCELLED,
                   "proof of work");
    assert_true(done > 0 && done < 0.1);
    assert_refused(quern_grind(context, QUERN_POSEIDON252, &(quern_hash){{0}}, 40, &nonce), QUERN_CANCELLED,
                   "proof of work");
    assert_int_equal(nonce, 7);
    quern_context_destroy(context);
}

static void chains_are_those_of_starknet_crypto(void **state) {
    enum { SEGMENTS = 37 };
    json_t *answers = load_answers("merkle"), *answer = NULL, *digest = NULL;
    quern_segment segments[SEGMENTS];
    for (size_t i = 0; i < SEGMENTS; i++)
        segments[i] = (quern_segment){i, 5 * i % 31};
    size_t k = 0;
    json_array_foreach(json_object_get(answers, "chains"), k, answer) {
        int packed = 0, chunk = 0;
        assert_int_equal(
            json_unpack(answer, "{sb si so}", "packed", &packed, "chunk", &chunk, "digest", &digest), 0);
        const quern_slice input = random_slice(*state, (uint64_t)chunk, 8 * 70),
                          hashes = slice_of_words(*state, NULL, 8 * SEGMENTS);
        assert_ok(quern_poseidon252_chains(hashes, input, packed ? QUERN_CHAIN_M31 : QUERN_CHAIN_ELEMENTS,
                                           segments, SEGMENTS, (uint64_t)chunk));
        assert_digest(&hashes, 1, digest);
        quern_buffer_destroy(input.buffer);
        quern_buffer_destroy(hashes.buffer);
    }
    assert_true(k > 0);
    json_decref(answers);
}

static void bad_requests_are_refused_with_the_data_untouched(void **state) {
    uint32_t *words = random_m31s(1, 32);
    const quern_slice all = slice_of_words(*state, words, 32), hash = {all.buffer, 0, 32},
                      input = {all.buffer, 64, 64};
    const quern_segment both = {0, 2};
    const quern_chain_input kind = QUERN_CHAIN_ELEMENTS;
    const quern_hash digest = {{0}};
    uint64_t nonce = 0;
#define REFUSED(call, text) assert_refused(call, QUERN_INVALID, text)
    REFUSED(quern_grind(*state, QUERN_BLAKE2S, &digest, 33, &nonce), "at most 32 bits");
    REFUSED(quern_grind(*state, QUERN_POSEIDON252, &digest, 41, &nonce), "at most 40 bits");
    REFUSED(quern_grind(*state, QUERN_BLAKE2S, NULL, 1, &nonce), "NULL");
    REFUSED(quern_poseidon252_chains(hash, input, kind, &both, 1, 0), "at least one element");
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): the mistake under test
    REFUSED(quern_poseidon252_chains(hash, input, (quern_chain_input)2, &both, 1, 1),
            "not a quern_chain_input");
    REFUSED(quern_poseidon252_chains(hash, input, kind, &both, 0, 1), "one hash for each");
    REFUSED(quern_poseidon252_chains(hash, input, kind, NULL, 1, 1), "NULL");
    REFUSED(quern_poseidon252_chains(hash, input, kind, &(quern_segment){1, 2}, 1, 1), "does not lie within");
    REFUSED(quern_poseidon252_chains(hash, input, kind, &(quern_segment){1, UINT64_MAX}, 1, 1),
            "does not lie within");
    REFUSED(quern_poseidon252_chains(hash, (quern_slice){all.buffer, 32, 80}, kind, &both, 1, 1),
            "no multiple of 32");
    REFUSED(quern_poseidon252_chains(hash, all, kind, &both, 1, 1), "overlaps");
    assert_slice_holds(all, words);
    free(words);
    quern_buffer_destroy(all.buffer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nonces_are_stwos),
        cmocka_unit_test(grinding_reports_progress_and_can_be_cancelled),
        cmocka_unit_test(chains_are_those_of_starknet_crypto),
        cmocka_unit_test(bad_requests_are_refused_with_the_data_untouched),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
