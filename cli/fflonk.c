/* `quern fflonk` makes keys and proofs from snarkjs's files, and verifies proofs of both dialects. */
#include "quern/fflonk.h"
#include "cli/cli.h"
#include "support/bits.h"
#include "support/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static quern_fflonk_dialect dialect;

static const char *parse_dialect(const char *text, void *target) {
    const bool zksync = strcmp(text, "zksync") == 0;
    *(quern_fflonk_dialect *)target = zksync ? QUERN_FFLONK_ZKSYNC : QUERN_FFLONK_SNARKJS;
    return zksync || strcmp(text, "snarkjs") == 0 ? NULL : "snarkjs or zksync";
}

/* What an action holds while it runs. */
struct job {
    const struct cli *cli;
    char **paths;
    const char *blamed; /* starts the message of a call that knows no files */
    quern_context *context;
    quern_fflonk_vkey vkey;
    quern_fflonk_file *zkey, *wtns;
    quern_fflonk_key *key;
    quern_fr *publics;
};

static quern_status start_device(struct job *job) {
    job->blamed = "quern";
    QN_TRY(cli_context_create(job->cli, &job->context));
    job->blamed = NULL;
    return QUERN_OK;
}

static quern_status setup(struct job *job) {
    QN_TRY(start_device(job));
    return quern_fflonk_setup(job->context, job->paths[0], job->paths[1], job->paths[2], &job->vkey);
}

static quern_status export_vkey(struct job *job) {
    QN_TRY(quern_fflonk_zkey_vkey(job->paths[0], &job->vkey));
    return quern_fflonk_vkey_save(job->paths[1], &job->vkey);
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
    QN_TRY(quern_fflonk_wtns_open(wtns, &circuit, &witness, job->publics, &job->wtns));
    if (cli_leads())
        QN_TRY(quern_fflonk_proof_save(proof_path, public_path, &job->vkey, NULL, NULL));

    QN_TRY(start_device(job));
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

static quern_status verify(struct job *job) {
    const char *public_path = dialect == QUERN_FFLONK_SNARKJS ? job->paths[1] : NULL,
               *proof_path = job->paths[public_path ? 2 : 1];
    quern_fflonk_proof proof;
    QN_TRY(quern_fflonk_vkey_load(job->paths[0], dialect, &job->vkey));
    job->publics = cli_allocate(job->vkey.publics, sizeof *job->publics);
    QN_TRY(quern_fflonk_proof_load(proof_path, public_path, &job->vkey, job->publics, &proof));
    job->blamed = proof_path;
    return quern_fflonk_verify(&job->vkey, job->publics, job->vkey.publics, &proof, NULL);
}

static const struct action {
    const char *name;
    quern_fflonk_dialect dialect;
    const char *files;
    unsigned file_count;
    quern_status (*run)(struct job *job);
} actions[] = {
    {"setup", QUERN_FFLONK_SNARKJS, "circuit.r1cs powers.ptau circuit.zkey", 3, setup},
    {"vkey", QUERN_FFLONK_SNARKJS, "circuit.zkey vkey.json", 2, export_vkey},
    {"prove", QUERN_FFLONK_SNARKJS, "circuit.zkey witness.wtns proof.json public.json", 4, prove},
    {"verify", QUERN_FFLONK_SNARKJS, "vkey.json public.json proof.json", 3, verify},
    {"verify", QUERN_FFLONK_ZKSYNC, "--dialect zksync vk.json proof.json", 2, verify},
};

/* A message about a file starts with its name. */
static enum cli_exit report_failure(const struct job *job, quern_status status) {
    if (status != QUERN_INVALID && status != QUERN_REJECTED)
        return cli_status(status);
    return cli_fail_in_file(cli_exit_code(status), "%s%s%s", job->blamed ? job->blamed : "",
                            job->blamed ? ": " : "", quern_error());
}

static enum cli_exit report(const struct action *action, const struct job *job, quern_status status) {
    const bool valid = status == QUERN_OK;
    const enum cli_exit code = valid ? CLI_DONE : report_failure(job, status);
    if (action->run == verify && (valid || status == QUERN_REJECTED)) {
        if (job->cli->json)
            cli_print_json(
                json_pack("{sb so*}", "valid", valid, "reason", valid ? NULL : cli_json_text(quern_error())),
                NULL);
        else
            puts(valid ? "The proof is valid." : "The proof is not valid.");
    } else if (valid && job->cli->json) {
        const char *device = job->context ? quern_context_device(job->context)->id : NULL;
        cli_print_json(json_pack("{si sI ss*}", "power", (int)job->vkey.log_size, "publics",
                                 (json_int_t)job->vkey.publics, "device", device),
                       job->context);
    }
    return code;
}

static enum cli_exit run_action(const struct cli *cli, const struct action *action) {
    if (cli->operand_count - 1 != action->file_count)
        return cli_fail(CLI_BAD_INPUT, "fflonk %s takes %u files, not %u: %s", action->name,
                        action->file_count, cli->operand_count - 1, action->files);
    if (action->run != prove && !cli_leads())
        return CLI_DONE;
    struct job job = {.cli = cli, .paths = cli->operands + 1};
    const enum cli_exit code = report(action, &job, action->run(&job));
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
    return cli_fail(CLI_BAD_INPUT, "fflonk has setup, vkey, prove and verify, but no '%s'", name);
}

static void print_more_help(void) {
    puts("\nActions:");
    for (size_t i = 0; i < QN_COUNT(actions); i++)
        printf("  quern fflonk %-6s %s\n", actions[i].name, actions[i].files);
}

static const struct cli_option options[] = {
    {"dialect", "NAME", "of the proof to verify: snarkjs (default) or zksync", parse_dialect, &dialect},
    {0},
};

const struct cli_command cli_fflonk = {
    .name = "fflonk",
    .operands = "setup|vkey|prove|verify FILE...",
    .min_operands = 1,
    .max_operands = 5,
    .summary = "Make fflonk keys and proofs from snarkjs's files, and verify proofs.",
    .options = options,
    .more_help = print_more_help,
    .is_shared = true,
    .run = run_fflonk,
};
