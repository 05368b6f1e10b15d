/* Divides work among ranks by their measured speed. */
#include "runtime/team/team.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TIMED_RUNS = 4 };

/* Ranks within this ratio count as equal; and within the second, if their devices are of one kind. */
static const double noise = 1.25, noise_of_a_kind = 1.6;
/* A rank under this part of the fastest is slow. It gets only some of its due, since all wait if it is late;
 * and none if the slow ranks together would add too little to be worth that risk. */
static const double slow = 0.25, slow_due = 0.8, least_gain = 0.08;

/* The work grows until it takes long enough to time, or can grow no more; then the best of a few runs counts.
 */
static quern_status measure(quern_context *context, qn_speed_probe *probe, double *rate) {
    const double long_enough = 0.05;
    uint64_t size = 1, before = 0;
    double seconds = 0;
    QN_TRY(probe(context, &size, &seconds)); /* loads the kernels */
    for (seconds = 0; seconds < long_enough && size > before;) {
        before = size;
        size *= 2;
        QN_TRY(probe(context, &size, &seconds));
    }
    for (int run = 0; run < TIMED_RUNS; run++) {
        double again = 0;
        QN_TRY(probe(context, &size, &again));
        seconds = fmin(seconds, again);
    }
    *rate = (double)size / fmax(seconds, 1e-9);
    return QUERN_OK;
}

void qn_temper_rates(double *rates, unsigned size) {
    double fastest = 0, fast = 0, rest = 0;
    for (double ceiling = INFINITY;;) {
        double top = 0, sum = 0, count = 0;
        for (unsigned k = 0; k < size; k++)
            top = rates[k] < ceiling ? fmax(top, rates[k]) : top;
        if (top == 0)
            break;
        for (unsigned k = 0; k < size; k++) {
            const bool alike = rates[k] <= top && rates[k] >= top / noise;
            sum += alike ? rates[k] : 0;
            count += alike;
        }
        for (unsigned k = 0; k < size; k++)
            if (rates[k] <= top && rates[k] >= top / noise)
                rates[k] = sum / count;
        fastest = fmax(fastest, sum / count);
        ceiling = top / noise;
    }
    for (unsigned k = 0; k < size; k++)
        *(rates[k] < slow * fastest ? &rest : &fast) += rates[k];
    for (unsigned k = 0; k < size; k++)
        if (rates[k] < slow * fastest)
            rates[k] *= rest < least_gain * fast ? 0 : slow_due;
}

struct measurement {
    quern_device_info device;
    double rate;
};

static bool are_of_a_kind(const quern_device_info *a, const quern_device_info *b) {
    return a->compute_units == b->compute_units && strcmp(a->name, b->name) == 0 &&
           strcmp(a->detail, b->detail) == 0;
}

/* A short timing on a busy host says less than a device's name does. */
static double rate_of_its_kind(const struct measurement *all, unsigned size, const struct measurement *own) {
    double least = own->rate, most = own->rate, sum = 0, count = 0;
    for (const struct measurement *other = all; other < all + size; other++) {
        if (are_of_a_kind(&own->device, &other->device)) {
            least = fmin(least, other->rate);
            most = fmax(most, other->rate);
            sum += other->rate;
            count++;
        }
    }
    return most <= least * noise_of_a_kind ? sum / count : own->rate;
}

static quern_status measure_all(quern_context *context, qn_speed_probe *probe, struct measurement *all,
                                double *rates) {
    const unsigned size = context->team->transport.size;
    struct measurement own = {.device = context->facts.info};
    if (!all || !rates)
        return quern_team_agree(context, qn_fail_host_memory());
    QN_TRY(quern_team_agree(context, QUERN_OK));
    QN_TRY(quern_team_agree(context, measure(context, probe, &own.rate)));
    QN_TRY(quern_team_gather(context, all, &own, sizeof own));
    for (unsigned rank = 0; rank < size; rank++)
        rates[rank] = rate_of_its_kind(all, size, &all[rank]);
    qn_temper_rates(rates, size);
    return QUERN_OK;
}

quern_status qn_team_rates(quern_context *context, qn_speed_probe *probe, const double **rates) {
    static const double alone = 1;
    struct qn_team *team = context->team;
    *rates = &alone;
    if (!team || team->transport.size == 1)
        return QUERN_OK;
    int k = 0;
    while (k + 1 < QN_MOST_PROBES && team->speeds[k].probe && team->speeds[k].probe != probe)
        k++;
    if (team->speeds[k].probe != probe) {
        team->speeds[k].probe = NULL;
        if (!team->speeds[k].rates)
            team->speeds[k].rates = calloc(team->transport.size, sizeof(double));
        struct measurement *all = malloc(team->transport.size * sizeof *all);
        const quern_status status = measure_all(context, probe, all, team->speeds[k].rates);
        free(all);
        QN_TRY(status);
        team->speeds[k].probe = probe;
    }
    *rates = team->speeds[k].rates;
    return QUERN_OK;
}

/* In whole numbers, so that ranks on different processors find the same bounds. */
static uint64_t start_of(const double *rates, unsigned size, unsigned rank, uint64_t count) {
    __extension__ typedef unsigned __int128 wide;
    double fastest = 0;
    for (unsigned k = 0; k < size; k++)
        fastest = fmax(fastest, rates[k]);
    uint64_t before = 0, total = 0;
    for (unsigned k = 0; k < size; k++) {
        total += (uint64_t)(rates[k] / fastest * 0x1p32);
        before = k < rank ? total : before;
    }
    return total ? (uint64_t)(((wide)count * before + total / 2) / total) : 0;
}

quern_share qn_share_of(const double *rates, unsigned size, unsigned rank, uint64_t count) {
    const uint64_t first = start_of(rates, size, rank, count);
    return (quern_share){first, start_of(rates, size, rank + 1, count) - first};
}

quern_status qn_team_share(quern_context *context, qn_speed_probe *probe, uint64_t count,
                           quern_share *share) {
    QN_REQUIRE(context && share, "a share needs a context and somewhere to put it");
    QN_TRY(quern_team_compare(context, &(quern_team_input){"the count to share", &count, sizeof count}, 1));
    const double *rates;
    const quern_team_info team = quern_team_describe(context);
    QN_TRY(qn_team_rates(context, probe, &rates));
    *share = qn_share_of(rates, team.size, team.rank, count);
    return QUERN_OK;
}
