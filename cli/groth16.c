/* `quern groth16` makes proofs from snarkjs's files, and verifies them. */
#include "quern/groth16.h"
#include "cli/proofs.h"
#include "support/bits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct job {
    struct proof_job common;
    quern_groth16_zkey *zkey;
    quern_groth16_wtns *wtns;
    quern_groth16_key *key;
    quern_groth16_vkey *loaded_vkey;
    quern_groth16_info info;
    quern_groth16_signal *publics;
    quern_groth16_proof proof;
};

static void release(struct proof_job *common) {
    struct job *job = (struct job *)common;
    free(job->publics);
    quern_groth16_vkey_destroy(job->loaded_vkey);
    quern_groth16_key_destroy(job->key);
    quern_groth16_wtns_close(job->wtns);
    quern_groth16_zkey_close(job->zkey);
}

static void take_info(struct job *job, const quern_groth16_vkey *vkey) {
    job->info = *quern_groth16_vkey_info(vkey);
    job->publics = cli_allocate(job->info.publics, sizeof *job->publics);
}

static quern_status open_zkey(struct job *job, const quern_groth16_vkey **vkey) {
    QN_TRY(quern_groth16_zkey_open((quern_input){.path = job->common.paths[0]}, &job->zkey));
    take_info(job, *vkey = quern_groth16_zkey_vkey(job->zkey));
    return QUERN_OK;
}

static quern_status export_vkey(struct proof_job *common) {
    const quern_groth16_vkey *vkey;
    QN_TRY(open_zkey((struct job *)common, &vkey));
    return quern_groth16_vkey_save(common->paths[1], vkey);
}

static quern_status open_witness(struct job *job, const quern_groth16_vkey *vkey,
                                 quern_groth16_witness *witness) {
    const char *path = job->common.paths[1];
    bool is_passed_on;
    QN_TRY(proof_must_pass_on(&job->common, path, &is_passed_on));
    if (!is_passed_on || cli_leads())
        QN_TRY(quern_groth16_wtns_open((quern_input){.path = path}, vkey, witness, &job->wtns));
    if (!is_passed_on)
        return QUERN_OK;
    QN_TRY(proof_pass_on(&job->common, witness->values, job->info.variables));
    *witness = (quern_groth16_witness){job->common.received, job->info.variables, .are_integers = true};
    return QUERN_OK;
}

/* Only a proof finds a damaged point of the key. Its other faults are first the witness's. */
static void blame_input(struct proof_job *common) {
    static const char of_key[] = "the key is damaged";
    common->blamed = common->paths[strncmp(quern_error(), of_key, strlen(of_key)) == 0 ? 0 : 1];
}

/* All four paths are checked before the device starts. */
static quern_status prove(struct proof_job *common) {
    struct job *job = (struct job *)common;
    const char *proof_path = common->paths[2], *public_path = common->paths[3];
    const quern_groth16_vkey *vkey;
    quern_groth16_witness witness = {0};
    QN_TRY(open_zkey(job, &vkey));
    QN_TRY(open_witness(job, vkey, &witness));
    if (cli_leads())
        QN_TRY(quern_groth16_proof_save(proof_path, public_path, vkey, NULL, NULL));

    QN_TRY(proof_start_device(common, quern_groth16_prove_estimate(job->zkey, common->cli->options.threads)));
    common->blamed = common->paths[0];
    QN_TRY(quern_groth16_key_create_shared(common->context, job->zkey, QUERN_GROTH16_ONE_PROOF, &job->key));
    QN_TRY_OR(quern_groth16_prove(job->key, &witness, job->publics, &job->proof), blame_input(common));
    common->blamed = NULL;
    return cli_leads() ? quern_groth16_proof_save(proof_path, public_path, vkey, job->publics, &job->proof)
                       : QUERN_OK;
}

