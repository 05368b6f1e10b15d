/* How ranks stay in step, and fail together.
 *
 * Each collective step starts with a gathering of greetings, and so does the end of a job. A rank that has
 * failed therefore meets the others at whichever step they reach next, and they learn of it there. It then
 * stays at the end of its job, greeting again, until they have all come back as far. */
#include "runtime/team/team.h"

#include "support/bits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WITHIN_JOB UINT32_MAX

static const char rank_mark[] = " (on rank ";

quern_status qn_transported(const char *failure) {
    return failure ? qn_fail(QUERN_DEVICE, "the ranks cannot reach each other: %s", failure) : QUERN_OK;
}

static void destroy(struct qn_team *team) {
    for (int k = 0; k < QN_MOST_PROBES; k++)
        free(team->speeds[k].rates);
    free(team->greetings);
    free((void *)team->pinned_boards);
    free((void *)team->messages);
    free(team);
}

quern_status qn_team_create(const quern_transport *transport, struct qn_team **made) {
    struct qn_team *team = calloc(1, sizeof *team);
    QN_ALLOCATED(team);
    team->transport = *transport;
    team->greetings = calloc(transport->size, sizeof *team->greetings);
    team->messages = (char(*)[QN_MESSAGE_BYTES])calloc(transport->size, sizeof *team->messages);
    team->pinned_boards = (char **)calloc(transport->size, sizeof *team->pinned_boards);
    if (!team->greetings || !team->messages || !team->pinned_boards) {
        destroy(team);
        return qn_fail_host_memory();
    }
    *made = team;
    return QUERN_OK;
}

void qn_team_leave(quern_context *context) {
    struct qn_team *team = context->team;
    if (!team)
        return;
    quern_pinned_destroy(context, team->staging);
    qn_unpin_boards(context);
    if (team->transport.close)
        team->transport.close(team->transport.user);
    destroy(team);
    context->team = NULL;
}

quern_team_info quern_team_describe(const quern_context *context) {
    const struct qn_team *team = context ? context->team : NULL;
    return team ? (quern_team_info){team->transport.rank, team->transport.size, team->bytes_sent}
                : (quern_team_info){0, 1, 0};
}

quern_status quern_team_fail(quern_status status, const char *message) {
    return qn_fail(status, "%s", message ? message : "a job failed");
}

static quern_status gather_messages(struct qn_team *team, const char *mine) {
    char message[QN_MESSAGE_BYTES];
    snprintf(memset(message, 0, sizeof message), sizeof message, "%s", mine);
    return qn_transported(
        team->transport.gather(team->transport.user, team->messages, message, sizeof message));
}

/* The message names the rank, unless all have failed alike. */
static quern_status adopt_failure(struct qn_team *team, unsigned culprit) {
    QN_TRY(gather_messages(team, team->greetings[team->transport.rank].status ? quern_error() : ""));
    const char *message = team->messages[culprit];
    bool everywhere = true;
    for (unsigned rank = 0; rank < team->transport.size; rank++)
        everywhere &= strcmp(team->messages[rank], message) == 0;
    const quern_status status = (quern_status)team->greetings[culprit].status;
    return everywhere || strstr(message, rank_mark) ? qn_fail(status, "%s", message)
                                                    : qn_fail(status, "%s%s%u)", message, rank_mark, culprit);
}

/* Every rank reports the fallbacks of the others too. */
static quern_status adopt_fallbacks(quern_context *context, enum qn_fallback kind) {
    struct qn_team *team = context->team;
    QN_TRY(gather_messages(team, context->fallbacks[kind].latest));
    for (unsigned rank = 0; rank < team->transport.size; rank++)
        if ((team->greetings[rank].news & qn_bit(kind)) && rank != team->transport.rank)
            qn_report_fallback(context, kind, "%s%s%u)", team->messages[rank], rank_mark, rank);
    team->told[kind] = context->fallbacks[kind].count;
    return QUERN_OK;
}

