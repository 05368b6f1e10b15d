/* The least program that uses quern_mpi. */
#include <quern/mpi.h>

#include <stdio.h>

int main(int argc, char **argv) {
    quern_context *context = NULL;
    MPI_Init(&argc, &argv);
    const quern_status status = quern_mpi_context_create(MPI_COMM_WORLD, NULL, &context);
    if (status != QUERN_OK)
        fprintf(stderr, "%s\n", quern_error());
    else if (quern_team_describe(context).rank == 0)
        printf("%u ranks\n", quern_team_describe(context).size);
    quern_context_destroy(context);
    MPI_Finalize();
    return status != QUERN_OK;
}
