/* Runs one call of a workload whose data is slices of the caller's buffers. It does for every such call what
 * the device layer promises: the checks on slices, the known-answer test, the policy on memory, the report of
 * a fallback and the cross-check. The workload checks its own sizes and launches its kernels.
 *
 * An operand is a list of slices, which a kernel reaches as one buffer, the slab, and an offset for each.
 * Where memory handles are pointers, an offset leads anywhere. Elsewhere an operand that is spread over
 * several buffers is copied into one, and back. */
#ifndef QN_RUNTIME_OPERATION_H
#define QN_RUNTIME_OPERATION_H

#include "runtime/context.h"

enum qn_access {
    QN_UNUSED,
    QN_READ,
    QN_WRITE, /* every byte, without reading any */
    QN_UPDATE,
    QN_SCRATCH, /* no slices, but scratch_bytes of junk for the length of the call */
};

enum { QN_OPERANDS = 6 };

struct qn_operand {
    enum qn_access access;
    const quern_slice *slices;
    size_t count;
    uint64_t scratch_bytes;
};

/* An operand where it is being worked on. */
struct qn_placed {
    struct qn_span slab; /* the first slice, so offsets[0] is 0; no memory for an operand without slices */
    const i64 *offsets;  /* in bytes from there; slices keep their alignment */
};

struct qn_run {
    quern_context *runner; /* launch on this, and choose shapes by its facts */
    struct qn_placed operands[QN_OPERANDS];
    const void *request;
    void *result;
};

struct qn_operation {
    const char *name; /* as in "the FFT ran on the CPU" */
    qn_test *test;
    struct qn_operand operands[QN_OPERANDS];
    bool in_place; /* a slice that is read may be the very slice at the same index of a written operand */
    /* May be called twice, on different runners; it changes nothing but operands and run->result. */
    quern_status (*run)(const struct qn_run *run);
    const void *request;
    void *result; /* host memory that `run` fills, or NULL */
    size_t result_bytes;
};

quern_status qn_operate(quern_context *context, const struct qn_operation *operation);

/* The context of a slice, which is refused if it has no buffer. */
quern_status qn_context_of(const quern_slice *slice, quern_context **context);

/* Slice `index` of an operand, `bytes` further on. */
static inline struct qn_span qn_span_of(const struct qn_placed *operand, size_t index, uint64_t bytes) {
    return (struct qn_span){operand->slab.memory,
                            operand->slab.offset + (uint64_t)operand->offsets[index] + bytes};
}

/* Transfers for `run`, on the runner's working stream. The first two wait. */
quern_status qn_run_upload(const struct qn_run *run, struct qn_span to, const void *from, uint64_t bytes);
quern_status qn_run_download(const struct qn_run *run, void *to, struct qn_span from, uint64_t bytes);
quern_status qn_run_copy(const struct qn_run *run, struct qn_span to, struct qn_span from, uint64_t bytes);
quern_status qn_run_fill(const struct qn_run *run, struct qn_span to, uint8_t value, uint64_t bytes);

/* Between the files of runtime/. */

quern_status qn_check_slices(const quern_context *context, const struct qn_operation *operation);

/* Runs a checked operation on the context alone. */
quern_status qn_operate_once(quern_context *context, const struct qn_operation *operation);

/* Where a slice goes when an operand is packed into one buffer, given the end of the slice before. */
static inline uint64_t qn_packed_offset(uint64_t end) {
    return (end + 15) / 16 * 16;
}
uint64_t qn_packed_bytes(const struct qn_operand *operand);

#endif
