/* What the commands share. A command is a `struct cli_command` in a file of its own, listed in main.c.
 * Commands use the library through its public API alone. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "quern/team.h"

#include <jansson.h>

/* Exit codes. */
enum cli_exit {
    CLI_DONE,
    CLI_NO,        /* the answer is no */
    CLI_BAD_INPUT, /* bad usage or input */
    CLI_RESOURCE,  /* the device is missing or failed, or memory ran out */
};

/* One run of a command: the options that all commands take, and the words that are not options. */
struct cli {
    const struct cli_command *command;
    quern_options options; /* its callbacks write fallbacks and progress to standard error */
    quern_context *team;   /* this rank's context, with --mpi or a group of devices */
    bool mpi;
    bool json;
    bool verbose;
    char **operands;
    unsigned operand_count;
};

/* Stores an option's value in `target` and returns NULL, or returns what it expected: "a whole number". */
typedef const char *cli_parser(const char *text, void *target);

struct cli_option {
    const char *name;  /* without its dashes */
    const char *value; /* the value's name in the help; NULL if it takes none */
    const char *help;
    cli_parser *parse;
    void *target;
};

struct cli_command {
    const char *name;
    const char *operands; /* as the help shows them */
    unsigned min_operands, max_operands;
    const char *summary;
    const struct cli_option *options; /* up to the first with no name; or NULL */
    void (*more_help)(void);          /* optional: prints the end of the command's help */
    bool is_shared;                   /* in a team every rank runs it; otherwise rank 0 alone does */
    enum cli_exit (*run)(struct cli *cli);
};

extern const struct cli_command cli_devices, cli_check, cli_bench, cli_demo, cli_sim, cli_fflonk,
    cli_clear_cache;

extern const struct cli_command cli_groth16, cli_r1cs, cli_uhash;

/* devices.c */

/* The keys "device_facts" and "tuning", for a result. */
json_t *cli_json_device(const quern_context *context);

/* Under "auto", has a job run on the CPU if that is quicker than starting a card. */
void cli_choose_device(struct cli *cli, quern_estimate job);

/* options.c */

/* A number that may have been left out. */
struct cli_number {
    uint64_t value;
    bool given;
};

cli_parser cli_parse_flag;      /* bool */
cli_parser cli_parse_text;      /* const char * */
cli_parser cli_parse_number;    /* struct cli_number: 0 to 2^64 - 1 */
cli_parser cli_parse_count;     /* uint64_t: at least 1 */
cli_parser cli_parse_size;      /* uint64_t: at least 1, with an optional K, M, G or T */
cli_parser cli_parse_seconds;   /* double: above 0 */
cli_parser cli_parse_precision; /* quern_precision: "double" or "single" */

/* Fills in `cli` from the words after the program's name. If they ask for help it is printed, and `*helped`
 * is set. */
enum cli_exit cli_parse(struct cli *cli, int count, char **words, bool *helped);
void cli_print_common_options(void);

/* team.c */

/* A context from the options, or the team's. */
quern_status cli_context_create(const struct cli *cli, quern_context **context);
void cli_context_destroy(const struct cli *cli, quern_context *context);

enum cli_exit cli_start_mpi(void);
bool cli_has_mpi(void);
void cli_finish_mpi(void);

/* Runs cli->command, if there is one, on each rank. `code` is this process's so far. */
enum cli_exit cli_run_team(struct cli *cli, enum cli_exit code);

/* output.c */

/* Whether this thread prints and writes: it is rank 0, or in no team. On others the functions below are
 * silent.
 */
bool cli_leads(void);
void cli_set_leading(bool leading);

/* The message of this thread's latest failure. */
const char *cli_last_complaint(void);

/* Gives the options their log callback, and on a terminal their progress callback. */
void cli_attach_callbacks(struct cli *cli);

/* Redraws the progress line, if standard error is a terminal and the command has run for a while. */
void cli_progress(const char *stage, double done);

/* Erases the progress line. Call it before printing results; the functions below do. */
void cli_end_progress(void);

/* Writes "quern: MESSAGE" to standard error and returns `code`. */
enum cli_exit cli_fail(enum cli_exit code, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The same without "quern: ", for a message that starts with a file's name. */
enum cli_exit cli_fail_in_file(enum cli_exit code, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Says so and exits. */
_Noreturn void cli_out_of_memory(void);

/* Zeroed memory to be given to free(), or cli_out_of_memory(). */
void *cli_allocate(size_t count, size_t bytes_each) __attribute__((returns_nonnull));

enum cli_exit cli_exit_code(quern_status status);

/* The exit code of a library call, after writing its message if it failed. */
enum cli_exit cli_status(quern_status status);

/* Prints a result and releases it; NULL means that building it ran out of memory. If work left the device of
 * `context`, which may be NULL, the key "fallback" is added. */
enum cli_exit cli_print_json(json_t *result, const quern_context *context);

/* Text from a driver or a user as a JSON string. Bytes that are not UTF-8 become '?'. */
json_t *cli_json_text(const char *text);

/* Up to 128 bytes in hexadecimal. */
struct cli_hex {
    char text[257];
};
struct cli_hex cli_hex(const void *bytes, size_t count);

/* "1.5 GiB" */
struct cli_size_text {
    char text[24];
};
struct cli_size_text cli_size(uint64_t bytes);

#endif
