/* `quern fflonk` makes keys and proofs from snarkjs's files, and verifies proofs of both dialects. */
#include "quern/fflonk.h"
#include "cli/proofs.h"
#include "support/bits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static quern_fflonk_dialect dialect;

static const char *parse_dialect(const char *text, void *target) {
    const bool zksync = strcmp(text, "zksync") == 0;
    *(quern_fflonk_dialect *)target = zksync ? QUERN_FFLONK_ZKSYNC : QUERN_FFLONK_SNARKJS;
    return zksync || strcmp(text, "snarkjs") == 0 ? NULL : "snarkjs or zksync";
}

struct job {
    struct proof_job common;
    quern_fflonk_vkey vkey;
    quern_fflonk_file *zkey, *wtns;
    quern_fflonk_key *key;
    quern_fr *publics;
    quern_fflonk_setup_info made;
};

static void release(struct proof_job *common) {
    struct job *job = (struct job *)common;
    free(job->publics);
    quern_fflonk_key_destroy(job->key);
    quern_fflonk_file_close(job->wtns);
    quern_fflonk_file_close(job->zkey);
}

static quern_status setup(struct proof_job *common) {
    char **paths = common->paths;
    QN_TRY(proof_start_device(common, quern_fflonk_setup_estimate(paths[0], common->cli->options.threads)));
    return quern_fflonk_setup_described(common->context, paths[0], paths[1], paths[2],
                                        &((struct job *)common)->made);
}

static quern_status export_vkey(struct proof_job *common) {
    struct job *job = (struct job *)common;
    QN_TRY(quern_fflonk_zkey_vkey(common->paths[0], &job->vkey));
    return quern_fflonk_vkey_save(common->paths[1], &job->vkey);
}

/* In a wtns file, the private values follow the public ones. */
static quern_status open_witness(struct job *job, const quern_fflonk_circuit *circuit,
                                 quern_fflonk_witness *witness) {
    bool is_passed_on;
    QN_TRY(proof_must_pass_on(&job->common, job->common.paths[1], &is_passed_on));
    if (!is_passed_on || cli_leads())
        QN_TRY(quern_fflonk_wtns_open(job->common.paths[1], circuit, witness, job->publics, &job->wtns));
    if (!is_passed_on)
        return QUERN_OK;
    QN_TRY(proof_pass_on(&job->common, witness->publics, (size_t)circuit->publics + circuit->privates));
    const quern_fr *values = job->common.received;
    *witness = (quern_fflonk_witness){values, values + circuit->publics, circuit->publics, circuit->privates,
                                      .are_integers = true};
    return QUERN_OK;
}

/* All four paths are checked before the device starts. */
static quern_status prove(struct proof_job *common) {
    struct job *job = (struct job *)common;
    const char *zkey = common->paths[0], *wtns = common->paths[1], *proof_path = common->paths[2],
               *public_path = common->paths[3];
    quern_fflonk_circuit circuit;
    quern_fflonk_witness witness = {0};
    quern_fflonk_proof proof;
    QN_TRY(quern_fflonk_zkey_open(zkey, &circuit, &job->zkey));
    job->vkey =
        (quern_fflonk_vkey){circuit.dialect, circuit.log_size, circuit.publics, *circuit.c0, circuit.tau_g2};
    job->publics = cli_allocate(circuit.publics, sizeof *job->publics);
    QN_TRY(open_witness(job, &circuit, &witness));
    if (cli_leads())
        QN_TRY(quern_fflonk_proof_save(proof_path, public_path, &job->vkey, NULL, NULL));

    QN_TRY(proof_start_device(common, quern_fflonk_prove_estimate(zkey, common->cli->options.threads)));
    common->blamed = zkey;
    QN_TRY(quern_fflonk_key_create_shared(common->context, &circuit, &job->key));
    quern_fflonk_file_close(job->zkey);
    job->zkey = NULL;
    common->blamed = wtns;
    QN_TRY(quern_fflonk_prove(job->key, &witness, NULL, &proof));
    common->blamed = NULL;
    return cli_leads() ? quern_fflonk_proof_save(proof_path, public_path, &job->vkey, job->publics, &proof)
                       : QUERN_OK;
}

static quern_status load_proof(struct job *job, quern_fflonk_proof *proof) {
    char **paths = job->common.paths;
    const char *public_path = dialect == QUERN_FFLONK_SNARKJS ? paths[1] : NULL,
               *proof_path = paths[public_path ? 2 : 1];
    QN_TRY(quern_fflonk_vkey_load(paths[0], dialect, &job->vkey));
    job->publics = cli_allocate(job->vkey.publics, sizeof *job->publics);
    QN_TRY(quern_fflonk_proof_load(proof_path, public_path, &job->vkey, job->publics, proof));
    job->common.blamed = proof_path;
    return QUERN_OK;
}

static quern_status verify(struct proof_job *common) {
    struct job *job = (struct job *)common;
    quern_fflonk_proof proof;
    QN_TRY(load_proof(job, &proof));
    return quern_fflonk_verify(&job->vkey, job->publics, job->vkey.publics, &proof, NULL);
}

