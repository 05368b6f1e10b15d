/* Every power of tau that is used is checked, and a tau that anyone can guess is refused. The powers come in
 * a CRS of ZKsync's production layout, which is made here. */
#include "algebra/bn254/host.h"
#include "quern/bn254.h"
#include "tests/fflonk/folder.h"

enum { LOG_SIZE = 2, USED = 9 << LOG_SIZE, POWERS = USED + 2 };

struct __attribute__((packed)) crs {
    uint8_t count[4];
    quern_g1 g1[POWERS];
    quern_g2 g2[2];
};

static struct crs crs_of(quern_fr tau) {
    struct crs crs = {{0, 0, 0, POWERS},
                      {quern_g1_generator()},
                      {quern_g2_generator(), quern_g2_mul(quern_g2_generator(), tau)}};
    for (int i = 1; i < POWERS; i++)
        crs.g1[i] = quern_g1_mul(crs.g1[i - 1], tau);
    return crs;
}

static quern_status read_crs(quern_context *context, struct crs crs, size_t cut) {
    quern_fflonk_circuit circuit = {.dialect = QUERN_FFLONK_ZKSYNC, .log_size = LOG_SIZE};
    quern_fflonk_file *file;
    const quern_reader reader = {read_memory, &(struct bytes){crs.count, sizeof crs - cut}};
    const quern_status status = quern_fflonk_crs_read(context, &reader, &circuit, &file);
    if (status == QUERN_OK) {
        assert_int_equal(circuit.power_count, USED);
        assert_memory_equal(circuit.powers, crs.count + sizeof crs.count, USED * sizeof(quern_g1));
    }
    quern_fflonk_file_close(file);
    return status;
}

static quern_fr some_tau(void) {
    return quern_fr_inverse(quern_fr_of(1234567));
}

static void any_wrong_power_that_is_used_is_refused(void **state) {
    const struct crs good = crs_of(some_tau());
    assert_ok(read_crs(*state, good, 0));
    for (int i = 1; i <= USED; i++) {
        struct crs bad = good;
        bad.g1[i] = qn_g1_neg(good.g1[i]);
        if (i < USED)
            assert_refused(read_crs(*state, bad, 0), QUERN_INVALID, "not the powers of one tau");
        else
            assert_ok(read_crs(*state, bad, 0));
    }
    struct crs bad = good;
    bad.g1[7] = good.g1[20];
    bad.g1[20] = good.g1[7];
    assert_refused(read_crs(*state, bad, 0), QUERN_INVALID, "not the powers of one tau");
    bad.g1[5] = (quern_g1){0};
    assert_refused(read_crs(*state, bad, 0), QUERN_INVALID, "power 5 is not a point of BN254, or is zero");
}

static void a_cut_stream_is_called_so(void **state) {
    const struct crs crs = crs_of(some_tau());
    for (size_t cut = 1; cut < sizeof crs; cut += 61)
        assert_refused(read_crs(*state, crs, cut), QUERN_INVALID, "cut short");
}

static void a_tau_that_anyone_can_guess_needs_the_setting(void **state) {
    const struct {
        quern_fr tau;
        const char *cause;
    } cases[] = {{quern_fr_of(1), "nobody has contributed"},
                 {qn_fr_neg(quern_fr_of(1)), "tau is -1,"},
                 {quern_fr_of(2), "tau is 2,"},
                 {quern_fr_of(42), "tau is 42,"},
                 {quern_fr_root_of_unity(7, LOG_SIZE), "a root of unity"},
                 {quern_fr_root_of_unity(5, LOG_SIZE + 4), "a root of unity"},
                 /* A cube root of 1, from the vkey of any snarkjs circuit. */
                 {qn_fr_reduce((const uint64_t[]){0xB8CA0B2D36636F23, 0xCC37A73FEC2BC5E9, 0x048B6E193FD84104,
                                                  0x30644E72E131A029}),
                  "a root of unity"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const struct crs crs = crs_of(cases[i].tau);
        assert_refused(read_crs(*state, crs, 0), QUERN_INVALID, cases[i].cause);
        assert_non_null(strstr(quern_error(), "--insecure-setup"));
        assert_false(quern_allow_insecure_setup(true));
        assert_ok(read_crs(*state, crs, 0));
        assert_true(quern_allow_insecure_setup(false));
    }
    quern_allow_insecure_setup(true);
    assert_refused(read_crs(*state, crs_of(quern_fr_of(0)), 0), QUERN_INVALID, "tau is 0");
    quern_allow_insecure_setup(false);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_wrong_power_that_is_used_is_refused),
        cmocka_unit_test(a_cut_stream_is_called_so),
        cmocka_unit_test(a_tau_that_anyone_can_guess_needs_the_setting),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
