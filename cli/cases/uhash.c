/* UniversalHash's rows. An emulator needs minutes for a whole hash, so the small cases take the same kernels
 * through the reduced function. */
#include "cli/uhash.h"

#include "cli/operation.h"
#include "support/bits.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GPU_FILLS = 8, CPU_FILLS = 16, SAMPLES = 16 };

static const struct sizes counts = {"nonces", SIZES(0, 9), SIZES(1, 2, 3, 5, 33)};
static const struct sizes lengths = {"header bytes", SIZES(57),
                                     SIZES(0, 1, 55, 56, 64, 1016, 1017, 1024, 3070, 70001)};
static const struct sizes difficulties = {"bits", SIZES(2), SIZES(0, 1, 4, 256)};

static quern_status make_hasher(const struct trial *trial, quern_uhash_revision revision,
                                quern_uhasher **hasher) {
    return quern_uhasher_create_with(trial->context,
                                     (quern_uhash_function){revision, .reduced = trial->small}, hasher);
}

static quern_status hash_some(struct trial *trial, quern_uhash_revision revision, size_t header_bytes,
                              size_t count) {
    const uint8_t *header = trial_bytes(trial, header_bytes);
    uint64_t *nonces = trial_bytes(trial, count * sizeof *nonces);
    for (size_t k = 0; k < count; k++)
        if (trial_below(trial, 3) == 0) /* around the wrap */
            nonces[k] = trial_below(trial, 8) - 4;
    quern_uhash_digest *hashes = trial_integers(trial, "byte of the hashes", count * sizeof *hashes, 1, 0);
    quern_uhasher *hasher = NULL;
    QN_TRY(make_hasher(trial, revision, &hasher));
    const quern_status status = quern_uhash_batch(hasher, header, header_bytes, nonces, count, hashes);
    quern_uhasher_destroy(hasher);
    return status;
}

static quern_status check_batch(struct trial *trial) {
    return hash_some(trial, QUERN_UHASH_0_4, UHASH_EXAMPLE_BYTES, trial->size);
}

static quern_status check_batch_0_5_1(struct trial *trial) {
    return hash_some(trial, QUERN_UHASH_0_5_1, UHASH_EXAMPLE_BYTES, trial->size);
}

static quern_status check_header(struct trial *trial) {
    return hash_some(trial, QUERN_UHASH_0_4, trial->size, 1);
}

static quern_status search_some(struct trial *trial, quern_uhash_revision revision) {
    const uint8_t *header = trial_bytes(trial, UHASH_EXAMPLE_BYTES);
    const uint64_t last = trial_below(trial, 2) ? UINT64_MAX : qn_random_next(&trial->random) | 64;
    uint64_t *outcome = trial_integers(trial, "found and nonce", 2, sizeof *outcome, 0);
    quern_uhash_digest *hash = trial_integers(trial, "byte of the hash", sizeof *hash, 1, 0);
    quern_uhasher *hasher = NULL;
    quern_uhash_result result;
    QN_TRY(make_hasher(trial, revision, &hasher));
    const quern_status status =
        quern_uhash_search(hasher, header, UHASH_EXAMPLE_BYTES, last - 18, last, trial->size, &result);
    quern_uhasher_destroy(hasher);
    outcome[0] = result.found, outcome[1] = result.nonce;
    *hash = result.hash;
    return status;
}

static quern_status check_search(struct trial *trial) {
    return search_some(trial, QUERN_UHASH_0_4);
}

static quern_status check_search_0_5_1(struct trial *trial) {
    return search_some(trial, QUERN_UHASH_0_5_1);
}

static quern_status check_mining(struct trial *trial) {
    enum { NONCES = 19 };
    const uint8_t *header = trial_bytes(trial, UHASH_EXAMPLE_BYTES);
    quern_uhash_proof *list = trial_integers(trial, "byte of the proofs", NONCES * sizeof *list, 1, 0);
    quern_uhasher *hasher = NULL;
    QN_TRY(make_hasher(trial, QUERN_UHASH_0_4, &hasher));
    memset(list, 0, NONCES * sizeof *list);
    quern_status status = QUERN_OK;
    quern_uhash_proofs proofs = {list, NONCES, 0};
    for (quern_uhash_result result = {0}; status == QUERN_OK && result.nonce < NONCES; result.nonce++) {
        status = quern_uhash_mine(hasher, header, UHASH_EXAMPLE_BYTES, result.nonce, NONCES - 1, trial->size,
                                  &proofs, &result);
        proofs = (quern_uhash_proofs){proofs.list + proofs.count, proofs.capacity - proofs.count, 0};
    }
    quern_uhasher_destroy(hasher);
    return status;
}

struct job {
    quern_uhash_function function;
    quern_uhasher *hasher;
    uint64_t *nonces;
    quern_uhash_digest *hashes;
    size_t count;
};

static quern_status run_job(void *data) {
    const struct job *job = data;
    return quern_uhash_batch(job->hasher, uhash_example, sizeof uhash_example, job->nonces, job->count,
                             job->hashes);
}

