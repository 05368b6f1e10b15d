/* A context's team, as workloads and the files here see it. */
#ifndef QN_RUNTIME_TEAM_H
#define QN_RUNTIME_TEAM_H

#include "quern/team.h"
#include "runtime/context.h"

/* What a rank offers in an exchange. Its pointers mean something only within one process. */
struct qn_offer {
    uint64_t digest; /* only for quern_team_compare */
    uint64_t sent_bytes, received_bytes;
    uint32_t to, from;
    uint32_t is_gpu, takes_peer_copy, takes_board;
    const struct qn_backend *backend;
    void *device;
    struct qn_span sent; /* no memory unless a peer can copy it */
};

/* Every collective step starts with each rank telling all the others this. */
struct qn_greeting {
    int32_t status;
    uint32_t level; /* the depth of the job that the rank is leaving; or UINT32_MAX, within one */
    uint64_t news;  /* a bit for each kind of fallback that the other ranks have yet to hear of */
    struct qn_offer offer;
};

/* Runs some work of about this size, and gives the size that it really had and its time. */
typedef quern_status qn_speed_probe(quern_context *context, uint64_t *size, double *seconds);

enum { QN_MOST_PROBES = 4 };

struct qn_team {
    quern_transport transport;
    bool in_one_process;
    uint32_t depth; /* of jobs */
    uint64_t bytes_sent;
    struct qn_greeting *greetings;
    char (*messages)[QN_MESSAGE_BYTES];
    uint64_t told[QN_FALLBACK_KINDS]; /* how many fallbacks the other ranks know of */
    char *staging;                    /* pinned: a piece on its way out, and one on its way in */
    uint64_t staging_bytes;
    char **pinned_boards; /* each rank's, or NULL */
    struct {
        qn_speed_probe *probe;
        double *rates;
    } speeds[QN_MOST_PROBES];
};

/* team.c */

/* On failure the transport is left open. */
quern_status qn_team_create(const quern_transport *transport, struct qn_team **made);

/* Before the context's memory goes. */
void qn_team_leave(quern_context *context);

/* quern_team_agree, which also leaves each rank's offer in team->greetings. */
quern_status qn_team_meet(quern_context *context, quern_status status, const struct qn_offer *offer);

/* The two halves of quern_team_run. Only the second is collective. */
void qn_team_begin_job(quern_context *context);
quern_status qn_team_end_job(quern_context *context, quern_status status);

quern_status qn_transported(const char *failure);

/* cores.c */

/* Collective. This rank's part of the cores and the CPU quota that it has in common with others. */
quern_status qn_team_divide_cores(struct qn_team *team, unsigned *threads);

/* boards.c */

/* NULL if the rank has none, or is on another host. */
char *qn_board_of(const struct qn_team *team, unsigned rank);

/* The board by which the last offers send data from one rank to another, one of them this; or NULL. */
char *qn_board_between(const struct qn_team *team, unsigned from, unsigned to);

/* Pins a rank's board for this rank's card, if that can be done. Copies work either way. */
void qn_pin_board(const quern_context *context, unsigned rank);
void qn_unpin_boards(const quern_context *context);

/* share.c */

/* Collective. How fast each rank is at a kind of work; all measure at once, the first time. */
quern_status qn_team_rates(quern_context *context, qn_speed_probe *probe, const double **rates);

/* The share of `rank` when ranks of these rates, of which one is above 0, divide `count` things in order. */
quern_share qn_share_of(const double *rates, unsigned size, unsigned rank, uint64_t count);

/* Makes measured rates fit to share by: evens out those that differ by no more than noise, and gives slow
 * ranks less than their due, or nothing if together they would hardly help. */
void qn_temper_rates(double *rates, unsigned size);

/* Collective: the first two together. */
quern_status qn_team_share(quern_context *context, qn_speed_probe *probe, uint64_t count, quern_share *share);

/* pick.c */

struct qn_device_list {
    unsigned count;
    char names[QUERN_GROUP_MAX_SIZE][32];
};

/* With `spread`, a name with no number stands for all the cards of its kind. */
quern_status qn_list_devices(const char *names, bool spread, struct qn_device_list *list);

#endif
