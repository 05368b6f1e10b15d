/* Jobs that test a team, whatever carries it. Each runs on every rank, and fails with a message if it finds a
 * fault; none asserts, as cmocka cannot on other threads. */
#ifndef QN_TESTS_TEAM_CASES_H
#define QN_TESTS_TEAM_CASES_H

#include "quern/bn254.h"
#include "quern/circle.h"
#include "quern/uhash.h"
#include "runtime/memory.h"
#include "runtime/team/team.h"
#include "support/bits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition)                                                                                    \
    do {                                                                                                     \
        if (!(condition))                                                                                    \
            return qn_fail(QUERN_MISMATCH, "line %d: %s; the message was '%s'", __LINE__, #condition,        \
                           quern_error());                                                                   \
    } while (0)

/* Memory that the runner releases after a case. */
struct kit {
    quern_team_info team;
    quern_buffer *buffers[3];
    uint64_t *words;
    quern_uhasher *hasher;
};

static void empty_kit(const struct kit *kit) {
    for (size_t k = 0; k < QN_COUNT(kit->buffers); k++)
        quern_buffer_destroy(kit->buffers[k]);
    quern_uhasher_destroy(kit->hasher);
    free(kit->words);
}

static uint64_t pattern(unsigned rank, uint64_t index) {
    return (index + 1) * 0x9E3779B97F4A7C15 + rank;
}

static bool has_pattern(const uint64_t *words, uint64_t count, unsigned rank) {
    uint64_t differences = 0;
    for (uint64_t i = 0; i < count; i++)
        differences |= words[i] ^ pattern(rank, i);
    return differences == 0;
}

static quern_status fill_words(struct kit *kit, uint64_t count, uint64_t room) {
    kit->words = malloc(room * sizeof *kit->words);
    EXPECT(kit->words);
    for (uint64_t i = 0; i < count; i++)
        kit->words[i] = pattern(kit->team.rank, i);
    return QUERN_OK;
}

/* Round the ring into another buffer, and back in place. */
static quern_status pass_round(quern_context *context, struct kit *kit, uint64_t count) {
    const unsigned size = kit->team.size, next = (kit->team.rank + 1) % size,
                   previous = (kit->team.rank + size - 1) % size;
    const uint64_t bytes = count * sizeof(uint64_t);
    QN_TRY(fill_words(kit, count, count));
    QN_TRY(quern_buffer_create(context, bytes, &kit->buffers[0]));
    QN_TRY(quern_buffer_create(context, bytes + 16, &kit->buffers[1]));
    const quern_slice first = qn_whole(kit->buffers[0]), second = {kit->buffers[1], 16, bytes};
    QN_TRY(quern_buffer_write(first.buffer, 0, kit->words, bytes, NULL));
    QN_TRY(quern_team_exchange(context, next, first, previous, second));
    QN_TRY(quern_buffer_read(second.buffer, second.offset, kit->words, bytes, NULL));
    EXPECT(has_pattern(kit->words, count, previous));
    QN_TRY(quern_team_exchange(context, previous, second, next, second));
    QN_TRY(quern_buffer_read(second.buffer, second.offset, kit->words, bytes, NULL));
    EXPECT(has_pattern(kit->words, count, kit->team.rank));
    EXPECT(size == 1 || quern_team_describe(context).bytes_sent - kit->team.bytes_sent == 2 * bytes);
    return QUERN_OK;
}

static quern_status slices_of_several_pieces_go_round(quern_context *context, void *kit) {
    return pass_round(context, kit, (9 << 17) + 6);
}

static quern_status host_memory_is_gathered_and_broadcast(quern_context *context, void *user) {
    enum { COUNT = 20000 };
    struct kit *kit = user;
    QN_TRY(fill_words(kit, COUNT, (kit->team.size + (uint64_t)1) * COUNT));
    uint64_t *all = kit->words + COUNT;
    for (uint64_t count = 2; count <= COUNT; count *= 100) {
        QN_TRY(quern_team_gather(context, all, kit->words, count * sizeof *all));
        for (unsigned rank = 0; rank < kit->team.size; rank++)
            EXPECT(has_pattern(all + rank * count, count, rank));
    }
    QN_TRY(quern_team_broadcast(context, kit->team.size - 1, kit->words, COUNT * sizeof *all));
    EXPECT(has_pattern(kit->words, COUNT, kit->team.size - 1));
    return QUERN_OK;
}

/* The last rank fails after `steps` collective steps, some of them in a job within this one. */
struct failing {
    int steps;
    bool nested;
};

