/* Makes a public operation a named range, for a profiler and for the context's observer. */
#ifndef QN_RUNTIME_OBSERVE_H
#define QN_RUNTIME_OBSERVE_H

#include "quern/device.h"

struct qn_observation {
    const char *name;        /* NULL if nobody listens */
    quern_context *observed; /* NULL unless its observer times this operation */
    double began;
};

void qn_observation_begin(struct qn_observation *observation, quern_context *context, const char *name);
void qn_observation_end(const struct qn_observation *observation);

static inline void qn_observation_leave(const struct qn_observation *observation) {
    if (observation->name)
        qn_observation_end(observation);
}

/* The range lasts until the enclosing block is left. A NULL context has no observer. */
#define QN_OBSERVE_AS(context, name)                                                                         \
    __attribute__((cleanup(qn_observation_leave))) struct qn_observation qn_observed;                        \
    qn_observation_begin(&qn_observed, context, name)

/* The first line of a public operation, whose arguments are not yet checked: one for a context, one for a
 * pointer to something that has a `context`, and one for a pointer to a slice. */
#define QN_OBSERVE(context) QN_OBSERVE_AS(context, __func__)
#define QN_OBSERVE_OF(owner) QN_OBSERVE(qn_context_within(owner, offsetof(__typeof__(*(owner)), context)))
#define QN_OBSERVE_SLICE(slice) QN_OBSERVE(qn_observed_context(slice))

/* Both take NULL. They are not inline, or the static analyser would follow that case through each caller. */
quern_context *qn_context_within(const void *owner, size_t offset);
quern_context *qn_observed_context(const quern_slice *slice);

#endif
