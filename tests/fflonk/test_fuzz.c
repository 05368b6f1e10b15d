/* Each reader gets damaged copies of a good file, and what it accepts goes on to setup, the prover or the
 * verifier. Each ends in success or a clean refusal, and no changed proof is valid. The sanitizer build
 * watches. */
#include "tests/fflonk/folder.h"

#define DAMAGED "damaged"

static const char *const json_words[] = {"\"",
                                         "[",
                                         "]",
                                         "{",
                                         "}",
                                         ",",
                                         ":",
                                         "\\",
                                         "-",
                                         "0",
                                         "1",
                                         "9",
                                         ".5",
                                         "e9",
                                         " ",
                                         "\r\n",
                                         "null",
                                         "true",
                                         "\\u0000",
                                         "18446744073709551616",
                                         "\xEF\xBB\xBF",
                                         NULL};

static quern_context *context;

static void fuzz(const char *path, bool is_json, unsigned rounds, quern_status (*use)(void)) {
    struct qn_random random = fuzz_random();
    const struct bytes original = read_bytes(path);
    write_bytes(DAMAGED, original);
    assert_ok(use());
    unsigned refused = 0;
    for (unsigned round = 0; round < fuzz_rounds(rounds); round++) {
        const struct bytes bytes = mutated(&random, original, original, is_json ? json_words : NULL);
        write_bytes(DAMAGED, bytes);
        free(bytes.at);
        /* A mismatch is a proof from a damaged key, which the prover's own check stopped. */
        const quern_status status = use();
        if (status != QUERN_OK && status != QUERN_INVALID && status != QUERN_REJECTED &&
            status != QUERN_MISMATCH)
            fail_msg("round %u of %s: status %d, %s", round, path, status, quern_error());
        refused += status != QUERN_OK;
    }
    free(original.at);
    assert_true(refused > fuzz_rounds(rounds) / 4);
}

static quern_status set_up(const char *r1cs, const char *ptau) {
    quern_fflonk_vkey vkey;
    unlink("circuit.zkey");
    const quern_status status = quern_fflonk_setup(context, r1cs, ptau, "circuit.zkey", NULL);
    if (status == QUERN_OK)
        assert_ok(quern_fflonk_zkey_vkey("circuit.zkey", &vkey));
    else
        assert_int_not_equal(access("circuit.zkey", F_OK), 0);
    return status;
}

static quern_status use_r1cs(void) {
    return set_up(DAMAGED, FFLONK "pot6.ptau");
}

static quern_status use_ptau(void) {
    return set_up(TINY "circuit.r1cs", DAMAGED);
}

static quern_status prove(const char *zkey_path, const char *wtns_path) {
    quern_fflonk_file *zkey = NULL, *wtns = NULL;
    quern_fflonk_key *key = NULL;
    quern_fflonk_circuit circuit;
    quern_fflonk_witness witness;
    quern_fflonk_proof proof;
    quern_status status = quern_fflonk_zkey_open(zkey_path, &circuit, &zkey);
    if (status == QUERN_OK)
        status = quern_fflonk_wtns_open(wtns_path, &circuit, &witness, NULL, &wtns);
    if (status == QUERN_OK)
        status = quern_fflonk_key_create(context, &circuit, &key);
    if (status == QUERN_OK)
        status = quern_fflonk_prove(key, &witness, NULL, &proof);
    quern_fflonk_key_destroy(key);
    quern_fflonk_file_close(wtns);
    quern_fflonk_file_close(zkey);
    return status;
}

static quern_status use_zkey(void) {
    return prove(DAMAGED, TINY "witness.wtns");
}

static quern_status use_wtns(void) {
    return prove(TINY "circuit.zkey", DAMAGED);
}

static quern_status use_device_setup(void) {
    quern_fflonk_circuit circuit;
    quern_fflonk_file *file;
    const quern_status status = quern_fflonk_device_setup_open(DAMAGED, CHAIN_PUBLICS, &circuit, &file);
    quern_fflonk_file_close(file);
    return status;
}

static quern_status use_crs(void) {
    quern_fflonk_circuit circuit = {.dialect = QUERN_FFLONK_ZKSYNC, .log_size = 6};
    quern_fflonk_file *file;
    const quern_status status = quern_fflonk_crs_open(context, DAMAGED, &circuit, &file);
    quern_fflonk_file_close(file);
    return status;
}

static void binary_files(void **state) {
    context = *state;
    fuzz(TINY "circuit.r1cs", false, 80, use_r1cs);
    fuzz(FFLONK "pot6.ptau", false, 20, use_ptau);
    fuzz(TINY "circuit.zkey", false, 80, use_zkey);
    fuzz(TINY "witness.wtns", false, 40, use_wtns);
    fuzz(CHAIN_FOLDER "setup.bin", false, 50, use_device_setup);
    fuzz(CHAIN_FOLDER "crs.bin", false, 50, use_crs);
}

struct claim {
    quern_fflonk_vkey vkey;
    quern_fr publics[CHAIN_PUBLICS];
    quern_fflonk_proof proof;
};

static const char *json_paths[3]; /* the key, the proof and the publics */
static struct claim good;

static quern_status load(struct claim *claim) {
    memset(claim, 0, sizeof *claim);
    const quern_status status = quern_fflonk_vkey_load(
        json_paths[0], json_paths[2] ? QUERN_FFLONK_SNARKJS : QUERN_FFLONK_ZKSYNC, &claim->vkey);
    return status != QUERN_OK ? status
                              : quern_fflonk_proof_load(json_paths[1], json_paths[2], &claim->vkey,
                                                        claim->publics, &claim->proof);
}

static quern_status use_json(void) {
    struct claim claim;
    quern_status status = load(&claim);
    if (status == QUERN_OK)
        status = quern_fflonk_verify(&claim.vkey, claim.publics, claim.vkey.publics, &claim.proof, NULL);
    if (status == QUERN_OK) {
        assert_memory_equal(&claim.vkey.c0, &good.vkey.c0, sizeof good.vkey.c0);
        assert_memory_equal(claim.publics, good.publics, sizeof good.publics);
        assert_memory_equal(&claim.proof, &good.proof, sizeof good.proof);
    }
    return status;
}

static void json_files(void **state) {
    (void)state;
    static const char *const sets[2][3] = {{TINY "vkey.json", TINY "proof.json", TINY "public.json"},
                                           {CHAIN_FOLDER "vk.json", CHAIN_FOLDER "proof.json"}};
    for (size_t set = 0; set < 2; set++)
        for (size_t i = 0; i < 3 && sets[set][i]; i++) {
            memcpy(json_paths, sets[set], sizeof json_paths);
            assert_ok(load(&good));
            json_paths[i] = DAMAGED;
            fuzz(sets[set][i], true, 50, use_json);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(binary_files), cmocka_unit_test(json_files)};
    return cmocka_run_group_tests(tests, enter_folder_and_allow_them, leave_folder);
}
