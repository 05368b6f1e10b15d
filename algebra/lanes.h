/* Shapes the launches of kernels that are written over u32x (kernels/lanes/integer.h). */
#ifndef QN_ALGEBRA_LANES_H
#define QN_ALGEBRA_LANES_H

#include "runtime/context.h"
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

/* The same for a kernel of up to 256 items that passes over its data once. */
static inline uint32_t qn_usual_items(const quern_context *runner) {
    return qn_group_items(runner, 32, 256);
}

/* A launch's count of items, for `things` of which each lane takes `each`. */
static inline uint64_t qn_items_for(const quern_context *runner, uint64_t things, uint64_t each) {
    return qn_divide_up(things, each * qn_lanes(runner));
}

#endif
