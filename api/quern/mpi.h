/* Teams over MPI, from the optional library quern_mpi: see docs/clusters.md. It is built for one MPI, and
 * neither starts nor ends it. quern calls MPI only on the thread that makes a collective call. */
#ifndef QUERN_MPI_H
#define QUERN_MPI_H

#include "quern/team.h"

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

#define QUERN_MPI_API __attribute__((visibility("default")))

/* Collective over the communicator, which it duplicates: quern_team_join with MPI as the transport.
 * Destroying the context is collective too, and comes before MPI_Finalize. */
QUERN_MPI_API quern_status quern_mpi_context_create(MPI_Comm communicator, const quern_options *options,
                                                    quern_context **context);

#ifdef __cplusplus
}
#endif
#endif
