/* MPI_COMM_WORLD, for the command. */
#include "mpi/world.h"

#include "quern/mpi.h"

/* Kernels run on a context's own threads, which never call MPI. */
static int start(void) {
    int provided, rank = -1;
    if (MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided) == MPI_SUCCESS)
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

static quern_status join(const quern_options *options, quern_context **context) {
    return quern_mpi_context_create(MPI_COMM_WORLD, options, context);
}

static void finish(void) {
    MPI_Finalize();
}

QUERN_MPI_API extern const struct qn_mpi_world quern_mpi_world;
const struct qn_mpi_world quern_mpi_world = {start, join, finish};