static quern_status load_proof(struct job *job) {
    char **paths = job->common.paths;
    QN_TRY(quern_groth16_vkey_load((quern_input){.path = paths[0]}, &job->loaded_vkey));
    take_info(job, job->loaded_vkey);
    QN_TRY(quern_groth16_proof_load((quern_input){.path = paths[2]}, (quern_input){.path = paths[1]},
                                    job->loaded_vkey, job->publics, &job->proof));
    job->common.blamed = paths[2];
    return QUERN_OK;
}

static quern_status verify(struct proof_job *common) {
    struct job *job = (struct job *)common;
    QN_TRY(load_proof(job));
    return quern_groth16_verify(job->loaded_vkey, job->publics, job->info.publics, &job->proof);
}

static quern_status make_calldata(struct proof_job *common) {
    struct job *job = (struct job *)common;
    QN_TRY(load_proof(job));
    common->words = cli_allocate((size_t)QUERN_GROTH16_WORDS + job->info.publics, sizeof *common->words);
    return quern_groth16_calldata(job->loaded_vkey, job->publics, job->info.publics, &job->proof,
                                  common->words);
}

static void print_key(const struct proof_job *common) {
    const quern_groth16_info *info = &((const struct job *)common)->info;
    if (!common->cli->json)
        return;
    json_t *result = proof_describe_key(common, info->log_size, info->publics);
    if (json_object_set_new(result, "curve",
                            json_string(info->curve == QUERN_GROTH16_BN254 ? "bn128" : "bls12381")))
        cli_out_of_memory();
    cli_print_json(result, common->context);
}

static void print_word(const char *before, const uint8_t word[32]) {
    printf("%s\"0x%s\"", before, cli_hex(word, 32).text);
}

/* As snarkjs prints it, spaces and all. */
static void print_calldata(const struct proof_job *common) {
    static const char *const before[QUERN_GROTH16_WORDS] = {"[",   ", ", "],[[", ", ",
                                                            "],[", ", ", "]],[", ", "};
    const uint32_t publics = ((const struct job *)common)->info.publics;
    if (proof_print_words_as_json(common, QUERN_GROTH16_WORDS, publics))
        return;
    for (size_t i = 0; i < QUERN_GROTH16_WORDS; i++)
        print_word(before[i], common->words[i]);
    fputs("],[", stdout);
    for (size_t i = 0; i < publics; i++)
        print_word(i ? "," : "", common->words[QUERN_GROTH16_WORDS + i]);
    puts("]");
}

static const struct proof_action actions[] = {
    {"vkey", "circuit.zkey vkey.json", 2, MAKES_KEYS, export_vkey, print_key},
    {"prove", "circuit.zkey witness.wtns proof.json public.json", 4, PROVES, prove, print_key},
    {"verify", "vkey.json public.json proof.json", 3, VERIFIES, verify, proof_print_valid},
    {"calldata", "vkey.json public.json proof.json", 3, MAKES_CALLDATA, make_calldata, print_calldata},
};

static enum cli_exit run_groth16(struct cli *cli) {
    const char *name = cli->operands[0];
    struct job job = {.common.cli = cli};
    for (const struct proof_action *action = actions; action < actions + QN_COUNT(actions); action++)
        if (strcmp(name, action->name) == 0)
            return proof_run(action, &job.common, release);
    return cli_fail(CLI_BAD_INPUT, "groth16 has vkey, prove, verify and calldata, but no '%s'%s", name,
                    strcmp(name, "setup") == 0 ? "; keys come from snarkjs and a ceremony" : "");
}

static void print_more_help(void) {
    puts("\nActions:");
    proof_print_actions("groth16", actions, QN_COUNT(actions));
}

static const struct cli_option options[] = {PROOF_INSECURE_OPTION, {0}};

const struct cli_command cli_groth16 = {
    .name = "groth16",
    .operands = "vkey|prove|verify|calldata FILE...",
    .min_operands = 1,
    .max_operands = 5,
    .summary = "Make Groth16 proofs from snarkjs's files, and verify them.",
    .options = options,
    .more_help = print_more_help,
    .is_shared = true,
    .run = run_groth16,
};
