/* A shared search whose ranks were not given the same job. */
#include "quern/team.h"
#include "tests/uhash/small.h"

struct job {
    quern_uhash_function function;
    const char *header;
    size_t header_bytes;
    uint64_t first, last;
    unsigned difficulty;
};

static const struct job usual = {{QUERN_UHASH_0_5_1, true}, "abc", 3, 0, 999, 6};

static quern_uhash_result results[3]; /* by rank */

/* Rank 1 gets the job that is passed. */
static quern_status search(quern_context *context, void *user) {
    const unsigned rank = quern_team_describe(context).rank;
    const struct job *job = rank == 1 ? user : &usual;
    quern_uhasher *hasher = NULL;
    QN_TRY(quern_uhasher_create_with(context, job->function, &hasher));
    const quern_status status = quern_uhash_search_shared(hasher, job->header, job->header_bytes, job->first,
                                                          job->last, job->difficulty, &results[rank]);
    quern_uhasher_destroy(hasher);
    return status;
}

static void ranks_that_differ_in_anything_are_refused(void **state) {
    (void)state;
    static const struct {
        struct job job;
        const char *cause;
    } cases[] = {
        {{{QUERN_UHASH_0_4, true}, "abc", 3, 0, 999, 6}, "the revision"},
        {{{QUERN_UHASH_0_5_1, false}, "abc", 3, 0, 999, 6}, "reduced"},
        {{{QUERN_UHASH_0_5_1, true}, "abd", 3, 0, 999, 6}, "the header"},
        {{{QUERN_UHASH_0_5_1, true}, "abc", 4, 0, 999, 6}, "the header"},
        {{{QUERN_UHASH_0_5_1, true}, NULL, 3, 0, 999, 6}, "NULL"},
        {{{QUERN_UHASH_0_5_1, true}, "abc", 3, 1, 999, 6}, "the first nonce"},
        {{{QUERN_UHASH_0_5_1, true}, "abc", 3, 0, 998, 6}, "the last nonce"},
        {{{QUERN_UHASH_0_5_1, true}, "abc", 3, 0, 999, 5}, "the difficulty"},
    };
    quern_group *group = NULL;
    assert_ok(quern_group_create(&(quern_options){.device = "cpu,cpu,cpu"}, &group));
    for (size_t k = 0; k < QN_COUNT(cases); k++) {
        assert_refused(quern_group_run(group, search, (void *)&cases[k].job), QUERN_INVALID, cases[k].cause);
        assert_non_null(strstr(quern_error(), "rank 1"));
    }
    assert_ok(quern_group_run(group, search, (void *)&usual));
    quern_group_destroy(group);
    for (size_t rank = 0; rank < QN_COUNT(results); rank++) {
        assert_true(results[rank].found);
        assert_int_equal(results[rank].revision, QUERN_UHASH_0_5_1);
        assert_int_equal(results[rank].nonce, results[0].nonce);
        assert_same_hash(results[rank].hash, plain_uhash(QUERN_UHASH_0_5_1, (const uint8_t *)"abc", 3,
                                                         results[rank].nonce, 32, 48));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(ranks_that_differ_in_anything_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
