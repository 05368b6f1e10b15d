/* The tuner: times a kernel's launch shapes once for each device, and remembers the best, in the context and
 * in the user's cache folder. An entry there is keyed by the device, its driver, the kernel's source and the
 * shapes that were on offer, so one that is stale is never found, and one that is damaged is ignored.
 *
 * A workload calls qn_tuned. If that has no answer it calls qn_tune, or for a short job makes a guess. */
#ifndef QN_RUNTIME_TUNE_H
#define QN_RUNTIME_TUNE_H

#include "runtime/context.h"

/* What the values mean is the workload's affair. No shape may change a result. */
struct qn_shape {
    uint32_t values[QUERN_TUNED_VALUES];
};

struct qn_tuner {
    const char *name; /* this and the values' names are literals */
    const quern_kernel *kernel;
    const char *value_names[QUERN_TUNED_VALUES];
    /* At least one, the cheapest first: a later one must be clearly faster to win. Those that are not reached
     * in a few seconds are left out. */
    const struct qn_shape *shapes;
    size_t count;
    bool tries_all; /* however long that takes */
    /* Runs a shape for a fraction of a second. QUERN_NO_MEMORY passes it over. */
    quern_status (*measure)(void *user, struct qn_shape shape, double *per_second);
    void *user;
};

/* Gives the shape that an earlier qn_tune chose among the same shapes, or false and leaves `best` alone. */
bool qn_tuned(quern_context *context, const struct qn_tuner *tuner, struct qn_shape *best);

/* Measures now. The progress callback of `observer`, unless that is NULL, hears of it and may cancel. If
 * no shape could be measured it gives QUERN_NO_MEMORY. A failure leaves `best` alone. */
quern_status qn_tune(quern_context *context, const struct qn_tuner *tuner, const quern_context *observer,
                     struct qn_shape *best);

/* What either last gave under this name, or NULL. */
const quern_tuning *qn_tuning_named(const quern_context *context, const char *name);

#endif
