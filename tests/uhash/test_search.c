/* Searches: the lowest nonce, the ends of ranges, and stopping and going on. */
#include "tests/uhash/small.h"

static const char header[] = "a header";

/* Each starts a few nonces before its winner, to be quick. */
static void search_for_known_nonces(quern_context *context, quern_uhash_revision revision) {
    quern_uhasher *hasher = NULL;
    struct uhash_answer answer;
    assert_ok(quern_uhasher_create_with(context, (quern_uhash_function){.revision = revision}, &hasher));
    for (size_t k = 0; read_uhash_answer(revision, "search", k, &answer); k++) {
        quern_uhash_result result;
        assert_ok(quern_uhash_search(hasher, answer.header, answer.bytes, answer.nonce - 5, answer.nonce + k,
                                     answer.difficulty, &result));
        assert_true(result.found && result.nonce == answer.nonce && result.hashes >= 6 && result.seconds > 0);
        assert_same_hash(result.hash, answer.hash);
        assert_int_equal(result.revision, revision);
        assert_ok(quern_uhash_search(hasher, answer.header, answer.bytes, answer.nonce - 2, answer.nonce - 1,
                                     answer.difficulty, &result));
        assert_true(!result.found && result.nonce == answer.nonce - 1 && result.hashes == 2);
    }
    quern_uhasher_destroy(hasher);
}

static void a_search_finds_uhash_cores_nonce(void **state) {
    for (quern_uhash_revision revision = 0; revision <= QUERN_UHASH_0_5_1; revision++)
        search_for_known_nonces(*state, revision);
}

static quern_status search(struct qn_uhash_pipeline *pipeline, uint64_t first, uint64_t last,
                           unsigned difficulty, quern_uhash_result *result) {
    struct qn_uhash_request request = {.first = first,
                                       .last = last,
                                       .difficulty = difficulty,
                                       .proofs = &(quern_uhash_proofs){&(quern_uhash_proof){0}, 1, 0},
                                       .observer = pipeline->context,
                                       .result = result};
    assert_ok(qn_uhash_prefix(header, sizeof header, &request.prefix));
    return qn_uhash_run(pipeline, &request);
}

static uint64_t lowest_winner(uint64_t nonce, unsigned difficulty) {
    for (;; nonce++) {
        const quern_uhash_digest hash = small_uhash(QUERN_UHASH_0_4, header, sizeof header, nonce);
        if (quern_uhash_meets(&hash, difficulty))
            return nonce;
    }
}

static void the_winner_is_the_lowest_of_all_batches(void **state) {
    for (unsigned difficulty = 0; difficulty <= 9; difficulty++) {
        const uint64_t first = ((uint64_t)1 << 32) - 3 * difficulty,
                       winner = lowest_winner(first, difficulty);
        for (uint32_t batches = 1; batches <= QN_UHASH_MOST_BATCHES; batches++) {
            struct qn_uhash_pipeline pipeline = small_pipeline(*state, shape_of(*state, 2, batches), 30);
            quern_uhash_result result;
            assert_ok(search(&pipeline, first, UINT64_MAX, difficulty, &result));
            assert_true(result.found);
            assert_int_equal(result.nonce, winner);
            assert_same_hash(result.hash, small_uhash(QUERN_UHASH_0_4, header, sizeof header, winner));
            qn_uhash_release(&pipeline);
        }
    }
}

static void a_search_ends_at_the_last_nonce_and_does_not_wrap(void **state) {
    struct qn_uhash_pipeline pipeline = small_pipeline(*state, shape_of(*state, 1, 3), 12);
    quern_uhash_result result;
    for (uint64_t count = 1; count <= 26; count++) {
        assert_ok(search(&pipeline, -count, UINT64_MAX, 256, &result));
        assert_true(!result.found && result.nonce == UINT64_MAX && result.hashes == count);
    }
    assert_ok(search(&pipeline, UINT64_MAX, UINT64_MAX, 0, &result));
    assert_true(result.found && result.nonce == UINT64_MAX);
    assert_ok(search(&pipeline, 0, UINT64_MAX, 0, &result));
    assert_true(result.found && result.nonce == 0);
    qn_uhash_release(&pipeline);
}

static bool cancel(void *user, const char *stage, double done) {
    const quern_uhash_result *so_far = user;
    assert_string_equal(stage, "the search");
    assert_true(done > 0 && done < 1 && so_far->hashes > 0 && so_far->seconds > 0);
    return false;
}

static void a_cancelled_search_goes_on_where_it_says(void **state) {
    (void)state;
    enum { DIFFICULTY = 8, IN_FLIGHT = 9 };
    quern_uhash_result result = {0};
    quern_context *context = context_with((quern_options){.progress = cancel, .user = &result});
    struct qn_uhash_pipeline pipeline = small_pipeline(context, shape_of(context, 1, 3), IN_FLIGHT);
    const uint64_t winner = lowest_winner(0, DIFFICULTY);
    assert_true(winner > IN_FLIGHT);
    for (uint64_t first = 0; first + IN_FLIGHT <= winner; first += IN_FLIGHT) {
        assert_refused(search(&pipeline, first, UINT64_MAX, DIFFICULTY, &result), QUERN_CANCELLED,
                       "the search");
        assert_true(!result.found && result.nonce == first + IN_FLIGHT && result.hashes == IN_FLIGHT);
    }
    assert_ok(search(&pipeline, result.nonce, UINT64_MAX, DIFFICULTY, &result));
    assert_true(result.found && result.nonce == winner);
    qn_uhash_release(&pipeline);
    quern_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_search_finds_uhash_cores_nonce),
        cmocka_unit_test(the_winner_is_the_lowest_of_all_batches),
        cmocka_unit_test(a_search_ends_at_the_last_nonce_and_does_not_wrap),
        cmocka_unit_test(a_cancelled_search_goes_on_where_it_says),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
