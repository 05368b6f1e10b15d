/* What the calls on BN254 slices share. */
#ifndef QN_BN254_VECTOR_H
#define QN_BN254_VECTOR_H

#include "quern/bn254.h"
#include "runtime/work.h"
#include "support/bits.h"

/* The known-answer tests: of vectors and the NTT, of the MSM, and of making points. */
qn_test qn_vector_test, qn_msm_test, qn_points_test;

/* A qn_speed_probe, in points. */
quern_status qn_msm_probe(quern_context *context, uint64_t *size, double *seconds);

/* Elements `first` to `first + count - 1` of a slice over Fr. */
static inline quern_slice qn_elements(quern_slice slice, uint64_t first, uint64_t count) {
    return (quern_slice){slice.buffer, slice.offset + first * sizeof(quern_fr), count * sizeof(quern_fr)};
}

/* The context of a slice over Fr, and its length. */
quern_status qn_vector_of(const char *name, quern_slice slice, quern_context **context, uint64_t *count);

quern_status qn_check_same_length(const char *name, quern_slice a, quern_slice b);

/* Refuses a number that is not below r. */
quern_status qn_check_scalar(const char *name, quern_fr x);

/* Runs a launch, whose groups it sets, of a kernel that uses QK_FOR_EACH over `count` things. `items` may be
 * more than the device allows. */
quern_status qn_launch_each(quern_context *runner, struct qn_launch launch, uint64_t count);

/* An operation that is one such launch, on its first four operands. */
struct qn_each {
    const char *name;
    qn_test *test;
    const struct qn_kernel *kernel;
    uint64_t count;
    const void *args;
    size_t args_bytes;
    struct qn_operand operands[QK_MAX_BUFFERS];
};
quern_status qn_operate_each(const struct qn_each *each);

/* quern_fr_powers, within an operation. */
quern_status qn_launch_powers(quern_context *runner, struct qn_span to, uint64_t count, quern_fr first,
                              quern_fr ratio);

/* For a power of two of elements: first * root^i, at the index i reversed. */
quern_status qn_reversed_powers(quern_slice powers, quern_fr first, quern_fr root);

#endif
