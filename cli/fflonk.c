/* `quern fflonk` makes keys and proofs from snarkjs's files, and verifies proofs of both dialects. */
#include "quern/fflonk.h"
#include "cli/cli.h"
#include "support/bits.h"
#include "support/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static quern_fflonk_dialect dialect;
static bool insecure_setup;

static const char *parse_dialect(const char *text, void *target) {
    const bool zksync = strcmp(text, "zksync") == 0;
    *(quern_fflonk_dialect *)target = zksync ? QUERN_FFLONK_ZKSYNC : QUERN_FFLONK_SNARKJS;
    return zksync || strcmp(text, "snarkjs") == 0 ? NULL : "snarkjs or zksync";
}

/* What an action holds while it runs. */
struct job {
    struct cli *cli;
    char **paths;
    const char *blamed; /* starts the message of a call that knows no files */
    quern_context *context;
    quern_fflonk_vkey vkey;
    quern_fflonk_file *zkey, *wtns;
    quern_fflonk_key *key;
    quern_fr *publics;
    quern_fflonk_setup_info made;
    uint8_t (*words)[32]; /* of calldata */
    quern_fr *received;   /* a witness that came from rank 0 */
    size_t received_bytes;
};

static quern_status start_device(struct job *job, quern_estimate estimate) {
    cli_choose_device(job->cli, estimate);
    job->blamed = "quern";
    QN_TRY(cli_context_create(job->cli, &job->context));
    job->blamed = NULL;
    return QUERN_OK;
}

static quern_status setup(struct job *job) {
    QN_TRY(start_device(job, quern_fflonk_setup_estimate(job->paths[0], job->cli->options.threads)));
    QN_TRY(
        quern_fflonk_setup_described(job->context, job->paths[0], job->paths[1], job->paths[2], &job->made));
    job->vkey = job->made.vkey;
    return QUERN_OK;
}

static quern_status export_vkey(struct job *job) {
    QN_TRY(quern_fflonk_zkey_vkey(job->paths[0], &job->vkey));
    return quern_fflonk_vkey_save(job->paths[1], &job->vkey);
}

/* Each rank of a team reads its own copy of a file. A pipe can be read only once, so rank 0 passes it on. */
static quern_status open_witness(struct job *job, const quern_fflonk_circuit *circuit,
                                 quern_fflonk_witness *witness) {
    quern_context *team = job->cli->team;
    struct stat facts;
    bool is_passed_on = team && stat(job->paths[1], &facts) == 0 && !S_ISREG(facts.st_mode);
    if (team)
        QN_TRY(quern_team_broadcast(team, 0, &is_passed_on, sizeof is_passed_on));
    const bool reads = !is_passed_on || cli_leads();
    if (reads)
        QN_TRY(quern_fflonk_wtns_open(job->paths[1], circuit, witness, job->publics, &job->wtns));
    if (!is_passed_on)
        return QUERN_OK;
    const size_t count = (size_t)circuit->publics + circuit->privates;
    QN_TRY(quern_team_compare(team, &(quern_team_input){"the key's size", &count, sizeof count}, 1));
    job->received = cli_allocate(count, sizeof *job->received);
    job->received_bytes = count * sizeof *job->received;
    if (reads) {
        memcpy(job->received, witness->publics, circuit->publics * sizeof(quern_fr));
        memcpy(job->received + circuit->publics, witness->privates, circuit->privates * sizeof(quern_fr));
    }
    *witness = (quern_fflonk_witness){job->received, job->received + circuit->publics, circuit->publics,
                                      circuit->privates, .are_integers = true};
    return quern_team_broadcast(team, 0, job->received, job->received_bytes);
}

