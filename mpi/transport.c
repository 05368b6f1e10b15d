/* MPI as a team's transport. */
#include "quern/mpi.h"

#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

struct link {
    MPI_Comm communicator;
    MPI_Win boards; /* of the ranks on this host; or MPI_WIN_NULL */
    char failure[MPI_MAX_ERROR_STRING];
};

static const char *failure_of(struct link *link, int code) {
    int length;
    if (code == MPI_SUCCESS)
        return NULL;
    return MPI_Error_string(code, link->failure, &length) == MPI_SUCCESS ? link->failure : "MPI failed";
}

static const char *gather(void *user, void *all, const void *mine, size_t bytes) {
    struct link *link = user;
    int rank = 0;
    MPI_Comm_rank(link->communicator, &rank);
    const bool in_place = mine == (char *)all + (size_t)rank * bytes;
    return failure_of(link, MPI_Allgather(in_place ? MPI_IN_PLACE : mine, (int)bytes, MPI_BYTE, all,
                                          (int)bytes, MPI_BYTE, link->communicator));
}

static const char *exchange(void *user, unsigned to, const void *sent, size_t sent_bytes, unsigned from,
                            void *received, size_t received_bytes) {
    struct link *link = user;
    return failure_of(
        link, MPI_Sendrecv(sent, (int)sent_bytes, MPI_BYTE, sent_bytes ? (int)to : MPI_PROC_NULL, 0, received,
                           (int)received_bytes, MPI_BYTE, received_bytes ? (int)from : MPI_PROC_NULL, 0,
                           link->communicator, MPI_STATUS_IGNORE));
}

/* The first whole page of a rank's part of the window is the same one in every process. */
static char *board(void *user, unsigned rank) {
    const struct link *link = user;
    if (link->boards == MPI_WIN_NULL)
        return NULL;
    MPI_Group all, on_host;
    int place = MPI_UNDEFINED, unit;
    MPI_Comm_group(link->communicator, &all);
    MPI_Win_get_group(link->boards, &on_host);
    MPI_Group_translate_ranks(all, 1, &(int){(int)rank}, on_host, &place);
    MPI_Group_free(&all);
    MPI_Group_free(&on_host);
    MPI_Aint bytes;
    char *memory = NULL;
    if (place != MPI_UNDEFINED)
        MPI_Win_shared_query(link->boards, place, &bytes, &unit, (void *)&memory);
    return memory ? memory + -(uintptr_t)memory % (uintptr_t)getpagesize() : NULL;
}

/* MPI keeps a shared window in /dev/shm, which is small in containers, and may not survive its being full. */
static MPI_Win open_boards(MPI_Comm host, unsigned ranks) {
    struct statvfs shared;
    int possible = ranks > 1 && statvfs("/dev/shm", &shared) == 0 &&
                   (uint64_t)shared.f_bavail * shared.f_frsize / 4 >= (uint64_t)ranks * QUERN_BOARD_BYTES;
    MPI_Win boards = MPI_WIN_NULL;
    void *mine;
    MPI_Comm_set_errhandler(host, MPI_ERRORS_RETURN);
    if (MPI_Allreduce(MPI_IN_PLACE, &possible, 1, MPI_INT, MPI_LAND, host) != MPI_SUCCESS || !possible ||
        MPI_Win_allocate_shared(QUERN_BOARD_BYTES + getpagesize(), 1, MPI_INFO_NULL, host, (void *)&mine,
                                &boards) != MPI_SUCCESS)
        return MPI_WIN_NULL;
    return boards;
}

static void close_link(void *user) {
    struct link *link = user;
    int finalized = 1;
    MPI_Finalized(&finalized);
    if (!finalized && link->boards != MPI_WIN_NULL)
        MPI_Win_free(&link->boards);
    if (!finalized)
        MPI_Comm_free(&link->communicator);
    free(link);
}

/* Open MPI says which queries it has by macros; MPICH has both from 4.1. */
static void ask_about_cards(quern_transport *transport) {
#if defined(MPIX_CUDA_AWARE_SUPPORT) || (defined(MPICH_NUMVERSION) && MPICH_NUMVERSION >= 40100000)
    transport->takes_cuda_pointers = MPIX_Query_cuda_support() == 1;
#endif
#if defined(MPIX_ROCM_AWARE_SUPPORT)
    transport->takes_hip_pointers = MPIX_Query_rocm_support() == 1;
#elif defined(MPICH_NUMVERSION) && MPICH_NUMVERSION >= 40100000
    transport->takes_hip_pointers = MPIX_Query_hip_support() == 1;
#endif
    (void)transport;
}

static int find_places(MPI_Comm communicator, quern_transport *transport, MPI_Win *boards) {
    MPI_Comm host;
    int numbers[4] = {0};
    const int code = MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    if (code != MPI_SUCCESS)
        return code;
    MPI_Comm_rank(communicator, &numbers[0]);
    MPI_Comm_size(communicator, &numbers[1]);
    MPI_Comm_rank(host, &numbers[2]);
    MPI_Comm_size(host, &numbers[3]);
    transport->rank = (unsigned)numbers[0];
    transport->size = (unsigned)numbers[1];
    transport->host_rank = (unsigned)numbers[2];
    transport->host_size = (unsigned)numbers[3];
    *boards = open_boards(host, transport->host_size);
    return MPI_Comm_free(&host);
}

quern_status quern_mpi_context_create(MPI_Comm communicator, const quern_options *options,
                                      quern_context **context) {
    int started = 0, finalized = 0, between_groups = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&finalized);
    if (!started || finalized)
        return quern_team_fail(QUERN_INVALID, "MPI is not running; call MPI_Init first");
    if (!context || communicator == MPI_COMM_NULL ||
        MPI_Comm_test_inter(communicator, &between_groups) != MPI_SUCCESS || between_groups)
        return quern_team_fail(QUERN_INVALID,
                               "a team needs an intracommunicator, and somewhere to put the context");
    *context = NULL;
    struct link *link = malloc(sizeof *link);
    int short_of_memory = !link;
    MPI_Allreduce(MPI_IN_PLACE, &short_of_memory, 1, MPI_INT, MPI_LOR, communicator);
    if (short_of_memory || !link) {
        free(link);
        return quern_team_fail(QUERN_NO_MEMORY, "the host is out of memory");
    }
    quern_transport transport = {
        .gather = gather, .exchange = exchange, .board = board, .close = close_link, .user = link};
    int code = find_places(communicator, &transport, &link->boards);
    if (code == MPI_SUCCESS)
        code = MPI_Comm_dup(communicator, &link->communicator);
    if (code != MPI_SUCCESS) {
        quern_team_fail(QUERN_DEVICE, failure_of(link, code));
        free(link);
        return QUERN_DEVICE;
    }
    MPI_Comm_set_errhandler(link->communicator, MPI_ERRORS_RETURN);
    ask_about_cards(&transport);
    return quern_team_join(options, &transport, context);
}
