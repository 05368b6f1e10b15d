/* A GPU's tile follows the shared memory of its compute units. */
#include "runtime/context.h"
#include "tests/support/testing.h"
#include "workloads/sim/plan/schedule.h"

static uint32_t tile_kib(uint32_t group_kib, uint32_t unit_kib, unsigned real_bytes) {
    const quern_context card = {.facts = {.info = {.is_gpu = true, .compute_units = 100},
                                          .max_items = 1024,
                                          .shared_bytes = group_kib << 10,
                                          .shared_bytes_per_unit = unit_kib << 10}};
    return 2 * real_bytes << qn_pass_shape_for(&card, real_bytes, 30).tile_bits >> 10;
}

static void a_compute_unit_holds_three_tiles(void **state) {
    (void)state;
    assert_int_equal(tile_kib(64, 64, sizeof(double)), 16); /* CDNA */
    assert_int_equal(tile_kib(64, 64, sizeof(float)), 16);
    assert_int_equal(tile_kib(64, 128, sizeof(double)), 32);  /* RDNA */
    assert_int_equal(tile_kib(227, 228, sizeof(double)), 32); /* an H100 */
    assert_int_equal(tile_kib(47, 0, sizeof(double)), 32);    /* OpenCL, which does not tell */
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_compute_unit_holds_three_tiles)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