static quern_status make_calldata(struct proof_job *common) {
    struct job *job = (struct job *)common;
    quern_fflonk_proof proof;
    QN_TRY(load_proof(job, &proof));
    common->words = cli_allocate((size_t)QUERN_FFLONK_WORDS + job->vkey.publics, sizeof *common->words);
    return quern_fflonk_calldata(&job->vkey, job->publics, job->vkey.publics, &proof, common->words);
}

static void print_key(const struct proof_job *common) {
    const quern_fflonk_vkey *vkey = &((const struct job *)common)->vkey;
    if (common->cli->json)
        cli_print_json(proof_describe_key(common, vkey->log_size, vkey->publics), common->context);
}

static bool is_standard_output(const char *path) {
    struct stat file, output;
    return stat(path, &file) == 0 && fstat(STDOUT_FILENO, &output) == 0 && file.st_dev == output.st_dev &&
           file.st_ino == output.st_ino;
}

static void print_setup(const struct proof_job *common) {
    const quern_fflonk_setup_info *made = &((const struct job *)common)->made;
    if (common->cli->json) {
        json_t *result = proof_describe_key(common, made->vkey.log_size, made->vkey.publics);
        if (json_object_update_new(result, json_pack("{sI sI}", "rows", (json_int_t)made->rows, "additions",
                                                     (json_int_t)made->additions)))
            cli_out_of_memory();
        cli_print_json(result, common->context);
    } else if (!is_standard_output(common->paths[2])) {
        cli_end_progress();
        printf("The circuit has %u rows, %u of them additions, in a domain of 2^%u.\n", made->rows,
               made->additions, made->vkey.log_size);
    }
}

/* As snarkjs prints it, which is with one space, after the first word. */
static void print_calldata(const struct proof_job *common) {
    const uint32_t publics = ((const struct job *)common)->vkey.publics;
    uint8_t(*words)[32] = common->words;
    if (proof_print_words_as_json(common, QUERN_FFLONK_WORDS, publics))
        return;
    for (size_t i = 0; i < QUERN_FFLONK_WORDS; i++)
        printf("%s0x%s", i == 0 ? "[" : i == 1 ? ", " : ",", cli_hex(words[i], sizeof *words).text);
    fputs("],[", stdout);
    for (size_t i = 0; i < publics; i++)
        printf("%s0x%s", i ? "," : "", cli_hex(words[QUERN_FFLONK_WORDS + i], sizeof *words).text);
    puts("]");
}

/* snarkjs's dialect has the first five, and ZKsync's the others. */
enum { SNARKJS_ACTIONS = 5 };
static const struct proof_action actions[] = {
    {"setup", "circuit.r1cs powers.ptau circuit.zkey", 3, MAKES_KEYS, setup, print_setup},
    {"vkey", "circuit.zkey vkey.json", 2, MAKES_KEYS, export_vkey, print_key},
    {"prove", "circuit.zkey witness.wtns proof.json public.json", 4, PROVES, prove, print_key},
    {"verify", "vkey.json public.json proof.json", 3, VERIFIES, verify, proof_print_valid},
    {"calldata", "vkey.json public.json proof.json", 3, MAKES_CALLDATA, make_calldata, print_calldata},
    {"verify", "--dialect zksync vk.json proof.json", 2, VERIFIES, verify, proof_print_valid},
    {"calldata", "--dialect zksync vk.json proof.json", 2, MAKES_CALLDATA, make_calldata, print_calldata},
};

static enum cli_exit run_fflonk(struct cli *cli) {
    const char *name = cli->operands[0];
    struct job job = {.common.cli = cli};
    bool is_known = false;
    for (size_t i = 0; i < QN_COUNT(actions); i++) {
        is_known |= strcmp(name, actions[i].name) == 0;
        if (strcmp(name, actions[i].name) == 0 && (i < SNARKJS_ACTIONS) == (dialect == QUERN_FFLONK_SNARKJS))
            return proof_run(&actions[i], &job.common, release);
    }
    if (is_known)
        return cli_fail(CLI_BAD_INPUT,
                        "fflonk %s is for snarkjs's files; ZKsync's keys and proofs come from the "
                        "C API or the crate quern-fflonk",
                        name);
    return cli_fail(CLI_BAD_INPUT, "fflonk has setup, vkey, prove, verify and calldata, but no '%s'", name);
}

static void print_more_help(void) {
    puts("\nActions:");
    proof_print_actions("fflonk", actions, QN_COUNT(actions));
}

static const struct cli_option options[] = {
    {"dialect", "NAME", "of the proof to verify: snarkjs (default) or zksync", parse_dialect, &dialect},
    PROOF_INSECURE_OPTION,
    {0},
};

const struct cli_command cli_fflonk = {
    .name = "fflonk",
    .operands = "setup|vkey|prove|verify|calldata FILE...",
    .min_operands = 1,
    .max_operands = 5,
    .summary = "Make fflonk keys and proofs from snarkjs's files, and verify proofs.",
    .options = options,
    .more_help = print_more_help,
    .is_shared = true,
    .run = run_fflonk,
};