/* `again` says whether other ranks have yet to come back to this level. */
static quern_status greet(quern_context *context, struct qn_greeting mine, bool *again) {
    struct qn_team *team = context->team;
    *again = false;
    for (enum qn_fallback kind = 0; kind < QN_FALLBACK_KINDS; kind++)
        mine.news |= team->told[kind] != context->fallbacks[kind].count ? qn_bit(kind) : 0;
    QN_TRY(qn_transported(team->transport.gather(team->transport.user, team->greetings, &mine, sizeof mine)));
    unsigned culprit = team->transport.size;
    uint64_t news = 0;
    bool deeper = false, shallower = false;
    for (unsigned rank = team->transport.size; rank-- > 0;) {
        const struct qn_greeting *theirs = &team->greetings[rank];
        culprit = theirs->status != QUERN_OK ? rank : culprit;
        news |= theirs->news;
        deeper |= theirs->level > mine.level;
        shallower |= theirs->level < mine.level;
    }
    *again = deeper && !shallower;
    if (culprit < team->transport.size)
        return adopt_failure(team, culprit);
    QN_REQUIRE(!deeper && !shallower, "the ranks did not make the same collective calls");
    for (; news; news &= news - 1)
        QN_TRY(adopt_fallbacks(context, (enum qn_fallback)qn_lowest(news)));
    return QUERN_OK;
}

quern_status qn_team_meet(quern_context *context, quern_status status, const struct qn_offer *offer) {
    bool again;
    return greet(context,
                 (struct qn_greeting){.status = (int32_t)status, .level = WITHIN_JOB, .offer = *offer},
                 &again);
}

quern_status quern_team_agree(quern_context *context, quern_status status) {
    QN_REQUIRE(context, "quern_team_agree got no context");
    return context->team ? qn_team_meet(context, status, &(struct qn_offer){0}) : status;
}

void qn_team_begin_job(quern_context *context) {
    if (context->team)
        context->team->depth++;
}

quern_status qn_team_end_job(quern_context *context, quern_status status) {
    struct qn_team *team = context->team;
    if (!team)
        return status;
    for (bool again = true; again;)
        status =
            greet(context, (struct qn_greeting){.status = (int32_t)status, .level = team->depth}, &again);
    team->depth--;
    return status;
}

quern_status quern_team_run(quern_context *context, quern_team_job *job, void *user) {
    QN_OBSERVE(context);
    QN_REQUIRE(context && job, "quern_team_run got a NULL argument");
    qn_team_begin_job(context);
    return qn_team_end_job(context, job(context, user));
}

static quern_status open_own_device(quern_options options, struct qn_team *team, quern_context **context) {
    unsigned threads;
    QN_TRY(qn_team_divide_cores(team, &threads));
    options.threads = options.threads ? options.threads : threads;
    struct qn_device_list list;
    QN_TRY(qn_list_devices(options.device, true, &list));
    options.device = list.names[team->transport.host_rank % list.count];
    return quern_context_create(&options, context);
}

/* Whether that holds on any rank, for ranks that may have no memory for a gathering. */
static quern_status on_any_rank(const quern_transport *transport, bool *holds) {
    const unsigned rank = transport->rank, size = transport->size;
    for (uint64_t step = 1; step < size; step *= 2) {
        bool elsewhere = false;
        QN_TRY(qn_transported(transport->exchange(transport->user, (unsigned)((rank + step) % size), holds, 1,
                                                  (unsigned)((rank + size - step) % size), &elsewhere, 1)));
        *holds |= elsewhere;
    }
    return QUERN_OK;
}

quern_status quern_team_join(const quern_options *options, const quern_transport *transport,
                             quern_context **context) {
    QN_OBSERVE(NULL);
    QN_REQUIRE(
        transport && context && transport->rank < transport->size && transport->host_size > 0 &&
            transport->gather && transport->exchange,
        "quern_team_join needs a transport with a rank and functions, and somewhere to put the context");
    *context = NULL;
    /* A rank whose device does not open must still tell the others, so the team starts out on a stand-in. */
    quern_context stand_in = {0};
    bool failed = qn_team_create(transport, &stand_in.team) != QUERN_OK;
    quern_status status = on_any_rank(transport, &failed);
    if (status != QUERN_OK || failed || !stand_in.team) {
        if (!stand_in.team && transport->close)
            transport->close(transport->user);
        qn_team_leave(&stand_in);
        return status == QUERN_OK ? qn_fail_host_memory() : status;
    }
    status = quern_team_agree(
        &stand_in, open_own_device(options ? *options : (quern_options){0}, stand_in.team, context));
    if (status == QUERN_OK && *context) {
        (*context)->team = stand_in.team;
        return QUERN_OK;
    }
    qn_team_leave(&stand_in);
    quern_context_destroy(*context);
    *context = NULL;
    return status;
}
