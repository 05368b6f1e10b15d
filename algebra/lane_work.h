/* Describes work on slices, and the launches for it, for kernels that are written over u32x
 * (kernels/lanes/integer.h). */
#ifndef QN_ALGEBRA_LANE_WORK_H
#define QN_ALGEBRA_LANE_WORK_H

#include "runtime/work.h"
#include "support/bits.h"

/* The device's QK_U32_LANES: more than 1 on the CPU, and there alone. */
static inline uint32_t qn_lanes(const quern_context *runner) {
    return runner->facts.vector_bytes ? runner->facts.vector_bytes / 4 : 1;
}

/* The items of a group: `on_cpu` there, and elsewhere the greatest power of two up to `most` that is allowed.
 */
static inline uint32_t qn_group_items(const quern_context *runner, uint32_t on_cpu, uint32_t most) {
    return qn_lanes(runner) > 1 ? on_cpu : (uint32_t)qn_bit(qn_log2(qn_min(most, runner->facts.max_items)));
}

/* The launch that most such kernels take, which a caller may amend: its buffers are the first four operands,
 * its groups have up to 256 items, and each lane takes `each` of so many things. With no things, the caller
 * sets the groups. */
static inline struct qn_launch qn_usual_launch(const struct qn_run *run, const quern_kernel *kernel,
                                               uint64_t things, uint64_t each, const void *args,
                                               size_t args_bytes) {
    const struct qn_placed *operands = run->operands;
    return (struct qn_launch){
        .kernel = kernel,
        .count = qn_divide_up(things, each * qn_lanes(run->runner)),
        .items = qn_group_items(run->runner, 32, 256),
        .buffers = {operands[0].slab, operands[1].slab, operands[2].slab, operands[3].slab},
        .args = args,
        .args_bytes = args_bytes};
}

/* The elements in each of `count` > 0 slices, which must be whole and as many in each. `what` is a noun
 * without its article, as in "fold's input". */
quern_status qn_rows_of(const quern_slice *slices, size_t count, size_t element_bytes, const char *what,
                        uint64_t *rows);

/* qn_run_work on the context of the work's slices. Its first or its second operand has some. */
static inline quern_status qn_run_on_slices(const struct qn_work *work) {
    quern_context *context = NULL;
    QN_TRY(qn_context_of(work->operands[work->operands[0].access == QN_SCRATCH].slices, &context));
    return qn_run_work(context, work);
}

#endif
