/* Reads a command's options from its table, and prints the same table as its help. */
#include "cli/cli.h"
#include "quern/sim.h"
#include "support/bits.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_OPTIONS = 32,
    MAX_THREADS = 4096,
    FIRST_OPTION = 256, /* getopt_long's value for the first row; characters lie below it */
};

/* Reads the decimal digits that start a text, and returns what follows them; NULL for none or too many. */
static const char *read_digits(const char *text, uint64_t *value) {
    if (!isdigit((unsigned char)*text))
        return NULL;
    char *rest = NULL;
    errno = 0;
    *value = strtoull(text, &rest, 10);
    return errno ? NULL : rest;
}

static bool read_number(const char *text, uint64_t *value) {
    const char *rest = read_digits(text, value);
    return rest && !*rest;
}

const char *cli_parse_flag(const char *text, void *target) {
    (void)text;
    *(bool *)target = true;
    return NULL;
}

const char *cli_parse_text(const char *text, void *target) {
    *(const char **)target = text;
    return *text ? NULL : "a value";
}

const char *cli_parse_number(const char *text, void *target) {
    struct cli_number *number = target;
    number->given = true;
    return read_number(text, &number->value) ? NULL : "a whole number from 0 to 2^64 - 1";
}

const char *cli_parse_count(const char *text, void *target) {
    uint64_t *count = target;
    return read_number(text, count) && *count ? NULL : "a whole number from 1 to 2^64 - 1";
}

const char *cli_parse_size(const char *text, void *target) {
    static const char expected[] = "a size above 0, such as 512M or 16G", units[] = "KMGT";
    uint64_t count = 0;
    const char *rest = read_digits(text, &count);
    if (!rest || count == 0)
        return expected;
    unsigned shift = 0;
    if (*rest) {
        const char *unit = strchr(units, toupper((unsigned char)*rest));
        if (!unit || (rest[1] && strcmp(rest + 1, "iB") != 0))
            return expected;
        shift = 10 * (unsigned)(unit - units + 1);
    }
    *(uint64_t *)target = count << shift;
    return count <= UINT64_MAX >> shift ? NULL : "a size under 2^64 bytes";
}

const char *cli_parse_seconds(const char *text, void *target) {
    char *rest = NULL;
    const double seconds = strtod(text, &rest);
    *(double *)target = seconds;
    const bool plain = text[strspn(text, "0123456789.")] == '\0';
    return plain && !*rest && seconds > 0 && isfinite(seconds) ? NULL : "seconds above 0, such as 2.5";
}

const char *cli_parse_precision(const char *text, void *target) {
    const bool single = strcmp(text, "single") == 0;
    *(quern_precision *)target = single ? QUERN_COMPLEX64 : QUERN_COMPLEX128;
    return single || strcmp(text, "double") == 0 ? NULL : "double or single";
}

static const char *parse_pressure(const char *text, void *target) {
    static const char *const names[] = {
        [QUERN_FALLBACK] = "fallback", [QUERN_WAIT] = "wait", [QUERN_FAIL] = "fail"};
    for (size_t i = 0; i < QN_COUNT(names); i++)
        if (strcmp(text, names[i]) == 0) {
            *(quern_pressure *)target = (quern_pressure)i;
            return NULL;
        }
    return "fallback, wait or fail";
}

static const char *parse_threads(const char *text, void *target) {
    uint64_t threads = 0;
    if (!read_number(text, &threads) || threads < 1 || threads > MAX_THREADS)
        return "a whole number from 1 to 4096";
    *(unsigned *)target = (unsigned)threads;
    return NULL;
}

/* The options of every command are read into these. */
static struct cli common;
static bool wants_help;