/* All four paths are checked before the device starts. */
static quern_status prove(struct job *job) {
    const char *zkey = job->paths[0], *wtns = job->paths[1], *proof_path = job->paths[2],
               *public_path = job->paths[3];
    quern_fflonk_circuit circuit;
    quern_fflonk_witness witness;
    quern_fflonk_proof proof;
    QN_TRY(quern_fflonk_zkey_open(zkey, &circuit, &job->zkey));
    job->vkey =
        (quern_fflonk_vkey){circuit.dialect, circuit.log_size, circuit.publics, *circuit.c0, circuit.tau_g2};
    job->publics = cli_allocate(circuit.publics, sizeof *job->publics);
    QN_TRY(open_witness(job, &circuit, &witness));
    if (cli_leads())
        QN_TRY(quern_fflonk_proof_save(proof_path, public_path, &job->vkey, NULL, NULL));

    QN_TRY(start_device(job, quern_fflonk_prove_estimate(zkey, job->cli->options.threads)));
    job->blamed = zkey;
    QN_TRY(quern_fflonk_key_create_shared(job->context, &circuit, &job->key));
    quern_fflonk_file_close(job->zkey);
    job->zkey = NULL;
    job->blamed = wtns;
    QN_TRY(quern_fflonk_prove(job->key, &witness, NULL, &proof));
    job->blamed = NULL;
    return cli_leads() ? quern_fflonk_proof_save(proof_path, public_path, &job->vkey, job->publics, &proof)
                       : QUERN_OK;
}

static quern_status load_proof(struct job *job, quern_fflonk_proof *proof) {
    const char *public_path = dialect == QUERN_FFLONK_SNARKJS ? job->paths[1] : NULL,
               *proof_path = job->paths[public_path ? 2 : 1];
    QN_TRY(quern_fflonk_vkey_load(job->paths[0], dialect, &job->vkey));
    job->publics = cli_allocate(job->vkey.publics, sizeof *job->publics);
    QN_TRY(quern_fflonk_proof_load(proof_path, public_path, &job->vkey, job->publics, proof));
    job->blamed = proof_path;
    return QUERN_OK;
}

static quern_status verify(struct job *job) {
    quern_fflonk_proof proof;
    QN_TRY(load_proof(job, &proof));
    return quern_fflonk_verify(&job->vkey, job->publics, job->vkey.publics, &proof, NULL);
}

static quern_status make_calldata(struct job *job) {
    quern_fflonk_proof proof;
    QN_TRY(load_proof(job, &proof));
    job->words = cli_allocate((size_t)QUERN_FFLONK_WORDS + job->vkey.publics, sizeof *job->words);
    return quern_fflonk_calldata(&job->vkey, job->publics, job->vkey.publics, &proof, job->words);
}

static json_t *describe_key(const struct job *job) {
    const char *device = job->context ? quern_context_device(job->context)->id : NULL;
    return json_pack("{si sI ss*}", "power", (int)job->vkey.log_size, "publics",
                     (json_int_t)job->vkey.publics, "device", device);
}

static void print_key(const struct job *job) {
    if (job->cli->json)
        cli_print_json(describe_key(job), job->context);
}

static bool is_standard_output(const char *path) {
    struct stat file, output;
    return stat(path, &file) == 0 && fstat(STDOUT_FILENO, &output) == 0 && file.st_dev == output.st_dev &&
           file.st_ino == output.st_ino;
}

static void print_setup(const struct job *job) {
    const quern_fflonk_setup_info *made = &job->made;
    if (job->cli->json) {
        json_t *result = describe_key(job);
        if (json_object_update_new(result, json_pack("{sI sI}", "rows", (json_int_t)made->rows, "additions",
                                                     (json_int_t)made->additions)))
            cli_out_of_memory();
        cli_print_json(result, job->context);
    } else if (!is_standard_output(job->paths[2])) {
        cli_end_progress();
        printf("The circuit has %u rows, %u of them additions, in a domain of 2^%u.\n", made->rows,
               made->additions, made->vkey.log_size);
    }
}

static void print_verdict(const struct job *job, bool valid) {
    if (job->cli->json)
        cli_print_json(
            json_pack("{sb so*}", "valid", valid, "reason", valid ? NULL : cli_json_text(quern_error())),
            NULL);
    else
        puts(valid ? "The proof is valid." : "The proof is not valid.");
}

static void print_valid(const struct job *job) {
    print_verdict(job, true);
}

static json_t *list_words(const struct job *job, size_t first, size_t count) {
    json_t *list = json_array();
    for (size_t i = first; i < first + count; i++)
        if (json_array_append_new(list,
                                  json_sprintf("0x%s", cli_hex(job->words[i], sizeof *job->words).text)))
            cli_out_of_memory();
    return list;
}

