/* Groups of devices in one process, and how work is divided. */
#include "runtime/devices.h"
#include "tests/support/testing.h"
#include "tests/team/cases.h"

#include <stdatomic.h>

/* The device under test, by turns with the CPU. */
static quern_group *group_of(unsigned size, quern_options options) {
    char names[256] = "";
    for (unsigned rank = 0; rank < size; rank++)
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s", rank ? ", " : "",
                 rank == 1 ? "cpu" : qn_device_name(NULL));
    quern_group *group;
    options.device = names;
    assert_ok(quern_group_create(&options, &group));
    assert_int_equal(quern_group_size(group), size);
    return group;
}

static void run_case(quern_group *group, const struct team_case *which) {
    if (quern_group_run(group, run_team_case, (void *)which) != QUERN_OK)
        fail_msg("%s on %u ranks: %s", which->name, quern_group_size(group), quern_error());
}

static void each_case_passes_on_one_rank_and_on_three(void **state) {
    (void)state;
    for (unsigned size = 1; size <= 3; size += 2) {
        quern_group *group = group_of(size, (quern_options){0});
        for (size_t k = 0; k < QN_COUNT(team_cases); k++)
            run_case(group, &team_cases[k]);
        quern_group_destroy(group);
    }
}

static quern_status copy_on_cpu(void *device, void *stream, struct qn_span to, void *peer,
                                struct qn_span from, uint64_t bytes) {
    (void)peer;
    return qn_backend_cpu.copy(device, stream, to, from, bytes);
}

/* The CPU passes for a card here, so that the paths of cards run on every host. */
static void cards_exchange_by_peer_copies_by_pointers_and_through_the_host(void **state) {
    (void)state;
    for (int path = 0; path < 3; path++) {
        struct qn_backend card = qn_backend_cpu;
        card.name = "cuda";
        card.copy_from_peer = path == 0 ? copy_on_cpu : NULL;
        quern_group *group;
        assert_ok(quern_group_create(&(quern_options){.device = "cpu,cpu,cpu"}, &group));
        for (unsigned rank = 0; rank < 2; rank++) {
            quern_group_context(group, rank)->backend = &card;
            quern_group_context(group, rank)->team->transport.takes_cuda_pointers = path == 1;
        }
        for (unsigned rank = 0; rank < 3 && path == 2; rank++) {
            quern_group_context(group, rank)->team->transport.board = NULL;
        }
        run_case(group, &team_cases[0]);
        quern_group_destroy(group);
    }
}

static _Alignas(1 << 16) char boards[3][QUERN_BOARD_BYTES];
static atomic_int pins_made, pins_held;

static char *aligned_board(void *user, unsigned rank) {
    (void)user;
    return boards[rank];
}

static quern_status pin_all_but_board_0(void *device, void *host, uint64_t bytes) {
    (void)device;
    if (host == boards[0] || bytes != sizeof boards[0])
        return qn_fail(QUERN_NO_MEMORY, "no pinning");
    pins_made++;
    pins_held++;
    return QUERN_OK;
}

static void count_unpin(void *device, void *host) {
    (void)device, (void)host;
    pins_held--;
}

/* Data goes both ways round a ring of three, so each of the two cards uses every board. */
static void cards_pin_each_board_once_and_do_without_a_pin_that_is_refused(void **state) {
    (void)state;
    struct qn_backend card = qn_backend_cpu;
    card.pin_in_place = pin_all_but_board_0;
    card.unpin_in_place = count_unpin;
    quern_group *group;
    assert_ok(quern_group_create(&(quern_options){.device = "cpu,cpu,cpu"}, &group));
    for (unsigned rank = 0; rank < 3; rank++) {
        quern_context *context = quern_group_context(group, rank);
        context->backend = rank < 2 ? &card : context->backend;
        context->team->transport.board = aligned_board;
    }
    run_case(group, &team_cases[0]);
    run_case(group, &team_cases[0]);
    assert_int_equal(pins_made, 4);
    quern_group_destroy(group);
    assert_int_equal(pins_held, 0);
}

static quern_status sum_parts(quern_context *context, void *user) {
    (void)user;
    static const quern_share parts[] = {{0, 0}, {0, 300}, {300, 7}};
    struct kit kit = {.team = quern_team_describe(context)};
    const quern_status status = sum_series(context, &kit, parts[kit.team.rank], 307);
    empty_kit(&kit);
    return status;
}

static long launch_fuse;

static quern_status launch_until_fuse(void *device, void *stream, const struct qn_launch *work) {
    return --launch_fuse == 0 ? qn_fail(QUERN_DEVICE, "the fuse has blown")
                              : qn_backend_cpu.launch(device, stream, work);
}

static void a_failure_at_any_launch_of_a_shared_msm_is_everyones(void **state) {
    (void)state;
    struct qn_backend fused = qn_backend_cpu;
    fused.launch = launch_until_fuse;
    quern_group *group;
    assert_ok(quern_group_create(&(quern_options){.device = "cpu,cpu,cpu", .threads = 1}, &group));
    assert_ok(quern_group_run(group, sum_parts, NULL));
    quern_group_context(group, 1)->backend = &fused;
    launch_fuse = 0;
    assert_ok(quern_group_run(group, sum_parts, NULL));
    for (long launches = -launch_fuse; launches > 0; launches--) {
        launch_fuse = launches;
        assert_refused(quern_group_run(group, sum_parts, NULL), QUERN_DEVICE, "blown (on rank 1)");
    }
    assert_ok(quern_group_run(group, sum_parts, NULL));
    quern_group_destroy(group);
}

