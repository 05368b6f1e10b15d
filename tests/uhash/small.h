/* UniversalHash with small pads and few rounds: the same kernels and host code, quick enough to try many
 * cases. */
#ifndef QN_TESTS_UHASH_SMALL_H
#define QN_TESTS_UHASH_SMALL_H

#include "support/bits.h"
#include "tests/support/testing.h"
#include "tests/support/uhash.h"
#include "workloads/uhash/uhash.h"

enum { SMALL_BLOCKS = 64, SMALL_ROUNDS = 50 };

static inline struct qn_uhash_pipeline small_pipeline(quern_context *context, struct qn_shape shape,
                                                      uint64_t hashes) {
    struct qn_uhash_pipeline pipeline = {.context = context, .blocks = SMALL_BLOCKS, .rounds = SMALL_ROUNDS};
    assert_ok(qn_uhash_allocate(&pipeline, shape, hashes));
    return pipeline;
}

/* A shape with these packs in a group on a CPU, or waves on a GPU. */
static inline struct qn_shape shape_of(const quern_context *context, uint32_t packs, uint32_t batches) {
    const uint32_t items = context->facts.info.is_gpu ? 32 * packs : packs;
    return (struct qn_shape){{items, batches, context->facts.has_sha}};
}

static inline quern_uhash_digest small_uhash(quern_uhash_revision revision, const void *header, size_t bytes,
                                             uint64_t nonce) {
    return plain_uhash(revision, header, bytes, nonce, SMALL_BLOCKS, SMALL_ROUNDS);
}

static inline void assert_same_hash(quern_uhash_digest got, quern_uhash_digest wanted) {
    assert_memory_equal(&got, &wanted, sizeof got);
}

#endif
