/* Inputs that are NULL, that change while they are in use, or that differ between ranks. */
#include "quern/bn254.h"
#include "quern/team.h"
#include "tests/fflonk/folder.h"
#include "workloads/fflonk/key.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

#define assert_null_refused(call) assert_refused(call, QUERN_INVALID, "NULL")

static void null_arguments_are_refused(void **state) {
    quern_context *c = *state;
    quern_fflonk_circuit circuit;
    quern_fflonk_file *setup, *f;
    quern_fflonk_key *key, *k;
    quern_fflonk_witness witness = {0};
    quern_fflonk_vkey vkey;
    quern_fflonk_proof proof;
    quern_fr x[1];
    uint8_t words[QUERN_FFLONK_WORDS + 1][32];
    quern_allow_insecure_setup(true);
    assert_ok(load_chain(c, CHAIN_FOLDER "setup.bin", CHAIN_FOLDER "crs.bin", &circuit, &setup, &key));
    quern_allow_insecure_setup(false);
    assert_ok(quern_fflonk_vkey_load(TINY "vkey.json", QUERN_FFLONK_SNARKJS, &vkey));
    assert_ok(quern_fflonk_proof_load(TINY "proof.json", TINY "public.json", &vkey, x, &proof));
    const quern_reader reader = {read_memory, &(struct bytes){0}}, empty = {0};

    /* In round i, each call's pointer i is NULL. A call with fewer pointers is left out. */
#define A(index, pointer) (i == (index) ? NULL : (pointer))
#define TRY(count, call)                                                                                     \
    if (i < (count))                                                                                         \
    assert_null_refused(call)
    for (int i = 0; i < 5; i++) {
        TRY(4, quern_fflonk_setup(A(0, c), A(1, "a"), A(2, "b"), A(3, "c"), &vkey));
        TRY(5, quern_fflonk_setup_described(A(0, c), A(1, "a"), A(2, "b"), A(3, "c"),
                                            A(4, &(quern_fflonk_setup_info){0})));
        TRY(3, quern_fflonk_zkey_open(A(0, "a"), A(1, &circuit), A(2, &f)));
        TRY(2, quern_fflonk_zkey_vkey(A(0, "a"), A(1, &vkey)));
        TRY(4, quern_fflonk_wtns_open(A(0, "a"), A(1, &circuit), A(2, &witness), x, A(3, &f)));
        TRY(4, quern_fflonk_ptau_open(A(0, c), A(1, "a"), A(2, &circuit), A(3, &f)));
        TRY(4, quern_fflonk_crs_open(A(0, c), A(1, "a"), A(2, &circuit), A(3, &f)));
        TRY(4, quern_fflonk_crs_read(A(0, c), A(1, &reader), A(2, &circuit), A(3, &f)));
        TRY(1, quern_fflonk_crs_read(c, &empty, &circuit, &f));
        TRY(3, quern_fflonk_device_setup_open(A(0, "a"), 1, A(1, &circuit), A(2, &f)));
        TRY(3, quern_fflonk_device_setup_read(A(0, &reader), 1, A(1, &circuit), A(2, &f)));
        TRY(4,
            quern_fflonk_device_setup_save(A(0, "a"), A(1, key), A(2, ((const void *[]){x, x, A(3, x)})), 1));
        TRY(2, quern_fflonk_vkey_load(A(0, "a"), QUERN_FFLONK_SNARKJS, A(1, &vkey)));
        TRY(2, quern_fflonk_vkey_save(A(0, "a"), A(1, &vkey)));
        TRY(4, quern_fflonk_proof_load(A(0, "a"), "b", A(1, &vkey), A(2, x), A(3, &proof)));
        TRY(3, quern_fflonk_proof_save(A(0, "a"), "b", A(1, &vkey), A(2, x), &proof));
        TRY(3, quern_fflonk_key_create(A(0, c), A(1, &circuit), A(2, &k)));
        TRY(3, quern_fflonk_key_create_shared(A(0, c), A(1, &circuit), A(2, &k)));
        TRY(2, quern_fflonk_key_polynomial(A(0, key), 0, A(1, x)));
        TRY(3, quern_fflonk_prove(A(0, key), A(1, &witness), NULL, A(2, &proof)));
        TRY(3, quern_fflonk_verify(A(0, &vkey), A(1, x), 1, A(2, &proof), NULL));
        TRY(4, quern_fflonk_calldata(A(0, &vkey), A(1, x), 1, A(2, &proof), A(3, words)));
        TRY(2, quern_fflonk_proof_words(vkey.dialect, A(0, &proof), A(1, words)));
        TRY(2, quern_r1cs_describe(A(0, "a"), A(1, &(quern_r1cs_info){0})));
        TRY(2, quern_r1cs_check(A(0, "a"), A(1, "b"), NULL));
    }
    assert_null(quern_fflonk_key_vkey(NULL));
    assert_int_equal(clear_folder(), 0);
    quern_fflonk_key_destroy(key);
    quern_fflonk_file_close(setup);
}

