/* How the ranks of a cluster divide a host's cores. The other ranks are copies of this one. */
#include "runtime/team/team.h"
#include "support/cores.h"
#include "tests/support/testing.h"

#include <math.h>

enum { RANKS = 2 };

/* What a rank tells the others starts with its set of cores. */
static const char *gather_copies(void *elsewhere, void *all, const void *mine, size_t bytes) {
    for (int rank = 0; rank < RANKS; rank++)
        memcpy((char *)all + rank * bytes, mine, bytes);
    if (*(const bool *)elsewhere)
        memset((char *)all + bytes, 0, sizeof(cpu_set_t));
    return NULL;
}

static unsigned threads_of_rank_0(bool other_is_bound_elsewhere) {
    quern_context context = {0};
    const quern_transport transport = {
        .size = RANKS, .host_size = RANKS, .gather = gather_copies, .user = &other_is_bound_elsewhere};
    unsigned threads = 0;
    assert_ok(qn_team_create(&transport, &context.team));
    assert_ok(qn_team_divide_cores(context.team, &threads));
    qn_team_leave(&context);
    return threads;
}

static void ranks_divide_only_the_cores_that_they_have_in_common(void **state) {
    (void)state;
    const cpu_set_t cores = qn_allowed_cores();
    const int allowed = CPU_COUNT(&cores);
    if (allowed < RANKS || isfinite(qn_cpu_quota("")))
        skip();                  /* the answers would be the quota's, or both 1 */
    unsetenv("OMP_NUM_THREADS"); // NOLINT(concurrency-mt-unsafe): no other thread runs
    assert_int_equal(threads_of_rank_0(false), allowed / RANKS);
    assert_int_equal(threads_of_rank_0(true), allowed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_divide_only_the_cores_that_they_have_in_common)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
