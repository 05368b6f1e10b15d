/* LogUp: each interaction on each row is a fraction, and all of them must sum to zero. The AIR machine writes
 * them, and the fractional sumcheck proves their sum. */
#include "workloads/openvm/job.h"

#include "modules/openvm_leaves.h"
#include "runtime/context.h"
#include "support/bits.h"
#include "workloads/openvm/logup/fractions.h"
#include "workloads/openvm/sponge.h"

#include <stdlib.h>
#include <string.h>

enum { PROGRAMS, TRACES, FRACTIONS };

struct request {
    const struct qn_openvm_job *job;
    quern_sponge sponge;
    bb4 alpha, *betas;
    uint32_t only_bus;
};

struct result {
    quern_sponge sponge;
    quern_babybear4 xi[QUERN_OPENVM_MAX_LOG_FRACTIONS], proof[];
};

/* Each trace that has interactions has its program, its weights and its sources, in words of 16 bytes. */
static size_t program_words(const struct qn_openvm_job *job) {
    size_t words = 0;
    for (size_t k = 0; k < job->entries.count; k++) {
        const quern_openvm_air *air = job->entries.at[k].air;
        words +=
            air->interactions.count ? air->leaves.words.count + air->leaves.weights + air->sources.count : 0;
    }
    return words;
}

uint64_t qn_logup_need(const struct qn_openvm_job *job) {
    return job->fractions ? qn_buffer_need(program_words(job) * sizeof(union qn_air_word)) +
                                qn_buffer_need(qn_fractions_need(job->fractions, job->sizes.log_fractions))
                          : 0;
}

static size_t describe_tasks(const struct request *request, const struct qn_run *run,
                             union qn_air_word *words, struct qn_air_task *tasks) {
    const struct qn_openvm_job *job = request->job;
    size_t count = 0, at = 0;
    for (const struct qn_entry *entry = job->entries.at; entry < job->entries.at + job->entries.count;
         entry++) {
        const quern_openvm_air *air = entry->air;
        if (!air->interactions.count)
            continue;
        const size_t weights = at + air->leaves.words.count, sources = weights + air->leaves.weights;
        memcpy(words + at, air->leaves.words.at, air->leaves.words.count * sizeof *words);
        qn_air_leaf_weights(air, request->alpha, request->betas, entry->share, request->only_bus,
                            (bb4 *)(words + weights));
        qn_write_sources(entry, &run->operands[TRACES], (struct air_source *)(words + sources));
        tasks[count++] = (struct qn_air_task){{.width = air->leaves.count,
                                               at * sizeof *words,
                                               weights * sizeof *words,
                                               sources * sizeof *words,
                                               .to = entry->first_fraction,
                                               .log_height = entry->log_height,
                                               .log_count = job->params->l_skip + entry->log_blocks},
                                              &air->leaves};
        at = sources + air->sources.count;
    }
    return count;
}

static quern_status write_leaves(const void *user, const struct qn_run *run, struct qn_span planes,
                                 uint64_t stride) {
    const struct request *request = user;
    const size_t count = program_words(request->job);
    union qn_air_word *words =
        malloc(count * sizeof *words + request->job->entries.count * sizeof(struct qn_air_task));
    QN_ALLOCATED(words);
    struct qn_air_task *tasks = (struct qn_air_task *)(words + count);
    const size_t task_count = describe_tasks(request, run, words, tasks);
    const struct qn_launch launch = {
        &qn_kernel_openvm_leaves_fractions,
        .buffers = {run->operands[PROGRAMS].slab, run->operands[TRACES].slab, planes}};
    quern_status status = qn_run_upload(run, run->operands[PROGRAMS].slab, words, count * sizeof *words);
    if (status == QUERN_OK)
        status = qn_air_launch(run->runner, QN_AIR_FRACTIONS, launch, (struct air_task_args){.table = stride},
                               tasks, task_count);
    free(words);
    return status;
}

/* The lowest bus from `least` on that the job has, and an AIR on it; or QN_EVERY_BUS. */
static uint32_t next_bus(const struct qn_openvm_job *job, uint32_t least, const char **name) {
    uint32_t found = QN_EVERY_BUS;
    for (size_t k = 0; k < job->entries.count; k++) {
        const quern_openvm_air *air = job->entries.at[k].air;
        for (size_t i = 0; i < air->interactions.count; i++) {
            if (air->interactions.at[i].bus >= least && air->interactions.at[i].bus < found) {
                found = air->interactions.at[i].bus;
                *name = air->name;
            }
        }
    }
    return found;
}