/* Its time is long past, so that a change shows however coarse the file system's clock is. */
static const char *copy_file(const char *from, const char *to) {
    const struct bytes bytes = read_bytes(from);
    write_bytes(to, bytes);
    free(bytes.at);
    assert_int_equal(utimensat(AT_FDCWD, to, (const struct timespec[2]){0}, 0), 0);
    return to;
}

enum change { CUT, REWRITTEN, CHANGES };

/* In place, as `cp` and a shell's `>` do it. */
static void change_file(const char *path, enum change change) {
    const struct bytes bytes = read_bytes(path);
    const size_t count = change == CUT ? 0 : bytes.count;
    const int descriptor = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
    assert_int_equal(write(descriptor, memset(bytes.at, 0xFF, bytes.count), count), count);
    close(descriptor);
    free(bytes.at);
}

static void a_witness_stays_what_it_was_when_it_was_opened(void **state) {
    quern_fflonk_circuit circuit;
    quern_fflonk_file *zkey, *wtns;
    quern_fflonk_key *key;
    assert_ok(quern_fflonk_zkey_open(TINY "circuit.zkey", &circuit, &zkey));
    assert_ok(quern_fflonk_key_create(*state, &circuit, &key));
    for (enum change change = CUT; change < CHANGES; change++) {
        quern_fflonk_witness witness;
        quern_fflonk_proof proof;
        quern_fr signal;
        assert_ok(quern_fflonk_wtns_open(copy_file(TINY "witness.wtns", "wtns"), &circuit, &witness, &signal,
                                         &wtns));
        change_file("wtns", change);
        assert_ok(quern_fflonk_prove(key, &witness, NULL, &proof));
        assert_ok(quern_fflonk_verify(quern_fflonk_key_vkey(key), &signal, 1, &proof, NULL));
        quern_fflonk_file_close(wtns);
    }
    quern_fflonk_key_destroy(key);
    quern_fflonk_file_close(zkey);
}

static void a_key_that_changes_after_it_is_opened_is_refused(void **state) {
    for (enum change change = CUT; change < CHANGES; change++) {
        quern_fflonk_circuit circuit;
        quern_fflonk_file *file, *crs;
        quern_fflonk_key *key;
        assert_ok(quern_fflonk_zkey_open(copy_file(TINY "circuit.zkey", "key"), &circuit, &file));
        change_file("key", change);
        assert_refused(quern_fflonk_key_create(*state, &circuit, &key), QUERN_INVALID, "rewritten or cut");
        quern_fflonk_file_close(file);

        quern_allow_insecure_setup(true);
        assert_ok(quern_fflonk_device_setup_open(copy_file(CHAIN_FOLDER "setup.bin", "key"), CHAIN_PUBLICS,
                                                 &circuit, &file));
        assert_ok(quern_fflonk_crs_open(*state, copy_file(CHAIN_FOLDER "crs.bin", "crs"), &circuit, &crs));
        quern_allow_insecure_setup(false);
        change_file("crs", change); /* which has been read */
        assert_ok(quern_fflonk_key_create(*state, &circuit, &key));
        quern_fflonk_key_destroy(key);
        change_file("key", change);
        assert_refused(quern_fflonk_key_create(*state, &circuit, &key), QUERN_INVALID, "rewritten or cut");
        quern_fflonk_file_close(crs);
        quern_fflonk_file_close(file);
    }
}

static void a_key_that_only_loses_its_name_still_serves(void **state) {
    quern_fflonk_circuit circuit;
    quern_fflonk_file *file;
    quern_fflonk_key *key;
    assert_ok(quern_fflonk_zkey_open(copy_file(TINY "circuit.zkey", "key"), &circuit, &file));
    assert_int_equal(rename(copy_file(TINY "input.json", "newer"), "key"), 0);
    assert_ok(quern_fflonk_key_create(*state, &circuit, &key));
    quern_fflonk_key_destroy(key);
    quern_fflonk_file_close(file);
}

static bool cut_what_was_read(void *user, const char *stage, double done) {
    (void)user, (void)done;
    change_file(strstr(stage, "constraints") ? "r1cs" : "ptau", CUT);
    return true;
}

static void setup_uses_its_inputs_as_it_read_them(void **state) {
    (void)state;
    quern_context *context = context_with((quern_options){.progress = cut_what_was_read});
    assert_ok(quern_fflonk_setup(context, copy_file(TINY "circuit.r1cs", "r1cs"),
                                 copy_file(FFLONK "pot6.ptau", "ptau"), "zkey", NULL));
    assert_same_bytes("zkey", TINY "circuit.zkey");
    quern_context_destroy(context);
}