/* As snarkjs prints it, which is with one space, after the first word. */
static void print_calldata(const struct job *job) {
    if (job->cli->json) {
        cli_print_json(json_pack("{sb so so}", "valid", true, "proof", list_words(job, 0, QUERN_FFLONK_WORDS),
                                 "publics", list_words(job, QUERN_FFLONK_WORDS, job->vkey.publics)),
                       NULL);
        return;
    }
    for (size_t i = 0; i < QUERN_FFLONK_WORDS; i++)
        printf("%s0x%s", i == 0 ? "[" : i == 1 ? ", " : ",", cli_hex(job->words[i], sizeof *job->words).text);
    fputs("],[", stdout);
    for (size_t i = 0; i < job->vkey.publics; i++)
        printf("%s0x%s", i ? "," : "", cli_hex(job->words[QUERN_FFLONK_WORDS + i], sizeof *job->words).text);
    puts("]");
}

static const struct action {
    const char *name;
    quern_fflonk_dialect dialect;
    const char *files;
    unsigned file_count;
    quern_status (*run)(struct job *job);
    void (*print)(const struct job *job);
} actions[] = {
    {"setup", QUERN_FFLONK_SNARKJS, "circuit.r1cs powers.ptau circuit.zkey", 3, setup, print_setup},
    {"vkey", QUERN_FFLONK_SNARKJS, "circuit.zkey vkey.json", 2, export_vkey, print_key},
    {"prove", QUERN_FFLONK_SNARKJS, "circuit.zkey witness.wtns proof.json public.json", 4, prove, print_key},
    {"verify", QUERN_FFLONK_SNARKJS, "vkey.json public.json proof.json", 3, verify, print_valid},
    {"verify", QUERN_FFLONK_ZKSYNC, "--dialect zksync vk.json proof.json", 2, verify, print_valid},
    {"calldata", QUERN_FFLONK_SNARKJS, "vkey.json public.json proof.json", 3, make_calldata, print_calldata},
    {"calldata", QUERN_FFLONK_ZKSYNC, "--dialect zksync vk.json proof.json", 2, make_calldata,
     print_calldata},
};

/* A message about a file starts with its name. */
static enum cli_exit report_failure(const struct job *job, quern_status status) {
    if (status != QUERN_INVALID && status != QUERN_REJECTED)
        return cli_status(status);
    return cli_fail_in_file(cli_exit_code(status), "%s%s%s", job->blamed ? job->blamed : "",
                            job->blamed ? ": " : "", quern_error());
}

static enum cli_exit report(const struct action *action, const struct job *job, quern_status status) {
    const enum cli_exit code = status == QUERN_OK ? CLI_DONE : report_failure(job, status);
    if (status == QUERN_OK)
        action->print(job);
    else if (status == QUERN_REJECTED && (action->run == verify || job->cli->json))
        print_verdict(job, false);
    return code;
}

static enum cli_exit run_action(struct cli *cli, const struct action *action) {
    if (cli->operand_count - 1 != action->file_count)
        return cli_fail(CLI_BAD_INPUT, "fflonk %s takes %u files, not %u: %s", action->name,
                        action->file_count, cli->operand_count - 1, action->files);
    if (action->run != prove && !cli_leads())
        return CLI_DONE;
    struct job job = {.cli = cli, .paths = cli->operands + 1};
    quern_allow_insecure_setup(insecure_setup);
    const enum cli_exit code = report(action, &job, action->run(&job));
    if (job.received)
        explicit_bzero(job.received, job.received_bytes);
    free(job.received);
    free(job.words);
    free(job.publics);
    quern_fflonk_key_destroy(job.key);
    quern_fflonk_file_close(job.wtns);
    quern_fflonk_file_close(job.zkey);
    cli_context_destroy(cli, job.context);
    return code;
}

static enum cli_exit run_fflonk(struct cli *cli) {
    const char *name = cli->operands[0];
    bool is_known = false;
    for (const struct action *action = actions; action < actions + QN_COUNT(actions); action++) {
        is_known |= strcmp(name, action->name) == 0;
        if (strcmp(name, action->name) == 0 && action->dialect == dialect)
            return run_action(cli, action);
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
    for (size_t i = 0; i < QN_COUNT(actions); i++)
        printf("  quern fflonk %-8s %s\n", actions[i].name, actions[i].files);
}

static const struct cli_option options[] = {
    {"dialect", "NAME", "of the proof to verify: snarkjs (default) or zksync", parse_dialect, &dialect},
    {"insecure-setup", NULL, "accept a ptau or key with which anyone can forge proofs", cli_parse_flag,
     &insecure_setup},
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
