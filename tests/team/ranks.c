/* usage: mpirun -np N ranks DEVICES [large]
 * The cases of cases.h over MPI, on a communicator of the caller's own. `large` sends over 2 GiB instead. */
#include "quern/mpi.h"
#include "tests/team/cases.h"

static quern_status a_message_over_2_gib_goes_round(quern_context *context, void *kit) {
    return pass_round(context, kit, (1 << 28) + 1026);
}

static int run_cases(MPI_Comm communicator, const char *devices, const struct team_case *cases,
                     size_t count) {
    quern_context *context;
    int rank;
    MPI_Comm_rank(communicator, &rank);
    if (quern_mpi_context_create(communicator, &(quern_options){.device = rank == 1 ? "cuda:77" : "cpu"},
                                 &context) == QUERN_OK) {
        const unsigned size = quern_team_describe(context).size;
        quern_context_destroy(context);
        if (size > 1)
            return fputs("a rank's missing device went unnoticed\n", stderr) >= 0;
    }
    const char *name = "joining";
    quern_status status =
        quern_mpi_context_create(communicator, &(quern_options){.device = devices}, &context);
    for (size_t k = 0; k < count && status == QUERN_OK; k++) {
        name = cases[k].name;
        status = run_team_case(context, (void *)&cases[k]);
    }
    if (status != QUERN_OK)
        fprintf(stderr, "%s: %s\n", name, quern_error());
    quern_context_destroy(context);
    return status != QUERN_OK;
}

int main(int argc, char **argv) {
    quern_context *context;
    if (argc < 2 || quern_mpi_context_create(MPI_COMM_WORLD, NULL, &context) != QUERN_INVALID)
        return EXIT_FAILURE;
    int provided, rank;
    MPI_Comm backwards;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &backwards);
    const int failed = argc > 2 ? run_cases(backwards, argv[1],
                                            &(struct team_case)TEAM_CASE(a_message_over_2_gib_goes_round), 1)
                                : run_cases(backwards, argv[1], team_cases, QN_COUNT(team_cases));
    MPI_Comm_free(&backwards);
    MPI_Finalize();
    return failed;
}
