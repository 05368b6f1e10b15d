/* The library with rapidsnark's calls. */
#include "tests/groth16/inputs.h"

#include "bindings/rapidsnark/prover.h"

#include <pthread.h>

struct outputs {
    char proof[2048], publics[512], error[256];
    unsigned long long proof_size, public_size;
};

/* The last arguments of the calls that prove. */
#define INTO(out)                                                                                            \
    (out).proof, &(out).proof_size, (out).publics, &(out).public_size, (out).error, sizeof(out).error

static struct outputs roomy(void) {
    return (struct outputs){.proof_size = 2048, .public_size = 512};
}

static void expect_valid(const char *circuit, const struct outputs *out) {
    const struct bytes text = fixture(circuit, "vkey.json");
    quern_groth16_vkey *vkey;
    struct claim claim;
    assert_true(strlen(out->proof) == out->proof_size && strlen(out->publics) == out->public_size);
    assert_ok(quern_groth16_vkey_load(input_of(text), &vkey));
    assert_ok(quern_groth16_proof_load((quern_input){NULL, out->proof, out->proof_size},
                                       (quern_input){NULL, out->publics, out->public_size}, vkey,
                                       claim.publics, &claim.proof));
    assert_ok(
        quern_groth16_verify(vkey, claim.publics, quern_groth16_vkey_info(vkey)->publics, &claim.proof));
    quern_groth16_vkey_destroy(vkey);
    free(text.at);
}

static void a_buffer_of_one_byte_gets_sizes_that_then_work(void **state) {
    (void)state;
    static const char *const circuits[] = {"nopublic", "bls_cubes"};
    for (size_t i = 0; i < QN_COUNT(circuits); i++) {
        const struct bytes zkey = fixture(circuits[i], "circuit.zkey"),
                           wtns = fixture(circuits[i], "witness.wtns");
        struct outputs out = {.proof_size = 1, .public_size = 1};
        unsigned long long proof_size, public_size;
        groth16_proof_size(&proof_size);
        assert_int_equal(groth16_public_size_for_zkey_buf(zkey.at, zkey.count, &public_size, NULL, 0),
                         PROVER_OK);
        assert_int_equal(groth16_prover(zkey.at, zkey.count, wtns.at, wtns.count, INTO(out)),
                         PROVER_ERROR_SHORT_BUFFER);
        assert_true(out.proof_size <= proof_size && out.public_size == public_size);
        proof_size = out.proof_size;
        assert_int_equal(groth16_prover(zkey.at, zkey.count, wtns.at, wtns.count, INTO(out)), PROVER_OK);
        assert_true(out.proof_size < proof_size && out.public_size < public_size);
        expect_valid(circuits[i], &out);
        if (i == 0)
            assert_string_equal(out.publics, "[]");
        free(zkey.at);
        free(wtns.at);
    }
}

struct turn {
    void *prover;
    struct bytes wtns;
    struct outputs out;
    int result;
};

static void *take_turn(void *argument) {
    struct turn *turn = argument;
    turn->result = groth16_prover_prove(turn->prover, turn->wtns.at, turn->wtns.count, INTO(turn->out));
    return NULL;
}

static void threads_share_a_prover_that_outlives_its_zkey(void **state) {
    (void)state;
    const struct bytes zkey = fixture("nopublic", "circuit.zkey"), wtns = fixture("nopublic", "witness.wtns");
    void *prover;
    pthread_t other;
    assert_int_equal(groth16_prover_create(&prover, zkey.at, zkey.count, NULL, 0), PROVER_OK);
    free(memset(zkey.at, 0, zkey.count));
    struct turn turns[2] = {{prover, wtns, roomy(), -1}, {prover, wtns, roomy(), -1}};
    assert_int_equal(pthread_create(&other, NULL, take_turn, &turns[1]), 0);
    take_turn(&turns[0]);
    pthread_join(other, NULL);
    for (int k = 0; k < 2; k++) {
        assert_int_equal(turns[k].result, PROVER_OK);
        expect_valid("nopublic", &turns[k].out);
    }
    groth16_prover_destroy(prover);
    free(wtns.at);
}

static void failures_have_their_codes_and_causes(void **state) {
    (void)state;
    static const char zkey[] = GROTH16 "product/circuit.zkey";
    const struct bytes other = fixture("linear", "witness.wtns"),
                       wrong = fixture("product", "unsatisfied.wtns");
    struct outputs out = roomy();
    void *prover;
    assert_int_equal(groth16_prover_zkey_file(zkey, other.at, other.count, INTO(out)),
                     PROVER_INVALID_WITNESS_LENGTH);
    assert_int_equal(groth16_prover_zkey_file(zkey, other.at, other.count - 1, INTO(out)), PROVER_ERROR);
    assert_non_null(strstr(out.error, "cut short"));
    assert_int_equal(groth16_prover_create_zkey_file(&prover, zkey, NULL, 0), PROVER_OK);
    assert_int_equal(groth16_prover_prove(prover, wrong.at, wrong.count, INTO(out)), PROVER_ERROR);
    assert_true(strstr(out.error, "does not satisfy") && !out.proof[0]);
    groth16_prover_destroy(prover);
    assert_int_equal(groth16_prover_prove(NULL, wrong.at, wrong.count, INTO(out)), PROVER_ERROR);
    assert_int_equal(groth16_public_size_for_zkey_file("missing", &out.public_size, out.error, 5),
                     PROVER_ERROR);
    assert_string_equal(out.error, "miss");
    free(other.at);
    free(wrong.at);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_buffer_of_one_byte_gets_sizes_that_then_work),
        cmocka_unit_test(threads_share_a_prover_that_outlives_its_zkey),
        cmocka_unit_test(failures_have_their_codes_and_causes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
