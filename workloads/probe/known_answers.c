/* The probe's known-answer test: each kernel, on a few elements whose results come from the definitions. */
#include "workloads/probe/known_answers.h"

#include "quern/probe.h"

#include <string.h>

enum { BUFFERS = 3 };
enum { WORDS = 1 << 13, P = 0x7FFFFFFF }; /* as many words as the smallest histogram in global memory has */

static quern_status expect(quern_buffer *buffer, const void *answer, size_t bytes, const char *name) {
    unsigned char got[64];
    QN_TRY(quern_buffer_read(buffer, 0, got, bytes, NULL));
    if (memcmp(got, answer, bytes) != 0)
        return qn_fail(QUERN_MISMATCH, "the %s of known numbers came out wrong", name);
    return QUERN_OK;
}

static quern_status try_butterfly(quern_buffer *const *buffers) {
    static const uint32_t input[3][3] = {
        {P - 1, 0xFFFFFFFF, 5}, {P - 1, P, 0x40000000}, {P - 1, 7, 0x40000001}};
    static const uint32_t a[] = {0, 1, 0x60000005}, b[] = {P - 2, 1, 0x20000004};
    for (int i = 0; i < 3; i++)
        QN_TRY(quern_buffer_write(buffers[i], 0, input[i], sizeof input[i], NULL));
    QN_TRY(quern_probe_butterfly(buffers[0], buffers[1], buffers[2], 3, 1));
    QN_TRY(expect(buffers[0], a, sizeof a, "butterfly"));
    return expect(buffers[1], b, sizeof b, "butterfly");
}

static quern_status try_histogram(quern_buffer *const *buffers) {
    static const uint32_t keys[] = {3, 0, 0x80000003, 3, 6, 0x2000, 3};
    static const uint32_t of_4[] = {2, 0, 1, 4}, of_8192[] = {2, 0, 0, 4, 0, 0, 1};
    QN_TRY(quern_buffer_write(buffers[1], 0, keys, sizeof keys, NULL));
    QN_TRY(quern_probe_histogram(buffers[0], buffers[1], 7, 2));
    QN_TRY(expect(buffers[0], of_4, sizeof of_4, "histogram"));
    QN_TRY(quern_probe_histogram(buffers[0], buffers[1], 7, 13));
    return expect(buffers[0], of_8192, sizeof of_8192, "histogram");
}

/* With b = -2^256 mod p each round negates a, so three turn p - 5 into 5. */
static quern_status try_product(quern_buffer *const *buffers) {
    static const uint64_t a[] = {0x43E1F593EFFFFFFC, 0x2833E84879B97091, 0xB85045B68181585D,
                                 0x30644E72E131A029};
    static const uint64_t b[] = {0x974BC177A0000006, 0xF13771B2DA58A367, 0x51E1A2470908122E,
                                 0x2259D6B14729C0FA};
    static const uint64_t answer[4] = {5};
    QN_TRY(quern_buffer_write(buffers[0], 0, a, sizeof a, NULL));
    QN_TRY(quern_buffer_write(buffers[1], 0, b, sizeof b, NULL));
    QN_TRY(quern_probe_product(buffers[0], buffers[1], 1, 3));
    return expect(buffers[0], answer, sizeof answer, "Montgomery product");
}

static quern_status try_all(quern_context *context, quern_buffer **buffers) {
    for (int i = 0; i < BUFFERS; i++)
        QN_TRY(quern_buffer_create(context, WORDS * sizeof(uint32_t), &buffers[i]));
    QN_TRY(try_butterfly(buffers));
    QN_TRY(try_histogram(buffers));
    return try_product(buffers);
}

quern_status qn_probe_known_answers(quern_context *context) {
    quern_buffer *buffers[BUFFERS] = {NULL};
    const quern_status status = try_all(context, buffers);
    for (int i = 0; i < BUFFERS; i++)
        quern_buffer_destroy(buffers[i]);
    return status;
}
