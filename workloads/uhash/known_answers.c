/* The known-answer test. Whole hashes would take a card tens of milliseconds, so it runs the same kernels
 * on the reduced function. tests/uhash/test_hash.c derives the answers. */
#include "support/bits.h"
#include "workloads/uhash/uhash.h"

#include <string.h>

const uint64_t qn_uhash_known_sums[][4] = {
    [QUERN_UHASH_0_4] = {0x37C1E146EDCF29DD, 0x7EA4CFD73A2860CE, 0x0A95460B6676F42A, 0x4CBD447D4E77FA38},
    [QUERN_UHASH_0_5_1] = {0x119752AD5ED68E32, 0x802795C01F6809FC, 0x0CAEEEB1A82189DA, 0x595F214D55FAE1BB}};

static quern_status try_with(quern_context *context, quern_uhash_revision revision, bool use_sha) {
    uint8_t header[QN_UHASH_KNOWN_HEADER_BYTES];
    for (size_t i = 0; i < sizeof header; i++)
        header[i] = (uint8_t)i;
    quern_uhash_digest hashes[QN_UHASH_KNOWN_HASHES];
    struct qn_uhash_request request = {.first = UINT64_MAX - (QN_UHASH_KNOWN_HASHES - 1),
                                       .last = UINT64_MAX,
                                       .hashes = hashes,
                                       .result = &(quern_uhash_result){0}};
    QN_TRY(qn_uhash_prefix(header, sizeof header, &request.prefix));

    struct qn_uhash_pipeline pipeline =
        qn_uhash_pipeline_on(context, (quern_uhash_function){revision, .reduced = true});
    const struct qn_shape shape = {{(uint32_t)qn_min(64, context->facts.max_items), 1, use_sha}};
    QN_TRY(qn_uhash_allocate(&pipeline, shape, QN_UHASH_KNOWN_HASHES));
    const quern_status status = qn_uhash_run(&pipeline, &request);
    qn_uhash_release(&pipeline);
    QN_TRY(status);

    uint64_t sum[4] = {0}, words[4];
    for (size_t k = 0; k < QN_UHASH_KNOWN_HASHES; k++) {
        memcpy(words, &hashes[k], sizeof words);
        for (size_t i = 0; i < QN_COUNT(sum); i++)
            sum[i] = 3 * sum[i] + words[i];
    }
    if (memcmp(sum, qn_uhash_known_sums[revision], sizeof sum) != 0)
        return qn_fail(QUERN_MISMATCH, "UniversalHash %s of a known header came out wrong",
                       quern_uhash_revision_name(revision));
    return QUERN_OK;
}

static quern_status try_revision(quern_context *context, quern_uhash_revision revision) {
    QN_TRY(try_with(context, revision, false));
    return context->facts.has_sha ? try_with(context, revision, true) : QUERN_OK;
}

static quern_status test_0_4(quern_context *context) {
    return try_revision(context, QUERN_UHASH_0_4);
}

static quern_status test_0_5_1(quern_context *context) {
    return try_revision(context, QUERN_UHASH_0_5_1);
}

qn_test *const qn_uhash_known_answers[] = {[QUERN_UHASH_0_4] = test_0_4, [QUERN_UHASH_0_5_1] = test_0_5_1};
