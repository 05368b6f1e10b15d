/* UniversalHash's public calls: where a job runs, and the check of a winner. */
#include "workloads/uhash/uhash.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct quern_uhasher {
    struct qn_uhash_rig own;
    struct qn_uhash_rig host; /* for fallbacks and winners; without a context until it is needed */
    struct qn_uhash_rig twin;
};

quern_status quern_uhasher_create(quern_context *context, quern_uhasher **hasher) {
    return quern_uhasher_create_with(context, (quern_uhash_function){0}, hasher);
}

quern_status quern_uhasher_create_with(quern_context *context, quern_uhash_function function,
                                       quern_uhasher **hasher) {
    QN_REQUIRE(context && hasher, "a hasher needs a context and somewhere to put it");
    *hasher = NULL;
    QN_REQUIRE(quern_uhash_revision_name(function.revision), "%d is not a quern_uhash_revision",
               (int)function.revision);
    *hasher = malloc(sizeof **hasher);
    if (!*hasher)
        return qn_fail_host_memory();
    **hasher = (quern_uhasher){qn_uhash_rig_on(context, function), qn_uhash_rig_on(NULL, function),
                               qn_uhash_rig_on(context->twin, function)};
    return QUERN_OK;
}

void quern_uhasher_destroy(quern_uhasher *hasher) {
    if (!hasher)
        return;
    qn_uhash_release(&hasher->own);
    qn_uhash_release(&hasher->host);
    qn_uhash_release(&hasher->twin);
    free(hasher);
}

const struct qn_uhash_rig *qn_uhasher_rig(const quern_uhasher *hasher) {
    return &hasher->own;
}

static quern_status ready_on_cpu(quern_uhasher *hasher, uint64_t hashes, const quern_context *voice,
                                 struct qn_uhash_rig **rig) {
    *rig = qn_is_host(hasher->own.context) ? &hasher->own : &hasher->host;
    if (!(*rig)->context)
        QN_TRY(qn_host_context(hasher->own.context, &(*rig)->context));
    return qn_uhash_ready(*rig, hashes, voice);
}

/* The rig on the context's device, or if that has no room for one hash and the policy allows, the CPU's. */
static quern_status ready(quern_uhasher *hasher, uint64_t hashes, struct qn_uhash_rig **rig) {
    quern_context *context = hasher->own.context;
    *rig = &hasher->own;
    const quern_status status = qn_uhash_ready(*rig, hashes, context);
    if (status != QUERN_NO_MEMORY || context->options.on_pressure != QUERN_FALLBACK || qn_is_host(context))
        return status;
    qn_report_fallback(context, QN_ON_CPU, "%s, so UniversalHash ran on the CPU", quern_error());
    return ready_on_cpu(hasher, hashes, context, rig);
}

quern_status quern_uhasher_prepare(quern_uhasher *hasher, quern_uhasher_info *info) {
    QN_REQUIRE(hasher, "the hasher is NULL");
    struct qn_uhash_rig *rig = NULL;
    QN_TRY(ready(hasher, UINT64_MAX, &rig));
    if (info)
        *info = (quern_uhasher_info){rig->capacity, rig->batch_count, qn_uhash_tuned_rate(rig)};
    return QUERN_OK;
}

static quern_status run(quern_uhasher *hasher, struct qn_uhash_job *job) {
    struct qn_uhash_rig *rig = NULL;
    job->voice = hasher->own.context;
    job->twin = hasher->twin.context ? &hasher->twin : NULL;
    QN_TRY(ready(hasher, qn_uhash_expected(job), &rig));
    return qn_uhash_sweep(rig, job);
}

quern_status quern_uhash_batch(quern_uhasher *hasher, const void *header, size_t header_bytes,
                               const uint64_t *nonces, size_t count, quern_uhash_digest *hashes) {
    QN_REQUIRE(hasher && ((nonces && hashes) || !count), "quern_uhash_batch got a NULL argument");
    struct qn_uhash_job job = {
        .nonces = nonces, .last = count - 1, .hashes = hashes, .result = &(quern_uhash_result){0}};
    QN_TRY(qn_uhash_prefix(header, header_bytes, &job.prefix));
    return count ? run(hasher, &job) : qn_uhash_trust(&hasher->own);
}

quern_status quern_uhash(quern_context *context, const void *header, size_t header_bytes, uint64_t nonce,
                         quern_uhash_digest *hash) {
    return quern_uhash_with(context, (quern_uhash_function){0}, header, header_bytes, nonce, hash);
}

quern_status quern_uhash_with(quern_context *context, quern_uhash_function function, const void *header,
                              size_t header_bytes, uint64_t nonce, quern_uhash_digest *hash) {
    QN_REQUIRE(hash, "quern_uhash has nowhere to put the hash");
    quern_context *cpu = NULL;
    quern_uhasher *hasher = NULL;
    if (!context)
        QN_TRY(quern_context_create(&(quern_options){.device = "cpu", .threads = 1}, &cpu));
    quern_status status = quern_uhasher_create_with(context ? context : cpu, function, &hasher);
    if (status == QUERN_OK)
        status = quern_uhash_batch(hasher, header, header_bytes, &nonce, 1, hash);
    quern_uhasher_destroy(hasher);
    quern_context_destroy(cpu);
    return status;
}

static quern_status check_winner(quern_uhasher *hasher, const struct qn_uhash_job *search) {
    const quern_uhash_result *claim = search->result;
    quern_uhash_digest hash;
    const struct qn_uhash_job job = {.prefix = search->prefix,
                                     .first = claim->nonce,
                                     .last = claim->nonce,
                                     .hashes = &hash,
                                     .result = &(quern_uhash_result){0}};
    struct qn_uhash_rig *rig = NULL;
    QN_TRY(ready_on_cpu(hasher, 1, NULL, &rig));
    QN_TRY(qn_uhash_sweep(rig, &job));
    if (memcmp(&hash, &claim->hash, sizeof hash) != 0 || !quern_uhash_meets(&hash, search->difficulty))
        return qn_fail(QUERN_MISMATCH,
                       "%s found nonce %" PRIu64 ", but the CPU does not confirm it; run 'quern check uhash'",
                       hasher->own.context->facts.info.id, claim->nonce);
    return QUERN_OK;
}

quern_status quern_uhash_search(quern_uhasher *hasher, const void *header, size_t header_bytes,
                                uint64_t first, uint64_t last, unsigned difficulty,
                                quern_uhash_result *result) {
    QN_REQUIRE(hasher && result, "quern_uhash_search got a NULL argument");
    *result = (quern_uhash_result){.revision = hasher->own.revision, .nonce = first};
    QN_REQUIRE(difficulty <= QUERN_UHASH_MAX_DIFFICULTY, "a difficulty is at most %d bits, not %u",
               QUERN_UHASH_MAX_DIFFICULTY, difficulty);
    QN_REQUIRE(first <= last, "the range's first nonce, %" PRIu64 ", is after its last, %" PRIu64, first,
               last);
    struct qn_uhash_job job = {.first = first, .last = last, .difficulty = difficulty, .result = result};
    QN_TRY(qn_uhash_prefix(header, header_bytes, &job.prefix));
    quern_status status = run(hasher, &job);
    if (status == QUERN_OK && result->found)
        status = check_winner(hasher, &job);
    if (status != QUERN_OK) /* and a device that is wrong may have missed a winner */
        *result = (quern_uhash_result){.revision = result->revision,
                                       .nonce = status == QUERN_MISMATCH ? first : result->nonce,
                                       .hashes = result->hashes,
                                       .seconds = result->seconds};
    return status;
}
