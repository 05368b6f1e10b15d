/* Grinding, the proof of work of a transcript: launches attempts in their order, until one succeeds. */
#include "algebra/merkle/parts.h"

#include <math.h>
#include <string.h>

enum {
    LOG_MOST_GROUPS = 12,
    /* The attempts with Blake2s that a compute unit makes in a launch: long beside the wait for its result.
     */
    LOG_UNIT_ATTEMPTS = 16,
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
    const uint64_t lanes = qn_lanes(runner);
    const unsigned log_units = qn_log2(qn_max(runner->facts.info.compute_units, 1));
    const unsigned log_lanes = qn_log2(lanes * qn_group_items(runner, 1, MERKLE_ITEMS));
    const unsigned most = log_units + LOG_UNIT_ATTEMPTS + (lanes > 1 ? 2 : 0) - hasher->log_cost;
    const unsigned log_attempts = (unsigned)qn_min(qn_max(args->bits, log_units + log_lanes + 1) - 1, most);
    const unsigned log_groups =
        (unsigned)qn_min(qn_min(log_attempts - log_lanes, log_units + 5), LOG_MOST_GROUPS);
    args->attempts = (u32)qn_bit(log_attempts - log_groups);
    return (uint32_t)qn_bit(log_groups);
}

static quern_status run_grind(const struct qn_run *run) {
    const struct grind *grind = run->request;
    const struct qn_hasher *hasher = grind->hasher;
    grind_args args = grind->args;
    struct qn_launch launch = qn_usual_launch(run, hasher->seed, 1, 1, &args, sizeof args);
    launch.items = 1, launch.table = hasher->constants, launch.table_bytes = hasher->constant_bytes;
    QN_TRY(qn_launch(run->runner, &launch));
    launch.kernel = hasher->grind, launch.count = 0;
    launch.groups = choose_groups(run->runner, hasher, &args);
    launch.items = qn_group_items(run->runner, 1, MERKLE_ITEMS);
    launch.shared_bytes = launch.items * sizeof(u32);
    for (; args.first >> args.low_bits < hasher->nonce_high_end;
         args.first += (u64)launch.groups * args.attempts) {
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

quern_status qn_grind(quern_context *context, const struct qn_hasher *hasher, const void *transcript,
                      size_t bytes, unsigned bits, uint64_t *nonce) {
    QN_REQUIRE(context && transcript && nonce, "the context, the digest or the place for the nonce is NULL");
    QN_REQUIRE(bits <= hasher->most_work_bits, "a proof of work with this hash has at most %u bits, not %u",
               hasher->most_work_bits, bits);
    struct grind grind = {hasher,
                          context,
                          {.low_bits = hasher->nonce_low_bits,
                           .zeros = {(u32)qn_low_bits(bits), (u32)(qn_low_bits(bits) >> 32)},
                           .bits = bits,
                           .variant = hasher->variant}};
    memcpy(grind.args.transcript, transcript, bytes);
    uint64_t found = 0;
    const struct qn_work work = {.name = "proof of work",
                                 .test = hasher->test,
                                 .operands = {{QN_SCRATCH, .scratch_bytes = sizeof(struct findings)}},
                                 .run = run_grind,
                                 .request = &grind,
                                 .result = &found,
                                 .result_bytes = sizeof found};
    QN_TRY(qn_run_work(context, &work));
    *nonce = found;
    return QUERN_OK;
}
