/* A transport that takes device pointers, between CPUs that pass for cards. */
#include "runtime/team/team.h"
#include "tests/support/testing.h"

enum { BYTES = 4096 };

static quern_transport real;
static _Thread_local const void *current;

static quern_status make_current(void *device) {
    current = device;
    return QUERN_OK;
}

static void restore_current(void *device) {
    (void)device;
    current = NULL;
}

/* As UCX before 1.19 does. All ranks fail together. */
static const char *exchange_if_current(void *user, unsigned to, const void *sent, size_t sent_bytes,
                                       unsigned from, void *received, size_t received_bytes) {
    return current ? real.exchange(user, to, sent, sent_bytes, from, received, received_bytes)
                   : "no context is current";
}

static quern_status swap_in_place(quern_context *context, void *user) {
    (void)user;
    const unsigned rank = quern_team_describe(context).rank, other = 1 - rank;
    quern_buffer *buffer = NULL;
    uint8_t last = 9;
    QN_TRY(quern_buffer_create(context, BYTES, &buffer));
    const quern_slice all = {.buffer = buffer, .bytes = BYTES};
    quern_status status = quern_buffer_fill(buffer, 0, (uint8_t)rank, BYTES, NULL);
    if (status == QUERN_OK)
        status = quern_team_exchange(context, other, all, other, all);
    if (status == QUERN_OK)
        status = quern_buffer_read(buffer, BYTES - 1, &last, 1, NULL);
    quern_buffer_destroy(buffer);
    QN_TRY(status);
    QN_REQUIRE(last == other && !current, "the data is wrong, or the card was left current");
    return QUERN_OK;
}

static void the_card_is_current_while_the_transport_has_its_pointers(void **state) {
    (void)state;
    for (int is_hip = 0; is_hip <= 1; is_hip++) {
        struct qn_backend card = qn_backend_cpu;
        card.name = is_hip ? "hip" : "cuda";
        card.copy_from_peer = NULL;
        card.make_current = make_current;
        card.restore_current = restore_current;
        quern_group *group = NULL;
        assert_ok(quern_group_create(&(quern_options){.device = "cpu,cpu"}, &group));
        for (unsigned rank = 0; rank < 2; rank++) {
            quern_context *context = quern_group_context(group, rank);
            quern_transport *transport = &context->team->transport;
            real = *transport;
            context->backend = &card;
            transport->takes_cuda_pointers = !is_hip;
            transport->takes_hip_pointers = is_hip;
            transport->exchange = exchange_if_current;
        }
        assert_ok(quern_group_run(group, swap_in_place, NULL));
        quern_group_destroy(group);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_card_is_current_while_the_transport_has_its_pointers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
