/* The proof of work: launches of attempts in their order, until one has a success. */
#include "quern/circle/hash.h"
#include "support/bits.h"
#include "workloads/circle/hasher.h"

#include <math.h>
#include <string.h>

enum {
    LOG_MOST_GROUPS = 12,
    LOG_UNIT_ATTEMPTS =
        16, /* of Blake2s, for a compute unit in one launch: long beside the wait for its result */
};

struct grind {
    const struct qn_hasher *hasher;
    quern_context *context;
    grind_args args;
};

struct findings {
    quern_hash seed;
    u32 firsts[1 << LOG_MOST_GROUPS];
};

/* A launch makes about half of the expected attempts, within what is worth a launch and what keeps
 * it short. */
static uint32_t choose_groups(const quern_context *runner, const struct qn_hasher *hasher, grind_args *args) {
    const bool on_cpu = runner->facts.vector_bytes != 0;
    const unsigned log_units = qn_log2(qn_max(runner->facts.info.compute_units, 1)),
                   log_lanes =
                       qn_log2(on_cpu ? runner->facts.vector_bytes / sizeof(u32) : qn_hash_items(runner)),
                   most = log_units + LOG_UNIT_ATTEMPTS + (on_cpu ? 2 : 0) - hasher->log_cost,
                   log_attempts = (unsigned)qn_min(qn_max(args->bits, log_units + log_lanes + 1) - 1, most),
                   log_groups =
                       (unsigned)qn_min(qn_min(log_attempts - log_lanes, log_units + 5), LOG_MOST_GROUPS);
    args->attempts = (u32)qn_bit(log_attempts - log_groups);
    return (uint32_t)qn_bit(log_groups);
}

static quern_status run_grind(const struct qn_run *run) {
    const struct grind *grind = run->request;
    const struct qn_hasher *hasher = grind->hasher;
    grind_args args = grind->args;
    struct qn_launch launch = {.kernel = hasher->seed,
                               .groups = 1,
                               .items = 1,
                               .buffers = {run->operands[0].slab},
                               .args = &args,
                               .args_bytes = sizeof args,
                               .table = hasher->constants,
                               .table_bytes = hasher->constant_bytes};
    QN_TRY(qn_launch(run->runner, &launch));
    launch.kernel = hasher->grind;
    launch.groups = choose_groups(run->runner, hasher, &args);
    launch.items = qn_hash_items(run->runner);
    launch.shared_bytes = launch.items * sizeof(u32);
    for (; args.first >> args.low_bits < QUERN_M31_P; args.first += (u64)launch.groups * args.attempts) {
        struct findings findings;
        QN_TRY(qn_progress(grind->context, "the proof of work",
                           -expm1(-ldexp((double)args.first, -(int)args.bits))));
        QN_TRY(qn_launch(run->runner, &launch));
        QN_TRY(qn_run_download(run, &findings, launch.buffers[0],
                               sizeof findings.seed + launch.groups * sizeof(u32)));
        for (uint32_t group = 0; group < launch.groups; group++) {
            const uint64_t attempt = args.first + findings.firsts[group];
            if (findings.firsts[group] != GRIND_NONE) {
                *(uint64_t *)run->result =
                    attempt >> args.low_bits << 32 | (attempt & qn_low_bits(args.low_bits));
                return QUERN_OK;
            }
        }
    }
    return qn_fail(QUERN_INVALID, "no nonce has %u bits of work for this digest; ask for fewer", args.bits);
}

quern_status quern_grind(quern_context *context, quern_hasher hasher, const quern_hash *digest, unsigned bits,
                         uint64_t *nonce) {
    QN_REQUIRE(context && digest && nonce, "the context, the digest or the place for the nonce is NULL");
    struct grind grind = {.context = context};
    QN_TRY(qn_hasher_of(hasher, &grind.hasher));
    QN_REQUIRE(bits <= grind.hasher->most_work_bits,
               "a proof of work with this hash has at most %u bits, not %u", grind.hasher->most_work_bits,
               bits);
    grind.args = (grind_args){.low_bits = grind.hasher->nonce_low_bits,
                              .zeros = {(u32)qn_low_bits(bits), (u32)(qn_low_bits(bits) >> 32)},
                              .bits = bits,
                              .reduce = grind.hasher->reduce};
    memcpy(grind.args.digest, digest, sizeof *digest);
    uint64_t found = 0;
    const struct qn_work operation = {.name = "proof of work",
                                      .test = grind.hasher->test,
                                      .operands = {{QN_SCRATCH, .scratch_bytes = sizeof(struct findings)}},
                                      .run = run_grind,
                                      .request = &grind,
                                      .result = &found,
                                      .result_bytes = sizeof found};
    QN_TRY(qn_run_work(context, &operation));
    *nonce = found;
    return QUERN_OK;
}
