/* A search by a team, in rounds. In each, the ranks take neighbouring ranges that they should finish
 * together, by the rates of the round before; their proofs, in the order of the ranks, are then in the order
 * of their nonces.
 *
 * A rank that finds one waits for the end of the round, so rounds are short beside the search so far. */
#include "runtime/team/team.h"
#include "support/bits.h"
#include "support/clock.h"
#include "workloads/uhash/uhash.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double longest_round = 2, part_of_search = 1.0 / 16;

struct report {
    uint64_t in_flight;
    double rate;        /* 0 until it is measured */
    uint32_t cancelled; /* by the progress callback */
    uint32_t cut_short; /* and so its range goes on at `resume` */
    uint64_t resume, hashes, proofs;
};

struct search {
    quern_uhasher *hasher;
    const void *header;
    size_t header_bytes;
    uint64_t first, last;
    unsigned difficulty;
    quern_uhash_proofs *proofs;
    quern_uhash_result *result;
    quern_uhash_proof *own; /* this rank's proofs of one round */
    quern_options options;  /* the context's own */
    quern_team_info team;
    struct report mine, *reports;
    double *rates;
    double started;
};

/* A round's own progress would start again and again. A cancel is remembered, as the batches in flight may
 * finish the rank's range in spite of it. */
static bool tell_progress(void *user, const char *stage, double done) {
    struct search *s = user;
    done = (double)(s->result->nonce - s->first) / ((double)(s->last - s->first) + 1);
    s->mine.cancelled = s->mine.cancelled || !s->options.progress(s->options.user, stage, done);
    return !s->mine.cancelled;
}

static void tell_log(void *user, quern_log_level level, const char *message) {
    const struct search *s = user;
    s->options.log(s->options.user, level, message);
}

/* Rank 0 plans, as clocks differ. A range is whole fillings of its device; in the first round, one. */
static void plan_round(struct search *s, uint64_t *counts) {
    unsigned working = 0;
    double seconds = fmin((qn_seconds() - s->started) * part_of_search, longest_round);
    for (unsigned k = 0; k < s->team.size; k++)
        s->rates[k] = s->reports[k].rate;
    qn_temper_rates(s->rates, s->team.size);
    for (unsigned k = 0; k < s->team.size; k++) {
        working += s->rates[k] > 0;
        if (s->rates[k] > 0)
            seconds = fmax(seconds, (double)s->reports[k].in_flight / s->rates[k]);
    }
    if (working == 1)
        seconds = fmax(seconds, longest_round);
    for (unsigned k = 0; k < s->team.size; k++) {
        const uint64_t in_flight = s->reports[k].in_flight;
        counts[k] =
            in_flight *
            (s->reports[k].rate > 0 ? (uint64_t)llround(s->rates[k] * seconds / (double)in_flight) : 1);
    }
}

/* Cuts the round to the nonces that are left, in proportion. Gives their number. */
static uint64_t fit_round(const struct search *s, uint64_t *counts) {
    const uint64_t left_less_one = s->last - s->result->nonce;
    uint64_t total = 0;
    for (unsigned k = 0; k < s->team.size; k++) {
        total += counts[k];
        s->rates[k] = (double)counts[k];
    }
    if (total - 1 <= left_less_one)
        return total;
    for (unsigned k = 0; k < s->team.size; k++)
        counts[k] = qn_share_of(s->rates, s->team.size, k, left_less_one + 1).count;
    return left_less_one + 1;
}

/* Goes on to the end of the range, unless the list is full: what later ranks find counts only then. */
static quern_status search_own_range(struct search *s, const uint64_t *counts) {
    struct report *mine = &s->mine;
    uint64_t left = counts[s->team.rank];
    double seconds = 0;
    mine->resume = s->result->nonce;
    for (unsigned k = 0; k < s->team.rank; k++)
        mine->resume += counts[k];
    mine->hashes = mine->proofs = mine->cut_short = 0;
    while (left && !mine->cut_short && mine->proofs < s->proofs->capacity) {
        quern_uhash_proofs found = {s->own + mine->proofs, s->proofs->capacity - mine->proofs, 0};
        quern_uhash_result part;
        const quern_status status = quern_uhash_mine(s->hasher, s->header, s->header_bytes, mine->resume,
                                                     mine->resume + (left - 1), s->difficulty, &found, &part);
        mine->cut_short = status == QUERN_CANCELLED;
        QN_TRY(mine->cut_short ? QUERN_OK : status);
        const uint64_t done = part.nonce - mine->resume + !mine->cut_short;
        mine->resume += done;
        left -= done;
        mine->proofs += found.count;
        mine->hashes += part.hashes;
        seconds += part.seconds;
    }
    if (!mine->cut_short && s->options.progress) /* a range of one batch has not called it */
        tell_progress(s, "the search", 0);
    if (mine->hashes > 0 && seconds > 0)
        mine->rate = (double)mine->hashes / seconds;
    return QUERN_OK;
}

/* Gives every rank the proofs up to the first gap, which is the range of a rank that was cut short. */
static quern_status share_proofs(quern_context *context, struct search *s, const struct report **gap) {
    quern_uhash_proofs *proofs = s->proofs;
    for (unsigned k = 0; k < s->team.size && !*gap; k++) {
        const size_t count = qn_min(s->reports[k].proofs, proofs->capacity - proofs->count);
        quern_uhash_proof *to = proofs->list + proofs->count;
        if (k == s->team.rank)
            memcpy(to, s->own, count * sizeof *to);
        if (count)
            QN_TRY(quern_team_broadcast(context, k, to, count * sizeof *to));
        proofs->count += count;
        *gap = s->reports[k].cut_short ? &s->reports[k] : NULL;
    }
    return QUERN_OK;
}