static quern_status fail_midway(quern_context *context, void *user) { // NOLINT(misc-no-recursion): once
    struct failing *failing = user;
    const quern_team_info team = quern_team_describe(context);
    for (int step = 0; step < 3; step++) {
        if (failing->steps-- == 0 && team.rank == team.size - 1)
            return quern_team_fail(QUERN_NO_MEMORY, "no room");
        const bool nests = step == 1 && !failing->nested;
        failing->nested |= nests;
        QN_TRY(nests ? quern_team_run(context, fail_midway, failing)
                     : quern_team_broadcast(context, 0, &step, 1));
    }
    return QUERN_OK;
}

static quern_status one_ranks_error_is_everyones(quern_context *context, void *user) {
    const struct kit *kit = user;
    char wanted[64] = "no room";
    if (kit->team.size > 1)
        snprintf(wanted, sizeof wanted, "no room (on rank %u)", kit->team.size - 1);
    for (int steps = 0; steps < 6; steps++) {
        EXPECT(quern_team_run(context, fail_midway, &(struct failing){steps, false}) == QUERN_NO_MEMORY);
        EXPECT(strcmp(quern_error(), wanted) == 0);
    }
    return quern_team_agree(context, QUERN_OK);
}

static quern_status leave_early(quern_context *context, void *user) {
    (void)user;
    return quern_team_describe(context).rank == 0 ? QUERN_OK : quern_team_agree(context, QUERN_OK);
}

static quern_status mismatched_calls_are_refused(quern_context *context, void *user) {
    struct kit *kit = user;
    if (kit->team.size == 1)
        return QUERN_OK;
    EXPECT(quern_team_run(context, leave_early, NULL) == QUERN_INVALID &&
           strstr(quern_error(), "same collective"));
    QN_TRY(quern_buffer_create(context, 64, &kit->buffers[0]));
    const quern_slice slice = {kit->buffers[0], 0, kit->team.rank ? 32 : 64}, none = {0};
    EXPECT(quern_team_exchange(context, 1, kit->team.rank == 0 ? slice : none, 0,
                               kit->team.rank == 1 ? slice : none) == QUERN_INVALID);
    EXPECT(quern_team_exchange(context, 99, slice, 0, none) == QUERN_INVALID &&
           strstr(quern_error(), "beyond"));
    uint64_t word = 0;
    EXPECT(quern_team_gather(context, &word, &word, kit->team.rank ? 0 : 1) == QUERN_INVALID);
    return QUERN_OK;
}

/* The inputs differ in one bit, far into the second. */
static quern_status a_rank_with_other_input_is_named(quern_context *context, void *user) {
    enum { COUNT = 300000 };
    struct kit *kit = user;
    const unsigned last = kit->team.size - 1;
    kit->words = calloc(COUNT, sizeof *kit->words);
    EXPECT(kit->words);
    const quern_team_input inputs[] = {{"the title", "same", 4},
                                       {"the table", kit->words, COUNT * sizeof *kit->words}};
    QN_TRY(quern_team_compare(context, inputs, 2));
    if (last == 0)
        return QUERN_OK;
    const bool odd = kit->team.rank == last;
    char wanted[64];
    snprintf(wanted, sizeof wanted, "rank %u differs from rank 0 in the table", last);
    kit->words[COUNT - 1] = odd;
    EXPECT(quern_team_compare(context, inputs, 2) == QUERN_INVALID && strstr(quern_error(), wanted));
    EXPECT(quern_team_compare(context, inputs, odd ? 1 : 2) == QUERN_INVALID &&
           strstr(quern_error(), "not doing the same job"));
    quern_share share;
    EXPECT(quern_msm_share(context, odd ? 100 : 101, &share) == QUERN_INVALID &&
           strstr(quern_error(), "the count"));
    return QUERN_OK;
}

static quern_status a_fallback_is_told_to_all(quern_context *context, void *user) {
    const struct kit *kit = user;
    if (kit->team.rank == kit->team.size - 1)
        qn_report_fallback(context, QN_ON_CPU, "the card is full");
    QN_TRY(quern_team_agree(context, QUERN_OK));
    EXPECT(quern_context_fallback(context) && strstr(quern_context_fallback(context), "the card is full"));
    EXPECT(quern_context_cpu_runs(context) > 0);
    return QUERN_OK;
}

static quern_status shares_are_in_order(quern_context *context, struct kit *kit, quern_share own,
                                        uint64_t count) {
    QN_TRY(fill_words(kit, 0, 2 * (uint64_t)kit->team.size));
    QN_TRY(quern_team_gather(context, kit->words, &own, sizeof own));
    uint64_t next = 0;
    for (size_t rank = 0; rank < kit->team.size; next += kit->words[2 * rank++ + 1])
        EXPECT(kit->words[2 * rank] == next);
    EXPECT(next == count);
    return QUERN_OK;
}

