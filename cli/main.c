/* The program: finds the command, runs it, and makes sure that its output arrived. */
#include "cli/cli.h"
#include "support/bits.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const struct cli_command *const commands[] = {
    &cli_devices, &cli_check,  &cli_bench, &cli_demo,  &cli_sim,
    &cli_groth16, &cli_fflonk, &cli_r1cs,  &cli_uhash, &cli_clear_cache,
};

static void print_help(void) {
    puts("usage: quern COMMAND [OPTION...]\n\nCommands:");
    for (size_t i = 0; i < QN_COUNT(commands); i++)
        printf("  %-13s%s\n", commands[i]->name, commands[i]->summary);
    cli_print_common_options();
    puts("\n'quern COMMAND --help' describes a command; 'quern --version' gives the version.");
}

/* Leaves no command if there is nothing to run. */
static enum cli_exit parse(struct cli *cli, int count, char **words) {
    if (count < 1)
        return cli_fail(CLI_BAD_INPUT, "no command was given; see 'quern --help'");
    if (strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0) {
        print_help();
        return CLI_DONE;
    }
    if (strcmp(words[0], "--version") == 0) {
        printf("quern %s\n", quern_version());
        return CLI_DONE;
    }
    if (words[0][0] == '-')
        return cli_fail(CLI_BAD_INPUT, "'%s' must follow a command; see 'quern --help'", words[0]);

    for (size_t i = 0; i < QN_COUNT(commands); i++)
        if (strcmp(words[0], commands[i]->name) == 0)
            cli->command = commands[i];
    if (!cli->command)
        return cli_fail(CLI_BAD_INPUT, "there is no command '%s'; see 'quern --help'", words[0]);

    bool helped = false;
    const enum cli_exit code = cli_parse(cli, count, words, &helped);
    if (helped)
        cli->command = NULL;
    return code;
}

/* MPI starts before the options are read, so that rank 0 alone complains about them. */
static enum cli_exit run(int count, char **words) {
    struct cli cli = {0};
    enum cli_exit code = CLI_DONE;
    for (int i = 0; i < count && strcmp(words[i], "--") != 0 && code == CLI_DONE && !cli_has_mpi(); i++)
        if (strcmp(words[i], "--mpi") == 0)
            code = cli_start_mpi();
    if (code == CLI_DONE)
        code = parse(&cli, count, words);
    if (code == CLI_DONE && cli.mpi && !cli_has_mpi()) /* it was abbreviated */
        code = cli_start_mpi();
    cli_attach_callbacks(&cli);
    if (cli_has_mpi())
        return cli_run_team(&cli, code);
    if (code != CLI_DONE || !cli.command)
        return code;
    return quern_names_group(cli.options.device) ? cli_run_team(&cli, code) : cli.command->run(&cli);
}

int main(int argc, char **argv) {
    enum cli_exit code = run(argc - 1, argv + 1);
    cli_end_progress();
    const int flush_error = fflush(stdout) == 0 ? 0 : errno;
    if (ferror(stdout))
        code = cli_fail(code == CLI_DONE ? CLI_BAD_INPUT : code, "cannot write to standard output: %s",
                        strerror(flush_error ? flush_error : EIO));
    cli_finish_mpi();
    return (int)code;
}
