/* The known-answer test. Whole hashes would take a card tens of milliseconds, so it runs the same kernels
 * with small pads and few rounds. tests/uhash/test_hash.c derives the answer. */
#include "support/bits.h"
#include "workloads/uhash/uhash.h"

#include <string.h>

const struct qn_uhash_known qn_uhash_known = {
    .blocks = 32,
    .rounds = 48,

    .sum = {0x37C1E146EDCF29DD, 0x7EA4CFD73A2860CE, 0x0A95460B6676F42A, 0x4CBD447D4E77FA38}};

static quern_status try_with(quern_context *context, bool use_sha) {
    const struct qn_uhash_known *known = &qn_uhash_known;
    uint8_t header[QN_UHASH_KNOWN_HEADER_BYTES];
    for (size_t i = 0; i < sizeof header; i++)
        header[i] = (uint8_t)i;
    quern_uhash_digest hashes[QN_UHASH_KNOWN_HASHES];
    struct qn_uhash_job job = {.first = UINT64_MAX - (QN_UHASH_KNOWN_HASHES - 1),
                               .last = UINT64_MAX,
                               .hashes = hashes,
                               .result = &(quern_uhash_result){0}};
    QN_TRY(qn_uhash_prefix(header, sizeof header, &job.prefix));

    struct qn_uhash_rig rig = {.context = context, .blocks = known->blocks, .rounds = known->rounds};
    const struct qn_shape shape = {{(uint32_t)qn_min(64, context->facts.max_items), 1, use_sha}};
    QN_TRY(qn_uhash_equip(&rig, shape, QN_UHASH_KNOWN_HASHES));
    const quern_status status = qn_uhash_sweep(&rig, &job);
    qn_uhash_release(&rig);
    QN_TRY(status);

    uint64_t sum[4] = {0}, words[4];
    for (size_t k = 0; k < QN_UHASH_KNOWN_HASHES; k++) {
        memcpy(words, &hashes[k], sizeof words);
        for (size_t i = 0; i < QN_COUNT(sum); i++)
            sum[i] = 3 * sum[i] + words[i];
    }
    if (memcmp(sum, known->sum, sizeof sum) != 0)
        return qn_fail(QUERN_MISMATCH, "the UniversalHash of a known header came out wrong");
    return QUERN_OK;
}

quern_status qn_uhash_known_answers(quern_context *context) {
    QN_TRY(try_with(context, false));
    return context->facts.has_sha ? try_with(context, true) : QUERN_OK;
}