static quern_status columns_are_divided(quern_context *context, void *kit) {
    quern_share own;
    QN_TRY(quern_circle_share(context, 101, &own));
    return shares_are_in_order(context, kit, own, 101);
}

/* Scalar i is x^i, for x = 1 / 3, and base i is y^i G, so the sum is a geometric series times G. */
static quern_status sum_series(quern_context *context, struct kit *kit, quern_share own, uint64_t count) {
    const quern_fr one = quern_fr_of(1), x = quern_fr_inverse(quern_fr_of(3)), y = quern_fr_of(~0UL),
                   ratio = quern_fr_mul(x, y);
    QN_TRY(quern_buffer_create(context, own.count * sizeof x, &kit->buffers[0]));
    QN_TRY(quern_buffer_create(context, own.count * sizeof(quern_g1), &kit->buffers[1]));
    const quern_slice scalars = qn_whole(kit->buffers[0]), bases = qn_whole(kit->buffers[1]);
    QN_TRY(quern_fr_powers(scalars, quern_fr_pow(y, own.first), y));
    QN_TRY(quern_g1_multiples(bases, quern_g1_generator(), scalars));
    QN_TRY(quern_fr_powers(scalars, quern_fr_pow(x, own.first), x));
    quern_g1 sum;
    QN_TRY(quern_msm_shared(context, &sum, bases, 1, scalars, QUERN_SCALARS_FR));
    const quern_g1 wanted =
        quern_g1_mul(quern_g1_generator(), quern_fr_mul(quern_fr_sub(quern_fr_pow(ratio, count), one),
                                                        quern_fr_inverse(quern_fr_sub(ratio, one))));
    EXPECT(memcmp(&sum, &wanted, sizeof sum) == 0);
    return QUERN_OK;
}

static quern_status an_msm_is_shared_by_points(quern_context *context, void *kit) {
    enum { COUNT = 500 };
    quern_share own;
    QN_TRY(quern_msm_share(context, COUNT, &own));
    QN_TRY(shares_are_in_order(context, kit, own, COUNT));
    return sum_series(context, kit, own, COUNT);
}

/* Several nonces of each range win, and the last range ends at the last nonce there is. */
static quern_status a_search_finds_the_lowest_nonce(quern_context *context, void *user) {
    struct kit *kit = user;
    const uint64_t firsts[] = {0, 1000, UINT64_MAX - 12};
    const unsigned difficulties[] = {5, 1, 30};
    QN_TRY(quern_uhasher_create(context, &kit->hasher));
    for (size_t k = 0; k < QN_COUNT(firsts); k++) {
        quern_uhash_result got, wanted = {0};
        QN_TRY(
            quern_uhash_search_shared(kit->hasher, "team", 4, firsts[k], UINT64_MAX, difficulties[k], &got));
        if (kit->team.rank == 0)
            QN_TRY(
                quern_uhash_search(kit->hasher, "team", 4, firsts[k], UINT64_MAX, difficulties[k], &wanted));
        QN_TRY(quern_team_broadcast(context, 0, &wanted, sizeof wanted));
        EXPECT(got.found == wanted.found && got.nonce == wanted.nonce && got.found == (k < 2));
        EXPECT(got.found ? memcmp(&got.hash, &wanted.hash, sizeof got.hash) == 0 : got.hashes == 13);
    }
    return QUERN_OK;
}

struct team_case {
    const char *name;
    quern_team_job *job;
};

#define TEAM_CASE(job) {#job, job}
static const struct team_case team_cases[] = {
    TEAM_CASE(slices_of_several_pieces_go_round), TEAM_CASE(host_memory_is_gathered_and_broadcast),
    TEAM_CASE(one_ranks_error_is_everyones),      TEAM_CASE(mismatched_calls_are_refused),
    TEAM_CASE(a_fallback_is_told_to_all),         TEAM_CASE(columns_are_divided),
    TEAM_CASE(an_msm_is_shared_by_points),        TEAM_CASE(a_search_finds_the_lowest_nonce),
    TEAM_CASE(a_rank_with_other_input_is_named),
};

/* A quern_team_job, whose `user` is a team_case. */
static quern_status run_team_case(quern_context *context, void *user) {
    struct kit kit = {.team = quern_team_describe(context)};
    const quern_status status = quern_team_run(context, ((const struct team_case *)user)->job, &kit);
    empty_kit(&kit);
    return status;
}

#endif
