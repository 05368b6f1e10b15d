/* Checks, launches and known-answer tests for the calls on QM31. */
#include "workloads/circle/secure.h"

#include "support/bits.h"
#include "support/random.h"

#include <inttypes.h>
#include <stdlib.h>

quern_status qn_check_qm31(quern_qm31 value, const char *what) {
    QN_REQUIRE(qm31_is_reduced(value), "each coordinate of %s must be below 2^31 - 1", what);
    return QUERN_OK;
}

quern_status qn_check_point(const quern_circle_point *point) {
    QN_REQUIRE(point, "the point is NULL");
    QN_TRY(qn_check_qm31(point->x, "a point"));
    return qn_check_qm31(point->y, "a point");
}

quern_status qn_rows_of(const quern_slice *slices, size_t count, unsigned element_bytes, const char *what,
                        uint64_t *rows) {
    QN_REQUIRE(slices, "NULL was given for %s", what);
    for (size_t i = 1; i < count; i++)
        QN_REQUIRE(slices[i].bytes == slices[0].bytes,
                   "the slices of %s differ in length: %" PRIu64 " and %" PRIu64 " bytes", what,
                   slices[0].bytes, slices[i].bytes);
    QN_REQUIRE(slices->bytes % element_bytes == 0,
               "%" PRIu64 " bytes of %s are no whole number of elements of %u bytes", slices->bytes, what,
               element_bytes);
    *rows = slices->bytes / element_bytes;
    return QUERN_OK;
}

quern_status qn_secure_rows(const quern_secure_column *column, const char *what, uint64_t *rows) {
    return qn_rows_of(column ? column->coordinates : NULL, 4, sizeof(uint32_t), what, rows);
}

quern_status qn_check_domain(uint64_t rows, unsigned least, const char *what) {
    QN_REQUIRE(qn_popcount(rows) == 1 && rows >= qn_bit(least) && rows <= qn_bit(QUERN_CIRCLE_MAX_LOG_SIZE),
               "the length of %s is %" PRIu64 ", and must be a power of two from %u to 2^%d", what, rows,
               1U << least, QUERN_CIRCLE_MAX_LOG_SIZE);
    return QUERN_OK;
}

uint32_t qn_group_items(const struct qn_run *run) {
    const struct qn_device_facts *facts = &run->runner->facts;
    return facts->vector_bytes ? 32 : (uint32_t)qn_min(256, qn_bit(qn_log2(facts->max_items)));
}

quern_status qn_launch_over(const struct qn_run *run, uint64_t count, unsigned each,
                            struct qn_launch launch) {
    launch.items = qn_group_items(run);
    const uint64_t groups = qn_divide_up(count, (uint64_t)each * qn_lanes(run) * launch.items);
    QN_REQUIRE(groups <= INT32_MAX, "%" PRIu64 " elements are too many for one call", count);
    launch.groups = (uint32_t)groups;
    return qn_launch(run->runner, &launch);
}

static quern_status digest_after(quern_status (*calls)(quern_buffer *words), quern_buffer *buffer,
                                 uint32_t *words, uint64_t *digest) {
    uint64_t seed = 0;
    for (size_t i = 0; i < QN_KNOWN_WORDS; i++)
        words[i] = (uint32_t)(qn_splitmix64(&seed) % M31_P);
    QN_TRY(quern_buffer_write(buffer, 0, words, quern_buffer_bytes(buffer), NULL));
    QN_TRY(calls(buffer));
    QN_TRY(quern_buffer_read(buffer, 0, words, quern_buffer_bytes(buffer), NULL));
    for (size_t i = 0; i < QN_KNOWN_WORDS; i++) {
        seed = *digest ^ words[i];
        *digest = qn_splitmix64(&seed);
    }
    return QUERN_OK;
}

quern_status qn_test_by_digest(quern_context *context, const char *what,
                               quern_status (*calls)(quern_buffer *words), uint64_t digest) {
    uint32_t *words = malloc(QN_KNOWN_WORDS * sizeof *words);
    if (!words)
        return qn_fail_host_memory();
    quern_buffer *buffer = NULL;
    uint64_t got = 0;
    quern_status status = quern_buffer_create(context, QN_KNOWN_WORDS * sizeof *words, &buffer);
    if (status == QUERN_OK)
        status = digest_after(calls, buffer, words, &got);
    quern_buffer_destroy(buffer);
    free(words);
    if (status == QUERN_OK && got != digest)
        return qn_fail(QUERN_MISMATCH, "%s gave the digest 0x%016" PRIX64 ", not 0x%016" PRIX64, what, got,
                       digest);
    return status;
}
