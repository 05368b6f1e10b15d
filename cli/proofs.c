/* Runs an action of a proof system, and reports what came of it. */
#include "cli/proofs.h"

#include "quern/formats.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool proof_insecure_setup;

quern_status proof_start_device(struct proof_job *job, quern_estimate estimate) {
    cli_choose_device(job->cli, estimate);
    job->blamed = "quern";
    QN_TRY(cli_context_create(job->cli, &job->context));
    job->blamed = NULL;
    return QUERN_OK;
}

quern_status proof_must_pass_on(const struct proof_job *job, const char *path, bool *must) {
    quern_context *team = job->cli->team;
    struct stat facts;
    *must = team && stat(path, &facts) == 0 && !S_ISREG(facts.st_mode);
    return team ? quern_team_broadcast(team, 0, must, sizeof *must) : QUERN_OK;
}

quern_status proof_pass_on(struct proof_job *job, const void *values, size_t count) {
    enum { VALUE_BYTES = 32 };
    QN_TRY(
        quern_team_compare(job->cli->team, &(quern_team_input){"the key's size", &count, sizeof count}, 1));
    job->received = cli_allocate(count, VALUE_BYTES);
    job->received_bytes = count * VALUE_BYTES;
    if (cli_leads())
        memcpy(job->received, values, job->received_bytes);
    return quern_team_broadcast(job->cli->team, 0, job->received, job->received_bytes);
}

json_t *proof_describe_key(const struct proof_job *job, unsigned log_size, uint32_t publics) {
    const char *device = job->context ? quern_context_device(job->context)->id : NULL;
    return json_pack("{si sI ss*}", "power", (int)log_size, "publics", (json_int_t)publics, "device", device);
}

static void print_verdict(const struct proof_job *job, bool valid) {
    if (job->cli->json)
        cli_print_json(
            json_pack("{sb so*}", "valid", valid, "reason", valid ? NULL : cli_json_text(quern_error())),
            NULL);
    else
        puts(valid ? "The proof is valid." : "The proof is not valid.");
}

void proof_print_valid(const struct proof_job *job) {
    print_verdict(job, true);
}

static json_t *list_words(const struct proof_job *job, size_t first, size_t count) {
    json_t *list = json_array();
    for (size_t i = first; i < first + count; i++)
        if (json_array_append_new(list,
                                  json_sprintf("0x%s", cli_hex(job->words[i], sizeof *job->words).text)))
            cli_out_of_memory();
    return list;
}

bool proof_print_words_as_json(const struct proof_job *job, size_t proof_words, size_t publics) {
    if (job->cli->json)
        cli_print_json(json_pack("{sb so so}", "valid", true, "proof", list_words(job, 0, proof_words),
                                 "publics", list_words(job, proof_words, publics)),
                       NULL);
    return job->cli->json;
}

/* A message about a file starts with its name. */
static enum cli_exit report_failure(const struct proof_job *job, quern_status status) {
    if (status != QUERN_INVALID && status != QUERN_REJECTED)
        return cli_status(status);
    return cli_fail_in_file(cli_exit_code(status), "%s%s%s", job->blamed ? job->blamed : "",
                            job->blamed ? ": " : "", quern_error());
}

static enum cli_exit report(const struct proof_action *action, const struct proof_job *job,
                            quern_status status) {
    const enum cli_exit code = status == QUERN_OK ? CLI_DONE : report_failure(job, status);
    if (status == QUERN_OK)
        action->print(job);
    else if (status == QUERN_REJECTED && (action->role == VERIFIES || job->cli->json))
        print_verdict(job, false);
    return code;
}

enum cli_exit proof_run(const struct proof_action *action, struct proof_job *job,
                        void (*release)(struct proof_job *job)) {
    const struct cli *cli = job->cli;
    if (cli->operand_count - 1 != action->file_count)
        return cli_fail(CLI_BAD_INPUT, "%s %s takes %u files, not %u: %s", cli->command->name, action->name,
                        action->file_count, cli->operand_count - 1, action->files);
    if (action->role != PROVES && !cli_leads())
        return CLI_DONE;
    job->paths = cli->operands + 1;
    quern_allow_insecure_setup(proof_insecure_setup);
    const enum cli_exit code = report(action, job, action->run(job));
    if (job->received)
        explicit_bzero(job->received, job->received_bytes);
    free(job->received);
    free(job->words);
    release(job);
    cli_context_destroy(cli, job->context);
    return code;
}

void proof_print_actions(const char *command, const struct proof_action *actions, size_t count) {
    for (size_t i = 0; i < count; i++)
        printf("  quern %s %-8s %s\n", command, actions[i].name, actions[i].files);
}