static bool cancel_soon(void *user, const char *stage, double done) {
    (void)done;
    return strcmp(stage, "tuning") == 0 || __atomic_add_fetch((int *)user, 1, __ATOMIC_RELAXED) < 6;
}

static quern_status search_until_cancelled(quern_context *context, void *user) {
    struct kit *kit = user;
    quern_uhash_result result;
    QN_TRY(quern_uhasher_create(context, &kit->hasher));
    EXPECT(quern_uhash_search_shared(kit->hasher, "", 0, 7, UINT64_MAX, 200, &result) == QUERN_CANCELLED);
    EXPECT(!result.found && result.nonce > 7 && result.nonce - 7 <= result.hashes);
    return QUERN_OK;
}

static void a_cancelled_search_says_where_to_resume(void **state) {
    (void)state;
    int calls = 0;
    quern_group *group;
    assert_ok(quern_group_create(
        &(quern_options){.device = "cpu,cpu", .progress = cancel_soon, .user = &calls}, &group));
    run_case(group, &(struct team_case)TEAM_CASE(search_until_cancelled));
    quern_group_destroy(group);
}

static bool cancel_once(void *user, const char *stage, double done) {
    (void)done;
    return strcmp(stage, "tuning") == 0 || __atomic_fetch_add((int *)user, 1, __ATOMIC_RELAXED) != 0;
}

/* The first round is one filling of each device. */
static quern_status search_for_one_round(quern_context *context, void *user) {
    struct kit *kit = user;
    quern_uhasher_info info;
    quern_uhash_result result;
    uint64_t fillings[2];
    QN_TRY(quern_uhasher_create(context, &kit->hasher));
    QN_TRY(quern_uhasher_prepare(kit->hasher, &info));
    QN_TRY(quern_team_gather(context, fillings, &info.in_flight, sizeof *fillings));
    EXPECT(quern_uhash_search_shared(kit->hasher, "", 0, 7, 1000, 200, &result) == QUERN_CANCELLED);
    EXPECT(result.nonce == 7 + fillings[0] + fillings[1]);
    return QUERN_OK;
}

static void one_cancel_ends_a_search_in_its_first_round(void **state) {
    (void)state;
    int calls = 0;
    quern_group *group;
    assert_ok(quern_group_create(
        &(quern_options){.device = "cpu,cpu", .threads = 1, .progress = cancel_once, .user = &calls},
        &group));
    run_case(group, &(struct team_case)TEAM_CASE(search_for_one_round));
    quern_group_destroy(group);
}

static void assert_shares(double *rates, unsigned size, const uint64_t *wanted) {
    qn_temper_rates(rates, size);
    for (unsigned rank = 0; rank < size; rank++)
        assert_int_equal(qn_share_of(rates, size, rank, 1200).count, wanted[rank]);
}

static void shares_follow_speed_but_not_noise(void **state) {
    (void)state;
    assert_shares((double[]){10, 20, 30}, 3, (uint64_t[]){200, 400, 600});
    assert_shares((double[]){100, 91, 104, 97}, 4, (uint64_t[]){300, 300, 300, 300});
    assert_shares((double[]){2, 100, 2}, 3, (uint64_t[]){0, 1200, 0});
    assert_shares((double[]){104, 20}, 2, (uint64_t[]){1040, 160});
    const quern_share last = qn_share_of((double[]){1, 1}, 2, 1, UINT64_MAX);
    assert_true(last.first + last.count == UINT64_MAX && last.count == UINT64_MAX / 2);
}

static void lists_of_devices_are_checked(void **state) {
    (void)state;
    quern_group *group;
    quern_context *context;
    assert_refused(quern_group_create(&(quern_options){.device = "cpu,"}, &group), QUERN_INVALID,
                   "list of devices");
    assert_refused(quern_group_create(&(quern_options){.device = "cpu,cuda:77"}, &group), QUERN_DEVICE,
                   "cuda:77");
    assert_refused(quern_context_create(&(quern_options){.device = "all"}, &context), QUERN_INVALID,
                   "a group");
    assert_ok(quern_group_create(&(quern_options){.device = "all"}, &group));
    assert_string_equal(quern_context_device(quern_group_context(group, quern_group_size(group) - 1))->id,
                        "cpu");
    assert_null(quern_group_context(group, quern_group_size(group)));
    quern_group_destroy(group);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_case_passes_on_one_rank_and_on_three),
        cmocka_unit_test(cards_exchange_by_peer_copies_by_pointers_and_through_the_host),
        cmocka_unit_test(cards_pin_each_board_once_and_do_without_a_pin_that_is_refused),
        cmocka_unit_test(a_failure_at_any_launch_of_a_shared_msm_is_everyones),
        cmocka_unit_test(a_cancelled_search_says_where_to_resume),
        cmocka_unit_test(one_cancel_ends_a_search_in_its_first_round),
        cmocka_unit_test(shares_follow_speed_but_not_noise),
        cmocka_unit_test(lists_of_devices_are_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