/* Sums each bus alone. */
static quern_status blame_bus(const struct qn_run *run, struct qn_leaves leaves) {
    struct request request = *(const struct request *)run->request;
    leaves.user = &request;
    const char *name = "";
    for (uint32_t bus = 0; (request.only_bus = next_bus(request.job, bus, &name)) != QN_EVERY_BUS;
         bus = request.only_bus + 1) {
        bool balances;
        QN_TRY(qn_fractions_balance(run, run->operands[FRACTIONS].slab, &leaves, &balances));
        if (!balances)
            return qn_fail(QUERN_REJECTED,
                           "bus %u does not balance: the messages sent on it are not those received; the AIR "
                           "'%.200s' is among its users",
                           request.only_bus, name);
    }
    return qn_fail(QUERN_MISMATCH, "on %s the buses balance one by one, but not together",
                   run->runner->facts.info.id);
}

static quern_status run_fractions(const struct qn_run *run) {
    const struct request *request = run->request;
    struct result *result = run->result;
    const struct qn_leaves leaves = {request->job->fractions, request->job->sizes.log_fractions,
                                     request->alpha, write_leaves, request};
    bool balances;
    result->sponge = request->sponge;
    QN_TRY(qn_fractions_prove(run, run->operands[FRACTIONS].slab, &leaves, &result->sponge, result->proof,
                              result->xi, &balances));
    return balances ? QUERN_OK : blame_bus(run, leaves);
}

static quern_status prove_fractions(quern_context *context, struct request *request, struct result *result,
                                    size_t bytes) {
    const struct qn_openvm_job *job = request->job;
    if (!job->fractions) {
        *result = (struct result){.sponge = request->sponge};
        result->proof[0] = bb4_to_api(BB4_ONE);
        return QUERN_OK;
    }
    return qn_run_work(
        context,
        &(struct qn_work){
            "LogUp", qn_openvm_known_answers,
            .operands = {[PROGRAMS] = {QN_SCRATCH, NULL, 0, program_words(job) * sizeof(union qn_air_word)},
                         [TRACES] = {QN_READ, job->slices.at, job->slices.count, 0},
                         [FRACTIONS] = {QN_WORKSPACE, NULL, 0,
                                        qn_fractions_need(job->fractions, job->sizes.log_fractions)}},
            .run = run_fractions, request, result, bytes});
}

static quern_status logup(quern_context *context, struct request *request, quern_sponge *sponge,
                          uint32_t *proof, size_t words, quern_openvm_challenges *challenges) {
    QN_REQUIRE(words == request->job->sizes.logup, "LogUp's proof has %zu words, not %zu",
               request->job->sizes.logup, words);
    request->sponge = *sponge;
    QN_TRY(quern_openvm_grind(context, &request->sponge, request->job->params->logup_bits, proof));
    challenges->alpha = qn_sponge_sample(&request->sponge);
    challenges->beta = qn_sponge_sample(&request->sponge);
    request->alpha = bb4_from_api(challenges->alpha);
    QN_TRY(qn_powers_of_beta(request->job, challenges->beta, &request->betas));
    const size_t proof_bytes = (words - 1) * sizeof *proof;
    struct result *result = calloc(1, sizeof *result + proof_bytes);
    QN_ALLOCATED(result);
    QN_TRY_OR(prove_fractions(context, request, result, sizeof *result + proof_bytes), free(result));
    *sponge = result->sponge;
    memcpy(challenges->xi, result->xi, sizeof result->xi);
    memcpy(proof + 1, result->proof, proof_bytes);
    free(result);
    return QUERN_OK;
}

quern_status quern_openvm_logup(quern_context *context, const quern_openvm_job *job, quern_sponge *sponge,
                                uint32_t *proof, size_t words, quern_openvm_challenges *challenges) {
    QN_OBSERVE(context);
    QN_REQUIRE(context && proof && challenges, "quern_openvm_logup got a NULL argument");
    QN_TRY(qn_sponge_check(sponge));
    struct qn_openvm_job checked = {0};
    struct request request = {&checked, .only_bus = QN_EVERY_BUS};
    quern_status status = qn_openvm_job_of(job, &checked);
    if (status == QUERN_OK)
        status = qn_openvm_list_slices(&checked);
    if (status == QUERN_OK)
        status = logup(context, &request, sponge, proof, words, challenges);
    free(request.betas);
    qn_openvm_job_release(&checked);
    return status;
}