/* What rank 1 does otherwise than rank 0. */
enum difference { NOTHING, COMMITMENT, SELECTORS, SIZE, TAU, PUBLIC, PRIVATE, NO_PROOF };

static quern_status prove_on_rank(quern_context *context, void *user) {
    const enum difference planned = *(enum difference *)user,
                          difference = quern_team_describe(context).rank == 1 ? planned : NOTHING;
    const quern_g1 generator = quern_g1_generator();
    quern_fflonk_circuit circuit;
    quern_fflonk_file *zkey = NULL, *wtns = NULL;
    quern_fflonk_key *key = NULL;
    quern_fflonk_witness witness;
    quern_fflonk_proof proof;
    quern_status status = quern_fflonk_zkey_open(TINY "circuit.zkey", &circuit, &zkey);
    if (status == QUERN_OK)
        status = quern_fflonk_wtns_open(TINY "witness.wtns", &circuit, &witness, NULL, &wtns);
    if (status == QUERN_OK) {
        circuit.c0 = planned == SELECTORS ? NULL : difference == COMMITMENT ? &generator : circuit.c0;
        circuit.selectors[0] = circuit.selectors[difference == SELECTORS];
        circuit.privates += difference == SIZE;
        circuit.tau_g2 = difference == TAU ? quern_g2_generator() : circuit.tau_g2;
        const void *const publics = witness.publics;
        witness.publics = difference == PUBLIC ? witness.privates : publics;
        witness.privates = difference == PRIVATE ? publics : witness.privates;
        status = quern_fflonk_key_create_shared(context, &circuit, &key);
    }
    if (status == QUERN_OK)
        status = quern_fflonk_prove(key, &witness, NULL, difference == NO_PROOF ? NULL : &proof);
    quern_fflonk_key_destroy(key);
    quern_fflonk_file_close(wtns);
    quern_fflonk_file_close(zkey);
    return status;
}

static void ranks_must_have_one_key_and_one_witness(void **state) {
    (void)state;
    static const char *const causes[] = {[COMMITMENT] = "the key's circuit",
                                         [SELECTORS] = "selectors",
                                         [SIZE] = "size",
                                         [TAU] = "powers of tau",
                                         [PUBLIC] = "public signals",
                                         [PRIVATE] = "private values",
                                         [NO_PROOF] = "NULL"};
    quern_group *group;
    assert_ok(quern_group_create(&(quern_options){.device = "cpu,cpu"}, &group));
    assert_ok(quern_group_run(group, prove_on_rank, &(enum difference){NOTHING}));
    for (enum difference difference = COMMITMENT; difference <= NO_PROOF; difference++) {
        assert_refused(quern_group_run(group, prove_on_rank, &difference), QUERN_INVALID, causes[difference]);
        assert_non_null(strstr(quern_error(), "rank 1"));
    }
    quern_group_destroy(group);
}

static quern_status weigh_key(quern_context *context, void *user) {
    (void)user;
    quern_fflonk_circuit circuit;
    quern_fflonk_file *zkey = NULL;
    quern_fflonk_key *key = NULL;
    QN_TRY(quern_fflonk_zkey_open(TINY "circuit.zkey", &circuit, &zkey));
    quern_status status = quern_fflonk_key_create_shared(context, &circuit, &key);
    const unsigned rank = quern_team_describe(context).rank;
    if (status == QUERN_OK && rank != key->proving_rank) {
        const double share = key->rates[rank] / (key->rates[0] + key->rates[1] + key->rates[2]),
                     powers = (double)quern_buffer_bytes(key->powers) / sizeof(quern_g1);
        if (fabs(powers - share * 9 * (double)key->n) > 4 || key->polynomials[0] || key->wires)
            status = quern_team_fail(QUERN_MISMATCH, "a helper holds more than its share");
    }
    quern_fflonk_key_destroy(key);
    quern_fflonk_file_close(zkey);
    return status;
}

static void a_rank_that_helps_holds_only_its_share_of_the_powers(void **state) {
    (void)state;
    quern_group *group;
    assert_ok(quern_group_create(&(quern_options){.device = "cpu,cpu,cpu"}, &group));
    assert_ok(quern_group_run(group, weigh_key, NULL));
    quern_group_destroy(group);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(null_arguments_are_refused),
        cmocka_unit_test(a_witness_stays_what_it_was_when_it_was_opened),
        cmocka_unit_test(a_key_that_changes_after_it_is_opened_is_refused),
        cmocka_unit_test(a_key_that_only_loses_its_name_still_serves),
        cmocka_unit_test(setup_uses_its_inputs_as_it_read_them),
        cmocka_unit_test(ranks_must_have_one_key_and_one_witness),
        cmocka_unit_test(a_rank_that_helps_holds_only_its_share_of_the_powers),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
