/* What the commands of the proof systems share. Each is a list of actions on files. */
#ifndef CLI_PROOFS_H
#define CLI_PROOFS_H

#include "cli/cli.h"
#include "support/error.h"

/* What an action holds while it runs. A command's own job starts with this. */
struct proof_job {
    struct cli *cli;
    char **paths;
    const char *blamed; /* starts the message of a call that knows no files */
    quern_context *context;
    uint8_t (*words)[32]; /* of calldata */
    void *received;       /* a witness that came from rank 0 */
    size_t received_bytes;
};

enum proof_role { MAKES_KEYS, PROVES, VERIFIES, MAKES_CALLDATA };

struct proof_action {
    const char *name, *files;
    unsigned file_count;
    enum proof_role role;
    quern_status (*run)(struct proof_job *job);
    void (*print)(const struct proof_job *job);
};

/* The option --insecure-setup. */
extern bool proof_insecure_setup;
#define PROOF_INSECURE_OPTION                                                                                \
    {"insecure-setup", NULL, "accept a ptau or key with which anyone can forge proofs", cli_parse_flag,      \
     &proof_insecure_setup}

/* Runs an action on a job that has only its `cli`, and reports the outcome. `release` frees what the
 * command's own job has. */
enum cli_exit proof_run(const struct proof_action *action, struct proof_job *job,
                        void (*release)(struct proof_job *job));

void proof_print_actions(const char *command, const struct proof_action *actions, size_t count);

/* Makes job->context, under "auto" on the device that is quickest for the estimate. */
quern_status proof_start_device(struct proof_job *job, quern_estimate estimate);

/* Collective. Each rank of a team reads its own copy of a file. A pipe can be read only once, so then rank 0
 * reads it and passes it on. */
quern_status proof_must_pass_on(const struct proof_job *job, const char *path, bool *must);

/* Collective. Sends rank 0's values, of 32 bytes each, to job->received on every rank. */
quern_status proof_pass_on(struct proof_job *job, const void *values, size_t count);

/* The keys that describe a key, for a result. */
json_t *proof_describe_key(const struct proof_job *job, unsigned log_size, uint32_t publics);

void proof_print_valid(const struct proof_job *job);

/* With --json, prints the calldata and gives true. The first `proof_words` are the proof's. */
bool proof_print_words_as_json(const struct proof_job *job, size_t proof_words, size_t publics);

#endif
