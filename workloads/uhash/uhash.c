/* UniversalHash's public calls. A hasher is a job whose sites each have a pipeline. */
#include "workloads/uhash/uhash.h"

#include "runtime/job.h"
#include "support/bits.h"
#include "support/clock.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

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
    QN_ALLOCATED(*hasher);
    **hasher = (quern_uhasher){.context = context, .function = function};
    return QUERN_OK;
}

void quern_uhasher_destroy(quern_uhasher *hasher) {
    if (hasher)
        qn_job_destroy(hasher->job);
    free(hasher);
}

static void release_pipeline(void *pipeline) {
    qn_uhash_release(pipeline);
}

static quern_status start_job(quern_uhasher *hasher) {
    const struct qn_job_kind kind = {.name = "proof of work",
                                     .test = qn_uhash_known_answers[hasher->function.revision],
                                     .state_bytes = sizeof(struct qn_uhash_pipeline),
                                     .release = release_pipeline};
    return hasher->job ? QUERN_OK : qn_job_create(hasher->context, &kind, &hasher->job);
}

/* Makes a site's pipeline ready for so many hashes, and then runs a request on it, if there is one. */
struct step {
    quern_uhasher *hasher;
    uint64_t hashes;
    bool confirms; /* it repeats what another site has found */
    const struct qn_uhash_request *request;
};

static quern_status describe(const struct qn_uhash_pipeline *pipeline, quern_uhasher_info *info) {
    *info = (quern_uhasher_info){.in_flight = pipeline->capacity,
                                 .batches = pipeline->batch_count,
                                 .per_second = qn_uhash_tuned_rate(pipeline),
                                 .chains = UHASH_CHAINS,
                                 .chain_bytes = pipeline->blocks * UHASH_BLOCK_BYTES,
                                 .rounds = pipeline->rounds};
    return qn_uhash_room(pipeline, &info->room);
}

quern_status quern_uhasher_describe(quern_uhasher *hasher, quern_uhasher_info *info) {
    QN_REQUIRE(hasher && info, "quern_uhasher_describe got a NULL argument");
    const struct qn_uhash_pipeline unused = qn_uhash_pipeline_on(hasher->context, hasher->function);
    return describe(hasher->latest ? hasher->latest : &unused, info);
}

static quern_status run_on_site(struct qn_site *site, const void *argument, void *hashes) {
    const struct step *step = argument;
    struct qn_uhash_pipeline *pipeline = site->state;
    if (!pipeline->context)
        *pipeline = qn_uhash_pipeline_on(site->context, step->hasher->function);
    QN_TRY(qn_uhash_ready(pipeline, step->hashes, step->hasher->context));
    if (!site->checks && !step->confirms)
        step->hasher->latest = pipeline;
    if (!step->request)
        return QUERN_OK;
    struct qn_uhash_request request = *step->request;
    request.hashes = hashes;
    return qn_uhash_run(pipeline, &request);
}

static quern_status compare_hashes(const struct qn_results *results) {
    const struct step *step = results->request;
    const quern_uhash_digest *ours = results->ours, *theirs = results->theirs;
    for (uint64_t k = 0; ours && k < step->hashes; k++) {
        const uint64_t at = step->request->first + k;
        if (memcmp(&ours[k], &theirs[k], sizeof *ours) != 0)
            return qn_fail(QUERN_MISMATCH, "UniversalHash %s of nonce %" PRIu64 " differs on %s and on %s",
                           quern_uhash_revision_name(step->hasher->function.revision),
                           step->request->nonces ? step->request->nonces[at] : at, results->our_device,
                           results->their_device);
    }
    return QUERN_OK;
}

static quern_status take_step(quern_uhasher *hasher, struct step step) {
    QN_TRY(start_job(hasher));
    quern_uhash_digest *hashes = step.request ? step.request->hashes : NULL;
    step.hasher = hasher;
    return qn_job_step(hasher->job, &(struct qn_step){run_on_site, &step, hashes,
                                                      hashes ? step.hashes * sizeof *hashes : 0,
                                                      compare_hashes, .is_movable = true});
}

static quern_status run(quern_uhasher *hasher, const struct qn_uhash_request *request) {
    return take_step(hasher, (struct step){.hashes = qn_uhash_expected(request), .request = request});
}

quern_status quern_uhasher_prepare(quern_uhasher *hasher, quern_uhasher_info *info) {
    QN_OBSERVE_OF(hasher);
    QN_REQUIRE(hasher, "the hasher is NULL");
    QN_TRY(take_step(hasher, (struct step){.hashes = UINT64_MAX}));
    return info ? quern_uhasher_describe(hasher, info) : QUERN_OK;
}

quern_status quern_uhash_batch(quern_uhasher *hasher, const void *header, size_t header_bytes,
                               const uint64_t *nonces, size_t count, quern_uhash_digest *hashes) {
    QN_OBSERVE_OF(hasher);
    QN_REQUIRE(hasher && ((nonces && hashes) || !count), "quern_uhash_batch got a NULL argument");
    struct qn_uhash_request request = {.nonces = nonces,
                                       .last = count - 1,
                                       .hashes = hashes,
                                       .observer = hasher->context,
                                       .result = &(quern_uhash_result){0}};
    QN_TRY(qn_uhash_prefix(header, header_bytes, &request.prefix));
    return count ? run(hasher, &request) : start_job(hasher);
}

quern_status quern_uhash(quern_context *context, const void *header, size_t header_bytes, uint64_t nonce,
                         quern_uhash_digest *hash) {
    QN_OBSERVE(context);
    return quern_uhash_with(context, (quern_uhash_function){0}, header, header_bytes, nonce, hash);
}