static const struct cli_option common_options[] = {
    {"device", "ID", "auto, cpu, cuda[:N], hip[:N], opencl[:N], a list or all; default QUERN_DEVICE",
     cli_parse_text, (void *)&common.options.device},
    {"memory-limit", "SIZE", "use at most this much of the device's memory: 512M, 16G", cli_parse_size,
     &common.options.memory_limit},
    {"on-pressure", "POLICY", "when a job does not fit: fallback (default), wait or fail", parse_pressure,
     &common.options.on_pressure},
    {"wait-seconds", "T", "how long '--on-pressure wait' waits; default 30", cli_parse_seconds,
     &common.options.wait_seconds},
    {"threads", "N", "CPU threads; default OMP_NUM_THREADS, else all the cores allowed", parse_threads,
     &common.options.threads},
    {"cross-check", "ID", "repeat each operation on a second device, and exit with 1 if they differ",
     cli_parse_text, (void *)&common.options.cross_check},
    {"mpi", NULL, "share the job among the ranks that mpirun started", cli_parse_flag, &common.mpi},
    {"json", NULL, "write one JSON object to standard output, and nothing else", cli_parse_flag,
     &common.json},
    {"verbose", NULL, "write the library's notes to standard error", cli_parse_flag, &common.verbose},
    {"help", NULL, "show the help", cli_parse_flag, &wants_help},
    {0},
};

static void print_options(const char *title, const struct cli_option *options) {
    printf("\n%s:\n", title);
    for (const struct cli_option *option = options; option->name; option++) {
        const int width = printf("  --%s %s", option->name, option->value ? option->value : "");
        printf("%*s%s\n", width < 24 ? 25 - width : 1, "", option->help);
    }
}

void cli_print_common_options(void) {
    print_options("Options of every command", common_options);
}

static void print_help(const struct cli_command *command) {
    printf("usage: quern %s%s%s [OPTION...]\n\n%s\n", command->name, command->operands ? " " : "",
           command->operands ? command->operands : "", command->summary);
    if (command->options)
        print_options("Options", command->options);
    cli_print_common_options();
    if (command->more_help)
        command->more_help();
}

/* A command's own options and the common ones, each beside its entry for getopt_long. */
struct option_table {
    const struct cli_option *rows[MAX_OPTIONS];
    struct option entries[MAX_OPTIONS + 1];
    int count;
};

static void add_options(struct option_table *table, const struct cli_option *options) {
    for (const struct cli_option *row = options; row && row->name && table->count < MAX_OPTIONS; row++) {
        table->rows[table->count] = row;
        table->entries[table->count] = (struct option){
            row->name, row->value ? required_argument : no_argument, NULL, FIRST_OPTION + table->count};
        table->count++;
    }
}

static enum cli_exit read_options(const struct cli_command *command, int count, char **words) {
    struct option_table table = {0};
    add_options(&table, common_options);
    add_options(&table, command->options);
    for (int found; (found = getopt_long(count, words, ":h", table.entries, NULL)) != -1;) {
        if (found == 'h') {
            wants_help = true;
        } else if (found >= FIRST_OPTION) {
            const struct cli_option *row = table.rows[found - FIRST_OPTION];
            const char *expected = row->parse(optarg, row->target);
            if (expected)
                return cli_fail(CLI_BAD_INPUT, "--%s takes %s, not '%s'", row->name, expected, optarg);
        } else if (optopt >= FIRST_OPTION) {
            return cli_fail(CLI_BAD_INPUT, "--%s %s", table.rows[optopt - FIRST_OPTION]->name,
                            found == ':' ? "needs a value" : "takes no value");
        } else {
            const char letter[] = {'-', (char)optopt, '\0'};
            return cli_fail(CLI_BAD_INPUT, "the option '%s' is unknown or ambiguous; see 'quern %s --help'",
                            optopt ? letter : words[optind - 1], command->name);
        }
    }
    return CLI_DONE;
}

enum cli_exit cli_parse(struct cli *cli, int count, char **words, bool *helped) {
    const struct cli_command *command = cli->command;
    const enum cli_exit code = read_options(command, count, words);
    if (code != CLI_DONE)
        return code;
    *helped = wants_help;
    if (wants_help) {
        print_help(command);
        return CLI_DONE;
    }

    *cli = common;
    cli->command = command;
    cli->operands = words + optind;
    cli->operand_count = (unsigned)(count - optind);
    if (cli->operand_count < command->min_operands)
        return cli_fail(CLI_BAD_INPUT, "%s needs %s; see 'quern %s --help'", command->name, command->operands,
                        command->name);
    if (cli->operand_count > command->max_operands)
        return cli_fail(CLI_BAD_INPUT, "'%s' is one word too many; see 'quern %s --help'",
                        cli->operands[command->max_operands], command->name);
    return CLI_DONE;
}
