/* What the command finds in quern_mpi, since it is built without MPI's header. It is no public API. */
#ifndef QN_MPI_WORLD_H
#define QN_MPI_WORLD_H

#include "quern/device.h"

struct qn_mpi_world {
    /* Starts MPI, and gives this process's rank; or -1. */
    int (*start)(void);
    quern_status (*join)(const quern_options *options, quern_context **context);
    void (*finish)(void);
};

#define QN_MPI_WORLD_SYMBOL "quern_mpi_world"

#endif
