/* Runs a command on every rank of a group or of MPI's world. Rank 0 speaks for all: another rank keeps its
 * complaint, and it reaches rank 0 as the team's error. */
#include "cli/cli.h"
#include "mpi/world.h"

#include <dlfcn.h>
#include <stdio.h>

static const struct qn_mpi_world *world;

/* The team's contexts are made before the command chooses its callbacks. */
static _Thread_local const struct cli *current;

static void forward_log(void *user, quern_log_level level, const char *message) {
    const quern_options *options = current ? &current->options : &((const struct cli *)user)->options;
    if (options->log)
        options->log(options->user, level, message);
}

static bool forward_progress(void *user, const char *stage, double done) {
    (void)user;
    return !current || !current->options.progress ||
           current->options.progress(current->options.user, stage, done);
}

quern_status cli_context_create(const struct cli *cli, quern_context **context) {
    *context = cli->team;
    return cli->team ? QUERN_OK : quern_context_create(&cli->options, context);
}

void cli_context_destroy(const struct cli *cli, quern_context *context) {
    if (!cli->team)
        quern_context_destroy(context);
}

enum cli_exit cli_start_mpi(void) {
    /* Open MPI's own plug-ins look for its symbols among the global ones. */
    void *library = dlopen(MPI_LIBRARY, RTLD_NOW | RTLD_GLOBAL);
    const struct qn_mpi_world *found = library ? dlsym(library, QN_MPI_WORLD_SYMBOL) : NULL;
    if (!found)
        return cli_fail(CLI_RESOURCE, "--mpi needs quern_mpi, and the MPI that it was built with: %s",
                        dlerror()); // NOLINT(concurrency-mt-unsafe): there is one thread
    const int rank = found->start();
    if (rank < 0)
        return cli_fail(CLI_RESOURCE, "MPI did not start");
    world = found;
    cli_set_leading(rank == 0);
    if (rank != 0 && !freopen("/dev/null", "w", stdout))
        return cli_fail(CLI_RESOURCE, "cannot open /dev/null");
    return CLI_DONE;
}

bool cli_has_mpi(void) {
    return world != NULL;
}

void cli_finish_mpi(void) {
    if (world)
        world->finish();
}

struct run {
    const struct cli *cli;
    enum cli_exit before; /* this process's code so far */
    bool rank_0_spoke;
};

static quern_status run_rank(quern_context *context, void *user) {
    static const quern_status statuses[] = {
        [CLI_NO] = QUERN_REJECTED, [CLI_BAD_INPUT] = QUERN_INVALID, [CLI_RESOURCE] = QUERN_DEVICE};
    struct run *run = user;
    struct cli cli = *run->cli;
    cli.team = context;
    current = &cli;
    cli_set_leading(quern_team_describe(context).rank == 0);
    enum cli_exit code = run->before;
    if (code == CLI_DONE && cli.command && (cli.command->is_shared || cli_leads()))
        code = cli.command->run(&cli);
    current = NULL;
    if (cli_leads())
        run->rank_0_spoke = code != CLI_DONE;
    return code == CLI_DONE ? QUERN_OK : quern_team_fail(statuses[code], cli_last_complaint());
}

enum cli_exit cli_run_team(struct cli *cli, enum cli_exit code) {
    struct run run = {cli, code, code != CLI_DONE && cli_leads()};
    quern_options options = cli->options;
    options.device = code == CLI_DONE && cli->command ? options.device : "cpu";
    options.log = forward_log;
    options.progress = forward_progress;
    options.user = cli;
    quern_context *context = NULL;
    quern_group *group = NULL;
    quern_status status = world ? world->join(&options, &context) : quern_group_create(&options, &group);
    if (status == QUERN_OK)
        status = world ? quern_team_run(context, run_rank, &run) : quern_group_run(group, run_rank, &run);
    code = run.rank_0_spoke ? cli_exit_code(status) : cli_status(status);
    quern_context_destroy(context);
    quern_group_destroy(group);
    return code;
}
