/* Mining: every proof of a range, in order, on one device and in a team. */
#include "quern/team.h"
#include "tests/uhash/small.h"

enum { NONCES = 700 };

static const uint8_t header[] = "a header";

struct job {
    uint64_t first;
    unsigned difficulty;
    size_t capacity;
};

static quern_uhash_digest expected[NONCES];

/* Fails, and does not assert, as it runs on a group's threads too. */
static quern_status mine_to_the_end(quern_uhasher *hasher, const struct job *job, uint64_t *hashes) {
    quern_uhash_proof list[NONCES];
    for (uint64_t at = 0; at < NONCES;) {
        quern_uhash_proofs proofs = {list, job->capacity, 0};
        quern_uhash_result result;
        QN_TRY(quern_uhash_mine_shared(hasher, header, sizeof header, job->first + at,
                                       job->first + NONCES - 1, job->difficulty, &proofs, &result));
        *hashes += result.hashes;
        size_t seen = 0;
        for (; at <= result.nonce - job->first; at++) {
            if (!quern_uhash_meets(&expected[at], job->difficulty))
                continue;
            QN_REQUIRE(seen < proofs.count && list[seen].nonce == job->first + at &&
                           memcmp(&list[seen].hash, &expected[at], sizeof *expected) == 0,
                       "a proof is missing");
            seen++;
        }
        QN_REQUIRE(seen == proofs.count && result.found == (seen > 0), "there is a proof too many");
    }
    return QUERN_OK;
}

static quern_status mine(quern_context *context, void *user) {
    const struct job *job = user;
    quern_uhasher *hasher = NULL;
    uint64_t hashes = 0;
    QN_TRY(quern_uhasher_create_with(context, (quern_uhash_function){.reduced = true}, &hasher));
    const quern_status status = mine_to_the_end(hasher, job, &hashes);
    quern_uhasher_destroy(hasher);
    QN_TRY(status);
    QN_REQUIRE(job->capacity < NONCES || hashes == NONCES, "with room for all proofs, a hash was repeated");
    return QUERN_OK;
}

static const struct job jobs[] = {
    {0, 0, NONCES}, {0, 4, NONCES}, {0, 4, 2}, {0, 8, 3}, {0, 200, 5}, {-NONCES, 1, NONCES}, {-NONCES, 5, 1},
};

static void *prepared(const struct job *job) {
    for (uint64_t at = 0; at < NONCES; at++)
        expected[at] = plain_uhash(QUERN_UHASH_0_4, header, sizeof header, job->first + at,
                                   QN_UHASH_REDUCED_BLOCKS, QN_UHASH_REDUCED_ROUNDS);
    return (void *)job;
}

static void a_miner_gets_every_proof_in_order(void **state) {
    quern_context *checked = context_with((quern_options){.cross_check = "cpu:baseline"});
    for (size_t k = 0; k < QN_COUNT(jobs); k++) {
        assert_ok(mine(*state, prepared(&jobs[k])));
        assert_ok(mine(checked, (void *)&jobs[k]));
    }
    quern_context_destroy(checked);
}

static void so_does_every_rank_of_a_team(void **state) {
    (void)state;
    quern_group *group = NULL;
    assert_ok(quern_group_create(&(quern_options){.device = "cpu,cpu:baseline,cpu"}, &group));
    for (size_t k = 0; k < QN_COUNT(jobs); k++)
        assert_ok(quern_group_run(group, mine, prepared(&jobs[k])));
    quern_group_destroy(group);
}

static void a_list_without_room_is_refused(void **state) {
    quern_uhasher *hasher = NULL;
    quern_uhash_result result;
    assert_ok(quern_uhasher_create(*state, &hasher));
    assert_refused(quern_uhash_mine(hasher, header, 1, 0, 9, 1, &(quern_uhash_proofs){0}, &result),
                   QUERN_INVALID, "room for a proof");
    quern_uhasher_destroy(hasher);
}

static void a_hasher_describes_its_function_and_what_it_holds(void **state) {
    (void)state;
    quern_context *context = context_with((quern_options){.memory_limit = 5 * quern_uhash_need(1)});
    quern_uhasher *hasher = NULL;
    quern_uhasher_info info;
    assert_ok(quern_uhasher_create(context, &hasher));
    assert_ok(quern_uhasher_describe(hasher, &info));
    assert_true(info.in_flight == 0 && info.room == 5);
    assert_true(info.chains == 4 && info.chain_bytes == 512 << 10 && info.rounds == 12288);
    assert_ok(quern_uhash_batch(hasher, header, 1, (uint64_t[]){1, 2}, 2, expected));
    assert_ok(quern_uhasher_describe(hasher, &info));
    assert_true(info.batches > 0);
    assert_in_range(info.in_flight, 1, 2);
    assert_int_equal(info.room, 5);
    quern_uhasher_destroy(hasher);
    quern_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_miner_gets_every_proof_in_order),
        cmocka_unit_test(so_does_every_rank_of_a_team),
        cmocka_unit_test(a_list_without_room_is_refused),
        cmocka_unit_test(a_hasher_describes_its_function_and_what_it_holds),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