/* Hashes from all over the run, and the last, are computed again by the plainest build. */
static quern_status judge(struct bench *bench, const struct job *job) {
    quern_context *plain = NULL;
    quern_status status = quern_context_create(&(quern_options){.device = "cpu:baseline"}, &plain);
    for (size_t k = 0; k < SAMPLES && status == QUERN_OK; k++) {
        const size_t at = k * (job->count - 1) / (SAMPLES - 1);
        quern_uhash_digest hash;
        status = quern_uhash_with(plain, job->function, uhash_example, sizeof uhash_example, job->nonces[at],
                                  &hash);
        if (status == QUERN_OK && memcmp(&hash, &job->hashes[at], sizeof hash) != 0)
            snprintf(bench->wrong, sizeof bench->wrong, "the hash of nonce %zu differs from cpu:baseline's",
                     at);
    }
    quern_context_destroy(plain);
    return status;
}

static quern_status measure(struct bench *bench, struct job *job) {
    quern_uhasher_info info;
    QN_TRY(quern_uhasher_create_with(bench->context, job->function, &job->hasher));
    QN_TRY(quern_uhasher_prepare(job->hasher, &info));
    quern_context_trim(bench->context); /* the peak is then the job's, not the tuner's */
    job->count = info.in_flight * (quern_context_device(bench->context)->is_gpu ? GPU_FILLS : CPU_FILLS);
    job->nonces = cli_allocate(job->count, sizeof *job->nonces);
    job->hashes = cli_allocate(job->count, sizeof *job->hashes);
    for (size_t k = 0; k < job->count; k++)
        job->nonces[k] = k;
    QN_TRY(bench_measure(bench, NULL, run_job, job));

    const double per_second = (double)job->count / bench->seconds;
    const char *revision = quern_uhash_revision_name(job->function.revision);
    bench_add(bench, "{ss sI sf ss ss}", "revision", revision, "count", (json_int_t)job->count, "per_second",
              per_second, "header", cli_hex(uhash_example, sizeof uhash_example).text, "last_hash",
              cli_hex(&job->hashes[job->count - 1], sizeof *job->hashes).text);
    bench_add(bench, "o", uhash_json_telemetry(bench->context, job->hasher));
    snprintf(bench->note, sizeof bench->note, "%.0f hashes/s, %" PRIu64 " in flight, revision %s", per_second,
             info.in_flight, revision);
    return judge(bench, job);
}

static quern_status bench_revision(struct bench *bench, quern_uhash_revision revision) {
    struct job job = {.function.revision = revision};
    const quern_status status = measure(bench, &job);
    quern_uhasher_destroy(job.hasher);
    free(job.nonces);
    free(job.hashes);
    return status;
}

static quern_status bench_uhash(struct bench *bench) {
    return bench_revision(bench, QUERN_UHASH_0_4);
}

static quern_status bench_uhash_0_5_1(struct bench *bench) {
    return bench_revision(bench, QUERN_UHASH_0_5_1);
}

struct search {
    quern_uhasher *hasher;
    uint64_t count;
    quern_uhash_result result;
};

static quern_status run_search(void *data) {
    struct search *search = data;
    return quern_uhash_search_shared(search->hasher, uhash_example, sizeof uhash_example, 0,
                                     search->count - 1, QUERN_UHASH_MAX_DIFFICULTY, &search->result);
}

static quern_status bench_search(struct bench *bench) {
    struct search search = {.count = bench->on_gpu ? 1 << 20 : 1 << 9};
    QN_TRY(quern_uhasher_create(bench->context, &search.hasher));
    const quern_status status = bench_measure(bench, NULL, run_search, &search);
    quern_uhasher_destroy(search.hasher);
    QN_TRY(status);
    const double per_second = (double)search.count / bench->seconds;
    const char *revision = quern_uhash_revision_name(search.result.revision);
    bench_add(bench, "{ss sI sf}", "revision", revision, "count", (json_int_t)search.count, "per_second",
              per_second);
    snprintf(bench->note, sizeof bench->note, "%.0f hashes/s, revision %s", per_second, revision);
    if (search.result.found || search.result.hashes != search.count)
        snprintf(bench->wrong, sizeof bench->wrong, "it did not hash each nonce once");
    return QUERN_OK;
}

const struct operation uhash_operations[] = {
    {"uhash", "UniversalHash 0.4 of a batch of nonces", check_batch, &counts, 0, bench_uhash},
    {"uhash-header", "the same, for headers of many lengths", check_header, &lengths, 0, NULL},
    {"uhash-search", "the lowest nonce that meets a difficulty", check_search, &difficulties, SHARED,
     bench_search},
    {"uhash-mine", "every nonce of a range that meets a difficulty", check_mining, &difficulties, 0, NULL},
    {"uhash-0.5.1", "UniversalHash 0.5.1 of a batch of nonces", check_batch_0_5_1, &counts, 0,
     bench_uhash_0_5_1},
    {"uhash-0.5.1-search", "the lowest nonce that meets a difficulty in 0.5.1", check_search_0_5_1,
     &difficulties, 0, NULL},
    {0},
};
