/* A team within one process: a thread for each context, and a transport of barriers and memcpy. */
#include "runtime/team/team.h"
#include "support/cores.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct member {
    quern_group *group;
    quern_context *context;
    const void *shown; /* to the others, between two barriers */
    char *board;
    pthread_t thread;
};

struct quern_group {
    unsigned size;
    pthread_barrier_t barrier;
    pthread_mutex_t gate; /* held while a run's threads are made */
    quern_team_job *job;  /* NULL if not all of them could be */
    void *user;
    struct member members[];
};

static const char *gather(void *user, void *all, const void *mine, size_t bytes) {
    struct member *member = user;
    quern_group *group = member->group;
    member->shown = mine;
    pthread_barrier_wait(&group->barrier);
    for (unsigned rank = 0; rank < group->size; rank++)
        if ((char *)all + rank * bytes != group->members[rank].shown)
            memcpy((char *)all + rank * bytes, group->members[rank].shown, bytes);
    pthread_barrier_wait(&group->barrier);
    return NULL;
}

static const char *exchange(void *user, unsigned to, const void *sent, size_t sent_bytes, unsigned from,
                            void *received, size_t received_bytes) {
    (void)to, (void)sent_bytes;
    struct member *member = user;
    quern_group *group = member->group;
    member->shown = sent;
    pthread_barrier_wait(&group->barrier);
    if (received_bytes && received != group->members[from].shown)
        memcpy(received, group->members[from].shown, received_bytes);
    pthread_barrier_wait(&group->barrier);
    return NULL;
}

static char *board(void *user, unsigned rank) {
    return ((struct member *)user)->group->members[rank].board;
}

static bool names_cpu(const char *name) {
    return strncmp(name, "cpu", strlen("cpu")) == 0;
}

static unsigned count_cpus(const struct qn_device_list *list) {
    unsigned cpus = 0;
    for (unsigned k = 0; k < list->count; k++)
        cpus += names_cpu(list->names[k]);
    return cpus;
}

/* Each card keeps a core for its thread. */
static unsigned threads_for_cpus(const struct qn_device_list *list) {
    const int cpus = (int)count_cpus(list);
    const int each = ((int)qn_default_threads() - ((int)list->count - cpus)) / (cpus ? cpus : 1);
    return each > 1 ? (unsigned)each : 1;
}

static quern_status open_members(quern_group *group, const quern_options *given,
                                 const struct qn_device_list *list) {
    for (unsigned rank = 0; rank < group->size; rank++) {
        struct member *member = &group->members[rank];
        quern_options options = *given;
        options.device = list->names[rank];
        if (options.threads == 0 && names_cpu(options.device))
            options.threads = threads_for_cpus(list);
        member->group = group;
        QN_TRY(quern_context_create(&options, &member->context));
        QN_ALLOCATED(!qn_is_host(member->context) || (member->board = malloc(QUERN_BOARD_BYTES)));
        const quern_transport transport = {.rank = rank,
                                           .size = group->size,
                                           .gather = gather,
                                           .exchange = exchange,
                                           .board = board,
                                           .user = member};
        QN_TRY(qn_team_create(&transport, &member->context->team));
        member->context->team->in_one_process = true;
    }
    return QUERN_OK;
}

quern_status quern_group_create(const quern_options *options, quern_group **made) {
    QN_OBSERVE(NULL);
    static const quern_options defaults;
    QN_REQUIRE(made, "quern_group_create has nowhere to put the group");
    *made = NULL;
    options = options ? options : &defaults;
    struct qn_device_list list;
    QN_TRY(qn_list_devices(options->device, false, &list));
    quern_group *group = calloc(1, sizeof *group + list.count * sizeof *group->members);
    if (!group || pthread_barrier_init(&group->barrier, NULL, list.count) != 0) {
        free(group);
        return qn_fail_host_memory();
    }
    group->size = list.count;
    group->gate = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    QN_TRY_OR(open_members(group, options, &list), quern_group_destroy(group));
    *made = group;
    return QUERN_OK;
}

void quern_group_destroy(quern_group *group) {
    if (!group)
        return;
    for (unsigned rank = 0; rank < group->size; rank++) {
        quern_context_destroy(group->members[rank].context);
        free(group->members[rank].board);
    }
    pthread_barrier_destroy(&group->barrier);
    free(group);
}

unsigned quern_group_size(const quern_group *group) {
    return group ? group->size : 0;
}

quern_context *quern_group_context(const quern_group *group, unsigned rank) {
    return rank < quern_group_size(group) ? group->members[rank].context : NULL;
}

/* All ranks end with one status, so rank 0's speaks for them. */
static void *run_member(void *argument) {
    const struct member *member = argument;
    quern_group *group = member->group;
    pthread_mutex_lock(&group->gate);
    pthread_mutex_unlock(&group->gate);
    if (group->job)
        quern_team_run(member->context, group->job, group->user);
    return NULL;
}

quern_status quern_group_run(quern_group *group, quern_team_job *job, void *user) {
    QN_OBSERVE(NULL);
    QN_REQUIRE(group && job, "quern_group_run got a NULL argument");
    pthread_mutex_lock(&group->gate);
    unsigned started = 1;
    while (started < group->size &&
           pthread_create(&group->members[started].thread, NULL, run_member, &group->members[started]) == 0)
        started++;
    group->job = started == group->size ? job : NULL;
    group->user = user;
    pthread_mutex_unlock(&group->gate);
    const quern_status status =
        group->job ? quern_team_run(group->members[0].context, job, user)
                   : qn_fail(QUERN_NO_MEMORY, "the host cannot start a thread for each device");
    for (unsigned rank = 1; rank < started; rank++)
        pthread_join(group->members[rank].thread, NULL);
    return status;
}