static quern_status run_rounds(quern_context *context, struct search *s, uint64_t *counts) {
    quern_uhash_result *result = s->result;
    for (;;) {
        plan_round(s, counts);
        QN_TRY(quern_team_broadcast(context, 0, counts, s->team.size * sizeof *counts));
        const uint64_t total = fit_round(s, counts);
        QN_TRY(search_own_range(s, counts));
        QN_TRY(quern_team_gather(context, s->reports, &s->mine, sizeof s->mine));
        const struct report *gap = NULL;
        QN_TRY(share_proofs(context, s, &gap));
        bool cancelled = false;
        for (unsigned k = 0; k < s->team.size; k++) {
            result->hashes += s->reports[k].hashes;
            cancelled |= s->reports[k].cancelled != 0;
        }
        result->seconds = qn_seconds() - s->started;
        result->nonce = (gap ? gap->resume : result->nonce + total) - 1; /* the last that is settled */
        if (s->proofs->count) {
            const quern_uhash_proof *latest = &s->proofs->list[s->proofs->count - 1];
            result->found = true;
            result->hash = latest->hash;
            result->nonce = s->proofs->count == s->proofs->capacity ? latest->nonce : result->nonce;
        }
        if (result->found || (!gap && result->nonce == s->last))
            return QUERN_OK;
        result->nonce++;
        if (cancelled)
            return qn_fail(QUERN_CANCELLED, "cancelled during the search");
    }
}

static quern_status compare_ranks(quern_context *context, const struct search *s) {
    const quern_uhash_function *function = &s->hasher->function;
    const quern_team_input inputs[] = {
        {"the revision", &function->revision, sizeof function->revision},
        {"whether the function is reduced", &function->reduced, sizeof function->reduced},
        {"the header", s->header, s->header_bytes},
        {"the difficulty", &s->difficulty, sizeof s->difficulty},
        {"the first nonce", &s->first, sizeof s->first},
        {"the last nonce", &s->last, sizeof s->last},
        {"the room for proofs", &s->proofs->capacity, sizeof s->proofs->capacity},
    };
    return quern_team_compare(context, inputs, QN_COUNT(inputs));
}

static quern_status search(quern_context *context, void *user) {
    struct search *s = user;
    quern_uhasher_info info;
    QN_REQUIRE(s->result && s->proofs && s->proofs->list && s->proofs->capacity && s->first <= s->last,
               "a search needs a result, room for a proof, and a first nonce that is not after its last");
    QN_TRY(qn_uhash_check_header(s->header, s->header_bytes));
    QN_TRY(compare_ranks(context, s));
    QN_TRY(quern_uhasher_prepare(s->hasher, &info));
    s->mine.in_flight = info.in_flight;
    s->reports = calloc(s->team.size, sizeof *s->reports);
    s->rates = calloc(s->team.size, sizeof *s->rates);
    s->own = calloc(s->proofs->capacity, sizeof *s->own);
    uint64_t *counts = calloc(s->team.size, sizeof *counts);
    quern_status status = s->reports && s->rates && s->own && counts
                              ? quern_team_gather(context, s->reports, &s->mine, sizeof s->mine)
                              : qn_fail_host_memory();
    if (status == QUERN_OK) {
        context->options.progress = s->options.progress ? tell_progress : NULL;
        context->options.log = s->options.log ? tell_log : NULL;
        context->options.user = s;
        s->started = qn_seconds();
        status = run_rounds(context, s, counts);
        context->options = s->options;
    }
    free(s->reports);
    free(s->rates);
    free(s->own);
    free(counts);
    return status;
}

quern_status quern_uhash_mine_shared(quern_uhasher *hasher, const void *header, size_t header_bytes,
                                     uint64_t first, uint64_t last, unsigned difficulty,
                                     quern_uhash_proofs *proofs, quern_uhash_result *result) {
    QN_OBSERVE_OF(hasher);
    QN_REQUIRE(hasher, "the hasher is NULL");
    quern_context *context = hasher->context;
    struct search s = {.hasher = hasher,
                       .header = header,
                       .header_bytes = header_bytes,
                       .first = first,
                       .last = last,
                       .difficulty = difficulty,
                       .proofs = proofs,
                       .result = result,
                       .options = context->options,
                       .team = quern_team_describe(context)};
    if (s.team.size == 1)
        return quern_uhash_mine(hasher, header, header_bytes, first, last, difficulty, proofs, result);
    if (result)
        *result = (quern_uhash_result){.revision = hasher->function.revision, .nonce = first};
    if (proofs)
        proofs->count = 0;
    const quern_status status = quern_team_run(context, search, &s);
    if (status != QUERN_OK && result && proofs)
        qn_uhash_forget(&(struct qn_uhash_request){.first = first, .proofs = proofs, .result = result},
                        status);
    return status;
}

quern_status quern_uhash_search_shared(quern_uhasher *hasher, const void *header, size_t header_bytes,
                                       uint64_t first, uint64_t last, unsigned difficulty,
                                       quern_uhash_result *result) {
    QN_OBSERVE_OF(hasher);
    quern_uhash_proof lowest;
    return quern_uhash_mine_shared(hasher, header, header_bytes, first, last, difficulty,
                                   &(quern_uhash_proofs){&lowest, 1, 0}, result);
}