quern_status quern_uhash_with(quern_context *context, quern_uhash_function function, const void *header,
                              size_t header_bytes, uint64_t nonce, quern_uhash_digest *hash) {
    QN_OBSERVE(context);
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

/* Hashes ranges of `most` nonces in full, and looks through them on the host. */
static quern_status search_ranges(quern_uhasher *hasher, const struct qn_uhash_request *search,
                                  quern_uhash_digest *hashes, uint64_t most) {
    quern_uhash_result *result = search->result;
    const double start = qn_seconds();
    for (;;) {
        const uint64_t first = result->nonce, last = first + qn_min(most - 1, search->last - first);
        QN_TRY(run(hasher, &(struct qn_uhash_request){.prefix = search->prefix,
                                                      .first = first,
                                                      .last = last,
                                                      .hashes = hashes,
                                                      .result = &(quern_uhash_result){0}}));
        result->hashes += last - first + 1;
        result->seconds = qn_seconds() - start;
        for (;; result->nonce++) {
            const quern_uhash_proof proof = {result->nonce, hashes[result->nonce - first]};
            if (quern_uhash_meets(&proof.hash, search->difficulty) && qn_uhash_keep(search, proof))
                return QUERN_OK;
            if (result->nonce == last)
                break;
        }
        if (result->found || last == search->last)
            return QUERN_OK;
        result->nonce++;
        QN_TRY(qn_uhash_report(search));
    }
}

/* A cross-check compares the hashes that lose too, or a device that misses winners would pass. */
static quern_status search_in_full(quern_uhasher *hasher, const struct qn_uhash_request *search) {
    QN_TRY(take_step(hasher, (struct step){.hashes = qn_uhash_expected(search)}));
    const uint64_t most = qn_max(qn_min(hasher->latest->capacity, qn_uhash_expected(search)), 1);
    quern_uhash_digest *hashes = malloc(most * sizeof *hashes);
    const quern_status status = hashes ? search_ranges(hasher, search, hashes, most) : qn_fail_host_memory();
    free(hashes);
    return status;
}

static quern_status compare_with_cpu(quern_uhasher *hasher, const struct qn_uhash_request *search,
                                     uint64_t *nonces, quern_uhash_digest *hashes) {
    const quern_uhash_proof *claims = search->proofs->list;
    const size_t count = search->proofs->count;
    for (size_t k = 0; k < count; k++)
        nonces[k] = claims[k].nonce;
    const struct qn_uhash_request again = {
        .prefix = search->prefix, .nonces = nonces, .last = count - 1, .result = &(quern_uhash_result){0}};
    struct qn_site *cpu;
    QN_TRY(qn_job_host_site(hasher->job, &cpu));
    QN_TRY(run_on_site(cpu, &(struct step){hasher, count, .confirms = true, &again}, hashes));
    for (size_t k = 0; k < count; k++)
        if (memcmp(&hashes[k], &claims[k].hash, sizeof *hashes) != 0 ||
            !quern_uhash_meets(&hashes[k], search->difficulty))
            return qn_fail(QUERN_MISMATCH,
                           "%s found nonce %" PRIu64
                           ", but the CPU does not confirm it; run 'quern check uhash'",
                           hasher->context->facts.info.id, nonces[k]);
    return QUERN_OK;
}

static quern_status confirm_on_cpu(quern_uhasher *hasher, const struct qn_uhash_request *search) {
    uint64_t *nonces = malloc(search->proofs->count * sizeof *nonces);
    quern_uhash_digest *hashes = malloc(search->proofs->count * sizeof *hashes);
    const quern_status status =
        nonces && hashes ? compare_with_cpu(hasher, search, nonces, hashes) : qn_fail_host_memory();
    free(nonces);
    free(hashes);
    return status;
}

quern_status quern_uhash_mine(quern_uhasher *hasher, const void *header, size_t header_bytes, uint64_t first,
                              uint64_t last, unsigned difficulty, quern_uhash_proofs *proofs,
                              quern_uhash_result *result) {
    QN_OBSERVE_OF(hasher);
    QN_REQUIRE(hasher && proofs && result, "a search got a NULL argument");
    *result = (quern_uhash_result){.revision = hasher->function.revision, .nonce = first};
    proofs->count = 0;
    QN_REQUIRE(proofs->list && proofs->capacity, "a search needs room for a proof");
    QN_REQUIRE(difficulty <= QUERN_UHASH_MAX_DIFFICULTY, "a difficulty is at most %d bits, not %u",
               QUERN_UHASH_MAX_DIFFICULTY, difficulty);
    QN_REQUIRE(first <= last, "the range's first nonce, %" PRIu64 ", is after its last, %" PRIu64, first,
               last);
    struct qn_uhash_request search = {.first = first,
                                      .last = last,
                                      .difficulty = difficulty,
                                      .proofs = proofs,
                                      .observer = hasher->context,
                                      .result = result};
    QN_TRY(qn_uhash_prefix(header, header_bytes, &search.prefix));
    QN_TRY(start_job(hasher));
    quern_status status =
        qn_job_is_checked(hasher->job) ? search_in_full(hasher, &search) : run(hasher, &search);
    if (status == QUERN_OK && result->found)
        status = confirm_on_cpu(hasher, &search);
    if (status != QUERN_OK)
        qn_uhash_forget(&search, status);
    return status;
}

quern_status quern_uhash_search(quern_uhasher *hasher, const void *header, size_t header_bytes,
                                uint64_t first, uint64_t last, unsigned difficulty,
                                quern_uhash_result *result) {
    QN_OBSERVE_OF(hasher);
    quern_uhash_proof lowest;
    return quern_uhash_mine(hasher, header, header_bytes, first, last, difficulty,
                            &(quern_uhash_proofs){&lowest, 1, 0}, result);
}
