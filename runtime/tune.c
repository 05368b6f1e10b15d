/* Measures launch shapes, and keeps the choice in the context and on disk. */
#include "runtime/tune.h"

#include "support/cache.h"
#include "support/clock.h"
#include "support/digest.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double most_seconds = 4, clearly_faster = 1.02;

/* What is stored. */
struct choice {
    uint64_t index;
    double per_second;
};

struct key {
    char numbers[64];
    const char *strings[8];
};

static uint64_t offer_of(const struct qn_tuner *tuner) {
    return qn_digest(0, tuner->shapes, tuner->count * sizeof *tuner->shapes);
}

static void make_key(const quern_context *context, const struct qn_tuner *tuner, struct key *key) {
    const quern_device_info *info = &context->facts.info;
    *key = (struct key){.strings = {tuner->name, context->backend->name, info->name, info->detail,
                                    tuner->kernel->name, tuner->kernel->module->digest, key->numbers}};
    snprintf(key->numbers, sizeof key->numbers, "%u units, shapes %016" PRIx64, info->compute_units,
             offer_of(tuner));
}

const quern_tuning *quern_context_tuning(const quern_context *context, unsigned index) {
    return context && index < QN_MOST_TUNINGS && context->tunings[index].told.name
               ? &context->tunings[index].told
               : NULL;
}

/* The name's place in the context, or else a free one, or else the last. */
static unsigned place_of(const quern_context *context, const char *name) {
    unsigned k = 0;
    while (k + 1 < QN_MOST_TUNINGS && context->tunings[k].told.name &&
           strcmp(context->tunings[k].told.name, name) != 0)
        k++;
    return k;
}

const quern_tuning *qn_tuning_named(const quern_context *context, const char *name) {
    const quern_tuning *tuning = quern_context_tuning(context, place_of(context, name));
    return tuning && strcmp(tuning->name, name) == 0 ? tuning : NULL;
}

static void remember(quern_context *context, const struct qn_tuner *tuner, struct choice choice,
                     bool cached) {
    struct qn_tuning *tuning = &context->tunings[place_of(context, tuner->name)];
    *tuning = (struct qn_tuning){{.name = tuner->name, .per_second = choice.per_second, .cached = cached},
                                 offer_of(tuner)};
    memcpy((void *)tuning->told.value_names, (const void *)tuner->value_names, sizeof tuner->value_names);
    memcpy(tuning->told.values, tuner->shapes[choice.index].values, sizeof tuning->told.values);
}

static bool load(quern_context *context, const struct qn_tuner *tuner) {
    struct key key;
    make_key(context, tuner, &key);
    size_t bytes = 0;
    struct choice *choice = qn_cache_read(QN_CACHED_TUNING, key.strings, &bytes);
    const bool sound = choice && bytes == sizeof *choice && choice->index < tuner->count &&
                       choice->per_second > 0 && isfinite(choice->per_second);
    if (sound)
        remember(context, tuner, *choice, true);
    free(choice);
    return sound;
}

bool qn_tuned(quern_context *context, const struct qn_tuner *tuner, struct qn_shape *best) {
    const struct qn_tuning *tuning = &context->tunings[place_of(context, tuner->name)];
    const bool known =
        (qn_tuning_named(context, tuner->name) && tuning->offer == offer_of(tuner)) || load(context, tuner);
    if (known)
        memcpy(best->values, tuning->told.values, sizeof best->values);
    return known;
}

quern_status qn_tune(quern_context *context, const struct qn_tuner *tuner, const quern_context *observer,
                     struct qn_shape *best) {
    const double start = qn_seconds();
    struct choice choice = {0};
    bool crowded = false;
    for (size_t k = 0; k < tuner->count && (tuner->tries_all || qn_seconds() < start + most_seconds); k++) {
        if (observer)
            QN_TRY(qn_progress(observer, "tuning", (double)k / (double)tuner->count));
        double per_second = 0;
        const quern_status status = tuner->measure(tuner->user, tuner->shapes[k], &per_second);
        crowded |= status == QUERN_NO_MEMORY;
        if (status == QUERN_NO_MEMORY)
            continue;
        QN_TRY(status);
        qn_log(context, QUERN_LOG_INFO, "tuning %s: shape %zu of %zu does %.0f a second", tuner->name, k + 1,
               tuner->count, per_second);
        if (per_second > clearly_faster * choice.per_second)
            choice = (struct choice){k, per_second};
    }
    if (choice.per_second == 0)
        return qn_fail(QUERN_NO_MEMORY, "%s has no room to tune %s", context->facts.info.id, tuner->name);
    remember(context, tuner, choice, false);
    *best = tuner->shapes[choice.index];
    if (!crowded) { /* or the next run may do better */
        struct key key;
        make_key(context, tuner, &key);
        qn_cache_write(QN_CACHED_TUNING, key.strings, &choice, sizeof choice);
    }
    return QUERN_OK;
}
