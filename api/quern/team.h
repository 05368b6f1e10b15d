/* Several devices on one job: see docs/clusters.md.
 *
 * A team is some contexts, its ranks, that each run the same code: on the threads of a group, or in the
 * processes of a cluster (quern/mpi.h). A collective call is one that every rank makes, in the same order. It
 * gives every rank the same status and message. Workloads name theirs `_share` and `_shared`; all other calls
 * concern one rank alone. A context that is in no team acts as a team of one. */
#ifndef QUERN_TEAM_H
#define QUERN_TEAM_H

#include "quern/device.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    unsigned rank, size;
    uint64_t bytes_sent; /* by this rank so far, in exchanges and broadcasts */
} quern_team_info;

QUERN_API quern_team_info quern_team_describe(const quern_context *context);

typedef quern_status quern_team_job(quern_context *context, void *user);

/* Collective. Runs the job, which may return an error at any point, on any rank: the others get that error
 * from their next collective call, and should return it too. So no rank is left waiting. Jobs may nest. */
QUERN_API quern_status quern_team_run(quern_context *context, quern_team_job *job, void *user);

/* Sets quern_error(), for a job's own failure, and returns the status. */
QUERN_API quern_status quern_team_fail(quern_status status, const char *message);

/* Collective. Waits for all ranks, and gives the failure of the lowest that passed one. */
QUERN_API quern_status quern_team_agree(quern_context *context, quern_status status);

/* Something that defines a job, and so must be the same on every rank. Its bytes hold no padding or pointers.
 */
typedef struct {
    const char *name; /* as in "rank 2 differs from rank 0 in the header" */
    const void *data;
    uint64_t bytes;
} quern_team_input;

enum { QUERN_TEAM_MAX_INPUTS = 32 };

/* Collective. Compares the ranks' inputs by digests, and gives QUERN_INVALID, naming the input and the rank,
 * if any differ. The library's collective calls do this for their own arguments. */
QUERN_API quern_status quern_team_compare(quern_context *context, const quern_team_input *inputs,
                                          size_t count);

/* Collective, on host memory of any size. `all` gets `bytes` from each rank, in order. */
QUERN_API quern_status quern_team_gather(quern_context *context, void *all, const void *mine, uint64_t bytes);
QUERN_API quern_status quern_team_broadcast(quern_context *context, unsigned root, void *data,
                                            uint64_t bytes);

/* Collective. Sends a slice to rank `to`, and receives one from rank `from`, which must be sending that many
 * bytes here. A slice of no bytes needs no buffer, and its rank is ignored. The two may be the very same
 * slice, and otherwise do not overlap. It takes at most 32 MiB of device memory, if the device has that. */
QUERN_API quern_status quern_team_exchange(quern_context *context, unsigned to, quern_slice sent,
                                           unsigned from, quern_slice received);

/* The part of some things that is one rank's. */
typedef struct {
    uint64_t first, count;
} quern_share;

/* Groups: the devices of one host */

enum { QUERN_GROUP_MAX_SIZE = 64 };

typedef struct quern_group quern_group;

/* Whether a device's name is that of a group: "all", or names with commas between, in which one may recur.
 * NULL is the variable QUERN_DEVICE. */
QUERN_API bool quern_names_group(const char *device);

/* A context for each device that options->device names, with the other options as they are. "all" is the CUDA
 * and HIP cards, or if there are none OpenCL's, and the CPU. Unless options->threads is set, CPU contexts
 * share the cores that the cards leave. */
QUERN_API quern_status quern_group_create(const quern_options *options, quern_group **group);
QUERN_API void quern_group_destroy(quern_group *group);

QUERN_API unsigned quern_group_size(const quern_group *group);

/* NULL past the last. Between runs, any thread may use a context for calls that are not collective. */
QUERN_API quern_context *quern_group_context(const quern_group *group, unsigned rank);

/* quern_team_run on each context, each on a thread of its own; rank 0 is on the caller's. */
QUERN_API quern_status quern_group_run(quern_group *group, quern_team_job *job, void *user);

#define QUERN_BOARD_BYTES (4 << 20)

/* Transports: what quern_mpi gives the library. Each function is called by all ranks together, moves at most
 * 32 MiB a rank, and returns NULL or the reason why it failed. */
typedef struct {
    unsigned rank, size;
    unsigned host_rank, host_size; /* among the ranks on this host */
    bool takes_cuda_pointers, takes_hip_pointers;
    const char *(*gather)(void *user, void *all, const void *mine, size_t bytes);
    /* A rank is ignored if its bytes are 0. */
    const char *(*exchange)(void *user, unsigned to, const void *sent, size_t sent_bytes, unsigned from,
                            void *received, size_t received_bytes);
    /* Optional, and not collective. A rank's board: memory that the ranks of its host all reach; or NULL. It
     * has QUERN_BOARD_BYTES, and cards copy faster if it starts a page. */
    char *(*board)(void *user, unsigned rank);
    void (*close)(void *user); /* with the context, or if none could be made */
    void *user;
} quern_transport;

/* Collective. Makes this rank's context. Of the devices that options->device names, it takes the one at its
 * rank on the host, going round if they are fewer. "auto", "cuda", "hip" and "opencl" name all the cards of
 * their kind. Unless options->threads is set, ranks divide the cores that they have in common, and any CPU
 * quota. */
QUERN_API quern_status quern_team_join(const quern_options *options, const quern_transport *transport,
                                       quern_context **context);

#ifdef __cplusplus
}
#endif
#endif
